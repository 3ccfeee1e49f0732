package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
)

// everything uses each part of the notation, in its canonical form.
const everything = `{"enums":{"job":["Knight","Mage","1"]},` +
	`"records":{"part":{"$description":"One part","item":"ref required","count":"uint8 1.. = 1"},` +
	`"loot":{"$open":true,"drop":"ref(weapon) = Iron_Sword","more":"list<loot>"}},` +
	`"description":"All items","fields":{"id":"uint32 id","price":"uint32 0..100000 -- What a shop asks","sell":"uint32"},` +
	`"rules":["sell <= price"],` +
	`"kinds":{"weapon":{"description":"Hurts","fields":{"price":"uint32 required 1..","rarity":"enum(common, \"very rare\") = common",` +
	`"recipe":"list<part> ..3","jobs":"map<job, bool>","cost":"map<ref, int64 1..> = {\"Iron_Sword\":1}",` +
	`"stats":{"$required":true,"max_hp":"float32 0.0..1.5","code":"string unique 2..4"},` +
	`"combos":[{"combo":"list<ref>"}],"$$ref":"any = \"5\""},"rules":["price > 1"]},` +
	`"chest":{"open":true,"fields":{"loot":"loot = {}"}},"junk":{}},"missing":["blackstone"]}`

func mustParse(t testing.TB, doc string) *Schema {
	t.Helper()
	s, err := Parse([]byte(doc))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func text(s *Schema) string {
	b, _ := s.MarshalJSON()
	return string(b)
}

// oneField returns a document whose items have the one field x.
func oneField(notation string) string { return `{"fields":{"x":` + value.JSON(notation) + `}}` }

func TestCanonicalFormRoundTrips(t *testing.T) {
	if got := text(mustParse(t, everything)); got != everything {
		t.Errorf("got  %s\nwant %s", got, everything)
	}
}

func TestNotation(t *testing.T) {
	for in, want := range map[string]string{
		"  int  ":                         "int64",
		"uint8 =3 1..9":                   "uint8 1..9 = 3",
		"int -5..-1 unique required":      "int64 required unique -5..-1",
		"uint64 ..18446744073709551615":   "uint64 ..18446744073709551615",
		"float = 1":                       "float64 = 1.0",
		"uint id unique":                  "uint64 id",
		"bool = false":                    "bool = false",
		"string = 007":                    "string = 007",
		`string = "" -- a -- b`:           `string = "" -- a -- b`,
		`string = "--"`:                   `string = "--"`,
		"enum( Simple Melee ,1hSword)":    `enum("Simple Melee", 1hSword)`,
		"enum(1, 2) = 2":                  "enum(1, 2) = 2",
		"list<enum(a, b)> = [A, b]":       `list<enum(a, b)> = ["a","b"]`,
		"list< list<int8 0..9> 2..2 >=[]": "list<list<int8 0..9> 2..2> = []",
		"map<string, bool>":               "map<bool>",
		"map<string 1..3, bool>":          "map<string 1..3, bool>",
		"ref = 501":                       "ref = 501",
		`ref = "501"`:                     `ref = "501"`,
		`ref(a,b) = "[Rental]_Spear"`:     `ref(a, b) = "[Rental]_Spear"`,
		"enum(普通, 稀有)\u00a0= 稀有 -- 品质":    "enum(普通, 稀有) = 稀有 -- 品质",
	} {
		if got := text(mustParse(t, oneField(in))); got != oneField(want) {
			t.Errorf("%s: got %s, want %s", in, got, want)
		}
	}
}

func TestFaults(t *testing.T) {
	cases := map[string]string{
		``:                                      "unexpected EOF",
		`{} {}`:                                 "text follows",
		`[]`:                                    "expected a map",
		"\"\xff\"":                              "not UTF-8",
		strings.Repeat("[", 100):                "nested more than 64",
		`{"kind":{}}`:                           `schema.kind: unknown key "kind"; did you mean "kinds"?`,
		`{"kinds":{"a":{"hp":"int"}}}`:          `a field goes under "fields"`,
		`{"kinds":{"a":{},"a":{}}}`:             "declared twice",
		`{"kinds":{"":{}}}`:                     "can't be empty",
		`{"open":"yes"}`:                        "true or false",
		`{"rules":"a < b"}`:                     "expected a list",
		`{"rules":[{"a ? b":"c"}]}`:             "schema.rules.0: expected text",
		`{"missing":[null]}`:                    "entry is empty",
		`{"enums":{"int":["a"]}}`:               "already a type",
		`{"enums":{"a b":["a"]}}`:               "one word",
		`{"enums":{"e":[]}}`:                    "at least one",
		`{"fields":{"x":["ref"]}}`:              "list<int>",
		`{"fields":{"x":5}}`:                    "expected a type",
		`{"fields":{"$open":true}}`:             "stand beside",
		`{"fields":{"x":{"$opne":1}}}`:          `did you mean "$open"?`,
		`{"fields":{"x":{"y":"int id"}}}`:       "item itself",
		`{"fields":{"x":[{"y":"int unique"}]}}`: "schema.fields.x.0.y: a field in a list",
		`{"fields":{"a":"int id"},"kinds":{"k":{"fields":{"b":"int id"}}}}`: `"a" is already the id`,
		`{"fields":{"x":"ref(wepon)"},"kinds":{"weapon":null}}`:             `did you mean "weapon"?`,
		`{"records":{"r":{"$required":true}}}`:                              "where it is used",
		`{"records":{"r":{"a":"r = {}","b":"r = {}"}}}`:                     "nests more than 64",
		`{"records":{"r":{"a":"int required"}},"fields":{"x":"r = {}"}}`:    "default a: a value is required",
	}
	for notation, want := range map[string]string{
		"": "expected a type at the end", "unit32": `did you mean "uint32"?`, "double": `did you mean "float64"?`,
		"Int": `did you mean "int"?`, "int requird": `did you mean "required"?`, "int optional": "unless marked",
		"list": "as in list<int>", "list<int": `expected ">"`, "map<float, int>": "keys of a map",
		"enum": "lists its values", "enum(a|b)": `expected "," or ")"`, "enum(a, A)": "one value", "enum(a,)": "expected a name",
		"uint8 0..256": "the most is 255", "int 5..1": "is empty", "int 1...5": "not a range", "int ..": "not a range",
		"int 1 .. 5": "a range such as", "int 0..1.5": "whole number", "bool 0..1": "can't have a range",
		"int 1.. ..5": "two ranges", "int = 1 = 2": "two defaults", "int =": "expected a default", "int = null": "no default",
		"int 1..5 = 9": "the most is 5", "enum(common) = comon": `did you mean "common"?`, "string = a b": "quoted if",
		"int required = 1": "never absent", "int unique = 1": "must differ", "string id": "is an integer",
		"list<int> unique": "can't be unique", `any = {"a":`: "not JSON", strings.Repeat("list<", 99): "nested more than",
	} {
		cases[oneField(notation)] = want
	}
	for doc, want := range cases {
		if s, err := Parse([]byte(doc)); s != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", doc, err, want)
		}
	}
}

func TestAllFaultsComeTogetherWithTheirPaths(t *testing.T) {
	_, err := Parse([]byte(`{"fields":{"a":"nit"},"kinds":{"k":{"rule":[],"fields":{"b.c":[{"d":"list"}]}}}}`))
	var pe *ParseError
	if !errors.As(err, &pe) {
		t.Fatalf("got %v", err)
	}
	var got []string
	for _, f := range pe.Problems {
		got = append(got, strings.Join(f.Path, "/")+" "+f.Suggestion)
	}
	if want := []string{"kinds/k/rule rules", "fields/a int", "kinds/k/fields/b.c/0/d "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDefaultsThatMultiplyAreRefused(t *testing.T) {
	doc := `{"records":{"r40":{}`
	for i := range 40 {
		doc += fmt.Sprintf(`,"r%d":{"a":"r%d = {}","b":"r%[2]d = {}"}`, i, i+1)
	}
	if _, err := Parse([]byte(doc + "}}")); err == nil || !strings.Contains(err.Error(), "nested defaults") {
		t.Errorf("got %v", err)
	}
}

func TestKinds(t *testing.T) {
	s := mustParse(t, everything)
	w := s.Kind("weapon")
	if got := w.Type().fieldNames()[:4]; !slices.Equal(got, []string{"id", "price", "sell", "rarity"}) || !w.Field("price").Required {
		t.Errorf("the kind's fields don't lie over the shared ones: %q", got)
	}
	if w.ID != "id" || len(w.Rules) != 2 || !s.HasRules() || !slices.Equal(w.Unique(), []string{"stats.code"}) {
		t.Errorf("weapon is %+v", w)
	}
	for _, c := range []struct {
		doc, kind         string
		governed, allowed bool
	}{
		{`{}`, "a", false, true},
		{`{"fields":{"x":"int"}}`, "a", true, true},
		{`{"kinds":{"k":{}}}`, "", true, true},
		{`{"kinds":{"k":{}}}`, "a", true, false},
		{`{"kinds":{"k":{}},"open":true}`, "a", false, true},
		{`{"kinds":{"k":{}},"open":true,"fields":{"x":"int"}}`, "a", true, true},
	} {
		s := mustParse(t, c.doc)
		if k, err := s.Kind(c.kind), s.CheckKind(c.kind); (k != nil) != c.governed || (err == nil) != c.allowed {
			t.Errorf("%+v: got %v, %v", c, k, err)
		}
	}
	if err := s.CheckKind("Weapon"); err == nil || !strings.Contains(err.Error(), `did you mean "weapon"?`) {
		t.Errorf("got %v", err)
	}
}

func TestNilGovernsNothing(t *testing.T) {
	var s *Schema
	k, in := s.Kind("a"), map[string]any{"x": true}
	out, problems := k.Conform(in, ConformOptions{})
	if k != nil || s.CheckKind("a") != nil || s.HasRules() || s.Missing() != nil || s.MapNames(nil) != nil ||
		s.Kinds() != nil || s.Types() != nil || k.Unique() != nil || k.Field("x") != nil ||
		problems != nil || !reflect.DeepEqual(out, in) || !reflect.DeepEqual(k.MapRefs(in, nil), in) {
		t.Error("a nil schema or kind had an effect")
	}
}

func TestMapNames(t *testing.T) {
	s := mustParse(t, everything)
	want := strings.NewReplacer("Iron_Sword", "IRON_SWORD", "blackstone", "BLACKSTONE").Replace(everything)
	if got := text(s.MapNames(strings.ToUpper)); got != want || text(s) != everything {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everything, "null")
	f.Add(oneField(`list<map<enum(a, "b c"), ref> 1..> = [{"A":"x"}] -- y`), "a b")
	f.Add("any = [1.0]", "")
	f.Fuzz(func(t *testing.T, in, name string) {
		for _, doc := range []string{in, oneField(in)} {
			s, err := Parse([]byte(doc))
			if err != nil {
				continue
			}
			if again := mustParse(t, text(s)); text(again) != text(s) {
				t.Fatalf("%s came back as %s", text(s), text(again))
			}
			s.MapNames(func(string) string { return name })
		}
	})
}
