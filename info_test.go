package itemreg_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
)

func ExampleView_Info() {
	r, err := itemreg.New(
		itemreg.Definition{Name: "gift", Labels: map[string]string{"en": "Gift"}, Fields: map[string]any{"price": 0}},
		itemreg.Definition{Name: "relic", Tags: []string{"quest"}},
	)
	if err != nil {
		log.Fatal(err)
	}
	goods, err := itemreg.Bind[struct{ Price int }](r)
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"gift", "relic", "nothing"} {
		info := goods.Info(r.Snapshot().Hasher().Sum(name))
		fmt.Printf("%q %v %t\n", info.Label("pt"), info.Tags(), info.Fields().Field("price").Present())
	}
	// Output:
	// "Gift" [] true
	// "" [quest] false
	// "" [] false
}
