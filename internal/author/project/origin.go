package project

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/record"
)

// The note that a build leaves is one line of JSON, an originHead, and then an
// entry for each item, template and retired name, in the order of their hashes:
//
//	hash    8 bytes, big-endian like the rest
//	check   4  CRC-32 of the stored record
//	input   4  index into the head's inputs, plus 1; 0 for a retired name
//	line    4  or row
const (
	noteKey     = "project"
	noteVersion = 1
	entrySize   = 20
)

type originHead struct {
	Version int            `json:"version"`
	Project string         `json:"project"` // relative to the registry's folder
	Digest  uint64         `json:"digest"`
	Rest    uint32         `json:"rest"` // CRC-32 of the schema and the migration records
	Inputs  []originInput  `json:"inputs"`
	Rows    map[string]int `json:"rows"` // of each file of any table
}

type originInput struct {
	File   string `json:"file"` // relative to the project's folder
	Sheet  string `json:"sheet,omitempty"`
	Column string `json:"column,omitempty"` // of a sheet's keys
}

type entry struct {
	hash               itemreg.StringHash
	check, input, line uint32
}

// An Origin says which project a registry was built from, and where each item stood.
type Origin struct {
	head    originHead
	entries string
	project string
}

// Built returns the origin of a snapshot of the registry at the path db, or
// false if no build made it. The path may be "" for a registry in memory.
func Built(s *itemreg.Snapshot, db string) (*Origin, bool) {
	return parseOrigin(s.Note(noteKey), db)
}

func parseOrigin(note, db string) (*Origin, bool) {
	head, entries, _ := strings.Cut(note, "\n")
	o := &Origin{entries: entries}
	if json.Unmarshal([]byte(head), &o.head) != nil || o.head.Version != noteVersion || len(entries)%entrySize != 0 {
		return nil, false
	}
	o.project = resolve(filepath.Dir(db), o.head.Project)
	return o, true
}

// Project returns the path of the project file.
func (o *Origin) Project() string { return o.project }

// Where returns the place of an item or a template at the time of the build.
func (o *Origin) Where(it *itemreg.Item) (source.Place, bool) {
	e, ok := o.find(it.Hash())
	if !ok || e.input == 0 || uint64(e.input) > uint64(len(o.head.Inputs)) {
		return source.Place{}, false
	}
	in := o.head.Inputs[e.input-1]
	at := source.Place{File: resolve(filepath.Dir(o.project), in.File), Sheet: in.Sheet, Line: int(e.line)}
	if in.Column != "" {
		at.Cell = in.Column + strconv.Itoa(at.Line)
	}
	return at, true
}

// Reads reports whether a file is the project file or one of the tables that the build read.
func (o *Origin) Reads(file os.FileInfo) bool {
	same := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, file)
	}
	for table := range o.head.Rows {
		if same(resolve(filepath.Dir(o.project), table)) {
			return true
		}
	}
	return same(o.project)
}

// Intact reports whether s still has the content that the build gave it.
func (o *Origin) Intact(s *itemreg.Snapshot) bool { return s.Digest() == o.head.Digest }

func (o *Origin) len() int { return len(o.entries) / entrySize }

func (o *Origin) entry(i int) entry {
	b, be := []byte(o.entries[i*entrySize:][:entrySize]), binary.BigEndian
	return entry{itemreg.StringHash(be.Uint64(b)), be.Uint32(b[8:]), be.Uint32(b[12:]), be.Uint32(b[16:])}
}

func (o *Origin) find(h itemreg.StringHash) (entry, bool) {
	if i := sort.Search(o.len(), func(i int) bool { return o.entry(i).hash >= h }); i < o.len() && o.entry(i).hash == h {
		return o.entry(i), true
	}
	return entry{}, false
}

// fingerprint returns an entry for each record of s, without places, and a check of all else.
func fingerprint(s *itemreg.Snapshot) (entries []entry, rest uint32) {
	set := s.Records(record.Release{})
	entries = make([]entry, len(set.Entries))
	var buf []byte
	for i, e := range set.Entries {
		buf = append(buf[:0], e.Record...)
		entries[i] = entry{hash: e.Hash, check: crc32.ChecksumIEEE(buf)}
	}
	for _, name := range slices.Sorted(maps.Keys(set.Blobs)) {
		if blob := set.Blobs[name]; blob != "" && !strings.HasSuffix(name, record.KeylessNote) {
			rest = crc32.Update(rest, crc32.IEEETable, []byte(name+"\x00"+blob+"\x00"))
		}
	}
	return entries, rest
}

func entryAt(entries []entry, h itemreg.StringHash) (int, bool) {
	i := sort.Search(len(entries), func(i int) bool { return entries[i].hash >= h })
	return i, i < len(entries) && entries[i].hash == h
}

// note describes the snapshot that a build of the checkout gives.
func (c *Checkout) note(next *itemreg.Snapshot, db string) string {
	head := originHead{Version: noteVersion, Project: Relative(filepath.Dir(db), c.Project.Path), Digest: next.Digest(), Rows: c.rows}
	var entries []entry
	entries, head.Rest = fingerprint(next)
	inputs := map[*source.Input]uint32{}
	for i := range c.Records {
		r := &c.Records[i]
		at := r.Place()
		if inputs[r.Input] == 0 {
			head.Inputs = append(head.Inputs, originInput{Relative(c.Project.Dir(), at.File), at.Sheet, strings.TrimRight(at.Cell, "0123456789")})
			inputs[r.Input] = uint32(len(head.Inputs))
		}
		if j, ok := entryAt(entries, c.hasher.Sum(r.Name)); ok {
			entries[j].input, entries[j].line = inputs[r.Input], uint32(at.Line)
		}
	}
	var text bytes.Buffer
	_ = json.NewEncoder(&text).Encode(head) // only strings and integers
	b, be := slices.Grow(text.Bytes(), len(entries)*entrySize), binary.BigEndian
	for _, e := range entries {
		b = be.AppendUint32(be.AppendUint32(be.AppendUint32(be.AppendUint64(b, uint64(e.hash)), e.check), e.input), e.line)
	}
	return string(b)
}
