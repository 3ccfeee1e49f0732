package formula_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg/internal/formula"
)

func ExampleCompile() {
	cheap, err := formula.Compile(`price < 100 and "melee" in tags`, []string{"price"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cheap.Match(formula.Item{Tags: []string{"melee"}, Fields: map[string]any{"price": int64(50)}}))

	_, err = formula.Compile("prize < 100", []string{"price"})
	fmt.Println(err)
	// Output:
	// true <nil>
	// unknown field "prize"; did you mean "price"?
}
