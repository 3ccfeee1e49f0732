package cli

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/suggest"
)

// didYouMean returns the end of the message for an unknown name, or "".
func didYouMean(s *itemreg.Snapshot, name string) string {
	return suggest.Hint(suggest.NearestSeq(name, func(yield func(string) bool) {
		for it := range s.All() {
			if !yield(it.Name()) {
				return
			}
		}
	}))
}
