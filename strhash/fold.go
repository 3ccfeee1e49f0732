package strhash

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"

	"github.com/itemreg/itemreg/internal/quickhash"
)

// MaxName is the greatest length of a name, in bytes.
const MaxName = 1024

// unicode15 holds the code points that folding knows. Unicode never changes
// how an assigned code point folds or normalizes, so newer tables agree on them.
var unicode15 = rangetable.Assigned("15.0.0")

// Fold returns the form of a name that is hashed: ASCII in lower case, and any
// other text as NFC(full case fold(NFD(name))), with no locale.
//
// The rules are those of Unicode 15 whatever the Go version: newer code points
// and invalid UTF-8 stay as they are. Fold allocates nothing for ASCII that is
// already in lower case.
func Fold(name string) string {
	upper := false
	for _, c := range []byte(name) {
		if c >= utf8.RuneSelf {
			return foldUnicode(name)
		}
		upper = upper || c-'A' < 26
	}
	if !upper {
		return name
	}
	buf := make([]byte, len(name))
	quickhash.Lower(buf, name)
	return string(buf)
}

func foldUnicode(name string) string {
	// The copy keeps callers' names from escaping to the heap.
	text := strings.Clone(name)
	var out []byte
	start := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r >= utf8.RuneSelf && (r == utf8.RuneError || !unicode.Is(unicode15, r)) {
			out = append(append(out, foldAssigned(text[start:i])...), text[i:i+size]...)
			start = i + size
		}
		i += size
	}
	return string(out) + foldAssigned(text[start:])
}

func foldAssigned(text string) string {
	return norm.NFC.String(strings.Map(upperCherokee, cases.Fold().String(norm.NFD.String(text))))
}

// upperCherokee finishes the work of cases.Fold, which swaps the case of
// Cherokee letters where Unicode folds them to capitals.
func upperCherokee(r rune) rune {
	switch {
	case 0xab70 <= r && r <= 0xabbf:
		return r - 0xab70 + 0x13a0
	case 0x13f8 <= r && r <= 0x13fd:
		return r - 8
	}
	return r
}

// CheckName returns an error that says why a string can't name an item, or nil.
//
// A name has 1 to [MaxName] bytes of valid UTF-8, all assigned in Unicode 15.
// It has no space at either end, no control or invisible character and no
// U+FFFD, and it isn't of the form that [Parse] accepts.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is empty")
	}
	if len(name) > MaxName {
		return fmt.Errorf("name %.24q... has %d bytes: the limit is 1,024", name, len(name))
	}
	ascii := true
	for _, r := range name {
		if ' ' <= r && r <= '~' {
			continue
		}
		ascii = false
		switch {
		case r == utf8.RuneError && !utf8.ValidString(name):
			return fmt.Errorf("name %q is not valid UTF-8: save its file as UTF-8", name)
		case r == utf8.RuneError:
			return fmt.Errorf("name %q contains U+FFFD, which is left by reading text in the wrong encoding: type the name again", name)
		case unicode.IsControl(r):
			return fmt.Errorf("name %q contains the control character %U: remove it", name, r)
		case !unicode.Is(unicode15, r):
			return fmt.Errorf("name %q contains %U, which Unicode 15 does not assign: use another character", name, r)
		case invisible(r):
			return fmt.Errorf("name %q contains the invisible character %U: remove it", name, r)
		}
	}
	if len(strings.TrimSpace(name)) != len(name) {
		return fmt.Errorf("name %q begins or ends with a space: remove it", name)
	}
	if _, ok := Parse(name); ok {
		return fmt.Errorf("name %q would be read as a hash: choose a name that is not 0x and hex digits", name)
	}
	// Package norm breaks up a longer run with a joiner, which other languages'
	// libraries don't, so they would compute another hash.
	if !ascii && strings.ContainsRune(foldUnicode(name), graphemeJoiner) {
		return fmt.Errorf("name %.24q... has more than 30 combining marks in a row: remove some", name)
	}
	return nil
}

const (
	graphemeJoiner   = 0x034f
	brailleBlank     = 0x2800
	ideographicSpace = 0x3000
)

// invisible reports whether a character other than ASCII shows as nothing or
// passes for a plain space. The ideographic space is twice as wide as one.
func invisible(r rune) bool {
	return r == brailleBlank || r != ideographicSpace &&
		unicode.In(r, unicode.Cf, unicode.Z, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
