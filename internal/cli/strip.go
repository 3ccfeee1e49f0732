package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/diag/numeral"
)

func init() { register(groupRelease, stripCommand) }

func stripCommand(a *app) *cobra.Command {
	return a.withTarget(&cobra.Command{
		Use:   "strip OUT",
		Short: "Write a release copy without names",
		Long: `Write a read-only release copy that has no names and no history, and put the names in
the sidecar OUT.names. With the sidecar beside it, the copy shows names again.`,
		Example: "  itemreg strip release.db\n  itemreg strip client.db --target client",
		Args:    argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.targetSnapshot()
			if err != nil {
				return err
			}
			if s.Stripped() && s.Len() > 0 && len(s.Names()) == 0 {
				return fmt.Errorf("%s has no names to put in a sidecar: put its own beside it, or strip the registry that it was made from", a.lastFile())
			}
			out := args[0]
			if err := s.Strip(out); err != nil {
				return err
			}
			return a.result(map[string]any{"path": out, "sidecar": out + ".names", "items": s.Len(), "revision": s.Revision()},
				"Wrote %s to %s, and their names to %[2]s.names.", numeral.Count(s.Len(), "item"), out)
		},
	})
}
