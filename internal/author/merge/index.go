package merge

import (
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/internal/git"
)

// An entry is a line of git's index.
type entry struct{ id, stage, path string }

func listIndex(repo *git.Repo, args ...string) (entries []entry, err error) {
	out, err := repo.Run(append([]string{"ls-files", "--stage", "-z"}, args...)...)
	for line := range strings.SplitSeq(string(out), "\x00") {
		info, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(info); len(fields) == 3 {
			entries = append(entries, entry{fields[1], ":" + fields[2], path})
		}
	}
	return entries, err
}

// Stages returns the base, ours and theirs of a file at which a merge, rebase or the like has stopped.
func Stages(repo *git.Repo, path string) (versions [3][]byte, err error) {
	entries, err := listIndex(repo, "--unmerged", "--", path)
	if err != nil {
		return versions, err
	}
	has := map[string]bool{}
	for _, e := range entries {
		has[e.stage] = has[e.stage] || e.path == path
	}
	switch {
	case !has[git.Ours] && !has[git.Theirs]:
		return versions, fmt.Errorf("git has no conflict in %s: if it was added too soon, bring the conflict back with: git checkout --merge -- %s", path, ShellQuote(path))
	case !has[git.Ours] || !has[git.Theirs]:
		return versions, fmt.Errorf("one side has removed %s, and the other has changed it: keep it with git add, or remove it with git rm", path)
	}
	for v, stage := range []string{git.Base, git.Ours, git.Theirs} {
		if has[stage] {
			if versions[v], err = repo.Read(stage, path); err != nil {
				return versions, err
			}
		}
	}
	return versions, nil
}

// PathOf returns the path of the one file in the index that has the content of another file, or "".
// That tells which file git is merging, if it has passed only its copies.
func PathOf(repo *git.Repo, file string) (path string) {
	id, _ := repo.Line("hash-object", "--no-filters", "--", file) // without an answer there is just no path
	entries, _ := listIndex(repo)
	for _, e := range entries {
		if e.id == id && path != "" {
			return ""
		} else if e.id == id {
			path = e.path
		}
	}
	return path
}
