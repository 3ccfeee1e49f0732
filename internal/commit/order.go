package commit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// An orderLog holds the calls that bear on the order of items. They are played back at
// the end, since only then is it known which items are of an ordered kind.
type orderLog []orderStep

// An orderStep has one of added, from or wanted.
type orderStep struct {
	added    []strhash.Hash // new names, which go last
	from, to strhash.Hash   // a rename, which keeps the place

	// The items of wanted move if they are out of that order in judged,
	// or without it in the order so far.
	wanted, judged []strhash.Hash
}

func (log *orderLog) add(h strhash.Hash) {
	if n := len(*log); n == 0 || (*log)[n-1].added == nil {
		*log = append(*log, orderStep{})
	}
	last := &(*log)[len(*log)-1]
	last.added = append(last.added, h)
}

// mayMove reports whether the step can change an order that has all items of its kind. The step of
// a build in which no row has moved cannot, and finding that out takes no map.
func (step orderStep) mayMove(order record.Order) bool {
	if step.added != nil {
		return false
	}
	rest := step.wanted
	for h := range order.All {
		i := slices.Index(rest, h)
		if i < 0 {
			return true
		}
		rest = rest[i+1:]
	}
	return false
}

// renamed returns the steps, led by one that adds first, with no renames and with
// each item under the hash that it has after them.
func (log orderLog) renamed(first []strhash.Hash) (steps orderLog) {
	final := map[strhash.Hash]strhash.Hash{}
	finalOf := func(h strhash.Hash) strhash.Hash {
		if now, ok := final[h]; ok {
			return now
		}
		return h
	}
	finalAll := func(hashes []strhash.Hash) []strhash.Hash {
		if len(final) > 0 {
			hashes = slices.Clone(hashes)
			for i, h := range hashes {
				hashes[i] = finalOf(h)
			}
		}
		return hashes
	}
	for _, step := range slices.Backward(slices.Concat(orderLog{{added: first}}, log)) {
		if step.from != 0 {
			final[step.from], final[step.to] = finalOf(step.to), 0
		} else {
			steps = append(steps, orderStep{added: finalAll(step.added), wanted: finalAll(step.wanted), judged: finalAll(step.judged)})
		}
	}
	slices.Reverse(steps)
	return steps
}

// Arrange puts items in the given order, and keeps the slice. It moves as few as possible, each to right
// after the one that precedes it in the list. Items of no ordered kind are ignored.
func (tx *Tx) Arrange(hashes []strhash.Hash) {
	if len(hashes) > 0 {
		tx.order, tx.outcome = append(tx.order, orderStep{wanted: hashes}), nil
	}
}

// ArrangeNames is [Tx.Arrange] for names, each of which must be that of another item.
func (tx *Tx) ArrangeNames(names []string) error {
	var hashes []strhash.Hash
	named := map[strhash.Hash]bool{}
	for _, name := range names {
		found, err := tx.current(name)
		if err != nil {
			return err
		} else if named[found.hash] {
			return fmt.Errorf("%q is given twice: an item has one place", name)
		}
		hashes, named[found.hash] = append(hashes, found.hash), true
	}
	tx.Arrange(hashes)
	return nil
}

func orderIn(s Snapshot, kind string) []strhash.Hash {
	return slices.Collect(record.Order(s.Blobs()[record.OrderPrefix+kind]).All)
}

// kindOfItem returns "" for a record that is no item.
func kindOfItem(rec record.Record) string {
	if rec == "" || rec.Flags()&record.Hidden != 0 {
		return ""
	}
	return rec.Kind()
}

// setOrders gives the transaction the order of each ordered kind after the changes.
func (tx *Tx) setOrders(changes []boltfile.Change) {
	maps.DeleteFunc(tx.blobs, func(name, _ string) bool { return strings.HasPrefix(name, record.OrderPrefix) })
	for _, k := range tx.schema.Kinds() {
		if k.Ordered {
			tx.blobs[record.OrderPrefix+k.Name] = string(tx.orderOf(k.Name, changes))
		}
	}
}

func (tx *Tx) orderOf(kind string, changes []boltfile.Change) record.Order {
	stored := record.Order(tx.base.Blobs()[record.OrderPrefix+kind])
	members := map[strhash.Hash]bool{} // false for an item that leaves the kind
	names := map[strhash.Hash]string{} // of those that have no place in stored
	if stored == "" {
		for h, rec := range tx.base.Records() {
			if kindOfItem(rec) == kind {
				members[h], names[h] = true, rec.Name()
			}
		}
	}
	for _, c := range changes {
		now := record.Record(c.New)
		if is, was := kindOfItem(now) == kind, kindOfItem(tx.base.Record(c.Hash)) == kind; is != was {
			members[c.Hash], names[c.Hash] = is, now.Name()
		}
	}
	if len(members) == 0 && !slices.ContainsFunc(tx.order, func(step orderStep) bool { return step.mayMove(stored) }) {
		return stored
	}
	belongs := func(h strhash.Hash) bool {
		if is, known := members[h]; known {
			return is
		}
		return kindOfItem(tx.base.Record(h)) == kind
	}
	steps := tx.order.renamed(slices.Collect(stored.All))
	// Items that have come to the kind in no other way, such as by a new schema, have only their names to go by.
	for _, step := range steps {
		for _, h := range step.added {
			delete(names, h)
		}
	}
	for h, name := range names {
		names[h] = strhash.Fold(name) + "\x00" + name
	}
	byName := slices.SortedFunc(maps.Keys(names), func(a, b strhash.Hash) int { return cmp.Compare(names[a], names[b]) })
	return record.EncodeOrder(play(slices.Insert(steps, 1, orderStep{added: byName}), belongs))
}

// play returns the order that steps with no renames give to the items that belong.
func play(steps orderLog, belongs func(strhash.Hash) bool) (order []strhash.Hash) {
	// An item that has only been added says nothing about where others belong.
	const added, placed = 1, 2
	state := make(map[strhash.Hash]int8, len(steps[0].added))
	for i, step := range steps {
		for _, h := range step.added {
			if state[h] == 0 && belongs(h) {
				if order, state[h] = append(order, h), added; i == 0 {
					state[h] = placed
				}
			}
		}
		if step.wanted == nil {
			continue
		}
		wanted, judged := slices.DeleteFunc(slices.Clone(step.wanted), func(h strhash.Hash) bool { return state[h] == 0 }), step.judged
		if judged == nil && slices.ContainsFunc(wanted, func(h strhash.Hash) bool { return state[h] == placed }) {
			judged = slices.DeleteFunc(slices.Clone(order), func(h strhash.Hash) bool { return state[h] != placed })
		} else if judged == nil {
			judged = order
		}
		if !slices.Equal(order, wanted) {
			order = rearranged(order, wanted, judged)
		}
		for _, h := range wanted {
			state[h] = placed
		}
	}
	return order
}

// rearranged moves the hashes of wanted that judged lacks or has out of order. Each goes behind the one
// before it in wanted, and the first ones before the first that stays. order has all of wanted.
func rearranged(order, wanted, judged []strhash.Hash) []strhash.Hash {
	stays := inOrder(wanted, judged)
	moves, behind := map[strhash.Hash]bool{}, map[strhash.Hash][]strhash.Hash{}
	var first, last strhash.Hash
	for _, h := range wanted {
		if stays[h] {
			first, last = cmp.Or(first, h), h
		} else if !moves[h] {
			moves[h], behind[last] = true, append(behind[last], h)
		}
	}
	out := make([]strhash.Hash, 0, len(order))
	if first == 0 {
		out = append(out, behind[0]...)
	}
	for _, h := range order {
		if h == first {
			out = append(out, behind[0]...)
		}
		if !moves[h] {
			out = append(append(out, h), behind[h]...)
		}
	}
	return out
}

// inOrder returns the most of wanted that stand in judged in the same order: a longest
// increasing subsequence. It works from the back, so that of two items the first one stays.
func inOrder(wanted, judged []strhash.Hash) map[strhash.Hash]bool {
	place := make(map[strhash.Hash]int, len(judged))
	for i, h := range judged {
		place[h] = i + 1
	}
	// starts[n] is where in wanted the best run of n+1 items starts, and next leads on through a run.
	var starts []int
	next := make([]int, len(wanted))
	for i, h := range slices.Backward(wanted) {
		at := place[h]
		if at == 0 {
			continue
		}
		n := sort.Search(len(starts), func(n int) bool { return place[wanted[starts[n]]] <= at })
		if n > 0 {
			next[i] = starts[n-1]
		}
		if n == len(starts) {
			starts = append(starts, i)
		}
		starts[n] = i
	}
	kept := make(map[strhash.Hash]bool, len(starts))
	for n := len(starts) - 1; n >= 0; n-- {
		if kept[wanted[starts[n]]] = true; n > 0 {
			starts[n-1] = next[starts[n]]
		}
	}
	return kept
}

// changedOrders returns the orders of s that differ in other, by kind, with each item under the hash that it has now.
func (tx *Tx) changedOrders(s, other Snapshot) map[string][]strhash.Hash {
	orders := map[string][]strhash.Hash{}
	for _, k := range s.Schema().Kinds() {
		if name := record.OrderPrefix + k.Name; s.Blobs()[name] == other.Blobs()[name] {
			continue
		}
		hashes, listed := orderIn(s, k.Name), map[strhash.Hash]bool{}
		for _, h := range hashes {
			listed[h] = true
		}
		for _, h := range hashes {
			if heir := tx.holder(h).hash; heir == h || !listed[heir] { // else it was merged into that one
				orders[k.Name], listed[heir] = append(orders[k.Name], heir), true
			}
		}
	}
	return orders
}

// restoreOrders takes back the moves between two results of changedOrders, and gives removed items their places again.
func (tx *Tx) restoreOrders(before, after map[string][]strhash.Hash) {
	for _, kind := range slices.Sorted(maps.Keys(before)) {
		tx.order, tx.outcome = append(tx.order, orderStep{wanted: before[kind], judged: append([]strhash.Hash{}, after[kind]...)}), nil
	}
}

// checkOrders returns an error for each item that its kind's order does not have once.
func checkOrders(s Snapshot) (faults []error) {
	for _, k := range s.Schema().Kinds() {
		places := map[strhash.Hash]int{}
		for _, h := range orderIn(s, k.Name) {
			places[h]++
		}
		if len(places) == 0 {
			continue
		}
		for h, rec := range s.Records() {
			if kindOfItem(rec) == k.Name && places[h] != 1 {
				faults = append(faults, fmt.Errorf("item %q has %d places in the order of its kind", rec.Name(), places[h]))
			}
		}
	}
	return faults
}
