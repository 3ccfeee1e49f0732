package formula

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

func negate(eval evalFunc) evalFunc {
	return func(f *frame) any {
		if b, ok := eval(f).(bool); ok {
			return !b
		}
		return nil
	}
}

func (c *compiler) unary(n *ast.UnaryNode) operand {
	if op := n.Operator; op == "-" || op == "+" {
		return c.arithmetic(op, constant(int64(0)), c.value(n.Node))
	}
	return operand{eval: negate(c.condition(n.Node))}
}

func (c *compiler) binary(n *ast.BinaryNode) operand {
	if op := n.Operator; op == "==" || op == "!=" || op == "in" || op == "contains" && n.Left.String() == "tags" {
		c.noteMentions(n.Left, n.Right)
		c.noteMentions(n.Right, n.Left)
	}
	switch op := n.Operator; op {
	case "&&", "and":
		return operand{eval: join(c.condition(n.Left), c.condition(n.Right), false)}
	case "||", "or":
		return operand{eval: join(c.condition(n.Left), c.condition(n.Right), true)}
	case "==":
		return operand{eval: c.equality(n)}
	case "!=":
		return operand{eval: negate(c.equality(n))}
	case "in":
		return operand{eval: c.membership(n)}
	case "matches":
		return c.matches(n)
	case "<", "<=", ">", ">=":
		left, right := c.value(n.Left), c.value(n.Right)
		order, holds := orderOf(c.temporal(&left, &right)), comparisons[op]
		c.checkOrder(n, left, right, holds)
		return operand{eval: c.test(left, right, func(f *frame, a, b any) bool { return holds(order(f, a, b)) })}
	case "contains", "startsWith", "endsWith":
		left, right := c.value(n.Left), c.value(n.Right)
		if op == "contains" && left.is(schema.List) {
			if !c.rule {
				c.checkEnum(left.elem(), n.Right)
			}
			c.alikeEntries(&right, &left)
		}
		return operand{eval: c.test(left, right, tests[op])}
	case "??":
		return c.fallback(c.value(n.Left), c.value(n.Right))
	case "+", "-", "*", "/", "%", "**", "^":
		return c.arithmetic(op, c.value(n.Left), c.value(n.Right))
	case "..":
		return c.failf(`a range can only follow "in", as in level in 1..10`)
	}
	return c.failf("the operator %s is not supported", n.Operator)
}

func (c *compiler) arithmetic(op string, left, right operand) operand {
	if isTime(left.typ) || isTime(right.typ) || isDuration(left.typ) || isDuration(right.typ) {
		return c.timeArithmetic(op, left, right)
	}
	return operand{eval: func(f *frame) any { return f.arithmetic(op, left.eval(f), right.eval(f)) }}
}

func (c *compiler) fallback(left, right operand) operand {
	sides := []operand{left, right}
	both := c.unify(sides)
	if both.typ == nil || left.typ == nil {
		both, sides[1] = left.typing, c.as(left.typ, right)
		both.foreign = true
	}
	both.loose = left.loose
	return operand{typing: both, eval: func(f *frame) any {
		if v := sides[0].eval(f); v != nil {
			return v
		}
		return sides[1].eval(f)
	}}
}

// temporal gives operands the spelling of a time or a duration among them, and returns that type or nil.
func (c *compiler) temporal(operands ...*operand) (t *schema.Type) {
	for _, o := range operands {
		if isTime(o.typ) || isDuration(o.typ) {
			t = leading(t, o.typ)
		}
	}
	for _, o := range operands {
		*o = c.as(t, *o)
	}
	return t
}

// alikeEntries gives an operand and the entries of a list one spelling.
func (c *compiler) alikeEntries(o, list *operand) {
	if t := leading(o.typ, list.elem().typ); t != nil {
		*o, *list = c.as(t, *o), c.as(&schema.Type{Base: schema.List, Elem: t}, *list)
	}
}

// join is "or" if decisive is true, else "and". A side that is nil leaves the
// result undecided, unless the other side decides it alone.
func join(left, right evalFunc, decisive bool) evalFunc {
	return func(f *frame) any {
		a := left(f)
		if a == decisive {
			return a
		}
		if b := right(f); b == decisive || a != nil {
			return b
		}
		return nil
	}
}

// A testFunc compares two values, neither of them nil.
type testFunc func(f *frame, a, b any) bool

var comparisons = map[string]func(order int) bool{
	"<": func(n int) bool { return n < 0 }, "<=": func(n int) bool { return n <= 0 },
	">": func(n int) bool { return n > 0 }, ">=": func(n int) bool { return n >= 0 },
}

var tests = map[string]testFunc{
	"startsWith": func(f *frame, a, b any) bool { return strings.HasPrefix(f.text(a), f.text(b)) },
	"endsWith":   func(f *frame, a, b any) bool { return strings.HasSuffix(f.text(a), f.text(b)) },
	"contains": func(f *frame, a, b any) bool {
		if _, isList := a.([]any); isList {
			return within(f, b, a)
		}
		return strings.Contains(f.text(a), f.text(b))
	},
}

func (c *compiler) test(left, right operand, test testFunc) evalFunc {
	undecided := c.undecided()
	return func(f *frame) any {
		a, b := left.eval(f), right.eval(f)
		if a == nil || b == nil || !f.weigh(a) || !f.weigh(b) {
			return undecided
		}
		return test(f, a, b)
	}
}

func (c *compiler) equality(n *ast.BinaryNode) evalFunc {
	left, right := c.value(n.Left), c.value(n.Right)
	if isNil(n.Left) || isNil(n.Right) {
		return func(f *frame) any { return left.eval(f) == nil && right.eval(f) == nil }
	}
	c.checkEnum(left.typing, n.Right)
	c.checkEnum(right.typing, n.Left)
	c.alike(&left, &right)
	return c.test(left, right, func(_ *frame, a, b any) bool { return equal(a, b) })
}

func (c *compiler) membership(n *ast.BinaryNode) evalFunc {
	left := c.value(n.Left)
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		low, high := c.value(span.Left), c.value(span.Right)
		order := orderOf(c.temporal(&left, &low, &high))
		c.checkOrder(n, left, operand{}, nil)
		ends := gather([]operand{low, high})
		whole := operand{eval: func(f *frame) any {
			if pair, _ := ends(f).([]any); pair[0] != nil && pair[1] != nil {
				return pair
			}
			return nil
		}}
		return c.test(left, whole, func(f *frame, v, ends any) bool {
			pair := f.list(ends)
			return order(f, v, pair[0]) >= 0 && order(f, v, pair[1]) <= 0
		})
	}
	right := c.value(n.Right)
	if c.checkEnum(left.typing, n.Right); right.is(schema.Map) {
		c.checkEnum(right.key(), n.Left)
		left = c.as(right.typ.Key, left)
	} else {
		c.checkEnum(right.elem(), n.Left)
		c.alikeEntries(&left, &right)
	}
	return c.test(left, right, within)
}

func within(f *frame, v, container any) bool {
	if m, ok := container.(map[string]any); ok {
		return m[f.key(v)] != nil
	}
	return slices.ContainsFunc(f.list(container), func(elem any) bool { return equal(v, elem) })
}

func (c *compiler) matches(n *ast.BinaryNode) operand {
	pattern, ok := n.Right.(*ast.StringNode)
	if !ok {
		return c.failf("matches takes a pattern in quotes")
	}
	re, err := regexp.Compile(pattern.Value)
	if err != nil {
		return c.failf("%w", err)
	}
	return operand{eval: c.test(c.value(n.Left), constant(pattern.Value), func(f *frame, v, _ any) bool {
		return re.MatchString(f.text(v))
	})}
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case nil, bool, string:
		return a == b
	}
	order, ok := compareNumbers(a, b)
	return ok && order == 0
}

// order compares two numbers or two texts.
func (f *frame) order(a, b any) int {
	x, isText := a.(string)
	if y, ok := b.(string); ok && isText {
		return strings.Compare(x, y)
	}
	order, ok := compareNumbers(a, b)
	if !ok {
		f.failf("can't compare %s with %s", value.Describe(a), value.Describe(b))
	}
	return order
}

// member returns a map's or a list's entry, or nil if there is none. A negative index counts from the end.
func (f *frame) member(outer, key any) any {
	if outer == nil || key == nil {
		return nil
	}
	if m, ok := outer.(map[string]any); ok {
		return m[f.key(key)]
	}
	list, isList := outer.([]any)
	i, isIndex := key.(int64)
	if !isList || !isIndex {
		return f.failf("can't look up %s in %s", value.Describe(key), value.Describe(outer))
	}
	if i < 0 {
		i += int64(len(list))
	}
	if i < 0 || i >= int64(len(list)) {
		return nil
	}
	return list[i]
}

// keyText returns the key of a map that text or an integer stands for.
func keyText(v any) (string, bool) {
	if n := toBig(v); n != nil {
		return n.String(), true
	}
	text, ok := v.(string)
	return text, ok
}

func (f *frame) key(v any) string {
	if text, ok := keyText(v); ok {
		return text
	}
	return f.text(v)
}

func expect[T any](f *frame, v any, what string) T {
	t, ok := v.(T)
	if !ok {
		f.failf("expected %s, not %s", what, value.Describe(v))
	}
	return t
}

func (f *frame) text(v any) string { return expect[string](f, v, "text") }
func (f *frame) list(v any) []any  { return expect[[]any](f, v, "a list") }
