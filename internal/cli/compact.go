package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
)

func init() { register(groupUpkeep, compactCommand) }

func compactCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "compact",
		Short:   "Give back the file's unused space",
		Long:    "Rewrite the registry without its unused space. Commits do that by themselves when a quarter of the file is unused.",
		Example: "  itemreg compact",
		Args:    argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			r, err := a.open(a.db(), itemreg.Options{})
			if err != nil {
				return err
			}
			before := fileSize(a.db())
			if err := r.Compact(); err != nil {
				return err
			}
			after := fileSize(a.db())
			return a.result(map[string]any{"bytes_before": before, "bytes": after}, "%s went from %s to %s.", a.db(), numeral.Grouped(before), numeral.Count(after, "byte"))
		},
	}
}

func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
