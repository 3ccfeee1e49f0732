package patch

import (
	"slices"

	"github.com/itemreg/itemreg/internal/syntax/a1"
)

// A Shift is the rows, or the columns, that a sheet gains and loses. Both lists are in order, and count from 1.
type Shift struct {
	Removed []int // by their old numbers
	After   []int // for each new one, the old one that it follows

	axis   a1.Axis
	header int // see [Table.Header]
	// ofFields says that they are not records, as in [parse.Table.Across]. A new one then joins no sum and takes no formula.
	ofFields bool
}

func (s Shift) moves() bool { return len(s.Removed)+len(s.After) > 0 }

func countBelow(sorted []int, n int) int {
	i, _ := slices.BinarySearch(sorted, n)
	return i
}

// position returns the new number of an old row or, if that is removed, of what takes its place.
func (s Shift) position(old int) int {
	return old - countBelow(s.Removed, old) + countBelow(s.After, old)
}

func (s Shift) removes(old int) bool {
	_, found := slices.BinarySearch(s.Removed, old)
	return found
}

// addedAfter counts the new rows that follow an old one.
func (s Shift) addedAfter(old int) int { return countBelow(s.After, old+1) - countBelow(s.After, old) }

// Now returns the new number of an old row or column, and false if it was removed.
func (s Shift) Now(old int) (int, bool) { return s.position(old), !s.removes(old) }

// Added returns the numbers that the new rows or columns have.
func (s Shift) Added() []int {
	added := make([]int, len(s.After))
	for i, old := range s.After {
		added[i] = old + 1 - countBelow(s.Removed, old+1) + i
	}
	return added
}

// model returns the old row that a row which is added after another looks like.
func (s Shift) model(after int) int {
	if after == s.header {
		return after + 1
	}
	return after
}

// span returns where the rows of a span are now, and false if none is left. New rows among them always
// belong to it. With up and down, so do those at its ends that have its first or last row as their model.
func (s Shift) span(old a1.Span, up, down bool) (a1.Span, bool) {
	if old.Whole || !s.moves() {
		return old, true
	}
	now, limit := old, s.axis.Max()
	now.First, now.Last = s.position(old.First), s.position(old.Last+1)-1
	if up && old.First == s.header+1 {
		now.First -= s.addedAfter(s.header)
	}
	if !down || old.Last == s.header {
		now.Last -= s.addedAfter(old.Last)
	}
	if now.Last > limit || old.Last == limit && old.Len() > 1 { // it goes on to the end of the sheet
		now.Last = limit
	}
	return now, now.First <= now.Last
}
