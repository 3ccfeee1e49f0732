package migrate_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/migrate"
	"github.com/itemreg/itemreg/schema"
)

// A cost measures work in ways that do not depend on the machine.
type cost struct{ allocations, bytes uint64 }

func costOf(work func()) cost {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return cost{after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc}
}

func inStep(t *testing.T, what string, small, large uint64) {
	t.Helper()
	if large > 12*small {
		t.Errorf("%s: %d, and %d for ten times the input", what, small, large)
	}
}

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
		measure := func(n int) (dry, up, log cost) {
			r, _ := onDisk(t, numbered("item_%d", n))
			list := files(numbered(step, n)...)
			dry = costOf(func() { must(migrate.DryRun(r, list)) })
			up = costOf(func() { must(migrate.Up(r, list)) })
			log = costOf(func() {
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
		inStep(t, "allocations of a dry run of "+step, dry.allocations, moreDry.allocations)
		inStep(t, "allocations of applying "+step, up.allocations, moreUp.allocations)
		inStep(t, "allocations of the log of "+step, log.allocations, moreLog.allocations)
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
	measure := func(n int) cost {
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
		return costOf(func() {
			if breaks := migrate.Check(old, r.Snapshot()); len(breaks) > 0 {
				t.Errorf("the gate finds %v", breaks[0])
			}
		})
	}
	inStep(t, "bytes", measure(180).bytes, measure(1800).bytes)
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
	measure := func(n int) cost {
		old, next := registry(numbered("old_sword_%d", n)...).Snapshot(), registry(numbered("new_sword_%d", n)...).Snapshot()
		return costOf(func() {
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
	inStep(t, "allocations", measure(1000).allocations, measure(10000).allocations)
}
