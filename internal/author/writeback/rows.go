package writeback

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// A line is one row of a record that may have several, while they are being changed.
type line struct {
	row     *patch.Row         // nil if it is new
	written map[int]parse.Cell // the cells that have been set
}

func newLine(row *patch.Row) *line { return &line{row, map[int]parse.Cell{}} }

func (l *line) value(col int) parse.Cell {
	if c, ok := l.written[col]; ok || l.row == nil {
		return c
	}
	return l.row.Value(col)
}

func (l *line) cell(col int) string { return l.value(col).Text }

// copyCell gives a line what another has in a column.
func (t *table) copyCell(to, from *line, col int) {
	c := from.value(col)
	if _, isWritten := from.written[col]; !isWritten {
		c.Text = t.asRead(c.Text)
	}
	if to.cell(col) != from.cell(col) {
		to.written[col] = c
	}
}

// asRead returns what to write in a cell to have the text of another.
func (t *table) asRead(text string) string {
	if _, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil {
		return text
	}
	return t.protect(text)
}

// isNote reports whether a row that starts with some text is a remark.
func isNote(first string) bool {
	return strings.HasPrefix(first, "##") || strings.HasPrefix(first, "# ")
}

// A group is the lines of a record, or of one entry of a continued list or map.
// Its own values stand in the first, and the others may repeat them.
type group struct {
	table *table
	level *source.Level
	outer *group
	lines []*line
}

func (g *group) Value(col int) parse.Cell { return g.lines[0].value(col) }

func (g *group) set(col int, c parse.Cell) {
	for i, l := range g.lines {
		if i == 0 || g.table.says(l, col) != "" || l.row == nil && slices.Contains(g.level.Own, col) && g.table.repeats(g.level, col) {
			l.written[col] = c
		}
	}
}

// index returns the position of a line, or -1. It looks from the end, where long lists grow and shrink.
func (g *group) index(l *line) int {
	i := len(g.lines) - 1
	for i >= 0 && g.lines[i] != l {
		i--
	}
	return i
}

// says returns the text of a cell, or nothing if it has a word for null.
func (t *table) says(l *line, col int) string {
	if text := l.cell(col); !slices.Contains(t.opts.Null, text) && strings.TrimSpace(text) != "" {
		return text
	}
	return ""
}

func (t *table) fills(l *line, cols []int) bool {
	return slices.ContainsFunc(cols, func(col int) bool { return t.Columns[col].Name != "" && t.says(l, col) != "" })
}

// lineFor returns a line for a new entry of an inner level, after a line or else first.
// It is the next one if that has room, as it may beside the entries of a longer list.
func (g *group) lineFor(inner *source.Level, after *line) *line {
	at := g.index(after) + 1
	if at < len(g.lines) && !g.table.fills(g.lines[at], inner.All) {
		return g.lines[at]
	}
	added, beside := newLine(nil), g.lines[max(at-1, 0)]
	for ; g != nil; g = g.outer {
		first, i := g.lines[0], g.index(beside)+min(at, 1)
		g.lines = slices.Insert(g.lines, i, added)
		for _, col := range g.level.Own {
			repeats := g.table.repeats(g.level, col)
			if i == 0 || repeats {
				g.table.copyCell(added, first, col)
			}
			if i == 0 && !repeats && first.cell(col) != "" {
				first.written[col] = parse.Cell{}
			}
		}
	}
	return added
}

// sweep removes a line if it has nothing left to say. What it says for the entries around it moves down.
func (g *group) sweep(l *line) {
	if len(g.lines) < 2 || g.index(l) < 0 {
		return
	}
	var around []int
	top := g
	for outer := g; outer != nil; top, outer = outer, outer.outer {
		around = append(around, outer.level.Own...)
	}
	if g.table.fills(l, slices.DeleteFunc(slices.Clone(top.level.All), func(col int) bool { return slices.Contains(around, col) })) {
		return
	}
	for ; g != nil; g = g.outer {
		for _, col := range g.level.Own {
			if next := g.lines[1]; g.lines[0] == l && g.table.says(next, col) == "" {
				g.table.copyCell(next, l, col)
			}
		}
		i := g.index(l)
		g.lines = slices.Delete(g.lines, i, i+1)
	}
	if l.row != nil {
		l.row.Remove()
	}
}

// repeats reports whether the file repeats the value of a column in the later rows of a record.
func (t *table) repeats(l *source.Level, col int) bool {
	if t.repeating == nil {
		t.repeating = map[int]bool{}
		for n := t.End + 2; n <= min(t.Len(), t.End+rowsSearched) && len(t.repeating) == 0 && len(t.Keys) > 0; n++ {
			row, above := t.Table.Row(n), t.Table.Row(n-1)
			if !slices.ContainsFunc(t.Keys, func(key int) bool { return row.Cell(key) == "" || row.Cell(key) != above.Cell(key) }) {
				for col := range t.Columns {
					t.repeating[col] = t.Columns[col].Name != "" && (row.Cell(col) != "" || above.Cell(col) == "")
				}
			}
		}
	}
	if l != t.Top {
		return len(t.repeating) > 0 && t.Columns[col].Name != ""
	}
	return t.repeating[col]
}

// A block is all the rows of a record in a table with continued columns.
type block struct {
	*group
	// hidden are the rows that belong to it but were not read, as the setting "where" leaves them out.
	hidden      []*patch.Row
	first, last *patch.Row
}

func (t *table) block(rec *source.Record) *block {
	rows := rec.Rows()
	b := &block{group: &group{table: t, level: t.Top}}
	b.first = t.Table.Row(rows[0])
	first := newLine(b.first)
	for n := rows[0]; n <= t.Len(); n++ {
		l := newLine(t.Table.Row(n))
		otherKey := slices.ContainsFunc(t.Keys, func(col int) bool { return t.says(l, col) != "" && l.cell(col) != first.cell(col) })
		isOther := otherKey || len(t.Keys) == 0 && !rec.Input.Single && t.fills(l, t.Top.Own)
		switch {
		case len(b.lines) < len(rows) && n == rows[len(b.lines)]:
			b.lines, b.last = append(b.lines, l), l.row
		case isNote(l.cell(0)) || !t.fills(l, t.Top.All):
		case !isOther:
			b.hidden, b.last = append(b.hidden, l.row), l.row
		case n > rows[len(rows)-1]:
			return b
		}
	}
	return b
}

func (b *block) remove() {
	for _, l := range b.lines {
		l.row.Remove()
	}
	for _, row := range b.hidden {
		row.Remove()
	}
}

// flush passes the changes on to the table.
func (b *block) flush(store func(*patch.Row, int, parse.Cell)) {
	t := b.table
	// Rows are only added below others, so a new first line takes the place of the old one.
	if i := slices.IndexFunc(b.lines, func(l *line) bool { return l.row != nil }); i > 0 {
		first, displaced := b.lines[0], b.lines[i]
		moved, row := newLine(nil), displaced.row
		for col := range t.Columns {
			t.copyCell(moved, displaced, col)
			if _, isSet := first.written[col]; !isSet {
				first.written[col] = parse.Cell{}
			}
		}
		first.row, *displaced = row, *moved
	}
	above := b.first
	for _, l := range b.lines {
		if l.row == nil {
			l.row = above.AddNextRow()
		}
		above = l.row
		for _, col := range slices.Sorted(maps.Keys(l.written)) {
			if c := l.written[col]; c.Text != l.row.Cell(col) {
				store(l.row, col, c)
			}
		}
	}
	for _, row := range b.hidden {
		for _, col := range t.Top.Own {
			c, isSet := b.lines[0].written[col]
			if was := row.Cell(col); isSet && t.Columns[col].Name != "" && was != "" && was != c.Text && was == b.first.Cell(col) {
				store(row, col, c)
			}
		}
	}
}
