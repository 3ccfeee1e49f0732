package writeback

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/lookup"
)

// A source's `where:` sees only what a record says, so a layer's record repeats the item's values for it.

// conditionFields returns the names that the `where:` of a source, which may be nil, reads.
func conditionFields(s *project.Source) []string {
	if s == nil || s.Options.Where == "" {
		return nil
	}
	_, reads, _ := formula.CompileOpen(s.Options.Where, nil) // it was checked with the project file
	return reads
}

// fieldBelow returns the plain value that the item has for a field before the job's layer, or nil.
func (j *job) fieldBelow(name string) (v any) {
	if j.item == nil {
		return nil
	}
	for _, rec := range j.item.Stack() {
		if rec.Layer() == j.layer || slices.Index(j.project.On(), rec.Layer()) > slices.Index(j.project.On(), j.layer) {
			break
		} else if own := rec.Fields()[name]; own != nil {
			v = own
		}
	}
	for _, parent := range slices.Backward(j.item.Parents()) {
		if it := lookup.Any(j.want, parent); v == nil && it != nil {
			v = it.Fields()[name]
		}
	}
	return v
}

// repeatConditions gives a layer's new record the item's values for the fields that its source's `where:` reads.
func (j *job) repeatConditions() {
	for _, name := range conditionFields(j.checkout.SourceOf(j.in)) {
		if _, says := j.def.Fields[name]; !says && j.fieldBelow(name) != nil {
			j.def.Fields[name] = j.fieldBelow(name)
		}
	}
}

// withoutRepeats returns what a layer's record says but for the values that it only repeats for its source's `where:`.
func (j *job) withoutRepeats(said commit.Definition) commit.Definition {
	said.Fields = maps.Clone(said.Fields)
	for _, name := range conditionFields(j.checkout.SourceOf(j.in)) {
		if reflect.DeepEqual(said.Fields[name], j.fieldBelow(name)) {
			delete(said.Fields, name)
		}
	}
	return said
}

// withoutConditions returns what a record of a checkout, which may be nil, says but for all that its source's `where:` reads.
func withoutConditions(said commit.Definition, c *project.Checkout, rec *source.Record) commit.Definition {
	if rec != nil {
		said.Fields = maps.Clone(said.Fields)
		for _, name := range conditionFields(c.SourceOf(rec.Input)) {
			delete(said.Fields, name)
		}
	}
	return said
}

// A placed record is one that a job has written to a source with a `where:`.
type placed struct {
	name, layer string
	in          *source.Input
}

// checkRead refuses the patched files, which give next, if a `where:` leaves out a record that was written.
func (w *writer) checkRead(next *project.Checkout) error {
	for _, p := range w.filtered {
		if rec := next.Find(p.name).In(p.layer); len(next.Errors) == 0 && (rec == nil || next.SourceOf(rec.Input) == nil) {
			return refuse(p.in.Place(), p.name, fmt.Errorf("this file has `where: %s`, which would leave out its record: also set a value that meets that",
				w.checkout.SourceOf(p.in).Options.Where))
		}
	}
	return nil
}
