package sidecar_test

import (
	"log"
	"os"
	"strings"

	"github.com/itemreg/itemreg/sidecar"
	"github.com/itemreg/itemreg/strhash"
)

func Example() {
	entries, problems, err := sidecar.Read(strings.NewReader("7feecebea66bc9ab Iron_Sword\n"), strhash.Hasher{})
	if err != nil || len(problems) > 0 {
		log.Fatal(err, problems)
	}
	var symbols sidecar.Symbolizer
	for _, e := range entries {
		symbols.Add(e.Hash, e.Name)
	}
	if err := symbols.Copy(os.Stdout, strings.NewReader("player 12 dropped 0x7feecebea66bc9ab\n"), nil); err != nil {
		log.Fatal(err)
	}
	// Output: player 12 dropped 0x7feecebea66bc9ab (Iron_Sword)
}
