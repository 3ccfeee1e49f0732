package writeback

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// This file decides which formulas the new rows of a sheet get. A formula whose
// result does not fit is left out in a further try, and the others stay.

// takesFormula reports whether a new row may have a formula in a column. The
// most cautious way of writing a row uses none.
func (t *table) takesFormula(col int) bool {
	return !t.unfilled[col] && (!t.plain || t.Columns[col].Name == "")
}

// keepsFormula gives a new cell a formula in place of its value c, and reports whether it did. A copy
// takes over the formulas that give its values. So does an item that comes back, if they still do.
func (r *row) keepsFormula(to *patch.Row, col int, c parse.Cell) bool {
	if _, isMerged := to.Merge(col); isMerged || r.plain || r.unfilled[col] || c.Text == "" {
		return false
	}
	if r.job.reverted == 0 {
		return r.job.opts.Copies && r.job.rec == nil && c.Text == r.Table.Row(to.Number()).Cell(col) && to.FillDown(col, c)
	}
	return r.formulaBack(to, col, c)
}

// fillFormulas gives a new record the usual formulas that the row above has an exception to. A child goes
// without those that would read a blank cell of its row, since it is to inherit that value and their results.
func (r *row) fillFormulas() {
	j := r.job
	if j.reverted != 0 || j.edit.now == nil {
		return
	}
	isCopy, above := j.opts.Copies && j.opts.Like[j.edit.now.Name()] != "", r.Table.Row(r.own.Number())
	formulas := map[int]string{}
	for col := range r.Columns {
		if _, isMerged := r.own.Merge(col); isMerged || !r.takesFormula(col) || slices.Contains(r.given, col) || above.Number() <= r.End {
			continue
		}
		if formula := above.Formula(col); formula != "" {
			formulas[col] = formula
		} else if usual := r.own.UsualFormula(col); usual != "" && !isCopy {
			formulas[col] = usual
			r.own.SetFormula(col, usual, parse.Cell{Kind: parse.Error, Text: parse.NoResult})
		}
	}
	isBlank := func(col int) bool { return formulas[col] == "" && !slices.Contains(r.given, col) }
	for again := !isCopy && len(j.def.Parents()) > 0; again; {
		again = false
		for col, formula := range formulas {
			if r.Columns[col].Name != "" && slices.ContainsFunc(r.own.Inputs(formula), isBlank) {
				r.own.SetValue(col, parse.Cell{})
				delete(formulas, col)
				again = true
			}
		}
	}
}

// A sheetColumn is a column of a table, which is a row if the sheet is transposed.
type sheetColumn struct {
	sheet source.Place
	col   int
}

// noteFilled keeps the formulas of a saved workbook that lie in new rows.
func (w *writer) noteFilled(path string, b *book, formulas []source.Place) {
	for _, change := range b.Changes() {
		t := b.sheets[change.Sheet]
		if t == nil {
			continue
		}
		axis := a1.Row
		if t.Parsed.Original != nil {
			axis = a1.Col
		}
		added := change.Shifts[axis].Added()
		for _, at := range formulas {
			cell, _ := a1.ParseCell(at.Cell)
			col := cell[axis.Other()] - 1
			if _, isNew := slices.BinarySearch(added, cell[axis]); isNew && at.Sheet == change.Sheet && col < len(t.Columns) && t.Columns[col].Name != "" {
				w.filled[cellOf(at)] = sheetColumn{source.Place{File: path, Sheet: at.Sheet}, col}
			}
		}
	}
}

// dropUnfitFormulas notes for the next try the new formulas that a refusal finds fault with, and reports whether there are any.
func (w *writer) dropUnfitFormulas(refused error) (dropped bool) {
	for _, p := range parse.AsProblems(refused, source.Place{}) {
		at, isFilled := w.filled[cellOf(p.Place)]
		if !isFilled || w.unfilled[at.sheet][at.col] {
			continue
		}
		if w.unfilled == nil {
			w.unfilled = map[source.Place]map[int]bool{}
		}
		if w.unfilled[at.sheet] == nil {
			w.unfilled[at.sheet] = map[int]bool{}
		}
		w.unfilled[at.sheet][at.col], dropped = true, true
		if p.Message = "the new row does not get this column's formula, whose result would not do: " + strings.TrimPrefix(p.Message, wouldNotBuild); w.reverted == 0 {
			w.warnings = append(w.warnings, p)
		}
	}
	return dropped
}

// warnOfAllFormulas says that the next try leaves out the formulas that new rows had in this one.
func (w *writer) warnOfAllFormulas(refused error) {
	if len(w.filled) == 0 {
		return
	}
	first := slices.MinFunc(slices.Collect(maps.Keys(w.filled)), func(a, b source.Place) int { return cmp.Compare(a.String(), b.String()) })
	why := strings.TrimPrefix(parse.AsProblems(refused, source.Place{})[0].Message, wouldNotBuild)
	w.warnings = append(w.warnings, source.Problem{Place: first, Message: "the new row does not get the formulas of its columns, since a try with them failed: " + why})
}
