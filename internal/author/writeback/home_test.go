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
schema: {kinds: {rules: {single: true, fields: {cap: int, gold: int}}, hero: {fields: {hp: int, mana: int}}}}`,
		"a.xlsx": string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Rules", Rows: "\n\ncap|60\ngold|5"}, xlsxtest.Sheet{Name: "Heroes", Rows: "\nkey|ann|bo\nhp|3|4"})),
		"b.csv":  "hp,1,2\nkey,cy,di\n",
	})
	for name, want := range map[string]string{"rules": "Rules!B3", "ann": "Heroes!B2", "bo": "Heroes!C2", "di": "b.csv:2"} {
		it, _ := s.reg.Lookup(name)
		if at := Of(s.reg.Snapshot(), s.db).Home(it).Place; !strings.Contains(at.String(), want) || name == "di" && at.Cell != "C2" {
			t.Errorf("%s is at %+v, want %s", name, at, want)
		}
	}
	ok(t, s.do("set rules | gold=6\nset bo | hp=1 | fields.mana=2\ncopy bo | bea\nrm ann"))
	s.expectSheet("a.xlsx", "Rules", "cap|60\ngold|6")
	s.expectSheet("a.xlsx", "Heroes", "key|bo|bea\nhp|1|1\nmana|2|2")
}
