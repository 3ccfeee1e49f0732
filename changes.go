package itemreg

import (
	"cmp"
	"iter"
	"slices"

	"github.com/itemreg/itemreg/internal/record"
)

// An Op says what happened to an item.
type Op string

// The things that can happen to an item.
const (
	Added   Op = "added"   // Old is nil
	Changed Op = "changed" // also through a parent or the schema
	Removed Op = "removed" // New is nil
	Renamed Op = "renamed" // or merged: Old's name now leads to New, whose values may differ too
)

// A Change is one item before and after.
type Change struct {
	Op       Op
	Old, New *Item
}

// Changes lists, in the order of their hashes, the items that differ from an
// earlier snapshot, which must have the same algorithm. If only commits lie
// between the two, the cost is in proportion to what changed.
func (s *Snapshot) Changes(earlier *Snapshot) []Change {
	var changes []Change
	heirs := map[*Item]bool{}
	for old, now := range differences(&earlier.items, &s.items) {
		c := Change{Changed, old, now}
		if old == nil {
			c.Op = Added
		} else if now == nil {
			c.Op = Removed
			if heir, ok := s.Get(old.hash); ok {
				c.Op, c.New, heirs[heir] = Renamed, heir, true
			}
		}
		changes = append(changes, c)
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Op == Added && heirs[c.New] })
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(cmp.Or(a.Old, a.New).hash, cmp.Or(b.Old, b.New).hash) })
	return changes
}

// RetiredChanges lists, sorted, the names that are retired and were not in an earlier
// snapshot, and those that no longer are. The terms of [Snapshot.Changes] hold.
func (s *Snapshot) RetiredChanges(earlier *Snapshot) (retired, freed []string) {
	for old, now := range differences(&earlier.hidden, &s.hidden) {
		if now != nil && !now.IsTemplate() {
			retired = append(retired, now.Name())
		}
		if old != nil && !old.IsTemplate() {
			freed = append(freed, old.Name())
		}
	}
	slices.Sort(retired)
	slices.Sort(freed)
	return retired, freed
}

// differences yields the pairs of items with one hash that are not the same in
// two tables. One of a pair may be nil. Redirects are left out.
func differences(from, to *table) iter.Seq2[*Item, *Item] {
	own := func(t *table, h StringHash) *Item {
		if it := get[*Item](t, h); it != nil && it.hash == h {
			return it
		}
		return nil
	}
	return func(yield func(old, now *Item) bool) {
		for h, p := range entries[*Item](to, from) {
			now := *p
			if old := get[*Item](from, h); old == now || h != now.hash {
				continue
			}
			if old := own(from, h); (old == nil || !old.equal(now)) && !yield(old, now) {
				return
			}
		}
		for h, p := range entries[*Item](from, to) {
			if old := *p; get[*Item](to, h) != old && h == old.hash && own(to, h) == nil && !yield(old, nil) {
				return
			}
		}
	}
}

// equal also compares what sidecars say, which is no part of the records.
func (it *Item) equal(other *Item) bool {
	return record.Same(it.rec, other.rec) && (it.naming == other.naming || it.Name() == other.Name())
}

// changedKeys yields each hash, of an item or a redirect, that leads elsewhere
// in to than in from, with its item there or nil.
func changedKeys(from, to *table) iter.Seq2[StringHash, *Item] {
	return func(yield func(StringHash, *Item) bool) {
		for h := range entries[*Item](from, to) {
			if !to.has(h) && !yield(h, nil) {
				return
			}
		}
		for h, it := range entries[*Item](to, from) {
			if get[*Item](from, h) != *it && !yield(h, *it) {
				return
			}
		}
	}
}
