package index

import (
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg"
)

// A keyed is an immutable map. It is an [itemreg.Table] under the hashes of the keys.
type keyed[K comparable, V any] struct {
	hasher hasher
	table  itemreg.Table[pair[K, V]]
	// spill has the keys that found their hash taken. With 64 bits and a random
	// seed that is next to never, so the table's entries spend nothing on it.
	spill []*pair[K, V]
}

type pair[K comparable, V any] struct {
	key   K
	value V
}

func (m *keyed[K, V]) len() int { return m.table.Len() + len(m.spill) }

// find returns the value of k in the map that is being served, or nil. It is all
// of a lookup in one function, since each call costs about a tenth of one.
func find[K comparable, V any](from *holder[keyed[K, V]], k K) *V {
	m := from.state()
	var sum uint64
	if h := &m.hasher; h.short {
		sum = h.ofTwo(h.ends[0].integer(unsafe.Pointer(&k)), h.ends[1].integer(unsafe.Pointer(&k)))
	} else {
		sum = hash(h, k)
	}
	if p, ok := m.table.Get(itemreg.StringHash(sum)); ok && p.key == k {
		return &p.value
	}
	for _, p := range m.spill {
		if p.key == k {
			return &p.value
		}
	}
	return nil
}

// A keyedEditor makes a new map from an old one, which stays as it is.
type keyedEditor[K comparable, V any] struct {
	next    keyed[K, V]
	changes map[itemreg.StringHash]*pair[K, V] // to next.table
}

// edit starts from m, which may be the zero value. All versions of a map need the same hasher.
func (m *keyed[K, V]) edit(h hasher) *keyedEditor[K, V] {
	return &keyedEditor[K, V]{keyed[K, V]{h, m.table, slices.Clone(m.spill)}, map[itemreg.StringHash]*pair[K, V]{}}
}

// swap gives k a value, or with nil removes it. It returns the value that k had, or nil.
func (e *keyedEditor[K, V]) swap(k K, value *V) (old *V) {
	h := itemreg.StringHash(hash(&e.next.hasher, k))
	inTable, changed := e.changes[h]
	if !changed {
		inTable, _ = e.next.table.Get(h)
	}
	if i := slices.IndexFunc(e.next.spill, func(p *pair[K, V]) bool { return p.key == k }); i >= 0 {
		old = &e.next.spill[i].value
		e.next.spill = slices.Delete(e.next.spill, i, i+1)
	} else if inTable != nil && inTable.key == k {
		old, inTable, e.changes[h] = &inTable.value, nil, nil
	}
	if value != nil && inTable == nil {
		e.changes[h] = &pair[K, V]{k, *value}
	} else if value != nil {
		e.next.spill = append(e.next.spill, &pair[K, V]{k, *value})
	}
	return old
}

func (e *keyedEditor[K, V]) done() keyed[K, V] {
	e.next.table = e.next.table.With(e.changes)
	return e.next
}
