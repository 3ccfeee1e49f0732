package patch

import (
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
}

type kind uint8

const (
	scalar kind = iota
	alias
	list
	mapping
)

// A Node is a value in a [Document].
//
//	  price: &usual 120,
//	  ▲    ▲       ▲▲  ▲
//	head keyEnd mark start, then end and comma
type Node struct {
	Key     string // in a map
	Members []*Node
	Parent  *Node

	doc  *Document
	kind kind
	flow bool // it stands in brackets

	head, keyEnd, mark, start, end int
	comma                          int // 0 if none follows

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

// ReadDocument reads JSON, which may have comments, or else YAML.
func ReadDocument(text string, json bool) (*Document, error) {
	d := &Document{text: text, json: json, starts: lineStarts(text), look: usualLook}
	s := &scanner{Document: d}
	if d.Root = s.stream(); s.failed {
		return nil, ErrLayout
	}
	return d, nil
}

// IsMap reports whether n is a map.
func (n *Node) IsMap() bool { return n != nil && n.kind == mapping }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n != nil && n.kind == list }

// Member returns the member of a map with a key, or else with it in another letter case, or nil.
func (n *Node) Member(key string) *Node {
	var near *Node
	if !n.IsMap() {
		return nil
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

// MapsOn returns the maps that start on a line, or whose keys do, outermost first.
func (d *Document) MapsOn(line int) (found []*Node) {
	if line < 1 || line > len(d.starts) {
		return nil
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
		return n.doc.unquote(written)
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

func (d *Document) unquote(written string) string {
	switch {
	case written == "" || !strings.ContainsAny(written[:1], `"'|>`) && !strings.ContainsAny(written, "\r\n"):
		return written
	case written[0] == '"' && len(written) > 1 && !strings.ContainsAny(written, "\\\r\n"):
		return written[1 : len(written)-1]
	}
	read := parse.YAML
	if d.json {
		read = parse.JSON
	}
	if values, err := read("", written+"\n"); err == nil && len(values) == 1 {
		return values[0].Text
	}
	return written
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
