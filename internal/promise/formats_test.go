package promise_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg/internal/testkit/expect"
)

// The files in testdata/v1 were written by the first release, and those in testdata/v2 by the second.
// They are never written again. Packs, patches, archives and fleets have more beside their packages.

// Registries are in the byte order of the machine that wrote them.
var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

var exportFormats = []string{"json", "jsonl", "yaml", "csv", "tsv", "xlsx"}

// holdsAll checks a registry or a pack against items.json, which has the items' results, and
// export.json, which has the schema, old names and migrations, and what each item itself says.
func holdsAll(t *testing.T, db string) {
	t.Helper()
	holdsItems(t, db, "items.json")
	prints(t, "export - --format json --db "+db, "export.json")
}

// holdsItems is [holdsAll] for a release copy, which has only results. Both folders have the same old names.
func holdsItems(t *testing.T, db, items string) {
	t.Helper()
	today.do(t, "check --db "+db)
	prints(t, "list --json --db "+db, items)
	var stats struct {
		Redirects, Retired int
		DataVersion        int `json:"data_version"`
	}
	ok(t, json.Unmarshal([]byte(today.do(t, "stats --json --db "+db)), &stats))
	expect.Equal(t, fmt.Sprint(db, stats), db+"{1 1 1}")
	expect.Equal(t, today.do(t, "get TIN_BAR --json --db "+db), today.do(t, "get tin_ingot --json --db "+db))
}

var commitTime = regexp.MustCompile(`"time": "[^"]+"`)

// prints expects a command to give the JSON that is in a file, whose times are in UTC.
func prints(t *testing.T, command, file string) {
	t.Helper()
	got := commitTime.ReplaceAllStringFunc(today.do(t, command), func(member string) string {
		const layout = `"time": "` + time.RFC3339Nano + `"`
		at, err := time.Parse(layout, member)
		ok(t, err)
		return at.UTC().Format(layout)
	})
	if got != read(t, file) {
		t.Errorf("itemreg %s does not give %s:\n%.3000s", command, file, got)
	}
}

// importsWhole imports each export. A table has no header, so it replaces the items of a registry that has one.
func importsWhole(t *testing.T) {
	t.Helper()
	for _, format := range exportFormats {
		db := " --db " + format + ".db"
		if !slices.Contains([]string{"json", "jsonl", "yaml"}, format) {
			today.do(t, "import export.json"+db, "set tin_ingot price=999"+db)
		}
		today.do(t, "import export."+format+db)
		holdsAll(t, format+".db")
	}
}

func TestFilesOfTheFirstReleaseOpen(t *testing.T) {
	workIn(t, "v1")
	today.do(t, "build project --db project.db")
	holdsAll(t, "project.db")
	holdsAll(t, "named.pack")
	importsWhole(t)
	if !littleEndian {
		return
	}
	holdsAll(t, "built.itemreg")
	holdsAll(t, "working.itemreg")
	holdsItems(t, "release.itemreg", "items.json")
	prints(t, "log --json --db working.itemreg", "log.json")
	if got := today.do(t, "revert 3 --db working.itemreg"); !strings.Contains(got, "price: 10 → 11") {
		t.Errorf("the history gives\n%s", got)
	}
	if today.do(t, "build project --db built.itemreg"); !strings.Contains(today.do(t, "check --db built.itemreg"), "revision 1") {
		t.Error("a build finds changes in what the first release built")
	}
}
