package revision

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/gittest"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

const dearer = "~ axe\n    price: 1 → 2\n"

func axe(price int) string { return fmt.Sprintf("name,price\naxe,%d\n", price) }

// compare returns the report as text, with its notes.
func compare(t *testing.T, path, revisions string) string {
	t.Helper()
	report, err := Compare(t.Context(), path, revisions, Options{})
	expect.OK(t, err)
	return diff.Text(report.Entries()) + strings.Join(report.Notes, "\n")
}

func state(t *testing.T, dir string) (all string) {
	expect.OK(t, filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		all += fmt.Sprintf("%s %x\n", path, sha256.Sum256(data))
		return err
	}))
	return all
}

func TestNothingIsTouched(t *testing.T) {
	repo, temp := gittest.New(t), t.TempDir()
	filler := "name\n"
	for i := range 1000 { // enough for the build cache to want it
		filler += fmt.Sprintf("item_%d\n", i)
	}
	repo.Commit("itemreg.yaml", "sources: ['*.csv']\nlayers: {empty: }", "a.csv", axe(1), "b.csv", filler)
	repo.Write("a.csv", axe(3))
	repo.Git("add", ".")
	repo.Git("config", "core.splitIndex", "true")
	repo.Write("a.csv", axe(2))
	t.Setenv("TMPDIR", temp)
	before := state(t, repo.Dir) + state(t, temp)
	expect.Equal(t, compare(t, repo.Dir, "HEAD"), dearer)
	expect.Equal(t, state(t, repo.Dir)+state(t, temp), before)
}

func TestFilesAnywhereInTheRepository(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("game/data/rules.yaml", "sources: [../../Tables/**/*.CSV, linked/*.csv, '[ü] x.csv']\nschema: ../schema.yaml\nmigrations: ../../moves\ntranslations: [../de.csv]",
		"game/schema.yaml", "fields: {price: int32}", "game/de.csv", "key,de\naxe,Axt\n", "game/data/[ü] x.csv", "name\nodd\n",
		"tables/deep/er/a.csv", axe(1), "real/b.csv", "name\ntin\n")
	if err := errors.Join(os.Symlink("../../real", filepath.Join(repo.Dir, "game/data/linked")), os.Symlink("..", filepath.Join(repo.Dir, "tables/deep/loop"))); err != nil {
		t.Skip(err)
	}
	repo.Commit()
	repo.Commit("tables/deep/er/a.csv", axe(2), "real/b.csv", "name\nore\n", "moves/1_ore.yaml", "steps: [{rename: tin, to: ore}]")
	path := filepath.Join(repo.Dir, "game/data/rules.yaml")
	expect.Equal(t, compare(t, path, "HEAD"), "")
	repo.Git("rm", "-r", ".")
	expect.Equal(t, compare(t, path, "HEAD~..HEAD"), "~ (registry)\n    data_version: 0 → 1\n"+dearer+"> tin → ore\n")
}

func TestWhatGitDoesNotHoldIsReadFromTheDisk(t *testing.T) {
	repo, outside := gittest.New(t), t.TempDir()
	expect.OK(t, os.WriteFile(filepath.Join(outside, "b.csv"), []byte("name\ntin\n"), 0o644))
	repo.Commit(".gitignore", "made/\nart/\n", "made/c.csv", "name,icon\nore,ore.png\n", "art/ore.png", "", "a.csv", axe(1),
		"itemreg.yaml", "sources: [a.csv, made/*.csv, ../"+filepath.Base(outside)+"/b.csv]\nschema: {fields: {price: int32, icon: asset(art)}}")
	repo.Commit("a.csv", axe(2))
	got := compare(t, repo.Dir, "HEAD~..")
	for _, want := range []string{dearer, "git does not hold made, so", "git does not hold art, so", "b.csv, so it is read as it is now"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
	repo.Commit(".gitignore", "*.png\nc.csv\n", "made/d.csv", "name,parent\nslag,ore\n", "art/README", "")
	repo.Commit("a.csv", axe(1))
	repo.Write("made/untracked.csv", "name\ndraft\n")
	if got := compare(t, repo.Dir, "HEAD"); !strings.HasPrefix(got, "+ draft\ngit does not hold "+filepath.Join("made", "c.csv")) {
		t.Errorf("with ignored files among those that git holds, the report is\n%s", got)
	}
	repo.Commit("itemreg.yaml", "sources: ['"+filepath.Join(repo.Dir, "a.csv")+"']")
	_, err := Compare(t.Context(), repo.Dir, "HEAD", Options{})
	expect.Fails(t, err, "names a.csv by an absolute path")
}

func TestAssetsAreLookedUpAndNotRead(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(".gitattributes", "*.png filter=art\n", "data/itemreg.yaml", "sources: [../**/*.csv]\nschema: {fields: {icon: asset(../art)}}",
		"data/a.csv", "name,icon\naxe,tools/axe.png\n", "art/tools/axe.png", "pixels")
	repo.Commit("data/a.csv", "name,icon\naxe,tools/new.png\n", "art/tools/new.png", "more pixels")
	repo.Git("mv", "art/tools/new.png", "art/tools/nev.png")
	repo.Commit()
	repo.Git("config", "filter.art.smudge", "false")
	repo.Git("config", "filter.art.required", "true")
	path := filepath.Join(repo.Dir, "data")
	expect.Equal(t, compare(t, path, "HEAD~2..HEAD~"), "~ axe\n    icon: \"tools/axe.png\" → \"tools/new.png\"\n")
	_, err := Compare(t.Context(), path, "HEAD~..HEAD", Options{})
	expect.Fails(t, err, "data/a.csv:2", `no file "tools/new.png"`, "tools/nev.png", "(in HEAD)")
}

func TestLineEndsAndFiltersApply(t *testing.T) {
	repo := gittest.New(t)
	repo.Git("config", "filter.secret.clean", "tr 0-9 1-90")
	repo.Git("config", "filter.secret.smudge", "tr 1-90 0-9")
	repo.Commit(".gitattributes", "*.csv text eol=crlf filter=secret\n", "itemreg.yaml", "sources: [a.csv]", "a.csv", "name,price,lore\r\naxe,1,\"a\r\nb\"\r\n")
	repo.Write("a.csv", "name,price,lore\r\naxe,2,\"a\r\nb\"\r\n")
	expect.Equal(t, compare(t, repo.Dir, "HEAD"), dearer)
}

func TestWorkbooksInLFS(t *testing.T) {
	testenv.Tool(t, "git-lfs")
	repo := gittest.New(t)
	book := func(price int) string {
		return string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Gear", Rows: fmt.Sprint("name|price\naxe|", price)}))
	}
	repo.Git("lfs", "install", "--local")
	repo.Git("lfs", "track", "*.xlsx")
	repo.Commit("itemreg.yaml", "sources: [gear.xlsx]", "gear.xlsx", book(1))
	repo.Commit("gear.xlsx", book(2))
	expect.Equal(t, repo.Git("cat-file", "blob", "HEAD:gear.xlsx")[:7], "version")
	expect.Equal(t, compare(t, repo.Dir, "HEAD~..HEAD"), dearer)
	t.Setenv("GIT_LFS_SKIP_SMUDGE", "1")
	expect.Equal(t, compare(t, repo.Dir, "HEAD~..HEAD"), dearer)
	expect.OK(t, os.RemoveAll(filepath.Join(repo.Dir, ".git/lfs/objects")))
	_, err := Compare(t.Context(), repo.Dir, "HEAD~..HEAD", Options{})
	expect.Fails(t, err, "gear.xlsx is in Git LFS", "git lfs fetch")
}

func TestSubmodules(t *testing.T) {
	tables, repo := gittest.New(t), gittest.New(t)
	tables.Commit("a.csv", axe(1))
	tables.Commit("a.csv", axe(2))
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", tables.Dir, "tables")
	repo.Commit("itemreg.yaml", "sources: [tables/*.csv]")
	repo.Git("-C", "tables", "checkout", "HEAD~")
	repo.Commit()
	expect.Equal(t, compare(t, repo.Dir, "HEAD..HEAD~"), dearer)
	repo.Git("submodule", "deinit", "--force", "tables")
	_, err := Compare(t.Context(), repo.Dir, "HEAD..HEAD~", Options{})
	expect.Fails(t, err, "the submodule tables", "git submodule update --init")
}

func TestAShallowCloneIsToldHowToFetch(t *testing.T) {
	repo, clone := gittest.New(t), filepath.Join(t.TempDir(), "clone")
	repo.Commit("itemreg.yaml", "sources: [a.csv]", "a.csv", axe(1))
	repo.Git("checkout", "-b", "topic")
	repo.Commit("a.csv", axe(2))
	repo.Git("clone", "--depth=1", "--no-single-branch", "--no-local", repo.Dir, clone)
	for _, revisions := range []string{"origin/main...HEAD", "HEAD~"} {
		_, err := Compare(t.Context(), clone, revisions, Options{})
		expect.Fails(t, err, "git fetch --unshallow")
	}
	_, err := Compare(t.Context(), clone, "main...HEAD", Options{})
	expect.Fails(t, err, `did you mean "origin/main"`)
	repo.Git("-C", clone, "fetch", "--unshallow")
	expect.Equal(t, compare(t, clone, "origin/main...HEAD"), dearer)
}

func TestErrorsHaveNoTemporaryPath(t *testing.T) {
	repo := gittest.New(t)
	for want, files := range map[string][]string{
		"data/a.csv:2":                  {"data/itemreg.yaml", "sources: [a.csv, ../b.csv]", "b.csv", axe(1)},
		"data/missing.yaml":             {"data/itemreg.yaml", "sources: [a.csv]\nschema: missing.yaml"},
		`there is no file "swords.csv"`: {"data/itemreg.yaml", "sources: [swords.csv]"},
		"data/migrations/1_a.yaml a":    {"data/itemreg.yaml", "sources: [a.csv]", "data/migrations/1_a.yaml", "steps: []", "data/migrations/1_b.yaml", "steps: []"},
	} {
		repo.Git("rm", "-rf", "--ignore-unmatch", ".")
		repo.Commit(append(files, "data/a.csv", axe(1))...)
		_, err := Compare(t.Context(), filepath.Join(repo.Dir, "data"), "main", Options{})
		list, _ := errors.AsType[Problems](err)
		if len(list) != 2 || list[0].Problem != list[1].Problem || list[1].Revision != "main" || strings.Contains(list[1].String(), os.TempDir()) {
			t.Errorf("the work tree and main have %q", list)
		}
		expect.Fails(t, err, want)
	}
}

func TestEachLayerAddsOnlyItsOwnChanges(t *testing.T) {
	repo := gittest.New(t)
	const layers = "sources: [a.csv]\nlayers:\n  idle:\n  needy: {needs: [sale]}\n  sale: {sources: [sale.csv]}\n  mod: {sources: [mod.csv]}\n"
	repo.Commit("itemreg.yaml", layers+"  old: {sources: [old.csv]}", "a.csv", axe(1), "sale.csv", "name,price\ngem,5\n", "mod.csv", "name\nwand\n", "old.csv", "name\nrelic\n")
	repo.Commit("itemreg.yaml", layers+"  new: {sources: [new.csv], needs: [sale]}", "a.csv", axe(2), "sale.csv", "name,price\ngem,4\n", "mod.csv", "name\nwand\nwand\n", "new.csv", "name\negg\n")
	got, _, _ := strings.Cut(compare(t, repo.Dir, "main~..main"), "mod.csv:3")
	expect.Equal(t, got, dearer+"~ gem (with the layer sale)\n    price: 5 → 4\n    own.layers.sale.price: 5 → 4\n+ egg (with the layer new)\n- relic (with the layer old)\n"+
		"the layer mod is not compared, since it does not build: ")
}
