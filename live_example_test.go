package itemreg_test

import (
	"context"
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
)

func ExampleRegistry_Subscribe() {
	r, err := itemreg.New(
		itemreg.Definition{Name: "sabre", Fields: map[string]any{"weight": 3}},
		itemreg.Definition{Name: "apple"},
	)
	if err != nil {
		log.Fatal(err)
	}
	events := r.Subscribe(context.Background())

	if err := r.Update(func(tx *itemreg.Tx) error { return tx.Rename("apple", "red_apple") }); err != nil {
		log.Fatal(err)
	}
	_ = r.Close()
	for e := range events {
		for _, c := range e.Changes {
			fmt.Println("revision", e.New.Revision(), c.Op, c.Old, "to", c.New)
		}
	}
	// Output: revision 2 renamed apple to red_apple
}
