package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/writeback"
)

func init() { register(groupItems, renameCommand) }

func renameCommand(a *app) *cobra.Command {
	var dryRun bool
	var skip *bool
	cmd := &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Rename an item, leaving a redirect",
		Long: `Rename an item. References to it and its children follow, and it still answers to
its old name and hash. If OLD is already gone and NEW exists, only the redirect is made,
with a warning in case OLD is a slip.

In a registry that is built from sources, change the name and the references in
their files, and write the migration file. If you have changed the key in its file
already, write only the migration. A reference that a formula computes may go on using
the old name, and with --skip-unwritable so do those in a workbook that is open.

The files of every layer follow, also those of layers that are off. One that is read-only
or does not build gets a warning, and goes on working through the old name.`,
		Example:           "  itemreg rename tin_bar tin_ingot",
		Args:              argCount(2, 2),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.beginSaving()
			if err != nil {
				return err
			}
			s.dryRun, s.skip = dryRun, skip
			from, to := args[0], args[1]
			if s.before, err = writeback.Adopt(s.reg, a.db(), s.options(), from, to); err == nil && s.before == nil {
				err = s.update("rename "+from+" "+to, func(tx *itemreg.Tx) error { return s.rename(tx, from, to) })
			}
			return a.report(s, err)
		},
	}
	addDryRunFlag(cmd, &dryRun)
	skip = addSkipFlag(cmd)
	return cmd
}

func (s *saving) rename(tx *itemreg.Tx, from, to string) error {
	it, err := findCurrent(tx.Base(), from)
	if err == nil {
		return tx.Rename(it.Name(), to)
	}
	if why := s.whyAbsent(tx.Base(), from, nil); why != nil { // the item is not gone, so its name is not free for a redirect
		return why
	}
	if _, exists := tx.Base().Lookup(to); exists && tx.Redirect(from, to) == nil {
		s.notes = nil // from an earlier try
		if !wasKnown(s.opened, from) && !wasKnown(tx.Base(), from) {
			s.notes = append(s.notes, fmt.Sprintf("warning: %q becomes an old name of %q, but no item has that name%s", from, to, didYouMean(tx.Base(), from)))
		}
		return nil
	}
	return err
}

// wasKnown reports whether a name is an item's, now or as an old one.
func wasKnown(s *itemreg.Snapshot, name string) bool {
	_, known := s.Lookup(name)
	return known
}
