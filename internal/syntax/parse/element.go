package parse

import (
	"errors"
	"io"
	"iter"
	"strings"
)

// An Element is an element in a part of a workbook, with its bytes. Its
// methods ignore namespaces. The zero Element stands for none, and has nothing in it.
type Element struct {
	part *outline
	i    int32
}

// An outline is the XML of a part, and its elements in the order in which they open.
type outline struct {
	text     string
	elements []elementRange
}

type elementRange struct {
	start, inner, innerEnd, end int32
	next                        int32 // the first element that is not inside it
}

// ReadElements returns the outermost element of some XML. An element that is never
// closed ends with the one around it, since Excel writes a bare <br> in the shapes of comments.
func ReadElements(text string) (Element, error) {
	if strings.Contains(text[:min(len(text), 4)], "\x00") {
		return Element{}, errors.New("it is not in UTF-8")
	}
	o := &outline{text, make([]elementRange, 0, strings.Count(text, "<")-strings.Count(text, "</"))}
	var open []int32
	s := newXMLScanner(strings.NewReader(text))
	for s.nextTag() {
		start, end, count := int32(s.start), int32(s.end), int32(len(o.elements))
		if s.opens {
			o.elements = append(o.elements, elementRange{start, end, end, end, count + 1})
			if !s.closes {
				open = append(open, count)
			}
		}
		for closed := s.opens; !closed && len(open) > 0; open = open[:len(open)-1] {
			i := open[len(open)-1]
			e := &o.elements[i]
			e.innerEnd, e.end, e.next = start, start, count
			if closed = (Element{o, i}).Name() == string(s.name); closed {
				e.end = end
			}
		}
		if len(open) == 0 && len(o.elements) > 0 {
			return Element{o, 0}, nil
		}
	}
	return Element{}, errors.Join(s.err, io.ErrUnexpectedEOF)
}

// Exists reports whether e is an element.
func (e Element) Exists() bool { return e.part != nil }

// Source returns the XML of the whole part, in which the ranges lie.
func (e Element) Source() string { return e.part.text }

// Range returns the bytes of the element, with its tags.
func (e Element) Range() (start, end int) {
	r := e.part.elements[e.i]
	return int(r.start), int(r.end)
}

// Inner returns the bytes between its tags. For <a/> both are its end.
func (e Element) Inner() (start, end int) {
	r := e.part.elements[e.i]
	return int(r.inner), int(r.innerEnd)
}

// tag returns the name as it is written, and the offset after it.
func (e Element) tag() (name string, end int) {
	if e.part == nil {
		return "", 0
	}
	text, start := e.part.text, int(e.part.elements[e.i].start)+1
	for end = start; text[end] > ' ' && text[end] != '/' && text[end] != '>'; {
		end++
	}
	return text[start:end], end
}

// Name returns the name without its prefix.
func (e Element) Name() string {
	name, _ := e.tag()
	return name[strings.LastIndexByte(name, ':')+1:]
}

// Prefix returns what stands before the name, such as "x:", or "".
func (e Element) Prefix() string {
	name, _ := e.tag()
	return name[:strings.LastIndexByte(name, ':')+1]
}

// Children yields the elements that lie right inside e.
func (e Element) Children() iter.Seq[Element] {
	return func(yield func(Element) bool) {
		if e.part == nil {
			return
		}
		all := e.part.elements
		for i := e.i + 1; i < all[e.i].next && yield(Element{e.part, i}); {
			i = all[i].next
		}
	}
}

// Child returns the first child with a name.
func (e Element) Child(name string) Element {
	for child := range e.Children() {
		if child.Name() == name {
			return child
		}
	}
	return Element{}
}

// Text returns the text of an element that has no children.
func (e Element) Text() string {
	if e.part == nil {
		return ""
	}
	start, end := e.Inner()
	text := e.part.text[start:end]
	if !strings.Contains(text, "<") {
		return unescaped(text)
	}
	s := newXMLScanner(strings.NewReader(text + "<end/>")) // it has a comment or a CDATA section
	s.nextTag()
	return string(s.appendText(nil))
}

func unescaped(text string) string {
	if !strings.ContainsAny(text, "&\r") {
		return text
	}
	return string((&xmlScanner{text: []byte(text)}).appendText(nil))
}

// An Attr is an attribute of an [Element].
type Attr struct {
	Name       string // with its prefix
	Start, End int    // from the space before it to after its closing quote
	written    string
}

// Value returns the text between the quotes.
func (a Attr) Value() string { return unescaped(a.written) }

// Attrs yields the attributes in order.
func (e Element) Attrs() iter.Seq[Attr] {
	return func(yield func(Attr) bool) {
		if e.part == nil {
			return
		}
		tag := e.part.text[:e.part.elements[e.i].inner]
		for _, at := e.tag(); ; {
			name, rest, _ := strings.Cut(tag[at:], "=")
			for rest != "" && rest[0] <= ' ' {
				rest = rest[1:]
			}
			if rest == "" {
				return
			}
			value, rest, ok := strings.Cut(rest[1:], rest[:1])
			a := Attr{strings.TrimSpace(name), at, len(tag) - len(rest), value}
			if at = a.End; !ok || !yield(a) {
				return
			}
		}
	}
}

// Attr returns the value of an attribute, or "".
func (e Element) Attr(name string) string {
	for a := range e.Attrs() {
		if a.Name == name {
			return a.Value()
		}
	}
	return ""
}

// Is reports whether an attribute is true.
func (e Element) Is(name string) bool { return isOn(e.Attr(name)) }
