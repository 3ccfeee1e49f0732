package strhash

import (
	"hash/crc32"
	"math/bits"
)

// The standard library's CRC and FNV move their input to the heap or need an
// allocated state, and a lookup must not allocate.
//
// Those here that take a byte at a time spend their time waiting for the last
// step's result, so they can lowercase ASCII on the way for next to nothing.
// Each also returns the OR of the bytes, which tells whether they were ASCII.

// A byteMap is asIs or toLower.
type byteMap [256]byte

var asIs, toLower = func() (same, lowered byteMap) {
	for c := range same {
		same[c], lowered[c] = byte(c), byte(c)
	}
	for c := 'A'; c <= 'Z'; c++ {
		lowered[c] += 'a' - 'A'
	}
	return same, lowered
}()

// crcTables[n] advances the CRC over a byte and then n zero bytes.
var crcTables = func() (tables [8]crc32.Table) {
	tables[0] = *crc32.IEEETable
	for n := 1; n < len(tables); n++ {
		for i, crc := range tables[n-1] {
			tables[n][i] = tables[0][byte(crc)] ^ crc>>8
		}
	}
	return tables
}()

func crc32IEEE(s string, m *byteMap) (crc uint32, seen byte) {
	crc = ^uint32(0)
	t := &crcTables
	for ; len(s) >= 8; s = s[8:] {
		seen |= s[0] | s[1] | s[2] | s[3] | s[4] | s[5] | s[6] | s[7]
		crc = t[0][m[s[7]]] ^ t[1][m[s[6]]] ^ t[2][m[s[5]]] ^ t[3][m[s[4]]] ^
			t[4][m[s[3]]^byte(crc>>24)] ^ t[5][m[s[2]]^byte(crc>>16)] ^ t[6][m[s[1]]^byte(crc>>8)] ^ t[7][m[s[0]]^byte(crc)]
	}
	for _, c := range []byte(s) {
		crc, seen = t[0][byte(crc)^m[c]]^crc>>8, seen|c
	}
	return ^crc, seen
}

// mirrored returns m with the bits of each result reversed.
func mirrored(m byteMap) byteMap {
	for i, c := range m {
		m[i] = bits.Reverse8(c)
	}
	return m
}

var asIsMirrored, toLowerMirrored = mirrored(asIs), mirrored(toLower)

// crc32BZip2 is the IEEE CRC seen in a mirror.
func crc32BZip2(s string, m *byteMap) (uint32, byte) {
	if m == &toLower {
		m = &toLowerMirrored
	} else {
		m = &asIsMirrored
	}
	crc, seen := crc32IEEE(s, m)
	return bits.Reverse32(crc), seen
}

const (
	fnvOffset32 = 2166136261
	fnvPrime32  = 16777619
	fnvOffset64 = 14695981039346656037
	fnvPrime64  = 1099511628211
)

func fnv1(s string, m *byteMap) (h uint32, seen byte) {
	h = fnvOffset32
	for _, c := range []byte(s) {
		h, seen = h*fnvPrime32^uint32(m[c]), seen|c
	}
	return h, seen
}

func fnv1a(s string, m *byteMap) (h uint32, seen byte) {
	h = fnvOffset32
	for _, c := range []byte(s) {
		h, seen = (h^uint32(m[c]))*fnvPrime32, seen|c
	}
	return h, seen
}

func fnv1a64(s string, m *byteMap) (h uint64, seen byte) {
	h = fnvOffset64
	for _, c := range []byte(s) {
		h, seen = (h^uint64(m[c]))*fnvPrime64, seen|c
	}
	return h, seen
}

func joaat(s string, m *byteMap) (h uint32, seen byte) {
	for _, c := range []byte(s) {
		h, seen = h+uint32(m[c]), seen|c
		h += h << 10
		h ^= h >> 6
	}
	h += h << 3
	h ^= h >> 11
	return h + h<<15, seen
}

func lookup3(s string) uint32 {
	a := 0xdeadbeef + uint32(len(s))
	b, c := a, a
	if s == "" {
		return c
	}
	for ; len(s) > 12; s = s[12:] {
		a, b, c = a+le32(s), b+le32(s[4:]), c+le32(s[8:])
		a, c = (a-c)^bits.RotateLeft32(c, 4), c+b
		b, a = (b-a)^bits.RotateLeft32(a, 6), a+c
		c, b = (c-b)^bits.RotateLeft32(b, 8), b+a
		a, c = (a-c)^bits.RotateLeft32(c, 16), c+b
		b, a = (b-a)^bits.RotateLeft32(a, 19), a+c
		c, b = (c-b)^bits.RotateLeft32(b, 4), b+a
	}
	var last [12]byte
	copy(last[:], s)
	a, b, c = a+le32(last[:]), b+le32(last[4:]), c+le32(last[8:])
	c = (c ^ b) - bits.RotateLeft32(b, 14)
	a = (a ^ c) - bits.RotateLeft32(c, 11)
	b = (b ^ a) - bits.RotateLeft32(a, 25)
	c = (c ^ b) - bits.RotateLeft32(b, 16)
	a = (a ^ c) - bits.RotateLeft32(c, 4)
	b = (b ^ a) - bits.RotateLeft32(a, 14)
	return (c ^ b) - bits.RotateLeft32(b, 24)
}

func le32[T string | []byte](s T) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}
