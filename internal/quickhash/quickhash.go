// Package quickhash computes XXH3-64 of a name's lower-case form without making that
// form: each eight bytes are lowercased in a register on their way into the hash.
package quickhash

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"
)

// The start of XXH3's default secret, as little-endian words.
const (
	secret0 = 0xbe4ba423396cfeb8
	secret1 = 0x1cad21f72c81017c
	secret2 = 0xdb979083e96dd4de
	secret3 = 0x1f67b3b7a4a44072
	secret4 = 0x78e5c0cc4ee679cb
	secret5 = 0x2172ffcc7dd05a82
	secret6 = 0x8e2443f7744608b8
)

var secretRounds = [4][4]uint64{
	{secret0, secret1, secret2, secret3},
	{secret4, secret5, secret6, 0x4c263a81e69035e0},
	{0xcb00c391bb52283c, 0xa32e531b8b65d088, 0x4ef90da297486471, 0xd8acdea946ef1938},
	{0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a, 0x647378d9c97e9fc8},
}

const (
	prime1   = 0x9e3779b185ebca87
	primeMX1 = 0x165667919e3779f9
	primeMX2 = 0x9fb21c651e98df25

	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// lower lowercases eight ASCII bytes. One sum sets the high bit of each byte
// from 'A' on, the other of each byte past 'Z', so they differ at the capitals.
func lower(w uint64) uint64 {
	return w | ((w+(0x80-'A')*eachByte)^(w+(0x7f-'Z')*eachByte))&highBits>>2
}

// word reads the eight bytes at p+i, which the caller knows to be in the name.
func word(p unsafe.Pointer, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, i))[:])
}

func halfWord(p unsafe.Pointer, i int) uint64 {
	return uint64(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(p, i))[:]))
}

func mulFold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>37) * primeMX1
	return h ^ h>>32
}

// Of returns the hash of an ASCII name of 4 to 128 bytes, and zero for any other.
// It calls nothing, and so needs no check of the stack.
//
// XXH3 has a formula for each range of lengths, and they are tried here with the commonest
// first. Computing the first two and keeping one, to spare a mispredicted branch, makes no hit faster.
func Of(name string) uint64 {
	p, n := unsafe.Pointer(unsafe.StringData(name)), len(name)
	if 9 <= n && n <= 16 {
		a, b := word(p, 0), word(p, n-8)
		if (a|b)&highBits != 0 {
			return 0
		}
		a, b = lower(a)^(secret3^secret4), lower(b)^(secret5^secret6)
		return avalanche(uint64(n) + bits.ReverseBytes64(a) + b + mulFold(a, b))
	}
	if 17 <= n && n <= 32 {
		a, b, c, d := word(p, 0), word(p, 8), word(p, n-16), word(p, n-8)
		if (a|b|c|d)&highBits != 0 {
			return 0
		}
		return avalanche(uint64(n)*prime1 + mulFold(lower(a)^secret0, lower(b)^secret1) + mulFold(lower(c)^secret2, lower(d)^secret3))
	}
	if 4 <= n && n <= 8 {
		w := halfWord(p, 0)<<32 | halfWord(p, n-4)
		if w&highBits != 0 {
			return 0
		}
		h := lower(w) ^ (secret1 ^ secret2)
		h = (h ^ bits.RotateLeft64(h, 49) ^ bits.RotateLeft64(h, 24)) * primeMX2
		h = (h ^ (h>>35 + uint64(n))) * primeMX2
		return h ^ h>>28
	}
	if n < 4 || n > 128 {
		return 0
	}
	// Each round takes 16 bytes from each end of the name.
	h, seen := uint64(n)*prime1, uint64(0)
	for i := (n - 1) / 32 * 16; i >= 0; i -= 16 {
		s := &secretRounds[i/16&3]
		a, b := word(p, i), word(p, i+8)
		h, seen = h+mulFold(lower(a)^s[0], lower(b)^s[1]), seen|a|b
		a, b = word(p, n-i-16), word(p, n-i-8)
		h, seen = h+mulFold(lower(a)^s[2], lower(b)^s[3]), seen|a|b
	}
	if seen&highBits != 0 {
		return 0
	}
	return avalanche(h)
}

// Settles reports whether h, the result of [Of], is the only hash that the name can stand for. It
// is not if Of could not hash the name, or if that may be a hash as 0x text.
func Settles(name string, h uint64) bool { return h != 0 && *unsafe.StringData(name) != '0' }

// Lower fills dst, which is as long as name, with the name in lower case.
// It reports false, leaving nothing of use in dst, if the name isn't ASCII.
func Lower(dst []byte, name string) bool {
	p, n := unsafe.Pointer(unsafe.StringData(name)), len(name)
	var seen uint64
	if n < 8 {
		for i := range n {
			if name[i] >= utf8.RuneSelf {
				return false
			}
			dst[i] = byte(lower(uint64(name[i])))
		}
		return true
	}
	for i := 0; i < n; i += 8 {
		at := min(i, n-8) // the last word overlaps the one before
		w := word(p, at)
		seen |= w
		binary.LittleEndian.PutUint64(dst[at:], lower(w))
	}
	return seen&highBits == 0
}
