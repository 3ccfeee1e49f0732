package project

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
)

// A Joined is one file or sheet of a translation or tag table, for whoever writes to it.
type Joined struct {
	Input   *source.Input
	Options source.Options
	Kind    string // of the items that it may name, or "" for any
	Tags    bool   // it gives tags, not labels
	Rows    []JoinedRow

	// It has one of four forms. If Flat, it maps items to their labels in Lang.
	// With Columns, by language, it has a row for each item. Otherwise the column
	// Text has a tag, or a label in Lang or in the language of LangColumn.
	Flat                   bool
	Columns                map[string]string
	Text, Lang, LangColumn string

	texts, langs map[string]string // the lookups of those columns, if they have any
}

// A JoinedRow is a row of a [Joined] table that names an item.
type JoinedRow struct {
	Record, Item *source.Record
	Key          string // what it names the item by
	Lang, Text   string // unless the table has Columns
}

// TextCell returns what the column Text holds for a tag or label, and false if its lookup lacks that.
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

// Joined reads the translation and tag tables of a checkout that builds.
func (c *Checkout) Joined() []*Joined {
	again := *c // what reading adds to it is there already
	again.rows, again.Errors, again.Warnings, again.idle = map[string]int{}, nil, nil, nil
	var tables []*Joined
	for _, j := range c.Project.joins {
		r, set := again.readJoin(j)
		byInput := map[*source.Input]*Joined{}
		for _, in := range set.Inputs {
			byInput[in] = r.describe(in)
			tables = append(tables, byInput[in])
		}
		for i := range set.Records {
			r.addRows(byInput[set.Records[i].Input], set.Records[i])
		}
	}
	return tables
}

func (r *joiner) describe(in *source.Input) *Joined {
	t := &Joined{
		Input: in, Options: r.Options, Kind: r.kind, Tags: r.tags, Flat: r.isFlat(),
		Text: r.value.name, Lang: r.lang, LangColumn: r.language.name,
		texts: r.lookups[r.value.lookup], langs: r.lookups[r.language.lookup],
	}
	if t.Lang == langFromFile {
		t.Lang = strings.TrimSuffix(filepath.Base(in.File), filepath.Ext(in.File))
	}
	switch others := r.otherColumns(in); {
	case t.Flat || t.Text != "":
	case t.Lang != "" && len(others) > 0:
		t.Text = others[0]
	default:
		t.Columns = map[string]string{}
		for _, name := range others {
			if lang := cmp.Or(r.languages[name], ColumnLanguage(name)); lang != "" && (r.languages == nil || r.languages[name] != "") {
				t.Columns[lang] = name
			}
		}
		for _, part := range in.Parts(r.Options).Labels {
			t.Columns[part.Lang] = part.Name
		}
	}
	return t
}

func (r *joiner) addRows(t *Joined, row *source.Record) {
	add := func(key, lang, text string) {
		if m := r.names.find(key, r.kinds); m.record != nil {
			t.Rows = append(t.Rows, JoinedRow{row, m.record, key, lang, text})
		}
	}
	switch {
	case t.Flat:
		fields := row.Fields()
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			add(key, t.Lang, scalarText(fields[key]))
		}
	case t.Columns != nil:
		add(row.Name, "", "")
	default:
		text, _ := r.lookUp(column{t.Text, r.value.lookup}, row)
		lang := t.Lang
		if t.LangColumn != "" {
			lang, _ = r.lookUp(r.language, row)
		}
		add(row.Name, lang, text)
	}
}
