package itemreg

import (
	"errors"
	"fmt"

	"github.com/itemreg/itemreg/internal/feed"
)

// An Index finds the items of a view by a number, such as the game's own item
// id. It changes in the same step as its view, and is safe for concurrent use.
// Package index has indexes by any key, by group and by range.
type Index[T any] struct {
	numbers *Derived[table[numbered[T]]]
}

type numbered[T any] struct {
	value T
	item  StringHash
}

// NewIndex indexes a view by the number that id returns for each item, leaving
// out those for which it returns false. Two items with one number are an error,
// now and for any later commit or reload. id must depend on its argument alone.
func NewIndex[T any](v *View[T], id func(*T) (int64, bool)) (*Index[T], error) {
	if v.registry == nil || v.follower.closed.Load() {
		return nil, errors.New("cannot index a view that is fixed or closed: index the view from Bind, then use Index.At")
	}
	numbers, err := DeriveRows(v, func(last table[numbered[T]], rows feed.Rows[T]) (table[numbered[T]], error) {
		return renumber(last, rows, id)
	})
	if err != nil {
		return nil, err
	}
	return &Index[T]{numbers}, nil
}

// Get returns the item with a number. The value is shared: don't change it.
func (ix *Index[T]) Get(id int64) (*T, bool) {
	if p, ok := (*table[numbered[T]])(ix.numbers.place.slot().value).find(idKey(id)); ok {
		return &(*numbered[T])(p).value, true
	}
	return nil, false
}

// At returns the index fixed at one snapshot, like [View.At]. See [Index.Err].
func (ix *Index[T]) At(s *Snapshot) *Index[T] { return &Index[T]{ix.numbers.At(s)} }

// Err is nil unless [Index.At] met items that do not fit T, which the index lacks, or
// two items with one number, of which the index keeps an arbitrary one.
func (ix *Index[T]) Err() error { return ix.numbers.Err() }

// Close stops following the view, like [View.Close].
func (ix *Index[T]) Close() { ix.numbers.Close() }

// renumber returns the first error, with a table that has all the other items.
func renumber[T any](last table[numbered[T]], rows feed.Rows[T], id func(*T) (int64, bool)) (_ table[numbered[T]], err error) {
	numberOf := func(row feed.Row[T]) (int64, bool) {
		if row.Value == nil {
			return 0, false
		}
		return id(row.Value)
	}
	// Two items may trade numbers, so all removals come first.
	changes := map[StringHash]*numbered[T]{}
	for old := range rows.Changes {
		if n, ok := numberOf(old); ok {
			changes[idKey(n)] = nil
		}
	}
	for _, now := range rows.Changes {
		n, ok := numberOf(now)
		if !ok {
			continue
		}
		holder, changed := changes[idKey(n)]
		if !changed && last.len > 0 {
			holder = last.at(idKey(n))
		}
		if holder == nil {
			changes[idKey(n)] = &numbered[T]{*now.Value, now.Hash}
		} else if err == nil {
			err = fmt.Errorf("the items %q and %q both have the number %d in an index: give one of them another", rows.Name(holder.item), rows.Name(now.Hash), n)
		}
	}
	return last.with(changes), err
}
