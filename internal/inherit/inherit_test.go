package inherit

import (
	"testing"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

func TestAUnionOfAnotherCaseInheritsNothing(t *testing.T) {
	s, err := schema.Parse([]byte(`{
		"unions": {"effect": {"$tag": "type", "buff": {"stat": "string", "amount": "int"}, "give": {"item": "ref"}}},
		"fields": {"x": "map<effect>"}}`))
	if err != nil {
		t.Fatal(err)
	}
	fields := func(text string) map[string]any {
		v, err := value.ParseJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return v.(map[string]any)
	}
	const parent = `{"x":{"a":{"amount":2,"stat":"s","type":"buff"}}}`
	for own, want := range map[string]string{
		`{"x":{"a":{"amount":3}}}`:               `{"x":{"a":{"amount":3,"stat":"s","type":"buff"}}}`,
		`{"x":{"a":{"type":"BUFF"}}}`:            `{"x":{"a":{"amount":2,"stat":"s","type":"BUFF"}}}`,
		`{"x":{"a":{"item":"i","type":"give"}}}`: `{"x":{"a":{"item":"i","type":"give"}}}`,
	} {
		if got := value.JSON(Merge(s.Kind("").Type(), fields(parent), fields(own), schema.ConformOptions{})); got != want {
			t.Errorf("%s gives %s", own, got)
		}
	}
}
