package codegen_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func run(t *testing.T, args ...string) {
	t.Helper()
	var out strings.Builder
	if cli.Main(args, nil, &out, &out) != 0 {
		t.Fatalf("itemreg %s: %s", args, &out)
	}
}

// runGo builds the project in dir, and returns what a program of testdata prints when given the registry.
func runGo(t *testing.T, dir, program string) string {
	t.Helper()
	db, generated, main := filepath.Join(dir, "items.db"), filepath.Join(dir, "items.go"), filepath.Join(dir, "main.go")
	run(t, "build", filepath.Join(dir, "itemreg.yaml"), "--db", db)
	run(t, "gen", "go", "--db", db, "--package", "main", "-o", generated)
	source, err := os.ReadFile(filepath.Join("testdata", program))
	expect.OK(t, err)
	expect.OK(t, os.WriteFile(main, source, 0o600))
	out, err := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "run", generated, main, db).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.4000s", err, out)
	}
	return string(out)
}

func TestGoOnTheDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	dir := filepath.Join(t.TempDir(), "demo")
	run(t, "demo", dir)
	if got, want := runGo(t, dir, "demo.go.txt"), "90 Iron Sword true\n40 90 110\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGoAgreesWithAScanOfPokeAPI(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	dir := t.TempDir()
	expect.OK(t, os.CopyFS(filepath.Join(dir, "pokeapi"), os.DirFS(testenv.Data(t, "pokeapi"))))
	settings, err := os.ReadFile(filepath.Join(testenv.Root(), "internal", "author", "project", "testdata", "pokeapi.yaml"))
	expect.OK(t, err)
	const indexes = `      indexes: {id: unique, cost: sorted, tags: group, fling: "group(category_id, fling_power)"}` + "\n"
	settings = bytes.Replace(settings, []byte("    category:\n"), []byte(indexes+"    category:\n"), 1)
	expect.OK(t, os.WriteFile(filepath.Join(dir, "itemreg.yaml"), settings, 0o600))
	if got := runGo(t, dir, "pokeapi.go.txt"); got != "ok\n" {
		t.Errorf("%.4000s", got)
	}
}
