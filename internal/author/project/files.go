package project

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/migrate"
)

// files are a project's files, each read by itself.
type files struct {
	readings []reading
	read     []*source.File // for each reading
	byPath   map[string]int // one of each path's readings
	tables   map[*table]tableFiles

	migrations     []migrate.Migration
	migrationsErr  error
	migrationFiles []string

	changed map[string]*source.Content // what files are taken to hold instead, also those that are not read

	cache *openCache // nil if there is none
}

// A reading is a file as one table reads it.
type reading struct {
	table *table
	path  string
}

// tableFiles is what a table's patterns have found.
type tableFiles struct {
	from, to int // among the readings
	idle     []pattern
	errs     []error
}

func (p *Project) readFiles(opts ReadOptions) *files { return p.readFilesBeside(nil, opts) }

// readFilesBeside takes all that it can from what was read for other layers, which may be nil.
func (p *Project) readFilesBeside(other *files, opts ReadOptions) *files {
	contents := map[string]func() (*source.Content, error){}
	f := &files{byPath: map[string]int{}, tables: map[*table]tableFiles{}, cache: opts.Cache.open(p), migrationFiles: p.migrationFiles()}
	done := map[reading]*source.File{}
	if other != nil {
		for i, r := range other.readings {
			done[r], contents[r.path] = other.read[i], func() (*source.Content, error) { return other.read[i].Content, nil }
		}
		for path, content := range other.changed {
			contents[path] = func() (*source.Content, error) { return content, nil }
		}
	}
	for _, t := range p.tables() {
		w, from := &walk{dir: p.Dir()}, len(f.readings)
		paths, idle := p.files(t, w)
		if other != nil {
			paths, idle = p.amend(t, paths, idle, other.changed)
		}
		for _, path := range paths {
			if f.byPath[path] = len(f.readings); contents[path] == nil {
				first := reading{t, path}
				contents[path] = sync.OnceValues(func() (*source.Content, error) { return f.content(first) })
			}
			f.readings = append(f.readings, reading{t, path})
		}
		f.tables[t] = tableFiles{from, len(f.readings), idle, w.errs}
	}
	step := source.Steps(opts.Progress)
	f.read = source.InParallel(len(f.readings), func(i int) *source.File {
		r := f.readings[i]
		if file := done[r]; file != nil {
			return file
		}
		content, err := contents[r.path]()
		if err != nil {
			return source.Unreadable(r.path, p.whyUnreadable(r, err))
		}
		known := f.cache.inMemory(r)
		current := known != nil && known.Content == content
		if known == nil {
			known, current = f.cache.restore(r, content)
		}
		if current {
			return known
		}
		options := r.table.Options
		options.Step = step
		return source.Parse(&options, content, known)
	})
	if other != nil {
		f.migrations, f.migrationsErr, f.migrationFiles, f.changed = other.migrations, other.migrationsErr, other.migrationFiles, other.changed
	} else if f.migrations, f.migrationsErr = migrate.Load(p.MigrationsDir()); errors.Is(f.migrationsErr, fs.ErrNotExist) && !fspath.Exists(p.MigrationsDir()) {
		f.migrationsErr = nil
	}
	return f
}

// content reads a file. If it has the bytes that the cache knows, it is the same content.
func (f *files) content(r reading) (*source.Content, error) {
	if known := f.cache.inMemory(r); known != nil && known.Data != nil && atomicfile.Holds(r.path, known.Data) {
		return known.Content, nil
	}
	data, err := parse.ReadFile(r.path)
	return source.NewContent(r.path, data), err
}

func (p *Project) migrationFiles() []string {
	return slices.Sorted(slices.Values((&walk{}).list(p.MigrationsDir(), 1, nil)))
}

// whyUnreadable blames the project file for a name that leads to no file.
func (p *Project) whyUnreadable(r reading, err error) error {
	if info, statErr := os.Stat(r.path); os.IsNotExist(statErr) || statErr == nil && info.IsDir() {
		if i := slices.IndexFunc(r.table.patterns, func(pat pattern) bool { return resolve(p.Dir(), pat.text) == r.path }); i >= 0 {
			return r.table.patterns[i].noFile(r.path)
		}
	}
	return err
}

// amend returns the files and the idle patterns that a table would have if some files were new or gone.
func (p *Project) amend(t *table, paths []string, idle []pattern, changed map[string]*source.Content) ([]string, []pattern) {
	paths = slices.DeleteFunc(paths, func(path string) bool { return changed[path] != nil && changed[path].Data == nil })
	if !t.Options.Translations { // only those get new files
		return paths, idle
	}
	has := make(map[string]bool, len(paths))
	for _, path := range paths {
		has[path] = true
	}
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if has[path] || changed[path].Data == nil || !p.wouldRead(t, path) {
			continue
		}
		i := slices.IndexFunc(paths, func(other string) bool { return other > path })
		if i < 0 {
			i = len(paths)
		}
		paths = slices.Insert(paths, i, path)
		idle = slices.DeleteFunc(slices.Clone(idle), func(pat pattern) bool { return pat.matches(p.Dir(), path) })
	}
	return paths, idle
}

func (f *files) with(p *Project, changed map[string][]byte, unsaved []migrate.Migration) *files {
	next := *f
	next.migrations, next.migrationFiles = slices.Concat(f.migrations, unsaved), slices.Clone(f.migrationFiles)
	for _, m := range unsaved {
		next.migrationFiles = append(next.migrationFiles, m.Path)
	}
	slices.Sort(next.migrationFiles)
	contents := map[string]*source.Content{}
	for path, data := range changed {
		contents[path] = source.NewContent(path, data)
	}
	next.changed, next.readings, next.byPath, next.tables = contents, nil, map[string]int{}, map[*table]tableFiles{}
	earlier := make(map[reading]*source.File, len(f.readings))
	for _, t := range p.tables() {
		found, from := f.tables[t], len(next.readings)
		var paths []string
		for i := found.from; i < found.to; i++ {
			paths, earlier[f.readings[i]] = append(paths, f.readings[i].path), f.read[i]
		}
		paths, idle := p.amend(t, paths, found.idle, contents)
		for _, path := range paths {
			next.byPath[path], next.readings = len(next.readings), append(next.readings, reading{t, path})
		}
		next.tables[t] = tableFiles{from, len(next.readings), idle, found.errs}
	}
	next.read = source.InParallel(len(next.readings), func(i int) *source.File {
		r := next.readings[i]
		if content := contents[r.path]; content != nil {
			return source.Parse(&r.table.Options, content, earlier[r])
		}
		return earlier[r]
	})
	return &next
}

// equal reports whether two readings under the same settings found the same.
func (f *files) equal(g *files) bool {
	quiet := func(f *files) (idle int, ok bool) {
		ok = f.migrationsErr == nil
		for _, t := range f.tables {
			idle, ok = idle+len(t.idle), ok && len(t.errs) == 0
		}
		return idle, ok
	}
	idleF, okF := quiet(f)
	idleG, okG := quiet(g)
	return okF && okG && idleF == idleG && slices.Equal(f.read, g.read) &&
		slices.EqualFunc(f.migrations, g.migrations, func(a, b migrate.Migration) bool { return a.Path == b.Path && a.Checksum() == b.Checksum() })
}

// open returns the bytes that a file is taken to hold, whether it was read or not.
func (f *files) open(path string) ([]byte, error) {
	if content := f.changed[path]; content != nil {
		return content.Data, nil
	}
	return parse.ReadFile(path)
}

func (f *files) data(path string) []byte {
	if i, ok := f.byPath[path]; ok {
		return f.read[i].Data
	}
	return nil
}

// stale returns a file that has changed, or the folder of the migrations if it has gained or lost one.
func (f *files) stale(p *Project) string {
	for i, file := range f.read {
		if f.byPath[file.Path] == i && file.Data != nil && !atomicfile.Holds(file.Path, file.Data) {
			return file.Path
		}
	}
	if !slices.Equal(p.migrationFiles(), f.migrationFiles) {
		return p.MigrationsDir()
	}
	return ""
}
