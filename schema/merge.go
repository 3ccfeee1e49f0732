package schema

import (
	"errors"
	"maps"

	"github.com/itemreg/itemreg/internal/value"
)

// Merge lays the fields of an item over those that it inherits. Maps merge, and so do the
// entries with one key in a list that has [Type.By]. Other values replace, as does a union of
// another case. Neither map is changed. t may be nil, and o serves to compare keys.
func (t *Type) Merge(inherited, own map[string]any, o ConformOptions) map[string]any {
	if t == nil || t.reaches&(reachesMerge|reachesText) == 0 {
		return value.Merge(inherited, own)
	}
	if _, tagged := own[t.Tag]; tagged && t.For(inherited) != t && t.For(inherited) != t.For(own) {
		return maps.Clone(own)
	}
	out := make(map[string]any, len(inherited)+len(own))
	maps.Copy(out, inherited)
	maps.Copy(out, own)
	narrowed := t.For(out)
	for key, v := range own {
		switch inner := narrowed.Member(key); over := v.(type) {
		case map[string]any:
			if under, ok := inherited[key].(map[string]any); ok {
				out[key] = inner.Merge(under, over, o)
			} else if plain, ok := inherited[key].(string); ok && inner != nil && inner.Format == Text {
				out[key] = value.Merge(map[string]any{PlainTextLanguage: plain}, over)
			}
		case []any:
			if under, ok := inherited[key].([]any); ok && inner != nil && inner.By != "" {
				out[key] = inner.Append(under, over, o)
			}
		}
	}
	return out
}

// Member returns the type of what a record or a map has under a key, or nil if that is not declared. t may be nil.
func (t *Type) Member(key string) *Type {
	if f := t.Field(key); f != nil {
		return f.Type
	} else if t != nil && t.Base == Map {
		return t.Elem
	}
	return nil
}

// Append returns a list of the type, which may be nil, with more entries. With [Type.By], one whose key
// the list has is merged into that entry. Flags that the list has are left out. Neither list is changed.
func (t *Type) Append(list, more []any, o ConformOptions) []any {
	if t == nil || t.By == "" && t.Format != Flags {
		return append(append(make([]any, 0, len(list)+len(more)), list...), more...)
	}
	out, at := append([]any{}, list...), make(map[string]int, len(list))
	for i, entry := range list {
		at[t.Identity(entry, o)] = i
	}
	for _, entry := range more {
		id := t.Identity(entry, o)
		i, known := at[id]
		if !known {
			out = append(out, entry)
			continue
		}
		under, _ := out[i].(map[string]any)
		if over, ok := entry.(map[string]any); ok && t.By != "" {
			out[i] = t.Elem.Merge(under, over, o)
			delete(at, id) // so that a key which more has twice is reported
		}
	}
	return out
}

// Identity returns text that is equal for two entries of a list if they mean the same, however each
// is spelt. With [Type.By] only their keys count, and a key alone stands for its entry. t may be nil.
func (t *Type) Identity(entry any, o ConformOptions) string {
	var of *Type
	if t != nil && t.Base == List {
		if of = t.Elem; t.By != "" {
			if m, ok := entry.(map[string]any); ok {
				entry = m[t.By]
			}
			of = of.Member(t.By)
		}
	}
	if entry = wholeWherever(entry); of != nil && entry != nil {
		c := checker{ConformOptions: ConformOptions{Resolve: o.Resolve}, kind: &Kind{}}
		entry = c.value(of, entry)
	}
	id, _ := value.Encode(entry) // what is too large for that, no item can hold
	return id
}

// wholeWherever returns a copy of a value in which 3.0 is 3.
func wholeWherever(v any) any {
	switch v := v.(type) {
	case []any:
		out := make([]any, len(v))
		for i, entry := range v {
			out[i] = wholeWherever(entry)
		}
		return out
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, entry := range v {
			out[key] = wholeWherever(entry)
		}
		return out
	}
	if n := whole(v); n != nil {
		return n
	}
	return v
}

// by reads the rest of "by(field)".
func (s *scanner) by(t *Type) error {
	names, err := s.choices()
	if err != nil {
		return err
	} else if t.Base != List || t.Format != "" || t.By != "" || len(names) > 1 {
		return errors.New("by gives a list of records one key, as in list<drop> by(item)")
	}
	t.By, s.version, s.lists = names[0], 2, append(s.lists, keyedList{t, s.at})
	return nil
}

// A keyedList is a list with [Type.By], and where it is declared.
type keyedList struct {
	*Type
	at place
}

// checkKeyed checks the keys of lists, once all records are complete.
func (p *parser) checkKeyed() {
	for _, list := range p.lists {
		switch elem, f := list.Elem, list.Elem.Field(list.By); {
		case elem.Base == Any || elem.Base == Map && elem.Key.Base == String:
		case elem.Base != Record:
			p.failf(list.at, "by(%s) names a field of the entries, and %s has none: make them records", list.By, elem)
		case f == nil:
			p.fail(list.at, unknown("field", list.By, elem.fieldNames(), ""))
		case f.Default != nil || f.Type.Base == List || f.Type.Base == Map || f.Type.Base == Record:
			p.failf(list.at, "the key %s is a single value with no default: choose another, or change its declaration", list.By)
		}
	}
}

// keys checks that each of a list's conformed entries has a key of its own.
func (c *checker) keys(t *Type, list []any) {
	seen := make(map[string]bool, len(list))
	for i, entry := range list {
		m, isMap := entry.(map[string]any)
		first, key := len(c.problems), m[t.By]
		id, _ := value.Encode(wholeWherever(key))
		switch f := t.Elem.Field(t.By); {
		case key == nil && (f == nil || isMap && (!f.Required || c.Partial)):
			c.failf("", "a value is required, since the list is merged by it")
		case key != nil && seen[id]:
			c.failf("", "an earlier entry has this key too: make one of the two")
		}
		seen[id] = true
		c.locate(first, value.Step{Key: t.By, Index: -1})
		c.locate(first, value.Step{Index: i})
	}
}
