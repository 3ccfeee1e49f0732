package itemreg

import (
	"iter"
	"math/bits"
	"slices"
	"unsafe"
)

// A table is an immutable hash table with chained buckets. The key is a hash
// already, and only its low 32 bits count, since some algorithms have no more.
// The top ones of those pick a page, and the bottom eight a bucket in it. The
// file is sorted the same way, so loading and binding fill one page after
// another. An edit copies the directory and the pages that it touches.
//
// The table does not know the type of its values, so that a snapshot can hold
// the tables of all views in one slice, and find stays small enough to inline.
// Whoever holds a table uses one type V with it throughout.
type table struct {
	pages  []unsafe.Pointer // a power of two of them
	stride uintptr          // bytes from one bucket to the next
	len    int
}

// emptyTable serves for every type of value.
var emptyTable = table{pages: []unsafe.Pointer{copyBuckets[link](nil)}, stride: linkSize}

// find returns the address of the value of h.
//
// A lookup is some twenty instructions, so each counts: without a bounds check,
// a variable shift and a second test for nil, it is a sixth faster. This must
// also leave room in the compiler's budget for inlining [View.Get].
func (t *table) find(h StringHash) (unsafe.Pointer, bool) {
	for e := (*link)(unsafe.Add(
		*(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(t.pages)), uint64(uint32(h))*uint64(len(t.pages))>>32*pointerSize)),
		uintptr(h%pageLen)*t.stride)); e != nil; e = e.next {
		if e.hash == h {
			return unsafe.Add(unsafe.Pointer(e), linkSize), true
		}
	}
	return nil, false
}

const pointerSize = uint64(unsafe.Sizeof(unsafe.Pointer(nil)))

// pageOf returns the number of the page that find reads for h.
func (t *table) pageOf(h StringHash) uint64 { return uint64(uint32(h)) * uint64(len(t.pages)) >> 32 }

func (t *table) has(h StringHash) bool {
	_, ok := t.find(h)
	return ok
}

// get returns the value of h, or the zero value.
func get[V any](t *table, h StringHash) (v V) {
	if p, ok := t.find(h); ok {
		return *(*V)(p)
	}
	return v
}

// chain returns the first entry of a bucket, or nil.
func (t *table) chain(page unsafe.Pointer, i uintptr) *link {
	head := (*link)(unsafe.Add(page, i*t.stride))
	if head.hash == vacant(i) {
		return head.next
	}
	return head
}

// linksIn appends all entries of a page to list. Whether a bucket is vacant
// cannot be predicted, so this counts where [table.chain] would branch.
func (t *table) linksIn(page unsafe.Pointer, list []*link) []*link {
	var heads, chained [pageLen + 1]uint8
	var h, c int
	bucket := func(i uint8) *link { return (*link)(unsafe.Add(page, uintptr(i)*t.stride)) }
	for i := range pageLen {
		head := bucket(uint8(i))
		heads[h], chained[c] = uint8(i), uint8(i)
		h, c = h+oneIf(head.hash != vacant(uintptr(i))), c+oneIf(head.next != nil)
	}
	for _, i := range heads[:h] {
		list = append(list, bucket(i))
	}
	for _, i := range chained[:c] {
		for e := bucket(i).next; e != nil; e = e.next {
			list = append(list, e)
		}
	}
	return list
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// entries yields the keys and values of t. It leaves out the pages that t
// shares with except, which may be nil.
func entries[V any](t, except *table) iter.Seq2[StringHash, *V] {
	return func(yield func(StringHash, *V) bool) {
		comparable := except != nil && len(except.pages) == len(t.pages)
		for n, page := range t.pages {
			if comparable && except.pages[n] == page {
				continue
			}
			for i := range uintptr(pageLen) {
				for e := t.chain(page, i); e != nil; e = e.next {
					if !yield(e.hash, &entryOf[V](e).value) {
						return
					}
				}
			}
		}
	}
}

// Every entry that is not the first of its chain costs a mispredicted branch,
// and about half the load is the share of such entries. So a table has at least
// minSpread buckets per entry. A view's has up to viewSpread while that makes no
// more than smallBuckets: at 1,000 items 4 in place of 2 takes a quarter off
// each Get. 8 would take off another 15%, and double the memory that Bind fills.
const (
	minSpread    = 2
	viewSpread   = 4
	smallBuckets = 16 << 10
)

const maxBlockBytes = 8 << 10

// pagesFor returns the number of pages for n entries.
func (e *tableEditor[V]) pagesFor(n int) int {
	buckets := max(n*minSpread, min(n*e.spread, smallBuckets), pageLen)
	return 1 << bits.Len(uint(buckets-1)) / pageLen
}

// A tableEditor makes a new table from an old one, which stays as it is.
type tableEditor[V any] struct {
	table
	old    []unsafe.Pointer // pages that are still these must be copied before a write
	blank  unsafe.Pointer   // stands for all the pages that a resize has not written yet
	spare  []entry[V]       // for entries outside the pages
	block  int              // how many of those share an allocation
	room   int              // up to this many entries, the table need not grow
	spread int              // buckets per entry while the table is small
	owns   bool             // the directory is the editor's own
}

// edit starts from t, with room for a total of n entries.
func edit[V any](t table, n int) *tableEditor[V] { return editSpread[V](t, n, minSpread) }

// editView is edit for the table of a view or an index.
func editView[V any](t table, n int) *tableEditor[V] { return editSpread[V](t, n, viewSpread) }

func editSpread[V any](t table, n, spread int) *tableEditor[V] {
	e := &tableEditor[V]{table: t, old: t.pages, spread: spread, block: 1}
	e.reserve(n)
	return e
}

func (e *tableEditor[V]) reserve(n int) {
	if n > 0 && (e.stride != strideOf[V]() || e.pagesFor(n) > len(e.pages)) {
		e.resize(max(n, e.len))
	}
	e.room = max(e.room, n)
}

func (e *tableEditor[V]) resize(n int) {
	from := e.table
	e.table = table{pages: make([]unsafe.Pointer, e.pagesFor(n)), stride: strideOf[V]()}
	// A page is made when it is first written, and so is still in the cache.
	e.blank, e.old, e.owns = copyPage[V](nil), nil, true
	// One entry keeps its whole block alive, so only those of a new table share one.
	e.block = max(1, min(n/64, maxBlockBytes/int(unsafe.Sizeof(entry[V]{}))))
	for i := range e.pages {
		e.pages[i] = e.blank
	}
	for h, v := range entries[V](&from, nil) {
		*e.insert(h) = *v
	}
}

// bucket returns the head of the bucket of h, in a page that may be written.
func (e *tableEditor[V]) bucket(h StringHash) *link {
	n := e.pageOf(h)
	if e.pages[n] == e.blank {
		e.pages[n] = copyPage[V](nil)
	} else if e.old != nil && e.pages[n] == e.old[n] {
		if !e.owns {
			e.pages, e.owns = slices.Clone(e.pages), true
		}
		e.pages[n] = copyPage[V](e.old[n])
	}
	return (*link)(unsafe.Add(e.pages[n], uintptr(h%pageLen)*e.stride))
}

// insert adds h, which must be absent and for which there must be room. It
// returns the place of the value, which is zero and is valid until the next edit.
func (e *tableEditor[V]) insert(h StringHash) *V {
	e.len++
	head := e.bucket(h)
	if inline[V]() && head.hash == vacant(uintptr(h%pageLen)) {
		head.hash = h
		return &entryOf[V](head).value
	}
	if len(e.spare) == 0 {
		e.spare = make([]entry[V], e.block)
	}
	added := &e.spare[0]
	e.spare, added.link, head.next = e.spare[1:], link{hash: h, next: head.next}, &added.link
	return &added.value
}

// put is insert for any h, growing the table if need be.
func (e *tableEditor[V]) put(h StringHash) *V {
	if e.has(h) {
		e.delete(h)
	} else if e.len >= e.room {
		e.reserve(e.len + 1)
	}
	return e.insert(h)
}

func (e *tableEditor[V]) delete(h StringHash) {
	if e.has(h) {
		remove[V](e.bucket(h), h)
		e.len--
	}
}

// done returns the new table. The editor must not be used again.
func (e *tableEditor[V]) done() table {
	if e.pagesFor(e.len)*8 <= len(e.pages) {
		e.resize(e.len)
	}
	return e.table
}

// TableStats shows the shape of a hash table.
type TableStats struct {
	Entries int     `json:"entries"` // items and redirects
	Buckets int     `json:"buckets"`
	Load    float64 `json:"load"`   // entries per bucket
	Visits  float64 `json:"visits"` // entries that a hit looks at, on average
	Chains  []int   `json:"chains"` // Chains[n] buckets hold n entries
}

func (t *table) stats() TableStats {
	s := TableStats{Entries: t.len, Buckets: len(t.pages) * pageLen}
	s.Load = float64(s.Entries) / float64(s.Buckets)
	visits := 0
	for _, page := range t.pages {
		for i := range uintptr(pageLen) {
			n := 0
			for e := t.chain(page, i); e != nil; e = e.next {
				n++
				visits += n
			}
			for len(s.Chains) <= n {
				s.Chains = append(s.Chains, 0)
			}
			s.Chains[n]++
		}
	}
	s.Visits = float64(visits) / float64(max(1, s.Entries))
	return s
}
