package writeback

import (
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// keepEntries returns the new text of a cell of type t, in which the entries that have not changed are spelt as
// in its old text. before and after are its old and new values as we write them, and marks its declared separators.
func keepEntries(old, before, after string, t *schema.Type, marks string) string {
	if !isTyped(t) || t.Format == schema.Text || after == "" || before == "" || strings.ContainsAny(old[:1]+before[:1]+after[:1], "[{(") {
		return after
	}
	separator := source.ListSeparator(before + after)
	if i := strings.IndexFunc(marks, func(r rune) bool { return strings.ContainsRune(before+after, r) }); i >= 0 {
		separator = string([]rune(marks[i:])[0])
	}
	if separator == "" {
		return after
	}
	olds, befores, afters := strings.Split(old, separator), strings.Split(before, separator), strings.Split(after, separator)
	hasWholeEntries := t.Base == schema.List && separator != ","
	if len(olds) != len(befores) || !hasWholeEntries && strings.Count(old, "=") != strings.Count(before, "=") {
		return after // the old text has another form, such as fields by name
	}
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	if t.Format == schema.Flags { // which a cell may have in any order
		befores, same = olds, func(a, b string) bool {
			first, _ := t.Elem.Choice(strings.TrimSpace(a))
			second, known := t.Elem.Choice(strings.TrimSpace(b))
			return known && first == second
		}
	}
	head, tail := commonEnds(befores, afters, same)
	inPlace := len(afters) == len(befores)
	for i, entry := range afters {
		from := i
		switch {
		case i >= len(afters)-tail:
			from += len(befores) - len(afters)
		case i < head || inPlace && same(befores[i], entry):
		case t.Base == schema.Record:
			continue
		default:
			from = slices.IndexFunc(befores, func(b string) bool { return same(b, entry) })
		}
		switch indent := entry[:len(entry)-len(strings.TrimLeft(entry, " "))]; {
		case from == i:
			afters[i] = olds[i]
		case from >= 0:
			afters[i] = indent + strings.TrimSpace(olds[from])
		case inPlace && olds[i] != "":
			afters[i] = keepEntries(olds[i], befores[i], entry, t.Elem, marks)
		}
	}
	return strings.Join(afters, separator)
}

// keepInJSON is keepEntries for a cell whose old and new texts are JSON. was and now are its values.
func keepInJSON(old string, was, now any, after string) string {
	if written, err := value.ParseJSON([]byte(old)); err == nil && !value.IsScalar(now) && after == value.JSON(now) {
		return value.JSON(keepWritten(written, was, now))
	}
	return after
}

// keepWritten returns now, with the texts that have not changed since was as they are written.
func keepWritten(written, was, now any) any {
	switch now := now.(type) {
	case string:
		if _, isText := written.(string); isText && was == now {
			return written
		}
	case map[string]any:
		spelt, _ := written.(map[string]any)
		old, _ := was.(map[string]any)
		kept := make(map[string]any, len(now))
		for key, v := range now {
			kept[key] = keepWritten(spelt[key], old[key], v)
		}
		return kept
	case []any:
		spelt, _ := written.([]any)
		old, _ := was.([]any)
		if len(spelt) != len(old) {
			break
		}
		kept := slices.Clone(now)
		for i, v := range now {
			from := i
			if len(old) != len(now) {
				from = slices.IndexFunc(old, func(e any) bool { return reflect.DeepEqual(e, v) })
			}
			if from >= 0 {
				kept[i] = keepWritten(spelt[from], old[from], v)
			}
		}
		return kept
	}
	return now
}
