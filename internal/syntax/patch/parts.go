package patch

import (
	"archive/zip"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// The types of the parts that may refer to cells, as their links name them.
var (
	// referringParts may have formulas, and so refer to any sheet.
	referringParts = []string{
		"table", "drawing", "vmlDrawing", "ctrlProp", "chart", "chartEx", "chartUserShapes", "chartsheet", "dialogsheet",
		"xlMacrosheet", "xlIntlMacrosheet", "pivotCacheDefinition", "connections",
	}
	// placedParts only lie on cells of the sheet that links to them.
	placedParts = []string{"comments", "threadedComment", "pivotTable", "tableSingleCells", "namedSheetView"}
)

// moveElsewhere moves what the parts other than worksheets say about cells.
func (s *saving) moveElsewhere() {
	main, seen := s.parsed.MainPart(), map[*zip.File]bool{}
	part := s.part(main)
	mover{saving: s, part: part}.children(part.root.Child("definedNames"))
	s.moveLinked(main, nil, seen)
	for _, p := range s.plans {
		if p.grid != nil {
			s.moveLinked(p.Part(), p, seen)
		}
	}
}

// moveLinked moves the parts that one links to, and those that they link to. sheet is the one that they lie on, or nil.
func (s *saving) moveLinked(from string, sheet *plan, seen map[*zip.File]bool) {
	for _, link := range s.links(from) {
		entry := s.parsed.Entry(link.Target)
		isPlaced := slices.Contains(placedParts, link.Type) && sheet != nil && sheet.Moved()
		if seen[entry] || entry.UncompressedSize64 == 0 || !isPlaced && !slices.Contains(referringParts, link.Type) {
			continue
		}
		seen[entry] = true
		m := mover{saving: s, site: site{sheet: sheet, what: "the formula"}, part: s.part(link.Target)}
		switch root := m.part.root; link.Type {
		case "chart", "chartEx":
			m.isPlot, m.what = true, "the series of a chart ("+link.Target+")"
		case "table":
			if m.list = s.lists[strings.ToLower(tableName(root))]; m.list != nil && sheet != nil {
				m.list.splice(m.part)
				m.serve(m.list.data(m.list.area), m.list.data(m.list.now))
				m.cell = m.list.data(m.list.area).First()
			}
		case "pivotTable": // its other references count from its own corner
			m.visit(root.Child("location"))
			continue
		}
		m.own(m.part.root)
		m.children(m.part.root)
		s.moveLinked(link.Target, sheet, seen)
	}
}

// dropCalcChain takes out the list of the cells that have formulas. Excel makes it anew
// if it is missing, and calls the workbook damaged if it is wrong.
func (s *saving) dropCalcChain() {
	const types = "[Content_Types].xml"
	links := s.links(s.parsed.MainPart())
	i := slices.IndexFunc(links, func(link parse.Link) bool { return link.Type == "calcChain" })
	if i < 0 {
		return
	}
	chain := links[i]
	s.partWith(chain.Target, parse.Element{}).dropped = true
	for _, name := range []string{parse.LinksPart(s.parsed.MainPart()), types} {
		if s.parsed.Entry(name) == nil {
			continue
		}
		p := s.part(name)
		for e := range p.root.Children() {
			if e.Attr("Id") == chain.ID || s.parsed.Entry(e.Attr("PartName")) == s.parsed.Entry(chain.Target) {
				p.add(replaced(e, ""))
			}
		}
	}
}
