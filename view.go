package itemreg

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/itemreg/itemreg/internal/suggest"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A View holds items decoded into T, and is the fastest way to read them. It is
// safe for concurrent use. The values are shared: read them, don't change them.
type View[T any] struct {
	current  *atomic.Pointer[Snapshot]
	index    int
	follower *follower
	registry *Registry // nil if the view is fixed
}

// Bind decodes the items of the given kinds, or all items, into T. From then on
// the view follows every commit and reload, and data that it cannot decode is
// refused whole.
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
// is tagged optional or the registry is empty. Fields called Name, Hash, Kind,
// Parent, Tags, Label and Labels get those of the item where it has no field of
// that name; tags such as `itemreg:"$name"` ask for them outright. Text also
// binds to an [encoding.TextUnmarshaler], and to a StringHash as its hash.
func Bind[T any](r *Registry, kinds ...string) (*View[T], error) {
	b := &binding[T]{kinds: slices.Clone(kinds)}
	b.follower.fill = b.fill
	binder, err := value.NewBinder(reflect.TypeFor[T]())
	if err == nil {
		b.spare.Store(binder)
		err = r.follow(&b.follower, func(s *Snapshot) error { return b.accept(s, binder) })
	}
	if err != nil {
		return nil, fmt.Errorf("cannot bind %s: %w", reflect.TypeFor[T](), err)
	}
	return &View[T]{current: &r.current, index: b.follower.index, follower: &b.follower, registry: r}, nil
}

// Get returns the item with a hash, which may be that of an old name.
func (v *View[T]) Get(h StringHash) (*T, bool) {
	p := v.current.Load().views[v.index].find(h)
	return (*T)(p), p != nil
}

// Lookup returns the item with a name, like [Snapshot.Lookup].
func (v *View[T]) Lookup(name string) (*T, bool) {
	p := v.current.Load().views[v.index].lookup(name)
	return (*T)(p), p != nil
}

func (s *slot) lookup(name string) unsafe.Pointer {
	if s.naming.plain {
		if p := s.find(strhash.Of(name)); p != nil || !mayBeHash(name) {
			return p
		}
	}
	return s.find(s.naming.key(&s.items, name))
}

func (v *View[T]) slot() *slot { return &v.current.Load().views[v.index] }

// Len returns the number of items in the view.
func (v *View[T]) Len() int { return v.slot().count }

// All yields every item of the view with its value, from one revision, in no
// particular order.
func (v *View[T]) All() iter.Seq2[*Item, *T] {
	return func(yield func(*Item, *T) bool) {
		s := v.slot()
		for h, val := range entries[T](&s.table, nil) {
			if it := get[*Item](&s.items, h); it.hash == h && !yield(it, val) {
				return
			}
		}
	}
}

// At returns the view fixed at one snapshot, so that several views agree. That
// takes no time for a snapshot that the registry served while the view was
// following it. Any other is decoded now; see [View.Err].
func (v *View[T]) At(s *Snapshot) *View[T] {
	return &View[T]{current: fixed(s, v.follower), index: v.index, follower: v.follower}
}

// Err is nil unless [View.At] met items that do not fit T, which the view lacks.
func (v *View[T]) Err() error { return v.slot().err }

// Close stops following the registry, and so judging its commits. The view goes
// on answering with the data that it has. Closing a fixed view does nothing.
func (v *View[T]) Close() {
	if v.registry != nil {
		closeFollower(v.follower, v)
	}
}

// A binding decodes the items of a view.
type binding[T any] struct {
	follower follower
	kinds    []string
	spare    atomic.Pointer[value.Binder] // nil while it is in use
}

func (b *binding[T]) wants(it *Item) bool {
	return it != nil && (len(b.kinds) == 0 || slices.Contains(b.kinds, it.Kind()))
}

// fill returns the first error, with a slot that has all the other items.
func (b *binding[T]) fill(before, to *Snapshot) (s slot, err error) {
	binder := b.spare.Swap(nil)
	if binder == nil {
		binder, _ = value.NewBinder(reflect.TypeFor[T]()) // Bind compiled it once already
	}
	defer b.spare.Store(binder)
	to.naming.configure(binder)

	s.table = emptyTable
	var e *tableEditor[T]
	add := func(h StringHash, it *Item) {
		if fault := binder.Decode(it.rec.FieldsAndRest(), it, unsafe.Pointer(e.insert(h))); fault != nil {
			e.delete(h)
			err = cmp.Or(err, fmt.Errorf("item %q: %w", it.Name(), fault))
		} else if h == it.hash {
			s.count++
		}
	}
	if old := b.follower.slotIn(before); old != nil {
		s.count, e = old.count, edit[T](old.table, 0)
		for h, it := range changedKeys(&old.items, &to.items) {
			if e.find(h) != nil && get[*Item](&old.items, h).hash == h {
				s.count--
			}
			if e.delete(h); b.wants(it) {
				e.reserve(e.len + 1)
				add(h, it)
			}
		}
	} else {
		e = edit[T](emptyTable, b.size(to))
		for h, it := range entries[*Item](&to.items, nil) {
			if b.wants(*it) {
				add(h, *it)
			}
		}
	}
	s.table = e.done()
	return s, err
}

// size returns how many entries the view of s has.
func (b *binding[T]) size(s *Snapshot) (n int) {
	if len(b.kinds) == 0 {
		return s.items.len
	}
	for _, it := range entries[*Item](&s.items, nil) {
		if b.wants(*it) {
			n++
		}
	}
	return n
}

// accept catches misspelt kinds and struct fields, after binder has decoded s.
func (b *binding[T]) accept(s *Snapshot, binder *value.Binder) error {
	if s.Len() == 0 && s.schema == nil {
		return nil // nothing to compare with yet
	}
	var declared []string
	for _, k := range s.schema.Kinds() {
		declared = append(declared, k.Name)
	}
	kinds := b.kinds
	if len(kinds) == 0 {
		kinds = append(declared, "")
	}
	for _, kind := range b.kinds {
		if err := checkKindExists(s, kind, declared); err != nil {
			return err
		}
	}
	return binder.CheckUsed(func(path []string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return s.schema.Kind(kind).Declares(path) })
	})
}

func checkKindExists(s *Snapshot, kind string, declared []string) error {
	known := slices.Clone(declared)
	for it := range s.All() {
		if slices.Contains(known, kind) {
			break
		}
		if have := it.Kind(); have == kind || len(known) < 1000 && !slices.Contains(known, have) {
			known = append(known, have)
		}
	}
	if slices.Contains(known, kind) {
		return nil
	}
	return fmt.Errorf("no item has the kind %q and no schema declares it%s", kind, suggest.Hint(suggest.Nearest(kind, known)))
}
