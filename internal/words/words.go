// Package words turns text into the form that search compares: its letters,
// folded and with nothing between them, and the places where words start.
//
//	"Épée_ofFire +2"  ->  letters  epeeoffire2
//	                      starts   ^   ^ ^   ^
//
// A letter is a UTF-16 code unit, and is never zero.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxLetters is how much of a text is read. It is as long as the longest name.
const MaxLetters = 1024

// Text is a folded text.
type Text struct {
	Letters []uint16
	// Starts has the offset of each word in Letters, and then len(Letters).
	Starts []uint16
	// Spelling is a hash of the spaces and punctuation and of where they stood.
	// It tells "Potion" from "Potion+".
	Spelling uint32
}

// Word returns the letters of the i'th word.
func (t *Text) Word(i int) []uint16 { return t.Letters[t.Starts[i]:t.Starts[i+1]] }

// Len returns the number of words.
func (t *Text) Len() int { return len(t.Starts) - 1 }

// A Span is a range of bytes in the text that was folded.
type Span struct{ Start, End int }

// A Folder folds one text after another. Each result is valid until the next
// call. The zero value is ready to use.
type Folder struct {
	text  Text
	spans []Span

	stored     bool // split at changes of case and script too
	locate     bool // fill spans
	keepPunct  bool
	last       class // of the previous character
	lastAt     int   // offset of its first letter
	space      bool  // a space has passed since the last letter
	possessive int   // offset of the latest letter that follows "letter, apostrophe"
	source     Span  // the character being read
}

// Stored folds a name or label.
func (f *Folder) Stored(s string) *Text {
	f.stored, f.locate = true, false
	return f.fold(s)
}

// Located is like Stored, and also returns where in s each letter came from.
func (f *Folder) Located(s string) (*Text, []Span) {
	f.stored, f.locate = true, true
	t := f.fold(s)
	return t, f.spans
}

// Typed folds a query. It is not split at camelCase, because the case of a
// query must make no difference, nor where the script changes, because that may
// be a typo. Such words match as words run together.
func (f *Folder) Typed(s string) *Text {
	f.stored, f.locate = false, false
	f.text.Letters = slices.Grow(f.text.Letters[:0], len(s))
	return f.fold(s)
}

func (f *Folder) fold(s string) *Text {
	f.keepPunct = false
	f.read(s)
	if len(f.text.Letters) == 0 {
		// A label such as "???" has nothing else to be found by.
		f.keepPunct = true
		f.read(s)
	}
	return &f.text
}

func (f *Folder) read(s string) {
	f.text = Text{Letters: f.text.Letters[:0], Starts: f.text.Starts[:0]}
	f.spans, f.last, f.space, f.possessive = f.spans[:0], gap, false, -1
	marked := !f.keepPunct && strings.ContainsAny(s, markupStarts)
	for i := 0; i < len(s) && len(f.text.Letters) < MaxLetters; {
		if c := s[i]; 'a' <= c && c <= 'z' && f.last == lower && !f.locate {
			// Most characters just carry on a word.
			f.text.Letters = append(f.text.Letters, uint16(c))
			i++
			continue
		}
		if marked {
			if size, isBreak := markupAt(s, i); size > 0 {
				if i += size; isBreak {
					f.add(' ')
				}
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		f.source = Span{i, i + size}
		var parts []byte
		if r >= utf8.RuneSelf && r != utf8.RuneError {
			parts = norm.NFKD.PropertiesString(s[i:]).Decomposition()
		}
		if parts == nil {
			f.add(r)
		}
		for len(parts) > 0 {
			part, n := utf8.DecodeRune(parts)
			f.add(part)
			parts = parts[n:]
		}
		i += size
	}
	f.endWord()
	f.text.Starts = append(f.text.Starts, uint16(len(f.text.Letters)))
}

// add takes one decomposed character.
func (f *Folder) add(r rune) {
	c := classOf(r)
	if c == punct && f.keepPunct {
		c = symbol
	}
	switch c {
	case invisible:
	case gap:
		f.space, f.last = true, gap
	case punct:
		if r == '’' {
			r = '\''
		}
		if r == '\'' && (f.last == lower || f.last == upper) {
			f.endWord()
			f.possessive = len(f.text.Letters)
		}
		f.spell(r)
		f.last = gap
	case accent:
		f.extend(r)
	default:
		if c != unspaced || !f.extend(r) {
			f.letter(r, c)
		}
	}
}

// extend joins r to the letter before it, if r is an accent or the two compose.
func (f *Folder) extend(r rune) bool {
	if f.last == gap {
		return false
	}
	i := len(f.text.Letters) - 1
	composed, ok := compose(f.text.Letters[i], r)
	if ok {
		f.text.Letters[i] = composed
	}
	if f.locate && (ok || classOf(r) == accent) {
		f.spans[i].End = f.source.End
	}
	return ok
}

func (f *Folder) letter(r rune, c class) {
	t := &f.text
	n := len(t.Letters)
	if f.space && n > 0 {
		f.spell(' ')
		if f.possessive == n {
			f.possessive = -1
		}
	}
	switch {
	case f.breaks(c):
		f.endWord()
		t.Starts = append(t.Starts, uint16(n))
	case f.stored && c == lower && f.last == upper && int(t.Starts[len(t.Starts)-1]) < f.lastAt:
		t.Starts = append(t.Starts, uint16(f.lastAt)) // "HTTPServer"
	}
	f.last, f.lastAt, f.space = c, n, false

	r = foldCase(r)
	if plain := plainSpelling(r); plain != "" {
		for _, p := range plain {
			t.Letters = append(t.Letters, uint16(p))
		}
	} else {
		t.Letters = utf16.AppendRune(t.Letters, r)
	}
	for f.locate && len(f.spans) < len(t.Letters) {
		f.spans = append(f.spans, f.source)
	}
}

// breaks reports whether a character of class c starts a word here.
func (f *Folder) breaks(c class) bool {
	switch {
	case c == f.last:
		return false
	case !c.isLetter() || !f.last.isLetter():
		return true
	}
	return f.stored && (c != lower || f.last != upper)
}

// endWord gives the s of "Knight's" back to the word before it.
func (f *Folder) endWord() {
	t := &f.text
	last := len(t.Starts) - 1
	if at := f.possessive; at > 0 && at == len(t.Letters)-1 && t.Letters[at] == 's' && int(t.Starts[last]) == at {
		t.Starts = t.Starts[:last]
	}
}

func (f *Folder) spell(r rune) {
	const fnvPrime = 16777619
	h := (f.text.Spelling ^ uint32(len(f.text.Letters)+1)) * fnvPrime
	f.text.Spelling = (h ^ uint32(r)) * fnvPrime
}

// IsNumber reports whether a word is made of digits.
func IsNumber(word []uint16) bool {
	first := rune(word[0])
	if len(word) > 1 && utf16.IsSurrogate(first) {
		first = utf16.DecodeRune(first, rune(word[1]))
	}
	return unicode.IsDigit(first)
}
