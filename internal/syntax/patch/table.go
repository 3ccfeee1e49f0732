package patch

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Table is the text of a CSV file, and the changes to it.
type Table struct {
	text      string
	separator string
	rows      []*Row
	width     int // of the widest row
	added     int // columns
}

// A Row is a row of a [Table].
type Row struct {
	table      *Table
	start, end int
	texts      []string // of the cells, as they were read
	cells      []string // as they are written; nil until one is set
	like       *Row     // for a new row, the one whose quotes and spaces it copies
	followers  []*Row   // new rows
	removed    bool
}

// ReadTable reads text whose cells have the given separator.
func ReadTable(text string, separator byte) (*Table, error) {
	parsed, err := parse.CSV("", text, separator)
	if err != nil {
		return nil, err
	}
	t, starts := &Table{text: text, separator: string([]byte{separator})}, lineStarts(text)
	for row := range parsed.Rows() {
		r := &Row{table: t, start: starts[row.Line-1], end: lineEnd(text, starts[row.EndLine-1]), texts: make([]string, len(row.Cells))}
		for i, cell := range row.Cells {
			r.texts[i] = cell.Text
		}
		t.rows, t.width = append(t.rows, r), max(t.width, len(r.texts))
	}
	return t, nil
}

// Len returns the number of rows that were read.
func (t *Table) Len() int { return len(t.rows) }

// Row returns the row with a number, from 1.
func (t *Table) Row(number int) *Row { return t.rows[number-1] }

// AddColumn adds a column on the right, with its name in the row of names, and returns its index.
func (t *Table) AddColumn(names *Row, name string) int {
	col := t.width + t.added
	t.added++
	names.Set(col, name)
	return col
}

// AddRow adds a blank row after this one and those that were added after it before.
func (r *Row) AddRow() *Row {
	added := &Row{table: r.table, like: r, cells: make([]string, len(r.texts))}
	r.followers = append(r.followers, added)
	return added
}

// Remove removes the row.
func (r *Row) Remove() { r.removed = true }

// Cell returns the text that a cell had when it was read.
func (r *Row) Cell(col int) string {
	if col >= len(r.texts) {
		return ""
	}
	return r.texts[col]
}

// written returns the cells with their quotes and spaces.
func (r *Row) written() (cells []string) {
	t := r.table
	for rest := t.text[r.start:r.end]; ; {
		end := cellEnd(rest, t.separator)
		if cells = append(cells, rest[:end]); end == len(rest) {
			return cells
		}
		rest = rest[end+1:]
	}
}

// cellEnd returns the offset of the separator after the first cell of a row, or the row's length.
func cellEnd(row, separator string) int {
	first, _, _ := strings.Cut(row, separator)
	if !strings.HasPrefix(strings.TrimSpace(first), `"`) {
		return len(first)
	}
	at := strings.IndexByte(row, '"') + 1
	for at < len(row) && (row[at] != '"' || strings.HasPrefix(row[at:], `""`)) {
		if row[at] == '"' {
			at++
		}
		at++
	}
	after, _, _ := strings.Cut(row[at:], separator)
	return at + len(after)
}

// Set writes text in a cell, within the quotes and spaces that the cell has.
func (r *Row) Set(col int, text string) {
	model := r
	if r.like != nil {
		model = r.like
	}
	was := model.written()
	if r.cells == nil {
		r.cells = slices.Clone(was)
	}
	for len(r.cells) <= col {
		r.cells = append(r.cells, "")
	}
	old, lead, trail := "", "", ""
	if col < len(was) {
		old = strings.Trim(was[col], " \t")
		if lead = was[col]; old != "" {
			lead, trail, _ = strings.Cut(was[col], old)
		}
	}
	isQuoted := func(cell string) bool { return strings.HasPrefix(strings.TrimSpace(cell), `"`) }
	// Quotes that the old text needed say nothing about the file's habit.
	habit := isQuoted(old) && !r.table.needsQuotes(model.Cell(col)) ||
		len(was) > 1 && !slices.ContainsFunc(was, func(cell string) bool { return !isQuoted(cell) })
	if habit || r.table.needsQuotes(text) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	r.cells[col] = lead + text + trail
}

func (t *Table) needsQuotes(text string) bool {
	return strings.ContainsAny(text, "\"\r\n"+t.separator) || text != strings.TrimSpace(text)
}

// line returns the row's new text. A full row gets a cell in each new column.
func (r *Row) line() string {
	t := r.table
	text, cells := t.text[r.start:r.end], len(r.texts)
	if r.cells != nil {
		text, cells = strings.Join(r.cells, t.separator), len(r.cells)
	}
	isNote := cells == 1 && r.cells == nil && (r.texts[0] == "" || t.width > 1)
	if t.added > 0 && !isNote && (cells >= t.width || r.cells != nil || !strings.HasPrefix(text, "#")) {
		text += strings.Repeat(t.separator, max(t.width+t.added-cells, 0))
	}
	return text
}

// Text returns the file's text with the changes.
func (t *Table) Text() (string, error) {
	var splices []splice
	for _, r := range t.rows {
		switch {
		case r.removed:
			splices = append(splices, splice{previousEnd(t.text, r.start), r.end, ""})
		case r.cells != nil || t.added > 0:
			splices = append(splices, splice{r.start, r.end, r.line()})
		}
		for _, added := range r.followers {
			splices = append(splices, splice{r.end, r.end, eolAt(t.text, r.end) + added.line()})
		}
	}
	return apply(t.text, splices)
}
