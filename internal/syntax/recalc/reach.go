package recalc

import (
	"slices"
	"sort"

	"github.com/itemreg/itemreg/internal/syntax/a1"
)

// A change is what a write did to one sheet.
type change struct {
	set   map[int][]int // the rows of the cells that were set, in order, by column
	lines [2]shift      // by a1.Axis
}

// A shift has the rows or the columns that were added, as they are numbered now, and removed, as they were. Both are in order.
type shift struct{ added, removed []int }

// anyIn reports whether a sorted list has a number from first to last.
func anyIn(list []int, first, last int) bool {
	i, _ := slices.BinarySearch(list, first)
	return i < len(list) && list[i] <= last
}

// was returns the number that a row or column had, which was not added.
func (s shift) was(n int) int {
	above, _ := slices.BinarySearch(s.added, n)
	n -= above
	return n + sort.Search(len(s.removed), func(i int) bool { return s.removed[i]-i > n })
}

func (a area) span(x a1.Axis) (first, last int) {
	if x == a1.Row {
		return a.top, a.bottom
	}
	return a.left + 1, a.right + 1
}

// wrote reports whether the write set or added a cell in an area.
func (j *job) wrote(a area) bool {
	c := j.changes[a.sheet.Name]
	for x, s := range c.lines {
		if first, last := a.span(a1.Axis(x)); anyIn(s.added, first, last) {
			return true
		}
	}
	if a.width() == 1 {
		return anyIn(c.set[a.left], a.top, a.bottom)
	}
	j.spend(len(c.set))
	for col, rows := range c.set {
		if a.left <= col && col <= a.right && anyIn(rows, a.top, a.bottom) {
			return true
		}
	}
	return false
}

// sameCells reports whether an area has the cells that another had before the write, if it has no new ones.
func (j *job) sameCells(now, before area) bool {
	for x, s := range j.changes[now.sheet.Name].lines {
		first, last := now.span(a1.Axis(x))
		from, to := before.span(a1.Axis(x))
		if whole := last-first+1 == a1.Axis(x).Max(); anyIn(s.removed, from, to) || !whole && (s.was(first) != from || s.was(last) != to) {
			return false
		}
	}
	return now.sheet.Name == before.sheet.Name
}

// former returns a formula as it was before the write, or nil if it is new.
func (j *job) former(f *formula) *formula {
	if f.isNew {
		return nil
	}
	lines := j.changes[f.sheet.Name].lines
	row := lines[a1.Row].was(f.row)
	if sh := j.before().sheet(f.sheet.Name); sh != nil {
		for _, c := range sh.column(lines[a1.Col].was(f.col+1)-1, row, row) {
			return c.formula
		}
	}
	return nil
}

// touches reports whether the write changed a formula or what it reads, other than the results of formulas.
func (j *job) touches(f *formula, in inputs) bool {
	if f.isNew = j.wrote(f.cell()); f.isNew || in.anything || slices.ContainsFunc(in.areas, j.wrote) {
		return true
	}
	if !j.shifted {
		return false
	}
	old := j.former(f)
	if old == nil {
		return true
	}
	before := old.inputs().areas
	samePlace := func(a, b area) bool { a.sheet = b.sheet; return a == b }
	return !slices.EqualFunc(in.areas, before, j.sameCells) ||
		in.positions && (!samePlace(f.cell(), old.cell()) || !slices.EqualFunc(in.areas, before, samePlace))
}

// reach marks the formulas as stale for which direct is true, and all that read those, and returns them.
func reach(formulas []*formula, direct func(*formula, inputs) bool) (reached []*formula) {
	// Only columns with formulas pass a change on.
	columns := map[*sheet][]int{}
	readers := map[column]*watches{}
	for _, f := range formulas {
		if at := (column{f.sheet, f.col}); readers[at] == nil {
			readers[at], columns[f.sheet] = &watches{}, append(columns[f.sheet], f.col)
		}
	}
	for _, cols := range columns {
		slices.Sort(cols)
	}
	mark := func(f *formula) {
		if f.state == current {
			f.state, reached = stale, append(reached, f)
		}
	}
	for _, f := range formulas {
		in := f.inputs()
		if f.direct = direct(f, in); f.direct {
			mark(f)
			continue
		}
		for _, a := range in.areas {
			cols := columns[a.sheet]
			for i, _ := slices.BinarySearch(cols, a.left); i < len(cols) && cols[i] <= a.right; i++ {
				f.sheet.book.job.spend(stepsPerToken)
				w := readers[column{a.sheet, cols[i]}]
				w.list = append(w.list, watch{a.top, a.bottom, f})
			}
		}
	}
	for i := 0; i < len(reached); i++ {
		readers[column{reached[i].sheet, reached[i].col}].take(reached[i].row, mark)
	}
	return reached
}

type column struct {
	sheet *sheet
	col   int
}

// A watch says that a formula reads some rows of a column.
type watch struct {
	top, bottom int
	reader      *formula
}

// watches are those of one column. Each is given out once, so that a range costs no more for having many stale cells.
type watches struct {
	list []watch // by top
	// lowest makes a search tree of the list. At the middle of each stretch it has the greatest bottom in it.
	lowest []int
}

// take passes fn the readers of a row, and forgets them.
func (w *watches) take(row int, fn func(*formula)) {
	if w.lowest == nil {
		slices.SortStableFunc(w.list, func(a, b watch) int { return a.top - b.top })
		w.lowest = slices.Repeat([]int{a1.Row.Max()}, len(w.list)) // too great at first, and set right by each visit
	}
	w.visit(0, len(w.list), row, fn)
}

func (w *watches) visit(from, to, row int, fn func(*formula)) (lowest int) {
	if from == to {
		return 0
	}
	mid := (from + to) / 2
	if w.lowest[mid] >= row && w.list[from].top <= row {
		if one := &w.list[mid]; one.top <= row && row <= one.bottom {
			fn(one.reader)
			one.bottom = 0
		}
		w.lowest[mid] = max(w.list[mid].bottom, w.visit(from, mid, row, fn), w.visit(mid+1, to, row, fn))
	}
	return w.lowest[mid]
}
