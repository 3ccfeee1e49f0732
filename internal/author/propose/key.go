package propose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/strhash"
)

func lastWord(field string) string {
	parts := words(field)
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}

func isNameLike(field string) bool { return lastWord(field) == "name" || lastWord(field) == "title" }

func isKeyLike(field string) bool {
	return isNameLike(field) || slices.Contains([]string{"key", "id", "code", "slug", "identifier", "sku"}, lastWord(field))
}

// names returns the values of a field if it names the rows. A few repeats or
// blanks are faults of the data, and no reason for another key.
func (t *table) names(field string) map[string]bool {
	values, filled := t.column(field)
	if len(values) == 0 || 100*len(values) < 98*filled || 100*filled < 98*len(t.rows) || t.hasNested(field) {
		return nil
	}
	return values
}

// hasNested reports whether some row has a list or a map in a field.
func (t *table) hasNested(field string) bool {
	for _, row := range t.rows {
		switch row.Fields[field].(type) {
		case []any, map[string]any:
			return true
		}
	}
	return false
}

// takeSecondKey looks for a field that names just the records which lack the usual
// key, as "abstract" does beside "id". Those rows then have it under that key.
func (t *table) takeSecondKey(usual string) {
	for _, field := range t.fields {
		complements := field != usual && !slices.ContainsFunc(t.rows, func(row itemreg.Definition) bool {
			name, _ := row.Fields[field].(string)
			return (row.Fields[usual] == nil) != (name != "" && isIdentifier(name)) || row.Fields[usual] != nil && row.Fields[field] != nil
		})
		if values, filled := t.column(field); !complements || filled == 0 || len(values) < filled || !isKeyLike(field) && !isTemplateKey(field) {
			continue
		}
		t.markTemplates(field)
		for _, row := range t.rows {
			if name := row.Fields[field]; name != nil {
				row.Fields[usual] = name
				delete(row.Fields, field)
			}
		}
		t.secondKey = field
		return
	}
}

func isTemplateKey(field string) bool { return strings.EqualFold(field, "abstract") }

// markTemplates makes templates of the records that a field names, if it is called so and the records do not say which are.
func (t *table) markTemplates(key string) {
	if !isTemplateKey(key) || slices.ContainsFunc(t.rows, func(row itemreg.Definition) bool { return row.Template }) {
		return
	}
	t.templateHas = key
	for i, row := range t.rows {
		t.rows[i].Template = row.Fields[key] != nil
	}
}

// How sure a choice of key is.
const (
	byPosition = 2 + iota
	byName
	byNameAndValues
	asUsual
)

// chooseKey sets the field that names the rows, if one does. usual is the one that a reader would take.
func (t *table) chooseKey(usual string) {
	if id := cmp.Or(t.field("key"), t.field("id")); id != "" && !t.format.IsTable() {
		if t.takeSecondKey(id); t.secondKey != "" {
			t.key = id
			return
		}
	}
	key, score := t.bestKey(usual)
	switch lead := cmp.Or(usual, t.firstField()); {
	case usual != "" && t.names(usual) != nil && score < byName && !isNameLike(usual), len(t.rows) == 0:
		t.key = usual
	case t.format.IsTable() && score < byName && usual == "" && t.takeCommentAsKey(key == ""):
	case t.format.IsTable() && t.names(lead) == nil && t.continueRows(lead):
		t.key = lead
	case score >= byName || usual == "" || isNameLike(usual):
		t.key = key
	case t.compositeKey() == nil && !t.mostlyRepeats(usual) && !t.hasNested(usual):
		t.key = usual // and its repeats are faults
	}
}

func (t *table) firstField() string {
	if len(t.fields) == 0 {
		return ""
	}
	return t.fields[0]
}

// mostlyRepeats reports whether a field repeats too often for that to be by mistake.
func (t *table) mostlyRepeats(field string) bool {
	values, filled := t.column(field)
	return filled-len(values) >= 3 && 5*len(values) < 4*filled
}

func (t *table) bestKey(usual string) (key string, best int) {
	for i, field := range t.fields {
		if !isKeyLike(field) && field != usual && i > 0 {
			continue
		}
		values, score := t.names(field), 0
		switch identifiers := share(values, isIdentifier) >= 0.9; {
		case values == nil:
		case field == usual && identifiers:
			score = asUsual
		case identifiers && isKeyLike(field):
			score = byNameAndValues
		case field == usual && !isNameLike(field), slices.Equal(words(field), []string{"id"}):
			score = byName
		case field == usual, i == 0 && (identifiers || isKeyLike(field) && len(t.fields) > 2):
			score = byPosition
		}
		if score > best {
			key, best = field, score
		}
	}
	return key, best
}

// takeCommentAsKey adopts a column whose heading starts with #, if that is named
// as a key is or, in a table with no other key, is the first such column.
func (t *table) takeCommentAsKey(needed bool) bool {
	for i, heading := range t.in.Comments {
		if !isKeyLike(heading) && (!needed || i > 0 || slices.Contains([]string{"note", "comment", "remark", "desc", "description", "memo"}, singular(lastWord(heading)))) {
			continue
		}
		r := t.try(func(o *source.Options) { o.Key = heading })
		if (&table{rows: r.rows}).names(heading) != nil && len(r.rows) >= len(t.rows) && t.adopt(r) {
			t.key = heading
			return true
		}
	}
	return false
}

// countingWords end the names of the numbers that tell records apart, as a price or a count does not.
var countingWords = []string{
	"id", "key", "level", "lv", "lvl", "tier", "rank", "grade", "star", "stage", "step", "wave", "round", "floor",
	"chapter", "day", "slot", "index", "no", "number", "order", "variant", "version", "rarity", "quality", "type",
}

// compositeKey returns two or three fields that name the rows together, or nil.
func (t *table) compositeKey() []string {
	const mostTried = 6
	var parts []string
	for _, field := range t.fields {
		if len(parts) == mostTried {
			break
		}
		values, filled := t.column(field)
		if filled < len(t.rows) || len(values) == filled || share(values, func(s string) bool { return strings.Contains(s, source.KeySeparator) }) > 0 {
			continue
		}
		if slices.Contains(countingWords, lastWord(field)) || share(values, isIdentifier) == 1 || len(parts) == 0 && isNameLike(field) && field == t.firstField() {
			parts = append(parts, field)
		}
	}
	var pairs, triples [][]string
	for last := range parts {
		for second := range last {
			pairs = append(pairs, []string{parts[second], parts[last]})
			for first := range second {
				triples = append(triples, []string{parts[first], parts[second], parts[last]})
			}
		}
	}
	for _, key := range append(pairs, triples...) {
		if t.differIn(key) {
			return key
		}
	}
	return nil
}

// differIn reports whether no two rows agree in all the fields.
func (t *table) differIn(fields []string) bool {
	seen := make(map[[3]string]bool, len(t.rows))
	for _, row := range t.rows {
		var parts [3]string
		for i, field := range fields {
			parts[i] = strhash.Fold(text(row.Fields[field]))
		}
		if seen[parts] {
			return false
		}
		seen[parts] = true
	}
	return true
}
