package cli

import (
	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
)

func init() { register(groupItems, renameCommand) }

func renameCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "rename OLD NEW",
		Short:             "Rename an item, leaving a redirect",
		Long:              "Rename an item. References to it and its children follow, and it still answers to its old name and hash.",
		Example:           "  itemreg rename tin_bar tin_ingot",
		Args:              argCount(2, 2),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.change("rename "+args[0]+" "+args[1], args[0], func(tx *itemreg.Tx) error {
				it, err := findCurrent(tx.Base(), args[0])
				if err != nil {
					return err
				}
				return tx.Rename(it.Name(), args[1])
			})
		},
	}
}
