// Package inherit lays what an item says over what it inherits, as the types of its fields ask.
package inherit

import (
	"maps"

	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Merge lays the fields of an item over those that it inherits. Maps merge, and so do the
// entries with one key in a list that has [schema.Type.By]. Other values replace, as does a union of
// another case. Neither map is changed. t may be nil, and o serves to compare keys.
func Merge(t *schema.Type, inherited, own map[string]any, o schema.ConformOptions) map[string]any {
	if t == nil {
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
		switch over := v.(type) {
		case map[string]any:
			inner := narrowed.Member(key)
			if under, ok := inherited[key].(map[string]any); ok {
				out[key] = Merge(inner, under, over, o)
			} else if plain, ok := inherited[key].(string); ok && inner != nil && inner.Format == schema.Text {
				out[key] = value.Merge(map[string]any{language.Default: plain}, over)
			}
		case []any:
			inner := narrowed.Member(key)
			if under, ok := inherited[key].([]any); ok && inner != nil && inner.By != "" {
				out[key] = Append(inner, under, over, o)
			}
		}
	}
	return out
}

// Append returns a list of the type, which may be nil, with more entries. With [schema.Type.By], one whose key
// the list has is merged into that entry. Flags that the list has are left out. Neither list is changed.
func Append(t *schema.Type, list, more []any, o schema.ConformOptions) []any {
	if t == nil || t.By == "" && t.Format != schema.Flags {
		return append(append(make([]any, 0, len(list)+len(more)), list...), more...)
	}
	out, at := append([]any{}, list...), make(map[string]int, len(list))
	for i, entry := range list {
		at[Identity(t, entry, o)] = i
	}
	for _, entry := range more {
		id := Identity(t, entry, o)
		i, known := at[id]
		if !known {
			out = append(out, entry)
			continue
		}
		under, _ := out[i].(map[string]any)
		if over, ok := entry.(map[string]any); ok && t.By != "" {
			out[i] = Merge(t.Elem, under, over, o)
			delete(at, id) // so that a key which more has twice is reported
		}
	}
	return out
}

// Identity returns text that is equal for two entries of a list if they mean the same, however each
// is spelt. With [schema.Type.By] only their keys count, and a key alone stands for its entry. t may be nil.
func Identity(t *schema.Type, entry any, o schema.ConformOptions) string {
	var of *schema.Type
	if t != nil && t.Base == schema.List {
		if of = t.Elem; t.By != "" {
			if m, ok := entry.(map[string]any); ok {
				entry = m[t.By]
			}
			of = of.Member(t.By)
		}
	}
	if entry = value.WholeWherever(entry); of != nil && entry != nil {
		entry, _ = of.Conform(entry, schema.ConformOptions{Resolve: o.Resolve}) // a faulty entry is reported where it is stored
	}
	id, _ := value.Encode(entry) // what is too large for that, no item can hold
	return id
}
