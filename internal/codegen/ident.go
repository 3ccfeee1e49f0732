package codegen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/itemreg/itemreg/strhash"
)

// portable holds the characters that the compilers of all four languages take
// in an identifier, old ones too: the everyday letters of the most used scripts.
var portable = [][2]rune{
	{'a', 'z'}, {'A', 'Z'}, {'0', '9'},
	{0x00C0, 0x00D6}, {0x00D8, 0x00F6}, {0x00F8, 0x017F}, {0x0218, 0x021B}, // Latin
	{0x01A0, 0x01A1}, {0x01AF, 0x01B0}, {0x1EA0, 0x1EF9}, // Vietnamese
	{0x0386, 0x0386}, {0x0388, 0x038A}, {0x038C, 0x038C}, {0x038E, 0x03A1}, {0x03A3, 0x03CE}, // Greek
	{0x0400, 0x045F}, {0x0490, 0x0491}, // Cyrillic
	{0x05D0, 0x05EA}, {0x0621, 0x063A}, {0x0641, 0x064A}, {0x0E01, 0x0E30}, // Hebrew, Arabic, Thai
	{0x3041, 0x3094}, {0x30A1, 0x30FA}, {0x30FC, 0x30FC}, // kana
	{0x4E00, 0x9FA5}, {0xAC00, 0xD7A3}, // Han, Hangul
}

func isPortable(r rune) bool {
	return slices.ContainsFunc(portable, func(span [2]rune) bool { return span[0] <= r && r <= span[1] })
}

// maxIdent is the most characters of a name that an identifier keeps. C# allows 512 in all.
const maxIdent = 100

// words splits a name at spaces and punctuation. A character that no
// identifier can hold becomes a word that spells its code point.
func words(name string) (list []string) {
	var b strings.Builder
	for _, r := range norm.NFKC.String(name) {
		switch {
		case isPortable(r):
			b.WriteRune(r)
		case r == '\'' || r == '’':
		case r == '+':
			b.WriteString(" Plus ")
		case r < utf8.RuneSelf || unicode.IsSpace(r) || unicode.IsPunct(r):
			b.WriteByte(' ')
		default:
			fmt.Fprintf(&b, " U%04X ", r)
		}
	}
	if list = strings.Fields(b.String()); len(list) == 0 {
		for _, r := range name {
			list = append(list, fmt.Sprintf("U%04X", r))
		}
	}
	return list
}

// pascal joins a name's words as in IronSword. Tables tell items apart by
// trailing underscores, so those are kept: Sword_, and Sword_2 for two of them.
func pascal(name string) string {
	var id []rune
	for _, word := range words(name) {
		runes := []rune(word)
		if len(id) > 0 && unicode.IsDigit(id[len(id)-1]) && unicode.IsDigit(runes[0]) {
			id = append(id, '_')
		}
		runes[0] = unicode.ToUpper(runes[0])
		id = append(id, runes...)
	}
	text := strings.TrimSuffix(string(id[:min(len(id), maxIdent)]), "_")
	switch n := len(name) - len(strings.TrimRight(name, "_")); {
	case n > 1:
		return fmt.Sprintf("%s_%d", text, n)
	case n == 1:
		return text + "_"
	}
	return text
}

// exported is pascal with an upper-case letter first, as Go needs.
func exported(name string) string {
	id := pascal(name)
	if first, _ := utf8.DecodeRuneInString(id); !unicode.IsUpper(first) {
		return "X" + id
	}
	return id
}

// member is pascal with no digit first.
func member(name string) string { return noDigitFirst("_", pascal(name)) }

func noDigitFirst(prefix, id string) string {
	if first, _ := utf8.DecodeRuneInString(id); unicode.IsDigit(first) {
		return prefix + id
	}
	return id
}

// snake joins a name's words as in max_stack.
func snake(name string) string {
	var b strings.Builder
	previous := '_'
	text := strings.Join(words(name), "_")
	if strings.HasSuffix(name, "_") {
		text += "_"
	}
	for _, r := range text {
		if unicode.IsUpper(r) && previous != '_' && !unicode.IsUpper(previous) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return noDigitFirst("n", b.String())
}

// A scope hands out identifiers that differ from each other.
type scope struct {
	reserved []string
	taken    map[string]bool
}

func newScope(reserved ...string) *scope { return &scope{reserved, map[string]bool{}} }

// claim returns an identifier for each name, as spell writes it. A reserved
// word gets an underscore after it.
//
// Names that want the same identifier all get a suffix from their own hash.
// If one of them kept the plain identifier, a new item could take it over, and
// code that still compiled would mean another item.
func (s *scope) claim(names []string, spell func(string) string) []string {
	ids, wanted := make([]string, len(names)), make(map[string]int, len(names))
	for i, name := range names {
		if ids[i] = spell(name); slices.Contains(s.reserved, ids[i]) {
			ids[i] = strings.TrimSuffix(ids[i], "_") + "_"
		}
		wanted[ids[i]]++
	}
	for i, id := range ids {
		if wanted[id] > 1 || s.taken[id] || slices.Contains(s.reserved, id) {
			sum := strhash.Hasher{CaseSensitive: true}.Fingerprint(names[i])
			id = fmt.Sprintf("%s_%08x", strings.TrimSuffix(id, "_"), sum>>32)
			for wanted[id] > 0 || s.taken[id] {
				id += "x"
			}
		}
		ids[i], s.taken[id] = id, true
	}
	return ids
}

// one claims a single identifier.
func (s *scope) one(id string) string {
	return s.claim([]string{id}, func(string) string { return id })[0]
}

// prefixed returns a spelling that puts prefix before pascal.
func prefixed(prefix string) func(string) string {
	return func(name string) string { return prefix + pascal(name) }
}
