//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/gittest"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// siteWith returns a folder with some files, given as a name and a content in turn.
func siteWith(t *testing.T, dir string, files ...string) *site {
	program, err := exec.LookPath("itemreg")
	must(t, err)
	for i := 0; i < len(files); i += 2 {
		writeFile(t, filepath.Join(dir, files[i]), files[i+1])
	}
	return &site{t, program, dir}
}

func (s *site) prints(args, want string) {
	s.t.Helper()
	if got := s.succeeds(args); !regexp.MustCompile(want).MatchString(got) {
		s.t.Fatalf("itemreg %s printed\n%swhich does not match %s", args, got, want)
	}
}

// tool runs another program, which must succeed and say nothing.
func (s *site) tool(line string) {
	s.t.Helper()
	args := strings.Fields(line)
	cmd := exec.Command(testenv.Tool(s.t, args[0]), args[1:]...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "PYTHONWARNINGS=ignore")
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		s.t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

func TestOtherToolsTakeExportsAndGiveThemBack(t *testing.T) {
	t.Parallel()
	const project = "sources: [items.yaml]\nschema: {fields: {lore: 'text -- ends in a backslash \\', hints: 'map<string, text>'}}\n"
	const items = `
- {name: "mod:iron sword+1 #2 50%", labels: {en: 'Say "{0}" \ <b>&', de: 'Sag „{0}“ \ <b>&'}}
- {name: épée, labels: {en: Same, de: " Gleich "}, lore: {en: "One\ntwo\n", de: "Eins\nzwei\n"}}
- {name: twin, labels: {en: Same, de: Zwilling}, hints: {"a #b": {en: "%s\tx", de: "%s\ty"}}}
- {name: triplet, labels: {en: Same, de: Drilling}}
- {name: long, labels: {en: WORDS., de: WORDS!}}
`
	whole := strings.ReplaceAll(items, "WORDS", strings.Repeat("many words ", 30))
	from := siteWith(t, t.TempDir(), "itemreg.yaml", project, "items.yaml", whole)
	from.succeeds("build")
	want := from.succeeds("export - --resolved")
	from.succeeds("translate export de.po --lang de --all")
	from.succeeds("translate export de.xlf --lang de --all")
	from.tool("msgfmt --check de.po -o de.mo")
	from.tool("msgcat --width=30 --sort-output de.po -o wrapped.po")
	from.tool("po2xliff --progress=none de.po converted.xlf")
	from.tool("xliff2po --progress=none de.xlf converted.po")
	for _, file := range []string{"de.po", "de.xlf", "wrapped.po", "converted.xlf", "converted.po --lang de"} {
		to := siteWith(t, t.TempDir(), "itemreg.yaml", project, "items.yaml", regexp.MustCompile(`, de: [^}]*(\{0\}[^}]*)?`).ReplaceAllString(strings.Replace(whole, "„{0}“", "", 1), ""))
		to.succeeds("build")
		to.prints("translate import "+filepath.Join(from.dir, file), `^de: 7 added\.`)
		if got := to.succeeds("export - --resolved"); got != want {
			t.Errorf("%s gave\n%s\nwant\n%s", file, got, want)
		}
	}

	// Stale and missing entries, and a translation that ends otherwise than its source.
	from.succeeds(`set twin label.en=Other`)
	from.succeeds(`set épée lore.de=Eins label.de=`)
	from.succeeds("translate export de.po --lang de --all")
	from.succeeds("translate export de.xlf --lang de --all")
	from.tool("msgfmt --check de.po -o de.mo")
	from.tool("po2xliff --progress=none de.po converted.xlf")
	from.tool("xliff2po --progress=none de.xlf converted.po")
	for _, file := range []string{"de.po", "de.xlf", "converted.xlf", "converted.po --lang de"} {
		from.prints("translate import "+file, `^de: 5 unchanged\. Passed over 1 empty, 1 fuzzy or in need of review\.\n$`)
	}
}

func TestPokeAPIGoesOutAndComesBack(t *testing.T) {
	testenv.Slow(t, "it runs some thirty commands on 20,000 texts")
	t.Parallel()
	const project = `
sources: [{files: items.csv, key: identifier, on_duplicate: first, ref_by: id, kind: item}]
translations:
  - {files: item_names.csv, kind: item, item: item_id, text: name, language: {column: local_language_id, files: languages.csv, from: id, to: identifier}}
`
	read := func(name string) string { return readPage(t, testenv.Data(t, "pokeapi", name)) }
	withNames := func(names string) *site {
		s := siteWith(t, t.TempDir(), "itemreg.yaml", project, "items.csv", read("items.csv"), "languages.csv", read("languages.csv"), "item_names.csv", names)
		s.succeeds("build")
		return s
	}
	names := read("item_names.csv")
	whole := withNames(names)
	want := whole.succeeds("export - --format jsonl")
	english := strings.Join(regexp.MustCompile(`(?m)^(item_id|\d+,9),.*\n`).FindAllString(names, -1), "")
	for _, extension := range []string{"po", "xlf"} {
		files := ""
		for _, lang := range []string{"fr", "ja", "ja-Hrkt", "zh-Hant", "de", "es", "es-419", "it", "ko", "zh-Hans"} {
			file := filepath.Join(t.TempDir(), lang+"."+extension)
			whole.prints(fmt.Sprintf("translate export %s --lang %s --all", file, lang), "^Wrote 2,176 texts")
			if files += " " + file; extension == "po" {
				whole.tool("msgfmt --check -o " + os.DevNull + " " + file)
			}
		}
		before := whole.files()
		whole.prints("translate import"+files, `: 17,937 unchanged\. Passed over 3,823 empty\.\n$`)
		if !maps.Equal(before, whole.files()) {
			t.Errorf("importing %s onto the same tables changed a file", extension)
		}
		lacking := withNames(english)
		lacking.prints("translate import"+files, `: 17,937 added\.`)
		lacking.succeeds("build --db fresh.db")
		if lacking.succeeds("export - --format jsonl --db fresh.db") != want {
			t.Errorf("importing %s into a project without them gave other labels", extension)
		}
	}
}

func TestMarksMergeAndRevertInGit(t *testing.T) {
	repo := gittest.New(t)
	s := siteWith(t, repo.Dir)
	repo.Commit(".gitignore", "*.db\n", ".gitattributes", "*.translated merge=union\n", "itemreg.yaml", "sources: [axe.csv, bow.csv]\ntranslations: [de.csv]\n",
		"axe.csv", "key,label\naxe,Axe\n", "bow.csv", "key,label\nbow,Bow\n", "de.csv", "key,de\naxe,Axt\nbow,Bogen\n")
	isClean := func() {
		t.Helper()
		if status := repo.Git("status", "--short"); status != "" {
			t.Fatalf("git status has\n%s", status)
		}
	}
	s.succeeds("build")
	s.succeeds("set axe label.en=Hatchet")
	s.succeeds("revert 2")
	isClean()
	s.succeeds("translate track")
	repo.Commit()
	s.succeeds("rm axe")
	s.succeeds("revert 4")
	isClean()

	// The two branches change lines that touch.
	repo.Git("checkout", "-b", "other")
	s.succeeds("set bow label.de=Flitzebogen")
	repo.Commit()
	repo.Git("checkout", "main")
	s.succeeds("set axe label.en=Ax")
	s.succeeds("translate accept axe")
	s.succeeds("set bow label.en=Crossbow")
	repo.Commit()
	repo.Git("merge", "other")
	s.succeeds("build --db clone.db")
	s.prints("translate export - --lang de --db clone.db", `(?s)^[^#]*#\. label\n#\. itemreg checksum: \w+\n[^m]*#\| msgid "Bow"\nmsgctxt "bow#label"\nmsgid "Crossbow"\nmsgstr "Flitzebogen"\n$`)
	isClean()
}
