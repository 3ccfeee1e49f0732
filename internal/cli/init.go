package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/propose"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/syntax/filesort"
)

func init() { register(groupData, initCommand) }

func initCommand(a *app) *cobra.Command {
	var out string
	var force bool
	var opts source.Options
	cmd := &cobra.Command{
		Use:   "init [FILE|FOLDER]...",
		Short: "Propose an itemreg.yaml from data files",
		Long: `Write an itemreg.yaml for the given files and folders, or for all tables below the current folder.
It guesses keys, labels, translation tables, types and references from the data, tries a build
without writing a registry, and lists what is left to mend.`,
		Example: `  itemreg init
  itemreg init tables/*.xlsx
  itemreg init data --out -`,
		RunE: func(_ *cobra.Command, args []string) error {
			if err := opts.Check(); err != nil {
				return usageError{err}
			}
			if len(args) == 0 {
				args = []string{"."}
			}
			if err := filesort.CheckNotOwn(out); err != nil && out != "-" {
				return err
			}
			if _, err := os.Lstat(out); err == nil && out != "-" && !force {
				return fmt.Errorf("%s exists: see the proposal with --out -, or replace the file with --force", out)
			}
			return a.propose(out, expandPatterns(args), opts)
		},
	}
	cmd.Flags().StringVar(&out, "out", project.FileName, "the `FILE` to write, or - for the standard output")
	cmd.Flags().BoolVar(&force, "force", false, "replace that file")
	cmd.Flags().StringVar(&opts.Encoding, "encoding", "", "the `ENCODING` of text files, such as gbk or windows-1252 (default UTF-8)")
	cmd.Flags().StringVar(&opts.Decimal, "decimal", "", "the decimal `MARK`: . or ,")
	cmd.Flags().IntVar(&opts.HeaderStart, "header-start", 0, "the `ROW` with the column names (default found by looking)")
	cmd.Flags().IntVar(&opts.HeaderRows, "header-rows", 0, "headers have `N` rows, of which the second may give types")
	return cmd
}

func (a *app) propose(out string, inputs []string, opts source.Options) error {
	path := out
	if out == "-" {
		path = project.FileName
	}
	proposal, err := propose.Project(path, inputs, opts)
	if err != nil {
		return err
	}
	items, left := proposal.Items, proposal.Problems
	if out != "-" {
		if err := atomicfile.WriteBytes(out, []byte(proposal.Text)); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(map[string]any{
			"path": out, "text": proposal.Text, "builds": len(left) == 0, "items": items,
			"notes": append([]string{}, proposal.Notes...), "problems": append(source.Problems{}, left...),
		})
	}
	for _, note := range proposal.Notes {
		a.warnf("%s", note)
	}
	verdict := fmt.Sprintf("It builds %s: check its guesses, then run 'itemreg build'.", numeral.Count(items, "item"))
	if many, ok := errors.AsType[*problemsError](problems(left, "")); ok && len(left) > 0 {
		for _, line := range many.lines {
			a.warnf("%s", line)
		}
		verdict = fmt.Sprintf("Mend the %s above, in the data or in the project file, then run 'itemreg build'.", numeral.Count(len(left), "problem"))
	}
	if slices.ContainsFunc(left, source.IsDangling) {
		a.warnf("If a name that no item has is right, list it under the schema's `missing:`, or declare its field as a string.")
	}
	if out == "-" {
		a.printf("%s", proposal.Text)
		a.warnf("%s", verdict)
	} else {
		a.printf("Wrote %s. %s\n", out, verdict)
	}
	return nil
}
