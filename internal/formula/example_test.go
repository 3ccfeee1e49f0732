package formula_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg/internal/formula"
)

func ExampleScope_Compile() {
	scope := formula.Scope{Fields: []string{"price"}}
	cheap, err := scope.Compile(`price < 100 and "melee" in tags`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cheap.Match(formula.Item{Tags: []string{"melee"}, Fields: map[string]any{"price": int64(50)}}))

	_, err = scope.Compile("prize < 100")
	fmt.Println(err)
	// Output:
	// true <nil>
	// unknown field "prize"; did you mean "price"?
}
