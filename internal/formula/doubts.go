package formula

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// doubts says of the literals that are compared with a declared field, by their
// positions, why they can never equal it. It has nil for one that can, in some kind.
// By the position of its operator, it also says why a comparison misleads.
type doubts map[int]error

func (d doubts) note(position int, why error) {
	if _, seen := d[position]; d != nil && (!seen || why == nil) {
		d[position] = why
	}
}

// Doubts returns an error for each literal that is compared with an enum and is none of its values, and for each
// comparison that puts an enum's values in another order than the declared one. The expressions share one text
// and differ in their types. A literal passes if it is valid under any of them.
func Doubts(exprs ...*Expr) (errs []error) {
	all := doubts{}
	for _, e := range exprs {
		for position, why := range e.doubts {
			all.note(position, why)
		}
	}
	for _, position := range slices.Sorted(maps.Keys(all)) {
		if all[position] != nil {
			errs = append(errs, all[position])
		}
	}
	return errs
}

// checkEnum refuses a literal in n that an operand, if it is an enum, can never equal.
// If the operand is loose, it only notes a doubt.
func (c *compiler) checkEnum(of typing, n ast.Node) {
	if list, ok := n.(*ast.ArrayNode); ok {
		for _, elem := range list.Nodes {
			c.checkEnum(of, elem)
		}
	} else if of.typ == nil {
		if c.open { // the column may hold anything
			c.doubts.note(n.Location().From, nil)
		}
	} else if why := c.neverEquals(of.typ, n); why != nil && !of.loose {
		c.failf("%w", why)
	} else if !of.foreign {
		c.doubts.note(n.Location().From, why)
	}
}

func (c *compiler) neverEquals(t *schema.Type, n ast.Node) error {
	if t.Base != schema.Enum {
		return nil
	}
	switch n := n.(type) {
	case *ast.StringNode:
		if spelt, _ := spell(t, n.Value); !slices.Contains(t.Values, fmt.Sprint(spelt)) {
			return fmt.Errorf("%q is not a value of %s%s", n.Value, t, suggest.Hint(suggest.Nearest(n.Value, t.Values)))
		}
	case *ast.IntegerNode:
		number := c.ints[n.Location().From]
		if _, ok := t.Choice(fmt.Sprint(number)); !ok && t.Numbers != nil {
			return fmt.Errorf("no value of %s has the number %v", t, number)
		}
	}
	return nil
}

// checkOrder looks at an operator that orders two operands, of which one may be an enum. Those compare
// as text, which misleads where the declared order gives another answer. The first release's rules
// and filters must keep their answers, so that is only a doubt in those that it could run.
// holds, which may be nil, tells the operator's answer for an order.
func (c *compiler) checkOrder(n ast.Node, left, right operand, holds func(order int) bool) {
	enum, other, sign := left, right, 1
	if !enum.is(schema.Enum) {
		enum, other, sign = right, left, -1
	}
	if !enum.is(schema.Enum) {
		return
	}
	why := misordered(enum.typ, other.literal, holds, sign)
	if why != nil && c.rule && (c.named || c.sides != nil || hasSpellings(enum.typ)) {
		c.failf("%w", why)
	} else if why != nil {
		c.doubts.note(n.Location().From, why)
	}
}

// misordered returns why the values of an enum must not be compared as text with a literal, or with nil with one another.
func misordered(t *schema.Type, literal any, holds func(order int) bool, sign int) error {
	const asText = "the values of %s compare as text, and not in their declared order: "
	spelt, _ := spell(t, literal)
	text, isText := literal.(string)
	at := slices.Index(t.Values, fmt.Sprint(spelt))
	if literal == nil || holds == nil || at < 0 {
		if literal == nil && slices.IsSorted(t.Values) {
			return nil
		}
		return fmt.Errorf(asText+"list the values after `in`, or look up a number for each, as in {%q: 1}[field]", t, t.Values[0])
	}
	meant, differs := []any{}, !isText
	for i, v := range t.Values {
		if holds(sign * (i - at)) {
			meant = append(meant, v)
		}
		differs = differs || holds(sign*(i-at)) != holds(sign*strings.Compare(v, text))
	}
	if !differs {
		return nil
	}
	return fmt.Errorf(asText+"for that order write `in %s`", t, value.JSON(meant))
}
