package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/record"
)

var errNoFile = errors.New("this needs a registry file, not a pack or a registry in memory")

// Check verifies more than [Open] does: the file's history, every field of every
// item, that each item is what its parents and the schema make it, and the
// sidecar. The error joins all faults.
func (r *Registry) Check() error {
	s := r.Snapshot()
	var faults []error
	if r.file.Path != "" {
		faults = append(faults, r.file.Read((*boltfile.Reader).Verify))
	}
	if s.naming.sidecar != "" {
		_, problems := s.readSidecar(s.naming.sidecar)
		faults = append(faults, problems...)
	}
	for it := range s.everything() {
		p := it.rec.Parts()
		err := it.rec.Verify()
		for _, name := range append(p.Redirects, record.Name{Hash: it.hash, Fingerprint: p.Fingerprint, Text: p.Name}) {
			err = errors.Join(err, s.naming.checkName(name))
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("item %q: %w", it.Name(), err))
		}
	}
	if err := errors.Join(faults...); err != nil || s.Stripped() {
		return err
	}
	return public(commit.Check(content{s}, commit.Options{Rules: r.options.Rules}))
}

// Backup checks the file and writes a compact copy of its newest commit,
// history included, to a path that does not exist yet. Others may go on using
// the file. A stripped copy's sidecar is copied too.
func (r *Registry) Backup(path string) error {
	if r.file.Path == "" {
		return errNoFile
	}
	if err := checkAbsent(path); err != nil {
		return err // before waiting for its lock, which a commit of this very file may hold
	}
	w, err := boltfile.File{Path: path, Timeout: r.file.Timeout}.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	if err := checkAbsent(path); err != nil {
		return err
	}
	if !r.Snapshot().Stripped() {
		return w.CopyFrom(r.file)
	}
	names, err := os.ReadFile(sidecarPath(r.file.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return w.CopyFrom(r.file)
	} else if err := cmp.Or(err, checkAbsent(sidecarPath(path))); err != nil {
		return err
	}
	if err := w.CopyFrom(r.file); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(sidecarPath(path), names); err != nil {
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

// Compact rewrites the file without its unused space. Commits do that by
// themselves when a quarter of the file is unused.
func (r *Registry) Compact() error {
	return r.asWriter(func(w *boltfile.Writer) error {
		if w == nil {
			return errNoFile
		}
		return w.Compact()
	})
}
