package recalc

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

func (b *book) part(name string) parse.Element {
	root, err := b.Part(name)
	must(err)
	return root
}

func (b *book) linksOf(part string) []parse.Link {
	links, err := b.Links(part)
	must(err)
	return links
}

// children yields the children with a name, also from the fallback of markup that is offered in several versions.
func children(e parse.Element, name string) iter.Seq[parse.Element] {
	return func(yield func(parse.Element) bool) {
		for c := range e.Children() {
			if c.Name() == name && !yield(c) {
				return
			}
			if c.Name() == "AlternateContent" {
				for inner := range c.Child("Fallback").Children() {
					if inner.Name() == name && !yield(inner) {
						return
					}
				}
			}
		}
	}
}

func child(e parse.Element, name string) parse.Element {
	for c := range children(e, name) {
		return c
	}
	return parse.Element{}
}

// open reads all that formulas may refer to but the cells.
func (j *job) open(w *parse.Workbook) *book {
	b := &book{Workbook: w, job: j, byName: map[string]int{}, names: map[[2]string]*source{}, tables: map[string]table{}}
	for i, s := range w.Sheets {
		sh := &sheet{Sheet: s, book: b}
		b.sheets, b.byName[strings.ToLower(s.Name)] = append(b.sheets, sh), i
		for _, link := range b.linksOf(s.Part()) {
			if link.Type == "table" {
				sh.addTable(b.part(link.Target))
			}
		}
	}
	root := b.part(w.MainPart())
	calculation := child(root, "calcPr")
	b.date1904, b.asShown = child(root, "workbookPr").Is("date1904"), calculation.Attr("fullPrecision") != "" && !calculation.Is("fullPrecision")
	savedBy := child(root, "fileVersion").Attr("appName")
	b.byLibreOffice, b.byExcel = savedBy == "Calc", savedBy == "xl"
	sheets := slices.Collect(children(child(root, "sheets"), "sheet"))
	for name := range children(child(root, "definedNames"), "definedName") {
		scope := ""
		if i, err := strconv.Atoi(name.Attr("localSheetId")); err == nil && 0 <= i && i < len(sheets) {
			scope = sheets[i].Attr("name")
		}
		b.names[[2]string{strings.ToLower(scope), strings.ToLower(name.Attr("name"))}] = &source{text: parse.Unescape(name.Text()), row: 1, shared: true}
	}
	parts := map[string]string{}
	for _, link := range b.linksOf(w.MainPart()) {
		if parts[link.ID] = link.Target; link.Type == "sharedStrings" && b.sharedPart == "" {
			b.sharedPart = link.Target
		}
	}
	for other := range children(child(root, "externalReferences"), "externalReference") {
		path := ""
		for a := range other.Attrs() {
			if list := parse.LinksPart(parts[a.Value()]); strings.HasSuffix(a.Name, ":id") && w.Entry(list) != nil {
				path = b.part(list).Child("Relationship").Attr("Target")
			}
		}
		b.links = append(b.links, path)
	}
	return b
}

func (sh *sheet) addTable(e parse.Element) {
	ref, ok := a1.ParseArea(e.Attr("ref"))
	if !ok {
		return
	}
	t := table{area: areaOf(sh, ref), headers: 1, columns: map[string]int{}}
	if e.Attr("headerRowCount") == "0" {
		t.headers = 0
	}
	if e.Attr("totalsRowCount") == "1" {
		t.totals = 1
	}
	for i, column := range slices.Collect(children(child(e, "tableColumns"), "tableColumn")) {
		t.columns[strings.ToLower(parse.Unescape(column.Attr("name")))] = t.left + i
	}
	sh.book.tables[strings.ToLower(e.Attr("displayName"))] = t
}

// formulas reads only the sheets that have some.
func (b *book) formulas() (all []*formula) {
	for _, sh := range b.sheets {
		if sh.loaded || sh.mayHaveFormulas() {
			all = append(all, sh.load().formulas...)
		}
	}
	return all
}

// mayHaveFormulas looks for the end of an f element, which takes a fraction of the time that reading the cells does.
func (sh *sheet) mayHaveFormulas() bool {
	entry := sh.book.Entry(sh.Part())
	if entry == nil {
		return false
	}
	r, err := entry.Open()
	if err != nil {
		return true // reading it says what is wrong
	}
	defer func() { _ = r.Close() }()
	marks := [][]byte{[]byte("</f>"), []byte("</f "), []byte(":f>"), []byte("dataTable")}
	const overlap = len("dataTable")
	for buf := make([]byte, 64<<10); err == nil; copy(buf, buf[len(buf)-overlap:]) {
		var n int
		n, err = io.ReadFull(r, buf[overlap:])
		if slices.ContainsFunc(marks, func(mark []byte) bool { return bytes.Contains(buf[:overlap+n], mark) }) {
			return true
		}
	}
	return false
}

// dataTable stands for the formula of a data table, which tries other values in cells that only its attributes name.
const dataTable = "TABLE()"

// sources finds the formulas of a sheet's cells, when those are given to it in order.
type sources struct {
	groups map[string]*source // of shared formulas
	arrays map[int]array      // the last one in each column
}

type array struct {
	*source
	bottom int
}

// of returns nil for a cell without a formula.
func (s sources) of(f parse.Element, col, row int) *source {
	if !f.Exists() {
		if a := s.arrays[col]; row <= a.bottom {
			return a.source
		}
		return nil
	}
	own := source{text: parse.Unescape(f.Text()), col: col, row: row}
	switch f.Attr("t") {
	case "shared":
		group := s.groups[f.Attr("si")]
		if own.shared = true; group == nil {
			group = remember(&s.groups, f.Attr("si"), &source{})
		}
		if own.text != "" && group.text != "" {
			break // a follower that repeats its formula
		} else if own.text != "" {
			*group = own
		}
		return group
	case "dataTable":
		own.text = dataTable
		fallthrough
	case "array":
		if ref, ok := a1.ParseArea(f.Attr("ref")); ok && ref.First() != ref.Last() {
			own.fills = true
			for col := ref[a1.Col].First; col <= ref[a1.Col].Last; col++ {
				s.arrays[col-1] = array{&own, ref[a1.Row].Last}
			}
		}
	}
	return &own
}

func (sh *sheet) load() *sheet {
	if sh.loaded {
		return sh
	}
	sh.loaded = true
	found := sources{map[string]*source{}, map[int]array{}}
	row := 0
	for line := range children(child(sh.book.part(sh.Part()), "sheetData"), "row") {
		if n, err := strconv.Atoi(line.Attr("r")); err == nil {
			row = n - 1
		}
		row++
		col := -1
		for c := range children(line, "c") {
			if at, ok := a1.ParseCell(c.Attr("r")); ok {
				col, row = at[a1.Col]-2, at[a1.Row]
			}
			col++
			sh.add(c, col, row, found.of(child(c, "f"), col, row))
		}
		if line.Is("hidden") {
			sh.hidden = append(sh.hidden, row)
		}
	}
	if sh.book.SavesZeros() && !slices.ContainsFunc(sh.formulas, func(f *formula) bool { return f.saved != value{kind: number} && f.saved.kind != unknown }) {
		for _, f := range sh.formulas {
			f.saved, f.empty = value{kind: unknown}, true
		}
	}
	return sh
}

func (sh *sheet) add(e parse.Element, col, row int, src *source) {
	c := cell{row: row, value: sh.book.stored(e)}
	if src != nil {
		c.formula = &formula{source: src, sheet: sh, col: col, row: row, empty: c.kind == blank}
		if c.kind == blank {
			c.kind = unknown
		}
		c.formula.saved = c.value
		sh.formulas = append(sh.formulas, c.formula)
	}
	if c.kind == blank {
		return
	}
	for len(sh.cols) <= col {
		sh.cols = append(sh.cols, nil)
	}
	if above := sh.cols[col]; len(above) > 0 && above[len(above)-1].row >= row {
		must(parse.Errorf(parse.Place{File: sh.book.File(), Sheet: sh.Name, Cell: parse.CellName(col, row)}, "the cell is out of order: open the workbook and save it again"))
	}
	sh.cols[col] = append(sh.cols[col], c)
}

// stored returns what a c element holds: text with its spaces, a number with all its digits, a date as a number.
func (b *book) stored(c parse.Element) value {
	if inline := child(c, "is"); inline.Exists() {
		return value{kind: text, text: richText(inline)}
	}
	v := child(c, "v")
	written := strings.TrimSpace(v.Text())
	switch t := c.Attr("t"); {
	case t == "str" && v.Exists():
		return value{kind: text, text: parse.Unescape(v.Text())}
	case written == "":
		return value{}
	case t == "s":
		if b.strings == nil && b.sharedPart != "" {
			b.strings = []string{}
			for s := range children(b.part(b.sharedPart), "si") {
				b.strings = append(b.strings, richText(s))
			}
		}
		if i, err := strconv.Atoi(written); err == nil && 0 <= i && i < len(b.strings) {
			return value{kind: text, text: b.strings[i]}
		}
	case t == "b":
		return boolOf(written == "1" || strings.EqualFold(written, "true"))
	case t == "e" && c.Attr("vm") == "": // with that attribute it is a picture or the like
		return value{kind: failure, text: written}
	case t == "" || t == "n":
		if n, err := strconv.ParseFloat(written, 64); err == nil {
			return value{kind: number, num: n}
		}
	}
	return value{kind: unknown}
}

func richText(e parse.Element) string {
	var b strings.Builder
	b.WriteString(child(e, "t").Text())
	for run := range children(e, "r") {
		b.WriteString(child(run, "t").Text())
	}
	return parse.Unescape(b.String())
}
