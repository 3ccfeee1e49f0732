package writeback

import (
	"cmp"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// writeFlat makes the changes to an item's rows in a map from items to their texts.
func (j *job) writeFlat(t *join, rows []*joinedRow) error {
	var rec *source.Record
	if len(t.Records) > 0 {
		rec = t.Records[len(t.Records)-1]
	}
	col, byKey := t.Columns[0], map[string][]*joinedRow{} // a file may name the item in two ways
	var keys []string
	for _, r := range rows {
		var key string
		if own := t.byItem[j.item]; !r.isNew {
			key = r.row.Key
		} else if len(own) > 0 {
			key = own[0].Key
		}
		if byKey[key] == nil {
			keys = append(keys, key)
		}
		byKey[key] = append(byKey[key], r)
	}
	for _, key := range keys {
		first := byKey[key][0]
		if first.row != nil {
			rec = first.row.Record
		}
		text, err := j.record(t.Input, t.Options, rec, false)
		if err != nil {
			return err
		}
		items := text.(*entry).node
		if key == "" {
			var last *patch.Node
			if len(items.Members) > 0 {
				last = items.Members[len(items.Members)-1]
			}
			items.Add(last, first.key, flatValue(nil, col, byKey[key]), last)
			continue
		}
		m := items.Member(key)
		if m == nil {
			return patch.ErrLayout
		}
		now := flatValue(m.Value(), col, byKey[key])
		if now == nil && m.Value() != nil || first.removed && m.Value() == nil {
			m.Remove()
			continue
		} else if !first.isNew && first.key != key {
			m.Rename(first.key)
		}
		m.Change(m.Value(), now)
	}
	return nil
}

// flatValue returns what stands for an item after the changes to its rows: nil, its one text, or a map of them.
func flatValue(old any, col project.JoinedColumn, rows []*joinedRow) any {
	plain := source.FieldWord(col.Field)
	texts, isMap := old.(map[string]any)
	if !isMap {
		texts = withMember(nil, plain, textOf(old))
	}
	for _, r := range rows {
		member := source.FieldWord(r.slot.Field)
		if !r.isNew {
			member = cmp.Or(r.row.Member, plain)
		}
		if text, changed := r.cells[col]; r.removed {
			texts = withMember(texts, member, "")
		} else if changed {
			texts = withMember(texts, member, text)
		}
	}
	switch {
	case len(texts) == 0 && old == "" && !rows[0].removed:
		return old
	case len(texts) == 0:
		return nil
	case len(texts) == 1 && !isMap && texts[plain] != nil:
		return texts[plain]
	}
	return texts
}
