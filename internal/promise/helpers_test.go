package promise_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

var ok = expect.OK

// A release runs a command, and returns its results, with its errors if it failed, and whether it succeeded.
type release func(args ...string) (string, bool)

// today is the command of this checkout.
var today release = func(args ...string) (string, bool) {
	var out, notes strings.Builder
	if cli.Main(args, nil, &out, &notes) != 0 {
		return out.String() + notes.String(), false
	}
	return out.String(), true
}

func (r release) must(t *testing.T, args ...string) string {
	t.Helper()
	out, succeeded := r(args...)
	if !succeeded {
		t.Fatalf("itemreg %s: %.2000s", args, out)
	}
	return out
}

// do runs commands whose arguments have no spaces, and returns what they printed.
func (r release) do(t *testing.T, commands ...string) (out string) {
	t.Helper()
	for _, command := range commands {
		out += r.must(t, strings.Fields(command)...)
	}
	return out
}

func testdata(name string) string {
	return filepath.Join(testenv.Root(), "internal", "promise", "testdata", name)
}

// workIn makes a copy of a folder of testdata the working folder.
func workIn(t *testing.T, name string) {
	t.Chdir(t.TempDir())
	ok(t, os.CopyFS(".", os.DirFS(testdata(name))))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	ok(t, err)
	return string(data)
}
