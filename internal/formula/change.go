package formula

import (
	"cmp"
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/itemreg/itemreg/internal/formula/change"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

var _ change.Compiler = Rules{}

// The variables of a release rule.
const (
	oldSide = "old"
	newSide = "new"
)

// sides holds what the compiler of a release rule knows about the old and the new item, and what it finds out.
type sides struct {
	old, next  change.Types
	readsNames bool
}

// CompileChange implements [change.Compiler].
func (Rules) CompileChange(text string, old, next change.Types) (change.Rule, error) {
	c := &compiler{rule: true, schema: next.Schema, sides: &sides{old: old, next: next}}
	rule, err := c.compile(text)
	switch {
	case err != nil:
		return change.Rule{}, err
	case len(c.shown) == 0:
		return change.Rule{}, errors.New("it reads nothing of the item: compare a field, as in new.price >= old.price * 0.5")
	case isArithmetic(c.root) || rule.typ != nil && !rule.is(schema.Bool) && !rule.is(schema.Any):
		return change.Rule{}, errors.New("it is not true or false: compare it with something")
	}
	shown := unsided(c.shown)
	comparesRefs := len(c.texts) > 0 && slices.ContainsFunc(shown, func(o operand) bool { return o.typ.HasRefs() })
	return change.Rule{
		Reads: readsOf(c.inputs.Own, shown), Far: c.inputs.Far, NeedsNames: c.sides.readsNames || comparesRefs,
		Check: func(old, next *change.Side) change.Verdict { return judge(rule, shown, old, next) },
	}, nil
}

func isArithmetic(n ast.Node) bool {
	b, ok := n.(*ast.BinaryNode)
	return ok && slices.Contains([]string{"+", "-", "*", "/", "%", "**", "^"}, b.Operator)
}

// unsided returns one operand for each path, without the path's "old." or "new.".
func unsided(shown []operand) (paths []operand) {
	for _, o := range shown {
		o.path = strings.TrimPrefix(o.path[len(oldSide):], ".")
		if !slices.ContainsFunc(paths, func(p operand) bool { return p.path == o.path }) {
			paths = append(paths, o)
		}
	}
	return paths
}

func readsOf(fields []string, shown []operand) (reads []change.Read) {
	for _, field := range fields {
		start := value.JoinKey("", field)
		for _, o := range shown {
			if rest, ok := strings.CutPrefix(strings.TrimPrefix(o.path, "fields."), start); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				reads = append(reads, change.Read{Field: field, Path: start + rest})
			}
		}
	}
	return reads
}

func judge(rule operand, shown []operand, old, next *change.Side) change.Verdict {
	var verdict change.Verdict
	differs := false
	for _, o := range shown {
		before, _ := frame{old: old, next: old}.run(o.eval)
		after, _ := frame{old: next, next: next}.run(o.eval)
		verdict.Values = append(verdict.Values, change.Value{Path: o.path, Old: before, New: after})
		differs = differs || !equal(before, after)
	}
	// What is read through the references in a list has no path, so it is compared as it is read.
	watched := func(side, other *change.Side) *change.Side {
		watcher := *side
		watcher.Follow = func(ref any, field string) any {
			v := side.Follow(ref, field)
			differs = differs || !equal(v, other.Follow(ref, field))
			return v
		}
		return &watcher
	}
	result, err := frame{old: watched(old, next), next: watched(next, old)}.run(func(f *frame) any { return f.truth(rule.eval(f)) })
	if result == true || !differs {
		return change.Verdict{Passed: true}
	}
	verdict.Undecided, verdict.Err = result == nil && err == nil, err
	return verdict
}

func (f *frame) side(old bool) *change.Side {
	if old {
		return f.old
	}
	return f.next
}

// sideVariable compiles a variable of a release rule.
func (c *compiler) sideVariable(name string) operand {
	switch name {
	case "null":
		return constant(nil)
	case oldSide, newSide:
		return operand{eval: constant(nil).eval, side: name}
	}
	return c.failf("%q is of neither release: write old.%[1]s or new.%[1]s, or if it is text, put it in quotes", name)
}

// sideMember compiles old.name or new.name, also with "fields" in between.
func (c *compiler) sideMember(outer operand, name string) operand {
	old, path := outer.side == oldSide, value.JoinKey(outer.side, name)
	header := headers[name]
	switch {
	case name == "fields" && !outer.top:
		outer.top = true
		return outer
	case header != nil && outer.top:
		path = value.JoinKey(outer.side+".fields", name)
	case header != nil:
		c.sides.readsNames = c.sides.readsNames || name == "name" || name == "parent"
		return operand{path: path, eval: func(f *frame) any {
			s := f.side(old)
			return header(&frame{item: Item{Name: s.Name, Kind: s.Kind, Parent: s.Parent, Tags: s.Tags, Labels: s.Labels}})
		}}
	}
	own, other := c.sides.next, c.sides.old
	if old {
		own, other = other, own
	}
	o := operand{path: path, eval: func(f *frame) any { return f.side(old).Fields[name] }}
	if field := cmp.Or(own.Schema.Kind(own.Kind).Field(name), other.Schema.Kind(other.Kind).Field(name)); field != nil {
		o.typing = typing{typ: field.Type, loose: !own.Strict, old: old}
	}
	if !slices.Contains(c.inputs.Own, name) {
		c.inputs.Own = append(c.inputs.Own, name)
	}
	return o
}

// onPaper does decimal arithmetic: it computes with the decimals that finite x and
// y are written as, so that a value right at a rule's limit passes: 100 * 1.15 is
// 115, and not 114.99999999999999. A divisor is not 0.
func onPaper(op string, x, y float64) (float64, bool) {
	a, okA := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
	b, okB := new(big.Rat).SetString(strconv.FormatFloat(y, 'g', -1, 64))
	apply := rationalOperators[op]
	if !okA || !okB || apply == nil {
		return 0, false
	}
	result, _ := apply(a, a, b).Float64()
	return result, true
}

var rationalOperators = map[string]func(z, x, y *big.Rat) *big.Rat{
	"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
}
