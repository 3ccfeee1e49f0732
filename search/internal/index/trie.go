package index

import (
	"slices"

	"github.com/itemreg/itemreg/search/internal/match"
)

// A trie holds the tails of a segment's texts, a tail being the letters from
// the start of a word to the end of the text. Red Potion has "redpotion" and
// "potion". The tails below any node lie side by side.
type trie struct {
	nodes []node // the first is the root
	tails []tail
	// after has, for each tail in a leaf, the letter that follows the leaf's, or
	// zero. It settles most tails without a visit to their text.
	after []uint16
	// tiers has the texts below the crowded nodes near the root, so that the
	// first keys typed need not look at them all.
	tiers map[*node]*tiers
}

// tiers lists texts in order, by their fit (from match.Whole to
// match.JoinedPrefix) and by whether the tail starts after the first word.
type tiers [4][2][]uint32

// A tail has what it takes to bound a match's rank without reading the text.
type tail struct {
	text uint32
	at   uint16 // in the text's letters
	ends uint16 // bit i: a word ends after i+1 letters of the tail
}

// fit returns the best fit that the tail's first n letters can have.
func (t tail) fit(n int) match.Rank {
	if n > 16 {
		return match.Whole
	}
	last := uint16(1) << (n - 1)
	return match.Fit(t.ends&last != 0, t.ends&(last-1) != 0)
}

type node struct {
	tails    span
	child    uint32 // the first; they lie side by side, in order of letter
	next     uint32 // the letterBit of each letter that can follow
	children uint16 // zero in a leaf, whose tails are in no order
	letter   uint16
}

// A span is a range of tails.
type span struct{ lo, hi uint32 }

func letterBit(c uint16) uint32 { return 1 << (c % 32) }

const (
	// A node is a leaf if it has no more than leafTails tails or is at maxDepth.
	leafTails = 8
	maxDepth  = 16
	// A node has tiers if it has tierTails tails and is at most tierDepth deep.
	tierTails = 64
	tierDepth = 2
)

func (t *trie) childrenOf(n *node) []node { return t.nodes[n.child:][:n.children] }

// withPrefix returns tails that include all those that begin with letters,
// and their tiers if it has them.
func (t *trie) withPrefix(letters []uint16) (span, *tiers) {
	n := &t.nodes[0]
	for _, c := range letters {
		if n.next&letterBit(c) == 0 {
			return span{}, nil
		}
		if n.children == 0 {
			return n.tails, nil
		}
		children := t.childrenOf(n)
		i, ok := slices.BinarySearchFunc(children, c, func(n node, c uint16) int { return int(n.letter) - int(c) })
		if !ok {
			return span{}, nil
		}
		n = &children[i]
	}
	return n.tails, t.tiers[n]
}

func (s *segment) lettersOf(t tail) []uint16 {
	x := &s.texts[t.text]
	return s.folded[x.at+uint32(x.starts):][t.at:x.length]
}
