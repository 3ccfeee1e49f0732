package cli

import (
	"fmt"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diff"
	"github.com/itemreg/itemreg/internal/project"
)

// change commits what edit does to the master copy, and prints the difference.
// item is the argument that names the item concerned, or "".
func (a *app) change(message, item string, edit func(*itemreg.Tx) error) error {
	r, err := a.open(a.db(), itemreg.Options{})
	if err != nil {
		return err
	}
	var before *itemreg.Snapshot
	err = r.Update(func(tx *itemreg.Tx) error {
		before = tx.Base()
		if origin, built := project.Built(before, a.db()); built {
			return pointToSource(origin, before, a.db(), item)
		}
		tx.Describe("", message)
		return edit(tx)
	})
	if err != nil {
		return err
	}
	return a.printChanges(before, r.Snapshot())
}

// pointToSource refuses a change to a built registry, and says where to make it instead.
func pointToSource(origin *project.Origin, s *itemreg.Snapshot, db, item string) error {
	where := "its sources"
	if it, err := find(s, item); err == nil {
		if at, ok := origin.Where(it); ok {
			where = fmt.Sprintf("%s at %s", it.Name(), at)
		}
	}
	return fmt.Errorf("%s is built from %s: edit %s, then run 'itemreg build'", db, origin.Project(), where)
}

func (a *app) printChanges(before, after *itemreg.Snapshot) error {
	entries := diff.Snapshots(before, after)
	if a.json {
		return a.printJSON(map[string]any{"revision": after.Revision(), "changes": entries})
	}
	if len(entries) == 0 {
		a.printf("Nothing changed.\n")
		return nil
	}
	a.printf("%sRevision %d.\n", diff.Text(entries), after.Revision())
	return nil
}
