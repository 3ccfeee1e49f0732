// Package strhash turns names into 64-bit numbers that are the same on every
// machine and with every Go version.
//
// A name is folded, so that letter case and the way an accent was typed don't
// matter, and then hashed:
//
//	"Iron_Sword" ─┐
//	              ├─ Fold ─▶ "iron_sword" ─ XXH3 ─▶ 0x7feecebea66bc9ab
//	"IRON_SWORD" ─┘
//
// [Of] does both. A [Hasher] picks another algorithm or keeps letter case, for
// a game that has already shipped its hashes.
//
// Built with the tag itemreg_debug, the package remembers every string that it
// hashes: a [Hash] then prints as its name, and two names with one hash are
// reported as soon as the second is hashed. That build takes a lock on each
// hash and never frees a name, so don't ship it.
//
// None of the algorithms is cryptographic. Everything here is safe for
// concurrent use.
package strhash

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/itemreg/itemreg/internal/quickhash"
)

// A Hash stands for a name. It is a plain number in every build, so it can be
// a constant, a case label or a map key. Zero means "no item".
type Hash uint64

// maxText is the length of "0x" and 16 digits.
const maxText = 18

// Hex returns "0x" and 16 hex digits in every build. Use it for text that a
// program will read.
func (h Hash) Hex() string {
	return string(h.appendHex(make([]byte, 0, maxText)))
}

func (h Hash) appendHex(b []byte) []byte {
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], uint64(h))
	return hex.AppendEncode(append(b, "0x"...), raw[:])
}

// String returns the same as [Hash.Hex], except in the itemreg_debug build,
// where it returns the name if this process has hashed it.
func (h Hash) String() string {
	if name, ok := recall(h); ok {
		return name
	}
	return h.Hex()
}

// Format prints [Hash.String] for %v, %s and %q, a Go constant for %#v, and
// the number for verbs such as %x and %d.
func (h Hash) Format(f fmt.State, verb rune) {
	var arg any = uint64(h)
	switch {
	case verb == 'v' && f.Flag('#'):
		verb, arg = 's', h.Hex()
	case verb == 'v' || verb == 's' || verb == 'q':
		arg = h.String()
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), arg)
}

// MarshalText returns [Hash.Hex]. A hash goes into JSON as text because
// JavaScript rounds integers above 2^53.
func (h Hash) MarshalText() ([]byte, error) {
	return h.appendHex(make([]byte, 0, maxText)), nil
}

// UnmarshalText reads the form that [Parse] accepts.
func (h *Hash) UnmarshalText(text []byte) error {
	parsed, ok := Parse(string(text))
	if !ok {
		return fmt.Errorf("%.40q is not a hash: write 0x and 1 to 16 hex digits", text)
	}
	*h = parsed
	return nil
}

// Parse reads "0x" or "0X" followed by 1 to 16 hex digits.
func Parse(text string) (h Hash, ok bool) {
	if len(text) > 2 && text[0] == '0' {
		h, ok = parseHex(text)
	}
	return
}

func parseHex(text string) (Hash, bool) {
	if len(text) > maxText || text[1]|0x20 != 'x' {
		return 0, false
	}
	var h Hash
	for _, c := range []byte(text[2:]) {
		switch {
		case c-'0' < 10:
			h = h<<4 | Hash(c-'0')
		case (c|0x20)-'a' < 6:
			h = h<<4 | Hash((c|0x20)-'a'+10)
		default:
			return 0, false
		}
	}
	return h, true
}

// Of returns the default hash of a name: XXH3-64, with seed 0, of [Fold](name).
// It allocates nothing for an ASCII name of up to [MaxName] bytes.
func Of(name string) Hash {
	h := Hash(foldedXXH3(name))
	if Debug {
		remember(Hasher{}, name, h)
	}
	return h
}

// foldedXXH3 returns XXH3-64 of Fold(name).
func foldedXXH3(name string) uint64 {
	if h := quickhash.Of(name); h != 0 {
		return h
	}
	return sumFolded(XXH3, name)
}
