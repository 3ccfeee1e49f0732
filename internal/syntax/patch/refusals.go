package patch

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// showFormula writes a formula for a message.
func showFormula(formula string) string {
	const most = 120
	shown := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, formula))
	if len(shown) > most {
		return "=" + string(shown[:most]) + "..."
	}
	return "=" + string(shown)
}

func inMerge(area a1.Area) string {
	return fmt.Sprintf("the cell is merged with others in %s, which all show one value: change %s, or unmerge them", area, area.First())
}

const isProtected = "the sheet is protected, and %s: unprotect the sheet in a spreadsheet program"

// obstacle says why a cell cannot take another value, or returns "". replaces says that a formula of its own may go.
func (s *worksheet) obstacle(at a1.Cell, replaces bool) string {
	c := s.cell(at)
	formula := s.formulaAt(at)
	if block, ok := s.blocks.find(at); ok && (!replaces || block.area != at.Area()) {
		return fmt.Sprintf("the cell is calculated by %s, which fills %s: change the cells that it reads, or edit it in a spreadsheet program", showFormula(formula), block.area)
	}
	switch {
	case formula != "" && !replaces:
		return fmt.Sprintf("the cell has the formula %s: change the cells that it reads, or edit it in a spreadsheet program", showFormula(formula))
	case c.Attr("vm") != "" && formula == "":
		return "the cell holds a picture or linked data, which would be lost: clear it in a spreadsheet program"
	case s.protection.Is("sheet") && s.book.isLocked(s.styleAt(at)) && !s.isOpenRange(at):
		return fmt.Sprintf(isProtected, "the cell is locked")
	}
	for _, pivot := range s.pivots {
		if pivot.area.Has(at) {
			return fmt.Sprintf("the cell lies in the pivot table %s, which would overwrite it: change the data that it sums up", parse.Quote(pivot.text))
		}
	}
	for _, t := range s.lists {
		if t.area.Has(at) && at[a1.Row] > t.lastData() {
			return fmt.Sprintf("the cell lies in the total row of the table %s: change it in a spreadsheet program", parse.Quote(t.name))
		}
	}
	return ""
}

// isOpenRange reports whether a protected sheet lets anybody edit a cell, locked or not.
func (g *grid) isOpenRange(at a1.Cell) bool {
	for e := range g.root.Child("protectedRanges").Children() {
		for ref := range strings.FieldsSeq(e.Attr("sqref")) {
			if area, ok := a1.ParseArea(ref); ok && area.Has(at) && !hasPassword(e) {
				return true
			}
		}
	}
	return false
}

func hasPassword(e parse.Element) bool {
	return e.Attr("password")+e.Attr("reservationPassword")+e.Attr("hashValue") != ""
}

// isLocked reports whether the cells of a style cannot be changed on a protected sheet.
func (w *Workbook) isLocked(style string) bool {
	if w.unlocked == nil {
		w.unlocked = []bool{}
		links, _ := w.parsed.Links(w.parsed.MainPart()) // both were read when the workbook was opened
		for _, link := range links {
			if link.Type == "styles" {
				styles, _ := w.parsed.Part(link.Target)
				for xf := range styles.Child("cellXfs").Children() {
					if xf.Name() != "xf" {
						xf = xf.Child("Fallback").Child("xf")
					}
					w.unlocked = append(w.unlocked, parse.IsOff(xf.Child("protection").Attr("locked")))
				}
			}
		}
	}
	i := number(style)
	return i < 0 || i >= len(w.unlocked) || !w.unlocked[i]
}

// checkShifts refuses rows and columns that may not come or go.
func (p *plan) checkShifts() {
	p.checkTablesAside()
	for _, sh := range p.Shifts {
		word := [...]string{a1.Row: "Rows", a1.Col: "Columns"}[sh.axis]
		if p.protection.Is("sheet") && len(sh.After) > 0 && !parse.IsOff(p.protection.Attr("insert"+word)) {
			p.refuse(a1.Cell{}, isProtected, fmt.Sprintf("no %s may be added", sh.axis))
		}
		if p.protection.Is("sheet") && len(sh.Removed) > 0 && !parse.IsOff(p.protection.Attr("delete"+word)) {
			p.refuse(a1.Cell{}, isProtected, fmt.Sprintf("no %s may be removed", sh.axis))
		}
		// isCut reports whether an area gains or loses some, but not all, of its rows.
		isCut := func(area a1.Area) bool {
			span := area[sh.axis]
			removed := countBelow(sh.Removed, span.Last+1) - countBelow(sh.Removed, span.First)
			return removed < span.Len() && (removed > 0 || countBelow(sh.After, span.Last) > countBelow(sh.After, span.First))
		}
		for _, block := range p.blocks.all {
			if isCut(block.area) {
				p.refuse(block.area.First(), "no %s can be added or removed within %s, which %s fills: do it in a spreadsheet program", sh.axis, block.area, showFormula(block.text))
			}
		}
		for _, pivot := range p.pivots {
			if _, stays := sh.span(pivot.area[sh.axis], false, false); !stays || isCut(pivot.area) {
				p.refuse(pivot.area.First(), "no %s can be added or removed within the pivot table %s: move that to another sheet", sh.axis, parse.Quote(pivot.text))
			}
		}
	}
}

// checkBook refuses a workbook that any change would harm, or that is not meant to be changed.
func (s *saving) checkBook() {
	for _, link := range s.links("") {
		if link.Type == "origin" {
			s.refuse("is digitally signed, and a change would break the signature: remove it in a spreadsheet program")
		}
	}
	if hasPassword(s.part(s.parsed.MainPart()).root.Child("fileSharing")) {
		s.refuse("asks for a password to be changed: remove that in a spreadsheet program")
	}
	for _, link := range s.links(s.parsed.MainPart()) {
		if link.Type == "revisionHeaders" && s.moves {
			s.refuse("is shared in the old way, whose list of changes (%s) names cells that would move: stop sharing it in a spreadsheet program", link.Target)
		}
	}
}
