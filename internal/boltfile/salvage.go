package boltfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/strhash"
)

// Salvaged is what could be read from a damaged file.
type Salvaged struct {
	// Head is that of the commit that was read. It counts the lost records too.
	Head Head
	// Stale means that the file's newest commit could not be found, and this
	// may be the one before it.
	Stale bool
	// Sound holds the records and blobs that pass their checksums.
	Sound Delta
	// Damaged holds the records that don't, with their unverified bytes in Old.
	// Records on a page that could not be read at all are not listed.
	Damaged []Change
	// LostBlobs names the blobs that could not be read.
	LostBlobs []string
}

// Salvage reads what it can of a file that [File.Read] refuses. It goes by the
// pages themselves, without bbolt.
func (f File) Salvage() (*Salvaged, error) {
	refusal := f.Read(func(*Reader) error { return nil })
	if errors.Is(refusal, ErrTooNew) {
		return nil, refusal
	}
	file, err := openRegular(f.Path, os.O_RDONLY)
	if err != nil {
		return nil, f.named(err)
	}
	defer func() { _ = file.Close() }()
	var buf bytes.Buffer
	if _, err := buf.ReadFrom(file); err != nil {
		return nil, err
	}
	data := buf.Bytes()
	// A last page that is cut short is still worth reading.
	data = append(data, make([]byte, (pageSize-len(data)%pageSize)%pageSize)...)

	var best *Salvaged
	unread := 0
	for n := range min(2, len(data)/pageSize) {
		m := data[n*pageSize+pageHeaderSize:]
		got := newRescue(data).run(native.Uint64(m[16:]), native.Uint64(m[32:]), native.Uint64(m[40:]))
		if got == nil {
			unread++
		} else if best == nil || got.Head.Revision > best.Head.Revision {
			best = got
		}
	}
	if best == nil && errors.Is(refusal, ErrNotRegistry) {
		return nil, refusal
	} else if best == nil {
		return nil, f.named(damaged("no commit in it can be read"))
	}
	best.Stale = unread > 0 && best.Head.Revision > 0 && !best.Head.Stripped
	return best, nil
}

// A rescue reads one commit leniently. It trusts only checksums, and keeps off
// free pages, which hold records that have been replaced.
type rescue struct {
	data       []byte
	taken      map[uint64]bool // pages that are free or have been read
	sound, bad map[strhash.Hash]string
}

func newRescue(data []byte) *rescue {
	return &rescue{data, map[uint64]bool{0: true, 1: true}, map[strhash.Hash]string{}, map[strhash.Hash]string{}}
}

func (r *rescue) page(id uint64) []byte {
	if id >= uint64(len(r.data)/pageSize) || r.taken[id] {
		return nil
	}
	r.taken[id] = true
	return r.data[id*pageSize:]
}

func (r *rescue) run(root, freeList, end uint64) *Salvaged {
	top := r.entries(r.page(root))
	var head storedHead
	if !unsealStruct(0, r.entries(r.bucket(top[string(metaBucket)]))[string(headKey)], &head) {
		return nil
	}
	s := &Salvaged{Head: head.Head}
	blobs := r.entries(r.bucket(top[string(blobsBucket)]))
	for _, name := range slices.Sorted(maps.Keys(head.Blobs)) {
		data, sum, ok := unseal(xxh3.HashString(name), r.entries(r.bucket(blobs[name]))[string(dataKey)])
		if ok && sumText(sum) == head.Blobs[name] {
			s.Sound.Blobs = append(s.Sound.Blobs, BlobChange{Name: name, New: string(data)})
		} else {
			s.LostBlobs = append(s.LostBlobs, name)
		}
	}

	// If the plain walk gives exactly what was committed, the free list, which
	// may be the damaged part, is not needed.
	taken := maps.Clone(r.taken)
	r.visit(r.bucket(top[string(itemsBucket)]), 0, r.record)
	if got := EmptyHead(head.Hasher(), head.Stripped).Apply(Delta{changesOf(r.sound), s.Sound.Blobs}); got.Digest != head.Digest {
		r.taken, r.sound, r.bad = taken, map[strhash.Hash]string{}, map[strhash.Hash]string{}
		knowsFree := r.takeFree(freeList)
		r.visit(r.bucket(top[string(itemsBucket)]), 0, r.record)
		// The leaves below a damaged branch are those that nothing else claims.
		for id := uint64(2); knowsFree && len(r.sound) < head.Records && id < min(end, uint64(len(r.data)/pageSize)); id++ {
			if p := r.page(id); p != nil && native.Uint64(p) == id && native.Uint16(p[8:]) == leafPage {
				r.visit(p, 0, r.orphan)
			}
		}
	}
	s.Sound.Records = changesOf(r.sound)
	for _, h := range slices.Sorted(maps.Keys(r.bad)) {
		if _, found := r.sound[h]; !found {
			s.Damaged = append(s.Damaged, Change{Hash: h, Old: r.bad[h]})
		}
	}
	return s
}

func changesOf(records map[strhash.Hash]string) (changes []Change) {
	for _, h := range slices.Sorted(maps.Keys(records)) {
		changes = append(changes, Change{Hash: h, New: records[h]})
	}
	return changes
}

func (r *rescue) takeFree(id uint64) bool {
	p := r.page(id)
	if p == nil || native.Uint64(p) != id {
		return false
	}
	ids, ok := freeIDs(p)
	for ; len(ids) > 0; ids = ids[8:] {
		r.taken[native.Uint64(ids)] = true
	}
	return ok
}

// bucket returns the root page of the bucket that a value describes, or nil.
func (r *rescue) bucket(val []byte) []byte {
	if len(val) < bucketSize {
		return nil
	} else if root := native.Uint64(val); root != 0 {
		return r.page(root)
	}
	return val[bucketSize:]
}

func (r *rescue) entries(p []byte) map[string][]byte {
	entries := map[string][]byte{}
	r.visit(p, 0, func(key, val []byte) { entries[string(key)] = val })
	return entries
}

func (r *rescue) visit(p []byte, depth int, fn func(key, val []byte)) {
	if len(p) < pageHeaderSize || depth > maxTreeDepth {
		return
	}
	for i := range min(int(native.Uint16(p[10:])), (len(p)-pageHeaderSize)/elementSize) {
		e := p[pageHeaderSize+i*elementSize:]
		if native.Uint16(p[8:])&(branchPage|leafPage) == branchPage {
			r.visit(r.page(native.Uint64(e[8:])), depth+1, fn)
		} else if key, val := leafEntry(e); key != nil {
			fn(key, val)
		}
	}
}

func (r *rescue) record(key, val []byte) {
	if len(key) == 8 && !r.keep(key, val) {
		r.bad[strhash.Hash(itemOrder(binary.BigEndian.Uint64(key)))] = string(val[min(len(val), checksumSize):min(len(val), 2048)])
	}
}

func (r *rescue) orphan(key, val []byte) {
	if len(key) == 8 {
		r.keep(key, val)
	}
}

func (r *rescue) keep(key, val []byte) bool {
	h := itemOrder(binary.BigEndian.Uint64(key))
	data, _, ok := unseal(h, val)
	if ok {
		r.sound[strhash.Hash(h)] = string(data)
	}
	return ok
}
