// Package record is the stored form of one item, shared by registry files and
// packs. A record is a msgpack array of seven:
//
//	flags   integer below 128: see [Flags]
//	name    text; empty in a stripped copy
//	kind    text
//	fields  binary: a msgpack map, with parents and defaults applied
//	tags    binary: a msgpack array of text, or nothing
//	labels  binary: a msgpack map of text, or nothing
//	extra   binary: nothing, or a msgpack array of
//	          parent hash, parent name, fingerprint, numeric id,
//	          redirects as [[hash, fingerprint, name], ...],
//	          and what the item itself says as nil or [kind, tags, fields]
//
// Readers need neither the parents nor the schema, because a commit stores the
// result of both. The parts are wrapped as binary so that reaching one skips
// the others without reading them.
package record

import (
	"bytes"
	"errors"
	"sync"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// Flags tell what a record is and has, so that loading reads one byte of it.
type Flags uint8

// The flags.
const (
	Template     Flags = 1 << iota // a parent that is not an item
	Retired                        // only a name that must not be taken
	HasRedirects                   // older names lead here
	HasLinks                       // it has a parent or references
	HasID                          // it has the game's numeric id

	// Hidden records are not found by lookups.
	Hidden = Template | Retired
)

// A Record is an encoded record. Its methods never panic, whatever the bytes.
type Record string

// A Name is a hash with what is known of its text.
type Name struct {
	Hash        strhash.Hash
	Fingerprint uint64 // strhash.Hasher.Fingerprint of the name under a 32-bit algorithm, else 0
	Text        string // empty in a stripped copy
}

// Own is what an item itself says, where parents or the schema changed that.
type Own struct {
	Kind, Tags, Fields string // the last two encoded, like those of Parts
}

// Parts is a record taken apart.
type Parts struct {
	Flags                Flags
	Name, Kind           string
	Fields, Tags, Labels string // encoded
	Parent               Name
	Fingerprint          uint64
	ID                   int64
	Redirects            []Name // sorted by hash
	Own                  *Own
}

// The places of the parts that follow the flags.
const (
	namePart = iota
	kindPart
	fieldsPart
	tagsPart
	labelsPart
	extraPart
	partCount
)

const arrayOfSeven = 0x90 | (1 + partCount)

// NoFields is the encoding of an empty map.
const NoFields = "\x80"

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Encode puts the parts together. It derives the flag HasRedirects itself.
func (p *Parts) Encode() Record {
	buf := buffers.Get().(*bytes.Buffer)
	e := msgpack.GetEncoder()
	defer buffers.Put(buf)
	defer msgpack.PutEncoder(e)
	buf.Reset()
	e.Reset(buf) // writes to memory cannot fail

	p.encodeExtra(e)
	extra := buf.String()
	buf.Reset()
	flags := p.Flags &^ HasRedirects
	if len(p.Redirects) > 0 {
		flags |= HasRedirects
	}
	buf.Write([]byte{arrayOfSeven, byte(flags)})
	_ = e.EncodeString(p.Name)
	_ = e.EncodeString(p.Kind)
	encodeBinary(e, p.Fields, p.Tags, p.Labels, extra)
	return Record(buf.String())
}

func encodeBinary(e *msgpack.Encoder, parts ...string) {
	for _, part := range parts {
		_ = e.EncodeBytesLen(len(part))
		e.Writer().(*bytes.Buffer).WriteString(part)
	}
}

func (p *Parts) encodeExtra(e *msgpack.Encoder) {
	if p.Parent.Hash == 0 && p.Fingerprint == 0 && p.ID == 0 && len(p.Redirects) == 0 && p.Own == nil {
		return
	}
	_ = e.EncodeArrayLen(6)
	_ = e.EncodeUint(uint64(p.Parent.Hash))
	_ = e.EncodeString(p.Parent.Text)
	_ = e.EncodeUint(p.Fingerprint)
	_ = e.EncodeInt(p.ID)
	_ = e.EncodeArrayLen(len(p.Redirects))
	for _, n := range p.Redirects {
		_ = e.EncodeArrayLen(3)
		_ = e.EncodeUint(uint64(n.Hash))
		_ = e.EncodeUint(n.Fingerprint)
		_ = e.EncodeString(n.Text)
	}
	if p.Own == nil {
		_ = e.EncodeNil()
		return
	}
	_ = e.EncodeArrayLen(3)
	_ = e.EncodeString(p.Own.Kind)
	encodeBinary(e, p.Own.Tags, p.Own.Fields)
}

// Flags returns the record's flags.
func (r Record) Flags() Flags {
	if len(r) < 2 {
		return 0
	}
	return Flags(r[1])
}

func (r Record) part(n int) string {
	// Nearly all parts are short, and this loop passes those in a few cycles.
	at := 2
	for ; at+1 < len(r); n-- {
		size, start := int(r[at+1]), at+2
		if c := r[at]; msgpcode.IsFixedString(c) {
			size, start = int(c&msgpcode.FixedStrMask), at+1
		} else if c != msgpcode.Bin8 && c != msgpcode.Str8 {
			break
		}
		if at = start + size; n == 0 && at <= len(r) {
			return string(r[start:at])
		}
	}
	rd := value.NewReader(string(r[min(at, len(r)):]))
	for range n {
		rd.Next()
	}
	return rd.Next().S
}

// Name returns the name, which is empty in a stripped copy.
func (r Record) Name() string { return r.part(namePart) }

// Kind returns the kind.
func (r Record) Kind() string { return r.part(kindPart) }

// Fields returns the encoded map of fields.
func (r Record) Fields() string { return r.part(fieldsPart) }

// FieldsAndRest returns the record from its fields on. A reader that stops at
// the end of their map may so look ahead of it.
func (r Record) FieldsAndRest() string {
	fields := r.Fields()
	if fields == "" {
		return ""
	}
	start := uintptr(unsafe.Pointer(unsafe.StringData(fields))) - uintptr(unsafe.Pointer(unsafe.StringData(string(r))))
	return string(r[start:])
}

// Tags returns the encoded list of tags, or "".
func (r Record) Tags() string { return r.part(tagsPart) }

// Labels returns the encoded map of labels, or "".
func (r Record) Labels() string { return r.part(labelsPart) }

// Parent returns the parent, whose hash is zero if there is none.
func (r Record) Parent() Name {
	rd := value.NewReader(r.part(extraPart))
	rd.Next()
	return Name{Hash: strhash.Hash(rd.Next().N), Text: rd.Next().S}
}

// FingerprintOf returns the fingerprint stored for h, which is the record's own hash
// or that of one of its redirects. It allocates nothing.
func (r Record) FingerprintOf(h strhash.Hash) uint64 {
	rd := value.NewReader(r.part(extraPart))
	rd.Next()
	rd.Next()
	rd.Next()
	own := rd.Next().N
	rd.Next()
	if list := rd.Next(); list.Type == value.List {
		for range list.N {
			if n := readRedirect(&rd); n.Hash == h {
				return n.Fingerprint
			}
		}
	}
	return own
}

func readRedirect(rd *value.Reader) Name {
	rd.Next()
	return Name{Hash: strhash.Hash(rd.Next().N), Fingerprint: rd.Next().N, Text: rd.Next().S}
}

// Parts takes the record apart. The strings share the record's bytes.
func (r Record) Parts() Parts {
	rd := value.NewReader(string(r[min(2, len(r)):]))
	p := Parts{Flags: r.Flags(), Name: rd.Next().S, Kind: rd.Next().S, Fields: rd.Next().S, Tags: rd.Next().S, Labels: rd.Next().S}
	if rd = value.NewReader(rd.Next().S); rd.Next().Type != value.List {
		return p
	}
	p.Parent = Name{Hash: strhash.Hash(rd.Next().N), Text: rd.Next().S}
	p.Fingerprint, p.ID = rd.Next().N, int64(rd.Next().N)
	if list := rd.Next(); list.Type == value.List {
		for range list.N {
			p.Redirects = append(p.Redirects, readRedirect(&rd))
		}
	}
	if rd.Next().Type == value.List {
		p.Own = &Own{Kind: rd.Next().S, Tags: rd.Next().S, Fields: rd.Next().S}
	}
	return p
}

// Plausible is the quick test that loading applies after the checksum.
func (r Record) Plausible() bool { return len(r) > 2 && r[0] == arrayOfSeven && r[1] < 0x80 }

// Verify reads all of the record and says what is wrong with it.
func (r Record) Verify() error {
	p := r.Parts()
	if p.Encode() != r {
		return errors.New("the record is malformed")
	}
	encoded := []string{p.Fields, p.Tags, p.Labels}
	if p.Own != nil {
		encoded = append(encoded, p.Own.Tags, p.Own.Fields)
	}
	for _, data := range encoded {
		if data == "" {
			continue
		}
		if _, err := value.Decode(data, value.Ref.String); err != nil {
			return err
		}
	}
	return nil
}

// Texts decodes an encoded list of tags, or the keys and values of an encoded
// map of labels.
func Texts(encoded string) []string {
	rd := value.NewReader(encoded)
	t := rd.Next()
	if t.Type == value.Map {
		t.N *= 2
	} else if t.Type != value.List {
		return nil
	}
	texts := make([]string, t.N)
	for i := range texts {
		texts[i] = rd.Next().S
	}
	return texts
}
