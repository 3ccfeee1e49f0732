package codegen

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/search"
)

// searchVectors are requests for testdata/search.*, with the answers that package search gives.
type searchVectors struct {
	workspace
	index    *search.Index
	requests strings.Builder
	about    []string
	want     []string
	hits     int
}

// halfPair stands for half a surrogate pair, which Go's strings cannot hold. To Go it is an invalid byte.
const halfPair = "\xff"

func hexUnits(text string) string {
	var b strings.Builder
	for i, part := range strings.Split(text, halfPair) {
		if i > 0 {
			b.WriteString([]string{"d83d", "dde1"}[len(text)%2])
		}
		for _, unit := range utf16.Encode([]rune(part)) {
			fmt.Fprintf(&b, "%04x", unit)
		}
	}
	return b.String()
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

// open has the readers open a pack of the first snapshot, with a patch to each of the others in turn.
func (v *searchVectors) open(keepNames bool, snapshots ...*itemreg.Snapshot) {
	var last *pack.Pack
	v.requests.WriteString("open")
	for i, s := range snapshots {
		file := must(pack.Marshal(s, &pack.Options{KeepNames: keepNames}))
		next := must(pack.FromBytes(file))
		if i > 0 {
			file = must(pack.MakePatch(last, next, nil))
		}
		v.requests.WriteString("\t" + v.write(fmt.Sprint(len(v.want), "-", i), string(file)))
		last = next
	}
	v.requests.WriteString("\n")
	v.index = search.New(last.Snapshot())
	v.about, v.want = append(v.about, "open"), append(v.want, "")
}

func (v *searchVectors) ask(q search.Query) {
	list := func(texts []string) string {
		return strings.Join(each(texts, func(text string) string { return "," + hexUnits(text) }), "")
	}
	fmt.Fprintf(&v.requests, "find\t%s\t%s\t%s\t%s\t%s\t%d\t%d\n", hexUnits(q.Text), q.Lang, list(q.Tags), list(q.WithoutTags), list(q.Kinds), q.Offset, q.Limit)
	var want strings.Builder
	for _, h := range v.index.Search(q) {
		if h.Field != "" { // the readers search no descriptions, which come last
			break
		}
		v.hits++
		fmt.Fprintf(&want, "%s %d %s %t", h.Item.Name(), units(h.Text), h.Lang, h.Partial)
		for _, r := range q.Highlight(h.Text) {
			fmt.Fprintf(&want, " %d-%d", units(h.Text[:r.Start]), units(h.Text[:r.End]))
		}
		want.WriteString("; ")
	}
	v.about, v.want = append(v.about, fmt.Sprintf("%#v", q)), append(v.want, want.String())
}

// searchClashes has types and fields with the names that search uses.
const searchClashes = `{"kinds": {
	"pack_search": {"fields": {"pack_search": "int", "searched_old_names": "int"}}, "search_hit": {}, "search_index": {}, "search_text": {},
	"query": {}, "hit": {}, "range": {}, "index": {}, "text": {}, "word": {}, "tables": {}, "class": {}, "filter": {}, "math": {},
	"array": {}, "list": {}, "map": {}, "set": {}, "regex": {}, "reg_exp": {}, "system": {}, "object": {}, "int32_array": {}}}`

var searchers = map[string]func(w workspace, in Input) []string{
	"csharp": func(w workspace, in Input) []string {
		exe, source := filepath.Join(w.dir, "search.exe"), generate(w.T, "csharp", in)
		class, _, _ := strings.Cut(identifiers(source, `public (PackSearch\w*)\(PackFile`), ",")
		w.run(testenv.Tool(w, "mcs"), "-warnaserror", "-checked+", "-langversion:4", "-nowarn:1591", "-doc:"+exe+".xml", "-out:"+exe,
			w.write("Items.cs", source), w.write("Main.cs", strings.ReplaceAll(testdata(w, "search.cs"), "@CLASS@", class)),
			w.write("Old.cs", "class Old { public static long Use() { return new Game.PackSearch().SearchedOldNames; } }"))
		return []string{testenv.Tool(w, "mono"), exe}
	},
	"ts": func(w workspace, in Input) []string {
		w.write("items.ts", generate(w.T, "ts", in))
		w.write("main.ts", testdata(w, "search.ts"))
		w.write("tsconfig.json", tsStrict)
		w.run(testenv.Tool(w, "tsc"), "-p", w.dir)
		return []string{testenv.Tool(w, "node"), filepath.Join(w.dir, "main.js")}
	},
}

func TestReadersSearchAsGoDoes(t *testing.T) {
	testenv.Slow(t, "it runs two compilers")
	t.Parallel()
	sets := map[string]func(*searchVectors){
		"manual": (*searchVectors).manual, "awkward": (*searchVectors).awkward, "characters": (*searchVectors).characters, "pokeapi": (*searchVectors).pokeAPI,
	}
	in := Input{Schema: must(schema.Parse([]byte(searchClashes))), Reader: true, Search: true}
	commands := map[string][]string{}
	for lang, build := range searchers {
		dir := t.TempDir()
		t.Run("build/"+lang, func(t *testing.T) { commands[lang] = build(workspace{t, dir}, in) })
	}
	for name, fill := range sets {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := &searchVectors{workspace: workspace{t, t.TempDir()}}
			if fill(v); v.hits < len(v.want)/2 {
				t.Fatalf("%d queries have only %d hits", len(v.want), v.hits)
			}
			t.Logf("%d queries, %d hits", len(v.want), v.hits)
			for lang, command := range commands {
				v.check(lang, v.run(command[0], command[1], v.write("requests", v.requests.String())))
			}
		})
	}
}

func (v *searchVectors) check(lang, output string) {
	got := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if len(got) != len(v.want) {
		v.Fatalf("%s: %d answers to %d requests", lang, len(got), len(v.want))
	}
	for i, wrong := 0, 0; i < len(got) && wrong < 5; i++ {
		if got[i] != v.want[i] {
			wrong++
			v.Errorf("%s: %.400s:\ngot  %.600s\nwant %.600s", lang, v.about[i], got[i], v.want[i])
		}
	}
}

func TestSearchIsWrittenOnlyIfAskedFor(t *testing.T) {
	for _, lang := range []string{"csharp", "ts"} {
		without, with := generate(t, lang, Input{Reader: true}), generate(t, lang, Input{Reader: true, Search: true})
		if strings.Contains(without, "PackSearch") || !strings.Contains(with, "class PackSearch") {
			t.Errorf("%s: search does not follow the option", lang)
		}
	}
	size := 0
	for _, table := range searchTables() {
		size += len(table.text)
	}
	if size > 32<<10 {
		t.Errorf("the tables take %d bytes, which a web client downloads", size)
	}
}
