package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
)

func init() { register(groupItems, rmCommand) }

func rmCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rm ITEM...",
		Short: "Remove items",
		Long: `Remove items, in one commit. An item that others refer to or inherit from is refused.
For an item that has shipped, retire it in a migration instead.

In a registry that is built from sources, remove the items' lines from their files.`,
		Example:           "  itemreg rm rusty_sword",
		Args:              argCount(1, -1),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.change("rm "+strings.Join(args, " "), func(tx *itemreg.Tx) error {
				for _, arg := range args {
					it, err := findCurrent(tx.Base(), arg)
					if err != nil {
						return err
					}
					if err := tx.Delete(it.Name()); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
}
