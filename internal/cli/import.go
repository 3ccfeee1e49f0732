package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupData, importCommand) }

type importFlags struct {
	read    source.Options
	apply   source.ApplyOptions
	hasher  strhash.Hasher
	types   []string
	columns []string
	onUnfit string
	dryRun  bool
	given   func(flag string) bool
}

func importCommand(a *app) *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Add or replace items from CSV, XLSX, JSON, YAML, TOML or XML files",
		Long: `Add or replace items in one commit, and create the registry if there is none. If anything
is wrong, every faulty cell or line is named and nothing changes. A FILE of - is the standard input.

The key field gives an item's name. The fields kind, parent, tags and label.LANG give what they
say, and the rest become the item's fields. Without --key, the key is the first of ---, key,
identifier, index, name and id that the records have.`,
		Example: `  itemreg import items.csv
  itemreg import items.xlsx --sheet Weapons --kind weapon --label Title
  itemreg import item_db_*.yml --at Body --key AegisName --label Name
  itemreg import german.csv --merge --label text --lang de --dry-run`,
		Args: argCount(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(); err != nil {
				return usageError{err}
			}
			f.given = cmd.Flags().Changed
			return a.importFiles(expandPatterns(args), &f)
		},
	}
	flags, o := cmd.Flags(), &f.read
	flags.SortFlags = false
	flags.StringVar(&o.Key, "key", "", "the `FIELD` that names the items")
	flags.StringSliceVar(&o.KeyParts, "key-parts", nil, "`FIELDS` whose values, joined with /, name the items")
	flags.StringSliceVar(&o.KeyFirstOf, "key-first-of", nil, "`FIELDS` of which the first that a record has names it")
	flags.StringVar(&o.Label, "label", "", "the `FIELD` with the display name")
	flags.StringVar(&o.Lang, "lang", "en", "the `LANGUAGE` of that label")
	flags.StringSliceVar(&o.Tags, "tags", nil, "a `FIELD` that holds tags")
	flags.StringVar(&o.Parent, "parent", "", "the `FIELD` that names an item's parent")
	flags.StringVar(&o.Kind, "kind", "", "the `KIND` of records that give none")
	flags.StringVar(&o.KindField, "kind-field", "", "the `FIELD` that holds an item's kind")
	flags.StringVar(&o.TemplateField, "template-field", "", "the `FIELD` that is true for a template")
	flags.StringVar(&o.TemplateHas, "template-has", "", "a `FIELD` that only templates have")
	flags.BoolVar(&o.Templates, "templates", false, "every record is a template")
	flags.StringVar(&o.Prefix, "prefix", "", "`TEXT` to put before every name and parent")
	flags.BoolVar(&o.Keyless, "keyless", false, "the records have no key: name each after its content")
	flags.StringSliceVar(&o.Ignore, "ignore", nil, "a `FIELD` to leave out")
	flags.StringVar(&o.Where, "where", "", "read only the records of which this `EXPRESSION` is true")
	flags.StringArrayVar(&f.columns, "column", nil, "a column's path, as `HEADING=PATH`, such as Reward{n}ID=rewards[{n}].item")
	flags.StringSliceVar(&o.Continues, "continues", nil, "a list or map, as a `FIELD`, that goes on in the rows below")
	flags.StringToStringVar(&o.Changes, "change", nil, "another key for a relative change, as `CHANGE=KEY`, such as multiply=proportional")
	flags.StringVar(&f.onUnfit, "on-unfit", "error", "the `CHOICE` when a relative change does not fit its value: error or skip")
	flags.BoolVar(&o.Transpose, "transpose", false, "names run down the first column, and each further column is a record")

	flags.StringVar((*string)(&o.Format), "format", "", "csv, tsv, json, jsonl, yaml, toml, xml or xlsx, as the `FORMAT` of all files (default by extension)")
	flags.StringVar(&o.Encoding, "encoding", "", "the `ENCODING` of text files, such as gbk or windows-1252 (default UTF-8)")
	flags.StringVar(&o.Dialect, "dialect", "", "unreal, as the `DIALECT` of DataTables whose first column is not headed ---")
	flags.StringVar(&o.At, "at", "", "the `PATH` to the records in a JSON, YAML, TOML or XML document")
	flags.StringArrayVar(&o.Sheets, "sheet", nil, "a sheet's `NAME` or pattern (default all that are not hidden)")
	flags.IntVar(&o.HeaderStart, "header-start", 0, "the `ROW` with the column names (default found by looking)")
	flags.IntVar(&o.HeaderRows, "header-rows", 0, "the header has `N` rows, of which the second may give types")
	flags.StringVar(&o.Separator, "separator", "", "the `CHARACTER` between CSV cells, or tab (default found by looking)")
	flags.StringVar(&o.ListSeparator, "list-separator", "", "the `TEXT` between a list's elements in a cell (default | or ; or ,)")
	flags.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK`: . or ,")
	flags.StringVar((*string)(&o.DateOrder), "date-order", "", "the `ORDER` of a date such as 01/02/2026: dmy, mdy or ymd (default as its column shows)")
	flags.StringArrayVar(&o.Null, "null", nil, "a `TEXT` that counts as a blank cell")
	flags.StringArrayVar(&f.types, "type", nil, "a field's type, as `FIELD:TYPE` with string, int, float, bool, list or json")

	flags.StringVar((*string)(&f.hasher.Algorithm), "hash", "", "the hash `ALGORITHM` of a new registry (default xxh3)")
	flags.BoolVar(&f.hasher.CaseSensitive, "case-sensitive", false, "a new registry tells names apart by letter case")
	flags.StringVar((*string)(&f.apply.OnDuplicate), "on-duplicate", "error", "the `CHOICE` when a name repeats: error, first or last")
	flags.BoolVar(&f.apply.Merge, "merge", false, "keep the labels and fields that the files don't mention")
	flags.BoolVar(&f.apply.Sync, "sync", false, "remove the items that the files lack")
	flags.BoolVar(&f.apply.AllowRemove, "allow-remove", false, "let --sync remove more than a tenth of the items")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would change, and change nothing")
	return cmd
}

func (f *importFlags) check() (err error) {
	if choice := f.apply.OnDuplicate; choice != source.Refuse && choice != source.KeepFirst && choice != source.KeepLast {
		return fmt.Errorf("--on-duplicate is error, first or last, not %q", choice)
	}
	if f.read.SkipUnfit, err = skips("on-unfit", f.onUnfit); err != nil {
		return err
	}
	if f.hasher.Algorithm != "" {
		if f.hasher.Algorithm, err = strhash.ParseAlgorithm(string(f.hasher.Algorithm)); err != nil {
			return err
		}
	}
	f.read.Types = map[string]string{}
	for _, text := range f.types {
		i := strings.LastIndexByte(text, ':')
		if i < 1 {
			return fmt.Errorf("--type takes FIELD:TYPE, as in sku:string, not %q", text)
		}
		f.read.Types[text[:i]] = text[i+1:]
	}
	for _, text := range f.columns {
		i := strings.LastIndexByte(text, '=')
		p, err := source.NewColumnPattern(text[:max(i, 0)], text[i+1:])
		if err != nil {
			return fmt.Errorf("--column takes HEADING=PATH: %w", err)
		}
		f.read.Columns = append(f.read.Columns, p)
	}
	return f.read.Check()
}

// expandPatterns does what shells on Windows don't, and names each file once.
func expandPatterns(args []string) (files []string) {
	seen := map[string]bool{}
	for _, arg := range args {
		matches, _ := filepath.Glob(arg)
		if _, err := os.Stat(arg); err == nil || len(matches) == 0 {
			matches = []string{arg}
		}
		for _, file := range matches {
			// Excel keeps a file named ~$... beside each workbook that is open.
			isLock := strings.HasPrefix(filepath.Base(file), "~$") && len(args)+len(matches) > 2
			if clean := filepath.Clean(file); !isLock && !seen[clean] {
				files, seen[clean] = append(files, file), true
			}
		}
	}
	if len(files) == 0 {
		return args
	}
	return files
}

// warnOfIdleFlags points out the flags that none of the inputs had a use for.
func (f *importFlags) warnOfIdleFlags(set *source.Set) {
	for _, use := range []struct {
		flag, needs string
		by          func(*source.Input) bool
	}{
		{"lang", "a label: name its field with --label", func(in *source.Input) bool {
			return slices.ContainsFunc(in.Parts(f.read).Labels, func(l source.LabelPart) bool { return l.Lang == cmp.Or(f.read.Lang, "en") })
		}},
		{"sheet", "a workbook", func(in *source.Input) bool { return in.Format == source.XLSX }},
		{"at", "JSON, YAML, TOML or XML", func(in *source.Input) bool { return !in.Format.IsTable() }},
	} {
		if f.given(use.flag) && len(set.Errors) == 0 && !slices.ContainsFunc(set.Inputs, use.by) {
			set.Warnings = append(set.Warnings, source.Problem{Message: fmt.Sprintf("--%s has no effect without %s", use.flag, use.needs)})
		}
	}
}

var errDryRun = errors.New("dry run")

func (a *app) importFiles(files []string, f *importFlags) error {
	open := func() (*itemreg.Registry, error) {
		return a.open(a.db(), itemreg.Options{CreateOnCommit: true, Algorithm: f.hasher.Algorithm, CaseSensitive: f.hasher.CaseSensitive})
	}
	_, statErr := os.Stat(a.db())
	r, err := open()
	if err != nil {
		return err
	}
	progress := a.progress()
	defer progress.clear()
	set := a.readFiles(files, f, r.Snapshot(), progress)
	f.warnOfIdleFlags(set)
	// A new registry hashes as an export says, but for what the flags say.
	if hasher, ok := set.Hasher(); ok && errors.Is(statErr, fs.ErrNotExist) {
		if f.hasher.Algorithm = cmp.Or(f.hasher.Algorithm, hasher.Algorithm); !f.given("case-sensitive") {
			f.hasher.CaseSensitive = hasher.CaseSensitive
		}
		if f.apply.Rehash = !source.SameHasher(f.hasher, hasher); f.apply.Rehash {
			set.Warnings = append(set.Warnings, source.Problem{Message: fmt.Sprintf(
				"the export was hashed with %s and the new registry is with %s, so hashes in saves and generated code no longer match", hasher, f.hasher)})
		}
		if r, err = open(); err != nil {
			return err
		}
	}
	f.apply.Progress = func(done, total int) { progress.show("Checking", done, total) }
	var result *source.Result
	err = r.Update(func(tx *itemreg.Tx) (err error) {
		if origin, built := project.Built(tx.Base(), a.db()); built {
			return fmt.Errorf("%s is built from %s: add the files to its sources and run 'itemreg build', or import into another registry with --db", a.db(), origin.Project())
		}
		tx.Describe("", "import "+strings.Join(files, " "))
		if result, err = set.Apply(tx, f.apply); err == nil && f.dryRun {
			return errDryRun
		}
		progress.show("Writing", len(set.Records), 0)
		set.Release() // the commit can use their memory
		return err
	})
	progress.clear()
	a.printWarnings(set.Warnings)
	if errors.Is(err, source.ErrTooManyRemoved) {
		err = source.Problems{{Message: err.Error()}}
	}
	if err != nil && !errors.Is(err, errDryRun) {
		return listed(err, "nothing was imported")
	}
	return a.printImport(set, result, r.Snapshot(), f.dryRun)
}

func (a *app) readFiles(files []string, f *importFlags, s *itemreg.Snapshot, progress *progress) *source.Set {
	opts := f.read
	if opts.Schema, opts.Merge = s.Schema(), f.apply.Merge; f.apply.Merge || !f.apply.Sync {
		opts.Stored = s
	}
	opts.KindOf = func(name string) string {
		if it, ok := s.Lookup(name); ok && f.apply.Merge {
			return it.Kind()
		}
		return ""
	}
	opts.Open = func(path string) ([]byte, error) {
		if path == "-" {
			return parse.ReadAll(path, a.stdin)
		}
		return parse.ReadFile(path)
	}
	opts.Step = source.Steps(func(file string, records int) { progress.show("Reading "+filepath.Base(file), records, 0) })
	var set source.Set
	set.Read(opts, files...)
	return &set
}

// printWarnings shows the first of a run's warnings.
func (a *app) printWarnings(warnings source.Problems) {
	for _, w := range warnings[:min(len(warnings), maxProblems)] {
		a.warnf("warning: %s", w)
	}
	if more := len(warnings) - maxProblems; more > 0 {
		a.warnf("... and %s; --json lists them all", numeral.Count(more, "more warning"))
	}
}

func (a *app) printImport(set *source.Set, result *source.Result, s *itemreg.Snapshot, dryRun bool) error {
	if a.json {
		return a.printJSON(map[string]any{
			"added": len(result.Added), "changed": len(result.Changed), "unchanged": result.Unchanged, "removed": len(result.Removed),
			"revision": s.Revision(), "dry_run": dryRun, "inputs": set.Inputs, "warnings": append(source.Problems{}, set.Warnings...),
		})
	}
	var rows [][]string
	for _, in := range set.Inputs {
		text := numeral.Count(in.Records, "record")
		if in.At != "" {
			text += " at " + in.At
		}
		if in.Guessed {
			text += fmt.Sprintf(", key %q", in.Key)
		}
		rows = append(rows, []string{in.Place().String() + ":", text})
	}
	a.table(rows)
	counts := fmt.Sprintf("%s added, %s changed, %s unchanged", numeral.Grouped(len(result.Added)), numeral.Grouped(len(result.Changed)), numeral.Grouped(result.Unchanged))
	if len(result.Removed) > 0 {
		counts += ", " + numeral.Grouped(len(result.Removed)) + " removed"
	}
	if !dryRun {
		a.printf("%s. %s has %s at revision %d.\n", counts, a.db(), numeral.Count(s.Len(), "item"), s.Revision())
		return nil
	}
	rows = nil
	for i, names := range [][]string{result.Added, result.Changed, result.Removed} {
		const most = 10
		if len(names) > most {
			names = append(names[:most:most], "...")
		}
		if len(names) > 0 {
			rows = append(rows, []string{[]string{"would add", "would change", "would remove"}[i], strings.Join(names, ", ")})
		}
	}
	a.table(rows)
	a.printf("Dry run: %s. Nothing was written.\n", counts)
	return nil
}

// skips reads the value of a flag that is error or skip.
func skips(flag, choice string) (bool, error) {
	if choice != "skip" && choice != "error" {
		return false, fmt.Errorf("--%s is error or skip, not %q", flag, choice)
	}
	return choice == "skip", nil
}
