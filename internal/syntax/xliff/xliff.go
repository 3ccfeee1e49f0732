// Package xliff reads and writes XLIFF 1.2, the format of translators' tools, as plain texts. It knows nothing about items.
//
// XML cannot hold most control characters, so one such as a form feed is written as <x ctype="x-char-12"/>.
package xliff

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"
)

// A File is one <file> of a document.
type File struct {
	Original                       string
	SourceLanguage, TargetLanguage string
	Units                          []Unit
	Line                           int // when read
}

// A Unit is one text with its translation.
type Unit struct {
	ID             string
	Source, Target string
	// Unfinished says that the state of the target is "new", or that it needs work or review.
	Unfinished bool

	Notes []string
	// PreviousSource is what an unfinished Target was made from. It is written and not read.
	PreviousSource string

	// Reading sets the rest.
	Name       string   // the resname
	Locations  []string // the references of the PO entry that it was made from
	IsHeader   bool     // it is the header of a PO file
	Line       int
	TargetLine int
	// Opaque says that the target has an inline tag which stands for something that the file does not give.
	Opaque bool
}

const charType = "x-char-"

// Bytes returns a document with the file, in UTF-8.
func (f *File) Bytes() []byte {
	var b bytes.Buffer
	b.WriteString(xml.Header + `<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">` + "\n")
	fmt.Fprintf(&b, "  <file original=\"%s\" source-language=\"%s\" target-language=\"%s\" datatype=\"plaintext\">\n    <body>\n",
		escape(f.Original), escape(f.SourceLanguage), escape(f.TargetLanguage))
	for _, u := range f.Units {
		approved, state := "", ""
		if u.Unfinished {
			state = ` state="needs-review-translation"`
		} else if u.Target != "" {
			approved, state = ` approved="yes"`, ` state="translated"`
		}
		fmt.Fprintf(&b, "      <trans-unit id=\"%s\" resname=\"%[1]s\" xml:space=\"preserve\"%s>\n", escape(u.ID), approved)
		fmt.Fprintf(&b, "        <source>%s</source>\n        <target%s>%s</target>\n", inline(u.Source), state, inline(u.Target))
		for _, note := range u.Notes {
			fmt.Fprintf(&b, "        <note from=\"developer\">%s</note>\n", escape(note))
		}
		if u.PreviousSource != "" {
			fmt.Fprintf(&b, "        <alt-trans alttranstype=\"previous-version\">\n          <source>%s</source>\n          <target>%s</target>\n        </alt-trans>\n",
				inline(u.PreviousSource), inline(u.Target))
		}
		b.WriteString("      </trans-unit>\n")
	}
	b.WriteString("    </body>\n  </file>\n</xliff>\n")
	return b.Bytes()
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder does not fail
	return b.String()
}

// readable undoes the escapes that only an attribute needs.
var readable = strings.NewReplacer("&#34;", `"`, "&#39;", "'", "&#xA;", "\n")

func inline(text string) string {
	var b strings.Builder
	done, tags := 0, 0
	for i, r := range text {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			tags++
			fmt.Fprintf(&b, `%s<x id="%d" ctype="%s%d"/>`, readable.Replace(escape(text[done:i])), tags, charType, r)
			done = i + len(string(r))
		}
	}
	return b.String() + readable.Replace(escape(text[done:]))
}
