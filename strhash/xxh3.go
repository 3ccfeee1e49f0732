package strhash

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// This file computes XXH3-64 of a name's lower-case form without making that
// form: each eight bytes are lowercased in a register on their way into the
// hash. It covers ASCII names of 4 to 128 bytes; sumFolded does the rest.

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

// foldedXXH3 returns XXH3-64 of Fold(name).
//
// XXH3 has a formula for each range of lengths, and they are tried here with
// the commonest first. Computing the first two and keeping one, to spare a
// mispredicted branch, is no faster at 1,000 items and 14% slower at 21,334.
func foldedXXH3(name string) uint64 {
	p, n := unsafe.Pointer(unsafe.StringData(name)), len(name)
	if 9 <= n && n <= 16 {
		a, b := word(p, 0), word(p, n-8)
		if (a|b)&highBits != 0 {
			return sumFolded(XXH3, name)
		}
		a, b = lower(a)^(secret3^secret4), lower(b)^(secret5^secret6)
		return avalanche(uint64(n) + bits.ReverseBytes64(a) + b + mulFold(a, b))
	}
	if 17 <= n && n <= 32 {
		a, b, c, d := word(p, 0), word(p, 8), word(p, n-16), word(p, n-8)
		if (a|b|c|d)&highBits != 0 {
			return sumFolded(XXH3, name)
		}
		return avalanche(uint64(n)*prime1 + mulFold(lower(a)^secret0, lower(b)^secret1) + mulFold(lower(c)^secret2, lower(d)^secret3))
	}
	if 4 <= n && n <= 8 {
		w := halfWord(p, 0)<<32 | halfWord(p, n-4)
		if w&highBits != 0 {
			return sumFolded(XXH3, name)
		}
		h := lower(w) ^ (secret1 ^ secret2)
		h = (h ^ bits.RotateLeft64(h, 49) ^ bits.RotateLeft64(h, 24)) * primeMX2
		h = (h ^ (h>>35 + uint64(n))) * primeMX2
		return h ^ h>>28
	}
	return foldedXXH3Rounds(name)
}

// foldedXXH3Rounds takes 16 bytes from each end of the name in every round.
func foldedXXH3Rounds(name string) uint64 {
	p, n := unsafe.Pointer(unsafe.StringData(name)), len(name)
	if n <= 16 || n > 128 {
		return sumFolded(XXH3, name)
	}
	h, seen := uint64(n)*prime1, uint64(0)
	for i := 0; 32*i < n; i++ {
		a, b, c, d := word(p, 16*i), word(p, 16*i+8), word(p, n-16*i-16), word(p, n-16*i-8)
		seen |= a | b | c | d
		s := &secretRounds[i&3]
		h += mulFold(lower(a)^s[0], lower(b)^s[1]) + mulFold(lower(c)^s[2], lower(d)^s[3])
	}
	if seen&highBits != 0 {
		return sumFolded(XXH3, name)
	}
	return avalanche(h)
}
