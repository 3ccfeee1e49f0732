// Package a1 reads and writes references to cells as a workbook stores them:
// B6, $A$2:$C$20, 'Drop rates'!C:C, Items[Price]. Rows and columns both count from 1.
//
// It finds a formula's references with their bytes, so that one can be changed and the
// rest stays as it is. The tokens of github.com/xuri/efp have no positions, and have
// lost the quotes of sheet names.
package a1

import (
	"strconv"
	"strings"
)

// An Axis is one of a sheet's two directions. It is the index into a [Cell] and an [Area].
type Axis int

// The axes.
const (
	Row Axis = iota
	Col
)

// Other returns the axis across this one.
func (x Axis) Other() Axis { return 1 - x }

// Max returns the number of a sheet's last row or column.
func (x Axis) Max() int { return [...]int{Row: 1 << 20, Col: 1 << 14}[x] }

// String gives "row" or "column".
func (x Axis) String() string { return [...]string{Row: "row", Col: "column"}[x] }

// Name gives "6" for row 6, and "B" for column 2.
func (x Axis) Name(n int) string { return string(x.appendName(nil, n)) }

func (x Axis) appendName(b []byte, n int) []byte {
	if x == Row {
		return strconv.AppendInt(b, int64(n), 10)
	}
	if n > 26 {
		b = x.appendName(b, (n-1)/26)
	}
	return append(b, byte('A'+(n-1)%26))
}

// A Cell is a row and a column.
type Cell [2]int

// String gives a name such as "B6".
func (c Cell) String() string {
	return string(Row.appendName(Col.appendName(make([]byte, 0, 16), c[Col]), c[Row]))
}

// Area returns the area of just this cell.
func (c Cell) Area() Area {
	return Area{{First: c[Row], Last: c[Row]}, {First: c[Col], Last: c[Col]}}
}

// A Span is the rows or the columns of an [Area].
type Span struct {
	First, Last           int
	FixedFirst, FixedLast bool // it has a $
	Whole                 bool // it is left unsaid, as the rows of C:C are
}

// Len returns the number of rows or columns.
func (s Span) Len() int { return s.Last - s.First + 1 }

// Has reports whether a row or column lies in the span.
func (s Span) Has(n int) bool { return s.First <= n && n <= s.Last }

// Ordered returns the span with its lower end first.
func (s Span) Ordered() Span {
	if s.First > s.Last {
		s.First, s.Last, s.FixedFirst, s.FixedLast = s.Last, s.First, s.FixedLast, s.FixedFirst
	}
	return s
}

// An Area is a rectangle of cells.
type Area [2]Span

// First returns the top left cell.
func (a Area) First() Cell { return Cell{a[Row].First, a[Col].First} }

// Last returns the bottom right cell.
func (a Area) Last() Cell { return Cell{a[Row].Last, a[Col].Last} }

// Has reports whether a cell lies in the area.
func (a Area) Has(c Cell) bool { return a[Row].Has(c[Row]) && a[Col].Has(c[Col]) }

// Union returns the smallest area that holds both.
func (a Area) Union(b Area) Area {
	for x := range a {
		a[x].First, a[x].Last = min(a[x].First, b[x].First), max(a[x].Last, b[x].Last)
	}
	return a
}

// Translate returns the area as a formula has it that is copied some rows down and columns
// to the right. An end that leaves the sheet comes in at the other side, as in a shared formula.
func (a Area) Translate(rows, cols int) Area {
	for x, by := range (Cell{rows, cols}) {
		s, size := &a[x], Axis(x).Max()
		if !s.Whole && !s.FixedFirst {
			s.First = (s.First-1+by)&(size-1) + 1
		}
		if !s.Whole && !s.FixedLast {
			s.Last = (s.Last-1+by)&(size-1) + 1
		}
		*s = s.Ordered()
	}
	return a
}

// String gives "B6" for one cell, and else "B6:C$9", "B:C" or "6:9".
func (a Area) String() string { return a.text(false) }

func (a Area) text(asRange bool) string {
	b := make([]byte, 0, 32)
	end := func(x Axis, n int, fixed bool) {
		if a[x].Whole {
			return
		}
		if fixed {
			b = append(b, '$')
		}
		b = x.appendName(b, n)
	}
	rows, cols := a[Row], a[Col]
	end(Col, cols.First, cols.FixedFirst)
	end(Row, rows.First, rows.FixedFirst)
	if asRange || a.First() != a.Last() {
		b = append(b, ':')
		end(Col, cols.Last, cols.FixedLast)
		end(Row, rows.Last, rows.FixedLast)
	}
	return string(b)
}

// ParseCell reads a name such as B6.
func ParseCell(text string) (Cell, bool) {
	c, _, ok := parseEnd(text)
	return c, ok && c[Row] > 0 && c[Col] > 0
}

// ParseArea reads an area that has no sheet's name before it.
func ParseArea(text string) (a Area, ok bool) {
	from, to, isRange := strings.Cut(text, ":")
	if !isRange {
		to = from
	}
	first, fixedFirst, okFirst := parseEnd(from)
	last, fixedLast, okLast := parseEnd(to)
	if !okFirst || !okLast {
		return Area{}, false
	}
	for x := range a {
		switch {
		case first[x] > 0 && last[x] > 0:
			a[x] = Span{First: first[x], Last: last[x], FixedFirst: fixedFirst[x], FixedLast: fixedLast[x]}.Ordered()
		case first[x] == last[x] && isRange:
			a[x] = Span{First: 1, Last: Axis(x).Max(), Whole: true}
		default:
			return Area{}, false
		}
	}
	return a, true
}

// parseEnd reads one end of an area. A row or column that it lacks is 0.
func parseEnd(text string) (c Cell, fixed [2]bool, ok bool) {
	if rest, marked := strings.CutPrefix(text, "$"); rest != "" && isLetter(rest[0]) {
		for text, fixed[Col] = rest, marked; text != "" && isLetter(text[0]) && c[Col] <= Col.Max(); text = text[1:] {
			c[Col] = c[Col]*26 + int(text[0]|0x20-'a') + 1
		}
	}
	if rest, marked := strings.CutPrefix(text, "$"); rest != "" && isDigit(rest[0]) {
		for text, fixed[Row] = rest, marked; text != "" && isDigit(text[0]) && c[Row] <= Row.Max(); text = text[1:] {
			c[Row] = c[Row]*10 + int(text[0]-'0')
		}
		if c[Row] == 0 {
			return c, fixed, false
		}
	}
	return c, fixed, text == "" && c != Cell{} && c[Row] <= Row.Max() && c[Col] <= Col.Max()
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
