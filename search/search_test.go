package search_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/search"
)

type (
	def    = itemreg.Definition
	labels = map[string]string
)

func newRegistry(t testing.TB, defs ...def) *itemreg.Registry {
	t.Helper()
	r, err := itemreg.New(defs...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// labelled makes one item for each label, with a name that is only a number.
func labelled(t testing.TB, texts ...string) *itemreg.Snapshot {
	t.Helper()
	defs := make([]def, len(texts))
	sorted := slices.Sorted(slices.Values(texts))
	for i, text := range texts {
		defs[i] = def{Name: fmt.Sprint(9000 + slices.Index(sorted, text)), Labels: labels{"en": text}}
	}
	return newRegistry(t, defs...).Snapshot()
}

// find searches, and checks that Search, Page and Scan agree.
func find(t testing.TB, s *itemreg.Snapshot, q search.Query) search.Page {
	t.Helper()
	ix := search.New(s)
	page := ix.Page(q)
	if scanned := search.Scan(s, q); !reflect.DeepEqual(page, scanned) || !slices.Equal(ix.Search(q), page.Hits) {
		t.Fatalf("%.80q: Page %v, Scan %v and Search %v differ", q.Text, page, scanned, ix.Search(q))
	}
	return page
}

func join(hits []search.Hit, show func(search.Hit) string) string {
	list := make([]string, len(hits))
	for i, h := range hits {
		list[i] = show(h)
	}
	return strings.Join(list, ", ")
}

func names(hits []search.Hit) string {
	return join(hits, func(h search.Hit) string { return h.Item.Name() })
}

func TestMatchingAndRanking(t *testing.T) {
	// want is the hits in order, and not is labels that are there but no hit.
	tests := []struct{ rule, query, want, not string }{
		{"case", "топор", "Топор", "Меч"},
		{"case", "GROSSSCHWERT", "Großschwert", ""},
		{"inside", "schwert", "Großschwert", ""},
		{"accents", "pocion", "Poción", ""},
		{"accents", "luk", "Łuk", ""},
		{"accents", "kiem dong", "Kiếm đồng", ""},
		{"composition", "pocio\u0301n", "Poción", ""},
		{"width", "pp", "ＰＰ单项小补剂", ""},
		{"width", "ＢＯＷ", "Bow", ""},
		{"substring", "魔法", "魔法药水, 伝説の魔法剣", ""},
		{"substring", "剣", "伝説の魔法剣", "魔法药水"},
		{"kana", "ぼーる", "ボール, マスターボール", "ホーン"},
		{"kana", "ﾎﾞｰﾙ", "ボール", ""},
		{"composing", "ㅍ", "포션, 빨간포션", "사과"},
		{"composing", "폿", "포션, 빨간포션", "포도"},
		{"composing", "빨간 포셔", "빨간포션", "포션"},
		{"composing", "닭", "닭고기, 달걀", "달빛"},
		{"symbols", "nidoran♀", "Nidoran♀", "Nidoran♂"},
		{"symbols", "???", "???", "Bow"},

		{"exact", "potion", "Potion, Potion+, Potion Bag", ""},
		{"exact", "potion+", "Potion+, Potion, Potion Bag", ""},
		{"words", "iron sword", "Iron Sword", "Iron Bar, Sword"},
		{"words", "old iron sword", "Iron Sword", "Iron Bar, Old Boot"},
		{"words", "one two three sword", "", "Sword"},
		{"words", "ring ring", "Ring of Rings", "Ring"},
		{"words", "s sword", "Sword Shield", "Sword"},
		{"typos", "wand", "Wanderer, Sand", "Sane"},
		{"typos", "krystal shield", "Krystal Shield, Crystal Shield", ""},
		{"typos", "crystal sheild", "Crystal Sheild, Crystal Shield", ""},
		{"typos", "exkalibor", "Excalibur", ""},
		{"typos", "krystol", "", "Crystal"},
		{"typos", "axe", "Axe", "Ace, Aex"},
		{"typos", "rng", "Ring", "Ringer, Rug"},
		{"typos", "1234", "1234, 12345", "1235, 1243, 51234"},
		{"fit", "bow", "Bow, Bow String, Bowl, Crossbow, Elbow Pad", ""},
		{"fit", "ow", "Owl", "Bow"},
		{"fit", "heal pot", "Potion of Healing", ""},
		{"together", "crystalshield", "Crystalshield, Crystal Shield", ""},
		{"together", "krystalshi", "Crystal Shield", ""},
		{"together", "bows string", "Bow String", ""},
		{"together", "cross bow", "Crossbow", ""},
		{"together", "knights ring", "Knight's Ring", ""},
		{"order", "healing potion", "Healing Potion Bag, Potion of Healing", ""},
		{"order", "iron sword", "Iron Sword Hilt, Old Iron Sword, Iron Long Sword, Sword of Iron", ""},
		{"length", "red", "Red Gem, Red Apple", ""},
	}
	for _, tt := range tests {
		t.Run(tt.rule+"/"+tt.query, func(t *testing.T) {
			texts := strings.FieldsFunc(strings.ReplaceAll(tt.want+", "+tt.not, ", ", "|"), func(r rune) bool { return r == '|' })
			for range 2 {
				hits := find(t, labelled(t, texts...), search.Query{Text: tt.query}).Hits
				if got := join(hits, func(h search.Hit) string { return h.Text }); got != tt.want {
					t.Errorf("among %q: got %q, want %q", texts, got, tt.want)
				}
				slices.Reverse(texts)
			}
		})
	}
}

func TestPartialMarksHitsThatLackAWord(t *testing.T) {
	for text, want := range map[string]bool{"irno sword": false, "old iron sword": true, "": false} {
		if got := find(t, labelled(t, "Iron Sword"), search.Query{Text: text}).Hits[0].Partial; got != want {
			t.Errorf("%q: Partial = %t", text, got)
		}
	}
}

func TestNames(t *testing.T) {
	s := newRegistry(t, def{Name: "IronSword2"}, def{Name: "iron-ore"}, def{Name: "Knife"}, def{Name: "Knife_"},
		def{Name: "b", Labels: labels{"en": "Twin"}}, def{Name: "C", Labels: labels{"en": "Twin"}}, def{Name: "A", Labels: labels{"en": "Twin"}},
	).Snapshot()
	for text, want := range map[string]string{
		"sw 2": "IronSword2", "IRONSWROD2": "IronSword2", "ore iron": "iron-ore",
		"knife": "Knife, Knife_", "knife_": "Knife_, Knife", "twin": "A, b, C",
		" " + itemreg.Hash("iron-ore").Hex(): "iron-ore", itemreg.Hash("nothing").Hex(): "",
	} {
		if got := names(find(t, s, search.Query{Text: text}).Hits); got != want {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
}

func TestStrippedCopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "release.db")
	if err := armoury(t).Strip(path); err != nil {
		t.Fatal(err)
	}
	expect := func(text string, want int) {
		t.Helper()
		r, err := itemreg.Open(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := find(t, r.Snapshot(), search.Query{Text: text}).Total; got != want {
			t.Errorf("%q has %d hits, want %d", text, got, want)
		}
		if err := r.Close(); err != nil {
			t.Fatal(err)
		}
	}
	expect("sword", 3)
	if err := os.Remove(path + ".names"); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"sword": 0, "0": 0, "x": 0, "tikcet": 1, "#iron": 3, itemreg.Hash("iron_bow").Hex(): 1} {
		expect(text, want)
	}
}

func TestLanguages(t *testing.T) {
	defs := []def{{Name: "arco"}}
	for _, lang := range []string{"en", "es", "pt", "pt-BR", "pt-PT"} {
		defs = append(defs, def{Name: lang, Labels: labels{lang: "Arco"}})
	}
	s := newRegistry(t, defs...).Snapshot()
	for lang, want := range map[string]string{
		"pt-BR": "pt-BR, pt, en, arco, pt-PT, es",
		"pt_br": "pt-BR, pt, en, arco, pt-PT, es",
		"es":    "es, en, arco, pt, pt-BR, pt-PT",
		"":      "en, arco, es, pt, pt-BR, pt-PT",
	} {
		hits := find(t, s, search.Query{Text: "arco", Lang: lang}).Hits
		if got := names(hits); got != want || !strings.EqualFold(hits[0].Lang, hits[0].Item.Name()) {
			t.Errorf("in %q: got %q, first in %q; want %q", lang, got, hits[0].Lang, want)
		}
	}
}

func armoury(t testing.TB) *itemreg.Snapshot {
	return newRegistry(t,
		def{Name: "iron_sword", Kind: "weapon", Tags: []string{"melee", "iron"}},
		def{Name: "gold_sword", Kind: "weapon", Parent: "iron_sword", Tags: []string{"Rare"}},
		def{Name: "iron_bow", Kind: "weapon", Tags: []string{"iron", "2h"}},
		def{Name: "sword_fish", Kind: "food", Tags: []string{"rare"}},
		def{Name: "ticket", Labels: labels{"en": "Ticket #2"}},
	).Snapshot()
}

func TestFiltersAndPaging(t *testing.T) {
	type q = search.Query
	tests := []struct {
		query q
		want  string
	}{
		{q{}, "gold_sword, iron_bow, iron_sword, sword_fish, ticket"},
		{q{Tags: []string{"iron", "melee"}}, "gold_sword, iron_sword"},
		{q{Text: "sword", WithoutTags: []string{"rare"}}, "iron_sword"},
		{q{Text: "sword", Kinds: []string{"Food"}}, "sword_fish"},
		{q{Kinds: []string{"Food", "weapon"}, Tags: []string{"rare"}}, "gold_sword, sword_fish"},
		{q{Text: "sword", Kinds: []string{"tool", "food"}}, "sword_fish"},
		{q{Text: "#RARE sword -#melee"}, "sword_fish"},
		{q{Text: "＃ｒａｒｅ", Tags: []string{"iron"}}, "gold_sword"},
		{q{Text: "#2h"}, "iron_bow"},
		{q{Text: "bow # -#"}, "iron_bow"},
		{q{Text: "Ticket #2"}, "ticket"},
		{q{Text: "#unknown"}, ""},
		{q{Text: itemreg.Hash("iron_bow").Hex() + " #rare"}, ""},
		{q{Text: "sword", Offset: 1, Limit: 1}, "gold_sword"},
		{q{Offset: 3, Limit: math.MaxInt}, "sword_fish, ticket"},
		{q{Text: "bow", Offset: -1, Limit: -1}, "iron_bow"},
		{q{Offset: math.MaxInt, Limit: 5}, ""},
	}
	s := armoury(t)
	for _, tt := range tests {
		if got := names(find(t, s, tt.query).Hits); got != tt.want {
			t.Errorf("%+v finds %q, want %q", tt.query, got, tt.want)
		}
	}
}

func TestCountsCoverAllPages(t *testing.T) {
	page := find(t, armoury(t), search.Query{Text: "sword", Limit: 1})
	const want = "1 3 [{iron 2} {melee 2} {Rare 2}] [{weapon 2} {food 1}]"
	if got := fmt.Sprint(len(page.Hits), page.Total, page.Tags, page.Kinds); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTagsInTextLeaveTheCallersSliceAlone(t *testing.T) {
	tags := []string{"iron", "mine"}
	find(t, armoury(t), search.Query{Text: "#rare", Tags: tags[:1]})
	if tags[1] != "mine" {
		t.Errorf("tags = %q", tags)
	}
}

func TestHighlight(t *testing.T) {
	for query, want := range map[string]string{
		"pot heal #rare": "[Pot]ion of [Heal]ing",
		"krystalsh":      "[Crystal Sh]ield",
		"sheild":         "Crystal [Shield]",
		"cafe":           "[Cafe\u0301] noir",
		"schwert":        "Groß[schwert]",
		"gros":           "[Groß]schwert",
		"魔法":             "伝説の[魔法]剣",
		"ぼー":             "ﾏｽﾀｰ[ﾎﾞｰ]ﾙ",
		"폿":              "빨간 [포션]",
		"iron sword":     "[IronSword]_2",
		"old bow":        "El[bow]",
		"":               "Bow",
	} {
		text := strings.NewReplacer("[", "", "]", "").Replace(want)
		got := text
		for _, r := range slices.Backward(search.Query{Text: query}.Highlight(text)) {
			got = got[:r.Start] + "[" + got[r.Start:r.End] + "]" + got[r.End:]
		}
		if got != want {
			t.Errorf("%q marks %q, want %q", query, got, want)
		}
	}
}

func TestOnlyTheFirst254CharactersAreRead(t *testing.T) {
	s := labelled(t, "Épée", "Épi")
	for spaces, want := range map[int]int{251: 1, 252: 2} {
		text := strings.Repeat("\u3000", spaces) + "épi" + strings.Repeat("z", 1<<20)
		if got := find(t, s, search.Query{Text: text}).Total; got != want {
			t.Errorf("after %d spaces: %d hits, want %d", spaces, got, want)
		}
	}
}

func FuzzAnyTextIsAQuery(f *testing.F) {
	long := strings.Repeat("ab ", 400)
	for _, seed := range []string{"", "\xff\xfe", "\x00", "-#", "0x", long, strings.Repeat("ﷺ", 300), strings.Repeat("a", 300)} {
		f.Add(seed)
	}
	s := labelled(f, "Crystal Shield", "伝説の魔法剣", "포션", "???", long, strings.Repeat("a", 2000), strings.Repeat("ﷺ", 300))
	f.Fuzz(func(t *testing.T, text string) {
		q := search.Query{Text: text, Lang: text}
		for _, h := range find(t, s, q).Hits {
			ranges, end := q.Highlight(h.Text), -1
			if h.Text != "" && len(ranges) == 0 {
				t.Errorf("nothing is marked in the hit %q", h.Text)
			}
			for _, r := range ranges {
				if r.Start <= end || r.End <= r.Start || !utf8.ValidString(h.Text[r.Start:r.End]) {
					t.Errorf("ranges %v in %q", ranges, h.Text)
				}
				end = r.End
			}
		}
	})
}

func TestChinesePrefersItsScriptToEnglish(t *testing.T) {
	var defs []itemreg.Definition
	for _, lang := range []string{"en", "zh-hans", "zh-TW"} {
		defs = append(defs, itemreg.Definition{Name: "in_" + lang, Labels: map[string]string{lang: "PP"}})
	}
	r, err := itemreg.New(defs...)
	if err != nil {
		t.Fatal(err)
	}
	for lang, want := range map[string]string{"zh": "zh-hans", "zh-CN": "zh-hans", "zh-Hant": "zh-TW", "zh_hk": "zh-TW", "ja": "en"} {
		if got := search.Scan(r.Snapshot(), search.Query{Text: "pp", Lang: lang}).Hits[0].Lang; got != want {
			t.Errorf("in %s the first hit is in %s, want %s", lang, got, want)
		}
	}
}
