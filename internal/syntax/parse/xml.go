package parse

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
)

// XMLText is the key of an element's own text, if it also has attributes or children.
const XMLText = "value"

// XMLLang is the key of the attribute that gives the language of an element and of all inside it.
const XMLLang = "xml:lang"

// maxLanguage bounds the bytes of an [XMLLang], which each text inside it repeats.
const maxLanguage = 100

// XML returns a map that holds the root element of text. The nodes have lines, and no spans.
//
//	<a>text</a>                    Plain, without outer white space
//	<a/>                           Null
//	<a x="1"><y>2</y></a>          a Map of x and y
//	<a x="1">text</a>              a Map of x and [XMLText]
//	<a><y>1</y><y>2</y></a>        a Map of y, which is a List
//	<a>some <b>bold</b> text</a>   a String, with its tags
//
// Names but [XMLLang] lose their namespaces. No entity is expanded but those of XML and HTML,
// and no other file is ever opened.
func XML(file, text string) ([]Node, error) {
	r := xmlReader{file: file, text: text, Decoder: xml.NewDecoder(strings.NewReader(text))}
	r.Entity = xml.HTMLEntity
	r.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // it is UTF-8 by now
	var roots []Node
	for {
		line := r.line()
		token, err := r.Token()
		switch t := token.(type) {
		case xml.StartElement:
			if len(roots) > 0 {
				return nil, Errorf(Place{File: file, Line: line}, "not valid XML: <%s> stands after the end of <%s>: put one element around them all", t.Name.Local, roots[0].Key)
			}
			roots = make([]Node, 1)
			roots[0], err = r.element(t, line, 1)
		case xml.CharData:
			if stray := strings.TrimLeft(string(t), xmlSpace); stray != "" {
				return nil, Errorf(Place{File: file, Line: r.line() - strings.Count(stray, "\n")}, "not valid XML: the text %s stands outside the root element", Quote(strings.TrimSpace(stray)))
			}
		}
		switch {
		case errors.Is(err, io.EOF) && roots == nil:
			return nil, nil
		case errors.Is(err, io.EOF):
			return []Node{{Kind: Map, Line: roots[0].Line, items: roots}}, nil
		case err != nil:
			return nil, r.problem(err)
		}
	}
}

const xmlSpace = " \t\r\n"

var xmlEncoding = regexp.MustCompile(`\A<\?xml\s[^>]*\bencoding\s*=\s*["']([\w.:-]+)["']`)

// XMLEncoding returns the encoding that an XML file declares, or "". A declaration that
// can be read as ASCII and says UTF-16, as .NET writes them, is wrong and passed over.
func XMLEncoding(data []byte) string {
	m := xmlEncoding.FindSubmatch(data[:min(len(data), 200)])
	if m == nil || strings.HasPrefix(strings.ToLower(string(m[1])), "utf") {
		return ""
	}
	return string(m[1])
}

type xmlReader struct {
	*xml.Decoder
	file, text string
	pos, ends  int // an offset, and the line ends before it
}

// line returns the line of the next token.
func (r *xmlReader) line() int {
	to := int(r.InputOffset())
	r.pos, r.ends = to, r.ends+CountLines(r.text[r.pos:to])
	return r.ends + 1
}

func (r *xmlReader) problem(err error) error {
	if _, ours := errors.AsType[Problem](err); ours {
		return err
	}
	message := strings.TrimPrefix(err.Error(), "xml: ")
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message = syntax.Msg
	}
	switch {
	case strings.Contains(message, "character entity"):
		message += ": write & as &amp;"
	case message == "unexpected EOF":
		message = "the file ends before all its elements are closed"
	}
	return Errorf(Place{File: r.file, Line: r.line()}, "not valid XML: %s", printable(message))
}

// element reads the rest of an element, which starts on a line.
func (r *xmlReader) element(start xml.StartElement, line, depth int) (Node, error) {
	n := Node{Key: start.Name.Local, Line: int32(line), Kind: Map}
	if depth > MaxDepth {
		return n, tooDeep(r.file, line)
	}
	members, err := r.attributes(start, line)
	if err != nil {
		return n, err
	}
	var text []byte
	attributes, from := len(members), r.InputOffset()
	for {
		line, to := r.line(), r.InputOffset()
		token, err := r.Token()
		switch t := token.(type) {
		case xml.StartElement:
			members = append(members, Node{})
			members[len(members)-1], err = r.element(t, line, depth+1)
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			own := Node{Key: XMLText, Line: n.Line, Text: strings.Trim(string(text), xmlSpace)}
			if own.Text != "" && len(members) > attributes {
				own.Kind, own.Text = String, strings.ReplaceAll(strings.Trim(r.text[from:to], xmlSpace), "\r\n", "\n")
				members = members[:attributes]
			}
			return r.finish(n, members, attributes, own)
		}
		if err != nil {
			return n, err
		}
	}
}

// attributes returns the attributes of the tag that has just been read, but for the ones that are about XML itself.
func (r *xmlReader) attributes(start xml.StartElement, line int) ([]Node, error) {
	nodes := make([]Node, 0, len(start.Attr))
	var keys keySet
	scope, rest := keys.open(), r.text[r.pos:r.InputOffset()]
	for _, a := range start.Attr {
		open := strings.IndexAny(rest, `"'`)
		end := open + 1 + strings.IndexByte(rest[open+1:], rest[open]) + 1
		line += CountLines(rest[:open])
		n := Node{Key: a.Name.Local, Text: a.Value, Line: int32(line)}
		line, rest = line+CountLines(rest[open:end]), rest[end:]
		isInstance := a.Name.Space == "xsi" || strings.HasSuffix(a.Name.Space, "/XMLSchema-instance")
		if a.Name.Space == "xmlns" || n.Key == "xmlns" || isInstance && n.Key != "type" || n.Key == "space" && a.Name.Space != "" {
			continue
		}
		if n.Key == "lang" && a.Name.Space == "http://www.w3.org/XML/1998/namespace" {
			if n.Key = XMLLang; len(n.Text) > maxLanguage {
				return nil, Errorf(Place{File: r.file, Line: int(n.Line)}, "%s is longer than the limit of %d bytes: give a language such as de or pt-BR", XMLLang, maxLanguage)
			}
		}
		if first := keys.add(&scope, n.Key, int(n.Line)); first > 0 {
			return nil, repeatedKey(r.file, n.Key, int(n.Line), first)
		}
		if n.Text == "" {
			n.Kind = Null
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

// finish gives an element its own text and its members, of which the first are attributes.
func (r *xmlReader) finish(n Node, members []Node, attributes int, own Node) (Node, error) {
	if len(members) == 0 {
		if n.Kind, n.Text = own.Kind, own.Text; n.Text == "" {
			n.Kind = Null
		}
		return n, nil
	}
	if own.Text != "" {
		members = append(members, own)
	}
	if n.items = members; len(members) == attributes {
		return n, nil
	}
	n.items = members[:0]
	places := map[string]int{}
	for _, m := range members {
		i, seen := places[m.Key]
		if !seen {
			places[m.Key], n.items = len(n.items), append(n.items, m)
			continue
		}
		first := &n.items[i]
		if i < attributes {
			return n, Errorf(Place{File: r.file, Line: int(m.Line)}, "<%s> has %s as an attribute (on line %d), and again between its tags: rename one", n.Key, Quote(m.Key), first.Line)
		}
		if first.Kind != List {
			*first = Node{Key: m.Key, Kind: List, Line: first.Line, items: []Node{*first}}
		}
		first.items = append(first.items, m)
	}
	return n, nil
}
