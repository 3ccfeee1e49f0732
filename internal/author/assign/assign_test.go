package assign

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/expect"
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
		if r.Update(func(tx *itemreg.Tx) error { return Apply(tx, "axe", []Assignment{a}) }) != nil {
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
