package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/expect"
)

type (
	testTree = tree[int, int]
	testEdit = edit[int, int]
)

// shape checks the nodes from n down, appends their entries to list, and returns their height.
func shape(t *testing.T, n *node[int, int], least int, list *[]testEdit) (height int) {
	t.Helper()
	if w := n.width(); w < least || w > n.maxWidth() || len(n.ties) != w || len(n.values)+len(n.children) != w {
		t.Fatalf("a node has %d keys, %d ties, %d values and %d children", w, len(n.ties), len(n.values), len(n.children))
	}
	for i := range n.values {
		*list = append(*list, testEdit{n.place(i), &n.values[i]})
	}
	for i := range n.children {
		below := 1 + shape(t, &n.children[i], n.children[i].maxWidth()/4, list)
		if i > 0 && below != height || n.place(i) != n.children[i].place(0) {
			t.Fatalf("child %d has the wrong height or place", i)
		}
		height = below
	}
	return height
}

// checkTree holds a tree to the sorted entries that it should have, and returns its height.
func checkTree(t *testing.T, tr testTree, want []testEdit, rng *rand.Rand) int {
	t.Helper()
	var got []testEdit
	height := shape(t, &tr.root, 2*oneIf(len(tr.root.children) > 0), &got)
	if !slices.EqualFunc(got, want, func(a, b testEdit) bool { return a.place == b.place && *a.value == *b.value }) || tr.len != len(want) {
		t.Fatalf("the tree has %d entries and counts %d; want %d others", len(got), tr.len, len(want))
	}
	ix := &SortedIndex[int, int]{holder[testTree]{only: &tr}}
	values := make([]*int, len(want))
	for i, e := range got {
		values[i] = e.value
	}
	back := slices.Collect(ix.Backward())
	slices.Reverse(back)
	expect.Equal(t, slices.Equal(slices.Collect(ix.All()), values) && slices.Equal(back, values), true)
	for range 30 {
		lo := rng.IntN(testKeys+2) - 1
		hi := lo + rng.IntN(40) - 2
		below := func(k int) int {
			i, _ := slices.BinarySearchFunc(want, k, func(e testEdit, k int) int { return e.key - k })
			return i
		}
		start, end := below(lo), below(hi+1)
		if !slices.Equal(slices.Collect(ix.Range(lo, hi)), values[start:max(start, end)]) {
			t.Fatalf("Range(%d, %d) is wrong", lo, hi)
		}
		if v, ok := ix.Ceiling(lo); ok != (start < len(want)) || ok && v != values[start] {
			t.Fatalf("Ceiling(%d) is wrong", lo)
		}
		if v, ok := ix.Floor(hi); ok != (end > 0) || ok && v != values[end-1] {
			t.Fatalf("Floor(%d) is wrong", hi)
		}
	}
	return height
}

const testKeys = 3000

func TestTreeEqualsASortedSlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var tr testTree
	var model []testEdit
	heights := map[int]bool{}
	for step := range 30 {
		// Removals take a run, or all but a few of one, which leaves narrow nodes and only children.
		var edits, next []testEdit
		start, spared := rng.IntN(len(model)+1), []float64{0, 0.0005, 0.01, 0.3, 0.999}[rng.IntN(5)]
		end := start + rng.IntN(len(model)-start+1)
		if step%5 == 0 {
			start, end = 0, len(model)
		}
		for i, e := range model {
			if i >= start && i < end && rng.Float64() >= spared {
				edits = append(edits, testEdit{e.place, nil})
				if rng.IntN(2000) > 0 {
					continue
				}
				e.value = new(rng.Int())
				edits = append(edits, e)
			}
			next = append(next, e)
		}
		from := rng.IntN(testKeys)
		keys := 1 + rng.IntN(testKeys-from)
		for range []int{0, 0, 1, 1, 20, 200, 2000, 40000}[rng.IntN(8)] {
			e := testEdit{place[int]{from + rng.IntN(keys), tie{rng.Uint64N(3), rng.Uint64()}}, new(rng.Int())}
			edits, next = append(edits, e), append(next, e)
		}
		sortEdits(edits)
		sortEdits(next)
		after, fits := tr.with(edits)
		expect.Equal(t, fits, true)
		heights[checkTree(t, after, next, rng)] = true
		if step%4 == 0 {
			checkTree(t, tr, model, rng)
		}
		tr, model = after, next
	}
	expect.Equal(t, len(heights), 3)
}

func countingTree(n int) testTree {
	edits := make([]testEdit, n)
	for i := range edits {
		edits[i] = testEdit{place[int]{key: 2 * i}, new(i)}
	}
	tr, _ := testTree{}.with(edits)
	return tr
}

// Wide values make narrow leaves, and those of no size must not upset the arithmetic.
func TestValuesOfAnySize(t *testing.T) {
	testValueSize[struct{}](t)
	testValueSize[[5000]byte](t)
}

func testValueSize[V any](t *testing.T) {
	edits := make([]edit[string, V], 1000)
	for i := range edits {
		edits[i] = edit[string, V]{place[string]{key: fmt.Sprintf("%03d", i)}, new(V)}
	}
	tr, _ := tree[string, V]{}.with(edits)
	ix := &SortedIndex[V, string]{holder[tree[string, V]]{only: &tr}}
	expect.Equal(t, len(slices.Collect(ix.Range("1", "8"))), 700)
}

func TestEditsThatDoNotFitAreReported(t *testing.T) {
	for _, n := range []int{1, 1000} {
		for _, e := range []testEdit{{place[int]{key: 1}, nil}, {place[int]{key: -1}, nil}, {place[int]{key: 0}, new(0)}} {
			_, fits := countingTree(n).with([]testEdit{e})
			expect.Equal(t, fits, false)
		}
	}
}

func TestAnEditSharesAllLeavesButOne(t *testing.T) {
	before := countingTree(50000)
	after, _ := before.with([]testEdit{{place[int]{key: 5000}, nil}})
	old, made := map[*int]bool{}, 0
	var c cursor[int, int]
	for leaf := c.start(&before.root, forward); leaf != nil; leaf = c.step(forward) {
		old[&leaf.values[0]] = true
	}
	for leaf := c.start(&after.root, forward); leaf != nil; leaf = c.step(forward) {
		made += oneIf(!old[&leaf.values[0]])
	}
	expect.Equal(t, made, 1)
}
