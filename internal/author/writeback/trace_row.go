package writeback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// A rowTrace has the cells of a removed row that its item's values do not give back: formulas, and what is not read.
type rowTrace struct {
	Number int `msgpack:"n"`
	// Header is a sum of the first Width headings. While it holds, the columns have not moved.
	Width  int          `msgpack:"w"`
	Header uint32       `msgpack:"h"`
	Cells  []tracedCell `msgpack:"c,omitempty"`
}

type tracedCell struct {
	Col     int        `msgpack:"c"`
	Heading string     `msgpack:"h,omitempty"` // if no other column has it
	Text    string     `msgpack:"t,omitempty"`
	Kind    parse.Kind `msgpack:"k,omitempty"`
	Formula string     `msgpack:"f,omitempty"`
	IsOwn   bool       `msgpack:"o,omitempty"` // see [patch.Row.HasOwnFormula]
	IsUsual bool       `msgpack:"u,omitempty"` // the row above or below had its formula too
}

func (c tracedCell) value() parse.Cell { return parse.Cell{Text: c.Text, Kind: c.Kind} }

// column names the cell's column in a warning.
func (c tracedCell) column() string {
	if c.Heading == "" {
		return fmt.Sprint("column ", c.Col+1)
	}
	return fmt.Sprintf("the column %q", c.Heading)
}

// isIgnored reports whether a column has no name.
func (t *table) isIgnored(col int) bool {
	isMark := col == 0 && t.Marked
	return !isMark && (col >= len(t.Columns) || t.Columns[col].Name == "" && !t.Columns[col].Spanned)
}

// A leftOut reports whether the column with a name gives the item nothing.
type leftOut func(name string) bool

func (j *job) leavesOut(name string) bool {
	return hasFolded(j.options.Ignore, name) || slices.Contains(j.in.Conditions, name) && !j.in.IsField(name, j.typeOf(cmp.Or(j.edit.now, j.edit.old)))
}

func (t *join) leavesOut(name string) bool {
	for _, col := range t.Columns {
		if strings.EqualFold(col.Name, name) {
			return false
		}
	}
	return !hasFolded(append([]string{t.FieldColumn, t.LangColumn}, t.Input.KeyFields()...), name)
}

func hasFolded(names []string, name string) bool {
	return slices.ContainsFunc(names, func(each string) bool { return strings.EqualFold(each, name) })
}

// isUnread reports whether a column of the table gives its items nothing.
func (t *table) isUnread(col int, isLeftOut leftOut) bool {
	unread, isKnown := t.unread[col]
	if !isKnown {
		unread = t.isIgnored(col) || col < len(t.Columns) && t.Columns[col].Name != "" && !slices.Contains(t.Keys, col) && isLeftOut(t.Columns[col].Name)
		if t.unread == nil {
			t.unread = map[int]bool{}
		}
		t.unread[col] = unread
	}
	return unread
}

func (t *table) headerSum(width int) uint32 {
	var sum uint64
	for col := range width {
		sum = xxh3.HashStringSeed(t.nameOf(col), sum+1)
	}
	return uint32(sum)
}

// onlyUnder returns the one column that had a heading when the table was read, or -1.
func (t *table) onlyUnder(heading string) int {
	if t.headed == nil {
		t.headed = map[string]int{"": -1}
		for col := range t.Parsed.Width {
			if _, isRepeated := t.headed[t.nameOf(col)]; isRepeated {
				t.headed[t.nameOf(col)] = -1
			} else {
				t.headed[t.nameOf(col)] = col
			}
		}
	}
	if col, has := t.headed[heading]; has {
		return col
	}
	return -1
}

// traceOfRow returns what is to be kept of a record that is removed, or nil if it is no row of a table.
func traceOfRow(text record, isLeftOut leftOut) *rowTrace {
	r, isRow := text.(*row)
	if !isRow {
		return nil
	}
	width := max(r.Parsed.Width, len(r.Columns))
	t := &rowTrace{Width: width, Header: r.headerSum(width)}
	add := func(row *patch.Row, isHidden bool) {
		for col := range width {
			c, formula := row.Value(col), row.Formula(col)
			if _, first := r.holder(row, col); formula != "" || !c.Blank() && first == col && (isHidden || r.isUnread(col, isLeftOut) || r.isNull(c.Text)) {
				t.Cells = append(t.Cells, r.traceOfCell(row, col))
			}
		}
	}
	if r.block == nil {
		t.Number = r.own.Number()
		add(r.own, false)
	} else {
		for _, l := range r.block.lines {
			add(l.row, false)
		}
		for _, row := range r.block.hidden {
			add(row, true)
		}
	}
	if t.Cells == nil && r.book == nil {
		return nil
	}
	return t
}

func (t *table) traceOfCell(row *patch.Row, col int) tracedCell {
	c := tracedCell{Col: col, Text: row.Value(col).Text, Kind: row.Value(col).Kind, Formula: row.Formula(col), IsOwn: row.HasOwnFormula(col)}
	if t.onlyUnder(t.nameOf(col)) == col {
		c.Heading = t.nameOf(col)
	}
	for _, n := range []int{row.Number() - 1, row.Number() + 1} {
		c.IsUsual = c.IsUsual || c.Formula != "" && n > t.End && n <= t.Len() && row.MovedFrom(n, t.Table.Row(n).Formula(col)) == c.Formula
	}
	return c
}

// A formerRow is the row that a new one brings back.
type formerRow struct {
	*rowTrace
	isLeftOut leftOut
	inPlace   map[int]tracedCell // by column, or nil if the columns have moved
	guessed   map[int]string     // the formulas that cells have got from their columns
}

// bringBack tells a new record which one it brings back. The trace may be nil.
func bringBack(text record, t *trace, isLeftOut leftOut) {
	r, isRow := text.(*row)
	if t == nil || t.Row == nil || !isRow {
		return
	}
	r.former, t.isBack = formerRow{rowTrace: t.Row, isLeftOut: isLeftOut, guessed: map[int]string{}}, true
	if width := t.Row.Width; r.block == nil && t.Row.Number > 0 && width <= max(len(r.Columns), a1.Col.Max()) && r.headerSum(width) == t.Row.Header {
		r.former.inPlace = map[int]tracedCell{}
		for _, c := range t.Row.Cells {
			r.former.inPlace[c.Col] = c
		}
	}
}

// formerFormula returns the formula that a cell of a new row had, or "" if it had none. isKnown is false if the
// formula names other rows, which may have moved since: what the column has today is then the better guess.
func (r *row) formerFormula(col int) (formula string, isKnown bool) {
	c := r.former.inPlace[col]
	if r.former.inPlace == nil || col >= r.former.Width {
		return "", false
	}
	return r.own.MovedFrom(r.former.Number, c.Formula), c.Formula == "" || c.IsOwn
}

// formulaBack gives a cell of a row that comes back its former formula, or else that of its column, and reports whether it did.
func (r *row) formulaBack(to *patch.Row, col int, result parse.Cell) bool {
	if formula, isKnown := r.formerFormula(col); isKnown {
		to.SetFormula(col, formula, result)
		return formula != ""
	}
	formula := to.UsualFormula(col)
	if formula != "" {
		to.SetFormula(col, formula, result)
	} else if to.FillDown(col, result) {
		formula = r.Table.Row(to.Number()).Formula(col)
	}
	if r.former.guessed != nil {
		r.former.guessed[col] = strings.TrimPrefix(formula, "=")
	}
	return formula != ""
}

// restoreCells gives a new row, whose values have been written, the rest of what its former row had, and notes what it cannot.
func (r *row) restoreCells() {
	if r.former.rowTrace == nil {
		return
	}
	for col := range r.Columns {
		if formula, isKnown := r.formerFormula(col); isKnown && formula == "" && r.book != nil && !slices.Contains(r.given, col) {
			r.own.SetValue(col, parse.Cell{}) // it would take over the formula above
		}
	}
	for _, c := range r.former.Cells {
		col := c.Col
		if r.former.inPlace == nil {
			col = r.onlyUnder(c.Heading)
		}
		if r.block != nil || r.former.Number == 0 || col < 0 || col >= max(r.former.Width, len(r.Columns)) {
			r.job.noteLost(r.in.Place(), c, "")
		} else if _, isMerged := r.own.Merge(col); isMerged {
			r.job.noteLost(r.in.Place(), c, "")
		} else if c.Formula != "" {
			r.restoreFormula(col, c)
		} else if !r.restoreText(col, c.value()) {
			r.job.noteLost(r.in.Place(), c, "")
		}
	}
}

// restoreText writes a cell that says nothing about the item, and reports whether it could.
func (r *row) restoreText(col int, c parse.Cell) bool {
	if r.isNull(c.Text) && slices.Contains(r.given, col) {
		return true
	} else if !r.isIgnored(col) && (r.plain || !r.isUnread(col, r.former.isLeftOut) && !r.isNull(c.Text)) {
		return false
	}
	c.Text = r.asRead(c.Text)
	if r.own.SetValue(col, c); c.Kind == parse.String {
		r.own.SetDate(col, c.Text, r.neighbourRow(col))
	}
	return true
}

func (r *row) restoreFormula(col int, c tracedCell) {
	mayHave, isGiven := r.book != nil && !r.plain && !r.unfilled[col], slices.Contains(r.given, col)
	if !isGiven && (!mayHave || !r.formulaBack(r.own, col, c.value())) && (c.Kind == parse.Error || !r.restoreText(col, c.value())) {
		r.own.SetValue(col, parse.Cell{})
	}
	formula, isKnown := r.formerFormula(col)
	switch guessed := r.former.guessed[col]; {
	case mayHave && isKnown:
	case guessed == "":
		r.job.noteLost(r.in.Place(), c, ", and has no formula now")
	case !c.IsUsual && "="+guessed != formula:
		r.job.noteLost(r.in.Place(), c, ", and has the column's formula now")
	}
}

// noteLost notes that a cell of the job's item is not as it was.
func (j *job) noteLost(at source.Place, c tracedCell, now string) {
	j.lost[at.File] = append(j.lost[at.File], c.problem(at, j.edit.name(), cmp.Or(now, ", which is not brought back")))
}

func (c tracedCell) problem(at source.Place, item, fate string) source.Problem {
	return source.Problem{Place: at, Item: item, Message: fmt.Sprintf("its row had %q in %s%s", cmp.Or(c.Formula, c.Text), c.column(), fate)}
}
