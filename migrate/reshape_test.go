package migrate_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/migrate"
)

func armoury(t *testing.T) *itemreg.Registry {
	var defs []itemreg.Definition
	err := json.Unmarshal([]byte(`[
		{"name": "base", "template": true, "kind": "weapon", "tags": ["old"], "fields": {"price": 10, "hits": [1, 2]}},
		{"name": "dirk", "parent": "base"},
		{"name": "sabre", "parent": "base", "fields": {"price": 25, "stats": {"atk": 3}}},
		{"name": "apple", "tags": ["old", "food"], "fields": {"price": 1}}]`), &defs)
	if err != nil {
		t.Fatal(err)
	}
	return must(itemreg.New(defs...))
}

// said shows what base, dirk, sabre and apple themselves say at a path, or as tags.
func said(s *itemreg.Snapshot, path string) string {
	var parts []string
	for _, name := range []string{"base", "dirk", "sabre", "apple"} {
		it, ok := s.Lookup(name)
		if !ok {
			it, _ = s.Template(name)
		}
		text := "-"
		if v, ok := must(value.ParsePath(path)).Get(it.Definition().Fields); ok {
			text = value.JSON(v)
		} else if tags := it.Definition().Tags; path == "tags" && len(tags) > 0 {
			text = strings.Join(tags, ",")
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

func TestFieldSteps(t *testing.T) {
	for _, c := range [][3]string{
		{`{set: sell, expr: price * 2, where: 'kind == "weapon"'}`, "sell", "- 20 50 -"},
		{`{set: price, to: 10}`, "price", "10 - 10 10"},
		{`{set: rank, to: 1, where: template, templates: true}`, "rank", "1 - - -"},
		{`{set: "hits[1]", to: 5, where: 'name == "dirk"'}`, "hits", "[1,2] [1,5] - -"},
		{`{set: power, expr: stats.atk + 1}`, "power", "- - 4 -"},
		{`{set: note, to: null, where: price < 5}`, "note", "- - - null"},
		{`{unset: price, where: price > 20}`, "price", "10 - - 1"},
		{`{move: price, to: price.gold}`, "price", `{"gold":10} - {"gold":25} {"gold":1}`},
		{`{move: stats.atk, to: attack}`, "stats", "- - - -"},
		{`{convert: price, expr: price * 100}`, "price", "1000 - 2500 100"},
		{`{convert: price, to: string}`, "price", `"10" - "25" "1"`},
		{`{convert: price, to: string}, {convert: price, to: float}`, "price", "10.0 - 25.0 1.0"},
		{`{convert: price, to: float}, {convert: price, to: int}, {convert: price, to: list}`, "price", "[10] - [25] [1]"},
		{`{convert: price, to: bool, where: price == 1}`, "price", "10 - 25 true"},
		{`{add_tag: [old, cheap], where: price <= 10}`, "tags", "old cheap - old,food,cheap"},
		{`{remove_tag: old}`, "tags", "- - - food"},
		{`{rename: apple, to: pear}, {free: apple}, {set: price, to: 2, where: 'name == "pear"'}, {rename: pear, to: apple}`, "price", "10 - 25 2"},
		{`{schema: {fields: {cost: int required, hits: any, stats: any}}}, {move: price, to: cost}`, "cost", "10 - 25 1"},
	} {
		r := armoury(t)
		if _, err := migrate.Up(r, files(c[0])); err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if got := said(r.Snapshot(), c[1]); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[2])
		}
	}
}

func TestFieldStepsLoseNothing(t *testing.T) {
	for steps, want := range map[string]string{
		`{convert: price, expr: price / 2}, {convert: price, to: int}`:    `item "apple": cannot convert price, which is`,
		`{set: price, to: 9007199254740993}, {convert: price, to: float}`: "without loss",
		`{convert: price, to: bool}`:                                      "without loss",
		`{convert: price, expr: stats.atk}`:                               "without loss",
		`{move: price, to: stats}`:                                        `item "sabre": stats is`,
		`{unset: pirce}`:                                                  `"price"`,
		`{set: price, to: 1, where: pirce > 1}`:                           "where: ",
		`{set: price, expr: price * 9223372036854775807}`:                 `item "dirk"`,
		`{schema: {fields: {price: string}}}`:                             "price",
		`{rename: base, to: root}`:                                        "is a template",
	} {
		r := armoury(t)
		before := r.Snapshot()
		_, err := migrate.Up(r, files(steps))
		if wantError(t, err, "1.yaml", want); r.Snapshot() != before {
			t.Errorf("%s changed the registry", steps)
		}
	}
}

func loadText(text string) ([]migrate.Migration, error) {
	return migrate.LoadFS(fstest.MapFS{"1.yaml": {Data: []byte(text)}}, ".")
}

var faultyFiles = map[string]string{
	"":                                             `write "steps: []"`,
	"step: []":                                     `1.yaml:1: unknown key "step"`,
	"steps:\n  rename: a\n  to: b":                 "1.yaml:1: steps must be a list",
	"steps:\n- renmae: a\n  to: b":                 `"rename"`,
	"steps:\n- rename: a":                          "1.yaml:2: rename needs one more key",
	"steps:\n- rename: a\n  into: b":               `1.yaml:3: rename takes to, not "into"`,
	"steps:\n- retire: a\n  free: b":               "1.yaml:3: retire and free are in one step",
	"steps:\n- retire: a\n  replacement:":          "1.yaml:3: replacement needs text",
	"steps:\n- unset: a\n  where:":                 "1.yaml:3: where needs text",
	"steps:\n- rename: a\n  to: \"b\\u200b\"":      "U+200B",
	"steps:\n- convert: a\n  to: integer":          `1.yaml:3: cannot convert to "integer"`,
	"steps:\n- schema:":                            "schema is empty",
	"steps:\n- schema:\n    fields:\n      a: nit": "1.yaml:4: ",
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range faultyFiles {
		_, err := loadText(text)
		wantError(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	for text := range faultyFiles {
		f.Add(text)
	}
	f.Add("steps: [{rename: dirk, to: b}, {move: 'hits[0]', to: a.b}, {set: c, expr: price}, {convert: c, to: int}]")
	f.Fuzz(func(t *testing.T, text string) {
		list, err := loadText(text)
		if err != nil {
			return
		}
		r := armoury(t)
		if _, err := migrate.Up(r, list); (err == nil) != (r.Snapshot().DataVersion() == 1) {
			t.Fatalf("error %v at version %d", err, r.Snapshot().DataVersion())
		}
	})
}
