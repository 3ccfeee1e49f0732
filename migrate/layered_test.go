package migrate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/migrate"
)

func TestFieldStepsReachChangesAndLayers(t *testing.T) {
	const sword = `{"name":"sword","fields":{"price":100},"$append":{"tags":["old"]},"$layers":[{"name":"sale","tags":["old"],"$multiply":{"price":0.5}}]}`
	// What the step replaces in that record, or after "!" a part of its error.
	for step, want := range map[string][]string{
		`{move: price, to: cost}`:                   {"price", "cost"},
		`{unset: price}`:                            {`"fields":{"price":100},`, "", `,"$multiply":{"price":0.5}`, ""},
		`{convert: price, to: float}`:               {"100", "100.0"},
		`{set: sell, expr: price / 2}`:              {"100", `100,"sell":25.0`},
		`{remove_tag: old}`:                         {`{"tags":["old"]}`, `{"tags":[]}`, `"tags":["old"],`, ""},
		`{convert: price, expr: price * 100}`:       {"!has a say in price"},
		`{set: price, to: 1, where: 'price == 50'}`: {"!has a say in price"},
	} {
		var def itemreg.Definition
		if err := json.Unmarshal([]byte(sword), &def); err != nil {
			t.Fatal(err)
		}
		r := must(itemreg.New(def))
		_, err := migrate.Up(r, files(step))
		if part, refused := strings.CutPrefix(want[0], "!"); refused {
			wantError(t, err, part)
			continue
		}
		it, _ := r.Lookup("sword")
		if got := string(must(json.Marshal(it.Definition()))); err != nil || got != strings.NewReplacer(want...).Replace(sword) {
			t.Errorf("%s gave %s, %v", step, got, err)
		}
	}
}
