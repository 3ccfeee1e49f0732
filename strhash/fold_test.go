package strhash

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestFold(t *testing.T) {
	for name, want := range map[string]string{
		"Iron_Sword@[`{":     "iron_sword@[`{",
		"Straße":             "strasse",
		"STRAẞE":             "strasse",
		"E\u0301PE\u0301E":   "épée",
		"ΟΔΟΣ οδος":          "οδοσ οδοσ",
		"İı":                 "i\u0307ı", // no Turkish rules
		"\u212a\u212b":       "kå",       // kelvin and angstrom signs
		"α\u0345\u0301":      "άι",       // the marks are put in order before U+0345 becomes a letter
		"\u13a0\uab70\u13f8": "\u13a0\u13a0\u13f0",
		"\u1100\u1161":       "가",
		"ＡＢ":                 "ａｂ",
		"\U00010041\u0301":   "\U00010041\u0301",   // its low 16 bits are those of A
		"É\U00010d50\ua7cbÉ": "é\U00010d50\ua7cbé", // capitals since Unicode 16
		"É\xffÉ\xc3":         "é\xffé\xc3",
	} {
		if got := Fold(name); got != want {
			t.Errorf("Fold(%+q) = %+q, want %+q", name, got, want)
		}
	}
}

// The digest comes from Python 3.12, whose tables are Unicode 15.0:
// normalize("NFC", normalize("NFD", c).casefold()) of every code point.
func TestEveryCodePointFoldsAsInUnicode15(t *testing.T) {
	digest := sha256.New()
	for r := range rune(unicode.MaxRune + 1) {
		if !utf8.ValidRune(r) {
			continue
		}
		folded := Fold(string(r))
		if folded != string(r) && Fold(folded) != folded {
			t.Errorf("%U folds to %+q and then to %+q", r, folded, Fold(folded))
		}
		digest.Write([]byte(folded + "\n"))
	}
	const want = "c6ff7316e4065ec2c0e84dd01cadb84dfdc01f8a456300e75ae77972b7c045d8"
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
		t.Errorf("digest = %s: stored hashes would change", got)
	}
}

func TestCheckName(t *testing.T) {
	for _, name := range []string{
		"a", "C_Zealotus Doll", "?_Box", "#1", "鉄の\u3000剣", "0x", "0xg", "0x12345678901234567", "🗡", "\U0001fae8",
		"e" + strings.Repeat("\u0301", 30), strings.Repeat("x", MaxName),
	} {
		if err := CheckName(name); err != nil {
			t.Error(err)
		}
	}
	for name, want := range map[string]string{
		"":                                 "empty",
		strings.Repeat("x", MaxName+1):     "1025 bytes: the limit is 1,024",
		"\xe9p\xe9e":                       "not valid UTF-8",
		"a\ufffd":                          "U+FFFD",
		" a":                               "space",
		"a\u3000":                          "space",
		"a\tb":                             "control character U+0009",
		"a\x7f":                            "control character U+007F",
		"a\u0085b":                         "control character U+0085",
		"a\u200bb":                         "invisible character U+200B",
		"\ufeffa":                          "invisible character U+FEFF",
		"a\u00a0b":                         "invisible character U+00A0",
		"a\u202eb":                         "invisible character U+202E",
		"a\u2028b":                         "invisible character U+2028",
		"a\u3164":                          "invisible character U+3164",
		"a\ufe0f":                          "invisible character U+FE0F",
		"\U00010d50":                       "U+10D50, which Unicode 15 does not assign",
		"\U0002ebf0":                       "U+2EBF0, which Unicode 15 does not assign",
		"0XfF":                             "read as a hash",
		"e" + strings.Repeat("\u0301", 31): "30 combining marks",
	} {
		if err := CheckName(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("CheckName(%+.20q) = %v, want %q", name, err, want)
		}
	}
}
