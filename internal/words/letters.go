package words

import (
	"unicode"
	"unicode/utf8"
)

// A class says what part a character takes in a text.
type class uint8

const (
	gap       class = iota // spaces, controls and invalid bytes
	punct                  // separates words, and counts in Text.Spelling
	invisible              // zero-width characters
	accent
	digit
	symbol // ★, ♂ and emoji, which make words of their own
	lower  // also the letters of scripts that have no case
	upper
	unspaced
)

func (c class) isLetter() bool { return c >= lower }

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case '0' <= r && r <= '9':
		return digit
	case r <= ' ' || r == 0x7f || r == utf8.RuneError:
		return gap
	case r < utf8.RuneSelf:
		return punct
	}
	return classOfNonASCII(r)
}

func classOfNonASCII(r rune) class {
	switch {
	case isAccent(r):
		return accent
	case unicode.IsLetter(r) || unicode.IsMark(r):
		if r > 0xffff || Unspaced(uint16(r)) {
			return unspaced
		}
		if unicode.IsUpper(r) {
			return upper
		}
		return lower
	case unicode.IsDigit(r):
		return digit
	case unicode.Is(unicode.Cf, r):
		return invisible
	case unicode.IsSpace(r) || unicode.IsControl(r):
		return gap
	case unicode.IsNumber(r): // 〇
		return unspaced
	case unicode.IsPunct(r) || unicode.In(r, unicode.Sm, unicode.Sc, unicode.Sk):
		return punct
	}
	return symbol
}

// isAccent reports whether r is a mark that people leave out when they type.
// The vowel signs of Indic scripts and Thai are not: they are letters.
func isAccent(r rune) bool {
	const tatweel = 0x640
	indic := 0x900 <= r && r < 0x1ab0
	return r == tatweel || !indic && unicode.IsMark(r)
}

// Unspaced reports whether a letter is of a script in which words are not
// reliably set apart by spaces, so that a match may start at any letter.
func Unspaced(c uint16) bool {
	if c < 0xe00 {
		return false
	}
	return c < 0x10a0 || // Thai, Lao, Tibetan, Myanmar
		0x1100 <= c && c < 0x1200 || // Hangul jamo
		0x1780 <= c && c < 0x1800 || // Khmer
		0x2e80 <= c && c < 0xa000 || // kana, Han
		0xac00 <= c && c < 0xe000 || // Hangul; surrogates, which are mostly Han and emoji
		0xf900 <= c && c < 0xfb00 // Han
}

// foldCase makes letters small, and katakana hiragana.
func foldCase(r rune) rune {
	switch {
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	case r < utf8.RuneSelf:
		return r
	case 'ァ' <= r && r <= 'ヶ', r == 'ヽ':
		return r - ('ァ' - 'ぁ')
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// plainSpelling returns how a small letter that Unicode does not decompose is
// typed on a keyboard that lacks it, or "".
func plainSpelling(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'þ':
		return "th"
	case 'đ', 'ð':
		return "d"
	case 'ħ':
		return "h"
	case 'ł':
		return "l"
	case 'ø':
		return "o"
	case 'ŧ':
		return "t"
	}
	return ""
}

// The voicing marks of kana.
const voiced, semiVoiced = 0x3099, 0x309a

// compose joins a hiragana and its voicing mark, or the jamo of a Hangul
// syllable. Unlike an accent, these make a different letter.
func compose(c uint16, r rune) (uint16, bool) {
	if r != voiced && r != semiVoiced {
		return composeHangul(c, r)
	}
	switch {
	case 'は' <= c && c <= 'ほ' && (c-'は')%3 == 0:
		return c + 1 + uint16(r-voiced), true
	case r == semiVoiced:
	case 'か' <= c && c <= 'ち' && (c-'か')%2 == 0, c == 'つ', c == 'て', c == 'と', c == 'ゝ':
		return c + 1, true
	case c == 'う':
		return 'ゔ', true
	}
	return 0, false
}
