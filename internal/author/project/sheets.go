package project

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// FormulaSheets returns the sheets that have formulas, among all that were read: sources and other tables.
func (c *Checkout) FormulaSheets() map[source.Place]bool {
	sheets := map[source.Place]bool{}
	for _, file := range c.files.read {
		for _, in := range file.Inputs {
			if in.Formulas {
				sheets[in.Place()] = true
			}
		}
	}
	return sheets
}

// ReadsSheetOf returns a function that tells whether a sheet of the workbook at a path is read. If a layer that is off reads the workbook, any may be.
func (c *Checkout) ReadsSheetOf(path string) func(sheet string) bool {
	p, read := c.Project, map[string]bool{}
	for _, l := range p.Layers {
		for _, t := range (&Project{Sources: l.Sources, joins: l.joins}).tables() {
			if files, _ := p.files(t, &walk{dir: p.Dir()}); !slices.Contains(p.on, l) && slices.Contains(files, path) {
				return func(string) bool { return true }
			}
		}
	}
	for _, file := range c.files.read {
		for _, in := range file.Inputs {
			read[in.Sheet] = read[in.Sheet] || in.File == path
		}
	}
	return func(sheet string) bool { return read[sheet] }
}

// Workbooks returns the paths of the workbooks that were read, in order.
func (c *Checkout) Workbooks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.files.byPath)), func(path string) bool { return !parse.IsZip(c.Data(path)) })
}
