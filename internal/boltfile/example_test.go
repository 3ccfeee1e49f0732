package boltfile_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/boltfile"
)

// A deploy script can learn a file's revision without loading its items.
func ExampleFile_Read() {
	dir, _ := os.MkdirTemp("", "example")
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "items.db")
	reg, _ := itemreg.Open(path, &itemreg.Options{Create: true})
	_ = reg.Update(func(tx *itemreg.Tx) error { return tx.Put(itemreg.Definition{Name: "apple"}) })

	err := boltfile.File{Path: path}.Read(func(r *boltfile.Reader) error {
		fmt.Println(r.Head().Revision, r.Head().Records, r.Head().Algorithm)
		return nil
	})
	if err != nil {
		log.Print(err)
	}
	// Output: 1 1 xxh3
}
