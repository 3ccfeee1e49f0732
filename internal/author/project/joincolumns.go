package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// This file says what the columns of a join hold, and what a new one is to be called.

// describe returns an input as a table with no rows yet, or nil after an error.
func (r *joiner) describe(in *source.Input, records []*source.Record) *Joined {
	t := &Joined{
		Input: in, Options: r.Options, Kind: r.kind, Tags: r.tags, Records: records, Lang: r.lang, join: r.join,
		FieldColumn: r.fieldColumn, LangColumn: r.language.name, texts: r.lookups[r.value.lookup], langs: r.lookups[r.language.lookup],
	}
	only := func(name string) *Joined {
		t.Columns, t.single = []JoinedColumn{{Slot: Slot{r.field, t.Lang}, Name: name}}, true
		return t
	}
	if in.Format == source.PO {
		if t.FieldColumn, t.LangColumn = source.POField, ""; in.File == "" {
			t.Lang = ""
		} else if t.Lang = r.languageOfPO(in); t.Lang == "" {
			return nil
		}
		return only(source.POText)
	}
	if in.File == "" {
		t.Lang = ""
	} else if t.Lang == langFromFile {
		if t.Lang = fspath.Stem(in.File); !isLanguage(t.Lang) {
			r.Errors = append(r.Errors, parse.Errorf(in.Place(), "the file's name gives its language, but %s", notLanguage(t.Lang)))
			return nil
		}
	}
	if t.Flat = r.isFlat(); t.Flat {
		return only("")
	}
	for _, name := range []string{r.value.name, t.LangColumn, t.FieldColumn} {
		if name != "" && !r.hasColumn(in, name) {
			return nil
		}
	}
	switch others := r.otherColumns(t); {
	case r.value.name != "":
		return only(r.value.name)
	case t.Lang == "":
		r.languageColumns(t, others)
		return t
	case len(others) != 1:
		return r.fieldColumns(t, others)
	default:
		if field := r.spelt(others[0]); r.field+t.FieldColumn == "" && r.fieldOf("", field).path != nil {
			r.Warnings = append(r.Warnings, parse.Errorf(in.Place(), "the column %q is read as the label: add `field: %s` if it translates that field, or else `text: %[1]s`", others[0], field))
		}
		return only(others[0])
	}
}

// otherColumns returns the columns of a table that neither name the item or the field nor are ignored.
// A column called field names that without a setting, where it can be nothing else.
func (r *joiner) otherColumns(t *Joined) []string {
	others := slices.DeleteFunc(slices.Clone(t.Input.Fields), func(name string) bool {
		return name == t.Input.Key || slices.ContainsFunc(r.Options.Ignore, func(x string) bool { return strings.EqualFold(x, name) })
	})
	i := slices.IndexFunc(others, func(name string) bool { return strings.EqualFold(name, cmp.Or(r.fieldColumn, "field")) })
	if i >= 0 && (r.fieldColumn != "" || len(others) > 1 && r.field+r.value.name == "" && r.languages == nil) {
		t.FieldColumn = others[i]
		return slices.Delete(others, i, i+1)
	}
	return others
}

// fieldColumns describes a table in one language, with a column for each field and perhaps one for the label.
func (r *joiner) fieldColumns(t *Joined, names []string) *Joined {
	var rest []string
	for _, name := range names {
		col := JoinedColumn{Slot: Slot{r.spelt(name), t.Lang}, Name: name}
		if r.field+t.FieldColumn != "" || r.fieldOf("", col.Field).path == nil {
			col.Field, rest = r.field, append(rest, name)
		}
		t.Columns = append(t.Columns, col)
	}
	if len(rest) > 1 || len(names) == 0 {
		r.Errors = append(r.Errors, parse.Errorf(t.Input.Place(), "say with `text:` which of %s has the %s", strings.Join(rest, ", "), source.FieldWord(r.field)))
		return nil
	}
	return t
}

// languageColumns describes a table whose columns each have a language.
func (r *joiner) languageColumns(t *Joined, names []string) {
	if r.languages != nil {
		for _, name := range slices.Sorted(maps.Keys(r.languages)) {
			slot := r.languages[name]
			if slot.Field = r.spelt(cmp.Or(slot.Field, source.FieldWord(r.field))); r.hasColumn(t.Input, name) {
				t.Columns = append(t.Columns, JoinedColumn{Slot: slot, Name: name})
			}
		}
		return
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		word, _, _ := strings.Cut(name, ".")
		field, lang := cutLanguage(name)
		field = r.spelt(field)
		switch named := t.FieldColumn == ""; {
		case ColumnLanguage(name) != "":
			t.Columns = append(t.Columns, JoinedColumn{Slot: Slot{r.field, ColumnLanguage(name)}, Name: name})
		case named && isLabelWord(word):
			r.labelColumn(t, name)
		case named && lang != "" && r.fieldOf("", field).path != nil:
			t.Columns = append(t.Columns, JoinedColumn{Slot: Slot{field, lang}, Name: name})
		case named && !t.Input.Format.IsTable() && r.fieldOf("", r.spelt(name)).path != nil:
			r.memberColumns(t, name)
		case named && lang != "":
			p := parse.Errorf(t.Input.Place(), "the column %s: %s; or put it in `ignore:`", parse.Quote(name), notText("", field))
			p.Suggestion = r.fieldOf("", field).near
			r.Errors = append(r.Errors, p)
		default:
			r.Errors = append(r.Errors, parse.Errorf(t.Input.Place(),
				"the column %s: put it in `ignore:`, or give its language as in `languages: {%s: de}`", notLanguage(name), name))
		}
	}
}

// cutLanguage splits a name such as lore.de. The language is "" if it does not end in one.
func cutLanguage(name string) (field, lang string) {
	i := strings.LastIndexByte(name, '.')
	if i <= 0 || !isLanguage(name[i+1:]) {
		return name, ""
	}
	return name[:i], cmp.Or(ColumnLanguage(name[i+1:]), name[i+1:])
}

// labelColumn adds one that the reader of records has taken for labels.
func (r *joiner) labelColumn(t *Joined, name string) {
	t.ownLabels = true
	parts := t.Input.Parts(r.Options).Labels
	i := slices.IndexFunc(parts, func(part source.LabelPart) bool { return part.Name == name })
	if t.Input.Format.IsTable() || !strings.EqualFold(name, "labels") {
		if i >= 0 {
			t.Columns = append(t.Columns, JoinedColumn{Slot: Slot{Lang: parts[i].Lang}, Name: name, isLabel: true})
		}
		return
	}
	langs := map[string]bool{}
	for _, rec := range t.Records {
		for lang := range rec.Labels {
			langs[lang] = true
		}
	}
	for _, lang := range slices.Sorted(maps.Keys(langs)) {
		t.Columns = append(t.Columns, JoinedColumn{Slot{Lang: lang}, name, lang, true})
	}
}

// memberColumns adds a column for each language that the records of a document have under the name of a field.
func (r *joiner) memberColumns(t *Joined, name string) {
	langs := map[string]bool{}
	for _, rec := range t.Records {
		_, v := rec.Field(name)
		texts, isMap := v.(map[string]any)
		if v != nil && !isMap {
			r.Errors = append(r.Errors, parse.Errorf(cell{rec, name}.place(), "expected the languages of %s, as in {de: ...}", name))
		}
		for _, lang := range slices.Sorted(maps.Keys(texts)) {
			if from := (JoinedColumn{Name: name, Member: lang}).cell(rec); !r.isLanguage(lang) {
				r.Errors = append(r.Errors, parse.Errorf(from.place(), "%s", notLanguage(lang)))
			} else {
				langs[lang] = true
			}
		}
	}
	for _, lang := range slices.Sorted(maps.Keys(langs)) {
		t.Columns = append(t.Columns, JoinedColumn{Slot: Slot{r.spelt(name), cmp.Or(ColumnLanguage(lang), lang)}, Name: name, Member: lang})
	}
}

// AddColumn notes that the table is to have a column that [Joined.ColumnFor] has named.
func (j *Joined) AddColumn(col JoinedColumn) { j.Columns, j.grown = append(j.Columns, col), true }

// ColumnFor returns the column for a translation. If the table has none, it returns a new one that would be
// read as such and is named like the others. It reports false if there can be none.
func (j *Joined) ColumnFor(slot Slot) (col JoinedColumn, isNew, ok bool) {
	anyField := j.FieldColumn != "" || j.Flat && j.join.field == ""
	for _, col := range j.Columns {
		if (anyField || col.Field == slot.Field) && (j.LangColumn != "" || col.Lang == slot.Lang) {
			_, isListed := j.LangCell(slot.Lang)
			return col, false, isListed && !j.Tags
		}
	}
	col = JoinedColumn{Slot: slot, Name: source.FieldWord(slot.Field)}
	if j.Flat || j.Tags || j.Input.Format == source.PO || j.join.value.name != "" || j.join.languages != nil {
		return col, false, false
	} else if j.Lang != "" {
		return col, true, j.Lang == slot.Lang && j.join.field == "" && !anyField
	}
	isBare := (anyField || slot.Field == j.join.field) && ColumnLanguage(slot.Lang) == slot.Lang
	i := slices.IndexFunc(j.Columns, func(like JoinedColumn) bool { return like.Field == slot.Field })
	switch {
	case i >= 0 && j.Columns[i].Member != "":
		col.Name, col.Member = j.Columns[i].Name, slot.Lang
	case isBare && (i < 0 || ColumnLanguage(j.Columns[i].Name) != ""):
		col.Name = slot.Lang
	default:
		col.Name += "." + slot.Lang
		return col, true, !anyField && isLanguage(slot.Lang) && (j.join.field == "" || j.join.field == slot.Field)
	}
	return col, true, true
}
