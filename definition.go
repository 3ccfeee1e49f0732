package itemreg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// A Definition is what an item itself says. Only Name is required.
type Definition struct {
	Name, Kind, Parent string
	Tags               []string
	// Labels holds display names by language tag, such as "en" or "pt-BR".
	Labels map[string]string
	// Fields holds nil, bools, numbers, strings, slices, and maps with string
	// keys. They come back as nil, bool, int64 (uint64 above that), float64,
	// string, []any and map[string]any.
	Fields map[string]any
	// Template makes this a parent for others that is not an item itself:
	// lookups do not find it, and it need not have the required fields.
	Template bool
}

// MarshalJSON writes the native record. A float stays a float: 1.0.
func (d Definition) MarshalJSON() ([]byte, error) {
	if _, err := value.Encode(d.Fields); err != nil {
		return nil, err
	}
	return append(d.appendJSON(nil, ""), '}'), nil
}

// appendJSON leaves the object open. hash is left out if it is empty.
func (d Definition) appendJSON(b []byte, hash string) []byte {
	b = value.AppendJSON(append(b, `{"name":`...), d.Name)
	member := func(key string, present bool, v any) {
		if present {
			b = value.AppendJSON(append(b, `,"`+key+`":`...), v)
		}
	}
	member("hash", hash != "", hash)
	member("kind", d.Kind != "", d.Kind)
	member("parent", d.Parent != "", d.Parent)
	member("template", d.Template, true)
	member("tags", len(d.Tags) > 0, d.Tags)
	member("labels", len(d.Labels) > 0, d.Labels)
	member("fields", len(d.Fields) > 0, d.Fields)
	return b
}

// UnmarshalJSON reads a native record, with 64-bit integers exact. An unknown
// or repeated key is an error; "hash" is ignored.
func (d *Definition) UnmarshalJSON(text []byte) error {
	v, err := value.ParseJSON(text)
	object, ok := v.(map[string]any)
	if err != nil || v == nil {
		return err
	} else if !ok {
		return fmt.Errorf("an item must be a JSON object, not %s", value.Describe(v))
	}
	var out Definition
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if err := out.set(key, object[key]); err != nil {
			return err
		}
	}
	*d = out
	return nil
}

func (d *Definition) set(key string, v any) error {
	ok := true
	switch key {
	case "hash":
	case "name":
		d.Name, ok = v.(string)
	case "kind":
		d.Kind, ok = v.(string)
	case "parent":
		d.Parent, ok = v.(string)
	case "template":
		d.Template, ok = v.(bool)
	case "fields":
		d.Fields, ok = v.(map[string]any)
	case "tags":
		list, isList := v.([]any)
		ok = isList
		for _, e := range list {
			tag, isText := e.(string)
			d.Tags, ok = append(d.Tags, tag), ok && isText
		}
	case "labels":
		labels, isMap := v.(map[string]any)
		d.Labels, ok = make(map[string]string, len(labels)), isMap
		for lang, e := range labels {
			label, isText := e.(string)
			d.Labels[lang], ok = label, ok && isText
		}
	default:
		known := []string{"name", "kind", "parent", "template", "tags", "labels", "fields"}
		return fmt.Errorf(`an item has no key %q: its own values go under "fields"%s`, key, suggest.Hint(suggest.Nearest(key, known)))
	}
	if !ok && v != nil {
		return fmt.Errorf("an item's %q has the wrong type", key)
	}
	return nil
}

// A draft is a definition, encoded, with the old names that lead to it.
type draft struct {
	said
	redirects []record.Name
}

// said is the comparable part of a draft.
type said struct {
	flags                record.Flags // Template or Retired
	name, kind, parent   string
	tags, labels, fields string
}

func (d *draft) isItem() bool { return d != nil && d.flags&record.Hidden == 0 }

// draftOf returns what the item of a record itself says.
func draftOf(rec record.Record) *draft {
	p := rec.Parts()
	if p.Own != nil {
		p.Kind, p.Tags, p.Fields = p.Own.Kind, p.Own.Tags, p.Own.Fields
	}
	return &draft{said{p.Flags & record.Hidden, p.Name, p.Kind, p.Parent.Text, p.Tags, p.Labels, p.Fields}, p.Redirects}
}

// encode checks and copies everything but the name.
func (d Definition) encode() (s said, err error) {
	s = said{name: d.Name, kind: d.Kind, parent: d.Parent}
	if d.Template {
		s.flags = record.Template
	}
	if _, err := value.Encode([]string{d.Kind, d.Parent}); err != nil {
		return s, errors.New("its kind or parent is not UTF-8 text")
	}
	if slices.ContainsFunc(d.Tags, func(tag string) bool { return strings.TrimSpace(tag) == "" }) {
		return s, errors.New("one of its tags is blank: remove it")
	}
	if s.tags, err = encodeTags(d.Tags); err != nil {
		return s, fmt.Errorf("its tags: %w", err)
	}
	if len(d.Labels) > 0 {
		if s.labels, err = value.Encode(d.Labels); err != nil {
			return s, fmt.Errorf("its labels: %w", err)
		}
	}
	if s.fields, err = value.Encode(d.Fields); err != nil {
		return s, err
	}
	if len(s.kind)+len(s.tags)+len(s.labels)+len(s.fields) > value.MaxSize {
		return s, value.TooLarge()
	}
	return s, nil
}

// encodeTags keeps the first of each tag, in order.
func encodeTags(tags []string) (string, error) {
	if len(tags) == 0 {
		return "", nil
	}
	seen := make(map[string]bool, min(len(tags), 8))
	return value.Encode(slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		repeated := seen[tag]
		seen[tag] = true
		return repeated
	}))
}

func (s said) definition(ref value.RefFunc) Definition {
	return Definition{
		Name: s.name, Kind: s.kind, Parent: s.parent, Template: s.flags&record.Template != 0,
		Tags: record.Texts(s.tags), Labels: decodeLabels(s.labels), Fields: decodeFields(s.fields, ref),
	}
}

func decodeLabels(encoded string) map[string]string {
	texts := record.Texts(encoded)
	if len(texts) == 0 {
		return nil
	}
	labels := make(map[string]string, len(texts)/2)
	for i := 0; i+1 < len(texts); i += 2 {
		labels[texts[i]] = texts[i+1]
	}
	return labels
}

// decodeFields never returns nil, so that a caller can add to the result.
func decodeFields(encoded string, ref value.RefFunc) map[string]any {
	v, _ := value.Decode(encoded, ref)
	if fields, ok := v.(map[string]any); ok {
		return fields
	}
	return map[string]any{}
}
