package schema_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg/schema"
)

func Example() {
	s, err := schema.Parse([]byte(`{
		"kinds": {"weapon": {"fields": {
			"price":  "uint32 required 0..100000",
			"rarity": "enum(common, rare) = common",
			"recipe": [{"item": "ref required", "count": "uint8 = 1"}]
		}}}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	weapon := s.Kind("weapon")

	fields, _ := weapon.Conform(map[string]any{
		"price":  120.0,
		"recipe": []any{map[string]any{"item": "iron_bar"}},
	}, schema.ConformOptions{})
	fmt.Println(fields)

	_, problems := weapon.Conform(map[string]any{"prize": int64(5), "rarity": "rar"}, schema.ConformOptions{})
	for _, p := range problems {
		fmt.Println(p)
	}
	// Output:
	// map[price:120 rarity:common recipe:[map[count:1 item:iron_bar]]]
	// price: a value is required
	// rarity: expected common or rare, not the text "rar"; did you mean "rare"?
	// prize: the schema has no such field; did you mean "price"?
}
