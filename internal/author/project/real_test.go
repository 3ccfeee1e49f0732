package project

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/rules"
)

// public reads a project of testdata as if it lay in the folder of the public data.
func public(t *testing.T, name string, replacements ...string) *Checkout {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := decode(testenv.Data(t)+"/"+FileName, []byte(strings.NewReplacer(replacements...).Replace(string(text))))
	if err != nil {
		t.Fatal(err)
	}
	return p.Read(ReadOptions{})
}

func snapshot(t *testing.T, c *Checkout) *itemreg.Snapshot {
	t.Helper()
	s, err := c.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// census counts the items of each kind, and their references by kind and path.
func census(s *itemreg.Snapshot) map[string]int {
	counts := map[string]int{}
	for it := range s.All() {
		counts[it.Kind()]++
		for _, ref := range it.References() {
			counts[it.Kind()+" "+listIndex.ReplaceAllString(ref.Path, "[]")]++
		}
	}
	return counts
}

var publicCounts = map[string]map[string]int{
	"rathena":   {"item": 21334, "combo": 2998, "combo Combos[].Combo[]": 9610},
	"pokeapi":   {"item": 2222, "category": 54, "item category_id": 2222},
	"minecraft": {"": 1100, " repairWith[]": 104},
	"5e": {
		"equipment": 237, "magic_item": 362, "category": 39, "property": 11,
		"equipment contents[].item.index": 66, "equipment equipment_category.index": 237, "equipment gear_category.index": 116,
		"equipment properties[].index": 75, "magic_item variants[].index": 123, "magic_item equipment_category.index": 362,
		"category equipment[].index": 944,
	},
	"unreal":          {"item": 84, "loot": 66, "offer": 11, "item DepletedItemId": 2, "loot ItemId": 66, "offer ItemId": 11},
	"luban":           {"item": 16, "test": 9, "demo": 2},
	"luban-subtables": {"": 36},
	"tabtoy":          {"": 5},
}

func TestPublicTablesBuildAndSurviveExport(t *testing.T) {
	for name, want := range publicCounts {
		t.Run(name, func(t *testing.T) {
			if !testenv.Full() && name == "rathena" {
				t.Skip("the largest table")
			}
			t.Parallel()
			s := snapshot(t, public(t, name))
			if got := census(s); !maps.Equal(got, want) {
				t.Errorf("got %v\nwant %v", got, want)
			}
			for _, format := range []source.Format{source.JSON, source.JSONLines, source.YAML, source.CSV, source.XLSX} {
				if entries := diff.Snapshots(s, reimport(t, s, format)); len(entries) > 0 {
					t.Errorf("%d differences through %s, first:\n%s", len(entries), format, diff.Text(entries[:1]))
				}
			}
		})
	}
}

// reimport exports a snapshot and imports the file into a new registry. A table has no schema, so it is given one.
func reimport(t *testing.T, s *itemreg.Snapshot, format source.Format) *itemreg.Snapshot {
	t.Helper()
	var file bytes.Buffer
	if _, err := export.Write(&file, s, format, export.Options{}); err != nil {
		t.Fatal(err)
	}
	opts := source.Options{Open: func(string) ([]byte, error) { return file.Bytes(), nil }}
	if format == source.CSV || format == source.XLSX {
		opts.Schema = s.Schema()
	}
	var set source.Set
	set.Read(opts, "export."+string(format))
	reg, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
	if err == nil {
		err = reg.Update(func(tx *itemreg.Tx) error {
			if err := tx.SetSchema(opts.Schema); err != nil {
				return err
			}
			_, err := set.Apply(tx, source.ApplyOptions{})
			return err
		})
	}
	if err != nil {
		t.Fatalf("%s: %.2000v", format, err)
	}
	return reg.Snapshot()
}

func TestPokeAPIJoins(t *testing.T) {
	s := snapshot(t, public(t, "pokeapi"))
	languages, named, tagged, tags := map[string]int{}, 0, 0, 0
	for it := range s.All() {
		for lang := range it.Labels() {
			languages[lang]++
		}
		named, tagged, tags = named+min(len(it.Labels()), 1), tagged+min(len(it.Tags()), 1), tags+len(it.Tags())
	}
	want := map[string]int{
		"en": 2176, "fr": 2172, "ja": 2115, "ja-hrkt": 2103, "zh-hant": 1996, "de": 1610, "es": 1607, "es-419": 1607, "it": 1606, "ko": 1561, "zh-hans": 1560,
	}
	if !maps.Equal(languages, want) {
		t.Errorf("labels: got %v, want %v", languages, want)
	}
	equal(t, "named, tagged, tags", [3]int{named, tagged, tags}, [3]int{2176, 248, 615})
	ball := item(t, s, "master-ball")
	equal(t, "label", ball.Label("ko"), "마스터볼")
	equal(t, "category", ball.Fields()["category_id"], any("category/standard-balls"))
	equal(t, "countable", ball.HasTag("countable"), true)
}

func TestTrueFaultsOfPublicTables(t *testing.T) {
	problems := func(c *Checkout) source.Problems {
		_, err := c.Snapshot()
		list, _ := errors.AsType[source.Problems](err)
		return list
	}
	list := problems(public(t, "pokeapi", "on_duplicate: first", ""))
	if len(list) != 1 || list[0].Line != 2224 || !strings.Contains(list[0].Message, `"roseli-berry" (first at`) {
		t.Errorf("PokeAPI with its repeated key: %v", list)
	}
	for version, want := range map[string]int{"1.13.2": 17, "1.14.4": 17, "1.15.2": 17, "1.16.2": 0, "1.17": 0} {
		list = problems(public(t, "minecraft", "1.18", version))
		equal(t, "dangling in "+version, len(list), want)
		for _, p := range list {
			if p.Line == 0 || !regexp.MustCompile(`"(blackstone|crimson_planks|warped_planks)"`).MatchString(p.Message) {
				t.Errorf("%s: %v", version, p)
			}
		}
	}
	known := public(t, "minecraft", "1.18", "1.13.2", "open: true", "open: true\n  missing: [blackstone, crimson_planks, warped_planks]")
	equal(t, "references with the missing ones listed", census(snapshot(t, known))[" repairWith[]"], 95)

	list = problems(public(t, "5e", ", prefix: category/", "", ", prefix: property/", ""))
	list = slices.DeleteFunc(list, func(p source.Problem) bool { return !strings.Contains(p.Message, "duplicate key") })
	equal(t, "repeats in 5e: six keys, one of them three times", len(list), 7)
}
