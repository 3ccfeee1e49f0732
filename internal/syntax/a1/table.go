package a1

import "strings"

// A part is what stands in the innermost brackets of a reference to a table.
type part struct {
	start, end int
	bare       bool // it has only the reference's own brackets, as in Items[Price]
}

func (r Ref) parts() (parts []part) {
	start, depth := -1, 0
	for i := 0; i < len(r.Parts); i++ {
		switch r.Parts[i] {
		case '\'':
			i++
		case '@':
			if i == 1 {
				start++
			}
		case '[':
			start, depth = i+1, depth+1
		case ']':
			if start >= 0 && start < i {
				parts = append(parts, part{start, i, depth == 1})
			}
			start, depth = -1, depth-1
		}
	}
	return parts
}

var (
	escapeColumn   = strings.NewReplacer("'", "''", "[", "'[", "]", "']", "#", "'#", "@", "'@")
	unescapeColumn = strings.NewReplacer("''", "'", "'", "")
)

// Columns returns what a reference to a table names: no column, one, or the first and the
// last of several; and the rows, such as "#This Row" or "#Totals", which are none for the data.
func (r Ref) Columns() (columns, rows []string) {
	if strings.HasPrefix(r.Parts, "[@") {
		rows = append(rows, "#This Row")
	}
	for _, p := range r.parts() {
		if text := r.Parts[p.start:p.end]; text[0] == '#' {
			rows = append(rows, text)
		} else {
			columns = append(columns, unescapeColumn.Replace(text))
		}
	}
	return columns, rows
}

// WithColumns returns the text that goes from Mark to End to give the columns of a table other names.
func (r Ref) WithColumns(rename func(string) string) string {
	text, done := r.Name, 0
	for _, p := range r.parts() {
		was := unescapeColumn.Replace(r.Parts[p.start:p.end])
		if r.Parts[p.start] == '#' || rename(was) == was {
			continue
		}
		now := escapeColumn.Replace(rename(was))
		if p.bare && (now != strings.TrimSpace(now) || p.start > 1) {
			now = "[" + now + "]"
		}
		text, done = text+r.Parts[done:p.start]+now, p.end
	}
	return text + r.Parts[done:]
}
