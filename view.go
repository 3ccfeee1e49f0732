package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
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
	b.follower.fill, b.follower.judge = b.fill, b.judge
	binder, err := value.NewBinder(reflect.TypeFor[T]())
	if err == nil {
		b.spare.Store(binder)
		err = r.follow(&b.follower, func(s *Snapshot) error { return b.accept(s, binder) })
	}
	if err != nil {
		return nil, fmt.Errorf("cannot bind %s: %w", reflect.TypeFor[T](), err)
	}
	return &View[T]{place: b.follower.placeIn(&r.current), follower: &b.follower, registry: r}, nil
}

// Get returns the item with a hash, which may be that of an old name.
func (v *View[T]) Get(h StringHash) (*T, bool) {
	// This is v.slot(), written out to stay within what the compiler inlines.
	p, ok := (*table)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(v.current.Load().views)), v.offset)).find(h)
	return (*T)(p), ok
}

// Lookup returns the item with a name, like [Snapshot.Lookup].
func (v *View[T]) Lookup(name string) (*T, bool) {
	p := v.lookup(name)
	return (*T)(p), p != nil
}

func (at *place) lookup(name string) unsafe.Pointer {
	if at.plain {
		h := strhash.Of(name)
		if p, ok := at.slot().find(h); ok || !mayBeHash(name) {
			return p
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
func (v *View[T]) Single() *T { return (*T)(v.slot().single) }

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

// Close stops following the registry, and so judging its commits. The view goes
// on answering with the data that it has. Closing a fixed view does nothing.
func (v *View[T]) Close() {
	if v.registry != nil {
		v.follower.close(&v.place)
	}
}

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
	if old == nil || !slices.Equal(viewBefore.kinds, view.kinds) {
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
