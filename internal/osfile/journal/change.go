package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// ErrChanged means that a file is no longer what it was to be changed from.
var ErrChanged = errors.New("changed meanwhile")

// A File is one file of a change.
type File struct {
	Path     string
	Old, New []byte
	Create   bool // it is not there yet, and its folder need not be
}

// A Change has been written to its files. End it with Keep or Undo; until then nobody reads the project.
type Change struct {
	journal string
	files   []File
	entries []entry  // of those that have a draft
	moved   int      // how many files have the change
	folders []string // that were made for it
	unlock  func()
	step    func() // is called after each step on disk
}

// Apply writes all the files, or with an error none.
func Apply(project string, files []File) (*Change, error) { return apply(project, files, func() {}) }

func apply(project string, files []File, step func()) (*Change, error) {
	unlock, err := lock(project, true)
	if err != nil {
		return nil, err
	}
	c := &Change{journal: Path(project), files: files, unlock: unlock, step: step}
	if _, err := os.Lstat(c.journal); err == nil {
		unlock()
		return nil, fmt.Errorf("%s: %w", c.journal, ErrChanged)
	}
	if err := c.write(); err != nil {
		return nil, errors.Join(err, c.Undo())
	}
	return c, nil
}

func (c *Change) write() error {
	paths := make([]string, len(c.files))
	for i, f := range c.files {
		paths[i] = f.Path
	}
	atomicfile.Sweep(paths...)
	for _, f := range c.files {
		e := entry{path: f.Path}
		if f.Create {
			if err := c.makeFolder(filepath.Dir(f.Path)); err != nil {
				return err
			}
		}
		draft, err := stage(f.Path, f.New)
		if err != nil {
			return err
		}
		e.Draft = filepath.Base(draft)
		if !f.Create {
			e.Backup, err = backUp(f)
		}
		if c.entries = append(c.entries, e); err != nil {
			return err
		}
		c.step()
	}
	if len(c.entries) > 1 { // one rename is whole by itself
		for i, f := range c.files {
			if c.entries[i].New = sum(f.New); !f.Create {
				c.entries[i].Old = sum(f.Old)
			}
		}
		if err := write(c.journal, c.entries); err != nil {
			return err
		}
		c.step()
	}
	for i, e := range c.entries {
		f := c.files[i]
		err := e.move(f.untouched())
		// A rename can fail after it has happened, in making itself durable.
		if err == nil || !errors.Is(err, ErrChanged) && atomicfile.Holds(f.Path, f.New) {
			c.moved++
		}
		if err != nil {
			return err
		}
		c.step()
	}
	return nil
}

func (c *Change) makeFolder(dir string) error {
	for missing := dir; missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		if _, err := os.Lstat(missing); err == nil {
			break
		}
		c.folders = append(c.folders, missing)
	}
	return os.MkdirAll(dir, 0o777)
}

// writable refuses a read-only file. A rename would replace it all the same,
// and some version control keeps files so until they are checked out.
func writable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only: check it out, or make it writable: %w", path, fs.ErrPermission)
	}
	return nil
}

// stage writes a draft of a file to the disk, and returns its path.
func stage(path string, data []byte) (string, error) {
	if err := writable(path); err != nil {
		return "", err
	}
	d, err := atomicfile.Begin(path)
	if err != nil {
		return "", err
	}
	f, err := os.OpenFile(d.Path, os.O_WRONLY, 0)
	if err == nil {
		_, err = f.Write(data)
		err = errors.Join(err, f.Sync(), f.Close())
	}
	if err != nil {
		d.Discard()
	}
	return d.Path, d.Explain(err)
}

// backUp gives the file as it is a second name, which it returns. Where the file
// system has no hard links, that is of a copy.
func backUp(f File) (string, error) {
	d, err := atomicfile.Begin(f.Path)
	if err != nil {
		return "", err
	}
	if d.Discard(); os.Link(atomicfile.Resolve(f.Path), d.Path) == nil {
		return filepath.Base(d.Path), nil
	}
	copied, err := stage(f.Path, f.Old)
	if err != nil {
		return "", err
	}
	return filepath.Base(copied), nil
}

// untouched reports whether the file is still as it was.
func (f File) untouched() bool {
	if f.Create {
		_, err := os.Stat(f.Path)
		return errors.Is(err, fs.ErrNotExist)
	}
	return atomicfile.Holds(f.Path, f.Old)
}

// move renames the draft over the file, unless that has changed.
func (e entry) move(untouched bool) error {
	if !untouched {
		return fmt.Errorf("%s: %w", e.path, ErrChanged)
	} else if err := writable(e.path); err != nil {
		return err
	}
	if err := atomicfile.Rename(e.draftPath(), atomicfile.Resolve(e.path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", e.path, err)
	}
	return nil
}

// Keep ends the change.
func (c *Change) Keep() {
	defer c.unlock()
	for _, e := range c.entries {
		e.clear()
	}
	_ = os.Remove(c.journal) // one whose files all have the change stands in nobody's way
}

// Undo puts the files back. It goes the way of the change backwards, so that
// [Finish] can take over wherever it stops.
func (c *Change) Undo() error {
	defer c.unlock()
	for i, e := range slices.Backward(c.entries[:c.moved]) {
		if err := c.putBack(e, c.files[i]); err != nil {
			// Not wrapped, since this is no ErrChanged after which the files are as they were.
			return fmt.Errorf("the change cannot be taken out of the files again, so the next build will take it up: %s", err.Error())
		}
	}
	err := discard(c.journal, c.entries, c.step)
	for _, dir := range c.folders {
		_ = os.Remove(dir) // if it is empty
	}
	return err
}

func (c *Change) putBack(e entry, f File) error {
	defer c.step()
	if !atomicfile.Holds(f.Path, f.New) {
		return fmt.Errorf("%s: %w", e.path, ErrChanged)
	}
	if f.Create {
		return atomicfile.Rename(e.path, e.draftPath())
	}
	if len(c.entries) > 1 {
		// Without its draft, a kill from here on leaves a change that a person must finish.
		_ = os.Link(atomicfile.Resolve(e.path), e.draftPath())
		c.step()
	}
	return atomicfile.Rename(e.beside(e.Backup), atomicfile.Resolve(e.path))
}

// discard removes a journal that has no more to say, and then its drafts.
func discard(journal string, entries []entry, step func()) error {
	if err := os.Remove(journal); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	step()
	for _, e := range entries {
		e.clear()
	}
	return nil
}
