package itemreg

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/itemreg/itemreg/internal/boltfile"
)

// A Step is what the function given to [Derive] works from.
type Step[D any] struct {
	// Next is the data to compute from. Read a view with view.At(step.Next), and
	// likewise an index or another derived value: each is still serving the old data.
	Next *Snapshot
	// Before is the snapshot that Last was computed from, so [Snapshot.Changes] tells what there
	// is to do. The first time and after a whole file was loaded, it is empty and Last is zero.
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
	if compute == nil {
		return nil, fmt.Errorf("cannot derive %s: the function is nil", reflect.TypeFor[D]())
	}
	f := new(follower)
	f.fill = func(before, to *Snapshot) (slot, error) {
		step := Step[D]{Next: to}
		if old := f.slotIn(before); old != nil {
			step.Before, step.Last = before, *(*D)(old.value)
		} else {
			step.Before = emptySnapshot(boltfile.EmptyHead(to.Hasher(), to.Stripped()))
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

// Err is nil unless [Derived.At] had to compute the value, and that failed. Get
// then returns whatever value compute returned with the error.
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
