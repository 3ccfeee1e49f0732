package itemreg

import (
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/itemreg/itemreg/internal/value"
)

// A binding decodes the items of a view.
type binding[T any] struct {
	follower follower
	kinds    kindSet
	spare    atomic.Pointer[value.Binder] // nil while it is in use
}

// valuesOf returns the table in the slot of a View[T].
func valuesOf[T any](s *slot) *table[T] { return &table[T]{s.directory} }

func newBinder[T any](n *naming) *value.Binder {
	binder, _ := value.NewBinder(reflect.TypeFor[T]()) // Bind compiled it once already
	n.configure(binder)
	return binder
}

// fill returns the first error, with a slot that has all the other items.
func (b *binding[T]) fill(before, to *Snapshot) (slot, error) {
	d := &decoding{binder: b.spare.Swap(nil)}
	old, kinds := b.follower.slotIn(before), b.kinds.withHeirs(to)
	if old != nil && !slices.Equal(old.kinds, kinds) {
		old = nil // items that have not changed may join the view or leave it
	}
	if d.binder == nil || old == nil && d.binder.Found() > 0 {
		d.binder = newBinder[T](to.naming)
	}
	defer b.spare.Store(d.binder)
	to.naming.configure(d.binder)

	var seen *witnesses
	var values *table[T]
	changes := map[StringHash]*T{}
	if old == nil {
		values = new(decodeAll[T](d, to, kinds))
		seen = &witnesses{items: d.seen.items, found: d.binder.Found()}
	} else {
		seen, d.seen.found = old.witnesses, d.binder.Found()
		d.count, values = old.count, valuesOf[T](old)
		for h, it := range changedKeys(&old.items, &to.items) {
			if values.has(h) {
				changes[h] = nil
				d.count -= oneIf(old.items.get(h).hash == h)
			}
			if kinds.wants(it) {
				changes[h] = new(T)
				d.decode(h, it, unsafe.Pointer(changes[h]))
			}
		}
	}
	for _, h := range d.failed {
		changes[h] = nil
	}
	s := slot{directory: values.with(changes).directory, count: d.count, witnesses: seen, kinds: kinds}
	if s.count == 1 {
		for _, v := range valuesOf[T](&s).entries(nil) { // those of old names are copies
			s.value = unsafe.Pointer(v)
			break
		}
	}
	return s, d.err
}
