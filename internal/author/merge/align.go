package merge

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// A record is the rows of one item, or one row of any other sort.
type record struct {
	key  string // "" if it has none
	rows []row
}

func (r record) head() *row { return &r.rows[0] }

// An aligner finds which records of one side are which of the base.
type aligner struct {
	old, now       []record
	columns        [][2]int // those that both have, but for the keys
	trusted        bool     // the keys are the items' names, and no guess
	oldSum, nowSum []uint64
	partner, owner []int // of each old record, and of each new one; -1 if it has none
	// loose marks the old records whose partner only stands in their place.
	loose []bool
}

func align(old, now []record, columns [][2]int, trusted bool) *aligner {
	a := &aligner{old: old, now: now, columns: columns, trusted: trusted, loose: make([]bool, len(old)),
		partner: slices.Repeat([]int{-1}, len(old)), owner: slices.Repeat([]int{-1}, len(now)),
		oldSum: sums(old, columns, 0), nowSum: sums(now, columns, 1)}
	key := func(r record, _ uint64) uint64 { return keySum(r) }
	whole := func(r record, sum uint64) uint64 {
		if r.head().blank() {
			return 0
		}
		return mix(sum, keySum(r))
	}
	a.pairUnique(key)
	a.loosenShifted()
	a.pairUnique(whole)
	a.pairRenamed()
	a.pairByRareValues()
	a.pairByPlace()
	a.pairInOrder(whole, false)
	a.pairInOrder(key, true)
	return a
}

func mix(sum, with uint64) uint64 { return ((sum^with)*0x9E3779B97F4A7C15)>>7 ^ sum*31 + 1 }

func keySum(r record) uint64 {
	if r.key == "" {
		return 0
	}
	return xxh3.HashString(r.key)
}

// sums returns a hash of what each record has in the first or the second columns of some pairs.
func sums(records []record, columns [][2]int, which int) []uint64 {
	all := make([]uint64, len(records))
	for i, rec := range records {
		for _, r := range rec.rows {
			all[i] = mix(all[i], xxh3.HashString(r.value(noteColumn).Text))
			for _, pair := range columns {
				all[i] = mix(all[i], r.sum(pair[which]))
			}
		}
	}
	return all
}

func (a *aligner) pair(i, j int, loose bool) { a.partner[i], a.owner[j], a.loose[i] = j, i, loose }

// A grouping gives records that may be paired one number, and 0 to those that may not.
type grouping func(r record, sum uint64) uint64

// unpaired lists the records without a partner by their marks.
func (a *aligner) unpaired(mark grouping) (old, now map[uint64][]int) {
	group := func(records []record, sums []uint64, partners []int) map[uint64][]int {
		groups := map[uint64][]int{}
		for i, r := range records {
			if m := mark(r, sums[i]); m != 0 && partners[i] < 0 {
				groups[m] = append(groups[m], i)
			}
		}
		return groups
	}
	return group(a.old, a.oldSum, a.partner), group(a.now, a.nowSum, a.owner)
}

func (a *aligner) pairUnique(mark grouping) {
	old, now := a.unpaired(mark)
	for m, is := range old {
		if js := now[m]; len(is) == 1 && len(js) == 1 {
			a.pair(is[0], js[0], false)
		}
	}
}

func (a *aligner) pairInOrder(mark grouping, loose bool) {
	old, now := a.unpaired(mark)
	for m, is := range old {
		for n, j := range now[m][:min(len(is), len(now[m]))] {
			a.pair(is[n], j, loose && !a.compare(is[n], j).most())
		}
	}
}

// loosenShifted marks the records whose key has stayed while all their values have gone to another
// key, as when rows are numbered anew. Nothing shows which of the two an edit is meant for.
func (a *aligner) loosenShifted() {
	var counts map[uint64][2]int
	for i, j := range a.partner {
		if j < 0 || a.oldSum[i] == a.nowSum[j] || a.filled(i) < 2 { // one value is soon the same by chance
			continue
		}
		if counts == nil {
			counts = map[uint64][2]int{}
			for which, sums := range [][]uint64{a.oldSum, a.nowSum} {
				for _, sum := range sums {
					n := counts[sum]
					n[which]++
					counts[sum] = n
				}
			}
		}
		a.loose[i] = counts[a.oldSum[i]] == [2]int{1, 1} && a.old[i].key != namesKey
	}
}

// pairRenamed pairs records that differ in their keys alone, if no other record of the base is like them.
func (a *aligner) pairRenamed() {
	if !slices.Contains(a.partner, -1) {
		return
	}
	count := map[uint64]int{}
	for _, sum := range a.oldSum {
		count[sum]++
	}
	a.pairUnique(func(r record, sum uint64) uint64 {
		if count[sum] != 1 || !slices.ContainsFunc(a.columns, func(c [2]int) bool { return r.head().sum(c[0]) != 0 || r.head().sum(c[1]) != 0 }) {
			return 0
		}
		return sum
	})
}

// pairByRareValues pairs records that are much alike and share a value which no other record of the base has, such as a number or a label.
func (a *aligner) pairByRareValues() {
	const several = -2
	for _, columns := range a.columns {
		if !slices.Contains(a.partner, -1) || !slices.Contains(a.owner, -1) {
			return
		}
		holders := map[uint64]*[2]int{}
		for i, r := range a.old {
			if sum := r.head().sum(columns[0]); sum != 0 && a.partner[i] < 0 {
				holders[sum] = &[2]int{-1, -1}
			}
		}
		for which, records := range [][]record{a.old, a.now} {
			for i, r := range records {
				if h := holders[r.head().sum(columns[which])]; h != nil && h[which] == -1 {
					h[which] = i
				} else if h != nil {
					h[which] = several
				}
			}
		}
		for _, h := range holders {
			if i, j := h[0], h[1]; i >= 0 && j >= 0 && a.owner[j] < 0 {
				if l := a.compare(i, j); l.nearlyAll() || l.most() && !a.renames(i, j) {
					a.pair(i, j, false)
				}
			}
		}
	}
}

// renames reports whether pairing two records would give an item another name.
func (a *aligner) renames(i, j int) bool { return a.trusted && a.old[i].key != a.now[j].key }

// A likeness counts the columns in which either of two rows has a value, and those in which they have the same.
type likeness struct{ equal, filled int }

func (l likeness) most() bool      { return l.equal > 0 && 2*l.equal >= l.filled }
func (l likeness) nearlyAll() bool { return l.equal > 1 && 4*l.equal >= 3*l.filled }

func (a *aligner) compare(i, j int) (l likeness) {
	for _, c := range a.columns {
		if x, y := a.old[i].head().sum(c[0]), a.now[j].head().sum(c[1]); x != 0 && x == y {
			l.equal++
			l.filled++
		} else if x != 0 || y != 0 {
			l.filled++
		}
	}
	return l
}

// pairByPlace pairs what is left between the same neighbours.
func (a *aligner) pairByPlace() {
	for _, gap := range gaps(a.partner, a.owner) {
		for old, now := gap[0], gap[1]; len(old) > 0 && len(now) > 0; {
			// Where one list is longer, its next few records compete for the first of the other.
			const lookahead = 16
			bestI, bestJ, best := 0, 0, a.fit(old[0], now[0])
			for n := 1; n <= min(max(len(old), len(now))-min(len(old), len(now)), lookahead); n++ {
				i, j := n, 0
				if len(now) > len(old) {
					i, j = 0, n
				}
				if fit := a.fit(old[i], now[j]); fit > best {
					bestI, bestJ, best = i, j, fit
				}
			}
			if i, j := old[bestI], now[bestJ]; best >= 0 {
				l := a.compare(i, j)
				plain := a.oldSum[i] == a.nowSum[j] || l.most() || len(old) == len(now) && (l.equal > 0 || a.filled(i) <= 1)
				a.pair(i, j, !plain)
			}
			old, now = old[bestI+1:], now[bestJ+1:]
		}
	}
}

func (a *aligner) filled(i int) (n int) {
	for _, c := range a.columns {
		if a.old[i].head().sum(c[0]) != 0 {
			n++
		}
	}
	return n
}

// fit says how well two records in one place go together. It is negative if they cannot be the same.
func (a *aligner) fit(i, j int) int {
	old, now := a.old[i].head(), a.now[j].head()
	identical, l := a.oldSum[i] == a.nowSum[j], a.compare(i, j)
	switch {
	case (old.note == "") != (now.note == ""), old.blank() != now.blank():
		return -1
	case a.renames(i, j) && (!identical || l.filled == 0):
		return -1
	case identical:
		return len(a.columns) + 1
	}
	return l.equal
}

// gaps returns the old and the new indexes without a partner that follow the same paired one.
func gaps(partner, owner []int) (all [][2][]int) {
	for i := -1; i < len(partner); i++ {
		if i >= 0 && partner[i] < 0 {
			continue
		}
		var gap [2][]int
		for next := i + 1; next < len(partner) && partner[next] < 0; next++ {
			gap[0] = append(gap[0], next)
		}
		next := 0
		if i >= 0 {
			next = partner[i] + 1
		}
		for ; next < len(owner) && owner[next] < 0; next++ {
			gap[1] = append(gap[1], next)
		}
		if gap[0] != nil && gap[1] != nil {
			all = append(all, gap)
		}
	}
	return all
}

// shared returns the indexes of the columns that two versions both have.
func shared(columns []match, a, b Side) (pairs [][2]int) {
	for _, c := range columns {
		if c.in(a) && c.in(b) {
			pairs = append(pairs, [2]int{c[a], c[b]})
		}
	}
	return pairs
}

func (a *aligner) unpair(j int) {
	if i := a.owner[j]; i >= 0 {
		a.partner[i], a.owner[j], a.loose[i] = -1, -1, false
	}
}
