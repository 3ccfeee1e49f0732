package relative

import (
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/schema"
)

// MapRefs returns a copy of an operation's operands with each reference replaced, as
// [schema.Type.WalkRefs] does for the fields, of the type t, that they change.
func MapRefs(op string, t *schema.Type, operands map[string]any, f func(schema.Occurrence) any) map[string]any {
	if !t.HasRefs() {
		return operands
	}
	mapped, _ := mapRefs(op, t, operands, f).(map[string]any)
	return mapped
}

func mapRefs(op string, t *schema.Type, operand any, f func(schema.Occurrence) any) any {
	if !t.HasRefs() {
		return operand
	}
	walk := func(t *schema.Type, v any) any { v, _ = t.WalkRefs(v, f); return v }
	counts, keyType := op == Multiply || op == Add, t.Key
	if t.By != "" {
		keyType = t.Elem.Member(t.By)
	}
	nested, isNested := operand.(map[string]any)
	if isNested && (t.Base != schema.List || counts) {
		out := make(map[string]any, len(nested))
		for key, inner := range nested {
			member := t.Member(key)
			if t.Base == schema.List {
				member = t.Elem
			}
			out[key] = mapRefs(op, member, inner, f)
		}
		return mapKeys(keyType, out, f)
	} else if counts {
		return operand
	}
	entries := slices.Clone(Entries(operand))
	for i, entry := range entries {
		if _, isMap := entry.(map[string]any); !isMap && keyType != nil {
			entries[i] = walk(keyType, entry)
		} else {
			entries[i] = walk(t.Elem, entry)
		}
	}
	if _, isList := operand.([]any); !isList {
		return entries[0]
	}
	return entries
}

// mapKeys replaces the keys of a map if they are references, unless two would become one.
func mapKeys(t *schema.Type, m map[string]any, f func(schema.Occurrence) any) map[string]any {
	if !t.HasRefs() {
		return m
	}
	out := make(map[string]any, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		out[fmt.Sprint(f(schema.Occurrence{Value: key, Type: t, IsKey: true}))] = m[key]
	}
	if len(out) < len(m) {
		return m
	}
	return out
}
