package pack

import (
	"errors"
	"math/bits"
	"slices"
)

// A perfect hash gives each key of a fixed set a slot of its own. The key's low
// bits pick a bucket of a few keys. Each bucket has a pilot: a multiplier that
// was searched for until it sent the bucket's keys to free slots.
//
//	key ─ low bits ─▶ pilots[bucket]
//	 └──────── × ◀───────┘ ─ scaled to the slots ─▶ slot
//
// A lookup has no loop and no division. The slot holds its key, which tells a
// key outside the set from the one that lives there.
type perfect struct {
	pilots []uint64 // a power of two of them
	slots  uint64
}

// place returns the slot of a key whose bucket has the pilot.
func place(key, pilot, slots uint64) uint64 {
	slot, _ := bits.Mul64(key*pilot, slots)
	return slot
}

func (t perfect) slot(key uint64) uint64 {
	return place(key, t.pilots[key&uint64(len(t.pilots)-1)], t.slots)
}

// scatter is one-to-one, and spreads numbers that are not hashes, such as ids.
// It is the last step of SplitMix64.
func scatter(n uint64) uint64 {
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

const (
	keysPerBucket = 4 // at most, on average
	// A file has few spare slots, to be small. A view has more, since its search is part of each start.
	keysPerSpareSlot = 32
	keysPerSpareCell = 3
	// maxPilots is how many pilots a bucket may try. With keys that are as good
	// as random, the worst bucket of a million keys needs a few thousand.
	maxPilots = 1 << 16
	// maxDoublings bounds the memory that keys made to collide can take.
	maxDoublings = 8
)

// newPerfect returns a perfect hash of distinct keys, whatever their order. If
// they crowd into few buckets, as the CRCs of numbered names can, it is larger.
func newPerfect(keys []uint64, slots int) (perfect, error) {
	buckets := 1 << bits.Len(uint(len(keys)/keysPerBucket))
	for doubled := range maxDoublings + 1 {
		if t := (perfect{make([]uint64, buckets<<doubled), uint64(slots) << doubled}); t.search(keys) {
			return t, nil
		}
	}
	return perfect{}, errors.New("no perfect hash was found for these names: they seem to have been chosen to collide")
}

func slotsFor(keys, keysPerSpare int) int { return keys + keys/keysPerSpare + 2 }

// search finds the pilots, for the largest buckets first, while most slots are free.
func (t perfect) search(keys []uint64) bool {
	mask := uint64(len(t.pilots) - 1)
	starts := make([]uint32, len(t.pilots)+1)
	for _, key := range keys {
		starts[key&mask]++
	}
	largest := slices.Max(starts)
	bySize := make([][]uint32, largest+1)
	for b := range t.pilots {
		// The key zero has the first slot under any pilot, so its bucket comes first.
		rank := starts[b]
		if b == 0 {
			rank = largest
		}
		bySize[rank] = append(bySize[rank], uint32(b))
	}
	for b := range t.pilots {
		starts[b+1] += starts[b]
	}
	grouped := make([]uint64, len(keys))
	for _, key := range keys {
		starts[key&mask]--
		grouped[starts[key&mask]] = key
	}

	taken := make([]uint64, t.slots/64+1)
	for _, buckets := range slices.Backward(bySize) {
		for _, b := range buckets {
			if t.pilots[b] = t.claim(grouped[starts[b]:starts[b+1]], taken); t.pilots[b] == 0 {
				return false
			}
		}
	}
	return true
}

// claim returns a pilot that sends keys to slots that were free, or zero.
func (t perfect) claim(keys, taken []uint64) uint64 {
	for try := range uint64(maxPilots) {
		// Most pilots fail, and at no key in particular, so they are first tried without a branch.
		pilot, n, clash := scatter(try+1)|1, 0, uint64(0)
		for _, key := range keys {
			slot := place(key, pilot, t.slots)
			clash |= taken[slot/64] >> (slot % 64)
		}
		if clash&1 != 0 {
			continue
		}
		for ; n < len(keys); n++ {
			slot := place(keys[n], pilot, t.slots)
			if taken[slot/64]&(1<<(slot%64)) != 0 {
				break
			}
			taken[slot/64] |= 1 << (slot % 64)
		}
		if n == len(keys) {
			return pilot
		}
		for _, key := range keys[:n] {
			slot := place(key, pilot, t.slots)
			taken[slot/64] &^= 1 << (slot % 64)
		}
	}
	return 0
}
