package source

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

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

// splitAtAny cuts text at each of some characters.
func splitAtAny(n *parse.Node, characters string) []parse.Node {
	first, _ := utf8.DecodeRuneInString(characters)
	same := *n
	same.Text = strings.Map(func(r rune) rune {
		if strings.ContainsRune(characters, r) {
			return first
		}
		return r
	}, n.Text)
	return splitAt(&same, string(first))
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
	if len(c.path) > parse.MaxDepth || !c.cells && t.Base != schema.List && t.Tag == "" {
		return nil, false
	}
	if inner, ok := unrealValue(n); ok {
		return c.value(&inner, t), true
	}
	announced := c.underMarks && len(n.Text) > 2 && strings.HasPrefix(n.Text, "{}")
	if strings.HasPrefix(n.Text, "[") && strings.HasSuffix(n.Text, "]") || strings.HasPrefix(n.Text, "{") && !announced {
		if inner, err := jsonInCell(n); err == nil {
			return c.exactValue(&inner, t), true
		} else if inner, ok := inBraces(n); ok && c.underMarks {
			return c.value(&inner, t), true
		} else if n.Text[0] == '[' && !strings.ContainsAny(n.Text[1:len(n.Text)-1], `[]{}"`) {
			bare := *n
			bare.Text = n.Text[1 : len(n.Text)-1]
			n = &bare
		} else {
			c.failf(n, "%v", err)
			return nil, true
		}
	}
	levels, declared := c.separators, ""
	if len(levels) > 0 {
		declared, c.separators = levels[0], levels[1:]
	}
	v := c.separated(n, t, declared)
	c.separators = levels
	return v, true
}

// inBraces reads values in order or by name, as in {1, {2, 3}} and {x=1, y=2}.
func inBraces(n *parse.Node) (parse.Node, bool) {
	pieces := strings.Split(n.Text, `"`)
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = strings.NewReplacer("{", "(", "}", ")").Replace(pieces[i])
	}
	round := *n
	round.Text = strings.Join(pieces, `"`)
	return unrealValue(&round)
}

// separated reads a list, map or record from text with separators, which are those declared or else the usual ones.
func (c *converter) separated(n *parse.Node, t *schema.Type, declared string) any {
	var items []parse.Node
	switch {
	case declared != "":
		items = splitAtAny(n, declared)
	case t.Base == schema.Record:
		items = c.fields(n, t)
	default:
		items = c.elements(n, t)
	}
	if t.Base == schema.Record {
		return c.positional(n, items, t)
	}
	items = dropBlanks(items)
	if flat := c.flatEntries(n, items, t, declared != ""); flat != nil {
		return c.fromRun(flat, t)
	}
	list := parse.NewList(items)
	list.Text, list.Line, list.Column = inCell, n.Line, n.Column
	return c.value(&list, t)
}

// flatEntries returns the values of a list or map that has nothing between its entries
// but what stands between their parts, as in "fire,10,ice,5". It returns nil for any other.
func (c *converter) flatEntries(n *parse.Node, items []parse.Node, t *schema.Type, declared bool) []parse.Node {
	isPair := func(item parse.Node) bool { return strings.ContainsAny(item.Text, "=:,#") }
	switch {
	case len(items) == 0 || len(c.separators) > 0:
	case t.Base == schema.Map:
		if len(items) > 1 && !isPair(items[0]) && (declared || ListSeparator(n.Text) == ",") {
			return items
		}
	case !isRecord(t.Elem):
	case declared:
		if len(items) > 1 && !slices.ContainsFunc(items, func(item parse.Node) bool { return ListSeparator(item.Text) != "" || hasInnerMarks(item.Text, t.Elem) }) {
			return items
		}
	case len(items) == 1 && ListSeparator(n.Text) == "," && !strings.Contains(n.Text, "="):
		values, record := splitAt(n, ","), t.Elem
		if record.Tag != "" {
			record = caseOf(record, values[0].Text)
		}
		if record != nil && countValues(values) > len(record.Fields) && !strings.ContainsAny(n.Text[:1], "[{(") {
			return values
		}
	}
	return nil
}

// countValues returns how many items there are without the blank ones at the end.
func countValues(items []parse.Node) int {
	count := len(items)
	for count > 0 && items[count-1].Kind == parse.Null {
		count--
	}
	return count
}

// fields splits a record or union.
func (c *converter) fields(n *parse.Node, t *schema.Type) []parse.Node {
	if t.Tag != "" && afterCase(n.Text, t) != "" {
		return splitAt(n, afterCase(n.Text, t))
	}
	if hasInnerMarks(n.Text, t) {
		return c.split(n, ":#")
	}
	return c.split(n, "#")
}

// elements splits a list or map, and leaves alone the commas that belong to its elements.
func (c *converter) elements(n *parse.Node, t *schema.Type) []parse.Node {
	if len(c.separators) > 0 { // those of the elements
		outer := strings.Map(func(r rune) rune {
			if strings.ContainsRune(c.separators[0], r) {
				return -1
			}
			return r
		}, "\n|;；")
		return splitAtAny(n, cmp.Or(outer, "\x00"))
	}
	if c.opts.ListSeparator != "" || strings.ContainsAny(n.Text, "\n|;；") {
		return c.split(n, "")
	}
	switch elem := t.Elem; {
	case n.Kind == parse.Number:
		return []parse.Node{*n}
	case elem == nil || t.Base == schema.Map:
	case elem.Base == schema.Record && !hasInnerMarks(n.Text, elem), elem.Base == schema.List, elem.Tag != "" && afterCase(n.Text, elem) == ",":
		return splitAt(n, "\n")
	case elem.Base == schema.Float && (c.notation.declared == "," || c.notation.declared == "" && c.notation.semicolons):
		return splitAt(n, "\n")
	case strings.Contains(n.Text, ",0") && isGroupedInteger(n.Text, elem):
		c.out.Warnings = append(c.out.Warnings, c.problem(n, `%s is read as several numbers: leave out the commas if it is one, or give %s "," if not`,
			parse.Quote(n.Text), c.opts.setting("list-separator")))
	}
	return c.split(n, "")
}

// exactValue converts JSON from a cell, which has types of its own.
func (c *converter) exactValue(n *parse.Node, t *schema.Type) any {
	exact, place, around, at := c.exact, c.place, c.orderAround, c.place(n.Line, n.Column)
	c.exact, c.place = true, func(int32, uint16) Place { return at }
	if around != nil {
		c.orderAround = func(*parse.Node) DateOrder { return around(n) }
	}
	v := c.value(n, t)
	c.exact, c.place, c.orderAround = exact, place, around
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

// positional reads a record or union from values in the order of its fields, or from texts
// such as "count=3". If there are more values than fields, nested fields take several each.
func (c *converter) positional(n *parse.Node, items []parse.Node, t *schema.Type) any {
	m, record, flat := map[string]any{}, t, items
	if t.Tag != "" && len(items) > 0 {
		items = slices.Clone(items)
		var tag string
		if record, tag = chooseCase(items, t); record == nil {
			return c.withoutCase(items, t, tag)
		}
	}
	foreign := c.foreignFields(flat, t, record)
	if foreign == nil && c.isRun(flat, record) {
		if flat = slices.Clone(flat); c.underMarks && slices.ContainsFunc(record.Fields, func(f *schema.Field) bool { return isCompound(f.Type) }) {
			flat = dropBlanks(flat)
		}
		return c.fromRun(flat, t)
	}
	for i, item := range items {
		switch {
		case item.Kind == parse.Null:
			continue
		case isNamed(&item, record) || slices.Contains(foreign, i):
			item.Key, item.Text, _ = cutPair(item.Text, "=:")
		case i >= len(record.Fields):
			c.failf(n, "this has %d values, but the record has only %d fields", len(items), len(record.Fields))
			return m
		case c.underMarks && slices.Contains(c.opts.Null, item.Text):
			continue
		default:
			item.Key = record.Fields[i].Name
		}
		c.entry(m, &item, record)
	}
	return m
}

// isRun reports whether items are too many, or too small, to be one for each field of a record.
func (c *converter) isRun(items []parse.Node, t *schema.Type) bool {
	if len(items) <= len(t.Fields) || slices.ContainsFunc(items, func(item parse.Node) bool { return isNamed(&item, t) }) {
		return false
	}
	for i, f := range t.Fields {
		if isRecord(f.Type) && len(f.Type.Fields) > 1 && items[i].Kind != parse.Null && !c.isWhole(&items[i], f.Type) {
			return true
		}
	}
	return countValues(items) > len(t.Fields)
}

// isNamed reports whether an item starts with the name of a field of t, as "count=3" does.
func isNamed(item *parse.Node, t *schema.Type) bool {
	key, _, keyed := cutPair(item.Text, "=:")
	return keyed && item.Kind == parse.Plain && declaredField(t, key) != nil
}

// withoutCase returns what the commit needs to complete a union from a parent, or to say what is wrong with its tag.
func (c *converter) withoutCase(items []parse.Node, t *schema.Type, tag string) any {
	m := map[string]any{}
	for i := range items {
		if !isNamed(&items[i], t) && tag == "" {
			return map[string]any{t.Tag: nil}
		} else if !isNamed(&items[i], t) {
			return map[string]any{t.Tag: tag}
		}
		items[i].Key, items[i].Text, _ = cutPair(items[i].Text, "=:")
		c.entry(m, &items[i], t)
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
