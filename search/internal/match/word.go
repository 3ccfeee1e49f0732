package match

import (
	"math"
	"slices"

	"github.com/itemreg/itemreg/internal/words"
)

// The lengths of a typed word at which the rules change.
const (
	// MinInside is the shortest word that is looked for inside other words.
	MinInside    = 3
	oneTypoFrom  = 4
	twoTyposFrom = 8
	// maxFuzzy is the longest word whose automaton fits in 64 bits.
	maxFuzzy = 60
)

// A Word is one word of a query.
type Word struct {
	Letters []uint16
	// Typos is how many it may have.
	Typos int
	// Unspaced says that it has Chinese, Japanese or Korean in it, and so
	// matches as a substring, however short and across words too.
	Unspaced bool
	// Inside says that it may begin in the middle of a word.
	Inside bool
	// Completions are what its last letter may become, if that is Hangul and
	// ends the query.
	Completions []words.Completion

	// anyTypo is all ones, or zero for a word of three letters. That may only be
	// a whole word of four with one letter dropped: "rng" finds Ring.
	anyTypo     uint64
	end         uint64     // the automaton's bit for "every letter read"
	latinPlaces [26]uint64 // Places of a to z
	notLatin    []uint16   // Letters, or nil if they are all from a to z
}

func (w *Word) init(letters []uint16) {
	n := len(letters)
	w.Letters = letters
	if words.IsNumber(letters) {
		return
	}
	w.Unspaced = slices.ContainsFunc(letters, words.Unspaced)
	w.Inside = w.Unspaced || n >= MinInside
	switch {
	case n > maxFuzzy || n < oneTypoFrom-1:
		return
	case n >= twoTyposFrom:
		w.Typos, w.anyTypo = 2, math.MaxUint64
	case n >= oneTypoFrom:
		w.Typos, w.anyTypo = 1, math.MaxUint64
	default:
		w.Typos = 1
	}
	w.end = 1 << n
	for i, c := range letters {
		if 'a' <= c && c <= 'z' {
			w.latinPlaces[c-'a'] |= 2 << i
		} else {
			w.notLatin = letters
		}
	}
}

// A place is where a word matched: the letters from start up to end. The zero
// value is no match.
type place struct {
	start, end int
	cost       Rank // typos and fit
}

func (p place) found() bool { return p.end > 0 }

// A finder looks for the best place of one word in a text.
type finder struct {
	text  *words.Text
	taken []place // by other words
	after int     // where the previous word ended

	best    place
	blocked bool // a match was passed over because it was taken
}

func (f *finder) find(w *Word) {
	f.best, f.blocked = place{}, false
	f.atStarts(w)
	if w.Completions != nil {
		f.composing(w)
	}
	if w.Inside && !f.best.found() {
		f.inside(w)
	}
	if w.Typos > 0 && !f.best.found() {
		f.withTypos(w)
	}
}

// offer keeps p if it is free and the best so far: the cheapest, then the first
// that follows the previous word, then the longest.
func (f *finder) offer(p place) {
	for _, t := range f.taken {
		if p.start < t.end && t.start < p.end {
			f.blocked = true
			return
		}
	}
	b := f.best
	if !b.found() || p.cost < b.cost ||
		p.cost == b.cost && (p.start == b.start || b.start < f.after && p.start >= f.after) {
		f.best = p
	}
}

func (f *finder) atStarts(w *Word) {
	t := f.text
	for i, start := range t.Starts[:t.Len()] {
		if hasPrefix(t.Letters[start:], w.Letters) {
			end := int(start) + len(w.Letters)
			f.offer(place{int(start), end, fitAt(t, i, end)})
		}
	}
}

func (f *finder) inside(w *Word) {
	t := f.text
	for i := range t.Len() {
		limit := int(t.Starts[i+1])
		last := limit - len(w.Letters)
		if w.Unspaced {
			last = limit - 1
		}
		for start := int(t.Starts[i]) + 1; start <= last; start++ {
			if hasPrefix(t.Letters[start:], w.Letters) {
				f.offer(place{start, start + len(w.Letters), Inside})
			}
		}
	}
}

func (f *finder) composing(w *Word) {
	t := f.text
	stem := w.Letters[:len(w.Letters)-1]
	for start := range t.Letters {
		if !hasPrefix(t.Letters[start:], stem) {
			continue
		}
		for _, c := range w.Completions {
			at := start + len(stem)
			if c.Settled != 0 {
				if at == len(t.Letters) || t.Letters[at] != c.Settled {
					continue
				}
				at++
			}
			if at < len(t.Letters) && c.Lo <= t.Letters[at] && t.Letters[at] <= c.Hi {
				fit := Inside
				if slices.Contains(t.Starts, uint16(start)) {
					fit = Completed
				}
				f.offer(place{start, at + 1, fit})
			}
		}
	}
}

func (f *finder) withTypos(w *Word) {
	t := f.text
	for i, start := range t.Starts[:t.Len()] {
		if len(t.Letters)-int(start) < len(w.Letters)-w.Typos {
			break
		}
		s := w.Start()
		for at := int(start); at < len(t.Letters) && !s.Dead(); at++ {
			w.Step(&s, w.Places(t.Letters[at]))
			if !w.Accepts(&s) {
				continue
			}
			if fit := fitAt(t, i, at+1); w.anyTypo != 0 || fit <= Joined {
				f.offer(place{int(start), at + 1, Rank(w.typosAt(&s))*Typo + fit})
			}
		}
	}
}

// fitAt returns the fit of a match from the start of word i up to end.
func fitAt(t *words.Text, i, end int) Rank {
	j := i + 1
	for int(t.Starts[j]) < end {
		j++
	}
	return Fit(int(t.Starts[j]) == end, j > i+1)
}

func hasPrefix(s, prefix []uint16) bool {
	return len(s) >= len(prefix) && slices.Equal(s[:len(prefix)], prefix)
}
