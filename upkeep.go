package itemreg

import (
	"errors"
	"fmt"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/store"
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
		if err := it.rec.VerifyAs(it.hash, s.Hasher()); err != nil {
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
	return r.file.Backup(path)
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

// A Damage report says what a damaged file has lost.
type Damage struct {
	Revision uint64 `json:"revision"` // of the commit that was read
	// Stale means that a newer commit may have been lost.
	Stale bool `json:"stale"`
	// Sound and Lost count items, templates and retired names.
	Sound int `json:"sound"`
	Lost  int `json:"lost"`
	// Items names those of the lost ones that can be told, by 0x hash where the
	// name is lost too.
	Items []string `json:"items"`
	// Parts names what else is lost, such as "schema".
	Parts []string `json:"parts"`
}

// Salvage finds out what can be saved of a file that [Open] refuses as damaged.
// Unless out is empty, it writes that, without history, to a new registry
// there. Every item that it copies has passed its checksum.
func Salvage(path, out string) (*Damage, error) {
	d, err := store.Salvage(path, out)
	return (*Damage)(d), err
}
