package master

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/atomicfile"
	"github.com/itemreg/itemreg/internal/source/parse"
	"github.com/itemreg/itemreg/migrate"
)

// files holds the sources as they were first read, and what is to replace them.
type files struct {
	original, patched map[string][]byte

	dir        string              // of the migrations
	listed     []string            // its files, at first
	migrations []migrate.Migration // a new one, if any
	migration  []byte              // its text

	saved   []string
	madeDir bool
}

func newFiles(dir string) *files {
	return &files{original: map[string][]byte{}, patched: map[string][]byte{}, dir: dir, listed: listDir(dir)}
}

func listDir(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // a build reports a folder that cannot be read
	for _, e := range entries {
		names = append(names, e.Name())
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
	for path := range f.original {
		if err := f.holds(path, f.original[path]); err != nil {
			return err
		}
	}
	if !slices.Equal(listDir(f.dir), f.listed) {
		return fmt.Errorf("%w: %s", ErrStale, f.dir)
	}
	return nil
}

func (f *files) holds(path string, data []byte) error {
	if now, err := parse.ReadFile(path); err != nil || !bytes.Equal(now, data) {
		return fmt.Errorf("%w: %s", ErrStale, path)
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
	f.migrations[0].Path, f.migration = filepath.Join(f.dir, filepath.Base(file)), []byte(draft.YAML())
	return nil
}

// save writes every file beside its place, and then moves them all in. After an error, call restore.
func (f *files) save() error {
	content := maps.Clone(f.patched)
	paths := slices.Sorted(maps.Keys(content))
	if err := f.unchanged(); err != nil {
		return err
	}
	for _, m := range f.migrations {
		f.madeDir = os.Mkdir(f.dir, 0o777) == nil
		if err := os.MkdirAll(f.dir, 0o777); err != nil {
			return err
		}
		content[m.Path], paths = f.migration, append(paths, m.Path)
	}
	var drafts []*atomicfile.Draft
	defer func() {
		for _, d := range drafts {
			d.Discard()
		}
		if f.madeDir {
			_ = os.Remove(f.dir) // if it is empty
		}
	}()
	for _, path := range paths {
		// Renaming would replace it all the same, and some version control keeps files so until they are checked out.
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o200 == 0 {
			return fmt.Errorf("%s is read-only: check it out, or make it writable: %w", path, fs.ErrPermission)
		}
		d, err := atomicfile.Begin(path)
		if err != nil {
			return err
		}
		drafts = append(drafts, d)
		if err := d.Fill(func(w io.Writer) error { _, err := w.Write(content[path]); return err }); err != nil {
			return err
		}
	}
	for i, path := range paths {
		if original, existed := f.original[path]; existed {
			if err := f.holds(path, original); err != nil {
				return err
			}
		}
		if err := drafts[i].Commit(); err != nil {
			return err
		}
		f.saved = append(f.saved, path)
	}
	return nil
}

// restore undoes save, but for a file that someone has changed since.
func (f *files) restore() error {
	var errs []error
	for _, path := range f.saved {
		if original, existed := f.original[path]; !existed {
			errs = append(errs, os.Remove(path))
		} else if f.holds(path, f.patched[path]) == nil {
			errs = append(errs, atomicfile.WriteBytes(path, original))
		}
	}
	if f.saved = nil; f.madeDir {
		_ = os.Remove(f.dir) // if it is empty
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("some files keep the change, which the next build will take up: %w", err)
	}
	return nil
}
