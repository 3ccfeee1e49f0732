package source

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// givePlainTextsTheirLanguage lets a column lore stand beside lore.de, as label does beside label.de.
func (r *reader) givePlainTextsTheirLanguage(h *header) {
	c := converter{reader: r, schema: r.opts.Schema}
	if r.opts.Schema == nil || !slices.ContainsFunc(h.columns, func(col column) bool { return strings.Contains(col.name, ".") }) {
		return
	}
	for i := range h.columns {
		col := &h.columns[i]
		path, _ := col.path()
		if col.op != "" || col.typ != nil || !isTextAt(c.sourceType(), path) {
			continue
		}
		isInner := func(other column) bool { return strings.HasPrefix(other.name, col.name+".") }
		isSame := func(other column) bool { return strings.EqualFold(other.name, col.name+"."+r.opts.lang()) }
		if slices.ContainsFunc(h.columns, isInner) && !slices.ContainsFunc(h.columns, isSame) && !HasJSON(h.table, i) {
			col.lang = r.opts.lang()
		}
	}
}

func isTextAt(t *schema.Type, path value.Path) bool {
	for _, step := range path {
		if t == nil {
			return false
		} else if f := declaredField(t, step.Key); f != nil {
			t = f.Type
		} else {
			t = t.Elem
		}
	}
	return t != nil && t.Format == schema.Text
}

// HasJSON reports whether some cell of a column starts as a text in several languages does.
func HasJSON(t *parse.Table, col int) bool {
	for row := range t.Rows() {
		if rest, opens := strings.CutPrefix(row.Cell(col).Text, "{"); opens && strings.IndexAny(strings.TrimSpace(rest), `"}`) == 0 {
			return true
		}
	}
	return false
}
