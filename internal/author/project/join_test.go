package project

import (
	"fmt"
	"testing"
)

const armoury = `
-- items.csv --
key,id,label
axe,1,Axe
bow,2,
`

func TestEveryShapeOfTranslationTable(t *testing.T) {
	for name, project := range map[string]string{
		"a column for each language": "[t.csv]\n-- t.csv --\nkey,en,DE,pt_BR\nAXE,Axe,Axt,007\nbow,,,\n",
		"label columns":              "[t.csv]\n-- t.csv --\nkey,label.de,label.pt-BR\naxe,Axt,007\n",
		"named columns":              "[{files: t.csv, languages: {German: de, Brazil: pt-BR}}]\n-- t.csv --\nkey,German,Brazil,note\naxe,Axt,007,x\n",
		"ignored columns":            "[{files: t.csv, ignore: note}]\n-- t.csv --\nkey,de,pt-BR,note\naxe,Axt,007,x\n",
		"a row for each, by id":      "[{files: t.csv, item: of, language: in, text: label}]\n-- t.csv --\nof,in,label\n1,de,Axt\n1,pt-BR,007\n",
		"a file for each":            "[{files: lang/*.csv, lang: $file}]\n-- lang/de.csv --\nkey,text\naxe,Axt\n-- lang/pt-BR.csv --\nkey,text\naxe,007\n",
		"flat documents":             "[{files: lang/*.json, lang: $file}]\n-- lang/de.json --\n{\"axe\": \"Axt\"}\n-- lang/pt-BR.json --\n{\"axe\": \"007\"}\n",
		"a document of maps":         "[t.yaml]\n-- t.yaml --\naxe: {de: Axt, pt-BR: '007'}\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newFolder(t, "sources: [items.csv]\nschema: {fields: {id: uint8 id}}\ntranslations: "+project+armoury).build().Snapshot
			equal(t, "labels", fmt.Sprint(item(t, s, "axe").Labels(), len(item(t, s, "bow").Labels())), "map[de:Axt en:Axe pt-BR:007] 0")
		})
	}
}

func TestFaultsOfJoinsNameTheirCells(t *testing.T) {
	newFolder(t, `
sources: [items.csv]
translations:
  - wide.csv
  - files: long.csv
    item: item
    text: text
    language: {column: lang, files: languages.csv, from: id, to: tag}
tags:
  - {files: tags.csv, tag: flags}
-- wide.csv --
key,en,note
axe,Hatchet,
bov,Bow,
-- long.csv --
item,lang,text
axe,1,Axt
axe,1,Beil
axe,9,Hache
axe,2,Ascia
-- languages.csv --
id,tag
1,de
2,Italian!
-- tags.csv --
key,flag
axe,sharp`+armoury).refused(
		`wide.csv: the column "note" is not a language`, `wide.csv:2: cell B2: axe: the label in en is "Hatchet" here and "Axe" at items.csv:2`,
		`wide.csv:3: no item is named "bov"`, `long.csv:3: cell C3: axe: the label in de is "Beil" here and "Axt" at long.csv:2`,
		`long.csv:4: cell B4: languages.csv has no tag for the id "9"`, `long.csv:5: cell B5: "Italian!" is not a language`, `tags.csv: there is no column "flags"`)
}

func TestTagTables(t *testing.T) {
	f := newFolder(t, "sources: [items.csv]\ntags: [{files: t.csv, on_unknown: skip}]\n-- t.csv --\nkey,tag\naxe,sharp|heavy\naxe,sharp\ngone,old"+armoury)
	p, err := Load(f.dir)
	f.must(err)
	c := p.Read(ReadOptions{})
	equal(t, "tags", fmt.Sprint(item(t, snapshot(t, c), "axe").Tags()), "[sharp heavy]")
	equal(t, "warning", f.short(c.Warnings.Error()), `t.csv:4: cell A4: skipped the row: no item is named "gone"`)
	at, joined := c.PlaceOfTag(c.Find("AXE"), "heavy")
	equal(t, "place", fmt.Sprintf("%s %t", at.Cell, joined), "B2 true")
}

const linked = `
sources:
  - items.yaml
  - {files: sets.csv, kind: set, prefix: set/, ref_by: no}
  - {files: slots.csv, kind: slot, prefix: slot/}
schema:
  missing: [slot/tail]
  kinds:
    set: {fields: {no: uint8}}
    slot: {}
    gear:
      fields: {id: uint8 id, set: ref(set), slots: "map<ref(slot), bool>", either: "list<ref(set, slot)>", any: ref}
-- sets.csv --
key,no
head,1
knight,2
-- slots.csv --
key
head
hand
`

func TestReferencesGoByATablesOwnKeysAndNumbers(t *testing.T) {
	s := newFolder(t, linked+`-- items.yaml --
- {name: base, template: true, fields: {set: 2}}
- {name: head, kind: gear, parent: base, fields: {id: 2, slots: {head: true, tail: false}, either: [hand, knight, slot/head, 1], any: head}}
`).build().Snapshot
	equal(t, "fields", fmt.Sprint(item(t, s, "head").Fields()),
		"map[any:head either:[slot/hand set/knight slot/head set/head] id:2 set:set/knight slots:map[slot/head:true slot/tail:false]]")

	newFolder(t, linked+`-- items.yaml --
- {name: a, kind: gear, fields: {id: 7, set: 7}}
- {name: b, kind: gear, fields: {either: [head]}}
- {name: c, kind: gear, fields: {slots: {hnad: true}}}
- {name: d, kind: gear, fields: {slots: {hand: true, slot/hand: false}}}
`).refused(`:1: a: set: no item of kind set has the no "7"`, `:2: b: either[0]: "head" can mean "set/head" or "slot/head"`,
		`:3: c: slots.hnad: no item of kind slot is named "hnad"`, `:4: d: slots: the keys "hand" and "slot/hand" are one item`)

	f := newFolder(t, linked+"-- items.yaml --\n[]\n")
	f.write("sets.csv", "key,no\nhead,1\nknight,1\n")
	f.refused(`sets.csv:3: cell B3: set/knight: no: 1 is also the no of "set/head"`)
}
