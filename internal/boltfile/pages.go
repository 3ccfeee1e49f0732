package boltfile

import (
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
func readMeta(f *os.File, size int64) (meta, error) {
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
