package pack

import (
	"cmp"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/sidecar"
	"github.com/itemreg/itemreg/strhash"
)

// Salvage is [itemreg.Salvage] for a pack: it finds out what can be saved of one
// that [Open] refuses. Unless out is empty, it writes that to a new pack there, in
// the same byte order, with a sidecar if path has one. It replaces no file. Every
// item that it copies has passed its checksum.
//
// If a pack with names has lost an item that others inherit from or refer to, the
// new one is made without [Options.KeepNames], and the report's Parts says so.
//
// It fails with [itemreg.ErrDamaged] if both ends of the file are lost, and with
// [ErrNotPack] if nothing shows that it was a pack.
func Salvage(path, out string) (*itemreg.Damage, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, fmt.Errorf("%s: %w", path, ErrNotPack)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := newRescue(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	saved, err := r.registry(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, damaged("%v", err))
	}
	d := &itemreg.Damage{Sound: len(r.sound), Lost: int(r.meta.entries) - len(r.sound), Items: []string{}, Parts: []string{}}
	if d.Lost > 0 {
		for h, name := range r.lost(r.readSidecar(path)) {
			d.Items = append(d.Items, cmp.Or(name, h.Hex()))
		}
		slices.Sort(d.Items)
		d.Items = d.Items[:min(len(d.Items), d.Lost)] // only a faulty writer's index names more
	}
	opts := &Options{BigEndian: r.big, KeepNames: !r.meta.stripped}
	if opts.KeepNames && saved.Check() != nil {
		opts.KeepNames = false
		d.Parts = append(d.Parts, "templates and definitions, since items depend on a lost one; names go to a sidecar")
	}
	if out == "" {
		return d, nil
	}
	for _, file := range []string{out, out + record.SidecarSuffix} {
		if _, err := os.Lstat(file); err == nil {
			return nil, fmt.Errorf("%s: %w: choose another name or remove it", file, fs.ErrExist)
		}
	}
	if err := WriteFile(out, saved.Snapshot(), opts); err != nil {
		return nil, err
	}
	return d, nil
}

// registry holds the sound entries, with their names from the sidecar of path.
func (r *rescue) registry(path string) (*itemreg.Registry, error) {
	set := record.Incoming{Set: r.meta.set(), Path: path}
	set.Entries = r.sound
	// The log would only say that the names of lost items are not used.
	source, err := itemreg.FromRecords(set, &itemreg.Options{Rules: rulesHold{}, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	return source.Registry()
}

// rulesHold passes every rule: sound items are unchanged, and have passed them before.
type rulesHold struct{}

func (rulesHold) Compile(*schema.Kind, string) (func(map[string]any) (bool, string, error), error) {
	return func(map[string]any) (bool, string, error) { return true, "", nil }, nil
}

// readSidecar returns names for lost entries. Under a 32-bit algorithm a name's
// check is lost with its entry, so the sound entries must vouch for the sidecar.
func (r *rescue) readSidecar(path string) map[strhash.Hash]string {
	if !r.meta.stripped {
		return nil
	}
	f, err := os.Open(path + record.SidecarSuffix)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	hasher, names := r.meta.set().Hasher, map[strhash.Hash]string{}
	lines, _, _ := sidecar.Read(f, hasher) // a hash stands in for a name that cannot be read
	for _, line := range lines {
		names[line.Hash] = line.Name
	}
	if hasher.Bits() == 32 && slices.ContainsFunc(r.sound, func(e record.Entry) bool {
		name, listed := names[e.Hash]
		return !listed || hasher.Fingerprint(name) != e.Record.FingerprintOf(e.Hash)
	}) {
		return nil
	}
	return names
}
