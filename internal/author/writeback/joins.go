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
	"github.com/itemreg/itemreg/internal/value"
)

// A join is a translation or tag table, indexed.
type join struct {
	*project.Joined
	byItem map[*source.Record][]*project.JoinedRow
	kinds  map[string]*project.JoinedRow // the last row for an item of each kind
	langs  map[string]bool               // that it has, or is to have
	fields map[string]bool               // the same, by [anyEntry]
}

// A joinedRow is what a job does to a row of a join.
type joinedRow struct {
	table   *join
	row     *project.JoinedRow // for a new row, the one that it follows, or nil
	isNew   bool
	removed bool
	foreign bool // it is a later layer's, and translates entries of the job's lists
	key     string
	slot    project.Slot // of a new row, as far as the table's rows have one
	cells   map[project.JoinedColumn]string
	trace   *trace // that the job leaves of it, or nil
	former  *trace // of the row that it brings back, or nil
}

func newJoin(joined *project.Joined) *join {
	t := &join{joined, map[*source.Record][]*project.JoinedRow{}, map[string]*project.JoinedRow{}, map[string]bool{}, map[string]bool{}}
	for _, col := range t.Columns {
		if t.langs[col.Lang] = true; t.FieldColumn == "" {
			t.fields[anyEntry(col.Field)] = true
		}
	}
	return t
}

func (w *writer) tables() []*join {
	if w.joins != nil {
		return w.joins
	}
	w.joins, w.joinsOf, w.places = []*join{}, map[*source.Record][]*join{}, map[wantedPlace]joinPlace{}
	w.joinsAt = map[source.Place][]*join{}
	for _, joined := range w.checkout.Joined() {
		t := newJoin(joined)
		for i := range t.Rows {
			row := &t.Rows[i]
			if t.byItem[row.Item] == nil {
				w.joinsOf[row.Item] = append(w.joinsOf[row.Item], t)
			}
			t.byItem[row.Item], t.kinds[w.checkout.KindOf(row.Item)] = append(t.byItem[row.Item], row), row
			if len(t.Columns) > 0 {
				t.note(t.Slot(row, t.Columns[0]))
			}
		}
		w.joins, w.joinsAt[t.Input.Place()] = append(w.joins, t), append(w.joinsAt[t.Input.Place()], t)
	}
	return w.joins
}

// note notes that the table has a slot's language and field, and reports whether that is news.
func (t *join) note(slot project.Slot) (isNew bool) {
	field := anyEntry(slot.Field)
	isNew = !t.langs[slot.Lang] || !t.fields[field]
	t.langs[slot.Lang], t.fields[field] = true, true
	return isNew
}

// joined returns the item's rows in all joins, and the new ones so far.
func (j *job) joined() []*joinedRow {
	if j.rows == nil {
		j.rows = []*joinedRow{}
		j.tables()
		for _, t := range j.joinsOf[j.item] {
			for _, row := range t.byItem[j.item] {
				j.rows = append(j.rows, &joinedRow{table: t, row: row, key: row.Key, foreign: !j.owns(t), cells: map[project.JoinedColumn]string{}})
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

// takes reports whether a join is a layer's, and for the job's item.
func (j *job) takes(t *join, layer string) bool {
	return t.Options.Layer == layer && (t.kinds[j.kind] != nil || t.Kind == j.kind && t.Kind != "" || t.Kind == "" && (len(t.Rows) == 0 || layer != ""))
}

func (j *job) addJoinedTag(tag string) bool {
	for _, joins := range [][]*join{j.formerJoins(), j.tables()} {
		for _, t := range joins {
			if cell, isListed := t.TextCell(tag); t.Tags && isListed && j.takes(t, j.layer) {
				j.addRow(t).cells[t.Columns[0]] = cell
				return true
			}
		}
	}
	return false
}

func (j *job) removeJoinedTags(gone []string) {
	for _, r := range j.joined() {
		if !r.table.Tags || r.isNew || r.foreign {
			continue
		}
		col := r.table.Columns[0]
		text := r.table.Text(r.row, col)
		separator := cmp.Or(r.table.Options.ListSeparator, source.ListSeparator(text))
		had := splitTags(text, separator)
		if kept := without(had, gone); len(kept) < len(had) {
			r.cells[col], r.removed = strings.Join(kept, separator), len(kept) == 0
		}
	}
}

// addRow adds a row after the item's others, and names the item as the join does others.
func (j *job) addRow(t *join) *joinedRow {
	r := &joinedRow{table: t, row: t.kinds[j.kind], isNew: true, key: j.def.Name, cells: map[project.JoinedColumn]string{}}
	if own := t.byItem[j.item]; len(own) > 0 {
		r.row = own[len(own)-1]
	}
	if r.row != nil && !j.plain && t.Input.Format != source.PO {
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
		r.removed = !r.foreign || j.edit.now == nil && j.item.In(r.table.Options.Layer) == nil
	}
	return j.writeRows()
}

// writeRows makes the job's changes to the joins, whose rows also follow a new name or id.
func (j *job) writeRows() error {
	if j.item != nil && j.def.Name != "" && j.mayBeKnownOtherwise() {
		for _, r := range j.joined() {
			if !r.isNew && !r.foreign {
				r.key = j.keyLike(r.row)
			}
		}
	}
	j.bringBlanksBack()
	var errs []error
	flat := map[*join][]*joinedRow{} // the texts of an item share one member
	var flatTables []*join
	j.inJoin = true
	defer func() { j.inJoin = false }()
	for _, r := range j.rows {
		if !r.isNew {
			j.traceJoined(r)
		}
		switch {
		case !r.isNew && !r.removed && len(r.cells) == 0 && r.key == r.row.Key:
		case (isLocked(r.table.Input) || j.isPassedOver(r.table.Input)) && !r.isNew && !r.removed && len(r.cells) == 0 && j.old.Name != j.def.Name:
			j.leave(r.row.Record) // the old name still leads to the item
		case r.table.Input.Format == source.PO:
			errs = append(errs, j.writeEntry(r))
		case r.table.Flat:
			if flat[r.table] = append(flat[r.table], r); len(flat[r.table]) == 1 {
				flatTables = append(flatTables, r.table)
			}
		default:
			errs = append(errs, j.writeRow(r))
		}
	}
	for _, t := range flatTables {
		errs = append(errs, j.writeFlat(t, flat[t]))
	}
	return errors.Join(errs...)
}

// mayBeKnownOtherwise reports whether the job changes something that a join can name the item by.
func (j *job) mayBeKnownOtherwise() bool {
	refBy, k := j.checkout.SourceOf(j.item.Input).RefBy, j.want.Schema().Kind(j.kind)
	return j.old.Name != j.def.Name || slices.ContainsFunc(value.SortedKeys(j.old.Fields, j.def.Fields), func(field string) bool {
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
	text, err := j.record(t.Input, t.Options, rec, r.isNew)
	if err != nil {
		return err
	} else if r.removed || r.isLeftEmpty(text) {
		if r.trace != nil {
			r.trace.Row = traceOfRow(text, t.leavesOut)
		}
		return text.remove()
	} else if r.isNew {
		bringBack(text, r.former, t.leavesOut)
	}
	if r.isNew && t.FieldColumn != "" {
		now.parts[t.FieldColumn] = source.FieldWord(r.slot.Field)
	}
	if code, _ := t.LangCell(r.slot.Lang); r.isNew && t.LangColumn != "" {
		now.parts[t.LangColumn] = code
		if number, err := strconv.ParseInt(code, 10, 64); err == nil && textOf(number) == code {
			now.parts[t.LangColumn] = number
		}
	}
	for col, cell := range r.cells {
		if old := text.part(col.Name); old != nil && was.parts[col.Name] == nil {
			was.parts[col.Name], now.parts[col.Name] = old, old
		}
		var v any = cell
		if col.Member != "" {
			v = withMember(now.parts[col.Name], col.Member, cell)
		}
		if now.parts[col.Name] = v; v == "" || isEmpty(v) {
			delete(now.parts, col.Name)
		}
	}
	return text.write(was, now, nil)
}

// isLeftEmpty reports whether a row for one field is to say no more than which that is. It would outlast the field, or its entry of a list.
func (r *joinedRow) isLeftEmpty(text record) bool {
	t := r.table
	if r.isNew || t.FieldColumn == "" || len(r.cells) == 0 {
		return false
	}
	left := 0
	switch text := text.(type) {
	case *row:
		for col := range text.Parsed.Width {
			left += count(text.text(col) != "")
		}
	case *entry:
		left = len(text.node.Members) + count(text.keyed)
	default:
		return false
	}
	for col, cell := range r.cells {
		if cell != "" || col.Member != "" {
			return false
		}
		left -= count(text.part(col.Name) != nil)
	}
	return left == count(text.part(t.FieldColumn) != nil)+count(t.LangColumn != "")+1 // one more names the item
}

// withMember returns a copy of a map, which may be nil, with a text under a key, or for "" nothing.
func withMember(v any, key, text string) map[string]any {
	m, _ := v.(map[string]any)
	m = maps.Collect(maps.All(m))
	if m[key] = text; text == "" {
		delete(m, key)
	}
	return m
}
