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

// ReadsSheetOf returns a function that tells whether a sheet of the workbook at a path is read. That goes for layers that are off too.
func (c *Checkout) ReadsSheetOf(path string) func(sheet string) bool {
	p, read := c.Project, map[string]bool{}
	var named []*source.Options // by layers that are off
	for _, l := range p.Layers {
		for _, t := range (&Project{Sources: l.Sources, joins: l.joins}).tables() {
			if files, _ := p.files(t, &walk{dir: p.Dir()}); !slices.Contains(p.on, l) && slices.Contains(files, path) {
				named = append(named, &t.Options)
			}
		}
	}
	for _, file := range c.files.read {
		for _, in := range file.Inputs {
			read[in.Sheet] = read[in.Sheet] || in.File == path
		}
	}
	return func(sheet string) bool {
		return read[sheet] || slices.ContainsFunc(named, func(o *source.Options) bool { return len(o.Sheets) == 0 || o.NamesSheet(sheet) })
	}
}

// Workbooks returns the paths of the workbooks that were read, in order.
func (c *Checkout) Workbooks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.files.byPath)), func(path string) bool { return !parse.IsZip(c.Data(path)) })
}
