// Package namelist reads text files of names and hashes: sidecars, and the lists
// that other tools write.
package namelist

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/strhash"
)

// HeaderPrefix starts the comment in which a sidecar names its algorithm.
const HeaderPrefix = "# itemreg names: "

// An Entry is one name and its hash.
type Entry struct {
	Hash strhash.Hash
	Name string
	Line int // where it was read, from 1
}

// A Problem is a line that was not used, and why.
type Problem struct {
	Line    int
	Message string
}

// Digits returns a hash as a sidecar shows it: 16 hex digits, or 8 if the
// hasher gives 32 bits.
func Digits(h strhash.Hasher, hash strhash.Hash) string {
	return fmt.Sprintf("%0*x", h.Bits()/4, uint64(hash))
}

// ReadSidecar returns the lines of a sidecar that are right under h, and the others as problems.
func ReadSidecar(r io.Reader, h strhash.Hasher) ([]Entry, []Problem, error) {
	text, err := readText(r)
	if err != nil {
		return nil, nil, err
	}
	problems := text.problems
	if text.headerLine > 0 && text.hasher.String() != h.String() {
		problems = append(problems, Problem{text.headerLine,
			fmt.Sprintf("these names were hashed with %s, not %s: use the sidecar that was written with this file", text.hasher, h)})
	}
	entries := make([]Entry, 0, len(text.lines))
	for _, l := range text.lines {
		if e, ok := parseHexLine(l); ok {
			entries = append(entries, e)
		} else {
			problems = append(problems, Problem{l.number, fmt.Sprintf("%.40q is not a hash in hex, a space and a name", l.text)})
		}
	}
	entries, wrong := verify(h, entries)
	return entries, byLine(append(problems, wrong...)), nil
}

// parseHexLine reads "<hex hash> <name>".
func parseHexLine(l line) (Entry, bool) {
	gap := strings.IndexAny(l.text, " \t")
	if gap < 0 {
		return Entry{}, false
	}
	digits := strings.TrimPrefix(strings.ToLower(l.text[:gap]), "0x")
	hash, err := strconv.ParseUint(digits, 16, 64)
	return Entry{strhash.Hash(hash), trim(l.text[gap:]), l.number}, err == nil
}

// verify removes, in place, the entries whose name doesn't give their hash.
func verify(h strhash.Hasher, entries []Entry) ([]Entry, []Problem) {
	var problems []Problem
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		wrong := h.Sum(e.Name) != e.Hash
		if wrong {
			problems = append(problems, Problem{e.Line, Mismatch(h, e)})
		}
		return wrong
	})
	return entries, problems
}

// Mismatch says that an entry's name does not give its hash.
func Mismatch(h strhash.Hasher, e Entry) string {
	return fmt.Sprintf("%q hashes to %s, not %s", e.Name, Digits(h, h.Sum(e.Name)), Digits(h, e.Hash))
}

func byLine(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}
