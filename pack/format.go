package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"unicode"
	"unsafe"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/archive"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// The format, which docs/file-formats.md gives in full:
//
//	size
//	4     "IRPK"
//	1     format version, 1 or 2
//	1     byte order: 'L' or 'B'
//	1     the version with its bits inverted
//	1     zero
//	4     size of the file
//	4     size of the metadata
//	...   metadata: an archive, see [metadata.Archive]
//	...   the index of hashes: 8 bytes for each pilot, then 12 for each slot
//	...   the index of numeric ids, likewise
//	...   entries, sorted by hash: hash (8), length (4), [entrySum] (4), record
//	...   the metadata again
//	4     its size again
//	4     CRC-32 (IEEE) of all that comes before
//
// A slot is a hash or id (8) and the file offset of its entry (4), or zero if it
// is vacant. Numbers have the header's byte order and no padding. Records are
// those of package record, which are the same in both orders.
//
// Formats 1 and 2 have one layout, and a pack has that of its schema's notation: see
// [schema.Schema.Version]. In format 2, each ordered kind that has items has a blob
// in the metadata, named "order:" and the kind. It holds the items' own hashes in
// their order, eight bytes each and big-endian whatever the header says.
//
// Only [Salvage] reads the second metadata, [oldName], and the sums of the
// entries and of the index.
const (
	magic         = "IRPK"
	formatVersion = 2 // the newest

	headerSize    = 16
	pilotSize     = 8
	slotSize      = 12
	entryHeadSize = 16
	checksumSize  = 4
	footerSize    = 4 + checksumSize

	// oldName is set in the offset of a slot whose hash is not the item's own.
	oldName = 1 << 31

	// goneOffset, in a slot of a patch's overlay, says that the number leads nowhere now.
	goneOffset = 1

	// maxSize lets a 32-bit program, or one array of C#, hold any pack.
	maxSize = math.MaxInt32
)

// ErrNotPack means that a file is something else. A pack that was cut or changed
// gives [itemreg.ErrDamaged], and one from a later version [itemreg.ErrTooNew].
var ErrNotPack = errors.New("not a pack")

// notThat explains a file that starts with head and has no known magic. Text is most often a server's error page.
func notThat(sentinel error, head []byte, command string) error {
	start := bytes.TrimPrefix(head[:min(len(head), headerSize)], []byte("\ufeff"))
	if !bytes.ContainsFunc(start, func(r rune) bool { return r > '~' || r < ' ' && !unicode.IsSpace(r) }) {
		return fmt.Errorf("%w: it looks like a web page or other text, so check where it came from", sentinel)
	}
	return fmt.Errorf("%w: make one with itemreg %s", sentinel, command)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w (%s): get the pack again, or make it anew with itemreg pack", itemreg.ErrDamaged, fmt.Sprintf(format, args...))
}

type metadata struct {
	algorithm               string
	caseSensitive, stripped bool
	dataVersion             int
	items, entries          uint32
	hashes, ids             shape
	hashesSum               uint32 // the CRC-32 of the index of hashes
	blobs                   map[string]string
}

// A shape is the size of an index.
type shape struct{ pilots, slots uint32 }

func (s shape) size() uint64 { return uint64(s.pilots)*pilotSize + uint64(s.slots)*slotSize }

func (s shape) valid() bool { return s.slots > 0 && s.pilots > 0 && s.pilots&(s.pilots-1) == 0 }

// Archive implements [archive.Archiver].
func (m *metadata) Archive(a *archive.Archive) {
	a.Version(1)
	a.String(&m.algorithm)
	a.Bool(&m.caseSensitive)
	a.Bool(&m.stripped)
	a.Int(&m.dataVersion)
	for _, n := range []*uint32{&m.items, &m.entries, &m.hashes.pilots, &m.hashes.slots, &m.ids.pilots, &m.ids.slots, &m.hashesSum} {
		a.Uint32(n)
	}
	archive.Map(a, &m.blobs, (*archive.Archive).String, (*archive.Archive).String)
}

func (m *metadata) unmarshal(data []byte) error {
	if err := archive.Unmarshal(data, m, nil); errors.Is(err, archive.ErrTooNew) {
		return fmt.Errorf("%w: %w", itemreg.ErrTooNew, err)
	} else if err != nil {
		return damaged("its metadata: %v", err)
	}
	if known, err := strhash.ParseAlgorithm(m.algorithm); err != nil || string(known) != m.algorithm {
		return fmt.Errorf("%w: the pack hashes names with %.40q, so update the program to one that knows it", itemreg.ErrTooNew, m.algorithm)
	}
	if !m.hashes.valid() || !m.ids.valid() || m.items > m.entries || m.leastSize() > maxSize {
		return damaged("its counts are invalid")
	}
	return nil
}

// leastSize returns the size of the indexes and the entries without their records.
func (m *metadata) leastSize() uint64 {
	return m.hashes.size() + m.ids.size() + uint64(m.entries)*entryHeadSize
}

func (m *metadata) set() record.Set {
	hasher := strhash.Hasher{Algorithm: strhash.Algorithm(m.algorithm), CaseSensitive: m.caseSensitive}
	return record.Set{Hasher: hasher, Stripped: m.stripped, Blobs: m.blobs}
}

// entrySum returns the checksum of the whole entry that belongs at an offset.
// The offset is part of it, so that bytes inside a record never pass as an entry.
func entrySum(entry []byte, offset uint32) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // made once, and not at the start of every program
	return crc32.Update(crc32.Update(offset, table, entry[:entryHeadSize-checksumSize]), table, entry[entryHeadSize:])
}

// An endian is a byte order. Unlike a [binary.ByteOrder], its calls are inlined.
type endian struct{ big bool }

func (e endian) uint32(b []byte) uint32 {
	if e.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (e endian) uint64(b []byte) uint64 {
	if e.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

// A file is the bytes of a pack, with the sizes of its sections checked.
type file struct {
	endian
	meta         metadata
	byHash, byID index
	data         []byte // up to the end of the entries
	first        int    // the offset of the first entry
	stamp        stamp
}

// A stamp tells one pack from another. The checksum of the file alone would not:
// a CRC does not depend on bytes that end in their own CRC, as the metadata does.
type stamp struct{ Size, MetadataSum, Sum uint32 }

func (f *file) format() byte { return f.data[len(magic)] }

// metadataBytes returns the metadata as it is stored, and where in it the blobs start.
func (f *file) metadataBytes() (stored []byte, blobs int) {
	const fixed = 16 + 2 + 38 // the archive's header, and all fields but the algorithm's letters
	return f.data[headerSize:][:f.uint32(f.data[12:])], fixed + len(f.meta.algorithm)
}

// blobBytes returns the blobs as they are stored.
func (f *file) blobBytes() []byte {
	stored, start := f.metadataBytes()
	return stored[start : len(stored)-checksumSize]
}

// An index is a [perfect] hash in a file.
type index struct {
	endian
	shape
	data []byte
}

// checkHeader returns the byte order of a file that has size bytes and starts with head.
func checkHeader(head []byte, size int64) (e endian, err error) {
	switch {
	case size == 0:
		return e, fmt.Errorf("%w: it is empty", ErrNotPack)
	case bytes.HasPrefix(head, []byte(patchMagic)):
		return e, fmt.Errorf("%w: open it together with the pack that it is for", ErrIsPatch)
	case !bytes.HasPrefix([]byte(magic), head[:min(len(head), len(magic))]):
		return e, notThat(ErrNotPack, head, "pack")
	case len(head) < headerSize || size < headerSize+footerSize:
		return e, damaged("it has only %d bytes", size)
	case head[4] > formatVersion && head[6] == ^head[4]:
		return e, fmt.Errorf("%w: the pack has format %d and this program reads up to %d, so update the program", itemreg.ErrTooNew, head[4], formatVersion)
	case head[4] == 0 || head[5] != 'L' && head[5] != 'B' || head[6] != ^head[4] || head[7] != 0:
		return e, damaged("its header is invalid")
	}
	e.big = head[5] == 'B'
	if want := int64(e.uint32(head[8:])); want != size || size > maxSize {
		return e, damaged("it has %d bytes, and its header says %d", size, want)
	}
	return e, nil
}

// parse verifies the checksum, and reads nothing that grows with the items.
func parse(data []byte) (f file, err error) {
	if f.endian, err = checkHeader(data, int64(len(data))); err != nil {
		return f, err
	}
	end := len(data) - checksumSize
	if crc32.ChecksumIEEE(data[:end]) != f.uint32(data[end:]) {
		return f, damaged("its checksum is wrong")
	}
	metaSize := f.uint32(data[12:])
	if 2*uint64(metaSize) > uint64(len(data)-headerSize-footerSize) {
		return f, damaged("its metadata is longer than the file")
	}
	end = len(data) - footerSize - int(metaSize)
	f.data = data[:end:end]
	m, rest := &f.meta, f.data[headerSize+metaSize:]
	if err := m.unmarshal(data[headerSize:][:metaSize]); err != nil {
		return f, err
	}
	if m.leastSize() > uint64(len(rest)) {
		return f, damaged("its counts do not fit its size")
	}
	f.byHash, rest = index{f.endian, m.hashes, rest[:m.hashes.size()]}, rest[m.hashes.size():]
	f.byID, rest = index{f.endian, m.ids, rest[:m.ids.size()]}, rest[m.ids.size():]
	f.first = end - len(rest)
	f.stamp = stamp{uint32(len(data)), f.uint32(data[headerSize+metaSize-checksumSize:]), f.uint32(data[len(data)-checksumSize:])}
	return f, nil
}

// find returns the slot of a hash or id, and whether it is there.
func (ix *index) find(number uint64) (slot int, ok bool) {
	key := scatter(number)
	slot = int(place(key, ix.uint64(ix.data[key&uint64(ix.pilots-1)*pilotSize:]), uint64(ix.slots)))
	have, offset := ix.at(slot)
	return slot, have == number && offset != 0
}

// at returns what a slot holds.
func (ix *index) at(slot int) (number uint64, offset uint32) {
	b := ix.data[int(ix.pilots)*pilotSize+slot*slotSize:]
	return ix.uint64(b), ix.uint32(b[8:]) &^ oldName
}

// entry returns the entry at an offset, if a plausible one lies there.
func (f *file) entry(offset uint32) (e record.Entry, ok bool) {
	if uint64(offset) < uint64(f.first) || uint64(offset)+entryHeadSize > uint64(len(f.data)) {
		return e, false
	}
	head, body := f.data[offset:], f.data[offset+entryHeadSize:]
	size := f.uint32(head[8:])
	if uint64(size) > uint64(len(body)) {
		return e, false
	}
	e = record.Entry{Hash: strhash.Hash(f.uint64(head)), Record: record.Record(unsafe.String(unsafe.SliceData(body), size))}
	return e, e.Hash != 0 && e.Record.Plausible()
}

// each yields the entries in order, up to any that is malformed.
func (f *file) each(yield func(record.Entry) bool) {
	offset, last := uint32(f.first), strhash.Hash(0)
	for range f.meta.entries {
		e, ok := f.entry(offset)
		if !ok || e.Hash <= last || !yield(e) {
			break
		}
		offset, last = offset+entryHeadSize+uint32(len(e.Record)), e.Hash
	}
}

func (f *file) entries() []record.Entry {
	return slices.AppendSeq(make([]record.Entry, 0, f.meta.entries), f.each)
}
