package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
)

func init() { register(groupRelease, migrateCommand) }

func migrateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Rename and reshape items between releases, and update saves",
		Long: `A migration is a numbered YAML file that renames, merges, retires or reshapes items.
The number of the last one applied is the registry's data version.`,
		Example: `  itemreg migrate suggest releases/1.4.db items.db --write
  itemreg migrate up
  itemreg migrate saves saves/ --at 'inventory[*].item' --version-at version --in-place`,
	}
	cmd.AddCommand(migrateStatusCommand(a), migrateUpCommand(a), migrateSuggestCommand(a), migrateRenumberCommand(a), migrateSavesCommand(a))
	return cmd
}

func addDirFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("dir", "", "the `FOLDER` of migration files (default: the project's, else migrations)")
}

// migrationsDir returns the folder that the flag names, or that of the registry at db.
func migrationsDir(flag string, s *itemreg.Snapshot, db string) (string, error) {
	origin, built := project.Built(s, db)
	if flag != "" || !built {
		return cmp.Or(flag, "migrations"), nil
	}
	p, err := project.Load(origin.Project())
	if err != nil {
		return "", err
	}
	return p.MigrationsDir(), nil
}

func loadMigrations(dir string, mayBeAbsent bool) ([]migrate.Migration, error) {
	list, err := migrate.Load(dir)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return list, migrationFailure(err)
	case mayBeAbsent:
		return nil, nil
	}
	return nil, fmt.Errorf("there is no folder %s: put files such as 0001_herbs.yaml there, or name another with --dir", dir)
}

func migrationFailure(err error) error {
	if list, ok := errors.AsType[parse.Problems](err); ok {
		return problems(list, "nothing was changed")
	}
	if invalid, ok := errors.AsType[*itemreg.InvalidError](err); ok {
		migration, _, _ := strings.Cut(err.Error(), ": "+invalid.Error())
		return problems(invalid.Problems, migration+" would leave them, so nothing was changed")
	}
	return err
}

func migrateStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the data version and the state of each migration",
		Long:    "Show the data version and the state of each migration. Fail if one was edited after it was applied, or skipped.",
		Example: "  itemreg migrate status",
		Args:    argCount(0, 0),
	}
	dirFlag := addDirFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		s, err := a.snapshot()
		if err != nil {
			return err
		}
		dir, err := migrationsDir(*dirFlag, s, a.db())
		if err != nil {
			return err
		}
		list, err := loadMigrations(dir, *dirFlag == "")
		if err != nil {
			return err
		}
		entries, err := migrate.Status(s, list)
		if err != nil {
			return err
		}
		_, built := project.Built(s, a.db())
		var faults error
		rows := [][]string{{"VERSION", "STATE", "MIGRATION"}}
		for i, e := range entries {
			if !built {
				faults = errors.Join(faults, e.Err())
			} else if e.Err() != nil {
				entries[i].State = migrate.Pending // the next build takes the files as they are
			}
			rows = append(rows, []string{strconv.Itoa(e.Version), string(entries[i].State), cmp.Or(relative(e.Path), e.Name)})
		}
		if a.json {
			return cmp.Or(a.printJSON(map[string]any{"data_version": s.DataVersion(), "migrations": entries}), faults)
		}
		if a.printf("%s is at data version %d.\n", a.db(), s.DataVersion()); len(entries) > 0 {
			a.table(rows)
		}
		return faults
	}
	return cmd
}

func migrateUpCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Apply the pending migrations",
		Long: `Apply the pending migrations in order, each in one commit with its record. They are
all tried first, and the registry is backed up. If the run is cut short, run it again.

A registry that is built from sources gets its migrations from 'itemreg build'.`,
		Example: "  itemreg migrate up --dry-run\n  itemreg migrate up",
		Args:    argCount(0, 0),
	}
	dirFlag := addDirFlag(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "print what would change, and change nothing")
	to := cmd.Flags().Int("to", 0, "stop after the migration with this `NUMBER`")
	backup := cmd.Flags().String("backup", "", "the `PATH` of the backup (default: beside the registry, named after its revision)")
	cmd.RunE = func(*cobra.Command, []string) error {
		r, err := a.open(a.db(), itemreg.Options{})
		if err != nil {
			return err
		}
		if origin, built := project.Built(r.Snapshot(), a.db()); built {
			return fmt.Errorf("%s is built from %s: change the sources to match the migrations, then run '%s'", a.db(), origin.Project(), writeback.BuildCommand(origin.Layers()))
		}
		list, err := loadMigrations(cmp.Or(*dirFlag, "migrations"), false)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("to") {
			last := slices.IndexFunc(list, func(m migrate.Migration) bool { return m.Version == *to })
			if now := r.Snapshot().DataVersion(); *to < now {
				return fmt.Errorf("%s is at data version %d, and migrations only go up: to go back, restore a backup or use 'itemreg revert'", a.db(), now)
			} else if last < 0 {
				return fmt.Errorf("no migration has the number %d", *to)
			}
			list = list[:last+1]
		}
		return a.migrateUp(r, list, *dryRun, *backup)
	}
	return cmd
}

func (a *app) migrateUp(r *itemreg.Registry, list []migrate.Migration, dryRun bool, backup string) error {
	plan, err := migrate.DryRun(r, list)
	if err != nil {
		return migrationFailure(err)
	}
	applied, after := plan.Pending, plan.After
	if dryRun || len(applied) == 0 {
		backup = ""
	} else {
		if backup, err = a.backUp(r, backup); err != nil {
			return err
		}
		plan.After = nil // which may be as large as what is now made again
		if applied, err = migrate.Up(r, list); err != nil {
			return fmt.Errorf("stopped at data version %d, and %s has the registry as it was: %v", r.Snapshot().DataVersion(), backup, err)
		}
		after = r.Snapshot()
	}
	entries, state := []migrate.Entry{}, migrate.Applied
	if dryRun {
		state = migrate.Pending
	}
	for _, m := range applied {
		entries = append(entries, migrate.Entry{Version: m.Version, Name: m.Name, Path: m.Path, State: state})
	}
	var changes []diff.Entry
	if a.json || dryRun {
		changes = diff.Snapshots(plan.Before, after)
	}
	result := map[string]any{"data_version": after.DataVersion(), "applied": entries, "changes": changes, "dry_run": dryRun, "backup": backup}
	switch {
	case len(applied) == 0:
		return a.result(result, "%s is up to date, at data version %d.", a.db(), after.DataVersion())
	case dryRun:
		return a.result(result, "%sWould apply %s, up to data version %d.", diff.Text(changes), numeral.Count(len(applied), "migration"), after.DataVersion())
	}
	return a.result(result, "Backed up to %s.\nApplied %s. %s is at data version %d, revision %d.",
		backup, numeral.Count(len(applied), "migration"), a.db(), after.DataVersion(), after.Revision())
}

// backUp returns the path of a backup of r, which a run that was cut short may have made.
func (a *app) backUp(r *itemreg.Registry, chosen string) (string, error) {
	s := r.Snapshot()
	stem := fmt.Sprintf("%s.r%d", a.db(), s.Revision())
	for path, n := cmp.Or(chosen, stem+".bak"), 2; ; path, n = fmt.Sprintf("%s-%d.bak", stem, n), n+1 {
		if !fspath.Exists(path) {
			return path, r.Backup(path)
		}
		if fspath.SameFile(path, a.db()) {
			return "", fmt.Errorf("the backup %s is the registry itself: choose another name", path)
		}
		there, err := itemreg.Open(path, &itemreg.Options{ReadOnly: true})
		if err == nil && there.Snapshot().Digest() == s.Digest() && there.Snapshot().Revision() == s.Revision() {
			return path, nil
		}
		if chosen != "" {
			return "", r.Backup(path) // refused, saying why
		}
	}
}

func migrateSuggestCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest OLD NEW",
		Short: "Draft the migration between two registries",
		Long: `Compare two registries and print the migration between them: the likely renames, each
with its evidence, and the other names that are gone as undecided, with their
candidates. A migration that has an undecided step cannot be applied or built.`,
		Example: "  itemreg migrate suggest releases/1.4.db items.db\n  itemreg migrate suggest releases/1.4.db items.db --write",
		Args:    argCount(2, 2),
	}
	dirFlag := addDirFlag(cmd)
	write := cmd.Flags().Bool("write", false, "also save the draft as the next migration file")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		var releases [2]*itemreg.Snapshot
		for i, path := range args {
			r, err := a.read(path)
			if err != nil {
				return err
			}
			releases[i] = r.Snapshot()
		}
		old, next := releases[0], releases[1]
		on := writeback.Of(next, args[1]).Layers()
		if off := slices.DeleteFunc(slices.Clone(writeback.Of(old, args[0]).Layers()), func(layer string) bool { return slices.Contains(on, layer) }); len(off) > 0 {
			a.warnf("warning: %s is built without the layers %s, so their items seem to be gone: build both with the same", args[1], strings.Join(off, ", "))
		}
		draft, err := migrate.Suggest(old, next)
		if err != nil {
			return err
		}
		removed := []string{}
		for _, u := range draft.Undecided {
			removed = append(removed, u.Name)
		}
		result := map[string]any{"renames": draft.Renames, "removed": removed, "undecided": draft.Undecided}
		summary := fmt.Sprintf("%s, %s undecided.", numeral.Count(len(draft.Renames), "likely rename"), numeral.Grouped(len(removed)))
		if len(draft.Renames)+len(removed) == 0 {
			summary = fmt.Sprintf("%s accounts for every name of %s, so no migration is needed.", args[1], args[0])
		} else if *write {
			dir, err := migrationsDir(*dirFlag, next, args[1])
			if err != nil {
				return err
			}
			file, err := draft.Save(dir, "renames", max(old.DataVersion(), next.DataVersion()))
			if err != nil {
				return migrationFailure(err)
			}
			result["migration"], summary = file, fmt.Sprintf("%s Wrote %s: read it before you apply it.", summary, file)
		}
		if a.json {
			return a.printJSON(result)
		}
		a.printf("%s", draft.YAML())
		_ = a.stdout.Flush() // the summary comes last on a terminal; Main sees a failure again
		a.warnf("%s", summary)
		return nil
	}
	return cmd
}
