package po

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

var declaredCharset = regexp.MustCompile(`(?i)"Content-Type:[^"]*charset=([\w.:-]+)`)

// Read parses a file. Its encoding is that of its byte order mark, else the charset of its
// header, else UTF-8. The error is a [parse.Problem] or a list of them.
func Read(name string, data []byte) (*File, error) {
	opts := parse.TextOptions{Setting: "the charset of its header"}
	// CHARSET is what a template has, until a translator's program fills it in.
	if m := declaredCharset.FindSubmatch(data[:min(len(data), 64<<10)]); m != nil && string(m[1]) != "CHARSET" {
		opts.Encoding = string(m[1])
	}
	text, err := parse.ReadText(name, data, opts)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(opts.Encoding, "utf-8") && len(text.Content) > len(data) && utf8.Valid(data) && !strings.Contains(string(data), "\x00") {
		return nil, parse.Errorf(parse.Place{File: name}, "is in UTF-8, but its header says charset=%s: change that to UTF-8", opts.Encoding)
	}
	r := reader{file: &File{Name: name, text: text}}
	for at := 0; at < len(text.Content) && err == nil; {
		line, next := lineAt(text.Content, at)
		r.line++
		err = r.take(strings.TrimSpace(line), span{at, next})
		at = next
	}
	if err == nil {
		err = r.finish()
	}
	if err != nil {
		return nil, parse.Errorf(parse.Place{File: name, Line: r.line}, "%v", err)
	}
	return r.file, nil
}

// lineAt returns the rest of the line at an offset, and where the next one starts.
func lineAt(text string, at int) (line string, next int) {
	n := strings.IndexAny(text[at:], "\r\n")
	switch {
	case n < 0:
		return text[at:], len(text)
	case strings.HasPrefix(text[at+n:], "\r\n"):
		return text[at : at+n], at + n + 2
	}
	return text[at : at+n], at + n + 1
}

// A stage is the last keyword that an entry has had.
type stage int

const (
	inComments stage = iota
	inContext
	inSource
	inPlural
	inText
)

type reader struct {
	file *File
	line int

	entry Entry
	begun bool
	stage stage

	// The string that is being read, which may go on for several lines. With no target it is dropped.
	bytes    []byte
	target   *string
	lines    *span
	previous bool // it is in a "#|" comment
}

func (r *reader) take(line string, at span) error {
	switch {
	case line == "":
		return nil
	case line[0] == '#':
		return r.comment(line, at)
	case line[0] == '"':
		if r.stage == inComments {
			return errors.New("has a string that belongs to no msgid or msgstr")
		}
		return r.more(line, at)
	}
	keyword, rest := cutKeyword(line)
	if r.stage == inText && (keyword == "msgctxt" || keyword == "msgid") {
		if err := r.finish(); err != nil {
			return err
		}
	}
	r.begin(at)
	e := &r.entry
	if r.stage == inComments {
		e.Line, e.context = r.line, span{at.start, at.start}
	}
	var target *string
	var lines *span
	switch {
	case keyword == "msgctxt" && r.stage == inComments:
		r.stage, target, lines = inContext, &e.Context, &e.context
	case keyword == "msgid" && r.stage <= inContext:
		r.stage, target, lines = inSource, &e.Source, &e.source
	case keyword == "msgid_plural" && r.stage == inSource:
		r.stage, e.Plural = inPlural, true
	case keyword == "msgstr" && r.stage == inSource, keyword == "msgstr[0]" && r.stage == inPlural:
		r.stage, target, lines, e.TextLine = inText, &e.Text, &e.text, r.line
	case strings.HasPrefix(keyword, "msgstr[") && r.stage == inText && e.Plural:
	case strings.HasPrefix(keyword, "msg"):
		return fmt.Errorf("has %s out of place: an entry is msgctxt, msgid and msgstr, in that order", parse.Quote(keyword))
	default:
		return fmt.Errorf("%s is no line of a PO file: start it with msgctxt, msgid, msgstr, a quote or #", parse.Quote(line))
	}
	if err := r.start(target); err != nil {
		return err
	}
	if r.lines = lines; lines != nil {
		lines.start = at.start
	}
	return r.more(rest, at)
}

func cutKeyword(line string) (keyword, rest string) {
	if i := strings.IndexAny(line, " \t\""); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}

func (r *reader) begin(at span) {
	if !r.begun {
		r.begun, r.entry.whole.start = true, at.start
	}
}

func (r *reader) comment(line string, at span) error {
	if r.stage != inComments {
		if err := r.finish(); err != nil {
			return err
		}
	}
	r.begin(at)
	e := &r.entry
	mark := line[:min(2, len(line))]
	rest := strings.TrimSpace(line[len(mark):])
	switch mark {
	case "#~": // the comments so far were those of an obsolete entry
		*r = reader{file: r.file, line: r.line}
	case "#.":
		e.Notes = append(e.Notes, rest)
	case "#:":
		e.References = append(e.References, rest)
	case "#,":
		e.marks = append(e.marks, at)
		e.Flags = append(e.Flags, strings.FieldsFunc(rest, func(r rune) bool { return r == ',' || r == ' ' })...)
	case "#|":
		e.marks = append(e.marks, at)
		keyword, rest := cutKeyword(rest)
		if keyword != "" || !r.previous {
			var target *string
			if keyword == "msgid" {
				target = &e.PreviousSource
			}
			if err := r.start(target); err != nil {
				return err
			}
			r.previous = true
		}
		return r.more(rest, at)
	}
	return nil
}

// start ends the string that was being read, and begins another.
func (r *reader) start(target *string) error {
	if r.target != nil {
		if *r.target = string(r.bytes); !utf8.Valid(r.bytes) {
			r.line = max(1, r.line-1)
			return errors.New("has escapes such as \\344 that are not UTF-8: write the characters themselves")
		}
	}
	r.bytes, r.target, r.lines, r.previous = r.bytes[:0], target, nil, false
	return nil
}

// more adds the quoted strings of a line.
func (r *reader) more(line string, at span) (err error) {
	if r.lines != nil {
		r.lines.end = at.end
	}
	r.entry.whole.end = at.end
	if !strings.HasPrefix(line, `"`) {
		return errors.New(`needs its text in straight double quotes, as in msgstr "text"`)
	}
	for err == nil && line != "" && line[0] != '#' {
		if line[0] != '"' {
			return fmt.Errorf(`has %s after the closing quote: write a quote inside a text as \"`, parse.Quote(line))
		}
		r.bytes, line, err = unquote(r.bytes, line[1:])
		line = strings.TrimSpace(line)
	}
	return err
}

var numericEscape = regexp.MustCompile(`^(?:[0-3][0-7]{2}|[0-7]{1,2}|x[[:xdigit:]]{1,2})`)

// unquote appends what stands before the closing quote, and returns what follows it.
func unquote(b []byte, s string) (_ []byte, rest string, _ error) {
	for {
		i := strings.IndexAny(s, `"\`)
		if i < 0 || s[i:] == `\` {
			return b, "", errors.New(`has no closing quote: end each line with one, and write a line break as \n`)
		}
		if b = append(b, s[:i]...); s[i] == '"' {
			return b, s[i+1:], nil
		}
		s = s[i+1:]
		if k := strings.IndexByte(escapeLetters, s[0]); k >= 0 {
			b, s = append(b, escaped[k]), s[1:]
			continue
		}
		digits, base := numericEscape.FindString(s), 8
		if digits == "" {
			return b, "", fmt.Errorf(`has the unknown escape \%.1s: write a backslash as \\`, s)
		}
		if s = s[len(digits):]; digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		n, _ := strconv.ParseUint(digits, base, 8) // the pattern lets only a byte through
		b = append(b, byte(n))
	}
}

// finish ends an entry.
func (r *reader) finish() error {
	if err := r.start(nil); err != nil {
		return err
	}
	switch e := r.entry; {
	case r.stage == inComments:
	case r.stage != inText:
		r.line = e.Line
		return errors.New("has an entry with no msgstr: add one, or get the file again if it was cut short")
	case e.Source != "" || e.Context != "":
		r.file.Entries = append(r.file.Entries, e)
	case r.file.header.Line > 0:
		r.line = e.Line
		return errors.New("has a second header, as two files that were pasted together have: keep them apart, or join them with msgcat")
	default:
		r.file.header = e
	}
	*r = reader{file: r.file, line: r.line, bytes: r.bytes}
	return nil
}
