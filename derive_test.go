package itemreg_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
)

var errTooDear = errors.New("too dear")

// totalPrice derives the sum of all prices, which must stay under 100. After the
// first time it looks only at what has changed, and counts how often it did not.
func totalPrice(t *testing.T, r *itemreg.Registry, v *itemreg.View[goods], afresh *int) *itemreg.Derived[int] {
	t.Helper()
	total, err := itemreg.Derive(r, func(step itemreg.Step[int]) (int, error) {
		sum := step.Last
		if step.Before.Len() == 0 {
			*afresh++
		}
		for _, c := range step.Next.Changes(step.Before) {
			if c.Old != nil {
				sum -= price(v.At(step.Before), c.Old.Name())
			}
			if c.New != nil {
				sum += price(v.At(step.Next), c.New.Name())
			}
		}
		if sum >= 100 {
			return sum, errTooDear
		}
		return sum, nil
	})
	ok(t, err)
	return total
}

func TestDerivedValuesFollowAndRefuse(t *testing.T) {
	writer, path := create(t, itemreg.Options{}, priced("axe", 5), priced("bow", 7))
	r, afresh := open(t, path), 0
	v := bind[goods](t, r)
	total, first := totalPrice(t, r, v, &afresh), r.Snapshot()
	double, err := itemreg.Derive(r, func(step itemreg.Step[int]) (int, error) { return 2 * total.At(step.Next).Get(), nil })
	ok(t, err)

	ok(t, put(r, priced("axe", 6), priced("cap", 1)))
	ok(t, remove(writer, "bow"))
	ok(t, r.Reload())
	equal(t, []int{total.Get(), double.Get(), total.At(first).Get(), afresh}, []int{7, 14, 12, 1})

	// A commit of its own is not written, and another's is not served.
	is(t, put(r, priced("gem", 99)), errTooDear)
	ok(t, writer.Reload())
	absent(t, writer, "gem")
	ok(t, put(writer, priced("gem", 99)))
	is(t, r.Reload(), itemreg.ErrRefused)
	equal(t, []int{total.Get(), double.Get(), price(v, "gem")}, []int{7, 14, -1})
	ok(t, put(writer, priced("gem", 9)))
	ok(t, r.Reload())
	equal(t, []int{total.Get(), double.Get(), afresh}, []int{16, 32, 1})

	// Data that was never served is computed on request.
	refused, err := r.SnapshotAt(r.Snapshot().Revision() - 1)
	ok(t, err)
	is(t, total.At(refused).Err(), errTooDear)
	ok(t, total.Err())

	double.Close()
	total.Close()
	ok(t, put(r, priced("gem", 500)))
	equal(t, total.Get(), 16)
}

func TestDeriveReportsWhatGoesWrong(t *testing.T) {
	r, err := itemreg.New(priced("axe", 5))
	ok(t, err)
	_, err = itemreg.Derive(r, func(itemreg.Step[error]) (error, error) { return nil, errTooDear })
	equal(t, fmt.Sprint(err), "cannot derive error: too dear")
	_, err = itemreg.Derive[int](r, nil)
	equal(t, fmt.Sprint(err), "cannot derive int: the function is nil")
	_, err = itemreg.Derive(r, func(itemreg.Step[int]) (int, error) { return 0, put(r, priced("bow", 1)) })
	is(t, err, itemreg.ErrNested)

	_, err = itemreg.Derive(r, func(step itemreg.Step[int]) (int, error) { return 1 / (2 - step.Next.Len()), nil })
	ok(t, err)
	err = put(r, priced("bow", 1))
	if is(t, err, itemreg.ErrRefused); !strings.Contains(err.Error(), "divide by zero") {
		t.Errorf("the panic is not in %q", err)
	}
	absent(t, r, "bow")
}

// The filter of names is shared between snapshots, and made anew as the items grow.
func TestNamesAreFoundWhileItemsComeAndGo(t *testing.T) {
	r, err := itemreg.New()
	ok(t, err)
	v, name := bind[goods](t, r), func(i int) string { return fmt.Sprintf("Thing_%d%s", i, strings.Repeat("x", i%140)) }
	const perRound, rounds = 40, 30
	var snapshots []*itemreg.Snapshot
	for round := range rounds {
		ok(t, r.Update(func(tx *itemreg.Tx) error {
			for i := round * perRound; i < (round+1)*perRound; i++ {
				ok(t, tx.Put(priced(name(i), i)))
			}
			if round > 0 {
				return tx.Delete(name(round - 1))
			}
			return nil
		}))
		snapshots = append(snapshots, r.Snapshot())
	}
	for round, s := range snapshots {
		at := v.At(s)
		for i := range rounds * perRound {
			want := round <= i && i < (round+1)*perRound
			_, inSnapshot := s.Lookup(strings.ToUpper(name(i)))
			_, byHex := at.Lookup(itemreg.Hash(name(i)).Hex())
			if inView := price(at, name(i)) == i; inSnapshot != want || inView != want || byHex != want {
				t.Fatalf("round %d, item %d: found %t, %t and %t, want %t", round, i, inSnapshot, inView, byHex, want)
			}
		}
	}
}
