package writeback

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
)

// This file keeps a name from meaning something else than it did, to a layer or a target.

// checkNewNames refuses a new item with the name of one that a layer which is off adds, since the two would merge.
func (s *session) checkNewNames(in *intent) error {
	isNew := func(e edit) bool { return e.old == nil }
	if !slices.ContainsFunc(in.edits, isNew) {
		return nil
	}
	off := s.checkout.OffItems()
	for _, e := range in.edits {
		if rec := off(e.name()); rec != nil && isNew(e) {
			return refuse(rec.Place(), e.name(), fmt.Errorf("%w: the layer %s has an item named %q: choose another, or change that one with --layer %[2]s", itemreg.ErrNameTaken, rec.Layer(), rec.Name))
		}
	}
	return nil
}

// checkRemovals refuses a rename after which a layer's `remove:` would take out other items.
func (s *session) checkRemovals(main *intent) error {
	for _, l := range s.project.Layers {
		if rule, _ := l.Removes(); rule == "" || len(main.newNames) == 0 {
			continue
		}
		// The layer may be on with any other, so that one's items count too.
		intents := []*intent{main}
		for _, c := range s.choices {
			if c.intent != nil {
				intents = append(intents, c.intent)
			}
		}
		for _, in := range intents {
			if flip, found := s.project.RemovalFlip(l, in.base, in.want); found {
				return refuse(flip.At, flip.Item, fmt.Errorf("after the rename, the `remove:` of the layer %s would %s this item: first make that say the same of both names",
					l.Name, map[bool]string{true: "take out", false: "no longer take out"}[flip.Now]))
			}
		}
	}
	return nil
}

// warnOfTargets points out each target that keeps other items after a rename.
func (s *session) warnOfTargets(in *intent) {
	if len(in.newNames) == 0 {
		return
	}
	for _, t := range s.project.Targets() {
		flip, found := t.Flip(in.base, in.want)
		for _, c := range s.choices {
			if !found && c.intent != nil {
				flip, found = t.Flip(c.intent.base, c.intent.want)
			}
		}
		if found {
			s.warnings = append(s.warnings, source.Problem{Place: flip.At, Item: flip.Item, Message: fmt.Sprintf("after the rename, the target %s %s this item: if that is not meant, change its `where:`",
				t.Name, map[bool]string{true: "keeps", false: "no longer keeps"}[flip.Now])})
		}
	}
}
