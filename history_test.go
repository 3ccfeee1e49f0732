package itemreg_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func TestHistoryTellsWhoAndWhen(t *testing.T) {
	start := time.Now().Truncate(time.Millisecond)
	r, path := create(t, itemreg.Options{}, priced("axe", 1), priced("bow", 2))
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		tx.Describe("balance", "cheaper axes")
		return errors.Join(tx.Put(priced("axe", 0)), tx.Delete("bow"), tx.Put(priced("cap", 3)))
	}))
	commits, err := r.History()
	ok(t, err)
	equal(t, len(commits), 2)
	when := commits[0].Time
	equal(t, commits[0], itemreg.Commit{Revision: 2, Time: when, Author: "balance", Message: "cheaper axes", Added: 1, Changed: 1, Removed: 1})
	if when.Before(start) || when.After(time.Now()) {
		t.Fatalf("the commit is dated %v", when)
	}

	ok(t, r.Snapshot().Strip(path+".release"))
	release := open(t, path+".release")
	commits, err = release.History()
	ok(t, err)
	equal(t, len(commits), 0)
	_, err = release.SnapshotAt(1)
	is(t, err, itemreg.ErrNoHistory)
	is(t, release.Revert(2, nil), itemreg.ErrReadOnly)
}

func TestHistoryIsBounded(t *testing.T) {
	r, _ := create(t, itemreg.Options{})
	for n := range 1005 {
		ok(t, put(r, priced("axe", n)))
	}
	commits, err := r.History()
	ok(t, err)
	equal(t, len(commits), 1000)
	_, err = r.SnapshotAt(5)
	ok(t, err)
	_, err = r.SnapshotAt(4)
	is(t, err, itemreg.ErrNoHistory)
	is(t, r.Revert(5, nil), itemreg.ErrNoHistory)
	fails(t, r.Revert(2000, nil), "there is no revision 2000", "1005")
	is(t, r.Revert(2000, nil), itemreg.ErrNoHistory)
}

// randomEdit makes one valid commit, or none.
func randomEdit(r *itemreg.Registry, rng *rand.Rand) {
	name := func() string { return fmt.Sprint("item_", rng.IntN(12)) }
	_ = r.Update(func(tx *itemreg.Tx) error {
		for range 1 + rng.IntN(3) {
			switch d, _ := tx.Get(name()); rng.IntN(9) {
			case 0:
				_ = tx.Delete(name())
			case 1:
				_ = tx.Rename(name(), name())
			case 2:
				_ = errors.Join(tx.Retire(name()), tx.Free(name()), tx.Free(name()), tx.Free(name()))
			case 3:
				_ = tx.Merge(name(), name())
			case 4:
				d.Parent = name()
				_ = tx.Put(d)
			case 5:
				d.Tags = append(d.Tags, name())
				_ = tx.Put(d)
			default:
				_ = tx.Put(def{Name: name(), Template: rng.IntN(8) == 0, Fields: fields{"a": rng.IntN(2), "b": rng.IntN(2)}})
			}
		}
		return nil
	})
}

func TestSnapshotAtMatchesWhatWasServed(t *testing.T) {
	r, path := create(t, itemreg.Options{})
	rng := rand.New(rand.NewPCG(7, 1))
	served := []*itemreg.Snapshot{r.Snapshot()}
	for len(served) < 60 {
		if randomEdit(r, rng); r.Snapshot().Revision() == uint64(len(served)) {
			served = append(served, r.Snapshot())
		}
	}
	other := open(t, path)
	var held *itemreg.Snapshot
	for _, n := range rng.Perm(len(served)) {
		var err error
		held, err = other.SnapshotAt(uint64(n))
		ok(t, err)
		equal(t, []uint64{held.Revision(), held.Digest()}, []uint64{uint64(n), served[n].Digest()})
		equal(t, len(held.Changes(served[n])), 0)
	}
	equal(t, other.Snapshot().Revision(), r.Snapshot().Revision())
}

func TestRevertOfRandomCommits(t *testing.T) {
	r, path := create(t, itemreg.Options{})
	rng := rand.New(rand.NewPCG(7, 2))
	merged, rounds := 0, 300
	if !testenv.Full() {
		rounds = 100
	}
	for range rounds {
		before := r.Snapshot()
		randomEdit(r, rng)
		after := r.Snapshot()
		if after.Revision() == before.Revision() {
			continue
		}
		ok(t, r.Revert(after.Revision(), nil))
		equal(t, r.Snapshot().Digest(), before.Digest())
		ok(t, r.Revert(after.Revision()+1, nil))
		equal(t, r.Snapshot().Digest(), after.Digest())

		// An older commit comes out cleanly, or changes nothing.
		err := r.Revert(max(4, after.Revision()-3*uint64(1+rng.IntN(3))%after.Revision())-3, nil)
		if invalid := (*itemreg.InvalidError)(nil); errors.Is(err, itemreg.ErrConflict) || errors.As(err, &invalid) {
			equal(t, r.Snapshot().Digest(), after.Digest())
			continue
		}
		ok(t, err)
		ok(t, r.Check())
		merged++
		fresh := open(t, path)
		for n := range 12 {
			name := fmt.Sprint("item_", n)
			a, _ := r.Lookup(name)
			b, _ := fresh.Lookup(name)
			equal(t, fmt.Sprint(a), fmt.Sprint(b))
		}
	}
	if merged < rounds/15 {
		t.Fatalf("only %d older commits were reverted", merged)
	}
}

func TestRevertKeepsLaterChanges(t *testing.T) {
	axe := func(price, edge, reach int, label string, tags ...string) def {
		return def{Name: "axe", Tags: tags, Labels: map[string]string{"en": label}, Fields: fields{"price": price, "blade": fields{"edge": edge, "reach": reach}}}
	}
	r, _ := create(t, itemreg.Options{}, axe(10, 1, 1, "Axe", "tool"), def{Name: "gold_axe", Parent: "axe"})
	ok(t, put(r, axe(99, 2, 1, "Axe", "sale")))
	ok(t, put(r, axe(99, 2, 5, "Big Axe", "sale", "rare"), priced("bow", 1)))
	ok(t, r.Revert(2, nil))

	want, _ := create(t, itemreg.Options{}, axe(10, 1, 5, "Big Axe", "rare", "tool"), def{Name: "gold_axe", Parent: "axe"}, priced("bow", 1))
	equal(t, r.Snapshot().Digest(), want.Snapshot().Digest())
	commits, err := r.History()
	ok(t, err)
	equal(t, commits[0].Message, "revert revision 2")
	ok(t, r.Revert(2, nil))
	equal(t, r.Snapshot().Revision(), uint64(4))
}

func TestRevertExplainsWhyNot(t *testing.T) {
	type step = func(*itemreg.Tx) error
	putting := func(d def) step { return func(tx *itemreg.Tx) error { return tx.Put(d) } }
	deleting := func(tx *itemreg.Tx) error { return tx.Delete("axe") }
	migrating := func(tx *itemreg.Tx) error { return tx.SetMigrations([]itemreg.MigrationRecord{{Version: 1}}) }
	for want, steps := range map[string][2]step{
		`item "axe": price was changed again`: {putting(priced("axe", 2)), putting(priced("axe", 3))},
		`"axe" has been removed, renamed`:     {putting(priced("axe", 2)), deleting},
		`"axe" has been merged into "bow"`:    {putting(priced("axe", 2)), func(tx *itemreg.Tx) error { return tx.Merge("axe", "bow") }},
		`"cap" has been changed`:              {putting(priced("cap", 2)), putting(priced("cap", 3))},
		`the name "axe" is in use again`:      {deleting, func(tx *itemreg.Tx) error { return tx.Redirect("axe", "bow") }},
		"it ran a migration":                  {migrating, deleting},
		"a migration has run since":           {deleting, migrating},
		`it needs "cap"`:                      {putting(priced("cap", 2)), putting(def{Name: "hat", Parent: "cap"})},
	} {
		r, _ := create(t, itemreg.Options{}, priced("axe", 1), priced("bow", 1))
		ok(t, errors.Join(r.Update(steps[0]), r.Update(steps[1])))
		fails(t, r.Revert(2, nil), want)
		equal(t, r.Snapshot().Revision(), uint64(3))
	}
}

func TestRevertOfASchemaChange(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, priced("axe", 1))
	first := r.Snapshot().Digest()
	ok(t, setSchema(t, r, `{"fields": {"price": "int"}}`))
	ok(t, setSchema(t, r, `{"fields": {"price": "float"}}`))
	fails(t, r.Revert(2, nil), "the schema was changed again")
	ok(t, errors.Join(r.Revert(3, nil), r.Revert(2, nil)))
	equal(t, r.Snapshot().Digest(), first)
}

func TestRevertOfAnItemThatWasRenamedSince(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, priced("axe", 1))
	ok(t, put(r, priced("bow", 2), priced("cap", 3)))
	ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.Rename("bow", "long_bow") }))
	err := r.Revert(2, nil)
	is(t, err, itemreg.ErrConflict)
	fails(t, err, `"bow" has been renamed`, `"long_bow"`)
	ok(t, errors.Join(r.Revert(3, nil), r.Revert(2, nil)))
	equal(t, names(r.Snapshot().All()), []string{"axe"})
}

func TestRevertFollowsLaterRenames(t *testing.T) {
	r, _ := create(t, itemreg.Options{}, priced("ore", 1), priced("coal", 1))
	ok(t, setSchema(t, r, `{"fields": {"price": "int", "from": "ref"}}`))
	ok(t, put(r, def{Name: "axe", Fields: fields{"price": 1, "from": "ore"}}))
	ok(t, put(r, def{Name: "axe", Fields: fields{"price": 2, "from": "coal"}}))
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.Rename("axe", "adze"), tx.Rename("ore", "iron_ore"), tx.Rename("coal", "charcoal"))
	}))
	ok(t, r.Revert(4, nil))
	it, _ := r.Lookup("axe")
	equal(t, it.Definition(), def{Name: "adze", Fields: fields{"price": int64(1), "from": "iron_ore"}})
}
