package strhash_test

import (
	"fmt"

	"github.com/itemreg/itemreg/strhash"
)

func Example() {
	const ironSword strhash.Hash = 0x7feecebea66bc9ab
	fmt.Println(strhash.Of("IRON_SWORD") == ironSword)
	fmt.Println(strhash.Fold("Straße"))

	shipped := strhash.Hasher{Algorithm: strhash.CRC32, CaseSensitive: true}
	fmt.Printf("%08x\n", shipped.Sum("123456789"))
	// Output:
	// true
	// strasse
	// cbf43926
}
