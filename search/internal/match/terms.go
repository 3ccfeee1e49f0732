package match

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/words"
)

// A description is too long for the rules of labels: nearly any word lies inside one
// of its words, or a typo away. It is read as a set of terms, and matches if each
// term of the query begins one of them. A term is a word or, in a script with no
// spaces, a letter with the one after it:
//
//	"Heals 20 HP. 回復薬"  ->  heals  20  hp  回復  復薬  薬

const (
	// Unfinished counts the words of the query that only begin one of a description.
	Unfinished = fitStep
	// maxTermLetters is how much of a word counts.
	maxTermLetters = 32
	// pieceSize is how many bytes of a description are folded at a time, since [words.MaxLetters] is less than some have.
	pieceSize = 768
)

// pieces yields a text in parts that end at a space if they can, each with its offset. Those that cannot overlap by a character.
func pieces(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		at := 0
		for len(text)-at > pieceSize {
			end := at + pieceSize
			for i := 0; i < utf8.UTFMax && !utf8.RuneStart(text[end]); i++ {
				end--
			}
			_, last := utf8.DecodeLastRuneInString(text[:end])
			next := end - last
			if i := strings.LastIndexAny(text[at:end], " \n"); i > pieceSize/2 {
				end, next = at+i, at+i
			}
			if !yield(at, text[at:end]) {
				return
			}
			at = next
		}
		yield(at, text[at:])
	}
}

// A Splitter finds the terms of one description after another. The zero value is ready to use.
type Splitter struct {
	folder words.Folder
	term   []byte
}

// Terms calls visit with each term of a description, some perhaps twice. A term is valid only during the call.
func (s *Splitter) Terms(text string, visit func(term []byte)) {
	for _, piece := range pieces(text) {
		eachTerm(s.folder.Typed(piece), false, func(letters []uint16) {
			s.term = appendTerm(s.term[:0], letters)
			visit(s.term)
		})
	}
}

func eachTerm(t *words.Text, typed bool, visit func(letters []uint16)) {
	for i := range t.Len() {
		start, end := int(t.Starts[i]), int(t.Starts[i+1])
		reach := len(t.Letters) // a stored pair may have a space in it
		if typed {
			reach = end
		}
		for at := start; at < end; {
			next := at + 1
			switch {
			case !words.Unspaced(t.Letters[at]):
				for next < end && !words.Unspaced(t.Letters[next]) {
					next++
				}
				visit(t.Letters[at:min(next, at+maxTermLetters)])
			case next < reach && words.Unspaced(t.Letters[next]):
				visit(t.Letters[at : next+1])
			case !typed || at == start || !words.Unspaced(t.Letters[at-1]):
				visit(t.Letters[at:next])
			}
			at = next
		}
	}
}

// appendTerm spells letters so that one term begins with another if its letters do.
func appendTerm(term []byte, letters []uint16) []byte {
	for _, c := range letters {
		if c < 0x80 {
			term = append(term, byte(c))
		} else {
			term = append(term, 0x80|byte(c>>14), byte(c>>7)&0x7f, byte(c)&0x7f)
		}
	}
	return term
}

// A Term is one of a query.
type Term struct {
	Text   []byte
	Spaced bool // it is a word, and so may be [Unfinished]

	letters []uint16
}

// Terms returns the terms of the query, or none if it is too short to tell descriptions apart.
func (q *Query) Terms() []Term {
	if q.terms == nil && (q.Len() >= MinInside || slices.ContainsFunc(q.text.Letters, words.Unspaced)) {
		t := q.text
		t.Starts = t.Starts[:len(q.Words)+1]
		eachTerm(&t, true, func(letters []uint16) {
			q.terms = append(q.terms, Term{appendTerm(nil, letters), !words.Unspaced(letters[0]), letters})
		})
	}
	return q.terms
}

// RankDescription ranks a description by every rule but language. It returns false unless it has all the query's terms.
func (q *Query) RankDescription(s *Splitter, text string) (Rank, bool) {
	const begun, whole = 1, 2
	terms := q.Terms()
	found := make([]uint8, len(terms))
	s.Terms(text, func(term []byte) {
		for i, want := range terms {
			if bytes.Equal(term, want.Text) {
				found[i] = whole
			} else if bytes.HasPrefix(term, want.Text) {
				found[i] = max(found[i], begun)
			}
		}
	})
	rank := Described
	for i, term := range terms {
		if found[i] == begun && term.Spaced {
			rank += Unfinished
		}
	}
	return rank, len(terms) > 0 && !slices.Contains(found, 0)
}

// Locate returns the offset in a description at which the longest of the query's terms first stands, or 0.
func (q *Query) Locate(text string) int {
	if len(q.Terms()) == 0 {
		return 0
	}
	want := slices.MaxFunc(q.Terms(), func(a, b Term) int { return len(a.letters) - len(b.letters) }).letters
	var folder words.Folder
	for offset, piece := range pieces(text) {
		t, sources := folder.Located(piece)
		for at := range t.Letters {
			if hasPrefix(t.Letters[at:], want) && (words.Unspaced(want[0]) || slices.Contains(t.Starts, uint16(at))) {
				return offset + sources[at].Start
			}
		}
	}
	return 0
}
