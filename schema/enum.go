package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Choice returns the declared value of an Enum that text stands for: the value
// itself or another spelling of it, in any letter case, or its fixed number.
func (t *Type) Choice(text string) (declared string, ok bool) {
	if declared, ok = t.spelling[text]; !ok {
		declared, ok = t.spelling[foldCase(text)]
	}
	return declared, ok
}

// setValues makes values those of an enum whose Numbers and Also are set.
func setValues(t *Type, values []string) error {
	if len(values) == 0 {
		return errors.New("an enum needs at least one value")
	}
	t.Values, t.spelling = values, make(map[string]string, 2*len(values))
	for _, v := range values {
		for _, text := range append([]string{v}, t.Also[v]...) {
			if text == "" {
				return errors.New("an enum's value can't be empty")
			}
			if first, ok := t.spelling[foldCase(text)]; ok {
				return fmt.Errorf("%q and %q are one value, as letter case is ignored: keep one", first, text)
			}
			t.spelling[text], t.spelling[foldCase(text)] = v, v
		}
	}
	for i, n := range t.Numbers {
		digits := strconv.FormatInt(n, 10)
		if other, taken := t.spelling[digits]; taken && other != values[i] {
			return fmt.Errorf("%d stands for both %s and %s: give one of them another number", n, other, values[i])
		}
		t.spelling[digits] = values[i]
	}
	return nil
}

// A numbering gathers the values of an enum that may have numbers and other spellings.
type numbering struct {
	*parser
	values  []string
	numbers []int64
	also    map[string][]string
	fixed   bool // some number is given
}

// add notes a value. One with no number has that after the one before, as in C.
func (n *numbering) add(at place, name string, number, also any) {
	var next int64
	if len(n.numbers) > 0 {
		next = n.numbers[len(n.numbers)-1] + 1
	}
	text := strconv.FormatInt(next, 10)
	if number != nil {
		text, n.fixed = n.text(at, number), true
	}
	next, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		n.failf(at, "expected a whole number of at most 32 bits, not %q", text)
	}
	if _, isList := also.([]any); !isList && also != nil {
		also = []any{also}
	}
	if spellings := n.texts(at, also); len(spellings) > 0 {
		if n.also == nil {
			n.also = map[string][]string{}
		}
		n.also[name] = spellings
	}
	n.values, n.numbers = append(n.values, name), append(n.numbers, next)
}

func (n *numbering) set(t *Type) error {
	if t.Also = n.also; n.fixed {
		t.Numbers = n.numbers
	}
	return setValues(t, n.values)
}

// enum reads a named enum, which is a list of values or a map of them.
func (p *parser) enum(at place, node any, t *Type) {
	n, before := numbering{parser: p}, len(p.faults)
	if _, isMap := node.(object); !isMap {
		n.values, node = p.texts(at, node), nil
	}
	for _, m := range p.members(at, node) {
		if _, hasKeys := m.value.(object); !hasKeys {
			m.value = object{{"value", m.value}}
		}
		keys := p.keyed(at.in(m.key), m.value, "value", "also")
		n.add(at.in(m.key), m.key, keys["value"], keys["also"])
	}
	if err := n.set(t); err != nil && len(p.faults) == before {
		p.fail(at, err)
	}
	if t.Numbers != nil || t.Also != nil {
		p.version = 2
	}
}

// enumDocument returns a named enum's declaration.
func enumDocument(t *Type) any {
	if t.Numbers == nil && t.Also == nil {
		return t.Values
	}
	var o object
	for _, v := range t.Values {
		o = append(o, member{v, choiceDocument(t, v, "")})
	}
	return o
}

// choiceDocument returns the number and the other spellings of one value, under keys with a prefix.
func choiceDocument(t *Type, v, prefix string) (o object) {
	if t.Numbers != nil {
		o.add(prefix+"value", t.Numbers[slices.Index(t.Values, v)])
	}
	o.add(prefix+"also", t.Also[v])
	return o
}
