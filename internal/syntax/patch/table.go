package patch

import (
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Table is a CSV file or a sheet of a [Workbook], and the changes to it. Only the rows
// of CSV that are asked for are read, unless a column is added or removed.
type Table struct {
	// Header is the number of a sheet's last row above the records, at first that of the first row that is not blank.
	// A row that is added right after it takes after the row below, and not after the header.
	Header int

	parsed    *parse.Table
	separator string
	rows      map[int]*Row // by number
	added     int          // columns
	removed   map[int]bool // columns
	names     int          // the number of the row that has the names of those columns

	sheet *worksheet // nil for CSV
	gap   int        // see firstGap
	axis  a1.Axis    // of the sheet, along which the rows are counted
}

// A Row is a row of a [Table].
type Row struct {
	table     *Table
	read      parse.Row // for a new row, the one whose quotes and spaces it copies
	isNew     bool
	cells     []string      // as they are written; nil until one is set
	entries   map[int]entry // in a sheet, in place of cells
	followers []*Row        // new rows
	removed   bool
}

// NewTable starts the changes to a table that was read from CSV.
func NewTable(parsed *parse.Table) *Table {
	return &Table{parsed: parsed, separator: string([]byte{parsed.Separator}), rows: map[int]*Row{}, removed: map[int]bool{}}
}

// Len returns the number of the last row that was read.
func (t *Table) Len() int { return t.parsed.Last() }

// Row returns the row with a number, from 1.
func (t *Table) Row(number int) *Row {
	if t.rows[number] == nil {
		t.rows[number] = &Row{table: t, read: t.parsed.Row(number)}
	}
	return t.rows[number]
}

// AddColumn adds a column on the right, with its name in the row of names, and returns its index.
func (t *Table) AddColumn(names *Row, name string) int {
	col := t.width() + t.added
	t.added, t.names = t.added+1, names.Number()
	names.Set(col, name)
	return col
}

// RemoveIfBlank removes a column if, after the changes so far, it has nothing below the row with a number.
// The others keep their indexes until [Table.Text]. That undoes [Table.AddColumn] exactly,
// except that rows which were short stay filled up.
func (t *Table) RemoveIfBlank(col, below int) {
	for row := range t.parsed.Rows() {
		if row.Number > below && t.rows[row.Number] == nil && (&Row{table: t, read: row}).fills(col) {
			return
		}
	}
	for number, r := range t.rows {
		if number > below && r.fills(col) || number == below && r.addsTo(col) {
			return
		}
	}
	t.removed[col], t.names = true, below
}

// fills reports whether the row, or one that was added after it, is to have something in a column.
func (r *Row) fills(col int) bool {
	text := r.Cell(col)
	if col < len(r.cells) {
		text = strings.Trim(r.cells[col], " \t\"")
	}
	if e, isSet := r.entries[col]; isSet {
		text = e.value.Text + e.formula
	} else if text == "" {
		text = r.Formula(col)
	}
	return text != "" && !r.removed || r.addsTo(col)
}

func (r *Row) addsTo(col int) bool {
	return slices.ContainsFunc(r.followers, func(added *Row) bool { return added.fills(col) })
}

// AddRow adds a blank row after this one and those that were added after it before.
func (r *Row) AddRow() *Row {
	added := &Row{table: r.table, read: r.read, isNew: true}
	if r.table.sheet == nil {
		added.cells = make([]string, len(r.read.Cells))
	}
	r.followers = append(r.followers, added)
	return added
}

// AddNextRow adds a blank row right after this one, above those that were added after it before.
func (r *Row) AddNextRow() *Row {
	added := r.AddRow()
	r.followers = slices.Insert(r.followers[:len(r.followers)-1], 0, added)
	return added
}

// newRows returns the rows that were added after this one, and after those, in order.
func (r *Row) newRows() []*Row { return r.appendNewRows(nil) }

func (r *Row) appendNewRows(rows []*Row) []*Row {
	for _, added := range r.followers {
		rows = added.appendNewRows(append(rows, added))
	}
	return rows
}

// Remove removes the row.
func (r *Row) Remove() { r.removed = true }

// Cell returns the text that a cell had when it was read.
func (r *Row) Cell(col int) string { return r.Value(col).Text }

func (t *Table) written(c parse.Cell) string { return t.parsed.Text[c.Start:c.End] }

func (r *Row) allWritten() []string {
	cells := make([]string, len(r.read.Cells))
	for i, c := range r.read.Cells {
		cells[i] = r.table.written(c)
	}
	return cells
}

// Set writes text in a cell, within the quotes and spaces that the cell has.
// In a sheet it stays text, whatever it looks like.
func (r *Row) Set(col int, text string) {
	if r.table.sheet != nil {
		r.SetValue(col, parse.Cell{Text: text})
		return
	}
	t, was := r.table, r.read.Cell(col)
	lead, trail := t.written(was), ""
	if old := strings.Trim(lead, " \t"); old != "" {
		lead, trail, _ = strings.Cut(lead, old)
	}
	isBare := func(c parse.Cell) bool { return !strings.HasPrefix(strings.TrimSpace(t.written(c)), `"`) }
	// Quotes that the old text needed say nothing about the file's habit.
	habit := !isBare(was) && !t.needsQuotes(was.Text) || len(r.read.Cells) > 1 && !slices.ContainsFunc(r.read.Cells, isBare)
	if habit || t.needsQuotes(text) {
		text = parse.QuoteCell(text)
	}
	if r.cells == nil {
		r.cells = r.allWritten()
	}
	r.cells = append(r.cells, make([]string, max(col+1-len(r.cells), 0))...)
	r.cells[col] = lead + text + trail
}

func (t *Table) needsQuotes(text string) bool {
	return strings.ContainsAny(text, "\"\r\n"+t.separator) || text != strings.TrimSpace(text)
}

// line returns the row's new text. A full row gets a cell in each new column.
func (r *Row) line() string {
	t, cells, width := r.table, r.cells, r.table.parsed.Width
	if cells == nil {
		cells = r.allWritten()
		if isNote := len(cells) == 1 && (r.Cell(0) == "" || width > 1) || len(cells) < width && strings.HasPrefix(cells[0], "#"); isNote {
			return strings.Join(cells, t.separator)
		}
	}
	kept := make([]string, 0, len(cells)+t.added)
	for col := 0; col < len(cells) || t.added > 0 && col < width+t.added; col++ {
		switch {
		case t.removed[col]:
		case col < len(cells):
			kept = append(kept, cells[col])
		default:
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, t.separator)
}

// Text returns the text of a CSV file with the changes.
func (t *Table) Text() (string, error) {
	if t.parsed.Original != nil {
		return t.transposedText()
	}
	text, everyRow := t.parsed.Text, t.added > 0 || len(t.removed) > 0
	var splices []splice
	add := func(r *Row) {
		start, end := r.read.Range()
		switch {
		case r.removed:
			splices = append(splices, splice{previousEnd(text, start), end, ""})
		case r.cells != nil || everyRow:
			splices = append(splices, splice{start, end, r.line()})
		}
		for _, added := range r.newRows() {
			splices = append(splices, splice{end, end, eolAt(text, end) + added.line()})
		}
	}
	for _, number := range slices.Sorted(maps.Keys(t.rows)) {
		add(t.rows[number])
	}
	if everyRow {
		for row := range t.parsed.Rows() {
			if t.rows[row.Number] == nil {
				add(&Row{table: t, read: row})
			}
		}
	}
	return apply(text, splices)
}
