package propose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
)

// A join is a table that gives labels or tags to the items of another.
type join struct {
	*table
	target    *table
	byNumber  bool
	isTags    bool
	item      string
	value     lookup // the label or the tag
	language  lookup
	lang      string            // of all rows
	languages map[string]string // of each column

	field, fieldColumn string
	texts              []string // the paths of the fields that it translates
}

// A lookup is a column, and the table that says what its numbers mean if it has any.
type lookup struct {
	column string
	in     *table
}

// findJoins takes the tables of translations and tags, and those that they look values up in, from among the tables of items.
func (p *proposer) findJoins() {
	used := map[*table]bool{}
	for _, t := range p.tables {
		for _, try := range []func(*table) (join, bool){p.fieldTranslations, p.flatTranslations, p.wideTranslations, p.longTable} {
			if used[t] || t.layout() != nil {
				break
			}
			if j, ok := try(t); ok && !used[j.target] {
				p.joins = append(p.joins, j)
				used[t], used[j.value.in], used[j.language.in] = true, true, true
			}
		}
	}
	for _, j := range p.joins {
		used[j.target] = false
	}
	p.tables = slices.DeleteFunc(p.tables, func(t *table) bool { return used[t] })
	for _, t := range p.tables {
		p.labelColumns(t)
	}
}

// flatTranslations recognizes de.json with {"iron_sword": "Eisenschwert"}, and de.csv with two columns.
func (p *proposer) flatTranslations(t *table) (join, bool) {
	j, names := join{table: t, lang: project.ColumnLanguage(t.stem())}, t.keys
	if j.lang == "" || !t.single && len(t.fields) != 2 {
		return j, false
	}
	if j.item = t.key; t.single {
		j.item, names = "", map[string]bool{}
		for _, name := range t.fields {
			names[name] = true
		}
	}
	j.target = p.index.keyedBy(names, t)
	return j, j.target != nil
}

// languageColumns returns the columns beside the key if most are named after a language, and else nil.
func (t *table) languageColumns() (languages map[string]string) {
	languages = map[string]string{}
	for _, field := range t.fields {
		if lang := project.ColumnLanguage(field); lang != "" && field != t.key && lang != "id" {
			if values, _ := t.column(field); share(values, isNumber) < 0.5 {
				languages[field] = lang
			}
		}
	}
	if len(languages) == 0 || 2*len(languages) < len(t.fields)-1 {
		return nil
	}
	return languages
}

func (p *proposer) wideTranslations(t *table) (join, bool) {
	j := join{table: t, item: t.key, languages: t.languages}
	if j.languages != nil {
		j.target = p.index.keyedBy(t.keys, t)
	}
	return j, j.target != nil
}

// longTable recognizes a row for each item and language, or for each item and tag.
func (p *proposer) longTable(t *table) (j join, ok bool) {
	if j.table = t; len(t.fields) < 2 || len(t.fields) > 3 {
		return j, false
	}
	for _, field := range t.fields {
		values, _ := t.column(field)
		numbered := p.index.numberedBy(field, values, t)
		if numbered != nil && numbered.key == numbered.field("id") && j.target != nil {
			return j, false // its numbers have no names to stand for
		}
		parts := words(field)
		says := func(options ...string) bool {
			return slices.ContainsFunc(parts, func(w string) bool { return slices.Contains(options, singular(w)) })
		}
		switch {
		case says("language", "lang", "locale"):
			j.language = lookup{field, numbered}
		case says("tag", "flag"):
			j.value, j.isTags = lookup{field, numbered}, true
		case j.target == nil && (numbered != nil || p.index.keyedBy(values, t) != nil):
			j.item, j.target, j.byNumber = field, cmp.Or(numbered, p.index.keyedBy(values, t)), numbered != nil
		case says("name", "text", "label", "title", "translation", "value"):
			j.value = lookup{column: field}
		default:
			return j, false
		}
	}
	return j, j.target != nil && j.value.column != "" && j.isTags == (j.language.column == "")
}

// labelColumns makes labels of a table's own columns such as name_de.
func (p *proposer) labelColumns(t *table) {
	j := join{table: t, target: t, item: t.key, languages: map[string]string{}}
	for _, field := range t.fields {
		first, rest, _ := strings.Cut(strings.ReplaceAll(field, " ", "_"), "_")
		if lang := project.ColumnLanguage(rest); lang != "" && lang != "id" && field != t.key && slices.Contains([]string{"name", "title", "label"}, strings.ToLower(first)) {
			j.languages[field] = lang
		}
	}
	if len(j.languages) > 0 && !t.keyless && !t.single && !t.opts.Transpose && t.opts.Continues == nil {
		t.ignore, p.joins = slices.Sorted(maps.Keys(j.languages)), append(p.joins, j)
	}
}
