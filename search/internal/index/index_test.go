package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/search/internal/match"
	"github.com/itemreg/itemreg/strhash"
)

type testItem struct {
	name, kind      string
	tags, redirects []string
	labels          map[string]string
	descriptions    []Description
}

func (it *testItem) Hash() strhash.Hash        { return strhash.Hasher{CaseSensitive: true}.Sum(it.name) }
func (it *testItem) Name() string              { return it.name }
func (it *testItem) Kind() string              { return it.kind }
func (it *testItem) Tags() []string            { return it.tags }
func (it *testItem) Labels() map[string]string { return it.labels }
func (it *testItem) Redirects() []string       { return it.redirects }

func (it *testItem) Descriptions() []Description { return it.descriptions }

// A world makes items and queries from few letters and few words, so that near
// misses, ties and overlaps are the rule.
type world struct {
	*rand.Rand
	letters []rune
	words   []string
	prose   bool // items have descriptions
}

var alphabets = []string{
	"ab", "abcs", "abcdeéßXYs", "aAbB1", "топрab", "魔法剣のカかガ", "포폿션셔사닭달걀과고ㅅㅍ", "ab剣포1★𠮷",
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 4)), letters: []rune(alphabets[seed%uint64(len(alphabets))])}
	for range 3 + w.IntN(40) {
		word := make([]rune, 1+w.IntN(pick(w, 3, 6, 11, 22)))
		for i := range word {
			word[i] = pick(w, w.letters...)
		}
		w.words = append(w.words, string(word))
	}
	w.words = append(w.words, "1", "10", "?")
	return w
}

func pick[T any](w *world, from ...T) T { return from[w.IntN(len(from))] }

func (w *world) phrase() string {
	s := pick(w, w.words...)
	for range w.IntN(4) {
		s += pick(w, " ", " ", " ", "_", "", "'", " + ") + pick(w, w.words...)
	}
	return s
}

func (w *world) tags() (tags []string) {
	for range w.IntN(3) {
		tags = append(tags, pick(w, "rare", "Rare", "melee", "quest"))
	}
	return tags
}

func (w *world) lang() string { return pick(w, "en", "pt", "pt-BR", "ja") }

func (w *world) item() *testItem {
	it := &testItem{name: w.phrase(), kind: pick(w, "", "weapon", "food"), tags: w.tags(), labels: map[string]string{}}
	for range w.IntN(3) {
		it.labels[w.lang()] = w.phrase()
	}
	for w.prose && w.IntN(3) > 0 {
		it.descriptions = append(it.descriptions, Description{fmt.Sprint("f", len(it.descriptions)), w.lang(), w.phrase() + ". " + w.phrase()})
	}
	switch w.IntN(12) {
	case 0:
		it.name = fmt.Sprintf("0x%016x", w.Uint64())
	case 1:
		it.redirects = []string{w.phrase()}
	}
	return it
}

// mistype cuts and garbles a text.
func (w *world) mistype(text string) string {
	s := []rune(text)
	for range pick(w, 0, 0, 1, 1, 2, 3) {
		if len(s) < 2 {
			break
		}
		switch i := w.IntN(len(s) - 1); w.IntN(6) {
		case 0:
			s[i] = pick(w, w.letters...)
		case 1:
			s = slices.Insert(s, i, pick(w, w.letters...))
		case 2:
			s = slices.Delete(s, i, i+1)
		case 3:
			s[i], s[i+1] = s[i+1], s[i]
		case 4:
			s = s[i:]
		case 5:
			s = slices.DeleteFunc(s, func(r rune) bool { return r == ' ' })
		}
	}
	if w.IntN(2) == 0 {
		s = s[:w.IntN(len(s)+1)]
	}
	return string(s)
}

func (w *world) request(items []Item) (string, *Request) {
	text := w.phrase()
	if len(items) > 0 && w.IntN(3) > 0 {
		if texts := appendTexts(nil, pick(w, items...)); len(texts) > 0 {
			text = pick(w, texts...).text
		}
		if w.prose && w.IntN(2) == 0 {
			if texts := descriptionsOf(pick(w, items...)); len(texts) > 0 {
				text = pick(w, texts...).Text
			}
		}
	}
	text = w.mistype(text)
	req := &Request{
		Query: match.NewQuery(text), Lang: pick(w, "", w.lang()),
		Offset: pick(w, 0, 0, 0, 0, 2, 25), Limit: pick(w, 0, 1, 1, 3, 10), Count: w.IntN(5) == 0,
	}
	if w.IntN(4) == 0 {
		req.Filter = NewFilter(strings.Fields(pick(w, "", "", "Weapon", "food Weapon")), w.tags(), w.tags())
	}
	return text, req
}

func sameAsScan(t *testing.T, ix *Index, items []Item, text string, req *Request) (hits int) {
	t.Helper()
	got, want := ix.Search(req), Scan(slices.Values(items), req)
	if !slices.Equal(got.Hits, want.Hits) || !reflect.DeepEqual(got.Counts, want.Counts) {
		t.Fatalf("%q %+v:\nindex %+v\nscan  %+v", text, *req, got, want)
	}
	return len(got.Hits)
}

func TestIndexMatchesScanThroughUpdates(t *testing.T) {
	searches, answered := 0, 0
	seeds := testenv.Size[uint64](24, 144)
	for seed := range seeds {
		w := newWorld(seed)
		w.prose = seed >= seeds*2/3
		model, byHash := map[string]Item{}, map[strhash.Hash]Item{}
		ix := New(nil)
		for _, size := range []int{pick(w, 5, 60, 400), 1, 20, 3, 1} {
			var remove []string
			for _, name := range slices.Sorted(maps.Keys(model)) {
				if w.IntN(15) == 0 {
					remove = append(remove, name)
					delete(model, name)
				}
			}
			added := map[string]Item{}
			for range size {
				it := w.item()
				remove = append(remove, it.name)
				model[it.name], added[it.name], byHash[it.Hash()] = it, it, it
			}
			ix = ix.Update(remove, slices.Collect(maps.Values(added)), func(h strhash.Hash) Item { return byHash[h] })

			items := slices.SortedFunc(maps.Values(model), func(a, b Item) int { return strings.Compare(a.Name(), b.Name()) })
			for range 20 {
				text, req := w.request(items)
				searches++
				answered += min(1, sameAsScan(t, ix, items, text, req))
			}
		}
	}
	if answered < searches/2 {
		t.Errorf("only %d of %d searches had hits, so they compare too little", answered, searches)
	}
}

// With many items the planner looks up words that it would skip in a small index.
func TestLargeIndexMatchesScan(t *testing.T) {
	for seed := range uint64(len(alphabets)) {
		w := newWorld(1000 + seed)
		items := make([]Item, 2500)
		for i := range items {
			it := w.item()
			it.name += fmt.Sprint("_", i)
			items[i] = it
		}
		ix := New(slices.Clone(items))
		for range 30 {
			text, req := w.request(items)
			sameAsScan(t, ix, items, text, req)
		}
	}
}

func TestUpdateLeavesTheOldIndexAloneAndIndexesLittle(t *testing.T) {
	items := make([]Item, 5000)
	for i := range items {
		items[i] = &testItem{name: fmt.Sprint("ore_", i)}
	}
	first := New(slices.Clone(items))
	ix, bars := first, map[strhash.Hash]Item{}
	for i := range 200 {
		bar := &testItem{name: fmt.Sprint("bar_", i)}
		bars[bar.Hash()] = bar
		ix = ix.Update([]string{fmt.Sprint("ore_", i)}, []Item{bar}, func(h strhash.Hash) Item { return bars[h] })
	}
	if ix.parts[0].segment != first.parts[0].segment || len(ix.parts) > 9 || ix.Worn() {
		t.Errorf("200 updates left %d segments, worn %t, or rebuilt the first", len(ix.parts), ix.Worn())
	}
	req := &Request{Query: match.NewQuery("ore"), Count: true}
	if old, now := first.Search(req).Counts.Total, ix.Search(req).Counts.Total; old != 5000 || now != 4800 {
		t.Errorf("ores before and after = %d, %d; want 5000, 4800", old, now)
	}

	var most []string
	for _, it := range items[:4000] {
		most = append(most, it.Name())
	}
	if !ix.Update(most, nil, nil).Worn() {
		t.Error("an index that has lost most of its items is not worn")
	}
}

func FuzzIndexMatchesScan(f *testing.F) {
	f.Add("Crystal Shield|Crossbow|伝説の魔法剣|포션", "krystalshield")
	f.Add("a\xffb|???|Knight's Ring", "rng knight's")
	f.Add("닭갈비|달걀", "닭")
	f.Fuzz(func(t *testing.T, labels, text string) {
		var items []Item
		for i, label := range strings.Split(labels, "|") {
			items = append(items, &testItem{name: fmt.Sprint(i), labels: map[string]string{"en": label}, descriptions: []Description{{"lore", "en", labels[i:]}}})
		}
		sameAsScan(t, New(slices.Clone(items)), items, text, &Request{Query: match.NewQuery(text), Limit: len(text) % 3})
	})
}
