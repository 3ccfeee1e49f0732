package project

import "testing"

func TestOnlyWholeWordsAreMentions(t *testing.T) {
	words := &wordSet{has: map[string]bool{}}
	for _, word := range []string{"axe", "set/iron bar", "12", "剑"} {
		words.add(word)
	}
	for text, want := range map[string]bool{
		"axe": true, "pickaxe axe": true, "old_axe": true, "[set/iron bar]": true, "id:12": true, "é 剑": true,
		"": false, "ax": false, "pickaxe axes": false, "éaxe": false, "set/iron": false, "112 120": false, "铁剑": false,
	} {
		if got := words.anyIn(text); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}
