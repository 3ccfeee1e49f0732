package merge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// doubt warns where edits that do not meet in any cell may still give what neither side meant.
func (p *pass) doubt(l *layout) {
	lists := l.numberedLists()
	for _, v := range sides {
		p.doubtRenamedItems(l, v)
		for _, list := range lists {
			p.doubtMovedEntries(l, v, list)
		}
		for _, column := range l.columns {
			p.doubtRenamedColumn(l, v, column)
			p.doubtOldFormulas(l, v, column)
		}
	}
	p.doubtDecimals(l)
}

// doubtRenamedItems names the edits that have followed a rename of side v, since that may have been a removal and an addition.
func (p *pass) doubtRenamedItems(l *layout, v Side) {
	if !l.trusted {
		return
	}
	other := v.other()
	for i := range l.records {
		rec := &l.records[i]
		if slices.Contains(rec.head[:], -1) {
			continue
		}
		was, now := l.key(base, rec.head[base]), l.key(v, rec.head[v])
		if was == now || was == "" || now == "" || l.key(other, rec.head[other]) != was {
			continue
		}
		if _, edited := p.editInRecord(l.sheet, other, rec); edited {
			p.warnf(l.sheet, "%s seems to have renamed %s to %s, so that has the changes of %s", v,
				parse.Quote(l.keyText(base, rec.head[base], "/")), parse.Quote(l.keyText(v, rec.head[v], "/")), other)
		}
	}
}

func (p *pass) doubtRenamedColumn(l *layout, v Side, column match) {
	if !l.trusted || slices.Contains(column[:], -1) {
		return
	}
	other := v.other()
	was, now := l.tables[base].name(column[base]), l.tables[v].name(column[v])
	if was == "" || strings.EqualFold(was, now) || l.tables[other].name(column[other]) != was {
		return
	}
	if slices.ContainsFunc(l.rows, func(r mergedRow) bool { return p.edited(l.sheet, other, edit{r.match, column}) }) {
		p.warnf(l.sheet, "%s seems to have renamed the column %s to %s, so that has the changes of %s", v, parse.Quote(was), parse.Quote(now), other)
	}
}

// A listColumn is a part of one entry of a list, as drops[1].item or Reward2Num is.
type listColumn struct {
	match
	part string // its name without the number
}

var entryNumber = regexp.MustCompile(`^(\D+)\d+(.*)$`)

// numberedLists groups the columns that all versions have by what their names say before a number.
func (l *layout) numberedLists() (lists [][]listColumn) {
	byName := map[string]int{}
	for _, column := range l.columns {
		name := entryNumber.FindStringSubmatch(l.field(column))
		if name == nil || slices.Contains(column[:], -1) {
			continue
		}
		if _, known := byName[name[1]]; !known {
			byName[name[1]], lists = len(lists), append(lists, nil)
		}
		lists[byName[name[1]]] = append(lists[byName[name[1]]], listColumn{column, name[2]})
	}
	return lists
}

// doubtMovedEntries finds the rows in which side v has moved entries of a list to other
// columns, since the other side's edits of that list stay in theirs.
func (p *pass) doubtMovedEntries(l *layout, v Side, list []listColumn) {
	for _, r := range l.rows {
		editedBy := func(side Side) func(listColumn) bool {
			return func(c listColumn) bool { return p.edited(l.sheet, side, edit{r.match, c.match}) }
		}
		byV, byOther := editedBy(v), editedBy(v.other())
		if slices.Contains(r.match[:], -1) || !slices.ContainsFunc(list, func(c listColumn) bool { return byOther(c) && !byV(c) }) {
			continue
		}
		text := func(side Side, c listColumn) [2]string {
			return [2]string{c.part, l.value(side, r.match, c.match).Text}
		}
		gone := map[[2]string]bool{}
		for _, c := range list {
			if was := text(base, c); was[1] != "" && byV(c) {
				gone[was] = true
			}
		}
		if i := slices.IndexFunc(list, func(c listColumn) bool { return byV(c) && gone[text(v, c)] }); i >= 0 {
			p.warnf(l.sheet, "%s seems to have moved an entry of %s to %s, and the changes of %s to that list have stayed in their columns: check them",
				v, parse.Quote(l.item(r.record.head)), parse.Quote(l.field(list[i].match)), v.other())
		}
	}
}

// doubtOldFormulas finds the other side's new rows in a column that side v has filled with another formula.
func (p *pass) doubtOldFormulas(l *layout, v Side, column match) {
	other := v.other()
	added := slices.IndexFunc(l.rows, func(r mergedRow) bool {
		return !r.in(base) && !r.in(v) && l.value(other, r.match, column).formula != ""
	})
	if added < 0 || slices.Contains(column[:], -1) {
		return
	}
	had, changed := 0, 0
	for _, r := range l.rows {
		if e := (edit{r.match, column}); r.in(v) && l.value(base, r.match, column).formula != "" {
			if had++; p.edited(l.sheet, v, e) && !p.edited(l.sheet, other, e) {
				changed++
			}
		}
	}
	if changed > 1 && 2*changed > had {
		cell := parse.CellName(slices.Index(l.columns, column), added+1)
		if l.transposed() {
			cell = parse.CellName(added, slices.Index(l.columns, column)+1)
		}
		p.warnings = append(p.warnings, parse.Errorf(parse.Place{File: p.file, Sheet: l.name, Cell: cell},
			"%s has changed the formulas of the column %s, but not in the rows that %s has added: fill those in", v, parse.Quote(l.field(column)), other))
	}
}

var fraction = regexp.MustCompile(`^-?\d+[.,]\d+$`)

// doubtDecimals finds what a save in another locale leaves: a side with another separator, and so other decimal marks.
func (p *pass) doubtDecimals(l *layout) {
	if p.book != nil || l.tables[Ours].Parsed.Separator == l.tables[Theirs].Parsed.Separator {
		return
	}
	for _, column := range l.columns {
		var commas, points [3]bool
		for _, r := range l.rows {
			for _, v := range sides {
				if text := l.value(v, r.match, column).Text; fraction.MatchString(text) {
					commas[v], points[v] = commas[v] || strings.Contains(text, ","), points[v] || strings.Contains(text, ".")
				}
			}
		}
		for _, v := range sides {
			if commas[v] && !points[v] && points[v.other()] {
				p.warnf(l.sheet, "%s writes the column %s with decimal commas and %s with points, so it may now have both: choose one", v, parse.Quote(l.field(column)), v.other())
			}
		}
	}
}
