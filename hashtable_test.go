package itemreg

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/itemreg/itemreg/strhash"
)

type middlingValue struct {
	n int
	_ [200]byte
}

type largeValue struct {
	n int
	_ [600]byte
}

func TestTableMatchesMap(t *testing.T) {
	for name, key := range map[string]func(*rand.Rand) StringHash{
		"spread":     func(rng *rand.Rand) StringHash { return idKey(rng.Int64N(6000)) },
		"one bucket": func(rng *rand.Rand) StringHash { return StringHash(rng.Uint64N(40)<<32 | 7) },
		"one page":   func(rng *rand.Rand) StringHash { return StringHash(rng.Uint64N(700)) },
		"marks of vacant buckets": func(rng *rand.Rand) StringHash {
			return StringHash(rng.Uint64N(3)<<32) | vacant(uintptr(rng.IntN(2)))
		},
	} {
		t.Run(name+"/inline", func(t *testing.T) { modelTest(t, key, func(n int) int { return n }) })
		t.Run(name+"/middling", func(t *testing.T) { modelTest(t, key, func(n int) middlingValue { return middlingValue{n: n} }) })
		t.Run(name+"/large", func(t *testing.T) { modelTest(t, key, func(n int) largeValue { return largeValue{n: n} }) })
		t.Run(name+"/empty", func(t *testing.T) { modelTest(t, key, func(int) struct{} { return struct{}{} }) })
	}
}

// modelTest checks every version of the table at the end, so an edit that
// disturbs an earlier one is caught too.
func modelTest[V comparable](t *testing.T, key func(*rand.Rand) StringHash, valueOf func(int) V) {
	rng := rand.New(rand.NewPCG(1, 2))
	tables, models := []Table[V]{{}}, []map[StringHash]V{{}}
	for round := range 60 {
		changes, model := map[StringHash]*V{}, maps.Clone(models[round])
		for step := range 1 + rng.IntN(1<<rng.IntN(11)) {
			if h := key(rng); rng.IntN(3) == 0 {
				changes[h] = nil
				delete(model, h)
			} else {
				changes[h], model[h] = new(valueOf(step)), valueOf(step)
			}
		}
		for h := range model {
			if round == 45 && h%64 != 0 || round == 55 { // shrink
				changes[h] = nil
				delete(model, h)
			}
		}
		tables, models = append(tables, tables[round].With(changes)), append(models, model)
	}
	for i, model := range models {
		tab, listed := &tables[i], map[StringHash]V{}
		for h, v := range tab.All() {
			listed[h] = *v
			if p, _ := tab.Get(h); v != p {
				t.Fatalf("version %d: %v is listed but not found", i, h)
			}
		}
		if !maps.Equal(listed, model) || tab.Len() != len(model) {
			t.Fatalf("version %d has %d entries and lists %d, want %d", i, tab.Len(), len(listed), len(model))
		}
		if pages := len(tab.orZero().pages); pages > 1 && pages*pageLen > 10*len(model) {
			t.Fatalf("version %d has %d pages for %d entries", i, pages, len(model))
		}
		for range 200 {
			h := key(rng)
			_, want := model[h]
			if _, got := tab.Get(h); got != want {
				t.Fatalf("version %d: found %v = %t", i, h, got)
			}
		}
	}
}

func tableOf(hashes ...StringHash) table[int] {
	keys := make([]keyed[int], len(hashes))
	for i, h := range hashes {
		keys[i] = keyed[int]{h, i}
	}
	return newTable(keys, 3, copyValues)
}

func numberedNames(hasher strhash.Hasher, format string, n int) (hashes []StringHash) {
	for i := range n {
		hashes = append(hashes, hasher.Sum(fmt.Sprintf(format, i)))
	}
	return hashes
}

func TestEditMakesOnlyThePagesItTouches(t *testing.T) {
	hashes := numberedNames(strhash.Hasher{}, "item_%d", 50000)
	before := tableOf(hashes...)
	after, made := before.with(map[StringHash]*int{hashes[7]: new(-1)}), 0
	for i, page := range after.pages {
		made += oneIf(page != before.pages[i])
	}
	if made != 1 || before.get(hashes[7]) != 7 || after.get(hashes[7]) != -1 {
		t.Errorf("%d of %d pages were made", made, len(after.pages))
	}
}

func TestTheLastOfARepeatedKeyCounts(t *testing.T) {
	if tab := tableOf(5, 9, 5, 1<<32|5, 5); tab.len != 3 || tab.get(5) != 4 || tab.get(1<<32|5) != 3 {
		t.Errorf("%d entries, and 5 has %d", tab.len, tab.get(5))
	}
}

func TestNumberedNamesAreSeldomChained(t *testing.T) {
	for _, algorithm := range strhash.Algorithms() {
		for _, format := range []string{"item_%d", "%d", "gear/%07d", "card_%d_gold"} {
			hashes := numberedNames(strhash.Hasher{Algorithm: algorithm}, format, 22000)
			tab := tableOf(hashes[:20000]...)
			fresh := tab.stats()
			for added := range slices.Chunk(hashes[20000:], 500) {
				changes := map[StringHash]*int{}
				for _, h := range added {
					changes[h] = new(int)
				}
				tab = tab.with(changes)
			}
			if grown := tab.stats(); fresh.Visits > 1.03 || grown.Visits > 1.05 {
				t.Errorf("%s under %s: %+v, and after edits %+v", format, algorithm, fresh, grown)
			}
		}
	}
}

func TestStatsCountsChains(t *testing.T) {
	tab := tableOf(5, 1<<32|5, 2<<32|5, 1<<31|9)
	s := tab.stats()
	if s.Entries != 4 || s.Buckets != 256 || s.Visits != 7.0/4 || len(s.Chains) != 4 || s.Chains[0] != 254 || s.Chains[1] != 1 || s.Chains[3] != 1 {
		t.Errorf("%+v", s)
	}
}

// A lookup finds a value by its distance from the link, whatever its type.
func TestValuesFollowTheirLinks(t *testing.T) {
	for _, offset := range []uintptr{
		unsafe.Offsetof(entry[byte]{}.value), unsafe.Offsetof(entry[complex128]{}.value), unsafe.Offsetof(entry[atomic.Int64]{}.value),
	} {
		if offset != linkSize {
			t.Errorf("a value is at %d, want %d", offset, linkSize)
		}
	}
}
