package index

import "cmp"

// A cursor walks the leaves of a tree. Its methods return the values of a whole
// leaf at once, so that the caller's loop is one over a slice. They return none
// at the end.
type cursor[K cmp.Ordered, T any] struct {
	height int
	path   [maxHeight]struct {
		parent *node[K, T]
		child  int
	}
}

// A direction is what a cursor adds to the number of a child to reach the next.
type direction int

const (
	forward  direction = 1
	backward direction = -1
)

func (c *cursor[K, T]) enter(parent *node[K, T], child int) *node[K, T] {
	c.path[c.height].parent, c.path[c.height].child = parent, child
	c.height++
	return &parent.children[child]
}

// start returns the leaf below n where a walk in a direction begins.
func (c *cursor[K, T]) start(n *node[K, T], d direction) *node[K, T] {
	for len(n.children) > 0 {
		n = c.enter(n, oneIf(d == backward)*(len(n.children)-1))
	}
	return n
}

// step returns the next leaf in a direction, or nil.
func (c *cursor[K, T]) step(d direction) *node[K, T] {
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
func (c *cursor[K, T]) seek(n *node[K, T], lo K) (*node[K, T], int) {
	for len(n.children) > 0 {
		n = c.enter(n, countBelow(n.keys[1:], lo))
	}
	if i := countBelow(n.keys, lo); i < n.width() {
		return n, i
	}
	return c.step(forward), 0
}

// upTo returns the values of a leaf, which may be nil, from start to the last
// whose key is at most hi. If that leaves some out, the walk ends.
func (c *cursor[K, T]) upTo(leaf *node[K, T], start int, hi K) []*T {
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
func (n *node[K, T]) last(hi K) *T {
	for {
		i := countUpTo(n.keys, hi) - 1
		switch {
		case i < 0:
			return nil
		case len(n.children) == 0:
			return n.values[i]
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

// countUpTo is countBelow with the keys that equal k.
func countUpTo[K cmp.Ordered](keys []K, k K) (count int) {
	for n := len(keys); n > 0; n >>= 1 {
		half := (n + 1) >> 1
		count += half & -oneIf(keys[count+half-1] <= k)
	}
	return count
}
