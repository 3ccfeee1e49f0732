package search_test

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/itemreg/itemreg/internal/diag/typo"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/search"
)

func readData(t *testing.T, elem ...string) []byte {
	t.Helper()
	testenv.Slow(t, "it works through whole public tables")
	data, err := os.ReadFile(testenv.Data(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestHitRatesOnRathena(t *testing.T) {
	var defs []def
	for _, part := range []string{"equip", "etc", "usable"} {
		var file struct {
			Body []struct {
				Key  string `yaml:"AegisName"`
				Name string `yaml:"Name"`
			} `yaml:"Body"`
		}
		if err := yaml.Unmarshal(readData(t, "rathena", "item_db_"+part+".yml"), &file); err != nil {
			t.Fatal(err)
		}
		for _, it := range file.Body {
			defs = append(defs, def{Name: it.Key, Labels: labels{"en": it.Name}})
		}
	}
	checkHitRates(t, defs, 1)
}

func TestHitRatesOnPokeAPI(t *testing.T) {
	rows := func(file string) [][]string {
		all, err := csv.NewReader(bytes.NewReader(readData(t, "pokeapi", file))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		return all[1:]
	}
	langs := map[string]string{}
	for _, row := range rows("languages.csv") {
		langs[row[0]] = row[3]
	}
	labelsByID := map[string]labels{}
	var defs []def
	for _, row := range rows("items.csv") {
		id, name := row[0], row[1]
		labelsByID[id] = labels{}
		if !slices.ContainsFunc(defs, func(d def) bool { return d.Name == name }) {
			defs = append(defs, def{Name: name, Labels: labelsByID[id]})
		}
	}
	for _, row := range rows("item_names.csv") {
		labelsByID[row[0]][langs[row[1]]] = row[2]
	}
	checkHitRates(t, defs, 11)
}

// checkHitRates searches for every label as it is and with a typo.
func checkHitRates(t *testing.T, defs []def, wantLangs int) {
	ix := search.New(newRegistry(t, defs...).Snapshot())
	byLang := map[string][]string{}
	for _, d := range defs {
		for lang, label := range d.Labels {
			byLang[lang] = append(byLang[lang], label)
		}
	}
	if len(byLang) != wantLangs {
		t.Fatalf("%d languages, want %d", len(byLang), wantLangs)
	}
	for _, lang := range slices.Sorted(maps.Keys(byLang)) {
		within := func(limit int, text, label string) float64 {
			hits := ix.Search(search.Query{Text: text, Lang: lang, Limit: limit})
			if slices.ContainsFunc(hits, func(h search.Hit) bool { return h.Item.Label(lang) == label }) {
				return 1
			}
			return 0
		}
		rng := rand.New(rand.NewPCG(1, 2))
		letters := slices.DeleteFunc([]rune(strings.Join(byLang[lang], "")), func(r rune) bool { return !unicode.IsLetter(r) })
		var first, topFive, mistyped float64
		for _, label := range byLang[lang] {
			first += within(1, label, label)
			if text := typo.Add(rng, label, letters); text != label {
				mistyped++
				topFive += within(5, text, label)
			}
		}
		own, forgiven := 100*first/float64(len(byLang[lang])), 100*topFive/mistyped
		t.Logf("%-8s own label first %.2f%% of %d; with a typo in the top five %.2f%% of %.0f", lang, own, len(byLang[lang]), forgiven, mistyped)
		if own < 99.5 || forgiven < 95 || mistyped == 0 {
			t.Errorf("%s: want 99.5%% and 95%%", lang)
		}
	}
}
