package index

import (
	"math/bits"

	"github.com/itemreg/itemreg/internal/words"
	"github.com/itemreg/itemreg/search/internal/match"
)

// grams lists the texts that contain each short run of letters:
//
//   - three letters of one word, other than its first three;
//   - a letter of an unspaced script, alone and with the letter after it;
//   - the initial consonant of a Hangul syllable.
//
// Runs are hashed to buckets and not stored, so a list may hold other texts too.
type grams struct {
	shift  uint
	starts []uint32 // of each bucket in texts
	texts  []uint32
}

func (g *grams) bucket(a, b, c uint16) uint32 {
	const golden = 0x9e3779b97f4a7c15
	return uint32((uint64(a) | uint64(b)<<16 | uint64(c)<<32) * golden >> g.shift)
}

func newGrams(s *segment) grams {
	size := min(bits.Len(uint(len(s.folded)/4)), 17)
	g := grams{shift: uint(64 - size), starts: make([]uint32, 1<<size+2)}
	var buckets []uint32
	// Counts go two places up and the fill moves them one, which leaves each
	// bucket's start at its own number.
	for id := range s.texts {
		buckets = g.appendBuckets(buckets[:0], s.text(uint32(id)))
		for _, b := range buckets {
			g.starts[b+2]++
		}
	}
	accumulate(g.starts)
	g.texts = make([]uint32, g.starts[len(g.starts)-1])
	for id := range s.texts {
		buckets = g.appendBuckets(buckets[:0], s.text(uint32(id)))
		for _, b := range buckets {
			g.texts[g.starts[b+1]] = uint32(id)
			g.starts[b+1]++
		}
	}
	return g
}

func (g *grams) appendBuckets(buckets []uint32, t words.Text) []uint32 {
	for i := range t.Len() {
		w := t.Word(i)
		for j := 1; j+match.MinInside <= len(w); j++ {
			if !words.Unspaced(w[j]) {
				buckets = append(buckets, g.bucket(w[j], w[j+1], w[j+2]))
			}
		}
	}
	for i, c := range t.Letters {
		if !words.Unspaced(c) {
			continue
		}
		buckets = append(buckets, g.bucket(c, 0, 0))
		if i+1 < len(t.Letters) {
			buckets = append(buckets, g.bucket(c, t.Letters[i+1], 0))
		}
		if initial := words.Initial(c); initial != c {
			buckets = append(buckets, g.bucket(initial, 0, 0))
		}
	}
	return buckets
}

// lookup returns, in order, texts that include all those in which w matches
// inside a word or with its last syllable completed.
func (g *grams) lookup(w *match.Word) []uint32 {
	if !w.Inside {
		return nil
	}
	rarest := g.texts
	try := func(a, b, c uint16) {
		bucket := g.bucket(a, b, c)
		if list := g.texts[g.starts[bucket]:g.starts[bucket+1]]; len(list) <= len(rarest) {
			rarest = list
		}
	}
	letters := w.Letters
	if w.Completions != nil {
		try(words.Initial(letters[len(letters)-1]), 0, 0)
		letters = letters[:len(letters)-1]
	}
	for i, c := range letters {
		switch {
		case !w.Unspaced && i+match.MinInside <= len(letters):
			try(c, letters[i+1], letters[i+2])
		case words.Unspaced(c) && i+1 < len(letters):
			try(c, letters[i+1], 0)
		case words.Unspaced(c):
			try(c, 0, 0)
		}
	}
	return rarest
}
