package itemreg

import (
	"cmp"
	"slices"
	"unsafe"
)

// A bucket is a chain of entries. Buckets lie in pages, and a bucket's first
// entry, value included, lies in the page itself:
//
//	page: [ hash next value ][ vacant ][ hash next value ] ...
//	               │
//	               └─▶ [ hash next value ] ─▶ nil
//
// The page's [pilots] give nearly every entry a bucket of its own, so a hit costs
// one cache miss and no mispredicted branch.
//
// Where vacant buckets would be costly, a page holds bare links, always vacant,
// and every entry hangs from one. The same loop reads both kinds of page.
//
// A page and its chains never change. An edit makes them again.
type page struct {
	buckets unsafe.Pointer // pageLen of them
	pilots  *pilots
}

const (
	pageLen  = 256
	pageSize = uint64(unsafe.Sizeof(page{}))
)

// A link is the part of an entry that a lookup reads.
type link struct {
	_    [8 - unsafe.Sizeof(uintptr(0))]byte // on 32-bit machines too, the value is at linkSize
	next *link
	hash StringHash
}

const linkSize = unsafe.Sizeof(link{})

type entry[V any] struct {
	link
	value V
}

// entryOf must not be given a vacant link, which may have no value behind it.
func entryOf[V any](l *link) *entry[V] { return (*entry[V])(unsafe.Pointer(l)) }

// vacant returns the hash that marks bucket i of a page as having no inline
// entry. Under any pilot it belongs in another bucket, so no lookup can match it,
// and for all but the first bucket it is the zero of a fresh page.
func vacant(i uintptr) StringHash { return StringHash(oneIf(i == 0)) << 31 }

// strideFor returns the size of a bucket in a table of n values. Entries of up to
// two cache lines always lie in the page, and those of up to eight if they fill half of one.
func strideFor[V any](n int) uintptr {
	if size := unsafe.Sizeof(entry[V]{}); size <= 128 || size <= 512 && n >= pageLen/2 {
		return size
	}
	return linkSize
}

func (p page) bucket(i, stride uintptr) *link { return (*link)(unsafe.Add(p.buckets, i*stride)) }

// links appends all entries of the page to list. Whether a bucket is vacant
// cannot be predicted, so this counts where it could branch.
func (p page) links(stride uintptr, list []*link) []*link {
	var heads, chained [pageLen + 1]uint8
	var h, c int
	for i := range uintptr(pageLen) {
		head := p.bucket(i, stride)
		heads[h], chained[c] = uint8(i), uint8(i)
		h, c = h+oneIf(head.hash != vacant(i)), c+oneIf(head.next != nil)
	}
	for _, i := range heads[:h] {
		list = append(list, p.bucket(uintptr(i), stride))
	}
	for _, i := range chained[:c] {
		for e := p.bucket(uintptr(i), stride).next; e != nil; e = e.next {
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

// A keyed is a key on its way into a table, with what its value will be made from.
type keyed[S any] struct {
	hash StringHash
	from S
}

// A pageMaker makes pages of values V from keys that carry an S.
type pageMaker[S, V any] struct {
	stride uintptr
	search pilotSearch
	values []*V
}

// make returns a page for the keys, with the hint as its pilots if those will do.
// It also returns the keys, of which a repeated one keeps only its last place, and
// the zero value of each in the page, for the caller to fill before the next call.
func (m *pageMaker[S, V]) make(keys []keyed[S], hint *pilots) (page, []keyed[S], []*V) {
	m.search.reset()
	for _, k := range keys {
		m.search.add(k.hash)
	}
	pilots, chained := m.search.run(hint)
	if chained > 0 {
		// Sorted, chains do not depend on the order in which keys came.
		slices.Reverse(keys)
		slices.SortStableFunc(keys, func(a, b keyed[S]) int { return cmp.Compare(a.hash, b.hash) })
		keys = slices.CompactFunc(keys, func(a, b keyed[S]) bool { return a.hash == b.hash })
	}

	p, inline := page{pilots: pilots}, m.stride == unsafe.Sizeof(entry[V]{})
	if inline {
		p.buckets = unsafe.Pointer(&make([]entry[V], pageLen)[0])
	} else {
		p.buckets, chained = unsafe.Pointer(new([pageLen]link)), len(keys)
	}
	p.bucket(0, m.stride).hash = vacant(0)
	outside := make([]entry[V], chained)

	// Memory that is new from the system faults twice if it is read before it is
	// written, so the page itself is not asked which buckets are taken.
	var taken [pageLen]bool
	m.values = m.values[:0]
	for _, k := range keys {
		i := pilots.bucketOf(k.hash)
		e := p.bucket(uintptr(i), m.stride)
		if taken[i] || !inline {
			outside[0].next, e.next = e.next, &outside[0].link
			e, outside = e.next, outside[1:]
		}
		e.hash, taken[i] = k.hash, true
		m.values = append(m.values, &entryOf[V](e).value)
	}
	return p, keys, m.values
}
