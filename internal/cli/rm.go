package cli

import (
	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/writeback"
)

func init() { register(groupItems, rmCommand) }

func rmCommand(a *app) *cobra.Command {
	var layer string
	var dryRun bool
	var skip *bool
	cmd := &cobra.Command{
		Use:   "rm ITEM...",
		Short: "Remove items",
		Long: `Remove items, in one commit. An item that others refer to or inherit from is refused.
For an item that has shipped, retire it in a migration instead.

In a registry that is built from sources, remove the items' lines or rows from their files, and
from those of the layers that are on. An item that a layer replaces, or that one which
is off changes or needs, is refused with the places.

With --layer, remove only what that layer says about the items. It may be off.`,
		Example:           "  itemreg rm rusty_sword\n  itemreg rm iron_sword --layer weekend",
		Args:              argCount(1, -1),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.beginSavingIn(layer)
			if err != nil {
				return err
			}
			s.dryRun, s.skip = dryRun, skip
			message := commandLine("rm", args, layer)
			if layer != "" {
				return a.report(s, writeback.RemoveRecords(s.reg, s.db, s.options(), layer, func(tx *itemreg.Tx) ([]string, error) {
					s.before = tx.Base()
					tx.Describe("", message)
					return s.currentNames(tx.Base(), args)
				}))
			}
			return a.report(s, s.update(message, func(tx *itemreg.Tx) error {
				names, err := s.currentNames(tx.Base(), args)
				for i := 0; err == nil && i < len(names); i++ {
					err = tx.Delete(names[i])
				}
				return err
			}))
		},
	}
	cmd.Flags().StringVar(&layer, "layer", "", "remove the record that the layer `NAME` has for each item")
	addDryRunFlag(cmd, &dryRun)
	skip = addSkipFlag(cmd)
	return cmd
}

func (s *saving) currentNames(base *itemreg.Snapshot, args []string) (names []string, _ error) {
	for _, arg := range args {
		it, err := findCurrent(base, arg)
		if err != nil {
			return nil, s.whyAbsent(base, arg, err)
		}
		names = append(names, it.Name())
	}
	return names, nil
}
