package namelist

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/syntax/charset"
	"github.com/itemreg/itemreg/strhash"
)

// maxLine has room for the longest name and whatever a list puts before it.
const maxLine = 4 * strhash.MaxName

type line struct {
	number int
	text   string
}

// A text is a file without its comments and blank lines.
type text struct {
	lines      []line
	problems   []Problem
	hasher     strhash.Hasher // as the header says
	headerLine int            // zero if there is no header
}

func trim(s string) string { return strings.Trim(s, " \t") }

func readText(r io.Reader) (*text, error) {
	in := bufio.NewReader(r)
	stored, err := charset.OfStream(in)
	if err != nil {
		return nil, err
	}
	in = bufio.NewReader(stored.Reader(in))
	t := &text{}
	var buf []byte
	var previous byte
	for number := 1; ; {
		c, err := in.ReadByte()
		switch {
		case err == io.EOF:
			t.add(number, buf)
			return t, nil
		case err != nil:
			return nil, err
		case c == '\n' && previous == '\r':
		case c == '\n' || c == '\r':
			t.add(number, buf)
			number, buf = number+1, buf[:0]
		case len(buf) <= maxLine:
			buf = append(buf, c)
		}
		previous = c
	}
}

func (t *text) add(number int, raw []byte) {
	// Files that were joined together have a byte order mark on any line, and
	// old DOS tools end a file with Ctrl-Z.
	s := trim(string(bytes.TrimSuffix(bytes.TrimPrefix(raw, []byte(charset.Mark)), []byte("\x1a"))))
	var problem string
	switch {
	case s == "":
	case s[0] == '#':
		problem = t.comment(number, s)
	case len(raw) > maxLine:
		problem = "the line is too long: a name has at most 1,024 bytes"
	case !utf8.ValidString(s) || strings.Contains(s, "\x00"):
		problem = "the line is not UTF-8 text: save the file as UTF-8"
	default:
		t.lines = append(t.lines, line{number, s})
	}
	if problem != "" {
		t.problems = append(t.problems, Problem{number, problem})
	}
}

// comment takes note of the first header.
func (t *text) comment(number int, s string) (problem string) {
	described, ok := strings.CutPrefix(s, HeaderPrefix)
	if !ok || t.headerLine > 0 {
		return ""
	}
	name, caseSensitive := strings.CutSuffix(described, " case-sensitive")
	algorithm, err := strhash.ParseAlgorithm(name)
	if err != nil {
		return err.Error()
	}
	t.hasher, t.headerLine = strhash.Hasher{Algorithm: algorithm, CaseSensitive: caseSensitive}, number
	return ""
}
