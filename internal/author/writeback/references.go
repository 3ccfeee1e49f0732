package writeback

import (
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// mapRefs returns a copy of v, of type t, in which spell has replaced each reference.
func mapRefs(v any, t *schema.Type, spell func(ref any, t *schema.Type) any) any {
	if t == nil || !t.HasRefs() {
		return v
	}
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, e := range v {
			list[i] = mapRefs(e, t.Elem, spell)
		}
		return list
	case map[string]any:
		m := make(map[string]any, len(v))
		for key, e := range v {
			m[textOf(mapRefs(key, t.Key, spell))] = mapRefs(e, memberType(t, key), spell)
		}
		return m
	case string, int64:
		if t.Base == schema.Ref {
			return spell(v, t)
		}
	}
	return v
}

// memberType returns the type of a member of a record or map, or nil.
func memberType(t *schema.Type, key string) *schema.Type {
	switch {
	case t == nil:
		return nil
	case t.Base == schema.Map:
		return t.Elem
	case t.Field(key) != nil:
		return t.Field(key).Type
	}
	return nil
}

// textOf returns text as it is, nothing for nil, and anything else as JSON.
func textOf(v any) string {
	if text, isText := v.(string); isText || v == nil {
		return text
	}
	return value.JSON(v)
}

// usesIDs returns the types of the references that fields give as numeric ids.
func usesIDs(fields map[string]any, t *schema.Type) map[*schema.Type]bool {
	ids := map[*schema.Type]bool{}
	mapRefs(fields, t, func(ref any, t *schema.Type) any {
		if _, isID := ref.(int64); isID {
			ids[t] = true
		}
		return ref
	})
	return ids
}

// spell returns fields with the references as other tools that read the files
// expect them: by the field that the target's source goes by, or without its prefix.
func (w *writer) spell(s *itemreg.Snapshot, fields map[string]any, t *schema.Type, ids map[*schema.Type]bool) map[string]any {
	if w.plain {
		return fields
	}
	return mapRefs(fields, t, func(ref any, t *schema.Type) any {
		name, _ := ref.(string)
		target, ok := s.Lookup(name)
		if !ok {
			return ref
		}
		if id, ok := target.ID(); ok && ids[t] {
			return id
		}
		rec := w.checkout.Find(target.Name())
		for _, old := range target.Redirects() {
			if rec == nil {
				rec = w.checkout.Find(old)
			}
		}
		if rec == nil || len(t.Kinds) == 0 {
			return ref
		}
		from := w.checkout.SourceOf(rec)
		for key, v := range target.Fields() {
			if from.RefBy != "" && strings.EqualFold(key, from.RefBy) {
				return v
			}
		}
		key := strings.TrimPrefix(name, from.Options.Prefix)
		if number, err := strconv.ParseInt(key, 10, 64); err == nil && key != name && textOf(number) == key {
			return number
		}
		return key
	}).(map[string]any)
}
