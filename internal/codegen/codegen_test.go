package codegen

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// awkward returns a schema and names that are hard on every language.
func awkward(t *testing.T) Input {
	t.Helper()
	doc, err := os.ReadFile("testdata/awkward.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err := schema.Parse(doc)
	if err != nil {
		t.Fatal(err)
	}
	in := Input{Schema: s}
	names := []string{
		"Iron_Sword", "?_Box", "Box", "[Rental]_Spear", "Amatsu_Bead_!", "class", "func", "NULL", "Items", "Items_", "ToString",
		"a-b", "a_b", "a b", "a.b", "Sword", "Sword_", "Sword__", "1up", "_", "???", "__proto__", "鉄の剣", "Топор", "e\u0301pe\u0301e",
		"🗡", "𠮷", "ＰＰ", "तलवार", `a\`, "a??/", "*/ x", `<"&">`, "100%d", strings.Repeat("long", 250), strings.Repeat("long", 251),
	}
	// Every character that identifiers keep, and its capital.
	for _, span := range portable {
		for r := span[0]; r <= span[1]; r += 1 + (span[1]-span[0])/400 {
			names = append(names, string(r)+string(r)+"z")
		}
	}
	for _, name := range names {
		in.Items = append(in.Items, Item{Name: name, Kind: "weapon"})
	}
	return in
}

func generate(t *testing.T, lang string, in Input) string {
	t.Helper()
	out, err := Generate(lang, in)
	if err != nil {
		t.Fatal(err)
	}
	return string(out.Source)
}

func TestSpelling(t *testing.T) {
	for name, want := range map[string]string{
		"iron_sword": "IronSword", "?_Box": "Box", "Hunter's Bow": "HuntersBow", "HP-potion": "HPPotion", "sword+1": "SwordPlus1",
		"Sword_": "Sword_", "Sword__": "Sword_2", "a_1_2": "A1_2", "1up": "_1up", "???": "U003FU003FU003F",
		"鉄の剣": "鉄の剣", "топор": "Топор", "e\u0301pe\u0301e": "Épée", "🗡": "U1F5E1",
	} {
		if got := member(name); got != want {
			t.Errorf("member(%q) = %s, want %s", name, got, want)
		}
	}
	for name, want := range map[string]string{"MaxStack": "max_stack", "bMagicWeapon": "b_magic_weapon", "ID": "id", "2h": "n2h"} {
		if got := snake(name); got != want {
			t.Errorf("snake(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestAnIdentifierNeverMovesToAnotherName(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var names []string
	owner := map[string]string{}
	for range 300 {
		var name string
		for range 1 + rng.IntN(4) {
			name += string("aA_-1"[rng.IntN(5)])
		}
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		slices.Sort(names)
		for i, id := range newScope("A").claim(names, member) {
			if first, ok := owner[id]; ok && first != names[i] {
				t.Fatalf("%s meant %q and now means %q", id, first, names[i])
			}
			owner[id] = names[i]
		}
	}
}

func TestOutputIgnoresTheOrderOfItems(t *testing.T) {
	for _, lang := range Languages() {
		in := awkward(t)
		first := generate(t, lang, in)
		slices.Reverse(in.Items)
		if generate(t, lang, in) != first || !isGenerated([]byte(first)) {
			t.Errorf("%s: the output changed, or is not marked as generated", lang)
		}
	}
}

func TestConstantsUseTheRegistrysAlgorithm(t *testing.T) {
	algorithm, err := strhash.ParseAlgorithm("fnv1a")
	if err != nil {
		t.Fatal(err)
	}
	out, err := Generate("go", Input{Hasher: strhash.Hasher{Algorithm: algorithm}, Items: []Item{{Name: "a"}}})
	if err != nil || !bytes.Contains(out.Source, []byte("ItemA StringHash = 0x00000000e40c292c")) {
		t.Errorf("got %s, %v", out.Source, err)
	}
}

func TestFieldsThatGoCannotTagAreReported(t *testing.T) {
	out, err := Generate("go", awkward(t))
	if err != nil || len(out.Warnings) != 3 || !strings.Contains(out.Warnings[0], `"a,b"`) {
		t.Errorf("got %q, %v", out.Warnings, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"c++", "", `did you mean "cpp"?`}, {"go", "func", "Go package"}, {"go", "a.b", "Go package"},
		{"csharp", "Game.class", "namespace"}, {"cpp", "a.b", `joined by "::"`},
	} {
		if _, err := Generate(c[0], Input{Package: c[1]}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}
