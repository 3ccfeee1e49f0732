package words

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Tables is what a program in another language needs to fold text as a [Folder]
// does, with no Unicode data of its own.
type Tables struct {
	// Properties give a small number for each character.
	Properties map[string]func(rune) int
	// Mappings give a few numbers for some characters, and nil for the rest.
	Mappings map[string]func(rune) []rune
	// Patterns are regular expressions that mean the same in .NET and JavaScript.
	Patterns map[string]string
}

// Portable returns the tables.
func Portable() Tables {
	return Tables{
		Properties: map[string]func(rune) int{
			"classes":      classAfterDecomposing,
			"markupStarts": func(r rune) int { return bit(r == ']' || strings.ContainsRune(markupStarts, r)) },
			"spaces":       func(r rune) int { return bit(unicode.IsSpace(r)) },
			"unspaced":     func(r rune) int { return bit(r <= 0xffff && Unspaced(uint16(r))) },
		},
		Mappings: map[string]func(rune) []rune{
			"parts": decomposition, "small": smallLetter, "plain": plainLetters,
			"voiced": voicedKana, "vowelKeys": vowelKeysOf, "finalKeys": finalKeysOf,
		},
		Patterns: map[string]string{
			"code":      asciiClasses.Replace(code.String()),
			"shortCode": asciiClasses.Replace(shortCode.String()),
			"hexColour": asciiClasses.Replace(hexColour.String()),
			"lineBreak": asciiClasses.Replace(lineBreak.String()),
			"openTag":   asciiClasses.Replace(openTag.String()),
		},
	}
}

// asciiClasses spells out the classes that other engines lack, or extend to all of Unicode.
var asciiClasses = strings.NewReplacer(
	`\\`, `\\`, `\[`, `\[`, // escapes, which start no class
	"[:xdigit:]", "0-9A-Fa-f", "[:alnum:]", "0-9A-Za-z", `[\w`, "[0-9A-Za-z_", `\w`, "[0-9A-Za-z_]", `[\d`, "[0-9", `\d`, "[0-9]")

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// classAfterDecomposing is [classOf] for the characters that a [Folder] asks about. One that
// decomposes is not among them, and gets the class of the one before it, which makes the table shorter.
func classAfterDecomposing(r rune) int {
	for decomposition(r) != nil {
		r--
	}
	return int(classOf(r))
}

func decomposition(r rune) []rune {
	if parts := norm.NFKD.PropertiesString(string(r)).Decomposition(); parts != nil {
		return []rune(string(parts))
	}
	return nil
}

// smallLetter is the part of [foldCase] that also holds for tags.
func smallLetter(r rune) []rune {
	if small := unicode.ToLower(unicode.ToUpper(r)); small != r && decomposition(r) == nil {
		return []rune{small}
	}
	return nil
}

// plainLetters is what is left to do for a letter after [smallLetter].
func plainLetters(r rune) []rune {
	if plain := plainSpelling(r); plain != "" {
		return []rune(plain)
	}
	if folded := foldCase(r); folded != unicode.ToLower(unicode.ToUpper(r)) {
		return []rune{folded}
	}
	return nil
}

// voicedKana returns what a kana becomes with each of the two voicing marks, or zero.
func voicedKana(r rune) []rune {
	if r > 0xffff {
		return nil
	}
	first, ok := compose(uint16(r), voiced)
	if !ok {
		return nil
	}
	second, _ := compose(uint16(r), semiVoiced)
	return []rune{rune(first), rune(second)}
}

func vowelKeysOf(vowel rune) []rune {
	if vowel >= vowels {
		return nil
	}
	return []rune{rune(compoundVowels(uint16(vowel)))}
}

func finalKeysOf(final rune) []rune {
	if final >= finals {
		return nil
	}
	f := finalKeys[final]
	return []rune{rune(f.compounds), rune(f.stays), rune(f.moves)}
}
