package record

import (
	"encoding/binary"

	"github.com/itemreg/itemreg/strhash"
)

// OrderPrefix and the name of an ordered kind make the name of the blob that holds
// its [Order]. A kind with no items has none. No record says its own place, so
// inserting an item changes no other.
const OrderPrefix = "order:"

// An Order is the own hashes of a kind's items, as big-endian numbers of eight bytes.
// In a salvaged file it can also name items that are lost.
type Order string

// EncodeOrder returns the order of the hashes.
func EncodeOrder(hashes []strhash.Hash) Order {
	b := make([]byte, 0, 8*len(hashes))
	for _, h := range hashes {
		b = binary.BigEndian.AppendUint64(b, uint64(h))
	}
	return Order(b)
}

// All yields the hashes.
func (o Order) All(yield func(strhash.Hash) bool) {
	for len(o) >= 8 && yield(strhash.Hash(binary.BigEndian.Uint64([]byte(o[:8])))) {
		o = o[8:]
	}
}

// From returns the order without its first n items.
func (o Order) From(n int) Order { return o[8*n:] }

// CommonStart returns how many items two orders start with alike.
func (o Order) CommonStart(other Order) (n int) {
	if o == other { // as after most commits, and then they share their bytes
		return len(o) / 8
	}
	for n < min(len(o), len(other))/8 && o[8*n:][:8] == other[8*n:][:8] {
		n++
	}
	return n
}
