package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file reads the operands of relative changes, each by the type of the field that it changes.

// extras are the parts that few records have, of the one in hand.
type extras struct {
	moreParents []string
	changes     map[string]map[string]any
	skipUnfit   bool
	layers      []record.Statement
	op          string // of the operand that is being read, or ""
}

var textsType = &schema.Type{Base: schema.List, Elem: stringType}

func counts(op string) bool { return op == relative.Multiply || op == relative.Add }

// readExtras reads what a record says of unfit changes, and an export's layers.
func (c *converter) readExtras(ro *roles, get getter) {
	if c.skipUnfit = c.opts.SkipUnfit; ro.OnUnfit != "" {
		n := get(ro.OnUnfit)
		switch word := strings.ToLower(c.partText(&n, "skip or error")); word {
		case "skip", "error":
			c.skipUnfit = word == "skip"
		case "":
		default:
			c.failf(&n, "%s is skip or error, not %s%s", onUnfitKey, n.Describe(), c.ifField(onUnfitKey))
		}
	}
	if ro.Layers != "" {
		if n := get(ro.Layers); n.Kind != parse.Null {
			c.readLayers(&n)
		}
	}
}

func (c *converter) readLayers(n *parse.Node) {
	var def itemreg.Definition
	err := def.UnmarshalJSON(value.AppendJSON(nil, map[string]any{layersKey: c.exactValue(n, nil)}))
	for _, l := range def.Layers {
		said, _ := commit.Definition(def).In(l.Name)
		s, faulty := said.Statement(l.Name)
		for i, name := range s.Parents {
			s.Parents[i] = c.opts.Prefix + name
		}
		c.layers, err = append(c.layers, s), cmp.Or(err, faulty)
	}
	if err != nil {
		c.failf(n, "in %s: %v%s", layersKey, err, c.ifField(layersKey))
	}
}

// ifField returns, for a table, how to head a field whose name is a reserved key. The first release exported it under that key.
func (c *converter) ifField(key string) string {
	if !c.cells {
		return ""
	}
	return "; if it is a field, begin its heading with fields." + key
}

// stateExtras gives a record the extras that were read for it.
func (c *converter) stateExtras(rec *Record) {
	encoded, err := commit.EncodeRelative(c.changes)
	if err != nil {
		c.errorf(rec.Place(), "item %q: its relative changes: %v", rec.Name, err)
	}
	rec.state(c.moreParents, encoded, c.skipUnfit, c.layers)
}

// change notes what an operation does to a field, which the file calls name, of a record whose fields have the
// type t. If the field is read as tags, it changes those. read is given the field's type, or nil and true for tags.
func (c *converter) change(op, name string, exact bool, t *schema.Type, at *parse.Node, read func(t *schema.Type, tags bool) (any, bool)) {
	o := c.opts
	if o.find(o.Ignore, name) != "" {
		c.out.Found[o.find(o.Ignore, name)] = true
		return
	}
	if c.changes == nil {
		c.changes = map[string]map[string]any{}
	}
	if c.changes[op] == nil {
		c.changes[op] = map[string]any{}
	}
	operands, was := c.changes[op], c.exact
	c.exact = was || exact
	key, typ := c.member(t, name)
	if c.exact, c.op = was, op; c.exported {
		key = name
	}
	c.enterKey(key)
	isTags := !exact && o.IsTags(name) && (!c.exported || name == "tags") && !counts(op) && declaredField(t, "tags") == nil
	if isTags {
		c.out.Found[o.find(o.Tags, name)] = true
		if v, ok := read(nil, true); ok && operands["tags"] != nil {
			operands["tags"] = slices.Concat(relative.Entries(operands["tags"]), relative.Entries(v))
		} else if ok {
			operands["tags"] = v
		}
	}
	if !isTags || typ != nil { // a declared field stays one although it gives tags
		if v, ok := read(typ, false); ok {
			c.put(operands, key, v, at)
		}
	}
	c.leave()
	c.op = ""
}

// documentChanges reads the operands that a record of a document has for an operation.
func (c *converter) documentChanges(op string, n *parse.Node, t *schema.Type) {
	if n.Kind != parse.Map && n.Kind != parse.Null {
		c.failf(n, `expected %q to be a map of fields and what to %s, as in {"%s": ...}, not %s`, n.Key, op, exampleField(op), n.Describe())
		return
	}
	items := n.Items()
	for i := range items {
		item, name, exact := &items[i], items[i].Key, false
		if renamed := c.opts.NameOf(name); renamed != name {
			_, exact = columnPath(renamed)
			name = fieldName(renamed)
		}
		c.change(op, name, exact, t, item, func(t *schema.Type, tags bool) (any, bool) {
			if tags {
				return c.tagsOperand(item), true
			}
			return c.operand(item, t), true
		})
	}
}

func exampleField(op string) string { return cmp.Or(onlyIf(counts(op), "price"), "flags") }

// tagsOperand reads the tags to remove or append. A document's one tag stays as it is written.
func (c *converter) tagsOperand(n *parse.Node) any {
	if n.Kind == parse.Null || c.exported {
		return c.value(n, nil)
	}
	list := []any{}
	for _, tag := range c.appendTags(nil, n) {
		list = append(list, tag)
	}
	if (!c.cells || c.exact) && n.IsScalar() && len(list) == 1 {
		return list[0]
	}
	return list
}

// operandMember is [converter.member] for an operand, which names the entries of a list by their keys.
func (c *converter) operandMember(t *schema.Type, key string) (string, *schema.Type) {
	if elemOf(t) != nil {
		return key, t.Elem
	}
	return c.member(t, key)
}

// operand reads what the operation in hand does to a value of the type t, which may be nil.
func (c *converter) operand(n *parse.Node, t *schema.Type) any {
	switch {
	case n.Kind == parse.Null, c.exported:
		return c.value(n, nil)
	case n.Kind == parse.Map && (counts(c.op) || elemOf(t) == nil):
		m, items := map[string]any{}, n.Items()
		for i := range items {
			key, inner := c.operandMember(t, items[i].Key)
			c.enterKey(key)
			c.put(m, key, c.operand(&items[i], inner), &items[i])
			c.leave()
		}
		return m
	case counts(c.op):
		return c.amount(n, t)
	}
	return c.entriesOperand(n, t)
}

// amount reads a factor, or what to add. What is neither stays as it is, for the commit to refuse.
func (c *converter) amount(n *parse.Node, t *schema.Type) any {
	text := strings.TrimSpace(n.Text)
	digits, percent := strings.CutSuffix(text, "%")
	digits = strings.TrimSpace(digits)
	both := readNumeral(digits)
	switch {
	case !n.IsScalar() || n.Kind == parse.Number:
		return c.value(n, nil)
	case c.op == relative.Add && isTime(t), !both.valid() && !isHex(text):
		if n.Kind == parse.Plain && strings.HasPrefix(text, "{") {
			if inner, err := jsonInCell(n); err == nil {
				inner = onOneLine(&inner, n)
				return c.operand(&inner, t)
			}
		}
		return c.value(n, nil)
	case percent && c.op == relative.Add:
		c.failf(n, "%s may be a share of the value or a fraction to add: multiply for the first, as by 110%%, or write the fraction, as 0.1", parse.Quote(text))
		return nil
	case percent && strings.ContainsAny(digits[:1], "+-") || percent && strings.HasPrefix(digits, "−"):
		c.failf(n, "%s is not a factor: write 110%% for a tenth more, and 90%% for a tenth less", parse.Quote(text))
		return nil
	}
	// No list can be meant by 1,234,567. But 0,5 has to be declared as in any column, since it tells that 1.200 beside it is no 1.2.
	number := c.notation.choose(digits, both)
	if c.notation.declared == "" && both.comma == "" {
		number = both.point
	}
	if isHex(text) {
		v, _ := c.number(n, false)
		return v
	} else if number == "" {
		c.unclearNumber(n, both)
		return nil
	} else if percent && !strings.ContainsAny(number, "eE") {
		number += "e-2"
	}
	if v, ok := numberValue(number); ok {
		return v
	}
	return n.Text
}

func isHex(text string) bool {
	digits, ok := strings.CutPrefix(strings.ToLower(text), "0x")
	return ok && digits != "" && len(digits) <= 16 && strings.Trim(digits, "0123456789abcdef") == ""
}

// onOneLine returns JSON from a cell with all its values standing where the cell does.
func onOneLine(n, cell *parse.Node) parse.Node {
	out := *n
	if !n.IsScalar() {
		items := slices.Clone(n.Items())
		for i := range items {
			items[i] = onOneLine(&items[i], cell)
		}
		out = withItems(n, n.Kind, items)
	}
	out.Line, out.Column = cell.Line, cell.Column
	return out
}

// entriesType returns the type of the list that the operation in hand takes from, or adds to, a value of the type t.
func (c *converter) entriesType(t *schema.Type) *schema.Type {
	switch {
	case t != nil && t.Base == schema.Map && c.op == relative.Remove:
		return textsType
	case fieldtype.IsKeyed(t) && c.op == relative.Remove:
		return &schema.Type{Base: schema.List, Elem: t.Elem.Member(t.By)}
	case t != nil && t.Base == schema.List:
		return t
	}
	return &schema.Type{Base: schema.List}
}

// entriesOperand reads what to remove or append. A cell always gives a list, and a document's one entry stays as it is written.
func (c *converter) entriesOperand(n *parse.Node, t *schema.Type) any {
	list := c.entriesType(t)
	switch inCell := c.cells && !c.exact; {
	case n.Kind == parse.Map && t.Format != schema.Flags:
		return c.value(n, t.Elem)
	case n.Kind == parse.List && fieldtype.IsKeyed(t) && slices.ContainsFunc(n.Items(), func(e parse.Node) bool { return !e.IsScalar() }):
		return c.value(n, t)
	case !n.IsScalar(), inCell && n.Kind != parse.Bool, list.Elem != nil && ListSeparator(n.Text) != "" && !c.exact:
		return c.value(n, list)
	case inCell:
		return []any{c.value(n, list.Elem)}
	}
	return c.value(n, list.Elem)
}

// rowChanges reads the relative changes of the current row, whose fields have the type typ.
func (t *tableReader) rowChanges(typ *schema.Type) {
	for _, op := range relative.Ops() {
		fields := t.locator.changes.byStep[opStep(op)]
		if fields == nil {
			continue
		}
		for _, b := range fields.branches {
			t.change(op, b.step.Key, b.exact, typ, &parse.Node{Column: uint16(b.firstColumn())}, func(typ *schema.Type, tags bool) (any, bool) {
				if tags && (b.level != nil || len(b.columns) != 1) {
					return t.branchValue(b, textsType)
				}
				return t.branchOperand(b, typ, tags)
			})
		}
	}
}

// branchOperand is [converter.operand] for the cells of a branch. It reports false if they are blank.
func (t *tableReader) branchOperand(b *branch, typ *schema.Type, tags bool) (any, bool) {
	switch {
	case len(b.columns) == 1 && b.level == nil:
		return t.cellOperand(b.columns[0], typ, tags)
	case counts(t.op):
	case len(b.columns) > 0 || b.branches[0].step.Index >= 0:
		return t.branchValue(b, t.entriesType(typ))
	case b.level != nil || elemOf(typ) != nil:
		return t.branchValue(b, typ)
	}
	m := map[string]any{}
	for _, inner := range b.branches {
		key, innerType := t.operandMember(typ, inner.step.Key)
		t.enterKey(key)
		if v, ok := t.branchOperand(inner, innerType, false); ok {
			t.put(m, key, v, &parse.Node{Column: uint16(inner.firstColumn())})
		}
		t.leave()
	}
	return m, len(m) > 0
}

func (t *tableReader) cellOperand(i int, typ *schema.Type, tags bool) (v any, ok bool) {
	errs, n, col := len(t.out.Errors), t.cell(i), &t.columns[i]
	if isAbsent(&n) {
		return nil, false
	}
	if col.typ == nil && n.Text != "" && counts(t.op) {
		t.warnOfDamage(&n, col, typ)
	}
	if col.typ == jsonType {
		n, t.exact, t.exported = onOneLine(&n, &n), true, true
	} else if given := cmp.Or(col.typ, col.rowType); given != nil && !counts(t.op) && (untyped(typ) || elemOf(col.typ) != nil) {
		if typ = given; given.Base != schema.List {
			typ = &schema.Type{Base: schema.List, Elem: given}
		}
	}
	if t.separators = col.separators; tags && len(col.separators) > 0 {
		v = t.value(&n, textsType)
	} else if tags {
		v = t.tagsOperand(&n)
	} else {
		v = t.operand(&n, typ)
	}
	if _, whole := v.(int64); whole && col.typ == floatType {
		v = t.float(&n, v)
	}
	t.exact, t.exported, t.separators = false, false, nil
	return v, len(t.out.Errors) == errs
}
