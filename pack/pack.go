// Package pack freezes a snapshot into one small read-only file that is the
// same on every machine, and reads it in place.
//
// [WriteFile] and [Marshal] make a pack, and [Open] and [FromBytes] read one.
// Opening verifies the file's checksum and decodes no item. A lookup goes through
// a perfect hash, which gives each item a slot of its own, straight to its bytes.
// [Bind] decodes the items once into structs, for the fastest lookup of this
// module. Game clients in C++, C# and TypeScript read the same files.
//
// By default a pack has no names: they go to the sidecar, a text file beside it.
// Lookups by name work without that, but an item's name is then its 0x hash.
//
// A pack never changes: to take new data, open another, or a patch with it.
// [WritePatch] and [MakePatch] make a patch, and [OpenPatched] and [Pack.Patched]
// apply one. The checksums find damage, not tampering, and [Salvage] saves what
// is left of a damaged pack.
package pack

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// A Pack is an open pack. It holds no file, so it needs no closing, and it is
// safe for concurrent use.
type Pack struct {
	file     file
	hasher   strhash.Hasher
	narrow   bool // hashes have 32 bits, so a lookup by name must check the name
	set      record.Incoming
	source   record.Source[itemreg.Item, itemreg.Registry]
	snapshot func() *itemreg.Snapshot

	// pages holds an item for each slot of the index of hashes. A page is made
	// by the first lookup that needs it.
	pages []atomic.Pointer[page]
}

const pageLen = 64

type page [pageLen]itemreg.Item

// Open reads the pack at path. If it has no names of its own, they are read
// from the sidecar path.names when one is first asked for. A file that cannot be
// used gives [ErrNotPack], [itemreg.ErrDamaged] or [itemreg.ErrTooNew].
func Open(path string) (*Pack, error) {
	data, err := readFile(path, func(head []byte, size int64) error {
		_, err := checkHeader(head, size)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The sidecar is read later, perhaps from another folder.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	p, err := newPack(data, absolute)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// readFile reads no more than the header of a file whose header check refuses.
func readFile(path string, check func(head []byte, size int64) error) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	head := make([]byte, headerSize)
	n, err := f.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := check(head[:n], info.Size()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	data := uncleared(int(info.Size()))
	if err := readInParts(f, data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// uncleared returns n bytes, at least one, for a caller that fills them all. make would
// first clear them on one thread, which takes longer than reading them on two.
func uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}

// readInParts fills data on several threads, since most of the time goes to
// the system providing the memory.
func readInParts(f io.ReaderAt, data []byte) error {
	const leastPart = 1 << 20
	errs := make([]error, max(1, min(runtime.GOMAXPROCS(0), len(data)/leastPart)))
	read := func(part int) {
		from, to := len(data)/len(errs)*part, len(data)/len(errs)*(part+1)
		if part == len(errs)-1 {
			to = len(data)
		}
		_, errs[part] = io.ReadFull(io.NewSectionReader(f, int64(from), int64(to-from)), data[from:to])
	}
	var reading sync.WaitGroup
	for part := 1; part < len(errs); part++ {
		reading.Go(func() { read(part) })
	}
	read(0)
	reading.Wait()
	return cmp.Or(errs...)
}

// FromBytes opens a pack that is in memory, such as one from go:embed. It uses
// data in place, as do the items and strings that come from it, so data must
// never change again. It reads no sidecar, and fails as [Open] does.
func FromBytes(data []byte) (*Pack, error) { return newPack(data, "") }

func newPack(data []byte, path string) (_ *Pack, err error) {
	p := new(Pack)
	if p.file, err = parse(data); err != nil {
		return nil, err
	}
	m := &p.file.meta
	p.set = record.Incoming{Set: m.set(), Load: p.file.entries, Path: path}
	p.hasher, p.narrow = p.set.Hasher, p.set.Hasher.Bits() == 32
	if p.source, err = itemreg.FromRecords(p.set, nil); err != nil {
		return nil, damaged("%v", err)
	}
	p.pages = make([]atomic.Pointer[page], (m.hashes.slots+pageLen-1)/pageLen)
	p.snapshot = sync.OnceValue(func() *itemreg.Snapshot {
		r, _ := p.source.Registry() // only options can refuse one, and it has none
		return r.Snapshot()
	})
	return p, nil
}

// Get returns the item with a hash, which may be that of an old name. For a hot
// path, use a [View].
func (p *Pack) Get(h itemreg.StringHash) (*itemreg.Item, bool) {
	slot, ok := p.file.byHash.find(uint64(h))
	if !ok {
		return nil, false
	}
	items := p.pages[slot/pageLen].Load()
	if items == nil {
		items = p.makePage(slot / pageLen)
	}
	if it := &items[slot%pageLen]; it.Hash() != 0 {
		return it, true
	}
	return nil, false
}

func (p *Pack) makePage(n int) *page {
	items := new(page)
	for i := range min(pageLen, int(p.file.byHash.slots)-n*pageLen) {
		_, offset := p.file.byHash.at(n*pageLen + i)
		if e, ok := p.file.entry(offset); ok {
			items[i] = p.source.Item(e)
		}
	}
	p.pages[n].CompareAndSwap(nil, items)
	return p.pages[n].Load()
}

// Lookup returns the item with a name, like [itemreg.Snapshot.Lookup].
func (p *Pack) Lookup(name string) (*itemreg.Item, bool) { return p.Get(p.key(name)) }

// key returns the hash under which the pack has a name, or would have it. It
// returns zero if that hash belongs to another name.
func (p *Pack) key(name string) itemreg.StringHash {
	if h, ok := strhash.Parse(name); ok {
		return h
	}
	h := p.hasher.Sum(name)
	if p.narrow && p.entry(&p.file.byHash, uint64(h)).Record.FingerprintOf(h) != p.hasher.Fingerprint(name) {
		return 0
	}
	return h
}

// entry returns what an index has for a number, or the zero entry.
func (p *Pack) entry(ix *index, number uint64) record.Entry {
	if slot, ok := ix.find(number); ok {
		_, offset := ix.at(slot)
		if e, ok := p.file.entry(offset); ok {
			return e
		}
	}
	return record.Entry{}
}

// ByID returns the item with the numeric id that the schema declares.
func (p *Pack) ByID(id int64) (*itemreg.Item, bool) {
	return p.Get(p.entry(&p.file.byID, uint64(id)).Hash)
}

// Hash returns the hash of a name under the pack's algorithm.
func (p *Pack) Hash(name string) itemreg.StringHash { return p.hasher.Sum(name) }

// Len returns the number of items. Templates and old names do not count.
func (p *Pack) Len() int { return int(p.file.meta.items) }

// DataVersion returns the version of the newest migration, or 0.
func (p *Pack) DataVersion() int { return p.file.meta.dataVersion }

// Snapshot returns the pack's content as a snapshot, for listing, tags, search,
// the schema and the migration records. The first call indexes
// every item. The revision is 0, since a pack depends on its content alone.
func (p *Pack) Snapshot() *itemreg.Snapshot { return p.snapshot() }

// Registry returns a new read-only registry with the pack's content, for code
// that is written for one. The options may be nil.
func (p *Pack) Registry(opts *itemreg.Options) (*itemreg.Registry, error) {
	source, err := itemreg.FromRecords(p.set, opts)
	if err != nil {
		return nil, err
	}
	return p.complete(source.Registry())
}

// complete refuses a registry that lacks items because an entry is malformed,
// which a right checksum does not rule out.
func (p *Pack) complete(r *itemreg.Registry, err error) (*itemreg.Registry, error) {
	if err == nil && r.Snapshot().Len() != p.Len() {
		return nil, p.incomplete(r.Snapshot().Len())
	}
	return r, err
}

func (p *Pack) incomplete(readable int) error {
	return damaged("%d of its %d items can be read", readable, p.Len())
}
