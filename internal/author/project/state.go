package project

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/osfile/journal"
)

var errMoved = errors.New("the files changed during the build")

// A state tells cheaply whether a project's files have changed. It holds nil
// for one that is missing.
type state map[string]fs.FileInfo

// filesOf lists the project file at path and, unless p is nil, all that it
// names, and the folders in which those are or could come to be.
func filesOf(path string, p *Project) (names, folders []string) {
	walk := &walk{dir: filepath.Dir(path), folders: []string{filepath.Dir(path)}}
	names = []string{path, journal.Path(path)}
	if p != nil {
		for _, t := range p.tables() {
			files, _ := p.files(t, walk)
			names = append(names, files...)
		}
		names = append(names, walk.list(p.MigrationsDir(), 1, nil)...)
		for _, file := range p.schemaFiles {
			names, walk.folders = append(names, file), append(walk.folders, filepath.Dir(file))
		}
	}
	return names, walk.folders
}

func stateOf(names []string) state {
	s := make(state, len(names))
	for _, name := range names {
		s[filepath.Clean(name)], _ = os.Stat(name)
	}
	return s
}

func (p *Project) state() state {
	names, _ := filesOf(p.Path, p)
	return stateOf(names)
}

func (s state) equal(t state) bool { return maps.EqualFunc(s, t, fspath.Unchanged) }
