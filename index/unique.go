package index

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/feed"
)

// A UniqueIndex finds the one item that has a key.
type UniqueIndex[T any, K comparable] struct{ holder holder[keyed[K, owned[T]]] }

// An owned is a value with the hash of its item.
type owned[T any] struct {
	value T
	item  itemreg.StringHash
}

// Unique indexes a view by the key of each item, leaving out those for which key returns
// false. For a key of several parts use a struct. Two items with one key are a
// [*DuplicateError], now and for any later commit or reload, which is then refused whole.
func Unique[T any, K comparable](v View[T], key func(*T) (K, bool)) (*UniqueIndex[T, K], error) {
	return UniqueWithInfo(v, func(value *T, _ itemreg.Info) (K, bool) { return key(value) })
}

// UniqueWithInfo is [Unique] for a key that depends on more than T holds, such as whether a zero is absent.
func UniqueWithInfo[T any, K comparable](v View[T], key func(*T, itemreg.Info) (K, bool)) (*UniqueIndex[T, K], error) {
	return uniqueWith(newHasher[K](), v, key)
}

func uniqueWith[T any, K comparable](hasher hasher, v View[T], key func(*T, itemreg.Info) (K, bool)) (*UniqueIndex[T, K], error) {
	h, err := follow("unique", v, func(last keyed[K, owned[T]], rows feed.Rows[T]) (keyed[K, owned[T]], error) {
		e := last.edit(hasher)
		err := updateUnique(e, rows, key)
		return e.done(), err
	})
	if err != nil {
		return nil, err
	}
	return &UniqueIndex[T, K]{h}, nil
}

// Get returns the item with a key.
func (ix *UniqueIndex[T, K]) Get(key K) (*T, bool) {
	if found := find(&ix.holder, key); found != nil {
		return &found.value, true
	}
	return nil, false
}

// Len returns the number of items in the index.
func (ix *UniqueIndex[T, K]) Len() int { return ix.holder.state().len() }

// At returns the index fixed at one snapshot, like [itemreg.View.At]. An index that
// follows nothing stays as it is. See [UniqueIndex.Err].
func (ix *UniqueIndex[T, K]) At(s *itemreg.Snapshot) *UniqueIndex[T, K] {
	return &UniqueIndex[T, K]{ix.holder.at(s)}
}

// Err is nil unless [UniqueIndex.At] met data that would have been refused. The index
// lacks the items that do not fit T, and those that share a key.
func (ix *UniqueIndex[T, K]) Err() error { return ix.holder.err() }

// Close stops following the view, so that the index no longer refuses any data, like [itemreg.View.Close].
func (ix *UniqueIndex[T, K]) Close() { ix.holder.close() }

func updateUnique[T any, K comparable](e *keyedEditor[K, owned[T]], rows feed.Rows[T], key func(*T, itemreg.Info) (K, bool)) error {
	// Two items may trade keys, so all removals come first.
	if e.next.len() > 0 {
		for old := range rows.Changes {
			if k, ok := keyOf(old, key); ok {
				if was := e.swap(k, nil); was == nil || was.item != old.Hash {
					return errUnsteadyKey
				}
			}
		}
	}
	shared := map[K][]string{}
	for _, now := range rows.Changes {
		if k, ok := keyOf(now, key); ok {
			if other := e.swap(k, &owned[T]{*now.Value, now.Hash}); other != nil {
				if shared[k] == nil {
					shared[k] = []string{rows.Name(other.item)}
				}
				shared[k] = append(shared[k], rows.Name(now.Hash))
			}
		}
	}
	if len(shared) == 0 {
		return nil
	}
	// Rows come in no particular order, so the error is about the name that sorts first.
	var first *DuplicateError
	for k, names := range shared {
		e.swap(k, nil)
		if slices.Sort(names); first == nil || names[0] < first.Items[0] {
			first = &DuplicateError{Key: k, Items: names, MoreKeys: len(shared) - 1}
		}
	}
	return first
}

// A DuplicateError reports items that have the same key in a [UniqueIndex].
type DuplicateError struct {
	Key      any
	Items    []string // their names, sorted; at least two
	MoreKeys int      // how many other keys are shared too
}

func (e *DuplicateError) Error() string {
	key := fmt.Sprintf("%+v", e.Key)
	if reflect.ValueOf(e.Key).Kind() == reflect.String {
		key = fmt.Sprintf("%q", e.Key)
	}
	text := fmt.Sprintf("the items %q and %q both have the key %s: give one of them another key, or remove it", e.Items[0], e.Items[1], key)
	if len(e.Items) > 2 {
		text = fmt.Sprintf("the items %q, %q and %d more all have the key %s: give each its own, or remove some", e.Items[0], e.Items[1], len(e.Items)-2, key)
	}
	if e.MoreKeys > 0 {
		text += fmt.Sprintf(" (%d keys are shared in all)", e.MoreKeys+1)
	}
	return text
}
