package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Document is the text of a JSON, JSON Lines or YAML file, and the changes to it.
type Document struct {
	// Root is a list of the file's values: its YAML documents, or the lines of JSON Lines.
	Root *Node
	// Plain makes new text stand in double quotes, which always mean the same.
	Plain bool

	text    string
	json    bool
	starts  []int // of the lines
	splices []splice
	changed []*Node // lists and maps that gain or lose members
	look    look
	mapsOn  map[int][]*Node // by line
}

type kind uint8

const (
	scalar kind = iota
	alias
	list
	mapping
)

// A Node is a value in a [Document].
type Node struct {
	Key     string // in a map
	Members []*Node
	Parent  *Node

	doc  *Document
	kind kind
	flow bool // it stands in brackets

	text string // that a scalar says

	head, keyEnd, mark, start, end, comma int // as in [parse.Span]

	lined              bool             // it stands in brackets, and each member has lines of its own
	byKey, byFoldedKey map[string]*Node // of a large map, made on first use

	removed bool
	added   []addition
}

// An addition is a new member of a list or map.
type addition struct {
	after *Node // nil to come first
	key   string
	value any
	like  *Node
}

// NewDocument starts the changes to text that [parse.JSON], or else [parse.YAML], read as the values.
func NewDocument(text string, json bool, values []parse.Node) (*Document, error) {
	d := &Document{text: text, json: json, starts: lineStarts(text), look: usualLook, mapsOn: map[int][]*Node{}}
	d.Root = &Node{doc: d, kind: list, end: len(text)}
	if !d.Root.adopt(values) {
		return nil, ErrLayout
	}
	return d, nil
}

// ReadDocument is [NewDocument] for text that has not been parsed.
func ReadDocument(text string, json bool) (*Document, error) {
	read := parse.YAML
	if json {
		read = parse.JSON
	}
	values, err := read("", text)
	if err != nil {
		return nil, err
	}
	return NewDocument(text, json, values)
}

// adopt makes the values n's members. It reports false for YAML whose members
// have no key and colon on one line, or that has a map in brackets without braces.
func (n *Node) adopt(values []parse.Node) bool {
	d, nodes := n.doc, make([]Node, len(values))
	n.Members = make([]*Node, len(values))
	for i := range values {
		v, m := &values[i], &nodes[i]
		n.Members[i], *m = m, Node{
			Key: v.Key, Parent: n, doc: d, text: v.Text,
			head: int(v.Head), keyEnd: int(v.KeyEnd), mark: int(v.Mark), start: int(v.Start), end: int(v.End), comma: int(v.Comma),
		}
		switch {
		case n.kind == mapping && !d.json && !strings.HasPrefix(strings.TrimLeft(d.text[m.keyEnd:m.mark], " \t"), ":"):
			return false
		case v.IsAlias():
			m.kind = alias
			continue
		case v.IsScalar():
			continue
		case v.Kind == parse.List:
			m.kind = list
		default:
			m.kind = mapping
		}
		m.flow = m.start < m.end && (d.text[m.start] == '[' || d.text[m.start] == '{')
		if !m.flow && n.kind == mapping && d.lineStart(m.start) > m.mark {
			d.look.seeBlock(m.kind, m.start-d.lineStart(m.start)-m.column())
		}
		if n.flow && !m.flow || !m.adopt(v.Written()) {
			return false
		}
		if m.flow {
			m.lined = m.inLines()
			d.look.seeBrackets(m)
		}
	}
	return true
}

// IsMap reports whether n is a map.
func (n *Node) IsMap() bool { return n != nil && n.kind == mapping }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n != nil && n.kind == list }

// Member returns the member of a map with a key, or else with it in another letter case, or nil.
func (n *Node) Member(key string) *Node {
	const searched = 16 // members that are looked through in order
	var near *Node
	switch {
	case !n.IsMap():
		return nil
	case len(n.Members) > searched:
		if n.byKey == nil {
			n.byKey, n.byFoldedKey = map[string]*Node{}, map[string]*Node{}
			for _, m := range slices.Backward(n.Members) {
				n.byKey[m.Key], n.byFoldedKey[fold(m.Key)] = m, m
			}
		}
		return cmp.Or(n.byKey[key], n.byFoldedKey[fold(key)])
	}
	for _, m := range n.Members {
		if m.Key == key {
			return m
		}
		if near == nil && strings.EqualFold(m.Key, key) {
			near = m
		}
	}
	return near
}

func fold(key string) string { return strings.ToLower(strings.ToUpper(key)) }

// MapsOn returns the maps that start on a line, or whose keys do, outermost first.
// The result is shared: do not change it.
func (d *Document) MapsOn(line int) (found []*Node) {
	if found, ok := d.mapsOn[line]; ok || line < 1 || line > len(d.starts) {
		return found
	}
	from, to := d.starts[line-1], len(d.text)
	if line < len(d.starts) {
		to = d.starts[line] - 1
	}
	for queue := []*Node{d.Root}; len(queue) > 0; queue = queue[1:] {
		members := queue[0].Members
		first, _ := slices.BinarySearchFunc(members, from, func(m *Node, at int) int { return m.end - at })
		for _, m := range members[first:] {
			if m.head > to {
				break
			}
			if queue = append(queue, m); m.IsMap() && (m.head >= from || from <= m.start && m.start <= to || from <= m.mark && m.mark <= to) {
				found = append(found, m)
			}
		}
	}
	d.mapsOn[line] = found
	return found
}

// Value returns a scalar as its text, true, false or nil, and a list or map as
// a []any or a map[string]any of such. An alias gives nil, as does a nil node.
func (n *Node) Value() any {
	switch {
	case n == nil || n.kind == alias:
		return nil
	case n.kind == list:
		values := make([]any, len(n.Members))
		for i, m := range n.Members {
			values[i] = m.Value()
		}
		return values
	case n.kind == mapping:
		values := map[string]any{}
		for _, m := range n.Members {
			values[m.Key] = m.Value()
		}
		return values
	}
	switch written := n.written(); parse.YAMLKind(written) {
	case parse.Null:
		return nil
	case parse.Bool:
		return strings.EqualFold(written, "true")
	default:
		return n.text
	}
}

func (n *Node) written() string { return n.doc.text[n.start:n.end] }

// style returns the quote or block mark that a scalar starts with, or 0.
func (n *Node) style() byte {
	if n == nil || n.kind != scalar || n.start == n.end || !strings.Contains(`"'|>`, n.written()[:1]) {
		return 0
	}
	return n.doc.text[n.start]
}

// lineStart returns the start of the line with an offset, at once however long that line is.
func (d *Document) lineStart(at int) int {
	i, _ := slices.BinarySearch(d.starts, at+1)
	return d.starts[i-1]
}

// indentAt returns the white space that starts the line with an offset.
func (d *Document) indentAt(at int) string {
	line := d.text[d.lineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Text returns the file's text with the changes.
func (d *Document) Text() (string, error) {
	// What is added to the end of an inner value goes before what is added after that value.
	slices.SortStableFunc(d.changed, func(a, b *Node) int { return b.depth() - a.depth() })
	for _, n := range d.changed {
		n.settle()
	}
	d.changed = nil
	text, err := apply(d.text, d.splices)
	// A line is removed with the end of the line before it, and the first has none.
	if len(d.splices) > 0 && d.splices[0].start == 0 && d.splices[0].text == "" && lineEnd(text, 0) == 0 {
		text = text[nextLine(text, 0):]
	}
	return text, err
}

func (n *Node) depth() (depth int) {
	for ; n.Parent != nil; n = n.Parent {
		depth++
	}
	return depth
}

// splice writes text, whose lines end with LF, with the line ends that the file has there.
func (d *Document) splice(start, end int, text string) {
	if strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\n", eolAt(d.text, start))
	}
	d.splices = append(d.splices, splice{start, end, text})
}
