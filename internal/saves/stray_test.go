package saves

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStrictRefusesToStampASaveWithAStray(t *testing.T) {
	for _, c := range []struct{ odd, want string }{
		{`"Bag":["grass"]`, `add --at 'Bag[*]', and if not, --ignore 'Bag[*]'`},
		{`"bag":["hatchet"],"pet":{"holds":"AXE"}`, `pet.holds: "AXE" is an old name`},
		{`"bag":[],"bank":{"red_herb":2}`, `add --keys 'bank', and if not, --ignore 'bank'`},
		{`"bag":[],"axe":2`, `add --keys ., and if not, --ignore 'axe'`},
		{`"bag":[],"note":"\"\\","map":[1,-2.5e+3,[<d:axe>]]`, `--at 'map[*][*]'`},
		{`"bag":[],"pet":"<x:axe>"`, `--at 'pet'`},
		{`"bag":[],"pet":"coin"`, `--at 'pet'`},
	} {
		inEachFormat(t, `"bag":["axe"]`, expand(c.odd), Options{Paths: paths("bag[*]"), Strict: true}, func(file string, report *Report) {
			if got := fmt.Sprint(report.Problems); report.Written || len(report.Problems) != 1 || !strings.Contains(got, c.want) {
				t.Errorf("%s in %s: problems %s, want %s", c.odd, file, got, c.want)
			}
		})
	}
}

func TestStraysInOtherLayouts(t *testing.T) {
	ids := Options{Paths: paths("#i"), VersionPath: "v", Old: shipped, IDField: "id"}
	plain := Options{Paths: paths("i"), VersionPath: "v"}
	for _, c := range []struct {
		file, text, want string
		opts             Options
	}{
		{"a.jsonl", strings.Repeat(oldAxe+"\n", 500) + `{"v":0,"I":"\u0061xe"}`, "a.jsonl:501: I: ", plain},
		{"a.csv", "v,item_name\n0,axe\n0,axe\n", "add --at 'item_name'", plain},
		{"a.csv", "v,item_id\n0,1\n", "add --ids 'item_id'", ids},
		{"a.json", `{"v":0,"I":[1]}`, "add --ids 'I[*]'", ids},
		{"a.json", expand(`{"v":0,"i":1,"h":<c:fire_herb>}`), "add --at 'h'", ids},
		{"a.json", expand(`{"v":0,"i":"axe","h":<s:grass>}`), "add --at 'h'", Options{Paths: paths("i"), VersionPath: "v", Signed: true}},
		{"a.json", `{"v":0,"i":"mc:axe","h":"mc:axe","note":"axe"}`, "add --at 'h'", Options{Paths: paths("i"), VersionPath: "v", Prefixes: []string{"mc:"}}},
		{"a.json", `{"p":{"ann":{"v":0,"i":"axe","h":"axe"}}}`, "add --at 'p.*.h'", Options{Paths: paths("p.*.i"), VersionPath: "p.*.v"}},
		{"a.msgpack", "\x82\xa1v\x00\xc3\x91\xa3axe", "add --at '*[*]'", plain},
	} {
		c.opts.Strict = true
		_, report := migrateText(t, c.file, c.text, c.opts)
		if got := fmt.Sprint(report.Problems); report.Written || strings.Count(got, "where no path leads") != 1 || !strings.Contains(got, c.want) {
			t.Errorf("%.100q: problems %s, want %s", c.text, got, c.want)
		}
	}
}

const oldAxe = `{"v":0,"i":"axe"}`

func TestWhatIsNoStrayPassesStrict(t *testing.T) {
	for _, c := range []struct{ save, ignore string }{
		{`{"v":0,"i":"axe","biome":"grass"}`, "biome"},
		{`{"v":0,"log":[{"axe":["grass"]}]}`, "log"},
		{`{"v":0,"a":{"note":"grass"}}`, "**.note"},
		{`{"v":0,"axe":"grass"}`, "."},
		{`{"v":0,"pet":"hatchet","old":"rag","note":"an axe"}`, ""},
		{`{"v":1,"pet":"axe"}`, ""}, // an earlier migration moved it
		{`{"v":2,"pet":"grass"}`, ""},
		{`{"v":0,"grass":{"i":"axe"}}`, ""},
	} {
		opts := Options{Paths: paths("**.i", "**.grass.i"), VersionPath: "v", Strict: true, Ignore: strings.Fields(c.ignore)}
		got, report := migrateText(t, "a.jsonl", `{"v":0,"grass":{"i":"axe"}}`+"\n"+c.save, opts)
		if !report.Written || strings.Count(got, `"v":2`) != 2 {
			t.Errorf("%s became %s, with problems %v", c.save, got, report.Problems)
		}
	}
}

func TestWithoutStrictOnlyASaveThatWouldLoseAllKeepsItsVersion(t *testing.T) {
	many := strings.Repeat(oldAxe+"\n", editBatch/2)
	before := many + `{"v":0,"I":"grass"}` + "\n" + `{"v":0,"I":"axe"}` + "\n" + `{"v":0,"i":"axe","biome":"grass"}` + "\n"
	path := filepath.Join(t.TempDir(), "a.jsonl")
	must(0, os.WriteFile(path, []byte(before), 0o600))
	var warned []Stray
	opts := Options{Paths: paths("i"), VersionPath: "v", Checked: func(r *Report) {
		if string(must(os.ReadFile(path))) == before {
			warned = r.Strays
		}
	}}
	rest := func() string {
		return strings.ReplaceAll(string(must(os.ReadFile(path))), `{"v":2,"i":"hatchet"}`+"\n", "")
	}
	report := must(Run(today, []string{path}, opts))
	if want := `{"v":0,"I":"grass"}` + "\n" + `{"v":2,"I":"axe"}` + "\n" + `{"v":2,"i":"hatchet","biome":"grass"}` + "\n"; rest() != want || report.Unstamped != 1 {
		t.Errorf("got %s with %d unstamped", rest(), report.Unstamped)
	}
	if len(warned) != 2 || warned[0].Add != "--at 'I'" || warned[0].Count != 2 || !warned[0].Lost {
		t.Errorf("before the write the strays were %+v", warned)
	}
	opts.Paths = paths("i", "I")
	must(Run(today, []string{path}, opts))
	if want := `{"v":2,"I":"grass_block"}` + "\n" + `{"v":2,"I":"hatchet"}` + "\n"; !strings.HasPrefix(rest(), want) {
		t.Errorf("with the advised path got %s", rest())
	}
}

func TestMsgpackBinIsText(t *testing.T) {
	got, report := migrateText(t, "a.msgpack", "\x83\xc4\x01v\x00\xc4\x03bag\x92\xa3axe\xc4\x03axe\xc5\x00\x01k\x81\xc4\x03axe\x01",
		Options{Paths: paths("bag[*]", "{}k"), VersionPath: "v", Strict: true})
	if want := "\x83\xc4\x01v\x02\xc4\x03bag\x92\xa7hatchet\xc4\x07hatchet\xc5\x00\x01k\x81\xc4\x07hatchet\x01"; got != want {
		t.Errorf("got %q, with problems %v", got, report.Problems)
	}
}

func TestAGivenPathIsNeverAdvised(t *testing.T) {
	for _, text := range []string{`{"p":[{"v":0,"bag":["axe"]},{"bag":["axe"]}]}`, `{"p":[{"bag":["axe"]}]}`} {
		_, report := migrateText(t, "a.json", text, Options{Paths: paths("p[*].bag[*]"), VersionPath: "p[*].v"})
		_, going := migrateText(t, "a.json", text, Options{Paths: paths("p[*].bag[*]"), VersionPath: "p[*].v", KeepGoing: true, DryRun: true})
		if got := fmt.Sprint(report.Problems, report.Elsewhere, going.Problems, going.Elsewhere); strings.Contains(got, "--at") || !strings.Contains(got, "has no version") {
			t.Errorf("%s: %s", text, got)
		}
	}
}
