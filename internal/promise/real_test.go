//go:build !race

package promise_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/store"
)

// sameResult reports false if the first release refuses the command. Today's runs it twice, since a build may then use its cache.
func sameResult(t *testing.T, first release, args ...string) bool {
	t.Helper()
	dir := t.TempDir()
	oldDB := filepath.Join(dir, "old.db")
	if _, worked := first(append(args, "--db", oldDB)...); !worked {
		return false
	}
	old, err := store.Stat(oldDB)
	ok(t, err)
	for _, name := range []string{"new.db", "again.db"} {
		newDB := filepath.Join(dir, name)
		today.must(t, append(args, "--db", newDB)...)
		now, err := store.Stat(newDB)
		if ok(t, err); old.Digest != now.Digest {
			changes, _ := today("diff", oldDB, newDB)
			t.Errorf("itemreg %s gives other items:\n%.2000s", args, changes)
		}
		if args[0] != "build" {
			break
		}
	}
	first.must(t, "check", "--db", filepath.Join(dir, "new.db"))
	return true
}

// misread are the tables whose headers the first release took for names, as in a field called "x1#sep=,".
// The tests of package project hold them to the values that their own tools give.
var misread = []string{"define_from_excel.xlsx", "full_type.xlsx", "global_constants.xlsx", "multi_column.xlsx", "test_map.xlsx", "RowAndLine.csv"}

// testRealTables imports each table and builds each project with both releases. Only the full
// run takes the largest tables, the largest project, and more than one JSON file of a folder.
func testRealTables(t *testing.T, first release) {
	data, compared, hadJSON := t.TempDir(), 0, map[string]bool{}
	ok(t, os.CopyFS(data, os.DirFS(testenv.Data(t)))) // a build leaves its cache beside the project
	ok(t, filepath.Walk(data, func(path string, info fs.FileInfo, err error) error {
		ext, dir := filepath.Ext(path), filepath.Dir(path)
		if err != nil || !slices.Contains([]string{".csv", ".json", ".yml", ".xlsx"}, ext) || slices.Contains(misread, info.Name()) ||
			!testenv.Full() && (info.Size() > 256<<10 || ext == ".json" && hadJSON[dir]) {
			return err
		}
		hadJSON[dir] = hadJSON[dir] || ext == ".json"
		if sameResult(t, first, "import", path, "--on-duplicate", "last") || sameResult(t, first, "import", path, "--keyless") {
			compared++
		}
		return nil
	}))
	projects, _ := filepath.Glob(filepath.Join(testenv.Root(), "internal", "author", "project", "testdata", "*.yaml"))
	for _, from := range projects {
		if filepath.Base(from) == "rathena.yaml" && !testenv.Full() {
			continue
		}
		text, err := os.ReadFile(from)
		path := filepath.Join(data, filepath.Base(from))
		if ok(t, errors.Join(err, os.WriteFile(path, text, 0o600))); !sameResult(t, first, "build", path) {
			t.Errorf("the first release does not build %s", from)
		}
	}
	if t.Logf("%d tables", compared); compared < 50 || len(projects) == 0 {
		t.Error("too few were compared")
	}
}
