package migrate_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/migrate"
)

func Example() {
	r, err := itemreg.New(itemreg.Definition{Name: "grass"})
	if err != nil {
		log.Fatal(err)
	}
	_, err = migrate.Up(r, []migrate.Migration{
		migrate.Func(1, "blocks", func(tx *migrate.Tx) error {
			return tx.Rename("grass", "grass_block")
		}),
		migrate.Func(2, "plants", func(tx *migrate.Tx) error {
			if err := tx.Free("grass"); err != nil {
				return err
			}
			return tx.Put(itemreg.Definition{Name: "grass"})
		}),
	})
	if err != nil {
		log.Fatal(err)
	}

	// At login, each save is read with the data version that it was written at.
	resolver := migrate.NewResolver(r.Snapshot())
	for _, version := range []int{0, 2, 3} {
		if it, err := resolver.Lookup("grass", version); err != nil {
			fmt.Println(err)
		} else {
			fmt.Printf("at version %d, grass is %s\n", version, it.Name())
		}
	}
	// Output:
	// at version 0, grass is grass_block
	// at version 2, grass is grass
	// the save is newer than the registry: its data version is 3, and the registry's is 2
}
