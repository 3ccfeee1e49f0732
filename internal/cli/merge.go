package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/osfile/inuse"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

func init() { register(groupData, mergeCommand) }

// A merger is one run of the merge command.
type merger struct {
	*app
	flags         *pflag.FlagSet
	read          source.Options
	ours, theirs  []string
	path, project string
	out           string

	versions [3][]byte
	file     string   // the real one, as far as it is known
	top      string   // of git's work tree, if git's merge is at work
	again    []string // the arguments with which the conflicts can be settled later
}

const (
	allConflicts = "all"          // what --ours and --theirs mean without a value
	gitCopy      = ".merge_file_" // how the names of the files start that git gives to a driver
)

func mergeCommand(a *app) *cobra.Command {
	m := &merger{app: a}
	cmd := &cobra.Command{
		Use:   "merge {BASE OURS THEIRS | FILE}",
		Short: "Merge two versions of a workbook or CSV file by key and cell",
		Long: `Merge the changes from BASE to THEIRS into OURS, as a merge driver for git. 'itemreg setup-git'
makes git run it. With one FILE, at which git merge or git rebase has stopped, it takes the three
versions from git.

Rows are matched by key and columns by name. Where both sides have changed a cell, or one has removed
what the other has changed, it merges the rest, marks the conflict in the file and exits with status 1.
--ours or --theirs settles all conflicts. With a value, such as --ours=C3, --ours=iron_sword or
--ours=iron_sword.price, it settles those of one cell or item.`,
		Example: `  itemreg merge base.xlsx items.xlsx theirs.xlsx
  itemreg merge items.xlsx --theirs
  itemreg merge items.xlsx --ours=iron_sword.price --theirs`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 || len(args) == 3 {
				return nil
			} else if len(args) > 1 && len(m.ours)+len(m.theirs) > 0 {
				return usagef("the form is %s, and a cell goes after an equals sign, as in --ours=C3", cmd.UseLine())
			}
			return argCount(3, 3)(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error { return m.run(args) },
	}
	flags, o := cmd.Flags(), &m.read
	m.flags, flags.SortFlags = flags, false
	flags.StringArrayVar(&m.ours, "ours", nil, "let ours win all conflicts, or those at a `CELL` or item; can be repeated")
	flags.StringArrayVar(&m.theirs, "theirs", nil, "let theirs win all conflicts, or those at a `CELL` or item; can be repeated")
	flags.Lookup("ours").NoOptDefVal, flags.Lookup("theirs").NoOptDefVal = allConflicts, allConflicts
	flags.StringVar(&m.path, "path", "", "the real `FILE` that the three are versions of, which git calls %P")
	flags.StringVarP(&m.out, "out", "o", "", "write the result to `FILE`, and leave OURS as it is")
	flags.StringVar(&m.project, "project", "", "the `PROJECT` that says how to read the file (default the nearest itemreg.yaml)")
	flags.StringSliceVar(&o.KeyParts, "key", nil, "the `COLUMNS` that tell its rows apart")
	flags.IntVar(&o.HeaderStart, "header-start", 0, "the `ROW` with its column names")
	flags.IntVar(&o.HeaderRows, "header-rows", 0, "its header has `N` rows")
	flags.StringVar(&o.Encoding, "encoding", "", "its `ENCODING`")
	return cmd
}

func (m *merger) run(args []string) error {
	opts, err := m.choices()
	if err = cmp.Or(err, m.read.Check()); err != nil {
		return usageError{err}
	}
	var target string
	if len(args) == 1 {
		target, err = m.readStages(args[0])
	} else {
		target, err = args[1], m.readFiles(args)
	}
	if err == nil {
		opts.File = cmp.Or(relative(m.file), "the file")
		opts.Readings, err = m.readings()
	}
	target = cmp.Or(m.out, target)
	for _, file := range []string{target, cmp.Or(m.out, m.file)} {
		if err == nil && file != "" && parse.IsZip(m.versions[merge.Ours]) {
			if err = inuse.Check(file); err != nil {
				err = fmt.Errorf("%s: %w", file, err)
			}
			if err != nil && m.top != "" {
				err = fmt.Errorf("%w\nThen merge it with: %s", err, m.command())
			}
		}
	}
	if err != nil {
		return listed(err, "nothing was merged")
	}
	result, err := merge.Files(m.versions[0], m.versions[merge.Ours], m.versions[merge.Theirs], opts)
	if err != nil && m.top != "" && len(args) > 1 {
		return listed(err, "nothing was merged, and the file is as ours has it. To see theirs, run: git show "+merge.ShellQuote(":3:"+m.again[0])+" > theirs"+filepath.Ext(m.file))
	} else if err != nil {
		return listed(err, "nothing was merged")
	}
	if err := m.keepOld(target, args, opts, result); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(target, result.Data); err != nil {
		return err
	}
	return m.report(opts.File, result, len(args) == 1)
}

func (m *merger) choices() (merge.Options, error) {
	opts := merge.Options{Choices: map[string]merge.Side{}}
	for _, name := range m.ours {
		opts.Choices[name] = merge.Ours
	}
	for _, name := range m.theirs {
		if opts.Choices[name] == merge.Ours {
			return opts, fmt.Errorf("--ours and --theirs both claim %q: give one of them a cell, as in --ours=C3 --theirs", name)
		}
		opts.Choices[name] = merge.Theirs
	}
	opts.Rest = opts.Choices[allConflicts]
	delete(opts.Choices, allConflicts)
	return opts, nil
}

// readStages takes the versions from git's index, and returns the file in the work tree.
func (m *merger) readStages(file string) (string, error) {
	repo, err := git.Open(".")
	if err != nil {
		return "", fmt.Errorf("%w; to merge files that git does not hold, give all three: itemreg merge BASE OURS THEIRS", err)
	}
	// Git's messages, and so those of its drivers, name files from the top of the work tree.
	if _, err := os.Stat(file); err != nil && !filepath.IsAbs(file) {
		up, _ := (&git.Repo{Top: "."}).Line("rev-parse", "--show-cdup") // git has just answered from this folder
		file = filepath.Join(up, file)
	}
	m.again = []string{file}
	path, err := repo.Path(file)
	if err == nil {
		m.file, m.top = file, repo.Top
		m.versions, err = merge.Stages(repo, path)
	}
	return file, err
}

func (m *merger) readFiles(files []string) (err error) {
	for v, file := range files {
		if m.versions[v], err = parse.ReadFile(file); err != nil {
			return parse.AsProblems(err, parse.Place{})
		}
	}
	m.file, m.again = cmp.Or(m.path, files[1]), slices.Clone(files)
	if !strings.HasPrefix(filepath.Base(files[1]), gitCopy) {
		return nil
	}
	m.file, m.top = m.path, "."
	if repo, err := git.Open("."); err == nil {
		if m.top = repo.Top; m.path == "" {
			m.file = merge.PathOf(repo, files[1])
		}
	}
	m.again = []string{cmp.Or(m.file, "FILE")}
	return nil
}

// readings returns how the first project that knows the file reads it. The flags overrule that.
func (m *merger) readings() (ways []merge.Reading, err error) {
	candidates := projectsAbove(filepath.Dir(m.file), m.top)
	if m.project != "" && m.top != "" { // the settings of a clone name one project, and it may have more
		candidates = append(candidates, m.project, filepath.Join(m.top, m.project))
	} else if m.project != "" {
		candidates = []string{m.project}
	}
	for _, candidate := range append(candidates, cmp.Or(m.project, project.FileName)) {
		if ways, err = project.TableReadings(candidate, m.file, m.top == ""); len(ways) > 0 {
			break
		}
	}
	if err != nil && m.project != "" && m.top == "" {
		return nil, err
	}
	ways = append(ways, merge.Reading{})
	for i := range ways {
		o := &ways[i].Options
		o.HeaderStart, o.HeaderRows = cmp.Or(m.read.HeaderStart, o.HeaderStart), cmp.Or(m.read.HeaderRows, o.HeaderRows)
		if o.Encoding = cmp.Or(m.read.Encoding, o.Encoding); m.read.KeyParts != nil {
			o.Key, o.KeyParts, o.KeyFirstOf, o.Keyless, ways[i].Also = "", m.read.KeyParts, nil, false, nil
		}
	}
	return ways, nil
}

// keepOld copies the file that is about to be replaced, if it has anything that would then be gone: edits
// made since git stopped or, where git holds no copy, the version that settling a conflict starts from.
func (m *merger) keepOld(target string, args []string, opts merge.Options, result *merge.Result) error {
	old, err := os.ReadFile(target)
	if err != nil || m.out != "" {
		return nil //nolint:nilerr // there is nothing to keep
	}
	is := func(data []byte) bool {
		return bytes.Equal(bytes.ReplaceAll(old, []byte("\r"), nil), bytes.ReplaceAll(data, []byte("\r"), nil))
	}
	if len(args) == 1 {
		if is(m.versions[merge.Ours]) || is(result.Data) || merge.IsGitsOwn(m.versions, old) {
			return nil
		}
		opts.Choices, opts.Rest = nil, 0
		if unsettled, err := merge.Files(m.versions[0], m.versions[merge.Ours], m.versions[merge.Theirs], opts); err == nil && is(unsettled.Data) {
			return nil
		}
	} else if m.top != "" || len(result.Conflicts) == 0 {
		return nil
	}
	kept := target + ".orig"
	for n := 2; !atomicfile.Holds(kept, old); n++ {
		if _, err := os.Lstat(kept); err != nil {
			break
		}
		kept = fmt.Sprintf("%s.%d.orig", target, n)
	}
	if len(args) > 1 {
		m.again[1], m.out = kept, target
	}
	if err := atomicfile.WriteBytes(kept, old); err != nil {
		return err
	}
	m.warnf("What %s held is now in %s.", target, kept)
	return nil
}

// command returns the command that merges the same versions again, with the same flags and some more.
func (m *merger) command(more ...string) string {
	words := []string{"itemreg", "merge"}
	for _, file := range m.again {
		words = append(words, fileArgument(file))
	}
	if m.out != "" {
		words = append(words, "--out="+m.out)
	}
	if m.top == "" && len(m.again) > 1 && m.again[1] != m.file {
		words = append(words, "--path="+m.file)
	}
	m.flags.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if !slices.Contains([]string{"path", "output", "json"}, f.Name) {
				words = append(words, "--"+f.Name+"="+value)
			}
		}
	})
	words = append(words, more...)
	for i, word := range words {
		words[i] = merge.ShellQuote(word)
	}
	return strings.Join(words, " ")
}

// fileArgument keeps the name of a file from being taken for a flag.
func fileArgument(file string) string {
	if strings.HasPrefix(file, "-") {
		return "./" + file
	}
	return file
}

func (m *merger) report(file string, r *merge.Result, inWorkTree bool) error {
	for _, line := range problemLines(r.Warnings) {
		m.warnf("warning: %s", line)
	}
	keys := map[string]any{
		"file": file, "host": r.Host, "conflicts": append([]merge.Conflict{}, r.Conflicts...),
		"settled": append([]merge.Conflict{}, r.Settled...), "warnings": append(source.Problems{}, r.Warnings...),
	}
	add := ""
	if m.top != "" {
		add = "git add " + merge.ShellQuote(fileArgument(m.again[0]))
	}
	if r.Clean() {
		text := "Merged " + file
		if len(r.Settled) > 0 {
			text += ", and settled " + numeral.Count(len(r.Settled), "conflict")
		}
		if text += "."; inWorkTree {
			text += " Now run: " + add
		}
		return m.result(keys, "%s", text)
	}
	all := slices.Clone(r.Stale)
	summary := fmt.Sprintf("%s is merged, but the results of its formulas are out of date: open it in a spreadsheet program, recalculate and save it", file)
	if len(r.Conflicts) > 0 {
		all = nil
		for _, c := range r.Conflicts {
			all = append(all, c.Problem)
		}
		commands := []string{m.command("--ours"), m.command("--theirs")}
		if names := r.Conflicts[0].Names(); len(r.Conflicts) > 1 && len(names) > 0 {
			commands = append(commands, m.command("--ours="+names[0], "--theirs"))
		}
		keys["commands"] = commands
		summary = fmt.Sprintf("%s in %s; the rest is merged. Replace the markers in the file, or let one side win:\n  %s",
			numeral.Count(len(r.Conflicts), "conflict"), file, strings.Join(commands, "\n  "))
	}
	if add != "" {
		summary += "\nThen run: " + add
	}
	if add != "" && len(r.Conflicts) > 0 && (&git.Repo{Top: m.top}).Rebasing() {
		summary += "\nIn a rebase, ours is the branch that you are moving onto, and theirs is your commit."
	}
	keys["problems"] = all
	return &problemsError{summary: summary, lines: problemLines(all), json: keys}
}
