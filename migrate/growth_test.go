package migrate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/migrate"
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
