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
//	          and what the item itself says as nil or [kind, tags, fields], which
//	          in format 2 may have a fourth part, binary: a list of [Statement]
//
// Readers need neither the parents nor the schema, because a commit stores the
// result of both. The parts are wrapped as binary so that reaching one skips
// the others without reading them.
//
// What the item itself says is nil where it equals the result. In a file with the
// [CompactNote] it is also nil where it is the result with each reference as its name.
package record

import (
	"errors"
	"fmt"
	"unsafe"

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
	// Statements, unless it is empty, says everything, and Tags and Fields say nothing.
	Statements string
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

// Encode puts the parts together. It derives the flag HasRedirects itself.
func (p *Parts) Encode() Record {
	var scratch [512]byte
	return Record(p.Append(scratch[:0]))
}

// Append is [Parts.Encode] into a buffer.
func (p *Parts) Append(b []byte) []byte {
	flags := p.Flags &^ HasRedirects
	if len(p.Redirects) > 0 {
		flags |= HasRedirects
	}
	b = value.AppendText(value.AppendText(append(b, arrayOfSeven, byte(flags)), p.Name), p.Kind)
	b = value.AppendBytes(value.AppendBytes(value.AppendBytes(b, p.Fields), p.Tags), p.Labels)
	var scratch [512]byte
	return value.AppendBytes(b, p.appendExtra(scratch[:0]))
}

func (p *Parts) appendExtra(b []byte) []byte {
	if p.Parent.Hash == 0 && p.Fingerprint == 0 && p.ID == 0 && len(p.Redirects) == 0 && p.Own == nil {
		return b
	}
	b = value.AppendText(value.AppendUint(value.AppendListHead(b, 6), uint64(p.Parent.Hash)), p.Parent.Text)
	b = value.AppendListHead(value.AppendInt(value.AppendUint(b, p.Fingerprint), p.ID), len(p.Redirects))
	for _, n := range p.Redirects {
		b = value.AppendText(value.AppendUint(value.AppendUint(value.AppendListHead(b, 3), uint64(n.Hash)), n.Fingerprint), n.Text)
	}
	if p.Own == nil {
		return append(b, msgpcode.Nil)
	}
	b = value.AppendListHead(b, 3+min(1, len(p.Own.Statements)))
	b = value.AppendBytes(value.AppendBytes(value.AppendText(b, p.Own.Kind), p.Own.Tags), p.Own.Fields)
	if p.Own.Statements != "" {
		b = value.AppendBytes(b, p.Own.Statements)
	}
	return b
}

// Said returns what the item itself says.
func (p *Parts) Said() Own {
	switch {
	case p.Own != nil:
		return *p.Own
	case p.Flags&HasLinks != 0:
		return Own{Kind: p.Kind, Tags: p.Tags, Fields: string(value.AppendRefsAsNames(make([]byte, 0, len(p.Fields)), p.Fields))}
	}
	return Own{Kind: p.Kind, Tags: p.Tags, Fields: p.Fields}
}

// Compact drops Own if [Parts.Said] gives the same without it.
func (p *Parts) Compact() {
	var scratch [512]byte
	if p.Own != nil && p.Own.Statements == "" && p.Own.Kind == p.Kind && p.Own.Tags == p.Tags && p.Own.Fields == string(value.AppendRefsAsNames(scratch[:0], p.Fields)) {
		p.Own = nil
	}
}

// Same reports whether two records are equal, or one is the compact form of the other.
func Same(a, b Record) bool {
	if len(a) == len(b) || a.Fields() != b.Fields() {
		return a == b
	}
	x, y := a.Parts(), b.Parts()
	x.Compact()
	y.Compact()
	return x.Encode() == y.Encode()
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
		p.Own = &Own{Kind: rd.Next().S, Tags: rd.Next().S, Fields: rd.Next().S, Statements: rd.Next().S}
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
	if stated := p.Statements(); stated != "" {
		list := Statements(stated)
		if len(list) == 0 || EncodeStatements(list) != stated {
			return errors.New("the record's layers are malformed")
		}
		for _, s := range list {
			encoded = append(encoded, s.Tags, s.Labels, s.Fields, s.Relative)
		}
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

// VerifyAs is [Record.Verify] that also checks each stored name against its hash. h is the record's own.
func (r Record) VerifyAs(h strhash.Hash, hasher strhash.Hasher) error {
	p, err := r.Parts(), r.Verify()
	for _, name := range append(p.Redirects, Name{h, p.Fingerprint, p.Name}) {
		if name.Text != "" && (hasher.Sum(name.Text) != name.Hash || Fingerprint(hasher, name.Text) != name.Fingerprint) {
			err = errors.Join(err, fmt.Errorf("the name %q does not have its hash %s", name.Text, name.Hash.Hex()))
		}
	}
	return err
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

// Labels decodes an encoded map of labels, or returns nil if it has none.
func Labels(encoded string) map[string]string {
	texts := Texts(encoded)
	if len(texts) == 0 {
		return nil
	}
	labels := make(map[string]string, len(texts)/2)
	for i := 0; i+1 < len(texts); i += 2 {
		labels[texts[i]] = texts[i+1]
	}
	return labels
}

// Fields decodes an encoded map of fields. It never returns nil, so that a caller can add to the result.
func Fields(encoded string, ref value.RefFunc) map[string]any {
	v, _ := value.Decode(encoded, ref)
	if fields, ok := v.(map[string]any); ok {
		return fields
	}
	return map[string]any{}
}

// Fingerprint returns what a record stores to tell a name from others of its hash.
func Fingerprint(h strhash.Hasher, name string) uint64 {
	if h.Bits() == 32 {
		return h.Fingerprint(name)
	}
	return 0
}
