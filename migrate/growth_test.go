package migrate_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/schema"
)

func numbered(format string, n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprintf(format, i))
	}
	return texts
}

func onDisk(t *testing.T, names []string) (r *itemreg.Registry, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "items.db")
	r = must(itemreg.Open(path, &itemreg.Options{Create: true}))
	t.Cleanup(func() { _ = r.Close() })
	update(t, r, func(tx *itemreg.Tx) error {
		for _, def := range named(names...) {
			if err := tx.Put(def); err != nil {
				return err
			}
		}
		return nil
	})
	return r, path
}

func TestManyMigrationsCostInStep(t *testing.T) {
	for _, step := range []string{"{rename: item_%[1]d, to: new_%[1]d}", "{retire: item_%d}", "{rename: item_%[1]d, to: new_%[1]d}, {free: item_%[1]d}"} {
		measure := func(n int) (dry, up, log expect.Cost) {
			r, _ := onDisk(t, numbered("item_%d", n))
			list := files(numbered(step, n)...)
			dry = expect.CostOf(func() { must(migrate.DryRun(r, list)) })
			up = expect.CostOf(func() { must(migrate.Up(r, list)) })
			log = expect.CostOf(func() {
				for after := r.Snapshot(); after.DataVersion() > 0; {
					before := must(r.SnapshotAt(after.Revision() - 1))
					if changes := diff.Snapshots(before, after); len(changes) != 2 {
						t.Fatalf("revision %d has the changes %v, want the version and one item", after.Revision(), changes)
					}
					after = before
				}
			})
			return dry, up, log
		}
		dry, up, log := measure(15)
		moreDry, moreUp, moreLog := measure(150)
		expect.InStep(t, "allocations of a dry run of "+step, dry.Allocations, moreDry.Allocations)
		expect.InStep(t, "allocations of applying "+step, up.Allocations, moreUp.Allocations)
		expect.InStep(t, "allocations of the log of "+step, log.Allocations, moreLog.Allocations)
	}
}

func TestHistoryOfManyMigrationsIsSmallAndWhole(t *testing.T) {
	const n = 150
	name := fmt.Sprintf("%0500d_%%[1]d", 0) // long names make a large record of few migrations
	r, path := onDisk(t, numbered("a"+name, n))
	list := files(numbered("{rename: a"+name+", to: b"+name+"}", n)...)
	must(migrate.Up(r, list))
	if size := must(os.Stat(path)).Size(); size > 4<<20 {
		t.Errorf("the registry has %d bytes, want at most 4 MiB", size)
	}
	reopened := must(itemreg.Open(path, nil))
	defer func() { _ = reopened.Close() }()
	if err := reopened.Check(); err != nil {
		t.Fatal(err)
	}
	all := reopened.Snapshot().Migrations()
	for _, version := range []int{n - 1, n - 2, n / 2, 1, n - 3} {
		if got := must(reopened.SnapshotAt(uint64(version) + 1)).Migrations(); !reflect.DeepEqual(got, all[:version]) {
			t.Errorf("at version %d the history gives %d migrations, or other ones", version, len(got))
		}
	}
}

func TestGateCostsInStepWithOldNames(t *testing.T) {
	s := must(schema.Parse([]byte(`{"fields": {"id": "int id"}}`)))
	measure := func(n int) expect.Cost {
		r := registry()
		update(t, r, func(tx *itemreg.Tx) (err error) {
			for i, name := range numbered("item_%d", n+1) {
				err = errors.Join(err, tx.Put(itemreg.Definition{Name: name, Fields: map[string]any{"id": i}}))
			}
			return errors.Join(err, tx.SetSchema(s))
		})
		old := r.Snapshot()
		update(t, r, func(tx *itemreg.Tx) (err error) {
			for _, name := range numbered("item_%d", n) {
				err = errors.Join(err, tx.Merge(name, fmt.Sprint("item_", n)))
			}
			return err
		})
		return expect.CostOf(func() {
			if breaks := migrate.Check(old, r.Snapshot()); len(breaks) > 0 {
				t.Errorf("the gate finds %v", breaks[0])
			}
		})
	}
	expect.InStep(t, "bytes", measure(180).Bytes, measure(1800).Bytes)
}

func TestALongChainOfRenamesResolves(t *testing.T) {
	const n = 2000
	var steps []string
	for i := range n {
		steps = append(steps, fmt.Sprintf("{rename: item_%d, to: item_%d}", i, i+1))
	}
	list := files(strings.Join(steps[:n/2], ", "), strings.Join(steps[n/2:], ", "))
	old := must(build([]string{fmt.Sprint("item_", n/2)}, list[:1]))
	next := must(build([]string{fmt.Sprint("item_", n)}, list))
	if breaks := migrate.Check(old, next); len(breaks) > 0 {
		t.Errorf("the gate finds %v", breaks[0])
	}
	resolver := migrate.NewResolver(next)
	for _, name := range numbered("item_%d", n) {
		if it, err := resolver.Lookup(name, 0); err != nil || it.Name() != fmt.Sprint("item_", n) {
			t.Fatalf("%s resolves to %v, %v", name, it, err)
		}
	}
}

func TestSuggestCostsInStepWithNumberedNames(t *testing.T) {
	measure := func(n int) expect.Cost {
		old, next := registry(numbered("old_sword_%d", n)...).Snapshot(), registry(numbered("new_sword_%d", n)...).Snapshot()
		return expect.CostOf(func() {
			d := must(migrate.Suggest(old, next))
			for _, u := range d.Undecided {
				d.Renames = append(d.Renames, u.Candidates[0])
			}
			for _, r := range d.Renames {
				if r.To != strings.Replace(r.From, "old", "new", 1) {
					t.Fatalf("the likeliest new name of %s is %s", r.From, r.To)
				}
			}
			if len(d.Renames) != n {
				t.Errorf("%d of %d names have a likely new one", len(d.Renames), n)
			}
		})
	}
	expect.InStep(t, "allocations", measure(1000).Allocations, measure(10000).Allocations)
}

func TestAChainInOneMigrationCostsInStep(t *testing.T) {
	for _, c := range []struct {
		step  string
		items func(n int) []string
	}{
		{"{rename: item_%d, to: item_%d}", func(int) []string { return []string{"item_0"} }},
		{"{rename: item_%d, to: item_%d}", func(n int) []string { return []string{fmt.Sprint("item_", n)} }},
		{"{merge: item_%d, into: item_%d}", func(n int) []string { return numbered("item_%d", n+1) }},
	} {
		measure := func(n int) expect.Cost {
			var steps []string
			for i := range n {
				steps = append(steps, fmt.Sprintf(c.step, i, i+1))
			}
			r, list := registry(c.items(n)...), files(strings.Join(steps, ", "))
			used := expect.CostOf(func() { must(migrate.Up(r, list)) })
			if it, ok := r.Snapshot().Lookup("item_0"); !ok || it.Name() != fmt.Sprint("item_", n) || len(it.Redirects()) != n || r.Check() != nil {
				t.Errorf("after %d of %s, the first name leads to %v", n, c.step, it)
			}
			return used
		}
		// Maps and lists double, so the larger size is a power of two times the smaller.
		small, large := measure(200), measure(1600)
		expect.InStep(t, "bytes of "+c.step, small.Bytes, large.Bytes)
		expect.InStep(t, "allocations of "+c.step, small.Allocations, large.Allocations)
	}
}

func TestStepsCannotGrowTheItemsPastTheLimit(t *testing.T) {
	long := strings.Repeat("x", 30_000)
	for name, migrations := range map[string][]string{
		"text":           {"{set: d, to: " + long + "}"},
		"list":           {"{set: d, to: [" + strings.Repeat("1, ", 2000) + "1]}"},
		"path":           {"{set: " + long + ", to: 1}"},
		"expression":     {`{set: d, expr: 'name + "` + long + `"'}`},
		"conversion":     {"{set: d, to: 1}", `{convert: d, expr: '"` + long + `"'}`},
		"move":           {"{set: d, to: 1}", "{move: d, to: " + long + "}"},
		"tag":            {"{add_tag: " + long + "}"},
		"two migrations": {"{set: d, to: " + long[:15_000] + "}", "{set: e, to: " + long[:15_000] + "}"},
	} {
		for limit, fits := range map[int64]bool{1 << 20: false, 2 << 20: true} {
			r := must(itemreg.Open("", &itemreg.Options{InMemory: true, MaxInherited: limit}))
			update(t, r, func(tx *itemreg.Tx) (err error) {
				for _, def := range named(numbered("item_%d", 50)...) {
					err = errors.Join(err, tx.Put(def))
				}
				return err
			})
			_, err := migrate.Up(r, files(migrations...))
			if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "limit of 1 MiB") {
				t.Errorf("%s with a limit of %d: %.300v", name, limit, err)
			}
		}
	}
}
