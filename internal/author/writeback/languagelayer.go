package writeback

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A layer with only translation tables can have no list. What it says about the entries of one is joined to the record
// that has the list. An edit of such an entry in that layer starts as a copy of the list, and is moved to that record here.

// An itemSlot is one translation of an item.
type itemSlot struct {
	item string
	project.Slot
}

// lendEntries moves edits of translated list entries to the record that has the
// list, and notes in s.lent which layer's tables are to have them.
func (s *session) lendEntries(tx *itemreg.Tx) error {
	s.lent = map[itemSlot]string{}
	for _, layer := range s.project.On() {
		if l, _ := s.project.Layer(layer); len(l.Sources) > 0 {
			continue
		}
		want, err := tx.Preview()
		if err != nil {
			return nil //nolint:nilerr // the change is refused for that later, in the usual words
		}
		for _, e := range commit.Of(tx).Edits().Items {
			old, now := withHash(tx.Base(), e.Old), withHash(want, e.Now)
			if old == nil || now == nil {
				continue
			} else if def, moved := s.lend(layer, old, now, want.Schema().Kind(now.Kind()).Type()); moved {
				if err := tx.Put(itemreg.Definition(def)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// lend returns an item's definition without the lists that a layer has only in order to translate their entries.
func (s *session) lend(layer string, old, now *itemreg.Item, t *schema.Type) (def commit.Definition, moved bool) {
	def = commit.Definition(now.Definition())
	said, _ := def.In(layer)
	layers := layersOf(def)
	for field := range said.Fields {
		if member := t.Member(field); !member.HasTexts() || !hasEntries(said.Fields[field]) {
			continue
		}
		for _, below := range slices.Backward(layers[:slices.Index(layers, layer)]) {
			holder, _ := def.In(below)
			if holder.Fields[field] == nil {
				continue
			}
			was, _ := old.Field(value.JoinKey("", field))
			is, _ := now.Field(value.JoinKey("", field))
			if slots, ok := carryOver(holder.Fields, map[string]any{field: was}, map[string]any{field: is}, t); ok {
				for _, slot := range slots {
					s.lent[itemSlot{now.Name(), slot}] = layer
				}
				delete(said.Fields, field)
				def, moved = def.With(below, holder, nil).With(layer, said, nil), true
			}
			break
		}
	}
	return def, moved
}

// hasEntries reports whether a value is a list or has one inside it.
func hasEntries(v any) bool {
	members, _ := v.(map[string]any)
	_, has := v.([]any)
	for _, member := range members {
		has = has || hasEntries(member)
	}
	return has
}

// carryOver makes in some fields the changes that lie between two results, and returns those.
// It does nothing and reports false unless all are to translations of entries that the fields have.
func carryOver(fields, was, now map[string]any, t *schema.Type) (slots []project.Slot, ok bool) {
	before, after, own := translatedIn(was, t), translatedIn(now, t), translatedIn(fields, t)
	texts := map[project.Slot]any{}
	for field, text := range after {
		for _, lang := range value.SortedKeys(before[field].texts, text.texts) {
			if v := text.texts[lang]; v != before[field].texts[lang] {
				if own[field].texts == nil || !strings.Contains(anyEntry(field), "[]") {
					return nil, false
				}
				texts[project.Slot{Field: field, Lang: lang}] = v
			}
		}
	}
	apply := func(to map[string]translated, fields map[string]any) {
		for slot, v := range texts {
			if text := to[slot.Field]; text.texts != nil {
				if text.texts[slot.Lang] = v; v == nil {
					delete(text.texts, slot.Lang)
				}
				_ = text.path.Set(fields, text.texts) // it was there
			}
		}
	}
	if apply(before, was); value.JSON(was) != value.JSON(now) {
		return nil, false
	}
	apply(own, fields)
	for slot := range texts {
		slots = append(slots, slot)
	}
	return slots, true
}
