package writeback

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
)

// A join is a translation or tag table, indexed.
type join struct {
	*project.Joined
	byItem map[*source.Record][]*project.JoinedRow
	kinds  map[string]*project.JoinedRow // the last row for an item of each kind
	langs  map[string]bool
}

// A joinedRow is what a job does to a row of a join.
type joinedRow struct {
	table   *join
	row     *project.JoinedRow // for a new row, the one that it follows, or nil
	isNew   bool
	removed bool
	key     string
	cells   map[string]string // by column
}

func (w *writer) tables() []*join {
	if w.joins != nil {
		return w.joins
	}
	w.joins = []*join{}
	for _, joined := range w.checkout.Joined() {
		t := &join{joined, map[*source.Record][]*project.JoinedRow{}, map[string]*project.JoinedRow{}, map[string]bool{joined.Lang: true}}
		for i := range t.Rows {
			row := &t.Rows[i]
			t.byItem[row.Item], t.kinds[w.checkout.KindOf(row.Item)], t.langs[row.Lang] = append(t.byItem[row.Item], row), row, true
		}
		w.joins = append(w.joins, t)
	}
	return w.joins
}

// joined returns the item's rows in all joins, and the new ones so far.
func (j *job) joined() []*joinedRow {
	if j.rows == nil {
		j.rows = []*joinedRow{}
		for _, t := range j.tables() {
			if !j.owns(t) {
				continue
			}
			for _, row := range t.byItem[j.item] {
				j.rows = append(j.rows, &joinedRow{table: t, row: row, key: row.Key, cells: map[string]string{}})
			}
		}
	}
	return j.rows
}

// owns reports whether what a join says about the item counts as said by the job's record.
// A table that comes before the layer which adds an item adds to that layer's record.
func (j *job) owns(t *join) bool {
	layer := t.Options.Layer
	return layer == j.layer || !j.over && j.item != nil && j.item.Replaced() == nil && j.item.In(layer) == nil
}

// changeJoinedLabel changes a label, or with "" removes it, and reports whether a join has a place for it.
func (j *job) changeJoinedLabel(lang, text string) (found bool) {
	for _, r := range j.joined() {
		switch t := r.table; {
		case t.Tags || r.isNew:
		case t.Columns[lang] != "" && (j.rec == nil || j.rec.Input.Format.ReadOnly() || j.isJoined(lang)):
			r.cells[t.Columns[lang]], found = text, true
		case t.Columns == nil && r.row.Lang == lang && (r.row.Text != "" || j.old.Labels[lang] == "" && !found):
			r.cells[t.Text], _ = t.TextCell(text)
			r.removed, found = text == "", true
		}
	}
	return found
}

func (j *job) isJoined(lang string) bool {
	if j.stacked == nil {
		return false
	}
	_, joined := j.checkout.PlaceOfLabel(j.stacked, lang)
	return joined
}

// takes reports whether a join is for the job's item.
func (j *job) takes(t *join) bool {
	return t.Options.Layer == j.layer && (t.kinds[j.kind] != nil || t.Kind == j.kind && t.Kind != "" || t.Kind == "" && (len(t.Rows) == 0 || j.layer != ""))
}

// addJoinedLabel adds a label to a join that has its language or, unless known, to any that can take it.
func (j *job) addJoinedLabel(lang, text string, known bool) bool {
	for _, t := range j.tables() {
		code, isListed := t.LangCell(lang)
		switch {
		case t.Tags || !j.takes(t):
		case t.Columns[lang] != "":
			i := slices.IndexFunc(j.joined(), func(r *joinedRow) bool { return r.table == t })
			if i < 0 {
				i = len(j.rows)
				j.addRow(t)
			}
			j.rows[i].cells[t.Columns[lang]] = text
			return true
		case t.Columns == nil && t.Lang == lang:
			j.addRow(t).cells[t.Text] = text
			return true
		case t.LangColumn != "" && isListed && (t.langs[lang] || !known):
			r := j.addRow(t)
			r.cells[t.Text], r.cells[t.LangColumn] = text, code
			return true
		}
	}
	return false
}

func (j *job) addJoinedTag(tag string) bool {
	for _, t := range j.tables() {
		if cell, isListed := t.TextCell(tag); t.Tags && isListed && j.takes(t) {
			j.addRow(t).cells[t.Text] = cell
			return true
		}
	}
	return false
}

func (j *job) removeJoinedTags(gone []string) {
	for _, r := range j.joined() {
		if !r.table.Tags || r.isNew {
			continue
		}
		separator := cmp.Or(r.table.Options.ListSeparator, source.ListSeparator(r.row.Text))
		had := splitTags(r.row.Text, separator)
		if kept := without(had, gone); len(kept) < len(had) {
			r.cells[r.table.Text], r.removed = strings.Join(kept, separator), len(kept) == 0
		}
	}
}

// addRow adds a row after the item's others, and names the item as the join does others.
func (j *job) addRow(t *join) *joinedRow {
	r := &joinedRow{table: t, row: t.kinds[j.kind], isNew: true, key: j.def.Name, cells: map[string]string{}}
	if own := t.byItem[j.item]; len(own) > 0 {
		r.row = own[len(own)-1]
	}
	if r.row != nil && !j.plain {
		r.key = j.keyLike(r.row)
	}
	j.rows = append(j.joined(), r)
	return r
}

// keyLike returns what names the job's item in the way that a row names its own.
func (j *job) keyLike(row *project.JoinedRow) string {
	from := j.checkout.SourceOf(firstOf(row.Item).Input)
	switch {
	case strings.EqualFold(row.Key, row.Item.Name):
		return j.def.Name
	case strings.EqualFold(from.Options.Prefix+row.Key, row.Item.Name):
		if j.item != nil {
			return strings.TrimPrefix(j.def.Name, j.checkout.SourceOf(firstOf(j.item).Input).Options.Prefix)
		}
		return strings.TrimPrefix(j.def.Name, j.options.Prefix)
	}
	fields, own := row.Item.Fields(), j.def.Fields
	if j.over {
		own = j.edit.now.Fields()
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		k := j.want.Schema().Kind(j.kind)
		if (strings.EqualFold(field, from.RefBy) || k != nil && k.ID == field) && textOf(fields[field]) == row.Key && own[field] != nil {
			return textOf(own[field])
		}
	}
	return j.def.Name
}

func (j *job) removeRows() error {
	for _, r := range j.joined() {
		r.removed = true
	}
	return j.writeRows()
}

// writeRows makes the job's changes to the joins, whose rows also follow a new name or id.
func (j *job) writeRows() error {
	if j.item != nil && j.def.Name != "" && j.mayBeKnownOtherwise() {
		for _, r := range j.joined() {
			if !r.isNew {
				r.key = j.keyLike(r.row)
			}
		}
	}
	var errs []error
	for _, r := range j.rows {
		if r.isNew || r.removed || len(r.cells) > 0 || r.key != r.row.Key {
			errs = append(errs, j.writeRow(r))
		}
	}
	return errors.Join(errs...)
}

// mayBeKnownOtherwise reports whether the job changes something that a join can name the item by.
func (j *job) mayBeKnownOtherwise() bool {
	refBy, k := j.checkout.SourceOf(j.item.Input).RefBy, j.want.Schema().Kind(j.kind)
	return j.old.Name != j.def.Name || slices.ContainsFunc(keysOf(j.old.Fields, j.def.Fields), func(field string) bool {
		return (strings.EqualFold(field, refBy) || k != nil && k.ID == field) && textOf(j.old.Fields[field]) != textOf(j.def.Fields[field])
	})
}

func (j *job) writeRow(r *joinedRow) error {
	t := r.table
	var rec *source.Record
	was, now := newContent(""), newContent(r.key)
	if r.row != nil {
		rec = r.row.Record
	}
	if !r.isNew {
		was.key = r.row.Key
	}
	if isLocked(t.Input) && !r.isNew && !r.removed && len(r.cells) == 0 && j.old.Name != j.def.Name {
		j.leave(rec)
		return nil // the old name still leads to the item
	}
	text, err := j.record(t.Input, t.Options, rec, r.isNew && !t.Flat)
	switch {
	case err != nil:
		return err
	case t.Flat:
		return text.(*entry).writeFlat(was.key, r)
	case r.removed:
		return text.remove()
	}
	for column, cell := range r.cells {
		if old := text.part(column); old != nil {
			was.parts[column] = old
		}
		if number, err := strconv.ParseInt(cell, 10, 64); err == nil && column == t.LangColumn && textOf(number) == cell {
			now.parts[column] = number
		} else if cell != "" {
			now.parts[column] = cell
		}
	}
	return text.write(was, now, nil)
}
