package parse

import (
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/syntax/jsonscan"
)

// JSON returns the values in text: one for a JSON file, one a line for JSON
// Lines. It accepts comments and trailing commas, and refuses a repeated key.
func JSON(file, text string) ([]Node, error) {
	p := jsonParser{Scanner: scanJSON(text, 0, 1), file: file, check: true}
	var values []Node
	isLines := sync.OnceValue(func() bool { return looksLikeLines(text) })
	for p.Space(); p.Pos < len(text) || p.Err != nil; p.Space() {
		pos, line := p.Pos, p.Line
		if n := p.value(0); p.Err == nil {
			values = append(values, n)
			continue
		}
		problem := Errorf(Place{File: file, Line: p.Err.Line}, "%s", p.Err.Message)
		if p.Err.TooDeep {
			problem = tooDeep(file, p.Err.Line)
		}
		if p.problems = append(p.problems, problem); !isLines() {
			break
		}
		// In JSON Lines the next line starts afresh, and may have errors of its own.
		_, rest := cutLine(text[pos:])
		p.problems[len(p.problems)-1].Line = line
		p.Scanner, p.keys = scanJSON(text, len(text)-len(rest), line+1), keySet{}
	}
	return values, p.problems.Err()
}

func scanJSON(text string, pos, line int) jsonscan.Scanner {
	return jsonscan.Scanner{Text: text, Pos: pos, Line: line, Dialect: jsonscan.Typed, MaxDepth: MaxDepth}
}

// looksLikeLines reports whether every line starts a map and none leads on to the next.
func looksLikeLines(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && (line[0] != '{' || strings.HasSuffix(line, "},") || strings.HasSuffix(line, "[")) {
			return false
		}
	}
	return true
}

// eagerSize is the size up to which a list or map is parsed to its leaves at once.
const eagerSize = 4 << 10

func expandJSON(n *Node) []Node {
	p := jsonParser{Scanner: scanJSON(n.Text, 0, int(n.Line)+int(n.Column)), base: n.Start}
	levels := 1
	if len(n.Text) <= eagerSize {
		levels = MaxDepth + 1
		p.stack = make([]Node, 0, strings.Count(n.Text, ",")+1)
	}
	return p.value(levels).items
}

// A jsonParser makes nodes of what its scanner finds.
type jsonParser struct {
	jsonscan.Scanner
	file     string
	base     int32 // the offset of the scanner's text in the file's
	check    bool  // look for repeated keys
	problems Problems
	keys     keySet
	stack    []Node
}

var jsonKinds = [...]Kind{
	jsonscan.Null: Null, jsonscan.Bool: Bool, jsonscan.Number: Number,
	jsonscan.String: String, jsonscan.List: List, jsonscan.Map: Map,
}

func (p *jsonParser) offset() int32 { return p.base + int32(p.Pos) }

// value reads one value, and builds so many levels of lists and maps. Deeper ones stay lazy.
func (p *jsonParser) value(levels int) (n Node) {
	p.Space()
	start := p.offset()
	n.Line, n.Span = int32(p.Line), Span{Head: start, KeyEnd: start, Mark: start, Start: start}
	kind := p.Value()
	if n.Kind = jsonKinds[kind]; !n.IsScalar() {
		p.container(&n, kind, levels)
	} else if levels >= 0 {
		n.Text = p.Token()
	}
	n.End = p.offset()
	return n
}

func (p *jsonParser) container(n *Node, kind jsonscan.Kind, levels int) {
	start, base, scope := p.Start, len(p.stack), p.keys.open()
	for more := p.More(kind, true); more; {
		var item Node
		if kind == jsonscan.Map {
			item = p.member(&scope, levels-1)
		} else {
			item = p.value(levels - 1)
		}
		if more = p.More(kind, false); p.Comma > 0 {
			item.Comma = p.base + int32(p.Comma)
		}
		if levels > 0 {
			p.stack = append(p.stack, item)
		}
	}
	p.keys.close(&scope)
	switch {
	case levels <= 0:
		n.form, n.Text = lazy, p.Text[start:p.Pos]
	case start == 0:
		n.items = p.stack
	default:
		n.items = append([]Node(nil), p.stack[base:]...)
		p.stack = p.stack[:base]
	}
}

func (p *jsonParser) member(scope *keyScope, levels int) Node {
	line, head := p.Line, p.offset()
	p.Key()
	key, keyEnd := p.Token(), p.offset()
	if p.check && p.Err == nil {
		if first := p.keys.add(scope, key, line); first > 0 {
			p.problems = append(p.problems, repeatedKey(p.file, key, line, first))
		}
	}
	p.Colon()
	mark := p.offset()
	n := p.value(levels)
	if n.form == lazy {
		// A lazy node keeps in Column how far below its key it starts.
		n.Column = uint16(min(int(n.Line)-line, 1<<16-1))
	}
	n.Key, n.Line, n.Head, n.KeyEnd, n.Mark = key, int32(line), head, keyEnd, mark
	return n
}
