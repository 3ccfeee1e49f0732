package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// XML does not say which elements are records, which are lists, or what is a number.
// This file settles all three, from the schema if there is one and else from the whole file.

// An elementGroup is the elements of one name that may be records.
type elementGroup struct {
	path     string
	elements []parse.Node
}

// occurrences returns the elements that a member stands for.
func occurrences(n *parse.Node) []parse.Node {
	if n.Kind == parse.List {
		return n.Items()
	}
	return []parse.Node{*n}
}

func (d *document) hasKey(element parse.Node) bool {
	items := element.Items()
	key := child(items, d.opts.keyAmong(keysOf(items)))
	return element.Kind == parse.Map && (key != nil && key.IsScalar() || d.opts.Key != "" && descend(items, d.opts.Key) != nil)
}

// groupsIn returns the outermost groups inside an element that pass a test.
func groupsIn(n *parse.Node, path string, test func([]parse.Node) bool) (groups []elementGroup) {
	for _, m := range n.Items() {
		if elements := occurrences(&m); test(elements) {
			groups = append(groups, elementGroup{value.JoinKey(path, m.Key), elements})
		} else if m.Kind == parse.Map {
			groups = append(groups, groupsIn(&m, value.JoinKey(path, m.Key), test)...)
		}
	}
	return groups
}

// collectElements takes an element as a record, or else the records inside it.
// If it has to search, those must all have one name.
func (d *document) collectElements(n *parse.Node, search bool) error {
	if n.Kind != parse.Map {
		d.add(slices.DeleteFunc(slices.Clone(occurrences(n)), func(e parse.Node) bool { return e.Kind == parse.Null }))
		return nil
	}
	members, single := n.Items(), d.hasKey(*n)
	hasOwn := slices.ContainsFunc(members, func(m parse.Node) bool { return m.IsScalar() })
	groups := groupsIn(n, "", func(elements []parse.Node) bool { return slices.ContainsFunc(elements, d.hasKey) })
	if len(groups) == 0 && !single && (search || !hasOwn) {
		groups = groupsIn(n, "", func(elements []parse.Node) bool {
			return elements[0].Kind == parse.Map && (len(elements) > 1 || isPlural(n.Key, elements[0].Key))
		})
	}
	switch {
	case single && !slices.ContainsFunc(groups, func(g elementGroup) bool { return isPlural(n.Key, g.path) }):
		if i := slices.IndexFunc(groups, func(g elementGroup) bool { return len(g.elements) > 1 }); search && i >= 0 {
			d.warnings = append(d.warnings, parse.Errorf(d.place(n), `<%s> was read as one item: give %s %q if the items are inside it, or "." if not`,
				n.Key, d.opts.setting("at"), groups[i].path))
		}
		d.add([]parse.Node{*n})
	case len(groups) > 1 && search:
		for _, g := range groups {
			d.choices = append(d.choices, g.path)
		}
		return parse.Errorf(d.place(n), `it is not clear where the records are: give %s one of %s, or "." for them all`, d.opts.setting("at"), listOf(d.choices))
	case len(groups) > 0:
		var all []parse.Node
		for _, g := range groups {
			all = append(all, g.elements...)
		}
		slices.SortStableFunc(all, func(a, b parse.Node) int { return cmp.Compare(a.Line, b.Line) })
		if d.add(all); search {
			d.in.At = groups[0].path
		}
	case !hasOwn && !d.opts.Keyless && !slices.ContainsFunc(members, isList):
		d.keyed = true
		d.add(members)
	default:
		d.add([]parse.Node{*n})
	}
	return nil
}

// isPlural reports whether an element's name says that it is a list of those with another name.
func isPlural(outer, inner string) bool {
	outer, inner = strings.ToLower(outer), strings.ToLower(inner)
	names := []string{inner + "s", inner + "es", strings.TrimSuffix(inner, "y") + "ies", inner + "list", inner + "_list", "arrayof" + inner}
	return inner == "li" || slices.Contains(names, outer)
}

// An xmlShape is what all the records have at one path.
type xmlShape struct {
	repeats    bool
	texts      survey // of its texts, as of a column
	translated bool   // some element names its language
	tagged     bool   // some text has tags in it
	members    map[string]*xmlShape
	warned     bool
}

// An xmlSettler makes records of elements.
type xmlSettler struct {
	*document
	notation notation
	top      *xmlShape // of the records
	errors   Problems
}

// settleElements gives the records their lists and types.
func (d *document) settleElements() Problems {
	shape := &xmlShape{}
	s := &xmlSettler{document: d, notation: notation{declared: d.opts.Decimal}, top: shape}
	for i := range d.records {
		s.survey(&d.records[i], shape)
	}
	var t *schema.Type
	if d.opts.Schema != nil {
		t = agreedFields(d.opts.Schema)
		if k := d.opts.Schema.Kind(d.opts.Kind); k != nil && d.opts.Kind != "" && shape.members["kind"] == nil && d.opts.KindField == "" {
			t = k.Type()
		}
	}
	for i := range d.records {
		if n := &d.records[i]; n.Kind == parse.Map || n.Kind == parse.Null {
			*n = s.record(n, shape, t)
		}
	}
	return s.errors
}

func (s *xmlSettler) isBlank(n *parse.Node) bool {
	return n.Kind == parse.Null || n.IsScalar() && slices.Contains(s.opts.Null, n.Text)
}

func (s *xmlSettler) survey(n *parse.Node, shape *xmlShape) {
	items := n.Items()
	shape.translated = shape.translated || s.languageOf(n).own
	switch {
	case s.isBlank(n):
	case n.Kind == parse.Plain:
		shape.texts.add(parse.Cell{Text: n.Text}, &s.notation, false)
	case n.Kind == parse.String:
		shape.tagged = true
	case n.Kind == parse.List:
		shape.repeats = true
		for i := range items {
			s.survey(&items[i], shape)
		}
	default:
		if shape.members == nil {
			shape.members = map[string]*xmlShape{}
		}
		for i := range items {
			if shape.members[items[i].Key] == nil {
				shape.members[items[i].Key] = &xmlShape{}
			}
			s.survey(&items[i], shape.members[items[i].Key])
		}
	}
}

// record settles the members of an element. Its type t may be nil.
func (s *xmlSettler) record(n *parse.Node, shape *xmlShape, t *schema.Type) parse.Node {
	members := make([]parse.Node, 0, len(n.Items()))
	for _, m := range n.Items() {
		if s.isBlank(&m) {
			continue
		}
		if _, memberType := (&converter{}).member(t, m.Key); s.isByLanguage(n, &m, shape, memberType) {
			members = append(members, s.byLanguage(&m))
		} else {
			members = append(members, s.member(&m, shape.members[m.Key], memberType))
		}
	}
	return withItems(n, parse.Map, members)
}

// member settles all the elements of one name, or an attribute. If that name repeats in any record, it is a list in each.
func (s *xmlSettler) member(n *parse.Node, shape *xmlShape, t *schema.Type) parse.Node {
	isList := shape.repeats
	if !untyped(t) {
		isList = n.Kind == parse.List || t.Base == schema.List && n.Kind == parse.Map && wrapped(n, shape, t) == ""
	}
	if isList {
		return s.list(n, occurrences(n), shape, elemOf(t))
	}
	return s.element(n, shape, t)
}

func (s *xmlSettler) list(n *parse.Node, elements []parse.Node, shape *xmlShape, elem *schema.Type) parse.Node {
	settled := make([]parse.Node, 0, len(elements))
	for i := range elements {
		if !s.isBlank(&elements[i]) {
			settled = append(settled, s.element(&elements[i], shape, elem))
		}
	}
	return withItems(n, parse.List, settled)
}

// wrapped returns the name of the entries of an element that only holds a list, as <tags> does <tag>, or "".
func wrapped(n *parse.Node, shape *xmlShape, t *schema.Type) string {
	if n.Kind != parse.Map || len(shape.members) != 1 {
		return ""
	}
	inner := n.Items()[0].Key
	if !untyped(t) {
		return onlyIf(t.Base == schema.List && declaredField(t.Elem, inner) == nil, inner)
	}
	return onlyIf(shape.members[inner].repeats || isPlural(n.Key, inner), inner)
}

func (s *xmlSettler) element(n *parse.Node, shape *xmlShape, t *schema.Type) parse.Node {
	if t != nil && t.Format == schema.Text {
		return s.byLanguage(n)
	}
	if inner := wrapped(n, shape, t); inner != "" {
		return s.list(n, occurrences(&n.Items()[0]), shape.members[inner], elemOf(t))
	}
	if n.Kind == parse.Map {
		return s.record(n, shape, t)
	}
	if !untyped(t) || n.Kind != parse.Plain || s.opts.Types[n.Key] != "" {
		return *n
	}
	text, all, warning := *n, &shape.texts, ""
	switch cell := (parse.Cell{Text: n.Text}); {
	case all.numbers == all.cells && all.commas > 0 && s.opts.Decimal == "":
		text.Kind = parse.String
		warning = onlyIf(strings.Contains(n.Text, ","), fmt.Sprintf("%s stays text: if it is a number, declare the decimal mark with %s", parse.Quote(n.Text), s.opts.setting("decimal")))
	case shape.tagged || all.typ() == stringType:
		text.Kind = parse.String
		if odd := all.mostly().oddness(cell, s.notation, false); odd != "" && !shape.warned {
			warning = fmt.Sprintf("%s %s, so this field is text in every record: mend it, or declare the field's type", parse.Quote(n.Text), odd)
		}
	case all.typ() == floatType:
		if number := s.notation.choose(n.Text, readNumeral(n.Text)); number != "" && !isFloat(number) {
			text.Kind, text.Text = parse.Number, number+".0"
		}
	}
	if warning != "" && !shape.warned && s.opts.Schema == nil && !HasRole(n.Key) && !strings.EqualFold(n.Key, s.opts.Key) {
		shape.warned, s.warnings = true, append(s.warnings, Problem{Place: s.place(n), Path: n.Key, Message: warning})
	}
	return text
}
