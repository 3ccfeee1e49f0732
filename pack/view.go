package pack

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/strhash"
)

// A View holds a pack's items decoded into T. It is safe for concurrent use.
// The values are shared: read them, don't change them.
type View[T any] struct {
	// A perfect hash of its own, so that a view of one kind is small, and whose
	// keys are the hashes as they are. It is held in pieces that spare Get the
	// bounds checks: mask and slots keep both indexes in range.
	pilots      unsafe.Pointer
	cells       unsafe.Pointer
	mask, slots uint64

	pack  *Pack
	plain bool // the hasher is the default one
	count int
	first itemreg.StringHash // of some item
}

// A cell has the hash beside the value, so that a hit costs one cache miss. A
// vacant cell holds a hash that belongs in another, which no lookup can match.
type cell[T any] struct {
	hash  itemreg.StringHash
	value T
}

// Bind decodes the items of the given kinds into T, by the rules of
// [itemreg.Bind]. With no kinds it takes every item.
func Bind[T any](p *Pack, kinds ...string) (*View[T], error) {
	// The registry is this call's own, so its table of values is garbage afterwards.
	r, err := p.complete(p.source.Registry())
	if err != nil {
		return nil, err
	}
	decoded, err := itemreg.Bind[T](r, kinds...)
	if err != nil {
		return nil, err
	}
	keys := make([]uint64, 0, decoded.Len())
	for slot := range int(p.file.byHash.slots) {
		h, offset := p.file.byHash.at(slot)
		if _, ok := decoded.Get(itemreg.StringHash(h)); ok && offset != 0 {
			if at, _ := p.file.byHash.find(h); at == slot { // so no key comes twice
				keys = append(keys, h)
			}
		}
	}
	t, err := newPerfect(keys)
	if err != nil {
		return nil, err
	}
	// Zero belongs in the first cell, so only that needs another mark.
	cells := make([]cell[T], t.slots)
	for t.slot(uint64(cells[0].hash)) == 0 {
		cells[0].hash++
	}
	for _, key := range keys {
		h := itemreg.StringHash(key)
		value, _ := decoded.Get(h)
		cells[t.slot(key)] = cell[T]{h, *value}
	}
	v := &View[T]{
		pilots: unsafe.Pointer(&t.pilots[0]), cells: unsafe.Pointer(&cells[0]), mask: uint64(len(t.pilots) - 1), slots: t.slots,
		pack: p, plain: p.hasher == strhash.Hasher{Algorithm: strhash.XXH3}, count: decoded.Len(),
	}
	if len(keys) > 0 {
		v.first = itemreg.StringHash(keys[0])
	}
	return v, nil
}

// Get returns the item with a hash, which may be that of an old name.
func (v *View[T]) Get(h itemreg.StringHash) (*T, bool) {
	// This is place, written out to stay within what the compiler inlines.
	slot, _ := bits.Mul64(uint64(h)**(*uint64)(unsafe.Add(v.pilots, uint64(h)&v.mask*pilotSize)), v.slots)
	if c := (*cell[T])(unsafe.Add(v.cells, uintptr(slot)*unsafe.Sizeof(cell[T]{}))); c.hash == h {
		return &c.value, true
	}
	return nil, false
}

// Lookup returns the item with a name, like [itemreg.Snapshot.Lookup].
func (v *View[T]) Lookup(name string) (*T, bool) {
	if v.plain {
		if value, ok := v.Get(strhash.Of(name)); ok || name == "" || name[0] != '0' {
			return value, ok
		}
	}
	return v.Get(v.pack.key(name))
}

// ByID returns the item with the numeric id that the schema declares.
func (v *View[T]) ByID(id int64) (*T, bool) {
	return v.Get(v.pack.entry(&v.pack.file.byID, uint64(id)).Hash)
}

// Len returns the number of items in the view.
func (v *View[T]) Len() int { return v.count }

// Single returns the view's one item, like [itemreg.View.Single].
func (v *View[T]) Single() *T {
	if value, _ := v.Get(v.first); v.count == 1 {
		return value
	}
	return nil
}

// All yields every item of the view with its value. The items of an ordered kind
// come together and in their order, and others in no particular one.
func (v *View[T]) All() iter.Seq2[*itemreg.Item, *T] {
	return func(yield func(*itemreg.Item, *T) bool) {
		s, ordered := v.pack.Snapshot(), map[string]bool{}
		for _, k := range s.Schema().Kinds() {
			if !k.Ordered {
				continue
			}
			ordered[k.Name] = true
			for it := range s.ByKind(k.Name) {
				if value, ok := v.Get(it.Hash()); ok && !yield(it, value) {
					return
				}
			}
		}
		for it := range s.All() {
			if value, ok := v.Get(it.Hash()); ok && !ordered[it.Kind()] && !yield(it, value) {
				return
			}
		}
	}
}
