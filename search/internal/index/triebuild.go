package index

import (
	"cmp"
	"slices"

	"github.com/itemreg/itemreg/search/internal/match"
)

// A trieBuilder sorts the tails one letter at a time, making nodes on the way.
type trieBuilder struct {
	*segment
	nodes       []node
	work, spare []keyedTail
	after       []uint16
	tiers       map[int]*tiers
}

// A keyedTail carries its next few letters, to spare a visit to its text at
// every depth. Zero stands for the end of the text.
type keyedTail struct {
	tail
	key [4]uint16
}

func newTrie(s *segment) trie {
	count := 0
	for _, t := range s.texts {
		count += int(t.starts) - 1
	}
	b := trieBuilder{
		segment: s, work: make([]keyedTail, 0, count), spare: make([]keyedTail, count),
		after: make([]uint16, count), tiers: map[int]*tiers{},
	}
	for id := range s.texts {
		starts := s.text(uint32(id)).Starts
		for i, at := range starts[:len(starts)-1] {
			t := tail{text: uint32(id), at: at}
			for _, end := range starts[i+1:] {
				if end-at > 16 {
					break
				}
				t.ends |= 1 << (end - at - 1)
			}
			b.work = append(b.work, keyedTail{tail: t})
		}
	}
	b.nodes = []node{{tails: span{0, uint32(count)}}}
	b.split(0, 0)

	t := trie{nodes: slices.Clone(b.nodes), tails: make([]tail, count), after: b.after, tiers: map[*node]*tiers{}}
	for i, w := range b.work {
		t.tails[i] = w.tail
	}
	for id, lists := range b.tiers {
		t.tiers[&t.nodes[id]] = lists
	}
	return t
}

// split finishes the node id, whose tails share their first depth letters.
func (b *trieBuilder) split(id, depth int) {
	n := b.nodes[id]
	work := b.work[n.tails.lo:n.tails.hi]
	k := depth % len(keyedTail{}.key)
	var highest uint16
	for i := range work {
		t := &work[i]
		if k == 0 {
			t.key = [4]uint16{}
			copy(t.key[:], b.lettersOf(t.tail)[depth:])
		}
		if c := t.key[k]; c != 0 {
			n.next |= letterBit(c)
			highest = max(highest, c)
		}
	}
	if 0 < depth && depth <= tierDepth && len(work) >= tierTails {
		b.tiers[id] = newTiers(work, depth)
	}
	if len(work) <= leafTails || depth == maxDepth {
		for i, t := range work {
			b.after[int(n.tails.lo)+i] = t.key[k]
		}
	} else {
		b.sort(work, k, highest)
		n.child = uint32(len(b.nodes))
		for lo, hi := 0, 0; lo < len(work); lo = hi {
			c := work[lo].key[k]
			for hi < len(work) && work[hi].key[k] == c {
				hi++
			}
			if c != 0 {
				b.nodes = append(b.nodes, node{letter: c, tails: span{n.tails.lo + uint32(lo), n.tails.lo + uint32(hi)}})
				n.children++
			}
		}
	}
	b.nodes[id] = n
	for i := range int(n.children) {
		b.split(int(n.child)+i, depth+1)
	}
}

// newTiers relies on a node's tails being in order of text until it is split.
func newTiers(work []keyedTail, depth int) *tiers {
	var lists tiers
	for _, t := range work {
		list := &lists[t.fit(depth)/match.Joined][min(t.at, 1)]
		*list = append(*list, t.text)
	}
	for fit := range lists {
		for late, list := range lists[fit] {
			lists[fit][late] = slices.Clone(list)
		}
	}
	return &lists
}

// sort orders work by the k'th letter of its keys, keeping the order of equals.
func (b *trieBuilder) sort(work []keyedTail, k int, highest uint16) {
	byLetter := func(x, y keyedTail) int { return cmp.Compare(x.key[k], y.key[k]) }
	if len(work) < 24 || slices.IsSortedFunc(work, byLetter) {
		slices.SortStableFunc(work, byLetter)
		return
	}
	for shift := 0; highest>>shift != 0; shift += 8 {
		var next [257]uint32
		for i := range work {
			next[int(uint8(work[i].key[k]>>shift))+1]++
		}
		accumulate(next[:])
		for i := range work {
			digit := uint8(work[i].key[k] >> shift)
			b.spare[next[digit]] = work[i]
			next[digit]++
		}
		copy(work, b.spare)
	}
}
