package index

import (
	"cmp"
	"unsafe"
)

// A cursor walks the leaves of a tree. It goes a whole leaf at a time, so
// that the caller's loop is one over a slice.
type cursor[K cmp.Ordered, V any] struct {
	height int
	path   [maxHeight]struct {
		parent *node[K, V]
		child  int
	}
}

// A direction is what a cursor adds to the number of a child to reach the next.
type direction int

const (
	forward  direction = 1
	backward direction = -1
)

func (c *cursor[K, V]) enter(parent *node[K, V], child int) *node[K, V] {
	c.path[c.height].parent, c.path[c.height].child = parent, child
	c.height++
	return &parent.children[child]
}

// start returns the leaf below n where a walk in a direction begins.
func (c *cursor[K, V]) start(n *node[K, V], d direction) *node[K, V] {
	for len(n.children) > 0 {
		n = c.enter(n, oneIf(d == backward)*(len(n.children)-1))
	}
	return n
}

// step returns the next leaf in a direction, or nil.
func (c *cursor[K, V]) step(d direction) *node[K, V] {
	for c.height > 0 {
		c.height--
		at := c.path[c.height]
		if next := at.child + int(d); next >= 0 && next < len(at.parent.children) {
			return c.start(c.enter(at.parent, next), d)
		}
	}
	return nil
}

// seek returns the leaf with the first key from lo on, and where in it that is, or nil.
func (c *cursor[K, V]) seek(n *node[K, V], lo K) (*node[K, V], int) {
	for len(n.children) > 0 {
		n = c.enter(n, countBelow(n.keys[1:], lo))
	}
	if i := countBelowInLeaf(n.keys, lo); i < n.width() {
		return n, i
	}
	return c.step(forward), 0
}

// upTo returns the values of a leaf, which may be nil, from start to the last
// whose key is at most hi. If that leaves some out, the walk ends.
func (c *cursor[K, V]) upTo(leaf *node[K, V], start int, hi K) []V {
	if leaf == nil {
		return nil
	}
	if leaf.keys[leaf.width()-1] <= hi {
		return leaf.values[start:]
	}
	c.height = 0
	return leaf.values[start:countUpTo(leaf.keys, hi)]
}

// last returns the last value below n whose key is at most hi, or nil.
func (n *node[K, V]) last(hi K) *V {
	for {
		i := countUpTo(n.keys, hi) - 1
		switch {
		case i < 0:
			return nil
		case len(n.children) == 0:
			return &n.values[i]
		}
		n = &n.children[i]
	}
}

// countBelow returns how many of the sorted keys are less than k. Which half
// holds the answer cannot be predicted, so it computes where a search would branch.
func countBelow[K cmp.Ordered](keys []K, k K) (count int) {
	for n := len(keys); n > 0; n >>= 1 {
		half := (n + 1) >> 1
		count += half & -oneIf(keys[count+half-1] < k)
	}
	return count
}

// countBelowInLeaf is countBelow for keys that may not be in the cache. Of numbers it first
// reads every sixteenth, so that the misses overlap: at a million items a range is a quarter faster.
func countBelowInLeaf[K cmp.Ordered](keys []K, k K) (count int) {
	const stride = 16
	if unsafe.Sizeof(k) > 8 { // strings cost too much to compare
		return countBelow(keys, k)
	}
	for i := stride - 1; i < len(keys); i += stride {
		count += stride * oneIf(keys[i] < k)
	}
	return count + countBelow(keys[count:min(count+stride-1, len(keys))], k)
}

// countUpTo is countBelow with the keys that equal k.
func countUpTo[K cmp.Ordered](keys []K, k K) (count int) {
	for n := len(keys); n > 0; n >>= 1 {
		half := (n + 1) >> 1
		count += half & -oneIf(keys[count+half-1] <= k)
	}
	return count
}
