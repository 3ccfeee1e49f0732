package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/project"
	"github.com/itemreg/itemreg/migrate"
)

func init() { register(groupItems, renameCommand) }

func renameCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Rename an item, leaving a redirect",
		Long: `Rename an item. References to it and its children follow, and it still answers to
its old name and hash. If OLD is already gone and NEW exists, only the redirect is made.

In a registry that is built from sources, write the migration file that says so.`,
		Example:           "  itemreg rename tin_bar tin_ingot",
		Args:              argCount(2, 2),
		ValidArgsFunction: a.completeItem,
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := a.open(a.db(), itemreg.Options{})
			if err != nil {
				return err
			}
			if origin, built := project.Built(r.Snapshot(), a.db()); built {
				return a.renameInProject(r, origin, args[0], args[1])
			}
			return a.change("rename "+args[0]+" "+args[1], args[0], func(tx *itemreg.Tx) error {
				_, err := rename(tx, args[0], args[1])
				return err
			})
		},
	}
}

// rename returns the item as it was, or nil if it only made the redirect.
func rename(tx *itemreg.Tx, from, to string) (*itemreg.Item, error) {
	it, err := findCurrent(tx.Base(), from)
	if err == nil {
		return it, tx.Rename(it.Name(), to)
	}
	if _, exists := tx.Base().Lookup(to); exists && tx.Redirect(from, to) == nil {
		return nil, nil
	}
	return nil, err
}

func (a *app) renameInProject(r *itemreg.Registry, origin *project.Origin, from, to string) error {
	// The rename is tried on the registry and abandoned: only a build may change that.
	var it *itemreg.Item
	tried := errors.New("tried")
	if err := r.Update(func(tx *itemreg.Tx) (err error) {
		if it, err = rename(tx, from, to); err != nil {
			return err
		}
		return tried
	}); !errors.Is(err, tried) {
		return err
	}
	s, next := r.Snapshot(), "run 'itemreg build'"
	result := map[string]any{}
	if it != nil {
		if it.IsTemplate() {
			return pointToSource(origin, s, a.db(), from) // no save holds it, so it needs no migration
		}
		from = it.Name()
		if at, ok := origin.Where(it); ok {
			result["source"], next = at, fmt.Sprintf("change the name at %s, then %s", at, next)
		}
	}
	p, err := project.Load(origin.Project())
	if err != nil {
		return err
	}
	file, err := recordRename(s, p.MigrationsDir(), from, to)
	if err != nil {
		return err
	}
	result["from"], result["to"], result["migration"] = from, to, file
	if file == "" {
		return a.result(result, "A migration renames %s to %s already. Now %s.", from, to, next)
	}
	return a.result(result, "Wrote %s. Now %s.", relative(file), next)
}

// recordRename writes a migration file and returns its path, or "" if the
// migrations in dir make that rename already.
func recordRename(s *itemreg.Snapshot, dir, from, to string) (string, error) {
	redirects := func() (map[string]string, error) {
		list, err := loadMigrations(dir, true)
		if err != nil {
			return nil, err
		}
		return migrate.Redirects(s.Hasher(), list)
	}
	known, err := redirects()
	if err != nil {
		return "", err
	}
	for old, now := range known {
		if s.Hasher().Check(old) == s.Hasher().Check(from) && now == to {
			return "", nil
		}
	}
	draft := migrate.Draft{Renames: []migrate.Rename{{From: from, To: to}}}
	file, err := draft.Save(dir, "rename "+from, 0)
	if err != nil {
		return "", err
	}
	// It may be at odds with a migration that has not been built yet.
	if _, err := redirects(); err != nil {
		return "", errors.Join(fmt.Errorf("the rename was not recorded: %w", err), os.Remove(file))
	}
	return file, nil
}
