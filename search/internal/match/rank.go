// Package match holds the rules of search: whether a text matches a query, and
// how well. It looks at one text at a time and knows nothing of the index,
// whose only job is to choose the texts that are worth showing to it.
package match

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/language"
)

// A Rank says how well a text matches; lower is better. Each rule has a few
// bits, and an earlier rule has higher ones. Equal ranks are ordered by the
// number of letters in the text, then by the item's name.
type Rank uint32

// One step down under each rule.
const (
	// Described is a match in a description, which comes after all others. No name or label lacks so many words.
	Described = (maxWords - 1) * Missing
	// Missing counts the words of the query that are not in the text:
	// for "old iron sword", Iron Sword has one.
	Missing Rank = 1 << 27
	// Respelled is a text with just the query's letters, but other spaces or
	// punctuation: for "potion", Potion comes before Potion+.
	Respelled Rank = 1 << 25
	// Inexact is any other text that is not the query: Potion+ before Potion Bag.
	Inexact = 2 * Respelled
	// Typo counts the typos: for "wand", Wanderer before Sand.
	Typo Rank = 1 << 19
	// fitStep counts each word's Fit: for "bow", Bow String, Bowl, Elbow Pad.
	fitStep Rank = 1 << 11
	// orderStep counts the costs of word order below.
	orderStep Rank = 1 << 3
	// The lowest three bits hold the result of Language.

	maxTypos = int(Respelled/Typo) - 1
)

// The costs of word order. For "iron sword": Iron Sword Hilt, Old Iron Sword,
// Iron Long Sword, Sword of Iron.
const (
	// Late is a text that does not begin with the query's first word.
	Late = orderStep
	// skipped is each word between two matches, up to maxSkipped of them.
	skipped    = 2 * orderStep
	maxSkipped = 3
	// reversed is a match that stands before the previous word's.
	reversed = 8 * orderStep
)

// How a word of the query lies on the words of a text, best first.
const (
	Whole        = 0 * fitStep // "bow" in Bow String
	Joined       = 1 * fitStep // "bowstring" in Bow String
	Prefix       = 2 * fitStep // "bow" in Bowl
	JoinedPrefix = 3 * fitStep // "bowstr" in Bow String
	Inside       = 4 * fitStep // "bow" in Elbow
	// Completed is a prefix once its last syllable is finished. For 닭, 달걀
	// comes after 닭고기.
	Completed = JoinedPrefix
)

// Fit returns the fit of a match that begins where a word does.
func Fit(endsWord, crossesWords bool) Rank {
	fit := Prefix
	if endsWord {
		fit = Whole
	}
	if crossesWords {
		fit += Joined
	}
	return fit
}

// MissingWords returns how many words of the query the text lacks.
func (r Rank) MissingWords() int { return int(r / Missing) }

// A Source says which of an item's texts something is.
type Source struct {
	Role Role
	Lang string // of a label
}

// A Role is what a text is to its item.
type Role uint8

// The roles.
const (
	Name Role = iota
	Label
	OldName
)

const defaultLang = "en"

// The ranks under the language rule. The examples are for a query in pt-BR.
const (
	ownLang      Rank = iota // pt-BR
	parentLang               // pt
	ancestorLang             // zh or zh-TW, for a query in zh-Hant-TW
	fallbackLang             // en
	itemName
	siblingLang // pt-PT
	otherLang   // ja
	formerName
)

// Language returns the rank of a text from src for a query in the language want.
func Language(want string, src Source) Rank {
	switch src.Role {
	case Name:
		return itemName
	case OldName:
		return formerName
	}
	want, have := canonical(want), canonical(src.Lang)
	rest, extends := strings.CutPrefix(want, have)
	switch {
	case want == have:
		return ownLang
	case extends && rest[0] == '-' && strings.Count(rest, "-") == 1:
		return parentLang
	case extends && rest[0] == '-' || slices.Contains(language.SameScript(want), have):
		return ancestorLang
	case have == defaultLang:
		return fallbackLang
	case baseLang(want) == baseLang(have):
		return siblingLang
	}
	return otherLang
}

func canonical(lang string) string {
	if lang == "" {
		return defaultLang
	}
	return language.Key(lang)
}

func baseLang(lang string) string {
	base, _, _ := strings.Cut(lang, "-")
	return base
}
