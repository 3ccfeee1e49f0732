package propose

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg/strhash"
)

// mostly is the share of a column's distinct values that must be keys of a
// table for the column to refer to it. The rest are then reported as dangling.
const mostly = 0.7

// A tableIndex finds the table that a column refers to, without a look at every table.
// Its maps hold places in tables.
type tableIndex struct {
	tables []*table         // largest first
	byKey  map[string][]int // by folded key, without the tables of translations
	byID   map[rowID][]int  // only tables whose ids are unique
}

// A rowID is a row's id, with the last word of its table's subject.
type rowID struct{ subject, id string }

// mostHolders bounds the work: of the tables or kinds that share a key, only the first are tried.
const mostHolders = 100

func withHolder(holders []int, place int) []int {
	if len(holders) == mostHolders {
		return holders
	}
	return append(holders, place)
}

func newTableIndex(bySize []*table) *tableIndex {
	x := &tableIndex{tables: bySize, byKey: map[string][]int{}, byID: map[rowID][]int{}}
	for i, t := range bySize {
		if !t.hasLanguageName() && t.languages == nil && !t.onlyTranslates() {
			for key := range t.keys {
				x.byKey[key] = withHolder(x.byKey[key], i)
			}
		}
		if field := t.field("id"); field != "" {
			if ids, filled := t.column(field); len(ids) == filled {
				subject := t.subject()
				for id := range ids {
					row := rowID{subject[len(subject)-1], id}
					x.byID[row] = withHolder(x.byID[row], i)
				}
			}
		}
	}
	return x
}

// shares calls visit, largest table first, for each but from that has some of the values.
func (x *tableIndex) shares(values map[string]bool, from *table, holders func(string) []int, visit func(t *table, share float64)) {
	counts := map[int]int{}
	for v := range values {
		for _, i := range holders(v) {
			counts[i]++
		}
	}
	for _, i := range slices.Sorted(maps.Keys(counts)) {
		if x.tables[i] != from {
			visit(x.tables[i], float64(counts[i])/float64(len(values)))
		}
	}
}

// keyedBy returns the table that has most of the names, if one has enough.
func (x *tableIndex) keyedBy(names map[string]bool, from *table) (best *table) {
	most, total := 0.0, 0.0
	x.shares(names, from, func(name string) []int { return x.byKey[strhash.Fold(name)] }, func(t *table, share float64) {
		if total += share; share > most {
			best, most = t, share
		}
	})
	if total < mostly {
		return nil
	}
	return best
}

// numberedBy returns the table whose ids a field holds, by its name and its values, or nil.
// The name must say so, as category_id does of item_categories.csv.
func (x *tableIndex) numberedBy(field string, numbers map[string]bool, from *table) (found *table) {
	parts := words(field)
	n := len(parts)
	if n < 2 || parts[n-1] != "id" && parts[n-1] != "ids" {
		return nil
	}
	subject := singular(parts[n-2])
	x.shares(numbers, from, func(id string) []int { return x.byID[rowID{subject, id}] }, func(t *table, share float64) {
		if found == nil && share >= mostly {
			found = t
		}
	})
	return found
}
