package editor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// The types that an undeclared value is read with, so that it keeps its shape.
var (
	anyType  = &schema.Type{Base: schema.Any}
	textType = &schema.Type{Base: schema.String}
	listType = &schema.Type{Base: schema.List, Elem: anyType}
	mapType  = &schema.Type{Base: schema.Map, Key: textType, Elem: anyType}
)

func shapeOf(v any) *schema.Type {
	switch v.(type) {
	case string:
		return textType
	case []any:
		return listType
	case map[string]any:
		return mapType
	}
	return anyType
}

// cellText returns a value as the table shows it, which is text that [readCell] reads back.
func (sp speller) cellText(v any, t *schema.Type) string {
	v = sp.shown(v, t)
	exact := value.JSON(v)
	switch shapeOf(v) {
	case textType:
		return v.(string)
	case anyType:
		return exact
	}
	text := briefText(v, t)
	if back, err := readCell(text, t, ""); err != nil || text == "" || value.JSON(sp.shown(back, t)) != exact {
		return exact
	}
	return text
}

// briefText writes a value to be read at a glance, as in "item: coal, count: 2 | item: tin".
// In a map, a key that is true stands alone.
func briefText(v any, t *schema.Type) string {
	if t == nil || t.Base == schema.Any {
		t = shapeOf(v)
	}
	var parts []string
	separator := ", "
	switch v := v.(type) {
	case string:
		return v
	case []any:
		for _, elem := range v {
			if shape := shapeOf(elem); shape == mapType || shape == listType {
				separator = " | "
			}
			parts = append(parts, briefText(elem, t.Elem))
		}
	case map[string]any:
		for _, key := range keysInOrder(v, t.For(v)) {
			if v[key] == true && t.Base == schema.Map {
				parts = append(parts, key)
			} else {
				parts = append(parts, key+": "+briefText(v[key], nil))
			}
		}
	default:
		return value.JSON(v)
	}
	return strings.Join(parts, separator)
}

// keysInOrder returns a record's keys as they are declared, and then the others by name or number.
func keysInOrder(m map[string]any, t *schema.Type) []string {
	var keys []string
	for _, f := range t.Fields {
		if _, has := m[f.Name]; has {
			keys = append(keys, f.Name)
		}
	}
	others := slices.Sorted(maps.Keys(m))
	if fieldtype.IsInteger(t.Key) {
		number := func(key string) float64 {
			n, _ := strconv.ParseFloat(key, 64)
			return n
		}
		slices.SortStableFunc(others, func(a, b string) int { return cmp.Compare(number(a), number(b)) })
	}
	for _, key := range others {
		if t.Fields == nil || t.Field(key) == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// readCell reads text as a source reads a cell, and also as [briefText] writes it.
// separator is the source's own between the entries of a list, or "".
func readCell(text string, t *schema.Type, separator string) (any, error) {
	if t.Base == schema.String && t.Format == "" {
		return text, nil
	}
	if text = strings.TrimSpace(text); t.Base == schema.String {
		return text, nil
	}
	if t.Base == schema.Any && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")) {
		t = listType // which takes any JSON, and refuses a slip in it
	}
	if t.Base == schema.Map && (t.Elem.Base == schema.Bool || t.Elem.Base == schema.Any) {
		text = spellOutFlags(text, separator)
	}
	if t.Base == schema.List && separator == "" && isOneRecord(text, t.Elem) {
		separator = "|"
	}
	v, err := source.ReadCell(text, t, separator)
	isNumeric := fieldtype.IsNumber(t)
	if err != nil && isNumeric {
		return nil, fmt.Errorf("%q is not clear as a number: write it as in 1250 or 1.25", text)
	}
	return v, err
}

// isOneRecord reports whether the commas in "item: coal, count: 2" stand between the fields of one record.
func isOneRecord(text string, t *schema.Type) bool {
	seen := map[string]bool{}
	for part := range strings.SplitSeq(text, ",") {
		key, _, _ := strings.Cut(part, ":")
		if key = strings.TrimSpace(key); t.Base != schema.Record || t.Field(key) == nil || seen[key] {
			return false
		}
		seen[key] = true
	}
	return source.ListSeparator(text) == ","
}

// spellOutFlags turns "Mage, Monk: false" into "Mage: true, Monk: false".
func spellOutFlags(text, separator string) string {
	if strings.ContainsAny(text, "{[(") {
		return text
	}
	if separator == "" {
		separator = source.ListSeparator(text)
	}
	entries := []string{text}
	if separator != "" {
		entries = strings.Split(text, separator)
	}
	for i, entry := range entries {
		if strings.TrimSpace(entry) != "" && !strings.ContainsAny(entry, "=:,#") {
			entries[i] += ": true"
		}
	}
	return strings.Join(entries, separator)
}
