package pack

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/itemreg/itemreg/strhash"
)

func TestEveryKeyHasItsOwnSlot(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	shapes := map[string]func(uint64) uint64{
		"random":     func(uint64) uint64 { return rng.Uint64() },
		"ids":        scatter, // the first key is zero
		"sparse ids": func(i uint64) uint64 { return scatter(i << 44) },
		"round ids":  func(i uint64) uint64 { return scatter(i * 1000) },
	}
	for _, a := range strhash.Algorithms() {
		shapes[a.String()] = func(i uint64) uint64 {
			return uint64(strhash.Hasher{Algorithm: a}.Sum("item_" + strconv.FormatUint(i, 10)))
		}
	}
	for name, key := range shapes {
		for _, n := range []int{0, 1, 2, 3, 5, 15, 31, 100, 1023, 32767} {
			keys := make([]uint64, n)
			for i := range keys {
				keys[i] = key(uint64(i))
			}
			slices.Sort(keys)
			keys = slices.Compact(keys)
			table := checkPerfect(t, keys)
			if len(keys) >= 1000 && table.slots > uint64(n)*21/20 {
				t.Errorf("%s: %d slots for %d keys", name, table.slots, n)
			}
		}
	}
}

func checkPerfect(t *testing.T, keys []uint64) perfect {
	t.Helper()
	table, err := newPerfect(keys, slotsFor(len(keys), keysPerSpareSlot))
	if err != nil {
		t.Fatal(err)
	}
	taken := make([]bool, table.slots)
	for _, key := range keys {
		if taken[table.slot(key)] {
			t.Fatalf("%d keys: two share slot %d", len(keys), table.slot(key))
		}
		taken[table.slot(key)] = true
	}
	return table
}

func TestKeysThatShareABucketGetMoreRoom(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	keys := make([]uint64, 200)
	for i := range keys {
		keys[i] = rng.Uint64()<<24 | 1
	}
	checkPerfect(t, keys)
	if _, err := newPerfect([]uint64{7, 7}, 4); err == nil {
		t.Error("equal keys got slots of their own")
	}
}
