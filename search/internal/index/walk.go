package index

import (
	"math/bits"

	"github.com/itemreg/itemreg/search/internal/match"
)

// A walk finds the tails that begin with a word, give or take its typos, by
// running the word's automaton down the trie.
type walk struct {
	*segment
	word   *match.Word
	found  []span
	states [maxDepth + 1]match.State // at each depth of the current path
}

func (s *segment) appendWithTypos(found []span, word *match.Word) []span {
	w := walk{segment: s, word: word, found: found}
	w.states[0] = word.Start()
	w.visit(&s.trie.nodes[0], 0)
	return w.found
}

func (w *walk) visit(n *node, depth int) {
	if n.children == 0 {
		w.leaf(n, depth)
		return
	}
	s, next := &w.states[depth], &w.states[depth+1]
	needs, strict := s.Needs()

	// Most children have a letter that is not in the word, and those all lead to
	// one state.
	var other match.State
	var otherAccepts bool
	var otherNext uint32
	if !strict {
		other = *s
		w.word.Step(&other, 0)
		otherAccepts, otherNext = w.word.Accepts(&other), w.mayFollow(&other)
	}

	children := w.trie.childrenOf(n)
	for i := range children {
		child := &children[i]
		places := w.word.Places(child.letter)
		accepts, follow := otherAccepts, otherNext
		switch {
		case strict && places&needs == 0:
			continue
		case places == 0:
			*next = other
		default:
			*next = *s
			w.word.Step(next, places)
			accepts, follow = w.word.Accepts(next), w.mayFollow(next)
		}
		if accepts {
			w.found = append(w.found, child.tails)
		} else if child.next&follow != 0 {
			w.visit(child, depth+1)
		}
	}
}

// mayFollow returns the letterBit of every letter that keeps s alive.
func (w *walk) mayFollow(s *match.State) (set uint32) {
	places, strict := s.Needs()
	if !strict {
		return ^set
	}
	for places >>= 1; places != 0; places &= places - 1 {
		if i := bits.TrailingZeros64(places); i < len(w.word.Letters) {
			set |= letterBit(w.word.Letters[i])
		}
	}
	return set
}

func (w *walk) leaf(n *node, depth int) {
	needs, strict := w.states[depth].Needs()
	for i := n.tails.lo; i < n.tails.hi; i++ {
		if strict && w.word.Places(w.trie.after[i])&needs == 0 {
			continue
		}
		s := w.states[depth]
		for _, c := range w.lettersOf(w.trie.tails[i])[depth:] {
			w.word.Step(&s, w.word.Places(c))
			if w.word.Accepts(&s) {
				w.found = append(w.found, span{i, i + 1})
				break
			}
			if s.Dead() {
				break
			}
		}
	}
}
