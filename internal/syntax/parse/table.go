package parse

import (
	"iter"
	"strings"
)

// A Cell is one value of a table. Its text is trimmed, unless it stood in quotes in CSV.
type Cell struct {
	Text string
	// Start and End are its bytes. In CSV they reach from separator to separator
	// in [Table.Text]. In a workbook they are those of its element in the sheet's
	// XML; a blank cell has none, and a merged one has those of the first.
	Start, End int32
	// Kind is Plain in CSV. A workbook also has Number, Bool and Error, and
	// String for a date or time, whose Text is then in ISO 8601.
	Kind Kind
	// Merged marks a copy of the first cell of a merged range.
	Merged bool
}

// Blank reports whether the cell shows nothing.
func (c Cell) Blank() bool { return c.Text == "" }

// Equal reports whether two cells hold the same, wherever they lie.
func (c Cell) Equal(d Cell) bool { return c.Text == d.Text && c.Kind == d.Kind && c.Merged == d.Merged }

// A Row is a row of a table. It may be shorter or longer than its neighbours.
type Row struct {
	Number  int // from 1, as a spreadsheet counts
	Line    int // in CSV, its first line; in a workbook, Number
	EndLine int // in CSV, its last line; in a workbook, Number
	Cells   []Cell
}

// Cell returns the cell in a column, which is blank past the end of the row.
func (r Row) Cell(col int) Cell {
	if col < 0 || col >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[col]
}

// Range returns the bytes of a row of CSV, without its line end.
func (r Row) Range() (start, end int) { return int(r.Cells[0].Start), int(r.Cells[len(r.Cells)-1].End) }

// Blank reports whether every cell is blank.
func (r Row) Blank() bool {
	for _, c := range r.Cells {
		if !c.Blank() {
			return false
		}
	}
	return true
}

// A Table is a CSV file or one sheet of a workbook.
type Table struct {
	File  string
	Sheet string // empty for CSV

	Len     int // the number of rows that Rows yields
	Width   int // of the widest row
	lastRow int // of a sheet
	// Warnings are about what a sheet has that its cells cannot show.
	Warnings Problems
	// Conflicts are the cells of a sheet that have the markers of a merge.
	Conflicts Problems
	// Formulas and Merges say that a sheet has some.
	Formulas, Merges bool

	// Only for CSV:
	Text      string
	Separator byte
	starts    []rowStart

	// Only for the result of [Table.Transposed]:
	Transposition Transposition
	Original      *Table

	row  func(number int, cells []Cell) Row // nil for CSV as its file has it
	rows iter.Seq[Row]
}

// Rows yields the rows in order, blank ones perhaps not, as often as asked.
// The next row reuses Cells, so clone them to keep them.
func (t *Table) Rows() iter.Seq[Row] { return t.rows }

// Last returns the number of the last row, which in a sheet with blank rows is more than Len.
func (t *Table) Last() int { return max(t.Len, t.lastRow) }

// Place returns the place of a row's cell, or of the whole row for column -1.
func (t *Table) Place(row Row, col int) Place {
	at := Place{File: t.File, Sheet: t.Sheet}
	at.Line, at.Cell = t.Transposition.Locate(row.Number, row.Line, col)
	return at
}

// CheckNames refuses a table whose column names are over [MaxSize] when each is counted once
// for every cell under it, as its records would hold them. Each row may get some bytes from defaults too.
func (t *Table) CheckNames(names []string, defaults int) error {
	size := int64(defaults)
	for _, name := range names {
		size += int64(len(name))
	}
	if size*int64(t.Len) <= MaxSize {
		return nil
	}
	size = int64(defaults) * int64(t.Len)
	for row := range t.Rows() {
		for col, c := range row.Cells[:min(len(row.Cells), len(names))] {
			if !c.Blank() {
				size += int64(len(names[col]))
			}
		}
		if size > MaxSize {
			return Errorf(Place{File: t.File, Sheet: t.Sheet}, "is over the limit of 1 GiB, counting each column's name and default once for every cell under it: shorten them, or split the file")
		}
	}
	return nil
}

// maxColumns is the width of a worksheet.
const maxColumns = 1 << 14

// ProtectFormula puts an apostrophe before text that a spreadsheet would run
// as a formula when it opens a CSV file. [CSV] takes it off again.
func ProtectFormula(s string) string {
	if startsFormula(strings.TrimLeft(s, "'")) {
		return "'" + s
	}
	return s
}

func unprotectFormula(s string) string {
	if s != "" && s[0] == '\'' && startsFormula(strings.TrimLeft(s, "'")) {
		return s[1:]
	}
	return s
}

func startsFormula(s string) bool {
	for _, r := range strings.TrimLeft(s, " ") {
		return strings.ContainsRune("=+-@\t\r\n＝＋－＠", r)
	}
	return false
}
