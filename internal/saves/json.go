package saves

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/charset"
	"github.com/itemreg/itemreg/internal/syntax/jsonscan"
	"github.com/itemreg/itemreg/internal/value"
)

func readJSON(in *input, each func(*document) error) error {
	d, err := in.text(jsonSyntax{})
	if err != nil {
		return err
	}
	data, err := in.whole()
	if err != nil {
		return err
	}
	if err := d.eachJSON(data, each); err != nil || d.index > 0 {
		return err
	}
	return &syntaxError{message: "is empty"}
}

func readJSONLines(in *input, each func(*document) error) error {
	d, err := in.text(jsonSyntax{})
	if err != nil {
		return err
	}
	return in.eachPiece(func(data string, atEOF bool) int {
		return lineEnd(data, strings.IndexAny(data, "\r\n"), atEOF)
	}, func(line string) error {
		if open := strings.TrimSpace(line); open == "[" || open == "{" {
			return &syntaxError{d.line, "not valid JSON Lines, where each line is a whole save: if the file is JSON, make its name end in .json"}
		}
		return d.eachJSON(line, each)
	})
}

func scanJSON(data string, at int) jsonscan.Scanner {
	return jsonscan.Scanner{Text: data, Pos: at, Dialect: jsonscan.Dumped, MaxDepth: maxDepth}
}

var jsonKinds = [...]kind{
	jsonscan.Bool: opaque, jsonscan.NonFinite: opaque, jsonscan.Number: number,
	jsonscan.String: text, jsonscan.List: list, jsonscan.Map: object,
}

// eachJSON hands on the values in data, each with the space around it.
func (d *document) eachJSON(data string, each func(*document) error) error {
	for data != "" {
		s := scanJSON(data, len(data)-len(strings.TrimPrefix(data, charset.Mark)))
		var root node
		if s.Space(); s.Pos < len(data) {
			d.index++
			atRoot := s
			d.outline = d.outline[:0]
			d.checkJSON(&s)
			root = node{start: atRoot.Pos, end: s.Pos}
			root.kind = jsonKinds[atRoot.Value()]
			s.Space()
		}
		if s.Err != nil && s.Err.Missing != "" {
			return &syntaxError{d.line + lineEnds(strings.TrimRight(data, "\r\n")), "not valid JSON: it is cut short before " + s.Err.Missing}
		} else if s.Err != nil {
			return &syntaxError{d.line + int64(s.Err.Line), "not valid JSON: " + s.Err.Message}
		}
		d.hold(data[:s.Pos], root)
		if err := each(d); err != nil {
			return err
		}
		data, d.line = data[s.Pos:], d.line+int64(s.Line)
	}
	return nil
}

// An extent is the bytes of a list or map.
type extent struct{ start, end int }

// maxOutline bounds the memory that spares a walk from scanning again what it passes over.
const maxOutline = 4096

// checkJSON passes a value, and notes where its first lists and maps end.
func (d *document) checkJSON(s *jsonscan.Scanner) {
	if c := s.Space(); c != '[' && c != '{' || len(d.outline) == maxOutline {
		s.Skip()
		return
	}
	i, kind := len(d.outline), s.Value()
	d.outline = append(d.outline, extent{start: s.Start})
	for first := true; s.More(kind, first); first = false {
		if kind == jsonscan.Map {
			s.Key()
			s.Colon()
		}
		d.checkJSON(s)
	}
	d.outline[i].end = s.Pos
}

type jsonSyntax struct{}

func (jsonSyntax) entry(d *document, parent node, i, after int) (key, value node, end int, ok bool) {
	s, in := scanJSON(d.data, max(after, parent.start+1)), jsonscan.List
	if parent.kind == object {
		in = jsonscan.Map
	}
	if !s.More(in, i == 0) {
		return key, value, s.Pos, false
	}
	if in == jsonscan.Map {
		s.Key()
		key = node{kind: text, start: s.Start, end: s.Pos}
		s.Colon()
	}
	k := jsonKinds[s.Value()]
	return key, node{kind: k, start: s.Start, end: s.Pos}, 0, true
}

func (jsonSyntax) skip(d *document, start int) int {
	if i, ok := slices.BinarySearchFunc(d.outline, start, func(e extent, at int) int { return e.start - at }); ok {
		return d.outline[i].end
	}
	s := scanJSON(d.data, start)
	s.Skip()
	return s.Pos
}

// anyScalar needs only to tell where tokens start and end, since the syntax has been checked.
func (jsonSyntax) anyScalar(d *document, n node, wanted func(node) bool) bool {
	data := d.data[:d.end(n)]
	for at := n.start; at < len(data); {
		found := node{start: at}
		switch c := data[at]; {
		case c == '"':
			for at++; data[at] != '"'; at++ {
				if data[at] == '\\' {
					at++
				}
			}
			found.kind, at = text, at+1
		case c == '-' || c-'0' < 10:
			for at++; at < len(data) && data[at] > ',' && data[at] != ']' && data[at] != '}'; {
				at++
			}
			found.kind = number
		default:
			at++
			continue
		}
		if found.end = at; wanted(found) {
			return true
		}
	}
	return false
}

func (jsonSyntax) content(d *document, n node) string {
	if n.kind == text {
		return jsonscan.Unquote(d.raw(n))
	}
	return d.raw(n)
}

func (jsonSyntax) encode(_ *document, _ node, v scalar) string {
	if v.kind == number {
		return v.text
	}
	return value.JSON(v.text)
}

func (jsonSyntax) shrink(*document, node, int) []edit { return nil }

// insert puts the entry first, spaced like the one that was.
func (s jsonSyntax) insert(d *document, object node, key string, v scalar) []edit {
	at, before, colon, comma := object.start+1, "", ":", ""
	if first, ok := d.first(object); ok {
		before, colon, comma = d.data[at:first.key.start], d.data[first.key.end:first.value.start], ","
	}
	return []edit{{at, at, before + value.JSON(key) + colon + s.encode(d, node{}, v) + comma}}
}
