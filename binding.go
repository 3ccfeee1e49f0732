package itemreg

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/itemreg/itemreg/internal/value"
)

// A binding decodes the items of a view.
type binding[T any] struct {
	follower follower
	kinds    []string
	spare    atomic.Pointer[value.Binder] // nil while it is in use
}

func (b *binding[T]) wants(it *Item) bool {
	return it != nil && (len(b.kinds) == 0 || slices.Contains(b.kinds, it.Kind()))
}

// A decoding is one goroutine's share of a view's table.
type decoding[T any] struct {
	*tableEditor[T]
	binder *value.Binder
	count  int   // of items
	err    error // the first; the other items are decoded all the same
	seen   witnesses
}

func (d *decoding[T]) add(h StringHash, it *Item) {
	if fault := d.binder.Decode(it.rec.FieldsAndRest(), it, unsafe.Pointer(d.insert(h))); fault != nil {
		d.delete(h)
		d.err = cmp.Or(d.err, fmt.Errorf("item %q: %w", it.Name(), fault))
	} else if h == it.hash {
		d.count++
	}
	d.seen.note(it, d.binder)
}

func newBinder[T any](n *naming) *value.Binder {
	binder, _ := value.NewBinder(reflect.TypeFor[T]()) // Bind compiled it once already
	n.configure(binder)
	return binder
}

// fill returns the first error, with a slot that has all the other items.
func (b *binding[T]) fill(before, to *Snapshot) (slot, error) {
	d := &decoding[T]{binder: b.spare.Swap(nil)}
	old := b.follower.slotIn(before)
	if d.binder == nil || old == nil && d.binder.Found() > 0 {
		d.binder = newBinder[T](to.naming)
	}
	defer b.spare.Store(d.binder)
	to.naming.configure(d.binder)

	var seen *witnesses
	if old == nil {
		b.decodeAll(d, to)
		seen = &witnesses{items: d.seen.items, found: d.binder.Found()}
	} else {
		seen, d.seen.found = old.witnesses, d.binder.Found()
		d.count, d.tableEditor = old.count, editView[T](old.table, 0)
		for h, it := range changedKeys(&old.items, &to.items) {
			if d.has(h) && get[*Item](&old.items, h).hash == h {
				d.count--
			}
			if d.delete(h); b.wants(it) {
				d.reserve(d.len + 1)
				d.add(h, it)
			}
		}
	}
	return slot{table: d.done(), count: d.count, witnesses: seen}, d.err
}

// entriesPerThread is about a third of a millisecond of work, which is where
// another thread starts to pay.
const entriesPerThread = 2048

// decodeAll gives each thread a run of the hashes, and so pages of its own.
func (b *binding[T]) decodeAll(all *decoding[T], s *Snapshot) {
	size := b.size(s)
	all.tableEditor = editView[T](emptyTable, size)
	threads := 1
	for threads*2 <= min(runtime.GOMAXPROCS(0), size/entriesPerThread) && !all.binder.CallsUserCode() {
		threads *= 2
	}
	decode := func(d *decoding[T], share int) {
		part, n := s.items, len(s.items.pages)/threads
		part.pages = part.pages[share*n:][:n]
		for h, it := range warmItems(&part) {
			if b.wants(it) {
				d.add(h, it)
			}
		}
	}
	others := make([]*decoding[T], threads-1)
	var running sync.WaitGroup
	for i := range others {
		editor := *all.tableEditor
		running.Go(func() {
			others[i] = &decoding[T]{tableEditor: &editor, binder: newBinder[T](s.naming)}
			decode(others[i], i+1)
		})
	}
	decode(all, 0)
	running.Wait()
	for _, d := range others {
		all.len, all.count, all.err = all.len+d.len, all.count+d.count, cmp.Or(all.err, d.err)
		all.binder.Absorb(d.binder)
		all.seen.items = append(all.seen.items, d.seen.items...)
	}
}

// size returns how many entries the view of s has.
func (b *binding[T]) size(s *Snapshot) (n int) {
	if len(b.kinds) == 0 {
		return s.items.len
	}
	for _, it := range warmItems(&s.items) {
		if b.wants(it) {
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
	for _, kind := range b.kinds {
		if err := checkKindExists(s, kind); err != nil {
			return err
		}
	}
	return binder.CheckUsed(b.declaredIn(s))
}
