package migrate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/migrate"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want one with %q", err, part)
		}
	}
}

// files makes one migration of each list of steps, numbered from 1.
func files(steps ...string) []migrate.Migration {
	fsys := fstest.MapFS{".keep": {}}
	for i, s := range steps {
		fsys[fmt.Sprintf("%d.yaml", i+1)] = &fstest.MapFile{Data: []byte("steps: [" + s + "]")}
	}
	return must(migrate.LoadFS(fsys, "."))
}

func named(names ...string) (defs []itemreg.Definition) {
	for _, name := range names {
		defs = append(defs, itemreg.Definition{Name: name})
	}
	return defs
}

func registry(names ...string) *itemreg.Registry { return must(itemreg.New(named(names...)...)) }

func update(t *testing.T, r *itemreg.Registry, fn func(*itemreg.Tx) error) {
	t.Helper()
	if err := r.Update(fn); err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, r *itemreg.Registry, defs ...itemreg.Definition) {
	t.Helper()
	for _, def := range defs {
		update(t, r, func(tx *itemreg.Tx) error { return tx.Put(def) })
	}
}

// build makes a registry as from sources.
func build(names []string, list []migrate.Migration) (*itemreg.Snapshot, error) {
	r := registry(names...)
	err := r.Update(func(tx *itemreg.Tx) error { return migrate.Declare(tx, list) })
	return r.Snapshot(), err
}

func TestNameSteps(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		steps               []string
		leads, retired      string
	}{
		{"chain", "axe", "hatchet", []string{"{rename: axe, to: hand_axe}", "{rename: hand_axe, to: hatchet}"}, "axe>hatchet hand_axe>hatchet", ""},
		{"back", "a", "a", []string{"{rename: a, to: b}", "{rename: b, to: a}"}, "b>a", ""},
		{"merge", "a b c", "c", []string{"{merge: [a, b], into: c}"}, "a>c b>c", ""},
		{"replace", "a b", "b", []string{"{retire: a, replacement: b}"}, "a>b", ""},
		{"retire", "a k", "k", []string{"{rename: a, to: b}", "{retire: b}"}, "", "a b"},
		{"replace later", "a k", "k", []string{"{retire: a}", "{retire: a, replacement: k}"}, "a>k", ""},
		{"free", "a", "b", []string{"{rename: a, to: b}", "{free: a}"}, "", ""},
		{"letter case", "a", "A", []string{"{rename: a, to: A}"}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			list := files(c.steps...)
			built := must(build(strings.Fields(c.after), list))
			var leads []string
			for it := range built.All() {
				for _, old := range it.Redirects() {
					leads = append(leads, old+">"+it.Name())
				}
			}
			slices.Sort(leads)
			if got, retired := strings.Join(leads, " "), strings.Join(built.Retired(), " "); got != c.leads || retired != c.retired {
				t.Errorf("redirects %q and retired %q, want %q and %q", got, retired, c.leads, c.retired)
			}
			for _, start := range []string{c.before, c.after} {
				r := registry(strings.Fields(start)...)
				if _, err := migrate.Up(r, list); err != nil || r.Snapshot().Digest() != built.Digest() {
					t.Errorf("Up from %q differs from the build: %v, %v", start, err, r.Snapshot().Migrations())
				}
				if again := must(migrate.Up(r, list)); len(again) > 0 {
					t.Errorf("a second Up applied %v", again)
				}
			}
		})
	}
}

func TestRefusedSteps(t *testing.T) {
	for steps, want := range map[string][2]string{
		"{merge: a, into: b}, {merge: b, into: a}": {"loop: b → a → b", "loop: b → a → b"},
		"{merge: a, into: a}":                      {"loop", "loop"},
		"{rename: a, to: b}":                       {"both items", `"a" is still an item`},
		"{rename: x, to: y}":                       {`neither "x" nor "y"`, `no such item: "y"`},
		"{free: a}":                                {"still an item", "neither an old name"},
		"{retire: x}, {rename: a, to: x}":          {"was retired", "was retired"},
		"{rename: x, to: a}, {rename: x, to: b}":   {"old name of", "old name of"},
		"{undecided: x, candidates: [a]}":          {`"x" is undecided`, `"x" is undecided`},
	} {
		r := registry("a", "b")
		before := r.Snapshot()
		_, err := migrate.Up(r, files(steps))
		wantError(t, err, "1.yaml:1: ", want[0])
		if r.Snapshot() != before {
			t.Errorf("%s: the registry changed", steps)
		}
		_, err = build([]string{"a", "b"}, files(steps))
		wantError(t, err, "1.yaml:1: ", want[1])
	}
}

// Random histories are checked against a model that gives each item an identity.
func TestUpBuildAndResolverAgreeWithModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 8))
	pool := strings.Fields("a b c d e f")
	for range 150 {
		r, built := registry(), registry()
		var steps []string
		means := map[string]int{} // current and old names
		current := map[int]string{}
		heir := map[int]int{}
		var saves []map[string]int // by version
		for id := 1; id < 14; id++ {
			a, b := pool[rng.IntN(len(pool))], pool[rng.IntN(len(pool))]
			if means[a] == 0 {
				put(t, r, named(a)...)
				means[a], current[id] = id, a
				continue
			}
			end := func(id int) int {
				for heir[id] != 0 {
					id = heir[id]
				}
				return id
			}
			save := map[string]int{}
			for name, id := range means {
				save[name] = id
			}
			saves = append(saves, save)
			switch ida, idb := end(means[a]), end(means[b]); {
			case current[ida] != a:
				steps = append(steps, "{free: "+a+"}")
				delete(means, a)
			case idb == 0 || idb == ida:
				steps = append(steps, "{rename: "+a+", to: "+b+"}")
				means[b], current[ida] = ida, b
			case current[idb] != "":
				steps = append(steps, "{merge: "+a+", into: "+b+"}")
				heir[ida] = idb
			default:
				steps = append(steps, "{retire: "+a+"}")
				current[ida] = ""
			}
			list := files(steps...)
			if _, err := migrate.Up(r, list); err != nil {
				t.Fatalf("%v: %v", steps, err)
			}
			var names []string
			for it := range r.Snapshot().All() {
				names = append(names, it.Name())
			}
			if fresh, err := build(names, list); err != nil || fresh.Digest() != r.Snapshot().Digest() {
				t.Fatalf("%v: a fresh build differs from Up: %v", steps, err)
			}
			update(t, built, func(tx *itemreg.Tx) error {
				for it := range tx.Base().All() {
					if !slices.Contains(names, it.Name()) {
						_ = tx.Delete(it.Name())
					}
				}
				for _, def := range named(names...) {
					_ = tx.Free(def.Name)
					_ = tx.Put(def)
				}
				return migrate.Declare(tx, list)
			})
			if built.Snapshot().Digest() != r.Snapshot().Digest() {
				t.Fatalf("%v: a build on the last one differs from Up", steps)
			}
			resolver := migrate.NewResolver(r.Snapshot())
			for version, save := range saves {
				for name, id := range save {
					it, err := resolver.Lookup(name, version)
					if want := current[end(id)]; want == "" && !errors.Is(err, migrate.ErrRetired) || want != "" && (err != nil || it.Name() != want) {
						t.Fatalf("%v: %s at version %d is %v, %v; want %q", steps, name, version, it, err, want)
					}
				}
			}
		}
	}
}

func TestHistoryMustStand(t *testing.T) {
	load := func(pairs ...string) ([]migrate.Migration, error) {
		fsys := fstest.MapFS{}
		for pair := range slices.Chunk(pairs, 2) {
			fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
		}
		return migrate.LoadFS(fsys, ".")
	}
	const text = "steps:\n  - rename: a\n    to: b\n"
	r := registry("a")
	must(migrate.Up(r, must(load("02_a.yaml", text))))

	resaved := "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n") + "\r\n"
	got := must(migrate.Status(r.Snapshot(), must(load("2-other.YML", resaved, "3.yaml", "steps: []", "README.md", "x"))))
	if want := []migrate.Entry{{Version: 2, Name: "other", Path: "2-other.YML", State: migrate.Applied}, {Version: 3, Path: "3.yaml", State: migrate.Pending}}; !reflect.DeepEqual(got, want) {
		t.Errorf("Status = %v, want %v", got, want)
	}
	_, err := migrate.Up(r, must(load("02_a.yaml", text+"  - free: a\n")))
	if wantError(t, err, "02_a.yaml was edited"); !errors.Is(err, migrate.ErrHistoryChanged) {
		t.Error("the error is not ErrHistoryChanged")
	}
	_, err = migrate.Up(r, must(load("01.yaml", "steps: []", "02_a.yaml", text)))
	wantError(t, err, "01.yaml was never applied")
	_, err = load("2_b.yaml", text, "02_a.yaml", text)
	wantError(t, err, "02_a.yaml and 2_b.yaml both have the number 2")
	_, err = load("herbs.yaml", text)
	wantError(t, err, "herbs.yaml", "starts with a number")
}

func TestEachMigrationIsOneCommit(t *testing.T) {
	r := registry("a", "b")
	list := files("{rename: a, to: c}", "{retire: b}, {free: nothing}")
	start := r.Snapshot()
	plan := must(migrate.DryRun(r, list[:1]))
	if _, err := migrate.DryRun(r, list); err == nil || r.Snapshot() != start {
		t.Fatalf("DryRun: error %v, or it changed the registry", err)
	}
	applied, err := migrate.Up(r, list)
	s := r.Snapshot()
	if err == nil || len(applied) != 1 || s.Revision() != start.Revision()+1 || s.Digest() != plan.After.Digest() {
		t.Errorf("Up = %v, %v at revision %d; want only the first applied", applied, err, s.Revision())
	}
}

func TestConcurrentUpsRunEachOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "items.db")
	put(t, must(itemreg.Open(path, &itemreg.Options{Create: true})), itemreg.Definition{Name: "a", Fields: map[string]any{"n": 0}})
	list := files(slices.Repeat([]string{"{set: n, expr: n + 1}"}, 6)...)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() { must(migrate.Up(must(itemreg.Open(path, nil)), list)) })
	}
	wg.Wait()
	it, _ := must(itemreg.Open(path, nil)).Lookup("a")
	if n, _ := it.Int("n"); n != 6 {
		t.Errorf("n = %d, want 6", n)
	}
}

// Allocations stand for work here, which must not grow with the square of the renames.
func TestManyRenamesTakeLinearWork(t *testing.T) {
	work := func(n int) float64 {
		var names, steps []string
		for i := range n {
			names, steps = append(names, fmt.Sprint("old", i)), append(steps, fmt.Sprintf("{rename: old%d, to: new%d}", i, i))
		}
		list := files("{schema: {fields: {next: ref}}}", strings.Join(steps, ","))
		return testing.AllocsPerRun(1, func() { must(migrate.Up(registry(names...), list)) })
	}
	if small, large := work(100), work(800); large > 16*small {
		t.Errorf("100 renames take %.0f allocations, and 800 take %.0f", small, large)
	}
}
