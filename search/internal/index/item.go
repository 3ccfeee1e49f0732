package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/search/internal/match"
	"github.com/itemreg/itemreg/strhash"
)

// An Item is what the index reads of an item. The index keeps neither the item nor
// its strings, since one of them would keep a whole replaced catalogue in memory.
type Item interface {
	Hash() strhash.Hash
	Name() string
	Kind() string
	Tags() []string
	Labels() map[string]string
	Redirects() []string
}

// A Described is an item that may have descriptions too.
type Described interface {
	Item
	// Descriptions returns them in a fixed order.
	Descriptions() []Description
}

// A Description is a field of the type text in one language.
type Description struct{ Field, Lang, Text string }

func descriptionsOf(it Item) []Description {
	if d, ok := it.(Described); ok {
		return d.Descriptions()
	}
	return nil
}

// A sourceText is a name or label as it is stored.
type sourceText struct {
	match.Source
	text string
}

// appendTexts appends the texts by which an item is found, in a fixed order.
func appendTexts(texts []sourceText, it Item) []sourceText {
	first := len(texts)
	for lang, label := range it.Labels() {
		texts = append(texts, sourceText{match.Source{Role: match.Label, Lang: lang}, label})
	}
	slices.SortFunc(texts[first:], func(a, b sourceText) int { return strings.Compare(a.Lang, b.Lang) })
	if name := it.Name(); !isHash(name) {
		texts = append(texts, sourceText{match.Source{Role: match.Name}, name})
	}
	for _, name := range it.Redirects() {
		if !isHash(name) {
			texts = append(texts, sourceText{match.Source{Role: match.OldName}, name})
		}
	}
	return texts
}

// isHash reports whether a name is the 0x text that stands in for a stripped one.
func isHash(name string) bool {
	_, ok := strhash.Parse(name)
	return ok
}

// compareNames orders names without regard to ASCII case, and then by bytes.
func compareNames(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			if c := cmp.Compare(lowerASCII(a[i]), lowerASCII(b[i])); c != 0 {
				return c
			}
		}
	}
	return cmp.Or(len(a)-len(b), strings.Compare(a, b))
}

func lowerASCII(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
