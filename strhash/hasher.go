package strhash

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/quickhash"
)

// An Algorithm names a hash function. The empty string means [XXH3].
type Algorithm string

// The algorithms. All but XXH3 and FNV1a64 give 32 bits.
const (
	XXH3       Algorithm = "xxh3"        // XXH3-64 with seed 0
	CRC32      Algorithm = "crc32"       // IEEE, as in zlib
	CRC32BZip2 Algorithm = "crc32-bzip2" // the same polynomial, unreflected
	FNV1       Algorithm = "fnv1"
	FNV1a      Algorithm = "fnv1a"
	FNV1a64    Algorithm = "fnv1a64"
	Lookup3    Algorithm = "lookup3" // Jenkins's hashlittle with initial value 0
	JOAAT      Algorithm = "joaat"   // Jenkins's one-at-a-time
)

// Algorithms returns a new list of every algorithm, the default first.
func Algorithms() []Algorithm {
	return []Algorithm{XXH3, CRC32, CRC32BZip2, FNV1, FNV1a, FNV1a64, Lookup3, JOAAT}
}

// ParseAlgorithm returns the algorithm with this name, in any letter case.
// The empty string gives [XXH3].
func ParseAlgorithm(name string) (Algorithm, error) {
	if name == "" {
		return XXH3, nil
	}
	if a := Algorithm(strings.ToLower(name)); slices.Contains(Algorithms(), a) {
		return a, nil
	}
	var known []string
	for _, a := range Algorithms() {
		known = append(known, string(a))
	}
	return "", fmt.Errorf("unknown hash algorithm %q: use one of %s", name, strings.Join(known, ", "))
}

// String returns the algorithm's name, which is "xxh3" for the zero value.
func (a Algorithm) String() string {
	if a == "" {
		return string(XXH3)
	}
	return string(a)
}

// A Hasher is one way to hash names. The zero value hashes as [Of] does.
type Hasher struct {
	Algorithm Algorithm
	// CaseSensitive hashes a name's bytes as they are, with no folding.
	CaseSensitive bool
}

// Sum returns the hash of a name, or zero if [ParseAlgorithm] doesn't know the
// algorithm. It allocates nothing for an ASCII name of up to [MaxName] bytes.
func (h Hasher) Sum(name string) Hash {
	var sum Hash
	switch {
	case h.CaseSensitive:
		sum = Hash(sumBytes(h.Algorithm, name))
	case h.Algorithm == "" || h.Algorithm == XXH3:
		sum = Hash(foldedXXH3(name))
	default:
		sum = Hash(sumFolded(h.Algorithm, name))
	}
	if Debug {
		remember(h, name, sum)
	}
	return sum
}

// Bits returns the size of the hasher's sums: 32 or 64.
func (h Hasher) Bits() int {
	if h.Algorithm == "" || h.Algorithm == XXH3 || h.Algorithm == FNV1a64 {
		return 64
	}
	return 32
}

// Fingerprint returns XXH3-64 of the name as this hasher sees it: folded, unless
// the hasher is case-sensitive. It tells apart names whose 32-bit sums collide,
// without keeping the names.
func (h Hasher) Fingerprint(name string) uint64 {
	if h.CaseSensitive {
		return xxh3.HashString(name)
	}
	return foldedXXH3(name)
}

// String describes the hasher, as in "xxh3" or "crc32 case-sensitive".
func (h Hasher) String() string {
	if h.CaseSensitive {
		return h.Algorithm.String() + " case-sensitive"
	}
	return h.Algorithm.String()
}

// sumFolded hashes Fold(name), without allocating if the name is ASCII.
func sumFolded(a Algorithm, name string) uint64 {
	if sum, seen, ok := sumMapped(a, name, &toLower); ok {
		if seen >= utf8.RuneSelf {
			return sumBytes(a, foldUnicode(name))
		}
		return sum
	}
	// A buffer is zeroed before use, so most names are spared the large one.
	const usual = 64
	if len(name) <= usual {
		var buf [usual]byte
		return sumFoldedIn(buf[:len(name)], a, name)
	}
	return sumFoldedLong(a, name)
}

//go:noinline
func sumFoldedLong(a Algorithm, name string) uint64 {
	if len(name) > MaxName {
		return sumBytes(a, Fold(name))
	}
	var buf [MaxName]byte
	return sumFoldedIn(buf[:len(name)], a, name)
}

func sumFoldedIn(buf []byte, a Algorithm, name string) uint64 {
	if !quickhash.Lower(buf, name) {
		return sumBytes(a, foldUnicode(name))
	}
	return sumBytes(a, unsafe.String(unsafe.SliceData(buf), len(buf)))
}

func sumBytes(a Algorithm, s string) uint64 {
	switch a {
	case "", XXH3:
		return xxh3.HashString(s)
	case Lookup3:
		return uint64(lookup3(s))
	}
	sum, _, _ := sumMapped(a, s, &asIs)
	return sum
}

// sumMapped hashes s through m, if the algorithm is one that takes a byteMap.
func sumMapped(a Algorithm, s string, m *byteMap) (sum uint64, seen byte, ok bool) {
	var narrow uint32
	switch a {
	case CRC32:
		narrow, seen = crc32IEEE(s, m)
	case CRC32BZip2:
		narrow, seen = crc32BZip2(s, m)
	case FNV1:
		narrow, seen = fnv1(s, m)
	case FNV1a:
		narrow, seen = fnv1a(s, m)
	case JOAAT:
		narrow, seen = joaat(s, m)
	case FNV1a64:
		sum, seen = fnv1a64(s, m)
		return sum, seen, true
	default:
		return 0, 0, false
	}
	return uint64(narrow), seen, true
}
