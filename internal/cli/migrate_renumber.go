package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/renumber"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/value"
)

func migrateRenumberCommand(a *app) *cobra.Command {
	var opts renumber.Options
	cmd := &cobra.Command{
		Use:   "renumber [PROJECT]",
		Short: "Give new numbers to migrations that clash after a merge",
		Long: `Rename the migration files that have not shipped, so that they come after those that have.
Each branch's order stays, and so does the text of the files.

What a git tag has counts as shipped. So does what the main branch has, unless --against or
--against-git says what has. Nothing is changed if that cannot be told, if two files with one
number have both shipped, or if the branches' migrations contradict each other.`,
		Example: `  itemreg migrate renumber
  itemreg migrate renumber --against releases/1.4.pack --dry-run
  itemreg migrate renumber --against-git origin/live`,
		Args: argCount(0, 1),
	}
	dirFlag := addDirFlag(cmd)
	against := cmd.Flags().StringArray("against", nil, "a registry, copy or pack `FILE` that has shipped; can be repeated")
	cmd.Flags().StringArrayVar(&opts.Revisions, "against-git", nil, "a git `REVISION` that has shipped; can be repeated")
	cmd.Flags().StringArrayVar(&opts.Tags, "git-tags", nil, "only the git tags that match `PATTERN` are releases; can be repeated")
	dryRun := cmd.Flags().Bool("dry-run", false, "print what would change, and change nothing")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		var own *itemreg.Snapshot
		if r, err := a.read(a.db()); err == nil { // the command needs none
			own = r.Snapshot()
		}
		dir, err := a.findMigrations(strings.Join(args, ""), *dirFlag, own, &opts)
		if err != nil {
			return listed(err, "nothing was changed")
		}
		for _, path := range *against {
			r, err := a.read(path)
			if err != nil {
				return err
			} else if _, built := project.Built(r.Snapshot(), path); built && fspath.SameFile(path, a.db()) {
				return fmt.Errorf("%s is your own build, which does not show what has shipped: give a copy or a pack of the last release", path)
			}
			opts.Releases = append(opts.Releases, renumber.Release{Path: path, Content: r.Snapshot()})
		}
		plan, err := renumber.Prepare(dir, opts)
		if err == nil && !*dryRun {
			err = plan.Apply()
		}
		if err != nil {
			return migrationFailure(err)
		}
		a.warnOfApplied(own, plan)
		return a.result(map[string]any{"renumbered": plan.Moves, "kept": plan.Kept, "dry_run": *dryRun}, "%s", value.PrintableLines(relative(renumberText(plan, *dryRun))))
	}
	return cmd
}

// findMigrations returns the folder of the flag, the project or the registry, and notes how names are hashed. own may be nil.
func (a *app) findMigrations(path, flag string, own *itemreg.Snapshot, opts *renumber.Options) (dir string, err error) {
	p, err := project.Load(path)
	switch {
	case err == nil:
		dir, opts.Hasher = p.MigrationsDir(), p.Hasher()
	case path != "" || !errors.Is(err, fs.ErrNotExist):
		return "", err
	case own != nil:
		if dir, err = migrationsDir(flag, own, a.db()); err != nil {
			return "", err
		}
		opts.Hasher = own.Hasher()
	}
	dir = cmp.Or(flag, dir, "migrations")
	if _, err := os.Stat(dir); err != nil && (p == nil || flag != "") {
		return "", fmt.Errorf("there is no folder %s: name the project, or the folder with --dir", dir)
	}
	return dir, nil
}

// warnOfApplied tells if a registry that is its own master copy has been through a file under its old number. A built one needs only a build.
func (a *app) warnOfApplied(own *itemreg.Snapshot, plan *renumber.Plan) {
	if own == nil {
		return
	} else if _, built := project.Built(own, a.db()); built {
		return
	}
	for _, m := range plan.Moves {
		if slices.ContainsFunc(own.Migrations(), func(r itemreg.MigrationRecord) bool { return r.Version == m.OldVersion && r.Checksum == m.Checksum }) {
			a.warnf("warning: %s has been through %s as number %d: go back to its backup from before that, then run 'itemreg migrate up'", a.db(), m.From, m.OldVersion)
			return
		}
	}
}

func renumberText(plan *renumber.Plan, dryRun bool) string {
	if len(plan.Moves) == 0 {
		return "No migration needs another number."
	}
	var b strings.Builder
	for _, k := range plan.Kept {
		fmt.Fprintf(&b, "%s stays: it is in %s\n", k.Path, k.In)
	}
	for _, m := range plan.Moves {
		fmt.Fprintf(&b, "%s → %s\n", m.From, m.To)
	}
	if dryRun {
		return fmt.Sprintf("%sWould renumber %s.", &b, numeral.Count(len(plan.Moves), "migration"))
	}
	return fmt.Sprintf("%sRenumbered %s. Build, and commit the new names.", &b, numeral.Count(len(plan.Moves), "migration"))
}
