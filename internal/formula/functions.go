package formula

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A function is called with no nil argument: with one, its result is nil.
type function struct {
	arity int // or variadic
	call  func(f *frame, args []any) any
}

const variadic = -1

var functions = map[string]function{
	"abs": {1, func(f *frame, a []any) any {
		if f.order(a[0], int64(0)) < 0 {
			return f.arithmetic("-", int64(0), a[0])
		}
		return a[0]
	}},
	"min":   extreme(-1),
	"max":   extreme(1),
	"round": rounding(math.Round),
	"floor": rounding(math.Floor),
	"ceil":  rounding(math.Ceil),
	"int":   {1, func(f *frame, a []any) any { return f.rounded(f.number(a[0]), math.Trunc) }},
	"float": {1, func(f *frame, a []any) any { return f.arithmetic("*", f.number(a[0]), 1.0) }},
	"string": {1, func(_ *frame, a []any) any {
		if s, ok := a[0].(string); ok {
			return s
		}
		return value.JSON(a[0])
	}},
	"lower":      {1, func(f *frame, a []any) any { return strings.ToLower(f.text(a[0])) }},
	"upper":      {1, func(f *frame, a []any) any { return strings.ToUpper(f.text(a[0])) }},
	"trim":       {1, func(f *frame, a []any) any { return strings.TrimSpace(f.text(a[0])) }},
	"trimPrefix": {2, func(f *frame, a []any) any { return strings.TrimPrefix(f.text(a[0]), f.text(a[1])) }},
	"trimSuffix": {2, func(f *frame, a []any) any { return strings.TrimSuffix(f.text(a[0]), f.text(a[1])) }},
	"split":      {2, func(f *frame, a []any) any { return textList(strings.Split(f.text(a[0]), f.text(a[1]))) }},
	"replace": {3, func(f *frame, a []any) any {
		return f.join(strings.Split(f.text(a[0]), f.text(a[1])), f.text(a[2]))
	}},
	"join": {2, func(f *frame, a []any) any {
		var parts []string
		for _, elem := range f.list(a[0]) {
			parts = append(parts, f.text(elem))
		}
		return f.join(parts, f.text(a[1]))
	}},
	"first": {1, func(f *frame, a []any) any { return f.member(f.list(a[0]), int64(0)) }},
	"last":  {1, func(f *frame, a []any) any { return f.member(f.list(a[0]), int64(-1)) }},
	"keys":  {1, func(f *frame, a []any) any { return f.keys(a[0]) }},
	"values": {1, func(f *frame, a []any) any {
		list := f.keys(a[0])
		for i, key := range list {
			list[i] = f.member(a[0], key)
		}
		return list
	}},
}

func rounding(round func(float64) float64) function {
	return function{1, func(f *frame, a []any) any { return f.rounded(a[0], round) }}
}

// extreme is min or max, of its arguments or of one list.
func extreme(sign int) function {
	return function{variadic, func(f *frame, args []any) (best any) {
		if len(args) == 1 {
			args = f.list(args[0])
		}
		for _, v := range args {
			if best == nil || v != nil && f.order(v, best)*sign > 0 {
				best = v
			}
		}
		return best
	}}
}

func (f *frame) keys(m any) []any {
	return textList(slices.Sorted(maps.Keys(expect[map[string]any](f, m, "a map"))))
}

func (f *frame) join(parts []string, sep string) any {
	for range parts {
		if !f.weigh(sep) {
			return nil
		}
	}
	return strings.Join(parts, sep)
}

// A fold makes the result of a function such as all(list, predicate) from the
// list and from the predicate's value for each entry.
type fold func(f *frame, list, results []any) any

var folds = map[string]fold{
	"all":   quantifier(func(_, no int) bool { return no == 0 }),
	"any":   quantifier(func(yes, _ int) bool { return yes > 0 }),
	"none":  quantifier(func(yes, _ int) bool { return yes == 0 }),
	"count": func(_ *frame, list, results []any) any { return int64(len(chosen(list, results))) },
	"map":   func(_ *frame, _, results []any) any { return results },
	"filter": func(_ *frame, list, results []any) any {
		return chosen(list, results)
	},
	"sum": func(f *frame, _, results []any) any {
		var sum any = int64(0)
		for _, v := range results {
			if v != nil {
				sum = f.arithmetic("+", sum, v)
			}
		}
		return sum
	},
}

func chosen(list, results []any) []any {
	kept := []any{}
	for i, v := range results {
		if v == true {
			kept = append(kept, list[i])
		}
	}
	return kept
}

// quantifier gives nil if the undecided entries could turn the result.
func quantifier(holds func(yes, no int) bool) fold {
	return func(_ *frame, _, results []any) any {
		var yes, no int
		for _, v := range results {
			switch v {
			case true:
				yes++
			case false:
				no++
			}
		}
		if result := holds(yes, len(results)-yes); result == holds(len(results)-no, no) {
			return result
		}
		return nil
	}
}

func (c *compiler) call(name string, args []ast.Node) operand {
	fn, ok := functions[name]
	switch {
	case folds[name] != nil && len(args) > 0:
		return c.loop(name, args)
	case name == "len" && len(args) == 1:
		return c.length(args[0])
	case name == "len":
		fn.arity = 1
	case !ok:
		known := slices.Concat(slices.Collect(maps.Keys(functions)), slices.Collect(maps.Keys(folds)), []string{"len"})
		return c.failf("unknown function %q%s", name, suggest.Hint(suggest.Nearest(name, known)))
	}
	if fn.arity != variadic && fn.arity != len(args) {
		return c.failf("wrong number of arguments: %s takes %d, not %d", name, fn.arity, len(args))
	}
	list := c.list(args)
	return operand{eval: func(f *frame) any {
		values := f.list(list(f))
		if f.err != nil || slices.Contains(values, nil) {
			return nil
		}
		return fn.call(f, values)
	}}
}

// collection compiles a list to be counted or searched. Outside a rule, an absent one is empty.
func (c *compiler) collection(n ast.Node) operand {
	o, rule := c.value(n), c.rule
	return operand{typ: o.typ, eval: func(f *frame) any {
		if v := o.eval(f); v != nil || rule {
			return v
		}
		return []any{}
	}}
}

func (c *compiler) length(n ast.Node) operand {
	o := c.collection(n)
	return operand{eval: func(f *frame) any {
		switch v := o.eval(f).(type) {
		case nil:
			return nil
		case string:
			f.weigh(v)
			return int64(utf8.RuneCountInString(v))
		case map[string]any:
			return int64(len(v))
		default:
			return int64(len(f.list(v)))
		}
	}}
}

func (c *compiler) loop(name string, args []ast.Node) operand {
	source, outer, before := c.collection(args[0]), c.elem, c.nodes
	if c.elem = nil; source.typ != nil && source.typ.Base == schema.List {
		c.elem = source.typ.Elem
	}
	var predicate ast.Node = &ast.PointerNode{}
	if len(args) > 1 {
		predicate = args[1]
	}
	var each evalFunc
	if name == "map" || name == "sum" {
		each = c.value(predicate).eval
	} else {
		each = c.condition(predicate)
	}
	c.elem = outer
	cost, fold := c.nodes-before, folds[name]
	o := operand{eval: func(f *frame) any {
		v := source.eval(f)
		if v == nil {
			return nil
		}
		list, elem, index := f.list(v), f.elem, f.index
		results := []any{}
		for i := 0; i < len(list) && f.spend(cost); i++ {
			f.elem, f.index = list[i], i
			results = append(results, each(f))
		}
		if f.elem, f.index = elem, index; !f.weigh(results) {
			return nil
		}
		return fold(f, list, results)
	}}
	if name == "filter" {
		o.typ = source.typ
	}
	return o
}
