package itemreg

import (
	"cmp"
	"iter"
	"unsafe"
)

// A Table maps hashes to values, and is the kind of table that a view is. It never
// changes, and a changed copy shares most of its memory, which suits the result of
// [Derive]. The zero Table is empty. Keys must be hashes, and not numbers that count up.
type Table[V any] struct{ table *table[V] }

// Get returns the value of h. It is shared: read it, don't change it.
func (t Table[V]) Get(h StringHash) (*V, bool) {
	if t.table != nil {
		for e := t.table.bucket(h); e != nil; e = e.next {
			if e.hash == h {
				return &(*entry[V])(unsafe.Pointer(e)).value, true
			}
		}
	}
	return nil, false
}

// Len returns the number of keys.
func (t Table[V]) Len() int {
	if t.table == nil {
		return 0
	}
	return t.table.len
}

func (t Table[V]) orZero() *table[V] { return cmp.Or(t.table, new(table[V])) }

// All yields every key with its value, in no particular order.
func (t Table[V]) All() iter.Seq2[StringHash, *V] { return t.orZero().entries(nil) }

// With returns a table that has a copy of each of the given values, and lacks the keys
// whose value is nil. Its cost follows the number of changes, except when the table is
// made anew because it has grown by a tenth or shrunk to a third.
func (t Table[V]) With(changes map[StringHash]*V) Table[V] {
	return Table[V]{new(t.orZero().with(changes))}
}
