package recalc

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
)

// An area is a rectangle of cells, with its edges.
type area struct {
	sheet                    *sheet
	left, top, right, bottom int
}

func (a area) width() int  { return a.right - a.left + 1 }
func (a area) height() int { return a.bottom - a.top + 1 }

// sized returns the area of another size that starts in the same cell.
func (a area) sized(width, height int) area {
	return area{a.sheet, a.left, a.top, a.left + width - 1, a.top + height - 1}
}

// from returns the cell so far to the right of the first, and so far below.
func (a area) from(right, down int) area {
	return area{a.sheet, a.left + right, a.top + down, a.left + right, a.top + down}
}

func (a area) around(b area) area {
	return area{a.sheet, min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)}
}

// cells yields the cells that are not blank, column by column.
func (a area) cells() iter.Seq2[int, *cell] {
	return func(yield func(int, *cell) bool) {
		for col := a.left; col <= min(a.right, len(a.sheet.load().cols)-1); col++ {
			cells := a.sheet.column(col, a.top, a.bottom)
			a.sheet.book.job.spend(1 + len(cells))
			for i := range cells {
				if !yield(col, &cells[i]) {
					return
				}
			}
		}
	}
}

// A site is where a formula or a name is read: in a cell, which lies so far from the one that the text was written for.
type site struct {
	*formula
	right, down int
}

func (f *formula) site() site {
	if f.fills {
		return site{formula: f}
	}
	return site{f, f.col - f.source.col, f.row - f.source.row}
}

// areaOf puts a reference on a sheet.
func areaOf(sh *sheet, a a1.Area) area {
	return area{sh, a[a1.Col].First - 1, a[a1.Row].First, a[a1.Col].Last - 1, a[a1.Row].Last}
}

func (a area) has(b area) bool { return a.around(b) == a }

func (at site) cells(r *a1.Ref, sh *sheet) area {
	return areaOf(sh, r.Area.Translate(at.down, at.right))
}

// sheets returns the sheets that a reference names.
func (at site) sheets(r *a1.Ref) []*sheet {
	b := at.sheet.book
	if r.Sheet == "" {
		return []*sheet{at.sheet}
	}
	from, ok := b.byName[strings.ToLower(r.Sheet)]
	if to, both := b.byName[strings.ToLower(cmp.Or(r.LastSheet, r.Sheet))]; ok && both {
		return b.sheets[min(from, to) : max(from, to)+1]
	}
	return nil
}

// definition returns what a defined name stands for, or nil, and where to read that.
func (at site) definition(r *a1.Ref) (*source, site) {
	if r.Kind != a1.Name {
		return nil, at
	}
	names, name := at.sheet.book.names, strings.ToLower(r.Name)
	local := names[[2]string{strings.ToLower(cmp.Or(r.Sheet, at.sheet.Name)), name}]
	return cmp.Or(local, names[[2]string{"", name}]), site{at.formula, at.col, at.row - 1} // a name is written for the cell A1
}

// A table is a range that was formatted as one.
type table struct {
	area
	headers, totals int            // how many rows it has of each
	columns         map[string]int // in lower case
}

// table returns the area of a table or a part of one. It is the whole table, and not exact, if the part is not understood.
func (at site) table(r *a1.Ref) (a area, found, exact bool) {
	b := at.sheet.book
	t, found := b.tables[strings.ToLower(r.Name)]
	if r.Name == "" { // inside a table, its name may be left out
		b.job.spend(len(b.tables))
		for _, other := range b.tables {
			if other.sheet == at.sheet && other.has(at.cell()) {
				t, found = other, true
			}
		}
	}
	if !found {
		return a, false, false
	}
	first, last := t.top+t.headers, t.bottom-t.totals
	var rows, cols []int
	columnNames, rowNames := r.Columns()
	for _, name := range rowNames {
		ends, ok := map[string][2]int{
			"#all": {t.top, t.bottom}, "#data": {first, last}, "#this row": {at.row, at.row}, "#headers": {first - 1, first - 1}, "#totals": {last + 1, last + 1},
		}[strings.ToLower(name)]
		if rows = append(rows, ends[:]...); !ok {
			return t.area, true, false
		}
	}
	for _, name := range columnNames {
		col, ok := t.columns[strings.ToLower(name)]
		if cols = append(cols, col); !ok {
			return t.area, true, false
		}
	}
	if a = (area{t.sheet, t.left, first, t.right, last}); rows != nil {
		a.top, a.bottom = slices.Min(rows), slices.Max(rows)
	}
	if cols != nil {
		a.left, a.right = slices.Min(cols), slices.Max(cols)
	}
	if !t.has(a) || a.height() < 1 {
		return t.area, true, false
	}
	return a, true, true
}
