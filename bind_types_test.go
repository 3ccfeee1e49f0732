package itemreg_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
)

type elements uint8

func (elements) FlagNames() []string {
	return []string{0: "fire", 1: "ice", 3: "air", 8: "too high"}
}

type heal struct{ Amount uint16 }

type buff struct {
	Lasts time.Duration
	Then  *effect
	Area  struct{ Radius int } `itemreg:"amount"`
}

type effect struct {
	Type    string    `itemreg:",tag=type"`
	Heal    *heal     `itemreg:",case=heal"`
	Buff    *buff     `itemreg:",case=buff"`
	Nothing *struct{} `itemreg:",case=no, thing"`
}

const typesSchema = `{
	"enums": {"element": {"fire": 1, "ice": 2, "air": 8}},
	"unions": {"effect": {"heal": {"amount": "uint16"}, "buff": {"lasts": "duration", "then": "effect", "amount": {"radius": "int"}}, "no, thing": {}}},
	"fields": {"from": "date", "until": "datetime", "immune": "flags<element>", "lore": "text", "effects": "list<effect>", "waits": "map<uint64, duration>"}}`

type potion struct {
	From, Until time.Time
	Immune      elements
	Lore        itemreg.Text
	Effects     []effect
	Waits       map[uint64]time.Duration
}

func TestTimesFlagsTextsAndUnionsBind(t *testing.T) {
	r, err := itemreg.New()
	ok(t, err)
	ok(t, setSchema(t, r, typesSchema))
	v := bind[potion](t, r) // from the schema alone, in which the cases disagree on amount
	ok(t, put(r, def{Name: "tonic", Fields: fields{
		"from": "2026/12/26", "until": "9999-12-31 23:59:59.5", "immune": []any{"air", "fire"}, "lore": "Bitter", "waits": fields{"18446744073709551615": "2d"},
		"effects": []any{fields{"type": "buff", "lasts": "90s", "then": fields{"type": "heal", "amount": 5}}, fields{"type": "no, thing"}},
	}}))
	equal(t, *v.Single(), potion{
		From: time.Date(2026, 12, 26, 0, 0, 0, 0, time.UTC), Until: time.Date(9999, 12, 31, 23, 59, 59, 5e8, time.UTC),
		Immune: 9, Lore: itemreg.Text{"en": "Bitter"}, Waits: map[uint64]time.Duration{math.MaxUint64: 48 * time.Hour},
		Effects: []effect{
			{Type: "buff", Buff: &buff{Lasts: 90 * time.Second, Then: &effect{Type: "heal", Heal: &heal{5}}}},
			{Type: "no, thing", Nothing: &struct{}{}},
		},
	})

	type misspelt struct {
		Type string                `itemreg:",tag=type"`
		Heal *struct{ Amuont int } `itemreg:",case=heal"`
	}
	ok(t, remove(r, "tonic"))
	_, err = itemreg.Bind[struct{ Effects []misspelt }](r)
	fails(t, err, "Amuont")
}

func TestNumbersStillBindToDurationsAndBits(t *testing.T) {
	fit(t, 1500, new(1500*time.Nanosecond))
	fit(t, 6, new(elements(6)))
}

func TestValuesThatDoNotFitTheNewerTypes(t *testing.T) {
	for _, c := range []struct {
		fields fields
		want   string
	}{
		{fields{"from": "2026-02-30"}, `field from: the text "2026-02-30" does not fit`},
		{fields{"until": 5}, "field until: 5 does not fit"},
		{fields{"waits": fields{"1": "soon"}}, `the text "soon" does not fit the Go type time.Duration`},
		{fields{"waits": fields{"-1": "1s"}}, "-1 does not fit the Go type uint64"},
		{fields{"immune": []any{"fire", "mud"}}, `field immune[1]: the Go type itemreg_test.elements has no bit for the text "mud"`},
		{fields{"immune": []any{"too high"}}, "has no bit"},
		{fields{"immune": []any{""}}, "field immune[0]"},
		{fields{"immune": []any{nil}}, "field immune[0]"},
		{fields{"effects": []any{"heal"}}, "field effects[0]: the text"},
		{fields{"effects": []any{fields{"amount": 1}}}, "field effects[0].type: it is missing"},
		{fields{"effects": []any{fields{"type": nil}}}, "field effects[0].type: null does not fit"},
		{fields{"effects": []any{fields{"type": "buff", "then": fields{"type": "curse"}}}}, `field effects[0].then.type: the Go type itemreg_test.effect has no case for the text "curse"`},
		{fields{"effects": []any{fields{"type": "heal", "amount": -1}}}, "field effects[0].amount: -1 does not fit"},
	} {
		r, err := itemreg.New(def{Name: "tonic", Fields: c.fields})
		ok(t, err)
		fails(t, item(t, r, "tonic").Decode(new(potion)), `item "tonic"`, c.want)
	}
}

func TestAnItemCanBeAUnion(t *testing.T) {
	r, err := itemreg.New(def{Name: "tonic", Fields: fields{"does": "heal", "amount": 5, "price": 2}})
	ok(t, err)
	type usable struct {
		Name  string
		Price int
		Does  string `itemreg:",tag=does"`
		Heal  *heal  `itemreg:",case=heal"`
	}
	equal(t, *bind[usable](t, r).Single(), usable{"tonic", 2, "heal", &heal{5}})
}

func TestIllFormedUnionsAreRefused(t *testing.T) {
	r, err := itemreg.New()
	ok(t, err)
	_, err = itemreg.Bind[struct {
		Heal *heal `itemreg:",case=heal"`
	}](r)
	fails(t, err, "tag=FIELD")
	_, err = itemreg.Bind[struct {
		Heal heal `itemreg:",case=heal"`
	}](r)
	fails(t, err, "Heal", "must be a pointer")
	_, err = itemreg.Bind[struct {
		A, B *heal `itemreg:",case=heal"`
	}](r)
	fails(t, err, `A is the case "heal" too`)
}

func TestTextFallsBackAsLabelsDo(t *testing.T) {
	for _, labels := range []map[string]string{
		{}, {"ja": "a", "de": "b"}, {"de": "a", "EN": "b"}, {"en": "a", "pt": "b"}, {"en": "a", "pt": "b", "pt_br": "c"},
	} {
		r, err := itemreg.New(def{Name: "x", Labels: labels})
		ok(t, err)
		for _, lang := range []string{"", "ko", "ja", "pt", "pt-PT", "pt-BR", "PT_BR-x"} {
			equal(t, itemreg.Text(labels).In(lang), item(t, r, "x").Label(lang))
		}
	}
	equal(t, itemreg.Text{"de": "", "en": "", "ja": "a"}.In("de"), "a")
}

func TestAViewHoldsTheKindsThatExtendItsOwn(t *testing.T) {
	const apart = `{"kinds": {"goods": {"fields": {"price": "int"}}, "potion": {"fields": {"price": "int"}}, "elixir": {"extends": "potion"}}}`
	const related = `{"kinds": {"goods": {"fields": {"price": "int"}}, "potion": {"extends": "goods"}, "elixir": {"extends": "potion"}}}`
	r, err := itemreg.New()
	ok(t, err)
	ok(t, setSchema(t, r, apart, def{Name: "rope", Kind: "goods", Fields: fields{"price": 1}}, def{Name: "life", Kind: "elixir", Fields: fields{"price": 2}}))
	type ware struct{ Price int64 }
	v := bind[ware](t, r, "goods")
	byPrice, err := itemreg.NewIndex(v, func(w *ware) (int64, bool) { return w.Price, true })
	ok(t, err)
	for _, doc := range []string{apart, related, apart} {
		ok(t, setSchema(t, r, doc))
		_, inView := v.Lookup("life")
		_, inIndex := byPrice.Get(2)
		equal(t, []bool{inView, inIndex, v.Single() == nil}, []bool{doc == related, doc == related, doc == related})
	}
	ok(t, rename(r, "rope", "cord"))
	equal(t, *v.Single(), ware{1})
	ok(t, remove(r, "cord"))
	equal(t, v.Single(), (*ware)(nil))
}

func TestChineseFallsBackToItsScript(t *testing.T) {
	for have, wants := range map[string]map[string]string{
		"en zh-hans zh-hant": {"zh": "zh-hans", "zh-CN": "zh-hans", "zh_sg": "zh-hans", "zh-TW": "zh-hant", "zh-HK": "zh-hant", "zh-MO-x": "zh-hant", "zh-twx": "en", "zu-TW": "en"},
		"de zh_CN zh_TW":     {"zh": "zh_CN", "zh-Hans": "zh_CN", "zh-Hans-TW": "zh_CN", "zh-Hant": "zh_TW", "zh-HK": "zh_TW"},
		"en zh-HK zh-Hant":   {"zh-TW": "zh-Hant", "zh-HK": "zh-HK", "zh-CN": "en", "zh": "en"},
		"zh zh-Hant":         {"zh-TW": "zh"},
	} {
		text := itemreg.Text{}
		for lang := range strings.FieldsSeq(have) {
			text[lang] = lang
		}
		r, err := itemreg.New(itemreg.Definition{Name: "sword", Labels: text})
		if err != nil {
			t.Fatal(err)
		}
		it, _ := r.Lookup("sword")
		for lang, want := range wants {
			if text.In(lang) != want || it.Label(lang) != want {
				t.Errorf("%s among %s: the text is in %s and the label in %s, want %s", lang, have, text.In(lang), it.Label(lang), want)
			}
		}
	}
}
