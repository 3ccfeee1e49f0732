package index

import (
	"iter"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/feed"
)

// A GroupIndex finds all the items that have a key.
type GroupIndex[T any, K comparable] struct {
	holder holder[keyed[K, members[T]]]
}

// members are the items of one group. They are pointers, so that all the groups
// of an item share one copy of it.
type members[T any] = tree[noKey, *T]

// noKey is always zero, which leaves members in the order of their ties.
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
	h, err := follow("group", v, func(last keyed[K, members[T]], rows feed.Rows[T]) (keyed[K, members[T]], error) {
		changes := groupChanges[T, K]{keys: keys, edits: map[K][]edit[noKey, joiner[T]]{}}
		for old, now := range rows.Changes {
			changes.note(old, nil)
			changes.note(now, &joiner[T]{value: now.Value})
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
		var c cursor[noKey, *T]
		for leaf := ix.first(&c, key); leaf != nil; leaf = c.step(forward) {
			for _, value := range leaf.values {
				if !yield(value) {
					return
				}
			}
		}
	}
}

func (ix *GroupIndex[T, K]) first(c *cursor[noKey, *T], key K) *node[noKey, *T] {
	if group := find(&ix.holder, key); group != nil {
		return c.start(&group.root, forward)
	}
	return nil
}

// Count returns the number of items that have a key, without visiting them.
func (ix *GroupIndex[T, K]) Count(key K) int {
	if group := find(&ix.holder, key); group != nil {
		return group.len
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

// groupChanges is what one step does to the groups.
type groupChanges[T any, K comparable] struct {
	keys  func(*T, itemreg.Info) []K
	edits map[K][]edit[noKey, joiner[T]]
	added int // items, however many keys each has
}

// note puts an item in the groups of a row, or with nil takes the row out of them.
func (g *groupChanges[T, K]) note(row feed.Row[T], j *joiner[T]) {
	if row.Value == nil {
		return
	}
	e, grouped := edit[noKey, joiner[T]]{placeOf(noKey(0), row), j}, false
	for _, k := range g.keys(row.Value, infoOf(row)) {
		if edits := g.edits[k]; findable(k) && (len(edits) == 0 || edits[len(edits)-1] != e) {
			g.edits[k], grouped = append(edits, e), true
		}
	}
	g.added += oneIf(grouped && j != nil)
}

func (g *groupChanges[T, K]) apply(last *keyed[K, members[T]], hasher hasher) (keyed[K, members[T]], error) {
	// The first values lie side by side, as loops will read them. Later ones
	// do not, since one value keeps its whole block alive.
	groups, block := last.edit(hasher), make([]T, g.added*oneIf(last.len() == 0))
	var edits []edit[noKey, *T]
	for k, pending := range g.edits {
		sortEdits(pending)
		edits = edits[:0]
		for _, e := range pending {
			edits = append(edits, edit[noKey, *T]{e.place, e.value.kept(&block)})
		}
		var group members[T]
		if old := groups.swap(k, nil); old != nil {
			group = *old
		}
		group, fits := group.with(edits)
		if !fits {
			return *last, errUnsteadyKey
		} else if group.len > 0 {
			groups.swap(k, &group)
		}
	}
	return groups.done(), nil
}

// A joiner is an item on its way into its groups.
type joiner[T any] struct {
	value  *T
	copied bool // or else the value still lies in the view
}

// kept copies the value unless that is done, into block while it has room. It returns nil for a nil j.
func (j *joiner[T]) kept(block *[]T) **T {
	switch {
	case j == nil:
		return nil
	case j.copied:
	case len(*block) == 0:
		j.value = new(*j.value)
	default:
		(*block)[0] = *j.value
		j.value, *block = &(*block)[0], (*block)[1:]
	}
	j.copied = true
	return &j.value
}
