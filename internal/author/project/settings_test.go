package project

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func TestFaultsOfTheProjectFileHaveLines(t *testing.T) {
	newFolder(t, `
hash: sha1
sources:
  - files: a.csv
    lable: Name
    decimal: ";"
    keyless: maybe
    kind: wepon
    on_duplicate: frist
  - key: id
  - files: "a[.csv"
    header_start: 0
    label: #Name
translations:
  - files: b.csv
    language: lang
  - files: b.csv
    lang: german!
tags:
  - {files: c.csv, tag: {files: d.csv}}
shema: {}
schema:
  fields: {price: uint8}
  rules:
    - price > 0
    - prize > 0
  kinds:
    weapon:
      rules: [price <]
    armor: {}
`).refused(
		`:1: `, `:4: a source has no key "lable"`, `:5: `+"`decimal:`", `:6: keyless is true or false`, `:7: `, `:8: on_duplicate is one of`,
		`:9: a source needs `, `:10: "a[.csv" is not a valid pattern`, `:11: header_start is a whole number`, `:12: label has no value`,
		":14: `language:` needs `text:`", `:17: "german!" is not a language`, `:19: a lookup needs`, `:20: the project has no key "shema"`,
		`:25: the rule "prize > 0"`, `:28: the rule "price <"`)
}

func TestFaultsOfTheSchemaHaveLines(t *testing.T) {
	const schema = "  kinds:\n    weapon:\n      fields:\n        price: uint33\n        parts:\n          - count: int 5..1\n"
	newFolder(t, "sources: [a.csv]\nschema:\n"+schema).refused("itemreg.yaml:6: ", "itemreg.yaml:8: ")
	newFolder(t, "sources: [a.csv]\nschema: types.yaml\n-- types.yaml --\n"+schema).refused("types.yaml:4: ", "types.yaml:6: ")
	newFolder(t, "sources: [a.csv]\nschema: types.yaml\n").refused("itemreg.yaml:2: schema is a map, or the name of a file")
}

func TestShapelessProjectFiles(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                        "the file is empty",
		"sources:\n  - a.csv\n  -\n":         ":3: this entry is empty",
		"- a.csv\n":                          ":1: expected the project",
		"hash: crc32\n":                      "the project has no sources",
		"sources: [a.csv]\nsources: [b.csv]": ":2: ",
		"sources: [a.csv]\n---\nschema: {}":  ":3: a second document",
		"sources:\n  - *.csv\n":              ":2: ",
	} {
		newFolder(t, text).refused(want)
	}
}

func TestDefaultsApplyUnlessASourceSaysOtherwise(t *testing.T) {
	s := newFolder(t, `
sources:
  - a.csv
  - {files: b.csv, decimal: ".", null: []}
defaults: {decimal: ",", null: null}
-- a.csv --
key;weight;note
ore;1,250;null
-- b.csv --
key;weight;note
bar;1,250;null
`).build().Snapshot
	ore, bar := item(t, s, "ore").Fields(), item(t, s, "bar").Fields()
	equal(t, "ore", [2]any{ore["weight"], ore["note"]}, [2]any{1.25, nil})
	equal(t, "bar", [2]any{bar["weight"], bar["note"]}, [2]any{int64(1250), "null"})
}

func FuzzProjectFile(f *testing.F) {
	samples, _ := filepath.Glob("testdata/*.yaml")
	for _, name := range samples {
		text, _ := os.ReadFile(name)
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), FileName)
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := decode(path, text)
		if _, listed := errors.AsType[source.Problems](err); err != nil && !listed {
			t.Fatalf("an error without places: %v", err)
		}
		for _, table := range p.tables() {
			if err == nil && len(table.patterns) == 0 {
				t.Fatal("a table without files was accepted")
			}
		}
	})
}

func TestFaultsOfDataNameTheKeyToChange(t *testing.T) {
	f := newFolder(t, "sources:\n  - files: a.csv\n    label: Titel\ntags: [t.csv]\n-- a.csv --\nkey,Title\nore,Ore\n-- t.csv --\nof,tag\nore,raw\n")
	f.refused("a.csv: `label:` at itemreg.yaml:3 names the field \"Titel\"", "t.csv:1: no field is called key, identifier, index, name or id: say with `item:`")
	if _, err := f.try(BuildOptions{}); strings.Contains(err.Error(), "less:") {
		t.Errorf("a tag table cannot do without a key: %v", err)
	}
}

func TestExamplesOfTheManualAreValid(t *testing.T) {
	var blocks []string
	for _, name := range []string{"project.md", "translating.md"} {
		page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", name))
		if err != nil {
			t.Fatal(err)
		}
		examples := strings.Split(string(page), "```yaml")[1:]
		if len(examples) == 0 {
			t.Fatalf("%s has no example", name)
		}
		blocks = append(blocks, examples...)
	}
	for _, block := range blocks {
		_, block, _ = strings.Cut(block, "\n") // the rest of the fence's line
		text, _, _ := strings.Cut(block, "```")
		if !strings.Contains(text, "sources:") {
			text += "sources: [items.csv]\n"
		}
		if _, err := Parse(FileName, []byte(text)); err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
	}
}
