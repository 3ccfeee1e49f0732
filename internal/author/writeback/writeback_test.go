package writeback

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/osfile/journal"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
)

var shop = unpack(`
-- itemreg.yaml --
sources: [{files: bars.csv}, {files: gear.yaml}]
schema: {fields: {price: int 0.., from: ref}}
-- bars.csv --
key,price
tin,5
iron,9
-- gear.yaml --
- key: cup
  price: 12 # cheap
  from: tin
`)

func is(t *testing.T, err, want error, words string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(fmt.Sprint(err), words) {
		t.Fatalf("got %v, want %v with %q", err, want, words)
	}
}

func setPrice(name string, price int) func(*itemreg.Tx) error {
	return func(tx *itemreg.Tx) error {
		def, _ := tx.Get(name)
		def.Fields["price"] = price
		return tx.Put(def)
	}
}

func TestAPlainRegistryIsItsOwnMasterCopy(t *testing.T) {
	reg, err := itemreg.New(itemreg.Definition{Name: "tin", Fields: map[string]any{"price": 5}})
	ok(t, err)
	ok(t, Update(reg, "", setPrice("tin", 6)))
	tin, _ := reg.Lookup("tin")
	if price, _ := tin.Int("price"); price != 6 || Of(reg.Snapshot(), "").Home(tin) != (Home{}) {
		t.Errorf("price %d, home %v", price, Of(reg.Snapshot(), "").Home(tin))
	}
}

func TestACommitKeepsItsDescription(t *testing.T) {
	s := newSite(t, shop)
	var saved []string
	ok(t, UpdateWith(s.reg, s.db, Options{Saved: func(files []string) { saved = files }}, func(tx *itemreg.Tx) error {
		tx.Describe("tester", "dearer tin")
		return setPrice("tin", 6)(tx)
	}))
	history, err := s.reg.History()
	if ok(t, err); len(history) != 2 || history[0].Author != "tester" || history[0].Message != "dearer tin" {
		t.Errorf("history: %+v", history)
	}
	if len(saved) != 1 || filepath.Base(saved[0]) != "bars.csv" {
		t.Errorf("saved %v", saved)
	}
	if ok(t, s.do("set tin | price=6")); s.reg.Snapshot().Revision() != 2 {
		t.Error("no change made a commit")
	}
}

func TestAnInvalidChangeWritesNothing(t *testing.T) {
	s := newSite(t, shop)
	for _, command := range []string{"set cup | price=1\nset tin | price=-1", "rm tin"} {
		if _, invalid := errors.AsType[*itemreg.InvalidError](s.do(command)); !invalid {
			t.Errorf("%s was not refused as invalid", command)
		}
	}
	migrating := func(tx *itemreg.Tx) error { return tx.SetMigrations([]itemreg.MigrationRecord{{Version: 1}}) }
	is(t, Update(s.reg, s.db, migrating), ErrUnwritable, "migration file")
	is(t, Update(s.reg, s.db, func(tx *itemreg.Tx) error { return tx.SetSchema(nil) }), ErrUnwritable, "project file")
	s.expect(shop)
}

func TestAFileThatChangesMeanwhileIsNeverOverwritten(t *testing.T) {
	s := newSite(t, shop)
	calls := 0
	ok(t, Update(s.reg, s.db, func(tx *itemreg.Tx) error {
		if calls++; calls == 1 {
			s.write("bars.csv", "key,price\nlead,1\ntin,5\niron,10\n")
		}
		return setPrice("tin", 6)(tx)
	}))
	s.expect(with(shop, "bars.csv", "key,price\nlead,1\ntin,6\niron,10\n"))

	var last string
	is(t, Update(s.reg, s.db, func(tx *itemreg.Tx) error {
		calls++
		last = fmt.Sprintf("key,price\ntin,%d\n", calls+100)
		s.write("bars.csv", last)
		return setPrice("tin", 7)(tx)
	}), ErrStale, "bars.csv")
	s.expect(with(shop, "bars.csv", last))

	s.write("bars.csv", "key,price\ntin,cheap\n")
	is(t, s.do("set cup | price=1"), ErrUnbuilt, "bars.csv:2")
	s.write("bars.csv", last)
	ok(t, s.do("set cup | price=1"))
}

func TestRivalWritersLoseNothing(t *testing.T) {
	s := newSite(t, shop)
	var wg sync.WaitGroup
	for _, reg := range []*itemreg.Registry{s.reg, s.reg, s.open(), s.open()} {
		wg.Go(func() {
			for range 3 {
				if err := Update(reg, s.db, func(tx *itemreg.Tx) error {
					def, _ := tx.Get("tin")
					return setPrice("tin", int(def.Fields["price"].(int64))+1)(tx)
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	s.expect(with(shop, "bars.csv", "key,price\ntin,17\niron,9\n"))
}

func TestAFailureLeavesAllFilesAsTheyWere(t *testing.T) {
	s := newSite(t, shop)
	// A view judges the commit after the files are saved.
	view, err := itemreg.Bind[struct{ Price int8 }](s.reg)
	ok(t, err)
	is(t, s.do("rename tin | pewter\nset iron | price=1000"), itemreg.ErrRefused, "")
	s.expect(shop)
	view.Close()

	ok(t, os.Chmod(filepath.Join(s.dir, "gear.yaml"), 0o444))
	is(t, s.do("rename tin | pewter"), fs.ErrPermission, "gear.yaml is read-only")
	s.expect(shop)
	if _, err := os.Stat(filepath.Join(s.dir, "migrations")); err == nil {
		t.Error("the folder of migrations was left behind")
	}
}

func TestADeclaredEncodingStays(t *testing.T) {
	latin := func(text string) string { text, _ = charmap.Windows1252.NewEncoder().String(text); return text }
	files := map[string]string{"itemreg.yaml": "sources: [{files: a.csv, encoding: windows-1252}]", "a.csv": latin("key,label\répée,Épée\rb,Bär\r")}
	s := newSite(t, files)
	is(t, s.do("set b | label.en=熊"), ErrUnwritable, "windows-1252, which has no '熊'")
	ok(t, s.do("set épée | label.en=Größe €\ncopy b | c"))
	s.expect(with(files, "a.csv", latin("key,label\répée,Größe €\rb,Bär\rc,Bär\r")))
}

func TestTOMLIsNeverWritten(t *testing.T) {
	arms := func(key, from string) string {
		return fmt.Sprintf("[[arms]]\nkey = %q\nprice = 50\nfrom = %q\n", key, from)
	}
	files := with(shop, "arms.toml", arms("sword", "iron"))
	files["itemreg.yaml"] = strings.Replace(shop["itemreg.yaml"], "[", "[{files: arms.toml}, ", 1)
	s := newSite(t, files)
	for _, command := range []string{"set sword | price=1", "set sword | price=-1", "rm sword", "rename sword | blade"} {
		is(t, s.do(command), ErrUnwritable, "arms.toml:1")
	}
	s.expect(files)
	sword, _ := s.reg.Lookup("sword")
	if home := Of(s.reg.Snapshot(), s.db).Home(sword); !strings.Contains(home.ReadOnly, "arms.toml:1") {
		t.Errorf("home: %+v", home)
	}

	ok(t, s.do("rename iron | steel\nset cup | from=sword"))
	if sword, _ = s.reg.Lookup("sword"); sword.Fields()["from"] != "steel" || s.files()["arms.toml"] != files["arms.toml"] {
		t.Errorf("the sword is from %v", sword.Fields()["from"])
	}

	// The cup's reference dangles until the migration is there.
	s.write("arms.toml", arms("blade", "steel"))
	before, err := Adopt(s.reg, s.db, Options{}, "sword", "blade")
	if ok(t, err); before == nil || s.files()["migrations/0002_rename_sword.yaml"] != "steps:\n  - rename: sword\n    to: blade\n" {
		t.Errorf("no migration among %q", value.SortedKeys(s.files(), nil))
	}
}

func TestRevertRestoresTheFiles(t *testing.T) {
	s := newSite(t, shop)
	ok(t, s.do("set cup | price=13"))
	ok(t, s.do("rm iron"))
	ok(t, s.do("rename tin | pewter"))
	ok(t, s.do("set pewter | price=6"))
	ok(t, Revert(s.reg, s.db, 4, nil))
	if got := s.files()["bars.csv"]; got != "key,price\ntin,6\n" {
		t.Errorf("after the rename is undone: %q", got)
	}
	ok(t, s.do("set tin | price=7"))
	is(t, Revert(s.reg, s.db, 5, nil), itemreg.ErrConflict, "changed again")
	ok(t, errors.Join(Revert(s.reg, s.db, 7, nil), Revert(s.reg, s.db, 5, nil)))
	ok(t, Revert(s.reg, s.db, 3, nil))
	ok(t, Revert(s.reg, s.db, 2, nil))
	is(t, Revert(s.reg, s.db, 1, nil), itemreg.ErrConflict, "first build")
	want := with(shop, "migrations/0001_rename_tin.yaml", "steps:\n  - rename: tin\n    to: pewter\n")
	s.expect(with(want, "migrations/0002_rename_pewter.yaml", "steps:\n  - rename: pewter\n    to: tin\n"))
}

func TestARecordWithNoKeyGetsANewName(t *testing.T) {
	files := map[string]string{"itemreg.yaml": "sources: [{files: loot.json, keyless: true}]", "loot.json": `[{"odds":1},{"odds":1},{"odds":2}]`}
	s := newSite(t, files)
	var names []string
	for it := range s.reg.Snapshot().All() {
		if it.Fields()["odds"] == int64(1) {
			names = append(names, it.Name())
		}
	}
	renamed := map[string]string{}
	ok(t, UpdateWith(s.reg, s.db, Options{Renamed: func(old, now string) { renamed[old] = now }}, setPrice(slices.Min(names), 3)))
	s.expect(with(files, "loot.json", `[{"odds":1,"price":3},{"odds":1},{"odds":2}]`))
	if it, found := s.reg.Lookup(renamed[slices.Min(names)]); !found || it.Fields()["price"] != int64(3) {
		t.Errorf("renamed: %v", renamed)
	}
}

func TestOnePriceOfRAthenaIsOneLine(t *testing.T) {
	testenv.Slow(t, "it builds 24,000 items several times")
	read := func(path ...string) string {
		data, err := os.ReadFile(filepath.Join(path...))
		ok(t, err)
		return string(data)
	}
	files := map[string]string{"itemreg.yaml": read("../project/testdata/rathena.yaml")}
	for _, name := range []string{"item_combos", "item_db_equip", "item_db_etc", "item_db_usable"} {
		files["rathena/"+name+".yml"] = read(testenv.Data(t), "rathena", name+".yml")
	}
	s := newSite(t, files)
	ok(t, s.do("set Red_Potion | Buy=55"))
	const usable, record = "rathena/item_db_usable.yml", "AegisName: Red_Potion\n    Name: Red Potion\n    Type: Healing\n    Buy: "
	want := with(files, usable, strings.Replace(files[usable], record+"10\n", record+"55\n", 1))
	for name, text := range s.files() {
		if text != want[name] || name == usable && text == files[name] {
			t.Errorf("%s is not as it should be", name)
		}
	}
}

// cutShort leaves a project as a kill after the first file of a rename does, and returns the files that are meant.
func cutShort(t *testing.T, s *site) map[string]string {
	whole := newSite(t, shop)
	ok(t, whole.do("rename tin | pewter"))
	want := whole.files()
	var entries []string
	for i, name := range []string{"bars.csv", "gear.yaml", "migrations/0001_rename_tin.yaml"} {
		draft, old := "."+filepath.Base(name)+".0123abcd.tmp", ""
		if i == 0 {
			s.write(name, want[name])
		} else {
			s.write(filepath.Join(filepath.Dir(name), draft), want[name])
		}
		if shop[name] != "" {
			old = fmt.Sprintf("%x", sha256.Sum256([]byte(shop[name])))
		}
		entries = append(entries, fmt.Sprintf(`{"file": %q, "draft": %q, "old": %q, "new": "%x"}`, name, draft, old, sha256.Sum256([]byte(want[name]))))
	}
	s.write("itemreg-unfinished.tmp", `{"version": 1, "files": [`+strings.Join(entries, ",")+"]}")
	return want
}

func TestAChangeThatWasCutShortIsFinished(t *testing.T) {
	for name, next := range map[string]func(*site, *project.Project) error{
		"build": func(s *site, p *project.Project) error {
			_, _, err := project.Build(p.Path, s.db, project.ReadOptions{}, project.BuildOptions{})
			return err
		},
		"change": func(s *site, _ *project.Project) error { return s.do("set iron | price=9") },
		"watch": func(s *site, _ *project.Project) (err error) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			ok(s.t, project.Watch(ctx, s.dir, s.db, project.WatchOptions{Report: func(r project.Report) {
				if stop(); r.Err == nil && len(r.Warnings) != 2 {
					s.t.Errorf("warnings: %v", r.Warnings)
				}
				err = r.Err
			}}))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, shop)
			want := cutShort(t, s)
			p, err := project.Load(s.dir)
			ok(t, err)
			half := s.files()
			if _, _, err := project.Build(p.Path, s.db, project.ReadOptions{}, project.BuildOptions{DryRun: true}); !strings.Contains(fmt.Sprint(err), "run 'itemreg build', which finishes it") {
				t.Errorf("a dry run: %v", err)
			}
			s.write("gear.yaml", "- key: mug\n")
			is(t, next(s, p), journal.ErrUnfinished, "gear.yaml lacks the change, and was edited")
			s.expect(with(half, "gear.yaml", "- key: mug\n"))
			s.write("gear.yaml", shop["gear.yaml"])
			ok(t, next(s, p))
			s.expect(want)
		})
	}
}

func TestADryRunWritesNothing(t *testing.T) {
	s := newSite(t, shop)
	ok(t, UpdateWith(s.reg, s.db, Options{DryRun: true}, func(tx *itemreg.Tx) error { return tx.Rename("tin", "pewter") }))
	if s.expect(shop); s.reg.Snapshot().Revision() != 1 {
		t.Error("it made a commit")
	}
}

func TestARenamedKeyKeepsItsPlaceInACell(t *testing.T) {
	files := map[string]string{
		"itemreg.yaml": "sources: [a.csv]\nschema: {fields: {recipe: 'map<ref, int>'}}",
		"a.csv":        "key,recipe\nore_dust,\nore,\ncoal,\nbar,ore_dust:1|coal:2|ore:3\n",
	}
	s := newSite(t, files)
	ok(t, s.do("rename coal | anthracite"))
	if got, want := s.files()["a.csv"], strings.ReplaceAll(files["a.csv"], "coal", "anthracite"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestARefusedRenameNamesNoScratchFile(t *testing.T) {
	s := newSite(t, shop)
	err := s.do("rename iron | #iron") // the row would be a comment
	if is(t, err, ErrUnwritable, "#iron"); strings.Contains(err.Error(), "0001_") {
		t.Error(err)
	}
	s.expect(shop)
}
