package words

// Unicode numbers the Hangul syllables by initial, then vowel, then final.
const (
	firstSyllable = 0xac00
	firstInitial  = 0x1100
	firstVowel    = 0x1161
	noFinal       = 0x11a7
	initials      = 19
	vowels        = 21
	finals        = 28 // the first is "none"
	perInitial    = vowels * finals
)

func isSyllable(c uint16) bool { return firstSyllable <= c && c < firstSyllable+initials*perInitial }
func isInitial(c uint16) bool  { return firstInitial <= c && c < firstInitial+initials }

func composeHangul(c uint16, r rune) (uint16, bool) {
	switch {
	case firstVowel <= r && r < firstVowel+vowels && isInitial(c):
		return firstSyllable + (c-firstInitial)*perInitial + uint16(r-firstVowel)*finals, true
	case noFinal < r && r < noFinal+finals && isSyllable(c) && (c-firstSyllable)%finals == 0:
		return c + uint16(r-noFinal), true
	}
	return 0, false
}

// Initial returns the consonant that a Hangul syllable begins with. Any other
// letter is returned as it is.
func Initial(c uint16) uint16 {
	if !isSyllable(c) {
		return c
	}
	return firstInitial + (c-firstSyllable)/perInitial
}

// A Completion is what a syllable may turn into with more keys: the letter
// Settled, unless that is zero, and then any letter from Lo to Hi.
type Completion struct{ Settled, Lo, Hi uint16 }

// Completions returns what c may turn into while an input method is still
// composing it, or nil if it is not Hangul. On the way to 포션 the screen shows
// ㅍ, 포, 폿 and 포셔: a syllable can grow, or lose its final to the next one.
func Completions(c uint16) []Completion {
	if isInitial(c) {
		return []Completion{startingWith(0, c-firstInitial)}
	}
	if !isSyllable(c) {
		return nil
	}
	vowel, final := (c-firstSyllable)/finals%vowels, (c-firstSyllable)%finals
	if final == 0 {
		return []Completion{{Lo: c, Hi: c + (1+compoundVowels(vowel))*finals - 1}}
	}
	f := finalKeys[final]
	return []Completion{{Lo: c, Hi: c + f.compounds}, startingWith(c-final+f.stays, f.moves)}
}

func startingWith(settled, initial uint16) Completion {
	lo := firstSyllable + initial*perInitial
	return Completion{settled, lo, lo + perInitial - 1}
}

// compoundVowels returns how many of the vowels after v are typed as v and one
// more key.
func compoundVowels(v uint16) uint16 {
	switch v {
	case 8, 13: // ㅗ, ㅜ
		return 3
	case 18: // ㅡ
		return 1
	}
	return 0
}

// finalKeys says for each final how many of those after it can grow out of it,
// and, when a vowel is typed next, which final stays and which initial moves on.
var finalKeys = [finals]struct{ compounds, stays, moves uint16 }{
	1:  {2, 0, 0},  // ㄱ
	2:  {0, 0, 1},  // ㄲ
	3:  {0, 1, 9},  // ㄳ
	4:  {2, 0, 2},  // ㄴ
	5:  {0, 4, 12}, // ㄵ
	6:  {0, 4, 18}, // ㄶ
	7:  {0, 0, 3},  // ㄷ
	8:  {7, 0, 5},  // ㄹ
	9:  {0, 8, 0},  // ㄺ
	10: {0, 8, 6},  // ㄻ
	11: {0, 8, 7},  // ㄼ
	12: {0, 8, 9},  // ㄽ
	13: {0, 8, 16}, // ㄾ
	14: {0, 8, 17}, // ㄿ
	15: {0, 8, 18}, // ㅀ
	16: {0, 0, 6},  // ㅁ
	17: {1, 0, 7},  // ㅂ
	18: {0, 17, 9}, // ㅄ
	19: {1, 0, 9},  // ㅅ
	20: {0, 0, 10}, // ㅆ
	21: {0, 0, 11}, // ㅇ
	22: {0, 0, 12}, // ㅈ
	23: {0, 0, 14}, // ㅊ
	24: {0, 0, 15}, // ㅋ
	25: {0, 0, 16}, // ㅌ
	26: {0, 0, 17}, // ㅍ
	27: {0, 0, 18}, // ㅎ
}
