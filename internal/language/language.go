// Package language compares language tags, and knows which can stand in for one another.
package language

import "strings"

// Default is the language of a text that names none, and the one that all others fall back to.
const Default = "en"

var (
	simplified  = []string{"zh-hans", "zh-cn", "zh-sg"}
	traditional = []string{"zh-hant", "zh-tw", "zh-hk", "zh-mo"}
)

// Key returns the spelling by which tags are compared: pt-br, for pt-BR and pt_BR too.
func Key(tag string) string { return strings.ToLower(Hyphenated(tag)) }

// Hyphenated returns a tag with hyphens in place of underscores.
func Hyphenated(tag string) string { return strings.ReplaceAll(tag, "_", "-") }

// Same reports whether two tags differ at most in letter case and separators.
func Same(a, b string) bool {
	return len(a) == len(b) && (strings.EqualFold(a, b) || strings.EqualFold(Hyphenated(a), Hyphenated(b)))
}

// SameScript returns the tags, best first and in lower case, that can stand in for a Chinese one, and nil for
// any other. Browsers give a region, as in zh-TW, where games tend to name the script, as in zh-Hant.
// Plain zh counts as simplified. The caller must not change the result.
func SameScript(tag string) []string {
	if strings.EqualFold(tag, "zh") {
		return simplified
	}
	for _, group := range [][]string{simplified, traditional} {
		for _, member := range group {
			if startsWith(tag, member) {
				return group
			}
		}
	}
	return nil
}

// startsWith reports whether tag is member or extends it, in any case and with either separator.
func startsWith(tag, member string) bool {
	n, separator := len(member), func(c byte) bool { return c == '-' || c == '_' }
	return (len(tag) == n || len(tag) > n && separator(tag[n])) && separator(tag[2]) &&
		strings.EqualFold(tag[:2], member[:2]) && strings.EqualFold(tag[3:n], member[3:])
}
