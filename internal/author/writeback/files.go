package writeback

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/itemreg/itemreg/internal/osfile/journal"
	"github.com/itemreg/itemreg/migrate"
)

// A migration is a new one that is not saved in the project yet.
type migration struct {
	migrate.Migration
	text    []byte
	scratch string // the file that it was read from, which is gone
}

func (m *migration) list() []migrate.Migration {
	if m == nil {
		return nil
	}
	return []migrate.Migration{m.Migration}
}

// newMigration returns the project's next migration, or nil if the draft is empty.
func (s *session) newMigration(draft migrate.Draft) (*migration, error) {
	var title string
	switch {
	case len(draft.Renames) > 0:
		title = "rename " + draft.Renames[0].From
	case len(draft.Retired) > 0:
		title = "retire " + draft.Retired[0]
	default:
		return nil, nil
	}
	scratch, err := os.MkdirTemp("", "itemreg-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	file, err := draft.Save(scratch, title, s.checkout.DataVersion())
	if err != nil {
		return nil, err
	}
	list, err := migrate.Load(scratch)
	if err != nil {
		return nil, err
	}
	list[0].Path = filepath.Join(s.project.MigrationsDir(), filepath.Base(file))
	return &migration{list[0], []byte(draft.YAML()), file}, nil
}

// filesOf lists the patched files, the migration, which may be nil, and the marks.
func (s *session) filesOf(patched map[string][]byte, m *migration) (files []journal.File) {
	for _, path := range slices.Sorted(maps.Keys(patched)) {
		files = append(files, journal.File{Path: path, Old: s.data(path), New: patched[path], Create: s.data(path) == nil})
	}
	if m != nil {
		files = append(files, journal.File{Path: m.Path, New: m.text, Create: true})
	}
	if s.marks != nil {
		files = append(files, s.marks.File)
	}
	return files
}

// removeEmptied deletes the files that a revert leaves with no bytes, since the change had added them.
func removeEmptied(files []journal.File) (err error) {
	for _, f := range files {
		if f.New == nil {
			err = errors.Join(err, os.Remove(f.Path))
		}
	}
	return err
}

func pathsOf(files []journal.File) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}

// save writes the files, all or none.
func (s *session) save(files []journal.File) (*journal.Change, error) {
	if err := s.unchanged(); err != nil {
		return nil, err
	}
	change, err := journal.Apply(s.project.Path, files)
	if errors.Is(err, journal.ErrChanged) {
		return nil, fmt.Errorf("%w: %w", ErrStale, err)
	}
	return change, err
}
