package project

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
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

	cache *openCache // nil if there is none
}

// A reading is a file as one table reads it.
type reading struct {
	table  *table
	number int // of the table in the project
	path   string
}

// tableFiles is what a table's patterns have found.
type tableFiles struct {
	from, to int // among the readings
	idle     []pattern
	errs     []error
}

func (p *Project) readFiles(opts ReadOptions) *files {
	f := &files{byPath: map[string]int{}, tables: map[*table]tableFiles{}, cache: opts.Cache.open(p), migrationFiles: p.migrationFiles()}
	for number, t := range p.tables() {
		w, from := &walk{dir: p.Dir()}, len(f.readings)
		paths, idle := p.files(t, w)
		for _, path := range paths {
			f.byPath[path] = len(f.readings)
			f.readings = append(f.readings, reading{t, number, path})
		}
		f.tables[t] = tableFiles{from, len(f.readings), idle, w.errs}
	}
	step := source.Steps(opts.Progress)
	f.read = source.InParallel(len(f.readings), func(i int) *source.File {
		r := f.readings[i]
		if known := f.cache.unchanged(r); known != nil {
			return known
		}
		data, err := parse.ReadFile(r.path)
		if err != nil {
			return source.Unreadable(r.path, p.whyUnreadable(r, err))
		}
		if saved := f.cache.restore(r, data); saved != nil {
			return saved
		}
		options := r.table.Options
		options.Step = step
		return source.Parse(&options, r.path, data)
	})
	f.cache.hold(f)
	if f.migrations, f.migrationsErr = migrate.Load(p.MigrationsDir()); errors.Is(f.migrationsErr, fs.ErrNotExist) && !exists(p.MigrationsDir()) {
		f.migrationsErr = nil
	}
	return f
}

func (p *Project) migrationFiles() []string { return (&walk{}).list(p.MigrationsDir(), 1, nil) }

// whyUnreadable blames the project file for a name that leads to no file.
func (p *Project) whyUnreadable(r reading, err error) error {
	if info, statErr := os.Stat(r.path); os.IsNotExist(statErr) || statErr == nil && info.IsDir() {
		if i := slices.IndexFunc(r.table.patterns, func(pat pattern) bool { return resolve(p.Dir(), pat.text) == r.path }); i >= 0 {
			return r.table.patterns[i].noFile(r.path)
		}
	}
	return err
}

func (f *files) with(changed map[string][]byte, unsaved []migrate.Migration) *files {
	next := *f
	next.migrations = slices.Concat(f.migrations, unsaved)
	next.read = source.InParallel(len(f.readings), func(i int) *source.File {
		r := f.readings[i]
		if data, ok := changed[r.path]; ok {
			return source.Parse(&r.table.Options, r.path, data)
		}
		return f.read[i]
	})
	return &next
}

func (f *files) data(path string) []byte {
	if i, ok := f.byPath[path]; ok {
		return f.read[i].Data
	}
	return nil
}

// stale returns a file that has changed, or the folder of the migrations if it has gained or lost one.
func (f *files) stale(p *Project) string {
	for _, file := range f.read {
		if file.Data != nil && !atomicfile.Holds(file.Path, file.Data) {
			return file.Path
		}
	}
	if !slices.Equal(p.migrationFiles(), f.migrationFiles) {
		return p.MigrationsDir()
	}
	return ""
}

// remember keeps what was parsed for the next reader, in this process or another.
func (f *files) remember() {
	f.cache.hold(f)
	f.cache.save(f)
}
