package merge

import (
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// markup is what one version of a sheet has beside its values. Rows and columns are the file's, and count from 0.
type markup struct {
	formulas map[[2]int]string
	rest     []parse.Element   // all but its cells
	styles   [][]int32         // the number of each cell's
	sizes    [2]map[int]string // of the rows and the columns that have been given one, or are hidden
}

func readMarkup(w *parse.Workbook, s parse.Sheet) (*markup, error) {
	sheet, err := w.Part(s.Part())
	if err != nil {
		return nil, err
	}
	l := &markup{formulas: map[[2]int]string{}, sizes: [2]map[int]string{{}, {}}}
	for e := range sheet.Children() {
		if e.Name() != "sheetData" { // a copy, so that the cells' XML need not stay in memory
			start, end := e.Range()
			if e, err = parse.ReadElements(strings.Clone(e.Source()[start:end])); err != nil {
				return nil, err
			}
			l.rest = append(l.rest, e)
		}
	}
	shared := map[string]func(a1.Cell) string{}
	number := func(text string, otherwise int) int {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return otherwise
		}
		return n
	}
	size := func(e parse.Element, custom, attr string) (text string) {
		if e.Is("hidden") {
			return hidden
		} else if e.Is(custom) {
			return strings.Clone(e.Attr(attr))
		}
		return ""
	}
	for col := range sheet.Child("cols").Children() {
		for n := number(col.Attr("min"), 1); n <= min(number(col.Attr("max"), 0), a1.Col.Max()); n++ {
			l.sizes[a1.Col][n-1] = size(col, "customWidth", "width")
		}
	}
	at := 0
	for r := range sheet.Child("sheetData").Children() {
		if at = number(r.Attr("r"), at+1); at <= len(l.styles) || at > a1.Row.Max() {
			continue
		}
		if text := size(r, "customHeight", "ht"); text != "" {
			l.sizes[a1.Row][at-1] = text
		}
		var styles []int32
		col := 0
		for c := range r.Children() {
			if cell, ok := a1.ParseCell(c.Attr("r")); ok {
				col = cell[a1.Col]
			} else {
				col++
			}
			if f := c.Child("f"); f.Exists() {
				l.addFormula(a1.Cell{at, col}, f, shared)
			}
			if style := number(c.Attr("s"), 0); style > 0 && col > len(styles) {
				styles = append(append(styles, make([]int32, col-1-len(styles))...), int32(style))
			}
		}
		l.styles = append(append(l.styles, make([][]int32, at-1-len(l.styles))...), styles)
	}
	return l, nil
}

const hidden = "hidden"

// An array formula is held as "{=FORMULA} AREA", so that its area moves as its references do.
// The other cells that it fills have just arrayMark.
const arrayMark = "{"

// cutArray takes such a formula apart.
func cutArray(text string) (formula, area string, ok bool) {
	text, ok = strings.CutPrefix(text, arrayMark)
	if end := strings.LastIndex(text, "} "); ok && end >= 0 {
		return text[:end], text[end+len("} "):], true
	}
	return "", "", ok
}

// isTruth reports whether a formula is just how LibreOffice saves true or false.
func isTruth(formula string) bool { return formula == "=TRUE()" || formula == "=FALSE()" }

// addFormula notes an f element. shared gives, for each group of cells that share a formula, that of one of them.
func (l *markup) addFormula(at a1.Cell, f parse.Element, shared map[string]func(a1.Cell) string) {
	const mostFilled = 1 << 20
	text, here := "="+strings.TrimPrefix(f.Text(), "="), [2]int{at[a1.Row] - 1, at[a1.Col] - 1}
	switch kind, group := f.Attr("t"), f.Attr("si"); {
	case kind == "array" || kind == "dataTable":
		area, ok := a1.ParseArea(f.Attr("ref"))
		if !ok || int64(area[a1.Row].Len())*int64(area[a1.Col].Len()) > mostFilled {
			area = at.Area()
		}
		for i := range area[a1.Row].Len() * area[a1.Col].Len() {
			l.formulas[[2]int{area[a1.Row].First - 1 + i/area[a1.Col].Len(), area[a1.Col].First - 1 + i%area[a1.Col].Len()}] = arrayMark
		}
		if l.formulas[here] = arrayMark + text + "} " + area.String(); kind == "dataTable" {
			l.formulas[here] = arrayMark
		}
	case kind == "shared" && text == "=" && shared[group] != nil:
		l.formulas[here] = shared[group](at)
	case text == "=" || isTruth(text):
	default:
		if l.formulas[here] = text; kind == "shared" {
			shared[strings.Clone(group)] = func(c a1.Cell) string { return a1.Translate(text, c[a1.Row]-at[a1.Row], c[a1.Col]-at[a1.Col]) }
		}
	}
}
