// Package sidecar keeps names apart from the hashes that stand for them, as
// debug symbols are kept apart from a program, and puts them back into logs.
//
// A sidecar is UTF-8 text, sorted by hash:
//
//	# itemreg names: xxh3
//	7feecebea66bc9ab Iron_Sword
//	f4a9db0bd1f90e5e Épée
//
// A hash has 16 hex digits, or 8 under a 32-bit algorithm. The rest of the line
// is the name. Lines that start with # are comments, and the one shown names
// the algorithm, followed by "case-sensitive" if names aren't folded.
//
// [Write] and [Read] handle that file, [ReadList] reads lists of names from
// other tools, and a [Symbolizer] annotates the hashes in a stream of text.
package sidecar

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/strhash"
)

const headerPrefix = "# itemreg names: "

// An Entry is one name and its hash.
type Entry struct {
	Hash strhash.Hash
	Name string
	Line int // where it was read, from 1; Write ignores it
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

// Write writes a sidecar. It leaves entries as they are, and writes nothing if
// one of them could not be read back.
func Write(w io.Writer, h strhash.Hasher, entries []Entry) error {
	for _, e := range entries {
		if e.Name == "" || len(e.Name) > strhash.MaxName || e.Name != trim(e.Name) ||
			strings.ContainsAny(e.Name, "\r\n\x00") || !utf8.ValidString(e.Name) {
			return fmt.Errorf("can't write a sidecar: %w", strhash.CheckName(e.Name))
		}
		if h.Sum(e.Name) != e.Hash {
			return fmt.Errorf("can't write a sidecar: %s", mismatch(h, e))
		}
	}
	entries = slices.SortedFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Hash, b.Hash), strings.Compare(a.Name, b.Name))
	})
	out := bufio.NewWriter(w) // Flush returns the first error
	_, _ = fmt.Fprintf(out, "%s%s\n", headerPrefix, h)
	for _, e := range entries {
		_, _ = fmt.Fprintf(out, "%s %s\n", Digits(h, e.Hash), e.Name)
	}
	return out.Flush()
}

// Read reads a sidecar, in the order of its lines. A line that doesn't parse,
// or whose name doesn't hash to its number, is a Problem and is left out. The
// error is that of r.
//
// Read accepts any line ends, a byte order mark and UTF-16. Under a 32-bit
// algorithm the right number doesn't prove that a name is the one meant: compare
// [strhash.Hasher.Check] too where it is known.
func Read(r io.Reader, h strhash.Hasher) ([]Entry, []Problem, error) {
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
			problems = append(problems, Problem{e.Line, mismatch(h, e)})
		}
		return wrong
	})
	return entries, problems
}

func mismatch(h strhash.Hasher, e Entry) string {
	return fmt.Sprintf("%q hashes to %s, not %s", e.Name, Digits(h, h.Sum(e.Name)), Digits(h, e.Hash))
}

func byLine(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}
