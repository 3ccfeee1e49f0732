package diff

import (
	"encoding/json"
	"testing"

	"github.com/itemreg/itemreg"
)

func TestEditsThatResultsHide(t *testing.T) {
	snapshot := func(members string) *itemreg.Snapshot {
		var x def
		if err := json.Unmarshal([]byte(`{"name": "x", "fields": {"price": 10}, `+members+`}`), &x); err != nil {
			t.Fatal(err)
		}
		r, err := itemreg.New(x, def{Name: "a"}, def{Name: "b", Layers: []itemreg.Layer{{Name: "m"}, {Name: "v1.2"}}})
		if err != nil {
			t.Fatal(err)
		}
		return r.Snapshot()
	}
	for _, c := range []struct{ from, to, want string }{
		{`"parent": "a"`, `"parent": ["a", "b"]`, `parent: "a" → ["a","b"]`},
		{`"$multiply": {"price": 1}`, `"$multiply": {"price": 1.01}`, `own.multiply.price: 1 → 1.01`},
		{`"tags": []`, `"$add": {"price": 1}`, "price: 10 → 11\n    own.add.price: (none) → 1"},
		{`"$add": {"price": 0}`, `"$add": {"price": 0}, "$on_unfit": "skip"`, `own.on_unfit: (none) → "skip"`},
		{`"tags": []`, `"$layers": [{"name": "v1.2", "fields": {"price": 10}}]`, `own.layers["v1.2"].price: (none) → 10`},
		{`"$layers": [{"name": "m", "$remove": {"tags": ["p"]}}]`, `"tags": []`, `own.layers.m.remove.tags: ["p"] → (none)`},
		{`"$layers": [{"name": "m"}, {"name": "n"}]`, `"$layers": [{"name": "n"}, {"name": "m"}]`, `own.layers: ["m","n"] → ["n","m"]`},
	} {
		if got := Text(Snapshots(snapshot(c.from), snapshot(c.to))); got != "~ x\n    "+c.want+"\n" {
			t.Errorf("from %s to %s:\n%s", c.from, c.to, got)
		}
	}
	if got := Text(Snapshots(snapshot(`"tags": []`), snapshot(`"$layers": [{"name": "new", "$add": {"price": 0}}]`))); got != "" {
		t.Errorf("a layer that comes on and changes no result shows as\n%s", got)
	}
}
