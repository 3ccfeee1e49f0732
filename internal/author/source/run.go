package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// A run is a flat row of values, from one cell or from several, to which a type gives
// their shape: 1,2,3,4 is two points, or a map of two entries, or a point and two numbers.
type run struct {
	items []parse.Node
	short bool // some field found no value left
}

// endOfList ends a list or map in the middle of a run.
const endOfList = "}"

func (r *run) pop() *parse.Node {
	n := &r.items[0]
	r.items = r.items[1:]
	return n
}

// ends reports whether a list or map has no more entries.
func (r *run) ends() bool {
	if len(r.items) > 0 && r.items[0].Text == endOfList {
		r.pop()
		return true
	}
	return len(r.items) == 0
}

// isCompound reports whether a value of a type may take several values of a run.
func isCompound(t *schema.Type) bool {
	return t != nil && t.Format == "" && (t.Base == schema.Record || t.Base == schema.List || t.Base == schema.Map)
}

func isRecord(t *schema.Type) bool { return t != nil && t.Base == schema.Record }

// firstScalar returns the type of the first value that a type takes from a run, or nil.
func firstScalar(t *schema.Type) *schema.Type {
	for range parse.MaxDepth {
		switch {
		case !isCompound(t):
			return t
		case t.Base == schema.Map:
			t = t.Key
		case t.Base == schema.List:
			t = t.Elem
		case len(t.Fields) == 0:
			return nil
		default:
			t = t.Fields[0].Type
		}
	}
	return nil
}

// clock matches a time of day after a date, and a length of time, whose colons separate nothing.
var clock = regexp.MustCompile(`\d[ T]\d\d?:\d\d(:[\d.]+)?( ?[+-]\d\d:\d\d)?|\d:\d\d:\d\d`)

// hasInnerMarks reports whether a colon or # in text stands between the fields of a record of type t.
func hasInnerMarks(text string, t *schema.Type) bool {
	if !strings.ContainsAny(text, ":#") {
		return false
	}
	return !slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return isTime(f.Type) }) || strings.ContainsAny(clock.ReplaceAllString(text, ""), ":#")
}

// isWhole reports whether a node holds all of a value of a compound type, and not just its first part.
func (c *converter) isWhole(n *parse.Node, t *schema.Type) bool {
	switch first := firstScalar(t); {
	case !n.IsScalar():
		return true
	case n.Kind != parse.Plain || n.Text == "" || n.Text == "{}":
		return false
	case strings.Contains("[{(", n.Text[:1]):
		return true
	case !isRecord(t) && ListSeparator(n.Text) != "" && !readNumeral(n.Text).valid():
		return true
	case untyped(first) || first.Format == schema.Text || first.Format == schema.Flags || first.Base == schema.String && !isTime(first):
		return false
	case first.Base == schema.Float && c.notation.choose(n.Text, readNumeral(n.Text)) != "":
		return false
	case isTime(first):
		return ListSeparator(n.Text) != ""
	}
	return ListSeparator(n.Text) != "" || strings.ContainsAny(n.Text, ":#")
}

// fromRun reads all the items, of which there is at least one, as one value of a compound type.
func (c *converter) fromRun(items []parse.Node, t *schema.Type) any {
	r, errs := &run{items: items}, len(c.out.Errors)
	v, _ := c.takeParts(r, t)
	switch left := dropBlanks(slices.Clone(r.items)); {
	case len(c.out.Errors) > errs:
	case len(left) > 0:
		c.failf(&left[0], "this has %d values, but %s takes only %d: remove %s", countValues(items), describeRecord(t.For(v)), len(items)-len(r.items), left[0].Describe())
	case r.short:
		c.failShort(&items[len(items)-1], t.For(v))
	}
	return v
}

func (c *converter) failShort(last *parse.Node, t *schema.Type) {
	c.failf(last, "the values run out in the middle of %s: give one for each field, and end a list that others follow with %s", describeRecord(t), endOfList)
}

func describeRecord(t *schema.Type) string {
	if t.Name == "" {
		return "the " + string(t.Base)
	}
	return t.Name
}

// take reads the next value of a run. It reports false if that is blank.
func (c *converter) take(r *run, t *schema.Type) (any, bool) {
	switch {
	case len(r.items) == 0:
		r.short = r.short || !isCompound(t) || isRecord(t)
		return nil, false
	case len(c.path) > parse.MaxDepth:
		c.failf(r.pop(), "this nests deeper than the limit: write the value as JSON")
		r.items = nil
		return nil, false
	case slices.Contains(c.opts.Null, r.items[0].Text) || c.underMarks && isRecord(t) && r.items[0].Text == "null":
		r.pop()
		return nil, false
	}
	c.noteCell(&r.items[0])
	if isCompound(t) && !c.isWhole(&r.items[0], t) {
		return c.takeParts(r, t)
	}
	n := r.pop()
	return c.value(n, t), n.Kind != parse.Null
}

// takeParts reads a record, list or map whose parts come one by one.
func (c *converter) takeParts(r *run, t *schema.Type) (any, bool) {
	switch t.Base {
	case schema.List:
		return c.takeList(r, t)
	case schema.Map:
		return c.takeMap(r, t)
	}
	m := map[string]any{}
	if t.Tag != "" {
		if r.items[0].Kind == parse.Null {
			r.pop()
			return m, false
		}
		chosen := caseOf(t, r.items[0].Text)
		if chosen == nil {
			m[t.Tag], r.items = r.items[0].Text, nil // the commit lists the cases
			return m, true
		}
		r.items[0].Text, t = chosen.Name, chosen
	} else if c.announces(r.items, t) {
		r.pop()
	}
	for _, f := range t.Fields {
		c.enterKey(f.Name)
		if v, ok := c.take(r, f.Type); ok {
			m[f.Name] = v
		}
		c.leave()
	}
	return m, len(m) > 0
}

// announces reports whether the first item only says that a record follows, as in "{},1,2" and "point,1,2".
func (c *converter) announces(items []parse.Node, t *schema.Type) bool {
	if !c.underMarks || len(items) < 2 {
		return false
	}
	first := firstScalar(t)
	return items[0].Text == "{}" || t.Name != "" && strings.EqualFold(items[0].Text, t.Name) && first != nil && first.Base != schema.String && first.Base != schema.Enum && first.Base != schema.Ref
}

func (c *converter) takeList(r *run, t *schema.Type) (any, bool) {
	list := []any{}
	for !r.ends() {
		c.enterIndex(len(list))
		if v, ok := c.takeEntry(r, t.Elem); ok {
			list = append(list, v)
		}
		c.leave()
	}
	return list, len(list) > 0
}

// takeEntry reads an element or the value of a key, which must be complete: a value
// that is left out would shift all the others.
func (c *converter) takeEntry(r *run, t *schema.Type) (any, bool) {
	last, left := &r.items[len(r.items)-1], len(r.items)
	v, ok := c.take(r, t)
	if r.short && ok || len(r.items) == left {
		c.failShort(last, t.For(v))
		r.items = nil
	}
	r.short = false
	return v, ok
}

func (c *converter) takeMap(r *run, t *schema.Type) (any, bool) {
	m := map[string]any{}
	for !r.ends() {
		n := r.pop()
		if n.Kind == parse.Null {
			continue
		}
		if len(r.items) == 0 {
			c.failf(n, "expected a pair such as fire:10, not %s", n.Describe())
			break
		}
		key := c.keyText(n, t.Key)
		c.enterKey(key)
		if v, ok := c.takeEntry(r, t.Elem); ok {
			c.put(m, key, v, n)
		} else {
			c.failf(n, "the key %s has no value after it", parse.Quote(key))
		}
		c.leave()
	}
	return m, len(m) > 0
}
