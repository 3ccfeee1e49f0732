// Package patch changes values in CSV, JSON, YAML and XLSX files, and
// leaves every other byte as it is. It knows nothing about items.
//
//	parse.Table ─ NewTable ────▶ Table ─ Set, AddRow, ... ─┐
//	parse.Node ── NewDocument ─▶ Node ── Change, Add, ... ─┴─▶ splices ─▶ Text
//	parse.Workbook ─ NewWorkbook ─▶ Workbook ─ Sheet ─▶ Table ... ─▶ splices ─▶ Bytes
//
// It splices the ranges that package parse found, and reads no syntax itself.
// What it writes follows the look of what stands nearby. The caller must read
// the result back to be sure of what it means.
package patch

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// A splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

// ErrLayout means that a file is laid out in a way that this package cannot follow.
var ErrLayout = errors.New("the file is laid out in a way that cannot be patched: make this change in a text editor")

// apply keeps the order of insertions at one offset. Deletions may overlap.
func apply(text string, splices []splice) (string, error) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var b strings.Builder
	b.Grow(len(text) + 256)
	done := 0
	for _, s := range splices {
		if s.start < done && s.text != "" || s.end < s.start {
			return "", ErrLayout
		}
		b.WriteString(text[done:max(done, s.start)])
		b.WriteString(s.text)
		done = max(done, s.end)
	}
	b.WriteString(text[done:])
	return b.String(), nil
}

func lineStart(text string, at int) int { return strings.LastIndexAny(text[:at], "\r\n") + 1 }

// lineEnd returns the offset of the line's end mark, or the end of the text.
func lineEnd(text string, at int) int {
	for at < len(text) && text[at] != '\n' && text[at] != '\r' {
		at++
	}
	return at
}

func nextLine(text string, at int) int {
	if at = lineEnd(text, at); strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(text))
}

// previousEnd returns the end of the line before the one with an offset, or 0 on the first.
func previousEnd(text string, at int) int {
	if at = lineStart(text, at); strings.HasSuffix(text[:at], "\r\n") {
		return at - 2
	}
	return max(at-1, 0)
}

// lineStarts returns the offset of each line.
func lineStarts(text string) []int {
	starts := []int{0}
	for at := 0; lineEnd(text, at) < len(text); {
		at = nextLine(text, at)
		starts = append(starts, at)
	}
	return starts
}

// eolAt returns what ends the line with an offset or, if nothing does, the line before.
func eolAt(text string, at int) string {
	if at = lineEnd(text, at); at == len(text) {
		at = lineEnd(text, previousEnd(text, at))
	}
	return cmp.Or(text[at:nextLine(text, at)], "\n")
}

func isBlank(text string) bool { return strings.Trim(text, " \t") == "" }

// Bool writes true or false in the words and the letter case of an example.
func Bool(v bool, like string) string {
	words := [2]string{"false", "true"}
	for _, pair := range [][2]string{{"no", "yes"}, {"n", "y"}, {"off", "on"}, {"0", "1"}, {"否", "是"}, {"falsch", "wahr"}, {"faux", "vrai"}} {
		if slices.Contains(pair[:], strings.ToLower(like)) {
			words = pair
		}
	}
	word := words[0]
	if v {
		word = words[1]
	}
	switch lower := strings.ToLower(like); {
	case like == lower || !slices.Contains(words[:], lower):
		return word
	case like == strings.ToUpper(like):
		return strings.ToUpper(word)
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
