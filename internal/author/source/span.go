package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file reads values whose type says what each of their columns holds.

// IsInOrder reports whether the columns at a step inside a record or union of type t
// hold its fields in their order: they are numbered, or called $value.
func IsInOrder(t *schema.Type, step value.Step) bool {
	return step.Index >= 0 || step.Key == valueMember || allDigits(step.Key) && t.Field(step.Key) == nil
}

// cellsOf returns the current row's cells in some columns, cut at the separators that their
// header declares. It returns nil if all are blank.
func (t *tableReader) cellsOf(columns []int, typ *schema.Type) (items []parse.Node) {
	for _, i := range columns {
		n, col := t.cell(i), &t.columns[i]
		switch {
		case col.spanned && t.row.Cell(i).Merged && t.row.Cell(i).Start == t.row.Cell(i-1).Start && (t.marked || !isRecord(typ)):
			// A cell that is merged over several columns counts once.
		case n.Kind == parse.Plain && len(col.separators) > 0 && col.separators[0] != "" && strings.IndexAny(n.Text, "[{") != 0:
			items = append(items, splitAtAny(&n, col.separators[0])...)
		default:
			items = append(items, n)
		}
	}
	if countValues(items) == 0 {
		return nil
	}
	return items
}

// noting converts a branch's value, and keeps the column of each of its parts for the locator.
func (t *tableReader) noting(b *branch, first int, convert func() any) any {
	t.noted, t.notedFrom = map[string]int{}, len(t.path)
	if levels := t.columns[first].separators; len(levels) > 1 {
		t.separators = levels[1:]
	}
	v := convert()
	if t.locator.parts == nil {
		t.locator.parts = map[elementsKey]map[string]int{}
	}
	t.locator.parts[elementsKey{int32(t.row.Number), b}], t.noted, t.separators = t.noted, nil, nil
	return v
}

// noteCell notes that the value at the current path comes from a node.
func (c *converter) noteCell(n *parse.Node) {
	if c.noted != nil && !c.exact {
		c.noted[c.path[c.notedFrom:].String()] = int(n.Column)
	}
}

// partColumn returns the column that was noted for a path inside a branch, or for what is around it.
func (l *rowLocator) partColumn(row int32, b *branch, path value.Path) (int, bool) {
	noted := l.parts[elementsKey{row, b}]
	for ; noted != nil && len(path) > 0; path = path[:len(path)-1] {
		if col, ok := noted[path.String()]; ok {
			return col, true
		}
	}
	return 0, false
}

// spannedRecord reads a record or union from several columns that have one name.
func (t *tableReader) spannedRecord(b *branch, typ *schema.Type) (any, bool) {
	items := t.cellsOf(b.columns, typ)
	if len(items) == 0 {
		return nil, false
	}
	return t.noting(b, b.columns[0], func() any { return t.recordOfCells(items, typ) }), true
}

func (t *tableReader) recordOfCells(items []parse.Node, typ *schema.Type) any {
	if countValues(items) == 1 && (t.marked || typ.Tag != "") && len(typ.Fields) > 0 && !isCompound(typ.Fields[0].Type) && t.isWhole(&items[0], typ) {
		return t.value(&items[0], typ)
	}
	return t.positional(&items[0], items, typ)
}

// spannedEntries reads a map, or a list of records, whose columns have one name and
// hold its values one by one. It reports false if each cell has entries of its own.
func (t *tableReader) spannedEntries(b *branch, typ *schema.Type) (v any, ok, isRun bool) {
	isMap := typ.Base == schema.Map
	if !isMap && (!isRecord(typ.Elem) || !t.columns[b.columns[1]].spanned || !t.marked && typ.Elem.Tag == "") {
		return nil, false, false
	}
	errs := len(t.out.Errors)
	items := t.cellsOf(b.columns, typ)
	if t.marked {
		items = dropBlanks(items)
	}
	isPart := func(n parse.Node) bool {
		return n.Kind != parse.Null && n.IsScalar() && ListSeparator(n.Text) == "" && !strings.ContainsAny(n.Text, ":=#")
	}
	if len(items) == 0 || len(t.out.Errors) > errs {
		return nil, false, true
	}
	return t.noting(b, b.columns[0], func() any {
		if slices.ContainsFunc(items, isPart) {
			return t.fromRun(items, typ)
		}
		return t.joinedCells(dropBlanks(items), typ)
	}), true, true
}

// joinedCells reads a list or map that has some entries in each of the cells.
func (t *tableReader) joinedCells(items []parse.Node, typ *schema.Type) any {
	var list []any
	m := map[string]any{}
	for i := range items {
		noted, separators := t.noted, t.separators
		if t.noted = nil; len(separators) > 0 {
			t.separators = append([]string{""}, separators...)
		}
		v := t.value(&items[i], typ)
		t.noted, t.separators = noted, separators
		elements, _ := v.([]any)
		for _, e := range elements {
			t.enterIndex(len(list))
			t.noteCell(&items[i])
			t.leave()
			list = append(list, e)
		}
		entries, _ := v.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			t.enterKey(key)
			t.noteCell(&items[i])
			t.put(m, key, entries[key], &items[i])
			t.leave()
		}
	}
	if typ.Base == schema.Map {
		return m
	}
	return list
}

// hasUnnamedParts reports whether a record's columns are more than one for each of its fields.
func (b *branch) hasUnnamedParts(typ *schema.Type) bool {
	return typ.Tag != "" || slices.ContainsFunc(b.branches, func(inner *branch) bool {
		return IsTag(typ, inner.step.Key) && typ.Field(inner.step.Key) == nil || !typ.Open && len(inner.columns) > 0 && IsInOrder(typ, inner.step)
	})
}

// taggedRecord reads a union or record from a column for its tag, and from columns that
// are named after fields or hold them in order.
func (t *tableReader) taggedRecord(b *branch, typ *schema.Type) (any, bool) {
	var named []*branch
	var inOrder []int
	tag, tagged := parse.Node{Kind: parse.Null}, false
	for _, inner := range b.branches {
		switch {
		case len(inner.columns) > 0 && !tagged && IsTag(typ, inner.step.Key):
			tag, tagged = t.cell(inner.columns[0]), true
		case len(inner.columns) > 0 && IsInOrder(typ, inner.step):
			inOrder = append(inOrder, inner.columns...)
		default:
			named = append(named, inner)
		}
	}
	if t.marked && tag.Text == "null" {
		return nil, false
	}
	m, chosen := map[string]any{}, typ
	if typ.Tag != "" && !isAbsent(&tag) {
		if m[typ.Tag] = tag.Text; caseOf(typ, tag.Text) == nil {
			return m, true // the commit lists the cases
		}
		chosen = caseOf(typ, tag.Text)
		m[typ.Tag] = chosen.Name
	}
	if items := t.cellsOf(inOrder, typ); len(items) > 0 && tagged && chosen.Tag != "" {
		t.failf(&tag, "the case is blank, so it is not clear what %s beside it is: name one of %s", dropBlanks(items)[0].Describe(), listOf(typ.Fields[0].Type.Values))
		return nil, false
	} else if len(items) > 0 {
		ordered, _ := t.noting(b, inOrder[0], func() any { return t.fieldsInOrder(items, typ, chosen, len(m), len(inOrder) == 1) }).(map[string]any)
		maps.Copy(m, ordered)
		chosen = typ.For(m)
	}
	for _, inner := range named {
		t.addBranch(m, inner, chosen)
	}
	return m, len(m) > 0 || !isAbsent(&tag)
}

// fieldsInOrder reads the fields of a record but the first few, which other columns have given.
func (t *tableReader) fieldsInOrder(items []parse.Node, declared, typ *schema.Type, given int, oneColumn bool) any {
	rest := typ
	if given > 0 {
		rest = &schema.Type{Base: schema.Record, Name: typ.Name, Fields: typ.Fields[given:]}
		t.caseFields, t.union = rest, declared
	}
	if oneColumn && len(items) == 1 && len(rest.Fields) > 1 {
		return t.value(&items[0], rest)
	}
	if len(rest.Fields) == 1 {
		return t.positional(&items[0], items, rest)
	}
	return t.recordOfCells(items, rest)
}

// flagColumns reads flags that have a column each. With all of them blank, the value is absent.
func (t *tableReader) flagColumns(b *branch) (any, bool) {
	set, given := []any{}, false
	t.noting(b, b.firstColumn(), func() any {
		for _, inner := range b.branches {
			n := t.cell(inner.firstColumn())
			if given = given || !isAbsent(&n); t.isSet(&n) {
				t.enterIndex(len(set))
				t.noteCell(&n)
				t.leave()
				set = append(set, inner.step.Key)
			}
		}
		return nil
	})
	return set, given
}

// IsFlagColumn reports whether the column at a step inside a value of type t stands for one flag.
func IsFlagColumn(t *schema.Type, step value.Step) bool {
	return t != nil && t.Format == schema.Flags && step.Index < 0 && (!allDigits(step.Key) || slices.Contains(t.Elem.Values, step.Key))
}

// onlyElement reads a list of records whose columns are the fields of just one.
func (t *tableReader) onlyElement(b *branch, typ *schema.Type) (any, bool) {
	t.enterIndex(0)
	v, ok := t.branchValue(b, typ.Elem)
	t.leave()
	return []any{v}, ok
}
