package patch

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// This file finds the formulas for a new row. Each is given as it would stand in the old row which that follows.

// IsNew reports whether the row was added.
func (r *Row) IsNew() bool { return r.isNew }

// FillDown gives a cell of a new row the formula of the old row which that follows, with a result
// until it is calculated. It reports false if there is none, or if that is an array's.
func (r *Row) FillDown(col int, result parse.Cell) bool {
	formula := r.table.plainFormula(r.Number(), col)
	if formula != "" {
		r.SetFormula(col, formula, result)
	}
	return formula != ""
}

// plainFormula returns the formula of a cell below the header, unless it is an array's.
func (t *Table) plainFormula(number, col int) string {
	if number <= t.Header || t.sheet == nil || t.sheet.load() != nil {
		return ""
	} else if _, inBlock := t.sheet.blocks.find(t.at(number, col)); inBlock {
		return ""
	}
	return t.sheet.formulaAt(t.at(number, col))
}

// rowsAsked is how many rows above a new one decide on the usual formula of a column.
const rowsAsked = 20

// UsualFormula returns the formula that most of the rows above a new one have in a column, or "". The
// last of them may be an exception, with a value typed over it.
func (r *Row) UsualFormula(col int) string {
	t := r.table
	if t.sheet == nil || t.sheet.load() != nil || t.sheet.lastFormula[t.axis.Other()] <= col {
		return ""
	}
	votes, rows, usual := map[string]int{}, 0, ""
	for n := r.Number(); n > max(t.Header, r.Number()-rowsAsked); n-- {
		if t.Row(n).read.Blank() {
			continue
		}
		rows++
		if formula := t.plainFormula(n, col); formula != "" {
			formula = r.MovedFrom(n, formula)
			if votes[formula]++; votes[formula] > votes[usual] {
				usual = formula
			}
		}
	}
	if 2*votes[usual] <= rows {
		return ""
	}
	return usual
}

// HasOwnFormula reports whether a cell has a formula, other than an array's, that names
// no cells but those of its row. Such a one means the same wherever the row is.
func (r *Row) HasOwnFormula(col int) bool {
	formula := r.table.plainFormula(r.Number(), col)
	for ref := range a1.Refs(formula) {
		if ref.External || ref.Sheet != "" || ref.Kind == a1.Cells && !r.isOwn(ref) {
			return false
		}
	}
	return formula != ""
}

// isOwn reports whether a reference lies in the row, and would follow it.
func (r *Row) isOwn(ref a1.Ref) bool {
	along := ref.Area[r.table.axis]
	return along.Len() == 1 && along.First == r.Number() && !along.FixedFirst
}

// MovedFrom returns the formula of the row with a number as it would stand in this one.
func (r *Row) MovedFrom(number int, formula string) string {
	var by a1.Cell
	by[r.table.axis] = r.Number() - number
	return a1.Translate(formula, by[a1.Row], by[a1.Col])
}

// Inputs returns the columns in which a formula of this row reads the row's own cell.
func (r *Row) Inputs(formula string) (cols []int) {
	t := r.table
	for ref := range a1.Refs(formula) {
		across := ref.Area[t.axis.Other()]
		switch {
		case ref.External:
		case ref.Kind == a1.Cells && (ref.Sheet == "" || ref.Sheet == t.sheet.Name) && r.isOwn(ref):
			for col := across.First; col <= min(across.Last, t.width()); col++ {
				cols = append(cols, col-1)
			}
		case ref.Kind == a1.Table && t.axis == a1.Row:
			cols = append(cols, t.sheet.columnsInRow(ref, r.Number())...)
		}
	}
	return cols
}

// columnsInRow returns the columns that a reference such as Items[@price] names in a row.
func (g *grid) columnsInRow(ref a1.Ref, row int) (cols []int) {
	names, rows := ref.Columns()
	if len(rows) != 1 || !strings.EqualFold(rows[0], "#This Row") {
		return nil
	}
	for _, t := range g.lists {
		for col := t.area[a1.Col].First; col <= t.area[a1.Col].Last && t.area[a1.Row].Has(row); col++ {
			name := parse.Unescape(t.column(col).Attr("name"))
			if slices.ContainsFunc(names, func(named string) bool { return strings.EqualFold(named, name) }) {
				cols = append(cols, col-1)
			}
		}
	}
	return cols
}
