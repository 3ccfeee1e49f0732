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

	"github.com/itemreg/itemreg/internal/atomicfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/sidecar"
	"github.com/itemreg/itemreg/store"
	"github.com/itemreg/itemreg/strhash"
)

// Strip writes a read-only release copy with no names, templates or history to
// path, and the names to the sidecar path.names. It replaces an earlier release
// copy, but no other file.
func (s *Snapshot) Strip(path string) error {
	file := store.File{Path: path}
	w, err := file.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	err = file.Read(func(rd *store.Reader) error {
		if !rd.Head().Stripped {
			return errors.New("it is a working registry")
		}
		return nil
	})
	if info, statErr := os.Stat(path); err != nil && statErr == nil && info.Size() > 0 {
		return fmt.Errorf("%w: only a release copy is replaced, so choose another name or remove it (%v)", fs.ErrExist, err)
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
	head := store.EmptyHead(set.Hasher, true)
	head.Revision = set.Revision
	if err := w.Create(head, deltaOf(set), nil); err != nil {
		return err
	}
	return names.Commit()
}

func deltaOf(set record.Set) store.Delta {
	d := store.Delta{Records: make([]store.Change, len(set.Entries)), Blobs: blobChanges(nil, set.Blobs)}
	for i, e := range set.Entries {
		d.Records[i] = store.Change{Hash: e.Hash, New: string(e.Record)}
	}
	return d
}

// Records takes the snapshot apart for the packages of this module, which alone
// can use it. Notes are left out.
func (s *Snapshot) Records(how record.Release) record.Set {
	set := record.Set{Hasher: s.Hasher(), Stripped: s.Stripped() || how.Strip, Revision: s.Revision(), Blobs: map[string]string{}}
	maps.Copy(set.Blobs, s.blobs)
	maps.DeleteFunc(set.Blobs, func(name, _ string) bool { return strings.HasPrefix(name, store.NotePrefix) })
	strip := how.Strip && !s.Stripped()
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
	if s.schema != nil {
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
		blobs[symbolsBlob] = symbols
	}
}

// FromRecords is the reverse of [Snapshot.Records], and like it is for the
// packages of this module. The registry is read-only and has no file. If the
// set is stripped, the names come from the sidecar of path, if there is one.
func FromRecords(set record.Set, path string, opts *Options) (*Registry, error) {
	r := new(Registry)
	if opts != nil {
		r.options = *opts
	}
	r.options.ReadOnly = true
	var err error
	if r.newest, err = emptySnapshot(store.EmptyHead(set.Hasher, set.Stripped)).apply(deltaOf(set), set.Revision); err != nil {
		return nil, err
	}
	if set.Stripped && path != "" {
		r.newest.useSidecar(sidecarPath(path), r.logger())
	}
	return r.start()
}
