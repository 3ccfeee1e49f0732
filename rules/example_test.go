package rules_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/schema"
)

func ExampleNew() {
	s, err := schema.Parse([]byte(`{"fields": {"price": "int", "sell": "int"}, "rules": ["sell <= price"]}`))
	if err != nil {
		log.Fatal(err)
	}
	kind := s.Kind("")
	check, err := rules.New().Compile(kind, kind.Rules[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(check(map[string]any{"price": int64(50), "sell": int64(90)}))
	// Output: false sell is 90, price is 50 <nil>
}
