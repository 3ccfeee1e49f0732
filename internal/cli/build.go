package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/numeral"
)

func init() { register(groupData, buildCommand) }

func buildCommand(a *app) *cobra.Command {
	var opts project.BuildOptions
	var watch bool
	var watching project.WatchOptions
	cmd := &cobra.Command{
		Use:   "build [PROJECT]",
		Short: "Make the registry match itemreg.yaml and its sources",
		Long: `Make the registry match a project, in one commit, or in none if it does already. PROJECT is a
project file or a folder with an itemreg.yaml; by default it is the one in the current folder.
If anything is wrong, every faulty cell or line is named and nothing changes.

With --watch it builds again whenever a file is saved. There, a build that would empty a file or
remove many items is held until you press Enter or run a plain build.

Only the layers that --layer names are on, with those that they need.`,
		Example: `  itemreg build
  itemreg build --dry-run
  itemreg build --layer weekend --layer cn
  itemreg build data --db server/items.db --watch`,
		Args: argCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := strings.Join(args, "")
			switch {
			case watch && watching.Quiet <= 0:
				return usagef("--quiet-period must be more than zero, such as 500ms")
			case watch:
				watching.Force, watching.MaxInherited = opts.Force, a.maxInherited()
				watching.Layers, watching.Strict = opts.Layers, opts.Strict
				return a.watchProject(path, watching)
			case cmd.Flags().Changed("quiet-period"):
				return usagef("--quiet-period goes with --watch")
			}
			checkout, result, err := a.build(path, a.db(), opts)
			if err != nil {
				return err
			}
			return a.result(buildJSON(result, checkout.Warnings, opts.DryRun), "%s", buildText(result, a.db(), opts.DryRun))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&opts.Layers, "layer", nil, "turn on the layer `NAME`; can be repeated")
	flags.BoolVar(&opts.Strict, "strict", false, "fail if two layers set one value differently, or a label loses a placeholder")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "check everything, and change nothing")
	flags.BoolVar(&opts.Force, "force", false, "discard changes to the registry that no build made")
	flags.BoolVar(&watch, "watch", false, "build again whenever a file is saved")
	flags.DurationVar(&watching.Quiet, "quiet-period", project.DefaultQuiet, "the `TIME` for which --watch lets files rest before it builds")
	flags.BoolVar(&watching.AllowRemove, "allow-remove", false, "let --watch remove any number of items, as a plain build does")
	cmd.MarkFlagsMutuallyExclusive("watch", "dry-run")
	return cmd
}

// build builds the project at path, and shows its progress and warnings.
func (a *app) build(path, db string, opts project.BuildOptions) (*project.Checkout, *project.Result, error) {
	progress := a.progress()
	read := project.ReadOptions{Progress: func(file string, records int) { progress.show("Reading "+filepath.Base(file), records, 0) }}
	opts.MaxInherited = a.maxInherited()
	opts.Progress = func(done, total int) { progress.show("Checking", done, total) }
	checkout, result, err := project.Build(path, db, read, opts)
	if progress.clear(); checkout != nil {
		a.printWarnings(checkout.Warnings)
	}
	return checkout, result, listed(err, "nothing was built")
}

// listed makes the problems in err, if it has any, print one to a line.
func listed(err error, what string) error {
	if list, ok := errors.AsType[source.Problems](err); ok {
		return problems(list, what)
	}
	return err
}

func buildJSON(r *project.Result, warnings source.Problems, dryRun bool) map[string]any {
	return map[string]any{
		"items": r.Snapshot.Len(), "added": len(r.Added), "changed": len(r.Changed), "renamed": len(r.Renamed), "removed": len(r.Removed),
		"committed": r.Committed, "revision": r.Revision, "dry_run": dryRun, "layers": append([]string{}, r.On...), "warnings": append(source.Problems{}, warnings...),
	}
}

func buildText(r *project.Result, db string, dryRun bool) string {
	var counts []string
	for i, names := range [][]string{r.Added, r.Changed, r.Renamed, r.Removed} {
		text := numeral.Grouped(len(names)) + " " + []string{"added", "changed", "renamed", "removed"}[i]
		if len(names) <= 3 {
			text += " (" + strings.Join(names, ", ") + ")"
		}
		if len(names) > 0 {
			counts = append(counts, text)
		}
	}
	summary, items := cmp.Or(strings.Join(counts, ", "), "No item changed"), numeral.Count(r.Snapshot.Len(), "item")
	if len(r.On) > 0 {
		items += " with " + strings.Join(r.On, ", ")
	}
	if len(r.Off) > 0 {
		summary += ". Switched off: " + strings.Join(r.Off, ", ")
	}
	switch {
	case dryRun:
		return fmt.Sprintf("%s. %s would have %s; this was a dry run.", summary, db, items)
	case !r.Committed:
		return fmt.Sprintf("Nothing changed. %s has %s at revision %d.", db, items, r.Revision)
	}
	return fmt.Sprintf("%s. %s has %s at revision %d.", summary, db, items, r.Revision)
}

func (a *app) watchProject(path string, opts project.WatchOptions) error {
	ctx, stop := untilInterrupted()
	defer stop()
	remedy := "Finish saving, or run 'itemreg build' to go ahead."
	if a.onTerminal() && inForeground(a.stdin) {
		allow := make(chan struct{})
		opts.Allow, remedy = allow, "Finish saving, or press Enter to go ahead."
		go func() {
			for lines := bufio.NewScanner(a.stdin); lines.Scan(); {
				allow <- struct{}{}
			}
		}()
	}
	first := true
	opts.Report = func(r project.Report) {
		a.printReport(r, remedy)
		if first {
			a.warnf("Watching for changes. Ctrl-C stops.")
		}
		first = false
	}
	return project.Watch(ctx, path, a.db(), opts)
}

// printReport shows one build of many. With --json it is one line.
func (a *app) printReport(r project.Report, remedy string) {
	defer func() { _ = a.stdout.Flush() }()
	held, now := errors.Is(r.Err, project.ErrHeld), time.Now().Format(time.TimeOnly)
	if a.json {
		list, _ := errors.AsType[source.Problems](r.Err)
		line := map[string]any{"held": held, "problems": append(source.Problems{}, list...)}
		if r.Err == nil {
			line = buildJSON(r.Result, r.Warnings, false)
		} else {
			line["error"] = listed(r.Err, "nothing was built").Error()
		}
		_ = a.printJSONLine(line)
		return
	}
	a.printWarnings(r.Warnings)
	switch {
	case held:
		a.warnf("%s %v. %s", now, r.Err, remedy)
	case r.Err != nil:
		a.printError(listed(r.Err, "the registry keeps its last good data"))
	default:
		a.printf("%s %s\n", now, buildText(r.Result, a.db(), false))
	}
}
