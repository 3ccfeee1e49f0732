//go:build !race

package promise_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/compile"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/store"
)

func TestAgainstTheFirstRelease(t *testing.T) {
	testenv.Slow(t, "it compiles the first release")
	testenv.Tool(t, "go")
	program, err := compile.FirstRelease(t.TempDir())
	if errors.Is(err, compile.ErrNoHistory) {
		testenv.Missing(t, compile.ErrNoHistory.Error())
	}
	ok(t, err)
	first := func(args ...string) (string, bool) {
		out, err := exec.Command(program, args...).Output()
		if failure, failed := errors.AsType[*exec.ExitError](err); failed {
			out = append(out, failure.Stderr...)
		}
		return string(out), err == nil
	}
	t.Run("stored files", func(t *testing.T) { bothWays(t, first, testStoredFiles) })
	t.Run("a fleet", func(t *testing.T) { bothWays(t, first, testFleet) })
	t.Run("awkward exports", func(t *testing.T) { bothWays(t, first, testAwkwardExports) })
	t.Run("real tables", func(t *testing.T) { testRealTables(t, first) })
	t.Run("a compact registry", func(t *testing.T) { testCompactRegistry(t, first) })
	t.Run("newer types", func(t *testing.T) { testNewerTypes(t, first) })
	t.Run("layers", func(t *testing.T) { testLayers(t, first) })
	t.Run("patches", func(t *testing.T) { testPatches(t, first) })
	t.Run("generated code", func(t *testing.T) { testGeneratedCode(t, first) })
	t.Run("a program on generated Go", func(t *testing.T) { testGoProgram(t, first) })
	t.Run("a client in C++", func(t *testing.T) { testClient(t, first, "cpp", "items.hpp", buildCPP) })
	t.Run("a client in C#", func(t *testing.T) { testClient(t, first, "csharp", "Items.cs", buildCSharp) })
	t.Run("its examples", testExamples)
}

func bothWays(t *testing.T, first release, test func(t *testing.T, writer, reader release)) {
	t.Run("written by it", func(t *testing.T) { test(t, first, today) })
	t.Run("written today", func(t *testing.T) { test(t, today, first) })
}

// The first release calls a file too new for just as long as its schema needs that.
func testNewerTypes(t *testing.T, first release) {
	t.Chdir(t.TempDir())
	ok(t, os.WriteFile("a.csv", []byte("key,lasts\nward,90s\n"), 0o600))
	for _, typ := range []string{"string", "duration", "string"} {
		ok(t, os.WriteFile("itemreg.yaml", []byte("sources: [a.csv]\nschema: {fields: {lasts: "+typ+"}}\n"), 0o600))
		for _, command := range []string{"build", "strip stripped.db", "pack items.pack", "export items.json"} {
			today.must(t, strings.Fields(command)...)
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
	ok(t, os.WriteFile("a.csv", []byte("key,price\nward,90\n"), 0o600))
	for _, command := range []string{"import a.csv", "pack old.pack", "set ward price=75", "pack new.pack"} {
		first.must(t, strings.Fields(command)...)
	}
	today.must(t, "patch", "old.pack", "new.pack", "-o", "p")
	expect.Equal(t, today.must(t, "get", "ward", "--db", "old.pack", "--patch", "p"), today.must(t, "get", "ward", "--db", "new.pack"))
	for _, command := range []string{"list", "check"} {
		if out, worked := first(command, "--db", "p"); worked || !strings.Contains(out, "not an item registry") {
			t.Errorf("itemreg %s: %s", command, out)
		}
	}
}

// A layer makes the working registry too new while it is on, but not what is shipped of it.
func testLayers(t *testing.T, first release) {
	t.Chdir(t.TempDir())
	ok(t, os.WriteFile("a.csv", []byte("key,price\nward,90\n"), 0o600))
	ok(t, os.WriteFile("sale.csv", []byte("key,price:multiply\nward,0.5\n"), 0o600))
	ok(t, os.WriteFile("itemreg.yaml", []byte("sources: [a.csv]\nlayers: {sale: {sources: [sale.csv]}}\n"), 0o600))
	for _, build := range []string{"build", "build --layer sale", "build"} {
		for _, command := range []string{build, "strip stripped.db", "pack items.pack", "pack named.pack --keep-names", "export items.json"} {
			today.must(t, strings.Fields(command)...)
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

func testCompactRegistry(t *testing.T, first release) {
	t.Chdir(t.TempDir())
	table := []byte("key,price,text,upgrade\n")
	for i := range 2000 {
		table = fmt.Appendf(table, "gear_%d,%d,%s,gear_%d\n", i, i, strings.Repeat("words ", 750), i/2)
	}
	settings := "sources: [gear.csv]\nschema: {fields: {price: int, text: string, upgrade: ref}}\n"
	ok(t, errors.Join(os.WriteFile("gear.csv", table, 0o600), os.WriteFile("itemreg.yaml", []byte(settings), 0o600)))
	first.must(t, "build", "--db", "old.db")
	today.must(t, "build")
	old, err1 := store.Stat("old.db")
	compact, err2 := store.Stat("items.db")
	if ok(t, errors.Join(err1, err2, store.Verify("items.db"))); compact.Bytes > old.Bytes*7/10 {
		t.Errorf("it takes %d bytes, against %d", compact.Bytes, old.Bytes)
	}
	for _, command := range [][]string{{"list", "--json"}, {"export", "-", "--format", "json"}} {
		want := first.must(t, append(command, "--db", "old.db")...)
		if first.must(t, command...) != want || today.must(t, command...) != want {
			t.Errorf("%s differs", command)
		}
	}
	if out := today.must(t, "build", "--db", "old.db"); !strings.Contains(out, "No item changed") {
		t.Errorf("making it compact: %s", out)
	}

	// The first release would drop the fields of a record that it made again.
	today.must(t, "set", "gear_5", "price=1")
	today.must(t, "compact")
	if out, worked := first("set", "gear_6", "price=1"); worked {
		t.Errorf("the first release changed it: %s", out)
	}
	if out := today.must(t, "check"); !strings.Contains(out, "revision 2") {
		t.Error(out)
	}
}
