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

// SheetsRead returns, by the path of a file, what tells whether a sheet of it is read. That goes for layers that are off too.
func (c *Checkout) SheetsRead() func(path string) func(sheet string) bool {
	p, read := c.Project, map[source.Place]bool{}
	named := map[string][]*source.Options{} // by layers that are off
	for _, l := range p.Layers {
		if slices.Contains(p.on, l) {
			continue
		}
		for _, t := range (&Project{Sources: l.Sources, joins: l.joins}).tables() {
			files, _ := p.files(t, &walk{dir: p.Dir()})
			for _, path := range files {
				named[path] = append(named[path], &t.Options)
			}
		}
	}
	for _, file := range c.files.read {
		for _, in := range file.Inputs {
			read[in.Place()] = true
		}
	}
	return func(path string) func(string) bool {
		return func(sheet string) bool {
			return read[source.Place{File: path, Sheet: sheet}] ||
				slices.ContainsFunc(named[path], func(o *source.Options) bool { return len(o.Sheets) == 0 || o.NamesSheet(sheet) })
		}
	}
}

// Workbooks returns the paths of the workbooks that were read, in order.
func (c *Checkout) Workbooks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.files.byPath)), func(path string) bool { return !parse.IsZip(c.Data(path)) })
}
