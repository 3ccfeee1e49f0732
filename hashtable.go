package itemreg

import (
	"iter"
	"unsafe"
)

// A table is an immutable hash table with chained buckets. The key is a hash
// already, and only its low 32 bits count, since some algorithms have no more.
//
//	hash ─ top bits ─▶ page ─ lowest bits ─▶ pilot
//	  └───────────────── × ◀───────────────────┘ ─ top eight bits ─▶ bucket
//
// A file is sorted by the same top bits, so loading and binding fill one page after
// another. An edit copies the directory, and makes again the pages that it touches.
type table[V any] struct{ directory }

// A directory is a table without the type of its values. In that form the tables
// of all views lie in one slice, and find is small enough to inline.
type directory struct {
	pages  []page
	stride uintptr // bytes from one bucket to the next
	len    int
	room   int // with more entries than this, the table is made anew
}

var emptyDirectory = newTable[struct{}, struct{}](nil, 1, copyValues).directory

func emptyTable[V any]() table[V] {
	t := table[V]{emptyDirectory} // its buckets are all vacant, so it serves for any V
	t.room = 0
	return t
}

// bucket returns the head of the chain in which h belongs.
//
// A lookup is some twenty instructions, so each counts. This is [directory.pageOf] and
// [pilots.bucketOf] written out, and it must leave room in the compiler's budget for
// inlining [View.Get]. For that, too, each caller has its own loop over the chain.
func (d *directory) bucket(h StringHash) *link {
	p := (*page)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.pages)), uint64(uint32(h))*uint64(len(d.pages))>>32*pageSize))
	return (*link)(unsafe.Add(p.buckets, uintptr(uint32(h)*uint32(*(*uint16)(unsafe.Add(unsafe.Pointer(p.pilots), h%pilotsPerPage*2)))>>24)*d.stride))
}

// find returns the address of the value of h.
func (d *directory) find(h StringHash) (unsafe.Pointer, bool) {
	for e := d.bucket(h); e != nil; e = e.next {
		if e.hash == h {
			return unsafe.Add(unsafe.Pointer(e), linkSize), true
		}
	}
	return nil, false
}

func (d *directory) pageOf(h StringHash) int {
	return int(uint64(uint32(h)) * uint64(len(d.pages)) >> 32)
}

func (d *directory) has(h StringHash) bool {
	_, ok := d.find(h)
	return ok
}

// at returns the value of h, or nil.
func (t *table[V]) at(h StringHash) *V {
	p, _ := t.find(h)
	return (*V)(p)
}

// get returns the value of h, or the zero value.
func (t *table[V]) get(h StringHash) (v V) {
	if p, ok := t.find(h); ok {
		return *(*V)(p)
	}
	return v
}

// keysIn appends the keys of a page, with their values.
func (t *table[V]) keysIn(page int, keys []keyed[V]) []keyed[V] {
	for _, e := range t.pages[page].links(t.stride, make([]*link, 0, pageLen)) {
		keys = append(keys, keyed[V]{e.hash, entryOf[V](e).value})
	}
	return keys
}

// entries yields the keys and values of t. It leaves out the pages that t
// shares with except, which may be nil.
func (t *table[V]) entries(except *table[V]) iter.Seq2[StringHash, *V] {
	return func(yield func(StringHash, *V) bool) {
		comparable := except != nil && len(except.pages) == len(t.pages)
		links := make([]*link, 0, pageLen)
		for n, p := range t.pages {
			if comparable && except.pages[n].buckets == p.buckets {
				continue
			}
			for _, e := range p.links(t.stride, links) {
				if !yield(e.hash, &entryOf[V](e).value) {
					return
				}
			}
		}
	}
}

// TableStats shows the shape of a hash table.
type TableStats struct {
	Entries int     `json:"entries"` // items and redirects
	Buckets int     `json:"buckets"`
	Load    float64 `json:"load"`   // entries per bucket
	Visits  float64 `json:"visits"` // entries that a hit looks at, on average
	Chains  []int   `json:"chains"` // Chains[n] buckets hold n entries
}

func (d *directory) stats() TableStats {
	s := TableStats{Entries: d.len, Buckets: len(d.pages) * pageLen}
	s.Load = float64(s.Entries) / float64(s.Buckets)
	visits := 0
	for _, p := range d.pages {
		var lengths [pageLen]int
		for _, e := range p.links(d.stride, nil) {
			i := p.pilots.bucketOf(e.hash)
			lengths[i]++
			visits += lengths[i]
		}
		for _, n := range lengths {
			for len(s.Chains) <= n {
				s.Chains = append(s.Chains, 0)
			}
			s.Chains[n]++
		}
	}
	s.Visits = float64(visits) / float64(max(1, s.Entries))
	return s
}
