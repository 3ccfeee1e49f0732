package index

import (
	"cmp"
	"iter"
	"unsafe"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/feed"
)

// A SortedIndex holds items in the order of their keys.
type SortedIndex[T any, K cmp.Ordered] struct{ holder holder[tree[K, T]] }

// Sorted indexes a view by the key of each item, leaving out those for which key returns
// false. Items may share a key. Strings are ordered by their bytes.
func Sorted[T any, K cmp.Ordered](v View[T], key func(*T) (K, bool)) (*SortedIndex[T, K], error) {
	return SortedWithInfo(v, func(value *T, _ itemreg.Info) (K, bool) { return key(value) })
}

// SortedWithInfo is [Sorted] for a key that depends on more than T holds, such as the item's label.
func SortedWithInfo[T any, K cmp.Ordered](v View[T], key func(*T, itemreg.Info) (K, bool)) (*SortedIndex[T, K], error) {
	h, err := follow("sorted", v, func(last tree[K, T], rows feed.Rows[T]) (tree[K, T], error) {
		return updateSorted(last, rows, key)
	})
	if err != nil {
		return nil, err
	}
	return &SortedIndex[T, K]{h}, nil
}

// Range yields the items with keys from lo to hi, both included. There are
// none if lo is above hi, or if either is a NaN.
func (ix *SortedIndex[T, K]) Range(lo, hi K) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		var c cursor[K, T]
		for values := ix.first(&c, lo, hi); len(values) > 0; values = c.upTo(c.step(forward), 0, hi) {
			// Stepping a pointer takes five instructions where &values[i] takes nine, and makes a range a quarter faster.
			for value, left := &values[0], len(values); ; value = (*T)(unsafe.Add(unsafe.Pointer(value), unsafe.Sizeof(*value))) {
				if !yield(value) {
					return
				}
				if left--; left == 0 {
					break
				}
			}
		}
	}
}

func (ix *SortedIndex[T, K]) first(c *cursor[K, T], lo, hi K) []T {
	if lo <= hi {
		leaf, start := c.seek(&ix.holder.state().root, lo)
		return c.upTo(leaf, start, hi)
	}
	return nil
}

// All yields every item, from the lowest key up.
func (ix *SortedIndex[T, K]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		var c cursor[K, T]
		for leaf := c.start(&ix.holder.state().root, forward); leaf != nil; leaf = c.step(forward) {
			for i := range leaf.values {
				if !yield(&leaf.values[i]) {
					return
				}
			}
		}
	}
}

// Backward yields what [SortedIndex.All] does, in reverse.
func (ix *SortedIndex[T, K]) Backward() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		var c cursor[K, T]
		for leaf := c.start(&ix.holder.state().root, backward); leaf != nil; leaf = c.step(backward) {
			for i := len(leaf.values) - 1; i >= 0; i-- {
				if !yield(&leaf.values[i]) {
					return
				}
			}
		}
	}
}

// Floor returns the item with the highest key that is at most k. Of
// several it is the last, in the order of [SortedIndex.All].
func (ix *SortedIndex[T, K]) Floor(k K) (*T, bool) {
	value := ix.holder.state().root.last(k)
	return value, value != nil
}

// Ceiling returns the item with the lowest key that is at least k. Of
// several it is the first, in the order of [SortedIndex.All].
func (ix *SortedIndex[T, K]) Ceiling(k K) (*T, bool) {
	var c cursor[K, T]
	if leaf, i := c.seek(&ix.holder.state().root, k); leaf != nil && findable(k) {
		return &leaf.values[i], true
	}
	return nil, false
}

// Len returns the number of items in the index.
func (ix *SortedIndex[T, K]) Len() int { return ix.holder.state().len }

// At returns the index fixed at one snapshot, like [UniqueIndex.At].
func (ix *SortedIndex[T, K]) At(s *itemreg.Snapshot) *SortedIndex[T, K] {
	return &SortedIndex[T, K]{ix.holder.at(s)}
}

// Err is nil unless [SortedIndex.At] met items that do not fit T, which the index lacks.
func (ix *SortedIndex[T, K]) Err() error { return ix.holder.err() }

// Close stops following the view, like [itemreg.View.Close].
func (ix *SortedIndex[T, K]) Close() { ix.holder.close() }

func placeOf[K cmp.Ordered, T any](key K, row feed.Row[T]) place[K] {
	return place[K]{key, tie{row.Rank, uint64(row.Hash)}}
}

func updateSorted[T any, K cmp.Ordered](last tree[K, T], rows feed.Rows[T], key func(*T, itemreg.Info) (K, bool)) (tree[K, T], error) {
	var edits []edit[K, T]
	for old, now := range rows.Changes {
		if k, ok := keyOf(old, key); ok {
			edits = append(edits, edit[K, T]{placeOf(k, old), nil})
		}
		if k, ok := keyOf(now, key); ok {
			edits = append(edits, edit[K, T]{placeOf(k, now), now.Value})
		}
	}
	sortEdits(edits)
	if next, fits := last.with(edits); fits {
		return next, nil
	}
	return last, errUnsteadyKey
}
