package merge

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// An extra is something that a workbook has beside its cells' values, and that is not merged.
type extra struct {
	sheet *sheet // nil for the workbook's own
	what  string
}

// What messages call the elements of a sheet or a workbook, and the parts that those link to.
// Of those that are not listed, elements are no content, such as the selection, and parts are otherParts.
var (
	elementExtras = map[string]string{
		"mergeCells": "merged cells", "conditionalFormatting": "conditional formatting", "conditionalFormattings": "conditional formatting",
		"dataValidations": "validation", "hyperlinks": "links", "sheetProtection": "protection", "workbookProtection": "protection",
		"autoFilter": "filter", "definedNames": "named ranges", "sparklineGroups": "charts and pictures", "pane": "frozen panes", "tabColor": "tab colour",
		"pageSetup": "page layout", "pageMargins": "page layout", "headerFooter": "page layout", "rowBreaks": "page layout",
	}
	partExtras = map[string]string{
		"comments": "comments", "threadedComment": "comments", "drawing": "charts and pictures", "chartsheet": "charts and pictures",
		"table": "tables", "pivotTable": "pivot tables", "vbaProject": "macros", "externalLink": "links to other workbooks",
		"worksheet": "", "styles": "", "sharedStrings": "", "calcChain": "", "vmlDrawing": "", "printerSettings": "", "sheetMetadata": "", "person": "",
	}
	// Programs write these as they please, so they tell nothing once another one has saved the file.
	fickleExtras = []string{otherParts, richText, "frozen panes", "page layout", "tab colour"}
)

const (
	otherParts = "theme or other parts"
	richText   = "formatting within cells"
)

// changedExtras returns the extras that each side has changed, unless the other has done the same, with a cell or "".
func (b *book) changedExtras(p *pass) (changed [3]map[extra]string, err error) {
	var exact, rough [3]map[extra][]string
	for v, w := range b.versions {
		if w == nil {
			continue
		}
		d := &describer{p: p, v: Side(v), book: w, exact: map[extra][]string{}, rough: map[extra][]string{}}
		if d.workbook(); d.err != nil {
			return changed, d.err
		}
		exact[v], rough[v] = d.exact, d.rough
	}
	differ := func(e extra, x, y Side) bool {
		if b.program[x] == b.program[y] {
			return !slices.Equal(exact[x][e], exact[y][e])
		}
		return !slices.Equal(rough[x][e], rough[y][e]) && !slices.Contains(fickleExtras, e.what)
	}
	for _, v := range sides {
		changed[v] = map[extra]string{}
		for _, e := range slices.Concat(slices.Collect(maps.Keys(exact[base])), slices.Collect(maps.Keys(exact[v]))) {
			if (e.sheet == nil || e.sheet.inBoth()) && differ(e, base, v) && differ(e, v, v.other()) {
				changed[v][e] = ""
			}
		}
		for _, s := range b.sheets {
			if !s.inBoth() {
				continue
			}
			if cell := b.restyled(p.layouts[s], v); cell != "" {
				changed[v][extra{s, "formatting"}] = cell
			}
			if b.resized(p.layouts[s], v) {
				changed[v][extra{s, "sizes of rows and columns"}] = ""
			}
		}
	}
	return changed, nil
}

// A describer puts the extras of one version into words that do not change when rows and columns move.
// The rough words also stay the same when another program saves the file.
type describer struct {
	p            *pass
	v            Side
	book         *parse.Workbook
	exact, rough map[extra][]string
	err          error

	sheet  *sheet
	ranks  map[*sheet][2][]int
	words  [2]strings.Builder // exact and rough, of the current entry
	isGone bool               // the entry is on a cell that the merge removes
}

func (d *describer) part(name string) parse.Element {
	root, err := d.book.Part(name)
	d.err = cmp.Or(d.err, err)
	return root
}

func (d *describer) links(part string) []parse.Link {
	links, err := d.book.Links(part)
	d.err = cmp.Or(d.err, err)
	return links
}

func (d *describer) workbook() {
	d.elements(d.part(d.book.MainPart()).Children())
	d.linked(d.book.MainPart())
	d.entry("order of sheets", func() {
		for _, own := range d.book.Sheets {
			if s := d.p.book.byName[d.v][strings.ToLower(own.Name)]; s != nil && s.inBoth() && s.of[base] != nil {
				d.say(s.of[base].Name + "\x00")
			}
		}
	})
	for _, d.sheet = range d.p.book.sheets {
		if own := d.sheet.of[d.v]; own != nil && d.sheet.inBoth() {
			d.elements(slices.Values(own.markup.rest))
			d.linked(own.Part())
			for _, formula := range own.markup.formulas {
				if _, area, _ := cutArray(formula); strings.Contains(area, ":") {
					d.entry("array formulas", func() { d.say(d.references(formula, false)) })
				}
			}
			if own.Hidden {
				d.entry("visibility", func() { d.say("hidden") })
			}
		}
	}
	for _, all := range []map[extra][]string{d.exact, d.rough} {
		for _, entries := range all {
			slices.Sort(entries)
		}
	}
}

func (d *describer) say(text string) {
	d.words[0].WriteString(text)
	d.words[1].WriteString(text)
}

// entry adds what describe says to an extra.
func (d *describer) entry(what string, describe func()) {
	d.words, d.isGone = [2]strings.Builder{}, false
	describe()
	for i, all := range []map[extra][]string{d.exact, d.rough} {
		if e := (extra{d.sheet, what}); !d.isGone && d.words[i].Len() > 0 {
			all[e] = append(all[e], d.words[i].String())
		}
	}
}

func (d *describer) elements(all iter.Seq[parse.Element]) {
	for e := range all {
		switch what := elementExtras[e.Name()]; {
		case what != "" && strings.HasSuffix(e.Name(), "s") && e.Name() != "pageMargins":
			d.entries(what, e)
		case what != "":
			d.entry(what, func() { d.element(e) })
		default:
			d.elements(e.Children())
		}
	}
}

func (d *describer) entries(what string, list parse.Element) {
	for e := range list.Children() {
		if !strings.HasSuffix(e.Attr("name"), "_FilterDatabase") { // it only mirrors a filter
			d.entry(what, func() { d.element(e) })
		}
	}
}

func (d *describer) linked(part string) {
	for _, link := range d.links(part) {
		what, known := partExtras[link.Type]
		switch {
		case !known:
			d.entry(otherParts, func() { d.whole(link, map[string]bool{}) })
		case link.Type == "sharedStrings":
			d.richText(link.Target)
		case link.Type == "comments":
			d.entries(what, d.part(link.Target).Child("commentList"))
		case link.Type == "threadedComment":
			d.entries(what, d.part(link.Target))
		case what != "":
			d.entry(what, func() { d.whole(link, map[string]bool{}) })
		}
	}
}

// richText describes the texts that have several fonts.
func (d *describer) richText(part string) {
	for text := range d.part(part).Children() {
		if text.Child("r").Exists() {
			d.p.book.hasRichText[d.v] = true
			d.entry(richText, func() { d.element(text) })
		}
	}
}

// whole describes a part and those that it links to.
func (d *describer) whole(link parse.Link, seen map[string]bool) {
	if seen[link.Target] || link.Type == "worksheet" {
		return
	}
	seen[link.Target] = true
	switch f := d.book.Entry(link.Target); {
	case path.Ext(link.Target) == ".xml" && link.Type != "customXml":
		d.element(d.part(link.Target))
		d.isGone = false
	case link.Type == "vbaProject" || link.Type == "image":
		d.say(fmt.Sprint(link.Type, f.CRC32))
	default:
		fmt.Fprint(&d.words[0], link.Type, f.CRC32)
	}
	links := d.links(link.Target)
	slices.SortStableFunc(links, func(a, b parse.Link) int { return strings.Compare(a.Type, b.Type) })
	for _, inner := range links {
		d.whole(inner, seen)
	}
}

func (d *describer) element(e parse.Element) {
	name := e.Name()
	switch name {
	case "from", "to", "xfrm", "numCache", "strCache", "multiLvlStrCache", "sortState", "sheetDataSet", "pivotCacheRecords", "extLst":
		return // these follow from the cells
	case "sheetProtection", "workbookProtection":
		if e.Is("sheet") || e.Is("lockStructure") {
			d.say(name)
		}
	case "pic", "graphicFrame", "pivotTableDefinition", "externalBook":
		d.say(name)
	}
	d.words[0].WriteString("<" + name)
	for _, a := range slices.SortedFunc(e.Attrs(), func(a, b parse.Attr) int { return strings.Compare(a.Name, b.Name) }) {
		switch {
		case a.Name == "ref" || a.Name == "sqref":
			d.say(d.references(a.Value(), true))
			d.notePinned(name, a.Value())
		case a.Name == "type" && (name == "dataValidation" || name == "cfRule"), a.Name == "name" && name == "definedName":
			d.say(a.Value())
		case !strings.Contains(a.Name, ":") && !slices.Contains([]string{"xmlns", "id", "count", "authorId", "shapeId", "dxfId", "priority", "topLeftCell", "localSheetId", "activePane"}, a.Name):
			d.words[0].WriteString(" " + a.Name + "=" + a.Value())
		}
	}
	leaf := true
	for child := range e.Children() {
		leaf = false
		d.element(child)
	}
	switch {
	case !leaf:
	case name == "t" || name == "text":
		d.say(strings.Join(strings.Fields(e.Text()), ""))
	case name == "f" || name == "sqref" || name == "definedName" || strings.HasPrefix(name, "formula") && e.Text() != "0":
		d.say(d.references(e.Text(), name == "sqref"))
	default:
		d.words[0].WriteString(e.Text())
	}
}

// notePinned notes an element that belongs to particular cells below the header.
func (d *describer) notePinned(name, ref string) {
	if area, ok := a1.ParseArea(ref); ok && d.sheet != nil && slices.Contains([]string{"comment", "hyperlink", "mergeCell"}, name) {
		axis := a1.Row
		if d.sheet.transposed() {
			axis = a1.Col
		}
		d.sheet.pinned[d.v] = d.sheet.pinned[d.v] || area[axis].Last > d.sheet.tables[d.v].End
	}
}

// references describes a formula, or the cells that an entry is on. One cell is known by its
// place in the merged sheet, and a range by how many of the rows that all versions have lie before its ends.
func (d *describer) references(text string, isAnchor bool) string {
	all, gone := 0, 0
	text = a1.Rewrite(text, func(r a1.Ref) (string, bool) {
		s := d.p.book.target(d.sheet, d.v, r)
		if s == nil || d.p.layouts[s] == nil {
			return "", false
		}
		words, isGone := "", false
		for x, axis := range d.p.layouts[s].axesOf(d.v) {
			span, ranks := r.Area[x], d.ranksOf(s)[x]
			if moved, lost, _ := axis.span(span, a1.Axis(x).Max()); span.Len() == 1 {
				words, isGone = words+fmt.Sprint("@", moved.First), isGone || lost
			} else {
				words += fmt.Sprint("@", ranks[min(span.First-1, axis.size)], ":", ranks[min(span.Last, axis.size)])
			}
		}
		if all++; isGone {
			gone++
			return "", true
		}
		return words, true
	})
	d.isGone = d.isGone || isAnchor && all > 0 && gone == all
	if isAnchor {
		text = strings.Join(slices.Sorted(strings.FieldsSeq(text)), ",")
	}
	return plainFormula(text)
}

// ranksOf returns, for the first n rows and columns of a sheet, how many of them all versions have.
func (d *describer) ranksOf(s *sheet) [2][]int {
	ranks, ok := d.ranks[s]
	if ok {
		return ranks
	}
	t := s.tables[d.v]
	ranks = [2][]int{make([]int, len(t.rows)+1), make([]int, t.width+1)}
	count := func(x int, m match) {
		if s.everywhere(m) {
			ranks[x][m[d.v]+1] = 1
		}
	}
	for _, r := range d.p.layouts[s].rows {
		if r.in(d.v) {
			count(0, r.match)
		}
	}
	for _, c := range s.columns {
		if c.in(d.v) {
			count(1, c)
		}
	}
	for _, list := range ranks {
		for i := 1; i < len(list); i++ {
			list[i] += list[i-1]
		}
	}
	if s.transposed() {
		slices.Reverse(ranks[:])
	}
	if d.ranks == nil {
		d.ranks = map[*sheet][2][]int{}
	}
	d.ranks[s] = ranks
	return ranks
}
