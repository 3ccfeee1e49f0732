//go:build !race

package promise_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/itemreg/itemreg/internal/testkit/compile"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// testGeneratedCode compares all but the pack readers, which learn newer formats.
func testGeneratedCode(t *testing.T, first release) {
	declared, err := os.ReadFile(filepath.Join(testenv.Root(), "internal", "codegen", "testdata", "awkward.json"))
	t.Chdir(t.TempDir())
	ok(t, errors.Join(err, os.WriteFile("gear.csv", []byte("key,kind\naxe,weapon\n"), 0o600),
		os.WriteFile("itemreg.yaml", append([]byte("sources: [gear.csv]\nschema:\n  "), bytes.ReplaceAll(declared, []byte("\n"), []byte("\n  "))...), 0o600)))
	first.must(t, "build")
	for lang, reader := range map[string]string{"go": "", "ts": "", "jsonschema": "", "cpp": "namespace pack_detail", "csharp": "struct PackHasher"} {
		first.must(t, "gen", lang, "-o", "old")
		today.must(t, "gen", lang, "-o", "now")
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
	dir := t.TempDir()
	ok(t, os.CopyFS(dir, os.DirFS(testdata("program"))))
	ok(t, os.Rename(filepath.Join(dir, "main.go.txt"), filepath.Join(dir, "main.go")))
	db, generated := filepath.Join(dir, "items.db"), filepath.Join(dir, "items.go")
	output := func(r release) string {
		r.must(t, "build", filepath.Join(dir, "itemreg.yaml"), "--db", db)
		r.must(t, "gen", "go", "--db", db, "--package", "main", "-o", generated)
		// At a path that stays, Go's cache has the program from the last time.
		overlay, err := compile.Overlay(t.TempDir(), os.DirFS(dir), testdata("program"))
		ok(t, err)
		return run(t, "go", "run", "-C", testdata("program"), overlay, "items.go", "main.go", db)
	}
	want := output(first)
	if !strings.HasPrefix(want, "true true origin\n") {
		t.Fatalf("it prints %s", want)
	}
	if got := output(today); got != want {
		t.Errorf("it prints\n%swhere it printed\n%s", got, want)
	}
	first.must(t, "get", "axe", "--db", db)

	settings, err := os.ReadFile(filepath.Join(dir, "itemreg.yaml"))
	ok(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "itemreg.yaml"), bytes.ReplaceAll(settings, []byte("# indexes"), []byte("indexes")), 0o600)))
	if got := output(today); got != want {
		t.Errorf("with indexes it prints\n%swhere it printed\n%s", got, want)
	}
	if out, worked := first("get", "axe", "--db", db); worked || !strings.Contains(out, "newer itemreg") {
		t.Errorf("the first release, on a registry with indexes: %s", out)
	}
}

// testExamples runs the first release's examples, under their own tests, on today's packages.
func testExamples(t *testing.T) {
	source, err := compile.FirstSource()
	ok(t, err)
	for _, name := range []string{"savegame", "server"} {
		files, at := fstest.MapFS{}, filepath.Join(testenv.Root(), "examples", name)
		var paths []string
		names, _ := fs.Glob(source, "examples/"+name+"/*.go")
		for _, file := range names {
			text, err := fs.ReadFile(source, file)
			ok(t, err)
			// A helper of the tests has moved.
			files[path.Base(file)] = &fstest.MapFile{Data: bytes.ReplaceAll(text, []byte("internal/natstest"), []byte("internal/testkit/natstest"))}
			paths = append(paths, path.Base(file))
		}
		overlay, err := compile.Overlay(t.TempDir(), files, at)
		ok(t, err)
		if out := run(t, "go", append([]string{"test", "-C", at, overlay, "-vet=off", "-v"}, paths...)...); !strings.Contains(out, "--- PASS: Test") {
			t.Errorf("%s ran no test:\n%s", name, out)
		}
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func buildCPP(t *testing.T) (command []string) {
	run(t, testenv.Tool(t, "g++", "clang++"), "-std=c++17", "-Wall", "-Werror", "-o", "client.exe", "client.cpp")
	return []string{"./client.exe"}
}

func buildCSharp(t *testing.T) (command []string) {
	run(t, testenv.Tool(t, "mcs"), "-warnaserror", "-langversion:4", "-out:client.exe", "client.cs", "Items.cs")
	return []string{testenv.Tool(t, "mono"), "client.exe"}
}

// testClient builds one program on the code that each release generates, and gives it the packs of each.
func testClient(t *testing.T, first release, lang, generated string, build func(*testing.T) []string) {
	workIn(t, "game")
	first.do(t, "build --db old.db", "pack old.pack --db old.db", "pack old-named.pack --keep-names --endian big --db old.db")
	today.do(t, "build --db new.db", "pack new.pack --db new.db", "pack new-named.pack --keep-names --endian big --db new.db")
	want := read(t, "client.txt")
	for name, generator := range map[string]release{"old": first, "new": today} {
		generator.must(t, "gen", lang, "--db", name+".db", "-o", generated)
		command := build(t)
		for _, pack := range []string{"old", "new"} {
			if got := run(t, command[0], append(command[1:], pack+".pack", pack+"-named.pack")...); got != want {
				t.Errorf("the %s code, on the %s packs, prints\n%s", name, pack, got)
			}
		}
	}
}
