package parse

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"strings"
)

// An xmlScanner walks the tags of a workbook's two large kinds of part, sheets
// and shared strings. It ignores namespaces and checks little: the zip file's
// checksums are what find damage. The RawToken of encoding/xml takes 3 times the
// CPU time and allocates 28 times the bytes (BenchmarkWorkbook).
type xmlScanner struct {
	r *bufio.Reader
	// After next, text is what came before the tag, with its entities still in it.
	text, tag  []byte
	name       []byte // without a prefix
	opens      bool   // <a> or <a/>
	closes     bool   // </a> or <a/>
	depth      int
	start, end int // the tag's bytes
	err        error
}

func newXMLScanner(r io.Reader) *xmlScanner {
	size := 64 << 10
	if text, ok := r.(*strings.Reader); ok {
		size = min(size, text.Len())
	}
	return &xmlScanner{r: bufio.NewReaderSize(r, size)}
}

// until appends the input up to and including delim.
func (s *xmlScanner) until(b []byte, delim byte) ([]byte, bool) {
	for {
		chunk, err := s.r.ReadSlice(delim)
		b, s.end = append(b, chunk...), s.end+len(chunk)
		switch {
		case err == nil:
			return b, true
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && s.depth == 0:
			return b, false
		case errors.Is(err, io.EOF):
			s.err = io.ErrUnexpectedEOF
			return b, false
		default:
			s.err = err
			return b, false
		}
	}
}

// next moves to the next tag. Of markup that is offered in several versions it shows only the fallback.
func (s *xmlScanner) next() bool {
	for s.nextTag() {
		if string(s.name) != extendedMarkup {
			return true
		}
		for outer := s.outerDepth(); s.depth > outer; {
			if !s.nextTag() {
				return false
			}
		}
	}
	return false
}

func (s *xmlScanner) nextTag() bool {
	s.text = s.text[:0]
	for {
		var ok bool
		if s.text, ok = s.until(s.text, '<'); !ok || !s.readTag() {
			return false
		}
		s.text = s.text[:len(s.text)-1]
		if len(s.tag) > 0 && s.tag[0] != '!' && s.tag[0] != '?' {
			break
		}
		if data, ok := bytes.CutPrefix(s.tag, []byte("![CDATA[")); ok {
			s.text = append(s.text, html.EscapeString(string(bytes.TrimSuffix(data, []byte("]]"))))...)
		}
	}
	s.opens = s.tag[0] != '/'
	s.closes = !s.opens || s.tag[len(s.tag)-1] == '/'
	start, end := 0, 1
	if !s.opens {
		start = 1
	}
	for ; end < len(s.tag) && s.tag[end] > ' ' && s.tag[end] != '/'; end++ {
		if s.tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.tag = s.tag[start:end], s.tag[end:]
	if s.opens {
		s.depth++
	}
	if s.closes {
		s.depth--
	}
	return true
}

// readTag reads up to the > that ends a tag, past any inside a value, comment or CDATA section.
func (s *xmlScanner) readTag() bool {
	s.tag, s.start = s.tag[:0], s.end-1
	var quote byte
	for {
		from := len(s.tag)
		var ok bool
		if s.tag, ok = s.until(s.tag, '>'); !ok {
			return false
		}
		var done bool
		switch {
		case s.tag[0] == '!' && bytes.HasPrefix(s.tag, []byte("!--")):
			done = bytes.HasSuffix(s.tag, []byte("-->"))
		case s.tag[0] == '!' && bytes.HasPrefix(s.tag, []byte("![CDATA[")):
			done = bytes.HasSuffix(s.tag, []byte("]]>"))
		default:
			for _, c := range s.tag[from:] {
				if c == quote {
					quote = 0
				} else if quote == 0 && (c == '"' || c == '\'') {
					quote = c
				}
			}
			done = quote == 0
		}
		if done {
			s.tag = s.tag[:len(s.tag)-1]
			return true
		}
	}
}

// outerDepth returns the depth at which the element that has just opened is over.
func (s *xmlScanner) outerDepth() int {
	if s.closes {
		return s.depth
	}
	return s.depth - 1
}

// attr returns the value of one of the tag's attributes, or nil.
func (s *xmlScanner) attr(name string) []byte {
	for rest := s.tag; ; {
		key, after, ok := bytes.Cut(rest, []byte("="))
		if after = bytes.TrimLeft(after, " \t\r\n"); !ok || len(after) == 0 {
			return nil
		}
		var value []byte
		value, rest, _ = bytes.Cut(after[1:], after[:1])
		if string(bytes.TrimSpace(key)) == name {
			return value
		}
	}
}

// appendText appends the text before the tag, as XML defines it.
func (s *xmlScanner) appendText(b []byte) []byte {
	text := s.text
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	for {
		before, after, found := bytes.Cut(text, []byte("&"))
		if b = append(b, before...); !found {
			return b
		}
		var entity []byte
		entity, text, _ = bytes.Cut(after, []byte(";"))
		b = appendEntity(b, string(entity))
	}
}

// richText reads the rest of a string element. It joins the runs, and leaves
// out the phonetic guides that Japanese Excel stores beside what was typed.
func (s *xmlScanner) richText(b []byte) []byte {
	phonetic := false
	for outer := s.outerDepth(); s.depth > outer && s.next(); {
		switch string(s.name) {
		case "rPh":
			phonetic = !s.closes
		case "t":
			if !s.opens && !phonetic {
				b = s.appendText(b)
			}
		}
	}
	return b
}
