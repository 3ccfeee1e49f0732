package writeback

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
)

func TestRevertsOfTranslationsRestoreAndRemoveFiles(t *testing.T) {
	for _, path := range []string{"testdata/texts.txtar", "testdata/lang_files.txtar"} {
		archive, err := txtar.ParseFile(path)
		ok(t, err)
		files := projectIn(archive)
		s := newSite(t, files)
		for _, section := range archive.Files {
			command, isCommand := strings.CutPrefix(section.Name, "$ ")
			if !isCommand || strings.HasPrefix(command, "rename") {
				continue
			}
			ok(t, s.do(strings.ReplaceAll(command, " && ", "\n")))
			ok(t, Revert(s.reg, s.db, s.reg.Snapshot().Revision(), nil))
			s.expect(files)
		}
	}
}

func TestTheFirstPOFileIsAdded(t *testing.T) {
	for pattern, want := range map[string]string{"lang/*.po": "lang/de.po", "locale/*/items.po": "locale/de/items.po", "items.*.po": "items.de.po"} {
		s := newSite(t, map[string]string{"itemreg.yaml": "sources: [items.csv]\ntranslations: [" + pattern + "]\n", "items.csv": "key,label\naxe,Axe\n"})
		ok(t, s.do("set axe | label.de=Axt"))
		ok(t, s.do("set axe | label.fr=Hache"))
		files := s.files()
		if !strings.HasSuffix(files[want], "msgctxt \"axe#label\"\nmsgid \"Axe\"\nmsgstr \"Axt\"\n") || !strings.Contains(files[strings.Replace(want, "de", "fr", 1)], "Hache") {
			t.Errorf("%s gives %q", pattern, files)
		}
	}
}

// translateAll gives each of so many items a label and a lore in German, which some have, and in French, which is new.
func translateAll(t testing.TB, items int, setting, path, head, row, tail string, timed func(func())) {
	var source, table strings.Builder
	for i := range items {
		if fmt.Fprintf(&source, "i%d,Name %[1]d,Lore %[1]d\n", i); i%2 == 0 {
			fmt.Fprintf(&table, row, i)
		}
	}
	s := newSite(t, map[string]string{
		"itemreg.yaml": "sources: [items.csv]\nschema: {fields: {lore: text}}\ntranslations: [" + setting + "]\n",
		"items.csv":    "key,label,lore\n" + source.String(), path: head + strings.TrimSuffix(table.String(), ",\n") + tail,
	})
	timed(func() {
		ok(t, UpdateWith(s.reg, s.db, Options{}, func(tx *itemreg.Tx) error {
			for i := range items {
				def, _ := tx.Get(fmt.Sprint("i", i))
				for _, lang := range []string{"de", "fr"} {
					def.Labels[lang], def.Fields["lore"].(map[string]any)[lang] = fmt.Sprint("L", lang, i), fmt.Sprint("T", lang, i)
				}
				ok(t, tx.Put(def))
			}
			return nil
		}))
	})
	if s.files()["items.csv"] != "key,label,lore\n"+source.String() {
		t.Error("a translation went to the items' own file")
	}
}

var translationForms = map[string][5]string{
	"columns": {"t.csv", "t.csv", "key,de\n", "i%d,Alt\n", ""},
	"rows":    {"{files: t.csv, language: lang, text: text, field_column: field}", "t.csv", "key,field,lang,text\n", "i%d,label,de,Alt\n", ""},
	"csv":     {"{files: l/*.csv, lang: $file}", "l/de.csv", "key,text\n", "i%d,Alt\n", ""},
	"json":    {"{files: l/*.json, lang: $file}", "l/de.json", "{\n", "  \"i%d\": \"Alt\",\n", "\n}\n"},
	"yaml":    {"{files: l/*.yaml, lang: $file}", "l/de.yaml", "", "i%d: Alt\n", ""},
	"maps":    {"t.yaml", "t.yaml", "", "i%d:\n  de: Alt\n", ""},
	"po":      {"l/*.po", "l/de.po", "", "msgctxt \"i%d#label\"\nmsgid \"x\"\nmsgstr \"Alt\"\n\n", ""},
}

func TestEveryFormTakesNewFieldsAndLanguages(t *testing.T) {
	for name, f := range translationForms {
		t.Run(name, func(t *testing.T) { translateAll(t, 6, f[0], f[1], f[2], f[3], f[4], func(do func()) { do() }) })
	}
}

func BenchmarkTranslating20000Texts(b *testing.B) {
	for name, f := range translationForms {
		b.Run(name, func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				translateAll(b, 5000, f[0], f[1], f[2], f[3], f[4], func(do func()) { b.StartTimer(); do(); b.StopTimer() })
			}
		})
	}
}

// Any edit of translated texts is written, and builds the same from the cache as from nothing.
func TestRandomEditsOfTranslationsAreWritten(t *testing.T) {
	for name, f := range translationForms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var quests, table strings.Builder
			for i := range 400 { // enough for the cache on disk
				fmt.Fprintf(&quests, "- {name: i%d, fields: {lore: Old, stages: [{hint: Go}, {n: 1, hint: {en: Stay, ja: 待}}]}}\n", i)
				fmt.Fprintf(&table, f[3], i)
			}
			s := newSite(t, map[string]string{
				"itemreg.yaml": "sources: [items.yaml]\nschema: {records: {stage: {n: int, hint: text}}, fields: {lore: text, stages: list<stage>}}\ntranslations: [" + f[0] + "]\n",
				"items.yaml":   quests.String() + "- {name: heir, parent: i0}\n", f[1]: f[2] + strings.TrimSuffix(table.String(), ",\n") + f[4],
			})
			e := &editor{Rand: rand.New(rand.NewPCG(1, uint64(len(name)))), names: []string{"i0", "i1", "heir"}}
			for step := range testenv.Size(8, 25) {
				i := e.IntN(len(e.names))
				command := "set " + e.names[i]
				for range 1 + e.IntN(3) {
					text := pick(e, "", "Neu", value.JSON(pick(e, awkwardTexts...)))
					command += " | " + pick(e, "label", "lore", "stages[0].hint", "stages[1].hint") + pick(e, ".de", ".de", ".pt-BR", ".ja", ".fil") + "=" + text
				}
				switch e.IntN(8) {
				case 0:
					command = fmt.Sprintf("rename %s | new%d", e.names[i], step)
					e.names[i] = fmt.Sprint("new", step)
				case 1:
					command = fmt.Sprintf("set %s | stages[0]= | stages[1].hint.en=Step %d | lore=Lore %[2]d", e.names[i], step)
				case 2:
					command = fmt.Sprintf("copy %s | copy%d\nrm i%d", e.names[i], step, 10+step)
					e.names = append(e.names, fmt.Sprint("copy", step))
				}
				if err := s.doWith(Options{Cache: new(project.Cache)}, command); err != nil {
					t.Fatalf("%s: %v", command, err)
				}
			}
		})
	}
}

func TestWorkbooksTakeTranslations(t *testing.T) {
	s := newSite(t, map[string]string{
		"itemreg.yaml": `sources: [{files: gear.xlsx, kind: gear}, {files: pets.csv, kind: pet}]
translations: [{files: texts.xlsx, kind: gear}, {files: l/*.xlsx, lang: $file, kind: pet}]
schema: {fields: {lore: text}, kinds: {gear: {}, pet: {}}}`,
		"gear.xlsx": asWorkbook(t, "key,lore\naxe,Sharp\nbow,Bent\n"), "texts.xlsx": asWorkbook(t, "key,lore.de\naxe,Scharf\n"),
		"pets.csv": "key,lore\ncat,Soft\ndog,Loud\n", "l/de.xlsx": asWorkbook(t, "key,label,lore\ncat,Katze,Weich\n"),
	})
	gear := s.files()["gear.xlsx"]
	ok(t, s.do("set axe | lore.de=Spitz\nset bow | lore.fr=Courbé\nset dog | lore.fr=Bruyant"))
	s.expectSheet("texts.xlsx", "Sheet", "key|lore.de|lore.fr\naxe|Spitz\nbow||Courbé")
	s.expectSheet("l/fr.xlsx", "Sheet", "key|label|lore\ndog||Bruyant")
	if s.files()["gear.xlsx"] != gear {
		t.Error("the items' workbook has changed")
	}
}
