package patch

import (
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

var (
	escapeText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	escapeAttr = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#13;", "\n", "&#10;", "\t", "&#9;")
)

// attribute writes an attribute with the space before it, or nothing for the value "".
func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + escapeAttr.Replace(value) + `"`
}

// element writes an element around XML.
func element(name, attributes, inner string) string {
	if inner == "" {
		return "<" + name + attributes + "/>"
	}
	return "<" + name + attributes + ">" + inner + "</" + name + ">"
}

func tagName(e parse.Element) string { return e.Prefix() + e.Name() }

// attributesOf writes the attributes of e with changes, which are pairs of a name and its value.
// The value "" takes an attribute out.
func attributesOf(e parse.Element, changes ...string) string {
	var b strings.Builder
	done := 0 // a bit for each pair
next:
	for a := range e.Attrs() {
		for i := 0; i < len(changes); i += 2 {
			if changes[i] == a.Name {
				b.WriteString(attribute(a.Name, changes[i+1]))
				done |= 1 << (i / 2)
				continue next
			}
		}
		b.WriteString(e.Source()[a.Start:a.End])
	}
	for i := 0; i < len(changes); i += 2 {
		if done&(1<<(i/2)) == 0 {
			b.WriteString(attribute(changes[i], changes[i+1]))
		}
	}
	return b.String()
}

func innerXML(e parse.Element) string {
	start, end := e.Inner()
	return e.Source()[start:end]
}

func isSelfClosed(e parse.Element) bool {
	_, end := e.Range()
	start, _ := e.Inner()
	return start == end
}

// replaced is the splice that puts XML in the place of an element.
func replaced(e parse.Element, xml string) splice {
	start, end := e.Range()
	return splice{start, end, xml}
}

// withText is the splice that gives an element, which has some, other text.
func withText(e parse.Element, text string) splice {
	start, end := e.Inner()
	return splice{start, end, escapeText.Replace(text)}
}

// withAttr is the splice that sets an attribute, or with the value "" takes it out.
func withAttr(e parse.Element, name, value string) splice {
	at, _ := e.Range()
	at += len("<") + len(tagName(e))
	for a := range e.Attrs() {
		if at = a.End; a.Name == name {
			return splice{a.Start, a.End, attribute(name, value)}
		}
	}
	return splice{at, at, attribute(name, value)}
}
