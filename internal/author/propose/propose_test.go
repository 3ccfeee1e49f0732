package propose

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// try proposes a project in dir, and builds it after any replacements in its text.
func try(t *testing.T, dir, input string, replacements ...string) (string, *itemreg.Snapshot, source.Problems) {
	t.Helper()
	path := filepath.Join(dir, project.FileName)
	proposal, err := Project(path, []string{input}, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := project.Parse(path, []byte(strings.NewReplacer(replacements...).Replace(proposal.Text)))
	if err != nil {
		t.Fatalf("%v\n%s", err, proposal.Text)
	}
	s, err := p.Read(project.ReadOptions{}).Snapshot()
	list, isList := errors.AsType[source.Problems](err)
	if err != nil && !isList {
		t.Fatal(err)
	}
	return proposal.Text, s, list
}

func TestProposalsForPublicTables(t *testing.T) {
	type counts struct{ items, references, labels, tags, problems int }
	for input, want := range map[string]counts{
		"rathena":                     {items: 21334 + 2998, references: 9610, labels: 21334},
		"pokeapi":                     {items: 2222 + 54, references: 2222, labels: 20113, tags: 615},
		"minecraft":                   {items: 1100, references: 104, labels: 1100},
		"minecraft/items-1.13.2.json": {problems: 17},
		"5e-srd":                      {items: 649, references: 66 + 237 + 116 + 75 + 123 + 362 + 944, labels: 649},
		"spreadsheets/unreal":         {items: 161, references: 2 + 66 + 11, labels: 84},
		"spreadsheets/luban":          {items: 16 + 36 + 9 + 2, labels: 16 + 9 + 2, tags: 8 + 2 + 5}, // rows marked test or otherwise
		"spreadsheets/tabtoy":         {items: 5, labels: 5},
	} {
		t.Run(input, func(t *testing.T) {
			if testing.Short() && input == "rathena" {
				t.Skip("the largest table")
			}
			t.Parallel()
			_, s, problems := try(t, testenv.Data(t), testenv.Data(t, input), "# on_duplicate", "on_duplicate")
			got := counts{problems: len(problems)}
			if s != nil {
				for it := range s.All() {
					got.items, got.references = got.items+1, got.references+len(it.References())
					got.labels, got.tags = got.labels+len(it.Labels()), got.tags+len(it.Tags())
				}
			}
			if got != want {
				t.Errorf("got %+v, want %+v\n%.1000v", got, want, problems)
			}
		})
	}
}

func TestProposalsForOtherLayouts(t *testing.T) {
	for name, c := range map[string]struct{ files, item, want, text string }{
		"a file for each item": {`
-- items/axe.json --
{"key": "axe", "cost": {"ore": 2, "wood": 1}}
-- items/ore.json --
{"key": "ore", "weight": 1}
-- items/wood.json --
{"key": "wood", "weight": 0.5}
-- settings.json --
{"name": "game"}
-- package.json --
{}`, "axe", `"kind":"item"`, "cost: map<ref(item), int32>"},
		"translations of every shape": {`
-- items.csv --
key,name_en,name_ja,price
axe,Axe,斧,1
bow,Bow,弓,-
-- names.csv --
key,fr,pt_BR
axe,Hache,Machado
-- lang/de.json --
{"axe": "Axt", "bow": "Bogen"}
-- lang/it.csv --
key,text
axe,Ascia
-- item_tags.csv --
item,tag
axe,sharp
axe,heavy`, "axe", `"tags":["sharp","heavy"],"labels":{"de":"Axt","en":"Axe","fr":"Hache","it":"Ascia","ja":"斧","pt-BR":"Machado"},"fields":{"price":1}`, `null: "-"`},
		"kinds, parents and templates": {`
-- all.yaml --
- {name: base, template: true, fields: {weight: 1.5}}
- {name: axe, kind: weapon, parent: base, fields: {hit: [{low: 1}]}}
- {name: gem, fields: {price: 3}}`, "axe", `"weight":1.5`, "- low: int32"},
		"kinds from parents in another file": {`
-- bases.yaml --
- {name: base, kind: weapon, template: true, fields: {hands: 1}}
-- gear.csv --
key,parent,price
axe,base,1`, "axe", `"kind":"weapon"`, "hands: int32"},
		"awkward names": {`
-- a b's [1].json --
[{"id": 1, "$x": 1, "a: b": "#", "null": 18446744073709551615, "true": [[1], 2], "é.x": {}},
 {"id": 2, "$x": -9007199254740993}]`, "2", `"$x":-9007199254740993`, "$$x: int64"},
		"a field that no schema can declare": {`
-- items.json --
[{"key": "ore", "": 1}]`, "ore", `"":1`, "# Left out the schema"},
		"a map of records": {`
-- items.yaml --
axe: {price: 1, next: bow}
bow: {price: 2, next: axe}`, "bow", `"price":2`, "next: ref(item)"},
		"an export": {`
-- all.json --
[{"itemreg": 1, "algorithm": "crc32", "schema": {"fields": {"price": "uint8 = 3"}}}, {"name": "ore"}]`, "ore", `"price":3`, "all.json"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, f := range txtar.Parse([]byte(c.files)).Files {
				path := filepath.Join(dir, f.Name)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, f.Data, 0o666)); err != nil {
					t.Fatal(err)
				}
			}
			text, s, problems := try(t, dir, dir)
			if problems != nil {
				t.Fatalf("%v\n%s", problems, text)
			}
			got := "no such item"
			if it, ok := s.Lookup(c.item); ok {
				b, _ := it.MarshalJSON()
				got = string(b)
			}
			if !strings.Contains(got, c.want) || !strings.Contains(text, c.text) {
				t.Errorf("want %s in %s\nand %s in\n%s", c.want, got, c.text, text)
			}
		})
	}
}
