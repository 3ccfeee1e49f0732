package cli

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/search"
)

// didYouMean returns the end of the message for an unknown name, or "".
func didYouMean(s *itemreg.Snapshot, name string) string {
	hasName := func(it *itemreg.Item) bool { return it.Name() != it.Hash().Hex() }
	for _, hit := range search.Scan(s, search.Query{Text: name, Limit: 1}).Hits {
		if hit.Text != "" && hit.Field == "" && !hit.Partial && hasName(hit.Item) {
			return suggest.Hint(hit.Item.Name())
		}
	}
	// Search allows no typo in a number or a short word, but a name can have one.
	return suggest.Hint(suggest.NearestSeq(name, func(yield func(string) bool) {
		for it := range s.All() {
			if hasName(it) && !yield(it.Name()) {
				return
			}
		}
	}))
}
