package formula

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

func fieldsOf(t testing.TB, doc string) map[string]any {
	t.Helper()
	v, err := value.ParseJSON([]byte(doc))
	if err != nil {
		t.Fatal(err)
	}
	return v.(map[string]any)
}

func sword(t testing.TB) Item {
	return Item{
		Name: "Iron_Sword", Kind: "weapon", Tags: []string{"melee"}, Labels: map[string]string{"ja": "鉄の剣"},
		Fields: fieldsOf(t, `{"price":120,"weight":1.5,"big":18446744073709551615,"name":"own","max stack":3,"count":2,
			"gone":null,"stats":{"str":2,"dex":1},"recipe":[{"item":"bar","n":3},{"item":"wood"}],"价格":7}`),
	}
}

// evaluate returns the JSON of an expression's value, or "!" and its error.
func evaluate(text string, item Item) string {
	e, err := Scope{Fields: slices.Collect(maps.Keys(item.Fields))}.Compile(text)
	if err != nil {
		return "!" + err.Error()
	}
	v, err := e.Eval(item)
	if err != nil {
		return "!" + err.Error()
	}
	return value.JSON(v)
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		`price * 2 + 1`: `241`, `price / 16`: `7.5`, `price % 7`: `1`, `-weight`: `-1.5`, `2 ** 62`: `4611686018427387904`,
		`2 ** -1`: `0.5`, `010 + 0x10 + 1_000`: `1026`, `-9223372036854775808`: `-9223372036854775808`,
		`big - 1`: `18446744073709551614`, `big > -1`: `true`, `big == 18446744073709551615`: `true`,
		`9007199254740993 > 9007199254740992.0`: `true`, `price == 120.0`: `true`, `"鉄" + string(价格 + 3000000000)`: `"鉄3000000007"`,
		`round(price * 1.1)`: `132`, `floor(-weight)`: `-2`, `ceil(weight)`: `2`, `int("12")`: `12`, `float(price)`: `120.0`,
		`abs(-3)`: `3`, `min(price, 5, 7)`: `5`, `max(values(stats))`: `2`, `1 < price < 100`: `false`,
		`name`: `"Iron_Sword"`, `fields.name`: `"own"`, `fields["max stack"] + count`: `5`, `parent == ""`: `true`,
		`len(labels.ja)`: `3`, `labels.en == nil`: `true`, `"melee" in tags`: `true`, `tags contains "melee"`: `true`,
		`kind not in ["armor"]`: `true`, `price in 100..120`: `true`, `"str" in stats`: `true`,
		`lower(name) startsWith "iron" and name endsWith "d"`: `true`, `name matches "^I.*d$"`: `true`,
		`name | replace("_", " ") | upper()`: `"IRON SWORD"`, `join(keys(stats), "+")`: `"dex+str"`,
		`trimSuffix(trimPrefix(trim(" abc "), "a"), "c")`: `"b"`, `last(split(name, "_"))`: `"Sword"`,
		`recipe[-1].item`: `"wood"`, `recipe[2].item`: `null`, `first(recipe).n`: `3`, `sum(recipe, .n)`: `3`,
		`map(recipe, {{id: .item, at: #index}})`: `[{"at":0,"id":"bar"},{"at":1,"id":"wood"}]`,
		`filter([1, 2, 3], # > 1)`:               `[2,3]`, `count(recipe, .n > 1)`: `1`, `all(recipe, .n > 1)`: `false`,
		`map([1, 2], sum([10], #) + #)`: `[11,12]`, `stats == {str: 2.0, dex: 1}`: `true`, `price > 1 ? "a" : "b"`: `"a"`,
		`gone + 1`: `null`, `gone > 1`: `false`, `gone != 1`: `true`, `not gone`: `true`, `gone ?? 4`: `4`, `gone.x.y`: `null`,
		`gone > 1 or price > 1`: `true`, `gone == null`: `true`, `len(gone)`: `0`, `none(gone, # > 1)`: `true`, `1 in gone..2`: `false`,
	} {
		if got := evaluate(text, sword(t)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	const ten = "[1,2,3,4,5,6,7,8,9,0]"
	for text, want := range map[string]string{
		``: "is empty", `price >`: "ends too early", `price = 1`: `at character 7: "=" does not compare`,
		`prize > 1`: `did you mean "price"?`, `fields.prize`: `did you mean "price"?`, `tag`: `did you mean "tags"?`,
		`kind == weapon`: "put it in quotes", `rond(1)`: `did you mean "round"?`, `now()`: "unknown function",
		`abs(1, 2)`: "takes 1, not 2", `len()`: "takes 1, not 0", `let x = 1; x`: "not supported", `1..9`: `follow "in"`,
		`name matches "("`: "missing closing", `name matches name`: "in quotes", `18446744073709551616`: "does not fit",
		`big + 1`: "overflows", `big * big`: "overflows", `-big`: "overflows", `sum([big, 1])`: "overflows",
		`2 ** 64`: "overflows", `3 ** big`: "overflows", `round(1e30)`: "overflows", `-9223372036854775808 - 1`: "overflows",
		`1 / 0`: "divides by zero", `1 % 0`: "divides by zero", `1e308 * 10`: "no finite result",
		`name + 1`: "must be numbers", `name > 1`: "can't compare", `price and true`: "true or false", `price.x`: "can't look up",
		`int("x")`: `not the text "x"`, `{a: 1, a: 2}`: "differ", `all(price, #)`: "expected a list",
		strings.Repeat("all("+ten+",", 12) + "true" + strings.Repeat(")", 12):    "steps",
		"[1]" + strings.Repeat("|map([#,#])", 60):                                "steps",
		`["ab"]` + strings.Repeat("|map(#+#)", 60):                               "steps",
		`"aa"` + strings.Repeat(`|replace("a","aaaaaaaaaaaaaaaaaaaaaaaaa")`, 20): "steps",
		strings.Repeat("(1<", 40) + "1" + strings.Repeat("<1)", 40):              "parts",
	} {
		if got := evaluate(text, sword(t)); got[0] != '!' || !strings.Contains(got, want) {
			t.Errorf("%.60s: got %.200s, want an error with %s", text, got, want)
		}
	}
}

func TestMatchNeedsACondition(t *testing.T) {
	for text, wantErr := range map[string]bool{"price": true, "gone": false} {
		e, err := Scope{Fields: []string{"price", "gone"}}.Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		if ok, err := e.Match(sword(t)); ok || (err != nil) != wantErr {
			t.Errorf("%s: got %t, %v", text, ok, err)
		}
	}
}

func TestRules(t *testing.T) {
	s, err := schema.Parse([]byte(`{"fields": {
		"price": "int", "sell": "int", "name": "string", "rarity": "enum(common, rare)", "jobs": "map<enum(Mage), bool>",
		"stats": {"str": "int"}, "extra": {"$open": true}, "recipe": [{"count": "int"}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	// The result is "ok", or the detail of a broken rule, or "!" and an error.
	for _, c := range [][3]string{
		{`sell <= price`, `{"sell":90,"price":50}`, `sell is 90, price is 50`},
		{`sell <= price`, `{"sell":50,"price":50}`, `ok`},
		{`sell <= price`, `{"sell":90}`, `ok`},
		{`sell <= price`, `{"sell":90,"price":null}`, `ok`},
		{`not (sell * 2 > price)`, `{"price":1}`, `ok`},
		{`rarity == "rare"`, `{}`, `ok`},
		{`rarity != "rare" or price > 100`, `{"rarity":"rare"}`, `ok`},
		{`rarity != "rare" or price != nil`, `{"rarity":"rare"}`, `rarity is "rare", price is absent`},
		{`sell > 0 and price > 0`, `{"price":0}`, `sell is absent, price is 0`},
		{`stats.str in 1..9`, `{"stats":{"str":10}}`, `stats.str is 10`},
		{`len(recipe) > 0`, `{}`, `ok`},
		{`any(recipe, .count > 0)`, `{"recipe":[{},{"count":0}]}`, `ok`},
		{`all(recipe, .count > 0)`, `{"recipe":[{},{"count":0}]}`, `recipe is [{},{"count":0}]`},
		{`name != "" and extra.x > 1`, `{"name":""}`, `name is "", extra.x is absent`},
		{`price * 4 > 0`, `{"price":9223372036854775807}`, `!9223372036854775807 * 4 overflows: the result does not fit 64 bits`},
		{`price`, `{"price":1}`, `!expected true or false, not 1: compare it with something`},
		{`sel <= price`, `{}`, `!unknown field "sel"; did you mean "sell"?`},
		{`stats.srt > 0`, `{}`, `!unknown field "stats.srt"; did you mean "str"?`},
		{`all(recipe, .cont > 0)`, `{}`, `!unknown field "cont"; did you mean "count"?`},
		{`recipe.count > 0`, `{}`, `!a value of type list<record> has no field "count"`},
		{`rarity in ["Rare"]`, `{}`, `!"Rare" is not a value of enum(common, rare); did you mean "rare"?`},
		{`jobs.Maeg`, `{}`, `!"Maeg" is not a value of enum(Mage); did you mean "Mage"?`},
	} {
		var ok bool
		var got string
		check, err := Rules{}.Compile(s.Kind(""), c[0])
		if err == nil {
			ok, got, err = check(fieldsOf(t, c[1]))
		}
		if err != nil {
			got = "!" + err.Error()
		} else if ok {
			got = "ok"
		}
		if got != c[2] {
			t.Errorf("%s on %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func FuzzExpr(f *testing.F) {
	f.Add(`price in 1..big and all(recipe, .n ** 2 > -weight) ? max(values(stats)) : {a: name + "x"}`)
	f.Add(`tags | map(len(#) % 0x2) | sum()`)
	item := sword(f)
	f.Fuzz(func(t *testing.T, text string) {
		got := evaluate(text, item)
		if again := evaluate(text, item); again != got {
			t.Fatalf("%s gave %s, then %s", text, got, again)
		}
	})
}

func TestAnExpressionMayHave20000Parts(t *testing.T) {
	// The parts are len, the list and its elements.
	list := func(parts int) string { return "len([" + strings.Repeat("1,", parts-2) + "])" }
	for text, want := range map[string]string{
		list(20_000): "19998", list(20_001): "!the expression has more than 20000 parts",
		"1" + strings.Repeat("+1", 9_999): "10000",
	} {
		if got := evaluate(text, sword(t)); got != want {
			t.Errorf("%.20s of %d bytes: got %.200s, want %s", text, len(text), got, want)
		}
	}
}
