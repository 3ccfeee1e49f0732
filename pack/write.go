package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/archive"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/syntax/filesort"
	"github.com/itemreg/itemreg/sidecar"
)

// Options adjust the making of a pack. Nil means the zero value: everything but
// the names, in little-endian order.
type Options struct {
	// BigEndian writes numbers in big-endian order. Every reader takes both.
	BigEndian bool
	// KeepNames keeps names, templates and each item's definition before
	// inheritance. The pack then needs no sidecar.
	KeepNames bool
	// Fields, unless nil, are the only fields to include, as paths such as
	// "price" or "recipe.item". One that the snapshot does not know is an error.
	Fields []string
	// Languages, unless nil, are the only languages whose labels to include. One
	// that no label has is an error.
	Languages []string
}

// Marshal returns the pack of a snapshot. The same content gives the same bytes,
// whatever the registry's history. A pack can be up to 2 GiB.
func Marshal(s *itemreg.Snapshot, opts *Options) ([]byte, error) {
	data, _, err := freeze(s, opts)
	return data, err
}

// WriteFile writes what [Marshal] returns to path, and the names that it left
// out to the sidecar path.names. It replaces an earlier pack, but no other file.
func WriteFile(path string, s *itemreg.Snapshot, opts *Options) error {
	if err := checkReplaceable(path, magic, "pack"); err != nil {
		return err
	}
	data, included, err := freeze(s, opts)
	if err != nil {
		return err
	}
	if opts != nil && opts.KeepNames {
		return atomicfile.WriteBytes(path, data)
	}
	entries := included.Names()
	if len(entries) == 0 && s.Stripped() {
		return atomicfile.WriteBytes(path, data) // a sidecar that is there may be the only one
	}
	return writeWithSidecar(path, data, func(w io.Writer) error { return sidecar.Write(w, s.Hasher(), entries) })
}

// writeWithSidecar replaces neither file before both are written.
func writeWithSidecar(path string, data []byte, writeNames func(io.Writer) error) error {
	if err := filesort.CheckSidecar(path, path+record.SidecarSuffix); err != nil {
		return err
	}
	names, err := atomicfile.Begin(path + record.SidecarSuffix)
	if err != nil {
		return err
	}
	defer names.Discard()
	if err := names.Fill(writeNames); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(path, data); err != nil {
		return err
	}
	return names.Commit()
}

// checkReplaceable refuses a file that has content and does not start with the magic of its sort.
func checkReplaceable(path, magic, sort string) error {
	if info, err := os.Stat(path + record.SidecarSuffix); err == nil && info.IsDir() {
		return fmt.Errorf("%s%s is a folder, where the sidecar would go: choose another name", path, record.SidecarSuffix)
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	head, err := io.ReadAll(io.LimitReader(f, int64(len(magic))))
	if err == nil && len(head) > 0 && string(head) != magic {
		return fmt.Errorf("%s: %w, and only a %s is replaced: choose another name or remove it", path, fs.ErrExist, sort)
	}
	return err
}

// freeze also returns the part of s that the pack holds.
func freeze(s *itemreg.Snapshot, opts *Options) (data []byte, included *itemreg.Snapshot, err error) {
	if opts == nil {
		opts = &Options{}
	}
	if opts.KeepNames && s.Stripped() {
		return nil, nil, errors.New("a stripped copy has no names to keep: make the pack from the working registry")
	}
	if s, err = subset.Of(s, subset.List{Fields: opts.Fields, Languages: opts.Languages}); err != nil {
		return nil, nil, err
	}
	set := s.Records(record.Release{Strip: !opts.KeepNames})
	data, err = encode(set, byte(record.Format(set.Blobs, s.Schema().NotationVersion())), s.DataVersion(), opts.BigEndian, gone{})
	return data, s, err
}

// An indexWriter collects the hashes or ids of one index.
type indexWriter struct {
	numbers []uint64
	offsets []uint64 // from the first entry; the numbers that are gone come last, and have none
	perfect
}

func (w *indexWriter) add(number, offset uint64) {
	w.numbers, w.offsets = append(w.numbers, number), append(w.offsets, offset)
}

// finish adds the dropped numbers that no entry has taken over, and finds the hash.
func (w *indexWriter) finish(dropped []uint64) (_ shape, err error) {
	if len(dropped) > 0 {
		taken := slices.Sorted(slices.Values(w.numbers))
		for _, number := range dropped {
			if _, found := slices.BinarySearch(taken, number); !found {
				w.numbers = append(w.numbers, number)
			}
		}
	}
	keys := make([]uint64, len(w.numbers))
	for i, number := range w.numbers {
		keys[i] = scatter(number)
	}
	if w.perfect, err = newPerfect(keys, slotsFor(len(keys), keysPerSpareSlot)); err == nil && w.slots > maxSize {
		err = errTooLarge
	}
	return shape{uint32(len(w.pilots)), uint32(w.slots)}, err
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (w *indexWriter) appendTo(out []byte, order byteOrder, firstEntry uint64) []byte {
	for _, pilot := range w.pilots {
		out = order.AppendUint64(out, pilot)
	}
	start := uint64(len(out))
	out = append(out, make([]byte, w.slots*slotSize)...)
	for i, number := range w.numbers {
		slot := out[start+w.slot(scatter(number))*slotSize:]
		order.PutUint64(slot, number)
		order.PutUint32(slot[8:], goneOffset)
		if i < len(w.offsets) {
			order.PutUint32(slot[8:], uint32(firstEntry+w.offsets[i]))
		}
	}
	return out
}

var errTooLarge = errors.New("the pack would be larger than the limit of 2 GiB: include fewer fields or languages")

// gone holds the hashes and ids of the entries that an overlay removes or replaces.
type gone struct{ hashes, ids []uint64 }

func encode(set record.Set, format byte, dataVersion int, bigEndian bool, dropped gone) ([]byte, error) {
	m := metadata{
		algorithm: set.Hasher.Algorithm.String(), caseSensitive: set.Hasher.CaseSensitive, stripped: set.Stripped,
		dataVersion: dataVersion, entries: uint32(len(set.Entries)), blobs: set.Blobs,
	}
	var byHash, byID indexWriter
	var entriesSize uint64
	for _, e := range set.Entries {
		if p := e.Record.Parts(); p.Flags&record.Hidden == 0 {
			m.items++
			byHash.add(uint64(e.Hash), entriesSize)
			for _, old := range p.Redirects {
				byHash.add(uint64(old.Hash), entriesSize+oldName)
			}
			if p.Flags&record.HasID != 0 {
				byID.add(uint64(p.ID), entriesSize)
			}
		}
		entriesSize += entryHeadSize + uint64(len(e.Record))
	}
	var err error
	if m.hashes, err = byHash.finish(dropped.hashes); err != nil {
		return nil, err
	}
	if m.ids, err = byID.finish(dropped.ids); err != nil {
		return nil, err
	}
	meta, err := archive.Marshal(&m, &archive.Options{BigEndian: bigEndian})
	if err != nil {
		return nil, err
	}
	firstEntry := headerSize + uint64(len(meta)) + m.hashes.size() + m.ids.size()
	size := firstEntry + entriesSize + uint64(len(meta)) + footerSize
	if size > maxSize {
		return nil, errTooLarge
	}

	mark, order := byte('L'), byteOrder(binary.LittleEndian)
	if bigEndian {
		mark, order = 'B', binary.BigEndian
	}
	out := append(append(make([]byte, 0, size), magic...), format, mark, ^format, 0)
	out = order.AppendUint32(order.AppendUint32(out, uint32(size)), uint32(len(meta)))
	out = byID.appendTo(byHash.appendTo(append(out, meta...), order, firstEntry), order, firstEntry)
	// The index needed the size of the metadata, which its sum does not change.
	m.hashesSum = crc32.ChecksumIEEE(out[headerSize+len(meta):][:m.hashes.size()])
	if meta, err = archive.Marshal(&m, &archive.Options{BigEndian: bigEndian}); err != nil {
		return nil, err
	}
	copy(out[headerSize:], meta)
	for _, e := range set.Entries {
		at := len(out)
		out = order.AppendUint32(order.AppendUint64(out, uint64(e.Hash)), uint32(len(e.Record)))
		out = append(order.AppendUint32(out, 0), e.Record...)
		order.PutUint32(out[at+entryHeadSize-checksumSize:], entrySum(out[at:], uint32(at)))
	}
	out = order.AppendUint32(append(out, meta...), uint32(len(meta)))
	return order.AppendUint32(out, crc32.ChecksumIEEE(out)), nil
}
