package parse

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// A yamlCursor follows the library's nodes through the text to find their bytes,
// since the library does not tell where a value ends. It decides nothing: the
// nodes say what comes next.
type yamlCursor struct {
	text string
	pos  int
	base int // the offset of text in the file's
}

const yamlBreaks = "\r\n\u0085\u2028\u2029"

func isYAMLSpace(r rune) bool { return r == ' ' || r == '\t' || strings.ContainsRune(yamlBreaks, r) }

func (c *yamlCursor) offset() int32 { return int32(c.base + c.pos) }

// upTo returns the offset of the first of some characters after another offset, or the end.
func (c *yamlCursor) upTo(at int, chars string) int {
	if i := strings.IndexAny(c.text[at:], chars); i >= 0 {
		return at + i
	}
	return len(c.text)
}

// ahead returns the text from the next token on.
func (c *yamlCursor) ahead() string {
	at := c.pos
	for at < len(c.text) {
		switch r, size := utf8.DecodeRuneInString(c.text[at:]); {
		case r == '#':
			at = c.upTo(at, yamlBreaks)
		case r == ' ' || r == '\n' || r == '\uFEFF' && at == 0 || (r < ' ' || r > '~') && isYAMLSpace(r):
			at += size
		default:
			return c.text[at:]
		}
	}
	return ""
}

// next moves to the next token, and returns its offset.
func (c *yamlCursor) next() int32 {
	c.pos = len(c.text) - len(c.ahead())
	return c.offset()
}

// take passes the next token if it is the given one.
func (c *yamlCursor) take(token string) bool {
	rest, found := strings.CutPrefix(c.ahead(), token)
	if found {
		c.pos = len(c.text) - len(rest)
	}
	return found
}

// takeAlone is like take for a token that could also start a word.
func (c *yamlCursor) takeAlone(token string) bool {
	rest, found := strings.CutPrefix(c.ahead(), token)
	r, _ := utf8.DecodeRuneInString(rest)
	return found && (rest == "" || isYAMLSpace(r)) && c.take(token)
}

// document passes what stands between documents.
func (c *yamlCursor) document() {
	for {
		c.next()
		if before, _ := utf8.DecodeLastRuneInString(c.text[:c.pos]); before == ' ' || before == '\t' {
			return
		}
		if c.take("%") {
			c.pos = c.upTo(c.pos, yamlBreaks)
		} else if !c.takeAlone("---") && !c.takeAlone("...") {
			return
		}
	}
}

// properties passes a value's anchor and tag, which come in either order.
func (c *yamlCursor) properties(y *yaml.Node) {
	anchored := y.Anchor != "" && c.take("&"+y.Anchor)
	if (y.Style&yaml.TaggedStyle != 0 || y.Tag == "!") && c.take("!") {
		if strings.HasPrefix(c.text[c.pos:], "<") {
			c.pos = min(c.upTo(c.pos, ">")+1, len(c.text))
		} else {
			c.pos = c.upTo(c.pos, " \t,]}"+yamlBreaks)
		}
	}
	if y.Anchor != "" && !anchored {
		c.take("&" + y.Anchor)
	}
}

// scalar passes a scalar, and returns the offset at which it starts.
func (c *yamlCursor) scalar(y *yaml.Node) int32 {
	style := y.Style &^ yaml.TaggedStyle
	if style == 0 && y.Value == "" {
		return c.offset()
	}
	start := c.next()
	switch {
	case style == yaml.DoubleQuotedStyle:
		c.quoted(`"\`)
	case style == yaml.SingleQuotedStyle:
		c.quoted("'")
	case style != 0: // lines under | or >
		c.pos = c.upTo(c.pos, yamlBreaks)
		c.words(y.Value)
		c.pos = c.upTo(c.pos, yamlBreaks)
	case !c.take(y.Value):
		c.words(y.Value)
	}
	return start
}

// quoted passes text in quotes. stops has the quote, and the escape if that is another character.
func (c *yamlCursor) quoted(stops string) {
	at := c.upTo(min(c.pos+1, len(c.text)), stops)
	for at+1 < len(c.text) && (c.text[at] == '\\' || c.text[at:at+2] == "''") {
		at = c.upTo(at+2, stops)
	}
	c.pos = min(at+1, len(c.text))
}

// words passes text that stands in the file as it is, but for its white space.
func (c *yamlCursor) words(text string) {
	for word := range strings.FieldsFuncSeq(text, isYAMLSpace) {
		if i := strings.Index(c.text[c.pos:], word); i >= 0 {
			c.pos += i + len(word)
		}
	}
}

// comma passes the comma after a member in brackets, and returns its offset or 0.
func (c *yamlCursor) comma() int32 {
	if c.take(",") {
		return c.offset() - 1
	}
	return 0
}
