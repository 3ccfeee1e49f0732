package source

import (
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A word is a file's first use of a kind, a tag or a field's name. Whether it is
// a second spelling of another word is known only once the files come together.
type word struct {
	What, Text string
	At         Problem // with no message
	Before     int     // the index of the file's next warning
}

func (r *reader) addWord(what, text string, at func() Problem) {
	if key := [2]string{what, text}; !r.words[key] {
		r.words[key], r.out.Words = true, append(r.out.Words, word{what, text, at(), len(r.out.Warnings)})
	}
}

// noteWord notes a kind or a tag.
func (c *converter) noteWord(what, text string, n *parse.Node) {
	line, column := n.Line, n.Column
	c.addWord(what, text, func() Problem { return Problem{Place: c.place(line, column), Item: c.item, Path: c.path.String()} })
}

// noteField notes the name of a field that no schema declares.
func (r *reader) noteField(at Place, field string) {
	if r.opts.Schema != nil {
		return
	}
	if other := r.opts.stored().spelling(field); other != field {
		r.warnf(at, "the field %q is spelt %q in the registry, which makes two different fields", field, other)
	} else {
		r.addWord("field", field, func() Problem { return Problem{Place: at} })
	}
}

// addWarnings adds a file's warnings, and among them one for each word that is spelt otherwise elsewhere.
func (s *Set) addWarnings(f *File) {
	if s.spellings == nil {
		s.spellings, s.misspelt = map[[2]string]string{}, map[[2]string]bool{}
	}
	done := 0
	for _, w := range f.Words {
		key := [2]string{w.What, foldWord(w.Text)}
		if w.What == "field" {
			key[1] = strings.ToLower(strings.TrimSpace(w.Text))
		}
		switch first, met := s.spellings[key]; {
		case !met:
			s.spellings[key] = w.Text
		case first != w.Text && key[1] != "" && !s.misspelt[[2]string{w.What, w.Text}]:
			// A column is named in each file that has it, and a value only once.
			s.misspelt[[2]string{w.What, w.Text}] = w.What != "field"
			w.At.Message = fmt.Sprintf("the %s %q is spelt %q elsewhere, which makes two different %[1]ss", w.What, w.Text, first)
			s.Warnings, done = append(append(s.Warnings, f.Warnings[done:w.Before]...), w.At), w.Before
		}
	}
	s.Warnings = append(s.Warnings, f.Warnings[done:]...)
}
