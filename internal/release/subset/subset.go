// Package subset narrows a snapshot to listed fields and languages, so that
// what only a server may know does not reach its clients.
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
	"github.com/itemreg/itemreg/internal/record"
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
	n := narrower{from: s, languages: only.Languages, labelled: map[string]bool{}, linked: map[strhash.Hash]bool{}}
	var err error
	if only.Fields != nil {
		if n.fields, err = value.NewSelection(only.Fields); err != nil {
			return nil, err
		}
	}
	set := s.Records(record.Release{})
	if s.Stripped() {
		n.names = map[strhash.Hash]string{}
		for _, e := range s.Names() {
			n.names[e.Hash] = e.Name
		}
	}
	for i, e := range set.Entries {
		set.Entries[i].Record = n.record(e)
	}
	if n.fields != nil {
		if err := n.schema(set.Blobs); err != nil {
			return nil, err
		}
		err = n.fields.Unmet()
	}
	if err := errors.Join(err, n.unknownLanguages()); err != nil {
		return nil, err
	}
	source, err := itemreg.FromRecords(record.Incoming{Set: set, Names: n.names}, nil)
	if err != nil {
		return nil, err
	}
	r, err := source.Registry()
	if err != nil {
		return nil, err
	}
	return r.Snapshot(), nil
}

type narrower struct {
	from      *itemreg.Snapshot
	fields    *value.Selection // nil keeps all
	languages []string

	labelled map[string]bool         // the languages that items have
	linked   map[strhash.Hash]bool   // what the kept data mentions
	names    map[strhash.Hash]string // of a stripped snapshot
}

func (n *narrower) record(e record.Entry) record.Record {
	p := e.Record.Parts()
	if n.languages != nil {
		p.Labels, p.Fields = n.labels(p.Labels), n.texts(e.Hash, p.Kind, p.Fields)
		if p.Own != nil {
			p.Own.Fields = n.texts(e.Hash, p.Kind, p.Own.Fields)
		}
	}
	if n.fields == nil {
		return p.Encode()
	}
	kind := n.from.Schema().Kind(p.Kind)
	if kind != nil && n.fields.Part(kind.ID) == nil {
		p.ID, p.Flags = 0, p.Flags&^record.HasID
	}
	p.Fields = n.fields.Filter(p.Fields, n.refName)
	if p.Own != nil {
		p.Own.Fields = n.fields.Filter(withComputed(kind, n.spelledOut(kind, p.Own.Fields), e.Record), n.refName)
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

// plainLanguage is the same for pt-BR, pt-br and pt_BR.
func plainLanguage(lang string) string { return strings.ToLower(strings.ReplaceAll(lang, "_", "-")) }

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

func (n *narrower) unknownLanguages() (err error) {
	known := slices.Sorted(maps.Keys(n.labelled))
	for _, lang := range n.languages {
		switch {
		case n.labelled[plainLanguage(lang)]:
		case len(known) == 0:
			err = errors.Join(err, fmt.Errorf("no item has a label in %q, or in any other language", lang))
		default:
			err = errors.Join(err, fmt.Errorf("no item has a label in %q: the languages are %s%s",
				lang, strings.Join(known, ", "), suggest.Hint(suggest.Nearest(lang, known))))
		}
	}
	return err
}

// schema narrows the schema among the blobs, and forgets the names that only
// the rest of it mentioned.
func (n *narrower) schema(blobs map[string]string) error {
	hash := func(name string) strhash.Hash {
		h, _ := value.Token{Type: value.String, S: name}.Hash(n.from.Hasher())
		return h
	}
	narrowed, err := n.from.Schema().Select(n.fields, func(name string) bool { return n.linked[hash(name)] })
	if err != nil || narrowed == nil {
		return err
	}
	text, err := narrowed.MarshalJSON()
	blobs[record.SchemaBlob] = string(text)

	mention := func(name string) string {
		n.linked[hash(name)] = true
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
		if h := hash(name); !n.linked[h] {
			delete(n.names, h)
			delete(checks, h)
		}
		return name
	})
	blobs[record.SymbolsBlob] = record.EncodeSymbols(checks)
	return err
}
