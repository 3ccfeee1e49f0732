package migrate_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/migrate"
)

func readTable(t *testing.T, opts source.Options, path ...string) (defs []itemreg.Definition) {
	t.Helper()
	var set source.Set
	if set.Read(opts, testenv.Data(t, path...)); len(set.Errors) > 0 {
		t.Fatal(set.Errors)
	}
	for _, r := range set.Records {
		defs = append(defs, r.Definition())
	}
	return defs
}

func snapshot(defs ...itemreg.Definition) *itemreg.Snapshot {
	return must(itemreg.New(defs...)).Snapshot()
}

func renames(d *migrate.Draft) map[string]string {
	found := map[string]string{}
	for _, r := range d.Renames {
		found[r.From] = r.To
	}
	return found
}

func TestMinecraftChain(t *testing.T) {
	want := map[string]string{
		"sign": "oak_sign", "rose_red": "red_dye", "cactus_green": "green_dye", "dandelion_yellow": "yellow_dye",
		"zombie_pigman_spawn_egg": "zombified_piglin_spawn_egg", "grass_path": "dirt_path",
	}
	for _, label := range []string{"", "displayName"} {
		dir, found := t.TempDir(), map[string]string{}
		var first, last *itemreg.Snapshot
		for _, version := range []string{"1.13.2", "1.14.4", "1.15.2", "1.16.2", "1.17", "1.18"} {
			r := must(itemreg.New(readTable(t, source.Options{Label: label}, "minecraft", "items-"+version+".json")...))
			if last == nil {
				first, last = r.Snapshot(), r.Snapshot()
				continue
			}
			draft := must(migrate.Suggest(last, r.Snapshot()))
			for from, to := range renames(draft) {
				found[from] = to
			}
			must(draft.Save(dir, version, 0))
			must(migrate.Up(r, must(migrate.Load(dir))))
			if breaks := migrate.Check(last, r.Snapshot()); len(breaks) > 0 {
				t.Errorf("%s: %v", version, breaks)
			}
			last = r.Snapshot()
		}
		if !reflect.DeepEqual(found, want) {
			t.Errorf("renames = %v, want %v", found, want)
		}
		resolver := migrate.NewResolver(stripped(t, last, false))
		for it := range first.All() {
			name := it.Name()
			if want[name] != "" {
				name = want[name]
			}
			if now, err := resolver.Lookup(it.Name(), 0); err != nil || now.Hash() != itemreg.Hash(name) {
				t.Errorf("%s at 1.18 is %v, %v; want %s", it.Name(), now, err, name)
			}
		}
	}
}

// Each release lacks some items of a real table, and a few others get a name that
// says nothing. Items that only come or go must not be paired.
func TestSuggestOnRealTables(t *testing.T) {
	for name, defs := range map[string][]itemreg.Definition{
		"rathena":   readTable(t, source.Options{At: "Body", Key: "AegisName", Label: "Name"}, "rathena", "item_db_usable.yml"),
		"minecraft": readTable(t, source.Options{Label: "displayName"}, "minecraft", "items-1.18.json"),
		"5e":        readTable(t, source.Options{Label: "name"}, "5e-srd", "5e-SRD-Equipment.json"),
	} {
		rng := rand.New(rand.NewPCG(3, 4))
		var old, next []itemreg.Definition
		truth, gone := map[string]string{}, 0
		for i, def := range defs {
			switch rng.IntN(25) {
			case 0:
				old, gone = append(old, def), gone+1
			case 1:
				next = append(next, def)
			case 2:
				old, truth[def.Name] = append(old, def), fmt.Sprintf("zq%d", i)
				def.Name = truth[def.Name]
				next = append(next, def)
			default:
				old, next = append(old, def), append(next, def)
			}
		}
		judge := func(name string, leastPercent int) {
			right, wrong := 0, 0
			for _, r := range must(migrate.Suggest(snapshot(old...), snapshot(next...))).Renames {
				if truth[r.From] == r.To {
					right++
				} else {
					wrong++
					t.Logf("%s: wrong: %v", name, r)
				}
			}
			t.Logf("%s: %d of %d renames found; %d wrong among %d removals", name, right, len(truth), wrong, gone)
			if 100*right < leastPercent*len(truth) || 50*wrong > gone {
				t.Errorf("%s: too few found or too many wrong", name)
			}
		}
		if judge(name, 90); name != "rathena" {
			continue
		}
		for _, release := range [][]itemreg.Definition{old, next} {
			for row := range release {
				release[row].Fields = maps.Clone(release[row].Fields)
				release[row].Fields["Id"] = row
			}
		}
		judge(name+" with row numbers as ids", 80)
	}
}

func TestSuggestEvidence(t *testing.T) {
	item := func(name string, id, price int) itemreg.Definition {
		return itemreg.Definition{Name: name, Fields: map[string]any{"id": id, "price": price}}
	}
	recipe := func(of string) itemreg.Definition {
		return itemreg.Definition{Name: "sword", Fields: map[string]any{"recipe": []any{of}}}
	}
	type defs = []itemreg.Definition
	for name, c := range map[string]struct {
		old, next defs
		want      map[string]string
	}{
		"name and fields": {defs{item("tin_bar", 1, 5)}, defs{item("tin_ingot", 1, 5)}, map[string]string{"tin_bar": "tin_ingot"}},
		"stable id":       {defs{item("a", 1, 5), item("b", 2, 7)}, defs{item("a", 1, 5), item("c", 2, 7)}, map[string]string{"b": "c"}},
		"reference":       {append(named("ore"), recipe("ore")), append(named("lump", "gem"), recipe("lump")), map[string]string{"ore": "lump"}},
		"shifted ids": {
			defs{item("apple", 1, 5), item("bread", 2, 5), item("cake", 3, 5)},
			defs{item("zinc", 1, 5), item("bread", 3, 5), item("cake", 4, 5)}, map[string]string{},
		},
		"reused id":        {defs{item("a", 1, 5), item("iron_sword", 2, 70)}, defs{item("a", 1, 5), item("iron_shield", 2, 30)}, map[string]string{}},
		"next in a series": {defs{item("mimic_scroll_5", 1, 5)}, defs{item("mimic_scroll_10", 2, 5)}, map[string]string{}},
		"one of a family": {
			defs{item("big_charm_ice", 1, 5), item("big_charm_fire", 2, 5)},
			defs{item("big_charm_ice", 3, 5), item("big_charm_wind", 4, 5)}, map[string]string{},
		},
		"a variant": {
			named("book", "enchanted_book", "big_golden_apple"), named("book", "enchanted_book", "enchanted_big_golden_apple"), map[string]string{},
		},
		"a family with other fields": {
			defs{item("tin_ore", 1, 2), item("tin_bar", 2, 5)},
			defs{item("tin_ore", 3, 2), item("tin_ingot", 4, 5)}, map[string]string{"tin_bar": "tin_ingot"},
		},
		"renumbered": {defs{item("a", 1, 7), item("scroll_5", 2, 5)}, defs{item("a", 1, 7), item("scroll_05", 2, 5)}, map[string]string{"scroll_5": "scroll_05"}},
		"twins":      {defs{item("big_red_herb", 1, 5)}, defs{item("big_red_herb_a", 2, 5), item("big_red_herb_b", 3, 5)}, map[string]string{}},
	} {
		if got := renames(must(migrate.Suggest(snapshot(c.old...), snapshot(c.next...)))); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: renames = %v, want %v", name, got, c.want)
		}
	}
}

func TestDraftKeepsAnyName(t *testing.T) {
	names := []string{"[Rental]_Spear", "a: b", "#1", "1001", "007", "null", "True", `it's "x"\`, "铁剑", "-", "~", "1e3", "a b", "*x"}
	var draft migrate.Draft
	for _, name := range names {
		draft.Renames = append(draft.Renames, migrate.Rename{From: name, To: name + "2", Evidence: []string{"a\nb: c"}})
	}
	dir := filepath.Join(t.TempDir(), "new")
	if file := must(draft.Save(dir, "../Tin: bar", 6)); file != filepath.Join(dir, "0007_tin_bar.yaml") {
		t.Errorf("saved as %s", file)
	}
	redirects := must(migrate.Redirects(registry().Snapshot().Hasher(), must(migrate.Load(dir))))
	if !reflect.DeepEqual(redirects, renames(&draft)) {
		t.Errorf("read back %v", redirects)
	}
}

func stripped(t *testing.T, s *itemreg.Snapshot, withNames bool) *itemreg.Snapshot {
	t.Helper()
	path := filepath.Join(t.TempDir(), "release.db")
	if err := s.Strip(path); err != nil {
		t.Fatal(err)
	}
	if !withNames {
		if err := os.Remove(path + ".names"); err != nil {
			t.Fatal(err)
		}
	}
	return must(itemreg.Open(path, nil)).Snapshot()
}

func TestSuggestNeedsNames(t *testing.T) {
	old, next := snapshot(named("tin_bar")...), snapshot(named("tin_ingot")...)
	_, err := migrate.Suggest(stripped(t, old, false), next)
	wantError(t, err, ".names")
	d := must(migrate.Suggest(stripped(t, old, true), next))
	if !slices.ContainsFunc(d.Undecided, func(u migrate.Removal) bool { return u.Candidates[0].To == "tin_ingot" }) {
		t.Errorf("draft = %v", d)
	}
}
