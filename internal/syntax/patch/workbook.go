package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Workbook is an XLSX file, and the changes to it. Every row, column and cell is named by where it
// was when the file was read, whatever has been added or removed since. It is not safe for concurrent use.
//
// A cell that cannot be written is reported by [Workbook.Bytes], or beforehand by [Row.Refusal].
type Workbook struct {
	parsed   *parse.Workbook
	sheets   []*worksheet
	unlocked []bool // see isLocked
	changes  []Change
	styles   *cellStyles // nil until they are needed
}

// A worksheet is a sheet of a [Workbook].
type worksheet struct {
	parse.Sheet
	book    *Workbook
	tables  [2]*Table // by the axis along which their rows are counted
	results map[a1.Cell]parse.Cell

	*grid // nil until it is loaded
	err   error
}

// NewWorkbook starts the changes to a workbook.
func NewWorkbook(parsed *parse.Workbook) *Workbook {
	w := &Workbook{parsed: parsed}
	for _, s := range parsed.Sheets {
		w.sheets = append(w.sheets, &worksheet{Sheet: s, book: w, results: map[a1.Cell]parse.Cell{}})
	}
	return w
}

// Parsed returns the workbook as it was read.
func (w *Workbook) Parsed() *parse.Workbook { return w.parsed }

func (w *Workbook) sheet(name string) *worksheet {
	return w.sheets[slices.IndexFunc(w.sheets, func(s *worksheet) bool { return s.Name == name })]
}

// Sheet returns the table through which a sheet is changed. parsed must be one of the workbook's
// sheets, and may be transposed. A sheet that is asked for again gives the same table.
func (w *Workbook) Sheet(parsed *parse.Table) *Table {
	s, axis := w.sheet(parsed.Sheet), a1.Row
	if parsed.Original != nil {
		axis = a1.Col
	}
	if s.tables[axis] == nil {
		t := NewTable(parsed)
		t.sheet, t.axis, s.tables[axis] = s, axis, t
		for row := range parsed.Rows() {
			if t.Header = row.Number; !row.Blank() {
				break
			}
		}
	}
	return s.tables[axis]
}

// SetResult replaces the saved result of a cell's formula, or a cell that a formula
// spills into, and keeps the formula. The sheet must be one of the workbook's.
func (w *Workbook) SetResult(sheet string, at a1.Cell, result parse.Cell) {
	w.sheet(sheet).results[at] = result
}

// Bytes returns the file with the changes, or [parse.Problems] with all that stands in their way.
// It calculates nothing: formulas keep their saved results, and those of new rows have none.
func (w *Workbook) Bytes() ([]byte, error) {
	s := newSaving(w)
	data, err := s.run()
	if w.changes = nil; err == nil {
		w.changes = s.changes()
	}
	return data, err
}

// Changes returns what the last call of [Workbook.Bytes] did, for each sheet whose cells it changed or moved.
func (w *Workbook) Changes() []Change { return w.changes }

// A Change is what has happened to one sheet.
type Change struct {
	Sheet string
	// Set has the cells that were given another value or a formula, by where they now stand, in order.
	// It has the formulas that new rows took over, but none whose references only moved.
	Set []a1.Cell
	// Shifts has the rows and the columns that came and went, by axis.
	Shifts [2]Shift
}

// Moved reports whether rows or columns were added or removed.
func (c Change) Moved() bool { return c.Shifts[a1.Row].moves() || c.Shifts[a1.Col].moves() }

// Now returns where an old cell now stands, and false if it was removed.
func (c Change) Now(old a1.Cell) (a1.Cell, bool) {
	row, rowStays := c.Shifts[a1.Row].Now(old[a1.Row])
	col, colStays := c.Shifts[a1.Col].Now(old[a1.Col])
	return a1.Cell{row, col}, rowStays && colStays
}

// load reads the sheet's XML, once.
func (s *worksheet) load() error {
	if s.grid == nil && s.err == nil {
		s.grid, s.err = readGrid(s.book.parsed, s.Sheet)
	}
	return s.err
}

func (s *worksheet) place(c a1.Cell) parse.Place {
	at := parse.Place{File: s.book.parsed.File(), Sheet: s.Name, Line: c[a1.Row]}
	if c != (a1.Cell{}) {
		at.Cell = c.String()
	}
	return at
}

// shown returns what a cell was read as.
func (s *worksheet) shown(c a1.Cell) parse.Cell {
	for axis, t := range s.tables {
		if t != nil {
			return t.Row(c[axis]).read.Cell(c[1-axis] - 1)
		}
	}
	return parse.Cell{}
}

// An entry is what a cell of a sheet is to hold.
type entry struct {
	value    parse.Cell
	formula  string // without its =
	replaces bool   // it may take the place of a formula
	isArray  bool   // the formula is an array formula of this one cell
	ownStyle string // "" for the style that the cell has or takes over
}

// at returns the sheet's cell that is in a column of the row with a number.
func (t *Table) at(number, col int) (c a1.Cell) {
	c[t.axis], c[t.axis.Other()] = number, col+1
	return c
}

// width returns the index of the first column that is free.
func (t *Table) width() int {
	if t.sheet == nil || t.sheet.load() != nil {
		return t.parsed.Width
	}
	return max(t.parsed.Width, t.sheet.lastFormula[t.axis.Other()])
}

// Number returns the number that the row had. A new row has that of the old row which it follows.
func (r *Row) Number() int { return r.read.Number }

// Value returns a cell as it was read.
func (r *Row) Value(col int) parse.Cell {
	if r.isNew {
		return parse.Cell{}
	}
	return r.read.Cell(col)
}

// SetValue writes a value of some kind in a cell, and clears it if the value is blank. CSV takes the text.
//
// In a sheet a [parse.Number] is a number, and a [parse.String] a date or time in ISO 8601. Either
// goes as text if it would not be read back the same: a number of more than 15 digits or
// in a cell that is formatted as a date, and a date in a cell that is not.
func (r *Row) SetValue(col int, c parse.Cell) {
	if r.table.sheet == nil {
		r.Set(col, c.Text)
		return
	}
	r.enter(col, entry{value: c})
}

// SetFormula writes a formula such as "=B2*2" and its result, in place of whatever formula the cell has. The
// formula "" leaves just the value, as CSV always does. It is written as if it stood in the row [Row.Number] of
// the sheet as it was read: its references then move with the rows, and are filled down into a new one.
func (r *Row) SetFormula(col int, formula string, result parse.Cell) {
	if r.table.sheet == nil {
		r.Set(col, result.Text)
		return
	}
	r.enter(col, entry{value: result, formula: strings.TrimPrefix(formula, "="), replaces: true})
}

// SetArrayFormula is [Row.SetFormula] for an array formula that fills just this cell of a sheet.
func (r *Row) SetArrayFormula(col int, formula string, result parse.Cell) {
	r.enter(col, entry{value: result, formula: strings.TrimPrefix(formula, "="), replaces: true, isArray: true})
}

// SetStyle gives a cell that has been set the workbook's style with a number.
func (r *Row) SetStyle(col, style int) {
	if e, ok := r.entries[col]; ok {
		e.ownStyle = strconv.Itoa(style)
		r.entries[col] = e
	}
}

func (r *Row) enter(col int, e entry) {
	if r.entries == nil {
		r.entries = map[int]entry{}
	}
	r.entries[col] = e
}

// Formula returns the formula that a cell had, such as "=B2*2", or "". Each cell of a shared
// formula has its own, and each of an array or a data table has that of the first.
func (r *Row) Formula(col int) string {
	s := r.table.sheet
	if s == nil || r.isNew || s.load() != nil {
		return ""
	}
	if formula := s.formulaAt(r.table.at(r.Number(), col)); formula != "" {
		return "=" + formula
	}
	return ""
}

// Refusal returns a [parse.Problem] if an old cell cannot take another value, and else nil.
func (r *Row) Refusal(col int) error {
	s, at := r.table.sheet, r.table.at(r.Number(), col)
	if s == nil || r.isNew {
		return nil
	}
	if err := s.load(); err != nil {
		return err
	}
	why := s.obstacle(at, false)
	if m, ok := s.merges.find(at); ok && why == "" && at != m.area.First() {
		why = inMerge(m.area)
	}
	if why == "" {
		return nil
	}
	return parse.Errorf(s.place(at), "%s", why)
}
