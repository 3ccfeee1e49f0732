package cli

import (
	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/diag/numeral"
)

func init() { register(groupUpkeep, backupCommand) }

func backupCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "backup OUT",
		Short:   "Write a checked copy of the registry",
		Long:    "Write a checked copy of the registry, history included, while others use it. OUT must not exist.",
		Example: "  itemreg backup items-before-patch.db",
		Args:    argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := a.readChosen()
			if err != nil {
				return err
			}
			if err := r.Backup(args[0]); err != nil {
				return err
			}
			// The file may have moved on since it was opened, so ask the copy.
			if r, err = a.read(args[0]); err != nil {
				return err
			}
			s := r.Snapshot()
			return a.result(map[string]any{"path": args[0], "items": s.Len(), "revision": s.Revision()},
				"Wrote revision %d, %s, to %s.", s.Revision(), numeral.Count(s.Len(), "item"), args[0])
		},
	}
}
