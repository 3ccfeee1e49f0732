package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/saves"
)

type savesFlags struct {
	saves.Options
	at, keys, ids, idKeys []string
	from                  int
	old, onClash          string
	inPlace, table        bool
}

func migrateSavesCommand(a *app) *cobra.Command {
	var f savesFlags
	cmd := &cobra.Command{
		Use:   "saves FILE|FOLDER...",
		Short: "Bring players' saves up to the registry's data version",
		Long: `Replace old names, hashes and ids in JSON, JSON Lines, CSV and msgpack saves with
today's. Every other byte stays as it is. Unknown and retired items are reported
and kept. All files are checked before any is written, and each is written whole.

A path is like inventory[*].id, where * is any one key or index and ** is any
number of them. In CSV it is a column. A path that leads to no item is an error.`,
		Example: `  itemreg migrate saves saves/ --at 'inventory[*].item' --keys bank --version-at version --in-place
  itemreg migrate saves players.jsonl --at '**.id' --prefix minecraft: --from 2 --out migrated/
  itemreg migrate saves bags.csv --ids item_id --old releases/1.4.db --out migrated/
  itemreg migrate saves --table --from 2 > renames.csv`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.at, "at", nil, "a `PATH` to item names or hashes (repeatable, as are the next five)")
	flags.StringArrayVar(&f.keys, "keys", nil, "a `PATH` to maps whose keys are item names or hashes")
	flags.StringArrayVar(&f.ids, "ids", nil, "a `PATH` to numeric ids of the --old release")
	flags.StringArrayVar(&f.idKeys, "id-keys", nil, "a `PATH` to maps whose keys are such ids")
	flags.StringArrayVar(&f.Prefixes, "prefix", nil, "`TEXT` that stands before each name, such as minecraft:")
	flags.StringArrayVar(&f.Ignore, "ignore", nil, "a `PATH` that holds no items, even if its text equals an old name")
	flags.BoolVar(&f.Signed, "signed", false, "hashes are stored as signed integers")
	flags.StringVar(&f.VersionPath, "version-at", "", "the `PATH` to each save's data version, which is updated")
	flags.IntVar(&f.from, "from", 0, "the data `VERSION` of saves that carry none (default: that of --old, else 0)")
	flags.StringVar(&f.old, "old", "", "the `REGISTRY` that wrote the saves, to convert its ids or its hashes of another algorithm")
	flags.StringVar(&f.IDField, "id-field", "", "the `FIELD` of an item's numeric id, if the schema declares none")
	flags.StringVar(&f.onClash, "on-clash", "error", "when two keys become one: error, or add their numbers")
	flags.StringVar(&f.Placeholder, "placeholder", "", "the `ITEM` to put where one is gone and its name or id now means another")
	flags.StringVar(&f.Format, "format", "", "json, jsonl, csv or msgpack, for files whose extension doesn't tell")
	flags.StringVar(&f.Match, "match", "", "in a folder, only files named like this `PATTERN`, in the same letter case, are saves")
	flags.StringVar(&f.Out, "out", "", "write the saves, and copy the other files, to this `FOLDER`")
	flags.BoolVar(&f.inPlace, "in-place", false, "replace the saves; needs --version-at")
	flags.BoolVar(&f.DryRun, "dry-run", false, "report, and write nothing")
	flags.BoolVar(&f.Strict, "strict", false, "make an unknown item an error, and an old name where no path leads")
	flags.BoolVar(&f.KeepGoing, "keep-going", false, "write the files that have no error even if others have")
	flags.BoolVar(&f.table, "table", false, "read no saves, and print the old-to-new table as CSV")
	cmd.MarkFlagsMutuallyExclusive("out", "in-place", "table")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if flags.Changed("from") {
			f.From = &f.from
		}
		if err := f.complete(args); err != nil {
			return err
		}
		s, err := a.snapshot()
		if err != nil {
			return err
		}
		if f.old != "" {
			old, err := a.read(f.old)
			if err != nil {
				return err
			}
			f.Old = old.Snapshot()
		}
		if f.table {
			return a.printSavesTable(s, f.Options)
		}
		bar := a.progress()
		f.Progress = bar.show
		f.Checked = func(r *saves.Report) {
			bar.clear()
			a.warnOfStrays(r, f.VersionPath != "")
		}
		report, err := saves.Run(s, args, f.Options)
		if bar.clear(); err != nil {
			return err
		}
		return a.printSavesReport(report, &f)
	}
	return cmd
}

// complete checks the flags and fills in the options that they imply.
func (f *savesFlags) complete(args []string) error {
	for i, paths := range [][]string{f.at, f.keys, f.ids, f.idKeys} {
		for _, text := range paths {
			f.Paths = append(f.Paths, saves.Path{Text: text, Keys: i%2 == 1, IDs: i >= 2})
		}
	}
	f.Add = f.onClash == "add"
	switch {
	case !f.Add && f.onClash != "error":
		return usagef("--on-clash is error or add, not %q", f.onClash)
	case f.from < 0:
		return usagef("--from is a data version, which is never negative")
	case f.table && len(args)+len(f.Paths) > 0:
		return usagef("--table takes no files and no paths")
	case f.table:
	case len(args) == 0:
		return usagef("name the saves' files or folders, or give --table")
	case len(f.Paths) == 0:
		return usagef("say where the saves hold items, with --at, --keys, --ids or --id-keys")
	case f.Out == "" && !f.inPlace && !f.DryRun:
		return usagef("say where the result goes, with --out FOLDER or --in-place, or give --dry-run")
	}
	if err := f.Check(); err != nil {
		return usageError{err}
	}
	return nil
}

func (a *app) printSavesTable(s *itemreg.Snapshot, opts saves.Options) error {
	opts.Hex = a.json
	rows, err := saves.Table(s, opts)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rows, func(row []string) bool { return gate.IsHash(row[1]) || gate.IsHash(row[2]) }) {
		a.warnf("warning: the table lacks names, so only its hashes and ids are of use: put each release copy's .names file beside it")
	}
	if !a.json {
		return csv.NewWriter(a.stdout).WriteAll(rows)
	}
	objects := []map[string]string{}
	for _, row := range rows[1:] {
		object := map[string]string{}
		for i, column := range rows[0] {
			object[column] = row[i]
		}
		objects = append(objects, object)
	}
	return a.printJSON(objects)
}

func (a *app) printSavesReport(r *saves.Report, f *savesFlags) error {
	var failure error
	if len(r.Problems) > 0 && r.Written {
		failure = problems(r.Problems, numeral.Count(r.FailedFiles, "file")+" not migrated")
	} else if len(r.Problems) > 0 {
		failure = problems(r.Problems, "nothing was written")
	}
	if a.json && failure == nil {
		return a.printJSON(r)
	} else if a.json {
		err := a.printJSON(struct {
			Error string `json:"error"`
			*saves.Report
		}{failure.Error(), r})
		return cmp.Or(err, errors.New(failure.Error())) // the report has the problems, so they are not printed again
	}
	rows := [][]string{{"PATH", "HOLDS", "MATCHED", "CHANGED"}}
	for _, p := range r.Paths {
		holds := "names or hashes"
		if p.IDs {
			holds = "ids"
		}
		if p.Keys {
			holds += " as keys"
		}
		rows = append(rows, []string{p.Text, holds, numeral.Grouped(p.Matched), numeral.Grouped(p.Changed)})
	}
	a.table(rows)
	what := fmt.Sprintf("%s of %s (%s)", numeral.Grouped(r.ChangedFiles), numeral.Count(r.Files, "file"), numeral.Count(r.Saves, "save"))
	switch {
	case r.Written && f.Out != "":
		a.printf("Changed %s to data version %d, and wrote %s to %s.\n", what, r.DataVersion, numeral.Count(r.Files-r.FailedFiles+r.OtherFiles+r.Links, "file"), f.Out)
	case r.Written:
		a.printf("Changed %s to data version %d.\n", what, r.DataVersion)
	case failure == nil:
		a.printf("Would change %s to data version %d.\n", what, r.DataVersion)
	}
	_ = a.stdout.Flush() // warnings come last on a terminal; Main sees a failure again
	for _, left := range r.Left[:min(len(r.Left), maxProblems)] {
		fate := "is " + left.Reason + "; kept as it is"
		if left.Reason == saves.Replaced {
			fate = "is gone; replaced by " + f.Placeholder
		}
		a.warnf("warning: %s: %s %s, %s", left.First, left.Value, fate, numeral.Count(left.Count, "time"))
	}
	if more := len(r.Left) - maxProblems; more > 0 {
		a.warnf("warning: and %s more; --json lists them", numeral.Grouped(more))
	}
	if r.Unlisted > 0 {
		a.warnf("warning: %s more were found than a report lists", numeral.Grouped(r.Unlisted))
	}
	for _, s := range r.Skipped {
		a.warnf("warning: %s not read as saves: %s %s", numeral.Count(s.Count, "file"), s.First, s.Reason)
	}
	return failure
}

func (a *app) warnOfStrays(r *saves.Report, versioned bool) {
	for _, s := range r.Strays[:min(len(r.Strays), maxProblems)] {
		danger := ""
		if s.Lost && versioned {
			danger = "; with the new version it no longer leads to its item, which --strict prevents"
		}
		a.warnf("warning: the saves have old names where no path leads; if those are items, add %s, and if not, %s (%s, such as %s in %s%s)",
			s.Add, s.Ignore, numeral.Count(s.Count, "time"), s.Value, s.First, danger)
	}
	if more := len(r.Strays) - maxProblems; more > 0 {
		a.warnf("warning: and at %s more; --json lists them", numeral.Count(more, "path"))
	}
	if r.Unstamped > 0 {
		a.warnf("warning: %s with such a name and no item on the paths will keep the old data version: run again with one of those flags", numeral.Count(r.Unstamped, "save"))
	}
}
