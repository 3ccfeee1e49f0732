package itemreg

import (
	"cmp"
	"errors"
	"fmt"
)

// An Index finds the items of a view by a number, such as the game's own item
// id. It changes in the same step as its view, and is safe for concurrent use.
type Index[T any] struct {
	place    place
	follower *follower
	view     *View[T]
	fixed    bool
}

// NewIndex indexes a view by the number that id returns for each item, leaving
// out those for which it returns false. Two items with one number are an error,
// now and for any later commit or reload. id must depend on its argument alone.
func NewIndex[T any](v *View[T], id func(*T) (int64, bool)) (*Index[T], error) {
	if v.registry == nil || v.follower.closed.Load() {
		return nil, errors.New("cannot index a view that is fixed or closed: index the view from Bind, then use Index.At")
	}
	// The closure holds v, so the view's slot lasts as long as the index does.
	f := new(follower)
	f.fill = func(before, to *Snapshot) (slot, error) {
		return fillIndex(f.slotIn(before), v.follower.slotIn(before), v.follower.slotIn(to), id)
	}
	if err := v.registry.follow(f, func(*Snapshot) error { return nil }); err != nil {
		return nil, err
	}
	return &Index[T]{place: f.placeIn(v.current), follower: f, view: v}, nil
}

// Get returns the item with a number. The value is shared: don't change it.
func (ix *Index[T]) Get(id int64) (*T, bool) {
	p, ok := ix.place.slot().find(idKey(id))
	return (*T)(p), ok
}

// At returns the index fixed at one snapshot, like [View.At]. See [Index.Err].
func (ix *Index[T]) At(s *Snapshot) *Index[T] {
	return &Index[T]{ix.follower.placeIn(fixed(s, ix.view.follower, ix.follower)), ix.follower, ix.view, true}
}

// Err is nil unless [Index.At] met items that do not fit T, which the index
// lacks, or two with one number, of which it has either.
func (ix *Index[T]) Err() error {
	s := ix.place.current.Load()
	return cmp.Or(s.views[ix.view.follower.index].err, s.views[ix.follower.index].err)
}

// Close stops following the view, like [View.Close].
func (ix *Index[T]) Close() {
	if !ix.fixed {
		ix.follower.close(&ix.place)
	}
}

// fillIndex makes an index's slot from its old one and the view's slots before
// and after. The first two are nil to start afresh.
func fillIndex[T any](old, viewBefore, view *slot, id func(*T) (int64, bool)) (s slot, err error) {
	numberOf := func(view *slot, it *Item) (*T, int64, bool) {
		if it != nil {
			if p, found := view.find(it.hash); found {
				n, ok := id((*T)(p))
				return (*T)(p), n, ok
			}
		}
		return nil, 0, false
	}
	e := editView[T](emptyTable, 0)
	if old == nil {
		e.reserve(view.count)
		viewBefore = &slot{table: emptyTable, items: emptyTable}
	} else {
		e = editView[T](old.table, 0)
	}
	// Two items may trade numbers, so all removals come first.
	var fresh []*Item
	for was, now := range differences(&viewBefore.items, &view.items) {
		if _, n, ok := numberOf(viewBefore, was); ok {
			e.delete(idKey(n))
		}
		fresh = append(fresh, now)
	}
	for _, it := range fresh {
		val, n, ok := numberOf(view, it)
		if !ok {
			continue
		}
		if !e.has(idKey(n)) {
			*e.put(idKey(n)) = *val
			continue
		}
		for h, other := range entries[*Item](&view.items, nil) {
			if _, m, ok := numberOf(view, *other); err == nil && ok && m == n && h != it.hash && *other != it {
				err = fmt.Errorf("the items %q and %q both have the number %d in an index: give one of them another", (*other).Name(), it.Name(), n)
			}
			if err != nil {
				break
			}
		}
	}
	return slot{table: e.done()}, err
}
