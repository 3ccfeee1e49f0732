package patch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A plan is what a [saving] does to one sheet.
type plan struct {
	*worksheet
	Change
	saving *saving
	wishes []wish
	writes []write // in order
	edges  [2]edge
	asides map[a1.Area]a1.Cell // see lostAside
}

// A wish is an entry that the caller has made.
type wish struct {
	entry
	spot
}

// A spot is a cell of the sheet as it will be.
type spot struct {
	at    a1.Cell
	from  a1.Cell // where it was. In a new row, the cell of the old row that this follows
	axis  a1.Axis // of the table that it was reached through
	isNew bool
}

// A write is a cell that is written anew.
type write struct {
	at           a1.Cell
	style        string
	formula      string
	value        stored
	copyOf       parse.Element // a cell whose value it takes, in place of value
	isSet        bool          // it has more than a style
	isArray      bool
	metadata     string // marks an array formula as one that may spill
	keepsFormula bool   // value is the result of the formula that it has
}

// An edge is where a table gains columns, or loses its last ones. Nothing moves for that.
type edge struct {
	was, now int // the number of its last column
	names    int // the old number of the row that has their names
}

func newPlan(s *saving, sheet *worksheet) *plan {
	p := &plan{worksheet: sheet, saving: s, asides: map[a1.Area]a1.Cell{}, Change: Change{Sheet: sheet.Name, Shifts: [2]Shift{{axis: a1.Row}, {axis: a1.Col}}}}
	for _, t := range sheet.tables {
		if t != nil {
			p.planShifts(t)
		}
	}
	for i := range p.Shifts {
		slices.Sort(p.Shifts[i].Removed)
		p.Shifts[i].Removed = slices.Compact(p.Shifts[i].Removed)
	}
	for _, t := range sheet.tables {
		if t != nil {
			p.collectWishes(t)
		}
	}
	return p
}

// addedRows returns the new rows that follow a row and have not been removed again.
func (r *Row) addedRows() []*Row {
	return slices.DeleteFunc(r.newRows(), func(added *Row) bool { return added.removed })
}

func (p *plan) planShifts(t *Table) {
	rows, cols := &p.Shifts[t.axis], &p.Shifts[t.axis.Other()]
	rows.header, rows.ofFields = t.Header, t.parsed.Original != nil && t.parsed.Transposition == nil
	for _, n := range slices.Sorted(maps.Keys(t.rows)) {
		if t.rows[n].removed {
			rows.Removed = append(rows.Removed, n)
		}
		for range t.rows[n].addedRows() {
			rows.After = append(rows.After, n)
		}
	}
	if t.added == 0 && len(t.removed) == 0 {
		return
	}
	e := edge{t.width(), t.width() + t.added, t.names}
	for t.removed[e.now-1] {
		e.now--
	}
	for col := range t.removed {
		if col < e.now {
			cols.Removed = append(cols.Removed, col+1)
		}
	}
	p.edges[cols.axis] = e
}

func (p *plan) collectWishes(t *Table) {
	rows, cols, e := p.Shifts[t.axis], p.Shifts[t.axis.Other()], p.edges[t.axis.Other()]
	collect := func(r *Row, position int) {
		add := func(col int, e entry) {
			p.wishes = append(p.wishes, wish{e, spot{t.at(position, cols.position(col+1)-1), t.at(r.Number(), col), t.axis, r.isNew}})
		}
		for col, entry := range r.entries {
			// A last column stays when it goes, so the cells that were emptied in it are written.
			if !t.removed[col] || col >= e.now && !r.isNew && r.Number() > e.names {
				add(col, entry)
			}
		}
		for col := e.now; col < e.was && !r.isNew && r.Number() <= e.names; col++ {
			add(col, entry{})
		}
	}
	for n := 1; n <= e.names && e.now < e.was; n++ {
		t.Row(n) // the heading of a last column that goes is cleared
	}
	for n, r := range t.rows {
		if !r.removed {
			collect(r, rows.position(n))
		}
		added := r.addedRows()
		for i, r := range added {
			collect(r, rows.position(n+1)-len(added)+i)
		}
	}
	slices.SortStableFunc(p.wishes, func(a, b wish) int { return compareCells(a.at, b.at) })
}

func compareCells(a, b a1.Cell) int { return cmp.Or(a[a1.Row]-b[a1.Row], a[a1.Col]-b[a1.Col]) }

func (p *plan) isEdited() bool { return len(p.wishes)+len(p.results) > 0 || p.Moved() }

func (p *plan) refuse(at a1.Cell, format string, args ...any) {
	p.saving.problems = append(p.saving.problems, parse.Errorf(p.place(at), format, args...))
}

// wishAt returns what the caller wants in a cell of the new sheet, or nil.
func (p *plan) wishAt(at a1.Cell) *wish {
	if i, ok := slices.BinarySearchFunc(p.wishes, at, func(w wish, at a1.Cell) int { return compareCells(w.at, at) }); ok {
		return &p.wishes[i]
	}
	return nil
}

// planWrites works out the cells that are written. Of two writes to one cell, the first counts.
func (p *plan) planWrites() {
	merges := p.movedMerges()
	for _, t := range p.lists {
		p.planTable(t)
	}
	for _, w := range p.wishes {
		p.grant(w, merges)
	}
	p.keepMergedValues()
	for _, sh := range p.Shifts {
		p.inherit(sh, merges)
	}
	for from, result := range p.results {
		if at, stays := p.Now(from); stays {
			style := p.styleAt(from)
			p.writes = append(p.writes, write{at: at, style: style, value: store(p.book.parsed, result, style, true), keepsFormula: true})
		}
	}
	slices.SortStableFunc(p.writes, func(a, b write) int { return compareCells(a.at, b.at) })
	p.writes = slices.CompactFunc(p.writes, func(a, b write) bool { return a.at == b.at })
	for _, w := range p.writes {
		if w.at[a1.Row] > a1.Row.Max() || w.at[a1.Col] > a1.Col.Max() {
			p.refuseFull()
			break
		}
	}
}

func (p *plan) refuseFull() {
	p.refuse(a1.Cell{}, "would have more than %d rows or %d columns: move some to another sheet", a1.Row.Max(), a1.Col.Max())
}

// model returns the old cell that a cell of a new row takes after.
func (p *plan) model(s spot) a1.Cell {
	if s.isNew {
		s.from[s.axis] = p.Shifts[s.axis].model(s.from[s.axis])
	}
	return s.from
}

// styleFor returns the style of a cell that is written.
func (p *plan) styleFor(s spot) string {
	at, header := p.model(s), p.Shifts[s.axis].header
	if p.cell(at).Exists() || p.row(at[a1.Row]).style() != "" {
		return p.styleAt(at)
	}
	neighbour := beside(at, s.axis, -1)
	switch e := p.edges[s.axis.Other()]; {
	case e.now > e.was && at[s.axis.Other()] > e.was && at[s.axis] <= max(header, e.names): // the heading of a new column
		neighbour[s.axis], neighbour[s.axis.Other()] = at[s.axis], e.was
	case at[s.axis] <= header+1:
		return p.styleAt(at)
	}
	if c := p.cell(neighbour); c.Exists() {
		return c.Attr("s")
	}
	return p.styleAt(at)
}

// grant turns a wish into a write, unless the cell has that already or cannot take it.
func (p *plan) grant(w wish, merges *movedMerges) {
	book, style, place := p.book.parsed, p.styleFor(w.spot), w.from
	restyles := w.ownStyle != "" && number(w.ownStyle) != number(style)
	if restyles {
		style = w.ownStyle
	}
	value := store(book, w.value, style, w.formula != "")
	was, formula := parse.Cell{}, ""
	if w.isNew {
		place = w.at
	} else {
		was, formula = p.shown(w.from), p.formulaAt(w.from)
	}
	isPadded := value.text != was.Text && strings.TrimSpace(value.text) == was.Text
	if isPadded && !w.isNew && book.HasPadded(p.cell(w.from), value.text) {
		was.Text = value.text
	}
	if now, old, ok := merges.find(w.at); ok {
		was = p.shown(old.First())
		if first := p.wishAt(now.First()); first != nil && w.at != first.at {
			was = first.value
		}
		if w.at != now.First() {
			if w.formula != "" || !value.is(was) && (w.value.Text != was.Text || w.value.Kind != was.Kind) {
				p.refuse(place, "%s", inMerge(old))
			}
			return
		}
	}
	if (value.is(was) || w.value.Text == was.Text && w.value.Kind == was.Kind) && (!w.replaces || w.formula == formula) && !restyles {
		if w.isNew && was.Blank() && style != "" {
			p.writes = append(p.writes, write{at: w.at, style: style})
		}
		return
	}
	why := value.flaw()
	switch {
	case why != "":
	case len([]rune(w.formula)) > maxFormula:
		why = "the formula is longer than a cell allows: shorten it"
	case !w.isNew:
		why = p.obstacle(w.from, w.replaces)
	}
	if why != "" {
		p.refuse(place, "%s", why)
		return
	}
	out := write{at: w.at, style: style, value: value, isSet: true, isArray: w.isArray}
	if out.keepsFormula = w.formula != "" && w.formula == formula; w.formula != "" && !out.keepsFormula {
		out.formula = p.formulaFor(w.spot, w.formula, w.from)
	}
	p.saving.unchains = p.saving.unchains || w.formula != formula || !w.isNew && !out.keepsFormula && p.cell(w.from).Child("f").Exists()
	p.writes = append(p.writes, out)
}

// inherit gives new rows the styles and the formulas of their models.
func (p *plan) inherit(sh Shift, merges *movedMerges) {
	for i, position := range sh.Added() {
		for model, c := range p.line(sh.axis, sh.model(sh.After[i])) {
			s := spot{from: model, axis: sh.axis, isNew: true}
			across, stays := p.Shifts[sh.axis.Other()].Now(model[sh.axis.Other()])
			s.at[sh.axis], s.at[sh.axis.Other()], s.from[sh.axis] = position, across, sh.After[i]
			if p.wishAt(s.at) != nil || !stays {
				continue
			}
			w := write{at: s.at, style: c.Attr("s")}
			if _, _, isMerged := merges.find(s.at); !isMerged {
				if formula := p.columnFormula(model, sh); formula != "" {
					w.formula, w.value.kind, w.isSet, p.saving.unchains = p.formulaFor(s, formula, model), parse.Error, true, true
					w.isArray, w.metadata = c.Child("f").Attr("t") == "array", c.Attr("cm")
				}
			}
			if w.isSet || w.style != "" {
				p.writes = append(p.writes, w)
			}
		}
	}
}

// columnFormula returns the formula that fills the column of a cell, as it is in that cell, or "".
func (p *plan) columnFormula(at a1.Cell, sh Shift) string {
	block, inBlock := p.blocks.find(at)
	if inBlock && (block.area != at.Area() || p.cell(at).Child("f").Attr("t") != "array") || at[sh.axis] <= sh.header || sh.ofFields {
		return ""
	}
	isOnly := at[sh.axis] == sh.header+1 && at[sh.axis] >= p.tables[sh.axis].Len()
	if isOnly || p.isFilled(at, sh.axis) {
		return p.formulaAt(at)
	}
	for _, t := range p.lists {
		if sh.axis == a1.Row && t.hasData(at) {
			return t.calculated(at)
		}
	}
	return ""
}
