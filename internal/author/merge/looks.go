package merge

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A style is what a cell looks like, in words that do not depend on its number.
type style struct {
	exact   string
	rough   string // what all programs write alike
	colours string // which each program writes in its own way
}

func readStyles(w *parse.Workbook) (styles []style, err error) {
	links, err := w.Links(w.MainPart())
	var root parse.Element
	for _, link := range links {
		if link.Type == "styles" && err == nil {
			root, err = w.Part(link.Target)
		}
	}
	lists := map[string]map[string]parse.Element{}
	for _, name := range []string{"font", "fill", "border", "numFmt"} {
		lists[name] = map[string]parse.Element{}
		for e := range root.Child(name + "s").Children() {
			lists[name][cmp.Or(e.Attr("numFmtId"), strconv.Itoa(len(lists[name])))] = e
		}
	}
	for xf := range root.Child("cellXfs").Children() {
		get := func(name string) parse.Element { return lists[name][cmp.Or(xf.Attr(name+"Id"), "0")] }
		font, fill := get("font"), get("fill").Child("patternFill")
		s := style{exact: cmp.Or(get("numFmt").Attr("formatCode"), xf.Attr("numFmtId"), "0")}
		for _, e := range []parse.Element{font, get("fill"), get("border"), xf.Child("alignment"), xf.Child("protection")} {
			s.exact += spell(e)
		}
		for _, name := range []string{"b", "i", "u", "strike"} {
			val := font.Child(name).Attr("val")
			s.rough += fmt.Sprint(font.Child(name).Exists() && val != "0" && val != "false" && val != "none")
		}
		s.rough += fmt.Sprint(fill.Attr("patternType") == "solid", cmp.Or(get("border").Child("bottom").Attr("style"), "none"))
		s.colours = spell(font.Child("color")) + spell(fill.Child("fgColor"))
		styles = append(styles, s)
	}
	return styles, err
}

// spell returns an element's names and attributes, and those of all in it.
func spell(e parse.Element) string {
	var b strings.Builder
	b.WriteString("<" + e.Name())
	for a := range e.Attrs() {
		b.WriteString(" " + a.Name + "=" + a.Value())
	}
	for child := range e.Children() {
		b.WriteString(spell(child))
	}
	return b.String()
}

// styleNumber returns the number of a cell's style, given its row and column in one version of the table.
func (s *sheet) styleNumber(v Side, i, col int) int {
	if s.transposed() {
		i, col = col, i
	}
	if all := s.of[v]; all != nil && 0 <= i && i < len(all.markup.styles) && 0 <= col && col < len(all.markup.styles[i]) {
		return int(all.markup.styles[i][col])
	}
	return 0
}

func (b *book) style(v Side, number int) style {
	if number < len(b.styles[v]) {
		return b.styles[v][number]
	}
	return style{}
}

// restyled returns the first cell to which a side has given a look that the other side's workbook would not show, or "".
func (b *book) restyled(l *layout, v Side) string {
	at := func(v Side, i, col int) style { return b.style(v, l.styleNumber(v, i, col)) }
	differ := func(x Side, row, column match) bool {
		mine, other := at(v, row[v], column[v]), at(x, row[x], column[x])
		return mine.rough != other.rough || b.program[x] == b.program[v] && mine.exact != other.exact
	}
	essence := func(s style) string {
		if b.program[Ours] == b.program[Theirs] {
			return s.exact
		}
		return s.rough
	}
	known := map[string]bool{essence(b.style(v, 0)): true}
	for _, s := range b.styles[v.other()] {
		known[essence(s)] = true
	}
	becomes := map[string]string{} // another program writes other colours, but the same for the same
	for _, r := range l.rows {
		for _, column := range l.columns {
			if !r.in(v) || !column.in(v) {
				continue
			}
			i, col := r.match[v], column[v]
			mine, isBlank, changed := at(v, i, col), l.value(v, r.match, column).blank(), false
			switch resaved := b.program[base] != b.program[v]; {
			case !r.in(base) || !column.in(base): // a new cell keeps a style that the other workbook has too
				changed = !isBlank && !known[essence(mine)]
			case resaved && isBlank:
			case resaved:
				was := at(base, r.match[base], column[base]).colours
				if _, ok := becomes[was]; !ok {
					becomes[was] = mine.colours
				}
				changed = becomes[was] != mine.colours || differ(base, r.match, column)
			default:
				changed = differ(base, r.match, column)
			}
			if o := v.other(); changed && (!r.in(o) || !column.in(o) || mine.exact != at(o, r.match[o], column[o]).exact) {
				if l.transposed() {
					i, col = col, i
				}
				return parse.CellName(col, i+1)
			}
		}
	}
	return ""
}

// resized reports whether a side has given a row or a column another size than the base and the other side have, or has hidden or shown one.
func (b *book) resized(l *layout, v Side) bool {
	lines := [2][]match{1: l.columns}
	for _, r := range l.rows {
		lines[0] = append(lines[0], r.match)
	}
	if l.transposed() {
		lines[0], lines[1] = lines[1], lines[0]
	}
	for x, matches := range lines {
		for _, m := range matches {
			differs := func(from Side) bool {
				mine, other := l.of[v].markup.sizes[x][m[v]], l.of[from].markup.sizes[x][m[from]]
				return mine != other && (b.program[v] == b.program[from] || mine == hidden || other == hidden)
			}
			if m.in(base) && m.in(Ours) && m.in(Theirs) && differs(base) && differs(v.other()) {
				return true
			}
		}
	}
	return false
}
