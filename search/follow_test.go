package search_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/search"
)

func commit(t *testing.T, r *itemreg.Registry, remove []string, put ...def) {
	t.Helper()
	err := r.Update(func(tx *itemreg.Tx) error {
		for _, name := range remove {
			if err := tx.Delete(name); err != nil {
				return err
			}
		}
		for _, d := range put {
			if err := tx.Put(d); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestFollowSeesEachCommit(t *testing.T) {
	r := newRegistry(t, def{Name: "blade"}, def{Name: "sabre", Parent: "blade"}, def{Name: "apple", Tags: []string{"food"}})
	live, fixed := search.Follow(r), search.New(r.Snapshot())
	expect := func(ix *search.Index, text, want string) {
		t.Helper()
		if got := names(ix.Search(search.Query{Text: text})); got != want {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}

	commit(t, r, nil, def{Name: "blade", Tags: []string{"sharp"}})
	expect(live, "#sharp", "blade, sabre")
	commit(t, r, []string{"apple"})
	expect(live, "apple", "")
	expect(live, "#food", "")
	expect(fixed, "apple #food", "apple")
	commit(t, r, nil, def{Name: "SABRE", Labels: labels{"fr": "Sabre doré"}})
	expect(live, "dore", "SABRE")
	expect(live, "", "blade, SABRE")

	if err := r.Update(func(tx *itemreg.Tx) error { return tx.Rename("sabre", "cutlass") }); err != nil {
		t.Fatal(err)
	}
	commit(t, r, nil, def{Name: "cutlass"})
	expect(live, "sabr", "cutlass")

	err := r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.Delete("blade"), tx.Redirect("blade", "cutlass"))
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(live, "", "cutlass")
	expect(live, "blade", "cutlass")
}

// The large commits wear the index, so that it is also rebuilt under the readers.
func TestFollowAnswersFromOneSnapshotDuringCommits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	metals := []string{"iron", "gold", "tin", "silver"}
	ores := func(n int) (defs []def) {
		for _, i := range rng.Perm(3000)[:n] {
			metal := metals[rng.IntN(len(metals))]
			defs = append(defs, def{Name: fmt.Sprint("ore_", i), Tags: []string{metal}, Labels: labels{"en": metal + " ore"}})
		}
		return defs
	}
	r := newRegistry(t, ores(3000)...)
	ix := search.Follow(r)

	var readers sync.WaitGroup
	defer readers.Wait()
	for step := range 30 {
		commit(t, r, nil, ores([]int{1, 5, 600}[step%3])...)
		committed := r.Snapshot().Revision()
		if step%2 == 0 {
			ix.Search(search.Query{Limit: 1})
		}
		for _, text := range []string{"silvre or", "#tin 1"} {
			readers.Go(func() {
				q := search.Query{Text: text, Limit: 20}
				page := ix.Page(q)
				want := search.Scan(page.Snapshot, q)
				if page.Snapshot.Revision() < committed || page.Total == 0 || !reflect.DeepEqual(page, want) {
					t.Errorf("after revision %d, %q at %d:\n got %v\nwant %v", committed, text, page.Snapshot.Revision(), page, want)
				}
			})
		}
	}
}
