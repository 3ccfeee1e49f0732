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
			if !testenv.Full() && input == "rathena" {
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
	const abstracts = "-- items.json --\n" + `[{"id": "axe", "parent": "tool"}, {"abstract": "tool", "price": 3}]`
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
		"rows of types and captions": {`
-- items.csv --
id,name,price
number,string,number
编号,名称,价格
1,club,4
2,pike,7`, "club", `"price":4`, "header_rows: 3"},
		"types above the names": {`
-- items.csv --
int,string,int
id,name,price
1,club,4
2,pike,7`, "club", `"price":4`, "header_start: 2"},
		"a key with a number sign": {"-- items.tsv --\n#Name\tType\tMight\nOak Club\tMace\t4\n#Name\tType\tMight\nPike\tLance\t7\nLong Pike\tLance\t7",
			"Long Pike", `"fields":{"Might":7,"Type":"Lance"}`, `key: "#Name"`},
		"a comment beside a key": {`
-- items.csv --
key,#name
a,x
b,y`, "a", `"kind":"item"`, "key: key"},
		"a composite key": {`
-- upgrades.csv --
item,level,cost
axe,1,10
axe,2,20
bow,1,10`, "upgrade/axe/2", `"fields":{"cost":20,"item":"axe","level":2}`, "key: [item, level]"},
		"no key": {`
-- gear.csv --
key,price
axe,1
-- shop.csv --
name,price
Club,1
Pike,2
Club,3`, "axe", `"price":1`, "keyless: true"},
		"rows that go on": {`
-- loot.csv --
key,level,item,count
rat,1,tail,1
,,fur,2
wolf,3,fur,4`, "rat", `"entries":[{"count":1,"item":"tail"},{"count":2,"item":"fur"}],"level":1`, "continues: [entries]"},
		"rows that go on with paths": {`
-- loot.csv --
key,drops.item,drops.count
rat,tail,1
rat,fur,2`, "rat", `"drops":[{"count":1,"item":"tail"},{"count":2,"item":"fur"}]`, "continues: [drops]"},
		"numbered columns": {`
-- quests.csv --
key,Reward1ID,Reward1Num,Reward2ID,Reward2Num,slot1,slot2,mode1,mode2
a,x,1,y,2,,5,1,on
b,z,3,,,6,,2,off`, "a", `{"Rewards":[{"ID":"x","Num":1},{"ID":"y","Num":2}],"mode1":1,"mode2":"on","slot2":5}`, `"Reward{n}ID": "Rewards[{n}].ID"`},
		"times": {`
-- sales.csv --
key,from,to,at,lasts,range,version
a,31/01/2024,02/03/2024,2024-01-31 10:00,90s,5m,1.2.10
b,01/02/2024,03/04/2024,2024-02-01,2d,7m,1.3.11`, "a",
			`{"at":"2024-01-31T10:00:00Z","from":"2024-01-31","lasts":"1m30s","range":"5m","to":"2024-03-02","version":"1.2.10"}`, "date_order: dmy"},
		"dates in an unknown order": {`
-- sales.csv --
key,from
a,01/02/2024`, "a", `"from":"01/02/2024"`, "give `date_order:` dmy or mdy"},
		"decimal commas": {`
-- items.csv --
key,weight
a,"6,25"
b,1`, "a", `"weight":6.25`, `decimal: ","`},
		"a word for no item": {`
-- items.csv --
key,upgrade
a,b
b,c
c,zzz
d,zzz`, "c", `"kind":"item"}`, "upgrade: ref(item)"},
		"such a word that is also a value": {`
-- items.csv --
key,upgrade,effect
a,b,none
b,c,burn
c,none,none`, "c", `"effect":"none"`, "missing: [none]"},
		"an item that is yet to come": {`
-- items.json --
[{"key": "a", "next": "b"}, {"key": "b", "next": "c"}, {"key": "c", "next": "a"}, {"key": "d", "next": "relic"}, {"key": "e", "next": "relic"}]`,
			"d", `"next":"relic"`, "missing: [relic]"},
		"a number for no item": {`
-- items.csv --
key,shop_id,price
a,1,0
b,0,2
-- shops.csv --
id,key
1,inn`, "b", `"shop_id":0`, "shop_id: int32"},
		"names of things that are elsewhere": {`
-- items.csv --
key,like
a,b
b,c
c,a
d,chair
-- others.json --
[{"key": "e", "like": "bed"}, {"key": "f", "like": "door"}, {"key": "g", "like": "wall"}, {"key": "h", "like": "tree"}, {"key": "i", "like": "rock"}]`,
			"d", `"like":"chair"`, `Left "like" as text`},
		"two fields for the key": {`
-- items.json --
[{"id": "axe", "like": "tool"}, {"code": "tool", "like": "axe"}]`, "tool", `"fields":{"like":"axe"}`, "key: {first_of: [id, code]}\n    kind"},
		"abstract records":              {abstracts, "axe", `"fields":{"price":3}`, "key: {first_of: [id, abstract]}\n    template_field: {has: abstract}"},
		"abstract records are no items": {abstracts, "tool", "no such item", "price: int32"},
		"a file of abstract records":    {"-- items.csv --\nabstract,price\ntool,1\nfood,2", "tool", "no such item", "template_field: {has: abstract}"},
		"a group of one":                {"-- a.toml --\n[weapon.club]\np=1\n[weapon.axe]\np=1\n[armor.cap]\np=2", "cap", `"kind":"armor","fields":{"p":2}`, "at: weapon"},
		"groups of one":                 {"-- a.toml --\n[weapon.club]\n[armor.cap]", "cap", `"kind":"armor"`, "at: weapon"},
		"a group of one beside a list":  {"-- a.json --\n" + `{"weapon": [{"id": "club"}], "armor": {"cap": {"p": 2}}}`, "cap", `"p":2`, "at: weapon"},
		"records with one field":        {"-- a.yaml --\naxe: {cost: {ore: 1}}\nbow: {cost: {ore: 2}}", "bow", `"cost":{"ore":2}`, `at: "."`},
		"a section beside groups":       {"-- a.toml --\n[game]\ncap=1\n[weapon.club]\n[armor.cap]", "club", `"kind":"weapon"`, `# Left out "game" of a.toml`},
		"a section beside a list":       {"-- a.json --\n" + `{"weapon": [{"id": "club"}], "armor": {"cap": 2}}`, "club", `"name":"club"`, `# Left out "armor" of a.json`},
		"a section beside elements":     {"-- a.xml --\n" + `<db><w id="club"/><w id="axe"/><armor p="2"/></db>`, "club", `"name":"club"`, `# Left out "armor" of a.xml`},
		"settings":                      {"-- a.csv --\nmax_level,60\nstart_gold,100", "a", `"fields":{"max_level":60,"start_gold":100}`, "single: true"},
		"one setting":                   {"-- a.csv --\nspeed,1.5", "a", `"fields":{"speed":1.5}`, "# Took a.csv for settings"},
		"settings of all types": {"-- settings.csv --\nstart,axe\ntick,90s\ncap,60\npvp,true\n-- items.csv --\nkey\naxe", "settings",
			`"fields":{"cap":60,"pvp":true,"start":"axe","tick":"1m30s"}`, "transpose: true"},
		"settings with a name":    {"-- a.csv --\ncap,60\nname,Realm", "a", `"fields":{"cap":60,"name":"Realm"}`, "transpose: true"},
		"settings under headings": {"-- settings.csv --\nsetting,value\ncap,60\ngold,5", "cap", `"value":60`, "key: setting"},
		"a value for a heading":   {"-- a.csv --\ncap,60,top\ngold,5,start", "gold", `"60":5`, `# Took "60" in a.csv for a heading`},
		"Unreal": {`
-- items.csv --
Name,DisplayName,Cost,GameplayTags
Sword,"NSLOCTEXT(""DT"", ""k"", ""Iron Sword"")","(Gold=5,Gems=1)","(GameplayTags=((TagName=""Item.Weapon"")))"`,
			"Sword", `"tags":["Item.Weapon"],"labels":{"en":"Iron Sword"},"fields":{"Cost":{"Gems":1,"Gold":5}}`, "dialect: unreal"},
		"Unreal in JSON": {`
-- items.json --
[{"Name": "Sword", "DisplayName": "NSLOCTEXT(\"DT\", \"k\", \"Iron Sword\")", "Cost": "(Gold=5,Gems=1)"}]`,
			"Sword", `"labels":{"en":"Iron Sword"},"fields":{"Cost":{"Gems":1,"Gold":5}}`, "dialect: unreal"},
		"a list with gaps": {`
-- Items.json --
[null, {"id": 1, "name": "Tonic"}, {"id": 2, "name": ""}]`, "1", `"labels":{"en":"Tonic"}`, "key: id"},
		"a database": {`
-- data.cdb --
{"sheets": [{"name": "gear", "columns": [], "lines": [{"id": "Club", "price": 4}, {"id": "Pike", "price": 7}]},
 {"name": "gear@parts", "columns": [], "lines": []},
 {"name": "drops", "columns": [], "lines": [{"gear": "Club"}, {"gear": "Pike"}]}], "customTypes": [{"name": "T"}]}`,
			"Pike", `"kind":"gear","fields":{"price":7}`, "at: sheets.drops.lines"},
		"TOML": {`
-- gear.toml --
[weapon.club]
added = 2024-01-31
[weapon.pike]
[armor.cap]
[armor.boots]
-- Cargo.toml --
[[bin]]
name = "club"`, "club", `"kind":"weapon"`, "added: date"},
		"XML": {`
-- items.xml --
<items><item id="1" name="club"><part n="2"/><part n="3"/></item><item id="2" name="pike"><part n="1"/></item></items>
-- layout.xml --
<window width="3"/>`, "pike", `"fields":{"id":2,"part":[{"n":1}]}`, "at: item"},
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

func TestProposalsForTheSuitesBuild(t *testing.T) {
	testenv.Slow(t, "it works through whole public tables")
	luban, _ := filepath.Glob(testenv.Data(t, "suites") + "/luban/*.xlsx")
	tableau, _ := filepath.Glob(testenv.Data(t, "suites") + "/tableau/*.csv")
	items := map[string]int{"TypedUnion": 7, "Transpose": 3, "VerticalListInVerticalMap": 2, "WellKnownTypeDatetime": 1, "WellKnownTypeDuration": 1}
	if len(luban)+len(tableau) != 20 {
		t.Fatalf("found %d and %d inputs", len(luban), len(tableau))
	}
	for _, file := range append(luban, tableau...) {
		text, s, problems := try(t, testenv.Data(t), file)
		want, known := items[strings.TrimSuffix(filepath.Base(file), ".csv")]
		if problems != nil {
			t.Errorf("%v\n%s", problems, text)
		} else if known && s.Len() != want {
			t.Errorf("%d items, want %d\n%s", s.Len(), want, text)
		}
	}
}

func TestProposalsForAModdedCatalogueBuild(t *testing.T) {
	for _, folder := range []string{"cdda/items", "cdda/mods/Magiclysm", "cdda/mods/Generic_Guns"} {
		text, s, problems := try(t, testenv.Data(t), testenv.Data(t, folder))
		if len(problems) > 0 {
			t.Fatalf("%s: %.1000v", folder, problems)
		}
		if folder != "cdda/items" {
			if !strings.Contains(text, "if this is a mod, make it a layer") {
				t.Errorf("nothing says that %s is a mod", folder)
			}
		} else if it, ok := s.Lookup("reloaded_9mm"); !ok || it.Fields()["price"] != int64(105) || s.Len()+len(s.Templates()) != 6014 {
			t.Errorf("there are %d items and %d templates, and reloaded_9mm is %v", s.Len(), len(s.Templates()), it)
		}
	}
}

func TestChangesAreNoFields(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"items.csv":      "key,parent,price,price:multiply,perks:append\naxe,,100,,\nbow,,60,,\nold_axe,axe|bow,,0.5,rusty\n",
		"night sale.csv": "key,price:multiply\nbow,90%\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, _, problems := try(t, dir, dir)
	if len(problems) > 0 || strings.Contains(text, "multiply") {
		t.Fatalf("%v\n%s", problems, text)
	}
	p, err := project.Parse(filepath.Join(dir, project.FileName), []byte(text))
	if err == nil {
		p, err = p.With("night_sale")
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	s, err := p.Read(project.ReadOptions{}).Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int64{"axe": 100, "bow": 54, "old_axe": 50} {
		if it, ok := s.Lookup(name); !ok || it.Fields()["price"] != want {
			t.Errorf("%s does not cost %d under\n%s", name, want, text)
		}
	}
}

func TestProposalsHideNoFault(t *testing.T) {
	for text, want := range map[string]string{
		"key,price\na,1\nb,2\na,3":                              "duplicate key",
		"key,price,weight\na,1,2\n,2,3\nb,3,4":                  "is blank",
		"key,next\nore,bar\nbar,axe\naxe,ore\nbow,oer\ncap,oer": `no item is named "oer"`,
		"key,price\na,\"1,250\"":                                "decimal",
		"key,price\na,#REF!\nb,1":                               "#REF!",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "items.csv"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if proposal, _, problems := try(t, dir, dir); !strings.Contains(problems.Error(), want) {
			t.Errorf("%q: problems are %v, want %s\n%s", text, problems, want, proposal)
		}
	}
}

// Whatever a file holds, what is proposed for it is a project file.
func FuzzProposals(f *testing.F) {
	formats := []string{"a.csv", "a.json", "a.yaml", "a.toml", "a.xml"}
	f.Add(uint8(0), "id,name,Reward1ID,Reward2ID,day\nint,string,int,int,string\n1,a: b,2,1,31/01/2026\n2,c,1,,\n")
	f.Add(uint8(1), `[{"id": "a", "copy-from": "b", "proportional": {"n": 2}}, {"abstract": "b", "n": 1, "m": {"$x": [1]}}]`)
	f.Add(uint8(2), "a: {lore: {en: Old, de: Alt}, next: b}\nb: {next: a}\n")
	f.Add(uint8(3), "[weapon.club]\nprice = 4\n[armor.cap]\nprice = 1\n")
	f.Add(uint8(4), `<items><item key="club" price="4"><tags><tag>blunt</tag></tags></item></items>`)
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		dir := t.TempDir()
		path, file := filepath.Join(dir, project.FileName), filepath.Join(dir, formats[int(format)%len(formats)])
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if proposal, err := Project(path, []string{file}, source.Options{}); err == nil {
			if _, err := project.Parse(path, []byte(proposal.Text)); err != nil {
				t.Errorf("%v\n%s", err, proposal.Text)
			}
		}
	})
}
