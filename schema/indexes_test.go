package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
)

// withIndexes returns a document in which the kind "a" has many sorts of field, and the given indexes.
func withIndexes(indexes string) string {
	return `{"unions": {"offer": {"gift": {"count": "int"}}}, "kinds": {"a": {"fields": {
		"item": "ref", "level": "uint8", "speed": "float", "size": "enum(s, m)", "from": "datetime", "lore": "text", "extra": "any", "a.b": "int",
		"damage": {"low": "int"}, "drops": [{"item": "ref"}], "cost": "map<ref, int>", "hits": "flags(foe, friend)", "offer": "offer"
	}, "indexes": ` + indexes + `}}}`
}

// indexesOf lists the indexes that each kind declares.
func indexesOf(s *Schema) string {
	var all []string
	for _, k := range append([]*Kind{s.base}, s.kinds...) {
		for _, m := range ownIndexes(k) {
			all = append(all, fmt.Sprintf("%s.%s %s", k.Name, m.key, m.value))
		}
	}
	return strings.Join(all, "; ")
}

func TestIndexesAreReadAndWrittenBack(t *testing.T) {
	for in, want := range map[string]string{
		`{"level": "sorted"}`:                    "a.level sorted(level)",
		`{"x": " unique ( item,level ) "}`:       "a.x unique(item, level)",
		`{"tags": "group", "from": "sorted"}`:    "a.tags group($tags); a.from sorted(from)",
		`{"drops.item": "group"}`:                "a.drops.item group(drops.item)",
		`{"x": "group(size, cost, offer.type)"}`: "a.x group(size, cost, offer.type)",
		`{"a.b": "unique", "hits": "group"}`:     `a.a.b unique("[\"a.b\"]"); a.hits group(hits)`,
	} {
		s := mustParse(t, withIndexes(in))
		if got, again := indexesOf(s), indexesOf(mustParse(t, text(s))); got != want || again != want || s.NotationVersion() != 2 {
			t.Errorf("%s: got %s, then %s, in version %d", in, got, again, s.NotationVersion())
		}
	}
	if s := mustParse(t, `{"kinds": {"a": {"indexes": {}}}}`); s.NotationVersion() != 1 {
		t.Error("a schema with no index is too new for the first release")
	}
	s := mustParse(t, `{"fields": {"tags": "int"}, "indexes": {"tags": "sorted", "x": "group($tags)"}}`)
	if got := indexesOf(s); got != ".tags sorted(tags); .x group($tags)" || s.NotationVersion() != 2 {
		t.Errorf("beside a field called tags: %s", got)
	}
}

func TestBadIndexesAreExplained(t *testing.T) {
	for doc, want := range map[string]string{
		withIndexes(`["level"]`):                        `kinds.a.indexes: expected a name for each index, as in "level: sorted"`,
		withIndexes(`{"x": ["item", "level"]}`):         "indexes.x: expected the form of an index: use unique, group or sorted",
		withIndexes(`{"level": "sortd"}`):               `did you mean "sorted"`,
		withIndexes(`{"levle": "sorted"}`):              `indexes.levle: unknown field "levle"; did you mean "level"`,
		withIndexes(`{"label": "unique"}`):              "an item's label is not a field, so it cannot be declared as an index: in Go, index it with index.UniqueWithInfo",
		withIndexes(`{"x": "group(level, labels.en)"}`): "label is not a field, so it cannot be declared as an index: in Go, index it with index.GroupWithInfo",
		withIndexes(`{"x": "sorted($name)"}`):           "an item's name is not a field",
		withIndexes(`{"by_both": "unique"}`):            "list its fields, as in unique(a, b)",
		withIndexes(`{"x": "unique(item"}`):             "in quotes if it stands inside { }",
		withIndexes(`{"x": "unique item"}`):             "write it like unique(item)",
		withIndexes(`{"x": "unique(item, item)"}`):      "item is listed twice",
		withIndexes(`{"x": "sorted(level, speed)"}`):    "a sorted index has one field",
		withIndexes(`{"size": "sorted"}`):               "size is enum(s, m), and only numbers",
		withIndexes(`{"speed": "unique"}`):              "too inexact to look up: use sorted",
		withIndexes(`{"tags": "unique"}`):               "many values of $tags, and a unique index takes one: use group",
		withIndexes(`{"x": "sorted(drops.item)"}`):      "many values of drops.item",
		withIndexes(`{"x": "group(hits, cost)"}`):       "both hits and cost",
		withIndexes(`{"x": "group(drops[0].item)"}`):    "leave out [0]",
		withIndexes(`{"damage": "group"}`):              "as in damage.low",
		withIndexes(`{"x": "group(cost.ore)"}`):         "cost is map<ref, int64>, which has no fields",
		withIndexes(`{"x": "group(offer.count)"}`):      "write offer.type",
		withIndexes(`{"lore": "group"}`):                "lore is text, which can't be a key",
		withIndexes(`{"extra": "group"}`):               "extra is any, which can't be a key",
		`{"indexes": {"tags": "group"}}`:                "schema.indexes.tags: an index of all items needs some field",
		`{"fields": {"x": "int"}, "indexes": {"x": "unique"}, "kinds": {"b": {"fields": {"x": "string"}}}}`: "kinds.b.fields.x: the index x of all items holds this kind's items too",
	} {
		if _, err := Parse([]byte(doc)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASelectionKeepsTheIndexesOfItsFields(t *testing.T) {
	s := mustParse(t, `{"fields": {"id": "int"}, "indexes": {"id": "unique"}, "kinds": {
		"sword": {"extends": "goods", "fields": {"damage": {"low": "int", "high": "int"}}, "indexes": {"low": "sorted(damage.low)", "both": "group(damage.high, price)"}},
		"goods": {"fields": {"price": "int"}, "indexes": {"price": "sorted", "tags": "group"}},
		"rock": {}}}`)
	only := func(fields string) *value.Selection {
		selection, err := value.NewSelection(strings.Fields(fields))
		if err != nil {
			t.Fatal(err)
		}
		return selection
	}
	needed := func(string) bool { return true }
	for want, kinds := range map[string]map[string]string{
		".id unique(id); sword.low sorted(damage.low); goods.tags group($tags)":                            {"sword": "id damage.low", "goods": "id"},
		"sword.id unique(id); sword.price sorted(price); sword.tags group($tags)":                          {"sword": "id price", "rock": ""},
		"sword.price sorted(price); sword.both group(damage.high, price); goods.tags group($tags)":         {"sword": "price damage.high", "goods": ""},
		"sword.tags group($tags); goods.id unique(id); goods.price sorted(price); goods.tags group($tags)": {"sword": "", "goods": "id price"},
	} {
		selections := map[string]*value.Selection{}
		for kind, fields := range kinds {
			selections[kind] = only(fields)
		}
		cut, err := s.SelectKinds(selections, func(func(string, map[string]any, bool)) {}, needed)
		if err != nil {
			t.Fatal(err)
		} else if got := indexesOf(cut); got != want {
			t.Errorf("%v:\ngot  %s\nwant %s", kinds, got, want)
		}
	}
	cut, err := s.Select(only("price damage.low"), needed)
	if want := "sword.low sorted(damage.low); goods.price sorted(price); goods.tags group($tags)"; err != nil || indexesOf(cut) != want {
		t.Errorf("got %s, %v", indexesOf(cut), err)
	}
}
