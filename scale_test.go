package itemreg_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func numbered(prefix string, i int) string { return fmt.Sprint(prefix, i) }

// staysLinear takes allocated bytes for the measure of work, since those do not
// depend on the machine. prepare returns the work for a size.
func staysLinear(t *testing.T, prepare func(n int) func()) {
	t.Helper()
	cost := func(n int) uint64 { return expect.CostOf(prepare(n)).Bytes }
	if small, large := cost(200), cost(800); large > 7*small {
		t.Errorf("four times the data takes %d times the work", large/small)
	}
}

func TestManyMovesInOneCommitStayLinear(t *testing.T) {
	for name, step := range map[string]func(tx *itemreg.Tx, old, fresh string) error{
		"rename and read": func(tx *itemreg.Tx, old, fresh string) error {
			defer tx.Get(fresh)
			return tx.Rename(old, fresh)
		},
		"rename and free": func(tx *itemreg.Tx, old, fresh string) error { return errors.Join(tx.Rename(old, fresh), tx.Free(old)) },
		"merge into one":  func(tx *itemreg.Tx, old, _ string) error { return tx.Merge(old, "junk") },
		"redirect to one": func(tx *itemreg.Tx, _, fresh string) error { return tx.Redirect(fresh, "junk") },
	} {
		t.Run(name, func(t *testing.T) {
			staysLinear(t, func(n int) func() {
				r, err := itemreg.New(def{Name: "junk"})
				ok(t, err)
				var ring []def
				for i := range n {
					ring = append(ring, def{Name: numbered("old", i), Fields: fields{"next": numbered("old", (i+1)%n)}})
				}
				ok(t, setSchema(t, r, `{"fields": {"next": "ref"}}`, ring...))
				return func() {
					before := r.Snapshot()
					ok(t, r.Update(func(tx *itemreg.Tx) (err error) {
						for i := range n {
							err = errors.Join(err, step(tx, numbered("old", i), numbered("new", i)))
						}
						return err
					}))
					diff.Snapshots(before, r.Snapshot())
					ok(t, r.Check())
				}
			})
		})
	}
}

func TestManyProblemsOfOneItemStayLinear(t *testing.T) {
	staysLinear(t, func(n int) func() {
		r, err := itemreg.New(def{Name: "base"})
		ok(t, err)
		bad := def{Name: "chest", Parent: "base", Fields: fields{"counts": strings.Fields(strings.Repeat("x ", n))}}
		return func() { equal(t, len(problemsOf(t, setSchema(t, r, `{"fields": {"counts": "list<int>"}}`, bad))), n) }
	})
}

func TestReplacedRecordsAreLetGo(t *testing.T) {
	const total, batch, size = 1000, 100, 10_000
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // pools are emptied in two steps
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	var defs []def
	for i := range total {
		defs = append(defs, def{Name: numbered("cold", i)})
	}
	r, err := itemreg.New(defs...)
	ok(t, err)
	before := heap()
	// Each commit replaces the same large items, and one small one that then stays.
	for round := range 20 {
		defs = []def{priced(numbered("cold", round), 1)}
		for i := range batch {
			defs = append(defs, def{Name: numbered("hot", i), Fields: fields{"round": round, "text": strings.Repeat("x", size)}})
		}
		ok(t, put(r, defs...))
	}
	if grown := heap() - before; grown > 4*batch*size {
		t.Errorf("%d bytes of items hold %d bytes", batch*size, grown)
	}
	runtime.KeepAlive(r)
}
