package propose

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestTranslatedFieldsBecomeText(t *testing.T) {
	const items = "-- items.csv --\nkey,label,lore,price\naxe,Axe,Very old,1\nbow,Bow,Bent a bit,2\ncap,Cap,Too soft,3\n"
	for name, files := range map[string]string{
		"columns":      items + "-- t.csv --\nkey,de,lore.de\naxe,Axt,Sehr alt\nbow,Bogen,Krumm\n",
		"field column": items + "-- t.csv --\nkey,field,de\naxe,label,Axt\naxe,lore,Sehr alt\nbow,label,Bogen\nbow,lore,Krumm\n",
		"rows":         items + "-- t.csv --\nitem,field,lang,text\naxe,label,de,Axt\naxe,lore,de,Sehr alt\nbow,lore,de,Krumm\n",
		"file's name":  items + "-- lore.csv --\nkey,de\naxe,Sehr alt\nbow,Krumm\n-- names.csv --\nkey,de\naxe,Axt\nbow,Bogen\n",
		"text's name":  items + "-- a.csv --\nitem,language,lore\naxe,de,Sehr alt\nbow,de,Krumm\n-- de.csv --\nkey,text\naxe,Axt\nbow,Bogen\n",
		"one language": items + "-- de.csv --\nkey,name,lore\naxe,Axt,Sehr alt\nbow,Bogen,Krumm\n",
		"document":     items + "-- de.json --\n" + `{"axe": {"label": "Axt", "lore": "Sehr alt"}, "bow": "Bogen"}` + "\n",
		"all maps":     items + "-- de.json --\n" + `{"axe": {"label": "Axt", "lore": "Sehr alt"}, "bow": {"label": "Bogen", "lore": "Krumm"}}` + "\n",
		"own columns":  "-- items.csv --\nkey,label,label.de,lore.en,lore.de\naxe,Axe,Axt,Very old,Sehr alt\nbow,Bow,,Bent,\n",
		"PO": items + "-- lang/de.po --\nmsgctxt \"axe#label\"\nmsgid \"Axe\"\nmsgstr \"Axt\"\n\nmsgctxt \"axe#lore\"\nmsgid \"Very old\"\nmsgstr \"Sehr alt\"\n" +
			"-- ui/de.po --\nmsgid \"Quit\"\nmsgstr \"Ende\"\n",
	} {
		dir := t.TempDir()
		for _, f := range txtar.Parse([]byte(files)).Files {
			expect.OK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, f.Name)), 0o777), os.WriteFile(filepath.Join(dir, f.Name), f.Data, 0o666))
		}
		text, s, problems := try(t, dir, dir)
		if problems != nil || !strings.Contains(text, "lore: text") {
			t.Errorf("%s: %v\n%s", name, problems, text)
			continue
		}
		axe, _ := s.Lookup("axe")
		if got := fmt.Sprint(axe.Labels(), axe.Fields()["lore"]); got != "map[de:Axt en:Axe] map[de:Sehr alt en:Very old]" || s.Len() > 3 {
			t.Errorf("%s: %d items, and %s\n%s", name, s.Len(), got, text)
		}
	}
}
