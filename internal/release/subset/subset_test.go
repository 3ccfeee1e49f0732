package subset_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/export"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/strhash"
)

// All that the list leaves out has "secret" or 777 in it.
const game = `
- itemreg: 1
  algorithm: fnv1a
  schema:
    enums: {secret_tier: [secret_a], rarity: [common, rare]}
    records:
      span: {low: int = 1, high: int = 5}
      part: {item: ref required, secret_odds: int = 777}
      tree: {value: int, kids: list<tree>}
    fields:
      id: int id
      price: int -- What a shop asks
      secret_tier: secret_tier = secret_a -- a secret
      secret_drop: ref = secret_gem
    rules: ["price != 777"]
    kinds:
      weapon:
        fields:
          rarity: rarity = common
          damage: span = {}
          reach: 'span = {"high": 777}'
          recipe: list<part>
          jobs: map<enum(knight, secret_job), bool>
          cost: map<ref, int>
          tree: tree
          fx: {glow: bool, secret_seed: int required}
      junk: {open: true, fields: {fx: string}}
    missing: [secret_gem, lost_ore]
- {name: base, template: true, kind: weapon, fields: {price: 3, fx: {glow: true, secret_seed: 777}}}
- name: sword
  parent: base
  labels: {en: Sword, pt_BR: Espada, xx: secret}
  fields:
    id: 777001
    recipe: [{item: 777002}, {item: lost_ore}]
    jobs: {KNIGHT: true, secret_job: true}
    cost: {ore: 2, sword: 777}
    tree: {value: 1, kids: [{value: 2}]}
- {name: ore, kind: junk, labels: {xx: secret}, fields: {id: 777002, fx: secret, extra: {a: 1, secret: 2}, secret: 1}}
`

var client = subset.List{
	Fields:    strings.Fields("price rarity damage reach.low recipe.item jobs.knight cost.ore tree fx.glow extra.a"),
	Languages: []string{"EN", "pt-br"},
}

var ok = expect.OK

func imported(t *testing.T, yaml string) *itemreg.Snapshot {
	t.Helper()
	var set source.Set
	set.Read(source.Options{Open: func(string) ([]byte, error) { return []byte(yaml), nil }}, "items.yaml")
	r, err := itemreg.Open("", &itemreg.Options{InMemory: true, Algorithm: strhash.FNV1a, Rules: rules.New()})
	ok(t, err)
	ok(t, r.Update(func(tx *itemreg.Tx) error {
		_, err := set.Apply(tx, source.ApplyOptions{})
		return err
	}))
	return r.Snapshot()
}

func exported(t *testing.T, s *itemreg.Snapshot) string {
	t.Helper()
	var out bytes.Buffer
	_, err := export.Write(&out, s, source.YAML, export.Options{})
	ok(t, err)
	return out.String()
}

func readers(s *itemreg.Snapshot) (text string) {
	for _, name := range []string{"sword", "ore"} {
		it, _ := s.Lookup(name)
		_, hasID := it.ID()
		text += fmt.Sprintln(value.JSON(it.Labels()), value.JSON(it.Fields()), hasID)
	}
	return text
}

func TestNothingLeftOutRemainsAnywhere(t *testing.T) {
	const want = `{"en":"Sword","pt_BR":"Espada"} {"cost":{"ore":2},"damage":{"high":5,"low":1},"fx":{"glow":true},"jobs":{"knight":true},` +
		`"price":3,"rarity":"common","reach":{"low":1},"recipe":[{"item":"ore"},{"item":"lost_ore"}],"tree":{"kids":[{"value":2}],"value":1}} false
{} {"extra":{"a":1}} false
`
	dir, working := t.TempDir(), imported(t, game)
	ok(t, working.Strip(filepath.Join(dir, "release.db")))
	release, err := itemreg.Open(filepath.Join(dir, "release.db"), nil)
	ok(t, err)
	gem := working.Hasher().Sum("secret_gem")
	leak := regexp.MustCompile(fmt.Sprintf("secret|777|%08x", uint64(gem)))

	for _, from := range []*itemreg.Snapshot{working, release.Snapshot()} {
		s, err := subset.Of(from, client)
		ok(t, err)
		path := filepath.Join(dir, "client.pack")
		ok(t, pack.WriteFile(path, from, &pack.Options{Fields: client.Fields, Languages: client.Languages}))
		p, err := pack.Open(path)
		ok(t, err)
		frozen, err1 := os.ReadFile(path)
		names, err2 := os.ReadFile(path + ".names")
		ok(t, err1, err2)
		for _, text := range []string{exported(t, s), string(frozen), string(names)} {
			if found := leak.FindString(text); found != "" {
				t.Errorf("%q is in %s", found, text)
			}
		}
		for _, s := range []*itemreg.Snapshot{s, p.Snapshot()} {
			if got := readers(s); got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		}
	}
}

func TestResultIsWhatAnImportWouldMake(t *testing.T) {
	for _, only := range []subset.List{client, {Fields: []string{"id", "recipe"}}, {Fields: []string{}}, {Languages: []string{}}} {
		s, err := subset.Of(imported(t, game), only)
		ok(t, err)
		if again := imported(t, exported(t, s)); again.Digest() != s.Digest() {
			t.Errorf("%v:\n%s", only, exported(t, s))
		}
	}
}

func TestMistakesInTheListAreErrors(t *testing.T) {
	s := imported(t, game)
	for list, want := range map[string]string{
		"prise":       `no item has the field "prise" and no schema declares it; did you mean "price"?`,
		"Price":       `"price"?`,
		"recipe.itme": `"recipe.item"?`,
		"jobs.night":  `"jobs.knight"?`,
		"price.gold":  `"price.gold"`,
		"recipe[0]":   "leave the index out",
		"a..b":        "not a field path",

		"cost.ore cost.sword.x": "list the same parts of both",
	} {
		if _, err := subset.Of(s, subset.List{Fields: strings.Fields(list)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", list, err, want)
		}
	}
	if _, err := subset.Of(s, subset.List{Languages: []string{"pt"}}); err == nil || !strings.Contains(err.Error(), "en, pt-br, xx") {
		t.Errorf("got %v", err)
	}
}
