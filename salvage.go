package itemreg

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
)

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
	got, err := boltfile.File{Path: path}.Salvage()
	if err != nil {
		return nil, err
	}
	empty := boltfile.EmptyHead(got.Head.Hasher(), got.Head.Stripped)
	empty.Revision = got.Head.Revision
	s, err := emptySnapshot(empty).apply(got.Sound, empty.Revision)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d := &Damage{Revision: empty.Revision, Stale: got.Stale, Sound: len(got.Sound.Records), Items: s.lostNames(got.Damaged, path), Parts: []string{}}
	d.Lost = max(0, got.Head.Records-d.Sound)
	for _, name := range got.LostBlobs {
		d.Parts = append(d.Parts, strings.Replace(name, boltfile.NotePrefix, "note ", 1))
	}
	if d.Lost == 0 {
		d.Items = []string{}
	}
	if out == "" {
		return d, nil
	}
	w, err := boltfile.File{Path: out}.Lock()
	if err != nil {
		return nil, err
	}
	defer w.Unlock()
	if _, err := os.Lstat(out); err == nil {
		return nil, fmt.Errorf("%s: %w: choose another name or remove it", out, fs.ErrExist)
	}
	return d, w.Create(empty, got.Sound, nil)
}

// lostNames believes a name from a damaged record only if it has the right hash.
func (s *Snapshot) lostNames(damaged []boltfile.Change, path string) []string {
	known := map[StringHash]string{}
	if s.Stripped() && !s.naming.narrow {
		known, _ = s.readSidecar(sidecarPath(path))
	}
	names := []string{}
	for _, c := range damaged {
		name := record.Record(c.Old).Name()
		if s.naming.hasher.Sum(name) != c.Hash {
			name = known[c.Hash]
		}
		names = append(names, s.naming.show(c.Hash, name))
	}
	slices.Sort(names)
	return names
}
