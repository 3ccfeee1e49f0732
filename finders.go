package itemreg

import (
	"fmt"
	"iter"
	"reflect"
	"unsafe"

	"github.com/itemreg/itemreg/internal/value"
)

// Finders is what generated code keeps beside the indexes of a view. It refuses data that
// has lost a field of their keys, and leads from old hashes to those that the keys hold.
type Finders struct {
	derived *Derived[itemTable]
	only    *itemTable // if there is nothing to follow
}

// NewFinders follows a [*View], and reads a pack's view once. The schema must declare the
// paths, such as damage.low, for the kind, which is "" for the fields that all items share.
// A view of any other sort is not checked, and has no old hashes.
func NewFinders[T any](view interface{ All() iter.Seq2[*Item, *T] }, kind string, paths ...string) (*Finders, error) {
	check := func(s *Snapshot) error {
		for _, path := range paths {
			// An empty registry may get its schema later.
			if !declaresPath(s, kind, path) && (s.schema != nil || s.Len() > 0) {
				return fmt.Errorf("a finder of %s is keyed on the field %s, %s", reflect.TypeFor[T](), path, lostField(kind))
			}
		}
		return nil
	}
	switch v := view.(type) {
	case *View[T]:
		derived, err := followItems(v, check)
		if err != nil {
			return nil, err
		}
		return &Finders{derived: derived}, nil
	case interface{ Snapshot() *Snapshot }:
		if err := check(v.Snapshot()); err != nil {
			return nil, err
		}
		return &Finders{only: &v.Snapshot().items}, nil
	}
	return &Finders{only: new(emptyTable[*Item]())}, nil
}

// followItems keeps the items from which a view was made, at a new address for each revision.
func followItems[T any](v *View[T], check func(*Snapshot) error) (*Derived[itemTable], error) {
	f := new(follower)
	f.fill = func(_, to *Snapshot) (s slot, err error) {
		if !v.follower.closed.Load() {
			err = check(to)
		}
		return slot{value: unsafe.Pointer(new(v.follower.slotIn(to).items))}, err
	}
	return deriveFrom[itemTable](v, f)
}

func declaresPath(s *Snapshot, kind, text string) bool {
	t := declaredType(s, kind)
	path, err := value.ParsePath(text)
	for _, step := range path {
		t = fieldType(t, step.Key)
	}
	return t != nil && err == nil
}

// At returns the finders fixed at one snapshot, like [View.At].
func (f *Finders) At(s *Snapshot) *Finders {
	if f.derived == nil {
		return f
	}
	return &Finders{derived: f.derived.At(s)}
}

// Close stops following the view, like [View.Close].
func (f *Finders) Close() {
	if f.derived != nil {
		f.derived.Close()
	}
}

func (f *Finders) items() *itemTable {
	if f.derived == nil {
		return f.only
	}
	return (*itemTable)(f.derived.place.slot().value)
}

// A Try is one search of an index by a key with references in it. The first round takes the
// hashes as they are. After a miss the next takes those that they lead to, and is repeated
// if a reload came between that and the index's answer.
//
//	for try := finders.Try(); ; {
//		if found, ok := byShop.Get(try.Hash(shop)); ok && try.Hit() {
//			return found, true
//		} else if !try.Again() {
//			return nil, false
//		}
//	}
type Try struct {
	finders *Finders
	items   *itemTable // nil in the first round
	hit     bool
}

// Try starts a search.
func (f *Finders) Try() Try { return Try{finders: f} }

// Hash returns what stands for h in this round.
func (t *Try) Hash(h StringHash) StringHash {
	if t.items == nil {
		return h
	}
	return currentHash(t.items, h)
}

// currentHash is a call of its own, so that the first round is inlined.
//
//go:noinline
func currentHash(items *itemTable, h StringHash) StringHash {
	if it := items.get(h); it != nil {
		return it.hash
	}
	return h
}

// Hit reports whether what the index has found in this round counts. If so, the search is over.
func (t *Try) Hit() bool {
	t.hit = t.hit || t.items == nil || t.items == t.finders.items()
	return t.hit
}

// Again starts another round, unless the search is over.
func (t *Try) Again() bool {
	if t.hit {
		return false
	}
	last := t.items
	t.items = t.finders.items()
	return t.items != last
}
