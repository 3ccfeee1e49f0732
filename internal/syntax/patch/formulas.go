package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A site is where a formula stands.
type site struct {
	sheet *plan   // that its references mean if they name none; may be nil
	cell  a1.Cell // the old cell, if it stands in one
	what  string  // for messages, such as "the formula"
	// followsEdge says that its ranges gain and lose columns with the table that they cover.
	followsEdge bool
	// carry places the ends of references that have no $, for a formula that is itself
	// copied or that serves many cells. If it is nil they move as all others do.
	carry [2]func(end int, target *plan) int
}

// area returns where an area of the sheet is now. With grows, it takes in new rows at its ends.
func (p *plan) area(old a1.Area, grows bool) (now a1.Area, ok bool) {
	for x, sh := range p.Shifts {
		if now[x], ok = sh.span(old[x], grows, grows); !ok {
			return now, false
		}
	}
	return now, true
}

// flawed stands for the formulas of one column that would break in one way. Only the first is reported.
type flawed struct {
	sheet      *plan
	col        int
	what, flaw string
}

// move returns a formula with its references as they must now be. It refuses what would break it.
func (s *saving) move(formula string, at site) string {
	moved, flaw := s.tryMove(formula, at)
	if kind := (flawed{at.sheet, at.cell[a1.Col], at.what, flaw}); flaw != "" && !s.flawed[kind] {
		s.flawed[kind] = at.cell != a1.Cell{}
		place := parse.Place{File: s.parsed.File()}
		if at.sheet != nil {
			place = at.sheet.place(at.cell)
		}
		s.problems = append(s.problems, parse.Errorf(place, "%s %s %s: change it in a spreadsheet program first", at.what, showFormula(formula), flaw))
	}
	return moved
}

// tryMove is move that returns what would break the formula, or "".
func (s *saving) tryMove(formula string, at site) (moved, flaw string) {
	moved = a1.Rewrite(formula, func(r a1.Ref) (text string, ok bool) {
		var why string
		switch {
		case r.Kind == a1.Cells:
			var now a1.Area
			if now, why = s.moveRef(r, at); now != r.Area {
				text = r.With(now)
			}
		case r.External:
		case r.Kind == a1.Table:
			text, why = s.renameColumns(r, at)
		case r.Kind == a1.Function && strings.EqualFold(r.Name, "INDIRECT"):
			why = s.checkIndirect(formula[r.End:], at)
		}
		flaw = cmp.Or(flaw, why)
		return text, text != "" && why == ""
	})
	return moved, flaw
}

// checkIndirect objects to a cell that moves and is named by text, which no spreadsheet adjusts.
func (s *saving) checkIndirect(arguments string, at site) (flaw string) {
	rest, isText := strings.CutPrefix(strings.TrimLeft(arguments, "( "), `"`)
	text, rest, _ := strings.Cut(rest, `"`)
	if rest = strings.TrimSpace(rest); !isText || !strings.HasPrefix(rest, ")") && !strings.HasPrefix(rest, ",") {
		return ""
	}
	if moved, flaw := s.tryMove(text, site{sheet: at.sheet}); moved != text || flaw != "" {
		return fmt.Sprintf("names %s in quotes, which cannot follow when the cells move", parse.Quote(text))
	}
	return ""
}

// elsewhere stands for a sheet in another workbook, or one that is no worksheet.
var elsewhere = &plan{worksheet: &worksheet{}}

func (s *saving) moveRef(r a1.Ref, at site) (now a1.Area, flaw string) {
	first, last := at.sheet, s.byName[strings.ToLower(r.LastSheet)]
	if r.Sheet != "" {
		first = s.byName[strings.ToLower(r.Sheet)]
	}
	if first == nil || r.External {
		return elsewhere.moveRef(r, at)
	}
	if now, flaw = first.moveRef(r, at); last != nil {
		i, j := slices.Index(s.plans, first), slices.Index(s.plans, last)
		for _, p := range s.plans[min(i, j) : max(i, j)+1] {
			if other, why := p.moveRef(r, at); other != now || why != "" {
				return now, cmp.Or(why, "refers to the same cells of several sheets, which would no longer line up")
			}
		}
	}
	return now, flaw
}

// moveRef moves a reference to this sheet.
func (p *plan) moveRef(r a1.Ref, at site) (now a1.Area, flaw string) {
	for x, sh := range p.Shifts {
		old, carry := r.Area[x], at.carry[x]
		up, down := p.growth(r, sh, at)
		span, ok := sh.span(old, up, down)
		if carry != nil && !old.Whole && (!old.FixedFirst || !old.FixedLast) {
			wrap := func(end int) int { return (carry(end, p)-1)&(a1.Axis(x).Max()-1) + 1 }
			if !old.FixedFirst {
				span.First = wrap(old.First)
			}
			if !old.FixedLast {
				span.Last = wrap(old.Last)
			}
			span.Last = max(span.Last, 1)
			span, ok = span.Ordered(), true
		}
		if !ok {
			gone := sh.axis.String() + " " + sh.axis.Name(old.First)
			if old.Len() > 1 {
				gone = fmt.Sprintf("%ss %s to %s", sh.axis, sh.axis.Name(old.First), sh.axis.Name(old.Last))
			}
			return r.Area, fmt.Sprintf("would give #REF! without %s of the sheet %s", gone, parse.Quote(p.Name))
		}
		if lost, ok := p.lostAside(r.Area, sh); ok {
			return r.Area, fmt.Sprintf("reads a list beside the records, which would lose %s of the sheet %s with its %s", lost, parse.Quote(p.Name), sh.axis)
		}
		now[x] = span
	}
	if at.followsEdge {
		now = p.atEdge(r.Area, now)
	}
	return now, ""
}

// growth says whether a range takes in the new rows before its first row and after its last.
// SUM(C2:C20) does. B20:D20 does not, being one record, and neither does the moving end of
// a formula that is filled down, as in the running total SUM(C$2:C20).
func (p *plan) growth(r a1.Ref, sh Shift, at site) (up, down bool) {
	if !r.IsRange || len(sh.After) == 0 || sh.ofFields {
		return false, false
	}
	// An array formula beside the records fills no more of them than before, so its results must stay in line with its inputs.
	if block, ok := p.blocks.find(at.cell); ok && at.sheet == p && block.area[sh.axis].Len() > 1 {
		return false, false
	}
	span := r.Area[sh.axis]
	isOnlyRow := span.First == sh.header+1 && span.Last >= p.tables[sh.axis].Len()
	if span.Len() == 1 && r.Area[sh.axis.Other()].Len() > 1 && (!isOnlyRow || at.sheet == p || at.cell == a1.Cell{}) {
		return false, false
	}
	slides := func() bool {
		if at.cell == (a1.Cell{}) {
			return false
		}
		startsRun := span.Len() == 1 && (at.sheet == p && at.cell[sh.axis] == span.First || at.sheet.isFilled(at.cell, sh.axis.Other()) && !span.FixedLast)
		return startsRun || at.sheet.isFilled(at.cell, sh.axis)
	}
	return span.First == sh.header+1 && sh.addedAfter(sh.header) > 0 && (span.FixedFirst || !slides()),
		sh.addedAfter(span.Last) > 0 && (span.FixedLast || !slides())
}

// formulaFor returns a formula of the old cell from as it is in a cell of the new sheet.
// In a new row it is filled down: what lies some rows above or below from lies as far from that row.
func (p *plan) formulaFor(s spot, formula string, from a1.Cell) string {
	at := site{sheet: p, cell: from, what: "the formula"}
	if sh := p.Shifts[s.axis]; s.isNew {
		at.carry[s.axis] = func(end int, target *plan) int {
			if target == p {
				return end + s.at[s.axis] - from[s.axis]
			}
			return target.Shifts[s.axis].position(end) + s.at[s.axis] - sh.position(from[s.axis])
		}
	}
	return p.saving.move(formula, at)
}

// A sharing is a shared formula in the new sheet.
type sharing struct {
	sharedFormula
	first  parse.Element // the f element of the cell that has it written out
	area   a1.Area
	splice int // the index of that element's
}

// moveFormulas returns the splices for the formulas in the sheet's cells, in order. The first cell that
// is left of a shared formula has it written out, and a cell that no longer fits it gets one of its own.
func (p *plan) moveFormulas() (splices []splice) {
	sharings := map[string]*sharing{}
	for _, row := range p.rows[:min(len(p.rows), p.lastFormula[a1.Row])] {
		for _, c := range row.cells {
			f, from := c.Child("f"), a1.Cell{row.number, c.col}
			if !f.Exists() {
				continue
			}
			at, stays := p.Now(from)
			if p.saving.unchains = p.saving.unchains || !stays || at != from; !stays || p.isOverwritten(at) {
				continue
			}
			was := p.formulaOf(from, f)
			now := p.formulaFor(spot{}, was, from)
			switch kind, group := f.Attr("t"), sharings[f.Attr("si")]; {
			case kind == "array" || kind == "dataTable":
				splices = append(splices, p.moveBlock(f, from, now)...)
			case kind != "shared" || was == "":
				if now != was {
					splices = append(splices, withText(f, now))
				}
			case group == nil:
				sharings[f.Attr("si")] = &sharing{sharedFormula{now, at}, f, at.Area(), len(splices)}
				splices = append(splices, splice{})
			case f.Text() == "" && (at[a1.Col] >= group.at[a1.Col] || p.shared[f.Attr("si")].at == group.at) &&
				now == a1.Translate(group.text, at[a1.Row]-group.at[a1.Row], at[a1.Col]-group.at[a1.Col]):
				group.area = group.area.Union(at.Area())
			default:
				splices = append(splices, replaced(f, element(tagName(f), attributesOf(f, "t", "", "ref", "", "si", ""), escapeText.Replace(now))))
			}
		}
	}
	for si, group := range sharings {
		f, ref := group.first, group.area.String()
		if p.shared[si].at == group.at && !p.Moved() {
			ref = f.Attr("ref")
		}
		if group.text != f.Text() || ref != f.Attr("ref") {
			splices[group.splice] = replaced(f, element(tagName(f), attributesOf(f, "ref", ref), escapeText.Replace(group.text)))
		}
	}
	return slices.DeleteFunc(splices, func(s splice) bool { return s == splice{} })
}

// isOverwritten reports whether the formula that a cell of the new sheet had is replaced.
func (p *plan) isOverwritten(at a1.Cell) bool {
	i, ok := slices.BinarySearchFunc(p.writes, at, func(w write, at a1.Cell) int { return compareCells(w.at, at) })
	return ok && !p.writes[i].keepsFormula
}

// moveBlock returns the splice, if any, for an array formula or a data table.
func (p *plan) moveBlock(f parse.Element, from a1.Cell, formula string) []splice {
	var changes []string
	for _, name := range []string{"ref", "r1", "r2"} {
		was := f.Attr(name)
		now := was
		if area, ok := a1.ParseArea(was); ok && name != "ref" {
			now = p.saving.move(was, site{sheet: p, cell: from, what: "the data table with the input"})
		} else if moved, _ := p.area(area, false); ok && moved != area {
			now = moved.String()
		}
		if now != was {
			changes = append(changes, name, now)
		}
	}
	if changes == nil && formula == f.Text() {
		return nil
	}
	return []splice{replaced(f, element(tagName(f), attributesOf(f, changes...), escapeText.Replace(formula)))}
}
