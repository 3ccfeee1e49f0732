package writeback

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Whatever columns a field has, a valid value is written so that a fresh build gives it, which the site checks.
func TestEveryLayoutTakesEveryValue(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/types.txtar")
	ok(t, err)
	for _, item := range []string{"axe", "cap", "map", "rod", "hut", "orb"} {
		t.Run(item, func(t *testing.T) {
			t.Parallel()
			files := projectIn(archive)
			files["cells.csv"] += "zed,,,,,,,,1/30/2026,,,,,\n" // so that the order of the dates stays clear
			s := newSite(t, files)
			for _, assignment := range []string{
				"effect=stun", `effect={"type":"say","amount":"a, b: c"}`, "other=give,bow", "other=stun", "effects=stun;heal,1;say,x", "effects=",
				"resists=3", "bits=[]", "lore={x}", `lore={"en":"{}"}`, "day=2026-01-02", "until=2026-01-02T03:04:05.5Z", "lasts=1.5s",
				`box={"size":1}`, "box=1,2,3", `box={"at":{"y":2}}`, "box=", "path=5,6", "costs=1:2", "costs=", "grid=[[],[1]]", "grid=1,2;3",
			} {
				if err := s.do("set " + item + " | " + assignment); err != nil {
					t.Errorf("%s: %v", assignment, err)
				}
			}
		})
	}
}
