package project

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/value"
)

const layeredShop = `
sources: [{files: items.csv, kind: goods}]
translations: [{files: de.csv, lang: de}]
schema:
  enums: {rarity: [common, rare]}
  records: {drop: {item: ref, count: uint8}}
  kinds:
    goods:
      fields: {id: uint16 id, price: uint16, sell: uint16, rarity: rarity, gives: ref, drops: list<drop> by(item)}
      rules: [sell <= price]
layers:
  a: {sources: [a.yaml]}
  b: {sources: [b.yaml]}
%s
-- items.csv --
key,template,parent,label,tags,id,price,sell,gives
blade,true,,,,,100,,
sword,,blade,Sword,,1,,10,
dice,,,Dice,gambling,2,5,,
cup,,,Cup,,3,7,,
-- de.csv --
key,text
sword,Schwert
-- a.yaml --
[]
-- b.yaml --
[]
%s`

// layered returns the shop with more layers, and more or other files.
func layered(t *testing.T, layers, files string) *folder {
	return newFolder(t, fmt.Sprintf(layeredShop, layers, files))
}

func (f *folder) with(layers ...string) *Result {
	f.Helper()
	result, err := f.try(BuildOptions{Layers: layers})
	f.must(err)
	return result
}

func (f *folder) refusedWith(layers string, want ...string) {
	f.Helper()
	_, err := f.try(BuildOptions{Layers: strings.Fields(layers), Strict: true})
	for _, part := range want {
		if err == nil || !strings.Contains(f.short(err.Error()), part) {
			f.Errorf("got\n\t%v\nwhich lacks\n\t%s", err, part)
		}
	}
}

func shows(t *testing.T, r *Result, name, want string) {
	t.Helper()
	it := item(t, r.Snapshot, name)
	equal(t, name, value.JSON(it.Labels())+value.JSON(it.Fields()), want)
}

func TestALayerChangesOnlyWhatItSays(t *testing.T) {
	f := layered(t, "", `-- a.yaml --
- {key: blade, price: 200}
- {key: SWORD, label: Sabre, $multiply: {price: 0.9}}
- {key: axe, parent: blade, gives: cup}`)
	plain := f.with().Snapshot.Digest()
	r := f.with("a")
	shows(t, r, "sword", `{"de":"Schwert","en":"Sabre"}{"id":1,"price":180,"sell":10}`)
	equal(t, "the change list", fmt.Sprint(r.Added, r.Changed, r.Removed), "[axe] [sword] []")
	origin, _ := Built(r.Snapshot, f.db)
	equal(t, "remembered", fmt.Sprint(origin.Layers()), "[a]")
	equal(t, "a second build commits", f.with("a").Committed, false)
	r = f.with()
	equal(t, "switched off", fmt.Sprint(r.Off, r.Snapshot.Digest()), fmt.Sprint([]string{"a"}, plain))
}

func TestModes(t *testing.T) {
	f := layered(t, "  patch: {mode: patch, sources: [p.csv]}\n  replace: {sources: [{files: r.csv, kind: goods, mode: replace}]}", `-- p.csv --
key,price
3,8
-- r.csv --
key,parent,price
sword,,50
cup,cup,9`)
	shows(t, f.with("patch"), "cup", `{"en":"Cup"}{"id":3,"price":8}`)
	r := f.with("replace")
	shows(t, r, "sword", `{}{"price":50}`)
	shows(t, r, "cup", `{"en":"Cup"}{"id":3,"price":9}`)
	f.write("p.csv", "key,price\nswrd,8\n")
	f.refusedWith("patch", `p.csv:2`, `there is no item "swrd"`, `"sword"`)
	f.write("p.csv", "key,price\ncup,8\n3,9\n")
	f.refusedWith("patch", `p.csv:3`, `has at p.csv:2 too`)
}

func TestLayersApplyAfterTheirNeeds(t *testing.T) {
	f := newFolder(t, "sources: [a.csv]\nlayers: {x: {needs: [z]}, y: {}, z: {}, w: {needs: x}}\n-- a.csv --\nkey\na")
	equal(t, "the order", fmt.Sprint(f.with("w", "y").On), "[y z x w]")
	f.refusedWith("xx", `no layer "xx"`, `"x"`)
	for layers, want := range map[string]string{
		"{x: {needs: y}, y: {needs: x}}": "in a circle, x → y → x",
		"{x: {needs: magik}, magic: {}}": `itemreg.yaml:2: the project has no layer "magik"`,
		"{x: {sorces: a.csv}}":           `"sources"`,
		"{x: {remove: 'price >'}}":       "itemreg.yaml:2: remove:",
		"{'a,b': {}}":                    "cannot be a layer's name",
		"[x]":                            "layers takes names",
		"{x: {sources: [{files: a.csv, mode: update}]}}": "merge, patch, replace",
	} {
		f.write(FileName, "sources: [a.csv]\nlayers: "+layers)
		f.refusedWith("", want)
	}
}

func TestALayersMistakesAreAtItsLines(t *testing.T) {
	for record, want := range map[string]string{
		"{key: sword,\n   price: cheap}":            "a.yaml:3",
		"{key: sword,\n   $multiply: {price: 900}}": "a.yaml:3",
		"{key: sword,\n   $add: {rarity: 1}}":       "a.yaml:3",
		"{key: blade,\n   $add: {price: -200}}":     "a.yaml:3",
		"{key: sword,\n   parent: nothing}":         "a.yaml:3",
		"{key: sword,\n   id: 3}":                   "the id 3",
		"{key: sword, price: 9}":                    "a.yaml:2",
	} {
		f := layered(t, "", "-- a.yaml --\n- {key: dice, price: 6}\n- "+record)
		good := f.with().Snapshot.Digest()
		f.refusedWith("a", want)
		equal(t, "the registry's digest", f.open().Snapshot().Digest(), good)
	}
}

func TestRemove(t *testing.T) {
	f := layered(t, `  cn: {remove: '"gambling" in tags || gives.price == 77'}`, "")
	plain := f.with().Snapshot.Digest()
	equal(t, "removed", fmt.Sprint(f.with("cn").Removed), "[dice]")

	f.write("a.yaml", "- {key: dice, price: 1}\n- {key: blade, tags: [gambling]}\n- {key: mug, parent: dice, $remove: {tags: gambling}}")
	r := f.with("cn", "a")
	equal(t, "the items", fmt.Sprint(r.Added, r.Removed, r.Snapshot.Templates()), "[mug] [sword] [dice]")
	shows(t, r, "mug", `{}{"price":1}`)

	f.write("a.yaml", "- {key: sword, gives: cup}\n- {key: cup, price: 7}")
	f.with("cn", "a")
	f.write("a.yaml", "- {key: sword, gives: cup}\n- {key: cup, price: 77}")
	equal(t, "removed through a reference", fmt.Sprint(f.with("cn", "a").Removed), "[sword]")

	for _, reference := range []string{"dice", "2"} {
		f.write("a.yaml", "- key: cup\n  gives: "+reference)
		f.refusedWith("cn a", "a.yaml:2", `it needs "dice", which the layer cn (itemreg.yaml:13) removes`)
	}
	equal(t, "the digest with none", f.with().Snapshot.Digest(), plain)

	f = layered(t, `  cn: {remove: '"gambling" in tags or "gambling" in gives.tags'}
targets: {calm: {where: '"gambling" not in tags and not ("gambling" in gives.tags)'}}`, "-- a.yaml --\n- {key: cup, gives: dice}\n- {key: sword, gives: sword}")
	calm, _, err := MakeTarget(f.with("a").Snapshot, f.db, "calm")
	f.must(err)
	equal(t, "a target's items by the tags of others", calm.Snapshot().Len(), 1)
	equal(t, "removed by the tags of another", fmt.Sprint(f.with("cn", "a").Removed), "[cup dice]")

	layered(t, `  cn: {remove: 'prise > 3'}`, "").refusedWith("cn", "itemreg.yaml:13", `"price"`)
}

func TestConflicts(t *testing.T) {
	for _, c := range []struct{ a, b, both, want string }{
		{"price: 11", "price: 12", "sell: 1", `b.yaml:1: sword: price: the layer b sets this to 12, and the layer a sets it to 11 at a.yaml:1`},
		{"price: 11", "price: 12", "price: 13", ""},
		{"price: 11", "price: 12", "$add: {price: 1}", "price"},
		{"price: 11", "price: 11.0", "", ""},
		{"rarity: RARE, gives: 3", "rarity: rare, gives: Cup", "", ""},
		{"price: 11", "sell: 2", "", ""},
		{"$multiply: {price: 2}", "$multiply: {price: 3}", "", ""},
		{"label: A", "label: B", "", "labels.en"},
		{"drops: [{item: cup, count: 1}]", "drops: [{item: dice, count: 2}]", "", ""},
		{"drops: [{item: cup, count: 1}]", "drops: [{item: dice}, {item: 3, count: 2}]", "", "drops[1].count"},
	} {
		record := func(fields string) string { return "- {key: sword, " + fields + "}\n" }
		f := layered(t, "  both: {needs: [a, b], sources: [both.yaml]}", "-- a.yaml --\n"+record(c.a)+"-- b.yaml --\n"+record(c.b)+"-- both.yaml --\n"+record(c.both))
		warnings := f.with("both").Warnings
		if len(warnings) != min(1, len(c.want)) || c.want != "" && !strings.Contains(f.short(warnings[0].Error()), c.want) {
			t.Errorf("%v: got %v", c, warnings)
		}
		if _, err := f.try(BuildOptions{Layers: []string{"both"}, Strict: true}); (err != nil) != (c.want != "") {
			t.Errorf("%v: a strict build gave %v", c, err)
		}
	}
	f := layered(t, "  over: {needs: a, sources: [b.yaml]}\n  whole: {mode: replace, sources: [{files: c.yaml, kind: goods}]}",
		"-- a.yaml --\n- {key: cup, price: 1}\n-- b.yaml --\n- {key: cup, price: 2}\n-- c.yaml --\n- {key: cup, sell: 2}")
	equal(t, "conflicts with a layer that is needed", len(f.with("over").Warnings), 0)
	f.refusedWith("a whole", "the layer whole replaces the item without this value")
}

func TestALayersSchemaAndTranslations(t *testing.T) {
	const magic = `  magic:
    sources: [{files: spells.csv, kind: spell}, more.csv]
    translations: [{files: magic-de.csv, lang: de}]
    schema: magic.yaml
  rival: {schema: {kinds: {goods: {fields: {mana: string}}}}}`
	f := layered(t, magic, `-- magic.yaml --
enums: {rarity: [arcane]}
kinds:
  goods: {fields: {mana: uint8}}
  spell: {fields: {needs: list<ref(goods)>}}
-- spells.csv --
key,needs
fire,sword|cup
-- more.csv --
key,rarity,mana
cup,arcane,4
-- magic-de.csv --
key,text
fire,Feuer
sword,Zauberschwert`)
	r := f.with("magic")
	shows(t, r, "fire", `{"de":"Feuer"}{"needs":["sword","cup"]}`)
	shows(t, r, "cup", `{"en":"Cup"}{"id":3,"mana":4,"price":7,"rarity":"arcane"}`)
	equal(t, "the label", item(t, r.Snapshot, "sword").Label("de"), "Zauberschwert")
	f.refusedWith("magic rival", "itemreg.yaml:17: mana is declared already")

	f.write("magic.yaml", "kinds:\n  spell: {fields: {needs: lst<ref>}}")
	equal(t, "the kinds with the layer off", len(f.with().Snapshot.Schema().Kinds()), 1)
	f.refusedWith("magic", `magic.yaml:2: unknown type "lst"`)
	f.must(os.Remove(f.path("magic.yaml")))
	f.with()
	f.refusedWith("magic", "itemreg.yaml:16", "magic.yaml")
}

func TestOldNamesAndLayers(t *testing.T) {
	f := layered(t, `  cn: {remove: '"gambling" in tags'}`, `-- a.yaml --
- {key: goblet, price: 8}
- {key: wand, kind: goods}
-- migrations/0001_names.yaml --
steps: [{rename: goblet, to: cup}, {rename: stick, to: wand}, {rename: die, to: dice}]`)
	answers := func(r *Result) string {
		return fmt.Sprint(slices.DeleteFunc([]string{"goblet", "stick", "die"}, func(name string) bool { _, ok := r.Snapshot.Lookup(name); return !ok }))
	}
	shows(t, f.with("a"), "cup", `{"en":"Cup"}{"id":3,"price":8}`)
	equal(t, "with a", answers(f.with("a")), "[goblet stick die]")
	equal(t, "with cn", answers(f.with("cn")), "[goblet]")
	equal(t, "with none", answers(f.with()), "[goblet die]")
	f.write("a.yaml", "- {key: goblet, price: 8}")
	f.refusedWith("", `"wand", which "stick" leads to`)
}

func TestSkippedChangesAreCountedInEveryBuild(t *testing.T) {
	f := newFolder(t, `sources: [{files: a.yaml, on_unfit: skip}]
-- a.yaml --
- {key: a, weight: 7 g, price: 2, $multiply: {weight: 2, price: 2}}
- {key: b, parent: a, $add: {weight: 1}}`)
	for range 2 {
		r := f.with()
		shows(t, r, "b", `{}{"price":4,"weight":"7 g"}`)
		equal(t, "the warning", f.short(r.Warnings.Error()),
			`itemreg.yaml:1: skipped 2 relative changes that do not fit their values, such as that to weight of "a" at a.yaml:1: multiply is for a number, and the value is the text "7 g"`)
	}
}

func TestSwitchingLayersIsOneReload(t *testing.T) {
	f := layered(t, "", "-- a.yaml --\n- {key: cup, price: 8}\n-- b.yaml --\n- {key: dice, price: 8}")
	f.with("a")
	server := f.open()
	before := server.Snapshot()
	f.with("b")
	err := server.Reload()
	f.must(err)
	var changed []string
	for _, c := range server.Snapshot().Changes(before) {
		equal(t, "the operation", c.Op, itemreg.Changed)
		changed = append(changed, c.New.Name())
	}
	slices.Sort(changed)
	equal(t, "the reload", fmt.Sprint(server.Snapshot().Revision()-before.Revision(), changed), "1 [cup dice]")
}

func TestATargetMayNameWhatALayerDeclares(t *testing.T) {
	f := layered(t, `  magic:
    sources: [{files: spells.csv, kind: spell}]
    schema: {enums: {rarity: [arcane]}, kinds: {goods: {fields: {mana: uint8}}, spell: {fields: {power: uint8}}}}
targets:
  client: {kinds: [goods, spell], fields: {goods: [price, mana], spell: [power]}, where: 'rarity != "arcane" and (mana ?? 0) < 9'}
  typo: {fields: [manna]}`, "-- spells.csv --\nkey,power\nfire,3")
	for layers, want := range map[string]int{"": 3, "magic": 4} {
		s := f.with(strings.Fields(layers)...).Snapshot
		made, _, err := MakeTarget(s, f.db, "client")
		f.must(err)
		equal(t, "the items", made.Snapshot().Len(), want)
		if _, _, err := MakeTarget(s, f.db, "typo"); err == nil || !strings.Contains(err.Error(), `"mana"`) {
			t.Errorf("a misspelt field gave %v", err)
		}
	}
}

func TestFiltersThatWouldMatchNothing(t *testing.T) {
	// A message that starts with "!" is an error, and any other a warning.
	for filter, want := range map[string]string{
		`name == "die"`:              `!the item's name is "dice"`,
		`name in ["cup", "Dice"]`:    `!the item's name is "dice"`,
		`"Gambling" in tags`:         `!the tag is spelt "gambling"`,
		`kind == "god"`:              `!no kind "god"`,
		`rarity == "rar"`:            `!"rar" is not a value`,
		`"gamblng" in gives.tags`:    `no item has the tag "gamblng"`,
		`tags contains "gamblng"`:    `no item has the tag "gamblng"`,
		`name == "dic"`:              `no item is named "dic"`,
		`name == "dice"`:             "",
		`"sale" in tags`:             "",
		`name contains "ic"`:         "",
		`kind == "goods" && id == 2`: "",
	} {
		f := layered(t, fmt.Sprintf("  cn: {remove: '%s', needs: a}\ntargets: {client: {where: 'not (%[1]s)'}}", filter),
			"-- a.yaml --\n- {key: cup, $append: {tags: sale}}\n-- migrations/0001_dice.yaml --\nsteps: [{rename: die, to: dice}]")
		judge := func(what string, warnings source.Problems, err error) {
			got := warnings.Error()
			if err != nil {
				got = "!" + err.Error()
			}
			if part, refused := strings.CutPrefix(want, "!"); refused != (err != nil) || !strings.Contains(got, part) || want == "" && got != "" {
				t.Errorf("%s: %s: got %s, want %s", what, filter, got, want)
			}
		}
		_, warnings, err := MakeTarget(f.with("a").Snapshot, f.db, "client")
		judge("where", warnings, err)
		result, err := f.try(BuildOptions{Layers: []string{"cn"}})
		judge("remove", cmp.Or(result, new(Result)).Warnings, err)
	}
}

func TestReplacingWithOnlyAChangeIsPointedOut(t *testing.T) {
	f := layered(t, "  sale: {mode: replace, sources: [{files: sale.csv, kind: goods}]}", "-- sale.csv --\nkey,price:multiply\ncup,0.5")
	c, _, err := Build(f.dir, f.db, ReadOptions{}, BuildOptions{Layers: []string{"sale"}})
	f.must(err)
	if got := f.short(c.Warnings.Error()); !strings.Contains(got, "sale.csv:2: cell B2: cup") || !strings.Contains(got, "`mode: patch`") {
		t.Errorf("the warnings are %s", got)
	}
}

func TestADecimalCommaInAFactorMustBeDeclared(t *testing.T) {
	f := newFolder(t, "sources: [a.tsv]\n-- a.tsv --\nkey\tprice\tprice:multiply\nsword\t1.200\t0,5")
	f.refused("`decimal:`")
	f.write(FileName, `sources: [{files: a.tsv, decimal: ","}]`)
	shows(t, f.with(), "sword", `{}{"price":600}`)
}
