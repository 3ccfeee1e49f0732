package migrate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Items come in families, whose members look as much alike as an item and its new
// name do. Only a label, an id, a reference or unique fields tell the two cases apart.
const (
	// A kept item is of the family if its name has this share of the pair's likeness,
	familyLikeness = 0.8
	// and its fields come within these points of the pair's.
	familyPoints = 0.5
	// maxFamily bounds the work: a pair whose rarest word more kept items have counts as twins.
	maxFamily = 2000
)

// twins reports whether a pair may as well be two members of a family: their names
// differ only in numbers, as scroll_5 and scroll_10 do, one is a variant of
// the other, or a kept item fits their pattern, as charm_ice does that of charm_fire
// and charm_wind.
func (c *comparison) twins(p pair) bool {
	from, to := p.from.words, p.to.words
	if p.decisive || len(from) == 0 || slices.Equal(from, to) {
		return false
	}
	if slices.Equal(withoutNumbers(from), withoutNumbers(to)) {
		return true
	}
	if len(from) > len(to) {
		return c.isVariant(from, to)
	} else if len(from) < len(to) {
		return c.isVariant(to, from)
	}
	var family []*profile // the kept items that have the rarest word of the pattern
	found := false
	for i, word := range from {
		if word == to[i] && (!found || len(c.keptByWord[word]) < len(family)) {
			family, found = c.keptByWord[word], true
		}
	}
	if len(family) > maxFamily {
		return true
	}
	likeness := c.likeness(from, to)
	fields := func(of *profile) float64 {
		q := pair{from: of, to: p.to}
		c.weighValues(&q, likeness)
		return q.points
	}
	least := fields(p.from) - familyPoints
	return slices.ContainsFunc(family, func(kept *profile) bool {
		return fitsPattern(kept.words, from, to) && c.likeness(kept.words, to) >= familyLikeness*likeness && fields(kept) >= least
	})
}

// isVariant reports whether long is short with a word that also sets two kept items
// apart: enchanted_apple and apple, beside enchanted_book and book.
func (c *comparison) isVariant(long, short []string) bool {
	for i, word := range long {
		if slices.Equal(without(long, i), short) && c.marksVariants(word) {
			return true
		}
	}
	return false
}

// marksVariants reports whether two kept items differ in just a word.
func (c *comparison) marksVariants(word string) bool {
	marks, known := c.variantWords[word]
	if !known {
		marks = slices.ContainsFunc(c.keptByWord[word], func(kept *profile) bool {
			return c.keptNames[strings.Join(without(kept.words, slices.Index(kept.words, word)), " ")]
		})
		c.variantWords[word] = marks
	}
	return marks
}

func without(words []string, i int) []string { return slices.Delete(slices.Clone(words), i, i+1) }

func isNumber(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsDigit(first)
}

func withoutNumbers(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), isNumber)
}

// fitsPattern reports whether words has each word that a and b share, in its place.
func fitsPattern(words, a, b []string) bool {
	if len(words) != len(a) {
		return false
	}
	for i := range a {
		if a[i] == b[i] && words[i] != a[i] {
			return false
		}
	}
	return true
}
