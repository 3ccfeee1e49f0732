package parse

import "slices"

// A Transposition has, for each column of a transposed table, the line of the file
// that it lies on. It is nil for a table that is as its file has it.
type Transposition []int

// Locate returns the line and the name of a cell in the file, given its row's number and
// line and its column in the table. The column -1 stands for the whole row.
func (lines Transposition) Locate(number, line, col int) (int, string) {
	switch {
	case lines != nil && col >= len(lines):
		return lines[len(lines)-1], CellName(number-1, col+1)
	case lines != nil:
		return lines[max(col, 0)], CellName(number-1, max(col, 0)+1)
	case col >= 0:
		return line, CellName(col, number)
	}
	return line, ""
}

// Transposed returns the table with a row for each of its columns. Places and the
// bytes of cells stay those of the file. Its rows have no [Row.Range].
func (t *Table) Transposed() (*Table, error) {
	type placed struct {
		Cell
		at int
	}
	var columns [][]placed
	var lines Transposition
	for row := range t.Rows() {
		if row.Number > maxColumns {
			if row.Blank() {
				continue
			}
			return nil, Errorf(t.Place(row, -1), "a transposed table has at most %d rows", maxColumns)
		}
		for len(lines) < row.Number-1 { // a sheet leaves out its blank rows
			lines = append(lines, len(lines)+1)
		}
		lines = append(lines, row.Line)
		for col, c := range row.Cells {
			if c.Blank() && t.Sheet != "" {
				continue
			}
			columns = append(columns, make([][]placed, max(col+1-len(columns), 0))...)
			columns[col] = append(columns[col], placed{c, row.Number - 1})
		}
	}
	out := &Table{File: t.File, Sheet: t.Sheet, Len: len(columns), Text: t.Text, Separator: t.Separator, Width: len(lines), Transposition: lines, Original: t}
	out.row = func(number int, cells []Cell) Row {
		if number < 1 || number > len(columns) {
			return Row{Number: number}
		}
		cells = slices.Grow(cells[:0], len(lines))[:len(lines)]
		clear(cells)
		for _, c := range columns[number-1] {
			cells[c.at] = c.Cell
		}
		return Row{Number: number, Line: lines[0], EndLine: lines[0], Cells: cells}
	}
	out.rows = func(yield func(Row) bool) {
		var row Row
		for number := 1; number <= len(columns); number++ {
			if row = out.row(number, row.Cells); !yield(row) {
				return
			}
		}
	}
	return out, nil
}

// Across returns a sheet as [Table.Transposed] does, but with nothing in its rows, and so for any
// size. It serves to add and remove columns.
func (t *Table) Across() *Table {
	return &Table{
		File: t.File, Sheet: t.Sheet, Len: t.Width, Width: t.Last(), Original: t,
		row: func(number int, _ []Cell) Row { return Row{Number: number} }, rows: func(func(Row) bool) {},
	}
}
