package itemreg

import (
	"iter"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/record"
)

// orders has the order of each ordered kind that has items, as the kinds are declared.
type orders []kindOrder

type kindOrder struct {
	kind   string
	hashes record.Order
}

func (s *Snapshot) readOrders() (list orders) {
	for _, k := range s.schema.Kinds() {
		if hashes := s.blobs[record.OrderPrefix+k.Name]; hashes != "" {
			list = append(list, kindOrder{k.Name, record.Order(hashes)})
		}
	}
	return list
}

// of returns false if the kind has no order.
func (list orders) of(kind string) (kindOrder, bool) {
	for _, o := range list {
		if o.kind == kind {
			return o, true
		}
	}
	return kindOrder{}, false
}

func (list orders) cover(it *Item) bool {
	return slices.ContainsFunc(list, func(o kindOrder) bool { return o.kind == it.Kind() })
}

// rankChanges returns what must change in the ranks that earlier orders gave to the
// items of some kinds. A rank is the number of the kind and then the place in it.
func (list orders) rankChanges(earlier orders, ranks *table[uint64], kinds kindSet) map[StringHash]*uint64 {
	changes := map[StringHash]*uint64{}
	settled := make([]int, max(len(list), len(earlier))) // how many of each kind keep their places
	for n, o := range earlier {
		if n < len(list) && list[n].kind == o.kind {
			settled[n] = o.hashes.CommonStart(list[n].hashes)
		}
		if kinds.has(o.kind) {
			for h := range o.hashes.From(settled[n]).All {
				changes[h] = nil
			}
		}
	}
	for n, o := range list {
		if !kinds.has(o.kind) {
			continue
		}
		rank := uint64(n)<<32 | uint64(settled[n])
		for h := range o.hashes.From(settled[n]).All {
			if old := ranks.at(h); old != nil && *old == rank {
				delete(changes, h)
			} else {
				changes[h] = new(rank)
			}
			rank++
		}
	}
	return changes
}

// in yields the kind's items from a table of items.
func (o kindOrder) in(items *itemTable) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for h := range o.hashes.All {
			if it := items.get(h); it != nil && it.hash == h && !yield(it) {
				return
			}
		}
	}
}

// listed yields the items of a view's slot with their values, those of ordered kinds first.
func listed[T any](s *slot, yield func(*Item, *T) bool) {
	for _, o := range s.orders {
		if !s.kinds.has(o.kind) {
			continue
		}
		for it := range o.in(&s.items) {
			if p, ok := s.find(it.hash); ok && !yield(it, (*T)(p)) {
				return
			}
		}
	}
	for h, val := range valuesOf[T](s).entries(nil) {
		if it := s.items.get(h); it.hash == h && !s.orders.cover(it) && !yield(it, val) {
			return
		}
	}
}

// trimOrders takes out of the orders among blobs whatever is no item of s.
func (s *Snapshot) trimOrders(blobs map[string]string) {
	for name, hashes := range blobs {
		if strings.HasPrefix(name, record.OrderPrefix) {
			kept := slices.DeleteFunc(slices.Collect(record.Order(hashes).All), func(h StringHash) bool { return !s.items.has(h) })
			if blobs[name] = string(record.EncodeOrder(kept)); blobs[name] == "" {
				delete(blobs, name)
			}
		}
	}
}

// Arrange puts items of ordered kinds in the given order. It moves as few of them as
// possible, and puts each that moves right after the one that precedes it in the list.
// Items of other kinds are passed over, and an unknown name is [ErrNotFound]. Without
// Arrange a new item goes last, and a renamed one keeps its place.
func (tx *Tx) Arrange(names ...string) error { return tx.engine.ArrangeNames(names) }
