package merge

import (
	"cmp"
	"slices"
)

// An arrangement is the merged order of some matches.
type arrangement struct {
	order []int   // indexes of the matches
	moved [3]bool // whether a side has changed the order of the base
	// clash says that the sides have moved something to different places, and the leading side's has won.
	clash bool
}

// arrange merges the orders of the two sides. It starts from that of the leader, which by default is the
// side that has moved more. What the other has added or moved goes after its neighbour there.
func arrange(matches []match, leader Side) arrangement { return interleave(matches, leader, true) }

// arrangeAs is arrange without the moves of the side that does not lead.
func arrangeAs(matches []match, leader Side) arrangement { return interleave(matches, leader, false) }

func interleave(matches []match, leader Side, takesMoves bool) (a arrangement) {
	var lists [3][]int
	var moved [3]map[int]int
	for _, s := range sides {
		lists[s] = inOrderOf(matches, s)
		moved[s] = movedIn(matches, lists[s])
		a.moved[s] = len(moved[s]) > 0
	}
	if leader == base {
		if leader = Ours; len(moved[Theirs]) > len(moved[Ours]) {
			leader = Theirs
		}
	}
	const first, last = -1, -2
	follower, anchor := leader.other(), first
	after, floats := map[int][]int{}, make([]bool, len(matches))
	for _, id := range lists[follower] {
		above, isMoved := moved[follower][id]
		aboveForLeader, byBoth := moved[leader][id]
		a.clash = a.clash || isMoved && byBoth && above != aboveForLeader
		if floats[id] = !matches[id].in(leader) || isMoved && !byBoth && takesMoves; floats[id] {
			after[anchor] = append(after[anchor], id)
		} else {
			anchor = id
		}
	}
	// What was put at the end stays there, wherever the last record has been moved.
	if a.moved[leader] && anchor != first {
		after[last], after[anchor] = after[anchor], nil
	}
	waiting := after[first]
	for _, id := range lists[leader] {
		if floats[id] {
			continue
		}
		// Where both have added something, ours goes first.
		if matches[id].in(follower) || leader == Theirs && !matches[id].in(base) {
			a.order, waiting = append(a.order, waiting...), after[id]
		}
		a.order = append(a.order, id)
	}
	a.order = slices.Concat(a.order, waiting, after[last])
	return a
}

// sameOrder reports whether the sides agree on the order of what they both have.
func sameOrder(matches []match) bool {
	ids := slices.DeleteFunc(inOrderOf(matches, Ours), func(id int) bool { return !matches[id].in(Theirs) })
	return slices.IsSortedFunc(ids, func(x, y int) int { return cmp.Compare(matches[x][Theirs], matches[y][Theirs]) })
}

// inOrderOf returns the indexes of the matches that a version has, in its order.
func inOrderOf(matches []match, s Side) (ids []int) {
	for id, m := range matches {
		if m.in(s) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(x, y int) int { return cmp.Compare(matches[x][s], matches[y][s]) })
	return ids
}

// movedIn returns the fewest matches that must have been moved to give a list its order, each with the one now above it.
// Only those in all three versions count.
func movedIn(matches []match, list []int) map[int]int {
	var ids, places []int
	for _, id := range list {
		if !slices.Contains(matches[id][:], -1) {
			ids, places = append(ids, id), append(places, matches[id][base])
		}
	}
	moved, above := map[int]int{}, -1
	for i, stays := range rising(places) {
		if !stays {
			moved[ids[i]] = above
		}
		above = ids[i]
	}
	return moved
}

// rising marks a longest increasing subsequence of distinct numbers.
func rising(numbers []int) []bool {
	var ends []int // ends[n] is the index of the least number that ends a subsequence of n+1
	before := make([]int, len(numbers))
	for i, x := range numbers {
		n, _ := slices.BinarySearchFunc(ends, x, func(end, x int) int { return cmp.Compare(numbers[end], x) })
		if before[i] = -1; n > 0 {
			before[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	marks := make([]bool, len(numbers))
	if len(ends) > 0 {
		for i := ends[len(ends)-1]; i >= 0; i = before[i] {
			marks[i] = true
		}
	}
	return marks
}
