package cli

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diff"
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
		tx.Describe("", message)
		return edit(tx)
	})
	if err != nil {
		return err
	}
	return a.printChanges(before, r.Snapshot())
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
