// Package jsonscan steps through JSON text and tells where each part lies. It
// builds nothing, so its callers decide what is worth the memory.
//
//	switch kind := s.Value(); kind {
//	case List, Map:
//		for first := true; s.More(kind, first); first = false {
//			// in a map, s.Key() and s.Colon(); then the member's value, or s.Skip()
//		}
//	default: // the scalar is s.Token()
//	}
//
// After the first error every call does nothing, so check [Scanner.Err] once at the end.
// encoding/json tells no positions, and reads neither comments nor NaN.
package jsonscan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Kind is what a value is.
type Kind uint8

// The kinds of value.
const (
	Invalid Kind = iota // there is an error
	Null
	Bool
	Number
	NonFinite // NaN or infinity
	String
	List
	Map
)

// A Dialect says what is accepted beyond standard JSON.
type Dialect uint8

// The dialects.
const (
	Standard Dialect = iota
	// Typed is what people write: it has comments, trailing commas, and tabs inside text.
	Typed
	// Dumped is what games write: it has NaN and infinity, and text with half a
	// character in it, which reads as U+FFFD.
	Dumped
)

// An Error says what is wrong with the text.
type Error struct {
	Line    int
	Message string
	Missing string // if the text is cut short, what should have followed
	TooDeep bool
}

func (e *Error) Error() string { return e.Message }

// A Scanner is a position in JSON text. It does not check that the text is UTF-8.
type Scanner struct {
	Text     string
	Dialect  Dialect
	MaxDepth int // of lists and maps

	Pos, Line int // Line grows by one at each line end that is passed
	Start     int // of the value or key that was read last
	Comma     int // the offset of the comma that More passed, or 0
	Err       *Error

	depth   int
	escaped bool // the last string has a backslash
}

// Token returns the scalar or key that was read last. A string loses its quotes and escapes.
func (s *Scanner) Token() string {
	switch {
	case s.Err != nil:
		return ""
	case s.Text[s.Start] != '"':
		return s.Text[s.Start:s.Pos]
	case s.escaped:
		return Unquote(s.Text[s.Start:s.Pos])
	}
	return s.Text[s.Start+1 : s.Pos-1]
}

// Value reads a scalar, or the opening bracket of a list or map.
func (s *Scanner) Value() Kind {
	c := s.Space()
	s.Start = s.Pos
	switch c {
	case '"':
		return s.string()
	case '[':
		return s.open(List)
	case '{':
		return s.open(Map)
	}
	return s.word()
}

func (s *Scanner) open(kind Kind) Kind {
	if s.depth >= s.MaxDepth {
		s.stop(Error{Message: fmt.Sprintf("it is nested past the limit of %d levels", s.MaxDepth), TooDeep: true})
		return Invalid
	}
	s.depth++
	s.Pos++
	return kind
}

// More moves to the next member of a list or map. If there is none, it passes
// the closing bracket and reports false.
func (s *Scanner) More(in Kind, first bool) bool {
	closer := byte(']')
	if in == Map {
		closer = '}'
	}
	c := s.Space()
	if s.Comma = 0; !first && c == ',' {
		s.Comma = s.Pos
		s.Pos++
		if c = s.Space(); c == closer && s.Dialect != Typed {
			s.fail("a comma stands before %c: remove it", closer)
			return false
		}
	} else if !first && c != closer {
		s.unexpected("a comma or " + string(closer))
	}
	if c == closer {
		s.depth--
		s.Pos++
	}
	return c != closer && s.Err == nil
}

// Key reads the key of a map's member.
func (s *Scanner) Key() {
	if s.Start = s.Pos; s.peek() == '"' {
		s.string()
	} else {
		s.unexpected("a key in double quotes")
	}
}

// Colon passes the colon after a key.
func (s *Scanner) Colon() {
	if s.Space() == ':' {
		s.Pos++
	} else {
		s.unexpected("a colon")
	}
}

// Skip checks a whole value and passes it.
func (s *Scanner) Skip() {
	kind := s.Value()
	for first := true; kind >= List && s.More(kind, first); first = false {
		if kind == Map {
			s.Key()
			s.Colon()
		}
		s.Skip()
	}
}

// Space passes white space and comments. It returns the next byte, or 0 at the end.
func (s *Scanner) Space() byte {
	if s.Pos < len(s.Text) && s.Text[s.Pos] > '/' {
		return s.Text[s.Pos]
	}
	return s.space()
}

func (s *Scanner) space() byte {
	for ; s.Pos < len(s.Text); s.Pos++ {
		switch c := s.Text[s.Pos]; c {
		case ' ', '\t':
		case '\n', '\r':
			s.countLine()
		case '/':
			if s.Dialect != Typed || !s.comment() {
				return s.peek()
			}
		default:
			return c
		}
	}
	return 0
}

func (s *Scanner) countLine() {
	if c := s.Text[s.Pos]; c == '\n' || c == '\r' && !strings.HasPrefix(s.Text[s.Pos+1:], "\n") {
		s.Line++
	}
}

// comment moves to the last byte of a comment, if one starts here.
func (s *Scanner) comment() bool {
	switch rest := s.Text[s.Pos:]; {
	case strings.HasPrefix(rest, "//"):
		s.Pos += len(firstLine(rest)) - 1
		return true
	case strings.HasPrefix(rest, "/*"):
		body, _, closed := strings.Cut(rest[2:], "*/")
		if !closed {
			s.fail("this comment is never closed: add */")
			return false
		}
		for end := s.Pos + len(body) + len("/**/") - 1; s.Pos < end; s.Pos++ {
			s.countLine()
		}
		return true
	}
	return false
}

func firstLine(text string) string {
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		return text[:i]
	}
	return text
}

func (s *Scanner) peek() byte {
	if s.Pos < len(s.Text) {
		return s.Text[s.Pos]
	}
	return 0
}

func (s *Scanner) fail(format string, args ...any) {
	s.stop(Error{Message: fmt.Sprintf(format, args...)})
}

// stop keeps the first error, and moves to the end.
func (s *Scanner) stop(err Error) {
	if s.Pos = len(s.Text); s.Err == nil {
		err.Line, s.Err = s.Line, &err
	}
}

func (s *Scanner) unexpected(want string) {
	if s.Pos >= len(s.Text) {
		s.stop(Error{Message: "the JSON ends where " + want + " should follow: is the file cut short?", Missing: want})
		return
	}
	found, hint := firstLine(s.Text[s.Pos:min(len(s.Text), s.Pos+24)]), ""
	if r, _ := utf8.DecodeRuneInString(found); strings.ContainsRune("'‘’“”", r) {
		hint = `: JSON has only straight double quotes (")`
	} else if strings.HasPrefix(found, "//") || strings.HasPrefix(found, "/*") {
		hint = ": remove the comment"
	}
	if valid := strings.ToValidUTF8(found, ""); valid != "" {
		found = valid
	}
	s.fail("expected %s, found %q%s", want, found, hint)
}

func (s *Scanner) word() Kind {
	end := s.Pos
	for end < len(s.Text) && isWordByte(s.Text[end]) {
		end++
	}
	word, kind := s.Text[s.Pos:end], Invalid
	switch word {
	case "":
		s.unexpected("a value")
		return Invalid
	case "null":
		kind = Null
	case "true", "false":
		kind = Bool
	case "NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf": // as Python, Unity and C write them
		if s.Dialect == Dumped {
			kind = NonFinite
		}
	default:
		if isNumber(word) {
			kind = Number
		}
	}
	if s.Pos = end; kind == Invalid {
		s.fail("%.80q is not a JSON value: write a finite number without leading zeros, true, false, null or text in quotes", word)
	}
	return kind
}

func isWordByte(c byte) bool {
	return c-'0' < 10 || c|0x20-'a' < 26 || c == '-' || c == '+' || c == '.' || c == '_'
}

func isNumber(s string) bool {
	i := 0
	take := func(a, b byte) bool {
		if i == len(s) || s[i] != a && s[i] != b {
			return false
		}
		i++
		return true
	}
	digits := func() bool {
		from := i
		for i < len(s) && s[i]-'0' < 10 {
			i++
		}
		return i > from
	}
	take('-', '-')
	if !take('0', '0') && !digits() || take('.', '.') && !digits() {
		return false
	}
	if take('e', 'E') {
		take('+', '-')
		return digits() && i == len(s)
	}
	return i == len(s)
}

func (s *Scanner) string() Kind {
	s.escaped = false
	for i := s.Pos + 1; i < len(s.Text); i++ {
		switch c := s.Text[i]; {
		case c == '"':
			s.Pos = i + 1
			return String
		case c == '\\':
			r, size := escape(s.Text[i:])
			if size == 0 {
				s.fail(`this text has a backslash that starts no escape: write a backslash as \\`)
				return Invalid
			} else if utf16.IsSurrogate(r) && s.Dialect != Dumped {
				s.fail(`%s is half of a character: add its other half, or remove it`, s.Text[i:i+size])
				return Invalid
			}
			s.escaped, i = true, i+size-1
		case c >= ' ':
		case c == '\n' || c == '\r':
			s.fail(`this text has no closing quote: add one, or write a line break as \n`)
			return Invalid
		case c != '\t' || s.Dialect != Typed:
			s.fail(`this text holds the control character %U: write it as \u%04x`, c, c)
			return Invalid
		}
	}
	s.Pos = len(s.Text)
	s.unexpected("a closing quote")
	return Invalid
}

// Unquote returns what a string says. It must be one that a [Scanner] has accepted.
func Unquote(quoted string) string {
	rest := quoted[1 : len(quoted)-1]
	var text []byte
	for {
		i := strings.IndexByte(rest, '\\')
		if i < 0 && text == nil {
			return rest
		} else if i < 0 {
			return string(append(text, rest...))
		}
		r, size := escape(rest[i:])
		text, rest = utf8.AppendRune(append(text, rest[:i]...), r), rest[i+size:]
	}
}

// escape reads the escape that text starts with, and the next if the two make
// one character. The size is 0 if it is none.
func escape(text string) (r rune, size int) {
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	if r, size = hexEscape(text); utf16.IsSurrogate(r) {
		low, _ := hexEscape(text[size:])
		if whole := utf16.DecodeRune(r, low); whole != utf8.RuneError {
			return whole, 2 * size
		}
	}
	return r, size
}

func hexEscape(text string) (r rune, size int) {
	const length = len(`\u0000`)
	if len(text) < length || text[:2] != `\u` {
		return 0, 0
	}
	n, err := strconv.ParseUint(text[2:length], 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(n), length
}
