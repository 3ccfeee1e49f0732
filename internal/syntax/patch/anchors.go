package patch

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// anchor moves a chart, a picture or a control with the cells under its corners, which count from 0.
// It reports false for a picture that lies wholly in rows that go, as an item's icon does.
func (m mover) anchor(e parse.Element) bool {
	from, to, editAs := e.Child("from"), e.Child("to"), e.Attr("editAs")
	if !from.Exists() || editAs == "absolute" {
		return true
	}
	for _, sh := range m.sheet.Shifts {
		word := [...]string{a1.Row: "row", a1.Col: "col"}[sh.axis]
		first, last := from.Child(word), to.Child(word)
		if !sh.moves() || first.Text() == "" {
			continue
		}
		covered := a1.Span{First: number(first.Text()) + 1, Last: max(number(first.Text()), number(last.Text())) + 1}
		if number(to.Child(word+"Off").Text()) == 0 && covered.Len() > 1 { // it ends where that row begins
			covered.Last--
		}
		now, ok := sh.span(covered, false, false)
		if !ok && e.Child("pic").Exists() && (to.Exists() || sh.axis == a1.Row && m.fitsRow(e, covered.First)) {
			return false
		}
		by := now.First - covered.First
		m.setText(first, strconv.Itoa(number(first.Text())+by))
		if ok && e.Name() == "twoCellAnchor" && editAs != "oneCell" { // it stretches
			by = now.Last - covered.Last
		}
		if last.Text() != "" {
			m.setText(last, strconv.Itoa(number(last.Text())+by))
		}
	}
	return true
}

// fitsRow reports whether something that has only its top left corner on a cell ends within that row.
func (m mover) fitsRow(anchor parse.Element, row int) bool {
	const unitsPerPoint = 12700
	height, _ := strconv.ParseFloat(cmp.Or(m.sheet.row(row).Attr("ht"), m.sheet.root.Child("sheetFormatPr").Attr("defaultRowHeight"), "15"), 64)
	return float64(number(anchor.Child("from").Child("rowOff").Text())+number(anchor.Child("ext").Attr("cy"))) <= height*unitsPerPoint
}

// legacyShape moves the box of a comment with its cell, or a control with its corner, given its ClientData.
// It reports false if the cell is gone.
func (m mover) legacyShape(data parse.Element) bool {
	// The anchor has a column, an offset, a row and an offset for each of two corners.
	corners, isMoved := strings.Split(data.Child("Anchor").Text(), ","), false
	for _, sh := range m.sheet.Shifts {
		cell, i := data.Child([...]string{a1.Row: "Row", a1.Col: "Column"}[sh.axis]), 2*int(sh.axis.Other())
		old := number(cell.Text())
		if cell.Text() == "" && len(corners) == 8 {
			old = number(corners[i])
		}
		by := sh.position(old+1) - 1 - old
		if cell.Text() != "" && sh.removes(old+1) {
			return false
		}
		if cell.Text() != "" && by != 0 {
			m.setText(cell, strconv.Itoa(old+by))
		}
		for ; i < len(corners) && by != 0; i += 4 {
			was := strings.TrimSpace(corners[i])
			corners[i], isMoved = strings.Replace(corners[i], was, strconv.Itoa(max(number(was)+by, 0)), 1), true
		}
	}
	if isMoved && data.Child("Anchor").Text() != "" {
		m.setText(data.Child("Anchor"), strings.Join(corners, ","))
	}
	return true
}
