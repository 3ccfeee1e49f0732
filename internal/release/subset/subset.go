// Package subset narrows a snapshot, so that what only a server may know does not
// reach its clients. [Of] keeps listed fields and languages of every item and template.
// [Target.Of] also leaves out kinds and items, and keeps only what readers see.
//
// What is left out is gone from everything that the result can give: items as
// readers see them, what each itself says, templates, the numeric id, the schema
// and the names for a sidecar.
package subset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A List names all that is kept. A nil slice keeps everything of its sort, and
// an empty one nothing.
type List struct {
	Fields    []string // paths such as price or recipe.item
	Languages []string
}

// Of returns s with only what the list names. A field or language that s does
// not know is an error.
func Of(s *itemreg.Snapshot, only List) (*itemreg.Snapshot, error) {
	if only.Fields == nil && only.Languages == nil {
		return s, nil
	}
	var err error
	set := s.Records(record.Release{})
	// A part of a layer or a change need not give that part of the result.
	if set.Blobs[record.StatedBlob] != "" || only.Languages != nil && losesRewording(s, only.Languages) {
		if s, err = Resolved(s); err != nil {
			return nil, err
		}
		set = s.Records(record.Release{})
	}
	n := newNarrower(s, only.Languages)
	var fields *value.Selection
	if only.Fields != nil {
		if fields, err = value.NewSelection(only.Fields); err != nil {
			return nil, err
		}
	}
	for i, e := range set.Entries {
		set.Entries[i].Record = n.record(e, fields)
	}
	if fields != nil {
		if err := n.schema(set.Blobs, fields); err != nil {
			return nil, err
		}
		err = fields.Unmet()
	}
	if err := errors.Join(err, n.unknownLanguages()); err != nil {
		return nil, err
	}
	return n.snapshot(set)
}

// Resolved returns s as its readers see it: each item itself says its result, and there are no templates.
func Resolved(s *itemreg.Snapshot) (*itemreg.Snapshot, error) {
	set := s.Records(record.Release{})
	set.Entries = slices.DeleteFunc(set.Entries, func(e record.Entry) bool { return e.Record.Flags()&record.Template != 0 })
	for i, e := range set.Entries {
		set.Entries[i].Record = result(e.Record)
	}
	return newNarrower(s, nil).snapshot(set)
}

// result returns a record with only what readers see. It copies the parts that
// stay by name, so that no other part can get through.
func result(rec record.Record) record.Record {
	p := rec.Parts()
	p = record.Parts{
		Flags: p.Flags & (record.Retired | record.HasID), Name: p.Name, Kind: p.Kind, Fields: p.Fields, Tags: p.Tags, Labels: p.Labels,
		Fingerprint: p.Fingerprint, ID: p.ID, Redirects: p.Redirects,
	}
	value.Refs(p.Fields, func(string, value.Ref) { p.Flags |= record.HasLinks })
	return p.Encode()
}

type narrower struct {
	from      *itemreg.Snapshot
	languages []string

	labelled map[string]bool         // the languages that items have
	linked   map[strhash.Hash]bool   // what the kept data mentions
	names    map[strhash.Hash]string // of a stripped snapshot
}

func newNarrower(s *itemreg.Snapshot, languages []string) *narrower {
	n := &narrower{from: s, languages: languages, labelled: map[string]bool{}, linked: map[strhash.Hash]bool{}}
	if s.Stripped() {
		n.names = map[strhash.Hash]string{}
		for _, e := range s.Names() {
			n.names[e.Hash] = e.Name
		}
	}
	return n
}

func (n *narrower) registry(set record.Set) (*itemreg.Registry, error) {
	source, err := itemreg.FromRecords(record.Incoming{Set: set, Names: n.names}, nil)
	if err != nil {
		return nil, err
	}
	return source.Registry()
}

func (n *narrower) snapshot(set record.Set) (*itemreg.Snapshot, error) {
	if !slices.ContainsFunc(set.Entries, func(e record.Entry) bool { p := e.Record.Parts(); return p.Statements() != "" }) {
		delete(set.Blobs, record.StatedBlob)
	}
	r, err := n.registry(set)
	if err != nil {
		return nil, err
	}
	return r.Snapshot(), nil
}

// record narrows one record. With no selection it keeps all fields.
func (n *narrower) record(e record.Entry, fields *value.Selection) record.Record {
	p := e.Record.Parts()
	if n.languages != nil {
		p.Labels, p.Fields = n.labels(p.Labels), n.texts(e.Hash, p.Kind, p.Fields)
		if p.Own != nil {
			p.Own.Fields = n.texts(e.Hash, p.Kind, p.Own.Fields)
		}
	}
	if fields == nil {
		return p.Encode()
	}
	kind := n.from.Schema().Kind(p.Kind)
	if kind != nil && fields.Part(kind.ID) == nil {
		p.ID, p.Flags = 0, p.Flags&^record.HasID
	}
	p.Fields = fields.Filter(p.Fields, n.refName)
	if p.Own != nil {
		p.Own.Fields = fields.Filter(withComputed(kind, n.spelledOut(kind, p.Own.Fields), e.Record), n.refName)
		if *p.Own == (record.Own{Kind: p.Kind, Tags: p.Tags, Fields: p.Fields}) {
			p.Own = nil
		}
	}
	if p.Parent.Hash == 0 {
		p.Flags &^= record.HasLinks
	}
	value.Refs(p.Fields, func(_ string, ref value.Ref) { p.Flags, n.linked[ref.Hash] = p.Flags|record.HasLinks, true })
	for _, name := range append(p.Redirects, p.Parent, record.Name{Hash: e.Hash}) {
		n.linked[name.Hash] = true
	}
	return p.Encode()
}

func (n *narrower) refName(ref value.Ref) string {
	if name, ok := n.names[ref.Hash]; ok {
		return name
	}
	return ref.String()
}

// spelledOut returns an item's own fields with keys spelt as a list names them,
// and with names in the references that were written as ids, which may be left out.
func (n *narrower) spelledOut(kind *schema.Kind, own string) string {
	decoded, _ := value.Decode(own, nil)
	fields, _ := decoded.(map[string]any)
	fields, problems := kind.Conform(fields, schema.ConformOptions{Partial: true, Resolve: func(v any, _ []string) (any, string, string) {
		var it *itemreg.Item
		switch v := v.(type) {
		case int64:
			it, _ = n.from.ByID(v)
		case string:
			it, _ = n.from.Lookup(v)
		}
		if it == nil {
			return v, "", ""
		}
		return it.Name(), "", ""
	}})
	if encoded, err := value.Encode(fields); err == nil && len(problems) == 0 {
		return encoded
	}
	return own
}

// withComputed makes an item itself say its computed defaults, since the narrowed schema has no formulas.
func withComputed(kind *schema.Kind, own string, rec record.Record) string {
	if kind == nil || rec.Flags()&record.Hidden != 0 {
		return own
	}
	computed := map[string]string{}
	for _, f := range kind.Fields {
		if said, result := value.NewReader(own), value.NewReader(rec.Fields()); f.Formula != "" && !said.SeekKey(f.Name) && result.SeekKey(f.Name) {
			v, _ := result.Value(value.Ref.String)
			computed[f.Name], _ = value.Encode(v) // it was encoded before
		}
	}
	return value.WithEntries(own, computed)
}

func (n *narrower) labels(encoded string) string {
	kept := map[string]string{}
	for pair := range slices.Chunk(record.Texts(encoded), 2) {
		if n.keeps(pair[0]) {
			kept[pair[0]] = pair[1]
		}
	}
	if len(kept) == 0 {
		return ""
	}
	encoded, _ = value.Encode(kept) // it is part of what was encoded before
	return encoded
}

// A LanguageError says that no item has a listed language.
type LanguageError struct{ error }

func (n *narrower) unknownLanguages() (err error) {
	known := slices.Sorted(maps.Keys(n.labelled))
	for _, lang := range n.languages {
		switch {
		case n.labelled[language.Key(lang)]:
		case len(known) == 0:
			err = errors.Join(err, fmt.Errorf("no item has a label in %q, or in any other language", lang))
		default:
			err = errors.Join(err, fmt.Errorf("no item has a label in %q: the languages are %s%s",
				lang, strings.Join(known, ", "), suggest.Hint(suggest.Nearest(lang, known))))
		}
	}
	if err != nil {
		return LanguageError{err}
	}
	return nil
}

func (n *narrower) isLinked(name string) bool { return n.linked[gate.HashOf(n.from, name)] }

// schema narrows the schema among the blobs, and forgets the names that only
// the rest of it mentioned.
func (n *narrower) schema(blobs map[string]string, fields *value.Selection) error {
	narrowed, err := n.from.Schema().Select(fields, n.isLinked)
	if err != nil || narrowed == nil {
		return err
	}
	text, err := narrowed.MarshalJSON()
	blobs[record.SchemaBlob] = string(text)

	mention := func(name string) string {
		n.linked[gate.HashOf(n.from, name)] = true
		return name
	}
	narrowed.MapNames(mention)
	for _, m := range n.from.Migrations() {
		for _, move := range m.Moves {
			mention(move.From)
			mention(move.To)
		}
	}
	checks := record.DecodeSymbols(blobs[record.SymbolsBlob])
	n.from.Schema().MapNames(func(name string) string {
		if h := gate.HashOf(n.from, name); !n.linked[h] {
			delete(n.names, h)
			delete(checks, h)
		}
		return name
	})
	blobs[record.SymbolsBlob] = record.EncodeSymbols(checks)
	return err
}
