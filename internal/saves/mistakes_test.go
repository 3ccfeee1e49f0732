package saves

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/itemreg/itemreg/strhash"
)

func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// Each save either comes out as wanted, or is refused with a message that has the wanted text.
func TestSavesAsEnginesWriteThem(t *testing.T) {
	narrow := release(strhash.CRC32, "hatchet grass grass_block 007 1002 épée",
		`{rename: axe, to: hatchet}, {rename: grass, to: grass_block}, {free: grass}`,
		`{rename: "1000", to: "007"}, {rename: "1001", to: "1002"}, {rename: sword, to: épée}`)
	all, versioned := Options{Paths: paths("*"), From: new(0)}, Options{Paths: paths("i"), VersionPath: "v"}
	wider := utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewEncoder()
	le, be := binary.LittleEndian, binary.BigEndian
	for _, c := range []struct {
		name, file, text, want string
		opts                   Options
	}{
		{"hashes as floats", "a.json", `[<c:axe>.0,<c:grass>.00,0.0,-1.0]`, `[<c:hatchet>.0,<c:grass_block>.00,0.0,-1.0]`, all},
		{"names that are numbers", "a.json", `[1000,1001,1001.0]`, `["007",1002,1002.0]`, all},
		{"hashes behind a prefix", "a.json", `["i:<c:axe>","i:axe","i:0"]`, `["i:<c:hatchet>","i:hatchet","i:0"]`,
			Options{Paths: paths("*"), Prefixes: []string{"i:"}}},
		{"numbers that JSON lacks", "a.json", `{"v":0,"i":"axe","x":[NaN,-Infinity,nan,-nan,inf,-inf]}`, `{"v":2,"i":"hatchet","x":[NaN,-Infinity,nan,-nan,inf,-inf]}`, versioned},
		{"UTF-16", "a.json", wide(le, `{"v":0,"i":"sword","n":"😀"}`), wide(le, `{"v":2,"i":"épée","n":"😀"}`), versioned},
		{"UTF-16 lines", "a.jsonl", wide(be, strings.Repeat(`{"v":0,"i":"axe","n":"😀"}`+"\r\n", 2000)), wide(be, strings.Repeat(`{"v":2,"i":"hatchet","n":"😀"}`+"\r\n", 2000)), versioned},
		{"UTF-16 rows", "a.tsv", wide(le, "v\ti\r\n0\taxe\r\n"), wide(le, "v\ti\r\n2\thatchet\r\n"), versioned},
		{"U+FFFD in UTF-16", "a.json", wide(le, `{"v":0,"i":"axe","n":"`+"\ufffd\"}"), wide(le, `{"v":2,"i":"hatchet","n":"`+"\ufffd\"}"), versioned},
		{"UTF-32", "a.csv", must(wider.String("v,i\n0,sword")), must(wider.String("v,i\n2,épée")), versioned},
		{"a header that starts with #", "a.csv", "# n;v;i\n1;0;axe\n", "# n;v;i\n1;2;hatchet\n", versioned},
		{"half a UTF-16 pair", "a.json", wide(le, `{"v":0,"i":"axe","n":"`) + "\x3d\xd8\"\x00}\x00", "not valid UTF-16", versioned},
		{"half a UTF-16 unit", "a.csv", wide(le, "v,i\n0,axe") + "s", "not valid UTF-16", versioned},
		{"Windows-1252", "a.csv", "v,i,n\n0,sword,Ren\xe9\n", "is not UTF-8", versioned},
		{"a quote that swallows rows", "a.tsv", "v\tn\ti\n0\t\"hi\taxe\n0\tx\taxe\n0\t5\" nail\taxe\n", "a.tsv:2: not valid CSV", versioned},
		{"a forgotten prefix", "a.json", `{"v":0,"i":"mc:grass"}`, `the path i leads to no known item`, versioned},
		{"a path that stops short", "a.jsonl", `{"v":0,"i":null}` + "\n" + `{"v":0,"i":["grass"]}`, `the path i leads to no known item`, versioned},
		{"a reused name and no version", "a.json", `["grass"]`, "--from", Options{Paths: paths("*")}},
		{"unsigned hashes with --signed", "a.json", `[<c:axe>,4000000000]`, "leave out --signed", Options{Paths: paths("*"), Signed: true}},
		{"one value as name and as id", "a.json", `{"a":"axe","b":2}`, "both as a name and as an id", Options{Paths: paths("*", "#b"), Old: shipped, IDField: "id"}},
	} {
		got, report := migrateWith(t, narrow, c.file, expand(c.text), c.opts)
		if report.Written && got != expand(c.want) || !report.Written && !strings.Contains(fmt.Sprint(report.Problems), c.want) {
			t.Errorf("%s:\n got %.200q %v\nwant %.200q", c.name, got, report.Problems, expand(c.want))
		}
	}
}

func TestAFloatCannotTakeAWideHash(t *testing.T) {
	_, report := migrateText(t, "a.json", expand(`[<c:axe>.0]`), Options{Paths: paths("*"), Old: shipped})
	if report.Written || !strings.Contains(fmt.Sprint(report.Problems), "as text") {
		t.Errorf("report = %+v", report)
	}
}

func TestWhatThePlaceholderReplacesIsReported(t *testing.T) {
	_, report := migrateText(t, "a.json", `["coin","axe"]`, Options{Paths: paths("*"), Placeholder: "fire_herb", From: new(0)})
	if len(report.Left) != 1 || report.Left[0].Value != `"coin"` || report.Left[0].Reason != Replaced {
		t.Errorf("left = %v", report.Left)
	}
}

func TestOldNamesThatNoPathLeadsToAreReported(t *testing.T) {
	_, report := migrateText(t, "a.json", `{"v":0,"i":"axe","bank":{"grass":1},"pet":["hand_axe"],"new":"hatchet"}`, Options{Paths: paths("i"), VersionPath: "v"})
	if got := fmt.Sprint(report.Elsewhere); got != "[--at 'pet[*]' --keys 'bank']" {
		t.Errorf("elsewhere = %s", got)
	}
}

func TestASecondRunKeepsWhatWasPlayedSince(t *testing.T) {
	for _, name := range []string{"a.json", "notes.txt"} {
		in, opts := t.TempDir(), Options{Paths: paths("i"), VersionPath: "v", Out: t.TempDir()}
		for _, name := range []string{"a.json", "notes.txt"} {
			must(0, os.WriteFile(filepath.Join(in, name), []byte(`{"v":0,"i":"axe"}`), 0o600))
		}
		for range 2 {
			if report := must(Run(today, []string{in}, opts)); !report.Written {
				t.Fatal(report.Problems)
			}
		}
		played := filepath.Join(opts.Out, name)
		must(0, os.WriteFile(played, []byte("later"), 0o600))
		for _, opts.KeepGoing = range []bool{false, true} {
			report := must(Run(today, []string{in}, opts))
			if string(must(os.ReadFile(played))) != "later" || !strings.Contains(fmt.Sprint(report.Problems), "has other content") {
				t.Errorf("%s: problems = %v", name, report.Problems)
			}
		}
	}
}

func TestTableTellsOfNamesThatMeanAnotherItem(t *testing.T) {
	for placeholder, want := range map[string]string{"": "[reused coin ", "hatchet": "[changed coin hatchet "} {
		if got := fmt.Sprint(must(Table(today, Options{Placeholder: placeholder}))); !strings.Contains(got, want) || !strings.Contains(got, "[retired rag ") {
			t.Errorf("table = %s, want %s", got, want)
		}
	}
}

func TestAProblemInALaterValueOfMsgpackSaysWhich(t *testing.T) {
	_, report := migrateText(t, "a.msgpack", "\x91\xa3axe\x91\xa4nope", Options{Paths: paths("*"), From: new(0), Strict: true})
	if len(report.Problems) != 1 {
		t.Fatal(report.Problems)
	}
	p := report.Problems[0]
	if want := (Place{File: p.File, Document: 2, Path: "[0]"}); p.Place != want || !strings.Contains(p.String(), "a.msgpack: value 2: [0]: ") {
		t.Errorf("%#v reads %s", p.Place, p)
	}
}
