// A game client, for WebAssembly: it reads the pack on its standard input, and
// then tries what cannot work there on the registry file that its argument names.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/search"
	"github.com/itemreg/itemreg/store"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

type weapon struct {
	ID    int64
	Price uint32
}

func main() {
	p := must(pack.FromBytes(must(io.ReadAll(os.Stdin))))
	weapons := must(pack.Bind[weapon](p, "weapon"))
	sword, _ := weapons.Lookup("IRON_SWORD")
	epee, _ := weapons.ByID(-5_000_000_000)
	fmt.Println(*sword, *epee)
	ix := search.Follow(must(p.Registry(nil)))
	for _, text := range []string{"irn sword", "鉄の"} {
		for _, hit := range ix.Search(search.Query{Text: text}) {
			fmt.Println(hit.Text, hit.Item.Hash() == p.Hash("iron_sword"))
		}
	}

	r := must(itemreg.New(itemreg.Definition{Name: "club"}))
	fmt.Println(r.Update(func(tx *itemreg.Tx) error { return tx.Put(itemreg.Definition{Name: "mace"}) }), r.Snapshot().Len())

	path := os.Args[1]
	_, read := itemreg.Open(path, &itemreg.Options{ReadOnly: true})
	_, created := itemreg.Open(path+".new", &itemreg.Options{Create: true})
	for _, err := range []error{read, created, store.Verify(path), r.Snapshot().Strip(path + ".stripped")} {
		fmt.Println(errors.Is(err, errors.ErrUnsupported))
	}
	fmt.Println(read)
}
