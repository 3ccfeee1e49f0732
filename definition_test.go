package itemreg_test

import (
	"encoding/json"
	"testing"

	"github.com/itemreg/itemreg"
)

func FuzzNativeRecord(f *testing.F) {
	f.Add(`{"name":"Axe","kind":"weapon","tags":["a"],"labels":{"ja":"斧"},"fields":{"n":18446744073709551615,"f":1.0,"l":[null,{"k":"v"}]}}`)
	f.Add(`{"name":"base","template":true,"hash":"0x1"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var given def
		if json.Unmarshal([]byte(text), &given) != nil {
			return
		}
		r, err := itemreg.New(given)
		if err != nil {
			return
		}
		ok(t, r.Check())
		ok(t, r.Update(func(tx *itemreg.Tx) error {
			stored, found := tx.Get(given.Name)
			if !found || len(given.Fields) > 0 {
				equal(t, []any{found, stored.Fields}, []any{true, given.Fields})
			}
			return nil
		}))
	})
}
