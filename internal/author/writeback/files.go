package writeback

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/osfile/journal"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
)

// files holds the sources as they were first read, and what is to replace them.
type files struct {
	original, patched map[string][]byte

	dir        string              // of the migrations
	listed     []string            // its files, at first
	migrations []migrate.Migration // a new one, if any
	migration  []byte              // its text
	scratch    string              // the file that it was read from, which is gone

	saved []string
}

func newFiles(dir string) *files {
	return &files{original: map[string][]byte{}, patched: map[string][]byte{}, dir: dir, listed: listDir(dir)}
}

func listDir(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // a build reports a folder that cannot be read
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return names
}

func (f *files) read(path string) ([]byte, error) {
	if data, ok := f.original[path]; ok {
		return data, nil
	}
	data, err := parse.ReadFile(path)
	if err == nil {
		f.original[path] = data
	}
	return data, err
}

func (f *files) readPatched(path string) ([]byte, error) {
	if data, ok := f.patched[path]; ok {
		return data, nil
	}
	return f.read(path)
}

// unchanged fails with [ErrStale] if a file is no longer as it was read.
func (f *files) unchanged() error {
	for path, data := range f.original {
		if now, err := parse.ReadFile(path); err != nil || !bytes.Equal(now, data) {
			return fmt.Errorf("%w: %s", ErrStale, path)
		}
	}
	if !slices.Equal(listDir(f.dir), f.listed) {
		return fmt.Errorf("%w: %s", ErrStale, f.dir)
	}
	return nil
}

// redirects reports whether the saved migrations lead from one name to another.
func (f *files) redirects(s *itemreg.Snapshot, from, to string) bool {
	list, _ := migrate.Load(f.dir) // the build reports their faults
	known, _ := migrate.Redirects(s.Hasher(), list)
	for old, now := range known {
		if h := s.Hasher(); h.Sum(old) == h.Sum(from) && h.Sum(now) == h.Sum(to) {
			return true
		}
	}
	return false
}

// addMigration makes the migration for some renames, without saving it in the project.
func (f *files) addMigration(renames []rename) error {
	if len(renames) == 0 {
		return nil
	}
	list, err := migrate.Load(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	version := 0
	if len(list) > 0 {
		version = list[len(list)-1].Version
	}
	scratch, err := os.MkdirTemp("", "itemreg-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	draft := migrate.Draft{Renames: renames}
	file, err := draft.Save(scratch, "rename "+renames[0].From, version)
	if err != nil {
		return err
	}
	if f.migrations, err = migrate.Load(scratch); err != nil {
		return err
	}
	f.scratch = file
	f.migrations[0].Path, f.migration = filepath.Join(f.dir, filepath.Base(file)), []byte(draft.YAML())
	return nil
}

// save writes the patched files and the migration, all or none.
func (f *files) save(project string) (*journal.Change, error) {
	if err := f.unchanged(); err != nil {
		return nil, err
	}
	var list []journal.File
	for _, path := range slices.Sorted(maps.Keys(f.patched)) {
		list = append(list, journal.File{Path: path, Old: f.original[path], New: f.patched[path]})
	}
	for _, m := range f.migrations {
		list = append(list, journal.File{Path: m.Path, New: f.migration, Create: true})
	}
	change, err := journal.Apply(project, list)
	if errors.Is(err, journal.ErrChanged) {
		return nil, fmt.Errorf("%w: %w", ErrStale, err)
	}
	for _, file := range list {
		f.saved = append(f.saved, file.Path)
	}
	return change, err
}
