package writeback

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// SwitchedOn returns nil if a layer is on in the registry at the path db. Otherwise it returns a registry in
// memory with just that layer and those that it needs. Its path is "", and a change to it goes to the project's files.
func SwitchedOn(reg *itemreg.Registry, db, layer string) (*itemreg.Registry, error) {
	origin, built := project.Built(reg.Snapshot(), db)
	if !built || slices.Contains(origin.On(), layer) {
		return nil, nil
	}
	p, err := project.Load(origin.Project())
	if err == nil {
		p, err = p.With(layer)
	}
	if err == nil {
		_, err = p.FinishChange()
	}
	var other *itemreg.Registry
	if err == nil {
		other, err = inMemory(reg.Snapshot())
	}
	if err == nil {
		_, err = p.Read(project.ReadOptions{}).BuildInto(other, "", project.BuildOptions{})
	}
	if isProblems(err) {
		return nil, fmt.Errorf("the layer %s does not build, so mend this first:\n%w", layer, err)
	}
	return other, err
}

// RemoveRecords is [UpdateWith] for a change that removes all that a layer says about the items whose names fn returns.
// An item that the layer adds goes, and one that it replaces is again what it was.
func RemoveRecords(reg *itemreg.Registry, db string, opts Options, layer string, fn func(*itemreg.Tx) ([]string, error)) error {
	return change(reg, db, opts, 0, func(s *session, tx *itemreg.Tx) error {
		names, err := fn(tx)
		if err != nil {
			return err
		}
		var replaced []edit
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			it := stored(tx.Base(), name)
			if _, says := saidBy(it, layer); !says {
				return fmt.Errorf("the layer %s has no record for %q that applies now", layer, name)
			}
			def := commit.Definition(it.Definition())
			isFirst := definer(nil, def) == layer
			if s != nil {
				isFirst, s.dropped[it.Name()] = s.checkout.Find(name).Layer() == layer, layer
			}
			switch {
			case !isFirst:
				err = tx.Put(itemreg.Definition(def.Without(layer)))
			case s != nil && s.checkout.Find(name).Replaced() != nil:
				replaced = append(replaced, edit{old: it, now: it})
			case len(def.Layers) > 1:
				err = fmt.Errorf("the layer %s adds %q, and %s changes it: remove that record first, or the item without --layer", layer, name, def.Layers[1].Name)
			default:
				err = tx.Delete(name)
			}
			if err != nil {
				return err
			}
		}
		if replaced == nil {
			return nil
		}
		return s.uncover(tx, replaced)
	})
}

// uncover puts the items as they would be without the dropped records that replace them, which only the files can tell.
func (s *session) uncover(tx *itemreg.Tx, replaced []edit) error {
	patched, err := newWriter(s, &intent{base: tx.Base(), want: tx.Base(), edits: replaced}, false).write(nil)
	if err != nil {
		return err
	}
	next := s.checkout.With(patched, nil)
	for _, e := range replaced {
		rec := next.Find(e.name())
		if rec == nil {
			return refuse(s.checkout.Find(e.name()).Place(), e.name(), patch.ErrLayout)
		} else if err := tx.Put(rec.Definition()); err != nil {
			return err
		}
	}
	return nil
}
