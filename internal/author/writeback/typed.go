package writeback

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file writes values whose type says what each of their columns, or each part of their cell, holds.

// A part is one of the values that stand in a row for a record, list or map. It may be absent.
type part struct {
	value any
	typ   *schema.Type
}

// fieldParts returns a part for each of some fields of a record.
func fieldParts(v any, fields []*schema.Field) []part {
	m, _ := v.(map[string]any)
	parts := make([]part, len(fields))
	for i, f := range fields {
		parts[i] = part{at(m, f.Name), f.Type}
	}
	return parts
}

// flatten returns the scalars of a value in the order in which a run of values has them.
// It reports false if a run cannot say the value, as when a nested field is absent.
func flatten(v any, t *schema.Type, keys []string) (parts []part, ok bool) {
	var inner []part
	switch m, _ := v.(map[string]any); {
	case v == nil || v == absent{} || !isTyped(t):
		return nil, false
	case value.IsScalar(v):
		return []part{{v, t}}, true
	case t.Base == schema.Record:
		inner = fieldParts(v, t.For(v).Fields)
	case t.Base == schema.Map:
		for _, key := range keysInPlace(m, strings.Join(keys, "\n"), "\n", "\x00") {
			inner = append(inner, part{key, t.Key}, part{m[key], t.Elem})
		}
	default:
		list, _ := v.([]any)
		for _, e := range list {
			inner = append(inner, part{e, t.Elem})
		}
	}
	for i, p := range inner {
		scalars, ok := flatten(p.value, p.typ, nil)
		if open := p.typ != nil && p.typ.Elem != nil; !ok || open && (i < len(inner)-1 || p.typ.Format != "") {
			return nil, false
		}
		parts = append(parts, scalars...)
	}
	return parts, len(parts) > 0
}

// keysAmong returns the texts of a run that stand where the keys of a map of type t do.
func keysAmong(texts []string, t *schema.Type) (keys []string) {
	for i := 0; t.Base == schema.Map && i < len(texts); i += 1 + max(len(t.Elem.Fields), 1) {
		keys = append(keys, strings.TrimSpace(texts[i]))
	}
	return keys
}

// flagsOf returns the declared names of the flags that a value sets.
func flagsOf(v any, t *schema.Type) (set []string) {
	list, _ := v.([]any)
	if _, one := v.(string); one {
		list = []any{v}
	}
	bits, _ := v.(int64)
	for i, name := range t.Elem.Values {
		isNamed := func(e any) bool {
			declared, _ := t.Elem.Choice(textOf(e))
			return declared == name
		}
		if slices.ContainsFunc(list, isNamed) || t.Elem.Numbers != nil && bits&t.Elem.Numbers[i] != 0 {
			set = append(set, name)
		}
	}
	return set
}

// cellText returns the text for a value in a column, whose cell had old.
func (r *row) cellText(col int, v any, t *schema.Type, old string) string {
	like, separators := r.example(col, v), r.Columns[col].Separators
	if len(separators) > 0 && old != "" {
		like = old
	}
	if r.book != nil {
		like, old = r.sheetHabits(col, v, t, like, old)
	}
	if r.dateOrder = ""; holdsDates(t) && r.opts.DateOrder == "" {
		r.dateOrder = r.orderIn(col)
	}
	switch {
	case v == nil || t == nil:
	case t.Format == schema.Text:
		return r.translated(v)
	case v == "" && r.Marked && t.Base == schema.String:
		return `""`
	case t.Format == schema.Flags && !r.plain && t.Elem.Numbers != nil && old != "" && strings.Trim(old, "0123456789") == "":
		var bits int64
		for _, name := range flagsOf(v, t) {
			bits |= t.Elem.Numbers[slices.Index(t.Elem.Values, name)]
		}
		return value.JSON(bits)
	case !value.IsScalar(v) && !r.plain && !strings.ContainsAny(cmp.Or(like, " ")[:1], "[{("):
		if text, ok := r.joined(v, t, separators, like); ok {
			return text
		} else if len(separators) > 0 {
			return value.JSON(v)
		}
	}
	return r.format(v, t, old, like)
}

// translated writes a text as it is if it has only the source's language, and else as JSON.
func (t *table) translated(v any) string {
	if _, plain := v.(string); plain {
		v = map[string]any{"en": v}
	}
	m, _ := v.(map[string]any)
	if text, _ := m[cmp.Or(t.opts.Lang, "en")].(string); len(m) == 1 && text != "" && !t.plain {
		return text
	}
	return value.JSON(v)
}

// keepPlain returns the value that a document is to have in place of old: now, but with plain
// text for each text that is plain there and still has only the source's language.
func keepPlain(old, now any, t *schema.Type, lang string) any {
	_, isPlain := old.(string)
	oldMembers, _ := old.(map[string]any)
	oldElements, _ := old.([]any)
	switch now := now.(type) {
	case map[string]any:
		if t != nil && t.Format == schema.Text && isPlain && len(now) == 1 && now[lang] != nil {
			return now[lang]
		}
		out := make(map[string]any, len(now))
		for key, v := range now {
			out[key] = keepPlain(oldMembers[key], v, t.For(now).Member(key), lang)
		}
		return out
	case []any:
		out := slices.Clone(now)
		for i := range min(len(now), len(oldElements)) {
			out[i] = keepPlain(oldElements[i], now[i], fieldtype.Elem(t), lang)
		}
		return out
	}
	return now
}

// joined writes a value with the separators that its header declares, or as a flat run if its column has those.
func (t *table) joined(v any, typ *schema.Type, separators []string, like string) (string, bool) {
	if len(separators) == 0 {
		if text, ok := t.separated(v, typ, like); ok && (typ.Base != schema.Map || strings.ContainsAny(like, ":=#|;") || like == "") {
			return text, true
		} else if source.ListSeparator(like) != "," {
			return "", false
		}
		separators = []string{","}
	}
	separator := string([]rune(separators[0] + ";")[0])
	first, _, _ := strings.Cut(like, separator)
	var texts []string
	if list, isList := v.([]any); isList && len(separators) > 1 && len(list) > 0 {
		for _, e := range list {
			text, ok := t.joined(e, typ.Elem, separators[1:], first)
			if texts = append(texts, text); !ok {
				return "", false
			}
		}
		return strings.Join(texts, separator), true
	}
	if typ != nil && typ.Elem != nil && (typ.Base == schema.Map || typ.Elem.Base == schema.Record) && strings.ContainsAny(first, ",:=") && len(separators[0]) == 1 {
		declared := *t
		declared.opts.ListSeparator = separator
		return declared.separated(v, typ, like)
	}
	examples := strings.Split(like, separator)
	parts, ok := flatten(v, cmp.Or(typ, tagsType), keysAmong(examples, cmp.Or(typ, tagsType)))
	for i, p := range parts {
		text := t.format(p.value, p.typ, "", strings.TrimSpace(examples[min(i, len(examples)-1)]))
		texts, ok = append(texts, text), ok && text != "" && !strings.ContainsAny(text, separators[0]+separator)
	}
	return strings.Join(texts, separator), ok
}

// typedField writes a value that has several columns which are not named after its parts. It reports false for any other.
func (r *row) typedField(path value.Path, cols []int, was, now any, t *schema.Type) bool {
	if r.byLanguage(path, cols, was, now, t) {
		return true
	} else if len(cols) == 0 || !isTyped(t) || now == nil || now == (absent{}) {
		return false
	}
	switch first := r.Columns[cols[0]].Path; {
	case len(first) == len(path):
		return len(cols) > 1 && r.spanned(cols, was, now, t)
	case source.IsFlagColumn(t, first[len(path)]):
		r.flagColumns(path, cols, flagsOf(now, t), t)
	case t.Format == schema.Text && value.IsScalar(now):
		r.field(path, cols, was, map[string]any{"en": now}, t)
	case t.Base == schema.Record:
		return r.tagged(path, cols, was, now, t)
	case t.Base == schema.List && t.Elem.Base == schema.Record && first[len(path)].Index < 0 && strings.Trim(first[len(path)].Key, "0123456789") != "":
		r.field(path, cols, firstElement(was), firstElement(now), t.Elem) // the columns have room for one
	default:
		return false
	}
	return true
}

// byLanguage gives each language of a text its own column, unless the table has it as JSON in one. It reports whether it did.
func (r *row) byLanguage(path value.Path, cols []int, was, now any, t *schema.Type) bool {
	own := cmp.Or(r.opts.Lang, language.Default)
	texts, _ := now.(map[string]any)
	if t == nil || t.Format != schema.Text || r.plain || r.op != "" || len(cols) > 1 || len(texts) == count(texts[own] != nil) {
		return false
	}
	for _, col := range cols {
		column := &r.Columns[col]
		if len(column.Path) > len(path) || column.Type != nil || r.hasJSON(col) {
			return false
		}
		column.Path = column.Path.WithKey(own)
	}
	old, _ := was.(map[string]any)
	for _, lang := range value.SortedKeys(old, texts) {
		r.member(path, cols, lang, old, texts, t)
	}
	return true
}

func (t *table) hasJSON(col int) bool {
	has, known := t.withJSON[col]
	if !known {
		if has = source.HasJSON(t.Parsed, col); t.withJSON == nil {
			t.withJSON = map[int]bool{}
		}
		t.withJSON[col] = has
	}
	return has
}

func firstElement(v any) any {
	if list, _ := v.([]any); len(list) > 0 {
		return list[0]
	}
	return absent{}
}

// flagColumns marks the columns of the flags that are set, as the others are marked, and adds those that are missing.
func (r *row) flagColumns(path value.Path, cols []int, set []string, t *schema.Type) {
	marks, missing := map[bool]string{}, slices.Clone(set)
	for _, col := range cols {
		for _, text := range []string{r.example(col, true), r.text(col)} {
			if on, ok := source.FlagMark(text); ok && text != "" {
				marks[on] = text
			}
		}
	}
	marks[true] = cmp.Or(marks[true], r.format(true, t, "", marks[false]))
	blank := true
	for _, col := range cols {
		name, _ := t.Elem.Choice(r.Columns[col].Path[len(path)].Key)
		missing = slices.DeleteFunc(missing, func(other string) bool { return other == name })
		text := r.text(col)
		if on, _ := source.FlagMark(text); on != slices.Contains(set, name) {
			text = marks[!on]
			r.putText(col, text)
		}
		blank = blank && text == ""
	}
	if blank && len(set) == 0 && !r.blankEmptied { // the value would be absent, not empty
		r.putText(cols[0], r.format(false, t, "", marks[true]))
	}
	for _, name := range missing {
		r.putText(r.newColumn(path.WithKey(name), true, t), marks[true])
	}
}

// tagged writes a union, or a record with a column $type or with its fields in order.
func (r *row) tagged(path value.Path, cols []int, was, now any, t *schema.Type) bool {
	tag := -1
	var inOrder, named []int
	for _, col := range cols {
		switch steps := r.Columns[col].Path[len(path):]; {
		case len(steps) == 1 && tag < 0 && source.IsTag(t, steps[0].Key) && (t.Tag != "" || t.Field(steps[0].Key) == nil):
			tag = col
		case len(steps) == 1 && source.IsInOrder(t, steps[0]) && !t.Open:
			inOrder = append(inOrder, col)
		default:
			named = append(named, col)
		}
	}
	old, _ := was.(map[string]any)
	members, isMap := now.(map[string]any)
	if !isMap || t.Tag == "" && tag < 0 && inOrder == nil {
		return false
	}
	chosen := t.For(now)
	fields := chosen.Fields
	if tag >= 0 && t.Tag != "" {
		if fields = fields[1:]; t.For(was) != chosen {
			r.set(tag, at(members, t.Tag), t.Fields[0].Type)
		}
	} else if tag >= 0 && (r.text(tag) == "" || r.text(tag) == "null") && r.Marked {
		r.putText(tag, "{}")
	}
	if inOrder != nil {
		r.inOrder(inOrder, was, now, fields, t.For(was) == chosen)
		return true
	}
	for _, key := range value.SortedKeys(old, members) {
		if key != t.Tag || tag < 0 {
			r.member(path, named, key, old, members, chosen)
		}
	}
	return true
}

// inOrder writes some fields of a record in columns that have them in order. sameFields says that was has them too.
func (r *row) inOrder(cols []int, was, now any, fields []*schema.Field, sameFields bool) {
	typ := &schema.Type{Base: schema.Record, Fields: fields}
	if !sameFields {
		was = absent{}
	}
	members, _ := now.(map[string]any)
	own := maps.Clone(members)
	maps.DeleteFunc(own, func(key string, _ any) bool {
		return !slices.ContainsFunc(fields, func(f *schema.Field) bool { return f.Name == key })
	})
	texts := r.texts(cols)
	isWhole := source.ListSeparator(texts[0]) != "" && !slices.ContainsFunc(texts[1:], func(text string) bool { return text != "" })
	if len(fields) > 1 && len(own) > 0 && (len(fields) > len(cols) || isWhole && sameFields && fields[0].Type.Elem == nil && fields[0].Type.Base != schema.Record && fields[0].Type.Base != schema.String) {
		r.setParts(cols, nil, []part{{own, typ}})
		return
	}
	old, _ := flatten(was, typ, nil)
	if flat, ok := flatten(own, typ, nil); ok && len(fields) < len(flat) && len(flat) <= len(cols) && !slices.ContainsFunc(texts, hasSeparator) {
		r.setParts(cols, old, flat)
		return
	}
	if old = fieldParts(was, fields); !sameFields || len(slices.DeleteFunc(texts, func(text string) bool { return text == "" })) > len(fields) {
		old = nil
	}
	r.setParts(cols, old, fieldParts(now, fields))
}

func hasSeparator(text string) bool { return source.ListSeparator(text) != "" }

func (r *row) texts(cols []int) []string {
	texts := make([]string, len(cols))
	for i, col := range cols {
		texts[i] = r.text(col)
	}
	return texts
}

// spanned writes a record, a map or a list of records in columns that have one name. It reports false for any other value.
func (r *row) spanned(cols []int, was, now any, t *schema.Type) bool {
	switch {
	case t.Base == schema.Record:
		r.inOrder(cols, was, now, t.For(now).Fields, t.For(was) == t.For(now))
		return true
	case t.Format != "" || t.Base != schema.Map && (t.Elem == nil || t.Elem.Base != schema.Record || !r.Columns[cols[1]].Spanned || !r.Marked && t.Elem.Tag == ""):
		return false
	}
	texts := r.texts(cols)
	keys := keysAmong(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), t)
	old, _ := flatten(was, t, keys)
	list, _ := now.([]any)
	if flat, ok := flatten(now, t, keys); ok && len(flat) <= len(cols) && !slices.ContainsFunc(texts, hasSeparator) {
		r.setParts(cols, old, flat)
	} else if len(list) > 0 && len(list) <= len(cols) && !r.plain {
		var parts []part
		for _, e := range list {
			parts = append(parts, part{e, t.Elem})
		}
		r.setParts(cols, nil, parts)
	} else {
		r.setParts(cols, nil, []part{{now, t}})
	}
	return true
}

// setParts writes a part in each column and empties the others. It leaves alone the parts that were there before.
func (r *row) setParts(cols []int, was, now []part) {
	filled := slices.DeleteFunc(slices.Clone(cols), func(col int) bool { return r.text(col) == "" })
	if len(filled) == len(was) && len(was) == len(now) && r.Marked && !r.plain {
		cols = filled // blank cells between them are passed over
	} else if len(filled) > 0 && filled[len(filled)-1] > cols[min(max(len(was), 1), len(cols))-1] {
		was = nil
	}
	for i, col := range cols {
		if i >= len(now) {
			r.set(col, absent{}, nil)
		} else if i >= len(was) || !reflect.DeepEqual(was[i].value, now[i].value) {
			r.set(col, now[i].value, now[i].typ)
		}
	}
}
