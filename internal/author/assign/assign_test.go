package assign

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Whatever is assigned, the result is refused or is a sound registry.
func FuzzAssignment(f *testing.F) {
	for _, seed := range []string{"price=5", "recipe[0].count=", `notes["a=b"][1]={"x":1.0}`, "tags=a,b", "labels.ja=剣", "parent=", "recipe[1].item=bar"} {
		f.Add(seed)
	}
	s, err := schema.Parse([]byte(`{"open": true, "records": {"part": {"item": "ref", "count": "uint8"}},
		"fields": {"price": "uint16", "recipe": "list<part>", "notes": "any"}}`))
	expect.OK(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		a, err := Parse(text)
		if err != nil {
			return
		}
		recipe := []any{map[string]any{"item": "bar", "count": 2}}
		r, err := itemreg.New(itemreg.Definition{Name: "bar", Fields: map[string]any{"recipe": recipe}}, itemreg.Definition{Name: "axe", Parent: "bar"})
		expect.OK(t, err, r.Update(func(tx *itemreg.Tx) error { return tx.SetSchema(s) }))
		if r.Update(func(tx *itemreg.Tx) error { return In(tx, "").Apply("axe", []Assignment{a}) }) != nil {
			return
		}
		axe, _ := r.Lookup("axe")
		native, err := json.Marshal(axe.Definition())
		var again itemreg.Definition
		expect.OK(t, err, r.Check(), json.Unmarshal(native, &again))
		if text, _ := json.Marshal(again); !reflect.DeepEqual(text, native) {
			t.Fatalf("%s comes back as %s", native, text)
		}
	})
}

func TestValuesAreReadByTheirTypes(t *testing.T) {
	s, err := schema.Parse([]byte(`{"unions": {"effect": {"heal": {"amount": "int"}, "say": {"amount": "string"}}},
		"fields": {"effect": "effect", "resists": "flags(fire, ice)", "lore": "text", "day": "date", "costs": "map<int, int>"}}`))
	expect.OK(t, err)
	for text, want := range map[string]string{
		"effect=heal,5":    `"effect":{"amount":5,"type":"heal"}`,
		"effect.amount=7":  `"effect":{"amount":"7","type":"say"}`,
		"effect=heal,5,6":  `effect: this has 3 values, but heal takes only 2: remove "6"`,
		"resists=ice|fire": `"resists":["fire","ice"]`,
		"costs=1:5,2:6":    `"costs":{"1":5,"2":6}`,
		"lore=Neu, 5":      `"lore":{"de":"Neu, 5"}`,
		"lore.en=New":      `"lore":{"en":"New"}`,
		"lore.fr=Vieux":    `"lore":{"de":"Alt","fr":"Vieux"}`,
		"day=31 Jan 2026":  `"day":"2026-01-31"`,
		"day=01/02/2026":   `may be 01 February or January 02: write the year first`,
	} {
		a, err := Parse(text)
		expect.OK(t, err)
		r, err := itemreg.New(
			itemreg.Definition{Name: "base", Fields: map[string]any{"effect": map[string]any{"type": "say"}, "lore": map[string]any{"de": "Alt"}}},
			itemreg.Definition{Name: "axe", Parent: "base"})
		expect.OK(t, err, r.Update(func(tx *itemreg.Tx) error { return tx.SetSchema(s) }))
		err = r.Update(func(tx *itemreg.Tx) error { return In(tx, "").Apply("axe", []Assignment{a}) })
		axe, _ := r.Lookup("axe")
		if got := fmt.Sprint(value.JSON(axe.Fields()), err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
