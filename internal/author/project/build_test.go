package project

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

const shop = `
sources: [items/*.csv]
schema:
  fields:
    price: uint32
    needs: ref
-- items/a.csv --
key,price,needs
ore,1,
bar,5,ore
-- items/b.csv --
key,price,needs
sword,20,bar
`

func TestBuildCommitsOnlyWhatChanged(t *testing.T) {
	f := newFolder(t, shop)
	equal(t, "first", fmt.Sprint(f.build().Added), "[bar ore sword]")
	before, _ := os.ReadFile(f.db)
	again := f.build()
	after, _ := os.ReadFile(f.db)
	equal(t, "committed again", again.Committed || string(before) != string(after), false)

	f.write("items/a.csv", "key,price,needs\nbar,6,ore\ntin,2,\nore,1,\n")
	dry, err := f.try(BuildOptions{DryRun: true})
	f.must(err)
	equal(t, "dry run", fmt.Sprint(dry.Added, dry.Changed, f.open().Snapshot().Revision()), "[tin] [bar] 1")
	r := f.build()
	equal(t, "second", fmt.Sprint(r.Added, r.Changed, r.Removed, r.Revision), "[tin] [bar] [] 2")
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	f := newFolder(t, shop)
	f.write("items/b.csv", "key,price,needs\nsword,abc,bra\nORE,1,\n")
	f.refused(`b.csv:2: cell B2: sword: price:`, `sword: needs: no item is named "bra"`, `b.csv:3: duplicate key "ORE"`)
	equal(t, "the registry exists", fspath.Exists(f.db), false)
}

func TestOriginKnowsPlacesWhereverTheFolderMoves(t *testing.T) {
	f := newFolder(t, "sources: [a.yaml, b.xlsx]\n-- a.yaml --\n- name: base\n  template: true\n- name: ore\n")
	f.write("b.xlsx", string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Arms", Rows: "price|key\n1|axe\n2|bow"})))
	f.build()
	moved := f.dir + "-moved"
	f.must(os.Rename(f.dir, moved))
	defer func(dir, db string) { f.must(os.Rename(moved, dir)); f.dir, f.db = dir, db }(f.dir, f.db)
	f.dir = moved
	f.db = f.path("items.db")
	s := f.open().Snapshot()
	origin, built := Built(s, f.db)
	if !built || !origin.Intact(s) {
		t.Fatal("the registry is not known as built")
	}
	equal(t, "project", origin.Project(), f.path(FileName))
	base, _ := s.Template("base")
	for it, want := range map[*itemreg.Item]string{base: "a.yaml:1", item(t, s, "ore"): "a.yaml:3", item(t, s, "bow"): "b.xlsx:Arms!B3"} {
		at, _ := origin.Where(it)
		equal(t, it.Name(), f.short(at.String()), want)
	}
	equal(t, "a build after the move commits", f.build().Committed, false)
}

func TestBuildKeepsChangesMadeBehindItsBack(t *testing.T) {
	put := func(name string, price int) func(*itemreg.Tx) error {
		return func(tx *itemreg.Tx) error {
			return tx.Put(itemreg.Definition{Name: name, Fields: map[string]any{"price": price}})
		}
	}
	for want, change := range map[string]func(*itemreg.Tx) error{
		"differ in ore.":                  put("ore", 9),
		"differ in gem.":                  put("gem", 9),
		"differ in the removal of sword.": func(tx *itemreg.Tx) error { return tx.Delete("sword") },
		"differ in sword.":                func(tx *itemreg.Tx) error { return tx.Redirect("blade", "sword") },
		"differ in a retired name.":       func(tx *itemreg.Tx) error { return tx.Retire("gone") },
		"differ in the schema":            func(tx *itemreg.Tx) error { return tx.SetSchema(nil) },
	} {
		f := newFolder(t, shop)
		clean := f.build().Snapshot.Digest()
		f.must(f.open().Update(change))
		if _, err := f.try(BuildOptions{}); !errors.Is(err, ErrWouldDiscard) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		r, err := f.try(BuildOptions{Force: true})
		f.must(err)
		equal(t, "digest after force", r.Snapshot.Digest(), clean)
	}

	// Once the sources say it too, nothing is lost, whatever else they change.
	f := newFolder(t, shop)
	f.build()
	f.must(f.open().Update(put("ore", 9)))
	f.write("items/a.csv", "key,price,needs\nore,9,\nbar,7,ore\n")
	equal(t, "changed", fmt.Sprint(f.build().Changed), "[bar]")

	f = newFolder(t, shop)
	reg, err := itemreg.Open(f.db, &itemreg.Options{Create: true})
	f.must(err)
	f.must(reg.Update(put("heirloom", 1)))
	if _, err := f.try(BuildOptions{}); !errors.Is(err, ErrWouldDiscard) || !strings.Contains(err.Error(), "not made by a build") {
		t.Errorf("over an imported registry: %v", err)
	}
}

func TestBuildFollowsTheHashAlgorithm(t *testing.T) {
	f := newFolder(t, shop)
	f.build()
	f.write(FileName, "hash: crc32\nsources: [items/*.csv]\n")
	f.build()
	s := f.open().Snapshot()
	equal(t, "hash", item(t, s, "ore").Hash() < 1<<32, true)
	origin, _ := Built(s, f.db)
	equal(t, "project", origin.Project(), f.path(FileName))

	f.must(f.open().Update(func(tx *itemreg.Tx) error { return tx.Delete("sword") }))
	f.write(FileName, "sources: [items/*.csv]\n")
	if _, err := f.try(BuildOptions{}); !errors.Is(err, ErrWouldDiscard) {
		t.Errorf("replacing a changed registry: %v", err)
	}
}

// randomBranch writes a checkout in which items, parents, references, old and retired names all vary.
func randomBranch(f *folder, rng *rand.Rand) {
	names := rng.Perm(30)
	live, past := names[:1+rng.IntN(24)], names[25:25+rng.IntN(5)]
	table, steps := "key,price,needs,parent\n", ""
	for i, n := range live {
		parent := ""
		if i > 0 && rng.IntN(3) == 0 {
			parent = fmt.Sprint("item", live[rng.IntN(i)])
		}
		table += fmt.Sprintf("item%d,%s,item%d,%s\n", n, []string{"", "1", "2"}[rng.IntN(3)], live[rng.IntN(len(live))], parent)
	}
	for _, n := range past {
		if rng.IntN(3) == 0 {
			steps += fmt.Sprintf("- retire: item%d\n", n)
		} else {
			steps += fmt.Sprintf("- merge: item%d\n  into: item%d\n", n, live[rng.IntN(len(live))])
		}
	}
	f.must(os.RemoveAll(f.path("migrations")))
	if steps != "" {
		f.write("migrations/0001_names.yaml", "steps:\n"+steps)
	}
	f.write("items.csv", table)
	f.write(FileName, "sources: [items.csv]\n"+[]string{"", "schema: {fields: {price: uint8 = 7, needs: ref}}\n"}[rng.IntN(2)])
}

func TestSwitchingBranchesEqualsAFreshBuild(t *testing.T) {
	f, rng := newFolder(t, ""), rand.New(rand.NewPCG(3, 4))
	for step := range 60 {
		randomBranch(f, rng)
		f.build()
		p, err := Load(f.dir)
		f.must(err)
		fresh, stored := snapshot(t, p.Read(ReadOptions{})), f.open().Snapshot()
		if stored.Digest() != fresh.Digest() || f.build().Committed {
			t.Fatalf("step %d: the registry depends on what it held before", step)
		}
		for n := range 30 {
			a, _ := stored.Lookup(fmt.Sprint("item", n))
			b, _ := fresh.Lookup(fmt.Sprint("item", n))
			equal(t, "lookup", fmt.Sprint(a), fmt.Sprint(b))
		}
	}
}

func TestMigrationsGiveOldNamesToEveryTable(t *testing.T) {
	f := newFolder(t, `
sources:
  - items.csv
  - {files: sets.csv, kind: set, prefix: set/}
translations: [names.csv]
migrations: history
schema: {fields: {price: uint8, set: ref(set)}, kinds: {set: {}}}
-- items.csv --
key,price,set
fire_herb,10,plants
-- sets.csv --
key
herbs
-- names.csv --
key,de
red_herb,Feuerkraut
-- history/0003_herbs.yaml --
steps:
- rename: red_herb
  to: fire_herb
- rename: set/plants
  to: set/herbs
- set: price
  expr: price * 10
`)
	s := f.build().Snapshot
	herb := item(t, s, "red_herb")
	equal(t, "item", fmt.Sprint(herb, " ", herb.Label("de"), " ", herb.Fields(), " ", s.DataVersion()), "fire_herb Feuerkraut map[price:10 set:set/herbs] 3")
	f.write("items.csv", "key\nfire_herb\nred_herb\n")
	f.refused(`0003_herbs.yaml:2: `)
}

func TestPatterns(t *testing.T) {
	f := newFolder(t, `
sources:
  - files: ["**/*.csv", 'data\a.csv', "*.yaml", "odd[1].json", none/*.csv]
    exclude: "**/old_*"
-- data/a.csv --
key
a
-- data/deep/er/B.CSV --
key
b
-- data/old_a.csv --
key
a
-- data/~$a.csv --
lock
-- data/.#a.csv --
lock
-- .git/x.csv --
key
hidden
-- c.yaml --
- name: c
-- odd[1].json --
[{"name": "d"}]
`)
	p, err := Load(f.dir)
	f.must(err)
	c := p.Read(ReadOptions{})
	r, err := c.Build(f.db, BuildOptions{})
	f.must(err)
	equal(t, "items", fmt.Sprint(r.Added), "[a b c d]")
	equal(t, "warnings", f.short(c.Warnings.Error()), `itemreg.yaml:2: no file matches "none/*.csv"`)

	f.write(FileName, "sources:\n  - data/b.csv\n  - data\n")
	f.refused(`itemreg.yaml:2: there is no file "data/b.csv"`, `itemreg.yaml:3: "data" is a folder`)
	f.write(FileName, "sources: [dta/*.csv]\n")
	f.refused(`itemreg.yaml:1: no file matches`)
}

func TestAnExportCanBeTheSource(t *testing.T) {
	f := newFolder(t, `
sources: [all.json]
-- all.json --
[{"itemreg": 1, "algorithm": "fnv1a", "schema": {"fields": {"price": "uint8 = 3"}}, "redirects": {"tin": "ore"}}, {"name": "ore"}]
`)
	ore := item(t, f.build().Snapshot, "tin")
	equal(t, "ore", fmt.Sprint(ore, ore.Fields(), ore.Hash() < 1<<32), "ore map[price:3] true")
	equal(t, "committed again", f.build().Committed, false)
}

func FuzzOrigin(f *testing.F) {
	f.Add(`{"version":1,"inputs":[{"file":"a"}]}` + "\n" + strings.Repeat("\x01", entrySize))
	reg, err := itemreg.New(itemreg.Definition{Name: "ore"})
	if err != nil {
		f.Fatal(err)
	}
	ore, _ := reg.Lookup("ore")
	f.Fuzz(func(t *testing.T, note string) {
		if o, ok := parseOrigin(note, "items.db"); ok {
			if at, found := o.Where(ore); found && at.File == "" {
				t.Errorf("a place without a file: %v", at)
			}
		}
	})
}
