package propose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// This file finds the tables that have no header, but a name and its value in each row.

var (
	settingsWords = []string{"setting", "config", "configuration", "constant", "global", "option", "parameter"}
	valueWords    = []string{"value", "val", "default", "amount"}
)

// startsWithValue reports whether the table's first row looks like a name and a value, rather than headings.
func (t *table) startsWithValue() bool {
	if !t.format.IsTable() || t.opts.Transpose || len(t.fields) < 2 || len(words(t.fields[0])) == 1 && isKeyLike(t.fields[0]) {
		return false
	}
	second := t.fields[1]
	return strings.IndexAny(strings.TrimLeft(second, "+-"), "0123456789") == 0 || strings.EqualFold(second, "true") || strings.EqualFold(second, "false")
}

// isNamedAsSettings reports whether the file or sheet is called so, and its second column is not headed as their values.
func (t *table) isNamedAsSettings() bool {
	return t.format.IsTable() && slices.Contains(settingsWords, singular(lastWord(cmp.Or(t.sheet, t.stem())))) &&
		t.field("key")+t.field("id")+t.field("name") == "" && !slices.Contains(valueWords, singular(lastWord(t.fields[1])))
}

// takeAsSettings reads a table of two such columns as one record.
func (t *table) takeAsSettings() bool {
	if len(t.fields) != 2 || !t.startsWithValue() && !t.isNamedAsSettings() || !isIdentifier(t.fields[0]) {
		return false
	}
	if names, _ := t.column(t.fields[0]); len(names) < len(t.rows) || len(names) > 0 && share(names, isNumber) > 0 {
		return false
	}
	r := t.try(func(o *source.Options) { o.Transpose, o.HeaderStart, o.HeaderRows = true, 0, 0 })
	if t.isSettings = len(r.rows) == 1 && t.adopt(r); t.isSettings {
		t.rows[0].Name = ""
	}
	return t.isSettings
}

// noteHeading says what was made of a first row that may be no header.
func (p *proposer) noteHeading(t *table) {
	name := strings.TrimSuffix(p.relative(t.files[0])+":"+t.sheet, ":")
	if t.isSettings {
		p.notef("Took %s for settings, with a name and a value in each row: if the rows are items, put a row of headings above them", name)
	} else if t.startsWithValue() {
		p.notef("Took %s in %s for a heading: if it is a value, add a row of headings, or give `transpose: true` if the names run down the first column", parse.Quote(t.fields[1]), name)
	}
}
