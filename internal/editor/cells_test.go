package editor

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/cli/demo"
	"github.com/itemreg/itemreg/internal/value"
)

// demoDir returns a new copy of the demo project.
func demoDir(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "demo")
	ok(t, demo.Write(dir))
	return dir
}

// projectDir returns a new project of some files, which are given as names and texts in turn.
func projectDir(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		ok(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, files[i])), 0o755))
		ok(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o644))
	}
	return dir
}

// edits posts edits that are based on the newest revision.
func (s *site) edits(status int, list string) answer {
	s.t.Helper()
	return s.call(status, "POST /edits", fmt.Sprintf(`{"revision": %d, "edits": [%s]}`, s.reg.Snapshot().Revision(), list))
}

func cellEdit(item, path, text string) string {
	return fmt.Sprintf(`{"items": [%q], "path": %q, "cell": %s}`, item, path, value.JSON(text))
}

func TestCellsAreReadAsASourceReadsThem(t *testing.T) {
	s := serve(t, build(t, demoDir(t)), Options{})
	for _, c := range [][4]string{
		{"coal", "weight", ".5", "0.5"},
		{"coal", "weight", "0,75", "0.75"},
		{"coal", "price", " １２ ", "12"},
		{"coal", "recipe", "tin_ore:2|oak_plank:1", `{"oak_plank":1,"tin_ore":2}`},
		{"coal", "recipe", "oak_plank: 3, tin_ore: 4", `{"oak_plank":3,"tin_ore":4}`},
		{"loot/wyrm", "drops", "item: coal, chance: 0.5", `[{"chance":0.5,"item":"coal"}]`},
		{"torch", "effect", "status: burn, seconds: 3", `{"seconds":3,"status":"burn"}`},
		{"loot/wolf", "drops", "item: coal, chance: 0.5 | item: torch, chance: 0.25", `[{"chance":0.5,"item":"coal"},{"chance":0.25,"item":"torch"}]`},
	} {
		s.edits(200, cellEdit(c[0], c[1], c[2]))
		if it, _ := s.reg.Lookup(c[0]); value.JSON(it.Definition().Fields[c[1]]) != c[3] {
			t.Errorf("%q gave %s, want %s", c[2], value.JSON(it.Definition().Fields[c[1]]), c[3])
		}
	}
	s.edits(200, cellEdit("coal", "tags", "fuel|ore")+","+cellEdit("coal", "label.de", `"5"`))
	s.call(200, "GET /items/coal", "").has("tags", `["fuel","ore"]`, "labels.de", `"\"5\""`)
	s.edits(422, cellEdit("coal", "price", "1,250")+","+cellEdit("torch", "price", "9")+","+cellEdit("arrow", "stack", "5000")).
		has("error", `"there are 2 problems"`, "problems[0].item", `"coal"`, "problems[1].item", `"arrow"`)
}

func TestCellsKeepTheirSourcesSeparatorAndTheirColumnsShape(t *testing.T) {
	s := serve(t, build(t, projectDir(t,
		project.FileName, "sources: [{files: a.csv, list_separator: /}, b.json]",
		"a.csv", "key,tags\napple,x/y\n",
		"b.json", `[{"key": "bean", "code": "7", "jobs": {"Mage": true}}, {"key": "corn"}]`)), Options{})
	s.edits(200, cellEdit("apple", "tags", "p/q")+","+cellEdit("corn", "tags", "p/q")+","+
		cellEdit("corn", "code", "8")+","+cellEdit("corn", "jobs", "Monk, Thief: false"))
	s.call(200, "GET /items/apple", "").has("tags", `["p","q"]`)
	s.call(200, "GET /items/corn", "").has("tags", `["p/q"]`, "fields", `{"code":"8","jobs":{"Monk":true,"Thief":false}}`)
}

func TestWhatIsShownIsReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	leaves := []any{"a", "b c", "5", "", "x|y", "p, q", "k: v", " z", "true", "[", true, false, int64(-3), 2.0, 0.5, nil}
	var random func(depth int) any
	random = func(depth int) any {
		list, m := []any{}, map[string]any{}
		if depth > 0 && (depth > 2 || rng.IntN(3) > 0) {
			return leaves[rng.IntN(len(leaves))]
		}
		for range rng.IntN(4) {
			list = append(list, random(depth+1))
			m[leaves[rng.IntN(10)].(string)] = random(depth + 1)
		}
		return []any{list, m}[rng.IntN(2)]
	}
	for range 3000 {
		v := random(0)
		text := spellerOf(nil).cellText(v, shapeOf(v))
		if back, err := readCell(text, shapeOf(v), ""); err != nil || value.JSON(back) != value.JSON(v) {
			t.Fatalf("%s is shown as %q, and read back as %s (%v)", value.JSON(v), text, value.JSON(back), err)
		}
	}
}

func TestACellThatIsAsShownStaysInherited(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.edits(200, cellEdit("iron_sword", "weight", "3")+","+cellEdit("iron_sword", "tags", "melee")+","+
		cellEdit("gold_sword", "label.ja", "Gold Sword")).has("committed", "false")
	s.edits(200, cellEdit("iron_sword", "tags", "melee, sharp"))
	s.call(200, "GET /items/iron_sword", "").has("tags", `["sharp"]`)
}

func TestTagsAreAddedAndRemoved(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.edits(200, `{"items": ["iron_sword", "iron_bar"], "path": "tags", "add": "iron|melee"}`)
	s.call(200, "POST /edits", `{"revision": 1, "edits": [{"items": ["iron_bar"], "path": "tags", "add": "bar", "remove": "iron"}]}`)
	s.call(200, "GET /items/iron_sword", "").has("tags", `["iron"]`)
	s.call(200, "GET /items/iron_bar", "").has("tags", `["melee","bar"]`)
	s.edits(422, `{"items": ["iron_sword"], "path": "tags", "remove": "melee"}`).
		has("problems[0].message", `"the tag melee comes from base_sword: remove it there"`)
	s.edits(400, `{"items": ["iron_sword"], "path": "price", "add": "1"}`)
	s.edits(400, `{"items": ["iron_sword"], "path": "tags", "add": "a", "cell": "b"}`)
}

func TestAnEditHasARevisionOfItsOwn(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.set(200, "iron_bar", "price", "21")
	s.edits(412, `{"items": ["iron_bar"], "path": "price", "cell": "22", "revision": 1}`).has("conflicts[0].now", "21")
	s.call(200, "POST /edits", `{"revision": 1, "edits": [{"items": ["iron_bar"], "path": "price", "cell": "22", "revision": 2}]}`)
}

func TestNamesRowsAndFiles(t *testing.T) {
	s := serve(t, build(t, demoDir(t)), Options{})
	s.call(200, "GET /names?tag=potion&sort=-price", "").
		has("names", `["warding_draught","greater_health_potion","swift_tonic","health_potion"]`)
	s.call(200, "GET /rows?name=tin_bar&name=nothing&column=recipe", "").
		has("rows.tin_bar.name", `"tin_ingot"`, "rows.tin_bar.cells[0].text", `"coal: 1, tin_ore: 2"`, "rows.nothing", "null")
	s.call(200, "GET /files", "").
		has("files[1].file", `"items/materials.csv"`, "files[1].last", `"wyrm_scale"`, "files[3].sheet", `"Weapons"`, "files[5].prefix", `"loot/"`, "files[9]", "null")
	serve(t, sample(t), Options{}).call(200, "GET /files", "").has("files", "[]")
}
