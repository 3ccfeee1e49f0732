package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/git"
)

func init() { register(groupUpkeep, setupGitCommand) }

func setupGitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "setup-git [PROJECT]",
		Short: "Make git compare and merge workbooks and CSV files with itemreg",
		Long: `Set up this clone so that git diff shows the values in workbooks, and git merge and git rebase
merge workbooks, CSV and TSV files by key and cell, and PO files by entry. It writes the clone's
git settings, and adds lines to .gitattributes, which is for you to commit. It leaves other drivers
as they are, and a second run changes nothing.

The project is by default the nearest from the current folder up, or else the repository's only one.`,
		Example: `  itemreg setup-git
  itemreg setup-git data`,
		Args: argCount(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			repo, err := git.Open(".")
			if err != nil {
				return err
			}
			found, err := projectIn(repo, args)
			if err != nil {
				return err
			}
			program := "itemreg"
			if _, err := exec.LookPath(program); err != nil {
				if program, err = os.Executable(); err != nil {
					return err
				}
			}
			done, err := merge.SetUp(repo, program, found)
			if err != nil {
				return err
			}
			for _, kept := range done.Kept {
				a.warnf("warning: %s", kept)
			}
			text := "Nothing to change: this clone is set up."
			if len(done.Config)+len(done.Attributes) > 0 {
				text = "Set up git's diff and merge drivers for this clone."
			} else if len(done.Kept) > 0 {
				text = "Nothing was changed."
			}
			if len(done.Attributes) > 0 {
				text += fmt.Sprintf("\nAdded %s to .gitattributes: commit it.", numeral.Count(len(done.Attributes), "line"))
			}
			return a.result(done, "%s", text)
		},
	}
}

// projectIn returns the repository's name for the project that a user means, or "" if there is none.
func projectIn(repo *git.Repo, args []string) (name string, err error) {
	if len(args) > 0 {
		if _, err := project.TableReadings(args[0], "", false); err != nil {
			return "", err
		}
		name, err = repo.Path(args[0])
	} else if near := projectsAbove(".", repo.Top); len(near) > 0 {
		name, err = repo.Path(near[0])
	} else {
		out, _ := repo.Run("ls-files", "-z") // the drivers work without a project too
		for file := range strings.SplitSeq(string(out), "\x00") {
			if path.Base(file) == project.FileName && name != "" {
				return "", nil
			} else if path.Base(file) == project.FileName {
				name = file
			}
		}
	}
	if path.Base(name) == project.FileName {
		name = path.Dir(name)
	}
	return name, err
}

// projectsAbove returns the project files in a folder and those above it, the nearest first. It stops at top, which may be "".
func projectsAbove(dir, top string) (files []string) {
	dir, _ = filepath.Abs(dir)
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, project.FileName)); err == nil {
			files = append(files, filepath.Join(dir, project.FileName))
		}
		if dir == top || dir == filepath.Dir(dir) {
			return files
		}
	}
}
