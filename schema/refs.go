package schema

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/itemreg/itemreg/internal/value"
)

// MapRefs returns a copy of fields with each reference replaced by what f
// returns for it. The calls come in no fixed order. Nulls and values that don't
// have their declared shape are left alone, and parts that can hold no
// reference are shared with fields.
//
// Where references are the keys of a map, an integer result is taken for a hash
// and written as its 0x text. If two keys would become one, that map keeps its
// old keys, so that no entry is lost and [Kind.Conform] can report the clash.
func (k *Kind) MapRefs(fields map[string]any, f func(v any) any) map[string]any {
	if !k.Type().HasRefs() {
		return maps.Clone(fields)
	}
	out, _ := mapRefs(k.record, fields, f).(map[string]any)
	return out
}

func mapRefs(t *Type, v any, f func(any) any) any {
	if !t.hasRefs {
		return v
	}
	switch in := v.(type) {
	case string, int64, uint64, value.Ref:
		if t.Base == Ref {
			return f(v)
		}
	case float64:
		if id := whole(v); t.Base == Ref && id != nil {
			return f(id)
		}
	case []any:
		if t.Base == List {
			out := make([]any, len(in))
			for i, elem := range in {
				out[i] = mapRefs(t.Elem, elem, f)
			}
			return out
		}
	case map[string]any:
		out := maps.Clone(in)
		for key, elem := range in {
			if field := t.Field(key); field != nil {
				out[key] = mapRefs(field.Type, elem, f)
			} else if t.Base == Map {
				out[key] = mapRefs(t.Elem, elem, f)
			}
		}
		if t.Base == Map && t.Key.Base == Ref {
			return mapKeys(out, f)
		}
		return out
	}
	return v
}

func mapKeys(in map[string]any, f func(any) any) map[string]any {
	out := make(map[string]any, len(in))
	for key, v := range in {
		out[keyText(f(key))] = v
	}
	if len(out) < len(in) {
		return in
	}
	return out
}

// keyText returns a reference as the key of a map.
func keyText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case value.Ref:
		return cmp.Or(v.Name, v.Hash.Hex())
	case int64:
		return keyText(uint64(v))
	case uint64:
		return fmt.Sprintf("0x%016x", v)
	}
	return fmt.Sprint(v)
}
