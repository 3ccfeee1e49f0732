package writeback

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/rules"
)

var ok = expect.OK

// A site is a project in a folder of its own, with its registry open.
type site struct {
	t       testing.TB
	dir, db string
	reg     *itemreg.Registry
}

func unpack(archive string) map[string]string {
	files := map[string]string{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

// newSite builds a project, with the layers that its file "on" names. When the test ends, a fresh build must give what the registry holds.
func newSite(t testing.TB, files map[string]string) *site {
	t.Helper()
	s := &site{t: t, dir: t.TempDir(), db: filepath.Join(t.TempDir(), "items.db")}
	for name, text := range files {
		s.write(name, text)
	}
	_, _, err := project.Build(s.dir, s.db, project.ReadOptions{}, project.BuildOptions{Layers: strings.Fields(files["on"])})
	ok(t, err)
	s.reg = s.open()
	t.Cleanup(func() {
		if !t.Failed() {
			s.checkBuild()
		}
	})
	return s
}

func (s *site) open() *itemreg.Registry {
	reg, err := itemreg.Open(s.db, &itemreg.Options{Rules: rules.New()})
	ok(s.t, err)
	s.t.Cleanup(func() { _ = reg.Close() })
	return reg
}

func (s *site) checkBuild() {
	s.t.Helper()
	ok(s.t, s.reg.Reload())
	origin, _ := project.Built(s.reg.Snapshot(), s.db)
	p, err := origin.Load()
	ok(s.t, err)
	fresh, err := p.Read(project.ReadOptions{}).Snapshot()
	ok(s.t, err)
	if fresh.Digest() != s.reg.Snapshot().Digest() {
		s.t.Error("a fresh build differs from the registry")
	}
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.dir, name)
	ok(s.t, os.MkdirAll(filepath.Dir(path), 0o777))
	ok(s.t, os.WriteFile(path, []byte(text), 0o666))
}

func (s *site) files() map[string]string {
	files := map[string]string{}
	ok(s.t, fs.WalkDir(os.DirFS(s.dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && !strings.HasPrefix(name, project.CacheDir) {
			var data []byte
			data, err = os.ReadFile(filepath.Join(s.dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

func (s *site) expect(want map[string]string) {
	s.t.Helper()
	got := s.files()
	for _, name := range value.SortedKeys(want, got) {
		if at(got, name) != at(want, name) {
			s.t.Errorf("%s is\n%s\nwant\n%s", name, got[name], want[name])
		}
	}
}

// do makes one commit of lines such as "set a | price=1", "rm a", "rename a | b" and "copy a | b | price=2".
// "set@mod", "show@mod" and "rm@mod" are for one layer, which may be off, and stand alone.
func (s *site) do(commands string) error { return s.doWith(Options{}, commands) }

func (s *site) doWith(opts Options, commands string) error {
	opts.Like, opts.Copies = map[string]string{}, true
	reg, db := s.reg, s.db
	first, names, _ := strings.Cut(commands, " ")
	first, layer, _ := strings.Cut(first, "@")
	if layer != "" {
		if other, err := SwitchedOn(reg, db, layer); err != nil {
			return err
		} else if other != nil {
			reg, db = other, ""
		}
		if commands = first + " " + names; first == "rm" {
			return RemoveRecords(reg, db, opts, layer, func(*itemreg.Tx) ([]string, error) { return strings.Split(names, " | "), nil })
		}
	}
	return UpdateWith(reg, db, opts, func(tx *itemreg.Tx) (err error) {
		for line := range strings.Lines(commands) {
			verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			set := func(args []string) error {
				assignments := make([]assign.Assignment, len(args)-1)
				for i, arg := range args[1:] {
					assignments[i], err = assign.Parse(strings.ReplaceAll(arg, "↵", "\n"))
					ok(s.t, err)
				}
				if verb == "show" {
					return assign.In(tx, layer).Show(args[0], assignments[0])
				}
				return assign.In(tx, layer).Apply(args[0], assignments)
			}
			switch args := strings.Split(rest, " | "); verb {
			case "set", "show":
				err = set(args)
			case "rm":
				err = tx.Delete(args[0])
			case "rename":
				err = tx.Rename(args[0], args[1])
			case "copy":
				def, _ := tx.Get(args[0])
				def.Name, opts.Like[args[1]] = args[1], args[0]
				if err = tx.Put(def); err == nil && len(args) > 2 {
					err = set(args[1:])
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func with(files map[string]string, name, text string) map[string]string {
	files = maps.Clone(files)
	files[name] = text
	return files
}

// Update is [UpdateWith] with no options.
func Update(reg *itemreg.Registry, db string, fn func(*itemreg.Tx) error) error {
	return UpdateWith(reg, db, Options{}, fn)
}

// Revert is [RevertWith] with no options.
func Revert(reg *itemreg.Registry, db string, revision uint64, then func(*itemreg.Tx) error) error {
	return RevertWith(reg, db, Options{}, revision, then)
}
