package itemreg

import (
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg/internal/feed"
)

// DeriveRows is [Derive] for the rows of one view, and is for the packages of this module,
// which alone can use it. When the rows start afresh, last is zero. The result for a fixed view is fixed.
func DeriveRows[T, D any](v *View[T], compute func(last D, rows feed.Rows[T]) (D, error)) (*Derived[D], error) {
	f := new(follower)
	// The closure holds v, so the view's slot lasts as long as this one does.
	f.fill = func(before, to *Snapshot) (slot, error) {
		var last D
		was, now := listing[T]{slot: emptySlot(), ranks: emptyTable[uint64]()}, listing[T]{slot: v.follower.slotIn(to)}
		if old := f.slotIn(before); old != nil && slices.Equal(v.follower.slotIn(before).kinds, now.kinds) {
			last, was = *(*D)(old.value), listing[T]{v.follower.slotIn(before), old.ranks}
		}
		moved := now.orders.rankChanges(was.orders, &was.ranks, now.kinds)
		now.ranks = was.ranks.with(moved)
		value, err := compute(last, now.since(&was, moved))
		return slot{value: unsafe.Pointer(&value), ranks: now.ranks}, err
	}
	return deriveFrom[D](v, f)
}

// deriveFrom starts a follower that reads the slot of a view.
func deriveFrom[D, T any](v *View[T], f *follower) (*Derived[D], error) {
	d := &Derived[D]{followers: []*follower{v.follower, f}}
	if v.registry == nil {
		s := v.current.Load()
		f.index = len(s.views)
		d = d.At(s)
		return d, f.slotIn(d.place.current.Load()).err
	}
	if err := v.registry.follow(f, nil); err != nil {
		return nil, err
	}
	d.place = f.placeIn(v.current)
	return d, nil
}

// A listing is a view's slot, with the ranks of its items.
type listing[T any] struct {
	*slot
	ranks table[uint64]
}

func (l *listing[T]) row(h StringHash) feed.Row[T] {
	row := feed.Row[T]{Hash: h, Rank: feed.Unranked}
	if it := l.items.get(h); it != nil && it.hash == h {
		row.Value, row.Item = valuesOf[T](l.slot).at(h), it
	}
	if rank := l.ranks.at(h); rank != nil {
		row.Rank = *rank
	}
	return row
}

// since returns the step from an earlier listing, given the ranks that differ.
func (l *listing[T]) since(was *listing[T], moved map[StringHash]*uint64) feed.Rows[T] {
	changes := func(yield func(old, now feed.Row[T]) bool) {
		tell := func(h StringHash) bool {
			old, now := was.row(h), l.row(h)
			return old.Value == nil && now.Value == nil || yield(old, now)
		}
		if was.count == 0 { // the view may be a small part of the items
			for h := range valuesOf[T](l.slot).entries(nil) {
				if !tell(h) {
					return
				}
			}
			return
		}
		for h := range moved {
			if !tell(h) {
				return
			}
		}
		for h := range changedKeys(&was.items, &l.items) {
			if _, told := moved[h]; !told && !tell(h) {
				return
			}
		}
	}
	return feed.Rows[T]{Len: l.count, Changes: changes, Name: func(h StringHash) string { return l.items.get(h).Name() }}
}
