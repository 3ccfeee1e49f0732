package index

import (
	"iter"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/feed"
)

// A GroupIndex finds all the items that have a key.
type GroupIndex[T any, K comparable] struct {
	holder holder[keyed[K, tree[noKey, T]]]
}

// noKey is the key of the tree that holds a group's members. It is always zero,
// so that they are in the order of their ties.
type noKey uint8

// Group indexes a view by the keys of each item, of which there may be any number. A key
// that is repeated counts once. The index neither keeps nor changes the slice of keys.
func Group[T any, K comparable](v View[T], keys func(*T) []K) (*GroupIndex[T, K], error) {
	return GroupWithInfo(v, func(value *T, _ itemreg.Info) []K { return keys(value) })
}

// GroupWithInfo is [Group] for keys that depend on more than T holds, such as the item's tags.
func GroupWithInfo[T any, K comparable](v View[T], keys func(*T, itemreg.Info) []K) (*GroupIndex[T, K], error) {
	return groupWith(newHasher[K](), v, keys)
}

func groupWith[T any, K comparable](hasher hasher, v View[T], keys func(*T, itemreg.Info) []K) (*GroupIndex[T, K], error) {
	h, err := follow("group", v, func(last keyed[K, tree[noKey, T]], rows feed.Rows[T]) (keyed[K, tree[noKey, T]], error) {
		changes := groupChanges[T, K]{edits: map[K][]edit[noKey, T]{}, copies: map[*T]*T{}}
		for old, now := range rows.Changes {
			changes.add(old, nil, keys)
			changes.add(now, now.Value, keys)
		}
		return changes.apply(&last, hasher)
	})
	if err != nil {
		return nil, err
	}
	return &GroupIndex[T, K]{h}, nil
}

// All yields the items that have a key, in the package's order.
func (ix *GroupIndex[T, K]) All(key K) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		var c cursor[noKey, T]
		for leaf := ix.first(&c, key); leaf != nil; leaf = c.step(forward) {
			for _, value := range leaf.values {
				if !yield(value) {
					return
				}
			}
		}
	}
}

func (ix *GroupIndex[T, K]) first(c *cursor[noKey, T], key K) *node[noKey, T] {
	if members := find(&ix.holder, key); members != nil {
		return c.start(&members.root, forward)
	}
	return nil
}

// Count returns the number of items that have a key, without visiting them.
func (ix *GroupIndex[T, K]) Count(key K) int {
	if members := find(&ix.holder, key); members != nil {
		return members.len
	}
	return 0
}

// At returns the index fixed at one snapshot, like [UniqueIndex.At].
func (ix *GroupIndex[T, K]) At(s *itemreg.Snapshot) *GroupIndex[T, K] {
	return &GroupIndex[T, K]{ix.holder.at(s)}
}

// Err is nil unless [GroupIndex.At] met items that do not fit T, which the index lacks.
func (ix *GroupIndex[T, K]) Err() error { return ix.holder.err() }

// Close stops following the view, like [itemreg.View.Close].
func (ix *GroupIndex[T, K]) Close() { ix.holder.close() }

// groupChanges is what one step does to the groups. Its values still lie in the view.
type groupChanges[T any, K comparable] struct {
	edits  map[K][]edit[noKey, T]
	added  int       // items
	copies map[*T]*T // of the items with several keys, whose groups share one; nil until it is made
}

// add puts a value in the groups of a row, or with nil takes the row out of them.
func (g *groupChanges[T, K]) add(row feed.Row[T], value *T, keys func(*T, itemreg.Info) []K) {
	if row.Value == nil {
		return
	}
	e, groups := edit[noKey, T]{placeOf(noKey(0), row), value}, 0
	for _, k := range keys(row.Value, infoOf(row)) {
		if edits := g.edits[k]; findable(k) && (len(edits) == 0 || edits[len(edits)-1] != e) {
			g.edits[k] = append(edits, e)
			groups++
		}
	}
	if value != nil && groups > 0 {
		if g.added++; groups > 1 {
			g.copies[value] = nil
		}
	}
}

func (g *groupChanges[T, K]) apply(last *keyed[K, tree[noKey, T]], hasher hasher) (keyed[K, tree[noKey, T]], error) {
	groups, copier := last.edit(hasher), newCopier[T](g.added*oneIf(last.len() == 0))
	for k, edits := range g.edits {
		sortEdits(edits)
		for i, e := range edits {
			if e.value == nil {
				continue
			}
			kept, shared := g.copies[e.value]
			if kept == nil {
				if kept = copier.copy(e.value); shared {
					g.copies[e.value] = kept
				}
			}
			edits[i].value = kept
		}
		var members tree[noKey, T]
		if old := groups.swap(k, nil); old != nil {
			members = *old
		}
		members, fits := members.with(edits)
		if !fits {
			return *last, errUnsteadyKey
		} else if members.len > 0 {
			groups.swap(k, &members)
		}
	}
	return groups.done(), nil
}
