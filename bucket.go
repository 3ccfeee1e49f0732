package itemreg

import "unsafe"

// A bucket is a chain of entries whose hashes share some bits. Buckets lie
// in pages, and a bucket's first entry, value included, lies in the page itself:
//
//	page: [ hash next value ][ vacant ][ hash next value ] ...
//	               │
//	               └─▶ [ hash next value ] ─▶ nil
//
// Nearly every chain is one entry long, so a hit costs one cache miss. With
// pages of pointers it costs two, and a million-item table ran 1.8 times slower.
//
// Values larger than maxInlineValue would make the vacant buckets costly. Their
// pages hold bare links, always vacant, and every entry hangs from one. The
// same loop reads both kinds of page.
//
// Entries outside a page are shared between snapshots and never changed.

const (
	pageLen = 256

	// maxInlineValue makes the largest inline entry two cache lines.
	maxInlineValue = 112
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
// entry. It is one that belongs in another bucket, so no lookup can match it,
// and for all but the first bucket it is the zero of a fresh page.
func vacant(i uintptr) StringHash {
	if i == 0 {
		return 1
	}
	return 0
}

func inline[V any]() bool { return unsafe.Sizeof(entry[V]{})-linkSize <= maxInlineValue }

// strideOf returns the size of a bucket in a page for values of type V.
func strideOf[V any]() uintptr {
	if inline[V]() {
		return unsafe.Sizeof(entry[V]{})
	}
	return linkSize
}

// copyPage returns a copy of a page, or an empty page if from is nil.
func copyPage[V any](from unsafe.Pointer) unsafe.Pointer {
	if inline[V]() {
		return copyBuckets[entry[V]](from)
	}
	return copyBuckets[link](from)
}

func copyBuckets[B any](from unsafe.Pointer) unsafe.Pointer {
	page := make([]B, pageLen)
	// Memory that is new from the system faults twice if it is read before it is
	// written, as a bucket is. Writing first halves the faults of a Bind.
	const systemPage = 4096
	for i := pageLen - 1; i >= 0; i -= max(1, systemPage/int(unsafe.Sizeof(page[0]))) {
		(*link)(unsafe.Pointer(&page[i])).hash = 0
	}
	(*link)(unsafe.Pointer(&page[0])).hash = vacant(0)
	if from != nil {
		copy(page, unsafe.Slice((*B)(from), pageLen))
	}
	return unsafe.Pointer(&page[0])
}

// remove takes h, which is there, out of the bucket that starts at head.
func remove[V any](head *link, h StringHash) {
	if head.hash == h {
		if first := entryOf[V](head); head.next != nil {
			*first = *entryOf[V](head.next)
		} else {
			*first = entry[V]{link: link{hash: vacant(uintptr(h % pageLen))}}
		}
		return
	}
	// The entries before h are copied, since older snapshots share them.
	at := head
	for at.next.hash != h {
		kept := *entryOf[V](at.next)
		at.next = &kept.link
		at = at.next
	}
	at.next = at.next.next
}
