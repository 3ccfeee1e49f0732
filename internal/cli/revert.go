package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/release/diff"
)

func init() { register(groupUpkeep, revertCommand) }

func revertCommand(a *app) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "revert REV",
		Short: "Undo a commit, as a new one",
		Long: `Undo the commit with the revision number REV, which 'itemreg log' shows. What later
commits did to other items and fields stays. The revert is refused if one of them changed
the same value, or if a migration ran in that commit or since.

In a registry that is built from sources, make the change in their files. There a
rename is undone by a migration that renames back. A build that switched layers is undone
by another build.`,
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
			s.hasDryRun = true
			var after *itemreg.Snapshot
			previewed := errors.New("previewed")
			err = writeback.RevertWith(s.reg, a.db(), s.options(), revision, func(tx *itemreg.Tx) (err error) {
				s.before = tx.Base()
				if after, err = tx.Preview(); err == nil && dryRun {
					return previewed
				}
				return err
			})
			if errors.Is(err, previewed) {
				entries := diff.Snapshots(s.before, after)
				return a.result(map[string]any{"revision": s.before.Revision(), "changes": entries, "dry_run": true},
					"%sDry run: nothing was changed.", diff.Text(entries))
			}
			return a.report(s, err)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	return cmd
}
