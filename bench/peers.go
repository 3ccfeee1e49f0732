package main

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/swiss"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/itemreg/itemreg"
)

// A finder answers a batch of requests and returns the sum of the prices found.
// Each has its loop written out, so that the compiler inlines what it would in a
// user's program. A nil function is a kind of request that it does not serve.
type finder struct {
	byHash  func([]itemreg.StringHash) int64
	byName  func([]string) int64
	anyCase bool // byName takes any letter case
	slow    bool // it gets fewer requests
	close   func() error
}

// A peer builds a finder. Whatever the finder keeps alive counts as its memory.
type peer struct {
	name  string
	build func(r *run, c catalogue) (finder, error)

	outsideHeap bool // its data is mapped, so the heap does not show its size
}

// The peers that the targets are stated against.
const (
	hashMap  = "map[uint64]*T, atomic pointer"
	nameMap  = "map[string]*T, exact case"
	lowerMap = "map[string]*T, strings.ToLower"
)

// values returns a copy of the items in one block, the best layout for a map of
// pointers, with text of its own.
func (c catalogue) values() []item {
	values := make([]item, len(c.items))
	for i, it := range c.items {
		it.Icon, it.Rarity = strings.Clone(it.Icon), strings.Clone(it.Rarity)
		values[i] = it
	}
	return values
}

func hashKey(name string) uint64 { return uint64(itemreg.Hash(name)) }

// pointerMap is sized in advance and has keys of its own.
func pointerMap[K comparable](c catalogue, key func(string) K) *atomic.Pointer[map[K]*item] {
	m, values := make(map[K]*item, len(c.names)), c.values()
	for i, name := range c.names {
		m[key(strings.Clone(name))] = &values[i]
	}
	p := new(atomic.Pointer[map[K]*item])
	p.Store(&m)
	return p
}

func buildHashMap(_ *run, c catalogue) (finder, error) {
	p := pointerMap(c, hashKey)
	return finder{byHash: func(hashes []itemreg.StringHash) (sum int64) {
		for _, h := range hashes {
			if it, ok := (*p.Load())[uint64(h)]; ok {
				sum += int64(it.Price)
			}
		}
		return sum
	}}, nil
}

func buildValueMap(_ *run, c catalogue) (finder, error) {
	m := make(map[uint64]item, len(c.names))
	for i, it := range c.values() {
		m[hashKey(c.names[i])] = it
	}
	return finder{byHash: func(hashes []itemreg.StringHash) (sum int64) {
		for _, h := range hashes {
			sum += int64(m[uint64(h)].Price)
		}
		return sum
	}}, nil
}

func buildNameMap(_ *run, c catalogue) (finder, error) {
	p := pointerMap(c, strings.Clone)
	return finder{byName: func(names []string) (sum int64) {
		for _, name := range names {
			if it, ok := (*p.Load())[name]; ok {
				sum += int64(it.Price)
			}
		}
		return sum
	}}, nil
}

func buildLowerMap(_ *run, c catalogue) (finder, error) {
	p := pointerMap(c, strings.ToLower)
	return finder{anyCase: true, byName: func(names []string) (sum int64) {
		for _, name := range names {
			if it, ok := (*p.Load())[strings.ToLower(name)]; ok {
				sum += int64(it.Price)
			}
		}
		return sum
	}}, nil
}

// lookUp serves the peers whose own call costs far more than one more through a
// function value.
func lookUp[K any](get func(K) *item) func([]K) int64 {
	return func(keys []K) (sum int64) {
		for _, k := range keys {
			if it := get(k); it != nil {
				sum += int64(it.Price)
			}
		}
		return sum
	}
}

func buildLockedMap(_ *run, c catalogue) (finder, error) {
	var mu sync.RWMutex
	m := *pointerMap(c, hashKey).Load()
	return finder{byHash: func(hashes []itemreg.StringHash) (sum int64) {
		for _, h := range hashes {
			mu.RLock()
			it, ok := m[uint64(h)]
			mu.RUnlock()
			if ok {
				sum += int64(it.Price)
			}
		}
		return sum
	}}, nil
}

func buildSyncMap(_ *run, c catalogue) (finder, error) {
	m, values := new(sync.Map), c.values()
	for i, name := range c.names {
		m.Store(hashKey(name), &values[i])
	}
	return finder{byHash: func(hashes []itemreg.StringHash) (sum int64) {
		for _, h := range hashes {
			if it, ok := m.Load(uint64(h)); ok {
				sum += int64(it.(*item).Price)
			}
		}
		return sum
	}}, nil
}

func buildXsync(_ *run, c catalogue) (finder, error) {
	m, values := xsync.NewMap[uint64, *item](xsync.WithPresize(len(c.names))), c.values()
	for i, name := range c.names {
		m.Store(hashKey(name), &values[i])
	}
	return finder{byHash: func(hashes []itemreg.StringHash) (sum int64) {
		for _, h := range hashes {
			if it, ok := m.Load(uint64(h)); ok {
				sum += int64(it.Price)
			}
		}
		return sum
	}}, nil
}

// buildSwiss tells the map that its keys are hashes already.
func buildSwiss(_ *run, c catalogue) (finder, error) {
	identity := swiss.WithHash[uint64, *item](func(key *uint64, _ uintptr) uintptr { return uintptr(*key) })
	m, values := swiss.New(len(c.names), identity, swiss.WithMaxBucketCapacity[uint64, *item](1<<30)), c.values()
	for i, name := range c.names {
		m.Put(hashKey(name), &values[i])
	}
	return finder{byHash: func(hashes []itemreg.StringHash) (sum int64) {
		for _, h := range hashes {
			if it, ok := m.Get(uint64(h)); ok {
				sum += int64(it.Price)
			}
		}
		return sum
	}}, nil
}
