package commit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// A Definition is an itemreg.Definition, and converts to one.
type Definition struct {
	Name, Kind, Parent string
	Tags               []string
	Labels             map[string]string
	Fields             map[string]any
	Template           bool
}

// An Encoded is a definition in the form in which a record stores it.
type Encoded struct {
	Flags                record.Flags // Template or Retired
	Name, Kind, Parent   string
	Tags, Labels, Fields string // the first two are empty if there are none
}

// A draft is a definition, encoded, with the old names that lead to it.
type draft struct {
	Encoded
	redirects []record.Name
}

func (d *draft) isItem() bool { return d != nil && d.Flags&record.Hidden == 0 }

func (d *draft) isLive() bool { return d != nil && d.Flags&record.Retired == 0 }

func sameDraft(a, b *draft) bool {
	return a == b || a != nil && b != nil && a.Encoded == b.Encoded && slices.Equal(a.redirects, b.redirects)
}

// draftOf returns what the item of a record itself says, or nil for no record.
func draftOf(rec record.Record) *draft {
	if rec == "" {
		return nil
	}
	p := rec.Parts()
	own := p.Said()
	return &draft{Encoded{p.Flags & record.Hidden, p.Name, own.Kind, p.Parent.Text, own.Tags, p.Labels, own.Fields}, p.Redirects}
}

// DefinitionOf returns what the item of a record itself says. ref names the
// references of a release copy, which keeps only the result.
func DefinitionOf(rec record.Record, ref value.RefFunc) Definition {
	p := rec.Parts()
	own := *cmp.Or(p.Own, &record.Own{Kind: p.Kind, Tags: p.Tags, Fields: p.Fields})
	return Definition{p.Name, own.Kind, p.Parent.Text, record.Texts(own.Tags), record.Labels(p.Labels), record.Fields(own.Fields, ref), p.Flags&record.Template != 0}
}

// Decode returns the definition in new maps.
func (e *Encoded) Decode() Definition {
	return Definition{e.Name, e.Kind, e.Parent, record.Texts(e.Tags), record.Labels(e.Labels), record.Fields(e.Fields, nil), e.Flags&record.Template != 0}
}

// Encode checks and copies everything but the name.
func (d Definition) Encode() (Encoded, error) {
	fields, err := value.Encode(d.Fields)
	e, headErr := d.EncodeWith(fields)
	return e, cmp.Or(headErr, err)
}

// EncodeWith is [Definition.Encode] with the fields encoded already.
func (d Definition) EncodeWith(fields string) (e Encoded, err error) {
	e = Encoded{Name: d.Name, Kind: d.Kind, Parent: d.Parent, Fields: fields}
	if d.Template {
		e.Flags = record.Template
	}
	if !utf8.ValidString(d.Kind) || !utf8.ValidString(d.Parent) {
		return e, errors.New("its kind or parent is not UTF-8 text")
	}
	if slices.ContainsFunc(d.Tags, func(tag string) bool { return strings.TrimSpace(tag) == "" }) {
		return e, errors.New("one of its tags is blank: remove it")
	}
	if e.Tags, err = encodeTags(d.Tags); err != nil {
		return e, fmt.Errorf("its tags: %w", err)
	}
	if len(d.Labels) > 0 {
		if e.Labels, err = value.Encode(d.Labels); err != nil {
			return e, fmt.Errorf("its labels: %w", err)
		}
	}
	return e, nil
}

// encodeTags keeps the first of each tag, in order.
func encodeTags(tags []string) (string, error) {
	const few = 16 // tags, among which a search is quicker than a map
	if len(tags) == 0 {
		return "", nil
	}
	var seen map[string]bool
	if len(tags) > few {
		seen = make(map[string]bool, len(tags))
	}
	kept := make([]string, 0, len(tags))
	for _, tag := range tags {
		if seen == nil && !slices.Contains(kept, tag) || seen != nil && !seen[tag] {
			kept = append(kept, tag)
		}
		if seen != nil {
			seen[tag] = true
		}
	}
	return value.Encode(kept)
}
