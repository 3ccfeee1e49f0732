package writeback

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// A rowTrace has the cells of a removed row that its item's values do not give back: formulas, and those of ignored columns.
type rowTrace struct {
	Number int `msgpack:"n"`
	// Header is a sum of the first Width headings. While it holds, the columns have not moved.
	Width  int          `msgpack:"w"`
	Header uint32       `msgpack:"h"`
	Cells  []tracedCell `msgpack:"c,omitempty"`
}

type tracedCell struct {
	Col     int        `msgpack:"c"`
	Heading string     `msgpack:"h,omitempty"`
	Text    string     `msgpack:"t,omitempty"`
	Kind    parse.Kind `msgpack:"k,omitempty"`
	Formula string     `msgpack:"f,omitempty"`
	IsOwn   bool       `msgpack:"o,omitempty"` // see [patch.Row.HasOwnFormula]
}

func (c tracedCell) String() string { return c.Heading + ": " + cmp.Or(c.Formula, c.Text) }

// isIgnored reports whether nothing reads a column.
func (t *table) isIgnored(col int) bool {
	isMark := col == 0 && t.Marked
	return !isMark && (col >= len(t.Columns) || t.Columns[col].Name == "" && !t.Columns[col].Spanned)
}

func (t *table) headerSum(width int) uint32 {
	var sum uint64
	for col := range width {
		sum = xxh3.HashStringSeed(t.nameOf(col), sum+1)
	}
	return uint32(sum)
}

// traceOfRow returns what is to be kept of a record that is removed, or nil if it is no row of a table.
func traceOfRow(text record) *rowTrace {
	r, isRow := text.(*row)
	if !isRow {
		return nil
	}
	rows := []*patch.Row{r.own}
	if r.block != nil {
		rows = slices.Clone(r.block.hidden)
		for _, l := range r.block.lines {
			rows = append(rows, l.row)
		}
	}
	width := max(r.Parsed.Width, len(r.Columns))
	t := &rowTrace{Number: rows[0].Number(), Width: width, Header: r.headerSum(width)}
	for _, row := range rows {
		for col := range width {
			if c, formula := row.Value(col), row.Formula(col); formula != "" || r.isIgnored(col) && !c.Blank() && !c.Merged {
				t.Cells = append(t.Cells, tracedCell{col, r.nameOf(col), c.Text, c.Kind, formula, row.HasOwnFormula(col)})
			}
		}
	}
	if t.Cells == nil && r.book == nil {
		return nil
	}
	return t
}

// A formerRow is the row that a new one brings back.
type formerRow struct {
	*rowTrace
	inPlace map[int]tracedCell // by column, or nil if the columns have moved
}

// bringBack tells a new record which one it brings back. The trace may be nil.
func bringBack(text record, t *trace) {
	r, isRow := text.(*row)
	if !isRow || t == nil || t.Row == nil {
		return
	}
	r.former = formerRow{rowTrace: t.Row}
	if width := t.Row.Width; r.block == nil && width <= max(len(r.Columns), a1.Col.Max()) && r.headerSum(width) == t.Row.Header {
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
		if r.plain || r.block != nil || !r.restore(c) {
			r.job.lost[r.in.File] = append(r.job.lost[r.in.File], c.String())
		}
	}
}

// restore reports whether the row has a traced cell again.
func (r *row) restore(c tracedCell) bool {
	col, value := c.Col, parse.Cell{Text: c.Text, Kind: c.Kind}
	if r.former.inPlace == nil {
		col = r.ignoredUnder(c.Heading)
	}
	if col < 0 || col >= max(r.former.Width, len(r.Columns)) {
		return false
	} else if _, isMerged := r.own.Merge(col); isMerged || r.unfilled[col] {
		return false
	}
	switch formula, isKnown := r.formerFormula(col); {
	case c.Formula == "" && r.isIgnored(col):
		value.Text = r.asRead(value.Text)
		if r.own.SetValue(col, value); value.Kind == parse.String {
			r.own.SetDate(col, value.Text, r.neighbourRow(col))
		}
	case c.Formula == "" || r.book == nil:
		return false
	case !isKnown:
		return formula != "" && (formula == "="+r.own.UsualFormula(col) || formula == r.Table.Row(r.own.Number()).Formula(col))
	case !slices.Contains(r.given, col):
		r.own.SetFormula(col, formula, value)
	}
	return true
}

// ignoredUnder returns the first ignored column with a heading, or -1.
func (t *table) ignoredUnder(heading string) int {
	for col := 0; heading != "" && col < len(t.Columns); col++ {
		if t.isIgnored(col) && t.nameOf(col) == heading {
			return col
		}
	}
	return -1
}
