package schema

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/itemreg/itemreg/internal/value"
)

const namedTypes = `
	"time_zone": "Europe/Berlin",
	"enums": {"rarity": {"common": 1, "rare": {"value": 5, "also": ["稀有"]}, "epic": null}, "element": {"fire": 1, "ice": 2, "air": 8}},
	"records": {"stack": {"item": "ref required", "count": "uint8 = 1"}},
	"unions": {"effect": {
		"heal": {"$also": ["治疗"], "amount": "uint16 required"},
		"buff": {"stat": "string required", "amount": "float", "lasts": "duration = 90s", "then": "effect"},
		"give": "stack", "nothing": null}}`

func withField(notation string) string {
	return fmt.Sprintf(`{%s, "fields": {"x": %s}}`, namedTypes, value.JSON(notation))
}

func TestValuesOfTheNewerTypes(t *testing.T) {
	// A want that starts with "!" is a part of the one problem expected.
	for _, c := range [][3]string{
		{"datetime", `"2026-12-26"`, `"2026-12-25T23:00:00Z"`}, {"datetime", `"2026/7/1 6:30 pm"`, `"2026-07-01T16:30:00Z"`},
		{"datetime", `"2026-12-26T08:00:00.50+08:00"`, `"2026-12-26T00:00:00.5Z"`}, {"datetime", `"20261226T080000Z"`, `"2026-12-26T08:00:00Z"`},
		{"datetime", `"2026年1月2日 12:00 AM UTC"`, `"2026-01-02T00:00:00Z"`}, {"datetime", `"9999-12-31T23:59:59Z"`, `"9999-12-31T23:59:59Z"`},
		{"datetime", `"2026-03-29 02:30"`, "!Europe/Berlin skip"}, {"datetime", `"2026-10-25 02:30"`, "!add +02:00 or +01:00"},
		{"datetime", `"2026-03-29 03:00"`, `"2026-03-29T01:00:00Z"`}, {"datetime", `"2026-01-01 24:00"`, "!no such time"},
		{"datetime", `"9999-12-31T23:59:59-01:00"`, "!outside the years"}, {"datetime", "1767225600", "!year first"},
		{"date", `"2024.2.29"`, `"2024-02-29"`}, {"date", `"2026-02-29"`, "!February 2026 has no day 29"}, {"date", `"2026-13-01"`, "!no month 13"},
		{"date", "20261226", `"2026-12-26"`}, {"date", `"2026-12-26T00:00:00"`, `"2026-12-26"`}, {"date", `"2026-12-26 10:00"`, "!time of day"},
		{"date", `"01/02/2026"`, "!year first"}, {"date", "[]", "!a list is not a date"},
		{"duration", `"90s"`, `"1m30s"`}, {"duration", `"2d"`, `"48h"`}, {"duration", `"1:30:00"`, `"1h30m"`}, {"duration", `"-1.5 min"`, `"-1m30s"`},
		{"duration", `"4ms5us6ns"`, `"0.004005006s"`}, {"duration", `"P1DT10S"`, `"24h10s"`}, {"duration", "0", `"0s"`}, {"duration", "90", "!units"},
		{"duration", `"1:30"`, "!write all three"}, {"duration", `"200000d"`, "!292 years"}, {"duration", `"1M"`, "!units"}, {"duration", `""`, "!units"},
		{"asset(art, .png)", `"ui\\a.png"`, `"ui/a.png"`}, {"asset(art)", `"../a.png"`, "!below the folder art"}, {"asset(art)", `"C:/a.png"`, "!below"},
		{"flags(a, b)", `["B","a"]`, `["a","b"]`}, {"flags(a, b)", `["a","A"]`, "!a is given twice"}, {"flags(a, b)", `"b"`, `["b"]`},
		{"flags(a, b)", "3", "!expected a list"}, {"flags<element>", "9", `["fire","air"]`}, {"flags<element>", "4", "!expected fire, ice or air"},
		{"text", `"Hot"`, `{"en":"Hot"}`}, {"text", `{"de":1}`, "!x.de: expected text"},
		{"text", `{"notes":""}`, `!x.notes: a text has a value for each language`}, {"text", `{"pt-BR":"","pt_br":""}`, "!one language"},
		{"datetime", `"2026-01-01 10:00 PST"`, "!offset such as -08:00"},
		{"rarity", `"稀有"`, `"rare"`}, {"rarity", "6", `"epic"`}, {"rarity", "2", "!expected common, rare or epic"},
		{"map<int8, bool>", `{"-07":true}`, `{"-7":true}`}, {"map<uint8, bool>", `{"256":true}`, "!the most is 255"},
		{"map<int, bool>", `{"1":true,"01":true}`, "!twice"}, {"map<int, bool>", `{"a":true}`, "!whole number"},
		{"effect", `{"type":"治疗","amount":5.0,"stat":null}`, `{"amount":5,"type":"heal"}`}, {"effect", `{"type":"nothing"}`, `{"type":"nothing"}`},
		{"effect", `{"type":"buff","stat":"a","amount":5}`, `{"amount":5.0,"lasts":"1m30s","stat":"a","type":"buff"}`},
		{"effect", `{"type":"give","item":"a"}`, `{"count":1,"item":"a","type":"give"}`},
		{"effect", `{"amount":5}`, "!x.type: a value is required"}, {"effect", `{"type":"heel"}`, `!x.type: expected heal`},
		{"effect", `{"type":"heal"}`, "!x.amount: a value is required"}, {"effect", `{"type":"heal","amount":1,"stat":"a"}`, "!x.stat: heal has no such field, which belongs to buff"},
		{"effect", `{"type":"buff","stat":"a","then":{"type":"heal","amount":1,"b":1}}`, "!x.then.b: the schema has no such field"},
	} {
		k := mustParse(t, withField(c[0])).Kind("")
		out, problems := k.Conform(fieldsOf(t, `{"x":`+c[1]+`}`), ConformOptions{})
		if want, bad := strings.CutPrefix(c[2], "!"); bad {
			if len(problems) != 1 || !strings.Contains(problems[0].String(), want) {
				t.Errorf("%q: got %q", c, problems)
			}
		} else if again, _ := k.Conform(out, ConformOptions{}); value.JSON(out["x"]) != want || value.JSON(again["x"]) != want || problems != nil {
			t.Errorf("%q: got %s, then %s, %q", c, value.JSON(out), value.JSON(again), problems)
		}
	}
}

func TestEachLengthHasOneSpellingThatGoReads(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 16))
	for range 2000 {
		d := time.Duration(rng.Int64N(2e6)-1e6) * []time.Duration{1, time.Millisecond, time.Second, time.Hour}[rng.IntN(4)]
		text := value.FormatDuration(d)
		ours, err1 := value.ParseDuration(text)
		gos, err2 := time.ParseDuration(text)
		if ours != d || gos != d || cmp.Or(err1, err2) != nil {
			t.Fatalf("%v is spelt %s, which gives %v and %v: %v", d, text, ours, gos, cmp.Or(err1, err2))
		}
	}
}

func TestWalksGoByAUnionsCase(t *testing.T) {
	s := mustParse(t, `{"unions": {"u": {"a": {"v": "ref"}, "b": {"v": "asset(art, .png, .jpg)"}}}, "fields": {"x": "list<u>"}}`)
	fields := fieldsOf(t, `{"x":[{"type":"a","v":"one"},{"type":"b","v":"two"}]}`)
	var found []string
	s.Kind("").Type().WalkRefs(fields, func(r Occurrence) any { found = append(found, r.Path()); return r.Value })
	s.Kind("").Type().WalkAssets(fields, func(r Occurrence) { found = append(found, r.Type.AssetFiles(r.Value.(string))...) })
	if !slices.Equal(found, []string{"x[0].v", "two.png", "two.jpg"}) {
		t.Error(found)
	}
}

func TestAKindThatExtendsAnother(t *testing.T) {
	s := mustParse(t, `{"fields": {"id": "int id"}, "kinds": {
		"tonic": {"extends": "potion"},
		"potion": {"extends": "goods", "fields": {"price": "int = 5", "heals": "int"}, "rules": ["heals > 0"]},
		"goods": {"fields": {"price": "int", "shop": "ref(potion)"}, "rules": ["price > 0"], "unique": ["shop", "price"]}}}`)
	k := s.Kind("tonic")
	got := fmt.Sprint(k.Type().fieldNames(), k.Field("price").Default, k.Rules, k.UniqueSets(), k.Field("shop").Type.Kinds, k.Field("shop").Type)
	if got != "[id price shop heals] 5 [price > 0 heals > 0] [[shop price]] [potion tonic] ref(potion)" {
		t.Error(got)
	}
}

func TestOnlyNewerNotationRaisesTheVersion(t *testing.T) {
	for doc, want := range map[string]int{
		`{"time_zone": "Asia/Tokyo", "enums": {"date": ["a"], "e": {"a": null}}, "fields": {"x": "date"}, "kinds": {"k": {"saved": true}}}`: 1,

		withField("datetime = 2026-01-01"): 2, oneField("date"): 2, oneField("list<duration>"): 2, oneField(`asset("my art", .png)`): 2,
		oneField("flags(a) ..1 = [a]"): 2, oneField("text"): 2, oneField("map<int, int>"): 2, oneField(`int = (f(")") / 2) -- half`): 2,
		`{"enums": {"e": {"a": {"also": "b"}}}}`: 2, `{"unions": {"u": {"$tag": "is", "a": {"$value": 4}}}}`: 2,
		`{"kinds": {"a": {}, "b": {"extends": "a"}}}`: 2, `{"kinds": {"a": {"single": true}}}`: 2, `{"kinds": {"a": {"ordered": true}}}`: 2,
		`{"kinds": {"a": {"saved": false}}}`: 2, `{"kinds": {"a": {"fields": {"x": {"y": "int"}}, "unique": [["x.y"]]}}}`: 2,
	} {
		s := mustParse(t, doc)
		text, _ := s.MarshalJSON()
		again := mustParse(t, string(text))
		if second, _ := again.MarshalJSON(); s.NotationVersion() != want || again.NotationVersion() != want || string(second) != string(text) || want == 1 && strings.Contains(string(text), "Tokyo") {
			t.Errorf("%s has version %d, and is written as\n%s and then\n%s", doc, s.NotationVersion(), text, second)
		}
	}
}

func TestFaultsInNewerNotation(t *testing.T) {
	for doc, want := range map[string]string{
		oneField("date 1..2"): "can't have a range", oneField("asset"): "names its folder", oneField("asset(art, png)"): "not an extension",
		withField("flags<rarity>"): "rare is 5", withField("flags<stack>"): "name of an enum", oneField("int = (1"): "in parentheses",
		oneField("int id = (1)"): "can't be computed", oneField("map<date, int>"): "keys of a map", oneField("date = 2026-02-30"): "no day 30",
		`{"records": {"r": {"x": "int = (1)"}}}`: "only a field of the item itself", `{"enums": {"e": {"a": 1, "b": 1}}}`: "1 stands for both a and b",
		`{"enums": {"e": {"a": {"also": ["B"]}, "b": 1}}}`: "one value", `{"enums": {"e": {"a": "x"}}}`: "whole number",
		`{"unions": {"u": {}}}`: "at least one case", `{"unions": {"u": {"a": {"type": "int"}}}}`: "union's tag", `{"unions": {"u": {"a": "u"}}}`: "name of a record",
		`{"kinds": {"a": {"extends": "b"}, "b": {"extends": "a"}}}`: "circle", `{"kinds": {"a": {"extends": "c"}}}`: `unknown kind "c"`,
		`{"kinds": {"a": {"unique": [["x"]]}}}`: `unknown field "x"`, `{"kinds": {"a": {"fields": {"x": "list<int>"}, "unique": [["x"]]}}}`: "can't be unique",
	} {
		if _, err := Parse([]byte(doc)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", doc, err, want)
		}
	}
}
