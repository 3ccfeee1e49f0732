//go:build unix

package saves

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const oldSave, newSave = `{"v":0,"i":"axe"}`, `{"v":2,"i":"hatchet"}`

func folderOfSaves(t *testing.T, names ...string) string {
	dir := filepath.Join(t.TempDir(), "saves")
	for _, name := range names {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(oldSave), 0o600))
	}
	return dir
}

func wantMigrated(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != newSave {
			t.Errorf("%s holds %s", name, got)
		}
	}
}

func TestEachSaveIsMigratedOnceWhateverLinksToIt(t *testing.T) {
	for _, c := range []struct{ link, to, through, match string }{
		{"latest", "slot2.json", "latest", ""},
		{"latest.json", "slot2.json", "latest.json", "slot*"},
		{"latest.json", "slot2.json", "latest.json", ""},
		{"latest.csv", "slot2.json", "latest.csv", ""},
		{"z", "slot2.json", "z", ""},
		{".last.json", "slot2.json", ".last.json", ""},
		{".current", "eu", ".current/slot1.json", ""},
		{"eu/up", "..", "slot2.json", ""},
	} {
		for _, out := range []string{"", t.TempDir()} {
			t.Run(c.link, func(t *testing.T) {
				dir := folderOfSaves(t, "eu/slot1.json", "slot2.json")
				must(0, os.Symlink(c.to, filepath.Join(dir, c.link)))
				report := must(Run(today, []string{dir}, Options{Paths: paths("i"), VersionPath: "v", Strict: true, Match: c.match, Out: out}))
				if report.Saves != 2 || report.ChangedFiles != 2 || report.OtherFiles != 0 || len(report.Problems) > 0 {
					t.Errorf("report = %+v", report)
				}
				if to, _ := os.Readlink(filepath.Join(dir, c.link)); to != c.to {
					t.Errorf("the link leads to %q", to)
				}
				if out != "" {
					dir = out
				}
				wantMigrated(t, dir, "eu/slot1.json", "slot2.json", c.through)
			})
		}
	}
}

func TestWhatCannotBeReadIsOneFilesProblem(t *testing.T) {
	for want, create := range map[string]func(path string) error{
		"leads nowhere":          func(path string) error { return os.Symlink("gone", path) },
		"cannot be read":         func(path string) error { return os.Symlink(path, path) },
		"folder that it lies in": func(path string) error { return os.Symlink("..", path) },
		"not a regular file":     func(path string) error { return syscall.Mkfifo(path, 0o600) },
	} {
		for _, out := range []string{"", t.TempDir()} {
			dir := folderOfSaves(t, "a.json", "z.json")
			must(0, create(filepath.Join(dir, "odd.json")))
			for _, keepGoing := range []bool{false, true} {
				report := must(Run(today, []string{dir}, Options{Paths: paths("i"), VersionPath: "v", KeepGoing: keepGoing, Out: out}))
				got := fmt.Sprint(report.Problems)
				if report.Written != keepGoing || report.FailedFiles != 1 || !strings.Contains(got, "odd.json: ") || !strings.Contains(got, want) {
					t.Errorf("%s: report = %+v", want, report)
				}
			}
			if out != "" {
				dir = out
			}
			wantMigrated(t, dir, "a.json", "z.json")
		}
	}
}

func TestKeepGoingPassesAFileThatCannotBeWritten(t *testing.T) {
	dir, out := folderOfSaves(t, "eu/a.json", "z.json"), t.TempDir()
	must(0, os.WriteFile(filepath.Join(out, "eu"), nil, 0o600))
	report := must(Run(today, []string{dir}, Options{Paths: paths("i"), VersionPath: "v", KeepGoing: true, Out: out}))
	if report.Files != 2 || report.FailedFiles != 1 || report.ChangedFiles != 1 || len(report.Problems) != 1 {
		t.Errorf("report = %+v", report)
	}
	wantMigrated(t, out, "z.json")
}

func TestTheLongestNamesAreWritten(t *testing.T) {
	names := []string{strings.Repeat("a", 240) + ".json", strings.Repeat("a", 250) + ".json", strings.Repeat("剣", 83) + ".json"}
	dir := folderOfSaves(t, names...)
	must(Run(today, []string{dir}, Options{Paths: paths("i"), VersionPath: "v"}))
	wantMigrated(t, dir, names...)
}

func TestWhatIsNoSaveDoesNotBlockTheRun(t *testing.T) {
	for _, out := range []string{"", t.TempDir()} {
		dir := folderOfSaves(t, "1.json", "2.JSON", ".3.json")
		must(0, os.Symlink("gone", filepath.Join(dir, "lock")))
		must(0, os.Symlink("gone", filepath.Join(dir, ".#1.json")))
		must(0, os.Symlink("..", filepath.Join(dir, ".up")))
		must(0, syscall.Mkfifo(filepath.Join(dir, "ctl"), 0o600))
		report := must(Run(today, []string{dir}, Options{Paths: paths("i"), VersionPath: "v", Match: "*.json", Strict: true, Out: out}))
		want := []Skipped{
			{skippedUnreadable, 4, filepath.Join(dir, ".#1.json")}, {skippedHidden, 1, filepath.Join(dir, ".3.json")}, {skippedUnmatched, 1, filepath.Join(dir, "2.JSON")},
		}
		if !report.Written || !slices.Equal(report.Skipped, want) {
			t.Errorf("report = %+v", report)
		}
		wantMigrated(t, cmp.Or(out, dir), "1.json")
	}
}
