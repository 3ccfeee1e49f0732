package clients_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/codegen"
	"github.com/itemreg/itemreg/internal/release/clients"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/testkit/compile"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// release imports an export in YAML, after replacing pairs of texts in it.
func release(t *testing.T, text string, pairs ...string) *itemreg.Snapshot {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("the release has no %q", pairs[i])
		}
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	var set source.Set
	set.Read(source.Options{Open: func(string) ([]byte, error) { return []byte(text), nil }}, "release.yaml")
	hasher, _ := set.Hasher()
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: hasher.Algorithm}))
	if err := r.Update(func(tx *itemreg.Tx) error {
		_, err := set.Apply(tx, source.ApplyOptions{})
		return err
	}); err != nil {
		t.Fatalf("%q: %v", pairs, err)
	}
	return r.Snapshot()
}

func oldText() string { return string(must(os.ReadFile("testdata/old.yaml"))) }

func nameless(s *itemreg.Snapshot) *itemreg.Snapshot {
	return must(pack.FromBytes(must(pack.Marshal(s, nil)))).Snapshot()
}

func summary(found []clients.Finding) string {
	var parts []string
	for _, f := range found {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(map[bool]string{true: "?"}[f.Latent], f.Kind, " ", f.Path)))
	}
	return strings.Join(parts, ", ")
}

func TestFindingsAreTheSameWithAndWithoutNames(t *testing.T) {
	old := release(t, oldText())
	for _, c := range changes {
		next := release(t, oldText(), c.replace...)
		for _, pair := range [][2]*itemreg.Snapshot{{old, next}, {nameless(old), next}, {nameless(old), nameless(next)}} {
			if found := clients.Check(pair[0], pair[1], clients.Options{}); summary(found) != c.findings {
				t.Errorf("%s: want %q, got %q", c.name, c.findings, found)
				break
			}
		}
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.3000s", program, err, out)
	}
	return string(out)
}

func write(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	expect.OK(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	return filepath.Join(dir, name)
}

func runCSharp(t *testing.T, dir string, sources, packs []string) string {
	t.Helper()
	exe := filepath.Join(dir, "client.exe")
	run(t, testenv.Tool(t, "mcs"), append([]string{"-out:" + exe}, sources...)...)
	return run(t, testenv.Tool(t, "mono"), append([]string{exe}, packs...)...)
}

// readers build a client from generated code, and return its line for each pack.
var readers = map[string]func(t *testing.T, dir string, in codegen.Input, packs []string) string{
	"cpp": func(t *testing.T, dir string, in codegen.Input, packs []string) string {
		write(t, dir, "items.hpp", must(codegen.Generate("cpp", in)).Source)
		exe := filepath.Join(dir, "client")
		run(t, testenv.Tool(t, "g++", "clang++"), "-std=c++17", "-I", dir, "-o", exe, "testdata/client.cpp")
		return run(t, exe, packs...)
	},
	"cs": func(t *testing.T, dir string, in codegen.Input, packs []string) string {
		return runCSharp(t, dir, []string{write(t, dir, "Items.cs", must(codegen.Generate("csharp", in)).Source), "testdata/client.cs"}, packs)
	},
	"go": func(t *testing.T, dir string, in codegen.Input, packs []string) string {
		in.Package = "main"
		return run(t, testenv.Tool(t, "go"), append([]string{"run", write(t, dir, "items.go", must(codegen.Generate("go", in)).Source),
			write(t, dir, "main.go", must(os.ReadFile("testdata/client.go.txt")))}, packs...)...)
	},
	"ts": func(t *testing.T, dir string, in codegen.Input, packs []string) string {
		in.Reader = true
		write(t, dir, "items.ts", must(codegen.Generate("ts", in)).Source)
		write(t, dir, "client.ts", must(os.ReadFile("testdata/client.ts")))
		write(t, dir, "tsconfig.json", []byte(`{"compilerOptions": {"strict": true, "target": "es2020", "module": "commonjs", "lib": ["es2020"], "types": [], "skipLibCheck": true}}`))
		run(t, testenv.Tool(t, "tsc"), "-p", dir)
		return run(t, testenv.Tool(t, "node"), append([]string{filepath.Join(dir, "client.js")}, packs...)...)
	},
}

func TestTheVerdictIsWhatOldReadersDo(t *testing.T) {
	testenv.Slow(t, "it runs four compilers")
	t.Parallel()
	dir, old := t.TempDir(), release(t, oldText())
	in := codegen.Input{Hasher: old.Hasher(), Schema: old.Schema()}
	for it := range old.All() {
		in.Items = append(in.Items, codegen.Item{Name: it.Name(), Kind: it.Kind()})
	}
	packs, fails := make([]string, len(changes)), make([]bool, len(changes))
	for i, c := range changes {
		next := release(t, oldText(), c.replace...)
		packs[i] = write(t, dir, fmt.Sprint(i, ".pack"), must(pack.Marshal(next, nil)))
		fails[i] = len(clients.Breaking(clients.Check(old, next, clients.Options{}))) > 0
	}
	wrong := make([][]string, len(changes))
	for _, lang := range strings.Fields(all) {
		lines := strings.Split(readers[lang](t, t.TempDir(), in, packs), "\n")
		if len(lines) != len(changes)+1 || !strings.Contains(lines[0], "120") {
			t.Fatalf("%s printed %q", lang, lines)
		}
		for i, c := range changes {
			right := lines[i] == strings.NewReplacer(c.means...).Replace(lines[0])
			if !right {
				wrong[i] = append(wrong[i], lang)
			}
			if want := c.cpp; lang == "cpp" && want != "" && (want == "refuses") != strings.Contains(lines[i], "refused") {
				t.Errorf("%s: the gate says that C++ %s it, and it read\n%s", c.name, want, lines[i])
			}
			if right == strings.Contains(c.wrong, lang) {
				t.Errorf("%s: %s read\n%s\nand before\n%s", c.name, lang, lines[i], lines[0])
			}
		}
	}
	for i, c := range changes {
		if fails[i] != (wrong[i] != nil) {
			t.Errorf("%s: the gate's failing is %v, and the readers that went wrong are %v", c.name, fails[i], wrong[i])
		}
	}
}

func TestTheFirstReleasesReaderRefusesTheNewerFormat(t *testing.T) {
	const text = "[{itemreg: 1, schema: {fields: {price: uint8}}}, {name: ore, fields: {price: 1}}]"
	old, plain, dated := release(t, text), release(t, text, "uint8", "uint8, n: string"), release(t, text, "uint8", "uint8, n: date")
	expect.Equal(t, summary(clients.Check(old, plain, clients.Options{})), "")
	expect.Equal(t, summary(clients.Check(old, dated, clients.Options{})), "client-format")
	testenv.Slow(t, "it builds the first release")
	t.Parallel()
	dir := t.TempDir()
	first, err := compile.FirstRelease(dir)
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	// A target's mark is no obstacle to that release.
	old, plain = must(subset.Target{}.Of(old)).Snapshot(), must(subset.Target{}.Of(plain)).Snapshot()
	expect.OK(t, old.Strip(filepath.Join(dir, "old.db")))
	run(t, first, "check", "--db", filepath.Join(dir, "old.db"))
	items := run(t, first, "gen", "csharp", "--db", write(t, dir, "old.pack", must(pack.Marshal(old, &pack.Options{KeepNames: true}))))
	out := runCSharp(t, dir, []string{write(t, dir, "Items.cs", []byte(items)), write(t, dir, "Main.cs", []byte(`class P { static void Main(string[] paths) {
		foreach (var p in paths) try { System.Console.WriteLine(Game.PackFile.Load(p).Count); } catch (Game.PackException e) { System.Console.WriteLine(e.Message); } } }`))},
		[]string{write(t, dir, "plain.pack", must(pack.Marshal(plain, nil))), write(t, dir, "dated.pack", must(pack.Marshal(dated, nil)))})
	if !strings.HasPrefix(out, "1\nthe pack was written by a newer itemreg") {
		t.Errorf("it printed %q", out)
	}
}

func TestFieldsThatNoSchemaDeclaresAreCompared(t *testing.T) {
	const items = `{name: ore, fields: {price: 1, weight: 0.5}}, {name: gem, fields: {price: 9, weight: 2.0, cut: round}}]`
	for _, start := range []string{"[", "[{itemreg: 1, schema: {open: true, fields: {stack: uint8}}}, "} {
		old := release(t, start+items)
		for _, c := range []struct {
			want    string
			replace []string
		}{
			{"field-renamed *.price", []string{"price", "cost"}},
			{"field-removed *.cut", []string{", cut: round", ""}},
			{"type-changed *.price", []string{"price: 9", "price: TBD"}},
			{"type-changed *.price", []string{"price: 9", "price: 9.5"}},
			{"item-gone *", []string{"name: gem", "name: jewel", ", cut: round", ""}},
			{"", []string{"price: 9", "price: 9.0", "0.5", "3, shine: 1", "price: 1, ", ""}},
		} {
			next := release(t, start+items, c.replace...)
			expect.Equal(t, summary(clients.Check(old, next, clients.Options{})), c.want)
			expect.Equal(t, summary(clients.Check(nameless(old), nameless(next), clients.Options{})), c.want)
		}
	}
}

func TestAReleaseMustStayWithItsTarget(t *testing.T) {
	whole := release(t, "[{name: ore}]")
	of := func(name string) *pack.Pack {
		s := whole
		if name != "whole" {
			s = must(subset.Target{Name: name}.Of(whole)).Snapshot()
		}
		return must(pack.FromBytes(must(pack.Marshal(s, nil))))
	}
	for pair, want := range map[[2]string]string{
		{"client", "client"}: "", {"client", "server"}: "no-target", {"client", "whole"}: "no-target",
		{"whole", "client"}: "", {"", "client"}: "", {"client", ""}: "", {"", "whole"}: "no-target",
	} {
		old, next := of(pair[0]), of(pair[1])
		expect.Equal(t, summary(clients.Check(old.Snapshot(), next.Snapshot(), clients.Options{})), want)
		if _, err := pack.MakePatch(old, next, nil); (err != nil) != (want != "") {
			t.Errorf("a patch for %q: %v", pair, err)
		}
		must(pack.MakePatch(old, next, &pack.PatchOptions{AllowOtherTarget: true}))
	}
}

func TestFindingsSayWhatWhereAndHow(t *testing.T) {
	old := release(t, oldText())
	next := release(t, oldText(), "price", "cost", "cost: 80", "cost: 85", "cost: 120", "cost: 125", "rare", "fine", "[fire, frost]", "[fire, frost, acid]")
	var lines []string
	for _, f := range clients.Check(old, next, clients.Options{Waive: []string{"weapon.resists(keys)"}}) {
		lines = append(lines, f.String())
	}
	expect.Equal(t, lines, []string{
		`goods.price: is now called cost, so old code reads it as zero or empty (2 items, such as "gem"): ` +
			`keep the old field beside the new one, with the same values, until no old client is left [field-renamed]`,
		`goods.rarity: has the new value "fine", which old code refuses (1 item, "gem"): ship clients that know it before any item that they get has it [new-value]`,
		`weapon.price: is gone, so old code reads it as zero or empty (2 items, such as "axe"): keep the field until no old client is left [field-removed]`,
		`weapon.elements: has the new flag "acid", which old code refuses (no item yet): ship clients that know it before any item that they get has it [new-value]`,
	})
}

func TestMessagesTellWhatEachReaderDoes(t *testing.T) {
	const text = `[{itemreg: 2, schema: {unions: {eff: {heal: {}}}, fields: {d: date, r: ref, n: uint64, e: eff}}},
		{name: a, fields: {d: "2026-01-02", r: a, n: 7, e: {type: heal}}}]`
	for want, pairs := range map[string][]string{
		`in C++ refuses the text "2026-01-02T10:00:00Z", which has a time of day`: {"date", "datetime", "01-02", "01-02T10:00:00Z"},
		"1 for an item's hash, and other readers refuse it":                       {"r: ref", "r: int32", "r: a", "r: 1"},
		"so old code refuses":                           {"r: ref", "r: int32", "r: a", "r: -1"},
		"in C++ takes the hash of":                      {"uint64", "ref", "n: 7", "n: a"},
		`had the $tag "type" and now has "k", so`:       {"{heal:", "{$tag: k, heal:", "{type:", "{k:"},
		"is still called eff, but that is another sort": {"unions: {eff: {heal: {}}}", "enums: {eff: [heal]}", "{type: heal}", "heal"},
	} {
		if found := clients.Check(release(t, text), release(t, text, pairs...), clients.Options{}); len(found) != 1 || !strings.Contains(found[0].Message, want) {
			t.Errorf("want %q, got %q", want, found)
		}
	}
}

func TestEmptiedFieldsAndLostLanguagesAreNotes(t *testing.T) {
	const text = `[{itemreg: 2, schema: {unions: {eff: {heal: {hp: uint8}, stun: {}}}, fields: {cost: int32, sale: bool, tip: text, fx: list<eff>}}},
		{name: a, labels: {en: A, pt-BR: Ah}, fields: {cost: 1, tip: {en: hi, ja: ya}, fx: [{type: stun}, {type: heal, hp: 1}]}},
		{name: b, fields: {cost: 2}}, {name: c, labels: {de: C}, fields: {sale: true}}]`
	for _, c := range []change{
		{name: "all lose it", replace: []string{"cost: 1, ", "", "cost: 2", ""}, findings: "?field-emptied *.cost"},
		{name: "in a case", replace: []string{", hp: 1", ""}, findings: "?field-emptied *.fx(heal).hp"},
		{name: "one keeps it", replace: []string{"cost: 2", ""}},
		{name: "a list loses an entry", replace: []string{", {type: heal, hp: 1}", ""}},
		{name: "the only item that had them goes", replace: []string{", {name: c, labels: {de: C}, fields: {sale: true}}", ""}, findings: "item-gone *"},
		{name: "a label's language", replace: []string{", pt-BR: Ah", ""}, findings: "?language-removed"},
		{name: "a text's language", replace: []string{", ja: ya", ""}, findings: "?language-removed"},
		{name: "a language is spelt otherwise", replace: []string{"pt-BR", "pt-br"}},
	} {
		found := clients.Check(release(t, text), release(t, text, c.replace...), clients.Options{})
		if summary(found) != c.findings || c.name == "all lose it" && !strings.Contains(found[0].String(), `(2 items, such as "a")`) {
			t.Errorf("%s: want %q, got %q", c.name, c.findings, found)
		}
	}
}

func TestAMergeIsNotToldToRestoreTheID(t *testing.T) {
	next := release(t, oldText(), "- {name: gem,", "#", "  schema:", "  redirects: {gem: ore}\n  schema:")
	found := clients.Check(release(t, oldText()), next, clients.Options{})
	expect.Equal(t, summary(found), "item-id goods")
	if line := found[0].String(); !strings.Contains(line, "was merged") || !strings.Contains(line, "put off the merge") {
		t.Error(line)
	}
}

func TestRecordsThatContainThemselves(t *testing.T) {
	const text = `[{itemreg: 1, schema: {records: {node: {n: uint8, next: node}}, fields: {head: node}}}, {name: a, fields: {head: {n: 1, next: {next: {n: 2}}}}}]`
	found := clients.Check(release(t, text), release(t, text, "uint8", "uint16", "n: 2", "n: 256"), clients.Options{})
	expect.Equal(t, summary(found), "type-changed *.head.next.next.n")
}
