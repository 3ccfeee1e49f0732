package suggest

import "testing"

func TestNearest(t *testing.T) {
	words := []string{"weight", "price", "prize", "Rarity", "x", "攻击力"}
	for word, want := range map[string]string{
		"pirce": "price", "prise": "price", "prizee": "prize", "RARITY": "Rarity", "wieght": "weight",
		"攻击": "攻击力", "y": "", "colour": "", "": "",
	} {
		if got := Nearest(word, words); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
