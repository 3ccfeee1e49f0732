package editor

import (
	"iter"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// A cellFormula is a workbook's formula that gives a value in one of an item's records, which cannot be changed there.
type cellFormula struct {
	Formula string `json:"formula"`
	Place   string `json:"place"`
	Layer   string `json:"layer,omitempty"`
}

// A formulaFinder looks up the formulas behind the values of a snapshot.
type formulaFinder struct {
	*Editor
	checkout *project.Checkout // nil if the sources have no formulas
}

func (e *Editor) formulasIn(s *itemreg.Snapshot) formulaFinder {
	checkout, _ := e.formulaSources.get(s, func() (*project.Checkout, error) {
		origin, built := project.Built(s, e.db)
		if !built || e.opts.ReadOnly || !origin.ReadsWorkbooks() {
			return nil, nil
		}
		p, err := origin.Load()
		if err != nil {
			return nil, err // a build reports it
		}
		if c := p.Read(project.ReadOptions{Cache: &e.sources}); len(c.FormulaSheets()) > 0 {
			return c, nil
		}
		return nil, nil
	})
	return formulaFinder{e, checkout}
}

// of returns the formulas that give the whole of a value.
func (f formulaFinder) of(sub *subject, c column) (list []cellFormula) {
	if f.checkout == nil || f.checkout.Find(sub.def.Name) == nil {
		return nil
	}
	for _, rec := range f.checkout.Find(sub.def.Name).Stack() {
		said, _ := sub.def.In(rec.Layer())
		v, has := c.in(itemreg.Definition(said))
		at := f.placeOf(rec, said, c)
		// A value that is absent has the place of the nearest one around it, if it has no cell.
		if formula, blank := f.formulas.At(f.checkout, at); formula != "" && has != blank && (c.header != "" || f.isAllAt(rec, c.path, v, at)) {
			at.File = inProject(f.checkout.Project.Path, at.File)
			list = append(list, cellFormula{formula, at.String(), rec.Layer()})
		}
	}
	return list
}

func (f formulaFinder) placeOf(rec *source.Record, said commit.Definition, c column) (at source.Place) {
	switch c.header {
	case "":
		at = f.checkout.PlaceOfValue(rec, c.path.String())
	case "label":
		at, _ = f.checkout.PlaceOfLabel(rec, c.lang)
	case "tags":
		at = rec.PlaceOfPart("tags")
		for _, tag := range said.Tags {
			if other, _ := f.checkout.PlaceOfTag(rec, tag); other != at {
				return source.Place{}
			}
		}
	default:
		at = rec.PlaceOfPart(c.header)
	}
	return at
}

// inside yields the members or entries of the value at a path.
func inside(path value.Path, v any) iter.Seq2[value.Path, any] {
	return func(yield func(value.Path, any) bool) {
		members, _ := v.(map[string]any)
		for key, member := range members {
			if !yield(path.WithKey(key), member) {
				return
			}
		}
		list, _ := v.([]any)
		for i, entry := range list {
			if !yield(path.WithIndex(i), entry) {
				return
			}
		}
	}
}

// isAllAt reports whether every part of a record's value stands in one cell.
func (f formulaFinder) isAllAt(rec *source.Record, path value.Path, v any, at source.Place) bool {
	for path, v := range inside(path, v) {
		if f.checkout.PlaceOfValue(rec, path.String()) != at || !f.isAllAt(rec, path, v, at) {
			return false
		}
	}
	return true
}

// all returns the formulas of an item, by paths as problems have them.
func (f formulaFinder) all(sub *subject, it *itemreg.Item) map[string][]cellFormula {
	if f.checkout == nil {
		return nil
	}
	all := map[string][]cellFormula{}
	add := func(path string, c column) bool {
		if list := f.of(sub, c); list != nil {
			all[path] = list
		}
		return all[path] != nil
	}
	for _, header := range []string{"kind", "parent", "tags"} {
		add("$"+header, column{header: header})
	}
	for lang := range it.Labels() {
		add("$labels."+lang, column{header: "label", lang: lang})
	}
	var walk func(path value.Path, v any)
	walk = func(path value.Path, v any) {
		for path, v := range inside(path, v) {
			if !add(path.String(), fieldColumn(path)) {
				walk(path, v)
			}
		}
	}
	walk(nil, it.Fields())
	return all
}
