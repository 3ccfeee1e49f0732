package boltfile

import (
	"bytes"
	"sync/atomic"
)

// A pageWalk proves that the pages of a file form a tree: each in the file,
// reached once, in key order, and not also free.
type pageWalk struct {
	data []byte
	used []uint32 // a bit per page

	// The leaves that hold records are nearly all of the file. The walk only
	// claims them and, if listing is set, lists them for [Reader.Records].
	listing bool
	leaves  []leaf

	// A walk that is skimming notes the root of the records in skipped, and does
	// not enter. Started there, it follows the paths to the wanted keys, sorted.
	skimming bool
	skipped  uint64
	wanted   [][]byte
}

// A leaf is a page of records whose entries have not been checked.
type leaf struct {
	id     uint64
	page   []byte // nil if it has not been looked at
	bounds bounds
}

// newWalk prepares to check data, the mapped file.
func newWalk(data []byte, m meta) *pageWalk {
	return &pageWalk{data: data, used: make([]uint32, m.end/32+1)}
}

func (w *pageWalk) run(m meta) error {
	if _, err := w.tree(m.root, bounds{}, 0, inRoot); err != nil {
		return err
	}
	return w.freeList(m.freeList)
}

// A place says which bucket a page belongs to.
type place int

const (
	inRoot place = iota
	inItems
	elsewhere
)

// claim marks a page as reached. It is safe for concurrent use.
func (w *pageWalk) claim(id uint64) error {
	bit := uint32(1) << (id % 32)
	if id < 2 || id >= uint64(len(w.data))/pageSize || atomic.OrUint32(&w.used[id/32], bit)&bit != 0 {
		return damaged("page %d is outside the file or used twice", id)
	}
	return nil
}

// page claims a page with its overflow and returns the bytes.
func (w *pageWalk) page(id uint64) ([]byte, error) {
	if err := w.claim(id); err != nil {
		return nil, err
	}
	return w.claimed(id)
}

// claimed is page for one whose start has been claimed.
func (w *pageWalk) claimed(id uint64) ([]byte, error) {
	p := w.data[id*pageSize:]
	if native.Uint64(p) != id {
		return nil, damaged("page %d has another page's number", id)
	}
	overflow := uint64(native.Uint32(p[12:]))
	for i := range overflow {
		if err := w.claim(id + 1 + i); err != nil {
			return nil, err
		}
	}
	return p[:(1+overflow)*pageSize], nil
}

// bounds holds the keys from low up to but not including high; nil is open.
type bounds struct{ low, high []byte }

// tree checks the subtree at a page and reports whether the page is a leaf.
func (w *pageWalk) tree(id uint64, b bounds, depth int, in place) (isLeaf bool, err error) {
	p, err := w.page(id)
	if err != nil {
		return false, err
	}
	count := int(native.Uint16(p[10:]))
	if native.Uint16(p[8:]) == leafPage {
		return true, w.leaf(id, p, b, depth, in)
	}
	if native.Uint16(p[8:]) != branchPage || count == 0 || depth > maxTreeDepth || pageHeaderSize+count*elementSize > len(p) {
		return false, badPage(id)
	}
	key := func(i int) []byte {
		e := p[pageHeaderSize+i*elementSize:]
		return within(e, native.Uint32(e), native.Uint32(e[4:]))
	}
	aboveLeaves := false
	for i := range count {
		inner := bounds{key(i), b.high}
		if i+1 < count {
			inner.high = key(i + 1)
		}
		if !b.holds(inner.low) || !inner.holds(inner.low) {
			return false, badPage(id)
		}
		child := native.Uint64(p[pageHeaderSize+i*elementSize+8:])
		if w.skimming && in == inItems {
			if w.wants(inner, i == 0) {
				_, err = w.tree(child, inner, depth+1, in)
			}
		} else if aboveLeaves && in == inItems {
			w.list(leaf{id: child, bounds: inner})
			err = w.claim(child) // the tree is balanced, so this is a leaf like the first
		} else {
			aboveLeaves, err = w.tree(child, inner, depth+1, in)
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

func (w *pageWalk) list(l leaf) {
	if w.listing {
		w.leaves = append(w.leaves, l)
	}
}

// leaf checks the buckets in a leaf.
func (w *pageWalk) leaf(id uint64, p []byte, b bounds, depth int, in place) error {
	if in == inItems {
		w.list(leaf{id, p, b})
		return nil
	}
	return eachEntry(id, p, b, func(isBucket bool, key, val []byte) (err error) {
		inner := elsewhere
		if in == inRoot && bytes.Equal(key, itemsBucket) {
			inner = inItems
		}
		switch {
		case !isBucket:
		case depth > maxTreeDepth || len(val) < bucketSize:
			err = badPage(id)
		case w.skimming && inner == inItems && native.Uint64(val) != 0:
			w.skipped = native.Uint64(val)
		case native.Uint64(val) != 0:
			_, err = w.tree(native.Uint64(val), bounds{}, depth+1, inner)
		case len(val) >= bucketSize+pageHeaderSize && native.Uint16(val[bucketSize+8:]) == leafPage:
			err = w.leaf(id, val[bucketSize:], bounds{}, depth+1, inner)
		default:
			err = badPage(id)
		}
		return err
	})
}

// load finds the page of a listed leaf. It is safe for concurrent use.
func (w *pageWalk) load(l *leaf) (err error) {
	if l.page == nil {
		l.page, err = w.claimed(l.id)
	}
	return err
}

// dataSize returns the number of entries in a leaf and the bytes of their keys
// and values, which end with the last entry's. A malformed leaf gives zeros.
func dataSize(p []byte) (count, size int) {
	count = int(native.Uint16(p[10:]))
	if count == 0 || pageHeaderSize+count*elementSize > len(p) {
		return 0, 0
	}
	e := p[pageHeaderSize+(count-1)*elementSize:]
	key, val := leafEntry(e)
	if key == nil || val == nil {
		return 0, 0
	}
	return count, int(native.Uint32(e[4:])) + len(key) + len(val) - elementSize
}

func eachEntry(id uint64, p []byte, b bounds, fn func(isBucket bool, key, val []byte) error) error {
	count := int(native.Uint16(p[10:]))
	if native.Uint16(p[8:]) != leafPage || pageHeaderSize+count*elementSize > len(p) {
		return badPage(id)
	}
	var last []byte
	for i := range count {
		e := p[pageHeaderSize+i*elementSize:]
		key, val := leafEntry(e)
		if key == nil || val == nil || bytes.Compare(last, key) >= 0 || (i == 0 || i == count-1) && !b.holds(key) {
			return badPage(id)
		}
		last = key
		if err := fn(native.Uint32(e)&bucketValue != 0, key, val); err != nil {
			return err
		}
	}
	return nil
}

// freeList checks the list of free pages. That matters to writers: a used page listed as free would be overwritten.
func (w *pageWalk) freeList(id uint64) error {
	p, err := w.page(id)
	if err != nil {
		return err
	}
	ids, ok := freeIDs(p)
	if !ok {
		return badPage(id)
	}
	for ; len(ids) > 0; ids = ids[8:] {
		if err := w.claim(native.Uint64(ids)); err != nil {
			return err
		}
	}
	return nil
}

// freeIDs returns the page numbers in a free list, eight bytes each.
func freeIDs(p []byte) (ids []byte, ok bool) {
	count, ids := uint64(native.Uint16(p[10:])), p[pageHeaderSize:]
	if count == 0xffff {
		count, ids = native.Uint64(ids), ids[8:]
	}
	if native.Uint16(p[8:]) != freeListPage || count > uint64(len(ids))/8 {
		return nil, false
	}
	return ids[:8*count], true
}

// leafEntry returns the key and value of the element at the start of e. Each is
// nil if it does not lie within e.
func leafEntry(e []byte) (key, val []byte) {
	pos, keySize := native.Uint32(e[4:]), native.Uint32(e[8:])
	return within(e, pos, keySize), within(e, pos+keySize, native.Uint32(e[12:]))
}

func badPage(id uint64) error { return damaged("page %d is malformed", id) }

func (b bounds) holds(key []byte) bool {
	return key != nil && bytes.Compare(b.low, key) <= 0 && (b.high == nil || bytes.Compare(key, b.high) < 0)
}

// within returns size bytes of b from pos, or nil if they are not all there.
func within(b []byte, pos, size uint32) []byte {
	if uint64(pos)+uint64(size) > uint64(len(b)) {
		return nil
	}
	return b[pos:][:size]
}
