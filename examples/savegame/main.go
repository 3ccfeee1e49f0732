// Savegame saves a party with the first release of a game and loads it with the
// second, in which the types have changed and an item has been renamed.
//
//	go run ./examples/savegame
//
// A real game has only the newest types. This program holds both releases so
// that it can play both parts.
package main

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/archive"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	items, err := itemreg.New(
		itemreg.Definition{Name: "iron_sword"},
		itemreg.Definition{Name: "tin_bar"},
		itemreg.Definition{Name: "red_herb"},
	)
	if err != nil {
		return err
	}

	// The first release runs on a big-endian console.
	save, err := archive.Marshal(firstParty(items), &archive.Options{BigEndian: true})
	if err != nil {
		return err
	}
	fmt.Printf("Release 1 saved %d bytes.\n", len(save))

	if err := items.Update(func(tx *itemreg.Tx) error { return tx.Rename("tin_bar", "tin_ingot") }); err != nil {
		return err
	}
	fmt.Println("Release 2 renames tin_bar to tin_ingot, and items now wear out.")

	party, err := loadParty(save, items.Snapshot())
	if err != nil {
		return err
	}
	for _, hero := range party.Heroes {
		fmt.Printf("%s has %d gold\n", hero.Name, hero.Gold)
		for _, c := range hero.Containers {
			for _, stack := range c.Stacks {
				item, _ := items.Get(stack.Item) // loadParty has checked it
				fmt.Printf("  %s: %d %s, condition %d%%\n", c.Name, stack.Count, item.Name(), stack.Condition)
			}
		}
	}
	fmt.Println("They still share one chest:", party.Heroes[0].Containers[1] == party.Heroes[1].Containers[1])
	return nil
}

// loadParty loads a save of any release and gives each stack its item's current
// hash. An item that no longer exists is an error, so that nobody's belongings
// vanish unnoticed.
func loadParty(save []byte, items *itemreg.Snapshot) (*Party, error) {
	party := new(Party)
	if err := archive.Unmarshal(save, party, nil); err != nil {
		return nil, err
	}
	for _, hero := range party.Heroes {
		for _, c := range hero.Containers {
			for i, stack := range c.Stacks {
				item, ok := items.Get(stack.Item) // an old hash finds the renamed item
				if !ok {
					return nil, fmt.Errorf("the %s of %s holds %s, which is no longer an item", c.Name, hero.Name, stack.Item.Hex())
				}
				c.Stacks[i].Item = item.Hash()
			}
		}
	}
	return party, nil
}
