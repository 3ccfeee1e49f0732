// Package journal replaces several files of a project as one change.
//
//	write a draft beside each file ─▶ write the journal ─▶ rename each draft ─▶ remove the journal
//
// A process that is killed leaves the journal behind. [Hold] then keeps readers
// from taking the files for whole, and [Finish] renames the remaining drafts.
// Neither replaces a file that someone has changed since.
//
// Each function takes the path of the project file. They exclude each other,
// also across processes, wherever the file system has locks.
package journal

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// Path returns where the journal of a project is while a change is under way.
func Path(project string) string {
	return filepath.Join(filepath.Dir(project), "itemreg-unfinished.tmp")
}

const version = 1

// A record is the journal, which is stored as JSON.
type record struct {
	Version int     `json:"version"`
	Files   []entry `json:"files"` // in the order of their renames
}

type entry struct {
	File  string `json:"file"`  // with slashes, and relative to the journal if it can be
	Draft string `json:"draft"` // a name in the folder of the file, once links are followed
	Old   string `json:"old"`   // SHA-256 in hex, or "" for a new file
	New   string `json:"new"`
	// Backup is a name like Draft, of the file as it was. With it, undoing needs no room on the disk.
	Backup string `json:"backup,omitempty"`

	path string
}

func (e entry) beside(name string) string {
	return filepath.Join(filepath.Dir(atomicfile.Resolve(e.path)), name)
}

func (e entry) draftPath() string { return e.beside(e.Draft) }

// clear removes the draft and the backup, if they are there.
func (e entry) clear() {
	for _, name := range []string{e.Draft, e.Backup} {
		if name != "" {
			_ = os.Remove(e.beside(name))
		}
	}
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// sumOf returns "" for a file that is not there.
func sumOf(path string) (string, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	data, err := os.ReadFile(path)
	return sum(data), err
}

func write(path string, entries []entry) error {
	dir, _ := filepath.Abs(filepath.Dir(path))
	for i, e := range entries {
		name, _ := filepath.Abs(e.path)
		if rel, err := filepath.Rel(dir, name); err == nil {
			name = rel
		}
		entries[i].File = filepath.ToSlash(name)
	}
	text, _ := json.MarshalIndent(record{version, entries}, "", "  ") // only strings and an integer
	atomicfile.Sweep(path)
	return atomicfile.WriteBytes(path, append(text, '\n'))
}

// read returns no entries if there is no journal.
func read(path string) ([]entry, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	entries, err := decode(filepath.Dir(path), text)
	if err != nil {
		return nil, fmt.Errorf("%w, and its journal cannot be read (%w). See that each source has the change or that none has, then delete %s", ErrUnfinished, err, path)
	}
	return entries, nil
}

func decode(dir string, text []byte) ([]entry, error) {
	var r record
	switch err := json.Unmarshal(text, &r); {
	case err != nil:
		return nil, err
	case r.Version != version:
		return nil, fmt.Errorf("it has version %d, and this itemreg knows %d", r.Version, version)
	case len(r.Files) == 0:
		return nil, errors.New("it names no file")
	}
	for i := range r.Files {
		e := &r.Files[i]
		if e.path = filepath.FromSlash(e.File); !filepath.IsAbs(e.path) {
			e.path = filepath.Join(dir, e.path)
		}
		// A journal can come with a checkout, so it may move or remove nothing but a file's own draft.
		for _, name := range []string{e.Draft, cmp.Or(e.Backup, e.Draft)} {
			if of, ok := atomicfile.DraftOf(name); !ok || of != atomicfile.Stem(filepath.Base(atomicfile.Resolve(e.path))) || name != filepath.Base(name) {
				return nil, fmt.Errorf("%q is not a draft of %q", name, e.File)
			}
		}
	}
	return r.Files, nil
}
