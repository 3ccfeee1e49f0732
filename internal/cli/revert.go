package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diff"
	"github.com/itemreg/itemreg/internal/project"
)

func init() { register(groupUpkeep, revertCommand) }

func revertCommand(a *app) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "revert REV",
		Short: "Undo a commit, as a new one",
		Long: `Undo the commit with the revision number REV, which 'itemreg log' shows. What later
commits did to other items and fields stays. The revert is refused if one of them changed
the same value, or if a migration ran in that commit or since.`,
		Example: `  itemreg revert 12 --dry-run
  itemreg revert 12`,
		Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			revision, err := strconv.ParseUint(args[0], 10, 64)
			if err != nil {
				return usagef("%q is not a revision number: 'itemreg log' lists them", args[0])
			}
			r, err := a.open(a.db(), itemreg.Options{})
			if err != nil {
				return err
			}
			// This comes first too, since it is the better reason where there are two.
			if err := a.refuseRevertOfBuild(r.Snapshot()); err != nil {
				return err
			}
			var before, after *itemreg.Snapshot
			previewed := errors.New("previewed")
			err = r.Revert(revision, func(tx *itemreg.Tx) (err error) {
				before = tx.Base()
				if err := a.refuseRevertOfBuild(before); err != nil {
					return err
				}
				if after, err = tx.Preview(); err == nil && dryRun {
					return previewed
				}
				return err
			})
			if errors.Is(err, previewed) {
				entries := diff.Snapshots(before, after)
				return a.result(map[string]any{"revision": before.Revision(), "changes": entries, "dry_run": true},
					"%sDry run: nothing was changed.", diff.Text(entries))
			} else if err != nil {
				return err
			}
			return a.printChanges(before, after)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	return cmd
}

func (a *app) refuseRevertOfBuild(s *itemreg.Snapshot) error {
	if origin, built := project.Built(s, a.db()); built {
		return fmt.Errorf("%s is built from %s: undo the change in its sources, then run 'itemreg build'", a.db(), origin.Project())
	}
	return nil
}
