// Package git runs the git program, so that the user's settings, filters and
// large-file storage apply as they do on their own command line.
//
// Paths inside a repository have slashes and start at the top of the work tree.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/osfile/fspath"
)

var (
	// ErrMissing means that there is no git program.
	ErrMissing = errors.New("git is not installed, or not on the PATH: get it from https://git-scm.com")
	// ErrNoRepository means that a folder is in no work tree.
	ErrNoRepository = errors.New("not in a git work tree")
)

// An Error is a run of git that failed.
type Error struct {
	Command string // such as "merge-base"
	Status  int
	Message string // what git printed as the reason, if anything
}

func (e *Error) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("git %s ended with status %d", e.Command, e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Message)
}

// A Repo is a work tree. It is safe for concurrent use.
type Repo struct {
	Top string // absolute, with links resolved
}

// Open returns the work tree that holds the folder dir.
func Open(dir string) (*Repo, error) {
	top, err := (&Repo{Top: dir}).Line("rev-parse", "--show-toplevel")
	if failed, ok := errors.AsType[*Error](err); ok {
		if abs, err := filepath.Abs(dir); err == nil {
			dir = abs
		}
		if strings.HasPrefix(failed.Message, "not a git repository") {
			return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
		}
		return nil, fmt.Errorf("%s is %w: %s", dir, ErrNoRepository, failed.Message)
	} else if err != nil {
		return nil, err
	}
	top, err = filepath.EvalSymlinks(top)
	if err != nil {
		return nil, err
	}
	return &Repo{Top: top}, nil
}

// Run runs git at the top of the work tree and returns what it prints. A user's
// revision must go through [Repo.Commit] first, and a path must follow "--".
// Paths are never patterns.
func (r *Repo) Run(args ...string) ([]byte, error) { return output(r.command(args...)) }

// Line is [Repo.Run] for an answer of one line.
func (r *Repo) Line(args ...string) (string, error) {
	out, err := r.Run(args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r *Repo) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Top
	// Without optional locks, a question never rewrites the index.
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "LANGUAGE=en")
	// Hooks get a GIT_DIR, with which git would take any folder for the top of the work tree.
	if os.Getenv("GIT_WORK_TREE") == "" {
		cmd.Env = slices.DeleteFunc(cmd.Env, func(setting string) bool { return strings.HasPrefix(setting, "GIT_DIR=") })
	}
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return out, &Error{cmd.Args[1], exit.ExitCode(), strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: ")}
	} else if errors.Is(err, exec.ErrNotFound) {
		return nil, ErrMissing
	}
	return out, err
}

// Path returns the repository's name for a file or folder, which need not exist. The top is ".".
func (r *Repo) Path(file string) (string, error) {
	abs, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(r.Top, fspath.Real(abs))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the git work tree %s", file, r.Top)
	}
	return filepath.ToSlash(rel), nil
}
