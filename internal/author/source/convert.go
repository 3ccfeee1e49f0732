package source

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A converter makes the values of one input's records.
//
// It changes a value that the file gives with a type only where the schema
// would refuse it as it is, so that valid data comes in exactly as written.
type converter struct {
	*reader
	schema   *schema.Schema
	notation notation
	place    func(line int32, column uint16) Place // of a node
	item     string
	path     value.Path
	// strict makes it an error if a value does not fit its type. Otherwise the commit says so.
	strict bool
	// exact keeps the spelling of a field that an open record does not declare.
	exact  bool
	unreal bool
	// exported says that the value in hand is as an export wrote it, so that no operand needs converting.
	exported bool
	// cells says that the input is a table, whose numbers are neither integers nor floats.
	cells bool
	// keyIsText says that the header of the key column declares it so.
	keyIsText    bool
	shared       *schema.Type   // see agreedFields
	blankKeyHint string         // see hintAtContinues
	partTypes    []*schema.Type // of a composite key
	// underMarks says that the table's header rows start with ##, which lets its cells say more.
	underMarks bool
	// separators are those that a header declares for the current value, and then for those inside it.
	separators []string
	// caseFields, if set, is the record of those fields of a case of the union that follow its tag in other columns.
	caseFields, union *schema.Type
	// orderAround, if set, returns the order of the dates among which a node stands, or "".
	orderAround func(n *parse.Node) DateOrder
	// noted, if set, takes the column of each value, by its path without the first notedFrom steps.
	noted     map[string]int
	notedFrom int

	// Of the current record, in the order of the file.
	tags   []string
	labels []label
	extras
}

func (c *converter) problem(n *parse.Node, format string, args ...any) Problem {
	path := c.path.String()
	if c.op != "" {
		path = commit.OperandPath(c.op, path)
	}
	return Problem{Place: c.place(n.Line, n.Column), Item: c.item, Path: path, Message: fmt.Sprintf(format, args...)}
}

func (c *converter) failf(n *parse.Node, format string, args ...any) {
	c.out.Errors = append(c.out.Errors, c.problem(n, format, args...))
}

func (c *converter) enterKey(key string) { c.path = append(c.path, value.Step{Key: key, Index: -1}) }
func (c *converter) enterIndex(i int)    { c.path = append(c.path, value.Step{Index: i}) }
func (c *converter) leave()              { c.path = c.path[:len(c.path)-1] }

// typeOf returns the type of a record's fields, or nil.
func (c *converter) typeOf(rec *Record) *schema.Type {
	if c.schema == nil {
		return nil
	}
	kind := rec.Kind
	if kind == "" && c.opts.KindOf != nil {
		kind = c.opts.KindOf(rec.Name)
	}
	if kind == "" && (rec.Parent != "" || rec.Template || c.opts.Layer != "") {
		if c.shared == nil {
			c.shared = agreedFields(c.schema)
			c.out.Unsure = c.out.Unsure || c.opts.Layer != "" && !c.cells && slices.ContainsFunc(c.shared.Fields, func(f *schema.Field) bool { return untyped(f.Type) })
		}
		return c.shared
	}
	return c.schema.Kind(kind).Type()
}

// agreedFields returns the fields whose form is the same in every kind that
// has them. It serves a record whose kind is its parent's or its children's.
func agreedFields(s *schema.Schema) *schema.Type {
	t := &schema.Type{Base: schema.Record, Open: true}
	index := map[string]int{}
	for _, k := range append(s.Kinds(), s.Kind("")) {
		if k == nil {
			continue
		}
		for _, f := range k.Fields {
			if i, seen := index[f.Name]; !seen {
				index[f.Name], t.Fields = len(t.Fields), append(t.Fields, f)
			} else if !sameForm(t.Fields[i].Type, f.Type) {
				t.Fields[i] = &schema.Field{Name: f.Name, Type: &schema.Type{Base: schema.Any}}
			}
		}
	}
	return t
}

func sameForm(a, b *schema.Type) bool {
	if a.Base == schema.Record || b.Base == schema.Record {
		return a == b
	}
	return a.Base == b.Base && a.Format == b.Format && (a.Elem == nil || sameForm(a.Elem, b.Elem))
}

// declaredField returns the record's field with that name, or else in another letter case.
func declaredField(t *schema.Type, name string) *schema.Field {
	if t == nil {
		return nil
	}
	if f := t.Field(name); f != nil {
		return f
	}
	var near *schema.Field
	for _, f := range t.Fields {
		if f.Name == name {
			return f
		}
		if near == nil && strings.EqualFold(f.Name, name) {
			near = f
		}
	}
	return near
}

// member returns the name and type of an entry of a record or map.
func (c *converter) member(t *schema.Type, key string) (string, *schema.Type) {
	if t != nil && t.Base == schema.Map {
		return key, t.Elem
	}
	if f := declaredField(t, key); f != nil && (f.Name == key || !c.exact || !t.Open) {
		return f.Name, f.Type
	}
	return key, nil
}

func elemOf(t *schema.Type) *schema.Type {
	if t != nil && t.Base == schema.List {
		return t.Elem
	}
	return nil
}

func untyped(t *schema.Type) bool { return t == nil || t.Base == schema.Any }

// value converts a node to a value of type t, which may be nil.
func (c *converter) value(n *parse.Node, t *schema.Type) any {
	switch {
	case n.Kind == parse.Map && t != nil && t.Tag != "":
		return c.unionOfMap(n.Items(), t)
	case n.Kind == parse.Map && t != nil && t.Format == schema.Flags:
		return c.flagsOfMap(n.Items())
	case n.Kind == parse.Map:
		m := map[string]any{}
		c.entries(m, n.Items(), t)
		return m
	case n.Kind == parse.List:
		return c.list(n, t)
	case n.Kind == parse.Null:
		return nil
	case untyped(t):
		return c.asWritten(n)
	}
	if v, ok := c.typed(n, t); ok {
		return v
	}
	if c.strict {
		c.failf(n, "expected %s, not %s", describeType(t), n.Describe())
	}
	return c.asWritten(n)
}

func describeType(t *schema.Type) string {
	switch t.Base {
	case schema.Int:
		return "a whole number"
	case schema.Float:
		return "a number"
	case schema.Bool:
		return "true or false"
	default:
		return "a " + string(t.Base)
	}
}

func (c *converter) entries(m map[string]any, items []parse.Node, t *schema.Type) {
	for i := range items {
		c.entry(m, &items[i], t)
	}
}

func (c *converter) entry(m map[string]any, n *parse.Node, t *schema.Type) {
	key, t := c.member(t, n.Key)
	c.enterKey(key)
	c.noteCell(n)
	c.put(m, key, c.value(n, t), n)
	c.leave()
}

func (c *converter) put(m map[string]any, key string, v any, at *parse.Node) {
	size := len(m)
	if m[key] = v; len(m) == size {
		c.failf(at, "this is given twice, perhaps in different letter case: remove one")
	}
}

func (c *converter) list(n *parse.Node, t *schema.Type) any {
	items := n.Items()
	if t != nil && t.Base == schema.Map && n.Text == inCell {
		return c.pairs(n, t)
	}
	if t != nil && t.Base == schema.Record && n.Text == inCell {
		return c.positional(n, items, t)
	}
	elem := elemOf(t)
	if untyped(elem) {
		elem = c.commonType(items)
	}
	list := make([]any, len(items))
	for i := range items {
		c.enterIndex(i)
		list[i] = c.value(&items[i], elem)
		c.leave()
	}
	return list
}

// commonType gives one type to a list of texts from a cell, as a column has one.
func (c *converter) commonType(items []parse.Node) *schema.Type {
	var s survey
	for i := range items {
		if items[i].Kind != parse.Plain {
			return nil
		}
		no := c.notation
		s.add(parse.Cell{Text: items[i].Text}, &no, false)
	}
	return s.typ()
}

// asWritten returns a scalar that nothing declares a type for.
func (c *converter) asWritten(n *parse.Node) any {
	if n.Kind == parse.Plain {
		if isTrueOrFalse(n.Text) {
			yes, _ := boolWord(n.Text)
			return yes
		}
		if number := c.notation.choose(n.Text, readNumeral(n.Text)); number != "" && !isCode(number) {
			v, _ := numberValue(number)
			return v
		}
	}
	v, err := n.Scalar()
	if err != nil {
		c.failf(n, "%v", err)
		return nil
	}
	return v
}

func (c *converter) typed(n *parse.Node, t *schema.Type) (any, bool) {
	switch {
	case t.Format == "":
	case t.Format == schema.Date || t.Format == schema.DateTime:
		return c.date(n, t), true
	case t.Format == schema.Text:
		return c.translated(n, t), true
	case t.Format == schema.Flags && t.Elem.Numbers != nil && allDigits(n.Text):
		return numberValue(n.Text) // their bits
	}
	switch t.Base {
	case schema.String:
		if c.underMarks && n.Text == `""` {
			return "", true
		}
		return n.Text, true
	case schema.Bool:
		return boolWord(strings.TrimSpace(n.Text))
	case schema.Int, schema.Uint, schema.Float:
		return c.number(n, t.Base == schema.Float)
	case schema.Enum:
		return n.Text, n.Kind == parse.Plain || n.Kind == parse.Number && isFloat(n.Text)
	case schema.Ref:
		if c.unreal && n.Text == "None" {
			return nil, true
		}
		// Only digits can be a numeric id, and anything else is a name.
		return n.Text, !allDigits(n.Text) || isCode(n.Text)
	default:
		return c.compound(n, t)
	}
}

// translated reads text in the source's language, or a cell that has JSON with several.
func (c *converter) translated(n *parse.Node, t *schema.Type) any {
	if c.cells && !c.exact && strings.HasPrefix(n.Text, "{") {
		if inner, err := jsonInCell(n); err == nil {
			return c.exactValue(&inner, t)
		}
	}
	return map[string]any{c.opts.lang(): c.value(n, t.Elem)}
}

func (c *converter) number(n *parse.Node, float bool) (any, bool) {
	if n.Kind == parse.Number && !c.strict && (!c.cells || c.exact) {
		return nil, false
	}
	if plain, ok := c.notation.plainNumber(n.Text); ok && float {
		return plain.float(), true
	} else if ok && plain.decimals == 0 {
		return plain.int(), true
	}
	text, percent := strings.TrimSpace(n.Text), false
	if float {
		text, percent = strings.CutSuffix(text, "%")
	} else if hex, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		if u, err := strconv.ParseUint(hex, 16, 64); err == nil {
			text = strconv.FormatUint(u, 10)
		}
	}
	number := text
	if n.Kind != parse.Number {
		both := readNumeral(strings.TrimSpace(text))
		if number = c.notation.choose(text, both); number == "" && both.valid() {
			c.unclearNumber(n, both)
			return nil, true
		}
	}
	if percent && !strings.ContainsAny(number, "eE") {
		number += "e-2"
	}
	v, ok := numberValue(number)
	if !ok {
		return nil, false
	}
	if float {
		return c.float(n, v), true
	}
	if f, isFloat := v.(float64); isFloat {
		const exact = 1 << 53
		return int64(f), f > -exact && f < exact && f == float64(int64(f))
	}
	return v, true
}

func (c *converter) float(n *parse.Node, v any) any {
	var f float64
	switch v := v.(type) {
	case float64:
		return v
	case int64:
		if f = float64(v); f < 1<<63 && int64(f) == v {
			return f
		}
	case uint64:
		if f = float64(v); f < 1<<64 && uint64(f) == v {
			return f
		}
	}
	c.failf(n, "%s has more digits than a number with a fraction keeps: round it, or keep fractions out of this column", n.Text)
	return f
}

func (c *converter) unclearNumber(n *parse.Node, both numeral) {
	mark, text := c.opts.setting("decimal"), parse.Quote(n.Text)
	switch {
	case c.notation.declared != "":
		c.failf(n, "%s is not a number with %q as the decimal mark, which %s declares", text, c.notation.declared, mark)
	case both.point != "" && both.comma != "":
		c.failf(n, `%s may mean %s or %s: declare the decimal mark with %s "." or ","`, text, both.point, both.comma, mark)
	default:
		c.failf(n, `%s may be the number %s, or a list: declare the decimal mark with %s, or the column's type in its header, as in "name:list" or "name:string"`,
			text, both.point+both.comma, mark)
	}
}
