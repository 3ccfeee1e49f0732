package propose

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// This file finds the translations of fields, which then get the type text.

// cutLanguage returns the field of a column such as lore.de, or "" and false.
func cutLanguage(column string) (field string, ok bool) {
	i := strings.LastIndexByte(column, '.')
	if i <= 0 || project.ColumnLanguage(column[i+1:]) == "" || strings.EqualFold(column[i+1:], "id") {
		return "", false
	}
	return column[:i], true
}

// onlyTranslates reports whether a table has columns such as lore.de, and nothing that an item would need.
func (t *table) onlyTranslates() bool {
	dotted := false
	for _, column := range t.fields {
		field, isDotted := cutLanguage(column)
		isOther := !isDotted && column != t.key && project.ColumnLanguage(column) == ""
		if dotted = dotted || isDotted && !strings.EqualFold(field, "label"); isOther || strings.HasSuffix(strings.ToLower(column), ".en") {
			return false
		}
	}
	return dotted
}

// textField returns the table's field that a column or a file is named after, unless that is its key or label.
func (t *table) textField(name string) string {
	field := t.field(strings.Join(words(name), ""))
	if values, _ := t.column(field); field == t.key || field == t.label || strings.EqualFold(field, "label") || len(values) == 0 || share(values, isNumber) > 0.5 {
		return ""
	}
	return field
}

// fieldTranslations recognizes the tables that translate fields, perhaps beside labels.
func (p *proposer) fieldTranslations(t *table) (j join, ok bool) {
	if j = (join{table: t, lang: project.ColumnLanguage(t.stem())}); t.single {
		return p.nestedTranslations(j)
	} else if j.lang != "" && t.key == "" && !t.keyless && !t.format.IsTable() { // each item has a map
		j.target, j.texts = p.index.keyedBy(t.keys, t), t.fields
		return j, j.target != nil
	}
	var rest []string
	languages := 0
	for _, column := range t.fields {
		values, _ := t.column(column)
		field, isDotted := cutLanguage(column)
		switch name := strings.ToLower(column); {
		case j.item == "" && p.index.keyedBy(values, t) != nil:
			j.item, j.target = column, p.index.keyedBy(values, t)
		case name == "field":
			j.fieldColumn, j.texts = column, slices.Sorted(maps.Keys(values))
		case name == "language" || name == "lang" || name == "locale":
			j.language.column = column
		case isDotted:
			j.texts, languages = append(j.texts, field), languages+1
		case project.ColumnLanguage(column) != "" && name != "id":
			languages++
		default:
			rest = append(rest, column)
		}
	}
	switch hasLanguage := (j.lang != "") != (j.language.column != ""); {
	case j.target == nil:
		return j, false
	case languages > 0 && rest == nil && j.language.column == "":
		if j.lang = ""; j.texts == nil {
			j.field = j.target.textField(t.stem())
		}
	case languages > 0 || !hasLanguage:
		return j, false
	case len(rest) == 1:
		if j.value.column = rest[0]; j.fieldColumn == "" {
			j.field = j.target.textField(rest[0])
		}
	case j.lang != "" && j.fieldColumn == "":
		for _, column := range rest {
			if field := j.target.textField(column); field != "" {
				j.texts = append(j.texts, field)
			}
		}
		if len(j.texts) < len(rest)-1 {
			return j, false
		}
	default:
		return j, false
	}
	if j.field != "" {
		j.texts = []string{j.field}
	}
	j.texts = slices.DeleteFunc(j.texts, func(field string) bool { return strings.EqualFold(field, "label") })
	return j, len(j.texts) > 0 || j.fieldColumn != ""
}

// nestedTranslations recognizes de.json with {"iron_sword": {"label": "Eisenschwert", "lore": "Alt"}}.
func (p *proposer) nestedTranslations(j join) (join, bool) {
	j, ok := p.flatTranslations(j.table)
	for _, v := range j.rows[0].Fields {
		texts, _ := v.(map[string]any)
		j.texts = slices.AppendSeq(j.texts, maps.Keys(texts))
	}
	return j, ok
}

// findPO takes the PO files whose contexts name items.
func (p *proposer) findPO(files []string) {
	var taken, texts []string
	for _, file := range files {
		data, err := parse.ReadFile(file)
		set, names := readSet(source.NewContent(file, data), source.Options{Translations: true}), map[string]bool{}
		var fields []string
		for _, entry := range set.Records {
			_, field := entry.Field(source.POField)
			names[path.Base(entry.Name)], fields = true, append(fields, text(field))
		}
		if err != nil || p.index.keyedBy(names, nil) == nil {
			p.notef("Left out %s, which has no entries with a context such as iron_sword#label", p.relative(file))
			continue
		}
		taken, texts = append(taken, file), append(texts, fields...)
	}
	if taken == nil {
		return
	}
	var patterns []string
	for _, file := range taken {
		isLeftOut := func(other string) bool {
			return filepath.Dir(other) == filepath.Dir(file) && !slices.Contains(taken, other)
		}
		if dir := filepath.Dir(file); !slices.ContainsFunc(files, isLeftOut) && !strings.ContainsAny(p.relative(dir), "*?[") {
			file = filepath.Join(dir, "*.po") // so that a new language has a place
		}
		patterns = append(patterns, file)
	}
	slices.Sort(texts)
	p.joins = append(p.joins, join{table: &table{files: slices.Compact(patterns), opts: p.defaults}, texts: slices.Compact(texts)})
}

// chooseTexts gives the type text to the fields that are translated.
func (p *proposer) chooseTexts() {
	for _, k := range p.kinds {
		k.shape.findTexts()
	}
	for _, j := range p.joins {
		kinds := p.kinds
		if j.target != nil && len(j.target.kinds) > 0 {
			kinds = j.target.kinds
		}
		for _, field := range j.texts {
			path, err := value.ParsePath(field)
			if err != nil || strings.EqualFold(field, "label") {
				continue
			}
			found := false
			for _, k := range p.kinds {
				if s := k.shape.at(path); s != nil && (s.isText || s.texts == s.values) {
					s.isText, found = true, true
				}
			}
			for i := 0; !found && len(path) == 1 && i < len(kinds); i++ {
				s := kinds[i].shape.member(path[0].Key)
				s.isText = s.isText || s.values == 0
			}
		}
	}
}

// at returns the shape of the values at a path, or nil.
func (s *shape) at(path value.Path) *shape {
	for _, step := range path {
		if s == nil {
			break
		} else if step.Index >= 0 {
			s = s.elem
		} else {
			s = s.members[step.Key]
		}
	}
	return s
}

// findTexts marks the maps inside a shape that have text under en and other languages.
func (s *shape) findTexts() {
	for _, inner := range append(slices.Collect(maps.Values(s.members)), s.elem) {
		if inner == nil {
			continue
		}
		inner.isText = inner.members["en"] != nil && len(inner.members) > 1 && inner.maps+inner.texts == inner.values
		for lang, m := range inner.members {
			inner.isText = inner.isText && project.ColumnLanguage(lang) != "" && m.texts == m.values
		}
		inner.findTexts()
	}
}
