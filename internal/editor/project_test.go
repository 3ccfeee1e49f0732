package editor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/cli/demo"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// build returns the path of the registry of the project in dir.
func build(t *testing.T, dir string) string {
	t.Helper()
	db := filepath.Join(dir, "items.db")
	_, _, err := project.Build(dir, db, project.ReadOptions{}, project.BuildOptions{})
	ok(t, err)
	return db
}

func (s *site) set(status int, item, path, text string) answer {
	s.t.Helper()
	return s.call(status, "POST /edits", fmt.Sprintf(`{"revision": %d, "edits": [{"items": [%q], "path": %q, "text": %q}]}`, s.reg.Snapshot().Revision(), item, path, text))
}

// underGit puts a folder under git, and returns a function that runs git there.
func underGit(t *testing.T, dir string) func(args ...string) string {
	git := func(args ...string) string {
		out, err := exec.Command(testenv.Tool(t, "git"), append([]string{"-C", dir}, args...)...).Output()
		ok(t, err)
		return string(out)
	}
	git("init")
	git("add", ".")
	return git
}

// rathenaDir returns a new project of rAthena's tables.
func rathenaDir(t *testing.T) string {
	testenv.Slow(t, "builds 24,000 items several times")
	dir := t.TempDir()
	ok(t, os.CopyFS(filepath.Join(dir, "rathena"), os.DirFS(testenv.Data(t, "rathena"))))
	settings, err := os.ReadFile("../author/project/testdata/rathena.yaml")
	ok(t, err)
	ok(t, os.WriteFile(filepath.Join(dir, project.FileName), settings, 0o644))
	return dir
}

func TestOnePriceIsOneLineInGit(t *testing.T) {
	dir := rathenaDir(t)
	git := underGit(t, dir)
	s := serve(t, build(t, dir), Options{})
	s.set(200, "Katana", "Buy", "2100").has("revision", "2")
	if got, want := git("diff", "--numstat"), "1\t1\trathena/item_db_equip.yml\n"; got != want {
		t.Errorf("git diff gives %q, want %q", got, want)
	}
}

func TestProjectWithAWorkbook(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "demo")
	ok(t, demo.Write(dir))
	s := serve(t, build(t, dir), Options{})
	s.call(200, "GET /items/iron_sword/details", "").has("place", `"items/gear.xlsx:Weapons!B6"`)
	s.call(200, "POST /edits?dry_run=true", `{"revision": 1, "edits": [{"items": ["iron_sword"], "path": "price", "text": "121"}]}`).has("total", "1")
	s.call(200, "POST /items/coal/rename?dry_run=true", `{"to": "coke"}`).has("committed", "false")
	s.set(200, "coal", "price", "3").has("revision", "2")
	s.call(200, "POST /history/2/revert", "")
	s.call(200, "GET /items/coal", "").has("fields.price", "2")
	s.call(200, "PUT /items/peat?like=coal", `{"name": "peat", "kind": "ingredient", "fields": {"id": 999, "price": 2, "sell": 1, "weight": 1.0}}`, "If-None-Match", "*")
	s.call(200, "POST /items/peat/rename", `{"to": "turf"}`)
	s.call(200, "GET /items/peat", "").has("name", `"turf"`)
}

func TestANewItemMayLeaveItsFilesKindToItsParent(t *testing.T) {
	s := serve(t, build(t, demoDir(t)), Options{})
	s.call(200, "PUT /items/peat?like=coal", `{"name": "peat", "parent": "coal"}`, "If-None-Match", "*")
	s.call(200, "GET /items/peat/details", "").has("resolved.kind", `"ingredient"`, "resolved.fields.price", "2")
	s.call(422, "PUT /items/turf?like=coal", `{"name": "turf"}`, "If-None-Match", "*")
}

func TestTroubleWithTheSourcesIsNotTheRequestsFault(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "demo")
	ok(t, demo.Write(dir))
	s := serve(t, build(t, dir), Options{})
	ok(t, os.Chmod(filepath.Join(dir, "items", "materials.csv"), 0o444))
	s.set(500, "coal", "price", "3")
	ok(t, os.WriteFile(filepath.Join(dir, "items", "loot.json"), []byte("{"), 0o644))
	s.set(409, "torch", "price", "3")
	ok(t, os.WriteFile(filepath.Join(dir, project.FileName), []byte("{"), 0o644))
	s.set(409, "torch", "price", "3")
}
