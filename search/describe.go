package search

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/search/internal/index"
	"github.com/itemreg/itemreg/search/internal/match"
)

// A described is an item whose kind has fields of the type text.
type described struct {
	*itemreg.Item
	kind *schema.Kind
}

func hasTexts(s *schema.Schema) bool {
	return s.Kind("").Type().HasTexts() || slices.ContainsFunc(s.Kinds(), func(k *schema.Kind) bool { return k.Type().HasTexts() })
}

// readerOf returns what makes an item of a snapshot one of the index.
func readerOf(s *itemreg.Snapshot) func(*itemreg.Item) index.Item {
	if !hasTexts(s.Schema()) {
		return func(it *itemreg.Item) index.Item { return it }
	}
	return func(it *itemreg.Item) index.Item {
		if k := s.Schema().Kind(it.Kind()); k.Type().HasTexts() {
			return described{it, k}
		}
		return it
	}
}

// sameTexts reports whether two schemas are sure to have the same fields of the type text.
func sameTexts(a, b *schema.Schema) bool {
	if a == b || !hasTexts(a) || !hasTexts(b) {
		return hasTexts(a) == hasTexts(b)
	}
	textA, _ := a.MarshalJSON() // both were stored
	textB, _ := b.MarshalJSON()
	return string(textA) == string(textB)
}

// Descriptions implements [index.Described].
func (d described) Descriptions() (list []index.Description) {
	fields := map[string]any{}
	for _, f := range d.kind.Fields {
		if f.Type.HasTexts() {
			fields[f.Name], _ = d.Field(value.JoinKey("", f.Name))
		}
	}
	d.kind.Type().WalkTexts(fields, func(field schema.Occurrence) {
		path := field.Path()
		texts, _ := field.Value.(map[string]any)
		for _, lang := range slices.Sorted(maps.Keys(texts)) {
			if text, _ := texts[lang].(string); text != "" {
				list = append(list, index.Description{Field: path, Lang: lang, Text: text})
			}
		}
	})
	return list
}

// Excerpt returns one line of a description from around where the query matches it, of
// about 100 characters at most. Give it the [Hit.Text] of a hit that has a Field.
func (q Query) Excerpt(text string) string {
	const before, length = 30, 100
	q.takeTags()
	text = strings.ToValidUTF8(text, "\uFFFD")
	start, lead, trail := 0, "", ""
	if utf8.RuneCountInString(text) > length {
		found := match.NewQuery(q.Text).Locate(text)
		head := []rune(text[:found])
		if len(head) > before {
			start, lead = found-len(string(head[len(head)-before:])), "…"
			start += strings.IndexByte(text[start:found], ' ') + 1
		}
	}
	if rest := []rune(text[start:]); len(rest) > length {
		text, trail = text[:start+len(string(rest[:length]))], "…"
		if i := strings.LastIndexByte(text[start:], ' '); i > (len(text)-start)*3/4 {
			text = text[:start+i]
		}
	}
	return lead + strings.Join(strings.Fields(text[start:]), " ") + trail
}
