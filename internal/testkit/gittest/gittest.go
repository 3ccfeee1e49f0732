// Package gittest makes git repositories for tests, apart from the user's own settings.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// Env gives git an author, and keeps it from the settings of the user and the system.
func Env() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=tester", "GIT_AUTHOR_EMAIL=tester@example.com",
		"GIT_COMMITTER_NAME=tester", "GIT_COMMITTER_EMAIL=tester@example.com",
	}
}

// A Repo is a work tree in a temporary folder.
type Repo struct {
	Dir string
	t   testing.TB
}

// New returns an empty repository on the branch main. It sets [Env] for the
// rest of the test, which therefore cannot be parallel.
func New(t testing.TB) *Repo {
	t.Helper()
	testenv.Tool(t, "git")
	for _, setting := range Env() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	r := &Repo{t.TempDir(), t}
	r.Git("init", "-b", "main")
	return r
}

// Git runs a command that must succeed, and returns its output without the space around it.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s%s", args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Write writes files, given as a path and a content in turn.
func (r *Repo) Write(files ...string) {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(r.Dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files as Write does, commits the whole work tree, and returns the commit's id.
func (r *Repo) Commit(files ...string) string {
	r.t.Helper()
	r.Write(files...)
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message", "change")
	return r.Git("rev-parse", "HEAD")
}
