package phrase

import "testing"

func TestIDsGoBothWays(t *testing.T) {
	for text, id := range map[string]ID{
		"sword#label":              {"sword", ""},
		`sword#["label"]`:          {"sword", "label"},
		"sword#label.short":        {"sword", "label.short"},
		"a#b#label#lore":           {"a#b#label", "lore"},
		"quest/7#stages[2].hint":   {"quest/7", "stages[2].hint"},
		`x#hints["no \x231"][0].a`: {"x", "hints.no #1[0].a"},
		`x#["a.b"]["c\n"]`:         {"x", "[\"a.b\"].c\n"},
	} {
		if got, err := ParseID(text); id.String() != text || got != id || err != nil {
			t.Errorf("%#v gives %s, and %s gives %#v, %v", id, id, text, got, err)
		}
	}
	if id, err := ParseID("sword"); id != (ID{Item: "sword"}) || err != nil {
		t.Errorf("a name alone gives %#v, %v", id, err)
	}
	for _, bad := range []string{"", "#label", "sword#", "sword#a[b"} {
		if _, err := ParseID(bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}
