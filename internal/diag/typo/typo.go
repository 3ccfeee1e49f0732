// Package typo mistypes text, for measuring how well search forgives it.
package typo

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

var longWord = regexp.MustCompile(`\pL{4,}`)

// Add changes, adds or drops a letter, or swaps two, in a word of four letters or
// more. A new letter is one of letters. If text has no such word, it is returned
// as it is.
func Add(rng *rand.Rand, text string, letters []rune) string {
	words := longWord.FindAllStringIndex(text, -1)
	mistyped := text
	for len(words) > 0 && strings.EqualFold(mistyped, text) {
		at := words[rng.IntN(len(words))]
		word := []rune(text[at[0]:at[1]])
		switch i, letter := rng.IntN(len(word)), letters[rng.IntN(len(letters))]; rng.IntN(4) {
		case 0:
			word[i] = letter
		case 1:
			word = slices.Insert(word, i, letter)
		case 2:
			word = slices.Delete(word, i, i+1)
		case 3:
			i = max(i, 1)
			word[i-1], word[i] = word[i], word[i-1]
		}
		mistyped = text[:at[0]] + string(word) + text[at[1]:]
	}
	return mistyped
}
