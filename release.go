package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/syntax/filesort"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/sidecar"
	"github.com/itemreg/itemreg/strhash"
)

// Strip writes a read-only release copy with no names, templates or history to
// path, and the names to the sidecar path.names. It replaces an earlier release
// copy, but no other file. A snapshot that has lost its names leaves an
// earlier sidecar as it is.
func (s *Snapshot) Strip(path string) error {
	file := boltfile.File{Path: path}
	w, err := file.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	err = file.Read(func(rd *boltfile.Reader) error {
		if !rd.Head().Stripped {
			return errors.New("it is a working registry")
		}
		return nil
	})
	if info, statErr := os.Stat(path); err != nil && statErr == nil && info.Size() > 0 {
		return fmt.Errorf("%w: only a release copy is replaced, so choose another name or remove it (%v)", fs.ErrExist, err)
	}
	if err := filesort.CheckSidecar(path, sidecarPath(path)); err != nil {
		return err
	}

	names, err := atomicfile.Begin(sidecarPath(path))
	if err != nil {
		return err
	}
	defer names.Discard()
	if err := names.Fill(func(out io.Writer) error { return sidecar.Write(out, s.Hasher(), s.Names()) }); err != nil {
		return err
	}
	set := s.Records(record.Release{Strip: true})
	head := boltfile.EmptyHead(set.Hasher, true)
	head.Revision = set.Revision
	if err := w.Create(head, deltaOf(set), nil); err != nil {
		return err
	}
	if s.Stripped() && len(s.naming.symbols()) == 0 && statSidecar(path) != nil {
		return nil
	}
	return names.Commit()
}

func deltaOf(set record.Set) boltfile.Delta {
	d := boltfile.Delta{Records: make([]boltfile.Change, len(set.Entries)), Blobs: boltfile.BlobChanges(nil, set.Blobs)}
	for i, e := range set.Entries {
		d.Records[i] = boltfile.Change{Hash: e.Hash, New: string(e.Record)}
	}
	return d
}

// Records takes the snapshot apart for the packages of this module, which alone
// can use it. Notes are left out, except for [record.KeylessNote] and [record.TargetNote].
func (s *Snapshot) Records(how record.Release) record.Set {
	set := record.Set{Hasher: s.Hasher(), Stripped: s.Stripped() || how.Strip, Revision: s.Revision(), Blobs: map[string]string{}}
	maps.Copy(set.Blobs, s.blobs)
	maps.DeleteFunc(set.Blobs, func(name, _ string) bool {
		return strings.HasPrefix(name, boltfile.NotePrefix) && name != boltfile.NotePrefix+record.TargetNote
	})
	exists := func(h StringHash) bool { return s.stored(h) != nil }
	if note := record.EncodeKeyless(record.DecodeKeyless(s.Note(record.KeylessNote)), exists); note != "" {
		set.Blobs[boltfile.NotePrefix+record.KeylessNote] = note
	}
	s.trimOrders(set.Blobs)
	strip := how.Strip && !s.Stripped()
	set.Entries = make([]record.Entry, 0, s.Len())
	for it := range s.everything() {
		if !strip {
			set.Entries = append(set.Entries, record.Entry{Hash: it.hash, Record: it.rec})
		} else if !it.IsTemplate() {
			set.Entries = append(set.Entries, record.Entry{Hash: it.hash, Record: stripRecord(it.rec)})
		}
	}
	slices.SortFunc(set.Entries, func(a, b record.Entry) int { return cmp.Compare(a.Hash, b.Hash) })
	if strip {
		s.stripBlobs(set.Blobs)
	}
	return set
}

func stripRecord(rec record.Record) record.Record {
	p := rec.Parts()
	p.Name, p.Parent.Text, p.Own = "", "", nil
	if p.Flags&record.HasLinks != 0 {
		p.Fields = value.StripRefs(p.Fields)
	}
	for i := range p.Redirects {
		p.Redirects[i].Text = ""
	}
	return p.Encode()
}

func (s *Snapshot) stripBlobs(blobs map[string]string) {
	hide := func(name string) string {
		if _, isHash := strhash.Parse(name); isHash {
			return name
		}
		return s.naming.hasher.Sum(name).Hex()
	}
	if delete(blobs, record.StatedBlob); s.schema != nil {
		text, _ := s.schema.MapNames(hide).MarshalJSON() // it was stored before, so it marshals
		blobs[schemaBlob] = string(text)
	}
	if migrations := mapMigrations(s.migrations, hide); len(migrations) > 0 {
		for i := range migrations {
			migrations[i].Name = ""
		}
		blobs[migrationsBlob] = encodeMigrations(migrations)
	}
	if symbols := s.encodeSymbols(); symbols != "" {
		blobs[record.SymbolsBlob] = symbols
	}
}

// FromRecords is the reverse of [Snapshot.Records], and like it is for the
// packages of this module. It reads the blobs now, and the entries and the
// sidecar only when they are first needed. Its registries are read-only and
// have no file.
func FromRecords(set record.Incoming, opts *Options) (source record.Source[Item, Registry], err error) {
	var options Options
	if opts != nil {
		options = *opts
	}
	options.ReadOnly = true
	bare, err := emptySnapshot(boltfile.EmptyHead(set.Hasher, set.Stripped)).apply(boltfile.Delta{Blobs: boltfile.BlobChanges(nil, set.Blobs)}, set.Revision)
	if err != nil {
		return source, err
	}
	whole := sync.OnceValue(func() *Snapshot {
		if set.Load != nil {
			return bare.filled(set.Load())
		}
		return bare.filled(set.Entries)
	})
	bare.naming.symbols = given(set.Names)
	if set.Stripped && set.Path != "" {
		bare.naming.sidecar = sidecarPath(set.Path)
		bare.naming.symbols = sync.OnceValue(func() map[StringHash]string {
			s := bare
			if bare.naming.narrow && statSidecar(set.Path) != nil {
				s = whole() // the fingerprints of the names are in the records
			}
			return s.loadSidecar(bare.naming.sidecar, (&Registry{options: options}).logger())
		})
	}
	source.Item = func(e record.Entry) Item { return Item{e.Hash, e.Record, bare.naming} }
	source.Decode = bare.decodeEntries
	source.Registry = func() (*Registry, error) {
		r := newRegistry(&options)
		r.keep(loaded{newest: whole()})
		return r.start()
	}
	return source, nil
}

// filled returns s, which has only blobs, with the entries.
func (s *Snapshot) filled(list []record.Entry) *Snapshot {
	e := s.edit(len(list), len(list))
	for _, entry := range list {
		e.add(entry.Hash, string(entry.Record))
		e.next.head = e.next.head.Apply(boltfile.Delta{Records: []boltfile.Change{{Hash: entry.Hash, New: string(entry.Record)}}})
	}
	e.makeTables()
	return e.next
}
