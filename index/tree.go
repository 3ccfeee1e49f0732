package index

import (
	"cmp"
	"slices"
	"unsafe"
)

// A tree is an immutable B+tree of values, in the order of their places. The
// zero value is empty. An edit copies the nodes on the way to the leaves that
// it changes, and shares the rest.
type tree[K cmp.Ordered, V any] struct {
	root node[K, V]
	len  int
}

// A place is where an item stands in a tree. No two items have the same.
type place[K cmp.Ordered] struct {
	key K
	tie
}

// A tie orders items with equal keys.
type tie struct{ rank, hash uint64 }

func (a place[K]) compare(b place[K]) int {
	switch {
	case a.key != b.key:
		return cmp.Compare(a.key, b.key)
	case a.rank != b.rank:
		return cmp.Compare(a.rank, b.rank)
	}
	return cmp.Compare(a.hash, b.hash)
}

// A node is a leaf, which has values, or has children. Each part of an entry has
// a slice of its own, so that a search reads only keys and a loop only values.
type node[K cmp.Ordered, V any] struct {
	values   []V
	children []node[K, V]
	keys     []K // of each value, or of the first value below each child
	ties     []tie
}

const (
	maxChildren = 64

	// A leaf holds about leafBytes of values, within these bounds. Each leaf that a loop
	// enters costs it a mispredicted branch, and each that a commit touches is copied.
	leafBytes           = 32<<10 - 8 // the allocator adds a header
	leastLeaf, mostLeaf = 32, 512

	// maxHeight counts the levels above the leaves. One more would take four billion values.
	maxHeight = 7
)

// maxWidth returns how many entries n may have. Unless it is the root, it has at least a quarter of that.
func (n *node[K, V]) maxWidth() int {
	if len(n.children) > 0 {
		return maxChildren
	}
	return min(max(leafBytes/int(max(1, unsafe.Sizeof(n.values[0]))), leastLeaf), mostLeaf)
}

func (n *node[K, V]) narrow() bool { return n.width() < n.maxWidth()/4 }

func (n *node[K, V]) width() int { return len(n.keys) }

func (n *node[K, V]) place(i int) place[K] { return place[K]{n.keys[i], n.ties[i]} }

// An edit puts a copy of a value at a place, or with a nil value takes away the one that is there.
type edit[K cmp.Ordered, V any] struct {
	place[K]
	value *V
}

// sortEdits orders edits by place, with a removal before what replaces it.
func sortEdits[K cmp.Ordered, V any](edits []edit[K, V]) {
	slices.SortFunc(edits, func(a, b edit[K, V]) int {
		if order := a.compare(b.place); order != 0 {
			return order
		}
		return oneIf(a.value != nil) - oneIf(b.value != nil)
	})
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// with returns the tree after sorted edits. It reports false if they do not fit:
// one removes from a vacant place, or adds to one that is taken.
func (t tree[K, V]) with(edits []edit[K, V]) (_ tree[K, V], fits bool) {
	if len(edits) == 0 {
		return t, true
	}
	t.root, fits = t.root.with(edits)
	for t.root.width() > t.root.maxWidth() {
		t.root = parentOf([]node[K, V]{t.root})
	}
	for len(t.root.children) == 1 {
		t.root = t.root.children[0]
	}
	for _, e := range edits {
		t.len += 2*oneIf(e.value != nil) - 1
	}
	return t, fits
}

// with returns n after the edits, at any width. Its parent then mends that.
func (n *node[K, V]) with(edits []edit[K, V]) (node[K, V], bool) {
	if len(n.children) == 0 {
		return n.leafWith(edits)
	}
	children := slices.Clone(n.children)
	for i := len(children) - 1; len(edits) > 0; i-- {
		first := len(edits)
		for first > 0 && (i == 0 || edits[first-1].compare(n.place(i)) >= 0) {
			first--
		}
		if first < len(edits) {
			var fits bool
			if children[i], fits = children[i].with(edits[first:]); !fits {
				return node[K, V]{}, false
			}
			edits = edits[:first]
		}
	}
	return parentOf(children), true
}

func (n *node[K, V]) leafWith(edits []edit[K, V]) (node[K, V], bool) {
	width := n.width()
	for _, e := range edits {
		width += 2*oneIf(e.value != nil) - 1
	}
	width = max(width, 0)
	leaf := node[K, V]{values: make([]V, 0, width), keys: make([]K, 0, width), ties: make([]tie, 0, width)}
	next := 0 // the first entry of n that is neither copied nor removed
	for _, e := range edits {
		end := next
		for end < n.width() && n.place(end).compare(e.place) < 0 {
			end++
		}
		leaf.extend(n, next, end)
		taken := end < n.width() && n.place(end) == e.place
		if taken != (e.value == nil) {
			return node[K, V]{}, false
		}
		if next = end + oneIf(taken); !taken {
			leaf.values, leaf.keys, leaf.ties = append(leaf.values, *e.value), append(leaf.keys, e.key), append(leaf.ties, e.tie)
		}
	}
	leaf.extend(n, next, n.width())
	return leaf, true
}

// extend appends some entries of from to a node that is not yet shared.
func (n *node[K, V]) extend(from *node[K, V], start, end int) {
	n.keys, n.ties = append(n.keys, from.keys[start:end]...), append(n.ties, from.ties[start:end]...)
	if len(from.children) == 0 {
		n.values = append(n.values, from.values[start:end]...)
	} else {
		n.children = append(n.children, from.children[start:end]...)
	}
}

// parentOf returns a node above nodes of one height and any widths. It splits
// those that are too wide, and joins those that are too narrow to a neighbour.
func parentOf[K cmp.Ordered, V any](nodes []node[K, V]) node[K, V] {
	children := make([]node[K, V], 0, len(nodes))
	for _, n := range nodes {
		if n.width() == 0 {
			continue
		}
		for last := len(children) - 1; last >= 0 && (n.narrow() || children[last].narrow()); last-- {
			n, children = join(&children[last], &n), children[:last]
		}
		children = n.split(children)
	}
	parent := node[K, V]{children: children, keys: make([]K, len(children)), ties: make([]tie, len(children))}
	for i := range children {
		parent.keys[i], parent.ties[i] = children[i].keys[0], children[i].ties[0]
	}
	return parent
}

func join[K cmp.Ordered, V any](a, b *node[K, V]) node[K, V] {
	if len(a.children) > 0 {
		// An only child may be too narrow, and has a neighbour now.
		return parentOf(slices.Concat(a.children, b.children))
	}
	return node[K, V]{values: slices.Concat(a.values, b.values), keys: slices.Concat(a.keys, b.keys), ties: slices.Concat(a.ties, b.ties)}
}

// split appends n to list, in as few even parts as are narrow enough.
func (n *node[K, V]) split(list []node[K, V]) []node[K, V] {
	if n.width() <= n.maxWidth() {
		return append(list, *n)
	}
	for start, parts := 0, (n.width()-1)/n.maxWidth()+1; parts > 0; parts-- {
		// A part is a copy, or else it would keep all the others alive.
		var part node[K, V]
		end := start + (n.width()-start)/parts
		part.extend(n, start, end)
		list, start = append(list, part), end
	}
	return list
}
