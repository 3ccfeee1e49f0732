package migrate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// A Migration is one numbered change. [Load] and [Func] make them.
type Migration struct {
	Version int
	Name    string // of a file, without its number and extension
	Path    string // of the file, or "" for a function

	checksum string
	steps    []step
	run      func(*Tx) error
}

// Func returns a migration that calls run, which must change nothing but its Tx.
func Func(version int, name string, run func(*Tx) error) Migration {
	return Migration{Version: version, Name: name, run: run}
}

// String returns the file's path, or else the number and the name.
func (m Migration) String() string {
	return cmp.Or(m.Path, strings.TrimSpace(fmt.Sprintf("migration %d %s", m.Version, m.Name)))
}

// Load reads the migrations in a folder, lowest number first. They are the YAML
// files, named like 0007_herbs.yaml. The error lists every fault with its line,
// or matches [fs.ErrNotExist] if there is no such folder.
func Load(dir string) ([]Migration, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	return load(entries, func(name string) (string, []byte, error) {
		file := filepath.Join(dir, name)
		data, err := parse.ReadFile(file)
		return file, data, err
	})
}

// LoadFS is [Load] for a folder of a file system, such as an embedded one.
func LoadFS(fsys fs.FS, dir string) ([]Migration, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	return load(entries, func(name string) (string, []byte, error) {
		file := path.Join(dir, name)
		data, err := fs.ReadFile(fsys, file)
		return file, data, err
	})
}

func load(entries []fs.DirEntry, read func(name string) (file string, data []byte, err error)) ([]Migration, error) {
	var list []Migration
	var problems parse.Problems
	for _, e := range entries {
		ext := strings.ToLower(path.Ext(e.Name()))
		if e.IsDir() || strings.HasPrefix(e.Name(), ".") || ext != ".yaml" && ext != ".yml" {
			continue
		}
		file, data, err := read(e.Name())
		var m Migration
		if err == nil {
			m, err = readMigration(file, e.Name(), data)
		}
		if err != nil {
			problems = append(problems, parse.AsProblems(err, parse.Place{File: file})...)
			continue
		}
		list = append(list, m)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return inOrder(list)
}

// Parse reads one migration from the bytes of a file, whose name gives its number.
func Parse(file string, data []byte) (Migration, error) {
	return readMigration(file, filepath.Base(file), data)
}

// Moves returns what the file's steps do to names, in the order of the steps. The Move of a free step has no To.
func (m Migration) Moves() (moves []itemreg.Move) {
	for _, s := range m.steps {
		if s.movesNames() {
			for _, name := range s.names {
				moves = append(moves, itemreg.Move{Step: s.op, From: name, To: s.to})
			}
		}
	}
	return moves
}

func readMigration(file, base string, data []byte) (Migration, error) {
	stem := strings.TrimSuffix(base, path.Ext(base))
	name := strings.TrimLeft(stem, "0123456789")
	version, err := strconv.ParseInt(stem[:len(stem)-len(name)], 10, 32)
	if err != nil || version < 1 {
		return Migration{}, fmt.Errorf("a migration's file name starts with a number from 1 to %d, as in 0001_herbs.yaml", math.MaxInt32)
	}
	text, err := parse.Decode(file, data, parse.TextOptions{})
	if err != nil {
		return Migration{}, err
	}
	steps, err := readSteps(file, text)
	return Migration{Version: int(version), Name: strings.TrimLeft(name, "_-. "), Path: file, checksum: checksum(text), steps: steps}, err
}

// Checksum returns the checksum of the migration's file, as an [itemreg.MigrationRecord] has it.
func (m Migration) Checksum() string { return m.checksum }

// checksum passes over what editors and git change unasked: line ends, space
// before them, and blank lines.
func checksum(text string) string {
	h := sha256.New()
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			h.Write([]byte(line + "\n"))
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:12])
}

// inOrder returns a sorted copy of list, in which each number must occur once.
func inOrder(list []Migration) ([]Migration, error) {
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b Migration) int { return cmp.Compare(a.Version, b.Version) })
	for i, m := range list {
		if m.Version < 1 {
			return nil, fmt.Errorf("%s: numbers start at 1", m)
		}
		if i > 0 && list[i-1].Version == m.Version {
			return nil, fmt.Errorf("%s and %s both have the number %d: %s", list[i-1], m, m.Version, cure(list[i-1], m, list[len(list)-1].Version+1))
		}
	}
	return list, nil
}

// cure says what to do about two migrations with one number.
func cure(a, b Migration, free int) string {
	if a.Path == "" || b.Path == "" {
		return fmt.Sprintf("give the newer one the number %d", free)
	}
	return "run 'itemreg migrate renumber', which moves the one that has not shipped"
}
