package patch

import (
	"strings"
)

// transposedText is [Table.Text] for a table whose rows are the columns of its file.
func (t *Table) transposedText() (string, error) {
	var rows []*Row
	for number := 1; number <= t.Len(); number++ {
		r := t.Row(number)
		if !r.removed {
			rows = append(rows, r)
		}
		rows = append(rows, r.newRows()...)
	}
	file, end := t.parsed.Original, 0
	var splices []splice
	for line := range file.Rows() {
		var start int
		start, end = line.Range()
		text, isSet := t.across(rows, line.Number-1, len(line.Cells))
		first := line.Cell(0).Text
		isNote := len(line.Cells) < file.Width && (strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "##") || strings.HasPrefix(first, "//"))
		if t.removed[line.Number-1] {
			splices = append(splices, splice{previousEnd(file.Text, start), end, ""})
		} else if text != file.Text[start:end] && (isSet || !isNote) {
			splices = append(splices, splice{start, end, text})
		}
	}
	for col := t.parsed.Width; col < t.parsed.Width+t.added; col++ {
		text, _ := t.across(rows, col, file.Width)
		splices = append(splices, splice{end, end, eolAt(file.Text, end) + text})
	}
	return apply(file.Text, splices)
}

// across returns the line that has the rows' cells in a column, and whether one of them has
// been set. It had a number of cells, and stays short if it was.
func (t *Table) across(rows []*Row, col, had int) (line string, isSet bool) {
	cells, length := make([]string, len(rows)), 0
	for i, r := range rows {
		was := ""
		if !r.isNew {
			was = t.written(r.read.Cell(col))
		}
		if cells[i] = was; col < len(r.cells) {
			cells[i] = r.cells[col]
		}
		if isSet = isSet || cells[i] != was; cells[i] != "" || had == t.Len() || !r.isNew && r.read.Number <= had {
			length = i + 1
		}
	}
	return strings.Join(cells[:length], t.separator), isSet
}
