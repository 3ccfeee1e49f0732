package fleet

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/schema"
)

func TestAReleaseMayOnlyMoveItems(t *testing.T) {
	t.Parallel()
	w, r := newWorld(t, 1, nil), shop(t, 1)
	s, err := schema.Parse([]byte(`{"fields": {"price": "int"}, "kinds": {"row": {"ordered": true}}}`))
	ok(t, err, r.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.SetSchema(s), tx.Put(itemreg.Definition{Name: "a", Kind: "row"}), tx.Put(itemreg.Definition{Name: "b", Kind: "row"}))
	}))
	_, err = w.publisher.Publish(t.Context(), "live", r, nil)
	ok(t, err)
	g := w.started("game")

	ok(t, r.Update(func(tx *itemreg.Tx) error { return tx.Arrange("b", "a") }))
	release, err := w.publisher.Publish(t.Context(), "live", r, nil)
	ok(t, err)
	w.converge([]*gameServer{g}, 1, release.Number, 0)
	equal(t, fmt.Sprint(slices.Collect(g.Registry().Snapshot().ByKind("row"))), "[b a]")
}
