// Package store works on registry files without loading them, for offline tools:
// it inspects, verifies, streams, backs up, compacts and salvages them.
//
// Nothing here changes what a file says, so there is no way past the schema. To change
// items, or to look them up, open the file with package itemreg.
//
// Every function is safe while others use the file, and waits up to 30 seconds for
// them. For packs, see package pack.
package store

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/strhash"
)

// The errors that a program may want to tell apart with [errors.Is]. They are those of package
// itemreg. A missing file matches [io/fs.ErrNotExist].
var (
	ErrDamaged     = boltfile.ErrDamaged
	ErrNotRegistry = boltfile.ErrNotRegistry
	ErrTooNew      = boltfile.ErrTooNew
	ErrBusy        = boltfile.ErrBusy
)

// Info describes a file's newest commit.
type Info struct {
	Hasher   strhash.Hasher
	Stripped bool // it is a release copy
	Revision uint64
	Digest   uint64 // as itemreg.Snapshot.Digest
	Records  int    // items, templates and retired names
	Bytes    int64  // of the file
}

// Stat reads a file's head, at a cost that does not grow with its items.
func Stat(path string) (info Info, err error) {
	err = boltfile.File{Path: path}.Skim(func(r *boltfile.Reader) error {
		file, err := os.Stat(path)
		if err == nil {
			head := r.Head()
			info = Info{head.Hasher(), head.Stripped, head.Revision, head.Digest, head.Records, file.Size()}
		}
		return err
	})
	return info, err
}

// Verify checks every page and checksum of a file, its history, and that each record is well
// formed and lies under the hash of its name. itemreg.Registry.Check also applies the schema.
func Verify(path string) error {
	return boltfile.File{Path: path}.Read(func(r *boltfile.Reader) error {
		if err := r.Verify(); err != nil {
			return err
		}
		var faults []error
		err := r.Each(func(h strhash.Hash, data string) bool {
			if err := record.Record(data).VerifyAs(h, r.Head().Hasher()); err != nil {
				faults = append(faults, fmt.Errorf("%w: the record of %s: %w", ErrDamaged, h.Hex(), err))
			}
			return true
		})
		return errors.Join(append(faults, err)...)
	})
}

// A Commit is one entry of a file's history.
type Commit struct {
	Revision uint64    `json:"revision"`
	Time     time.Time `json:"time"`
	Author   string    `json:"author"`
	Message  string    `json:"message"`
	// The counts are of records, so a rename adds one and removes one.
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

// History returns the commits that a file remembers, newest first.
func History(path string) (commits []Commit, err error) {
	err = boltfile.File{Path: path}.Skim(func(r *boltfile.Reader) error {
		list, err := r.History()
		for _, c := range list {
			commits = append(commits, Commit{c.Number, c.Time, c.Author, c.Message, c.Added, c.Changed, c.Removed})
		}
		return err
	})
	return commits, err
}

// Backup checks a file and writes a compact copy of its newest commit, history
// included, to a path that does not exist yet. A stripped copy's sidecar is copied too.
func Backup(path, out string) error { return boltfile.File{Path: path}.Backup(out) }

// Compact rewrites a file without its unused space. Commits do that by themselves when
// a quarter of the file is unused.
func Compact(path string) error {
	w, err := boltfile.File{Path: path}.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	return w.Compact()
}
