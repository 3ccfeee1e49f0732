package source_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

func realFiles(t *testing.T, pattern string) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(testenv.Data(t, "."), pattern))
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return files
}

func readReal(t *testing.T, o opts, pattern string) *source.Set {
	t.Helper()
	var set source.Set
	set.Read(o, realFiles(t, pattern)...)
	return &set
}

func TestRAthenaComesBackWhole(t *testing.T) {
	pattern, items := "rathena/item_db_*.yml", 21334
	if !testenv.Full() {
		pattern, items = "rathena/item_db_usable.yml", 4924
	}
	r, path := create(t, strhash.Hasher{})
	mustApply(t, r, readReal(t, opts{At: "Body", Key: "AegisName", Label: "Name"}, pattern), source.ApplyOptions{})
	stripped := filepath.Join(t.TempDir(), "release.db")
	if err := r.Snapshot().Strip(stripped); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(stripped + ".names"); err != nil {
		t.Fatal(err)
	}
	var want []map[string]any
	for _, file := range realFiles(t, pattern) {
		var doc struct {
			Body []map[string]any `yaml:"Body"`
		}
		data, _ := os.ReadFile(file)
		if err := yaml.Unmarshal(data, &doc); err != nil {
			t.Fatal(err)
		}
		want = append(want, doc.Body...)
	}
	for _, file := range []string{path, stripped} {
		r, err := itemreg.Open(file, nil)
		if err != nil {
			t.Fatal(err)
		}
		if n := r.Snapshot().Len(); n != items || len(want) != n {
			t.Fatalf("%s has %d items, and the files %d", file, n, len(want))
		}
		for _, record := range want {
			name := record["AegisName"].(string)
			it, ok := r.Get(itemreg.Hash(name))
			if !ok {
				t.Fatalf("%s lacks %s", file, name)
			}
			for _, spelling := range []string{name, strings.ToUpper(name), strings.ToLower(name)} {
				if found, _ := r.Lookup(spelling); found != it {
					t.Fatalf("%s: Lookup(%q) = %v", file, spelling, found)
				}
			}
			got := it.Fields()
			if got["AegisName"], got["Name"] = it.Name(), it.Label("en"); file == stripped {
				got["AegisName"] = name
			}
			if value.JSON(got) != value.JSON(record) {
				t.Fatalf("%s: got %s, want %s", file, value.JSON(got), value.JSON(record))
			}
		}
		_ = r.Close()
	}
}

func TestPokeAPIRepeatsAKey(t *testing.T) {
	_, err := apply(registry(t, nil), readReal(t, opts{}, "pokeapi/items.csv"), source.ApplyOptions{})
	data, _ := os.ReadFile(realFiles(t, "pokeapi/items.csv")[0])
	line := func(start string) string {
		return value.JSON(bytes.Count(data[:bytes.Index(data, []byte("\n"+start))], []byte("\n")) + 2)
	}
	for _, want := range []string{"items.csv:" + line("2279,") + `: duplicate key "roseli-berry"`, "items.csv:" + line("723,") + ")", `don't repeat: "id"`} {
		wantProblems(t, "errors", problems(err), want)
	}
}

func TestRealCollisionIsRefused(t *testing.T) {
	text := "hash name\n"
	for _, file := range realFiles(t, "hashes/cdtb-fnv1a/hashes.bin[ft]*.txt") {
		data, _ := os.ReadFile(file)
		text += string(data)
	}
	r, _ := create(t, strhash.Hasher{Algorithm: strhash.FNV1a})
	set := read(opts{Separator: " ", Types: map[string]string{"hash": "string"}}, "names.csv", text)
	_, err := apply(r, set, source.ApplyOptions{OnDuplicate: source.KeepFirst})
	for _, want := range []string{"LoadoutsButtonData", "ILoadoutFeatureDataBehavior", "88b8380c"} {
		wantProblems(t, "errors", problems(err), want)
	}
}

func TestRealTablesImportAndRoundTrip(t *testing.T) {
	luban := opts{Key: "id", Null: list{"null"}}
	for _, c := range []struct {
		pattern string
		opts    opts
		items   int
		sample  string // a name, and then parts of its record
	}{
		{"rathena/item_db_*.yml", opts{Key: "AegisName", Label: "Name"}, 21334, "?_Box 'Id':"},
		{"rathena/item_combos.yml", opts{Keyless: true}, 2998, ""},
		{"pokeapi/items.csv", opts{}, 2222, "ultra-ball 'cost':800"},
		{"pokeapi/item_names.csv", opts{Keyless: true}, 20113, ""},
		{"minecraft/items-1.18.json", opts{Label: "displayName"}, 1100, "stone 'en':'Stone' 'stackSize':64"},
		{"5e-srd/*t.json", opts{Label: "name"}, 237, "club 'quantity':1"},
		{"5e-srd/*Items.json", opts{Label: "name"}, 362, ""},
		{"5e-srd/*Categories.json", opts{}, 39, ""},
		{"spreadsheets/unreal/*.csv", opts{}, 84 + 66 + 11, "iron_sword 'bStackable':false 'Value':60"},
		{"spreadsheets/luban/item-system.xlsx", luban, 16, "1020100001 'tags':['test'] 'name':'初始发型' 'expire':['Duration',15]"},
		{"spreadsheets/luban/item-subtables.xlsx", luban, 4 + 11 + 3 + 18, "1022200001 'use_on_obtain':true"},
		{"spreadsheets/luban/item.xlsx", opts{Key: "id", KindField: "__type__"}, 9, "2010 'kind':'Equipment' 'value':10"},
		{"spreadsheets/luban/demo.item.xlsx", luban, 2, "1002 'count':100"},
		{"spreadsheets/tabtoy/Sample.xlsx", opts{Key: "ID", HeaderRows: 4}, 5, "100 'BuffID':[10] 'SkillID':[4,6,7] 'NumericalRate':0.6"},
	} {
		t.Run(c.pattern, func(t *testing.T) {
			t.Parallel()
			r := registry(t, nil)
			mustApply(t, r, readReal(t, c.opts, c.pattern), source.ApplyOptions{OnDuplicate: source.KeepFirst})
			if n := r.Snapshot().Len(); n != c.items {
				t.Errorf("got %d items, want %d", n, c.items)
			}
			name, parts, _ := strings.Cut(c.sample, " ")
			for part := range strings.FieldsSeq(parts) {
				if !strings.Contains(own(r, name), part) {
					t.Errorf("%s lacks %s", own(r, name), part)
				}
			}
			if !testenv.Full() && c.items > 2500 {
				return
			}
			for _, format := range []source.Format{source.JSON, source.JSONLines, source.YAML, source.CSV, source.XLSX} {
				var out strings.Builder
				if _, err := export.Write(&out, r.Snapshot(), format, export.Options{}); err != nil {
					t.Fatalf("%s: %v", format, err)
				}
				back, set := registry(t, nil), read(opts{}, "out."+string(format), out.String())
				if mustApply(t, back, set, source.ApplyOptions{}); back.Snapshot().Digest() != r.Snapshot().Digest() {
					t.Errorf("%s changes %d items", format, len(back.Snapshot().Changes(r.Snapshot())))
				}
			}
		})
	}
}
