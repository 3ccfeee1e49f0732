package writeback

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/schema"
)

// This file adds columns to a table, and takes them out again.

// addColumn adds a column, and fills in the header's other rows as they are for the others. typ may be "".
func (t *table) addColumn(header string, col source.Column, typ string) int {
	names, typ := t.protect(header), t.usualWord(typ)
	if t.Stacked {
		names += "\n" + cmp.Or(typ, "any")
	}
	i := t.AddColumn(t.Table.Row(t.Heading.Row), names)
	if t.Types > 0 && !t.Stacked && typ != "" {
		t.Table.Row(t.Types).Set(i, typ)
	}
	if t.Captions > 0 {
		t.Table.Row(t.Captions).Set(i, t.protect(col.Name))
	}
	t.Columns = append(t.Columns, make([]source.Column, i+1-len(t.Columns))...)
	t.Columns[i], t.added = col, append(t.added, header)
	if t.Top != nil && col.Op == "" {
		t.Top.Add(i, col.Path)
	}
	return i
}

// nameOf returns what the row of names has for a column, without a type below it.
func (t *table) nameOf(col int) string {
	name := t.Table.Row(t.Heading.Row).Cell(col)
	if t.Stacked {
		name, _, _ = strings.Cut(name, "\n")
	}
	return name
}

// typeWordOf returns the type that the header has for a column, or "".
func (t *table) typeWordOf(col int) string {
	if t.Types == 0 {
		return ""
	}
	text := t.Table.Row(t.Types).Cell(col)
	if t.Stacked {
		_, text, _ = strings.Cut(text, "\n")
		text, _, _ = strings.Cut(text, "\n")
	}
	return text
}

// usualWord returns a type's name as the header has it for another column, since tools differ in that.
func (t *table) usualWord(word string) string {
	others := map[string][]string{"int": {"int32", "int64", "long"}, "float": {"double", "float32", "float64"}}[word]
	var used []string
	for col := range t.Columns {
		used = append(used, t.typeWordOf(col))
	}
	if i := slices.IndexFunc(others, func(other string) bool { return slices.Contains(used, other) }); i >= 0 && !slices.Contains(used, word) {
		return others[i]
	}
	return word
}

// typeWord returns what a row of types says of a scalar of the type t, which may be nil. It is "" for any other value.
func typeWord(v any, t *schema.Type) string {
	if isTyped(t) {
		return map[schema.Base]string{schema.Bool: "bool", schema.Int: "int", schema.Uint: "int", schema.Float: "float", schema.String: "string"}[t.Base]
	}
	switch v.(type) {
	case bool:
		return "bool"
	case int64, uint64:
		return "int"
	case float64:
		return "float"
	case string:
		return "string"
	}
	return ""
}

// removeBlank removes the last column that has each of the headings, if it is blank.
func (t *table) removeBlank(headings []string) {
	for col := t.Parsed.Width - 1; col >= 0; col-- {
		if i := slices.Index(headings, t.nameOf(col)); i >= 0 {
			headings = slices.Delete(slices.Clone(headings), i, i+1)
			t.RemoveIfBlank(col, t.End)
		}
	}
}
