package boltfile

import (
	"bytes"
	"slices"

	"github.com/itemreg/itemreg/strhash"
)

// Skim is [File.Read] at a cost that does not grow with the number of records:
// of their pages it checks only those that fn comes to use. Damage elsewhere goes
// unseen, so a commit must not build on the stamp of such a reader.
func (f File) Skim(fn func(*Reader) error) error { return f.read(true, Stamp{}, fn) }

// checkPaths makes it safe for a skimming reader to look up the hashes.
func (r *Reader) checkPaths(hashes []strhash.Hash) error {
	if r.skipped == 0 {
		return nil
	}
	w := newWalk(r.mapped(), r.handle.stamp.meta)
	w.skimming = true
	for _, h := range hashes {
		w.wanted = append(w.wanted, itemKey(h))
	}
	slices.SortFunc(w.wanted, bytes.Compare)
	_, err := w.tree(r.skipped, bounds{}, 0, inItems)
	return err
}

// wants reports whether the search for a wanted key enters a child of a branch.
// The first child also takes the keys below its own.
func (w *pageWalk) wants(b bounds, first bool) bool {
	if first {
		b.low = nil
	}
	i, _ := slices.BinarySearchFunc(w.wanted, b.low, bytes.Compare)
	return i < len(w.wanted) && b.holds(w.wanted[i])
}
