package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/bits"
	"os"
)

// The parts of bbolt's file layout that the checks need. Numbers are in the
// byte order of the machine that wrote the file.
const (
	pageSize       = 4096 // fixed, so that a file moves between machines
	pageHeaderSize = 16   // id 8, flags 2, count 2, overflow 4
	elementSize    = 16   // branch: pos 4, key size 4, page 8; leaf: flags, pos, key size, value size, 4 each
	bucketSize     = 16   // root page 8, sequence 8; if the root is 0, a leaf follows
	metaSize       = 64   // magic, version, page size, flags 4 each; root bucket 16; free list, end, txid, checksum 8 each
	boltMagic      = 0xED0CDAED

	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10
	bucketValue  = 0x01

	maxTreeDepth = 32 // through nested buckets; a billion records need about 8
)

var native = binary.NativeEndian

// meta is the content of the newer of bbolt's two meta pages.
type meta struct {
	root, freeList, end, txid, checksum uint64
}

// readMeta checks both meta pages. With one damaged there is no telling
// whether the other is the newest commit, so that is an error too.
func readMeta(f io.ReaderAt, size int64) (meta, error) {
	var newest meta
	var buf [pageSize + pageHeaderSize + metaSize]byte
	n, err := f.ReadAt(buf[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return meta{}, err
	}
	first, second := buf[pageHeaderSize:][:metaSize], buf[pageSize+pageHeaderSize:]
	switch magic := native.Uint32(first); {
	case size == 0:
		return meta{}, fmt.Errorf("%w: the file is empty; remove it or restore a backup", ErrNotRegistry)
	case magic == bits.ReverseBytes32(boltMagic):
		return meta{}, fmt.Errorf("%w for this machine: it has the other byte order; move the data as an export or a pack", ErrNotRegistry)
	case magic != boltMagic && native.Uint32(second) != boltMagic:
		return meta{}, ErrNotRegistry
	case n < len(buf):
		return meta{}, damaged("it is cut short at %d bytes", size)
	}
	for i, m := range [][]byte{first, second} {
		sum := fnv.New64a()
		_, _ = sum.Write(m[:metaSize-8])
		if sum.Sum64() != native.Uint64(m[56:]) {
			return meta{}, damaged("meta page %d fails its checksum", i)
		}
		if native.Uint32(m[8:]) != pageSize {
			return meta{}, fmt.Errorf("%w: it is another program's bbolt file", ErrNotRegistry)
		}
		if txid := native.Uint64(m[48:]); txid >= newest.txid {
			newest = meta{native.Uint64(m[16:]), native.Uint64(m[32:]), native.Uint64(m[40:]), txid, sum.Sum64()}
		}
	}
	if newest.end > uint64(size)/pageSize {
		return meta{}, damaged("it is cut short at %d of %d bytes", size, newest.end*pageSize)
	}
	return newest, nil
}

// A Stamp identifies one state of a file without loading it. The zero Stamp
// equals no other.
type Stamp struct {
	info os.FileInfo
	meta meta
}

// Equal reports whether both stamps show the same file with the same content.
func (s Stamp) Equal(t Stamp) bool {
	return s.sameFile(t) && s.meta == t.meta && s.info.Size() == t.info.Size() && s.info.ModTime().Equal(t.info.ModTime())
}

func (s Stamp) sameFile(t Stamp) bool {
	return s.info != nil && t.info != nil && os.SameFile(s.info, t.info)
}

func stampOf(f *os.File) (Stamp, error) {
	info, err := f.Stat()
	if err != nil {
		return Stamp{}, err
	}
	m, err := readMeta(f, info.Size())
	return Stamp{info, m}, err
}

// A pageWalk proves that the pages of a file form a tree: each in the file,
// reached once, in key order, and not also free.
type pageWalk struct {
	data []byte
	used []uint64 // a bit per page
	// visit gets each record. Without it the walk leaves out the leaves that
	// hold records, which are nearly all of the file.
	visit func(key, value []byte) error
	free  int
}

// walkPages checks data, the mapped file, and returns the number of free pages.
func walkPages(data []byte, m meta, visit func(key, value []byte) error) (free int, err error) {
	w := &pageWalk{data: data, used: make([]uint64, m.end/64+1), visit: visit}
	if _, err = w.tree(m.root, bounds{}, 0, inRoot); err == nil {
		err = w.freeList(m.freeList)
	}
	return w.free, err
}

// A place says which bucket a page belongs to.
type place int

const (
	inRoot place = iota
	inItems
	elsewhere
)

func (w *pageWalk) claim(id uint64) error {
	if id < 2 || id >= uint64(len(w.data))/pageSize || w.used[id/64]&(1<<(id%64)) != 0 {
		return damaged("page %d is outside the file or used twice", id)
	}
	w.used[id/64] |= 1 << (id % 64)
	return nil
}

// page claims a page with its overflow and returns the bytes.
func (w *pageWalk) page(id uint64) ([]byte, error) {
	if err := w.claim(id); err != nil {
		return nil, err
	}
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
func (w *pageWalk) tree(id uint64, b bounds, depth int, in place) (leaf bool, err error) {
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
		if aboveLeaves && in == inItems && w.visit == nil {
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

func (w *pageWalk) leaf(id uint64, p []byte, b bounds, depth int, in place) error {
	count := int(native.Uint16(p[10:]))
	if native.Uint16(p[8:]) != leafPage || depth > maxTreeDepth || pageHeaderSize+count*elementSize > len(p) {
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
		var err error
		inner := elsewhere
		if in == inRoot && bytes.Equal(key, itemsBucket) {
			inner = inItems
		}
		switch {
		case native.Uint32(e)&bucketValue == 0:
			if in == inItems && w.visit != nil {
				err = w.visit(key, val)
			}
		case len(val) >= bucketSize && native.Uint64(val) != 0:
			_, err = w.tree(native.Uint64(val), bounds{}, depth+1, inner)
		case len(val) >= bucketSize+pageHeaderSize:
			err = w.leaf(id, val[bucketSize:], bounds{}, depth+1, inner)
		default:
			err = badPage(id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// freeList matters to writers: a used page listed as free would be overwritten.
func (w *pageWalk) freeList(id uint64) error {
	p, err := w.page(id)
	if err != nil {
		return err
	}
	ids, ok := freeIDs(p)
	if !ok {
		return badPage(id)
	}
	for w.free = len(ids) / 8; len(ids) > 0; ids = ids[8:] {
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
