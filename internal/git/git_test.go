package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/git"
	"github.com/itemreg/itemreg/internal/testkit/gittest"
)

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	r, err := git.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	repo := gittest.New(t)
	outside := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(outside))
	if _, err := git.Open(outside); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("outside a work tree: %v", err)
	}
	t.Setenv("PATH", outside)
	if _, err := git.Open(repo.Dir); !errors.Is(err, git.ErrMissing) {
		t.Errorf("without git: %v", err)
	}
}

func TestFilesOfCommitsAndStages(t *testing.T) {
	repo := gittest.New(t)
	const name = "data/[ä] b.csv"
	first := repo.Commit(".gitattributes", "*.csv eol=crlf\n", name, "base\n", "other.txt", "")
	repo.Git("checkout", "-b", "topic")
	repo.Commit(name, "theirs\n")
	repo.Git("checkout", "main")
	repo.Commit(name, "ours\n")
	r := open(t, filepath.Join(repo.Dir, "data"))
	if path, err := r.Path(filepath.Join(repo.Dir, "data", "not", "yet")); path != "data/not/yet" {
		t.Errorf("Path gives %q, %v", path, err)
	}
	if path, err := r.Path(filepath.Dir(repo.Dir)); err == nil {
		t.Errorf("a path outside is %q", path)
	}
	if base, err := r.MergeBase("main", "topic"); base != first {
		t.Errorf("the merge base is %q, %v", base, err)
	}
	if files, err := r.Files(first, "data"); len(files) != 1 || files[0].Path != name {
		t.Errorf("Files gives %v, %v", files, err)
	}
	if _, err := r.Run("merge", "topic"); err == nil {
		t.Fatal("the merge has no conflict")
	}
	for version, want := range map[string]string{first: "base", git.Base: "base", git.Ours: "ours", git.Theirs: "theirs"} {
		if got, err := r.Read(version, name); string(got) != want+"\r\n" {
			t.Errorf("%s is %q, %v", version, got, err)
		}
	}
}

func TestOpenInAHook(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("data/a", "")
	top := open(t, repo.Dir).Top
	t.Setenv("GIT_DIR", filepath.Join(repo.Dir, ".git"))
	if got := open(t, filepath.Join(repo.Dir, "data")).Top; got != top {
		t.Errorf("the top is %s, want %s", got, top)
	}
}

func TestARevisionIsNeverAnOption(t *testing.T) {
	repo := gittest.New(t)
	id := repo.Commit("a", "")
	repo.Git("tag", "-a", "-m", "release", "v1")
	r := open(t, repo.Dir)
	for _, revision := range []string{"main", "v1", ":/change", id[:8]} {
		if got, err := r.Commit(revision); got != id {
			t.Errorf("%s is %q, %v", revision, got, err)
		}
	}
	for _, revision := range []string{"--output=made", "--all", "-h", "", "^main", "main:a", "main..main", "nothing"} {
		if got, err := r.Commit(revision); err == nil || !strings.Contains(err.Error(), `"`+revision+`"`) {
			t.Errorf("%s is %q, %v", revision, got, err)
		}
	}
	if _, err := os.Stat(filepath.Join(repo.Dir, "made")); err == nil {
		t.Error("git wrote a file")
	}
}
