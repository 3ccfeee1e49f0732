package strhash

import (
	"hash/crc32"
	"math/bits"
)

// The standard library's CRC and FNV move their input to the heap or need an
// allocated state, and a lookup must not allocate.

func crc32IEEE(s string) uint32 {
	crc, table := ^uint32(0), crc32.IEEETable
	for _, c := range []byte(s) {
		crc = table[byte(crc)^c] ^ crc>>8
	}
	return ^crc
}

// bzip2Table is the IEEE table seen in a mirror.
var bzip2Table = func() (table [256]uint32) {
	for i, v := range crc32.IEEETable {
		table[bits.Reverse8(uint8(i))] = bits.Reverse32(v)
	}
	return table
}()

func crc32BZip2(s string) uint32 {
	crc := ^uint32(0)
	for _, c := range []byte(s) {
		crc = bzip2Table[byte(crc>>24)^c] ^ crc<<8
	}
	return ^crc
}

const (
	fnvOffset32 = 2166136261
	fnvPrime32  = 16777619
	fnvOffset64 = 14695981039346656037
	fnvPrime64  = 1099511628211
)

func fnv1(s string) uint32 {
	h := uint32(fnvOffset32)
	for _, c := range []byte(s) {
		h = h*fnvPrime32 ^ uint32(c)
	}
	return h
}

func fnv1a(s string) uint32 {
	h := uint32(fnvOffset32)
	for _, c := range []byte(s) {
		h = (h ^ uint32(c)) * fnvPrime32
	}
	return h
}

func fnv1a64(s string) uint64 {
	h := uint64(fnvOffset64)
	for _, c := range []byte(s) {
		h = (h ^ uint64(c)) * fnvPrime64
	}
	return h
}

func joaat(s string) uint32 {
	var h uint32
	for _, c := range []byte(s) {
		h += uint32(c)
		h += h << 10
		h ^= h >> 6
	}
	h += h << 3
	h ^= h >> 11
	return h + h<<15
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
