package migrate

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// The errors of a [Resolver], which also returns [itemreg.ErrNotFound].
var (
	// ErrRetired means that the item was retired with no replacement.
	ErrRetired = gate.ErrRetired
	// ErrNewerSave means that a save's data version is above the registry's.
	ErrNewerSave = gate.ErrNewerSave
)

// A Resolver tells what the names and hashes in a save stand for today. Unlike a
// plain lookup it knows the save's data version, so it is right also after an old
// name was freed and given to another item.
//
// It needs only a snapshot, which may be that of a stripped copy or a pack. Make
// one for each snapshot. It is safe for concurrent use.
type Resolver struct{ history *gate.Resolver }

// NewResolver reads the history that s carries.
func NewResolver(s *itemreg.Snapshot) *Resolver { return &Resolver{gate.NewResolver(s)} }

// DataVersion returns the data version to store in a save once its items are resolved.
func (r *Resolver) DataVersion() int { return r.history.DataVersion() }

// Get returns the item that a hash stands for in a save of the given data version.
// The error matches [ErrRetired], [ErrNewerSave] or [itemreg.ErrNotFound].
func (r *Resolver) Get(h itemreg.StringHash, version int) (*itemreg.Item, error) {
	return r.history.Get(h, version)
}

// Lookup is [Resolver.Get] for a name, or a hash as 0x text.
func (r *Resolver) Lookup(name string, version int) (*itemreg.Item, error) {
	return r.history.Lookup(name, version)
}
