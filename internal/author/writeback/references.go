package writeback

import (
	"maps"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// textOf returns text as it is, nothing for nil, and anything else as JSON.
func textOf(v any) string {
	if text, isText := v.(string); isText || v == nil {
		return text
	}
	return value.JSON(v)
}

// usesIDs returns the types of the references that a record gives as numeric ids.
func usesIDs(said commit.Definition, t *schema.Type) map[*schema.Type]bool {
	ids := map[*schema.Type]bool{}
	note := func(ref schema.Occurrence) any {
		if _, isID := ref.Value.(int64); isID {
			ids[ref.Type] = true
		}
		return ref.Value
	}
	t.WalkRefs(said.Fields, note)
	for op, operands := range said.Relative {
		relative.MapRefs(op, t, operands, note)
	}
	return ids
}

// spellChanges is [writer.spell] for relative changes.
func (w *writer) spellChanges(s *itemreg.Snapshot, changes map[string]map[string]any, t *schema.Type, ids map[*schema.Type]bool) map[string]map[string]any {
	if w.plain {
		return changes
	}
	spelt := maps.Clone(changes)
	for op, operands := range changes {
		spelt[op] = relative.MapRefs(op, t, operands, func(ref schema.Occurrence) any { return w.spellOne(s, ref.Value, ref.Type, ids) })
	}
	return spelt
}

// spell returns fields with the references as other tools that read the files
// expect them: by the field that the target's source goes by, or without its prefix.
func (w *writer) spell(s *itemreg.Snapshot, fields map[string]any, t *schema.Type, ids map[*schema.Type]bool) map[string]any {
	if w.plain {
		return fields
	}
	spelt, _ := t.WalkRefs(fields, func(ref schema.Occurrence) any {
		v := w.spellOne(s, ref.Value, ref.Type, ids)
		if ref.IsKey {
			return textOf(v)
		}
		return v
	})
	return spelt.(map[string]any)
}

func (w *writer) spellOne(s *itemreg.Snapshot, ref any, t *schema.Type, ids map[*schema.Type]bool) any {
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
	from := w.checkout.SourceOf(firstOf(rec).Input)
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
}
