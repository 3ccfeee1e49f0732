package saves

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/itemreg/itemreg/internal/value"
)

const byteOrderMark = "\ufeff"

// textReader returns a file's text, laid out as UTF-8 is. Bytes of another such
// encoding pass through untouched.
func (d *document) textReader(r io.Reader) (io.Reader, error) {
	b := bufio.NewReader(r)
	head, _ := b.Peek(4)
	switch mark := string(head[:min(len(head), 2)]); {
	case mark == "\x1f\x8b":
		return nil, &syntaxError{message: "is compressed with gzip: unpack it first"}
	case mark == "\xff\xfe" && string(head[2:]) != "\x00\x00":
		d.utf16 = binary.LittleEndian
	case mark == "\xfe\xff":
		d.utf16 = binary.BigEndian
	case bytes.IndexByte(head, 0) >= 0:
		return nil, &syntaxError{message: "has NUL bytes, so it is binary or damaged: text must be UTF-8, or UTF-16 with a byte order mark"}
	default:
		return b, nil
	}
	return &utf16Reader{in: b, order: d.utf16}, nil
}

func readWhole(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxDocument+1))
	if len(data) > maxDocument {
		return nil, errTooLarge
	}
	return data, err
}

func readJSON(r io.Reader, each func(*document) error) error {
	d := &document{syntax: jsonSyntax{}, line: 1}
	r, err := d.textReader(r)
	if err != nil {
		return err
	}
	data, err := readWhole(r)
	if err != nil {
		return err
	}
	if err := d.eachJSON(data, each); err != nil || d.index > 0 {
		return err
	}
	return &syntaxError{message: "is empty"}
}

func readJSONLines(r io.Reader, each func(*document) error) error {
	d := &document{syntax: jsonSyntax{}, line: 1}
	return d.eachPiece(r, func(data []byte, atEOF bool) int {
		return lineEnd(data, bytes.IndexAny(data, "\r\n"), atEOF)
	}, func(line []byte) error { return d.eachJSON(line, each) })
}

// lineEnd returns the length of the line whose end starts at i, or 0 if more must be read.
func lineEnd(data []byte, i int, atEOF bool) int {
	switch {
	case i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] == '\n':
		return i + 2
	case i >= 0 && (data[i] == '\n' || i+1 < len(data)):
		return i + 1
	case atEOF:
		return len(data)
	}
	return 0
}

// eachPiece streams text in the pieces that length cuts it into.
func (d *document) eachPiece(r io.Reader, length func(data []byte, atEOF bool) int, each func([]byte) error) error {
	r, err := d.textReader(r)
	if err != nil {
		return err
	}
	s := bufio.NewScanner(r)
	s.Buffer(make([]byte, 32<<10), maxDocument)
	s.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if n := length(data, atEOF); n > 0 {
			return n, data[:n], nil
		}
		return 0, nil, nil
	})
	for s.Scan() {
		if err := each(s.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(s.Err(), bufio.ErrTooLong) {
		return errTooLarge
	}
	return s.Err()
}

// eachJSON hands on the values in data, each with the space around it.
func (d *document) eachJSON(data []byte, each func(*document) error) error {
	for len(data) > 0 {
		d.data, d.nodes = data, d.nodes[:0]
		p := jsonParser{d: d, at: len(data) - len(bytes.TrimPrefix(data, []byte(byteOrderMark)))}
		if p.skipSpace(); p.at < len(data) {
			if d.index++; !p.value(0) {
				return &syntaxError{d.line + lineEnds(data[:p.at]), "not valid JSON: " + p.fault}
			}
			p.skipSpace()
		}
		d.data, data = data[:p.at], data[p.at:]
		if err := each(d); err != nil {
			return err
		}
		d.line += lineEnds(d.data)
	}
	return nil
}

// A jsonParser finds where values lie, which encoding/json does not tell.
type jsonParser struct {
	d     *document
	at    int
	fault string
}

// skipSpace returns the next byte, or 0 at the end.
func (p *jsonParser) skipSpace() byte {
	for ; p.at < len(p.d.data); p.at++ {
		if c := p.d.data[p.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *jsonParser) expected(what string) bool {
	if rest := p.d.data[p.at:]; len(rest) == 0 {
		p.fault = "it is cut short before " + what
		p.at = len(bytes.TrimRight(p.d.data, "\r\n"))
	} else {
		p.fault = fmt.Sprintf("expected %s, found %q", what, rest[:min(len(rest), 12)])
	}
	return false
}

func (p *jsonParser) value(depth int) bool {
	switch p.skipSpace() {
	case '{':
		return p.container(object, '}', depth)
	case '[':
		return p.container(list, ']', depth)
	case '"':
		return p.string()
	}
	data, end := p.d.data, p.at
	for end < len(data) && (data[end]|0x20-'a' < 26 || data[end]-'0' < 10 || data[end] == '-' || data[end] == '+' || data[end] == '.') {
		end++
	}
	k := number
	switch word := data[p.at:end]; string(word) {
	case "null":
		k = null
	case "true", "false", "NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf": // as Python, Unity and C write them
		k = opaque
	default:
		if !json.Valid(word) {
			return p.expected("a value")
		}
	}
	p.d.close(p.d.open(k, p.at), end)
	p.at = end
	return true
}

func (p *jsonParser) string() bool {
	data, i := p.d.data, p.d.open(text, p.at)
	escaped := false
	for p.at++; p.at < len(data) && data[p.at] >= ' '; p.at++ {
		if data[p.at] == '\\' && p.at+1 < len(data) {
			escaped = true
			p.at++
		} else if data[p.at] == '"' {
			p.at++
			if p.d.close(i, p.at); escaped && !json.Valid(p.d.bytes(i)) {
				p.fault = "a string has a bad escape"
				return false
			}
			return true
		}
	}
	return p.expected("a closing quote")
}

func (p *jsonParser) container(k kind, closer byte, depth int) bool {
	if depth >= maxDepth {
		p.fault = fmt.Sprintf("it is nested past the limit of %d levels", maxDepth)
		return false
	}
	i := p.d.open(k, p.at)
	p.at++
	for first := true; p.skipSpace() != closer; first = false {
		if !first && !p.take(',') {
			return p.expected("a comma or " + string(closer))
		}
		if k == object && !p.key() || !p.value(depth+1) {
			return false
		}
	}
	p.at++
	p.d.close(i, p.at)
	return true
}

func (p *jsonParser) key() bool {
	if p.skipSpace() != '"' {
		return p.expected("a key in double quotes")
	}
	return p.string() && (p.take(':') || p.expected("a colon"))
}

func (p *jsonParser) take(c byte) bool {
	found := p.skipSpace() == c
	if found {
		p.at++
	}
	return found
}

type jsonSyntax struct{}

func (jsonSyntax) content(d *document, i int32) []byte {
	raw := d.bytes(i)
	if d.nodes[i].kind != text {
		return raw
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	var s string
	_ = json.Unmarshal(raw, &s) // the parser has checked it
	return []byte(s)
}

func (jsonSyntax) encode(_ *document, _ int32, v scalar) []byte {
	if v.kind == number {
		return []byte(v.text)
	}
	return value.AppendJSON(nil, v.text)
}

func (jsonSyntax) remove(d *document, _ int32, previous []int32) (edits []edit) {
	for _, before := range previous {
		removed := d.nodes[d.nodes[before].after].after
		edits = append(edits, edit{start: d.nodes[before].end, end: d.nodes[removed].end})
	}
	return edits
}

// insert puts the entry first, spaced like the one that was.
func (s jsonSyntax) insert(d *document, object int32, key string, v scalar) []edit {
	at, entry := d.nodes[object].start+1, value.AppendJSON(nil, key)
	if d.nodes[object].after == object+1 {
		return []edit{{at, at, append(append(entry, ':'), s.encode(d, 0, v)...)}}
	}
	firstKey, firstValue := d.nodes[object+1], d.nodes[object+2]
	entry = bytes.Join([][]byte{d.data[at:firstKey.start], entry, d.data[firstKey.end:firstValue.start], s.encode(d, 0, v), {','}}, nil)
	return []edit{{at, at, entry}}
}
