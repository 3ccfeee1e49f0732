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
	"min":   extreme(-1, nil),
	"max":   extreme(1, nil),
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
	"split":      {2, func(f *frame, a []any) any { return value.ListOf(strings.Split(f.text(a[0]), f.text(a[1]))) }},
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
	"first":  {1, func(f *frame, a []any) any { return f.member(f.list(a[0]), int64(0)) }},
	"last":   {1, func(f *frame, a []any) any { return f.member(f.list(a[0]), int64(-1)) }},
	"keys":   entries(false, (*frame).keys),
	"values": entries(true, (*frame).keys),
}

// entries implements the functions keys and values.
func entries(values bool, keysOf func(f *frame, m any) []any) function {
	return function{1, func(f *frame, a []any) any {
		list := keysOf(f, a[0])
		for i := 0; values && i < len(list); i++ {
			list[i] = f.member(a[0], list[i])
		}
		return list
	}}
}

func rounding(round func(float64) float64) function {
	return function{1, func(f *frame, a []any) any { return f.rounded(a[0], round) }}
}

// extreme implements min and max, of its arguments or of one list. t is their type, or nil.
func extreme(sign int, t *schema.Type) function {
	order := orderOf(t)
	return function{variadic, func(f *frame, args []any) (best any) {
		if len(args) == 1 {
			args = f.list(args[0])
		}
		for _, v := range args {
			if best == nil || v != nil && order(f, v, best)*sign > 0 {
				best = v
			}
		}
		return best
	}}
}

func (f *frame) keys(m any) []any {
	return value.ListOf(slices.Sorted(maps.Keys(expect[map[string]any](f, m, "a map"))))
}

// numberKeys is keys for a map whose keys are declared as integers.
func (f *frame) numberKeys(m any) []any {
	keys := f.keys(m)
	for i, key := range keys {
		keys[i] = f.number(key)
	}
	slices.SortFunc(keys, f.order)
	return keys
}

// typed returns the typing of a function's result, and what the function is for arguments of these types.
func (c *compiler) typed(name string, fn function, args []operand) (function, typing) {
	if len(args) == 0 {
		return fn, typing{}
	}
	switch first := args[0]; name {
	case "first", "last":
		return fn, first.derived(first.elem().typ)
	case "keys", "values":
		if key := first.key(); key.is(schema.Int) || key.is(schema.Uint) {
			fn = entries(name == "values", (*frame).numberKeys)
		}
		if name == "keys" {
			return fn, listOf(first.key())
		}
		return fn, listOf(first.elem())
	case "min", "max":
		each := make([]*operand, len(args))
		for i := range args {
			each[i] = &args[i]
		}
		t := c.temporal(each...)
		if elem := first.elem().typ; len(args) == 1 && (isTime(elem) || isDuration(elem)) {
			t = elem
		}
		return extreme(map[string]int{"min": -1, "max": 1}[name], t), typing{typ: t}
	case "abs":
		if isDuration(first.typ) {
			return function{1, func(f *frame, a []any) any { return value.FormatDuration(f.duration(a[0]).Abs()) }}, first.typing
		}
	}
	return fn, typing{}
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
	"sum": total(int64(0), (*frame).arithmetic),
}

func total(zero any, arithmetic func(f *frame, op string, a, b any) any) fold {
	return func(f *frame, _, results []any) any {
		sum := zero
		for _, v := range results {
			if v != nil {
				sum = arithmetic(f, "+", sum, v)
			}
		}
		return sum
	}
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
	operands := c.values(args)
	fn, result := c.typed(name, fn, operands)
	list := gather(operands)
	return operand{typing: result, eval: func(f *frame) any {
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
	return operand{typing: o.typing, eval: func(f *frame) any {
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
	if c.elem = (typing{}); source.is(schema.List) {
		c.elem = source.elem()
	}
	var predicate ast.Node = &ast.PointerNode{}
	if len(args) > 1 {
		predicate = args[1]
	}
	var each operand
	if name == "map" || name == "sum" {
		each = c.value(predicate)
	} else {
		each.eval = c.condition(predicate)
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
			results = append(results, each.eval(f))
		}
		if f.elem, f.index = elem, index; !f.weigh(results) {
			return nil
		}
		return fold(f, list, results)
	}}
	switch {
	case name == "filter":
		o.typing = source.typing
	case name == "map":
		o.typing = listOf(each.typing)
	case name == "sum" && isDuration(each.typ):
		o.typing, fold = each.typing, total("0s", (*frame).addDurations)
	}
	return o
}
