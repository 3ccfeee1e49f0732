package saves

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/strhash"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// release numbers its items from 1, in the field id.
func release(algorithm strhash.Algorithm, names string, steps ...string) *itemreg.Snapshot {
	fsys := fstest.MapFS{".keep": {}}
	for i, s := range steps {
		fsys[fmt.Sprintf("%d.yaml", i+1)] = &fstest.MapFile{Data: []byte("steps: [" + s + "]")}
	}
	r := must(itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: algorithm}))
	must(0, r.Update(func(tx *itemreg.Tx) error {
		for i, name := range strings.Fields(names) {
			must(0, tx.Put(itemreg.Definition{Name: name, Fields: map[string]any{"id": i + 1}}))
		}
		return migrate.Declare(tx, must(migrate.LoadFS(fsys, ".")))
	}))
	return r.Snapshot()
}

var (
	shipped = release(strhash.CRC32, "axe grass red_herb fire_herb rag")
	today   = release("", `fire_herb hatchet grass_block grass coin a,"b`,
		`{rename: axe, to: hand_axe}, {rename: grass, to: grass_block}, {merge: red_herb, into: fire_herb}, {retire: [rag, coin]}`,
		`{rename: hand_axe, to: hatchet}, {free: [grass, coin]}, {rename: odd, to: 'a,"b'}`)
)

// expand replaces <d:axe>, <s:axe> and <x:axe> with the hash in decimal, signed
// and hex, and <c:axe> with the CRC-32.
func expand(text string) string {
	return regexp.MustCompile(`<.:\w+>`).ReplaceAllStringFunc(text, func(m string) string {
		name := m[3 : len(m)-1]
		h := uint64(itemreg.Hash(name))
		return map[byte]string{'d': fmt.Sprint(h), 's': fmt.Sprint(int64(h)), 'x': fmt.Sprintf("0x%016x", h), 'c': fmt.Sprintf("%d", shipped.Hasher().Sum(name))}[m[1]]
	})
}

// paths reads "a.b" as a path to values, with "{}" before it to keys, and with "#" to ids.
func paths(texts ...string) (list []Path) {
	for _, text := range texts {
		text, ids := strings.CutPrefix(text, "#")
		text, keys := strings.CutPrefix(text, "{}")
		list = append(list, Path{text, keys, ids})
	}
	return list
}

// migrateText returns the file after a run: in place if it has a version.
func migrateText(t *testing.T, name, text string, opts Options) (string, *Report) {
	t.Helper()
	return migrateWith(t, today, name, text, opts)
}

func migrateWith(t *testing.T, today *itemreg.Snapshot, name, text string, opts Options) (string, *Report) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(text), 0o600))
	result := path
	if opts.VersionPath == "" {
		opts.Out = t.TempDir()
		result = filepath.Join(opts.Out, name)
	}
	report := must(Run(today, []string{path}, opts))
	data, _ := os.ReadFile(result)
	if !report.Written && len(data) > 0 && string(data) != text {
		t.Errorf("a refused run changed %s", name)
	}
	if report.Written && opts.Out == "" {
		if again := must(Run(today, []string{path}, opts)); again.ChangedFiles > 0 || !bytes.Equal(must(os.ReadFile(path)), data) {
			t.Errorf("a second run changed %s", data)
		}
	}
	return string(data), report
}

func TestOnlyItemsAndVersionsChange(t *testing.T) {
	for _, c := range []struct {
		file, text, want string
		opts             Options
	}{
		{"chain.jsonl", `{"v":0,"i":"axe"}` + "\r\n\n" + `{"v":1,"i":"hand_axe"}`, `{"v":2,"i":"hatchet"}` + "\r\n\n" + `{"v":2,"i":"hatchet"}`,
			Options{Paths: paths("i"), VersionPath: "v"}},
		{"freed.json", `[{"i":"grass","v":0}, {"i":"grass","v":"1"}, {"i":"grass","v":2}]`, `[{"i":"grass_block","v":2}, {"i":"grass_block","v":"2"}, {"i":"grass","v":2}]`,
			Options{Paths: paths("[*].i"), VersionPath: "[*].v"}},
		{"bytes.json", "\ufeff{ \"z\":1.50E+3,\t\"n\":NaN, \"note\":\"axe \\u00e9\xff\", \"b\\u0061g\" : [ \"\\u0061xe\" ,null,\"\",\"HATCHET\"] }\n\n",
			"\ufeff{ \"z\":1.50E+3,\t\"n\":NaN, \"note\":\"axe \\u00e9\xff\", \"b\\u0061g\" : [ \"hatchet\" ,null,\"\",\"HATCHET\"] }\n\n", Options{Paths: paths("$.bag[*]")}},
		{"deep.json", `{"id":"mc:axe","a":[{"b":{"id":"mc:odd"}},{"id":"axe"}]}`, `{"id":"mc:hatchet","a":[{"b":{"id":"mc:a,\"b"}},{"id":"axe"}]}`,
			Options{Paths: paths("**.id", "..id"), Prefixes: []string{"mc:"}}},
		{"index.json", `{"a.b":[["axe","axe"]]}`, `{"a.b":[["hatchet","axe"]]}`, Options{Paths: paths(`["a.b"].*[0]`)}},
		{"hashes.json", `[<d:axe>,"<d:axe>","<x:grass>",0]`, `[<d:hatchet>,"<d:hatchet>","<x:grass_block>",0]`, Options{Paths: paths("[*]"), From: new(0)}},
		{"signed.json", `[<s:axe>,<s:grass>,<s:red_herb>]`, `[<s:hatchet>,<s:grass_block>,<s:fire_herb>]`, Options{Paths: paths("*"), Signed: true, From: new(0)}},
		{"add.json", `{"red_herb": 3, "axe": 1, "fire_herb": 2}`, `{"fire_herb": 5, "hatchet": 1}`, Options{Paths: paths("{}."), Add: true}},
		{"add3.json", `{"b":{"hatchet":0.1,"axe":0.2,"hand_axe":1}}`, `{"b":{"hatchet":1.3}}`, Options{Paths: paths("{}b"), Add: true}},
		{"shift.json", `{"2":"g","1":"a","3":"r"}`, `{"3":"g","2":"a","1":"r"}`, Options{Paths: paths("#{}."), Old: shipped, IDField: "id"}},
		{"old.json", `{"v":0,"ids":[1,2.0,0],"h":<c:axe>}`, `{"v":2,"ids":[2,3.0,0],"h":<d:hatchet>}`,
			Options{Paths: paths("#ids[*]", "h"), Old: shipped, IDField: "id", VersionPath: "v"}},
		{"placeholder.json", `["coin","rag"]`, `["fire_herb","rag"]`, Options{Paths: paths("*"), Placeholder: "fire_herb", From: new(0)}},
		{"first.json", "{\n  \"i\": \"axe\"\n}", "{\n  \"v\": 2,\n  \"i\": \"hatchet\"\n}", Options{Paths: paths("i"), VersionPath: "v", From: new(0)}},
		{"rows.csv", "\ufeff\"item\";note;v\r\naxe;\"two\r\nlines; \"\"axe\"\"\";0\r\n\r\n \"grass\" ;5\" nail;\r\nodd;;1",
			"\ufeff\"item\";note;v\r\nhatchet;\"two\r\nlines; \"\"axe\"\"\";2\r\n\r\n \"grass_block\" ;5\" nail;2\r\n\"a,\"\"b\";;2",
			Options{Paths: paths("item"), VersionPath: "v", From: new(0)}},
		{"upper.csv", "ITEM,V\naxe,0\n", "ITEM,V\nhatchet,2\n", Options{Paths: paths("item"), VersionPath: "v"}},
		{"mac.csv", "sep=|\ra,b|c\raxe|<d:axe>\r", "sep=|\ra,b|c\rhatchet|<d:hatchet>\r", Options{Paths: paths("*")}},
		{"wide.msgpack", "\xde\x00\x03\xa1v\xd2\x00\x00\x00\x00\xa1i\xda\x00\x03axe\x01\xd6\xffabcd", "\xde\x00\x03\xa1v\xd2\x00\x00\x00\x02\xa1i\xda\x00\x07hatchet\x01\xd6\xffabcd",
			Options{Paths: paths("i"), VersionPath: "v"}},
	} {
		got, report := migrateText(t, c.file, expand(c.text), c.opts)
		if got != expand(c.want) {
			t.Errorf("%s:\n got %q\nwant %q\n%v", c.file, got, expand(c.want), report.Problems)
		}
	}
}

func TestRefusals(t *testing.T) {
	versioned := Options{Paths: paths("i"), VersionPath: "v"}
	for _, c := range []struct {
		file, text, want string
		opts             Options
	}{
		{"a.json", `{"red_herb": 3, "fire_herb": 2}`, `a.json:1: fire_herb: the keys "red_herb" and "fire_herb" both become "fire_herb"`, Options{Paths: paths("{}.")}},
		{"a.json", `{"red_herb": {}, "fire_herb": 2}`, "a map cannot be added up", Options{Paths: paths("{}."), Add: true}},
		{"a.json", `{"red_herb": 18446744073709551615, "fire_herb": 2}`, "too large", Options{Paths: paths("{}."), Add: true}},
		{"a.jsonl", "{\"v\":0,\"i\":\"axe\"}\n{\"v\":3,\"i\":\"axe\"}", "a.jsonl:2: the save is newer", versioned},
		{"a.jsonl", "{\"v\":0,\"i\":\"axe\"}\n{\"v\":0,\"i\":\n", "a.jsonl:2: not valid JSON: it is cut short", versioned},
		{"a.json", `{"i":"axe"}`, "has no version at v", versioned},
		{"a.json", `{"v":"1.4","i":"axe"}`, `"1.4" is not a data version`, versioned},
		{"a.json", `{"v":0,"i":"axe","v":2}`, "there twice", versioned},
		{"a.json", `{"v":0,"bag":[{"id":"axe"}]}`, "the path i matched nothing; the saves have item names with --at 'bag[*].id'", versioned},
		{"a.json", `{"v":0,"i":"coin"}`, `"coin" is retired, and if left would now mean "coin"`, versioned},
		{"a.json", `{"v":0,"i":"axe",}`, "a comma stands before }", versioned},
		{"a.json", "// note\n{}", "remove the comment", versioned},
		{"a.jsonl", "[\n{}\n]", "a.jsonl:1: not valid JSON Lines", versioned},
		{"a.json", "", "is empty", versioned},
		{"a.json", "{\x00}\x00", "UTF-16", versioned},
		{"a.json", strings.Repeat("[", 5000), "nested past the limit", versioned},
		{"a.json", `{"i":"axe","p":[{"v":0}]}`, "outside every save", Options{Paths: paths("i"), VersionPath: "p.*.v"}},
		{"a.json", `[-5]`, "--signed", Options{Paths: paths("*")}},
		{"a.json", `["tin_bar"]`, `"tin_bar" is unknown`, Options{Paths: paths("*"), Strict: true}},
		{"a.json", `[5]`, `5 is retired, and if left would now mean "coin"`, Options{Paths: paths("#*"), Old: shipped, IDField: "id"}},
		{"a.json", `{"v":1,"i":1}`, "--old has 0", Options{Paths: paths("#i"), VersionPath: "v", Old: shipped, IDField: "id"}},
		{"a.csv", "v,i\n0,\"axe\n0,axe\n", "a.csv:2: not valid CSV", versioned},
		{"a.csv", "v,i\n0,x,axe\n", "a.csv:2: the row has 3 cells", versioned},
		{"a.csv", "Saves,\nv,i\n0,axe\n", "the first row must name the columns", versioned},
		{"a.json", `[{"v":0,"i":"axe"}]`, "start the paths with [*]", versioned},
		{"a.msgpack", "\xdf\xff\xff\xff\xff", "cut short", versioned},
	} {
		_, report := migrateText(t, c.file, c.text, c.opts)
		if report.Written || !strings.Contains(fmt.Sprint(report.Problems), c.want) {
			t.Errorf("%q: problems %v, want %s", c.text, report.Problems, c.want)
		}
	}
}

func TestUnknownItemsAreReportedAndKept(t *testing.T) {
	got, report := migrateText(t, "a.json", "[\"axe\",\n\"tin_bar\",\"rag\",\"tin_bar\"]", Options{Paths: paths("*")})
	for i := range report.Left {
		report.Left[i].First.File = filepath.Base(report.Left[i].First.File)
	}
	want := []Left{{`"tin_bar"`, "unknown", 2, Place{"a.json", 2, 0, "[1]"}}, {`"rag"`, "retired", 1, Place{"a.json", 2, 0, "[2]"}}}
	if got != "[\"hatchet\",\n\"tin_bar\",\"rag\",\"tin_bar\"]" || !reflect.DeepEqual(report.Left, want) || report.Paths[0].Matched != 4 || report.Paths[0].Changed != 1 {
		t.Errorf("got %s, %+v", got, report)
	}
}

func TestMsgpackReadsBackWithTheLibrary(t *testing.T) {
	type save struct {
		V      int               `msgpack:"v,omitempty"`
		Bank   map[string]uint8  `msgpack:"bank"`
		Hashes map[uint64]string `msgpack:"hashes"`
		Blob   []byte            `msgpack:"blob"`
	}
	before := save{0, map[string]uint8{"red_herb": 100, "fire_herb": 120}, map[uint64]string{uint64(itemreg.Hash("axe")): "axe"}, []byte("axe")}
	want := save{2, map[string]uint8{"fire_herb": 220}, map[uint64]string{uint64(itemreg.Hash("hatchet")): "axe"}, []byte("axe")}
	data, _ := migrateText(t, "a.msgpack", strings.Repeat(string(must(msgpack.Marshal(before))), 2),
		Options{Paths: paths("{}bank", "{}hashes"), VersionPath: "v", From: new(0), Add: true})
	decoder := msgpack.NewDecoder(strings.NewReader(data))
	for range 2 {
		var got save
		if err := decoder.Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestEveryMsgpackEncodingIsPassedOver(t *testing.T) {
	var suite map[string][]struct {
		Msgpack []string
	}
	must(0, json.Unmarshal(must(os.ReadFile(testenv.Data(t, "msgpack-test-suite", "msgpack-test-suite.json"))), &suite))
	j := must(newJob(today, Options{Paths: paths("[1]")}))
	seen := 0
	for _, group := range suite {
		for _, c := range group {
			for _, text := range c.Msgpack {
				seen++
				start := "\x92" + string(must(hex.DecodeString(strings.ReplaceAll(text, "-", ""))))
				if got, err := convert(j, readMsgpack, strings.NewReader(start+"\xa3axe")); err != nil || got != start+"\xa7hatchet" {
					t.Errorf("%s: %q, %v", text, got, err)
				}
			}
		}
	}
	if seen != 233 {
		t.Errorf("saw %d encodings", seen)
	}
}

func convert(j *job, f format, in io.Reader) (string, error) {
	var out strings.Builder
	w := &rewriter{job: j, report: j.newReport(), out: output{to: &out}}
	err := f(&input{r: in}, w.document)
	if err == nil && w.failed {
		err = fmt.Errorf("%v", w.report.Problems)
	}
	return out.String(), err
}

// heapWatcher notes the live heap now and then as output arrives.
type heapWatcher struct{ bytes, next, peak uint64 }

func (h *heapWatcher) Write(p []byte) (int, error) {
	if h.bytes += uint64(len(p)); h.bytes >= h.next {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		h.next, h.peak = h.bytes+2<<20, max(h.peak, m.HeapAlloc)
	}
	return len(p), nil
}

func TestMemoryStaysFlat(t *testing.T) {
	if strhash.Debug {
		t.Skip("the debug build remembers every name that it hashes")
	}
	in, out := io.Pipe()
	go func() {
		for i := range 100_000 {
			_, _ = fmt.Fprintf(out, `{"v":0,"i":["axe","unknown_%d"],"pad":"%0200d"}`+"\n", i, 0)
		}
		_ = out.Close()
	}()
	j := must(newJob(today, Options{Paths: paths("i.*"), VersionPath: "v"}))
	w, start, heap := &rewriter{job: j, report: j.newReport()}, &heapWatcher{}, &heapWatcher{}
	must(start.Write(nil))
	w.out = output{to: heap}
	must(0, readJSONLines(&input{r: in}, w.document))
	if heap.bytes < 20<<20 || heap.peak > start.peak+2<<20 || w.report.Unlisted != 100_000-maxListed {
		t.Errorf("the heap went from %d to %d over %d bytes, with %d unlisted", start.peak, heap.peak, heap.bytes, w.report.Unlisted)
	}
}

func TestTable(t *testing.T) {
	var got []string
	for _, row := range must(Table(today, Options{Old: shipped, IDField: "id"})) {
		got = append(got, strings.Join(row, ","))
	}
	want := expand(`status,old_name,new_name,old_hash,new_hash,old_id,new_id
changed,axe,hatchet,<c:axe>,<d:hatchet>,1,2
changed,fire_herb,fire_herb,<c:fire_herb>,<d:fire_herb>,4,1
changed,grass,grass_block,<c:grass>,<d:grass_block>,2,3
reused,rag,,<c:rag>,,5,
changed,red_herb,fire_herb,<c:red_herb>,<d:fire_herb>,3,1`)
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

// Whatever is accepted must be stable under a second run and independent of how
// it is read, and valid JSON must be accepted and stay valid.
func FuzzFormats(f *testing.F) {
	f.Add(`{"v":0,"i":"axe","k":{"red_herb":1,"fire_herb":2.5},"x":[{"i":1e3}]}`)
	f.Add("\xff\xfe[\x00\"\x00\x3d\xd8\x00\xde\"\x00]\x00")
	f.Add("v,i\r\n0,\"axe\"\n,odd")
	f.Add("\x83\xa1v\x00\xa1i\xa3axe\xa1k\x82\xa3axe\x01\xa7hatchet\xcc\xff")
	j := must(newJob(today, Options{Paths: paths("**.i", "{}k"), VersionPath: "v", From: new(0), Add: true}))
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"json", "jsonl", "csv", "msgpack"} {
			once, err := convert(j, formats[name], strings.NewReader(text))
			if name == "json" && json.Valid([]byte(text)) && (err == nil && !json.Valid([]byte(once)) || strings.Contains(fmt.Sprint(err), "not valid JSON") && !strings.Contains(err.Error(), "nested")) {
				t.Fatalf("valid JSON gave %q, %v", once, err)
			}
			if err != nil {
				continue
			}
			if slow, err := convert(j, formats[name], iotest.OneByteReader(strings.NewReader(text))); err != nil || slow != once {
				t.Fatalf("%s: %q, but byte by byte %q, %v", name, once, slow, err)
			}
			if twice, err := convert(j, formats[name], strings.NewReader(once)); err != nil || twice != once {
				t.Fatalf("%s: %q, then %q, %v", name, once, twice, err)
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(`$.a[*]..b["c.d"][0].**`)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parsePattern(text); err == nil && p.start() == 0 {
			t.Fatalf("%q can match nothing", text)
		}
	})
}
