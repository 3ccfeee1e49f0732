package parse

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON returns the values in text: one for a JSON file, one a line for JSON
// Lines. It accepts comments and trailing commas, and refuses a repeated key.
func JSON(file, text string) ([]Node, error) {
	p := jsonParser{file: file, text: text, line: 1, check: true}
	var values []Node
	isLines := sync.OnceValue(func() bool { return looksLikeLines(text) })
	for p.space(); p.pos < len(text); p.space() {
		pos, line := p.pos, p.line
		if n := p.value(0, 0); !p.failed {
			values = append(values, n)
			continue
		}
		// In JSON Lines the next line starts afresh, and may have errors of its own.
		if !isLines() {
			break
		}
		_, rest := cutLine(text[pos:])
		p.problems[len(p.problems)-1].Line = line
		p.pos, p.line, p.failed, p.keys = len(text)-len(rest), line+1, false, keySet{}
	}
	return values, p.problems.Err()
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
	p := jsonParser{text: n.Text, line: int(n.Line) + int(n.Column)}
	levels := 1
	if len(n.Text) <= eagerSize {
		levels = MaxDepth + 1
		p.stack = make([]Node, 0, strings.Count(n.Text, ",")+1)
	}
	return p.value(0, levels).items
}

type jsonParser struct {
	file, text string
	pos, line  int
	check      bool // look for repeated keys
	failed     bool
	problems   Problems
	keys       keySet
	stack      []Node
}

func (p *jsonParser) fail(format string, args ...any) {
	if !p.failed {
		p.failed = true
		p.problems = append(p.problems, Errorf(Place{File: p.file, Line: p.line}, format, args...))
	}
	p.pos = len(p.text)
}

func (p *jsonParser) unexpected(want string) {
	if p.pos >= len(p.text) {
		p.fail("the JSON ends where %s should follow: is the file cut short?", want)
		return
	}
	found, _ := cutLine(p.text[p.pos:min(len(p.text), p.pos+24)])
	hint := ""
	if r, _ := utf8.DecodeRuneInString(found); strings.ContainsRune("'‘’“”", r) {
		hint = `: JSON has only straight double quotes (")`
	}
	p.fail("expected %s, found %s%s", want, Quote(strings.ToValidUTF8(found, "")), hint)
}

func (p *jsonParser) peek() byte {
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

// space skips white space and comments.
func (p *jsonParser) space() {
	for p.pos < len(p.text) {
		switch p.text[p.pos] {
		case ' ', '\t':
		case '\n':
			p.line++
		case '\r':
			if !strings.HasPrefix(p.text[p.pos+1:], "\n") {
				p.line++
			}
		case '/':
			if !p.comment() {
				return
			}
			continue
		default:
			return
		}
		p.pos++
	}
}

func (p *jsonParser) comment() bool {
	switch rest := p.text[p.pos:]; {
	case strings.HasPrefix(rest, "//"):
		line, _ := cutLine(rest)
		p.pos += len(line)
		return true
	case strings.HasPrefix(rest, "/*"):
		body, _, closed := strings.Cut(rest[2:], "*/")
		if !closed {
			p.fail("this comment is never closed: add */")
			return false
		}
		p.pos += len(body) + 4
		p.line += countLines(body)
		return true
	}
	return false
}

// value reads one value, and builds so many levels of lists and maps. Deeper ones stay lazy.
func (p *jsonParser) value(depth, levels int) Node {
	n := Node{Line: int32(p.line)}
	switch p.peek() {
	case '{', '[':
		p.container(&n, depth, levels)
	case '"':
		n.Kind, n.Text = String, p.string()
	default:
		p.word(&n)
	}
	return n
}

func (p *jsonParser) word(n *Node) {
	end := p.pos
	for end < len(p.text) && isWordByte(p.text[end]) {
		end++
	}
	n.Text = p.text[p.pos:end]
	switch {
	case n.Text == "null":
		n.Kind = Null
	case n.Text == "true" || n.Text == "false":
		n.Kind = Bool
	case isJSONNumber(n.Text):
		n.Kind = Number
	case n.Text == "":
		p.unexpected("a value")
		return
	default:
		p.fail("%s is not a JSON value: write a finite number without leading zeros, true, false, null or text in quotes", Quote(n.Text))
		return
	}
	p.pos = end
}

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '-' || c == '+' || c == '.' || c == '_'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

func isJSONNumber(s string) bool {
	whole, s := cutDigits(strings.TrimPrefix(s, "-"))
	if whole == "" || len(whole) > 1 && whole[0] == '0' {
		return false
	}
	if rest, ok := strings.CutPrefix(s, "."); ok {
		var fraction string
		if fraction, s = cutDigits(rest); fraction == "" {
			return false
		}
	}
	return s == "" || isExponent(s)
}

func isExponent(s string) bool {
	if len(s) < 2 || s[0]|0x20 != 'e' {
		return false
	}
	digits, rest := cutDigits(trimSign(s[1:]))
	return digits != "" && rest == ""
}

func trimSign(s string) string {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:]
	}
	return s
}

func (p *jsonParser) container(n *Node, depth, levels int) {
	if depth >= MaxDepth {
		p.fail("%s", tooDeep(p.file, p.line).Message)
		return
	}
	start, base, scope := p.pos, len(p.stack), p.keys.open()
	closer := p.text[start] + 2 // ] and } both lie two after their opening brackets
	n.Kind = List
	if closer == '}' {
		n.Kind = Map
	}
	p.pos++
	for p.space(); p.peek() != closer && !p.failed; p.space() {
		var item Node
		if n.Kind == Map {
			item = p.member(&scope, depth+1, levels-1)
		} else {
			item = p.value(depth+1, levels-1)
		}
		if levels > 0 {
			p.stack = append(p.stack, item)
		}
		if p.space(); p.peek() == ',' {
			p.pos++
		} else if p.peek() != closer {
			p.unexpected("a comma or " + string(closer))
		}
	}
	if p.failed {
		return
	}
	p.pos++
	p.keys.close(&scope)
	switch {
	case levels <= 0:
		n.lazy, n.Text = true, p.text[start:p.pos]
	case depth == 0:
		n.items = p.stack
	default:
		n.items = append([]Node(nil), p.stack[base:]...)
		p.stack = p.stack[:base]
	}
}

func (p *jsonParser) member(scope *keyScope, depth, levels int) Node {
	if p.peek() != '"' {
		p.unexpected("a key in double quotes")
		return Node{}
	}
	line := p.line
	key := p.string()
	if p.check && !p.failed {
		if first := p.keys.add(scope, key, line); first > 0 {
			p.problems = append(p.problems, repeatedKey(p.file, key, line, first))
		}
	}
	if p.space(); p.peek() != ':' {
		p.unexpected("a colon")
		return Node{}
	}
	p.pos++
	p.space()
	n := p.value(depth, levels)
	if n.lazy {
		// A lazy node keeps in Column how far below its key it starts.
		n.Column = uint16(min(int(n.Line)-line, 1<<16-1))
	}
	n.Key, n.Line = key, int32(line)
	return n
}

func (p *jsonParser) string() string {
	var unescaped []byte
	start := p.pos + 1
	for p.pos = start; p.pos < len(p.text); {
		switch c := p.text[p.pos]; {
		case c == '"':
			p.pos++
			if unescaped == nil {
				return p.text[start : p.pos-1]
			}
			return string(append(unescaped, p.text[start:p.pos-1]...))
		case c == '\\':
			unescaped = append(unescaped, p.text[start:p.pos]...)
			unescaped = utf8.AppendRune(unescaped, p.escape())
			start = p.pos
		case c == '\n' || c == '\r':
			p.fail(`this text has no closing quote: add one, or write a line break as \n`)
		case c < ' ' && c != '\t':
			p.fail(`this text holds the control character %U: write it as \u%04x`, c, c)
		default:
			p.pos++
		}
	}
	p.unexpected("a closing quote")
	return ""
}

func (p *jsonParser) escape() rune {
	p.pos++
	if i := strings.IndexByte(`"\/bfnrt`, p.peek()); i >= 0 {
		p.pos++
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	r, ok := hexEscape(p.text[p.pos-1:])
	if !ok {
		p.fail(`this text has a backslash that starts no escape: write a backslash as \\`)
		return 0
	}
	p.pos += 5
	if !utf16.IsSurrogate(r) {
		return r
	}
	low, _ := hexEscape(p.text[p.pos:])
	whole := utf16.DecodeRune(r, low)
	if whole == utf8.RuneError {
		p.fail(`\u%04x is half of a character: the text was cut in the middle of one`, r)
		return 0
	}
	p.pos += 6
	return whole
}

func hexEscape(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	r, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(r), err == nil
}
