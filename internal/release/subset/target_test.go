package subset_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/release/subset"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
)

const shop = `
- itemreg: 2
  algorithm: fnv1a
  schema:
    open: true
    enums: {rarity: {common: 1, rare: {value: 4, also: [r]}, epic: 8}}
    records: {span: {low: int required, high: int = 5}}
    unions:
      effect:
        heal: {what: int required, level: rarity}
        give: {what: ref(goods) required, $value: 7}
        none: {}
    fields: {id: int id, price: int required, range: 'span = {"low": 1}'}
    kinds:
      goods: {fields: {rarity: rarity = common, sell: int = (price / 2), effects: list<effect>}}
      weapon: {extends: goods, ordered: true, fields: {marks: flags<rarity>, cost: "map<ref(goods), int>"}}
      bow: {extends: weapon, fields: {price: float = 2, by: "map<rarity, span> 1.."}}
      config: {single: true, fields: {start: ref(weapon) = sword}}
- {name: base, template: true, kind: weapon, fields: {price: 9, marks: [rare]}}
- {name: sword, parent: base, fields: {id: 1, effects: [{type: heal, what: 3, level: epic}]}}
- {name: axe, parent: sword, fields: {id: 2, rarity: rare, cost: {ore: 2}, effects: [{type: give, what: 4}, {type: none}]}}
- {name: yew, kind: bow, fields: {id: 3, rarity: epic, by: {rare: {low: 2}}}}
- {name: ore, kind: goods, fields: {id: 4, price: 1, range: {low: 0}}}
- {name: config, kind: config, fields: {price: 0}}
- {name: note, kind: paper, fields: {id: 5, price: 2, words: [a]}}
- {name: stone, fields: {price: 3, words: {a: 1}}}
`

func some[T any](rng *rand.Rand, list []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(T) bool { return rng.IntN(4) == 0 })
}

// Whatever is kept, items have the kept part of their values, and the narrowed schema accepts exactly that.
func TestAnyTargetIsASoundRegistry(t *testing.T) {
	whole, rng, made := imported(t, shop), rand.New(rand.NewPCG(1, 2)), 0
	kinds := []string{"goods", "weapon", "bow", "config", "paper", ""}
	paths := [][]string{
		{"id"}, {"price"}, {"sell"}, {"rarity"}, {"marks"}, {"start"}, {"words", "words.a"}, {"cost", "cost.ore"},
		{"range", "range.low", "range.high"}, {"effects", "effects.type", "effects.what", "effects.level"}, {"by", "by.rare.high", "by.epic"},
	}
	for range 150 {
		names, fields := some(rng, strings.Fields("sword axe yew ore config note stone")), map[string]*value.Selection{}
		for _, kind := range kinds {
			var list []string
			for _, choices := range some(rng, paths) {
				list = append(list, choices[rng.IntN(len(choices))])
			}
			if fields[kind], _ = value.NewSelection(list); rng.IntN(3) == 0 {
				fields[kind] = fields["goods"]
			}
		}
		target := subset.Target{
			Where:  func(it *itemreg.Item) (bool, error) { return slices.Contains(names, it.Name()), nil },
			Fields: func(kind string) *value.Selection { return fields[kind] },
		}
		if rng.IntN(2) == 0 {
			target.Kinds = some(rng, kinds)
		}
		keeps := func(it *itemreg.Item) bool {
			return slices.Contains(names, it.Name()) && (target.Kinds == nil || slices.Contains(target.Kinds, it.Kind()))
		}
		r, err := target.Of(whole)
		if links, dangling := errors.AsType[subset.Links](err); dangling {
			expect.Equal(t, []bool{keeps(links[0].From), keeps(links[0].To)}, []bool{true, false})
			continue
		} else if err != nil && strings.Contains(err.Error(), `whether its field "what" holds a reference: list "type" too`) {
			continue
		}
		ok(t, err)
		made++
		text := exported(t, r.Snapshot())
		if err := r.Check(); err != nil {
			t.Fatalf("%v:\n%s", err, text)
		}
		for _, s := range []*itemreg.Snapshot{r.Snapshot(), imported(t, text)} {
			for it := range whole.All() {
				got, found := s.Get(it.Hash())
				if expect.Equal(t, found, keeps(it)); found {
					all, _ := value.Encode(it.Fields())
					want, _ := value.Decode(fields[it.Kind()].Filter(all, nil), nil)
					expect.Equal(t, got.Fields(), want)
					expect.Equal(t, got.Parent(), "")
					for _, ref := range got.References() {
						_, found := s.Get(ref.To)
						expect.Equal(t, found, true)
					}
				}
			}
		}
	}
	if made < 40 {
		t.Errorf("only %d targets could be made", made)
	}
}

func TestEnumsKeepTheirNumbersAndUnusedValues(t *testing.T) {
	r, err := subset.Target{Where: func(it *itemreg.Item) (bool, error) { return it.Name() != "dev", nil }}.Of(imported(t, `
- itemreg: 2
  algorithm: fnv1a
  schema:
    enums: {rarity: {common: 1, secret: , rare: , unused: }}
    kinds: {gem: {fields: {rarity: rarity}}, empty: {}, tool: {}}
- {name: ruby, kind: gem, fields: {rarity: rare}}
- {name: dev, kind: gem, fields: {rarity: secret}}
`))
	ok(t, err)
	rarity := r.Snapshot().Schema().Types()[0]
	expect.Equal(t, rarity.Values, []string{"common", "rare", "unused"})
	expect.Equal(t, rarity.Numbers, []int64{1, 3, 4})
	expect.Equal(t, len(r.Snapshot().Schema().Kinds()), 3)
}

func TestOldSavesMeanTheSameInATarget(t *testing.T) {
	whole := imported(t, `
- itemreg: 1
  algorithm: fnv1a
  redirects: {blade: sword, sabre: sword}
  migrations:
    - {version: 1, moves: [{step: rename, from: blade, to: sabre}, {step: rename, from: wand, to: dev}]}
    - {version: 2, moves: [{step: rename, from: sabre, to: sword}, {step: free, from: wand, to: dev}]}
- {name: sword}
- {name: wand}
- {name: dev}
`)
	r, err := subset.Target{Where: func(it *itemreg.Item) (bool, error) { return it.Name() != "dev", nil }}.Of(whole)
	ok(t, err)
	for _, name := range []string{"blade", "sabre", "sword", "wand"} {
		for version := range 3 {
			want, _ := gate.NewResolver(whole).Lookup(name, version)
			if got, _ := gate.NewResolver(r.Snapshot()).Lookup(name, version); want.Name() == "dev" && got != nil || want.Name() != "dev" && got.Name() != want.Name() {
				t.Errorf("%s at version %d is %v, and in the whole %v", name, version, got, want)
			}
		}
	}
	if text := exported(t, r.Snapshot()); strings.Contains(text, "dev") {
		t.Errorf("a trace is left in %s", text)
	}
}
