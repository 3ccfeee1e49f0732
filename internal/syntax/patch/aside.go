package patch

import (
	"slices"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A row goes as a whole. So a list that only happens to stand beside the records would lose an entry with it:
//
//	id     rarity       rarities
//	sword  common       common
//	axe    rare         rare
//	bow    common

// lostAside returns a cell that would go from such a list, given an area that a formula refers to. It
// takes the area for one if a blank column parts it from the records, and it ends on another row than they do.
func (p *plan) lostAside(area a1.Area, sh Shift) (lost a1.Cell, ok bool) {
	rows, cols, t := area[sh.axis], area[sh.axis.Other()], p.tables[sh.axis]
	removed := sh.Removed[countBelow(sh.Removed, rows.First):countBelow(sh.Removed, rows.Last+1)]
	if len(removed) == 0 || t == nil || !rows.FixedFirst || !rows.FixedLast {
		return lost, false
	}
	if known, ok := p.asides[area]; ok {
		return known, known != a1.Cell{}
	}
	gap := t.firstGap()
	// filled returns the first column from one to another in which a row has something, or -1.
	filled := func(row, from, to int) int {
		cells := t.Row(row).read.Cells
		if i := slices.IndexFunc(cells[min(from, len(cells)):min(to, len(cells))], func(c parse.Cell) bool { return !c.Blank() }); i >= 0 {
			return from + i
		}
		return -1
	}
	isRecord := func(row int) bool { return filled(row, 0, gap) >= 0 }
	entry := func(row int) int { return filled(row, cols.First-1, cols.Last) }
	if cols.First > gap && (isRecord(rows.Last+1) && entry(rows.Last+1) < 0 || !isRecord(rows.Last) && entry(rows.Last) >= 0) {
		if i := slices.IndexFunc(removed, func(row int) bool { return entry(row) >= 0 && isRecord(row) }); i >= 0 {
			lost = t.at(removed[i], entry(removed[i]))
		}
	}
	p.asides[area] = lost
	return lost, lost != a1.Cell{}
}

// firstGap returns the first blank column that has others to its left.
func (t *Table) firstGap() int {
	if t.gap == 0 {
		used := make([]bool, t.parsed.Width+2)
		for row := range t.parsed.Rows() {
			for col, c := range row.Cells {
				if !c.Blank() && !c.Merged {
					used[col] = true
				}
			}
		}
		first := max(slices.Index(used, true), 0)
		t.gap = first + 1 + slices.Index(used[first+1:], false)
	}
	return t.gap
}

// checkTablesAside refuses to remove a row that two of Excel's tables share.
func (p *plan) checkTablesAside() {
	removed := p.Shifts[a1.Row].Removed
	for i, t := range p.lists {
		for _, other := range p.lists[:i] {
			first, last := max(t.firstData(), other.firstData()), min(t.lastData(), other.lastData())
			if n := countBelow(removed, first); n < len(removed) && removed[n] <= last {
				p.refuse(a1.Cell{removed[n], 1}, "the row cannot be removed, since the tables %s and %s both have data in it: move one of them to another sheet",
					parse.Quote(other.name), parse.Quote(t.name))
			}
		}
	}
}
