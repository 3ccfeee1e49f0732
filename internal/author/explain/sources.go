package explain

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// sources are the files of a registry, as far as it has any.
type sources struct {
	origin   *project.Origin   // nil unless a build made the registry
	checkout *project.Checkout // nil if the project cannot be read
	trusted  bool              // the checkout is known to be what the registry holds
	note     string
	setAside []SetAside
}

const changedNote = "The sources have changed since the build. These are the registry's values, and a record that says something else now has at most its old line: 'itemreg build' catches up."

func findSources(s *itemreg.Snapshot, opts Options) *sources {
	if s.Stripped() {
		return &sources{note: "This is a release copy, which keeps only results: ask the registry that it was made from for their steps."}
	}
	origin, built := project.Built(s, opts.DB)
	if !built {
		return &sources{}
	}
	from := &sources{origin: origin, checkout: opts.Checkout}
	if from.checkout == nil {
		p, err := origin.Load()
		if errors.Is(err, fs.ErrNotExist) {
			from.note = fmt.Sprintf("The project %s is missing, so the only places are the lines on which the items stood at the build.", origin.Project())
			return from
		} else if err != nil {
			from.note = fmt.Sprintf("The project %s has changed since the build and cannot be read, so the only places are the lines on which the items stood: 'itemreg build' says more.", origin.Project())
			return from
		}
		from.checkout = p.Read(project.ReadOptions{Cache: opts.Cache})
	}
	switch same, known := origin.Matches(from.checkout); {
	case !origin.Intact(s):
		from.note = "The registry has been changed since its build, so the sources may not say all of this."
	case known && !same:
		from.note = changedNote
	default:
		from.trusted = known
	}
	return from
}

func (s *sources) notes() []string {
	if s.note == "" {
		return nil
	}
	return []string{s.note}
}

// A statement is what an item itself, or one layer, says about it.
type statement struct {
	commit.Definition
	layer    string
	checkout *project.Checkout
	record   *source.Record // that says it, or nil
	fallback source.Place   // without one
}

func (s *sources) statement(it *itemreg.Item, layer string, said commit.Definition) *statement {
	out := &statement{Definition: said, layer: layer, checkout: s.checkout}
	if s.origin == nil {
		return out
	}
	if layer == firstToSpeak(commit.Definition(it.Definition())) {
		out.fallback, _ = s.origin.Where(it)
	}
	if s.checkout == nil {
		return out
	}
	item := s.checkout.Find(it.Name())
	if item == nil {
		return out
	}
	if layer == "" {
		s.noteReplaced(item)
	}
	now, _ := commit.Definition(item.Definition()).In(layer)
	switch {
	case !s.trusted && !sameValues(now, said):
		if s.note == "" {
			s.note = changedNote
		}
	case item.In(layer) == nil: // an export has written the layer into the item's record
		out.fallback = item.Place()
	default:
		out.record = item.In(layer)
	}
	return out
}

// firstToSpeak returns the layer that adds an item, or "" if the item has a record of its own.
func firstToSpeak(def commit.Definition) string {
	if own, _ := def.In(""); len(def.Layers) > 0 && own.Parent == "" && sameValues(own, commit.Definition{}) {
		return def.Layers[0].Name
	}
	return ""
}

// sameValues leaves out the parents, which a registry has by their current names.
func sameValues(a, b commit.Definition) bool {
	changesA, _ := commit.EncodeRelative(a.Relative) // both were decoded
	changesB, _ := commit.EncodeRelative(b.Relative)
	return a.Kind == b.Kind && slices.Equal(a.Tags, b.Tags) && maps.Equal(a.Labels, b.Labels) && changesA == changesB &&
		(len(a.Fields)+len(b.Fields) == 0 || value.JSON(a.Fields) == value.JSON(b.Fields))
}

func (s *sources) noteReplaced(item *source.Record) {
	for _, r := range item.Replaced() {
		s.setAside = append(s.setAside, SetAside{Item: item.Name, Layer: r.Layer(), Place: r.Place(), By: item.Layer()})
	}
}

func (s *statement) step(op string, at source.Place) Step {
	return Step{Op: op, Item: s.Name, Layer: s.layer, Place: at}
}

func (s *statement) placeOf(path string) source.Place {
	if s.record == nil {
		return s.fallback
	}
	return s.checkout.PlaceOfValue(s.record, path)
}

func (s *statement) placeOfPart(part string) source.Place {
	if s.record == nil {
		return s.fallback
	}
	return s.record.PlaceOfPart(part)
}

func (s *statement) placeOfLabel(lang string) source.Place {
	if s.record == nil {
		return s.fallback
	}
	at, _ := s.checkout.PlaceOfLabel(s.record, lang)
	return at
}

func (s *statement) placeOfTag(tag string) source.Place {
	if s.record == nil {
		return s.fallback
	}
	at, _ := s.checkout.PlaceOfTag(s.record, tag)
	return at
}
