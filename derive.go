package itemreg

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"unsafe"
)

// A Step is what the function given to [Derive] works from.
type Step[D any] struct {
	// Next is the data to compute from. Read a view with view.At(step.Next), and
	// likewise an index or another derived value: each is still serving the old data.
	Next *Snapshot
	// Before is the snapshot that Last was computed from, so [Snapshot.Changes] tells what
	// there is to do. It is nil, and Last zero, the first time and after a whole file was loaded.
	Before *Snapshot
	// Last is being read by others: don't change it.
	Last D
}

// A Derived holds a value that is computed from a registry's data, and changes in
// the same step as the snapshot and its views. It is safe for concurrent use.
type Derived[D any] struct {
	place     place
	followers []*follower // what it is made from, and last its own
	fixed     bool
}

// Derive calls compute now, and again for each commit and reload before that is
// served. An error refuses the new data whole, and the old goes on serving.
//
// The result must depend on the step alone, since data may still be refused after
// compute has seen it, and [Derived.At] may call it from any goroutine. Like
// [Options.Validate], compute cannot change the registry or bind to it.
func Derive[D any](r *Registry, compute func(Step[D]) (D, error)) (*Derived[D], error) {
	f := new(follower)
	f.fill = func(before, to *Snapshot) (slot, error) {
		step := Step[D]{Next: to}
		if old := f.slotIn(before); old != nil {
			step.Before, step.Last = before, *(*D)(old.value)
		}
		value, err := compute(step)
		return slot{value: unsafe.Pointer(&value)}, err
	}
	if err := r.follow(f, nil); err != nil {
		return nil, fmt.Errorf("cannot derive %s: %w", reflect.TypeFor[D](), err)
	}
	return &Derived[D]{place: f.placeIn(&r.current), followers: []*follower{f}}, nil
}

// Get returns the value. It is shared: read it, don't change it.
func (d *Derived[D]) Get() D { return *(*D)(d.place.slot().value) }

// At returns the value fixed at one snapshot, like [View.At]. See [Derived.Err].
func (d *Derived[D]) At(s *Snapshot) *Derived[D] {
	return &Derived[D]{d.own().placeIn(fixed(s, d.followers...)), d.followers, true}
}

func (d *Derived[D]) own() *follower { return d.followers[len(d.followers)-1] }

// Err is nil unless [Derived.At] had to compute the value, and that failed.
// Get then gives whatever came with the error.
func (d *Derived[D]) Err() (err error) {
	s := d.place.current.Load()
	for _, f := range d.followers {
		err = cmp.Or(err, s.views[f.index].err)
	}
	return err
}

// Close stops following the registry, like [View.Close].
func (d *Derived[D]) Close() {
	if !d.fixed {
		d.own().close(&d.place)
	}
}

// A Table maps hashes to values, and is the kind of table that a view is. It never
// changes, and a changed copy shares most of its memory, which suits the result of
// [Derive]. The zero Table is empty. Keys must be hashes, and not numbers that count up.
type Table[V any] struct{ table table[V] }

// Get returns the value of h. It is shared: read it, don't change it.
func (t *Table[V]) Get(h StringHash) (*V, bool) {
	if t.table.len == 0 {
		return nil, false
	}
	p, ok := t.table.find(h)
	return (*V)(p), ok
}

// Len returns the number of keys.
func (t *Table[V]) Len() int { return t.table.len }

// All yields every key with its value, in no particular order.
func (t *Table[V]) All() iter.Seq2[StringHash, *V] { return t.table.entries(nil) }

// With returns a table that has a copy of each of the given values, and lacks the keys
// whose value is nil. Its cost follows the number of changes, except when the table is
// made anew because it has grown by a tenth or shrunk to a third.
func (t *Table[V]) With(changes map[StringHash]*V) Table[V] { return Table[V]{t.table.with(changes)} }
