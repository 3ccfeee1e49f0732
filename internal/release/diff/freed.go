package diff

import (
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// followFreed pairs each item whose old name a migration has freed with the added
// item that it became. No redirect is left to tell of such a rename.
func followFreed(from, to *itemreg.Snapshot, changes []itemreg.Change) []itemreg.Change {
	if from.DataVersion() >= to.DataVersion() {
		return changes
	}
	added := map[*itemreg.Item]int{}
	for i, c := range changes {
		if c.Op == itemreg.Added {
			added[c.New] = i
		}
	}
	changes, resolver := slices.Clone(changes), gate.NewResolverFrom(to, from.DataVersion())
	for i, c := range changes {
		if c.Op != itemreg.Removed && c.Op != itemreg.Changed {
			continue
		}
		heir := resolver.Heir(c.Old.Hash(), from.DataVersion())
		if at, ok := added[heir]; ok {
			// What has the old name now, if anything, is the item that was added.
			changes[i], changes[at].New = itemreg.Change{Op: itemreg.Renamed, Old: c.Old, New: heir}, c.New
			delete(added, heir)
		}
	}
	return slices.DeleteFunc(changes, func(c itemreg.Change) bool { return c.Old == nil && c.New == nil })
}
