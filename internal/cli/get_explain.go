package cli

import (
	"cmp"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/explain"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
)

func (a *app) explain(r *itemreg.Registry, it *itemreg.Item) error {
	e, err := explain.Item(r, it.Name(), explain.Options{DB: a.db(), Cache: new(project.Cache)})
	if err != nil {
		return err
	} else if a.json {
		return a.printJSON(e)
	}
	a.printf("%s\n", value.Printable(e.Name))
	for _, v := range e.Values {
		a.printf("%s\n", value.Printable(strings.TrimPrefix(v.Path, "$")+": "+diff.Show(v.Result)))
		var rows [][]string
		for _, step := range v.Steps {
			rows = append(rows, []string{"    " + stepText(step), stepOrigin(step, e.Name)})
		}
		a.table(rows)
	}
	for _, old := range e.SetAside {
		whose := old.Item
		if old.Layer != "" {
			whose += " in the layer " + old.Layer
		}
		a.printf("%s\n", value.Printable("The layer "+old.By+" replaces "+whose+", so "+placeText(old.Place)+" does not count."))
	}
	for _, note := range e.Notes {
		a.warnf("%s", note)
	}
	return nil
}

// brief shows a value on a step's line. The line above has the result whole, and --json all of them.
func brief(v *diff.Value) string {
	const most = 60
	if text := []rune(diff.Show(v)); len(text) > most {
		return string(text[:most-1]) + "…"
	}
	return diff.Show(v)
}

func stepText(s explain.Step) string {
	switch {
	case s.Op == explain.Computed:
		return "default (" + s.Formula + ") → " + brief(s.Result)
	case s.Operand == nil:
		return s.Op + " " + brief(s.Result)
	case s.Skipped != "" || s.Result == nil && s.Op != "remove":
		return s.Op + " " + brief(s.Operand)
	}
	return s.Op + " " + brief(s.Operand) + " → " + brief(s.Result)
}

// stepOrigin says who takes a step for an item, and what became of it.
func stepOrigin(s explain.Step, item string) string {
	var parts []string
	add := func(present bool, text string) {
		if present {
			parts = append(parts, text)
		}
	}
	add(s.Item == "", "the schema")
	add(s.Place.File != "", placeText(s.Place))
	add(s.Item != "" && s.Item != item, "from "+s.Item)
	add(s.Layer != "", "layer "+s.Layer)
	text := cmp.Or(strings.Join(parts, ", "), "the item")
	if s.Overridden {
		return text + " (overridden)"
	} else if s.Skipped != "" {
		return text + " (skipped: " + s.Skipped + ")"
	}
	return text
}

func placeText(at source.Place) string {
	if at.Sheet == "" && at.Cell != "" {
		return relative(at.String()) + " cell " + at.Cell
	}
	return relative(at.String())
}
