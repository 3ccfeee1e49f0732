package a1

import (
	"iter"
	"strings"
)

// A Kind is what a [Ref] refers to.
type Kind uint8

// The kinds.
const (
	Cells    Kind = iota // an area
	Name                 // a defined name, or a table by its name alone
	Table                // a part of a table, as in Items[Price]
	Function             // a call
)

// A Ref is something outside a formula that the formula names.
//
//	'[1]Weapons:Shields'!$A$2:$C$20
//	▲                    ▲         ▲
//	Start                Mark      End
type Ref struct {
	Kind             Kind
	Start, Mark, End int

	// External says that it lies in another workbook.
	External bool
	// Sheet is "" for the formula's own. LastSheet is "" unless it goes through several.
	Sheet, LastSheet string

	Area    Area // of Cells
	IsRange bool // the area is written with a colon, if only as A1:A1
	// Name is that of a defined name, a function or a table. It is "" for the table that the formula stands in.
	Name string
	// Parts is what follows the name of a table, brackets included. See [Ref.Columns].
	Parts string
}

// With returns the text that goes from Mark to End to make r refer to another area.
func (r Ref) With(a Area) string { return a.text(r.IsRange) }

// Refs yields a formula's references in order. Text in double quotes has none,
// and neither has what is left of a deleted one, such as #REF!A1.
func Refs(formula string) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for s := (scanner{text: formula}); s.at < len(formula); {
			if r, ok := s.next(); ok && !yield(r) {
				return
			}
		}
	}
}

// Rewrite returns a formula in which each reference for which change reports true
// has the text that it returns, from Mark to End.
func Rewrite(formula string, change func(Ref) (string, bool)) string {
	var b strings.Builder
	done := 0
	for r := range Refs(formula) {
		if text, ok := change(r); ok {
			b.WriteString(formula[done:r.Mark])
			b.WriteString(text)
			done = r.End
		}
	}
	if done == 0 {
		return formula
	}
	b.WriteString(formula[done:])
	return b.String()
}

// Translate returns a formula as it is when copied some rows down and columns to the right.
func Translate(formula string, rows, cols int) string {
	return Rewrite(formula, func(r Ref) (string, bool) {
		if r.Kind != Cells {
			return "", false
		}
		moved := r.Area.Translate(rows, cols)
		return r.With(moved), moved != r.Area
	})
}

type scanner struct {
	text string
	at   int
}

func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

func inWord(c byte) bool {
	return isLetter(c) || isDigit(c) || c >= 0x80 || c == '$' || c == '_' || c == '.' || c == '\\' || c == '?'
}

func (s *scanner) word() string {
	start := s.at
	for inWord(s.peek()) {
		s.at++
	}
	return s.text[start:s.at]
}

// quoted reads text in quotes, inside which the quote is doubled.
func (s *scanner) quoted() string {
	quote, start := s.text[s.at], s.at+1
	for s.at++; s.at < len(s.text); {
		if !s.take(quote) {
			s.at++
		} else if !s.take(quote) {
			return s.text[start : s.at-1]
		}
	}
	return s.text[start:]
}

// brackets reads nested square brackets, inside which an apostrophe escapes the next character.
func (s *scanner) brackets() string {
	start := s.at
	for depth := 0; s.at < len(s.text) && (depth > 0 || s.at == start); s.at++ {
		switch s.text[s.at] {
		case '[':
			depth++
		case ']':
			depth--
		case '\'':
			s.at = min(s.at+1, len(s.text)-1)
		}
	}
	return s.text[start:s.at]
}

// next reads at least one byte, and reports whether that began a reference.
func (s *scanner) next() (Ref, bool) {
	r := Ref{Start: s.at, Mark: s.at}
	switch c := s.peek(); {
	case c == '"':
		s.quoted()
		return r, false
	case c == '#':
		s.skipError()
		return r, false
	case c == '\'':
		sheets := strings.ReplaceAll(s.quoted(), "''", "'")
		if !s.take('!') {
			return r, false
		}
		book := strings.LastIndexByte(sheets, ']')
		r.External = book >= 0 && !strings.HasPrefix(sheets, ownBook)
		r.Sheet, r.LastSheet, _ = strings.Cut(sheets[book+1:], ":")
	case c == '[':
		book := s.brackets()
		if !s.sheets(&r) {
			r.Kind, r.Parts, r.End = Table, book, s.at
			return r, true
		}
		r.External = book != ownBook
	case inWord(c):
		s.sheets(&r)
	default:
		s.at++
		return r, false
	}
	ok := s.target(&r)
	r.End = s.at
	return r, ok
}

// ownBook is how a chart, for one, names the workbook that it is in.
const ownBook = "[0]"

func (s *scanner) skipError() {
	s.at++
	if s.word() == "N" && s.take('/') { // #N/A
		s.word()
	} else if s.take('!') && s.word() != "" && s.take(':') {
		s.word()
	}
}

// sheets reads "Weapons!" or "Weapons:Shields!", if that comes next.
func (s *scanner) sheets(r *Ref) bool {
	start := s.at
	first, last := s.word(), ""
	if s.peek() == ':' {
		// The name of a sheet has quotes if it looks like a cell.
		if _, isCell := ParseCell(first); !isCell && s.take(':') {
			last = s.word()
		}
	}
	if !s.take('!') {
		s.at = start
		return false
	}
	r.Sheet, r.LastSheet = first, last
	return true
}

// target reads what follows the names of the sheets.
func (s *scanner) target(r *Ref) bool {
	r.Mark = s.at
	word := s.word()
	switch {
	case word == "":
		return false
	case s.peek() == '(':
		r.Kind, r.Name = Function, word
		return true
	case s.peek() == '[':
		r.Kind, r.Name, r.Parts = Table, word, s.brackets()
		return true
	}
	if end := s.at; s.take(':') {
		s.word()
		if c := s.peek(); c != '(' && c != '!' && c != '[' {
			if r.Area, r.IsRange = ParseArea(s.text[r.Mark:s.at]); r.IsRange {
				return true
			}
		}
		s.at = end
	}
	var isCell bool
	if r.Area, isCell = ParseArea(word); isCell {
		return true
	}
	r.Kind, r.Name = Name, word
	return !isDigit(word[0]) && word[0] != '.' && !strings.EqualFold(word, "TRUE") && !strings.EqualFold(word, "FALSE")
}
