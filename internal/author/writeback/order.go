package writeback

import (
	"fmt"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/lookup"
)

// verifyOrder refuses a change that moves items, such as the revert of a build, unless the patched files have moved them.
func (w *writer) verifyOrder(got *itemreg.Snapshot) error {
	for _, k := range w.want.Schema().Kinds() {
		if meant, _ := lookup.Moved(w.base, w.want, k.Name); len(meant) == 0 {
			continue
		}
		if want, has := lookup.Moved(w.want, got, k.Name); len(want) > 0 {
			var at source.Place
			if rec := w.checkout.Find(want[0].Name()); rec != nil {
				at = rec.Place()
			}
			return refuse(at, want[0].Name(), fmt.Errorf("the change would move it before %q, which only the files can say: move it there", has[0].Name()))
		}
	}
	return nil
}
