package match

import (
	"cmp"
	"slices"

	"github.com/itemreg/itemreg/internal/words"
)

// maxWords is how many words of a query are read. The fields of a Rank are wide
// enough for that many.
const maxWords = 32

// A Query is typed text, ready to be compared. It is for one goroutine.
type Query struct {
	Words []Word

	text   words.Text
	places []place // of each word, in the text last ranked
	terms  []Term  // made on first use
}

// NewQuery prepares text.
func NewQuery(text string) *Query {
	var folder words.Folder
	t := folder.Typed(text)
	n := min(t.Len(), maxWords)
	q := &Query{Words: make([]Word, n), text: *t, places: make([]place, n)}
	for i := range q.Words {
		q.Words[i].init(t.Word(i))
	}
	if n > 0 {
		last := &q.Words[n-1]
		last.Completions = words.Completions(last.Letters[len(last.Letters)-1])
	}
	return q
}

// Len returns the number of letters, which a text must have to be exact.
func (q *Query) Len() int { return len(q.text.Letters) }

// MaxMissing returns how many words a text may lack and still match: half.
func (q *Query) MaxMissing() int { return len(q.Words) / 2 }

// Rank ranks t by every rule but language. It returns false if t lacks more
// than maxMissing words.
//
// No two words match the same letters. They choose in the order typed; if that
// leaves one without a place, as "s sword" does in Sword Shield, they choose
// again with that one first.
func (q *Query) Rank(t *words.Text, maxMissing int) (Rank, bool) {
	blocked, ok := q.assign(t, 0, maxMissing)
	if !ok {
		return 0, false
	}
	rank := q.total(t)
	if blocked > 0 {
		var first [maxWords]place
		copy(first[:], q.places)
		q.assign(t, blocked, len(q.Words))
		if second := q.total(t); second < rank {
			rank = second
		} else {
			copy(q.places, first[:])
		}
	}
	return rank, rank.MissingWords() <= maxMissing
}

// assign fills q.places, starting with the word first. It returns the earliest
// word that found all its matches taken, or zero, and gives up once more than
// maxAbsent words are not in t at all.
func (q *Query) assign(t *words.Text, first, maxAbsent int) (blocked int, ok bool) {
	clear(q.places)
	f := finder{text: t, taken: q.places}
	if first > 0 {
		f.find(&q.Words[first])
		q.places[first] = f.best
	}
	for i := range q.Words {
		if !q.places[i].found() {
			f.find(&q.Words[i])
			q.places[i] = f.best
		}
		switch {
		case q.places[i].found():
			f.after = q.places[i].end
		case f.blocked:
			blocked = cmp.Or(blocked, i)
		default:
			if maxAbsent--; maxAbsent < 0 {
				return 0, false
			}
		}
	}
	return blocked, true
}

// total adds up the rank of q.places.
func (q *Query) total(t *words.Text) Rank {
	var rank Rank
	var prev place
	typos, missing := 0, 0
	for _, p := range q.places {
		if !p.found() {
			missing++
			continue
		}
		typos += int(p.cost / Typo)
		rank += p.cost%Typo + orderCost(t, prev, p)
		prev = p
	}
	switch {
	case typos > 0 || missing > 0 || !slices.Equal(t.Letters, q.text.Letters):
		rank += Inexact
	case t.Spelling != q.text.Spelling:
		rank += Respelled
	}
	return rank + Rank(min(typos, maxTypos))*Typo + Rank(min(missing, maxWords-1))*Missing
}

func orderCost(t *words.Text, prev, p place) Rank {
	switch {
	case p.start == prev.end:
		return 0
	case !prev.found():
		return Late
	case p.start < prev.end:
		return reversed
	}
	var between Rank
	for _, start := range t.Starts {
		if prev.end <= int(start) && int(start) < p.start {
			between++
		}
	}
	return min(between, maxSkipped) * skipped
}

// Spans returns the bytes of a stored text that the query's words match, in
// order and with neighbours merged.
func (q *Query) Spans(text string) []words.Span {
	var folder words.Folder
	t, sources := folder.Located(text)
	q.Rank(t, len(q.Words))
	places := slices.Clone(q.places)
	slices.SortFunc(places, func(a, b place) int { return a.start - b.start })
	var spans []words.Span
	for _, p := range places {
		if !p.found() {
			continue
		}
		s := words.Span{Start: sources[p.start].Start, End: sources[p.end-1].End}
		if n := len(spans); n > 0 && s.Start <= spans[n-1].End {
			spans[n-1].End = s.End
		} else {
			spans = append(spans, s)
		}
	}
	return spans
}
