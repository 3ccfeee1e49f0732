package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A Sorting orders items by the values of expressions, of which the first that differs decides.
type Sorting []sortBy

type sortBy struct {
	*Expr
	descending bool
}

// CompileSorting reads expressions with commas between them, such as "rarity, -price". A minus before one reverses it.
func (s Scope) CompileSorting(text string) (by Sorting, err error) {
	for _, part := range splitAtCommas(text) {
		part, descending := strings.CutPrefix(strings.TrimSpace(part), "-")
		e, err := s.Compile(part)
		if err != nil {
			return nil, err
		}
		by = append(by, sortBy{e, descending})
	}
	return by, nil
}

// splitAtCommas passes over those in brackets and in quotes.
func splitAtCommas(text string) (parts []string) {
	tokens, _ := lexer.Lex(file.NewSource(text)) // the parser reports a fault
	runes, start, depth := []rune(text), 0, 0
	for _, t := range tokens {
		switch {
		case t.Is(lexer.Bracket, "(", "[", "{"):
			depth++
		case t.Is(lexer.Bracket):
			depth--
		case t.Is(lexer.Operator, ",") && depth == 0:
			parts, start = append(parts, string(runes[start:t.From])), t.To
		}
	}
	return append(parts, string(runes[start:]))
}

// Sort sorts items in place. Those that lack a value come last in either direction, and those that tie keep their order.
func Sort[S Source](items []S, by Sorting) error {
	type row struct {
		item S
		keys []sortKey
		at   int
	}
	rows := make([]row, len(items))
	for i, source := range items {
		it := Of(source)
		rows[i] = row{source, make([]sortKey, len(by)), i}
		for j, e := range by {
			v, err := e.Eval(it)
			if err != nil {
				return fmt.Errorf("item %q: %w", it.Name, err)
			}
			rows[i].keys[j] = sortKeyOf(e.of(it.Kind).typ, v)
		}
	}
	slices.SortFunc(rows, func(a, b row) int {
		for j, e := range by {
			x, y := &a.keys[j], &b.keys[j]
			if order := x.compare(y); order != 0 && e.descending && x.class != absent && y.class != absent {
				return -order
			} else if order != 0 {
				return order
			}
		}
		return a.at - b.at
	})
	for i, r := range rows {
		items[i] = r.item
	}
	return nil
}

// The classes of values, in the order in which they come where one field has several.
const (
	booleans = iota
	numbers
	times
	durations
	choices
	texts
	lists
	records
	absent
)

type sortKey struct {
	class int
	parts []any // numbers, texts or sortKeys, which are alike within a class
}

func sortKeyOf(t *schema.Type, v any) sortKey {
	switch v := v.(type) {
	case nil:
		return sortKey{class: absent}
	case bool:
		return sortKey{booleans, []any{fmt.Sprint(v)}}
	case string:
		return textKey(t, v)
	case []any:
		key := sortKey{class: lists}
		for _, elem := range v {
			key.parts = append(key.parts, sortKeyOf(typing{typ: t}.elem().typ, elem))
		}
		return key
	case map[string]any:
		return sortKey{records, []any{value.JSON(v)}}
	}
	return sortKey{numbers, []any{v}}
}

func textKey(t *schema.Type, text string) sortKey {
	switch {
	case isTime(t):
		at := new(frame).moment(text)
		return sortKey{times, []any{at.Unix(), int64(at.Nanosecond())}}
	case isDuration(t):
		length, _ := time.ParseDuration(text) // it is spelt as stored
		return sortKey{durations, []any{int64(length)}}
	case t != nil && t.Base == schema.Enum:
		return sortKey{choices, []any{int64(slices.Index(t.Values, text)), text}}
	}
	return sortKey{texts, []any{strhash.Fold(text), text}}
}

func (k *sortKey) compare(other *sortKey) int {
	if k.class != other.class {
		return cmp.Compare(k.class, other.class)
	}
	return slices.CompareFunc(k.parts, other.parts, func(a, b any) int {
		switch a := a.(type) {
		case string:
			return strings.Compare(a, b.(string))
		case sortKey:
			return a.compare(new(b.(sortKey)))
		}
		order, _ := compareNumbers(a, b)
		return order
	})
}
