package patch

import (
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// rewrite makes the splices for a sheet. With everywhere, something that its formulas may refer to has changed.
func (p *plan) rewrite(everywhere bool) {
	part := p.saving.partWith(p.Part(), p.root)
	var formulas []splice
	if everywhere || p.saving.unchains {
		formulas = p.moveFormulas()
	}
	if len(p.writes) == 0 && !p.Moved() {
		part.splices = append(part.splices, formulas...)
	} else {
		w := &rowWriter{plan: p, text: p.root.Source(), prefix: p.data.Prefix(), formulas: formulas, writes: p.writes, added: p.Shifts[a1.Row].Added()}
		part.add(replaced(p.data, w.sheetData()))
		p.setDimension(part)
	}
	if everywhere {
		p.moveRanges(part)
	}
}

// setDimension keeps the sheet's note of its size true, since some readers stop where that ends.
func (p *plan) setDimension(part *part) {
	e := p.root.Child("dimension")
	was, ok := a1.ParseArea(e.Attr("ref"))
	if !ok {
		return
	}
	now, ok := p.area(was, false)
	if !ok {
		now = a1.Cell{1, 1}.Area()
	}
	for _, w := range p.writes {
		now = now.Union(w.at.Area())
	}
	if now != was {
		part.add(withAttr(e, "ref", now.String()))
	}
}

// A rowWriter copies the rows of a sheet in order, and changes them on the way.
// A splice for each cell that moves would take several times the memory.
type rowWriter struct {
	*plan
	text, prefix string
	out          strings.Builder
	done         int // how much of text is dealt with
	last         int // the number of the row that was begun last
	isFull       bool

	// What is still to come:
	formulas []splice
	writes   []write
	added    []int // the numbers of new rows
}

func (w *rowWriter) copyTo(end int) {
	for ; len(w.formulas) > 0 && w.formulas[0].start < end; w.formulas = w.formulas[1:] {
		if f := w.formulas[0]; f.start >= w.done {
			w.out.WriteString(w.text[w.done:f.start])
			w.out.WriteString(f.text)
			w.done = f.end
		}
	}
	w.out.WriteString(w.text[w.done:end])
	w.done = end
}

func (w *rowWriter) put(s splice) {
	w.copyTo(s.start)
	w.out.WriteString(s.text)
	w.done = s.end
}

func (w *rowWriter) copyUpTo(e parse.Element) {
	start, _ := e.Range()
	w.copyTo(start)
}

// open writes the start tag of an element that is to have something inside, with changes to its attributes.
func (w *rowWriter) open(e parse.Element, changes ...string) {
	start, _ := e.Range()
	inner, _ := e.Inner()
	w.put(splice{start, inner, "<" + tagName(e) + attributesOf(e, changes...) + ">"})
}

// close copies the rest of an element after open.
func (w *rowWriter) close(e parse.Element) {
	_, end := e.Range()
	if w.copyTo(end); isSelfClosed(e) {
		w.out.WriteString("</" + tagName(e) + ">")
	}
}

func (w *rowWriter) sheetData() string {
	start, end := w.data.Range()
	w.done = start
	w.out.Grow((end-start)*33/32 + 64*len(w.writes))
	w.open(w.data)
	for _, row := range w.rows {
		n, stays := w.Shifts[a1.Row].Now(row.number)
		w.copyUpTo(row.Element)
		if w.newRows(n); stays && n <= a1.Row.Max() {
			w.oldRow(row, n)
			continue
		}
		for _, c := range row.cells {
			w.isFull = w.isFull || stays && innerXML(c.Element) != ""
		}
		w.put(replaced(row.Element, ""))
	}
	w.newRows(a1.Row.Max() + 1)
	w.close(w.data)
	if w.isFull {
		w.refuseFull()
	}
	return w.out.String()
}

// newRows writes the rows above a number that the XML does not have yet.
func (w *rowWriter) newRows(before int) {
	for sh := w.Shifts[a1.Row]; ; {
		n, model := before, parse.Element{}
		if len(w.writes) > 0 {
			n = min(n, w.writes[0].at[a1.Row])
		}
		if len(w.added) > 0 && w.added[0] <= n && w.added[0] < before {
			n, model = w.added[0], w.row(sh.model(sh.After[len(sh.After)-len(w.added)])).Element
			w.added = w.added[1:]
		}
		if n >= before {
			return
		}
		w.last = n
		w.out.WriteString("<" + w.prefix + "row" + attribute("r", strconv.Itoa(n)) + attributesOf(model, "r", "", "spans", "", "hidden", "", "collapsed", "") + ">")
		w.newCells(a1.Col.Max() + 1)
		w.out.WriteString("</" + w.prefix + "row>")
	}
}

// hasWrite reports whether a cell of the current row that lies before a column is still to be written.
func (w *rowWriter) hasWrite(before int) bool {
	return len(w.writes) > 0 && w.writes[0].at[a1.Row] == w.last && w.writes[0].at[a1.Col] < before
}

func (w *rowWriter) newCells(before int) {
	for w.hasWrite(before) {
		w.cell(parse.Element{})
	}
}

func (w *rowWriter) oldRow(row gridRow, n int) {
	const all = 1 << 30
	follows, cols := n == w.last+1, w.Shifts[a1.Col]
	w.last = n
	if n == row.number && (follows || row.Attr("r") != "") && !cols.moves() && !w.hasWrite(all) {
		_, end := row.Range()
		w.copyTo(end)
		return
	}
	spans := row.Attr("spans") // which columns have cells; only a hint
	for i := 0; i < len(w.writes) && w.writes[i].at[a1.Row] == n; i++ {
		if !row.cell(w.writes[i].at[a1.Col]).Exists() {
			spans = ""
		}
	}
	if cols.moves() {
		spans = ""
	}
	w.open(row.Element, "r", strconv.Itoa(n), "spans", spans)
	for _, c := range row.cells {
		col, stays := cols.Now(c.col)
		w.copyUpTo(c.Element)
		w.newCells(col)
		switch at := (a1.Cell{n, col}); {
		case !stays || col > a1.Col.Max():
			w.isFull = w.isFull || stays && innerXML(c.Element) != ""
			w.put(replaced(c.Element, ""))
		case w.hasWrite(col + 1):
			w.cell(c.Element)
		default:
			// Some readers lose count in a row where only some cells have names.
			if at != (a1.Cell{row.number, c.col}) || c.Attr("r") == "" {
				w.put(withAttr(c.Element, "r", at.String()))
			}
			_, end := c.Range()
			w.copyTo(end)
		}
	}
	w.newCells(all)
	w.close(row.Element)
}

// cell writes the next of the writes, in the place of an old cell if there is one.
func (w *rowWriter) cell(old parse.Element) {
	next := w.writes[0]
	w.writes = w.writes[1:]
	f := old.Child("f")
	cellType, value := next.value.xml(w.prefix, next.formula != "" || next.keepsFormula)
	attributes := []string{"r", next.at.String(), "s", next.style, "t", cellType, "vm", next.copyOf.Attr("vm"), "cm", next.metadata}
	switch {
	case next.copyOf.Exists():
		attributes[5], value = next.copyOf.Attr("t"), innerXML(next.copyOf)
	case next.formula != "" && next.isArray:
		value = element(w.prefix+"f", attribute("t", "array")+attribute("ref", next.at.String()), escapeText.Replace(next.formula)) + value
	case next.formula != "":
		value = element(w.prefix+"f", "", escapeText.Replace(next.formula)) + value
	case next.keepsFormula && f.Exists():
		w.open(old, attributes[:8]...)
		_, end := f.Range()
		w.copyTo(end)
		_, innerEnd := old.Inner()
		w.put(splice{end, innerEnd, value})
		w.close(old)
		return
	}
	xml := element(w.prefix+"c", attributesOf(old, attributes...), value)
	if old.Exists() {
		w.put(replaced(old, xml))
	} else {
		w.out.WriteString(xml)
	}
}
