package project

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/value"
)

// A Slot is one translation that an item may have: its label, or one of its fields of the type text, in one language.
type Slot struct {
	Field string // the text of a [value.Path], or "" for the label
	Lang  string
}

// A Joined is one file or sheet of a translation or tag table. Each of its rows names an item, and each of its
// Columns holds a tag or a [Slot] of that item. A row may give the field or the language for all of its cells.
type Joined struct {
	Input   *source.Input
	Options source.Options
	Kind    string // of the items that it may name, or "" for any
	Tags    bool   // it gives tags, not translations
	Records []*source.Record
	Rows    []JoinedRow

	Columns                 []JoinedColumn
	FieldColumn, LangColumn string // if rows give those
	Lang                    string // of all of it, or ""
	// Flat says that it is a map from items to texts, or to maps from fields to texts.
	// It then has a row for each text, and one column with no name.
	Flat bool

	join         *join
	single       bool              // it has just one column, so a row with no text has no use
	grown        bool              // it is to have more columns
	ownLabels    bool              // the labels that its records were read with count
	texts, langs map[string]string // the lookups of those columns, if they have any
}

// A JoinedColumn is a column of a [Joined] table, or a key of its records.
type JoinedColumn struct {
	Slot
	Name   string
	Member string // the key, if Name holds a map

	isLabel bool // the reader of records takes it for one
}

func (c JoinedColumn) cell(row *source.Record) cell {
	if c.Member == "" {
		return cell{row, c.Name}
	}
	return cell{row, value.JoinKey(value.JoinKey("", c.Name), c.Member)}
}

// A JoinedRow is a row of a [Joined] table that names an item.
type JoinedRow struct {
	Record, Item *source.Record
	Key          string // what it names the item by
	Member       string // in a flat table, the key in the item's map, if it has one

	// An entry of a PO file has the msgid that it was translated from, and a mark if it needs work.
	Source string
	Fuzzy  bool

	slot Slot   // as far as the row gives it
	text string // if the table has a single column
}

// Slot returns which translation a cell is for.
func (j *Joined) Slot(row *JoinedRow, col JoinedColumn) Slot {
	if j.FieldColumn != "" || j.Flat {
		col.Field = row.slot.Field
	}
	if j.LangColumn != "" {
		col.Lang = row.slot.Lang
	}
	return col.Slot
}

// Text returns the translation or the tags that a cell gives, or "".
func (j *Joined) Text(row *JoinedRow, col JoinedColumn) (text string) {
	switch {
	case j.single && col == j.Columns[0]:
		return row.text
	case col.isLabel:
		text, _ = row.Record.Label(col.Lang)
		return text
	}
	return col.cell(row.Record).text()
}

// HasRowForEach reports whether each text has a row of its own.
func (j *Joined) HasRowForEach() bool { return j.single && !j.grown }

// TextCell returns what a column holds for a tag or translation, and false if its lookup lacks that.
func (j *Joined) TextCell(text string) (string, bool) { return keyOf(j.texts, text) }

// LangCell is like [Joined.TextCell] for LangColumn.
func (j *Joined) LangCell(lang string) (string, bool) { return keyOf(j.langs, lang) }

func keyOf(lookup map[string]string, text string) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(lookup)) {
		if lookup[key] == text {
			return key, true
		}
	}
	return text, lookup == nil
}

// Joined reads the translation and tag tables of a checkout that builds. A pattern
// for PO files, or for flat ones with `lang: $file`, that matches none gives a table with no file, for [Joined.FileFor].
func (c *Checkout) Joined() []*Joined {
	again := *c // what reading adds to it is there already
	again.rows, again.Errors, again.Warnings, again.idle, again.unread = map[string]int{}, nil, nil, nil, true
	var tables []*Joined
	for _, j := range c.Project.joins {
		r, set := again.readJoin(j)
		if len(set.Inputs) == 0 && j.Options.IsPO(j.patterns[0].text) {
			tables = append(tables, r.describe(&source.Input{Format: source.PO, Layer: j.Options.Layer}, nil))
		} else if len(set.Inputs) == 0 && j.lang == langFromFile && j.isFlat() {
			tables = append(tables, r.describe(&source.Input{Format: j.format(), Layer: j.Options.Layer}, nil))
		}
		for in, records := range byInput(set) {
			if t := r.describe(in, records); t != nil {
				t.Rows = slices.Collect(r.rowsOf(t))
				tables = append(tables, t)
			}
		}
	}
	return tables
}
