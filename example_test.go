package itemreg_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
)

func Example() {
	// A server would call itemreg.Open("items.db", nil).
	reg, err := itemreg.New(
		itemreg.Definition{Name: "Iron_Sword", Kind: "weapon", Fields: map[string]any{"price": 120, "damage": 8}},
		itemreg.Definition{Name: "Gold_Sword", Parent: "Iron_Sword", Fields: map[string]any{"price": 900}},
	)
	if err != nil {
		log.Fatal(err)
	}

	type Weapon struct {
		Name          string
		Price, Damage int32
	}
	weapons, err := itemreg.Bind[Weapon](reg, "weapon")
	if err != nil {
		log.Fatal(err)
	}
	gold, _ := weapons.Lookup("gold_sword")
	fmt.Printf("%+v\n", *gold)

	saved := itemreg.Hash("iron_sword") // as a saved game would hold it
	if err := reg.Update(func(tx *itemreg.Tx) error { return tx.Rename("Iron_Sword", "Steel_Sword") }); err != nil {
		log.Fatal(err)
	}
	steel, _ := weapons.Get(saved)
	fmt.Printf("%+v\n", *steel)
	// Output:
	// {Name:Gold_Sword Price:900 Damage:8}
	// {Name:Steel_Sword Price:120 Damage:8}
}

func ExampleNewIndex() {
	reg, _ := itemreg.New(itemreg.Definition{Name: "Red_Potion", Fields: map[string]any{"id": 501}})
	type Item struct {
		Name string
		ID   int64
	}
	items, _ := itemreg.Bind[Item](reg)
	byID, _ := itemreg.NewIndex(items, func(it *Item) (int64, bool) { return it.ID, it.ID != 0 })
	potion, _ := byID.Get(501)
	fmt.Println(potion.Name)
	// Output: Red_Potion
}
