package source

import (
	"slices"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// Ordered returns, in their order, the hashes of the records that may be of one of
// a schema's ordered kinds. The set must have been deduplicated.
func (s *Set) Ordered(by *schema.Schema) (hashes []strhash.Hash) {
	if !slices.ContainsFunc(by.Kinds(), func(k *schema.Kind) bool { return k.Ordered }) {
		return nil
	}
	kind, ordered := "", false
	for i, h := range s.Hashes() {
		rec := s.Records[i]
		if rec.FinalKind() != kind {
			kind = rec.FinalKind()
			ordered = by.Kind(kind) != nil && by.Kind(kind).Ordered
		}
		if ordered || kind == "" && rec.FinalParents() != nil {
			hashes = append(hashes, h)
		}
	}
	return hashes
}

// arrange gives the items the order of their records, unless those only patch them.
func (a *applier) arrange() {
	if !a.opts.Merge || a.opts.Sync {
		commit.Of(a.tx).Arrange(a.set.Ordered(a.tx.Schema()))
	}
}
