package formula

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	_ "time/tzdata"

	assert "github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// The clocks of Havana skip the midnight that starts 2026-03-08.
const saleSchema = `{
	"time_zone": "America/Havana",
	"enums": {"bits": {"a": {"value": 1, "also": "first"}, "b": 2}, "rarity": {"common": 1, "rare": {"value": 5, "also": ["稀有"]}}},
	"unions": {"effect": {"heal": {"$also": ["cure"], "amount": "int"}, "buff": {"lasts": "duration", "from": "ref(goods)"}}},
	"kinds": {
		"goods": {"fields": {"sell": "int", "keeps": "duration", "next": "ref(goods)", "until": "string"}},
		"sale": {"fields": {
			"starts": "datetime", "until": "datetime", "never": "datetime", "day": "date", "lasts": "duration", "pauses": "list<duration>",
			"rarity": "rarity", "size": "enum(small, big)", "odds": "map<rarity, int>", "levels": "map<int32, int>", "elements": "flags(fire, ice, wind)",
			"only": "flags<bits>", "effects": "list<effect>", "item": "ref(goods)", "spare": "ref", "stock": "map<ref, int>", "note": "string"}}
	}}`

func saleScope(t testing.TB) (Scope, Item) {
	t.Helper()
	s, err := schema.Parse([]byte(saleSchema))
	assert.OK(t, err)
	fields, problems := s.Kind("sale").Conform(fieldsOf(t, `{
		"starts": "2026-12-26 00:00", "until": "2026-12-26T05:00:00.5Z", "day": "2026-03-08", "lasts": "90m", "pauses": ["10h", "9h", "2m"],
		"rarity": 5, "size": "big", "odds": {"rare": 3}, "levels": {"10": 1, "9": 2, "-1": 3}, "elements": ["ice", "fire"], "only": 1,
		"effects": [{"type": "heal", "amount": 5}, {"type": "buff", "lasts": "2d", "from": "tea"}], "item": "tea", "stock": {"tea": 1, "jam": 2}, "note": "1h"}`), schema.ConformOptions{})
	assert.Equal(t, len(problems), 0)
	goods := fieldsOf(t, `{"tea": {"sell": 4, "keeps": "48h", "next": "jam"}, "jam": {"sell": 7}}`)
	return Scope{FieldNames(s, slices.Values([]Source(nil))), s, func(ref any, field string) any {
		return goods[ref.(string)].(map[string]any)[field]
	}}, Item{Kind: "sale", Fields: fields}
}

func evaluateIn(scope Scope, text string, item Item) string {
	e, err := scope.Compile(text)
	var v any
	if err == nil {
		v, err = e.Eval(item)
	}
	if err != nil {
		return "!" + err.Error()
	}
	return value.JSON(v)
}

func TestTypedValues(t *testing.T) {
	scope, sale := saleScope(t)
	for _, text := range []string{
		`starts < until`, `starts == "2026/12/26"`, `starts == "2026-12-26T13:00+08:00"`, `"2026年12月25日" < starts`, `starts != until`,
		`starts in ["2025-1-1", "2026.12.26 0:00"]`, `starts in "2026-12-1".."2026-12-26"`, `day < starts`, `day == "2026/3/8"`,
		`day < "2026-03-08 00:01"`, `day + "36h" > day + "1d"`, `day + "293d" == starts`, `not (never > starts)`, `starts > (never ?? day)`,
		`lasts > "5000s"`, `lasts == "1:30:00"`, `lasts < "10h"`, `lasts > 0`, `lasts > note`, `"9:00:00" in pauses`, `pauses contains "120s"`,
		`all(pauses, # < "11h")`, `pauses[1] < first(pauses)`, `(never ?? starts) < until`, `(size == "big" ? until : "2020-1-1") > starts`,
		`rarity == "稀有"`, `rarity == 5`, `rarity in ["common", "稀有"]`, `"稀有" in odds`, `size != "BIG"`,
		`9 in levels`, `3 not in levels`, `"ice" in elements`, `"wind" not in elements`, `elements == ["ice", "fire"]`, `"first" in only`,
		`effects[0].type == "cure"`, `any(effects, .type == "buff" and .lasts > "1d")`, `item == "tea"`, `item.keeps > "5h"`,
	} {
		if got := evaluateIn(scope, text, sale); got != "true" {
			t.Errorf("%s gives %s", text, got)
		}
	}
	for text, want := range map[string]string{
		`until - starts`: `"0.5s"`, `starts - "2026-12-24"`: `"48h"`, `starts - "2d"`: `"2026-12-24T05:00:00Z"`, `lasts + starts`: `"2026-12-26T06:30:00Z"`,
		`starts - day`: `"7032h"`, `day - "2026-03-09"`: `"-24h"`, `day + "1d"`: `"2026-03-09"`, `"2026-01-01" + lasts`: `"2026-01-01T01:30:00"`,
		`"2026-01-01T00:00+01:00" + lasts`: `"2026-01-01T00:30:00Z"`, `never + lasts`: `null`,
		`lasts * 0.1`: `"9m"`, `2 * lasts - "1h"`: `"2h"`, `lasts / 4`: `"22m30s"`, `lasts / "1h"`: `1.5`, `abs(-lasts)`: `"1h30m"`,
		`max(pauses)`: `"10h"`, `min(lasts, "100m", "1d")`: `"1h30m"`, `sum(pauses)`: `"19h2m"`, `max(starts, until, day)`: `"2026-12-26T05:00:00.5Z"`,
		`max(map(effects, .lasts))`: `"48h"`, `max([starts, until])`: `"2026-12-26T05:00:00.5Z"`, `[note, starts][0]`: `"1h"`,
		`odds["稀有"]`: `3`, `odds[5]`: `3`, `levels[-1]`: `3`, `keys(levels)`: `[-1,9,10]`, `values(levels)`: `[3,2,1]`, `sum(effects, .amount)`: `5`,
		`item.next.sell`: `7`, `sum([{item: 2, count: 3}], .item * .count)`: `6`, `spare.sell`: `null`, `(spare ?? item).sell`: `4`, `sum(keys(stock), .sell * stock[#])`: `18`, `last(effects).from.sell`: `4`,
	} {
		if got := evaluateIn(scope, text, sale); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string]string{
		`starts > "soon"`: `"soon" is not a datetime`, `lasts > 5`: `is not a duration`, `starts < lasts`: `a datetime cannot be compared with a duration`,
		`starts + until`: `+ cannot be used so`, `starts * 2`: `* cannot be used so`, `lasts / 0`: `divided by zero`, `lasts * 1e12`: `292 years`,
		`starts - "0001-01-02"`: `292 years`, `"9999-12-31 23:00" + lasts`: `outside the years`, `item.sel`: `did you mean "sell"`, `(spare ?? "tea").sell`: `not a name`,
	} {
		if got := evaluateIn(scope, text, sale); got[0] != '!' || !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestEachKindHasItsOwnTypes(t *testing.T) {
	scope, sale := saleScope(t)
	const text = `kind == "goods" and until == "sold out"`
	assert.Equal(t, evaluateIn(scope, text, Item{Kind: "goods", Fields: map[string]any{"until": "sold out"}}), "true")
	assert.Equal(t, evaluateIn(scope, text, sale), "false")
}

func TestFaultsOfTypedRules(t *testing.T) {
	scope, _ := saleScope(t)
	for text, want := range map[string]string{
		`starts > "2026-02-30"`: "February 2026 has no day 30", `lasts < "1:30"`: "write all three", `rarity == 4`: "has the number 4",
		`"fier" in elements`: `did you mean "fire"`, `all(effects, .type != "hurt")`: "is not a value", `effects[0].amout > 0`: `did you mean "amount"`,
		`item.sel > 0`: `did you mean "sell"`, `item.rarity == "rare"`: "no item that a ref(goods) can lead to", `(item ?? "tea").sell > 0`: "not a name",
		`spare.rarity == "epic"`: "is not a value", `rarity >= 5`: "compare as text",
	} {
		if _, err := (Rules{}).CompileRule(scope.Schema, scope.Schema.Kind("sale"), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	// The first release takes these, since it does not know what a function gives.
	for _, text := range []string{`first(elements) != "none"`, `first(effects).none == nil`, `(true ? size : size) != "none"`, `size < "big"`} {
		_, err := Rules{}.Compile(scope.Schema.Kind("sale"), text)
		assert.OK(t, err)
	}
}

func FuzzTypedExpr(f *testing.F) {
	for _, text := range []string{
		`max(starts, day) - "1h" < until ?? never`, `sum(pauses) / lasts * 2`, `levels[9] in keys(levels), -rarity`, `[item, spare][0].next.keeps`,
		`elements == ["ice"] ? odds[5] : first(effects).from.sell`, `day in "2026-1-1"..starts`,
	} {
		f.Add(text)
	}
	scope, sale := saleScope(f)
	follow := scope.Follow
	scope.Follow = func(ref any, field string) any {
		if ref != "tea" && ref != "jam" {
			panic(fmt.Sprintf("%v is followed, which no field holds", ref))
		}
		return follow(ref, field)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		evaluateIn(scope, text, sale)
		_, _ = scope.CompileSorting(text)
	})
}
