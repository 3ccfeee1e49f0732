package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/writeback"
)

func init() { register(groupUpkeep, revertCommand) }

func revertCommand(a *app) *cobra.Command {
	var dryRun bool
	var skip *bool
	cmd := &cobra.Command{
		Use:   "revert REV",
		Short: "Undo a commit, as a new one",
		Long: `Undo the commit with the revision number REV, which 'itemreg log' shows. What later
commits did to other items and fields stays. The revert is refused if one of them changed
the same value, or if a migration ran in that commit or since.

In a registry that is built from sources, make the change in their files. There a
rename is undone by a migration that renames back. A build that switched layers is undone
by another build. A file that has not changed since gets back the very bytes that it had.`,
		Example: `  itemreg revert 12 --dry-run
  itemreg revert 12`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			revision, err := strconv.ParseUint(args[0], 10, 64)
			if err != nil {
				return usagef("%q is not a revision number: 'itemreg log' lists them", args[0])
			}
			s, err := a.beginSaving()
			if err != nil {
				return err
			}
			s.dryRun, s.skip = dryRun, skip
			return a.report(s, writeback.RevertWith(s.reg, a.db(), s.options(), revision, func(tx *itemreg.Tx) error {
				s.before = tx.Base()
				return nil
			}))
		},
	}
	addDryRunFlag(cmd, &dryRun)
	skip = addSkipFlag(cmd)
	return cmd
}
