package writeback

import (
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func TestPlacesInTransposedTables(t *testing.T) {
	s := newSite(t, map[string]string{
		"itemreg.yaml": `
sources:
  - {files: a.xlsx, sheets: Rules, kind: rules, transpose: true}
  - {files: a.xlsx, sheets: Heroes, kind: hero, transpose: true}
  - {files: b.csv, kind: hero, transpose: true}
schema: {kinds: {rules: {single: true, fields: {cap: int, gold: int}}, hero: {fields: {hp: int}}}}`,
		"a.xlsx": string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Rules", Rows: "\n\ncap|60\ngold|5"}, xlsxtest.Sheet{Name: "Heroes", Rows: "\nkey|ann|bo\nhp|3|4"})),
		"b.csv":  "hp,1,2\nkey,cy,di\n",
	})
	for command, want := range map[string]string{"set rules | gold=6": "Rules!B4", "set rules | gold=x": "Rules!B4", "set bo | hp=1": "Heroes!C3", "rm bo": "Heroes!C2"} {
		if err := s.do(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", command, err, want)
		}
	}
	for name, want := range map[string]string{"rules": "Rules!B3", "ann": "Heroes!B2", "bo": "Heroes!C2", "di": "b.csv:2"} {
		it, _ := s.reg.Lookup(name)
		if at := Of(s.reg.Snapshot(), s.db).Home(it).Place; !strings.Contains(at.String(), want) || name == "di" && at.Cell != "C2" {
			t.Errorf("%s is at %+v, want %s", name, at, want)
		}
	}
}
