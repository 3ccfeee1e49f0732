package main

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/archive"
)

func Example() {
	main()
	// Output:
	// Release 1 saved 109 bytes.
	// Release 2 renames tin_bar to tin_ingot, and items now wear out.
	// Knight has 65000 gold
	//   bag: 1 iron_sword, condition 100%
	//   chest: 12 tin_ingot, condition 100%
	// Healer has 40 gold
	//   bag: 5 red_herb, condition 100%
	//   chest: 12 tin_ingot, condition 100%
	// They still share one chest: true
}

func TestASaveOfTheSecondRelease(t *testing.T) {
	items, err := itemreg.New(itemreg.Definition{Name: "apple"})
	if err != nil {
		t.Fatal(err)
	}
	party := &Party{[]*Hero{{"Cook", 1 << 40, []*Container{{"bag", []Stack{{items.Hash("apple"), 2, 35}}}}}}}
	save, err := archive.Marshal(party, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := loadParty(save, items.Snapshot()); err != nil || !reflect.DeepEqual(got, party) {
		t.Errorf("loaded %+v, %v", got, err)
	}
	if err := archive.Unmarshal(save, new(partyV1), nil); !errors.Is(err, archive.ErrTooNew) {
		t.Errorf("in the first release: %v", err)
	}
	if err := items.Update(func(tx *itemreg.Tx) error { return tx.Delete("apple") }); err != nil {
		t.Fatal(err)
	}
	if _, err := loadParty(save, items.Snapshot()); err == nil || !strings.Contains(err.Error(), "no longer an item") {
		t.Errorf("without its item: %v", err)
	}
}
