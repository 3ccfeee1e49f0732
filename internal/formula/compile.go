package formula

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// The limits of an expression. The parser shares the middle of a < b < c
// between two nodes, so a short text can stand for very many.
const (
	maxText  = 64 << 10
	maxNodes = 20_000
)

// A compiler turns a syntax tree into nested functions.
type compiler struct {
	rule      bool           // comparisons with nil are undecided, not false
	names     []string       // of the fields
	fields    *schema.Type   // nil without a schema
	schema    *schema.Schema // nil if references cannot be followed
	elem      typing         // of "#"
	inputs    commit.Inputs
	named     bool        // the map of all fields cannot be read whole
	ints      map[int]any // integer literals, by position
	shown     []operand   // the fields read
	open      bool        // every variable is a field, and joins names
	doubts    doubts
	mentioned []Mention
	typeOf    func(field string) *schema.Type // see [CompileOpen]
	texts     []string                        // the literals that are text
	sides     *sides                          // set for a release rule
	root      ast.Node
	nodes     int
	err       error
}

type operand struct {
	eval evalFunc
	typing
	literal any    // its value, if that is written out
	null    bool   // it is the literal nil
	path    string // set if it is a field, or a fixed part of one
	top     bool   // it is the map of all fields
	side    string // in a release rule it is the item "old" or "new", or with top its fields
}

func constant(v any) operand {
	return operand{eval: func(*frame) any { return v }, literal: v, null: v == nil}
}

func (c *compiler) failf(format string, args ...any) operand {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	return constant(nil)
}

func (c *compiler) compile(text string) (operand, error) {
	if strings.TrimSpace(text) == "" {
		return operand{}, errors.New("the expression is empty")
	}
	if len(text) > maxText {
		return operand{}, fmt.Errorf("the expression is longer than %d bytes", maxText)
	}
	// The empty configuration lifts the parser's own limit on nodes; maxText bounds its work.
	tree, err := parser.ParseWithConfig(c.liftIntegers(text), &conf.Config{})
	if err != nil {
		return operand{}, syntaxError(err)
	}
	c.root = tree.Node
	o := c.value(tree.Node)
	return o, c.err
}

func syntaxError(err error) error {
	var at *file.Error
	if !errors.As(err, &at) {
		return err
	}
	message := at.Message
	switch {
	case strings.Contains(message, `Operator("=")`):
		message = `"=" does not compare: write "=="`
	case strings.Contains(message, "nesting depth"):
		message = "the expression is nested deeper than the limit of 10,000 levels: simplify it"
	case strings.HasSuffix(message, "token EOF"):
		return errors.New("the expression ends too early")
	}
	return fmt.Errorf("at character %d: %s", at.From+1, message)
}

// liftIntegers reads the integer literals and blanks them to 0, since the
// parser refuses those beyond the platform's int.
func (c *compiler) liftIntegers(text string) string {
	tokens, _ := lexer.Lex(file.NewSource(text)) // the parser reports a fault
	runes := []rune(text)
	c.ints = map[int]any{}
	for _, t := range tokens {
		if t.Kind != lexer.Number {
			continue
		}
		digits, base := strings.ReplaceAll(t.Value, "_", ""), 0
		if strings.Trim(digits, "0123456789") == "" {
			base = 10 // a leading zero is not octal
		}
		if n, ok := new(big.Int).SetString(digits, base); ok {
			if c.ints[t.From] = fromBig(n); c.ints[t.From] == nil {
				c.failf("the number %.40s does not fit 64 bits", t.Value)
			}
			copy(runes[t.From:t.To], []rune("0"+strings.Repeat(" ", t.To-t.From)))
		}
	}
	return string(runes)
}

// value compiles a node whose result is used whole, and notes it if it is a field.
func (c *compiler) value(n ast.Node) operand {
	o := c.node(n)
	if c.open {
		o.typ = inAnyCase(o.typ)
	}
	if o.side != "" {
		return c.failf(`name a field of %s, as in %[1]s.price or %[1]s["max stack"]`, o.side)
	}
	if o.top && c.named {
		return c.failf(`name the field in quotes, as in fields["max stack"]`)
	}
	if o.path != "" && !slices.ContainsFunc(c.shown, func(s operand) bool { return s.path == o.path }) {
		c.shown = append(c.shown, o)
	}
	return o
}

func (c *compiler) node(n ast.Node) operand {
	if c.nodes++; c.nodes > maxNodes || c.err != nil {
		return c.failf("the expression has more than %d parts", maxNodes)
	}
	switch n := n.(type) {
	case *ast.NilNode:
		return constant(nil)
	case *ast.BoolNode:
		return constant(n.Value)
	case *ast.IntegerNode:
		return constant(c.ints[n.Location().From])
	case *ast.FloatNode:
		return constant(n.Value)
	case *ast.StringNode:
		c.texts = append(c.texts, n.Value)
		return constant(strings.ToValidUTF8(n.Value, "\uFFFD"))
	case *ast.IdentifierNode:
		return c.variable(n.Value)
	case *ast.PointerNode:
		return c.pointer(n.Name)
	case *ast.ChainNode:
		return c.node(n.Node)
	case *ast.PredicateNode:
		return c.node(n.Node)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.ArrayNode:
		return c.array(n.Nodes)
	case *ast.MapNode:
		return c.record(n)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments)
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.call(name.Value, n.Arguments)
		}
	}
	return c.failf("let, slices, bytes, methods and several expressions in a row are not supported")
}

func isNil(n ast.Node) bool {
	id, ok := n.(*ast.IdentifierNode)
	_, literal := n.(*ast.NilNode)
	return literal || ok && id.Value == "null"
}

func (c *compiler) variable(name string) operand {
	if c.sides != nil {
		return c.sideVariable(name)
	}
	if header := headers[name]; header != nil && !c.rule && !c.open {
		return operand{eval: header}
	}
	switch name {
	case "null":
		return constant(nil)
	case "fields":
		return operand{eval: func(f *frame) any { return f.item.Fields }, top: true}
	}
	return c.field(name)
}

func (c *compiler) field(name string) operand {
	if c.open && !slices.Contains(c.names, name) {
		c.names = append(c.names, name)
	}
	if !slices.Contains(c.names, name) {
		known := c.names
		if !c.rule {
			known = slices.AppendSeq(slices.Clip(known), maps.Keys(headers))
		}
		if near := suggest.Nearest(name, known); near != "" && near != name {
			return c.failf("unknown field %q%s", name, suggest.Hint(near))
		}
		return c.failf("unknown field %q: if it is text, put it in quotes", name)
	}
	o := operand{eval: func(f *frame) any { return f.item.Fields[name] }, path: value.JoinKey("", name)}
	if field := c.fields.Field(name); field != nil {
		o.typing = typing{typ: field.Type, loose: !c.rule}
	} else if c.open {
		o = c.openField(name, o)
	}
	if !slices.Contains(c.inputs.Own, name) {
		c.inputs.Own = append(c.inputs.Own, name)
	}
	return o
}

func (c *compiler) pointer(name string) operand {
	switch name {
	case "":
		return operand{eval: func(f *frame) any { return f.elem }, typing: c.elem}
	case "index":
		return operand{eval: func(f *frame) any { return int64(f.index) }}
	}
	return c.failf("unknown variable #%s: the entry is #, its field #.%[1]s and its position #index", name)
}

func (c *compiler) member(n *ast.MemberNode) operand {
	key, isKey := n.Property.(*ast.StringNode)
	compile := c.value
	if isKey {
		compile = c.node
	}
	outer := compile(n.Node)
	if isKey && outer.side != "" {
		return c.sideMember(outer, key.Value)
	}
	if isKey && outer.top {
		return c.field(key.Value)
	}
	if isKey && outer.is(schema.Ref) && c.schema != nil {
		return c.follow(outer, key.Value)
	}
	c.checkEnum(outer.key(), n.Property)
	inner := c.as(outer.key().typ, c.value(n.Property))
	o := operand{eval: func(f *frame) any { return f.member(outer.eval(f), inner.eval(f)) }}
	if isKey && outer.path != "" {
		o.path = value.JoinKey(outer.path, key.Value)
	}
	if c.open && isKey && outer.is(schema.List) { // a row has one entry of a continued list
		outer.typing = outer.elem()
	}
	switch t := outer.typ; {
	case t == nil || t.Base == schema.Any:
	case t.Base == schema.Map || !isKey:
		o.typing = outer.elem()
		o.foreign = o.foreign || c.open && isKey // a table's column may hold the keys
	case t.Field(key.Value) != nil:
		o.typing = outer.with(t.Field(key.Value).Type)
		// A case that is open may hold anything under a name that another declares.
		o.foreign = o.foreign || slices.ContainsFunc(t.Cases, func(c *schema.Type) bool { return c.Open && c.Field(key.Value) == nil })
	case outer.loose:
	case t.Base != schema.Record:
		return c.failf("a value of type %s has no field %q", t, key.Value)
	case !t.Open:
		near := suggest.Nearest(key.Value, declared(t))
		return c.failf("unknown field %q%s", value.JoinKey(outer.path, key.Value), suggest.Hint(near))
	}
	return o
}

func (c *compiler) conditional(n *ast.ConditionalNode) operand {
	cond, branches := c.condition(n.Cond), c.values([]ast.Node{n.Exp1, n.Exp2})
	return operand{typing: c.unify(branches), eval: func(f *frame) any {
		switch cond(f) {
		case true:
			return branches[0].eval(f)
		case false:
			return branches[1].eval(f)
		}
		return nil
	}}
}

// condition compiles a node that must be true or false, or in a rule nil.
func (c *compiler) condition(n ast.Node) evalFunc {
	o, undecided := c.value(n), c.undecided()
	return func(f *frame) any {
		if v := f.truth(o.eval(f)); v != nil {
			return v
		}
		return undecided
	}
}

// undecided is the result of a test on an absent value.
func (c *compiler) undecided() any {
	if c.rule {
		return nil
	}
	return false
}

func (c *compiler) values(nodes []ast.Node) []operand {
	operands := make([]operand, len(nodes))
	for i, n := range nodes {
		operands[i] = c.value(n)
	}
	return operands
}

// gather evaluates operands into a new list.
func gather(elems []operand) evalFunc {
	return func(f *frame) any {
		list := make([]any, len(elems))
		for i := range elems {
			list[i] = elems[i].eval(f)
		}
		f.weigh(list)
		return list
	}
}

func (c *compiler) array(nodes []ast.Node) operand {
	elems := c.values(nodes)
	o := operand{typing: listOf(c.unify(elems)), eval: gather(elems)}
	if !slices.ContainsFunc(elems, func(elem operand) bool { return elem.literal == nil }) {
		o.literal, _ = frame{}.run(o.eval)
	}
	return o
}

func (c *compiler) record(n *ast.MapNode) operand {
	var nodes []ast.Node
	for _, p := range n.Pairs {
		if pair, ok := p.(*ast.PairNode); ok {
			nodes = append(nodes, pair.Key, pair.Value)
		}
	}
	pairs := gather(c.values(nodes))
	return operand{eval: func(f *frame) any {
		flat, _ := pairs(f).([]any)
		m := make(map[string]any, len(flat)/2)
		for pair := range slices.Chunk(flat, 2) {
			key, ok := keyText(pair[0])
			if _, twice := m[key]; !ok || twice {
				return f.failf("%s can't be a key of the map: keys are text, and differ", value.Describe(pair[0]))
			}
			m[key] = pair[1]
		}
		return m
	}}
}
