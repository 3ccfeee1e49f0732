package writeback

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/lookup"
)

// A trace is what a revert needs to write a record anew, or a row of a join, when its old text
// no longer fits: where it stood, and what it had that the registry's history does not.
type trace struct {
	Sheet string `msgpack:"s,omitempty"`
	Item  string `msgpack:"i"`
	Layer string `msgpack:"l,omitempty"`

	// What a row of a join has lost. A record has none of these.
	Tags  []string    `msgpack:"t,omitempty"`
	Texts [][2]string `msgpack:"x,omitempty"` // the field and language of each
	// IsBlank says that the row gave nothing, as with a fuzzy entry. Texts then has what it was for.
	IsBlank bool `msgpack:"b,omitempty"`

	Row   *rowTrace   `msgpack:"r,omitempty"` // if a row of a table was removed
	Entry *entryTrace `msgpack:"e,omitempty"` // if it is an entry of a PO file

	IsPlace bool `msgpack:"p,omitempty"` // there was no room for more than its sheet and item

	file   string
	isBack bool // a new row has taken over Row
}

func (t *trace) hasText(slot project.Slot) bool {
	return slices.ContainsFunc(t.Texts, func(text [2]string) bool { return folded(project.Slot{Field: text[0], Lang: text[1]}) == folded(slot) })
}

func (t *trace) place() source.Place { return source.Place{File: t.file, Sheet: t.Sheet} }

// leaveTrace notes that the job takes something out of an input.
func (j *job) leaveTrace(in *source.Input, t *trace) *trace {
	t.Sheet, t.Item, t.Layer = in.Sheet, j.edit.name(), cmp.Or(t.Layer, j.layer)
	j.traces[in.File] = append(j.traces[in.File], t)
	return t
}

// traceJoined leaves the trace of an old row of a join, if it loses something.
func (j *job) traceJoined(r *joinedRow) {
	if !r.removed && len(r.cells) == 0 {
		return
	}
	t, lost := r.table, trace{IsBlank: true}
	add := func(col project.JoinedColumn) {
		slot := t.Slot(r.row, col)
		lost.Texts = append(lost.Texts, [2]string{slot.Field, slot.Lang})
	}
	for _, col := range t.Columns {
		was := t.Text(r.row, col)
		lost.IsBlank = lost.IsBlank && was == ""
		switch now, changed := r.cells[col]; {
		case was == "" || !changed && !r.removed:
		case t.Tags:
			lost.Tags = append(lost.Tags, splitTags(was, t.Options.ListSeparator)...)
		case now == "" || t.Input.Format == source.PO:
			add(col)
		}
	}
	if lost.IsBlank && len(t.Columns) > 0 && (r.removed || r.row.Fuzzy) {
		add(t.Columns[0])
	}
	if r.foreign {
		lost.Layer = t.Options.Layer
	}
	if lost.Tags != nil || lost.Texts != nil {
		r.trace = j.leaveTrace(t.Input, &lost)
	}
}

// onlyPlaces returns traces that say no more than where each item had something.
func onlyPlaces(traces []*trace) (places []*trace) {
	for i, t := range traces {
		if i == 0 || t.Item != traces[i-1].Item || t.Sheet != traces[i-1].Sheet {
			places = append(places, &trace{Sheet: t.Sheet, Item: t.Item, IsPlace: true})
		}
	}
	return places
}

// tracesByItem returns the traces of a change by the names that their items have today.
func tracesByItem(change map[string]undo, today *itemreg.Snapshot) map[string][]*trace {
	byItem := map[string][]*trace{}
	for _, path := range slices.Sorted(maps.Keys(change)) {
		for _, t := range change[path].Traces {
			name := t.Item
			if it := lookup.Any(today, name); it != nil {
				name = it.Name()
			}
			t.file, t.isBack, byItem[name] = path, false, append(byItem[name], t)
		}
	}
	return byItem
}

// formerly returns, in a revert, the first trace of the job's item and layer that passes a test, or nil.
func (j *job) formerly(pass func(*trace) bool) *trace {
	for _, t := range j.cameFrom[j.edit.name()] {
		if t.Layer == j.layer && pass(t) {
			return t
		}
	}
	return nil
}

func (j *job) formerRecord() *trace {
	return j.formerly(func(t *trace) bool { return t.Tags == nil && t.Texts == nil && !t.IsPlace })
}

func (j *job) formerText(slot project.Slot) *trace {
	return j.formerly(func(t *trace) bool { return !t.IsBlank && t.hasText(slot) })
}

// wasInRecord reports whether a revert knows that the job's record had something, since no trace of a join has it.
func (j *job) wasInRecord(has func(*trace) bool) bool {
	hasRecord := j.rec != nil && !j.rec.Input.Format.ReadOnly() || j.formerRecord() != nil
	return j.isTraced && !j.plain && hasRecord && !slices.ContainsFunc(j.cameFrom[j.edit.name()], func(t *trace) bool { return t.IsPlace || !t.IsBlank && has(t) })
}

// formerJoins returns, in a revert, the joins out of which the item's rows were taken.
func (j *job) formerJoins() (joins []*join) {
	for _, t := range j.cameFrom[j.edit.name()] {
		joins = append(joins, j.joinsOfTrace(t)...)
	}
	return slices.Compact(joins)
}

// joinsOfTrace returns the joins that read the place of a trace, which may be nil.
func (j *job) joinsOfTrace(t *trace) []*join {
	if t == nil {
		return nil
	}
	j.tables()
	return j.joinsAt[t.place()]
}

// bringTextBack writes a translation into the join that a reverted change took it from, and reports whether it did.
func (j *job) bringTextBack(slot project.Slot, text string) bool {
	if j.plain || j.lent[itemSlot{j.def.Name, slot}] != "" {
		return false
	}
	former := j.formerText(slot)
	for _, t := range j.joinsOfTrace(former) {
		cell, isListed := t.TextCell(text)
		if _, isNew, ok := t.ColumnFor(slot); t.Tags || !ok || isNew || !isListed {
			continue
		}
		if i := slices.IndexFunc(j.cellsFor(slot), func(c joinedCell) bool { return c.table == t }); i >= 0 {
			c := j.cellsFor(slot)[i]
			c.cells[c.col], c.removed = cell, false
		} else if r := j.addCell(t, slot, text); r.isNew {
			r.former = former
		}
		return true
	}
	return false
}

// bringTagBack is [job.bringTextBack] for a tag.
func (j *job) bringTagBack(tag string) bool {
	former := j.formerly(func(t *trace) bool { return !j.plain && slices.Contains(t.Tags, tag) })
	for _, t := range j.joinsOfTrace(former) {
		if cell, isListed := t.TextCell(tag); t.Tags && isListed {
			r := j.addRow(t)
			r.cells[t.Columns[0]], r.former = cell, former
			return true
		}
	}
	return false
}

// bringBlanksBack gives the item again the rows of tables, and the entries of PO files, that had only notes or a draft.
func (j *job) bringBlanksBack() {
	for _, former := range j.cameFrom[j.edit.name()] {
		joins := j.joinsOfTrace(former)
		if !former.IsBlank || former.Layer != j.layer || j.plain || j.gone || len(joins) == 0 || len(former.Texts) == 0 || len(joins[0].Columns) == 0 {
			continue
		}
		t, slot := joins[0], project.Slot{Field: former.Texts[0][0], Lang: former.Texts[0][1]}
		i := slices.IndexFunc(j.joined(), func(r *joinedRow) bool {
			return r.table == t && !r.isNew && folded(t.Slot(r.row, t.Columns[0])) == folded(slot)
		})
		if i < 0 && (former.Entry != nil || former.Row != nil) && !t.Input.Format.ReadOnly() {
			r := j.addRow(t)
			r.slot, r.former = slot, former
		} else if i >= 0 && j.rows[i].removed && former.Entry != nil {
			j.rows[i].removed, j.rows[i].former = false, former
		}
	}
}
