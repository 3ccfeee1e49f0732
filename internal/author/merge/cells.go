package merge

import (
	"cmp"
	"slices"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// fill gives each cell of a layout its value, and each conflict its place.
func (p *pass) fill(l *layout) {
	own := make([]bool, len(l.columns))
	for col, column := range l.columns {
		own[col] = l.isOwn(column)
	}
	first := 0
	for i := range l.rows {
		r := &l.rows[i]
		if r.values = make([]value, len(l.columns)); r.first {
			first = i
		}
		rival := p.hasRival(l.sheet, r.pairing)
		for col, column := range l.columns {
			switch {
			case !own[col]:
				r.values[col] = p.mergeCell(l, i, col, r.match, column, rival)
			case r.first:
				r.values[col] = p.mergeCell(l, i, col, r.record.head, column, false)
			case l.spellsOut(r, column):
				r.values[col] = l.rows[first].values[col]
			}
		}
		r.note = p.mergeCell(l, i, 0, r.match, noteColumns, false)
	}
	p.placePending(l)
}

// hasRival reports whether one side has put another row in the place of one that the other has edited.
// The base then says nothing about which of their cells are to be kept. Nor does it if both have
// added rows that contradict each other: the blanks of the one must not be filled from the other.
func (p *pass) hasRival(s *sheet, r pairing) bool {
	if !r.in(base) {
		return slices.ContainsFunc(s.columns, func(column match) bool {
			ours, theirs := s.value(Ours, r.match, column), s.value(Theirs, r.match, column)
			return ours.Text != "" && theirs.Text != "" && ours.formula+theirs.formula == "" && !ours.alike(theirs)
		})
	}
	return slices.ContainsFunc(sides[:], func(v Side) bool {
		if !r.loose[v] || s.isSingle() && s.reading.Options.Continues == nil {
			return false
		}
		_, edited := p.editIn(s, v.other(), r.match)
		return edited
	})
}

// mergeCell returns the value for a place in the layout, given the row and column that the versions have it in.
func (p *pass) mergeCell(l *layout, i, col int, row, column match, rival bool) value {
	var v [3]value
	var broken [3]bool
	has := func(s Side) bool { return row.in(s) && column[s] != -1 }
	for s := range v {
		if v[s] = l.value(Side(s), row, column); v[s].formula != "" {
			v[s].formula, broken[s] = p.relocate(l.sheet, v[s])
		}
	}
	alone := !has(Ours) || !has(Theirs)
	var taken Side
	switch {
	case rival && row.in(Ours) && row.in(Theirs) && column[base] == -1 && !v[Ours].alike(v[Theirs]): // a new column's value is for one of the rivals
	case !has(Theirs):
		taken = Ours
	case !has(Ours):
		taken = Theirs
	case v[Ours].same(v[Theirs]):
		if taken = Ours; broken[Ours] {
			taken = Theirs
		}
	case rival && !v[Ours].alike(v[Theirs]):
	case v[Theirs].same(v[base]):
		taken = Ours
	case v[Ours].same(v[base]):
		taken = Theirs
	case v[Theirs].alike(v[base]), v[Theirs].alike(v[Ours]):
		taken = Ours
	case v[Ours].alike(v[base]):
		taken = Theirs
	default:
		if formula, ok := widest(v[base].formula, v[Ours].formula, v[Theirs].formula); ok {
			v[Ours].formula, taken = formula, Ours
		}
	}
	if taken != base && !broken[taken] {
		return v[taken]
	}
	c := newConflict(conflictID{l.sheet, "cell", row, column}, [3]string{v[base].String(), v[Ours].String(), v[Theirs].String()},
		"ours has %s and theirs %s; the base has %s", show(v[Ours]), show(v[Theirs]), show(v[base]))
	if taken != base {
		c.Message = "the formula " + show(l.value(taken, row, column)) + " of " + taken.String() + " refers to cells that " + taken.other().String() + " has removed or moved apart"
		if !alone {
			c.Message += "; " + taken.other().String() + " has " + show(v[taken.other()])
		}
	} else if !row.in(base) {
		c.Message = "both sides have added the row: ours has " + show(v[Ours]) + " and theirs " + show(v[Theirs])
	} else if rival {
		c.Message += "; one side seems to have put another row in the place of this one, which the other has changed"
	}
	p.place(l, c, i, col, column)
	if winner := p.winner(c.id); winner != base {
		return v[winner]
	}
	return marker(c.Ours, c.Theirs)
}

// spellsOut reports whether a later row of a record is to repeat a value of the first, or leave its cell blank.
func (s *sheet) spellsOut(r *mergedRow, column match) bool {
	does := func(v Side) bool { return r.match[v] != r.record.head[v] && !s.value(v, r.match, column).blank() }
	if does(base) && r.in(Ours) && r.in(Theirs) {
		return does(Ours) && does(Theirs)
	}
	return does(Ours) || does(Theirs)
}

// marker is what a workbook's cell holds while it has a conflict.
func marker(ours, theirs string) value {
	const longest = 8000 // so that both fit in a cell, which holds 32,767 units of UTF-16
	cut := func(text string) string {
		if runes := []rune(text); len(runes) > longest {
			return string(runes[:longest]) + "..."
		}
		return cmp.Or(text, "(nothing)")
	}
	return value{Cell: parse.Cell{Text: "<<<<<<< ours " + cut(ours) + " ======= " + cut(theirs) + " >>>>>>> theirs"}}
}

// place adds a conflict that is at a cell of the layout, or outside it if the row is negative.
func (p *pass) place(l *layout, c Conflict, i, col int, column match) {
	c.Place, c.Path = parse.Place{File: p.file, Sheet: l.name}, l.field(column)
	if i >= 0 {
		if c.Item = l.item(l.rows[i].record.head); l.transposed() {
			i, col = col, i
		}
		c.Cell, c.Line = parse.CellName(col, i+1), i+1
	}
	p.conflicts = append(p.conflicts, c)
}

// placePending finds the cells of the conflicts about rows and columns, and puts markers in those of open ones.
func (p *pass) placePending(l *layout) {
	if len(l.pending) == 0 {
		return
	}
	places := make(map[match]int, len(l.rows))
	for i, r := range l.rows {
		if places[r.match] = i + 1; r.first {
			places[r.record.head] = i + 1
		}
	}
	for _, c := range l.pending {
		i, col := places[c.row]-1, max(slices.Index(l.columns, c.column), 0)
		if c.column == nowhere && len(l.keys) > 0 {
			col = max(slices.Index(l.columns, l.keys[0]), 0)
		}
		p.place(l, c.Conflict, i, col, c.column)
		if i < 0 || col >= len(l.columns) || p.winner(c.id) != base {
			continue
		}
		var says [3]string
		for _, v := range sides {
			switch has := l.rows[i].values[col].String(); {
			case c.column == nowhere:
				says[v] = has + " (see the message of the merge)"
			case c.row.in(v) && c.column.in(v) || c.What == "column" && c.column.in(v):
				says[v] = has
			default:
				says[v] = "(" + c.What + " removed)"
			}
		}
		l.rows[i].values[col] = marker(says[Ours], says[Theirs])
	}
}
