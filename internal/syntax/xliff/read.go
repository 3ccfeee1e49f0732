package xliff

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// Read returns the files of a document. The error is a [parse.Problem] or a list of them.
func Read(name string, data []byte) ([]File, error) {
	text, err := parse.Decode(name, data, parse.TextOptions{Encoding: parse.XMLEncoding(data), Setting: "the encoding of its first line"})
	if err != nil {
		return nil, err
	}
	r := &reader{Decoder: xml.NewDecoder(strings.NewReader(text)), name: name}
	r.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := r.read(); err != nil {
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, r.errorf("not valid XML: %s%s", syntax.Msg, advice(syntax.Msg))
		}
		return nil, parse.AsProblems(err, parse.Place{File: name, Line: r.line()})
	}
	return r.files, nil
}

func advice(message string) string {
	switch {
	case strings.Contains(message, "entity"):
		return ": write & as &amp;, and other characters as themselves"
	case strings.Contains(message, "EOF"):
		return ": get the file again if it was cut short"
	}
	return ""
}

type reader struct {
	*xml.Decoder
	name  string
	files []File
}

func (r *reader) line() int {
	line, _ := r.InputPos()
	return line
}

func (r *reader) errorf(format string, args ...any) error {
	return parse.Errorf(parse.Place{File: r.name, Line: r.line()}, format, args...)
}

func attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// children calls visit with each element in the current one, or in the document. visit reads it to its end.
func (r *reader) children(visit func(xml.StartElement) error) error {
	for {
		token, err := r.Token()
		switch e := token.(type) {
		case xml.StartElement:
			err = visit(e)
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) read() error {
	found := false
	err := r.children(func(e xml.StartElement) error {
		if found = true; e.Name.Local != "xliff" {
			return r.errorf("is not XLIFF: it has <%s> in place of <xliff>", e.Name.Local)
		} else if version := attr(e, "version"); strings.HasPrefix(version, "2") {
			return r.errorf("is XLIFF %s: save it as XLIFF 1.2", version)
		}
		return r.container(false, 0)
	})
	if !errors.Is(err, io.EOF) {
		return err
	} else if !found {
		return r.errorf("is not XLIFF: it has no <xliff>")
	}
	return nil
}

func preserves(e xml.StartElement, outer bool) bool {
	space := attr(e, "space")
	return space == "preserve" || space == "" && outer
}

// container reads an element that holds files, groups or units.
func (r *reader) container(preserve bool, depth int) error {
	if depth > parse.MaxDepth {
		return r.errorf("has groups nested deeper than the limit of %d levels: save it with fewer", parse.MaxDepth)
	}
	return r.children(func(e xml.StartElement) error {
		switch name := e.Name.Local; {
		case name == "file":
			r.files = append(r.files, File{Original: attr(e, "original"), SourceLanguage: attr(e, "source-language"), TargetLanguage: attr(e, "target-language"), Line: r.line()})
		case name != "body" && name != "group" && name != "trans-unit":
			return r.Skip()
		case len(r.files) == 0:
			return r.errorf("has <%s> outside a <file>", name)
		case name == "trans-unit":
			return r.unit(e, preserves(e, preserve))
		}
		return r.container(preserves(e, preserve), depth+1)
	})
}

func (r *reader) unit(start xml.StartElement, preserve bool) error {
	f := &r.files[len(r.files)-1]
	u := Unit{ID: attr(start, "id"), Name: attr(start, "resname"), IsHeader: attr(start, "restype") == "x-gettext-domain-header", Line: r.line()}
	err := r.children(func(e xml.StartElement) (err error) {
		switch e.Name.Local {
		case "source":
			u.Source, _, err = r.text(preserves(e, preserve))
		case "target":
			if u.TargetLine != 0 {
				return r.errorf("has a second <target> in one unit: keep one")
			}
			state := attr(e, "state")
			u.Unfinished = (state == "new" || strings.HasPrefix(state, "needs-")) && attr(start, "approved") != "yes"
			u.TargetLine, f.TargetLanguage = r.line(), cmp.Or(f.TargetLanguage, attr(e, "lang"))
			u.Target, u.Opaque, err = r.text(preserves(e, preserve))
		case "note":
			var note string
			note, _, err = r.text(true)
			u.Notes = append(u.Notes, note)
		case "context-group":
			err = r.children(func(e xml.StartElement) error {
				text, _, err := r.text(true)
				if what := attr(e, "context-type"); what == "sourcefile" {
					u.Locations = append(u.Locations, text)
				} else if what == "linenumber" && len(u.Locations) > 0 {
					u.Locations[len(u.Locations)-1] += ":" + text
				}
				return err
			})
		default:
			err = r.Skip()
		}
		return err
	})
	f.Units = append(f.Units, u)
	return err
}

// text reads the rest of an element as the text that it stands for. Inline tags
// such as <ph> hold their own text, and those such as <g> and <mrk> only wrap some.
func (r *reader) text(preserve bool) (text string, opaque bool, err error) {
	var b strings.Builder
	for depth := 0; depth >= 0 && err == nil; {
		var token xml.Token
		switch token, err = r.Token(); e := token.(type) {
		case xml.CharData:
			b.Write(e)
		case xml.EndElement:
			depth--
		case xml.StartElement:
			number, isChar := strings.CutPrefix(attr(e, "ctype"), charType)
			char, notNumber := strconv.ParseUint(number, 10, 16)
			switch name, same := e.Name.Local, attr(e, "equiv-text"); {
			case name == "mrk" && strings.HasSuffix(attr(e, "mtype"), "deleted"): // a tracked change
			case name != "x" && name != "bx" && name != "ex":
				depth++
				continue
			case isChar && notNumber == nil:
				b.WriteRune(rune(char))
			case same == "" && attr(e, "ctype") == "lb":
				b.WriteByte('\n')
			default:
				b.WriteString(same)
				opaque = opaque || same == ""
			}
			err = r.Skip()
		}
	}
	// Where space need not be preserved, a text on lines of its own has been indented by a formatter.
	if text = b.String(); !preserve && strings.HasPrefix(text, "\n") {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n", r) }), " ")
	}
	return text, opaque, err
}
