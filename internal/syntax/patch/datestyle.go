package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// cellStyles are the styles that cells refer to by number: those of the file, and then the new ones.
type cellStyles struct {
	part string
	root parse.Element
	old  []parse.Element
	all  []string // as XML
}

func (w *Workbook) cellStyles() *cellStyles {
	if w.styles != nil {
		return w.styles
	}
	w.styles = new(cellStyles)
	links, _ := w.parsed.Links(w.parsed.MainPart()) // both were read when the workbook was opened
	if i := slices.IndexFunc(links, func(link parse.Link) bool { return link.Type == "styles" }); i >= 0 {
		w.styles.part = links[i].Target
		w.styles.root, _ = w.parsed.Part(links[i].Target)
		for xf := range w.styles.root.Child("cellXfs").Children() {
			w.styles.old, w.styles.all = append(w.styles.old, xf), append(w.styles.all, element(tagName(xf), attributesOf(xf), innerXML(xf)))
		}
	}
	return w.styles
}

// SetDate writes a date or time in ISO 8601. A cell that would not show it as one gets the number format
// of the cell in the same column of like, or if that is nil the usual one. The rest of its style stays.
func (r *Row) SetDate(col int, iso string, like *Row) {
	r.SetValue(col, parse.Cell{Kind: parse.String, Text: iso})
	t := r.table
	if t.sheet == nil || t.sheet.load() != nil {
		return
	}
	styleOf := func(r *Row) int {
		n := r.Number()
		if r.isNew && n == t.Header {
			n++
		}
		return number(t.sheet.styleAt(t.at(n, col)))
	}
	book, own := t.sheet.book, styleOf(r)
	if book.parsed.ShowsDate(own) {
		return
	}
	styles, format, model := book.cellStyles(), "14", -1
	if like != nil && book.parsed.ShowsDate(styleOf(like)) {
		model = styleOf(like)
		format = styles.old[model].Attr("numFmtId")
	} else if strings.Contains(iso, ":") {
		format = "22"
	}
	if own < 0 || own >= len(styles.old) || styles.old[own].Name() != "xf" || format == "" {
		return
	}
	xf := styles.old[own]
	xml := element(tagName(xf), attributesOf(xf, "numFmtId", format, "applyNumberFormat", "1"), innerXML(xf))
	if !slices.Contains(styles.all, xml) {
		book.parsed.AddDateStyle(len(styles.all), model)
		styles.all = append(styles.all, xml)
	}
	r.SetStyle(col, slices.Index(styles.all, xml))
}

// addStyles writes the new ones.
func (s *saving) addStyles() {
	if s.styles == nil || len(s.styles.all) == len(s.styles.old) {
		return
	}
	p, list := s.partWith(s.styles.part, s.styles.root), s.styles.root.Child("cellXfs")
	_, end := list.Inner()
	p.add(withAttr(list, "count", strconv.Itoa(len(s.styles.all))))
	p.add(splice{end, end, strings.Join(s.styles.all[len(s.styles.old):], "")})
}
