package lookup

import (
	"slices"

	"github.com/itemreg/itemreg"
)

// Arrange gives the items of each ordered kind their order, within the places that they
// have in a list of distinct items of s. The others stay where they are.
func Arrange(s *itemreg.Snapshot, items []*itemreg.Item) {
	for _, k := range s.Schema().Kinds() {
		if !k.Ordered {
			continue
		}
		var places []int
		listed := map[itemreg.StringHash]bool{}
		for i, it := range items {
			if it.Kind() == k.Name && !it.IsTemplate() {
				places, listed[it.Hash()] = append(places, i), true
			}
		}
		for it := range s.ByKind(k.Name) {
			if listed[it.Hash()] {
				items[places[0]], places = it, places[1:]
				delete(listed, it.Hash())
			}
		}
	}
}

// Moved compares the orders that an ordered kind has in two snapshots. Of the items that it
// has in both, it returns the stretch that differs, as items of to, or nothing.
func Moved(from, to *itemreg.Snapshot, kind string) (before, after []*itemreg.Item) {
	if a, b := from.Schema().Kind(kind), to.Schema().Kind(kind); a == nil || b == nil || !a.Ordered || !b.Ordered {
		return nil, nil
	}
	common := map[*itemreg.Item]bool{}
	for old := range from.ByKind(kind) {
		now, ok := to.Get(old.Hash())
		if from.Hasher() != to.Hasher() {
			now, ok = to.Lookup(old.Name())
		}
		if !ok || now.Kind() != kind || common[now] {
			continue
		}
		if heir, existed := from.Get(now.Hash()); !existed || heir == old || from.Hasher() != to.Hasher() { // else it was merged
			before, common[now] = append(before, now), true
		}
	}
	after = slices.DeleteFunc(slices.Collect(to.ByKind(kind)), func(it *itemreg.Item) bool { return !common[it] })
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return before, after
}
