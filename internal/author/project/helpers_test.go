package project

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/rules"
)

// A folder is a checkout with a registry beside its project file.
type folder struct {
	*testing.T
	dir, db string
}

// newFolder writes the files of a txtar archive. What stands before the first is itemreg.yaml.
func newFolder(t *testing.T, archive string) *folder {
	t.Helper()
	f := &folder{T: t, dir: t.TempDir()}
	f.db = f.path("items.db")
	f.unpack(archive)
	t.Cleanup(func() {
		if fspath.Exists(f.db) {
			f.must(f.open().Check())
		}
	})
	return f
}

func (f *folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *folder) unpack(archive string) {
	f.Helper()
	a := txtar.Parse([]byte(archive))
	if strings.TrimSpace(string(a.Comment)) != "" {
		f.write(FileName, strings.TrimPrefix(string(a.Comment), "\n"))
	}
	for _, file := range a.Files {
		f.write(file.Name, string(file.Data))
	}
}

func (f *folder) write(name, text string) {
	f.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	f.must(os.WriteFile(f.path(name), []byte(text), 0o666))
}

func (f *folder) open() *itemreg.Registry {
	f.Helper()
	reg, err := itemreg.Open(f.db, &itemreg.Options{Rules: rules.New(), Logger: slog.New(slog.DiscardHandler)})
	f.must(err)
	return reg
}

func (f *folder) try(opts BuildOptions) (*Result, error) {
	_, result, err := Build(f.dir, f.db, ReadOptions{}, opts)
	return result, err
}

func (f *folder) build() *Result {
	f.Helper()
	result, err := f.try(BuildOptions{})
	f.must(err)
	return result
}

// short takes the folder out of a message.
func (f *folder) short(text string) string {
	return strings.ReplaceAll(text, f.dir+string(filepath.Separator), "")
}

// refused requires a build to fail with one problem for each text, which the problem must contain.
func (f *folder) refused(want ...string) {
	f.Helper()
	_, err := f.try(BuildOptions{})
	list, _ := errors.AsType[source.Problems](err)
	if len(list) != len(want) {
		f.Fatalf("got %d problems, want %d:\n%v", len(list), len(want), err)
	}
	for i, p := range list {
		if got := f.short(p.Error()); !strings.Contains(got, want[i]) {
			f.Errorf("problem %d is\n\t%s\nwhich lacks\n\t%s", i, got, want[i])
		}
	}
}

func item(t *testing.T, s *itemreg.Snapshot, name string) *itemreg.Item {
	t.Helper()
	it, ok := s.Lookup(name)
	if !ok {
		t.Fatalf("there is no item %q", name)
	}
	return it
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
