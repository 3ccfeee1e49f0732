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
// A key that is made of integers, bools and strings is hashed part by part,
// which passes over padding. Each part is read at its own width: a wider read of
// what the caller has just stored would wait for every cache miss before it.
type hasher struct {
	parts   []part // nil if the key needs [maphash.Comparable]
	start   uint64
	factor  uint64
	general maphash.Seed
}

// A part is an integer or a bool in a key, or with a size of zero a string.
type part struct{ offset, size uintptr }

// maxParts leaves long arrays to the runtime, which hashes many bytes at a time.
const maxParts = 8

func newHasher[K comparable]() hasher {
	h := hasher{start: rand.Uint64(), factor: 0x9e3779b97f4a7c15, general: maphash.MakeSeed()}
	if !h.addParts(reflect.TypeFor[K](), 0) {
		h.parts = nil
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

func (h *hasher) ofParts(key unsafe.Pointer) uint64 {
	sum := h.start
	for _, part := range h.parts {
		switch p := unsafe.Add(key, part.offset); part.size {
		case 8:
			sum ^= *(*uint64)(p)
		case 4:
			sum ^= uint64(*(*uint32)(p))
		case 2:
			sum ^= uint64(*(*uint16)(p))
		case 1:
			sum ^= uint64(*(*uint8)(p))
		default:
			sum ^= maphash.String(h.general, *(*string)(p))
		}
		sum = h.mix(sum)
	}
	return h.mix(sum) // one round leaves keys that count up in a pattern
}

func (h *hasher) mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x, h.factor)
	return hi ^ lo
}

// hashAny gives zero for an interface value that == cannot compare, such as a
// slice. No index holds one, so looking for it is a miss like any other.
func hashAny[K comparable](h *hasher, key K) uint64 {
	defer func() { _ = recover() }()
	return maphash.Comparable(h.general, key)
}
