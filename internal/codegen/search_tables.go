package codegen

import (
	"maps"
	"slices"
	"sync"
	"unicode"

	folding "github.com/itemreg/itemreg/internal/words"
)

// A searchTable is one of [folding.Tables], as text for a reader to decode.
type searchTable struct {
	name, text string
	sort       string // "Property", "Mapping" or "Pattern"
}

// searchTables visits every character several times, which takes a moment.
var searchTables = sync.OnceValue(func() (tables []searchTable) {
	from := folding.Portable()
	for _, name := range slices.Sorted(maps.Keys(from.Properties)) {
		tables = append(tables, searchTable{name, encodeProperty(from.Properties[name]), "Property"})
	}
	for _, name := range slices.Sorted(maps.Keys(from.Mappings)) {
		tables = append(tables, searchTable{name, encodeMapping(from.Mappings[name]), "Mapping"})
	}
	for _, name := range slices.Sorted(maps.Keys(from.Patterns)) {
		tables = append(tables, searchTable{name, from.Patterns[name], "Pattern"})
	}
	return tables
})

// appendNumbers writes numbers in characters that need no escape. Each has its low
// digits first, in base 32 from '^' on, and ends with one below 48, from '(' on.
func appendNumbers(text []byte, numbers ...int) []byte {
	for _, n := range numbers {
		for ; n >= 48; n /= 32 {
			text = append(text, '^'+byte(n%32))
		}
		text = append(text, '('+byte(n))
	}
	return text
}

// encodeProperty writes the length and the value of each run of characters that have one value.
func encodeProperty(of func(rune) int) string {
	var text []byte
	for r := rune(0); r <= unicode.MaxRune; {
		first, value := r, of(r)
		for r <= unicode.MaxRune && of(r) == value {
			r++
		}
		text = appendNumbers(text, int(r-first), value)
	}
	return string(text)
}

// encodeMapping writes runs of characters in which the last number goes up by one. A run is
// its distance from the one before, its length, how many numbers a character has, and those of its first.
// Each of these is the difference from the latest number in that place: 0, -1, 1, -2 as 0, 1, 2, 3.
func encodeMapping(of func(rune) []rune) string {
	var text []byte
	latest := map[int]rune{}
	for r, end := rune(0), rune(0); r <= unicode.MaxRune; r++ {
		first, numbers := r, of(r)
		if numbers == nil {
			continue
		}
		last, next := len(numbers)-1, slices.Clone(numbers)
		for next[last]++; slices.Equal(of(r+1), next); next[last]++ {
			r++
		}
		text = appendNumbers(text, int(first-end), int(r+1-first), len(numbers))
		for i, n := range numbers {
			step := n - latest[i]
			text, latest[i] = appendNumbers(text, int(step<<1^step>>31)), n
		}
		latest[last], end = next[last]-1, r+1
	}
	return string(text)
}
