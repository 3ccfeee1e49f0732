package merge

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// write makes the host hold what a pass has decided. Each step starts from the saved result of the one
// before, so that the last can write formulas in their final coordinates, and only where they differ.
func (b *book) write(p *pass, result *Result) error {
	data, _ := b.versions[b.host].Data()
	var reshaped, changed, withBroken, verified []*layout
	for _, s := range b.sheets {
		if l := p.layouts[s]; s.inBoth() && b.isReshaped(l) {
			reshaped = append(reshaped, l)
		}
	}
	for _, s := range b.sheets {
		if l := p.layouts[s]; s.of[b.host] != nil {
			hasFormulas := len(s.of[b.host].markup.formulas) > 0
			if slices.Contains(reshaped, l) || hasFormulas && reshaped != nil || b.hasNewValues(l) {
				changed = append(changed, l)
			}
			if slices.Contains(changed, l) || hasFormulas {
				verified = append(verified, l)
			}
			if hasFormulas && reshaped != nil && len(p.brokenFormulas(l)) > 0 {
				withBroken = append(withBroken, l)
			}
		}
	}
	s := &saver{file: b.file, data: data}
	s.apply(withBroken, func(w *patch.Workbook, now *parse.Table, l *layout) error {
		for _, at := range p.brokenFormulas(l) {
			w.Sheet(now).Row(at[0]+1).SetFormula(at[1], "", parse.Cell{})
		}
		return nil
	})
	s.apply(reshaped, b.reshape)
	s.apply(changed, b.setCells)
	s.each(verified, func(_ *patch.Workbook, now *parse.Table, l *layout) error { return b.verify(now, l, result) })
	result.Data = s.data
	return s.err
}

// isReshaped reports whether the host gains or loses rows or columns.
func (b *book) isReshaped(l *layout) bool {
	t := l.tables[b.host]
	return len(l.rows) != len(t.rows) || len(l.columns) != t.width ||
		slices.ContainsFunc(l.rows, func(r mergedRow) bool { return !r.in(b.host) }) || slices.ContainsFunc(l.columns, func(c match) bool { return !c.in(b.host) })
}

func (b *book) hasNewValues(l *layout) bool {
	t := l.tables[b.host]
	for i, r := range l.rows {
		for col, want := range r.values {
			if i >= len(t.rows) || r.match[b.host] != i || !want.same(t.rows[i].value(col)) {
				return true
			}
		}
	}
	return false
}

// brokenFormulas returns the host's cells whose formulas refer to what is about to be removed. They would stand in the way of that.
func (p *pass) brokenFormulas(l *layout) (cells [][2]int) {
	for at, formula := range l.of[p.book.host].markup.formulas {
		if _, broken := p.relocate(l.sheet, value{formula: formula, from: p.book.host}); broken && !strings.HasPrefix(formula, arrayMark) {
			cells = append(cells, at)
		}
	}
	return cells
}

// reshape adds and removes rows and columns.
func (b *book) reshape(w *patch.Workbook, now *parse.Table, l *layout) error {
	t := l.tables[b.host]
	rows, columns := w.Sheet(now), w.Sheet(now.Across())
	if l.transposed() {
		rows, columns = columns, rows
	}
	rows.Header, columns.Header = t.End, 0
	matches := make([]match, len(l.rows))
	for i, r := range l.rows {
		matches[i] = r.match
	}
	b.shift(rows, len(t.rows), matches, func(added *patch.Row, _ int) {
		for col := range t.width { // or it would take over the formulas of the row above
			added.SetFormula(col, "", parse.Cell{})
		}
	})
	names := slices.IndexFunc(l.rows, func(r mergedRow) bool { return r.match[b.host] == t.Row-1 })
	nameOf := func(col int) string {
		if t.Row == 0 || names < 0 {
			return ""
		}
		return l.rows[names].values[col].Text
	}
	// A table that a spreadsheet program knows as one needs the name of a new column at once.
	end := len(l.columns)
	for end > 0 && !l.columns[end-1].in(b.host) && nameOf(end-1) != "" {
		end--
	}
	if end == 0 || l.columns[end-1][b.host] != t.width-1 || l.transposed() {
		end = len(l.columns)
	}
	b.shift(columns, t.width, l.columns[:end], func(added *patch.Row, col int) {
		if name := nameOf(col); name != "" {
			added.Set(t.Row-1, name)
		}
	})
	for col := end; col < len(l.columns); col++ {
		rows.AddColumn(rows.Row(t.Row), nameOf(col))
	}
	return nil
}

// shift leaves a place for each match, by removing the host's rows that are not among them and adding the others.
func (b *book) shift(t *patch.Table, had int, matches []match, added func(r *patch.Row, i int)) {
	stays := make([]bool, had)
	for _, m := range matches {
		if m.in(b.host) {
			stays[m[b.host]] = true
		}
	}
	for i, stays := range stays {
		if !stays {
			t.Row(i + 1).Remove()
		}
	}
	after := 0
	for i, m := range matches {
		if m.in(b.host) {
			after += 1 + slices.Index(stays[after:], true)
		} else {
			added(t.Row(after).AddRow(), i)
		}
	}
}

// eachCell calls fn for each cell of a layout, with its row and column in the file, from 0.
func (l *layout) eachCell(fn func(i, col int, r *mergedRow, column match, want value)) {
	transposed := l.transposed()
	for i := range l.rows {
		for col, want := range l.rows[i].values {
			if transposed {
				fn(col, i, &l.rows[i], l.columns[col], want)
			} else {
				fn(i, col, &l.rows[i], l.columns[col], want)
			}
		}
	}
}

// cellsOf returns a way to look at the cells of a sheet in the order of [layout.eachCell], which keeps no more rows than it must.
func (l *layout) cellsOf(now *parse.Table) func(i, col int) parse.Cell {
	rows := map[int]parse.Row{}
	return func(i, col int) parse.Cell {
		row, isRead := rows[i]
		if !isRead {
			if row = now.Row(i + 1); !l.transposed() {
				clear(rows)
			}
			rows[i] = row
		}
		return row.Cell(col)
	}
}

// setCells writes the cells that do not have their values yet. A row that has moved takes its
// styles along, and a new cell has the style that it had in the other side, if the host knows that.
func (b *book) setCells(w *patch.Workbook, now *parse.Table, l *layout) error {
	t, cellAt, guest := w.Sheet(now), l.cellsOf(now), b.host.other()
	known := map[string]int{}
	for n, s := range slices.Backward(b.styles[b.host]) {
		known[s.exact] = n
	}
	var problems parse.Problems
	l.eachCell(func(i, col int, r *mergedRow, column match, want value) {
		style, hasStyle := l.styleNumber(b.host, r.match[b.host], column[b.host]), l.movedRows[guest]
		if !r.in(b.host) || !column.in(b.host) {
			n := l.styleNumber(guest, r.match[guest], column[guest])
			style, hasStyle = known[b.style(guest, n).exact]
			hasStyle = hasStyle && n > 0
		}
		has := value{Cell: cellAt(i, col)}
		if !now.Formulas && !hasStyle && want.same(has) { // t keeps each row that it is asked for
			return
		}
		cell := t.Row(i + 1)
		has.formula = cell.Formula(col)
		formula, area, isArray := cutArray(want.formula)
		switch {
		case has.Merged && (want.blank() || want.Text == has.Text):
		case isArray && (formula == "" && has.formula != "" || has.same(value{formula: formula})), want.same(has) && !hasStyle:
		case isArray && area != parse.CellName(col, i+1):
			problems = append(problems, parse.Errorf(b.place(l, i, col), "an array formula that fills several cells cannot be merged: %s", byHand))
		case isArray:
			cell.SetArrayFormula(col, formula, want.Cell)
		case want.Kind == parse.Error && want.Text == parse.LostText && want.formula == "":
			problems = append(problems, parse.Errorf(b.place(l, i, col), "%s has %s: type it again there", want.from, want.Text))
		case want.same(has):
			cell.SetFormula(col, has.formula, has.Cell)
		default:
			cell.SetFormula(col, want.formula, want.Cell)
		}
		if hasStyle {
			cell.SetStyle(col, style)
		}
	})
	return problems.Err()
}

// verify reads a sheet back, so that no fault in writing can lose a value unseen. It adds the formulas without a result to r.
func (b *book) verify(now *parse.Table, l *layout, r *Result) (err error) {
	cellAt := l.cellsOf(now)
	var lost, neverHad formulaTally
	l.eachCell(func(i, col int, row *mergedRow, column match, want value) {
		has, at := cellAt(i, col), func() parse.Place { return b.place(l, i, col) }
		hadResult := func(v Side) bool {
			return l.value(v, row.match, column).formula != "" && !lacksResult(l.value(v, row.match, column).Cell)
		}
		switch {
		case want.formula != "" && lacksResult(has) && slices.ContainsFunc(sides[:], hadResult):
			lost.add(at, want.formula)
		case want.formula != "" && lacksResult(has):
			neverHad.add(at, want.formula)
		case want.formula == "" && has.Text != want.Text && (!has.Merged || !want.blank()) && err == nil:
			err = parse.Errorf(at(), "would be read as %s, and not as %s: %s", parse.Quote(has.Text), parse.Quote(want.Text), byHand)
		}
	})
	r.Stale = append(r.Stale, lost.problems("only a spreadsheet program can calculate it after this merge")...)
	r.Warnings = append(r.Warnings, neverHad.problems("it was saved without one")...)
	return err
}

// place returns that of a cell, given its row and column in the file, from 0.
func (b *book) place(l *layout, i, col int) parse.Place {
	return parse.Place{File: b.file, Sheet: l.name, Line: i + 1, Cell: parse.CellName(col, i+1)}
}

const byHand = "keep one side's file, and repeat the other's changes in it"

func lacksResult(c parse.Cell) bool { return c.Kind == parse.Error && c.Text == parse.NoResult }
