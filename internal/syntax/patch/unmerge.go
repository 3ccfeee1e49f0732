package patch

import (
	"slices"
	"strconv"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Merge is a merged range, by the numbers of a table's rows and the indexes of its columns.
type Merge struct{ Rows, Cols a1.Span }

// Merge returns the range that the cell in a column is merged into. A new row has those that it splits.
func (r *Row) Merge(col int) (Merge, bool) {
	t := r.table
	if t.sheet == nil || t.sheet.load() != nil {
		return Merge{}, false
	}
	m, ok := t.sheet.merges.find(t.at(r.Number(), col))
	rows, cols := m.area[t.axis], m.area[t.axis.Other()]
	return Merge{a1.Span{First: rows.First, Last: rows.Last}, a1.Span{First: cols.First - 1, Last: cols.Last - 1}}, ok && (!r.isNew || r.Number() < rows.Last)
}

// Unmerge makes single cells of ranges that [Row.Merge] gave. All but the first of each are then blank,
// unless they are set. It reads the sheet again, so call it once, after the other changes to the table.
func (t *Table) Unmerge(merges []Merge) error {
	if len(merges) == 0 {
		return nil
	}
	s, goes := t.sheet, map[a1.Cell]bool{}
	for _, m := range merges {
		goes[t.at(m.Rows.First, m.Cols.First)] = true
		for n := m.Rows.First; n <= min(m.Rows.Last, t.Len()); n++ {
			cells := t.Row(n).read.Cells
			for col := m.Cols.First; col <= min(m.Cols.Last, len(cells)-1); col++ {
				if cells[col].Merged {
					cells[col] = parse.Cell{}
				}
			}
		}
	}
	list, kept := s.root.Child("mergeCells"), 0
	var cuts []splice
	for e := range list.Children() {
		if area, _ := a1.ParseArea(e.Attr("ref")); goes[area.First()] {
			cuts = append(cuts, replaced(e, ""))
		} else {
			kept++
		}
	}
	if kept == 0 { // Excel takes an empty list for damage
		cuts = []splice{replaced(list, "")}
	} else if list.Attr("count") != "" {
		cuts = slices.Insert(cuts, 0, withAttr(list, "count", strconv.Itoa(kept)))
	}
	text, err := apply(s.root.Source(), cuts)
	if err != nil {
		return err
	}
	root, err := parse.ReadElements(text)
	if err == nil {
		s.grid, err = newGrid(s.book.parsed, s.Sheet, root)
	}
	s.err = err
	return err
}
