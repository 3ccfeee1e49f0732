package merge

import (
	"cmp"
	"slices"
)

// A match has the indexes of one record, row, column or sheet in the three versions, with -1 where it is absent.
type match [3]int

func (m match) in(s Side) bool { return m[s] >= 0 }

// remover returns the side that has removed what the other still has, or else base.
func (m match) remover() Side {
	for _, s := range sides {
		if m.in(base) && !m.in(s) && m.in(s.other()) {
			return s
		}
	}
	return base
}

// A pairing is a match of records, and whether one side's only stands in the place of the base's.
type pairing struct {
	match
	loose [3]bool
}

// matchRecords matches the records of the three versions. It leaves out those that both sides have removed.
func matchRecords(records [3][]record, columns []match, trusted bool) (all []pairing) {
	var by [3]*aligner
	for _, s := range sides {
		by[s] = align(records[base], records[s], shared(columns, base, s), trusted)
	}
	reviewRenames(by)
	for i := range records[base] {
		if m := (match{i, by[Ours].partner[i], by[Theirs].partner[i]}); m.in(Ours) || m.in(Theirs) {
			all = append(all, pairing{m, [3]bool{Ours: by[Ours].loose[i], Theirs: by[Theirs].loose[i]}})
		}
	}
	twin := twins(by, shared(columns, Ours, Theirs))
	for j, owner := range by[Ours].owner {
		if owner < 0 {
			all = append(all, pairing{match: match{-1, j, twin.partner[j]}})
		}
	}
	for j, owner := range by[Theirs].owner {
		if owner < 0 && twin.owner[j] < 0 {
			all = append(all, pairing{match: match{-1, -1, j}})
		}
	}
	return all
}

// reviewRenames looks at each rename to a key that the other side has brought in too. Either
// that side has made the same rename, or the two records are new ones with one key.
func reviewRenames(by [3]*aligner) {
	var brought [3]map[string]int
	for _, s := range sides {
		a := by[s]
		brought[s] = map[string]int{}
		for j, r := range a.now {
			if r.key != "" && (a.owner[j] < 0 || a.old[a.owner[j]].key != r.key) {
				brought[s][r.key] = j
			}
		}
	}
	for j, r := range by[Ours].now {
		k, both := brought[Theirs][r.key]
		if own, ok := brought[Ours][r.key]; !both || !ok || own != j {
			continue
		}
		switch mine, other := by[Ours].owner[j], by[Theirs].owner[k]; {
		case mine == other:
		case mine < 0 && by[Ours].partner[other] < 0:
			by[Ours].pair(other, j, false)
		case other < 0 && by[Theirs].partner[mine] < 0:
			by[Theirs].pair(mine, k, false)
		default:
			by[Ours].unpair(j)
			by[Theirs].unpair(k)
		}
	}
}

// twins pairs the records that both sides have added: equal ones, and those with a key that
// the base lacks. Remarks and blank rows must also follow the same record.
func twins(by [3]*aligner, columns [][2]int) *aligner {
	ours, theirs := by[Ours], by[Theirs]
	a := &aligner{old: ours.now, now: theirs.now, columns: columns, loose: make([]bool, len(ours.now)),
		partner: slices.Clone(ours.owner), owner: slices.Clone(theirs.owner), oldSum: sums(ours.now, columns, 0), nowSum: sums(theirs.now, columns, 1)}
	for which, sums := range [][]uint64{a.oldSum, a.nowSum} {
		side, after := by[sides[which]], -1
		for j, r := range side.now {
			if side.owner[j] >= 0 {
				after = side.owner[j]
			} else if r.key == "" && r.head().isRemark() {
				sums[j] = mix(sums[j], uint64(after+1))
			}
		}
	}
	a.pairInOrder(func(r record, sum uint64) uint64 { return cmp.Or(mix(sum, keySum(r)), 1) }, false)
	known := map[string]bool{}
	for _, r := range ours.old {
		known[r.key] = true
	}
	a.pairInOrder(func(r record, _ uint64) uint64 {
		if known[r.key] {
			return 0
		}
		return keySum(r)
	}, false)
	return a
}
