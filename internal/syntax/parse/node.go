package parse

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Kind is what a file says that a value is.
type Kind uint8

// The kinds of [Node] and [Cell]. Undo notes store their numbers, so a new one goes last.
const (
	Plain  Kind = iota // a cell's text, which may stand for a value of any type
	Null               // Text is as written
	Bool               // Text is "true" or "false" in some letter case
	Number             // Text is as written, and [Node.Scalar] reads it
	String             // text that the file marks as text
	List               // only nodes
	Map                // only nodes
	Error              // only cells: #N/A and the like, or a formula without a result
)

// A Node is a value in a document.
type Node struct {
	Key  string // in a map, the key of this value
	Text string // of a scalar
	Span
	// Line is where the value starts or, in a map, where its key does.
	Line int32
	// Column is free for whoever builds nodes from cells.
	Column uint16
	Kind   Kind
	form   form
	items  []Node
}

// A Span says where a value's parts lie, as offsets in the text that was parsed.
//
//	  price: &usual 120 ,
//	  ▲    ▲       ▲▲  ▲▲
//	Head KeyEnd Mark Start, then End and Comma
//
// Head is the start of the key or dash, or else of the value. Mark follows the
// colon or dash and any anchor and tag. Comma is 0 if none follows. What an alias
// or a merge key brings in has the spans of where it is written.
type Span struct{ Head, KeyEnd, Mark, Start, End, Comma int32 }

// A form is how a node holds its items.
type form uint8

const (
	direct  form = iota
	lazy         // Text is a valid JSON list or map that is not parsed yet
	alias        // they are those of the anchor
	merging      // after them comes one more, whose items are the members as they are written
)

// NewList returns a list of the items.
func NewList(items []Node) Node { return Node{Kind: List, items: items} }

// NewMap returns a map of the items, which have their keys.
func NewMap(items []Node) Node { return Node{Kind: Map, items: items} }

// Items returns the elements of a list or the values of a map, in the file's
// order. Keys are distinct. JSON is parsed as it is asked for, so that a large
// file never stands in memory as a tree: keep the result rather than ask twice.
func (n *Node) Items() []Node {
	switch n.form {
	case lazy:
		return expandJSON(n)
	case merging:
		return slices.Clip(n.items[:len(n.items)-1])
	default:
		return n.items
	}
}

// Written is like [Node.Items], but has only what stands inside the node's own
// bytes: a merge key in place of what it brings in, and nothing for an alias.
func (n *Node) Written() []Node {
	switch n.form {
	case alias:
		return nil
	case merging:
		return n.items[len(n.items)-1].items
	default:
		return n.Items()
	}
}

// Descend returns the node at a path of keys and list indexes, or else the last one on the way, which may be n.
func (n *Node) Descend(path ...string) *Node {
	for _, step := range path {
		items := n.Items()
		i := slices.IndexFunc(items, func(item Node) bool { return item.Key == step })
		if index, err := strconv.Atoi(step); n.Kind == List && err == nil && index < len(items) {
			i = index
		}
		if i < 0 {
			break
		}
		n = &items[i]
	}
	return n
}

// IsAlias reports whether n is written as a YAML alias.
func (n *Node) IsAlias() bool { return n.form == alias }

// IsScalar reports whether n is neither a list nor a map.
func (n *Node) IsScalar() bool { return n.Kind != List && n.Kind != Map }

// Describe says what n is, for a message: `a list`, `the text "x"`, `12`.
func (n *Node) Describe() string {
	switch n.Kind {
	case List:
		return "a list"
	case Map:
		return "a map"
	case Null:
		return "null"
	case Bool, Number:
		return n.Text
	default:
		return Quote(n.Text)
	}
}

// Scalar returns nil, a bool, an int64 (a uint64 above that), a finite float64 or a string.
func (n *Node) Scalar() (any, error) {
	switch n.Kind {
	case Null:
		return nil, nil
	case Bool:
		return strings.EqualFold(n.Text, "true"), nil
	case Number:
		return number(n.Text)
	default:
		return n.Text, nil
	}
}

func number(s string) (any, error) {
	base := 10
	if len(s) > 2 && (s[1] == 'x' || s[1] == 'o' || s[1] == 'b') {
		base = 0
	}
	if base == 10 && strings.ContainsAny(s, ".eE") {
		f, err := strconv.ParseFloat(s, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is not a finite number: write one that is, or quote it as text", Quote(s))
		}
		return f, nil
	}
	if i, err := strconv.ParseInt(s, base, 64); err == nil {
		return i, nil
	}
	if u, err := strconv.ParseUint(strings.TrimPrefix(s, "+"), base, 64); err == nil {
		return u, nil
	}
	return nil, fmt.Errorf("%s does not fit in 64 bits: quote it as text, or add .0 to have it rounded", Quote(s))
}

// Value returns n as a scalar, a []any or a map[string]any. The file's name is for errors.
func (n *Node) Value(file string) (any, error) {
	var ps Problems
	v := n.value(file, &ps)
	return v, ps.Err()
}

func (n *Node) value(file string, ps *Problems) any {
	items := n.Items()
	switch n.Kind {
	case List:
		list := make([]any, len(items))
		for i := range items {
			list[i] = items[i].value(file, ps)
		}
		return list
	case Map:
		m := make(map[string]any, len(items))
		for i := range items {
			m[items[i].Key] = items[i].value(file, ps)
		}
		return m
	default:
		v, err := n.Scalar()
		if err != nil {
			*ps = append(*ps, Errorf(Place{File: file, Line: int(n.Line)}, "%v", err))
		}
		return v
	}
}

// JSON returns n as JSON text, with the keys of maps in the file's order.
func (n *Node) JSON(file string) ([]byte, error) {
	var ps Problems
	text := n.appendJSON(nil, file, &ps)
	return text, ps.Err()
}

func (n *Node) appendJSON(b []byte, file string, ps *Problems) []byte {
	if n.IsScalar() {
		return appendScalar(b, n.value(file, ps))
	}
	brackets := "[]"
	if n.Kind == Map {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, item := range n.Items() {
		if i > 0 {
			b = append(b, ',')
		}
		if n.Kind == Map {
			b = append(appendScalar(b, item.Key), ':')
		}
		b = item.appendJSON(b, file, ps)
	}
	return append(b, brackets[1])
}

func appendScalar(b []byte, v any) []byte {
	text, _ := json.Marshal(v) // every scalar has a JSON form
	if _, ok := v.(float64); ok && !strings.ContainsAny(string(text), ".e") {
		text = append(text, ".0"...)
	}
	return append(b, text...)
}

// A keySet finds the repeated keys of maps that are read one inside another.
type keySet struct {
	stack []seenKey
}

type seenKey struct {
	key  string
	line int
}

// A keyScope is the part of a keySet that belongs to one map.
type keyScope struct {
	start int
	large map[string]int
}

func (s *keySet) open() keyScope { return keyScope{start: len(s.stack)} }

func (s *keySet) close(scope *keyScope) { s.stack = s.stack[:scope.start] }

// add returns the line on which the map had this key before, or 0.
func (s *keySet) add(scope *keyScope, key string, line int) int {
	const scanned = 24 // keys that are searched in order; later ones go in a map
	for _, seen := range s.stack[scope.start:] {
		if seen.key == key {
			return seen.line
		}
	}
	if len(s.stack)-scope.start < scanned {
		s.stack = append(s.stack, seenKey{key, line})
		return 0
	}
	if first := scope.large[key]; first > 0 {
		return first
	}
	if scope.large == nil {
		scope.large = map[string]int{}
	}
	scope.large[key] = line
	return 0
}

func repeatedKey(file, key string, line, first int) Problem {
	return Errorf(Place{File: file, Line: line}, "the key %s is given twice (first at %s): remove one",
		Quote(key), Place{File: file, Line: first})
}

func tooDeep(file string, line int) Problem {
	return Errorf(Place{File: file, Line: line}, "lists and maps are nested deeper than the limit of 64 levels")
}
