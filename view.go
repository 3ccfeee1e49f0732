package itemreg

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/itemreg/itemreg/internal/quickhash"
	"github.com/itemreg/itemreg/internal/value"
)

// A View holds items decoded into T, and is the fastest way to read them. It is
// safe for concurrent use. The values are shared: read them, don't change them.
type View[T any] struct {
	place
	follower *follower
	registry *Registry // nil if the view is fixed
}

// Bind decodes the items of the given kinds and of those that extend them, or all
// items, into T. From then on the view follows every commit and reload, and data
// that it cannot decode is refused whole.
//
// A struct field takes the item field named by its itemreg tag, else its json
// tag, else its own name, ignoring case and underscores:
//
//	type Weapon struct {
//		Name    string     // no item has such a field, so this is the item's name
//		Price   int32      // a value that does not fit is an error
//		Upgrade StringHash // a reference binds to nothing else
//		Glow    *Colour    `itemreg:"fx_colour,optional"`
//		Damage  int        `itemreg:",required"`
//		cache   int        // unexported fields and those tagged "-" are left alone
//	}
//
// An absent or null field leaves the zero value, unless it is tagged required.
// A struct field that no item has and no schema declares is an error, unless it
// is tagged optional or the registry is empty, and a reload that loses such a
// field from every item is refused. Fields called Name, Hash, Kind,
// Parent, Tags, Label and Labels get those of the item where it has no field of
// that name; tags such as `itemreg:"$name"` ask for them outright. Text also
// binds to an [encoding.TextUnmarshaler], and to a StringHash as its hash.
//
// A datetime or date binds to a time.Time, a duration to a time.Duration, and a text
// to a [Text]. Flags bind to a slice, or as bits to an integer type whose method
// FlagNames() []string names each bit, from the lowest. A union binds to a struct
// with a pointer for each case, of which one is set:
//
//	type Effect struct {
//		Type string `itemreg:",tag=type"`
//		Heal *Heal  `itemreg:",case=heal"`
//		Buff *Buff  `itemreg:",case=buff"`
//	}
func Bind[T any](r *Registry, kinds ...string) (*View[T], error) {
	b := &binding[T]{kinds: slices.Clone(kinds)}
	b.follower.fill, b.follower.judge, b.follower.kinds = b.fill, b.judge, b.kinds
	binder, err := value.NewBinder(reflect.TypeFor[T]())
	if err == nil {
		b.spare.Store(binder)
		err = r.follow(&b.follower, func(s *Snapshot) error { return b.kinds.accept(s, s.All(), binder) })
	}
	if err != nil {
		return nil, fmt.Errorf("cannot bind %s: %w", reflect.TypeFor[T](), err)
	}
	return &View[T]{place: b.follower.placeIn(&r.current), follower: &b.follower, registry: r}, nil
}

// Get returns the item with a hash, which may be that of an old name.
func (v *View[T]) Get(h StringHash) (*T, bool) {
	for e := (*directory)(unsafe.Add(atomic.LoadPointer((*unsafe.Pointer)(unsafe.Pointer(v.current))), v.offset)).bucket(h); e != nil; e = e.next {
		if e.hash == h {
			return &(*entry[T])(unsafe.Pointer(e)).value, true
		}
	}
	return nil, false
}

// Lookup returns the item with a name, like [Snapshot.Lookup].
func (v *View[T]) Lookup(name string) (*T, bool) {
	p := v.lookup(name)
	return (*T)(p), p != nil
}

// Each instruction here shows, since it leaves less room for the next lookup to start while
// this one waits for memory. So what is rare is looked at only after a miss.
func (at *place) lookup(name string) unsafe.Pointer {
	if at.plain {
		h := StringHash(quickhash.Of(name))
		if s := at.slot(); s.filter.mayHave(h) {
			for e := s.bucket(h); e != nil; e = e.next {
				if e.hash == h {
					return unsafe.Add(unsafe.Pointer(e), linkSize)
				}
			}
		}
		if quickhash.Settles(name, uint64(h)) {
			return nil
		}
	}
	s := at.slot()
	p, _ := s.find(s.naming.key(&s.items, name))
	return p
}

// Len returns the number of items in the view.
func (v *View[T]) Len() int { return v.slot().count }

// Single returns the view's one item, as of a kind that the schema declares single.
// It is nil if the view has none or several.
func (v *View[T]) Single() *T { return (*T)(v.slot().value) }

// All yields every item of the view with its value, from one revision. The items of
// an ordered kind come together and in their order, and others in no particular one.
func (v *View[T]) All() iter.Seq2[*Item, *T] {
	return func(yield func(*Item, *T) bool) { listed(v.slot(), yield) }
}

// At returns the view fixed at one snapshot, so that several views agree. That
// takes no time for a snapshot that the registry served while the view was
// following it. Any other is decoded now; see [View.Err].
func (v *View[T]) At(s *Snapshot) *View[T] {
	return &View[T]{place: v.follower.placeIn(fixed(s, v.follower)), follower: v.follower}
}

// Err is nil unless [View.At] met items that do not fit T, which the view lacks.
func (v *View[T]) Err() error { return v.slot().err }

// Close stops following the registry, so that the view no longer refuses any commit or reload. The view goes on
// answering with the data that it has, and so do its indexes. Closing a fixed view does nothing.
func (v *View[T]) Close() {
	if v.registry != nil {
		v.follower.close(&v.place)
	}
}
