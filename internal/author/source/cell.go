package source

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// warningsPerColumn keeps one cause from filling the screen.
const warningsPerColumn = 5

// cell returns the current row's cell in a column. It is Null if blank or in error.
func (t *tableReader) cell(i int) parse.Node {
	cell := t.row.Cell(i)
	n := parse.Node{Kind: cell.Kind, Text: cell.Text, Column: uint16(i)}
	if cell.Kind == parse.Plain && parse.LooksLikeError(cell.Text) {
		t.warnOfErrorShape(n)
	}
	switch {
	case cell.Blank():
		if i < len(t.columns) && t.columns[i].fallback != "" {
			return parse.Node{Text: t.columns[i].fallback, Column: uint16(i)}
		}
	case cell.Kind == parse.Error && cell.Text == parse.NoResult:
		t.failf(&n, "the cell holds %s: open the workbook in a spreadsheet program, recalculate and save it", cell.Text)
	case cell.Kind == parse.Error && cell.Text == parse.LostText:
		t.failf(&n, "the cell holds %s: type the character again", cell.Text)
	case cell.Kind == parse.Error || parse.IsErrorText(cell.Text) && t.columns[i].typ != stringType:
		t.failf(&n, "the cell holds the error %s: mend its formula, or give %s %s to take such cells as blank", cell.Text, t.opts.setting("null"), strconv.Quote(cell.Text))
	case t.columns[i].typ == jsonType && cell.Kind != parse.String:
		inner, err := jsonInCell(&n)
		if err == nil {
			return inner
		}
		t.failf(&n, "%v", err)
	case t.unreal:
		n.Text = unrealText(n.Text)
		return n
	default:
		return n
	}
	return parse.Node{Kind: parse.Null, Column: uint16(i)}
}

func isAbsent(n *parse.Node) bool { return n.Kind == parse.Null && n.Text == "" }

// part is the table's getter.
func (t *tableReader) part(name string) parse.Node {
	cols := t.locator.byName[name]
	if len(cols) == 0 { // a choice of key that only other files have
		return parse.Node{Kind: parse.Null}
	}
	if len(cols) == 1 || t.columns[cols[1]].spanned && t.row.Cell(cols[1]).Merged {
		n := t.cell(cols[0])
		if inner, ok := unrealValue(&n); ok && t.unreal && t.columns[cols[0]].inferred == unrealType {
			return inner
		}
		return n
	}
	var items []parse.Node
	for _, i := range cols {
		if n := t.cell(i); !isAbsent(&n) {
			items = append(items, n)
		}
	}
	switch len(items) {
	case 0:
		return parse.Node{Kind: parse.Null, Column: uint16(cols[0])}
	case 1:
		return items[0]
	}
	list := parse.NewList(items)
	list.Text, list.Column = acrossCells, uint16(cols[0])
	return list
}

// addBranch puts a branch's value in m, a record or map of type outer, unless its cells are blank.
func (t *tableReader) addBranch(m map[string]any, b *branch, outer *schema.Type) {
	key, typ := t.branchMember(b, outer)
	t.enterKey(key)
	if v, ok := t.branchValue(b, typ); ok {
		if _, twice := m[key]; twice {
			t.failTwice(b)
		}
		m[key] = v
	}
	t.leave()
}

// branchMember returns the name and type of a branch in a record or map of type outer.
func (t *tableReader) branchMember(b *branch, outer *schema.Type) (string, *schema.Type) {
	t.exact = b.exact
	defer func() { t.exact = false }()
	return t.member(outer, b.step.Key)
}

func (t *tableReader) branchValue(b *branch, typ *schema.Type) (any, bool) {
	switch {
	case b.level != nil:
		return t.continuedValue(b, typ)
	case b.isKeyedRun(typ):
		return t.keyedRun(b, typ)
	case len(b.columns) == 1:
		return t.cellValue(b.columns[0], typ)
	case len(b.columns) > 1 && isRecord(typ):
		return t.spannedRecord(b, typ)
	case len(b.columns) > 1 && isCompound(typ):
		if v, ok, isRun := t.spannedEntries(b, typ); isRun {
			return v, ok
		}
		return t.spreadList(b, typ)
	case isRecord(typ) && b.hasUnnamedParts(typ):
		return t.taggedRecord(b, typ)
	case len(b.branches) > 0 && IsFlagColumn(typ, b.branches[0].step):
		return t.flagColumns(b)
	case isRecord(elemOf(typ)) && b.branches[0].step.Index < 0 && !allDigits(b.branches[0].step.Key):
		return t.onlyElement(b, typ)
	case len(b.columns) > 1 || b.branches[0].step.Index >= 0 || elemOf(typ) != nil && allDigits(b.branches[0].step.Key):
		return t.spreadList(b, typ)
	}
	m := map[string]any{}
	for _, inner := range b.branches {
		t.addBranch(m, inner, typ)
	}
	return m, len(m) > 0
}

// spreadList reads a list that has an element, or a few, in each of several columns or branches.
func (t *tableReader) spreadList(b *branch, typ *schema.Type) (any, bool) {
	var list []any
	var from []int
	gaps := false
	for i := range max(len(b.columns), len(b.branches)) {
		t.enterIndex(len(list))
		var v any
		var ok, several bool
		if len(b.branches) > 0 {
			v, ok = t.branchValue(b.branches[i], elemOf(typ))
		} else if col := &t.columns[b.columns[i]]; !t.row.Cell(b.columns[i]).Merged || !col.spanned {
			v, ok = t.cellValue(b.columns[i], typ)
			declared := cmp.Or(col.typ, typ, col.rowType)
			several = declared != nil && declared.Base == schema.List
		}
		t.leave()
		if elems, isList := v.([]any); isList && several {
			list = append(list, elems...)
		} else if ok {
			list = append(list, v)
		}
		for len(from) < len(list) {
			gaps, from = gaps || len(from) != i, append(from, i)
		}
	}
	if gaps {
		if t.locator.elements == nil {
			t.locator.elements = map[elementsKey][]int{}
		}
		t.locator.elements[elementsKey{int32(t.row.Number), b}] = from
	}
	return list, len(list) > 0
}

// cellValue converts a cell by the first there is of: the type in its column's
// name, the schema's type, the type in a row of types, and what the column looks like.
func (t *tableReader) cellValue(i int, declared *schema.Type) (v any, ok bool) {
	errs := len(t.out.Errors)
	t.current = t.cell(i)
	n, col := &t.current, &t.columns[i]
	if isAbsent(n) {
		return nil, false
	}
	if col.typ == nil && n.Text != "" {
		t.warnOfDamage(n, col, cmp.Or(declared, col.rowType))
	}
	if t.separators = col.separators; len(t.separators) > 1 && isRecord(declared) && col.rowType != nil && col.rowType.Base == schema.List {
		t.separators = t.separators[1:] // the cell has one element of the list that its header describes
	}
	switch {
	case col.typ == jsonType:
		v = t.exactValue(n, declared)
	case col.typ != nil && (col.typ.Base != schema.List || col.typ.Elem != nil || untyped(declared)):
		v = t.strictValue(n, col.typ)
	case !untyped(declared):
		if v = t.value(n, declared); v == nil {
			t.separators = nil
			return nil, false
		}
	case col.rowType != nil && col.rowType != jsonType:
		v = t.strictValue(n, col.rowType)
	case col.inferred == unrealType:
		inner, _ := unrealValue(n)
		v = t.value(&inner, nil)
	case col.inferred == stringType:
		t.warnOfText(n, col)
		v = n.Text
	default:
		v = t.strictValue(n, col.inferred)
	}
	t.separators = nil
	return v, len(t.out.Errors) == errs
}

func (t *tableReader) strictValue(n *parse.Node, typ *schema.Type) any {
	t.strict = true
	v := t.value(n, typ)
	t.strict = false
	return v
}

// warnOfText names a cell that makes text of a column that hardly looks like it, or is a likely slip.
func (t *tableReader) warnOfText(n *parse.Node, col *column) {
	if col.warnings >= warningsPerColumn {
		return
	}
	var warning string
	if odd := col.mostly.oddness(parse.Cell{Text: n.Text, Kind: n.Kind}, t.notation, t.unreal); odd != "" && isPlaceholder(n.Text) {
		warning = fmt.Sprintf(`%s %s, so the whole column is text: give %s %[1]s if it means no value`, parse.Quote(n.Text), odd, t.opts.setting("null"))
	} else if odd != "" {
		warning = fmt.Sprintf(`%s %s, so the whole column is text: mend the cell, or head the column "%s:string"`, parse.Quote(n.Text), odd, col.name)
	} else if col.survey.commas == col.survey.cells && t.table.Sheet != "" {
		col.warnings = warningsPerColumn
		warning = fmt.Sprintf(`%s may be a number or a list, and stays text: declare the decimal mark with %s, or head the column "%s:list" or "%[3]s:string"`,
			parse.Quote(n.Text), t.opts.setting("decimal"), col.name)
	} else if col.watch.seen == nil && looksLikeJSON(n.Text) {
		col.warnings = warningsPerColumn
		warning = fmt.Sprintf(`%s looks like JSON, but stays text: head the column "%s:json" to have its values`, parse.Quote(n.Text), col.name)
	} else {
		seen := len(col.watch.seen)
		if warning = col.watch.see(n.Text); len(col.watch.seen) > seen {
			t.remember(strconv.Itoa(int(n.Column)), n.Text)
		}
	}
	if warning != "" {
		col.warnings++
		t.out.Warnings = append(t.out.Warnings, t.problem(n, "%s", warning))
	}
}
