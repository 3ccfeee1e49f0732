package writeback

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
)

// checkHidden refuses to give an item the key of a record that its source's `where` leaves out.
func (w *writer) checkHidden() error {
	if !slices.ContainsFunc(w.project.Sources, func(s *project.Source) bool { return s.Options.Where != "" }) {
		return nil
	}
	unfiltered := map[*project.Source]*source.Set{}
	for _, e := range w.edits {
		if e.now == nil || w.checkout.Find(e.now.Name()) != nil {
			continue
		}
		var in *source.Input
		if e.old != nil {
			in = w.checkout.Find(e.old.Name()).Input
		} else if in, _, _ = w.homeOf(e.now, definer(nil, commit.Definition(e.now.Definition()))); in == nil {
			continue // writing it will say why
		}
		from := w.checkout.SourceOf(in)
		if from.Options.Where == "" || from.Options.Keyless {
			continue
		}
		if unfiltered[from] == nil {
			unfiltered[from] = w.readUnfiltered(from)
		}
		if hidden := unfiltered[from].Find(e.now.Name()); hidden != nil && !w.isRead(hidden) {
			return refuse(hidden.PlaceOfPart("name"), e.name(),
				fmt.Errorf("the name %q belongs to this record, which the source's `where:` leaves out: choose another, or change the record in a text editor", e.now.Name()))
		}
	}
	return nil
}

// readUnfiltered returns all the records in a source's files, however unfinished they are.
func (w *writer) readUnfiltered(from *project.Source) *source.Set {
	var paths []string
	for _, in := range w.checkout.Inputs {
		if w.checkout.SourceOf(in) == from {
			paths = append(paths, in.File)
		}
	}
	opts, all := from.Options, new(source.Set)
	opts.Where, opts.Step, opts.Open = "", nil, func(path string) ([]byte, error) { return w.checkout.Data(path), nil }
	all.Read(opts, slices.Compact(paths)...)
	all.Deduplicate(w.base.Hasher(), source.ApplyOptions{OnDuplicate: source.KeepFirst})
	return all
}

// isRead reports whether a record is an item after all, under the name that another source gives it.
func (w *writer) isRead(rec *source.Record) bool {
	return slices.ContainsFunc(w.checkout.Records, func(r *source.Record) bool {
		return r.Index() == rec.Index() && r.Line() == rec.Line() && r.Input.Place() == rec.Input.Place()
	})
}
