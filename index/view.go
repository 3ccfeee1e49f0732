package index

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/panics"
	"github.com/itemreg/itemreg/internal/feed"
)

// A View is what can be indexed. An index follows an [*itemreg.View]. Any other view, such as a pack's, is read
// once. If you implement View yourself, items with equal keys keep the order in which it yields them.
type View[T any] interface {
	All() iter.Seq2[*itemreg.Item, *T]
}

// A holder leads an index to its state S, which is immutable.
type holder[S any] struct {
	derived *itemreg.Derived[*S]
	only    *S // if there is nothing to follow
}

// follow keeps a state in step with a view. update returns a changed copy of the
// state, which is zero when the rows start afresh.
func follow[T, S any](sort string, v View[T], update func(S, feed.Rows[T]) (S, error)) (h holder[S], err error) {
	compute := func(last *S, rows feed.Rows[T]) (*S, error) {
		var next S
		if last != nil {
			next = *last
		}
		err := panics.Catch(func() (err error) {
			next, err = update(next, rows)
			return err
		})
		if err != nil {
			err = fmt.Errorf("%s index of %s: %w", sort, reflect.TypeFor[T](), err)
		}
		return &next, err
	}
	switch v := v.(type) {
	case *itemreg.View[T]:
		h.derived, err = itemreg.DeriveRows(v, compute)
	case interface {
		At(*itemreg.Snapshot) *itemreg.View[T]
	}:
		err = fmt.Errorf("an index cannot follow a %T: give it the *itemreg.View that is in there", v)
	default:
		h.only, err = compute(nil, rowsOf(v))
	}
	return h, err
}

func (h *holder[S]) state() *S {
	if h.derived == nil {
		return h.only
	}
	return h.derived.Get()
}

func (h holder[S]) at(s *itemreg.Snapshot) holder[S] {
	if h.derived != nil {
		h.derived = h.derived.At(s)
	}
	return h
}

func (h holder[S]) err() error {
	if h.derived == nil {
		return nil
	}
	return h.derived.Err()
}

func (h holder[S]) close() {
	if h.derived != nil {
		h.derived.Close()
	}
}

type packView interface {
	feed.PackedView
	Snapshot() *itemreg.Snapshot
}

// rowsOf reads a view that never changes. Its own order is the rank, but in a pack only for ordered kinds.
func rowsOf[T any](v View[T]) feed.Rows[T] {
	ranked := func(string) bool { return true }
	if v, ok := v.(packView); ok {
		s := v.Snapshot().Schema()
		ranked = func(kind string) bool { return s.Kind(kind) != nil && s.Kind(kind).Ordered }
	}
	var items []*itemreg.Item
	var values []T
	for it, value := range v.All() {
		items, values = append(items, it), append(values, *value)
	}
	byHash := sync.OnceValue(func() map[itemreg.StringHash]*itemreg.Item {
		m := make(map[itemreg.StringHash]*itemreg.Item, len(items))
		for _, it := range items {
			m[it.Hash()] = it
		}
		return m
	})
	return feed.Rows[T]{
		Len:  len(items),
		Name: func(h itemreg.StringHash) string { return byHash()[h].Name() },
		Changes: func(yield func(old, now feed.Row[T]) bool) {
			for i, it := range items {
				row := feed.Row[T]{Hash: it.Hash(), Rank: feed.Unranked, Value: &values[i], Item: it}
				if ranked(it.Kind()) {
					row.Rank = uint64(i)
				}
				if !yield(feed.Row[T]{}, row) {
					return
				}
			}
		},
	}
}

// keyOf returns the key of a row, if there is a row and it belongs in the index.
func keyOf[T any, K comparable](row feed.Row[T], key func(*T, itemreg.Info) (K, bool)) (k K, ok bool) {
	if row.Value != nil {
		k, ok = key(row.Value, infoOf(row))
	}
	return k, ok && findable(k)
}

func infoOf[T any](row feed.Row[T]) itemreg.Info {
	it, _ := row.Item.(*itemreg.Item)
	return itemreg.Info{Item: it}
}

// findable is false for a key with a NaN in it. It panics for one that == cannot compare.
func findable[K comparable](k K) bool {
	same := k
	return k == same
}

var errUnsteadyKey = errors.New("an item's key is not the one that it was indexed under: make the key function depend on its argument alone")
