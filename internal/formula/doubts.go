package formula

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/schema"
)

// doubts says of the literals that are compared with a declared field, by their
// positions, why they can never equal it. It has nil for one that can, in some kind.
type doubts map[int]error

func (d doubts) note(position int, why error) {
	if _, seen := d[position]; d != nil && (!seen || why == nil) {
		d[position] = why
	}
}

// Doubts returns an error for each literal that is compared with an enum and is none of its values. The
// expressions share one text and differ in their types. A literal passes if it is valid under any of them.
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
