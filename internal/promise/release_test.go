//go:build !race

package promise_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/testkit/compile"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/store"
)

var ok = expect.OK

// A release runs a command, and returns what it printed and whether it succeeded.
type release func(args ...string) (string, bool)

func today(args ...string) (string, bool) {
	var out strings.Builder
	status := cli.Main(args, nil, &out, &out)
	return out.String(), status == 0
}

func (r release) must(t *testing.T, args ...string) string {
	t.Helper()
	out, succeeded := r(args...)
	if !succeeded {
		t.Fatalf("itemreg %s: %.2000s", args, out)
	}
	return out
}

func TestAgainstTheFirstRelease(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the first release")
	}
	program, err := compile.FirstRelease(t.TempDir())
	if errors.Is(err, compile.ErrNoHistory) {
		testenv.Missing(t, compile.ErrNoHistory.Error())
	}
	ok(t, err)
	first := func(args ...string) (string, bool) {
		out, err := exec.Command(program, args...).CombinedOutput()
		return string(out), err == nil
	}
	t.Run("real tables", func(t *testing.T) { testRealTables(t, first) })
	t.Run("a compact registry", func(t *testing.T) { testCompactRegistry(t, first) })
	t.Run("newer types", func(t *testing.T) { testNewerTypes(t, first) })
	t.Run("layers", func(t *testing.T) { testLayers(t, first) })
	t.Run("patches", func(t *testing.T) { testPatches(t, first) })
	t.Run("generated code", func(t *testing.T) { testGeneratedCode(t, first) })
	t.Run("a program on generated Go", func(t *testing.T) { testGoProgram(t, first) })
}

// testGeneratedCode compares all but the pack readers, which learn newer formats.
func testGeneratedCode(t *testing.T, first release) {
	declared, err := os.ReadFile(filepath.Join(testenv.Root(), "internal", "codegen", "testdata", "awkward.json"))
	t.Chdir(t.TempDir())
	ok(t, errors.Join(err, os.WriteFile("gear.csv", []byte("key,kind\naxe,weapon\n"), 0o600),
		os.WriteFile("itemreg.yaml", append([]byte("sources: [gear.csv]\nschema:\n  "), bytes.ReplaceAll(declared, []byte("\n"), []byte("\n  "))...), 0o600)))
	first.must(t, "build")
	for lang, reader := range map[string]string{"go": "", "ts": "", "jsonschema": "", "cpp": "namespace pack_detail", "csharp": "struct PackHasher"} {
		first.must(t, "gen", lang, "-o", "old")
		release(today).must(t, "gen", lang, "-o", "now")
		oldFile, err1 := os.ReadFile("old")
		nowFile, err2 := os.ReadFile("now")
		ok(t, errors.Join(err1, err2))
		old, now := string(oldFile), string(nowFile)
		if reader != "" {
			old, _, _ = strings.Cut(old, reader)
			now, _, _ = strings.Cut(now, reader)
		}
		if lang == "go" {
			now = now[:min(len(old), len(now))] // methods that it lacked follow, which testGoProgram holds to the promise
		}
		if old != now || !strings.Contains(now, "WeaponJobsKey") {
			t.Errorf("gen %s gives other code", lang)
		}
	}
}

// testGoProgram runs one program on the first release's Go, on today's, and on today's after the schema
// has gained indexes, which alone make the registry too new.
func testGoProgram(t *testing.T, first release) {
	dir, now := t.TempDir(), release(today)
	ok(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "internal", "promise", "testdata", "program"))))
	ok(t, os.Rename(filepath.Join(dir, "main.go.txt"), filepath.Join(dir, "main.go")))
	db, generated := filepath.Join(dir, "items.db"), filepath.Join(dir, "items.go")
	run := func(r release) string {
		r.must(t, "build", filepath.Join(dir, "itemreg.yaml"), "--db", db)
		r.must(t, "gen", "go", "--db", db, "--package", "main", "-o", generated)
		out, err := exec.Command("go", "run", "-C", testenv.Root(), generated, filepath.Join(dir, "main.go"), db).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return string(out)
	}
	want := run(first)
	if !strings.HasPrefix(want, "true true origin\n") {
		t.Fatalf("it prints %s", want)
	}
	if got := run(now); got != want {
		t.Errorf("it prints\n%swhere it printed\n%s", got, want)
	}
	first.must(t, "get", "axe", "--db", db)

	settings, err := os.ReadFile(filepath.Join(dir, "itemreg.yaml"))
	ok(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "itemreg.yaml"), bytes.ReplaceAll(settings, []byte("# indexes"), []byte("indexes")), 0o600)))
	if got := run(now); got != want {
		t.Errorf("with indexes it prints\n%swhere it printed\n%s", got, want)
	}
	if out, worked := first("get", "axe", "--db", db); worked || !strings.Contains(out, "newer itemreg") {
		t.Errorf("the first release, on a registry with indexes: %s", out)
	}
}

// The first release calls a file too new for just as long as its schema needs that.
func testNewerTypes(t *testing.T, first release) {
	t.Chdir(t.TempDir())
	now := release(today)
	ok(t, os.WriteFile("a.csv", []byte("key,lasts\nward,90s\n"), 0o600))
	for _, typ := range []string{"string", "duration", "string"} {
		ok(t, os.WriteFile("itemreg.yaml", []byte("sources: [a.csv]\nschema: {fields: {lasts: "+typ+"}}\n"), 0o600))
		for _, command := range []string{"build", "strip stripped.db", "pack items.pack", "export items.json"} {
			now.must(t, strings.Fields(command)...)
		}
		for _, command := range []string{"get ward", "get ward --db stripped.db", "get ward --db items.pack", "import items.json --db copy.db"} {
			if out, worked := first(strings.Fields(command)...); worked != (typ == "string") || !worked && !strings.Contains(out, "newer itemreg") {
				t.Errorf("with a %s, itemreg %s: %s", typ, command, out)
			}
		}
	}
}

// Packs of the first release can be patched, and it calls a patch something else and not damaged.
func testPatches(t *testing.T, first release) {
	t.Chdir(t.TempDir())
	now := release(today)
	ok(t, os.WriteFile("a.csv", []byte("key,price\nward,90\n"), 0o600))
	for _, command := range []string{"import a.csv", "pack old.pack", "set ward price=75", "pack new.pack"} {
		first.must(t, strings.Fields(command)...)
	}
	now.must(t, "patch", "old.pack", "new.pack", "-o", "p")
	expect.Equal(t, now.must(t, "get", "ward", "--db", "old.pack", "--patch", "p"), now.must(t, "get", "ward", "--db", "new.pack"))
	for _, command := range []string{"list", "check"} {
		if out, worked := first(command, "--db", "p"); worked || !strings.Contains(out, "not an item registry") {
			t.Errorf("itemreg %s: %s", command, out)
		}
	}
}

// A layer makes the working registry too new while it is on, but not what is shipped of it.
func testLayers(t *testing.T, first release) {
	t.Chdir(t.TempDir())
	now := release(today)
	ok(t, os.WriteFile("a.csv", []byte("key,price\nward,90\n"), 0o600))
	ok(t, os.WriteFile("sale.csv", []byte("key,price:multiply\nward,0.5\n"), 0o600))
	ok(t, os.WriteFile("itemreg.yaml", []byte("sources: [a.csv]\nlayers: {sale: {sources: [sale.csv]}}\n"), 0o600))
	for _, build := range []string{"build", "build --layer sale", "build"} {
		for _, command := range []string{build, "strip stripped.db", "pack items.pack", "pack named.pack --keep-names", "export items.json"} {
			now.must(t, strings.Fields(command)...)
		}
		for command, always := range map[string]bool{
			"get ward": false, "get ward --db named.pack": false, "import items.json --db copy.db": false,
			"get ward --db stripped.db": true, "get ward --db items.pack": true,
		} {
			if out, worked := first(strings.Fields(command)...); worked != (always || build == "build") || !worked && !strings.Contains(out, "newer itemreg") {
				t.Errorf("after %s, itemreg %s: %s", build, command, out)
			}
		}
	}
}

// sameResult reports false if the first release refuses the command.
func sameResult(t *testing.T, first release, args ...string) bool {
	t.Helper()
	dir := t.TempDir()
	oldDB, newDB := filepath.Join(dir, "old.db"), filepath.Join(dir, "new.db")
	if _, worked := first(append(args, "--db", oldDB)...); !worked {
		return false
	}
	release(today).must(t, append(args, "--db", newDB)...)
	first.must(t, "check", "--db", newDB)
	old, err1 := store.Stat(oldDB)
	now, err2 := store.Stat(newDB)
	if ok(t, errors.Join(err1, err2)); old.Digest != now.Digest {
		changes, _ := today("diff", oldDB, newDB)
		t.Errorf("itemreg %s gives other items:\n%.2000s", args, changes)
	}
	return true
}

// misread are the tables whose headers the first release took for names, as in a field called "x1#sep=,".
// The tests of package project hold them to the values that their own tools give.
var misread = []string{"define_from_excel.xlsx", "full_type.xlsx", "global_constants.xlsx", "multi_column.xlsx", "test_map.xlsx", "RowAndLine.csv"}

func testRealTables(t *testing.T, first release) {
	data, compared := t.TempDir(), 0
	ok(t, os.CopyFS(data, os.DirFS(testenv.Data(t)))) // a build leaves its cache beside the project
	ok(t, filepath.WalkDir(data, func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".csv", ".json", ".yml", ".xlsx"}, filepath.Ext(path)) && !slices.Contains(misread, filepath.Base(path)) &&
			(sameResult(t, first, "import", path, "--on-duplicate", "last") || sameResult(t, first, "import", path, "--keyless")) {
			compared++
		}
		return err
	}))
	projects, _ := filepath.Glob(filepath.Join(testenv.Root(), "internal", "author", "project", "testdata", "*.yaml"))
	for _, from := range projects {
		text, err := os.ReadFile(from)
		path := filepath.Join(data, filepath.Base(from))
		if ok(t, errors.Join(err, os.WriteFile(path, text, 0o600))); !sameResult(t, first, "build", path) {
			t.Errorf("the first release does not build %s", from)
		}
		sameResult(t, first, "build", path) // now from the cache
	}
	if t.Logf("%d tables and %d projects", compared, len(projects)); compared < 50 || len(projects) == 0 {
		t.Error("too few were compared")
	}
}

func testCompactRegistry(t *testing.T, first release) {
	t.Chdir(t.TempDir())
	table := []byte("key,price,text,upgrade\n")
	for i := range 30_000 {
		table = fmt.Appendf(table, "gear_%d,%d,%s,gear_%d\n", i, i, strings.Repeat("words ", 50), i/2)
	}
	settings := "sources: [gear.csv]\nschema: {fields: {price: int, text: string, upgrade: ref}}\n"
	ok(t, errors.Join(os.WriteFile("gear.csv", table, 0o600), os.WriteFile("itemreg.yaml", []byte(settings), 0o600)))
	now := release(today)
	first.must(t, "build", "--db", "old.db")
	now.must(t, "build")
	old, err1 := store.Stat("old.db")
	compact, err2 := store.Stat("items.db")
	if ok(t, errors.Join(err1, err2, store.Verify("items.db"))); compact.Bytes > old.Bytes*7/10 {
		t.Errorf("it takes %d bytes, against %d", compact.Bytes, old.Bytes)
	}
	for _, command := range [][]string{{"list", "--json"}, {"export", "-", "--format", "json"}} {
		want := first.must(t, append(command, "--db", "old.db")...)
		if first.must(t, command...) != want || now.must(t, command...) != want {
			t.Errorf("%s differs", command)
		}
	}
	if out := now.must(t, "build", "--db", "old.db"); !strings.Contains(out, "No item changed") {
		t.Errorf("making it compact: %s", out)
	}

	// The first release would drop the fields of a record that it made again.
	now.must(t, "set", "gear_5", "price=1")
	now.must(t, "compact")
	if out, worked := first("set", "gear_6", "price=1"); worked {
		t.Errorf("the first release changed it: %s", out)
	}
	if out := now.must(t, "check"); !strings.Contains(out, "revision 2") {
		t.Error(out)
	}
}
