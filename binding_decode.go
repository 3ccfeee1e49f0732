package itemreg

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// A decoding is one goroutine's share of a view's items.
type decoding struct {
	binder *value.Binder
	count  int          // of items
	failed []StringHash // the other items are decoded all the same
	err    error        // the first
	seen   witnesses
}

func (d *decoding) decode(h StringHash, it *Item, into unsafe.Pointer) {
	if fault := d.binder.Decode(it.rec.FieldsAndRest(), it, into); fault != nil {
		d.failed = append(d.failed, h)
		d.err = cmp.Or(d.err, fmt.Errorf("item %q: %w", it.Name(), fault))
	} else if h == it.hash {
		d.count++
	}
	d.seen.note(it, d.binder)
}

// split returns a share for each thread that should decode n items. The first is d itself.
func (d *decoding) split(t reflect.Type, n int, names *naming) []*decoding {
	shares := []*decoding{d}
	for len(shares) < threadsFor(n) && !d.binder.CallsUserCode() {
		binder, _ := value.NewBinder(t) // it compiled for d
		names.configure(binder)
		shares = append(shares, &decoding{binder: binder})
	}
	return shares
}

// join adds to d what the other shares have found.
func (d *decoding) join(shares []*decoding) {
	for _, other := range shares[1:] {
		d.count, d.failed, d.err = d.count+other.count, append(d.failed, other.failed...), cmp.Or(d.err, other.err)
		d.binder.Absorb(other.binder)
		d.seen.items = append(d.seen.items, other.seen.items...)
	}
}

// decodeAll decodes each item of the kinds straight into its place, on several threads.
func decodeAll[T any](all *decoding, s *Snapshot, kinds kindSet) table[T] {
	size, keys := s.items.len, []keyed[*Item](nil)
	if len(kinds) > 0 {
		keys = kinds.keysIn(s)
		size = len(keys)
	}
	shares := all.split(reflect.TypeFor[T](), size, s.naming)
	defer all.join(shares)
	fill := func(thread int, keys []keyed[*Item], values []*T) {
		d := *shares[thread] // so that threads do not write to one cache line
		warm(keys)
		for i, k := range keys {
			d.decode(k.hash, k.from, unsafe.Pointer(values[i]))
		}
		*shares[thread] = d
	}
	if size == s.items.len {
		return tableLike(&s.items, len(shares), fill)
	}
	return newTable(keys, len(shares), fill)
}

// decodeEntries is [record.Source.Decode], for a snapshot that has only blobs.
func (s *Snapshot) decodeEntries(t reflect.Type, kinds []string, entries []record.Entry, layOut record.LayOut) error {
	binder, err := value.NewBinder(t)
	if err != nil {
		return err
	}
	s.naming.configure(binder)
	wanted := entries
	if len(kinds) > 0 {
		set := kindSet(kinds).withHeirs(s)
		wanted = nil
		for _, e := range entries {
			if set.has(e.Record.Kind()) {
				wanted = append(wanted, e)
			}
		}
	}
	place, err := layOut(wanted)
	if err != nil {
		return err
	}
	all := &decoding{binder: binder}
	shares := all.split(t, len(wanted), s.naming)
	inParallel(len(shares), len(wanted), func(thread, from, to int) {
		d, it := *shares[thread], new(Item)
		var places [64]unsafe.Pointer
		for batch := range slices.Chunk(wanted[from:to], len(places)) {
			place(batch, places[:len(batch)])
			for i, e := range batch {
				*it = Item{e.Hash, e.Record, s.naming}
				d.decode(e.Hash, it, places[i])
			}
		}
		*shares[thread] = d
	})
	if all.join(shares); all.err != nil {
		return all.err
	}
	return kindSet(kinds).accept(s, func(yield func(*Item) bool) {
		for _, e := range entries {
			if !yield(&Item{e.Hash, e.Record, s.naming}) {
				return
			}
		}
	}, binder)
}
