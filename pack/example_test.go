package pack_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/pack"
)

func Example() {
	r, err := itemreg.New(itemreg.Definition{Name: "Iron_Sword", Fields: map[string]any{"price": 120, "drop_rate": 0.01}})
	if err != nil {
		log.Fatal(err)
	}
	data, err := pack.Marshal(r.Snapshot(), &pack.Options{Fields: []string{"price"}})
	if err != nil {
		log.Fatal(err)
	}

	// In the game, data comes from go:embed, or pack.Open reads a file.
	p, err := pack.FromBytes(data)
	if err != nil {
		log.Fatal(err)
	}
	it, _ := p.Lookup("iron_sword")
	fmt.Println(it.Name(), it.Fields())

	type Weapon struct{ Price int32 }
	weapons, err := pack.Bind[Weapon](p)
	if err != nil {
		log.Fatal(err)
	}
	if w, ok := weapons.Get(itemreg.Hash("IRON_SWORD")); ok {
		fmt.Println(w.Price)
	}
	// Output:
	// 0x7feecebea66bc9ab map[price:120]
	// 120
}

func ExamplePack_Patched() {
	release := func(price int) *pack.Pack {
		r, err := itemreg.New(itemreg.Definition{Name: "Iron_Sword", Fields: map[string]any{"price": price}})
		if err != nil {
			log.Fatal(err)
		}
		data, err := pack.Marshal(r.Snapshot(), nil)
		if err != nil {
			log.Fatal(err)
		}
		p, err := pack.FromBytes(data)
		if err != nil {
			log.Fatal(err)
		}
		return p
	}
	installed := release(120)
	patch, err := pack.MakePatch(installed, release(95), nil)
	if err != nil {
		log.Fatal(err)
	}

	// In the game, the patch is a download.
	updated, err := installed.Patched(patch)
	if err != nil {
		log.Fatal(err)
	}
	it, _ := updated.Lookup("iron_sword")
	fmt.Println(it.Fields())
	// Output: map[price:95]
}
