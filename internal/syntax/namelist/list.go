package namelist

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/strhash"
)

// A List is a file of names, with or without their hashes.
type List struct {
	// Entries are in the order of their lines. Each Hash is what the file says,
	// right or wrong, and zero unless Numbered.
	Entries []Entry
	// Problems are the lines that could not be read.
	Problems []Problem
	// Numbered reports whether the file gives a hash with each name.
	Numbered bool
}

// Read reads a list of names in whichever of these forms most of its lines
// have:
//
//	Iron_Sword                 a name alone
//	e4460934 AFKDetection2     a hash of 8 or 16 hex digits, then the name
//	408334;1;GodTree_Finish    a hash in decimal or 0x hex first and the name
//	                           last, between semicolons, commas or tabs
//
// Blank lines and lines that start with # are skipped. Any line ends, a byte
// order mark, and UTF-16 or UTF-32 with one are accepted.
func Read(r io.Reader) (*List, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	list := &List{Problems: text.problems}
	parse := func(l line) (Entry, bool) { return Entry{Name: l.text, Line: l.number}, true }
	switch {
	case text.headerLine > 0 || most(text.lines, hasFullHash):
		parse, list.Numbered = parseHexLine, true
	case most(text.lines, func(l line) bool { _, ok := parseColumns(l); return ok }):
		parse, list.Numbered = parseColumns, true
	}
	for _, l := range text.lines {
		if e, ok := parse(l); ok {
			list.Entries = append(list.Entries, e)
		} else {
			list.Problems = append(list.Problems, Problem{l.number, fmt.Sprintf("%.40q is not a hash and a name, as the other lines are", l.text)})
		}
	}
	byLine(list.Problems)
	return list, nil
}

// most reports whether over half of the values pass a test.
func most[T any](values []T, test func(T) bool) bool {
	return 2*count(values, test) > len(values)
}

func count[T any](values []T, test func(T) bool) int {
	n := 0
	for _, v := range values {
		if test(v) {
			n++
		}
	}
	return n
}

// hasFullHash is stricter than parseHexLine, so that a list of names such as
// "dead branch" and "face mask" isn't taken for a sidecar.
func hasFullHash(l line) bool {
	_, ok := parseHexLine(l)
	gap := strings.IndexAny(l.text, " \t")
	// A tab may also set off the columns of a list in decimal.
	return ok && (gap == 8 || gap == 16 || l.text[1]|0x20 == 'x') && !strings.Contains(trim(l.text[gap:]), "\t")
}

func parseColumns(l line) (Entry, bool) {
	l.text = strings.Trim(l.text, ";, \t") // a spreadsheet's empty columns
	first := strings.IndexAny(l.text, ";,\t")
	if first < 0 {
		return Entry{}, false
	}
	number := unquote(l.text[:first])
	name := unquote(l.text[strings.LastIndexByte(l.text, l.text[first])+1:])
	hash, ok := strhash.Parse(number)
	if !ok {
		digits, negative := strings.CutPrefix(number, "-")
		n, err := strconv.ParseUint(digits, 10, 64)
		if hash, ok = strhash.Hash(n), err == nil; negative {
			hash = Narrow(-hash)
		}
	}
	return Entry{hash, name, l.number}, ok && name != ""
}

func unquote(field string) string {
	field = trim(field)
	if n := len(field); n >= 2 && field[0] == '"' && field[n-1] == '"' {
		return strings.ReplaceAll(field[1:n-1], `""`, `"`)
	}
	return field
}

// Narrow undoes the widening of a negative int32 to 64 bits.
func Narrow(h strhash.Hash) strhash.Hash {
	if n := int64(h); math.MinInt32 <= n && n < 0 {
		return h & math.MaxUint32
	}
	return h
}

// Hasher returns the hasher that gives most of the list's hashes, if any does.
// Where keeping and folding case do equally well, it folds.
func (l *List) Hasher() (strhash.Hasher, bool) {
	if !l.Numbered {
		return strhash.Hasher{}, false
	}
	// The sample spans the file, since a sorted list may have its capitals in one part.
	const sampleSize = 500
	var sample []Entry
	for i := 0; i < len(l.Entries); i += 1 + len(l.Entries)/sampleSize {
		sample = append(sample, l.Entries[i])
	}
	matches := func(h strhash.Hasher) func(Entry) bool {
		return func(e Entry) bool { return h.Sum(e.Name) == e.Hash }
	}
	for _, a := range strhash.Algorithms() {
		folding, exact := strhash.Hasher{Algorithm: a}, strhash.Hasher{Algorithm: a, CaseSensitive: true}
		if !most(sample, matches(folding)) && !most(sample, matches(exact)) {
			continue
		}
		if count(l.Entries, matches(exact)) > count(l.Entries, matches(folding)) {
			return exact, true
		}
		return folding, true
	}
	return strhash.Hasher{}, false
}

// Hashed returns the list's names with their hashes under h, and every line
// that was left out. If the list is numbered, a name must give its number.
func (l *List) Hashed(h strhash.Hasher) ([]Entry, []Problem) {
	entries := slices.Clone(l.Entries)
	if !l.Numbered {
		for i, e := range entries {
			entries[i].Hash = h.Sum(e.Name)
		}
		return entries, slices.Clone(l.Problems)
	}
	entries, wrong := verify(h, entries)
	return entries, byLine(append(wrong, l.Problems...))
}
