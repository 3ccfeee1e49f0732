package writeback

import (
	"cmp"

	"github.com/itemreg/itemreg/internal/syntax/recalc"
)

// A shelf is what saving one workbook has to know about all of them.
type shelf struct {
	reads func(path string) func(sheet string) bool
	links recalc.Links
	err   error // in reading the links
}

func (w *writer) allBooks() *shelf {
	if w.shelf == nil {
		w.shelf = &shelf{reads: w.checkout.SheetsRead()}
		for _, path := range w.checkout.Workbooks() {
			w.shelf.err = cmp.Or(w.shelf.err, w.shelf.links.Add(path, w.data(path)))
		}
	}
	return w.shelf
}
