package codegen

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/typo"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/search"
)

func readText(path string) string { return string(must(os.ReadFile(path))) }

func oneOf[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

// manual asks for all that docs/search.md sets as code, among items labelled with all that its tables list.
func (v *searchVectors) manual() {
	page := readText(filepath.Join(testenv.Root(), "docs", "search.md"))
	defs := []itemreg.Definition{
		{Name: "Iron_Sword", Kind: "weapon", Tags: []string{"rare"}}, {Name: "bone_sword", Kind: "weapon", Tags: []string{"rare", "cursed"}}, {Name: "arco"},
	}
	add := func(lang, label string) {
		defs = append(defs, itemreg.Definition{Name: fmt.Sprint("item_", len(defs)), Labels: map[string]string{lang: label}, Tags: []string{"potion"}[:len(defs)%2]})
	}
	for _, row := range regexp.MustCompile(`(?m)([^|\n]+)\|\r?$`).FindAllStringSubmatch(page, -1) {
		for _, label := range regexp.MustCompile(`[,.] | but not `).Split(row[1], -1) {
			add("en", strings.Trim(label, " `"))
		}
	}
	for _, label := range []string{"12", "120", "13", "512", "は", "ば", "Old Iron Sword", "Knife", "Knife"} {
		add("en", label)
	}
	for _, lang := range []string{"pt-BR", "pt", "en", "pt-PT", "es", "zh-hans", "zh-Hant", "zh_TW", "zh-CN"} {
		add(lang, "Arco")
	}
	queries := []string{"haeling pot", "魔法", "sword #rare -#cursed", "#potion"}
	for _, code := range regexp.MustCompile("`([^`\n]+)`").FindAllStringSubmatch(page, -1) {
		queries = append(queries, code[1])
		add("en", code[1]+"Orb")
	}
	v.open(true, must(itemreg.New(defs...)).Snapshot())
	for _, lang := range []string{"zh", "zh-CN", "zh_sg", "zh-Hans-TW", "zh-HK", "zh-Hant", "zh-twx"} {
		v.ask(search.Query{Text: "arco", Lang: lang})
	}
	for _, text := range append(queries, "orb") {
		v.ask(search.Query{Text: text})
		v.ask(search.Query{Text: text, Lang: "pt-BR", Limit: 5})
		v.ask(search.Query{Text: text, Kinds: []string{"weapon"}})
	}
}

var awkwardPieces = slices.Concat(strings.Fields(`
	iron Iron IRON sword Sword s a ab abab ring Rings of the bow Crossbow HTTPServer Knight's knight’s 'S enchanted Enchantments
	antidisestablishmentarian 12 120 ٣٤ 𝟗 𐒠𐒡 Ⅻ ½ Großschwert Łuk İ ǅ ΟΔΟΣ Топор Kiếm ﷺ ﬃ ＰＰ 🗡 🗡️ 👨‍👩‍👧 𠮷野 𐐀𐐨 ★ ♀ + ??? _ - # #2 ＃
	魔法 伝説の魔法剣 マスターボール ﾎﾞｰﾙ ぼーる ヴ ヽ ㌔ 포션 빨간포션 닭고기 달걀 과 의 값 ㅍ ㅗ ดาบ तलवार سـيف
	§c §#ff0000 &a &#ff0000 ^1 ^FF0000 ^red; |cffff8000 |r |Tx|t \C[2] ~r~ <#f00> <b> </b> </> <color=red> <br> <BR/> [br] <x/> [b] [/b]
	[Rental] [ff0000] [-] [img]a[/img] [color=red] [#ff0000] [c/FF0000: ] [ [i:12] < >`),
	[]string{"e\u0301", "\u0301", "\u3099", "\u309a", "は", "\u1111\u1169", "\u11ab", "\u200b", "\u00a0", "\u3000", "\x00", "\n", "\x1b[1;31m", "\ufffd", "<br />"})

var (
	awkwardLangs = []string{"en", "EN-gb", "pt", "pt_BR", "pt-PT", "zh", "zh-Hant", "zh-Hant-TW", "ja"}
	awkwardTags  = []string{"rare", "Rare", "ｒａｒｅ", "épée", "E\u0301PE\u0301E", "2h", "7", "two words", "ΟΔΟΣ", "οδος", "무기", "\u1106\u116e\u1100\u1175", "ボス", "ぼす", "𐐀", "ß", "ss", "a#b"}
	awkwardKinds = []string{"", "weapon", "Food", "道具"}
)

func awkwardText(rng *rand.Rand, pieces int) string {
	var b strings.Builder
	for range pieces {
		b.WriteString(oneOf(rng, awkwardPieces) + oneOf(rng, []string{"", " ", " "}))
	}
	return b.String()
}

// awkward asks random queries among random labels, in packs with and without names and patches.
func (v *searchVectors) awkward() {
	rng := rand.New(rand.NewPCG(1, 2))
	labels := []string{
		strings.Repeat("a", 2000), strings.Repeat("ab ", 600), strings.Repeat("ﷺ", 300), strings.Repeat("abcdefg", 9), strings.Repeat(" ", 5000) + "bow",
		"<b>bow" + strings.Repeat("…", 679) + "</b>", "<b>bow" + strings.Repeat("…", 680) + "</b>", "|c" + strings.Repeat("\u3000", 690) + "|ring", awkwardText(rng, 400),
	}
	for len(labels) < 900 {
		labels = append(labels, awkwardText(rng, 1+rng.IntN(5)))
	}
	r := must(itemreg.New())
	must(0, r.Update(func(tx *itemreg.Tx) (err error) {
		for i := 0; i < len(labels); i += 2 {
			name := fmt.Sprint(oneOf(rng, []string{"Iron_", "iron_", "ｂow", "𠮷", "ringOf"}), i)
			err = errors.Join(err, tx.Put(itemreg.Definition{
				Name: name, Kind: oneOf(rng, awkwardKinds), Tags: []string{oneOf(rng, awkwardTags), oneOf(rng, awkwardTags)}[:rng.IntN(3)],
				Labels: map[string]string{awkwardLangs[i%4]: labels[i], awkwardLangs[4+i%5]: labels[i+rng.IntN(2)]},
			}))
			if i%5 == 0 {
				err = errors.Join(err, tx.Redirect(fmt.Sprint("old_sword_", i), name))
			}
		}
		return errors.Join(err, tx.Put(itemreg.Definition{Name: "iron", Template: true}))
	}))
	releases := []*itemreg.Snapshot{r.Snapshot(), nextRelease(rng, r, labels), nextRelease(rng, r, labels)}
	for variant := range 4 {
		v.open(variant%2 == 0, releases[:1+variant/2*2]...)
		for _, text := range append(labels[:9:9], "", " ", halfPair, "-#", "0x", "0x0", "\u3000"+itemreg.Hash("old_sword_10").Hex()+" ", itemreg.Hash("iron").Hex()) {
			v.ask(search.Query{Text: text})
			v.ask(search.Query{Text: text + " #rare", Offset: 1, Limit: math.MaxInt32})
		}
		for range 400 {
			v.ask(awkwardQuery(rng, oneOf(rng, labels)))
		}
	}
	v.open(true, must(itemreg.New()).Snapshot())
	v.ask(search.Query{Text: "anything"})
}

// nextRelease adds, relabels, renames and removes some items.
func nextRelease(rng *rand.Rand, r *itemreg.Registry, labels []string) *itemreg.Snapshot {
	var names []string
	for it := range r.Snapshot().All() {
		names = append(names, it.Name())
	}
	slices.Sort(names)
	must(0, r.Update(func(tx *itemreg.Tx) (err error) {
		for i, n := range rng.Perm(len(names))[:80] {
			def := itemreg.Definition{Name: names[n], Tags: []string{"rare"}, Labels: map[string]string{"de": oneOf(rng, labels)}}
			switch other := fmt.Sprint("crossbow_", rng.Uint32()); i % 4 {
			case 0:
				def.Name = other
				err = errors.Join(err, tx.Put(def))
			case 1:
				err = errors.Join(err, tx.Put(def))
			case 2:
				err = errors.Join(err, tx.Rename(def.Name, other))
			case 3:
				err = errors.Join(err, tx.Delete(def.Name))
			}
		}
		return err
	}))
	return r.Snapshot()
}

func awkwardQuery(rng *rand.Rand, label string) search.Query {
	q := search.Query{Text: label, Lang: oneOf(rng, append([]string{"", "PT-br", "zh-hant-tw-x"}, awkwardLangs...)), Limit: oneOf(rng, []int{1, 3, 5, 5, 20, 0, -1})}
	for range rng.IntN(4) {
		runes := []rune(q.Text)
		at := rng.IntN(len(runes) + 1)
		switch rng.IntN(12) {
		case 0, 1:
			q.Text = string(runes[:at])
		case 2:
			q.Text = string(runes[at:])
		case 3, 4, 5:
			q.Text = typo.Add(rng, q.Text, []rune("abnrsの포"))
		case 6:
			q.Text = string(runes[at:]) + " " + string(runes[:at])
		case 7:
			q.Text = string(runes[:at]) + oneOf(rng, []string{halfPair, awkwardText(rng, 1)}) + string(runes[at:])
		case 8:
			q.Text = strings.ReplaceAll(q.Text, " ", "")
		case 9:
			q.Text += oneOf(rng, []string{" #", " -#", "\u3000＃", " －#", " x#"}) + oneOf(rng, awkwardTags)
		case 10:
			q.Tags, q.WithoutTags = []string{oneOf(rng, awkwardTags)}[:rng.IntN(2)], []string{oneOf(rng, awkwardTags), "unknown"}
		case 11:
			q.Kinds, q.Offset = []string{strings.ToUpper(oneOf(rng, awkwardKinds)), oneOf(rng, awkwardKinds)}, rng.IntN(4)-1
		}
	}
	return q
}

// characters holds the tables to Go. Each label has some characters that decompose, have a case or lie where the
// sort of character changes. It is asked for as it is, and in another case and form, which must be as exact a match.
func (v *searchVectors) characters() {
	var chosen []rune
	sort := func(r rune) [5]bool {
		return [...]bool{unicode.IsLetter(r), unicode.IsMark(r), unicode.IsDigit(r), unicode.IsPunct(r), unicode.IsGraphic(r)}
	}
	for r := rune(1); r < 0x32000; r++ {
		if norm.NFKD.PropertiesString(string(r)).Decomposition() != nil || unicode.SimpleFold(r) != r || sort(r) != sort(r-1) || sort(r) != sort(r+1) {
			chosen = append(chosen, r)
		}
	}
	var defs []itemreg.Definition
	for some := range slices.Chunk(chosen, 8) {
		defs = append(defs, itemreg.Definition{Name: fmt.Sprint("c", len(defs)), Labels: map[string]string{"en": string(some)}})
	}
	v.open(false, must(itemreg.New(defs...)).Snapshot())
	for _, def := range defs {
		v.ask(search.Query{Text: def.Labels["en"], Limit: 3})
		v.ask(search.Query{Text: strings.ToUpper(norm.NFKD.String(def.Labels["en"])), Limit: 3})
	}
}

// pokeAPI asks for the top five in each language, in a pack with names and in one without.
func (v *searchVectors) pokeAPI() {
	rows := func(file string) [][]string {
		return must(csv.NewReader(strings.NewReader(readText(testenv.Data(v, "pokeapi", file)))).ReadAll())[1:]
	}
	langs, byID, byName, labels := map[string]string{}, map[string]itemreg.Definition{}, map[string]itemreg.Definition{}, map[string][]itemreg.Definition{}
	for _, row := range rows("languages.csv") {
		langs[row[0]] = row[3]
	}
	for _, row := range rows("items.csv") {
		byID[row[0]] = itemreg.Definition{Name: row[1], Tags: []string{"category" + row[2]}, Labels: map[string]string{}}
		byName[row[1]] = byID[row[0]]
	}
	for _, row := range rows("item_names.csv") {
		def, lang := byID[row[0]], langs[row[1]]
		def.Labels[lang], labels[lang] = row[2], append(labels[lang], def)
	}
	if len(labels) != 11 {
		v.Fatalf("read %d languages", len(labels))
	}
	s, rng := must(itemreg.New(slices.Collect(maps.Values(byName))...)).Snapshot(), rand.New(rand.NewPCG(1, 2))
	for _, keepNames := range []bool{true, false} {
		v.open(keepNames, s)
		for _, lang := range slices.Sorted(maps.Keys(labels)) {
			for i := range 40 {
				def := oneOf(rng, labels[lang])
				label, tag := def.Labels[lang], def.Tags[0]
				words := strings.Fields(label)
				slices.Reverse(words)
				texts := []string{label, typo.Add(rng, label, []rune(oneOf(rng, labels[lang]).Labels[lang])), strings.Join(words, " "), words[0] + " #" + tag, "-#" + tag + " " + label}
				if i < 10 {
					texts = append(append(texts, "#"+tag), keystrokes(texts[i%2])...)
				}
				for _, text := range texts {
					v.ask(search.Query{Text: text, Lang: lang, Limit: 5})
				}
			}
		}
	}
}

// keystrokes returns what is shown as a text is typed, with each jamo and accent as a key.
func keystrokes(text string) (shown []string) {
	keys := []rune(norm.NFD.String(text))
	for i := range keys {
		shown = append(shown, norm.NFC.String(string(keys[:i+1])))
	}
	return shown
}
