package words

import (
	"regexp"
	"strings"
)

// markupStarts has the characters with which markup can start.
const markupStarts = "§&^|\\~<[\x1b"

var (
	// code matches the codes that stand alone, and that plain text is unlikely to hold.
	code = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`§(?:#[[:xdigit:]]{6}|[[:alnum:]!])`,     // Minecraft, Paradox
		`&#[[:xdigit:]]{6}`,                      // Minecraft servers
		`\^[[:xdigit:]]{6}`,                      // Ragnarok
		`\^#?\w+;`,                               // Starbound
		`\|(?:c[[:xdigit:]]{8}|[TA][^|]+\|[ta])`, // Warcraft
		`\\[A-Za-z]{1,2}\[\d+\]`,                 // RPG Maker
		`~(?:[a-z]|HUD_COLOUR_\w+)~`,             // GTA
		`<#[[:xdigit:]]{3,8}>|</[\w#:-]*>`,       // Unity, Unreal
		`<(?:sprite|img|quad|color|size|font)[ =:][^<>]*>`,
		`<[\w-]+(?:=[^<>]*|[^<>]*/)>`,
		`\[img[^\]]*\][^\[]*\[/img\]|\[/\w+\]`,              // BBCode, as in Godot
		`\[(?:color|font|size|font_size|img|item)=[^\]]*\]`, // Factorio
		`\[#[[:xdigit:]]{6,8}\]`,                            // libGDX
		`\[c/[[:xdigit:]]{6}:|\[i(?:/\w+)?:\w+\]`,           // Terraria
		`\x1b\[[\d;]*m`,                                     // terminals
	}, "|") + `)`)
	// shortCode matches codes that plain text also has, as in "R&D" and "x^2".
	shortCode = regexp.MustCompile(`^(?:&[0-9a-fk-or]|\^[0-9])`)
	// hexColour matches the name of NGUI's tag, which [-] closes.
	hexColour = regexp.MustCompile(`^[[:xdigit:]]{6,8}$`)
	lineBreak = regexp.MustCompile(`^(?:<[Bb][Rr] ?/?>|\[[Bb][Rr]\])`)
	openTag   = regexp.MustCompile(`^(?:<([\w.-]+)(?:[ =:][^<>]*)?>|\[(\w+)(?:[ =][^\[\]]*)?\])`)
)

// longestMarkup bounds the text in which a code, or the tag that closes another, is looked for.
const longestMarkup = 2 * MaxLetters

// markupAt returns the size of the colour code or rich-text tag at an offset
// in s, or 0, and whether a player sees a break there. A tag that nothing closes is text, as in "[Rental] Spear".
func markupAt(s string, at int) (size int, isBreak bool) {
	if strings.IndexByte(markupStarts, s[at]) < 0 && s[at] != ']' {
		return 0, false
	}
	before, rest := s[max(at-longestMarkup, 0):at], s[at:min(len(s), at+longestMarkup)]
	if found := lineBreak.FindString(rest); found != "" {
		return len(found), true
	}
	if found := code.FindString(rest); found != "" {
		return len(found), false
	}
	if tag := openTag.FindStringSubmatch(rest); tag != nil {
		isAngled := tag[1] != ""
		if isAngled && (strings.Contains(rest, "</"+tag[1]+">") || strings.Contains(rest, "</>")) ||
			!isAngled && (strings.Contains(rest, "[/"+tag[2]+"]") || hexColour.MatchString(tag[2]) && strings.Contains(rest, "[-]")) {
			return len(tag[0]), false
		}
	}
	switch {
	case shortCode.MatchString(rest) && s[0] == rest[0] && shortCode.MatchString(s), // they count in text that starts with one
		strings.HasPrefix(rest, "|r") && strings.Contains(before, "|c"):
		return 2, false
	case strings.HasPrefix(rest, "[-]"):
		return 3, false
	case rest[0] == ']' && strings.HasPrefix(before[max(strings.LastIndexAny(before, "[]"), 0):], "[c/"):
		return 1, false
	}
	return 0, false
}
