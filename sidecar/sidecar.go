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
// [Write] and [Read] handle that file, and a [Symbolizer] annotates the hashes
// in a stream of text.
package sidecar

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/syntax/namelist"
	"github.com/itemreg/itemreg/strhash"
)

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

// Write writes a sidecar. It leaves entries as they are, and writes nothing if
// one of them could not be read back.
func Write(w io.Writer, h strhash.Hasher, entries []Entry) error {
	for _, e := range entries {
		if e.Name == "" || len(e.Name) > strhash.MaxName || e.Name != strings.Trim(e.Name, " \t") ||
			strings.ContainsAny(e.Name, "\r\n\x00") || !utf8.ValidString(e.Name) {
			return fmt.Errorf("can't write a sidecar: %w", strhash.CheckName(e.Name))
		}
		if h.Sum(e.Name) != e.Hash {
			return fmt.Errorf("can't write a sidecar: %s", namelist.Mismatch(h, namelist.Entry(e)))
		}
	}
	entries = slices.SortedFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Hash, b.Hash), strings.Compare(a.Name, b.Name))
	})
	out := bufio.NewWriter(w) // Flush returns the first error
	_, _ = fmt.Fprintf(out, "%s%s\n", namelist.HeaderPrefix, h)
	for _, e := range entries {
		_, _ = fmt.Fprintf(out, "%s %s\n", namelist.Digits(h, e.Hash), e.Name)
	}
	return out.Flush()
}

// Read reads a sidecar, in the order of its lines. A line that doesn't parse,
// or whose name doesn't hash to its number, is a Problem and is left out. The
// error is that of r.
//
// Read accepts any line ends, a byte order mark and UTF-16. Under a 32-bit
// algorithm the right number doesn't prove that a name is the one meant: compare
// [strhash.Hasher.Fingerprint] too where it is known.
func Read(r io.Reader, h strhash.Hasher) ([]Entry, []Problem, error) {
	read, unused, err := namelist.ReadSidecar(r, h)
	if err != nil {
		return nil, nil, err
	}
	entries := make([]Entry, len(read))
	for i, e := range read {
		entries[i] = Entry(e)
	}
	var problems []Problem
	for _, p := range unused {
		problems = append(problems, Problem(p))
	}
	return entries, problems, nil
}
