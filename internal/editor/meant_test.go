package editor

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
)

// In familyFiles the children come before their parents by name, and an event changes the wolf.
var familyFiles = map[string]string{
	project.FileName: `schema:
  records:
    drop: {item: string required, count: uint16}
  fields: {price: int32, flags: list<string>, drops: list<drop> by(item)}
sources: [mobs.json]
layers:
  loot: {sources: [loot.json], mode: patch}
`,
	"mobs.json": `[
  {"name": "alpha", "parent": "dire", "$multiply": {"price": 2}},
  {"name": "cub", "parent": "wolf"},
  {"name": "dire", "parent": "wolf", "$add": {"price": 16}},
  {"name": "elder", "parent": "wolf", "fields": {"price": 400}},
  {"name": "wolf", "tags": ["wild"], "fields": {"price": 48, "flags": ["bites"], "drops": [{"item": "potion", "count": 2}, {"item": "fur", "count": 1}]}}
]
`,
	"loot.json": `[
  {"name": "wolf", "$multiply": {"price": 2, "drops": {"potion": {"count": 3}}}, "$append": {"tags": ["sale"], "flags": ["glows"], "drops": [{"item": "sword", "count": 1}]}}
]
`,
}

var family = []string{"alpha", "cub", "dire", "elder", "wolf"}

func withFamily(t *testing.T, chosen ...string) *site {
	dir := t.TempDir()
	for name, text := range familyFiles {
		ok(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	s := serve(t, build(t, dir), Options{})
	s.choose(200, chosen...)
	return s
}

func (s *site) undo() {
	s.t.Helper()
	s.call(200, fmt.Sprintf("POST /history/%d/revert", s.reg.Snapshot().Revision()), "")
}

func (s *site) priceOf(name string) int64 {
	s.t.Helper()
	it, err := find(s.reg.Snapshot(), name)
	ok(s.t, err)
	v, _ := it.Field("price")
	return v.(int64)
}

func TestEveryCellOfASaveShowsWhatWasAsked(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, how := range []struct {
		query  string
		chosen []string
	}{{"", nil}, {"", []string{"loot"}}, {"layer=loot", []string{"loot"}}} {
		s := withFamily(t, how.chosen...)
		for range 25 {
			var edits []string
			want := map[string]int64{}
			for _, i := range rng.Perm(len(family))[:1+rng.IntN(len(family))] {
				name, n := family[i], 1+rng.Int64N(500)
				shown := s.priceOf(name)
				ways := []struct {
					edit string
					want int64
				}{
					{fmt.Sprintf(`"cell": "%d"`, n), n},
					{fmt.Sprintf(`"cell": "%d"`, shown), shown},
					{fmt.Sprintf(`"text": "%d"`, n), n},
					{fmt.Sprintf(`"cell": "=%d"`, n), n},
					{fmt.Sprintf(`"cell": "+=%d"`, n), shown + n},
					{`"cell": "*2"`, shown * 2},
					{`"formula": "price + 1"`, shown + 1},
				}
				way := ways[rng.IntN(len(ways))]
				edits, want[name] = append(edits, fmt.Sprintf(`{"items": [%q], "path": "price", %s}`, name, way.edit)), way.want
			}
			body := fmt.Sprintf(`{"revision": %d, "edits": [%s]}`, s.reg.Snapshot().Revision(), strings.Join(edits, ", "))
			saved := s.call(200, "POST /edits?"+how.query, body)
			for name, price := range want {
				if got := s.priceOf(name); got != price {
					t.Fatalf("%v: %s shows %d, want %d, after %s", how, name, got, price, body)
				}
			}
			if saved.body["committed"] == true && rng.IntN(4) > 0 {
				s.undo()
			}
		}
	}
}

func TestASaveThatWouldShowAnotherNumberIsRefused(t *testing.T) {
	s := withFamily(t)
	_, err := s.reg.DryRun(func(tx *itemreg.Tx) error {
		sv, err := newSaver(httptest.NewRequest(http.MethodPost, "/", nil), tx)
		ok(t, err)
		price := fieldColumn(value.Path{}.WithKey("price"))
		ok(t, sv.put("dire", price, "50"))
		ok(t, sv.put("wolf", price, "50"))
		return sv.refusal(nil)
	})
	if err == nil || !strings.Contains(err.Error(), "would show 52, not 50") {
		t.Errorf("got %v", err)
	}
}

func TestASumAppliesToTheNumberThatIsShown(t *testing.T) {
	s := withFamily(t)
	s.typeIn(200, "", "elder", "price", "*2")
	s.defines("elder", `{"name": "elder", "parent": "wolf", "fields": {"price": 800}}`)
	s.saveForm(200, "", "elder", "fields.price", `"-=5"`)
	s.defines("elder", `{"name": "elder", "parent": "wolf", "fields": {"price": 795}}`)
	s.typeIn(200, "", "cub dire wolf", "price", "*0.5")
	s.defines("cub", `{"name": "cub", "parent": "wolf"}`)
	s.defines("dire", `{"name": "dire", "parent": "wolf", "$add": {"price": 8}}`)
	expect.Equal(t, s.priceOf("cub"), int64(24))
}

func TestWhereTagsAndEntriesGo(t *testing.T) {
	s := withFamily(t, "loot")
	const potion, fur, sword = "item: potion, count: 6", " | item: fur, count: 1", " | item: sword, count: 1"
	for _, step := range []struct{ item, path, text, layers string }{
		{"wolf", "tags", "wild, sale, new", `[""]`},
		{"cub", "tags", "wild, sale, new", `[""]`},
		{"wolf", "tags", "sale", `[""]`},
		{"wolf", "tags", "wild", `["loot"]`},
		{"cub", "tags", "wild", `["loot"]`},
		{"wolf", "tags", "wild, new", `["","loot"]`},
		{"wolf", "flags", "bites, glows, howls", `[""]`},
		{"cub", "flags", "bites, glows, howls", `[""]`},
		{"wolf", "flags", "glows", `[""]`},
		{"cub", "flags", "bites", `["loot"]`},
		{"wolf", "flags", "bites, hums", `["loot"]`},
		{"wolf", "flags", "howls, bites", `["","loot"]`},
		{"wolf", "drops", potion + fur + sword + " | item: gem, count: 1", `[""]`},
		{"cub", "drops", potion + fur + sword + " | item: gem, count: 1", `[""]`},
		{"wolf", "drops", potion + sword, `[""]`},
		{"cub", "drops", potion + sword, `[""]`},
		{"wolf", "drops", potion + fur, `["loot"]`},
		{"cub", "drops", potion + fur, `["loot"]`},
		{"wolf", "drops", potion + fur + " | item: axe, count: 1", `["loot"]`},
	} {
		s.typeIn(200, "", step.item, step.path, step.text).has("layers", step.layers)
		it, err := find(s.reg.Snapshot(), step.item)
		ok(t, err)
		c, _ := parseColumn(step.path)
		v, _ := c.of(it)
		entries := func(text string) []string {
			return slices.Sorted(strings.SplitSeq(text, map[bool]string{true: " | ", false: ", "}[step.path == "drops"]))
		}
		declared := assign.TypeAt(s.reg.Snapshot().Schema().Kind(""), c.path)
		expect.Equal(t, strings.Join(entries(briefText(v, declared)), "; "), strings.Join(entries(step.text), "; "))
		s.undo()
	}
	s.saveForm(200, "", "cub", "fields.drops", `[{"item": "potion", "count": 6}, {"item": "fur", "count": 1}]`)
	s.defines("cub", `{"name": "cub", "parent": "wolf", "$layers": [{"name": "loot", "$remove": {"drops": ["sword"]}}]}`)
}

func TestNothingOfAnEventIsSavedBeneathIt(t *testing.T) {
	s := withFamily(t, "loot")
	const anyway = "layer=&anyway=true"
	for _, step := range [][2]string{
		{"drops[2].count", "7"}, {"drops[2].count", "*2"}, {"flags[1]", "hums"}, {"flags", "bites, hums"}, {"tags", "wild"},
		{"drops", "item: potion, count: 6 | item: fur, count: 1"},
		{"drops", "item: potion, count: 6 | item: fur, count: 1 | item: sword, count: 7"},
		{"drops", "item: potion, count: 6 | item: fur, count: 1 | item: axe, count: 1"},
	} {
		for _, item := range []string{"wolf", "cub"} {
			s.typeIn(422, anyway, item, step[0], step[1]).has("hidden_by", `"loot"`, "only_there", "true")
		}
	}
	s.typeIn(422, "layer=", "dire", "price", "50").has("hidden_by", `"loot"`, "only_there", "null")

	const rekeyed = `[{"item": "box", "count": 6}, {"item": "fur", "count": 1}, {"item": "sword", "count": 1}]`
	for _, step := range []struct{ query, item, path, how, want string }{
		{anyway, "wolf", "drops", `"cell": ` + value.JSON(rekeyed), `[{"count":1,"item":"fur"},{"count":2,"item":"box"}]`},
		{"", "cub", "drops", `"cell": ` + value.JSON(rekeyed), `[{"count":1,"item":"fur"},{"count":2,"item":"box"}]`},
		{"layer=", "cub", "drops[0].item", `"cell": "box"`, `[{"count":1,"item":"fur"},{"count":2,"item":"box"}]`},
		{"layer=", "cub", "flags[0]", `"cell": "licks"`, `["licks"]`},
		{"layer=", "cub", "price", `"cell": "+=1"`, `49`},
		{anyway, "dire", "price", `"formula": "price + 1"`, `65`},
		{anyway, "wolf", "price", `"cell": "*2"`, `96`},
	} {
		s := withFamily(t, "loot")
		s.edit(200, step.query, step.item, step.path, step.how)
		s.choose(200)
		s.shows(step.item, "fields."+strings.Split(step.path, "[")[0], step.want)
	}
}
