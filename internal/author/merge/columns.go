package merge

import (
	"slices"
	"strconv"
)

// A columnPairing says which columns of one side are which of the base.
type columnPairing struct {
	old, now       *table
	partner, owner []int
}

// pairColumns pairs columns by their names and, where they have none, by their places. If the
// first row may be data and no header, as in a table without a key, places count for more.
func pairColumns(old, now *table, hasHeader bool) *columnPairing {
	p := &columnPairing{old, now, slices.Repeat([]int{-1}, old.width), slices.Repeat([]int{-1}, now.width)}
	if !hasHeader && mostRowsStay(old, now) {
		for col := range min(old.width, now.width) {
			p.pair(col, col)
		}
		return p
	}
	named := map[string]int{}
	for col, label := range now.labels() {
		named[label] = col
	}
	for col, label := range old.labels() {
		if other, ok := named[label]; ok && label != "" {
			p.pair(col, other)
		}
	}
	for _, gap := range gaps(p.partner, p.owner) {
		for n := range min(len(gap[0]), len(gap[1])) {
			if i, j := gap[0][n], gap[1][n]; old.name(i) == "" && now.name(j) == "" || len(gap[0]) == len(gap[1]) && (!hasHeader || old.isEmpty(i) || old.name(i) == "") {
				p.pair(i, j)
			}
		}
	}
	return p
}

func (p *columnPairing) pair(i, j int) { p.partner[i], p.owner[j] = j, i }

// pairCleared keeps the last columns of a sheet that have no names and are now blank, since a sheet has no last column.
func (p *columnPairing) pairCleared(hasHeader bool) {
	if p.now.width == 0 || p.now.Parsed.Sheet == "" || p.owner[p.now.width-1] < 0 {
		return
	}
	for i := p.owner[p.now.width-1] + 1; i < p.old.width && p.partner[i] < 0 && (!hasHeader || p.old.name(i) == ""); i++ {
		p.owner, p.now.width = append(p.owner, -1), p.now.width+1
		p.pair(i, p.now.width-1)
	}
}

// isEmpty reports whether a column has nothing below the header.
func (t *table) isEmpty(col int) bool {
	return !slices.ContainsFunc(t.rows[min(t.End, len(t.rows)):], func(r row) bool { return r.sum(col) != 0 })
}

// mostRowsStay reports whether more than half the old rows are among the new ones, cell for cell.
func mostRowsStay(old, now *table) bool {
	sum := func(r *row) (sum uint64) {
		for col := range old.width {
			sum = mix(sum, r.sum(col))
		}
		return sum
	}
	present := map[uint64]bool{}
	for i := range now.rows {
		present[sum(&now.rows[i])] = true
	}
	balance := 0
	for i := range old.rows {
		if r := &old.rows[i]; !r.isRemark() && present[sum(r)] {
			balance++
		} else if !r.isRemark() {
			balance--
		}
	}
	return balance > 0
}

// pairRenamed pairs the columns that are left if nearly all their values are the same. keys has, for each row
// of the two tables, what it is known by. With no keys, the values may stand in any row.
// A column's commonest value, such as 0, shows little: one that has no other must also have kept its place.
func (p *columnPairing) pairRenamed(keys func(t *table, r *row) uint64) {
	values := func(t *table, col int, except uint64) map[uint64]bool {
		all := map[uint64]bool{}
		for i := min(t.End, len(t.rows)); i < len(t.rows); i++ {
			if r := &t.rows[i]; r.sum(col) != 0 && r.sum(col) != except {
				all[mix(keys(t, r), r.sum(col))] = true
			}
		}
		return all
	}
	if !slices.Contains(p.partner, -1) {
		return
	}
	added := make([]map[uint64]bool, len(p.owner))
	for j, owner := range p.owner {
		if owner < 0 {
			added[j] = values(p.now, j, 0)
		}
	}
	for i, partner := range p.partner {
		if partner >= 0 {
			continue
		}
		had, rare, best, most := values(p.old, i, 0), values(p.old, i, p.old.commonest(i)), -1, 0
		for j, has := range added {
			if p.owner[j] >= 0 {
				continue
			}
			equal, telling := inBoth(had, has), len(rare) > 0 && 2*inBoth(rare, has) >= len(rare)
			if equal > most && 3*equal >= 2*len(had) && (telling || p.inOnePlace(i, j)) {
				best, most = j, equal
			}
		}
		if best >= 0 {
			p.pair(i, best)
		}
	}
}

func inBoth(a, b map[uint64]bool) (n int) {
	for v := range a {
		if b[v] {
			n++
		}
	}
	return n
}

// commonest returns the hash of the value that more than half a column's filled cells have, or 0.
func (t *table) commonest(col int) uint64 {
	counts, filled := map[uint64]int{}, 0
	for i := min(t.End, len(t.rows)); i < len(t.rows); i++ {
		if sum := t.rows[i].sum(col); sum != 0 {
			counts[sum]++
			filled++
		}
	}
	for sum, n := range counts {
		if 2*n > filled {
			return sum
		}
	}
	return 0
}

// inOnePlace reports whether an old and a new column without partners follow the same one.
func (p *columnPairing) inOnePlace(i, j int) bool {
	return slices.ContainsFunc(gaps(p.partner, p.owner), func(gap [2][]int) bool { return slices.Contains(gap[0], i) && slices.Contains(gap[1], j) })
}

// matchColumns matches the columns of the three versions, but for those that both sides have removed.
func matchColumns(tables [3]*table, hasHeader bool) (all []match) {
	var by [3]*columnPairing
	for _, s := range sides {
		p := pairColumns(tables[base], tables[s], hasHeader)
		p.pairCleared(hasHeader)
		// A renamed column is known by its values in the same items, unless it is the one with their keys.
		keys := slices.DeleteFunc(slices.Clone(p.old.Keys), func(col int) bool { return p.partner[col] < 0 })
		p.pairRenamed(func(t *table, r *row) (sum uint64) {
			for _, col := range keys {
				if t != p.old {
					col = p.partner[col]
				}
				sum = mix(sum, r.sum(col))
			}
			return sum
		})
		by[s] = p
	}
	var brought [3]map[string]int // the columns under a name that the base does not give them
	for _, s := range sides {
		brought[s] = by[s].newLabels()
	}
	twin := map[int]int{}
	for label, j := range brought[Ours] {
		if k, ok := brought[Theirs][label]; ok && (by[Ours].owner[j] < 0 || by[Ours].owner[j] != by[Theirs].owner[k]) {
			by[Ours].unpair(j)
			by[Theirs].unpair(k)
			twin[j] = k
		}
	}
	for i := range tables[base].width {
		if m := (match{i, by[Ours].partner[i], by[Theirs].partner[i]}); m.in(Ours) || m.in(Theirs) {
			all = append(all, m)
		}
	}
	for j, owner := range by[Ours].owner {
		if k, ok := twin[j]; ok {
			all, by[Theirs].owner[k] = append(all, match{-1, j, k}), 0
		} else if owner < 0 {
			all = append(all, match{-1, j, -1})
		}
	}
	for k, owner := range by[Theirs].owner {
		if owner < 0 {
			all = append(all, match{-1, -1, k})
		}
	}
	return all
}

func (p *columnPairing) unpair(j int) {
	if i := p.owner[j]; i >= 0 {
		p.partner[i], p.owner[j] = -1, -1
	}
}

// newLabels returns the columns that are new or renamed, by their labels. One without a name is labelled by its place.
func (p *columnPairing) newLabels() map[string]int {
	labels, old, after, distance := map[string]int{}, p.old.labels(), -1, 0
	for j, label := range p.now.labels() {
		i := p.owner[j]
		if distance++; i >= 0 {
			after, distance = i, 0
		}
		if label == "" && i < 0 {
			labels[strconv.Itoa(after)+"+"+strconv.Itoa(distance)] = j
		} else if label != "" && (i < 0 || old[i] != label) {
			labels[label] = j
		}
	}
	return labels
}
