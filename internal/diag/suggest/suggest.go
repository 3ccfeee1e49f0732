// Package suggest finds the valid word that a mistyped one most likely meant.
package suggest

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// maxRunes bounds the work for one comparison.
const maxRunes = 254

// Nearest returns the candidate closest to word, or "" if none is close.
// Letter case is ignored, and a swap of neighbours counts as one edit.
func Nearest(word string, candidates []string) string {
	return NearestSeq(word, slices.Values(candidates))
}

// NearestSeq is [Nearest] for a sequence. Ties go to the candidate that sorts
// first, so the order of the sequence does not matter.
func NearestSeq(word string, candidates iter.Seq[string]) string {
	want := lower(nil, word)
	best, limit := "", min(max(1, (len(want)+1)/3), 4)
	rows := make([]int, 3*(len(want)+1))
	var have []rune
	for c := range candidates {
		have = lower(have[:0], c)
		d := distance(want, have, limit, rows)
		if d > limit || d >= max(len(want), len(have)) {
			continue
		}
		if best == "" || d < limit || c < best {
			best, limit = c, d
		}
	}
	return best
}

// Hint returns the end of an error message that offers nearest, or "" if
// nearest is empty.
func Hint(nearest string) string {
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}

func lower(dst []rune, s string) []rune {
	for _, r := range strings.ToLower(s) {
		if len(dst) == maxRunes {
			break
		}
		dst = append(dst, r)
	}
	return dst
}

// distance returns the number of edits from a to b, or more than limit.
func distance(a, b []rune, limit int, rows []int) int {
	if len(a)-len(b) > limit || len(b)-len(a) > limit {
		return limit + 1
	}
	n := len(a) + 1
	older, above, row := rows[:n], rows[n:2*n], rows[2*n:]
	for i := range above {
		above[i] = i
	}
	for j, rb := range b {
		row[0] = j + 1
		least := row[0]
		for i, ra := range a {
			d := above[i]
			if ra != rb {
				d = min(d, above[i+1], row[i]) + 1
				if i > 0 && j > 0 && ra == b[j-1] && a[i-1] == rb {
					d = min(d, older[i-1]+1)
				}
			}
			row[i+1], least = d, min(least, d)
		}
		if least > limit {
			return limit + 1
		}
		older, above, row = above, row, older
	}
	return above[len(a)]
}
