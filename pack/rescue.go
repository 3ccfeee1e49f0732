package pack

import (
	"errors"
	"hash/crc32"
	"math"
	"sort"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A rescue reads a damaged pack. Its data is the whole file, and may end before
// any of the sections does.
type rescue struct {
	file
	metaSize int
	sound    []record.Entry
	gaps     []gap
}

// A gap is a stretch of the file where entries were lost. Entries are sorted, so
// their hashes lie between those of the sound ones around it.
type gap struct {
	start, end  int
	least, most strhash.Hash
}

func (g gap) admits(h strhash.Hash) bool { return g.least <= h && h <= g.most }

// Where an archive's header has its byte order and the size of its content, and
// what it adds to that.
const (
	archiveOrderAt = 5
	archiveSizeAt  = 8
	archiveFrame   = 16 + checksumSize
)

func newRescue(data []byte) (*rescue, error) {
	r := &rescue{file: file{data: data}}
	if err := r.findMetadata(); err != nil {
		return nil, err
	}
	r.first = headerSize + r.metaSize + int(r.meta.hashes.size()+r.meta.ids.size())
	r.scan()
	return r, nil
}

// findMetadata takes either copy, and trusts nothing but that copy's checksum.
func (r *rescue) findMetadata() error {
	_, headerErr := checkHeader(r.data, int64(len(r.data)))
	if errors.Is(headerErr, itemreg.ErrTooNew) {
		return headerErr
	}
	var copies [][]byte
	if len(r.data) >= headerSize+archiveFrame {
		front, back := r.data[headerSize:], r.data[:len(r.data)-footerSize]
		for _, e := range []endian{{false}, {true}} {
			if size := e.uint64(front[archiveSizeAt:]); size <= uint64(len(front)-archiveFrame) {
				copies = append(copies, front[:archiveFrame+size])
			}
			if size := e.uint32(r.data[len(back):]); size >= archiveFrame && uint64(size) <= uint64(len(back)) {
				copies = append(copies, back[len(back)-int(size):])
			}
		}
	}
	for _, c := range copies {
		r.meta = metadata{}
		err := r.meta.unmarshal(c)
		if err == nil && headerSize+2*uint64(len(c))+r.meta.leastSize() <= maxSize {
			r.big, r.metaSize = c[archiveOrderAt] == 'B', len(c)
			return nil
		}
		// An archive's version is read before its checksum, so it may be a flipped bit.
		if errors.Is(err, itemreg.ErrTooNew) {
			if _, err := parse(r.data); errors.Is(err, itemreg.ErrTooNew) {
				return err
			}
		}
	}
	if errors.Is(headerErr, ErrNotPack) {
		return headerErr
	}
	return damaged("neither copy of its metadata can be read")
}

// scan finds the sound entries. After one that is not, it tries every byte.
func (r *rescue) scan() {
	next := gap{start: r.first, least: 1}
	// Damage makes a byte fail one checksum at most. The bound is for a file made
	// of entries that overlap, which would take quadratic time.
	budget := 4 * int64(len(r.data))
	for at := r.first; at < len(r.data) && len(r.sound) < int(r.meta.entries) && budget > 0; {
		e, ok := r.entry(uint32(at))
		if !ok || e.Hash < next.least || !fillsItsLength(e.Record) {
			at++
			continue
		}
		whole := r.data[at:][:entryHeadSize+len(e.Record)]
		if entrySum(whole, uint32(at)) != r.uint32(whole[entryHeadSize-checksumSize:]) || e.Record.Verify() != nil {
			at, budget = at+1, budget-int64(len(whole))
			continue
		}
		if next.end, next.most = at, e.Hash-1; next.start < at {
			r.gaps = append(r.gaps, next)
		}
		at += len(whole)
		r.sound, next = append(r.sound, e), gap{start: at, least: e.Hash + 1}
		if e.Hash == math.MaxUint64 {
			return
		}
	}
	if next.end, next.most = maxSize, math.MaxUint64; len(r.sound) < int(r.meta.entries) {
		r.gaps = append(r.gaps, next)
	}
}

// fillsItsLength tells a record from chance bytes without reading its parts.
func fillsItsLength(rec record.Record) bool {
	rd := value.NewReader(string(rec))
	parts := rd.Next()
	for range parts.N {
		if rd.Rest() == "" {
			return false
		}
		rd.Next()
	}
	return rd.Rest() == ""
}

// remains returns the unverified hash and name of the entry at an offset.
func (r *rescue) remains(at int) (strhash.Hash, string) {
	if at > len(r.data)-entryHeadSize {
		return 0, ""
	}
	start := r.data[at+entryHeadSize:]
	return strhash.Hash(r.uint64(r.data[at:])), record.Record(start[:min(len(start), 2*strhash.MaxName)]).Name()
}

// lost returns the entries that are known to be lost, by hash, with the names
// that they or the sidecar give.
func (r *rescue) lost(sidecar map[strhash.Hash]string) map[strhash.Hash]string {
	hasher, lost := r.meta.set().Hasher, map[strhash.Hash]string{}
	nameOf := func(h strhash.Hash, at int) string {
		if _, name := r.remains(at); name != "" && hasher.Sum(name) == h {
			return name
		}
		return sidecar[h]
	}
	ix := index{r.endian, r.meta.hashes, r.data[min(len(r.data), headerSize+r.metaSize):]}
	ix.data = ix.data[:min(uint64(len(ix.data)), ix.size())]
	intact, indexed := crc32.ChecksumIEEE(ix.data) == r.meta.hashesSum, map[int]bool{}
	for h, at := range ix.ownSlots {
		i := sort.Search(len(r.gaps), func(i int) bool { return at < r.gaps[i].end })
		if i == len(r.gaps) || at < r.gaps[i].start || !r.gaps[i].admits(h) || indexed[at] {
			continue
		}
		// A slot of a damaged index is believed if a name or the entry bears it out.
		if left, _ := r.remains(at); intact || left == h || nameOf(h, at) != "" {
			lost[h], indexed[at] = nameOf(h, at), true
		}
	}
	// Templates and retired names have no slot. The hash at the start of a gap is
	// likewise believed if it has a name.
	for _, g := range r.gaps {
		if h, _ := r.remains(g.start); !indexed[g.start] && g.admits(h) && nameOf(h, g.start) != "" {
			lost[h] = nameOf(h, g.start)
		}
	}
	return lost
}

// ownSlots yields each item's own hash and its offset, as far as the data goes.
func (ix *index) ownSlots(yield func(strhash.Hash, int) bool) {
	for at := int(ix.pilots) * pilotSize; at <= len(ix.data)-slotSize; at += slotSize {
		if offset := ix.uint32(ix.data[at+8:]); offset&oldName == 0 && !yield(strhash.Hash(ix.uint64(ix.data[at:])), int(offset)) {
			return
		}
	}
}
