package project

import (
	"fmt"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
)

const questSchema = `
schema:
  records: {stage: {n: int, hint: text}}
  kinds:
    quest: {fields: {lore: text, stages: list<stage>, note: string}}
`

const quests = `
-- items.yaml --
- {name: hunt, kind: quest, fields: {lore: Old, stages: [{n: 1, hint: Go}, {n: 2, hint: Stay}]}}
- {name: nap, kind: quest}
`

const poHead = "msgid \"\"\nmsgstr \"\"\n\"Language: %s\\n\"\n\"Content-Type: text/plain; charset=UTF-8\\n\"\n\n"

func poFile(lang string, contextsAndTexts ...string) string {
	text := fmt.Sprintf(poHead, lang)
	for i := 0; i < len(contextsAndTexts); i += 2 {
		text += fmt.Sprintf("msgctxt %q\nmsgid \"x\"\nmsgstr %q\n\n", contextsAndTexts[i], contextsAndTexts[i+1])
	}
	return text
}

func TestEveryShapeOfTableReachesTextFields(t *testing.T) {
	const rest = "\n-- u.csv --\nkey,de,stages[1].hint.de\nhunt,Jagd,Bleib\n"
	entries := []string{"hunt#label", "Jagd", "HUNT#lore", "Alt", "hunt#stages[1].hint", "Bleib", "nap#lore", "", "gone#lore", ""}
	for name, project := range map[string]string{
		"columns with field and language": "[t.csv]\n-- t.csv --\nkey,de,Lore.DE,stages[0].hint.de,stages.1.hint.de\nhunt,Jagd,Alt,,Bleib\nnap,,,,\n",
		"a field for the table":           "[{files: t.csv, field: lore}, u.csv]\n-- t.csv --\nkey,de\nhunt,Alt" + rest,
		"a column called field":           "[t.csv]\n-- t.csv --\nkey,field,de\nhunt,,Jagd\nhunt,lore,Alt\nhunt,stages[1].hint,Bleib\n",
		"named columns":                   "[{files: t.csv, languages: {A: de, B: lore.de, C: 'stages[1].hint.de'}}]\n-- t.csv --\nkey,A,B,C,D\nhunt,Jagd,Alt,Bleib,x\n",
		"named columns of one field":      "[{files: t.csv, field: lore, languages: {A: de}}, u.csv]\n-- t.csv --\nkey,A\nhunt,Alt" + rest,
		"a row for each":                  "[{files: t.csv, language: in, text: says, field_column: of}]\n-- t.csv --\nkey,of,in,says\nhunt,label,de,Jagd\nhunt,lore,de,Alt\nhunt,stages[1].hint,de,Bleib\n",
		"rows of one field":               "[{files: t.csv, language: in, text: says, field: lore}, u.csv]\n-- t.csv --\nkey,in,says\nhunt,de,Alt" + rest,
		"one language":                    "[{files: t.csv, lang: de}]\n-- t.csv --\nkey,title,lore,stages[0].hint,stages[1].hint\nhunt,Jagd,Alt,,Bleib\n",
		"a file for each":                 "[{files: l/*.csv, lang: $file}]\n-- l/de.csv --\nkey,field,text\nhunt,label,Jagd\nhunt,lore,Alt\nhunt,stages[1].hint,Bleib\n",
		"flat documents":                  "[{files: l/*.json, lang: $file}]\n-- l/de.json --\n" + `{"hunt": {"label": "Jagd", "lore": "Alt", "stages[1].hint": "Bleib"}}` + "\n",
		"flat documents of one field":     "[{files: l/*.json, lang: $file, field: lore}, u.csv]\n-- l/de.json --\n" + `{"hunt": "Alt"}` + rest,
		"a document of maps":              "[t.yaml]\n-- t.yaml --\nhunt: {de: Jagd, lore: {de: Alt}, 'stages[1].hint.de': Bleib}\n",
		"PO, by its header":               "[l/*.po]\n-- l/game.po --\n" + poFile("de", entries...),
		"PO, by its name":                 "[l/*.po]\n-- l/de.po --\n" + poFile("", entries...),
		"PO, by the setting":              "[{files: x.po, lang: de}]\n-- x.po --\n" + poFile("fr", entries...),
	} {
		t.Run(name, func(t *testing.T) {
			r := newFolder(t, "sources: [items.yaml]"+questSchema+"translations: "+project+quests).build()
			hunt := item(t, r.Snapshot, "hunt")
			equal(t, "texts", fmt.Sprint(hunt.Labels(), hunt.Fields(), item(t, r.Snapshot, "nap").Fields()),
				"map[de:Jagd] map[lore:map[de:Alt en:Old] stages:[map[hint:map[en:Go] n:1] map[hint:map[de:Bleib en:Stay] n:2]]] map[]")
			equal(t, "warnings", len(r.Warnings), 0)
		})
	}
}

func TestFaultsOfTranslatedFieldsNameTheirCells(t *testing.T) {
	newFolder(t, "sources: [items.yaml]"+questSchema+`translations: [wide.csv, long.csv, l/*.po]
-- wide.csv --
key,lroe.de,note.de,lore.en,lore.fr,stages[2].hint.de
hunt,,,New,Vieux,Halt
-- long.csv --
key,field,FR
hunt,lore,Ancien
hunt,stages,x
-- l/es.po --
-- l/game.po --
`+poFile("", "hunt#lore", "x")+"-- l/it.po --\n"+poFile("it", "hunt#lore", "a", "hunt#lore", "b", "hnut#label", "c", "hunt#lor", "d", "hunt#", "e")+`msgid "Bare"
msgstr "Nudo"
`+quests).refused(
		`wide.csv: the column "lroe.de": the schema has no field "lroe" of the type text`, `wide.csv: the column "note.de"`,
		`wide.csv:2: cell D2: hunt: lore in en is "New" here and "Old" at items.yaml:1`, `wide.csv:2: cell F2: hunt: the item's record at items.yaml:1 has no stages[2]`,
		`long.csv:2: cell C2: hunt: lore in fr is "Ancien" here and "Vieux" at wide.csv:2`, `long.csv:3: cell B3: hunt: the kind quest has no field "stages" of the type text`,
		`l/es.po: the file is empty`, `l/it.po:12: hunt: lore in it is "b" here and "a" at l/it.po:8`, `l/it.po:14: no item is named "hnut"`,
		`l/it.po:18: hunt: the kind quest has no field "lor"`, `l/it.po:22: the context "hunt#" names no item`, `l/it.po:26: the entry for "Bare" has no msgctxt`,
		`l/game.po: the file's name gives its language`)
	newFolder(t, "sources: [items.yaml]"+questSchema+"translations: [{files: t.csv, field: lroe}]"+quests).refused(`no field "lroe" of the type text: declare it so; did you mean "lore"?`)
}

func TestFuzzyEntriesCountOnlyIfAsked(t *testing.T) {
	entries := "\n-- pt_BR.po --\n" + poFile("pt_BR.UTF-8") + "#, fuzzy\nmsgctxt \"hunt#lore\"\nmsgid \"Older\"\nmsgstr \"Velho\"\n\n#~ msgctxt \"nap#lore\"\n#~ msgid \"a\"\n#~ msgstr \"b\"" + quests
	for setting, want := range map[string]string{"skip": "map[en:Old]", "use": "map[en:Old pt-BR:Velho]"} {
		f := newFolder(t, "sources: [items.yaml]"+questSchema+"translations: [{files: '*.po', fuzzy: "+setting+"}]"+entries)
		equal(t, "lore", fmt.Sprint(item(t, f.build().Snapshot, "hunt").Fields()["lore"]), want)
		p, err := Load(f.dir)
		f.must(err)
		rows := p.Read(ReadOptions{}).Joined()[0].Rows
		equal(t, "the marks", fmt.Sprintf("%d %s %t", len(rows), rows[0].Source, rows[0].Fuzzy), "1 Older true")
	}
}

func TestAChildWithItsOwnWordsInheritsNoTranslation(t *testing.T) {
	const family = `
sources: [items.yaml]
translations: [t.csv]
schema:
  records: {part: {id: string, says: text}}
  kinds: {gear: {fields: {lore: text, parts: list<part> by(id)}}}
-- t.csv --
key,lore.de,lore.fr,parts[0].says.de
base,Alt,Vieux,Au
retold,Anders,,
other,,Autre,
-- items.yaml --
- {name: base, template: true, fields: {lore: Old, parts: [{id: a, says: Ow}]}}
- {name: second, template: true, fields: {lore: Second}}
- {name: heir, kind: gear, parent: base}
- {name: same, kind: gear, parent: base, fields: {lore: Old, parts: [{id: a}]}}
- {name: own, kind: gear, parent: base, fields: {lore: New, parts: [{id: a, says: Oh}]}}
- {name: other, kind: gear, parent: base, fields: {lore: New}}
- {name: retold, kind: gear, parent: base}
- {name: mixed, kind: gear, parent: [second, base]}
`
	for _, lang := range []string{"en", "zh"} {
		s := newFolder(t, "defaults: {lang: "+lang+"}"+family).build().Snapshot
		const all, parts = `{"de":"Alt","fr":"Vieux","*":"Old"}`, `[{"id":"a","says":{"de":"Au","*":"Ow"}}]`
		for name, want := range map[string][2]string{
			"heir": {all, parts}, "same": {all, parts}, "own": {`{"*":"New"}`, `[{"id":"a","says":{"*":"Oh"}}]`},
			"other": {`{"fr":"Autre","*":"New"}`, parts}, "retold": {`{"de":"Anders","fr":"Vieux","*":"Old"}`, parts}, "mixed": {`{"*":"Second"}`, parts},
		} {
			fields, err := value.ParseJSON([]byte(strings.ReplaceAll(`{"lore":`+want[0]+`,"parts":`+want[1]+"}", "*", lang)))
			equal(t, "error", err, nil)
			equal(t, name+" in "+lang, value.JSON(item(t, s, name).Fields()), value.JSON(fields))
		}
	}
}

func TestLayersTranslateTextFields(t *testing.T) {
	f := newFolder(t, "sources: [items.yaml]"+questSchema+`translations: [t.csv]
layers:
  german: {translations: [de.csv]}
  slang: {translations: [slang.csv]}
-- t.csv --
key,lore.de
hunt,Alt
-- de.csv --
key,lore.de,stages[1].hint.de
hunt,Uralt,Bleib
-- slang.csv --
key,lore.de
hunt,Oll`+quests)
	r, err := f.try(BuildOptions{Layers: []string{"german"}})
	f.must(err)
	equal(t, "fields", fmt.Sprint(item(t, r.Snapshot, "hunt").Fields()), "map[lore:map[de:Uralt en:Old] stages:[map[hint:map[en:Go] n:1] map[hint:map[de:Bleib en:Stay] n:2]]]")
	r, err = f.try(BuildOptions{Layers: []string{"german", "slang"}})
	f.must(err)
	if got := f.short(r.Warnings.Error()); !strings.HasPrefix(got, `slang.csv:2: cell B2: hunt: lore.de: the layer slang sets this to the text "Oll", and the layer german sets it to the text "Uralt" at de.csv:2`) {
		t.Errorf("the warning is %s", got)
	}
}
