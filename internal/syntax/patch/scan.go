package patch

import (
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A scanner finds where the values of a document start and end. JSON is read as
// YAML's values in brackets are, but for its comments.
type scanner struct {
	*Document
	pos    int
	line   int // the offset of the line that space last reached
	depth  int
	failed bool
}

func (s *scanner) fail() { s.failed, s.pos = true, len(s.text) }

func (s *scanner) peek(ahead int) byte {
	if s.pos+ahead < len(s.text) {
		return s.text[s.pos+ahead]
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == 0 }

// at reports whether a mark stands here with space after it.
func (s *scanner) at(mark string) bool {
	return strings.HasPrefix(s.text[s.pos:], mark) && isSpace(s.peek(len(mark)))
}

func (s *scanner) column() int { return s.pos - s.line }

// over reports whether the file or a YAML document ends here.
func (s *scanner) over() bool {
	return s.pos >= len(s.text) || s.column() == 0 && (s.at("---") || s.at("..."))
}

// space skips white space and comments.
func (s *scanner) space() {
	for s.pos < len(s.text) {
		switch c := s.text[s.pos]; {
		case c == ' ' || c == '\t':
			s.pos++
		case c == '\r' || c == '\n':
			s.pos++
			s.line = s.pos
		case c == '#' && !s.json, s.json && c == '/' && s.peek(1) == '/':
			s.pos = lineEnd(s.text, s.pos)
		case s.json && c == '/' && s.peek(1) == '*':
			_, rest, _ := strings.Cut(s.text[s.pos+2:], "*/")
			s.pos = len(s.text) - len(rest)
		default:
			return
		}
	}
}

func (s *scanner) member(parent *Node) *Node {
	n := &Node{doc: s.Document, Parent: parent, head: s.pos, keyEnd: s.pos, mark: s.pos}
	parent.Members = append(parent.Members, n)
	return n
}

func (s *scanner) stream() *Node {
	root := &Node{doc: s.Document, kind: list, end: len(s.text)}
	for s.space(); s.pos < len(s.text); s.space() {
		switch start := s.pos; {
		case s.json:
			s.flowValue(s.member(root))
		case s.over():
			s.pos += len("---")
		case s.column() == 0 && s.peek(0) == '%':
			s.pos = lineEnd(s.text, s.pos)
		default:
			if s.blockValue(s.member(root), -1); s.pos == start {
				s.fail()
			}
		}
	}
	return root
}

// properties skips a value's anchor and tag, and the space around them.
func (s *scanner) properties(n *Node, indent int) {
	for s.space(); !s.json && (s.peek(0) == '&' || s.peek(0) == '!') && (s.line <= n.mark || s.column() > indent); s.space() {
		for !isSpace(s.peek(0)) && !strings.Contains(",]}", s.text[s.pos:s.pos+1]) {
			s.pos++
		}
		n.mark = s.pos
	}
}

func (s *scanner) enter() bool {
	if s.depth++; s.depth > 2*parse.MaxDepth {
		s.fail()
	}
	return !s.failed
}

// blockValue reads the value after a key or a dash that stands in the column indent.
func (s *scanner) blockValue(n *Node, indent int) {
	defer func() { s.depth-- }()
	s.properties(n, indent)
	n.start, n.end = n.mark, n.mark
	below := s.line > n.mark
	// The dashes of a list may stand right under its key.
	if !s.enter() || s.over() || below && s.column() <= indent && (s.column() < indent || !s.at("-") || n.Parent.kind != mapping) {
		return
	}
	n.start = s.pos
	switch c := s.peek(0); {
	case s.at("-"):
		s.blockMembers(n, list)
	case s.at("?"):
		s.fail()
	case c == '[' || c == '{':
		s.brackets(n)
	case c == '|' || c == '>':
		n.end = s.continued(lineEnd(s.text, s.pos), indent, true)
		s.pos = n.end
	case s.atKey():
		s.blockMembers(n, mapping)
	default:
		if s.word(false); c == '*' {
			n.kind = alias
		} else if c != '"' && c != '\'' {
			s.pos = s.continued(s.pos, indent, false)
		}
		n.end = s.pos
	}
}

// continued returns the end of a scalar that goes on in the lines which are indented further than indent.
func (s *scanner) continued(end, indent int, block bool) int {
	for at, first := nextLine(s.text, end), true; at < len(s.text); at = nextLine(s.text, at) {
		line := s.text[at:lineEnd(s.text, at)]
		body := strings.TrimLeft(line, " ")
		switch depth := len(line) - len(body); {
		case isBlank(body):
			continue
		case depth <= indent || !block && body[0] == '#' || depth == 0 && strings.HasPrefix(body, "---"):
			return end
		case block && first:
			indent, first = depth-1, false
		case !block:
			line, _, _ = strings.Cut(line, " #")
			line = strings.TrimRight(line, " \t")
		}
		end = at + len(line)
	}
	return end
}

func (s *scanner) atKey() bool {
	pos := s.pos
	s.word(false)
	is := s.colon() && isSpace(s.peek(0))
	s.pos = pos
	return is
}

func (s *scanner) colon() bool {
	for s.peek(0) == ' ' || s.peek(0) == '\t' {
		s.pos++
	}
	if s.peek(0) != ':' {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) blockMembers(n *Node, k kind) {
	n.kind = k
	column := s.column()
	if p := n.Parent; p.kind == mapping && s.line > n.mark {
		s.look.seeBlock(k, column-(n.head-lineStart(s.text, n.head)))
	}
	for ; !s.over() && s.column() == column && s.at("-") == (k == list); s.space() {
		m := s.member(n)
		if k == list {
			s.pos++
		} else if s.key(m, false); !s.colon() {
			s.fail()
			return
		}
		m.mark = s.pos
		s.blockValue(m, column)
		n.end = m.end
	}
}

func (s *scanner) key(m *Node, flow bool) {
	s.word(flow)
	m.keyEnd, m.Key = s.pos, s.unquote(s.text[m.head:s.pos])
}

// word skips text in quotes, or the rest of a plain scalar's line.
func (s *scanner) word(flow bool) {
	if quote := s.peek(0); quote == '"' || quote == '\'' {
		for s.pos++; s.pos < len(s.text); s.pos++ {
			if c := s.text[s.pos]; c == '\\' && quote == '"' || c == '\'' && quote == c && s.peek(1) == c {
				s.pos++
			} else if c == quote {
				s.pos++
				return
			}
		}
		s.fail()
		return
	}
	end := s.pos
	for ; s.pos < len(s.text); s.pos++ {
		c, next := s.text[s.pos], s.peek(1)
		if c == '\r' || c == '\n' || c == ':' && isSpace(next) || isSpace(c) && (s.json || next == '#') || s.json && c == '/' ||
			flow && (c == ',' || c == ']' || c == '}') {
			break
		}
		if !isSpace(c) {
			end = s.pos + 1
		}
	}
	s.pos = end
}

func (s *scanner) flowValue(n *Node) {
	defer func() { s.depth-- }()
	s.properties(n, -1)
	n.start = s.pos
	switch c := s.peek(0); {
	case !s.enter():
	case c == '[' || c == '{':
		s.brackets(n)
	default:
		if s.word(true); c == '*' {
			n.kind = alias
		}
		if n.end = s.pos; n.start == n.end && !n.Parent.IsMap() {
			s.fail()
		} else if n.start == n.end {
			n.start, n.end = n.mark, n.mark
		}
	}
}

func (s *scanner) brackets(n *Node) {
	closer := byte(']')
	if n.kind, n.flow = list, true; s.peek(0) == '{' {
		n.kind, closer = mapping, '}'
	}
	s.pos++
	for s.space(); s.peek(0) != closer && !s.failed; s.space() {
		m := s.member(n)
		if n.kind == mapping {
			s.key(m, true)
			if s.space(); !s.colon() {
				s.fail()
			}
			m.mark = s.pos
		}
		s.flowValue(m)
		if s.space(); s.peek(0) == ',' {
			m.comma = s.pos
			s.pos++
		} else if s.peek(0) != closer {
			s.fail()
		}
	}
	s.pos = min(s.pos+1, len(s.text))
	if n.end = s.pos; !s.failed {
		s.look.seeBrackets(n)
	}
}
