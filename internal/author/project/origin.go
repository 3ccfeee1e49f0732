package project

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// The note that a build leaves is one line of JSON, an originHead, and then an
// entry for each item, template and retired name, in the order of their hashes:
//
//	hash    8 bytes, big-endian like the rest
//	check   4  CRC-32 of the stored record
//	input   4  index into the head's inputs, plus 1; 0 for a retired name
//	line    4  or row; in a transposed table, the column
const (
	noteKey     = record.OriginNote
	noteVersion = 1
	entrySize   = 20
)

type originHead struct {
	Version int            `json:"version"`
	Project string         `json:"project"` // relative to the registry's folder
	Digest  uint64         `json:"digest"`
	Rest    uint32         `json:"rest"` // CRC-32 of the schema, the migration records and the orders
	Inputs  []originInput  `json:"inputs"`
	Rows    map[string]int `json:"rows"` // of each file of any table

	// Layers are those that the build was asked for, and Removals is a checksum of what they remove.
	Layers   []string `json:"layers,omitempty"`
	On       []string `json:"on,omitempty"` // with those that they need
	Removals uint64   `json:"removals,omitempty"`

	// The checksums of the checkout, which the first release neither writes nor reads.
	Schema     uint64 `json:"schema,omitempty"`
	Migrations uint64 `json:"migrations,omitempty"`
	Places     uint64 `json:"places,omitempty"`
	Buckets    []byte `json:"buckets,omitempty"` // see [buckets]
	// Langs has the languages that sources are written in, beside that of the project.
	Langs []string `json:"langs,omitempty"`
}

type originInput struct {
	File   string `json:"file"` // relative to the project's folder
	Sheet  string `json:"sheet,omitempty"`
	Column string `json:"column,omitempty"` // of a sheet's keys
	// Row and Line are where a transposed table has its keys.
	Row  int `json:"row,omitempty"`
	Line int `json:"line,omitempty"`

	Layer string `json:"layer,omitempty"`
}

// originOf describes the input of a record.
func (c *Checkout) originOf(r *source.Record) originInput {
	at := r.Place()
	in := originInput{File: Relative(c.Project.Dir(), at.File), Sheet: at.Sheet, Layer: r.Layer()}
	if r.Input.KeyRow > 0 {
		in.Row, in.Line = r.Input.KeyRow, at.Line
	} else {
		in.Column = strings.TrimRight(at.Cell, "0123456789")
	}
	return in
}

// position returns what an entry has as a record's line.
func position(r *source.Record) uint32 {
	if r.Input.KeyRow > 0 {
		return uint32(r.Index())
	}
	return uint32(r.Line())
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

// Layers returns the names of the layers that the build was asked for. o may be nil.
func (o *Origin) Layers() []string {
	if o == nil {
		return nil
	}
	return o.head.Layers
}

// On returns the names of all layers that applied in the build, in their order. o may be nil.
func (o *Origin) On() []string {
	if o == nil {
		return nil
	}
	return o.head.On
}

// LayerOf returns the layer that added or replaced an item or a template, or "" if none did.
func (o *Origin) LayerOf(it *itemreg.Item) string {
	if e, ok := o.find(it.Hash()); ok && e.input > 0 && uint64(e.input) <= uint64(len(o.head.Inputs)) {
		return o.head.Inputs[e.input-1].Layer
	}
	return ""
}

// Definer returns the layer that added or replaced the item with a definition, or "". stored is that item
// as the registry has it. Both it and o may be nil.
func Definer(def commit.Definition, stored *itemreg.Item, o *Origin) string {
	if len(def.Layers) == 0 || !def.IsSilent() {
		return ""
	} else if stored != nil && o != nil {
		return o.LayerOf(stored) // its own record may have only a key
	}
	return def.Layers[0].Name
}

// Load reads the project file as it is now, with the layers of the build on.
func (o *Origin) Load() (*Project, error) {
	p, err := Load(o.project)
	if err != nil {
		return nil, err
	}
	return p.remembered(o)
}

// remembered returns the project with the layers of an origin on, which may be nil.
func (p *Project) remembered(o *Origin) (*Project, error) {
	for _, name := range o.Layers() {
		if _, err := p.Layer(name); err != nil {
			return nil, fmt.Errorf("%w; the registry was built with it, so run 'itemreg build' with the layers that you want", err)
		}
	}
	return p.With(o.Layers()...)
}

// Where returns the place of an item or a template at the time of the build.
func (o *Origin) Where(it *itemreg.Item) (source.Place, bool) {
	e, ok := o.find(it.Hash())
	if !ok || e.input == 0 || uint64(e.input) > uint64(len(o.head.Inputs)) {
		return source.Place{}, false
	}
	in := o.head.Inputs[e.input-1]
	at := source.Place{File: resolve(filepath.Dir(o.project), in.File), Sheet: in.Sheet, Line: int(e.line)}
	if in.Row > 0 && at.Line > 0 {
		at.Line, at.Cell = in.Line, parse.CellName(at.Line-1, in.Row)
	} else if in.Column != "" {
		at.Cell = in.Column + strconv.Itoa(at.Line)
	}
	return at, true
}

// Blamer returns [Origin.Where] for a fault in the field at a path, which may be "". For an item with layers
// it reads the sources, once, to find the last record that has a say in that field. o may be nil.
func (o *Origin) Blamer() func(it *itemreg.Item, path string) source.Place {
	read := sync.OnceValue(func() *Checkout {
		if p, err := o.Load(); err == nil {
			return p.Read(ReadOptions{Cache: new(Cache)})
		}
		return nil
	})
	return func(it *itemreg.Item, path string) (at source.Place) {
		if len(o.Layers()) > 0 && it.Definition().Layers != nil && read() != nil && read().Find(it.Name()) != nil {
			return read().Find(it.Name()).Locate(itemreg.Problem{Path: path}).Place
		} else if o != nil {
			at, _ = o.Where(it)
		}
		return at
	}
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

// ReadsWorkbooks reports whether one of the tables that the build read is in a workbook.
func (o *Origin) ReadsWorkbooks() bool {
	for table := range o.head.Rows {
		if format, _ := source.ParseFormat(filepath.Ext(table)); format == source.XLSX {
			return true
		}
	}
	return slices.ContainsFunc(o.head.Inputs, func(in originInput) bool { return in.Sheet != "" })
}

// Intact reports whether s still has the content that the build gave it.
func (o *Origin) Intact(s *itemreg.Snapshot) bool { return s.Digest() == o.head.Digest }

// Matches reports whether a checkout says what the build read, in the same places, and whether the build's checksums can tell.
func (o *Origin) Matches(c *Checkout) (same, known bool) {
	if len(c.Errors) > 0 {
		return false, true
	}
	head := *c.summary()
	head.Project = o.head.Project
	return o.head.describes(head), o.head.Buckets != nil
}

// Outdated reports whether the project's files have changed since the build that made s. It is false where that cannot be
// told, as for a registry that has been copied away from its project.
func (o *Origin) Outdated(s *itemreg.Snapshot) bool {
	if !fspath.Exists(o.project) {
		return false
	}
	p, err := o.Load()
	if err != nil || s.Note(gate.RulesNote) != p.rulesNote() {
		return true
	}
	same, known := o.Matches(p.Read(ReadOptions{Cache: new(Cache)}))
	return known && !same
}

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
	for i, e := range set.Entries {
		entries[i] = entry{hash: e.Hash, check: checkOf(string(e.Record))}
	}
	return entries, restOf(set.Blobs)
}

func checkOf(rec string) uint32 {
	return crc32.ChecksumIEEE(unsafe.Slice(unsafe.StringData(rec), len(rec))) // a copy would cost more than the sum
}

func restOf(blobs map[string]string) (rest uint32) {
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		if blob := blobs[name]; blob != "" && !strings.HasPrefix(name, boltfile.NotePrefix) {
			rest = crc32.Update(rest, crc32.IEEETable, []byte(name+"\x00"+blob+"\x00"))
		}
	}
	return rest
}

func entryAt(entries []entry, h itemreg.StringHash) (int, bool) {
	i := sort.Search(len(entries), func(i int) bool { return entries[i].hash >= h })
	return i, i < len(entries) && entries[i].hash == h
}

func (e entry) appendTo(b []byte) []byte {
	be := binary.BigEndian
	return be.AppendUint32(be.AppendUint32(be.AppendUint32(be.AppendUint64(b, uint64(e.hash)), e.check), e.input), e.line)
}

// note describes the snapshot that a build of the checkout gives. last is the origin
// of the base, if that is intact. The cost follows what changed, but for copying the rest.
func (c *Checkout) note(head originHead, last *Origin, base *itemreg.Snapshot, out commit.Outcome) string {
	if last == nil {
		entries, _ := fingerprint(base)
		var b []byte
		for _, e := range entries {
			b = e.appendTo(b)
		}
		last = &Origin{entries: string(b)}
	}
	head.Digest, head.Rest = out.Next.Head().Digest, restOf(out.Next.Blobs())
	text, _ := json.Marshal(head) // only strings and integers
	b := append(slices.Grow(text, 1+out.Next.Head().Records*entrySize), '\n')
	start, done := len(b), 0
	for _, change := range out.Delta.Records {
		i := done + sort.Search(last.len()-done, func(i int) bool { return last.entry(done+i).hash >= change.Hash })
		b, done = append(b, last.entries[done*entrySize:i*entrySize]...), i
		e := entry{hash: change.Hash}
		if change.Old != "" {
			e, done = last.entry(i), i+1
		}
		if e.check = checkOf(change.New); change.New != "" {
			b = e.appendTo(b)
		}
	}
	b = append(b, last.entries[done*entrySize:]...)
	if head.Places != last.head.Places || head.Places == 0 {
		c.setPlaces(b[start:])
	}
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// setPlaces writes into the entries where each record stands.
func (c *Checkout) setPlaces(entries []byte) {
	be, count := binary.BigEndian, len(entries)/entrySize
	hashAt := func(i int) itemreg.StringHash { return itemreg.StringHash(be.Uint64(entries[i*entrySize:])) }
	// A search within a hash's bucket stays in the cache, where one over all entries would not.
	in := newBuckets(c.hasher, count)
	ends := make([]int, in.len()+1)
	for i := range count {
		ends[in.of(hashAt(i))+1]++
		clear(entries[i*entrySize+12:][:8])
	}
	for i := range in.len() {
		ends[i+1] += ends[i]
	}
	hashes := c.Hashes()
	for i, input := range c.numberedInputs {
		h := hashes[i]
		from, to := ends[in.of(h)], ends[in.of(h)+1]
		if j := from + sort.Search(to-from, func(j int) bool { return hashAt(from+j) >= h }); j < to && hashAt(j) == h {
			be.PutUint32(entries[j*entrySize+12:], input)
			be.PutUint32(entries[j*entrySize+16:], position(c.Records[i]))
		}
	}
}

// numberedInputs yields each record's position, and the number of its input among those that have records.
func (c *Checkout) numberedInputs(yield func(int, uint32) bool) {
	var number uint32
	for i, r := range c.Records {
		if i == 0 || r.Input != c.Records[i-1].Input {
			number++
		}
		if !yield(i, number) {
			return
		}
	}
}

// lacksOnlyChecksums reports whether o, which may be nil, is what the first release
// writes for the same build as a note. That alone is no reason for a commit.
func (o *Origin) lacksOnlyChecksums(note string) bool {
	if o == nil || o.head.Places != 0 {
		return false
	}
	now, _ := parseOrigin(note, "")
	now.head.Schema, now.head.Migrations, now.head.Places, now.head.Buckets = 0, 0, 0, nil
	return now.entries == o.entries && reflect.DeepEqual(now.head, o.head)
}

// HasSourceIn reports whether a source is written in a language that is not the project's.
func (o *Origin) HasSourceIn(lang string) bool { return slices.Contains(o.head.Langs, lang) }
