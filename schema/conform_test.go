package schema

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
)

func fieldsOf(t testing.TB, doc string) map[string]any {
	t.Helper()
	v, err := value.ParseJSON([]byte(doc))
	if err != nil {
		t.Fatal(err)
	}
	return v.(map[string]any)
}

func TestConformValue(t *testing.T) {
	// A want that starts with "!" is a part of the one problem expected.
	for _, c := range [][3]string{
		{"int8", "-128", "-128"}, {"int8", "-129", "!the least is -128"}, {"int8", "128", "!the most is 127"},
		{"uint8", "255.0", "255"}, {"uint8", "-1", "!the least is 0"}, {"int", "110.5", "!whole number"},
		{"int", "9223372036854775808", "!the most is 9223372036854775807"}, {"int", "-9223372036854775808", "-9223372036854775808"},
		{"uint64", "18446744073709551615", "18446744073709551615"}, {"uint64", "-1", "!too small"},
		{"uint64 9223372036854775809..", "9223372036854775808", "!too small"}, {"uint64 9223372036854775809..", "5", "!too small"},
		{"int", "9007199254740993.0", "!lost digits"}, {"int", `"5"`, `!not the text "5"`}, {"int 1..5", "0", `!did you mean "1"?`},
		{"float", "2", "2.0"}, {"float", "9007199254740993", "!more digits"}, {"float", "9223372036854775807", "!more digits"},
		{"float", "18446744073709551615", "!more digits"}, {"float32", "1e39", "!too large"}, {"float32", "0.1", "0.1"},
		{"float 0..1", "1.5", "!the most is 1.0"}, {"float", "true", "!expected a number"},
		{"bool", `"ture"`, `!did you mean "true"?`}, {"bool", "1", "!true or false"},
		{"string", "5", "!in quotes"}, {"string ..2", `"鉄剣"`, `"鉄剣"`}, {"string 1..", `""`, "!too few characters"},
		{"enum(ShadowGear, Épée)", `"Shadowgear"`, `"ShadowGear"`}, {"enum(Épée)", `"ÉPÉE"`, `"Épée"`},
		{"enum(1, 2)", "2", `"2"`}, {"enum(a)", "[]", "!not a list"},
		{"ref", "501.0", "501"}, {"ref", "true", "!name or numeric id"},
		{"list<int>", "1", "!expected a list"}, {"list<int>", "[1,null]", "!x[1]: expected a whole number"},
		{"list<any> ..1", "[1,null]", "!too many entries"}, {"map<int>", "[]", "!expected a map"},
		{"map<float>", `{"a":1,"b":null}`, `{"a":1.0,"b":null}`}, {"map<int>", `{"a.b":""}`, `!x["a.b"]: expected`},
		{"map<enum(Mage), bool>", `{"mage":true}`, `{"Mage":true}`}, {"map<enum(Mage), bool>", `{"Mage":true,"mage":true}`, "!twice"},
		{"int = 3", "null", "null"}, {"int required", "null", "!required"}, {"any", `{"a":[1.0]}`, `{"a":[1.0]}`},
	} {
		doc := `{"x":` + c[1] + `}`
		in := fieldsOf(t, doc)
		out, problems := mustParse(t, oneField(c[0])).Kind("").Conform(in, ConformOptions{})
		if want, bad := strings.CutPrefix(c[2], "!"); bad {
			if len(problems) != 1 || !strings.Contains(problems[0].String(), want) {
				t.Errorf("%q: got %q", c, problems)
			}
		} else if got := value.JSON(out["x"]); got != want || problems != nil {
			t.Errorf("%q: got %s, %q", c, got, problems)
		}
		if !reflect.DeepEqual(in, fieldsOf(t, doc)) {
			t.Errorf("%q: the input was changed", c)
		}
	}
}

func TestConformItem(t *testing.T) {
	s := mustParse(t, everything)
	resolve := func(v any, kinds []string) (any, string, string) {
		if v == "gone" {
			return nil, "no such item", "bone"
		}
		return fmt.Sprint(v, kinds), "", ""
	}
	for _, c := range []struct {
		kind    string
		partial bool
		in      string
		want    string
	}{
		{"weapon", false, `{"price":2,"stats":{},"recipe":[{"item":7}]}`,
			`{"$ref":"5","cost":{"Iron_Sword[]":1},"price":2,"rarity":"common","recipe":[{"count":1,"item":"7 []"}],"stats":{}}`},
		{"weapon", true, `{"recipe":[{}]}`, `{"recipe":[{}]}`},
		{"chest", false, `{"extra":1}`, `{"extra":1,"loot":{"drop":"Iron_Sword[weapon]"}}`},
		{"weapon", false, `{"price":2,"recipe":[{"item":"a"},{"item":"gone","Count":1}]}`,
			`[recipe[1].item: no such item; did you mean "bone"? ` +
				`recipe[1].Count: the schema has no such field; did you mean "count"? stats: a value is required]`},
		{"", true, `{"damage":1}`, `{"damage":1}`},
		{"", false, `{"damage":1}`, `[damage: the schema has no such field for an item with no kind: give it the kind weapon, chest or junk]`},
	} {
		out, problems := s.Kind(c.kind).Conform(fieldsOf(t, c.in), ConformOptions{Partial: c.partial, Resolve: resolve})
		got := value.JSON(out)
		if problems != nil {
			got = fmt.Sprint(problems)
		}
		if got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.in, got, c.want)
		}
	}
}

func TestMapRefs(t *testing.T) {
	s := mustParse(t, everything)
	upper := func(v any) any { return strings.ToUpper(fmt.Sprint(v)) }
	for _, c := range [][3]string{
		{"weapon", `{"combos":[{"combo":["a",5,null]}],"cost":{"b":1},"rarity":"c"}`, `{"combos":[{"combo":["A","5",null]}],"cost":{"B":1},"rarity":"c"}`},
		{"weapon", `{"cost":{"B":1,"b":2}}`, `{"cost":{"B":1,"b":2}}`},
		{"weapon", `{"combos":"a","recipe":[1,{"item":["b"]}]}`, `{"combos":"a","recipe":[1,{"item":["b"]}]}`},
		{"chest", `{"loot":{"more":[{"drop":"a","x":"b"}]}}`, `{"loot":{"more":[{"drop":"A","x":"b"}]}}`},
	} {
		in := fieldsOf(t, c[1])
		if got := value.JSON(s.Kind(c[0]).MapRefs(in, upper)); got != c[2] || value.JSON(in) != c[1] {
			t.Errorf("%s: got %s, and the input is %s", c[1], got, value.JSON(in))
		}
	}
}

func FuzzConform(f *testing.F) {
	f.Add(`{"price":2.0,"stats":{"max_hp":1},"jobs":{"mage":true},"recipe":[{"item":"a"}]}`)
	k := mustParse(f, everything).Kind("weapon")
	f.Fuzz(func(t *testing.T, doc string) {
		v, _ := value.ParseJSON([]byte(doc))
		in, _ := v.(map[string]any)
		k.MapRefs(in, func(v any) any { return v })
		once, problems := k.Conform(in, ConformOptions{})
		if twice, later := k.Conform(once, ConformOptions{}); problems == nil && (later != nil || !reflect.DeepEqual(once, twice)) {
			t.Fatalf("conforming %v again gave %v, %v", once, twice, later)
		}
	})
}
