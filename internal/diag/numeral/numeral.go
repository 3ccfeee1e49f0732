// Package numeral writes counts for people to read.
package numeral

import (
	"strconv"
	"strings"
)

// Count returns a number with its noun: "1 item", "21,334 items".
func Count[N int | int64 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Grouped returns a number that is not negative, with commas between its thousands.
func Grouped[N int | int64 | uint64](n N) string {
	text := strconv.FormatUint(uint64(n), 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// AtMost joins the first n names with commas, and counts the rest: "a, b and 1,200 more".
func AtMost(n int, names []string) string {
	if len(names) <= n {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:n], ", ") + " and " + Grouped(len(names)-n) + " more"
}
