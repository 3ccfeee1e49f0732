package source

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A filter is the setting "where" at work on one input. It sees what the file says,
// and not what an item inherits.
type filter struct {
	converter
	reads       []string
	headerTypes map[string]*schema.Type // that the columns of those names declare
	conditions  map[lineage]*condition
	faults      int
	exhausted   bool // the condition has taken too many steps, and is not tried again

	// Of the current record.
	current *condition
	fields  map[string]any
	unsure  bool // the value in hand may have another type than it is read with
}

// newFilter returns nil if the options have no condition.
func newFilter(c converter) *filter {
	if c.opts.Where == "" {
		return nil
	}
	f := &filter{converter: c, fields: map[string]any{}, headerTypes: map[string]*schema.Type{}, conditions: map[lineage]*condition{}}
	_, f.reads, _ = formula.CompileOpen(c.opts.Where, nil) // the options have been checked
	return f
}

// whereFields returns the names that the condition reads, but for those that a record need not have.
func (o *Options) whereFields() []string {
	if o.Where == "" {
		return nil
	}
	_, reads, _ := formula.CompileOpen(o.Where, nil)
	return slices.DeleteFunc(reads, func(name string) bool { return name == "kind" && o.Kind != "" })
}

// foundByWhere is the key in findings.Found of a name that the condition reads and some record has.
func foundByWhere(name string) string { return "\x01" + name }

// spelt is [converter.value], with text spelt as the registry would store it.
func (c *converter) spelt(n *parse.Node, t *schema.Type) any {
	v := c.value(n, t)
	if t == nil || v == nil || !value.IsScalar(v) {
		return v
	}
	if t.Base == schema.Enum {
		if declared, ok := t.Choice(n.Text); ok {
			return declared
		}
	} else if text, isText := v.(string); isText && t.Base == schema.String {
		if spelt, err := t.Spell(text); err == nil {
			return spelt
		}
	}
	return v
}

// keeps judges the current record, which stands at a place.
func (f *filter) keeps(at func() Place) bool {
	if f.exhausted {
		return false
	}
	if slices.Contains(f.reads, "kind") && f.fields["kind"] == nil && f.opts.Kind != "" {
		f.fields["kind"] = f.opts.Kind
	}
	keep, err := f.current.expr.Match(formula.Item{Fields: f.fields})
	if err == nil {
		return keep
	}
	f.exhausted = errors.Is(err, commit.ErrTooManySteps)
	if _, inValue := errors.AsType[Problems](err); !inValue {
		err = parse.Errorf(at(), "%s cannot be worked out for this record: %v", f.opts.setting("where"), err)
	}
	if f.faults++; f.faults <= warningsPerColumn || f.exhausted {
		f.abandon(Place{}, err)
	}
	return keep
}

// filterRecords notes the records of a document that the condition leaves out.
func (c *converter) filterRecords(d *document) {
	f := newFilter(*c)
	if f == nil {
		return
	}
	d.excluded = map[int]bool{}
	kind, parent := f.opts.lineageFields()
	for i := range d.records {
		n := &d.records[i]
		if n.Kind != parse.Map {
			continue
		}
		items := n.Items()
		var own []parse.Node
		if fields := child(items, "fields"); fields != nil && fields.Kind == parse.Map {
			own = fields.Items()
		}
		of := lineage{inherits: descend(items, parent) != nil}
		if given := descend(items, kind); given != nil && given.IsScalar() && given.Kind != parse.Null {
			of.kind = strings.TrimSpace(given.Text)
		}
		f.current = f.conditionFor(of)
		for _, name := range f.reads {
			f.fields[name] = nil
			if found := cmp.Or(child(items, name), child(items, f.opts.HeadingOf(name)), child(own, name)); found != nil {
				f.out.Found[foundByWhere(name)] = true
				f.setField(name, func() any { return f.stored(found, f.current.types[name]) })
			} else if name == "name" && d.keyed {
				f.fields[name], f.out.Found[foundByWhere(name)] = n.Key, true
			}
		}
		if !f.keeps(func() Place { return d.place(n) }) {
			d.excluded[i] = true
		}
	}
	f.noteDoubts()
}

// A rowFilter is a filter for a table.
type rowFilter struct {
	*filter
	t                        *tableReader
	branches                 []*branch // for each name that is read, or nil
	flags                    map[int]bool
	kindColumn, parentColumn int // or -1
	row                      parse.Row
}

func (t *tableReader) newRowFilter() *rowFilter {
	f := &rowFilter{filter: newFilter(t.converter), t: t, flags: map[int]bool{}}
	f.place = func(_ int32, column uint16) Place { return t.table.Place(f.row, int(column)) }
	for _, name := range f.reads {
		var root branch
		for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
			if len(root.branches) > 0 {
				break
			}
			for i, col := range t.columns {
				if path, _ := columnPath(col.name); same(col.heading, name) || col.name == name {
					root.add(value.Path{{Index: -1}}, i, name, false)
				} else if col.name != "" && same(path[0].Key, name) && len(path) < value.MaxDepth {
					root.add(slices.Concat(value.Path{{Index: -1}}, path[1:]), i, name, false)
				}
			}
		}
		if f.branches = append(f.branches, root.find(value.Step{Index: -1})); len(root.branches) > 0 {
			t.out.Found[foundByWhere(name)] = true
			if b := root.branches[0]; len(b.columns) == 1 {
				f.headerTypes[name] = t.columns[b.columns[0]].typ
			}
		}
	}
	columnOf := func(want string) int {
		name := t.opts.find(t.columnNames(), want)
		return slices.IndexFunc(t.columns, func(col column) bool { return name != "" && col.name == name })
	}
	kind, parent := t.opts.lineageFields()
	f.kindColumn, f.parentColumn = columnOf(kind), columnOf(parent)
	f.findFlags()
	return f
}

// findFlags notes the columns that have only words for true and false, one of which
// is "true" or "false" itself. In such a column 1 is true too.
func (f *rowFilter) findFlags() {
	other := map[int]bool{}
	for row := range f.t.dataRows(false) {
		for _, b := range f.branches {
			if b != nil && len(b.columns) == 1 && !row.Cell(b.columns[0]).Blank() {
				col := b.columns[0]
				_, isWord := boolWord(row.Cell(col).Text)
				other[col] = other[col] || !isWord
				f.flags[col] = !other[col] && (f.flags[col] || isTrueOrFalse(row.Cell(col).Text))
			}
		}
	}
}

// branchValue returns what some columns say in the current row, or nil.
func (f *rowFilter) branchValue(b *branch, typ *schema.Type) any {
	if len(b.columns) == 1 {
		i := b.columns[0]
		cell, col := f.row.Cell(i), &f.t.columns[i]
		n := parse.Node{Kind: cell.Kind, Text: cell.Text, Column: uint16(i)}
		if typ = cmp.Or(col.typ, typ, col.rowType); cell.Blank() {
			return nil
		} else if cell.Kind == parse.Error || parse.IsErrorText(cell.Text) && col.typ != stringType {
			f.failf(&n, "the cell holds the error %s, and %s reads it: mend its formula", cell.Text, f.opts.setting("where"))
			return nil
		} else if typ == nil && f.flags[i] {
			typ = boolType
		}
		return f.stored(&n, typ)
	}
	if typ != nil && typ.Base == schema.Map && !f.unsure && (f.t.top != nil || len(b.branches) == 0 || b.branches[0].step.Index >= 0) {
		f.unsure = true // one of the columns has the keys
		defer func() { f.unsure = false }()
	}
	var list []any
	members := map[string]any{}
	add := func(inner *branch, key string, t *schema.Type) {
		if v := f.branchValue(inner, t); v != nil && key == "" {
			list = append(list, v)
		} else if v != nil {
			members[key] = v
		}
	}
	for i := range b.columns {
		add(&branch{columns: b.columns[i : i+1]}, "", elemOf(typ))
	}
	for _, inner := range b.branches {
		if inner.step.Index >= 0 {
			add(inner, "", elemOf(typ))
		} else {
			key, t := f.member(cmp.Or(elemOf(typ), typ), inner.step.Key) // a row has one entry of a continued list
			add(inner, key, t)
		}
	}
	if len(members) > 0 {
		return members
	} else if list != nil {
		return list
	}
	return nil
}

func (f *rowFilter) keepsRow() bool {
	of := lineage{inherits: f.parentColumn >= 0 && !f.row.Cell(f.parentColumn).Blank()}
	if f.kindColumn >= 0 {
		of.kind = strings.TrimSpace(f.row.Cell(f.kindColumn).Text)
	}
	f.current = f.conditionFor(of)
	for i, name := range f.reads {
		if f.fields[name] = nil; f.branches[i] != nil {
			f.setField(name, func() any { return f.branchValue(f.branches[i], f.current.types[name]) })
		}
	}
	return f.keeps(func() Place { return f.t.table.Place(f.row, -1) })
}

// filterRows notes the rows that the condition leaves out, and those that only go on
// from such a row, or from one that is commented out.
func (t *tableReader) filterRows() {
	var f *rowFilter
	if t.opts.Where != "" {
		f = t.newRowFilter()
	} else if t.top == nil {
		return
	}
	excluded, open := map[int]bool{}, openEntries{}
	t.commentedOut = func(row parse.Row) {
		key := strings.TrimLeft(row.Cell(t.keyColumn).Text, "#/ ")
		if e := open[t.top]; t.top != nil && key != "" && (e == nil || key != e.first.Cell(t.keyColumn).Text) {
			open[t.top] = &openEntry{gone: true}
		}
	}
	for row := range t.dataRows(false) {
		keep := true
		if f != nil {
			if f.row = row; open[t.top] != nil && t.continuesRecord(row, open[t.top].first) {
				f.row = t.withCellsOf(open[t.top].first, row)
			}
			keep = f.keepsRow()
		}
		if t.top != nil {
			keep = open.keeps(t, t.top, row, keep)
		}
		if e := open[t.top]; e != nil && e.first.Number == 0 {
			t.warnf(t.table.Place(row, -1), "skipped the row, which goes on from one that is commented out")
		}
		if !keep {
			excluded[row.Number] = true
		}
	}
	if t.excluded, t.commentedOut = excluded, nil; f != nil {
		f.noteDoubts()
	}
}

// withCellsOf returns a row that goes on with a record, with the record's values in its blank cells.
func (t *tableReader) withCellsOf(first, row parse.Row) parse.Row {
	cells := make([]parse.Cell, max(len(row.Cells), len(t.columns)))
	copy(cells, row.Cells)
	for _, col := range t.top.Own {
		if cells[col].Blank() && t.columns[col].name != "" {
			cells[col] = first.Cell(col)
		}
	}
	row.Cells = cells
	return row
}

// An openEntry is the record, or the entry of a continued list, that the next row may go on with.
type openEntry struct {
	first parse.Row // none if it is commented out
	gone  bool      // it is left out
}

type openEntries map[*Level]*openEntry

// keeps reports whether a row stays, given whether it passes by itself. It does not if it starts
// no entry of its own in a level, but adds to one that is left out.
func (open openEntries) keeps(t *tableReader, l *Level, row parse.Row, keep bool) bool {
	filled := func(col int) bool { return t.columns[col].name != "" && !row.Cell(col).Blank() }
	e, own := open[l], l.Own
	if l == t.top && (len(t.keyColumns) > 0 || t.single) {
		own = t.keyColumns
	}
	differs := func(col int) bool { return filled(col) && row.Cell(col).Text != e.first.Cell(col).Text }
	switch {
	case len(l.Inner) == 0 && l != t.top || l != t.top && !slices.ContainsFunc(l.All, filled):
		return keep
	case !slices.ContainsFunc(own, filled):
		keep = keep && (e == nil || !e.gone || l == t.top && t.single)
	case e == nil || e.gone || len(t.keyColumns) == 0 && l == t.top || slices.ContainsFunc(own, differs):
		row.Cells = slices.Clone(row.Cells)
		open[l] = &openEntry{row, !keep}
		for _, inner := range l.Inner {
			delete(open, inner)
		}
	}
	for _, inner := range l.Inner {
		keep = open.keeps(t, inner, row, keep)
	}
	return keep
}
