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

func ExampleCompile() {
	cheap, err := rules.Compile(`price < 100 and "melee" in tags`, []string{"price"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cheap.Match(rules.Item{Tags: []string{"melee"}, Fields: map[string]any{"price": int64(50)}}))

	_, err = rules.Compile("prize < 100", []string{"price"})
	fmt.Println(err)
	// Output:
	// true <nil>
	// unknown field "prize"; did you mean "price"?
}
