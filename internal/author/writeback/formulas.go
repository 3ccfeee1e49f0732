package writeback

import (
	"bytes"
	"sync"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
)

// Formulas finds the formulas in the cells of a project's workbooks, so that a user can see them before trying a
// change. It keeps the sheets that it has read. The zero value is ready for use, and is safe for concurrent use.
type Formulas struct {
	mu    sync.Mutex
	books map[string]*book // by path
	known *project.Checkout
	with  map[source.Place]bool // the inputs of known that have formulas
}

// At returns the formula of a cell of a checkout, or "", and whether its result is blank.
func (f *Formulas) At(c *project.Checkout, at source.Place) (formula string, blank bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known != c {
		f.follow(c)
	}
	if !f.with[source.Place{File: at.File, Sheet: at.Sheet}] {
		return "", false
	}
	if f.books[at.File] == nil {
		b, err := openBook(at.File, c.Data(at.File))
		if err != nil {
			return "", false // a build says why
		}
		f.books[at.File] = b
	}
	if row, col := f.books[at.File].look(at); row != nil {
		return row.Formula(col), row.Cell(col) == ""
	}
	return "", false
}

// follow forgets the workbooks that another checkout has otherwise.
func (f *Formulas) follow(c *project.Checkout) {
	kept := map[string]*book{}
	for path, b := range f.books {
		if bytes.Equal(f.known.Data(path), c.Data(path)) {
			kept[path] = b
		}
	}
	f.books, f.known, f.with = kept, c, c.FormulaSheets()
}
