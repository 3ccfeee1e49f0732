package itemreg

import (
	"strings"
	"testing"

	"github.com/itemreg/itemreg/schema"
)

func TestWhichStructFieldsASchemaDeclares(t *testing.T) {
	s, err := schema.Parse([]byte(`{
		"enums":   {"job": ["knight"]},
		"records": {"part": {"item": "ref"}, "numbers": {"max_hp": "int"}},
		"fields":  {"price": "int", "stats": "numbers", "recipe": "list<part>", "jobs": "map<job, bool>", "sets": "map<string, part>"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"Price": true, "Stats.MaxHP": true, "Recipe.Item": true, "Jobs.Knight": true, "Sets.Item": true,
		"Prize": false, "Recipe.Price": false, "Jobs.Thief": false, "Price.X": false,
	} {
		if got := declares(s.Kind("").Type(), strings.Split(path, ".")); got != want {
			t.Errorf("declares(%s) = %t", path, got)
		}
	}
	if declares(nil, []string{"Price"}) {
		t.Error("no schema declares a field")
	}
}
