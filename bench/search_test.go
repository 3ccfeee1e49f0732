package main

import (
	"slices"
	"testing"
)

func TestLevenshteinBaseline(t *testing.T) {
	prefix, whole := prefixAndWholeDistance([]rune("kitten"), []rune("sitting"), make([]int, 7), make([]int, 7))
	if prefix != 2 || whole != 3 {
		t.Errorf("kitten to sitting: prefix %d, whole %d; want 2, 3", prefix, whole)
	}
	got := levenshteinSearcher([]string{"Axe", "Bow String", "Box", "Bow"})("bow")
	if want := []string{"Bow", "Bow String", "Box", "Axe"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
