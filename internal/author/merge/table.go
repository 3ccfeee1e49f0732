package merge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A table is one version of a CSV file or a sheet. If it is read transposed, its rows are the file's columns.
type table struct {
	source.Outline
	rows  []row // with the blank ones, so that rows[i] has the number i+1
	width int
}

type row struct {
	parse.Row
	formulas map[int]string // by column
	sums     []uint64       // a hash of each cell's value; 0 for a blank one
	// note is all of a line of CSV that stands outside the columns, such as a comment. The row then has no cells.
	note string
}

// noteColumn stands for a column wherever a row's note is meant.
const noteColumn = -2

// A value is what one cell holds.
type value struct {
	parse.Cell // with a formula, its result
	formula    string
	from       Side
}

func (v value) blank() bool { return v.Text == "" && v.formula == "" }

func (v value) String() string {
	if v.formula != "" {
		return v.formula
	}
	return v.Text
}

// same reports whether two values need no merging. Formulas must have the same coordinates.
func (v value) same(w value) bool {
	if v.formula != "" || w.formula != "" {
		return v.formula == w.formula || plainFormula(v.formula) == plainFormula(w.formula)
	}
	return v.Text == w.Text && (v.Kind == w.Kind || v.Text == "")
}

// alike is same, but for what saving in another program changes, as from 1.50 to 1.5 or from true to TRUE.
func (v value) alike(w value) bool {
	return v.same(w) || v.formula == "" && w.formula == "" && plainText(v.Text) == plainText(w.Text)
}

// plainText gives numbers, truth values and line breaks one spelling.
func plainText(text string) string {
	switch {
	case strings.EqualFold(text, "true"):
		return "true"
	case strings.EqualFold(text, "false"):
		return "false"
	case strings.HasSuffix(text, "0") && strings.Count(text, ".") == 1 && strings.Trim(text, "-.0123456789") == "":
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// newTable keeps the rows of an outline. formulas has those of a sheet by row and column as the file has them, from 0.
func newTable(outline source.Outline, formulas map[[2]int]string) *table {
	t := &table{Outline: outline}
	for r := range outline.Parsed.Rows() {
		for t.Parsed.Sheet != "" && len(r.Cells) > 0 && r.Cells[len(r.Cells)-1].Blank() {
			r.Cells = r.Cells[:len(r.Cells)-1]
		}
		r.Cells = slices.Clone(r.Cells)
		*t.grow(r.Number - 1) = row{Row: r}
	}
	for at, formula := range formulas {
		i, col := at[0], at[1]
		if t.transposed() {
			i, col = col, i
		}
		r := t.grow(i)
		if r.formulas == nil {
			r.formulas = map[int]string{}
		}
		r.formulas[col] = formula
		r.Cells = append(r.Cells, make([]parse.Cell, max(col+1-len(r.Cells), 0))...)
	}
	for i := range t.rows {
		r := &t.rows[i]
		if t.isNote(r) {
			start, end := r.Range()
			r.note, r.Cells = t.Parsed.Text[start:end], nil
		}
		r.sums, t.width = make([]uint64, len(r.Cells)), max(t.width, len(r.Cells))
		for col := range r.Cells {
			// A formula's text depends on where it stands, and its result on other cells.
			if v := r.value(col); v.formula != "" {
				r.sums[col] = 1
			} else if v.Text != "" {
				r.sums[col] = xxh3.HashString(plainText(v.Text))
			}
		}
	}
	return t
}

func (t *table) grow(i int) *row {
	for len(t.rows) <= i {
		t.rows = append(t.rows, row{Row: parse.Row{Number: len(t.rows) + 1}})
	}
	return &t.rows[i]
}

func (t *table) transposed() bool { return t.Parsed != nil && t.Parsed.Original != nil }

// isNote reports whether a row is a line of CSV whose cells have nothing to do with the columns.
func (t *table) isNote(r *row) bool {
	if t.Parsed.Sheet != "" || t.transposed() || r.Blank() || t.Row <= r.Number && r.Number <= t.End {
		return false
	}
	short := len(r.Cells) < len(t.Names) || r.Cells[len(r.Cells)-1].Blank()
	return short && source.IsComment(r.Row) && !strings.HasPrefix(t.rows[max(t.Row-1, 0)].Cell(0).Text, "##")
}

// value returns what the row holds in a column. The row may be nil, and the column -1.
func (r *row) value(col int) value {
	switch {
	case r == nil:
		return value{}
	case col == noteColumn:
		return value{Cell: parse.Cell{Text: strings.TrimRight(r.note, ",;\t|")}}
	case r.Cell(col).Merged:
		return value{}
	}
	return value{Cell: r.Cell(col), formula: r.formulas[col]}
}

func (r *row) sum(col int) uint64 {
	if col < 0 || col >= len(r.sums) {
		return 0
	}
	return r.sums[col]
}

func (r *row) blank() bool { return r.note == "" && r.formulas == nil && r.Blank() }

// isRemark reports whether a row holds no data.
func (r *row) isRemark() bool { return r.note != "" || r.blank() || source.IsComment(r.Row) }

// row returns nil for the index -1.
func (t *table) row(i int) *row {
	if i < 0 {
		return nil
	}
	return &t.rows[i]
}

// name returns what a column is called, or "".
func (t *table) name(col int) string {
	switch {
	case col < 0 || t.Row == 0:
		return ""
	case col < len(t.Names) && t.Names[col] != "":
		return t.Names[col]
	}
	return t.rows[t.Row-1].Cell(col).Text
}

// labels returns a text for each column with a name that no other column has, and "" for the rest.
func (t *table) labels() []string {
	labels, seen := make([]string, t.width), map[string]int{}
	for col := range labels {
		if name := strings.ToLower(t.name(col)); name != "" {
			labels[col] = name + "\x00" + strconv.Itoa(seen[name])
			seen[name]++
		}
	}
	return labels
}
