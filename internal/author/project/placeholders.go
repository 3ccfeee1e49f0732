package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/value"
)

// checkPlaceholders finds the translations that lack a placeholder of their source. A stale one
// is only a warning, since its source may have gained that. So is a label outside a PO file,
// unless strict, since projects with such labels have always built.
func (c *Checkout) checkPlaceholders(built *itemreg.Snapshot, strict bool) (warnings source.Problems, _ error) {
	type fault struct {
		phrase.Translation
		error
	}
	var faults []fault
	finder := &phrase.Finder{Snapshot: built, From: c.Project.Language()}
	finder.Each(maps.Keys(c.withPlaceholders(built)), nil, func(t phrase.Translation) {
		if err := phrase.Check(t.Source, t.Text); err != nil {
			faults = append(faults, fault{t, err})
		}
	})
	if faults == nil {
		return nil, nil
	}
	marks, err := c.Marks()
	if err != nil {
		return nil, err
	}
	marks.Follow(built)
	slices.SortFunc(faults, func(a, b fault) int {
		return cmp.Or(strings.Compare(a.Item, b.Item), strings.Compare(a.Path(), b.Path()))
	})
	var errs source.Problems
	for _, f := range faults {
		p := source.Problem{Place: c.PlaceOfPhrase(f.Phrase, f.Lang, f.Layer), Item: f.Item, Path: f.Path(), Message: f.Error()}
		state, _ := marks.State(f.Translation)
		switch state {
		case phrase.Stale:
			p.Message = "stale, and " + p.Message
		case phrase.Untracked:
			p.Message += ", or if the source has just gained it, run 'itemreg translate track'"
		}
		if state == phrase.Stale || f.Field == "" && !strict && marks.entries.Entry(f.Translation) == nil {
			warnings = append(warnings, p)
		} else {
			errs = append(errs, p)
		}
	}
	return source.Sort(warnings), source.Sort(errs).Err()
}

// A placeholderScan has the items of a snapshot that may have a text with a placeholder in a language.
type placeholderScan struct {
	of    *itemreg.Snapshot
	lang  string
	found map[*itemreg.Item]bool
}

// withPlaceholders returns the items that may have a translated text with one. Every build asks,
// so after the first with one [Cache] it looks only at those that had one or have changed.
func (c *Checkout) withPlaceholders(built *itemreg.Snapshot) map[*itemreg.Item]bool {
	scan := &placeholderScan{built, c.Project.Language(), map[*itemreg.Item]bool{}}
	var last *placeholderScan
	if cache := c.files.cache; cache != nil {
		last = cache.scan.Load()
		defer cache.scan.Store(scan)
	}
	if last == nil || last.lang != scan.lang || last.of.Schema() != built.Schema() || last.of.Hasher() != built.Hasher() {
		for it := range built.All() {
			scan.look(it)
		}
		return scan.found
	}
	for old := range last.found {
		if it, ok := built.Get(old.Hash()); ok {
			scan.look(it)
		}
	}
	for _, change := range built.Changes(last.of) {
		if change.New != nil {
			scan.look(change.New)
		}
	}
	return scan.found
}

func (s *placeholderScan) look(it *itemreg.Item) {
	if phrase.MayHavePlaceholders(it.Label(s.lang)) {
		s.found[it] = true
	} else if k := s.of.Schema().Kind(it.Kind()); k.Type().HasTexts() {
		for _, f := range k.Fields {
			if !f.Type.HasTexts() {
				continue
			} else if v, _ := it.Field(value.JoinKey("", f.Name)); mayHavePlaceholders(v) {
				s.found[it] = true
			}
		}
	}
}

func mayHavePlaceholders(v any) bool {
	switch v := v.(type) {
	case string:
		return phrase.MayHavePlaceholders(v)
	case []any:
		return slices.ContainsFunc(v, mayHavePlaceholders)
	case map[string]any:
		for _, inner := range v {
			if mayHavePlaceholders(inner) {
				return true
			}
		}
	}
	return false
}
