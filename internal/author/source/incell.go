package source

import (
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// inCell is the Text of a list node that was written inside a cell, and so may
// stand for a record's fields in their order or for a map's pairs.
const inCell = "in a cell"

// acrossCells is the Text of a list node whose items are whole cells.
const acrossCells = "across cells"

// listSeparators are tried in this order, so "a,1;b,2" is two pairs.
var listSeparators = []string{"\n", "|", ";", "；", ",", "，", "、"}

// split cuts text at its first kind of separator. Extra ones are tried after the usual.
func (c *converter) split(n *parse.Node, extra string) []parse.Node {
	separator := c.opts.ListSeparator
	if separator == "" || extra != "" && !strings.Contains(n.Text, separator) {
		separator = "\n"
		for _, s := range append(listSeparators[:len(listSeparators):len(listSeparators)], strings.Split(extra, "")...) {
			if strings.Contains(n.Text, s) {
				separator = s
				break
			}
		}
	}
	return splitAt(n, separator)
}

func splitAt(n *parse.Node, separator string) []parse.Node {
	items := make([]parse.Node, 0, strings.Count(n.Text, separator)+1)
	for text := range strings.SplitSeq(n.Text, separator) {
		item := parse.Node{Text: strings.TrimSpace(text), Line: n.Line, Column: n.Column}
		if item.Text == "" {
			item.Kind = parse.Null
		}
		items = append(items, item)
	}
	return items
}

// splitTags also reads tags in brackets, as JSON or as [a, b].
func (c *converter) splitTags(n parse.Node) []parse.Node {
	if strings.HasPrefix(n.Text, "[") && strings.HasSuffix(n.Text, "]") {
		if list, err := jsonInCell(&n); err == nil {
			items := list.Items()
			for i := range items {
				items[i].Line, items[i].Column = n.Line, n.Column
			}
			return items
		}
		if inner := n.Text[1 : len(n.Text)-1]; !strings.ContainsAny(inner, "[]") {
			n.Text = inner
		}
	}
	items := c.split(&n, "")
	for i := range items {
		if s := items[i].Text; len(s) > 2 && s[0] == '\'' && s[len(s)-1] == '\'' {
			items[i].Text = s[1 : len(s)-1]
		}
	}
	return items
}

func dropBlanks(items []parse.Node) []parse.Node {
	kept := items[:0]
	for _, item := range items {
		if item.Kind != parse.Null {
			kept = append(kept, item)
		}
	}
	return kept
}

// compound reads a list, map or record that is written as one text: as JSON,
// in Unreal's brackets, or with separators.
func (c *converter) compound(n *parse.Node, t *schema.Type) (any, bool) {
	if len(c.path) > parse.MaxDepth || !c.cells && t.Base != schema.List {
		return nil, false
	}
	if inner, ok := unrealValue(n); ok {
		return c.value(&inner, t), true
	}
	if strings.HasPrefix(n.Text, "[") && strings.HasSuffix(n.Text, "]") || strings.HasPrefix(n.Text, "{") {
		if inner, err := jsonInCell(n); err == nil {
			return c.exactValue(&inner, t), true
		} else if !strings.ContainsAny(n.Text[1:len(n.Text)-1], `[]{}"`) && n.Text[0] == '[' {
			bare := *n
			bare.Text = n.Text[1 : len(n.Text)-1]
			n = &bare
		} else {
			c.failf(n, "%v", err)
			return nil, true
		}
	}
	if t.Base == schema.Record {
		return c.positional(n, c.split(n, ":#"), t), true
	}
	list := parse.NewList(dropBlanks(c.elements(n, t)))
	list.Text, list.Line, list.Column = inCell, n.Line, n.Column
	return c.value(&list, t), true
}

// elements splits a list or map, and leaves alone the commas that belong to its elements.
func (c *converter) elements(n *parse.Node, t *schema.Type) []parse.Node {
	if c.opts.ListSeparator != "" || strings.ContainsAny(n.Text, "\n|;；") {
		return c.split(n, "")
	}
	switch elem := t.Elem; {
	case n.Kind == parse.Number:
		return []parse.Node{*n}
	case elem == nil || t.Base == schema.Map:
	case elem.Base == schema.Record && !strings.ContainsAny(n.Text, ":#"), elem.Base == schema.List:
		return splitAt(n, "\n")
	case elem.Base == schema.Float && (c.notation.declared == "," || c.notation.declared == "" && c.notation.semicolons):
		return splitAt(n, "\n")
	}
	return c.split(n, "")
}

// exactValue converts JSON from a cell, which has types of its own.
func (c *converter) exactValue(n *parse.Node, t *schema.Type) any {
	exact, place, at := c.exact, c.place, c.place(n.Line, n.Column)
	c.exact, c.place = true, func(int32, uint16) Place { return at }
	v := c.value(n, t)
	c.exact, c.place = exact, place
	return v
}

func jsonInCell(n *parse.Node) (parse.Node, error) {
	values, err := parse.JSON("", n.Text)
	if err != nil {
		return parse.Node{}, Problem{Message: "the JSON in this cell is not valid: " + parse.AsProblems(err, Place{})[0].Message}
	}
	if len(values) != 1 {
		return parse.Node{}, Problem{Message: "expected one JSON value in this cell: put [ ] around a list"}
	}
	inner := values[0]
	if kind := inner.Kind; !inner.IsScalar() {
		inner = parse.NewList(inner.Items()) // parsed now, as a lazy node has its own use for Column
		inner.Kind = kind
	}
	inner.Line, inner.Column = n.Line, n.Column
	return inner, nil
}

// positional reads a record from values in the order of its fields, or from texts such as "count=3".
func (c *converter) positional(n *parse.Node, items []parse.Node, t *schema.Type) any {
	m := map[string]any{}
	for i, item := range items {
		key, rest, keyed := cutPair(item.Text, "=:")
		switch {
		case item.Kind == parse.Null:
			continue
		case keyed && item.Kind == parse.Plain && declaredField(t, key) != nil:
			item.Key, item.Text = key, rest
		case i < len(t.Fields):
			item.Key = t.Fields[i].Name
		default:
			c.failf(n, "this has %d values, but the record has only %d fields", len(items), len(t.Fields))
			return m
		}
		c.entry(m, &item, t)
	}
	return m
}

func cutPair(text, marks string) (key, rest string, ok bool) {
	i := strings.IndexAny(text, marks)
	if i < 0 {
		return "", "", false
	}
	return strings.TrimSpace(text[:i]), strings.TrimSpace(text[i+1:]), true
}

// pairs reads a map from texts such as "fire:10", or from lists of two.
func (c *converter) pairs(n *parse.Node, t *schema.Type) any {
	m := map[string]any{}
	for _, item := range n.Items() {
		if two := item.Items(); item.Kind == parse.List && len(two) == 2 && two[0].IsScalar() {
			item = two[1]
			item.Key = two[0].Text
		} else if key, rest, ok := cutPair(item.Text, "=:,#"); ok && item.Kind == parse.Plain {
			item.Key, item.Text = key, rest
		} else {
			c.failf(n, "expected a pair such as fire:10, not %s", item.Describe())
			continue
		}
		c.entry(m, &item, t)
	}
	return m
}
