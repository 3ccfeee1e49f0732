package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/release/review"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/strhash"
)

func init() { register(groupData, diffCommand) }

// A differ is one run of the diff command.
type differ struct {
	*app
	read               source.Options
	flagged            bool // the user said how to read files
	project            string
	git, format        string
	textconv, exitCode bool
	layers             [2]layerChoice // of A and B
}

func diffCommand(a *app) *cobra.Command {
	d := &differ{app: a}
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Show how two registries, projects, exports or tables differ",
		Long: `Show what differs from A to B, field by field. Each is a registry, a release copy, a pack, a
project (its file or folder), an export or a source file. It prints nothing if they are equal.

A source file is read as itemreg.yaml reads the file of that name, if it does, and else as import
would. Only what its items themselves say is compared, so its references and parents may lie elsewhere.

A project has the layers of the registry that it is compared with, or else none. --old-layer chooses
those of A and --layer those of B; --layer= is none. With either flag, B is by default A, and A the
project in the current folder.

--git compares what the project builds at git revisions: A...B is B against their merge base, as in
a pull request, A..B is B against A, and A alone is the work tree against A. It also lists what
differs only with a layer on, unless --layer says which to compare.

With --textconv it prints one file's values, one to a line, for git to compare.`,
		Example: `  itemreg diff release/items.db items.db
  itemreg diff items.db .
  itemreg diff --git main...HEAD --format markdown
  itemreg diff --layer weekend
  itemreg diff --old-layer cn --layer cn,weekend
  itemreg diff old.xlsx new.xlsx --key id
  git config diff.itemreg.textconv 'itemreg diff --textconv'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if d.textconv {
				return argCount(1, 1)(cmd, args)
			} else if cmd.Flags().Changed("git") {
				return argCount(0, 1)(cmd, args)
			} else if cmd.Flags().Changed("layer") || cmd.Flags().Changed("old-layer") {
				return argCount(0, 2)(cmd, args)
			}
			return argCount(2, 2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := d.read.Check(); err != nil {
				return usageError{err}
			}
			if err := d.chooseFormat(cmd.Flags().Changed("format")); err != nil {
				return err
			}
			d.flagged = slices.ContainsFunc([]string{"key", "keyless", "label", "at", "sheet", "header-start", "header-rows", "encoding", "decimal"}, cmd.Flags().Changed)
			if d.textconv {
				return d.printLines(args[0])
			}
			d.layers[0].given, d.layers[1].given = cmd.Flags().Changed("old-layer"), cmd.Flags().Changed("layer")
			if cmd.Flags().Changed("git") {
				return d.compareRevisions(args)
			} else if len(args) == 0 {
				args = []string{cmp.Or(d.project, project.FileName)}
			}
			return d.compare(args[0], args[len(args)-1])
		},
	}
	flags, o := cmd.Flags(), &d.read
	flags.SortFlags = false
	flags.StringVar(&d.git, "git", "", "compare the project at git `REVISIONS`: A...B, A..B, or A and the work tree")
	flags.StringVar(&d.format, "format", "text", "print as `FORMAT`: text, markdown or json")
	flags.BoolVar(&d.exitCode, "exit-code", false, "exit with status 1 if they differ")
	flags.StringSliceVar(&d.layers[1].names, "layer", nil, "build the project B with the layer `NAME`; can be repeated")
	flags.StringSliceVar(&d.layers[0].names, "old-layer", nil, "build the project A with the layer `NAME`; can be repeated")
	flags.BoolVar(&d.textconv, "textconv", false, "print one file as lines")
	flags.StringVar(&d.project, "project", "", "the `PROJECT` for --git, or that says how to read source files (default itemreg.yaml)")
	flags.StringVar(&o.Key, "key", "", "the `FIELD` that names a source file's items")
	flags.BoolVar(&o.Keyless, "keyless", false, "its records have no key")
	flags.StringVar(&o.Label, "label", "", "the `FIELD` with their display names")
	flags.StringVar(&o.At, "at", "", "the `PATH` to its records")
	flags.StringArrayVar(&o.Sheets, "sheet", nil, "a sheet's `NAME` or pattern")
	flags.IntVar(&o.HeaderStart, "header-start", 0, "the `ROW` with its column names")
	flags.IntVar(&o.HeaderRows, "header-rows", 0, "its header has `N` rows")
	flags.StringVar(&o.Encoding, "encoding", "", "its `ENCODING`")
	flags.StringVar(&o.Decimal, "decimal", "", "its decimal `MARK`")
	for _, other := range []string{"exit-code", "layer", "old-layer", "git", "format"} {
		cmd.MarkFlagsMutuallyExclusive("textconv", other)
	}
	return cmd
}

// A side is a whole registry, or else a source file's records.
type side struct {
	path     string
	snapshot *itemreg.Snapshot
	project  *project.Project // if it is one
	set      source.Set
}

func (d *differ) compare(a, b string) error {
	sides := []*side{{path: a}, {path: b}}
	for _, s := range sides {
		if err := d.openWhole(s); err != nil {
			return listed(err, "nothing was compared")
		}
	}
	if err := d.buildProjects(sides); err != nil {
		return listed(err, "nothing was compared")
	}
	ways, err := d.readings(b, a)
	if err != nil {
		return listed(err, "nothing was compared")
	}
	var faults source.Problems
	for i, s := range sides {
		d.openFile(s, ways, sides[1-i].snapshot)
		faults = append(faults, s.set.Errors...)
	}
	if len(faults) > 0 {
		return problems(faults, "nothing was compared")
	}
	var entries []diff.Entry
	if from, to := sides[0], sides[1]; from.snapshot != nil && to.snapshot != nil {
		entries = diff.Snapshots(from.snapshot, to.snapshot)
	} else {
		entries = diff.Own(from.definitions(), to.definitions())
		d.printWarnings(slices.Concat(from.set.Warnings, to.set.Warnings))
	}
	report := &review.Report{From: d.title(0, a), To: d.title(1, b), Parts: []review.Part{{Old: sides[0].snapshot, New: sides[1].snapshot, Entries: entries}}}
	if a == b {
		return d.print(report, "the two choices of layers")
	}
	return d.print(report, a+" and "+b)
}

func (d *differ) chooseFormat(given bool) error {
	if !slices.Contains([]string{"text", "markdown", "json"}, d.format) {
		return usagef("--format is text, markdown or json, not %q", d.format)
	} else if given && d.json && d.format != "json" {
		return usagef("--json and --format %s ask for different things: keep one", d.format)
	}
	d.json = d.json || d.format == "json"
	return nil
}

// print shows a report. sides names the two for --exit-code.
func (d *differ) print(report *review.Report, sides string) (err error) {
	for _, note := range report.Notes {
		d.warnf("note: %s", note)
	}
	entries := report.Entries()
	switch {
	case d.json:
		err = d.printJSON(entries)
	case d.format == "markdown":
		d.printf("%s", report.Markdown())
	case len(entries) == 0 && d.onTerminal():
		d.warnf("No differences.")
	default:
		d.printf("%s", diff.Text(entries))
	}
	if err == nil && d.exitCode && len(entries) > 0 {
		return fmt.Errorf("%s differ", sides)
	}
	return err
}

// printLines shows a faulty file too, since git would stop at the first that failed.
func (d *differ) printLines(path string) error {
	s := &side{path: path}
	err := d.openWhole(s)
	if err == nil && s.project != nil {
		s.snapshot, err = s.project.Read(project.ReadOptions{}).Snapshot()
	}
	if err != nil {
		return listed(err, "nothing was shown")
	}
	ways, _ := d.readings(path)
	if d.openFile(s, ways, nil); len(s.set.Errors) > 0 && len(ways) > 0 {
		// An old version need not fit today's project.
		plain := &side{path: path}
		if d.openFile(plain, nil, nil); len(plain.set.Records) > len(s.set.Records) {
			s = plain
		}
	}
	if d.json {
		return d.printJSON(diff.Own(nil, s.definitions()))
	}
	for _, p := range s.set.Errors {
		p.File = filepath.Base(p.File)
		d.printf("! %s\n", p)
	}
	d.printf("%s", diff.Lines(s.definitions()))
	return nil
}

// openWhole loads a side that is a project, a registry or a pack, and leaves any other alone.
func (d *differ) openWhole(s *side) error {
	info, err := os.Stat(s.path)
	_, unknownFormat := source.ParseFormat(filepath.Ext(s.path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s", s.path)
	case err != nil:
		return err
	case project.IsProject(s.path):
		s.project, err = project.Load(s.path)
		return err
	case unknownFormat != nil && info.Mode().IsRegular():
		r, err := d.app.read(s.path)
		if err == nil {
			s.snapshot = r.Snapshot()
		} else if !errors.Is(err, itemreg.ErrNotRegistry) {
			return err
		}
	}
	return nil
}

// readings returns how the project reads the first of the files that it knows.
func (d *differ) readings(paths ...string) ([]source.Options, error) {
	if d.flagged {
		return nil, nil
	}
	p, err := project.Load(d.project)
	if err != nil {
		if d.project == "" {
			return nil, nil // one that the user did not name must not stand in the way
		}
		return nil, err
	}
	for _, path := range paths {
		if ways := p.Readings(path); len(ways) > 0 {
			return ways, nil
		}
	}
	return nil, nil
}

// openFile reads a side that is a source file. An export with a header becomes a snapshot.
func (d *differ) openFile(s *side, ways []source.Options, other *itemreg.Snapshot) {
	if s.snapshot != nil || s.path == os.DevNull {
		return
	}
	if len(ways) == 0 {
		ways = []source.Options{d.read}
		if other != nil {
			ways[0].Schema = other.Schema()
		}
	}
	for _, opts := range ways {
		s.set.Read(opts, s.path)
	}
	hasher, whole := s.set.Hasher()
	if !whole {
		return
	}
	r, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New(), Algorithm: hasher.Algorithm, CaseSensitive: hasher.CaseSensitive})
	if err == nil {
		err = r.Update(func(tx *itemreg.Tx) error {
			_, err := s.set.Apply(tx, source.ApplyOptions{})
			return err
		})
	}
	if list, ok := errors.AsType[source.Problems](err); ok {
		s.set.Errors = list
	} else if err != nil {
		s.set.Errors = source.Problems{{Place: source.Place{File: s.path}, Message: err.Error()}}
	} else {
		s.snapshot = r.Snapshot()
	}
}

// definitions returns what the side's items say, by folded name. A name that repeats is numbered.
func (s *side) definitions() map[string]itemreg.Definition {
	defs, repeats := map[string]itemreg.Definition{}, map[string]int{}
	add := func(def itemreg.Definition) (repeated bool) {
		key := strhash.Fold(def.Name)
		if repeats[key]++; repeats[key] > 1 {
			number := fmt.Sprintf(" (%d)", repeats[key])
			key, def.Name, repeated = key+number, def.Name+number, true
		}
		defs[key] = def
		return repeated
	}
	if s.snapshot != nil {
		for _, it := range sortedByName(slices.AppendSeq(s.snapshot.Templates(), s.snapshot.All())) {
			add(it.Definition())
		}
		return defs
	}
	warned := false
	for _, r := range s.set.Records {
		def := commit.Definition(r.Definition())
		if r.Layer() != "" {
			def, _ = def.In(r.Layer())
		}
		if add(itemreg.Definition(def)) && !warned {
			warned = true
			s.set.Warnings = append(s.set.Warnings, source.Problem{Place: r.Place(),
				Message: fmt.Sprintf("the key %q repeats, so such records are paired in their order: --key can name another field", r.Name)})
		}
	}
	return defs
}
