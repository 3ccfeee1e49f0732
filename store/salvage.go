package store

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/sidecar"
	"github.com/itemreg/itemreg/strhash"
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

// Salvage finds out what can be saved of a file that is damaged.
// Unless out is empty, it writes that, without history, to a new registry
// there. Every item that it copies has passed its checksum.
func Salvage(path, out string) (*Damage, error) {
	got, err := boltfile.File{Path: path}.Salvage()
	if err != nil {
		return nil, err
	}
	empty := boltfile.EmptyHead(got.Head.Hasher(), got.Head.Stripped)
	empty.Revision = got.Head.Revision
	d := &Damage{Revision: empty.Revision, Stale: got.Stale, Sound: len(got.Sound.Records), Items: lostNames(got, path), Parts: []string{}}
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
func lostNames(got *boltfile.Salvaged, path string) []string {
	hasher, known := got.Head.Hasher(), map[strhash.Hash]string{}
	// Under a 32-bit algorithm only the lost record could confirm a sidecar's name.
	if text, err := os.ReadFile(path + record.SidecarSuffix); err == nil && got.Head.Stripped && hasher.Bits() == 64 {
		lines, _, _ := sidecar.Read(bytes.NewReader(text), hasher) // it leaves out the lines that are wrong
		for _, e := range lines {
			known[e.Hash] = e.Name
		}
	}
	names := []string{}
	for _, c := range got.Damaged {
		name := record.Record(c.Old).Name()
		if hasher.Sum(name) != c.Hash {
			name = known[c.Hash]
		}
		names = append(names, cmp.Or(name, c.Hash.Hex()))
	}
	slices.Sort(names)
	return names
}
