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

// A mover goes through a part and moves whatever refers to cells, outside the rows
// themselves. It is passed by value, so that an element can set it up for its children.
type mover struct {
	*saving
	site
	part   *part
	list   *tableChange // whose part it is
	filter a1.Span      // the old columns of the filter that it is in
	breaks a1.Axis      // of the page breaks that it is among
	isPlot bool         // it is in a chart
}

// A claim says how an element's attribute names cells of its own sheet.
type claim struct {
	attr  string
	grows bool // new rows that take after its rows belong to it
}

var claims = map[string]claim{
	"autoFilter": {"ref", true}, "nsvFilter": {"ref", true}, "sortState": {"ref", true}, "sortCondition": {"ref", true},
	"conditionalFormatting": {"sqref", true}, "dataValidation": {"sqref", true}, "ignoredError": {"sqref", true}, "protectedRange": {"sqref", true},
	"mergeCell": {"ref", false}, "hyperlink": {"ref", false}, "comment": {"ref", false}, "threadedComment": {"ref", false},
	"sparkline": {"sqref", false}, "location": {"ref", false}, "webPublishItem": {"sourceRef", true},
	"inputCells": {"r", false}, "cellWatch": {"r", false}, "cellSmartTags": {"r", false}, "singleXmlCell": {"r", false},
}

// formulaElements have a formula as their text, and formulaAttrs have one in these attributes.
var (
	formulaElements = []string{
		"f", "formula", "formula1", "formula2", "calculatedColumnFormula", "totalsRowFormula", "nf",
		"FmlaLink", "FmlaRange", "FmlaGroup", "FmlaPict", "FmlaTxbx",
	}
	formulaAttrs = map[string][]string{
		"cfvo": {"val"}, "controlPr": {"linkedCell", "listFillRange"}, "formControlPr": {"fmlaLink", "fmlaRange", "fmlaGroup", "fmlaTxbx"},
		"sp": {"textlink"}, "cameraTool": {"cellRange"}, "parameter": {"cell"},
	}
)

// titles are what messages call the formulas in an element.
var titles = map[string]string{
	"conditionalFormatting": "the conditional format", "dataValidation": "the validation", "sparklineGroup": "the sparkline",
	"controlPr": "the control", "formControlPr": "the control", "ClientData": "the control", "sp": "the shape", "cameraTool": "the linked picture",
	"tableColumn": "the table's formula", "parameter": "the query's parameter",
}

// neverEmpty are the lists that go when their last member does.
var neverEmpty = []string{
	"mergeCells", "dataValidations", "conditionalFormattings", "hyperlinks", "ignoredErrors", "protectedRanges", "rowBreaks", "colBreaks", "cols",
	"sparklines", "sparklineGroups", "cellWatches", "smartTags", "scenario", "scenarios", "webPublishItems", "sortState", "ext", "extLst",
}

// moveRanges moves what a sheet's own part has beside its rows.
func (p *plan) moveRanges(part *part) {
	m := mover{saving: p.saving, site: site{sheet: p, what: "the formula"}, part: part}
	for e := range p.root.Children() {
		if name := e.Name(); name != "sheetData" && name != "dimension" && name != "sheetViews" {
			m.visit(e)
		}
	}
}

// visit moves an element and all in it. It reports false if it has removed the element, whose cells are gone.
func (m mover) visit(e parse.Element) bool {
	before := len(m.part.splices)
	if !m.own(e) || !m.children(e) {
		m.part.splices = append(m.part.splices[:before], replaced(e, ""))
		return false
	}
	return true
}

func (m mover) children(e parse.Element) bool {
	all, kept, manual := 0, 0, 0
	for child := range e.Children() {
		if all++; m.visit(child) {
			if kept++; child.Is("man") {
				manual++
			}
		} else if child.Name() == "sparklines" {
			return false
		}
	}
	if kept < all && e.Attr("count") != "" && e.Name() != "tableColumns" { // a table may gain others
		m.set(e, "count", strconv.Itoa(kept))
	}
	if kept < all && e.Attr("manualBreakCount") != "" {
		m.set(e, "manualBreakCount", strconv.Itoa(manual))
	}
	return kept > 0 || all == 0 || !slices.Contains(neverEmpty, e.Name())
}

func (m mover) set(e parse.Element, attr, value string) {
	if value != e.Attr(attr) {
		m.part.add(withAttr(e, attr, value))
	}
}

func (m mover) setText(e parse.Element, text string) {
	if text != e.Text() {
		m.part.add(withText(e, text))
	}
}

func hasChildren(e parse.Element) bool {
	for range e.Children() {
		return true
	}
	return false
}

// own moves what an element itself says, and reports whether it stays.
func (m *mover) own(e parse.Element) bool {
	name := e.Name()
	m.what = cmp.Or(titles[name], m.what)
	for _, attr := range formulaAttrs[name] {
		m.set(e, attr, m.move(e.Attr(attr), m.site))
	}
	switch {
	case slices.Contains(formulaElements, name) || name == "sqref" && m.isPlot:
		if !hasChildren(e) {
			m.setText(e, m.move(e.Text(), m.site))
		}
	case name == "definedName":
		m.definedName(e)
	case name == "worksheetSource" || name == "rangeSet" || name == "dataRef":
		m.source(e)
	case m.sheet != nil && !m.isPlot:
		return m.onSheet(e)
	}
	return true
}

// onSheet is own for the elements that lie on a sheet.
func (m *mover) onSheet(e parse.Element) bool {
	switch name := e.Name(); name {
	case "table": // see tableChange.splice
	case "selection": // of a saved view
	case "tableColumn":
		return m.list == nil || m.list.keeps(e)
	case "hyperlink":
		// A link to a row that goes leads to the one in its place.
		moved, _ := m.tryMove(strings.TrimPrefix(e.Attr("location"), "#"), m.site)
		if moved != strings.TrimPrefix(e.Attr("location"), "#") {
			m.set(e, "location", moved)
		}
		return m.claim(e, claims[name])
	case "filterColumn", "columnFilter":
		return m.filterColumn(e)
	case "rowBreaks":
		m.breaks = a1.Row
	case "colBreaks":
		m.breaks = a1.Col
	case "brk":
		return m.pageBreak(e)
	case "col":
		return e.Attr("min") == "" || m.columnWidth(e) // the corner of a drawing has one too
	case "twoCellAnchor", "oneCellAnchor", "anchor":
		return m.anchor(e)
	case "shape":
		return m.legacyShape(e.Child("ClientData"))
	default:
		if c, ok := claims[name]; ok {
			return m.claim(e, c)
		}
		m.checkUnknown(e)
	}
	return true
}

// checkUnknown refuses an element that this package does not know, if it names cells that move.
func (m mover) checkUnknown(e parse.Element) {
	for _, refs := range []string{e.Attr("ref"), e.Attr("sqref"), e.Child("sqref").Text()} {
		if now, _, _ := m.areas(e, refs, false); now != refs {
			m.sheet.refuse(a1.Cell{}, "the element %s in %s refers to %s in a way that itemreg cannot move: add and remove rows in a spreadsheet program",
				parse.Quote(tagName(e)), m.part.name, parse.Quote(refs))
			return
		}
	}
}

// areas moves a list of areas with spaces between them. It also returns the bounds of them all, before and after.
func (m mover) areas(e parse.Element, refs string, grows bool) (moved string, was, now a1.Area) {
	var kept []string
	bound := func(all *a1.Area, a a1.Area) {
		*all = cmp.Or(*all, a).Union(a)
	}
	for ref := range strings.FieldsSeq(refs) {
		old, ok := a1.ParseArea(ref)
		if !ok {
			return refs, a1.Area{}, a1.Area{}
		}
		bound(&was, old)
		area, ok := m.sheet.area(old, grows)
		if !ok {
			continue
		}
		switch name := e.Name(); {
		case name == "autoFilter" && m.list != nil:
			area = m.list.now
			area[a1.Row].Last -= m.list.totals
		case name == "autoFilter" || name == "nsvFilter":
			area = m.sheet.atEdge(old, area)
		case name == "sortState" && m.list != nil:
			area[a1.Col] = m.list.now[a1.Col]
		case name == "mergeCell" && area.First() == area.Last() && area != old:
			continue
		}
		if area != old {
			ref = area.String()
		}
		kept = append(kept, ref)
		bound(&now, area)
	}
	if slices.Equal(kept, strings.Fields(refs)) {
		return refs, was, now
	}
	return strings.Join(kept, " "), was, now
}

// claim moves the cells that an element is about, and reports whether any are left.
func (m *mover) claim(e parse.Element, c claim) bool {
	inChild := e.Child("sqref") // as in the extensions of Excel 2010
	refs := cmp.Or(inChild.Text(), e.Attr(c.attr))
	moved, was, now := m.areas(e, refs, c.grows)
	switch {
	case was == a1.Area{}:
		return true
	case moved == "":
		return false
	case inChild.Exists():
		m.setText(inChild, moved)
	default:
		m.set(e, c.attr, moved)
	}
	switch e.Name() {
	case "conditionalFormatting", "dataValidation":
		m.what += " of " + was.String()
		m.serve(was, now)
	case "sparkline":
		m.what += " in " + refs
	case "autoFilter", "nsvFilter":
		m.filter = was[a1.Col]
	}
	return true
}

// serve prepares for formulas that hold for every cell of an area, and are written as they are in its first.
func (m *mover) serve(was, now a1.Area) {
	for x, sh := range m.sheet.Shifts {
		own, old, first := m.sheet, was[x], now[x].First
		if old.Len() == 1 && now[x].Len() == 1 {
			continue
		}
		kept := old.First
		for sh.removes(kept) {
			kept++
		}
		m.carry[x] = func(end int, target *plan) int {
			// The row above, for one, must still be the row above. Its number may have come round the sheet's end.
			size := sh.axis.Max()
			if distance := (end-old.First+size/2)&(size-1) - size/2; target == own && max(distance, -distance) <= old.Len() {
				return first + distance
			}
			return target.Shifts[x].position(end+kept-old.First) + first - sh.position(kept)
		}
	}
}

// filterColumn moves a condition of a filter, which counts from the filter's first column.
func (m mover) filterColumn(e parse.Element) bool {
	sh := m.sheet.Shifts[a1.Col]
	col, stays := sh.Now(m.filter.First + number(e.Attr("colId")))
	if now, ok := sh.span(m.filter, m.list == nil, true); ok && stays && sh.moves() && m.filter.First > 0 {
		m.set(e, "colId", strconv.Itoa(col-now.First))
	}
	return stays && (m.list == nil || col <= m.list.now[a1.Col].Last)
}

// pageBreak keeps a break above the row, or left of the column, that follows it.
func (m mover) pageBreak(e parse.Element) bool {
	sh := m.sheet.Shifts[m.breaks]
	next, stays := sh.Now(number(e.Attr("id")) + 1)
	if sh.moves() {
		m.set(e, "id", strconv.Itoa(next-1))
	}
	return stays
}

func (m mover) columnWidth(e parse.Element) bool {
	sh := m.sheet.Shifts[a1.Col]
	now, ok := sh.span(a1.Span{First: number(e.Attr("min")), Last: number(e.Attr("max"))}, true, true)
	if ok && sh.moves() {
		m.set(e, "min", strconv.Itoa(now.First))
		m.set(e, "max", strconv.Itoa(now.Last))
	}
	return ok
}

// source moves the data of a pivot table or a consolidation, which has its sheet in an attribute of its own.
func (m mover) source(e parse.Element) {
	for a := range e.Attrs() {
		if strings.HasSuffix(a.Name, ":id") { // it lies in another workbook
			return
		}
	}
	if name := e.Attr("sheet"); name != "" {
		m.sheet = m.byName[strings.ToLower(name)]
	}
	m.what = fmt.Sprintf("the source of a pivot table or consolidation (%s)", m.part.name)
	m.set(e, "ref", m.move(e.Attr("ref"), m.site))
}

func (m mover) definedName(e parse.Element) {
	name, formula := e.Attr("name"), e.Text()
	if hasChildren(e) {
		return
	}
	m.what = "the name " + parse.Quote(strings.TrimPrefix(name, "_xlnm.")) + " for"
	if !strings.HasPrefix(name, "_xlnm.") {
		// Without a $ it counts from the cell that uses the name.
		stay := func(end int, _ *plan) int { return end }
		m.carry = [2]func(int, *plan) int{stay, stay}
	}
	m.followsEdge = name == "_xlnm._FilterDatabase" || name == "_xlnm.Print_Area"
	m.setText(e, m.move(formula, m.site))
}
