package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

const deepen = "this clone is shallow, so run 'git fetch --unshallow', or give actions/checkout 'fetch-depth: 0'"

// Commit returns the id of the commit that a user's revision names.
func (r *Repo) Commit(revision string) (string, error) {
	if revision == "" || strings.HasPrefix(revision, "-") || strings.HasPrefix(revision, "^") {
		return "", fmt.Errorf("%q is no git revision: give a branch, a tag or a commit", revision)
	}
	// In two steps, since a suffix would become part of a search such as ":/fix".
	id, err := r.Line("rev-parse", "--verify", "--quiet", revision)
	if err == nil {
		id, err = r.Line("rev-parse", "--verify", "--quiet", id+"^{commit}")
	}
	if _, failed := errors.AsType[*Error](err); !failed {
		return id, err
	}
	if _, err := r.Run("rev-parse", "--verify", "--quiet", "refs/remotes/origin/"+revision); err == nil {
		return "", fmt.Errorf("git knows no commit %q: did you mean %q?", revision, "origin/"+revision)
	}
	if r.Shallow() {
		return "", fmt.Errorf("git knows no commit %q: %s. A branch that the clone left out comes with 'git fetch origin BRANCH:refs/remotes/origin/BRANCH'", revision, deepen)
	}
	return "", fmt.Errorf("git knows no commit %q: check its spelling, or run 'git fetch'", revision)
}

// Shallow reports whether the clone lacks the older part of its history.
func (r *Repo) Shallow() bool {
	answer, _ := r.Line("rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// MergeBase returns the id of the commit at which two revisions parted.
func (r *Repo) MergeBase(a, b string) (string, error) {
	first, err := r.Commit(a)
	if err != nil {
		return "", err
	}
	second, err := r.Commit(b)
	if err != nil {
		return "", err
	}
	id, err := r.Line("merge-base", first, second)
	if failed, ok := errors.AsType[*Error](err); !ok || failed.Status != 1 {
		return id, err
	}
	if r.Shallow() {
		return "", fmt.Errorf("git finds no commit that %s and %s share: %s", a, b, deepen)
	}
	return "", fmt.Errorf("%s and %s share no commit", a, b)
}

// Rebasing reports whether a rebase is under way.
func (r *Repo) Rebasing() bool {
	dir, err := r.Line("rev-parse", "--absolute-git-dir")
	states, _ := fs.Glob(os.DirFS(dir), "rebase-[ma]*") // rebase-merge or rebase-apply
	return err == nil && len(states) > 0
}
