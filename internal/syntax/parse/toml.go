package parse

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML returns the one document in text, unless it is empty. Dates and times are
// text in ISO 8601. The nodes have lines, and no spans.
//
// The library's decoder knows no lines and no order, so the tables are put
// together here from what its parser finds.
func TOML(file, text string) ([]Node, error) {
	r := tomlReader{file: file, text: text, line: 1}
	r.parser.Reset([]byte(text))
	root := &tomlValue{Node: Node{Kind: Map, Line: 1}}
	for current := root; !r.stopped && r.parser.NextExpression(); {
		if e := r.parser.Expression(); e.Kind == unstable.KeyValue {
			r.assign(current, e)
		} else {
			current = r.open(root, e)
		}
	}
	if err, ok := errors.AsType[*unstable.ParserError](r.parser.Error()); ok {
		r.syntaxError(err)
	}
	if len(r.problems) > 0 || len(root.members) == 0 {
		return nil, r.problems.Err()
	}
	return []Node{root.node()}, nil
}

// A tomlValue is a value while later lines may still add to it.
type tomlValue struct {
	Node
	origin  tomlOrigin
	depth   int
	members []*tomlValue
	byKey   map[string]*tomlValue // of a large table
}

// A tomlOrigin is how a value came to be, which decides what may add to it.
type tomlOrigin uint8

const (
	assigned tomlOrigin = iota // key = value
	dotted                     // the a of a.b = value
	implied                    // the a of [a.b]
	headed                     // [a], or one entry of [[a]]
	repeated                   // [[a]]
)

func (v *tomlValue) node() Node {
	n := v.Node
	for _, m := range v.members {
		n.items = append(slices.Grow(n.items, len(v.members)-len(n.items)), m.node())
	}
	return n
}

func (v *tomlValue) member(key string) *tomlValue {
	const scanned = 24 // members that are searched in order
	if len(v.members) <= scanned {
		if i := slices.IndexFunc(v.members, func(m *tomlValue) bool { return m.Key == key }); i >= 0 {
			return v.members[i]
		}
		return nil
	}
	if v.byKey == nil {
		v.byKey = map[string]*tomlValue{}
	}
	for _, m := range v.members[len(v.byKey):] {
		v.byKey[m.Key] = m
	}
	return v.byKey[key]
}

type tomlReader struct {
	file, text string
	parser     unstable.Parser
	pos, line  int // of the latest token
	stopped    bool
	problems   Problems
}

// reach moves on to an offset.
func (r *tomlReader) reach(offset int) {
	if offset > r.pos {
		r.pos, r.line = offset, r.line+strings.Count(r.text[r.pos:offset], "\n")
	}
}

func (r *tomlReader) errorf(format string, args ...any) {
	r.problems = append(r.problems, Errorf(Place{File: r.file, Line: r.line}, format, args...))
}

// strayByte matches where the library shows the first byte of a character as if it were the character.
var strayByte = regexp.MustCompile(` U\+00[C-F][0-9A-F]( '.')?`)

func (r *tomlReader) syntaxError(err *unstable.ParserError) {
	r.reach(min(cap(r.parser.Data())-cap(err.Highlight), len(strings.TrimRight(r.text, " \t\r\n"))))
	if strings.Contains(err.Message, "nested more than") { // the library's own limit is far past ours
		r.problems = append(r.problems, tooDeep(r.file, r.line))
		return
	}
	line, _ := cutLine(r.text[strings.LastIndexByte(r.text[:r.pos], '\n')+1:])
	key, value, _ := strings.Cut(line, "=")
	advice := ""
	switch value = strings.TrimSpace(value); {
	case strings.Contains(err.Message, "U+000D"):
		advice = ": save the file with LF or CRLF line ends, since TOML takes no CR alone"
	case strings.Contains(line, "\u00a0"):
		advice = ": this line has a no-break space (U+00A0), which TOML does not count as a space"
	case !strings.ContainsAny(key, `"'#`) && strings.ContainsFunc(key, func(c rune) bool { return c > '~' }):
		advice = ": put quotes around a key that has other letters than A to Z"
	case value != "" && !strings.ContainsAny(value[:1], `"'[{+-0123456789`) && !strings.HasPrefix(value, "true") && !strings.HasPrefix(value, "false"):
		advice = `: put straight quotes (") around text`
	}
	r.errorf("not valid TOML: %s%s", strayByte.ReplaceAllString(err.Message, ""), advice)
}

// add makes a member of a table or list, on the current line.
func (r *tomlReader) add(to *tomlValue, key string, kind Kind, origin tomlOrigin) *tomlValue {
	v := &tomlValue{Node: Node{Key: key, Kind: kind, Line: int32(r.line)}, origin: origin, depth: to.depth + 1}
	if to.members = append(to.members, v); v.depth > MaxDepth && !r.stopped {
		r.problems, r.stopped = append(r.problems, tooDeep(r.file, r.line)), true
	}
	return v
}

// twice reports a value that is defined again, and returns a table to take what follows.
func (r *tomlReader) twice(first *tomlValue) *tomlValue {
	r.problems = append(r.problems, repeatedKey(r.file, first.Key, r.line, int(first.Line)))
	return &tomlValue{depth: first.depth}
}

// open returns the table that a line such as [a.b] or [[a.b]] starts.
func (r *tomlReader) open(table *tomlValue, header *unstable.Node) *tomlValue {
	for keys := header.Key(); !r.stopped && keys.Next(); {
		r.reach(int(keys.Node().Raw.Offset))
		key := string(keys.Node().Data)
		next, isEntry := table.member(key), keys.IsLast() && header.Kind == unstable.ArrayTable
		switch {
		case next == nil && isEntry:
			table = r.add(r.add(table, key, List, repeated), "", Map, headed)
		case next == nil && keys.IsLast():
			table = r.add(table, key, Map, headed)
		case next == nil:
			table = r.add(table, key, Map, implied)
		case isEntry && next.origin == repeated:
			table = r.add(next, "", Map, headed)
		case isEntry || next.origin == assigned || keys.IsLast() && next.origin != implied:
			return r.twice(next)
		case keys.IsLast():
			table, next.origin, next.Line = next, headed, int32(r.line)
		case next.origin == repeated:
			table = next.members[len(next.members)-1]
		default:
			table = next
		}
	}
	return table
}

// assign reads a pair such as a.b = 1.
func (r *tomlReader) assign(table *tomlValue, pair *unstable.Node) {
	for keys := pair.Key(); !r.stopped && keys.Next(); {
		r.reach(int(keys.Node().Raw.Offset))
		key := string(keys.Node().Data)
		switch next := table.member(key); {
		case next == nil && keys.IsLast():
			r.value(r.add(table, key, Null, assigned), pair.Value())
		case next == nil:
			table = r.add(table, key, Map, dotted)
		case keys.IsLast() || next.origin != dotted:
			r.twice(next)
			return
		default:
			table = next
		}
	}
}

func (r *tomlReader) value(v *tomlValue, n *unstable.Node) {
	switch v.Kind, v.Text = String, string(n.Data); n.Kind {
	case unstable.Array:
		v.Kind, v.Text = List, ""
		for elements := n.Children(); !r.stopped && elements.Next(); {
			r.reach(int(elements.Node().Raw.Offset))
			r.value(r.add(v, "", Null, assigned), elements.Node())
		}
	case unstable.InlineTable:
		v.Kind, v.Text = Map, ""
		for pairs := n.Children(); !r.stopped && pairs.Next(); {
			r.assign(v, pairs.Node())
		}
	case unstable.Bool:
		v.Kind = Bool
	case unstable.Integer, unstable.Float:
		v.Kind, v.Text = Number, strings.ReplaceAll(strings.TrimPrefix(v.Text, "+"), "_", "")
		if strings.HasSuffix(v.Text, "inf") || strings.HasSuffix(v.Text, "nan") {
			r.errorf("%s is not a finite number: write one that is, or quote it as text", v.Text)
		}
	case unstable.String:
		if slices.Contains(r.parser.Raw(n.Raw), '\r') {
			v.Text = strings.ReplaceAll(v.Text, "\r\n", "\n") // so that a checkout on Windows gives the same
		}
	default: // the parser leaves dates and times unchecked
		var checked map[string]any
		if err := toml.Unmarshal([]byte("v="+v.Text), &checked); err != nil {
			r.errorf("%s is not a date or time: %s", Quote(v.Text), strings.TrimPrefix(err.Error(), "toml: "))
		}
		v.Text = strings.ToUpper(strings.Replace(v.Text, " ", "T", 1))
	}
}
