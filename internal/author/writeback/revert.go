package writeback

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
)

// checkRevertible fails unless the migrations of a revision, if it has any, each
// rename an item that it renamed. Later ones do not matter, since in a project they move only names.
func (s *session) checkRevertible(revision uint64) error {
	switch revision {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("%w: revision 1 is the first build, and undoing it would empty the sources", itemreg.ErrConflict)
	}
	after, err1 := s.reg.SnapshotAt(revision)
	before, err2 := s.reg.SnapshotAt(revision - 1)
	if err1 != nil || err2 != nil {
		return nil // the revert says why
	}
	if err := s.checkSameLayers(before, after); err != nil {
		return err
	}
	undoable := after.DataVersion() >= before.DataVersion()
	for _, m := range after.MigrationsAfter(before.DataVersion()) {
		undoable = undoable && len(m.Moves) > 0
		for _, move := range m.Moves {
			if move.Step == "retire" {
				return fmt.Errorf("%w: revision %d retired %q in migration %d, which saved games may have been through. "+
					"If it has not shipped, delete that migration's file and restore the item's lines with git", itemreg.ErrConflict, revision, move.From, m.Version)
			}
			undoable = undoable && move.Step == "rename" && stored(before, move.From) != nil && stored(before, move.To) == nil
		}
	}
	if !undoable {
		return fmt.Errorf("cannot revert revision %d: %w", revision, commit.ErrRanMigration)
	}
	return nil
}

// checkSameLayers fails unless the revision that gave after can be undone with the layers that are on now.
func (s *session) checkSameLayers(before, after *itemreg.Snapshot) error {
	revision := after.Revision()
	then, switched := project.NextSwitch(s.reg.Snapshot(), revision)
	switch {
	case !switched:
		return nil
	case then.Unknown:
		return fmt.Errorf("%w: layers have been switched too often since revision %d to tell which were on: make the change anew", itemreg.ErrConflict, revision)
	case then.Revision == revision:
		return fmt.Errorf("%w: revision %d switched layers, which is no change to the files: to switch back, run '%s'", itemreg.ErrConflict, revision, BuildCommand(then.Chosen))
	case slices.Equal(then.On, s.project.On()):
		return nil
	}
	for _, name := range differing(before, after) {
		if !s.showsChange(stored(before, name), stored(after, name), stored(s.reg.Snapshot(), name)) {
			return fmt.Errorf("%w: revision %d changed %q while other layers were on: run '%s' first", itemreg.ErrConflict, revision, name, BuildCommand(then.Chosen))
		}
	}
	return nil
}

// showsChange reports whether an item as it is today has all the records that differ between old and now. Any may be nil.
func (s *session) showsChange(old, now, today *itemreg.Item) bool {
	if old == nil || now == nil {
		return false
	}
	a, b := commit.Definition(old.Definition()), commit.Definition(now.Definition())
	return !slices.ContainsFunc(layersOf(a, b), func(layer string) bool {
		x, _ := a.In(layer)
		y, _ := b.In(layer)
		return !reflect.DeepEqual(x, y) &&
			(today == nil || definer(nil, commit.Definition(today.Definition())) != definer(nil, b) || layer != "" && !slices.Contains(s.project.On(), layer))
	})
}
