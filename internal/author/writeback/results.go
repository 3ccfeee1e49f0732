package writeback

import (
	"errors"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
)

// A dry run knows nothing of a workbook's formulas. So the values of the cells whose results a write has changed,
// and no others, are put into a second dry run, and the patched files must give what that one does.

// cellOf returns a place in the form by which cells are compared.
func cellOf(at source.Place) source.Place {
	return source.Place{File: at.File, Sheet: at.Sheet, Cell: at.Cell}
}

func (w *writer) isResult(at source.Place) bool { return w.results[cellOf(at)] }

// takeResults makes the new results of formulas, as next has them, a part of what is meant. It returns where they stand.
func (w *writer) takeResults(next *project.Checkout) (taken source.Problems, err error) {
	if len(w.results) == 0 || len(next.Errors) > 0 {
		return nil, nil
	}
	var defs []commit.Definition
	var unnamed map[source.Place][]*itemreg.Item
	for _, item := range next.Records {
		if old := w.checkout.Find(item.Name); old != nil && old.Sum() == item.Sum() && !w.edited[w.base.Hasher().Sum(item.Name)] {
			continue
		}
		want := stored(w.want, item.Name)
		if from := next.SourceOf(item.Input); want == nil && from.Options.Keyless {
			if unnamed == nil {
				unnamed = w.unnamed(next)
			}
			want = w.twinOf(next, item, unnamed)
		} else if at := item.PlaceOfPart("name"); want == nil && w.isResult(at) {
			return nil, refuse(at, item.Name, errors.New("the change would make this the key that the cell's formula gives: make it in the workbook, and then run 'itemreg rename'"))
		}
		if want == nil || w.reverted != 0 && stored(w.base, want.Name()) == nil { // one that comes back is to be as it was
			continue
		}
		if def, values := w.withResults(next, item, want); values != nil {
			defs, taken = append(defs, def), append(taken, values...)
		}
	}
	if defs == nil {
		return nil, nil
	}
	in, err := w.intend(func(tx *itemreg.Tx) error {
		for _, def := range defs {
			if err := tx.Put(itemreg.Definition(def)); err != nil {
				return err
			}
		}
		return nil
	})
	if invalid, is := errors.AsType[*itemreg.InvalidError](err); is {
		return nil, unfitResults(next, invalid)
	} else if err != nil {
		return nil, err
	}
	w.setIntent(in)
	return taken, nil
}

// withResults returns the definition of want with the new results that an item of next has, and their places.
func (w *writer) withResults(next *project.Checkout, item *source.Record, want *itemreg.Item) (def commit.Definition, taken source.Problems) {
	def, fresh := commit.Definition(want.Definition()), commit.Definition(item.Definition())
	for _, rec := range item.Stack() {
		said, says := def.In(rec.Layer())
		has, _ := fresh.In(rec.Layer())
		bl := blender{checkout: next, rec: rec, takes: w.isResult}
		if said = bl.blend(said, has); says && bl.taken != nil {
			def = def.With(rec.Layer(), said, nil)
			for _, p := range bl.taken {
				p.Item, p.Message = want.Name(), "its formula has a new result"
				taken = append(taken, p)
			}
		}
	}
	return def, taken
}

// unnamed returns, by their inputs and in order, the meant items without keys whose names next lacks.
func (w *writer) unnamed(next *project.Checkout) map[source.Place][]*itemreg.Item {
	byInput := map[source.Place][]*itemreg.Item{}
	for _, rec := range w.checkout.Records {
		if it := stored(w.want, rec.Name); it != nil && w.isKeyless(rec) && next.Find(rec.Name) == nil {
			byInput[rec.Input.Place()] = append(byInput[rec.Input.Place()], it)
		}
	}
	return byInput
}

// twinOf takes out of unnamed the first item from which a record without a key differs only by results, or returns nil.
func (w *writer) twinOf(next *project.Checkout, rec *source.Record, unnamed map[source.Place][]*itemreg.Item) *itemreg.Item {
	has, list := rec.Fields(), unnamed[rec.Input.Place()]
	for i, it := range list {
		def, _ := w.withResults(next, rec, it)
		said, _ := def.In(rec.Layer())
		if differ("", w.renamed(said.Fields), w.renamed(has), func(_ string, a, b any) bool { return w.asGood(a, b) }) == nil {
			list[i], unnamed[rec.Input.Place()] = list[0], list[1:]
			return it
		}
	}
	delete(unnamed, rec.Input.Place()) // the change will be refused, so spare the other searches
	return nil
}

// unfitResults is the refusal of a change after which the results of formulas would break the schema.
func unfitResults(next *project.Checkout, invalid *itemreg.InvalidError) error {
	var problems source.Problems
	for _, p := range invalid.Problems {
		located := source.Problem{Item: p.Item, Path: p.Path, Message: p.Message, Suggestion: p.Suggestion}
		if rec := next.Find(p.Item); rec != nil {
			located = rec.Locate(p)
		}
		problems = append(problems, located)
	}
	return notBuilding(problems, nil)
}
