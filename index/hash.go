package index

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"unsafe"
)

// A hasher hashes the keys of one index. Its seeds are random, so that no data
// collides in every run. No result depends on them.
//
// A key that is made of integers, bools and strings is hashed part by part, which
// passes over padding. Others go to [maphash.Comparable].
type hasher struct {
	short bool    // the key is one or two integers, which needs no loop
	ends  [2]part // the first and the last of the parts
	parts []part  // nil if the key has other things in it

	seeds   [2]uint64
	factor  uint64
	general maphash.Seed
}

// A part is an integer or a bool in a key, or with a size of zero a string.
type part struct{ offset, size uintptr }

// integer reads the part at its own width. A wider read of what the caller has
// just stored cannot be forwarded, and would wait for every cache miss before it.
func (p *part) integer(key unsafe.Pointer) uint64 {
	switch key = unsafe.Add(key, p.offset); p.size {
	case 8:
		return *(*uint64)(key)
	case 4:
		return uint64(*(*uint32)(key))
	case 1:
		return uint64(*(*uint8)(key))
	}
	return uint64(*(*uint16)(key))
}

// maxParts leaves long arrays to the runtime, which hashes many bytes at a time.
const maxParts = 8

func newHasher[K comparable]() hasher {
	h := hasher{seeds: [2]uint64{rand.Uint64(), rand.Uint64()}, factor: 0x9e3779b97f4a7c15, general: maphash.MakeSeed()}
	if !h.addParts(reflect.TypeFor[K](), 0) {
		h.parts = nil
	}
	if n := len(h.parts); n > 0 {
		h.ends = [2]part{h.parts[0], h.parts[n-1]}
		h.short = n <= 2 && h.ends[0].size > 0 && h.ends[1].size > 0
	}
	return h
}

func (h *hasher) addParts(t reflect.Type, offset uintptr) bool {
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint(), t.Kind() == reflect.Bool:
		h.parts = append(h.parts, part{offset, t.Size()})
	case t.Kind() == reflect.String:
		h.parts = append(h.parts, part{offset, 0})
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" && !h.addParts(f.Type, offset+f.Offset) { // == ignores blank fields
				return false
			}
		}
	case t.Kind() == reflect.Array:
		for i := range uintptr(t.Len()) {
			if !h.addParts(t.Elem(), offset+i*t.Elem().Size()) {
				return false
			}
		}
	default:
		return false
	}
	return len(h.parts) <= maxParts
}

func hash[K comparable](h *hasher, key K) uint64 {
	switch p := unsafe.Pointer(&key); {
	case h.short:
		return h.ofTwo(h.ends[0].integer(p), h.ends[1].integer(p))
	case h.parts != nil:
		return h.ofParts(p)
	}
	return hashAny(h, key)
}

// ofTwo mixes twice, since once leaves keys that count up in a pattern.
func (h *hasher) ofTwo(a, b uint64) uint64 { return mix(mix(a^h.seeds[0], b^h.seeds[1]), h.factor) }

func (h *hasher) ofParts(key unsafe.Pointer) uint64 {
	sum := h.seeds[0]
	for _, p := range h.parts {
		if p.size == 0 {
			sum ^= maphash.String(h.general, *(*string)(unsafe.Add(key, p.offset)))
		} else {
			sum ^= p.integer(key)
		}
		sum = mix(sum, h.factor)
	}
	return mix(sum, h.factor)
}

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// hashAny gives zero for an interface value that == cannot compare, such as a
// slice. No index holds one, so looking for it is a miss like any other.
func hashAny[K comparable](h *hasher, key K) uint64 {
	defer func() { _ = recover() }()
	return maphash.Comparable(h.general, key)
}
