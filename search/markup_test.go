package search_test

import (
	"testing"

	"github.com/itemreg/itemreg/search"
)

func TestSearchGoesByWhatPlayersSee(t *testing.T) {
	for _, label := range []string{
		"§cF§6i§er§ae Orb", "&cF&6ire &lOrb", "&#ff0000Fire Orb", "<color=#f00>F</color>ire <b>Orb</b>", "<#ff0000>Fire<br>Orb", "<Rare>Fire</> Orb",
		`<sprite name="x">Fire Orb`, "[color=red]Fi[/color]re [b]Orb[/b]", "[img]res://a.png[/img]Fire Orb", "[ff0000]Fire[-] Orb", "[c/FF0000:Fi]re Orb",
		"|cffff8000Fire|r Orb", "^1Fi^7re Orb", "^FF0000Fire^000000 Orb", `\I[64]\C[2]Fire\C[0] Orb`, "~r~Fire~s~ Orb",
	} {
		q := search.Query{Text: "fire orb"}
		hits := find(t, labelled(t, "Fire Orb Stand", label), q).Hits
		if len(hits) != 2 || hits[0].Text != label {
			t.Errorf("%s: hits are %v", label, hits)
		}
		if hits := find(t, labelled(t, label), search.Query{Text: "color"}).Hits; len(hits) > 0 {
			t.Errorf("%s is found by its markup", label)
		}
	}
	for label, query := range map[string]string{"[Rental] Spear": "rental", "<Empty>": "empty", "black&blue": "blue", "x^2": "2", "[decade] Ring": "decade", "§a": "§a"} {
		if hits := find(t, labelled(t, label), search.Query{Text: query}).Hits; len(hits) != 1 {
			t.Errorf("%s is not found by %s", label, query)
		}
	}
}
