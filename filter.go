package itemreg

import (
	"math/bits"
	"sync/atomic"
	"unsafe"
)

// A filter has a bit set for each key of a snapshot's items. It tells most unknown names
// by memory that is in the cache, where the table would have to fetch a bucket. A lookup by
// hash does without: it is so short that its cache misses overlap.
//
// Later snapshots share the filter and set their bits in it, which does the earlier ones no harm.
type filter struct {
	words *uint32 // a power of two of them; atomic
	mask  uint32
	room  *atomic.Int64 // how many more bits may be set before it is made anew
}

// minFilterBits for each key let through at most one unknown key in twelve. A Bloom filter
// with two bits a key would be smaller, but made hits slower.
const minFilterBits = 12

func newFilter(keys int) filter {
	words := make([]uint32, 1<<bits.Len(uint(keys*minFilterBits/32)))
	f := filter{&words[0], uint32(len(words) - 1), new(atomic.Int64)}
	f.room.Store(int64(keys / 4))
	return f
}

func (f *filter) word(h StringHash) *uint32 {
	return (*uint32)(unsafe.Add(unsafe.Pointer(f.words), uintptr(uint32(h)&f.mask)*4))
}

func filterBit(h StringHash) uint32 { return 1 << (h >> 59) }

// mayHave is false if h is no key.
func (f *filter) mayHave(h StringHash) bool { return atomic.LoadUint32(f.word(h))&filterBit(h) != 0 }

// after returns the filter for s, whose items have had the edits since f was theirs.
func (f filter) after(edits *itemEdits, s *Snapshot) filter {
	if edits.changes == nil { // the list has all keys
		f = newFilter(s.items.len)
		for _, k := range edits.list {
			*f.word(k.hash) |= filterBit(k.hash)
		}
		return f
	}
	for h, it := range edits.changes {
		if it != nil && !f.mayHave(h) {
			atomic.OrUint32(f.word(h), filterBit(h))
			f.room.Add(-1)
		}
	}
	if f.room.Load() < 0 {
		f = newFilter(s.items.len)
		for h := range s.items.entries(nil) {
			*f.word(h) |= filterBit(h)
		}
	}
	return f
}
