// Package project makes a registry from the files that itemreg.yaml names.
//
//	itemreg.yaml ─ Load ─▶ Project ─ Read ─▶ files ─▶ Checkout ─ Build ─▶ one commit
//	                                           │         │
//	       each parsed alone, or from the Cache┘         ├─ sources: records, with references spelt as item names
//	                                                     ├─ layers: their records stacked on those, and what they remove
//	                                                     ├─ translations, tags: joined to those records
//	                                                     └─ migrations: redirects, retired names and the data version
//
// The registry is then a build product: its content depends on the checkout
// alone. It also keeps an [Origin], which says where each item came from, and lets the
// next build pass over what is unchanged and notice a change that something else has made.
//
// Errors about files are [source.Problems], each at its cell or line.
package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// FileName is the usual name of a project file.
const FileName = "itemreg.yaml"

// A Project is a checked project file. It is not changed after [Load].
type Project struct {
	Path string // of the project file, as it was given
	// Schema and Sources have what the layers that are on add to them. None is on after [Load]: see [Project.With].
	Schema  *schema.Schema
	Sources []*Source
	Layers  []*Layer // all, in the file's order
	// MaxInherited is itemreg.Options.MaxInherited for this project, or 0.
	MaxInherited int64

	text        string          // of the project file, and of the schema's
	hasher      *strhash.Hasher // nil if the file does not say
	onDuplicate source.OnDuplicate
	migrations  string
	language    string
	schemaFiles []string // of the schemas that have their own
	root        *parse.Node
	schema      schemaPart // without the layers
	plain       *Project   // the same with no layer on, or nil if this is that
	on          []*Layer
	chosen      []string
	keepsAll    bool // no layer removes anything
	joins       []*join
	targets     []*Target

	releaseRules []releaseRule
	listAssets   AssetLister // nil for the disk
}

// A Source is one entry under "sources": files of items that are read alike.
type Source struct {
	table
	// RefBy names the field by whose value other tables refer to these items, or is "".
	RefBy       string
	Mode        Mode // "" outside a layer
	onDuplicate source.OnDuplicate
}

// A table names files, and says how to read them.
type table struct {
	Options source.Options

	number   int          // among all the tables of the project and its layers
	at       source.Place // in the project file
	patterns []pattern
	exclude  []pattern
}

// Load reads the project file at path, or the one in the folder at path.
func Load(path string) (*Project, error) {
	p, err := decodeFile(fileAt(path))
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Parse is [Load] for the text that the file at path is to have.
func Parse(path string, text []byte) (*Project, error) {
	p, err := decode(path, text)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// decodeFile is like decode, but gives no project if the file cannot be read.
func decodeFile(path string) (*Project, error) {
	data, err := parse.ReadFile(path)
	if err != nil && !fspath.Exists(path) {
		return nil, &missingError{path}
	}
	if err != nil {
		return nil, parse.AsProblems(err, source.Place{File: path})
	}
	return decode(path, data)
}

// decode reads the text of a project file. With an error, the project has what could be understood.
func decode(path string, data []byte) (*Project, error) {
	d := &decoder{project: &Project{Path: path, migrations: "migrations", text: string(data)}, file: path}
	if root := d.document(data); root != nil {
		d.top(root)
	}
	return d.project, source.Sort(d.problems).Err()
}

// fileAt returns the project file that a user's argument stands for.
func fileAt(path string) string {
	if info, err := os.Stat(path); path == "" || err == nil && info.IsDir() {
		return filepath.Join(path, FileName)
	}
	return path
}

type missingError struct{ path string }

func (e *missingError) Error() string {
	return fmt.Sprintf("there is no %s: name the project's file or folder, or write one with 'itemreg init'", e.path)
}

func (e *missingError) Unwrap() error { return fs.ErrNotExist }

// Dir returns the folder that the project's file names are relative to.
func (p *Project) Dir() string { return filepath.Dir(p.Path) }

// MigrationsDir returns the folder of the migration files, which need not exist.
func (p *Project) MigrationsDir() string { return resolve(p.Dir(), p.migrations) }

// resolve returns the path of a name, written with slashes, that is relative to dir.
func resolve(dir, name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Relative returns the name that a project file in dir has for a path. Where no
// relative name exists it gives an absolute one.
func Relative(dir, path string) string {
	from, to := dir, path
	if !filepath.IsLocal(from) || !filepath.IsLocal(to) { // asking for the working folder takes two system calls
		from, _ = filepath.Abs(dir)
		to, _ = filepath.Abs(path)
	}
	if rel, err := filepath.Rel(from, to); err == nil {
		to = rel
	}
	return filepath.ToSlash(to)
}

// IsProject reports whether a path is meant as a project: it is a folder, has
// the usual name, or is a YAML map whose "sources" name files.
func IsProject(path string) bool {
	if fileAt(path) != path || filepath.Base(path) == FileName {
		return true
	}
	const largest = 1 << 20 // spares a table of items from being parsed twice
	info, err := os.Stat(path)
	if format, _ := source.ParseFormat(filepath.Ext(path)); format != source.YAML || err != nil || info.Size() > largest {
		return false
	}
	p, _ := decodeFile(path)
	return p != nil && slices.ContainsFunc(p.Sources, func(s *Source) bool { return len(s.patterns) > 0 })
}

// Language returns the language that the project's texts are written in, and translated from.
func (p *Project) Language() string { return cmp.Or(p.language, language.Default) }
