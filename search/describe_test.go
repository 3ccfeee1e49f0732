package search_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/search"
)

type fields = map[string]any

func setSchema(t testing.TB, r *itemreg.Registry, lore string) {
	t.Helper()
	s, err := schema.Parse([]byte(`{"records": {"stage": {"hint": "text"}}, "fields": {"lore": "` + lore + `", "stages": "list<stage>", "note": "string"}}`))
	expect.OK(t, err)
	expect.OK(t, r.Update(func(tx *itemreg.Tx) error { return tx.SetSchema(s) }))
}

var longLore = strings.Repeat("It is long. ", 400) + "Only a <b>wyvern</b> fears it. " + strings.Repeat("長い話", 400) + "伝説の竜"

func library(t *testing.T) *itemreg.Registry {
	r := newRegistry(t,
		def{Name: "axe", Tags: []string{"rare"}, Fields: fields{"lore": fields{"en": "Forged by dwarves to slay a dragon.", "de": "Von Zwergen für Drachen."}, "note": "secret"}},
		def{Name: "pick", Parent: "axe"},
		def{Name: "egg", Labels: labels{"en": "Wagon"}, Fields: fields{"lore": fields{"en": "Of a dragonfly", "de": "Dragon"}}},
		def{Name: "hunt", Fields: fields{"stages": []any{fields{}, fields{"hint": fields{"en": "Ask McDonald for the dragon, by the old forge"}}}}},
		def{Name: "scale", Labels: labels{"fr": "Écaille de dragoon"}, Fields: fields{"lore": fields{"en": "dragon"}}},
		def{Name: "tome", Fields: fields{"lore": fields{"en": longLore}}},
	)
	setSchema(t, r, "text")
	return r
}

func showField(h search.Hit) string { return h.Item.Name() + " " + h.Field + "." + h.Lang }

func TestDescriptionsAreFoundAfterNamesAndLabels(t *testing.T) {
	s := library(t).Snapshot()
	for _, c := range []struct{ text, lang, want string }{
		{"dragon", "", "scale .fr, axe lore.en, pick lore.en, hunt stages[1].hint.en, egg lore.de"},
		{"dragon", "de", "scale .fr, egg lore.de, axe lore.en, pick lore.en, hunt stages[1].hint.en"},
		{"slay FORG #rare", "", "axe lore.en, pick lore.en"},
		{"fur zwerg", "", "axe lore.de, pick lore.de"},
		{"mcdonald", "", "hunt stages[1].hint.en"},
		{"wyvern", "", "tome lore.en"},
		{"説の竜", "", "tome lore.en"},
		{"竜", "", "tome lore.en"},
		{"hunt dwarves", "", "hunt ."},
		{"dwarfes", "", ""},         // a typo
		{"warves", "", ""},          // the inside of a word
		{"dwarves zwergen", "", ""}, // two languages
		{"fo", "", ""},
		{"secret", "", ""},
		{"竜の", "", ""},
	} {
		page := find(t, s, search.Query{Text: c.text, Lang: c.lang})
		if got := join(page.Hits, showField); got != c.want || page.Total != len(page.Hits) {
			t.Errorf("%q in %q gives %d: %s; want %s", c.text, c.lang, page.Total, got, c.want)
		}
	}
	if hit := find(t, s, search.Query{Text: "zwergen", Limit: 1}).Hits[0]; hit.Text != "Von Zwergen für Drachen." || hit.Partial {
		t.Errorf("the hit is %+v", hit)
	}
}

func TestAnIndexFollowsDescriptionsAndTheirType(t *testing.T) {
	r := library(t)
	ix := search.Follow(r)
	check := func(text, want string) {
		t.Helper()
		if got := join(ix.Search(search.Query{Text: text}), showField); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	expect.OK(t, r.Update(func(tx *itemreg.Tx) error {
		return tx.Put(def{Name: "axe", Fields: fields{"lore": fields{"en": "Made by elves"}}})
	}))
	check("dwarves", "")
	check("elves", "axe lore.en, pick lore.en")
	setSchema(t, r, "map<string>")
	check("elves", "")
	setSchema(t, r, "text")
	check("elves", "axe lore.en, pick lore.en")
}

func TestAnExcerptShowsTheMatch(t *testing.T) {
	for _, c := range []struct{ query, text, want string }{
		{"b", "Short\nand whole", "Short and whole"},
		{"wyvern", longLore, "…long. It is long. Only a <b>wyvern</b> fears it. " + strings.Repeat("長い話", 17) + "…"},
		{"竜", longLore, "…" + strings.Repeat("長い話", 9) + "伝説の竜"},
		{"long", longLore, strings.Repeat("It is long. ", 8) + "It…"},
	} {
		if got := (search.Query{Text: c.query}).Excerpt(c.text); got != c.want {
			t.Errorf("%q gives %q, want %q", c.query, got, c.want)
		}
	}
}

// The heap is what the index of 20,000 descriptions of 60 words takes, against the bytes of their text.
func BenchmarkDescriptions(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	vocabulary, common := make([]string, 20000), rand.NewZipf(rng, 1.1, 2, 19999)
	for i := range vocabulary {
		for range 3 + rng.IntN(6) {
			vocabulary[i] += string(rune('a' + rng.IntN(26)))
		}
	}
	defs, size := make([]def, 20000), 0
	for i := range defs {
		var lore strings.Builder
		for range 60 {
			lore.WriteString(vocabulary[common.Uint64()] + " ")
		}
		defs[i], size = def{Name: fmt.Sprint("item_", i), Fields: fields{"lore": lore.String()}}, size+lore.Len()
	}
	r := newRegistry(b, defs...)
	indexed := func(lore string) (*search.Index, float64) {
		setSchema(b, r, lore)
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		ix := search.New(r.Snapshot())
		runtime.GC()
		runtime.ReadMemStats(&after)
		return ix, float64(after.HeapAlloc) - float64(before.HeapAlloc)
	}
	_, plain := indexed("string")
	ix, heap := indexed("text")
	for i := 0; b.Loop(); i++ {
		ix.Search(search.Query{Text: vocabulary[i%50] + " " + vocabulary[i%999][:3], Limit: 10})
	}
	b.ReportMetric((heap-plain)/float64(size), "heap/text")
}
