package patch

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A grid is the XML of a sheet, with its rows and cells found by number.
type grid struct {
	root, data  parse.Element // worksheet and sheetData
	rows        []gridRow
	columns     []parse.Element
	shared      map[string]sharedFormula
	lastFormula a1.Cell // the last row and the last column that have one
	merges      regions
	blocks      regions // array formulas and data tables
	lists       []*excelTable
	pivots      []region
	links       []parse.Link
	protection  parse.Element
}

type gridRow struct {
	parse.Element
	number int
	cells  []gridCell
}

type gridCell struct {
	parse.Element
	col int
}

// A sharedFormula is written out in one cell, and copied from there into others.
type sharedFormula struct {
	text string
	at   a1.Cell
}

// A region is an area with a formula or a name.
type region struct {
	area a1.Area
	text string
}

// regions are areas that do not overlap.
type regions struct {
	all   []region
	byCol map[int][]region // from the top; a column is looked through on first use
}

func (rs *regions) find(c a1.Cell) (region, bool) {
	if len(rs.all) == 0 {
		return region{}, false
	}
	in, ok := rs.byCol[c[a1.Col]]
	if !ok {
		for _, r := range rs.all {
			if r.area[a1.Col].Has(c[a1.Col]) {
				in = append(in, r)
			}
		}
		slices.SortFunc(in, func(a, b region) int { return a.area[a1.Row].First - b.area[a1.Row].First })
		if rs.byCol == nil {
			rs.byCol = map[int][]region{}
		}
		rs.byCol[c[a1.Col]] = in
	}
	i, _ := slices.BinarySearchFunc(in, c[a1.Row], func(r region, row int) int { return r.area[a1.Row].Last - row })
	if i < len(in) && in[i].area.Has(c) {
		return in[i], true
	}
	return region{}, false
}

func readGrid(book *parse.Workbook, sheet parse.Sheet) (*grid, error) {
	root, err := book.Part(sheet.Part())
	if err != nil {
		return nil, err
	}
	return newGrid(book, sheet, root)
}

func newGrid(book *parse.Workbook, sheet parse.Sheet, root parse.Element) (*grid, error) {
	g := &grid{root: root, data: root.Child("sheetData"), shared: map[string]sharedFormula{}, protection: root.Child("sheetProtection")}
	if flaw := g.readRows(); flaw != "" {
		return nil, parse.Errorf(parse.Place{File: book.File(), Sheet: sheet.Name},
			"cannot be changed, since %s: open the workbook in a spreadsheet program and save it", flaw)
	}
	g.columns = slices.SortedFunc(root.Child("cols").Children(), func(a, b parse.Element) int { return number(a.Attr("min")) - number(b.Attr("min")) })
	for e := range root.Child("mergeCells").Children() {
		if area, ok := a1.ParseArea(e.Attr("ref")); ok {
			g.merges.all = append(g.merges.all, region{area: area})
		}
	}
	return g, g.readLinks(book, sheet)
}

// readRows returns what is wrong with the rows, or "".
func (g *grid) readRows() (flaw string) {
	if !g.data.Exists() {
		return "it has no sheetData element"
	}
	last := 0
	var cells []gridCell
	for e := range g.data.Children() {
		if e.Name() != "row" {
			return fmt.Sprintf("it has the element %s among its rows", parse.Quote(e.Name()))
		}
		number, err := strconv.Atoi(e.Attr("r"))
		if first, ok := a1.ParseCell(e.Child("c").Attr("r")); err != nil && ok {
			number = first[a1.Row]
		} else if err != nil {
			number = last + 1
		}
		if number <= last || number > a1.Row.Max() {
			return fmt.Sprintf("row %d is out of order", number)
		}
		at := a1.Cell{number, 0}
		last, cells = number, cells[:0]
		for c := range e.Children() {
			if c.Name() == "extLst" {
				continue
			}
			next := a1.Cell{number, at[a1.Col] + 1}
			if name := c.Attr("r"); name != "" {
				next, _ = a1.ParseCell(name)
			}
			if c.Name() != "c" || next[a1.Row] != number || next[a1.Col] <= at[a1.Col] {
				return fmt.Sprintf("the cells of row %d are out of order", number)
			}
			at, cells = next, append(cells, gridCell{c, next[a1.Col]})
			g.noteFormula(at, c.Child("f"))
		}
		g.rows = append(g.rows, gridRow{e, number, slices.Clone(cells)})
	}
	return ""
}

func (g *grid) noteFormula(at a1.Cell, f parse.Element) {
	if !f.Exists() {
		return
	}
	area, ok := a1.ParseArea(f.Attr("ref"))
	if !ok {
		area = at.Area()
	}
	g.lastFormula = a1.Cell{at[a1.Row], max(g.lastFormula[a1.Col], at[a1.Col])}
	switch f.Attr("t") {
	case "shared":
		if _, known := g.shared[f.Attr("si")]; !known && f.Text() != "" {
			g.shared[f.Attr("si")] = sharedFormula{f.Text(), at}
		}
	case "array":
		g.blocks.all = append(g.blocks.all, region{area, f.Text()})
	case "dataTable":
		g.blocks.all = append(g.blocks.all, region{area, "TABLE(" + f.Attr("r1") + "," + f.Attr("r2") + ")"})
	}
}

// readLinks reads the tables and the pivot tables that lie on the sheet.
func (g *grid) readLinks(book *parse.Workbook, sheet parse.Sheet) (err error) {
	if g.links, err = book.Links(sheet.Part()); err != nil {
		return err
	}
	for _, link := range g.links {
		if link.Type != "table" && link.Type != "pivotTable" {
			continue
		}
		root, err := book.Part(link.Target)
		if err != nil {
			return err
		}
		if area, ok := a1.ParseArea(root.Attr("ref")); ok {
			g.lists = append(g.lists, newExcelTable(link.Target, root, area))
		} else if area, ok := a1.ParseArea(root.Child("location").Attr("ref")); ok {
			g.pivots = append(g.pivots, region{area, root.Attr("name")})
		}
	}
	return nil
}

// row returns the row with a number, which has no element if the XML lacks it.
func (g *grid) row(number int) gridRow {
	if i, ok := slices.BinarySearchFunc(g.rows, number, func(r gridRow, n int) int { return r.number - n }); ok {
		return g.rows[i]
	}
	return gridRow{}
}

func (r gridRow) cell(col int) parse.Element {
	if i, ok := slices.BinarySearchFunc(r.cells, col, func(c gridCell, col int) int { return c.col - col }); ok {
		return r.cells[i].Element
	}
	return parse.Element{}
}

func (g *grid) cell(at a1.Cell) parse.Element { return g.row(at[a1.Row]).cell(at[a1.Col]) }

// line yields the cells of a row or a column.
func (g *grid) line(axis a1.Axis, n int) iter.Seq2[a1.Cell, parse.Element] {
	return func(yield func(a1.Cell, parse.Element) bool) {
		if axis == a1.Row {
			for _, c := range g.row(n).cells {
				if !yield(a1.Cell{n, c.col}, c.Element) {
					return
				}
			}
			return
		}
		for _, r := range g.rows {
			if c := r.cell(n); c.Exists() && !yield(a1.Cell{r.number, n}, c) {
				return
			}
		}
	}
}

// formulaOf returns what an f element says in its cell.
func (g *grid) formulaOf(at a1.Cell, f parse.Element) string {
	if text := f.Text(); text != "" || f.Attr("t") != "shared" {
		return strings.TrimPrefix(text, "=")
	}
	first := g.shared[f.Attr("si")]
	return a1.Translate(strings.TrimPrefix(first.text, "="), at[a1.Row]-first.at[a1.Row], at[a1.Col]-first.at[a1.Col])
}

// formulaAt returns the formula that gives a cell its value, or "". TRUE() and
// FALSE() count as none, since LibreOffice saves a typed TRUE or FALSE that way.
func (g *grid) formulaAt(at a1.Cell) string {
	if block, ok := g.blocks.find(at); ok {
		return block.text
	}
	if formula := g.formulaOf(at, g.cell(at).Child("f")); formula != "TRUE()" && formula != "FALSE()" {
		return formula
	}
	return ""
}

// isFilled reports whether a cell's formula is a copy of that in the next or the previous row or column.
func (g *grid) isFilled(at a1.Cell, axis a1.Axis) bool {
	own := g.formulaAt(at)
	for _, step := range []int{-1, 1} {
		var by a1.Cell
		by[axis] = step
		if own != "" && g.formulaAt(beside(at, axis, step)) == a1.Translate(own, by[a1.Row], by[a1.Col]) {
			return true
		}
	}
	return false
}

func beside(c a1.Cell, axis a1.Axis, step int) a1.Cell {
	c[axis] += step
	return c
}

// column returns the element that describes a column, if there is one.
func (g *grid) column(n int) parse.Element {
	i, _ := slices.BinarySearchFunc(g.columns, n, func(e parse.Element, n int) int { return number(e.Attr("max")) - n })
	if i < len(g.columns) && number(g.columns[i].Attr("min")) <= n {
		return g.columns[i]
	}
	return parse.Element{}
}

// styleAt returns the number of the style that a cell shows, also if the XML lacks the cell.
func (g *grid) styleAt(at a1.Cell) string {
	row := g.row(at[a1.Row])
	if c := row.cell(at[a1.Col]); c.Exists() {
		return c.Attr("s")
	}
	return cmp.Or(row.style(), g.column(at[a1.Col]).Attr("style"))
}

func (r gridRow) style() string {
	if r.Is("customFormat") {
		return r.Attr("s")
	}
	return ""
}

// number reads an attribute that is 0 if it is left out.
func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}
