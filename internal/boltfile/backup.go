package boltfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/record"
)

// Backup checks the file and writes a compact copy of it, and of a stripped copy's
// sidecar, to a path that does not exist yet.
func (f File) Backup(path string) error {
	if err := checkAbsent(path); err != nil {
		return err // before waiting for its lock, which a commit of this very file may hold
	}
	w, err := File{Path: path, Timeout: f.Timeout}.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	if err := checkAbsent(path); err != nil {
		return err
	}
	stripped := false
	if err := f.Skim(func(r *Reader) error { stripped = r.Head().Stripped; return nil }); err != nil {
		return err
	} else if !stripped {
		return w.copyFrom(f)
	}
	names, err := os.ReadFile(f.Path + record.SidecarSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return w.copyFrom(f)
	} else if err := cmp.Or(err, checkAbsent(path+record.SidecarSuffix)); err != nil {
		return err
	}
	if err := w.copyFrom(f); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(path+record.SidecarSuffix, names); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// checkAbsent keeps a backup from replacing anything.
func checkAbsent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: %w: a backup replaces nothing, so choose another name or remove it", path, fs.ErrExist)
	}
	return nil
}
