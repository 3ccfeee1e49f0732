package main

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"
)

// searchLimit is how many hits each keystroke asks for.
const searchLimit = 10

// A searcher returns the labels of the best hits, best first.
type searcher func(text string) []string

// levenshteinSearcher is the usual way to search without an index. The labels are
// lowercased and decoded beforehand, the rows are reused, and only the best few
// hits are kept in order.
func levenshteinSearcher(labels []string) searcher {
	prepare := func(s string) []rune {
		runes := []rune(strings.ToLower(s))
		return runes[:min(len(runes), 254)]
	}
	prepared := make([][]rune, len(labels))
	for i, label := range labels {
		prepared[i] = prepare(label)
	}
	type scored struct{ score, index int }
	return func(text string) []string {
		query := prepare(text)
		above, row := make([]int, len(query)+1), make([]int, len(query)+1)
		best := make([]scored, 0, searchLimit+1)
		for i, name := range prepared {
			prefix, whole := prefixAndWholeDistance(query, name, above, row)
			s := scored{prefix<<8 | whole, i}
			if len(best) == searchLimit && s.score >= best[searchLimit-1].score {
				continue
			}
			at, _ := slices.BinarySearchFunc(best, s.score+1, func(b scored, score int) int { return b.score - score })
			best = slices.Insert(best, at, s)[:min(len(best)+1, searchLimit)]
		}
		hits := make([]string, len(best))
		for i, s := range best {
			hits[i] = labels[s.index]
		}
		return hits
	}
}

// prefixAndWholeDistance makes one pass over name in two chunks: as many letters
// as the query has, which gives the distance to the prefix, and then the rest.
func prefixAndWholeDistance(query, name []rune, above, row []int) (prefix, whole int) {
	above, row = above[:len(query)+1], row[:len(query)+1]
	for i := range above {
		above[i] = i
	}
	var distances [2]int
	split := min(len(query), len(name))
	for n, chunk := range [2][]rune{name[:split], name[split:]} {
		for _, c := range chunk {
			diagonal, left := above[0], above[0]+1
			row[0] = left
			from, to := above[1:][:len(query)], row[1:][:len(query)]
			for i, q := range query {
				if q != c {
					diagonal++
				}
				up := from[i]
				left = min(diagonal, up+1, left+1)
				to[i], diagonal = left, up
			}
			above, row = row, above
		}
		distances[n] = above[len(query)]
	}
	return distances[0], distances[1]
}

func sahilmSearcher(labels []string) searcher {
	return func(text string) []string {
		matches := fuzzy.Find(text, labels)
		hits := make([]string, min(len(matches), searchLimit))
		for i := range hits {
			hits[i] = matches[i].Str
		}
		return hits
	}
}
