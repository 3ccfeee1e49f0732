package writeback

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

var (
	unrealText = regexp.MustCompile(`^((?:NSLOCTEXT\(\s*"[^"]*"\s*,\s*"[^"]*"\s*,|INVTEXT\()\s*)"`)
	fraction   = regexp.MustCompile(`^[-+]?\d+([.,])(\d+)%?$`)
)

var unrealEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// format returns the text of a cell for a value of type t, which may be nil.
// old is what the cell had, and like is an example from its column.
func (t *table) format(v any, typ *schema.Type, old, like string) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		if macro := unrealText.FindStringSubmatch(old); macro != nil && !t.plain {
			return macro[1] + `"` + unrealEscapes.Replace(v) + `")`
		}
		return t.spell(v, typ, like)
	case bool:
		if t.plain || !isTyped(typ) && !strings.EqualFold(like, "true") && !strings.EqualFold(like, "false") {
			like = ""
		}
		return patch.Bool(v, like)
	case int64, uint64, float64:
		return t.number(v, typ, old, like)
	}
	if strings.HasPrefix(like, "(") && (!t.plain || !isTyped(typ)) {
		return unreal(v, like)
	}
	if text, ok := t.separated(v, typ, like); ok && !t.plain && !strings.ContainsAny(cmp.Or(like, " ")[:1], "[{") {
		return text
	}
	return value.JSON(v)
}

func (t *table) number(v any, typ *schema.Type, old, like string) string {
	text := value.JSON(v)
	f, isFloat := v.(float64)
	if typ != nil && typ.Base == schema.Float && strings.HasSuffix(like, "%") && !t.plain {
		if percent, err := strconv.ParseFloat(text+"e2", 64); err == nil {
			return t.withMark(strconv.FormatFloat(percent, 'f', -1, 64)) + "%"
		}
	}
	if isFloat && f == math.Trunc(f) && !t.plain && (isTyped(typ) || old != "" && !fraction.MatchString(old)) {
		text = strings.TrimSuffix(text, ".0")
	}
	// A cell such as 2.50 shows how many decimals are usual. With no type, the
	// column is one of fractions only as long as some cell has one.
	if m := fraction.FindStringSubmatch(old); m != nil && !strings.ContainsAny(text, "eE") && (!isTyped(typ) || typ.Base == schema.Float) {
		whole, decimals, _ := strings.Cut(text, ".")
		if strings.HasSuffix(m[2], "0") {
			text = whole + "." + decimals + strings.Repeat("0", max(len(m[2])-len(decimals), 0))
		} else if !isTyped(typ) {
			text = whole + "." + cmp.Or(decimals, "0")
		}
	}
	if t.book != nil && like == "" {
		return text
	}
	return t.withMark(text)
}

// withMark gives a number the table's decimal mark.
func (t *table) withMark(number string) string {
	whole, decimals, ok := strings.Cut(number, ".")
	if !ok {
		return number
	}
	if t.opts.Decimal == "" && t.Parsed.Separator == ';' && len(decimals) == 3 {
		decimals += "0" // 1,250 could be read as a thousand and more
	}
	return whole + t.decimalMark() + decimals
}

// decimalMark returns the declared mark, or else that of the first fraction in a table with semicolons.
func (t *table) decimalMark() string {
	if t.opts.Decimal != "" || t.Parsed.Separator != ';' {
		return cmp.Or(t.opts.Decimal, ".")
	}
	for n := t.End + 1; t.mark == "" && n <= t.Len(); n++ {
		for col := range t.Columns {
			if m := fraction.FindStringSubmatch(t.Table.Row(n).Cell(col)); m != nil && len(m[2]) != 3 && (m[1] == "." || t.mark == "") {
				t.mark = m[1]
			}
		}
	}
	t.mark = cmp.Or(t.mark, ",")
	return t.mark
}

// separated writes a list, map or record with separators, as in "a|b", "fire:10|ice:5" or "iron:3|wood:1".
func (t *table) separated(v any, typ *schema.Type, like string) (string, bool) {
	if !isTyped(typ) {
		return "", false
	}
	separator := cmp.Or(t.opts.ListSeparator, source.ListSeparator(like), "|")
	first, _, _ := strings.Cut(like, separator)
	if typ.Base != schema.Record && typ.Elem != nil && typ.Elem.Base == schema.Record && separator == "," && !strings.ContainsAny(like, ":#") {
		separator, first = "|", like // those commas were inside its one element
	}
	inner, elem := ":", typ.Elem
	if typ.Tag != "" || elem != nil && elem.Tag != "" {
		inner = ","
	}
	if i := strings.IndexAny(first, ":=,#"); i >= 0 && (first[i] != '=' || typ.Base == schema.Map) {
		inner = first[i : i+1]
	}
	if strings.Contains(like, separator+" ") {
		separator += " "
	}
	ok := true
	scalar := func(v any, typ *schema.Type, marks string) string {
		if !value.IsScalar(v) {
			ok = false
			return ""
		}
		text := t.format(v, typ, "", "")
		if typ != nil && typ == elem && (typ.Base == schema.Enum || typ.Format != "") {
			text = t.format(v, typ, "", strings.TrimSpace(first))
		}
		if typ != nil && typ.Format != "" && inner != ":" {
			marks = strings.ReplaceAll(marks, ":", "") // those of a time
		}
		ok = ok && text != "" && text == strings.TrimSpace(text) && source.ListSeparator(text) == "" && !strings.ContainsAny(text, marks+t.opts.ListSeparator)
		return text
	}
	record := func(m map[string]any, typ *schema.Type, separator string) string {
		var texts []string
		left := len(m)
		for _, f := range typ.For(m).Fields {
			if v, has := m[f.Name]; has {
				texts, left = append(texts, scalar(v, f.Type, ":=#")), left-1
			} else if left > 0 {
				texts = append(texts, "")
			}
		}
		ok = ok && left == 0 && len(m) > 0
		return strings.Join(texts, separator)
	}
	var texts []string
	switch v := v.(type) {
	case []any:
		for _, e := range v {
			if m, isMap := e.(map[string]any); isMap && typ.Elem != nil && typ.Elem.Base == schema.Record {
				texts = append(texts, record(m, typ.Elem, inner))
			} else {
				texts = append(texts, scalar(e, typ.Elem, "[({"))
			}
		}
	case map[string]any:
		if typ.Base == schema.Record {
			inner = cmp.Or(source.ListSeparator(like), inner)
			text := record(v, typ, inner)
			return text, ok
		}
		for _, key := range keysInPlace(v, like, strings.TrimSpace(separator), inner) {
			texts = append(texts, scalar(key, nil, ":=#")+inner+scalar(v[key], typ.Elem, ""))
		}
	}
	return strings.Join(texts, separator), ok && len(texts) > 0
}

// keysInPlace returns the keys of a map in the order of a cell such as "a:1|b:2".
// New keys take the places of those that have gone, so a renamed one stays where it was.
func keysInPlace(m map[string]any, cell, separator, inner string) (keys []string) {
	var old []string
	for entry := range strings.SplitSeq(cell, cmp.Or(separator, " ")) {
		key, _, _ := strings.Cut(entry, inner)
		old = append(old, strings.TrimSpace(key))
	}
	fresh := slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(key string) bool { return slices.Contains(old, key) })
	for i, key := range old {
		if _, stays := m[key]; stays && slices.Index(old, key) == i {
			keys = append(keys, key)
		} else if !stays && len(fresh) > 0 {
			keys, fresh = append(keys, fresh[0]), fresh[1:]
		}
	}
	return append(keys, fresh...)
}

// keysAsIn returns the keys of a map in the order in which a text has them, and then the others.
func keysAsIn(m map[string]any, text string) []string {
	position := func(key string) uint { return uint(strings.Index(text, key)) }
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(cmp.Compare(position(a), position(b)), cmp.Compare(a, b)) })
}

// unreal writes a value as Unreal's DataTables do: (A=1,B="x").
func unreal(v any, like string) string {
	var texts []string
	switch v := v.(type) {
	case string:
		if strings.Contains(like, "="+v+",") || strings.Contains(like, "="+v+")") {
			return v
		}
		return `"` + unrealEscapes.Replace(v) + `"`
	case bool:
		return patch.Bool(v, "True")
	case []any:
		for _, e := range v {
			texts = append(texts, unreal(e, like))
		}
	case map[string]any:
		for _, key := range keysAsIn(v, like) {
			texts = append(texts, key+"="+unreal(v[key], like))
		}
	default:
		return value.JSON(v)
	}
	return "(" + strings.Join(texts, ",") + ")"
}
