package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/store"
)

// db returns the path of the registry that the user chose.
func (a *app) db() string { return cmp.Or(a.dbFlag, os.Getenv("ITEMREG_DB"), "items.db") }

func (a *app) maxInherited() int64 { return int64(a.maxInheritedMiB) << 20 }

// open opens the registry file at path, or the pack if opts are read-only. It
// adds rules and a logger to opts.
func (a *app) open(path string, opts itemreg.Options) (*itemreg.Registry, error) {
	opts = a.completed(opts)
	if r, err := a.openPack(path, opts); r != nil || err != nil {
		return r, err
	}
	r, err := itemreg.Open(path, &opts)
	if errors.Is(err, fs.ErrNotExist) && !opts.Create && !opts.CreateOnCommit {
		return nil, fmt.Errorf("there is no registry at %s: make one with 'itemreg import' or 'itemreg build', or name another with --db", path)
	}
	return r, err
}

func (a *app) completed(opts itemreg.Options) itemreg.Options {
	opts.Rules, opts.MaxInherited = rules.New(), a.maxInherited()
	if opts.Logger == nil {
		opts.Logger = a.logger()
	}
	return opts
}

// openPack returns nil and no error if path is not a pack. It goes by the
// content, so that a pack may have any name.
func (a *app) openPack(path string, opts itemreg.Options) (*itemreg.Registry, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	p, err := pack.Open(path)
	switch {
	case errors.Is(err, pack.ErrIsPatch) && (path != a.db() || !opts.ReadOnly):
		return nil, fmt.Errorf("%s: %w: use the pack that it leads to, which 'itemreg pack NEW --db OLD --patch %[1]s' writes", path, pack.ErrIsPatch)
	case errors.Is(err, pack.ErrIsPatch):
		return nil, fmt.Errorf("%s: %w: give it as --patch, and the pack that it is for as --db", path, pack.ErrIsPatch)
	case errors.Is(err, pack.ErrNotPack):
		return nil, nil
	case err != nil:
		return nil, err
	case !opts.ReadOnly:
		return nil, fmt.Errorf("%s is a pack, which never changes: change the registry that it was made from, and run 'itemreg pack' again", path)
	}
	r, err := p.Registry(&opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// read opens path for a command that changes nothing.
func (a *app) read(path string) (*itemreg.Registry, error) {
	return a.open(path, itemreg.Options{ReadOnly: true})
}

// readChosen opens the chosen registry, with any patches, for a command that changes nothing.
func (a *app) readChosen() (*itemreg.Registry, error) {
	if len(a.patches) == 0 {
		return a.read(a.db())
	}
	p, err := pack.OpenPatched(a.db(), a.patches...)
	if errors.Is(err, pack.ErrNotPack) && isRegistry(a.db()) {
		return nil, fmt.Errorf("%s is not a pack: with --patch, give the pack that the patch is for as --db", a.db())
	} else if err != nil {
		return nil, err
	}
	opts := a.completed(itemreg.Options{ReadOnly: true})
	return p.Registry(&opts)
}

func isRegistry(path string) bool {
	_, err := store.Stat(path)
	return !errors.Is(err, store.ErrNotRegistry)
}

// snapshot returns the content of the chosen registry.
func (a *app) snapshot() (*itemreg.Snapshot, error) {
	r, err := a.readChosen()
	if err != nil {
		return nil, err
	}
	return r.Snapshot(), nil
}
