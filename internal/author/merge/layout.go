package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A pass merges all sheets of a file once.
type pass struct {
	file    string
	verdict verdict
	// open wins the conflicts that the verdict leaves. If it is base, all that either side has stays, with a marker.
	open Side
	book *book // nil for CSV

	layouts   map[*sheet]*layout
	conflicts []Conflict
	warnings  parse.Problems
}

// A layout is a merged table.
type layout struct {
	*sheet
	columns []match
	rows    []mergedRow
	pending []pendingConflict
	axes    [3][2]*axis // see axesOf
	// Whether a side has changed the order of those of the base.
	movedRows, movedColumns [3]bool
}

type mergedRow struct {
	pairing
	record *matchedRecord
	first  bool    // of its record
	values []value // for each column
	note   value
}

// A pendingConflict is about more than a cell, and waits for the layout to give it a place.
type pendingConflict struct {
	Conflict
	row, column match // of the cell that stands for it
}

var nowhere = match{-1, -1, -1}

func (p *pass) run(sheets []*sheet) *pass {
	p.layouts = map[*sheet]*layout{}
	for _, s := range sheets {
		p.layouts[s] = p.layOut(s)
	}
	for _, s := range sheets { // a formula needs the layouts of all
		if p.book == nil || s.of[p.book.host] != nil {
			p.fill(p.layouts[s])
			p.doubt(p.layouts[s])
		}
	}
	return p
}

func (p *pass) winner(id conflictID) Side { return cmp.Or(p.verdict.winner(id), p.open) }

// layOut decides which columns and rows stay, and their order.
func (p *pass) layOut(s *sheet) *layout {
	l := &layout{sheet: s}
	columns := arrange(s.columns, base)
	if l.movedColumns = columns.moved; p.book != nil && p.book.host != base && columns.moved[p.book.host.other()] {
		if columns = arrangeAs(s.columns, p.book.host); !sameOrder(s.columns) {
			p.warnf(s, "order of columns: the changes of %s cannot be merged, and were left out", p.book.host.other())
		}
	} else if columns.clash {
		p.warnf(s, "both sides have moved the same columns, so the order of one was left out")
	}
	for _, i := range columns.order {
		if p.keepsColumn(l, s.columns[i]) {
			l.columns = append(l.columns, s.columns[i])
		}
	}
	heads := make([]match, len(s.records))
	for i, rec := range s.records {
		heads[i] = rec.head
	}
	for _, i := range p.order(l, heads, nowhere, s.isOrdered()) {
		p.addRecord(l, &s.records[i])
	}
	// A sheet has no last row, so blank ones at its end are nothing.
	for p.book != nil && len(l.rows) > 0 && l.isBlank(l.rows[len(l.rows)-1].match) {
		l.rows = l.rows[:len(l.rows)-1]
	}
	return l
}

func (s *sheet) isBlank(m match) bool {
	return !slices.ContainsFunc(sides[:], func(v Side) bool { return m.in(v) && !s.tables[v].rows[m[v]].blank() }) && m != nowhere
}

func (p *pass) warnf(s *sheet, format string, args ...any) {
	p.warnings = append(p.warnings, parse.Errorf(parse.Place{File: p.file, Sheet: s.name}, format, args...))
}

// order merges the order of a table's records, or of the rows of the record with a head.
func (p *pass) order(l *layout, rows []match, head match, matters bool) []int {
	if len(rows) == 1 {
		return []int{0}
	}
	a := arrange(rows, base)
	for _, v := range sides {
		l.movedRows[v] = l.movedRows[v] || a.moved[v] && !sameOrder(rows)
	}
	if b := p.book; b != nil && b.isPinned(l.sheet) && a.moved[b.host.other()] && !sameOrder(rows) {
		if !matters {
			p.warnf(l.sheet, "order of rows: the changes of %s were left out, since comments, links, merged cells or formatting within cells would not move with them", b.host.other())
			return arrangeAs(rows, b.host).order
		}
		p.warnf(l.sheet, "rows were moved as %s has them, but not their comments, links, merged cells or formatting within cells", b.host.other())
	}
	if !a.clash {
		return a.order
	} else if !matters {
		p.warnf(l.sheet, "both sides have moved the same rows, so the order of one was left out")
		return a.order
	}
	var says [3]string
	for v := range says {
		var names []string
		for _, i := range inOrderOf(rows, Side(v)) {
			if name := l.item(rows[i]); head != nowhere {
				names = append(names, l.describe(Side(v), rows[i][v]))
			} else if name != "" {
				names = append(names, name)
			}
		}
		says[v] = strings.Join(names, "; ")
	}
	at := head
	if head == nowhere {
		at = rows[a.order[0]]
	}
	c := newConflict(conflictID{l.sheet, "order", head, nowhere}, says,
		"both sides have moved the same rows, and their order counts: ours has %s, theirs %s", parse.Quote(says[Ours]), parse.Quote(says[Theirs]))
	if winner := p.raise(l, c, at, nowhere); winner != base {
		a = arrange(rows, winner)
	}
	return a.order
}

func newConflict(id conflictID, says [3]string, format string, args ...any) Conflict {
	return Conflict{Problem: parse.Problem{Message: fmt.Sprintf(format, args...)}, What: id.what, Base: says[base], Ours: says[Ours], Theirs: says[Theirs], id: id}
}

// raise notes a conflict about more than a cell, and returns its winner.
func (p *pass) raise(l *layout, c Conflict, row, column match) Side {
	l.pending = append(l.pending, pendingConflict{c, row, column})
	return p.winner(c.id)
}

// describe returns the values of a row, which may be absent.
func (s *sheet) describe(v Side, i int) string {
	r := s.tables[v].row(i)
	if r == nil || r.note != "" {
		return r.value(noteColumn).Text
	}
	texts := make([]string, len(r.Cells))
	for col := range texts {
		texts[col] = r.value(col).String()
	}
	return strings.TrimRight(strings.Join(texts, ", "), ", ")
}

// An edit is a cell that one side has changed, in something that the other has removed.
type edit struct{ row, column match }

// edited reports whether a side has given a cell another value than the base has. In a row or column that it has removed, it has not.
func (p *pass) edited(s *sheet, v Side, e edit) bool {
	if !e.row.in(v) || e.column[v] == -1 {
		return false
	}
	was, now := s.value(base, e.row, e.column), s.value(v, e.row, e.column)
	if was.formula != "" && now.formula != "" {
		return !p.book.keepsFormula(s, v, e)
	}
	return !was.alike(now)
}

func (s *sheet) value(v Side, row, column match) value {
	value := s.tables[v].row(row[v]).value(column[v])
	value.from = v
	return value
}

var noteColumns = match{noteColumn, noteColumn, noteColumn}

// editIn returns the first edit of a side in a row, but for the columns that belong to its whole record.
func (p *pass) editIn(s *sheet, v Side, row match) (edit, bool) {
	for _, column := range s.columns {
		if e := (edit{row, column}); !s.isOwn(column) && p.edited(s, v, e) {
			return e, true
		}
	}
	return edit{row, noteColumns}, p.edited(s, v, edit{row, noteColumns})
}

// removedButEdited raises the conflict of a row or a column, and reports whether that is to stay.
func (p *pass) removedButEdited(l *layout, id conflictID, remover Side, e edit, whole func(Side) string) bool {
	editor := remover.other()
	says := [3]string{base: whole(base)}
	says[editor] = whole(editor)
	change := "changed it"
	if name := l.field(e.column); id.what == "row" && name != "" {
		change = "changed " + parse.Quote(name)
	}
	c := newConflict(id, says, "%s has removed the %s, and %s has %s from %s to %s", remover, id.what, editor, change,
		show(l.value(base, e.row, e.column)), show(l.value(editor, e.row, e.column)))
	if id.what == "column" && !e.row.in(base) {
		c.Message = fmt.Sprintf("%s has removed the column, and %s has added a row with %s in it", remover, editor, show(l.value(editor, e.row, e.column)))
	}
	return p.raise(l, c, e.row, e.column) != remover
}

func show(v value) string {
	if v.blank() {
		return "blank"
	}
	return parse.Quote(v.String())
}

func (p *pass) keepsColumn(l *layout, column match) bool {
	remover := column.remover()
	if remover == base {
		return true
	}
	for _, rec := range l.records {
		for _, r := range rec.rows {
			if e := (edit{r.match, column}); p.edited(l.sheet, remover.other(), e) {
				return p.removedButEdited(l, conflictID{l.sheet, "column", nowhere, column}, remover, e, func(v Side) string { return l.value(v, e.row, column).String() })
			}
		}
	}
	return false
}

// addRecord adds the rows of a record that stay.
func (p *pass) addRecord(l *layout, rec *matchedRecord) {
	rows := make([]match, len(rec.rows))
	for i, r := range rec.rows {
		rows[i] = r.match
	}
	describe := func(v Side) string {
		var texts []string
		for _, i := range inOrderOf(rows, v) {
			texts = append(texts, l.describe(v, rows[i][v]))
		}
		return strings.Join(texts, "; ")
	}
	keeps := func(r match) bool { return p.keepsRow(l, r) }
	if remover := rec.head.remover(); remover != base {
		e, edited := p.editInRecord(l.sheet, remover.other(), rec)
		if !edited || !p.removedButEdited(l, conflictID{l.sheet, "row", rec.head, nowhere}, remover, e, describe) {
			return
		}
		keeps = func(match) bool { return true }
	} else if rec.differ {
		says := [3]string{Ours: describe(Ours), Theirs: describe(Theirs)}
		winner := p.raise(l, newConflict(conflictID{l.sheet, "row", rec.head, nowhere}, says,
			"both sides have added it: ours as %s, theirs as %s", parse.Quote(says[Ours]), parse.Quote(says[Theirs])), rows[0], nowhere)
		keeps = func(r match) bool { return winner == base || r.in(winner) }
	}
	start := len(l.rows)
	for _, i := range p.order(l, rows, rec.head, true) {
		if keeps(rows[i]) {
			l.rows = append(l.rows, mergedRow{pairing: rec.rows[i], record: rec, first: len(l.rows) == start})
		}
	}
	if len(l.rows) == start && l.own != nil { // the sides have removed all its entries between them
		l.rows = append(l.rows, mergedRow{pairing: pairing{match: nowhere}, record: rec, first: true})
	}
}

func (p *pass) editInRecord(s *sheet, v Side, rec *matchedRecord) (edit, bool) {
	for _, r := range rec.rows {
		if e, ok := p.editIn(s, v, r.match); ok {
			return e, true
		}
	}
	for _, column := range s.own {
		if e := (edit{rec.head, column}); p.edited(s, v, e) {
			return e, true
		}
	}
	return edit{}, false
}

// keepsRow decides on one of the rows of a record that stays.
func (p *pass) keepsRow(l *layout, r match) bool {
	remover := r.remover()
	if remover == base {
		return true
	}
	e, edited := p.editIn(l.sheet, remover.other(), r)
	return edited && p.removedButEdited(l, conflictID{l.sheet, "row", r, noteColumns}, remover, e, func(v Side) string { return l.describe(v, r[v]) })
}
