package promise_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/cli"
)

// The files in testdata/v1 were written by the first release and are never
// written again. Packs and archives have theirs beside their packages.
func TestFilesOfTheFirstReleaseOpen(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "v1"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	run := func(command string) string {
		t.Helper()
		var out strings.Builder
		if status := cli.Main(strings.Fields(command), nil, &out, &out); status != 0 {
			t.Fatalf("itemreg %s: %s", command, out.String())
		}
		return out.String()
	}
	run("build project --db from-project.db")
	run("import export.json --db from-json.db")
	run("import export.yaml --db from-yaml.db")
	registries := []string{"from-project.db", "from-json.db", "from-yaml.db"}
	littleEndian := binary.NativeEndian.Uint16([]byte{1, 0}) == 1
	if littleEndian {
		registries = append(registries, "built.itemreg", "working.itemreg", "release.itemreg")
	}
	want, _ := os.ReadFile("items.json")
	for _, db := range registries {
		run("check --db " + db)
		if got := run("list --json --db " + db); got != string(want) {
			t.Errorf("%s holds\n%s", db, got)
		}
		if got := run("get TIN_BAR --db "+db) + run("stats --db "+db); !strings.Contains(got, "Tin_Ingot") ||
			!strings.Contains(got, "1 retired name") || !strings.Contains(got, "data version 1") {
			t.Errorf("%s has lost its past:\n%s", db, got)
		}
	}
	if !littleEndian {
		return
	}
	if got := run("revert 3 --db working.itemreg"); !strings.Contains(got, "price: 10 → 11") {
		t.Errorf("the history gives\n%s", got)
	}
	if run("build project --db built.itemreg"); !strings.Contains(run("check --db built.itemreg"), "revision 1") {
		t.Error("a build finds changes in what the first release built")
	}
}
