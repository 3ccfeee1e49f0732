package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// An excelTable is what Excel calls a table: a range with a name, whose columns have names too.
// Excel calls a workbook damaged if those are not the text of its header cells.
type excelTable struct {
	part, name     string
	root           parse.Element
	area           a1.Area
	header, totals int // how many rows each has
	columns        []parse.Element
}

func newExcelTable(part string, root parse.Element, area a1.Area) *excelTable {
	return &excelTable{
		part: part, name: tableName(root), root: root, area: area,
		header: number(cmp.Or(root.Attr("headerRowCount"), "1")), totals: number(root.Attr("totalsRowCount")),
		columns: slices.Collect(root.Child("tableColumns").Children()),
	}
}

func tableName(root parse.Element) string { return cmp.Or(root.Attr("displayName"), root.Attr("name")) }

// data returns an area of the whole table without its header and totals.
func (t *excelTable) data(whole a1.Area) a1.Area {
	whole[a1.Row].First += t.header
	whole[a1.Row].Last -= t.totals
	return whole
}

func (t *excelTable) firstData() int { return t.area[a1.Row].First + t.header }
func (t *excelTable) lastData() int  { return t.area[a1.Row].Last - t.totals }

func (t *excelTable) hasData(at a1.Cell) bool {
	return t.area.Has(at) && t.firstData() <= at[a1.Row] && at[a1.Row] <= t.lastData()
}

// column returns the element for a column of the sheet.
func (t *excelTable) column(col int) parse.Element {
	if i := col - t.area[a1.Col].First; i >= 0 && i < len(t.columns) {
		return t.columns[i]
	}
	return parse.Element{}
}

// calculated returns the formula of a calculated column as it is in a cell, or "". The table has it as in its first row.
func (t *excelTable) calculated(at a1.Cell) string {
	f := t.column(at[a1.Col]).Child("calculatedColumnFormula")
	if f.Is("array") {
		return ""
	}
	return a1.Translate(f.Text(), at[a1.Row]-t.firstData(), 0)
}

// A tableChange is an excelTable as it will be.
type tableChange struct {
	*excelTable
	sheet *plan
	now   a1.Area
	from  []int             // for each column, the sheet's old column, or 0 for a new one
	names []string          // of the columns
	fates map[string]string // for an old name in lower case, the new one, or "" if the column is gone
}

// atEdge returns where the last column of a range with a heading is after a table has gained or lost
// columns there, if that is the table's range. old is the range before any change.
func (p *plan) atEdge(old, now a1.Area) a1.Area {
	for x, e := range p.edges {
		if span := old[x]; !span.Whole && span.Last == e.was && span.First <= e.now && old[1-x].Has(e.names) {
			now[x].Last = p.Shifts[x].position(e.now+1) - 1
		}
	}
	return now
}

func (p *plan) planTable(t *excelTable) {
	rows, cols, top := p.Shifts[a1.Row], p.Shifts[a1.Col], t.area[a1.Row].First
	c := &tableChange{excelTable: t, sheet: p, fates: map[string]string{}}
	var hasRows, hasCols bool
	c.now[a1.Row], hasRows = rows.span(t.area[a1.Row], t.header == 0, t.totals == 0)
	c.now[a1.Col], hasCols = cols.span(t.area[a1.Col], false, true)
	if t.root.Attr("tableType") != "queryTable" {
		c.now = p.atEdge(t.area, c.now)
	}
	why := ""
	switch {
	case !hasRows || !hasCols || c.now[a1.Row].Len() <= t.header+t.totals:
		why = "would be left without data"
	case t.header > 0 && rows.removes(top):
		why = "would lose its header row"
	case t.totals > 0 && rows.removes(t.area[a1.Row].Last):
		why = "would lose its total row"
	case t.root.Attr("tableType") == "queryTable" && c.now[a1.Col].Len() != t.area[a1.Col].Len():
		why = "has the columns of a query"
	case len(t.columns) != t.area[a1.Col].Len():
		why = "does not list its columns"
	}
	if why != "" {
		p.refuse(t.area.First(), "the table %s %s: make this change in a spreadsheet program, or convert the table to a range there", parse.Quote(t.name), why)
		return
	}
	c.from, c.names = make([]int, c.now[a1.Col].Len()), make([]string, c.now[a1.Col].Len())
	for col := t.area[a1.Col].First; col <= t.area[a1.Col].Last; col++ {
		name := parse.Unescape(t.column(col).Attr("name"))
		if now, stays := cols.Now(col); stays && c.now[a1.Col].Has(now) {
			c.from[now-c.now[a1.Col].First], c.names[now-c.now[a1.Col].First] = col, name
		} else {
			c.fates[strings.ToLower(name)] = ""
		}
	}
	c.nameColumns()
	if c.now != t.area || len(c.fates) > 0 || p.Moved() {
		p.saving.lists[strings.ToLower(t.name)] = c
	}
}

// nameColumns gives the columns the names that their header cells are to have.
func (c *tableChange) nameColumns() {
	p, taken, unnamed := c.sheet, map[string]bool{}, []int{}
	header := func(i int) a1.Cell { return a1.Cell{c.now[a1.Row].First, c.now[a1.Col].First + i} }
	for i, was := range c.names {
		w := p.wishAt(header(i))
		if w != nil && c.header > 0 && (c.from[i] == 0 || w.value.Text != p.shown(w.from).Text || w.formula != "") {
			w.value.Kind, c.names[i] = parse.Plain, w.value.Text
			if w.formula != "" || len([]rune(w.value.Text)) > maxColumnName || w.value.Blank() && c.from[i] != 0 {
				p.refuse(w.at, "the cell names a column of the table %s, and so needs text of 1 to %d characters", parse.Quote(c.name), maxColumnName)
			} else if c.from[i] != 0 {
				c.fates[strings.ToLower(was)] = w.value.Text
			}
		}
		switch key := strings.ToLower(c.names[i]); {
		case key == "":
			unnamed = append(unnamed, i)
		case taken[key]:
			p.refuse(header(i), "the table %s would have two columns named %s: choose another name, or convert the table to a range in a spreadsheet program", parse.Quote(c.name), parse.Quote(c.names[i]))
		default:
			taken[key] = true
		}
	}
	for n := 1; len(unnamed) > 0; n++ {
		if i := unnamed[0]; !taken["column"+strconv.Itoa(n)] {
			if c.names[i], unnamed = "Column"+strconv.Itoa(n), unnamed[1:]; c.header > 0 {
				p.writes = append(p.writes, write{at: header(i), style: p.styleAt(c.area.First()), value: stored{text: c.names[i]}, isSet: true})
			}
		}
	}
}

const maxColumnName = 255

// renameColumns returns the new text of a reference to a table, or "", and what would break it.
func (s *saving) renameColumns(r a1.Ref, at site) (text, flaw string) {
	c := s.lists[strings.ToLower(r.Name)]
	if r.Name == "" && at.sheet != nil {
		for _, t := range at.sheet.lists {
			if t.area.Has(at.cell) {
				c = s.lists[strings.ToLower(t.name)]
			}
		}
	}
	if c == nil || len(c.fates) == 0 {
		return "", ""
	}
	text = r.WithColumns(func(was string) string {
		now, changes := c.fates[strings.ToLower(was)]
		if changes && now == "" {
			flaw = fmt.Sprintf("would give #REF! without the column %s of the table %s", parse.Quote(was), parse.Quote(c.name))
		}
		return cmp.Or(now, was)
	})
	return text, flaw
}

// keeps reports whether the column that an element describes stays.
func (c *tableChange) keeps(column parse.Element) bool {
	fate, changes := c.fates[strings.ToLower(parse.Unescape(column.Attr("name")))]
	return !changes || fate != ""
}

// splice gives the table's part its new range, and the new and renamed columns.
func (c *tableChange) splice(part *part) {
	if c.now != c.area {
		part.add(withAttr(c.root, "ref", c.now.String()))
	}
	list, lastID := c.root.Child("tableColumns"), 0
	for _, e := range c.columns {
		lastID = max(lastID, number(e.Attr("id")))
	}
	end, _ := list.Inner()
	for i, col := range c.from {
		name := strings.NewReplacer("\n", "_x000a_", "\t", "_x0009_").Replace(escapeUnits(c.names[i]))
		e := c.column(col)
		if !e.Exists() {
			lastID++
			part.add(splice{end, end, element(list.Prefix()+"tableColumn", attribute("id", strconv.Itoa(lastID))+attribute("name", name), "")})
			continue
		}
		if _, end = e.Range(); c.names[i] != parse.Unescape(e.Attr("name")) {
			part.add(withAttr(e, "name", name))
		}
	}
	if len(c.from) != len(c.columns) {
		part.add(withAttr(list, "count", strconv.Itoa(len(c.from))))
	}
}
