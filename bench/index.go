package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/index"
)

func init() { register(14, "index", func(r *run) error { return r.eachSize(benchIndex) }) }

// An offer is an [item] of the same size, with something for each sort of index.
type offer struct {
	Base   itemreg.StringHash
	Level  uint8
	Price  int32
	Shop   int32
	Score  int32
	Weight float64
	Rarity string
	Icon   string
}

// An offerKey has two parts and padding, as the key of a table of upgrades does.
type offerKey struct {
	Base  itemreg.StringHash
	Level uint8
}

func (o *offer) key() (offerKey, bool) { return offerKey{o.Base, o.Level}, true }
func (o *offer) shops() []int32        { return []int32{o.Shop} }
func (o *offer) score() (int32, bool)  { return o.Score, true }

const (
	levelsPerBase = 10
	offersPerShop = 20
	rangeLength   = 100
)

// A market has an offer for each item of a catalogue. The scores are 0, 1, 2 and so on, shuffled.
type market struct {
	names  []string
	offers []offer
}

func (c catalogue) market() market {
	m, rng := market{names: c.names}, rand.New(rand.NewPCG(5, uint64(len(c.names))))
	shops, scores := rng.Perm(len(c.names)), rng.Perm(len(c.names))
	for i, it := range c.items {
		m.offers = append(m.offers, offer{
			itemreg.Hash(m.base(i)), uint8(i % levelsPerBase), it.Price, int32(shops[i] / offersPerShop), int32(scores[i]), it.Weight, it.Rarity, it.Icon,
		})
	}
	return m
}

func (m market) base(i int) string { return m.names[i-i%levelsPerBase] }

func (m market) definition(i int) itemreg.Definition {
	o := m.offers[i]
	return itemreg.Definition{Name: m.names[i], Fields: map[string]any{
		"base": m.base(i), "level": o.Level, "price": o.Price, "shop": o.Shop, "score": o.Score, "weight": o.Weight, "rarity": o.Rarity, "icon": o.Icon,
	}}
}

// bind writes the offers to a new file, and opens that.
func (m market) bind(r *run, use string) (*itemreg.Registry, *itemreg.View[offer], error) {
	reg, err := writeRegistry(r.path(fmt.Sprintf("%s-%d.db", use, len(m.names))), len(m.names), m.definition)
	if err != nil {
		return nil, nil, err
	}
	v, err := itemreg.Bind[offer](reg)
	return reg, v, err
}

// A query answers requests, and returns the sum of the prices that it found.
type query[K any] func([]K) int64

// A rival builds one way to answer a sort of query, with a copy of the values of its own.
type rival[K any] struct {
	name  string
	build func() query[K]
	slow  bool // it gets a sixteenth of the requests
}

// raceIndex prints a table, and returns each rival's time against that of the first, which is the index.
func raceIndex[K any](r *run, title string, m market, requests []K, answer func(K) int64, rivals ...rival[K]) []float64 {
	rows := [][]string{{"", "Time", "Times the index's", "Allocations", "Heap bytes per item", "Time to build"}}
	var contenders []contender
	for _, rv := range rivals {
		own, want := requests, int64(0)
		if rv.slow {
			own = own[:len(own)/16]
		}
		for _, k := range own {
			want += answer(k)
		}
		var q query[K]
		before := liveHeap()
		built := race(1, func() int { q = rv.build(); return 1 })[0]
		heap, c := liveHeap()-before, checked(q, own, want)
		contenders = append(contenders, c)
		allocations := float64(mallocs(func() { c() })) / float64(len(own))
		rows = append(rows, []string{rv.name, "", "", figure(allocations), grouped(int(heap) / len(m.offers)), duration(built)})
	}
	ns := race(pick(r, 1, 7), contenders...)
	ratios := make([]float64, len(ns))
	for i := range ns {
		ratios[i] = ns[i] / ns[0]
		rows[1+i][1], rows[1+i][2] = duration(ns[i]), times(ratios[i])
	}
	printTable(title+", in "+grouped(len(m.offers))+" items", rows)
	return ratios
}

func benchIndex(r *run, c catalogue) error {
	m := c.market()
	_, v, err := m.bind(r, "index")
	if err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(6, 6))
	benchUnique(r, m, v, rng)
	benchGroup(r, m, v, rng)
	benchSorted(r, m, v, rng)
	return nil
}

func benchUnique(r *run, m market, v *itemreg.View[offer], rng *rand.Rand) {
	keys, prices := make([]offerKey, r.requestCount()), map[offerKey]int64{}
	for i := range keys {
		o := &m.offers[rng.IntN(len(m.offers))]
		keys[i], _ = o.key()
		prices[keys[i]] = int64(o.Price)
	}
	ratios := raceIndex(r, "One item by a key of two parts", m, keys, func(k offerKey) int64 { return prices[k] },
		rival[offerKey]{name: "Unique.Get", build: func() query[offerKey] {
			ix, err := index.Unique(v, (*offer).key)
			must(err)
			return func(keys []offerKey) (sum int64) {
				for _, k := range keys {
					if o, ok := ix.Get(k); ok {
						sum += int64(o.Price)
					}
				}
				return sum
			}
		}},
		rival[offerKey]{name: "map[K]*T", build: func() query[offerKey] {
			byKey, offers := map[offerKey]*offer{}, slices.Clone(m.offers)
			for i, o := range offers {
				byKey[offerKey{o.Base, o.Level}] = &offers[i]
			}
			return func(keys []offerKey) (sum int64) {
				for _, k := range keys {
					if o, ok := byKey[k]; ok {
						sum += int64(o.Price)
					}
				}
				return sum
			}
		}},
		rival[offerKey]{"go-memdb", m.memdbByKey, true})
	r.atLeast("Unique.Get against map[K]*T, "+grouped(len(m.offers))+" items", ratios[1], 1, 2)
}

func benchGroup(r *run, m market, v *itemreg.View[offer], rng *rand.Rand) {
	shops, prices := make([]int32, r.requestCount()/4), map[int32]int64{}
	for i := range shops {
		shops[i] = m.offers[rng.IntN(len(m.offers))].Shop
	}
	for _, o := range m.offers {
		prices[o.Shop] += int64(o.Price)
	}
	raceIndex(r, fmt.Sprintf("A group of %d", offersPerShop), m, shops, func(shop int32) int64 { return prices[shop] },
		rival[int32]{name: "Group.All", build: func() query[int32] {
			ix, err := index.Group(v, (*offer).shops)
			must(err)
			return func(shops []int32) int64 { return sumOfGroups(ix, shops) }
		}},
		rival[int32]{name: "map[K][]*T", build: func() query[int32] {
			byShop, offers := map[int32][]*offer{}, slices.Clone(m.offers)
			for i, o := range offers {
				byShop[o.Shop] = append(byShop[o.Shop], &offers[i])
			}
			return func(shops []int32) (sum int64) {
				for _, shop := range shops {
					for _, o := range byShop[shop] {
						sum += int64(o.Price)
					}
				}
				return sum
			}
		}},
		rival[int32]{"go-memdb", m.memdbByShop, true})
}

func sumOfGroups(ix *index.GroupIndex[offer, int32], shops []int32) (sum int64) {
	for _, shop := range shops {
		for o := range ix.All(shop) {
			sum += int64(o.Price)
		}
	}
	return sum
}

func benchSorted(r *run, m market, v *itemreg.View[offer], rng *rand.Rand) {
	starts, prices := make([]int32, r.requestCount()/8), make([]int64, len(m.offers)+rangeLength)
	for i := range starts {
		starts[i] = rng.Int32N(int32(max(1, len(m.offers)-rangeLength+1)))
	}
	for _, o := range m.offers {
		prices[o.Score] = int64(o.Price)
	}
	answer := func(lo int32) (sum int64) {
		for _, price := range prices[lo:][:rangeLength] {
			sum += price
		}
		return sum
	}
	ratios := raceIndex(r, fmt.Sprintf("A range of %d", rangeLength), m, starts, answer,
		rival[int32]{name: "Sorted.Range", build: func() query[int32] {
			ix, err := index.Sorted(v, (*offer).score)
			must(err)
			return func(starts []int32) int64 { return sumOfRanges(ix, starts) }
		}},
		rival[int32]{name: "Binary search in a sorted []T", build: func() query[int32] {
			offers := slices.Clone(m.offers)
			slices.SortFunc(offers, func(a, b offer) int { return cmp.Compare(a.Score, b.Score) })
			return func(starts []int32) (sum int64) {
				for _, lo := range starts {
					i := sort.Search(len(offers), func(i int) bool { return offers[i].Score >= lo })
					for ; i < len(offers) && offers[i].Score < lo+rangeLength; i++ {
						sum += int64(offers[i].Price)
					}
				}
				return sum
			}
		}},
		rival[int32]{"go-memdb", m.memdbByScore, true})
	r.atLeast("Sorted.Range against a sorted slice, "+grouped(len(m.offers))+" items", ratios[1], 0.5, 1)
}

func sumOfRanges(ix *index.SortedIndex[offer, int32], starts []int32) (sum int64) {
	for _, lo := range starts {
		for o := range ix.Range(lo, lo+rangeLength-1) {
			sum += int64(o.Price)
		}
	}
	return sum
}
