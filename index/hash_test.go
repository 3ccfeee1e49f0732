package index

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func hashOf[K comparable]() func(K) uint64 {
	h, rng := newHasher[K](), rand.New(rand.NewPCG(1, 2))
	h.seeds = [2]uint64{rng.Uint64(), rng.Uint64()}
	return func(k K) uint64 { return hash(&h, k) }
}

func TestEqualKeysHaveOneHash(t *testing.T) {
	type padded struct {
		A uint8
		_ uint16
		B [2]struct {
			C int64
			D bool
		}
	}
	var clean, dirty padded
	for i := range unsafe.Sizeof(dirty) {
		*(*byte)(unsafe.Add(unsafe.Pointer(&dirty), i)) = 0xff
	}
	dirty.A, dirty.B[0].C, dirty.B[0].D, dirty.B[1].C, dirty.B[1].D = 0, 0, false, 0, false
	h := newHasher[padded]()
	expect.Equal(t, len(h.parts), 5)
	expect.Equal(t, h.ofParts(unsafe.Pointer(&dirty)), h.ofParts(unsafe.Pointer(&clean)))

	type named struct {
		N int8
		S string
	}
	ofNamed, ofFloats, ofAny := hashOf[named](), hashOf[[2]float64](), hashOf[any]()
	expect.Equal(t, ofNamed(named{1, "sword"}), ofNamed(named{1, strings.Clone("sword")}))
	expect.Equal(t, ofFloats([2]float64{0, 1}), ofFloats([2]float64{math.Copysign(0, -1), 1}))
	expect.Equal(t, ofAny("sword"), ofAny(strings.Clone("sword")))
}

// spreads expects keys to get distinct hashes, even in each byte that the table reads.
func spreads[K comparable](t *testing.T, key func(i int) K) {
	t.Helper()
	const n, perValue = 1 << 16, 1 << 8
	hash, seen := hashOf[K](), map[uint64]bool{}
	var counts [4][256]int
	for i := range n {
		h := hash(key(i))
		seen[h] = true
		for b := range counts {
			counts[b][uint8(h>>(8*b))]++
		}
	}
	expect.Equal(t, len(seen), n)
	for b := range counts {
		for value, count := range counts[b] {
			if count < perValue/2 || count > perValue*3/2 { // eight standard deviations
				t.Fatalf("%T: byte %d is %d in %d hashes", key(0), b, value, count)
			}
		}
	}
}

func TestKeysThatCountUpAreSpread(t *testing.T) {
	type parts struct {
		A uint8
		B uint64
		C string
	}
	spreads(t, func(i int) uint16 { return uint16(i) })
	spreads(t, func(i int) int32 { return int32(i) << 16 })
	spreads(t, func(i int) uint64 { return uint64(i) << 48 })
	spreads(t, func(i int) [2]uint8 { return [2]uint8{uint8(i), uint8(i >> 8)} })
	spreads(t, func(i int) parts { return parts{uint8(i & 63), uint64(i >> 6 & 63), strings.Repeat("x", i>>12)} })
	spreads(t, func(i int) [20]int { return [20]int{19: i} })
	spreads(t, func(i int) float64 { return float64(i) })
}
