package propose

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/value"
)

// A table is a file or a sheet with its records, and what is proposed for it.
type table struct {
	files     []string
	sheet     string
	format    source.Format
	opts      source.Options  // how it is read
	columns   []columnPattern // those of opts, as text
	fields    []string
	places    map[string]int       // in fields
	spelt     map[string]string    // the first of fields that has some words, by those words joined
	rows      []itemreg.Definition // their fields include the key's and the label's
	keys      map[string]bool      // folded names
	languages map[string]string    // by column, if it is a table of translations

	// While it is loaded:
	content  *source.Content
	in       *source.Input
	errors   source.Problems
	warnings int

	named      bool // the user named the file
	unread     bool // it has errors that keep it from being understood
	whole      bool // it is an export with a header
	single     bool // each file is one record
	isSettings bool // it has a name and a value in each row, which make the one item of its kind
	copies     bool // see gatherCopies
	onlySheet  bool
	ownKinds   bool // the records or their parents say their kinds

	key, label, lang    string
	keyless             bool     // no one field names the rows
	secondKey           string   // names the records that lack key
	templateHas         string   // the field that only templates have
	keyParts            []string // but these do together
	kind, prefix, refBy string
	types               []string // of the records to read, if not all
	ignore              []string
	kinds               []*kind // those that it is the first to have
}

func (t *table) stem() string {
	return fspath.Stem(t.files[0])
}

func (t *table) hasLanguageName() bool { return project.ColumnLanguage(t.stem()) != "" }

// shares counts the keys that both tables have.
func (t *table) shares(other *table) (n int) {
	for key := range t.keys {
		if other.keys[key] {
			n++
		}
	}
	return n
}

func (t *table) absorb(other *table) {
	t.files, t.rows = append(t.files, other.files...), append(t.rows, other.rows...)
	maps.Copy(t.keys, other.keys)
	for _, name := range other.fields {
		t.addField(name)
	}
}

// addField appends a field, unless the table has it.
func (t *table) addField(name string) {
	if _, ok := t.places[name]; ok {
		return
	}
	t.places[name], t.fields = len(t.fields), append(t.fields, name)
	if plain := strings.Join(words(name), ""); t.spelt[plain] == "" {
		t.spelt[plain] = name
	}
}

// text returns a value that can be a key as text, and "" for any other.
func text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int64, uint64:
		return value.JSON(v)
	}
	return ""
}

// column returns the distinct values of a field that can be keys, and how many rows have one.
func (t *table) column(field string) (values map[string]bool, filled int) {
	values = map[string]bool{}
	for _, row := range t.rows {
		if s := text(row.Fields[field]); s != "" {
			values[s], filled = true, filled+1
		}
	}
	return values, filled
}

// field returns the first field that has a name, in any letter case and with any separators, or "".
func (t *table) field(name string) string { return t.spelt[name] }

// fieldOrder returns, for each field of the items, the place of its first column.
func (t *table) fieldOrder() map[string]int {
	order := maps.Clone(t.places)
	for i, column := range t.fields {
		for end, c := range column {
			if known, ok := order[column[:end]]; (c == '.' || c == '[') && (!ok || known > i) {
				order[column[:end]] = i
			}
		}
	}
	return order
}

// nullTexts returns the texts that the cells of a sheet or a CSV file use for no value.
func (t *table) nullTexts() (found []string) {
	if !t.takesNull() {
		return nil
	}
	nullWords, suspects := []string{"null", "NULL", "N/A", "n/a", "-"}, map[string]bool{}
	for _, row := range t.rows {
		for field, v := range row.Fields {
			if s, _ := v.(string); slices.Contains(nullWords, s) {
				suspects[field] = true
			}
		}
	}
	for _, field := range t.fields {
		if !suspects[field] {
			continue
		}
		values, _ := t.column(field)
		others := maps.Clone(values)
		maps.DeleteFunc(others, func(text string, _ bool) bool { return slices.Contains(nullWords, text) })
		for _, word := range nullWords {
			// Only "null" means nothing wherever it stands. The others do so among numbers.
			if values[word] && !slices.Contains(found, word) && (strings.EqualFold(word, "null") || share(others, isNumber) == 1) {
				found = append(found, word)
			}
		}
	}
	return found
}

// share returns the part of the values that pass a test.
func share(values map[string]bool, test func(string) bool) float64 {
	n := 0
	for v := range values {
		if test(v) {
			n++
		}
	}
	return float64(n) / float64(max(len(values), 1))
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789.-") == "" }

// isIdentifier tells a programmer's name for a thing from a player's.
func isIdentifier(s string) bool {
	return !isNumber(s) && !strings.ContainsFunc(s, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
}

func (t *table) chooseLabel() {
	if !slices.ContainsFunc(t.fields, func(f string) bool { return strings.HasPrefix(strings.ToLower(f), "label") }) {
		for _, name := range []string{"displayname", "name", "title"} {
			field := t.field(name)
			if values, _ := t.column(field); t.label == "" && field != t.key && len(values) > 0 {
				t.label, t.lang = field, languageOf(values)
			}
		}
	}
}

// languageOf returns the language that the script of most texts gives away, or "".
func languageOf(texts map[string]bool) string {
	in := func(scripts ...*unicode.RangeTable) float64 {
		return share(texts, func(s string) bool {
			return strings.ContainsFunc(s, func(r rune) bool { return unicode.In(r, scripts...) })
		})
	}
	switch {
	case in(unicode.Hiragana, unicode.Katakana) > 0.2:
		return "ja"
	case in(unicode.Hangul) > 0.5:
		return "ko"
	case in(unicode.Han) > 0.5:
		return "zh"
	}
	return ""
}
