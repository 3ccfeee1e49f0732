package merge

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
)

// Formulas are compared after each has been given the coordinates of the merged workbook.
// One that differs only because rows or columns have moved is then the same.

// relocate returns a formula as it must be in the merged workbook. It is broken if
// it refers to cells that are gone, or to a range whose cells now lie apart.
func (p *pass) relocate(s *sheet, v value) (formula string, broken bool) {
	var b strings.Builder
	done := 0
	for r := range a1.Refs(v.formula) {
		target := p.book.target(s, v.from, r)
		if target == nil {
			continue
		} else if target.of[p.book.host] == nil {
			broken = true
			continue
		}
		area, text := r.Area, ""
		for x, axis := range p.layouts[target].axesOf(v.from) {
			span, gone, apart := axis.span(area[x], a1.Axis(x).Max())
			if area[x], broken = span, broken || gone || apart; gone {
				text = "#REF!"
			}
		}
		if text == "" {
			text = r.With(area)
		}
		if r.Sheet == "" || r.LastSheet != "" || strings.EqualFold(r.Sheet, target.name) {
			b.WriteString(v.formula[done:r.Mark] + text)
		} else {
			b.WriteString(v.formula[done:r.Start] + "'" + strings.ReplaceAll(target.name, "'", "''") + "'!" + text)
		}
		done = r.End
	}
	return b.String() + v.formula[done:], broken
}

// target returns the sheet whose cells a reference in one version of a sheet means, or nil.
func (b *book) target(s *sheet, v Side, r a1.Ref) *sheet {
	switch {
	case r.Kind != a1.Cells || r.External || r.LastSheet != "":
		return nil
	case r.Sheet == "":
		return s
	}
	return b.byName[v][strings.ToLower(r.Sheet)]
}

// An axis says where the rows, or the columns, of one version are in a layout. All count from 0.
type axis struct {
	size int
	// least and most are segment trees of the new places, whose leaves start at size.
	least, most []int32
	kept        []int32 // how many of the first n stay
	landed      []int32 // how many of those lie in the layout's first n
}

// axesOf returns the two axes of a version, in the order of an [a1.Area].
func (l *layout) axesOf(v Side) [2]*axis {
	if l.axes[v][0] == nil {
		t := l.tables[v]
		l.axes[v] = [2]*axis{
			newAxis(len(t.rows), len(l.rows), func(i int) int { return l.rows[i].match[v] }),
			newAxis(t.width, len(l.columns), func(i int) int { return l.columns[i][v] }),
		}
		if l.transposed() {
			slices.Reverse(l.axes[v][:])
		}
	}
	return l.axes[v]
}

// newAxis takes the old place, or -1, of each new one.
func newAxis(size, newSize int, old func(int) int) *axis {
	a := &axis{size, slices.Repeat([]int32{int32(newSize)}, 2*size), slices.Repeat([]int32{-1}, 2*size), make([]int32, size+1), make([]int32, newSize+1)}
	for i := range newSize {
		if a.landed[i+1] = a.landed[i]; old(i) >= 0 {
			a.least[size+old(i)], a.most[size+old(i)] = int32(i), int32(i)
			a.landed[i+1]++
		}
	}
	for i := range size {
		if a.kept[i+1] = a.kept[i]; a.most[size+i] >= 0 {
			a.kept[i+1]++
		}
	}
	for i := size - 1; i > 0; i-- {
		a.least[i], a.most[i] = min(a.least[2*i], a.least[2*i+1]), max(a.most[2*i], a.most[2*i+1])
	}
	return a
}

// hull returns the first and the last new place of the old ones from one up to another. The last is -1 if none stays.
func (a *axis) hull(from, to int) (first, last int) {
	first, last = len(a.landed)-1, -1
	take := func(i int) { first, last = min(first, int(a.least[i])), max(last, int(a.most[i])) }
	for from, to = from+a.size, to+a.size; from < to; from, to = (from+1)/2, to/2 {
		if from%2 == 1 {
			take(from)
		}
		if to%2 == 1 {
			take(to - 1)
		}
	}
	return first, last
}

// span returns the new span, and whether all of it is gone, or others now lie between its parts.
func (a *axis) span(s a1.Span, limit int) (moved a1.Span, gone, apart bool) {
	if s.Whole {
		return s, false, false
	}
	from, to := min(s.First-1, a.size), min(s.Last, a.size)
	first, last := a.hull(from, to)
	moved = s
	moved.First, moved.Last = first+1, last+1
	if s.Last > a.size { // the blank cells after a table move with its end
		_, end := a.hull(0, a.size)
		past := func(n int) int { return min(n+end+1-a.size, limit) }
		if moved.Last = past(s.Last); s.Last == limit {
			moved.Last = limit
		}
		if last < 0 {
			moved.First = past(max(s.First, a.size+1))
			return moved, false, false
		}
		last = end
	}
	return moved, last < 0, last >= 0 && a.landed[last+1]-a.landed[first] > a.kept[to]-a.kept[from]
}

// plainFormula leaves out of a formula what programs spell in their own ways: spaces, letter
// case, the quotes of sheet names, the marks of newer functions, the brackets of TRUE(), and the rows of a whole column.
func plainFormula(formula string) string {
	if strings.Contains(formula, "1048576") {
		formula = a1.Rewrite(formula, func(r a1.Ref) (string, bool) {
			r.Area[a1.Row].Whole = true
			return r.With(r.Area), r.Kind == a1.Cells && r.Area[a1.Row].Len() == a1.Row.Max()
		})
	}
	pieces := strings.Split(formula, `"`)
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = respellings.Replace(strings.ToUpper(pieces[i]))
	}
	return strings.Join(pieces, `"`)
}

var respellings = strings.NewReplacer(" ", "", "\n", "", "'", "", "_XLFN.", "", "_XLWS.", "", "TRUE()", "TRUE", "FALSE()", "FALSE")

// skeleton returns a formula without its areas, and those references.
func skeleton(formula string) (rest string, refs []a1.Ref) {
	return plainFormula(a1.Rewrite(formula, func(r a1.Ref) (string, bool) {
		if r.Kind == a1.Cells {
			refs = append(refs, r)
		}
		return "\x00", r.Kind == a1.Cells
	})), refs
}

// widest merges formulas that differ only in how far each side has stretched their ranges, as over the rows that it has added.
func widest(old, ours, theirs string) (formula string, ok bool) {
	rest, was := skeleton(old)
	ourRest, our := skeleton(ours)
	theirRest, their := skeleton(theirs)
	if ok = len(was) > 0 && ourRest == rest && theirRest == rest && len(our) == len(was) && len(their) == len(was); !ok {
		return "", false
	}
	n := -1
	return a1.Rewrite(ours, func(r a1.Ref) (string, bool) {
		if r.Kind != a1.Cells {
			return "", false
		}
		n++
		b, o, t := was[n].Area, our[n].Area, their[n].Area
		ok = ok && (o == t || r.IsRange && o.Union(b) == o && t.Union(b) == t)
		return r.With(o.Union(t)), true
	}), ok
}

// keepsFormula reports whether a side has left the formula of a cell alone: it has at most been
// carried along with its row, or has followed the cells that it refers to.
func (b *book) keepsFormula(s *sheet, v Side, e edit) bool {
	old, now := s.value(base, e.row, e.column).formula, s.value(v, e.row, e.column).formula
	down, across := e.row[v]-e.row[base], e.column[v]-e.column[base]
	if s.transposed() {
		down, across = across, down
	}
	if plainFormula(a1.Translate(old, down, across)) == plainFormula(now) {
		return true
	}
	oldRest, was := skeleton(old)
	nowRest, is := skeleton(now)
	return oldRest == nowRest && slices.EqualFunc(was, is, func(was, is a1.Ref) bool {
		target := b.target(s, v, is)
		if target == nil || was.Area == is.Area {
			return was.Area == is.Area
		}
		// A range's ends move for many reasons.
		return was.IsRange && is.IsRange || target.inBase(v, is.Area.First()) == was.Area.First()
	})
}

// inBase returns where the base has a cell of a side. A row or column that it lacks is 0.
func (s *sheet) inBase(v Side, c a1.Cell) a1.Cell {
	if s.origins[v][0] == nil {
		rows, columns := map[int]int{}, map[int]int{}
		for _, rec := range s.records {
			for _, r := range rec.rows {
				rows[r.match[v]+1] = r.match[base] + 1
			}
		}
		for _, c := range s.columns {
			columns[c[v]+1] = c[base] + 1
		}
		if s.origins[v] = [2]map[int]int{rows, columns}; s.transposed() {
			slices.Reverse(s.origins[v][:])
		}
	}
	return a1.Cell{s.origins[v][a1.Row][c[a1.Row]], s.origins[v][a1.Col][c[a1.Col]]}
}
