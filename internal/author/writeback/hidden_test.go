package writeback

import (
	"strings"
	"testing"
)

func TestTheKeyOfAHiddenRecordIsTaken(t *testing.T) {
	files := unpack(`
-- itemreg.yaml --
sources:
  - {files: a.csv, where: st == "live"}
  - {files: up.csv, prefix: up/, key: [item, level], where: st == "live"}
  - {files: mixed.yaml, prefix: tool/, where: type == "tool"}
  - {files: mixed.yaml, prefix: food/, where: type == "food"}
-- a.csv --
key,st,n:int
a,live,1
b,draft,TBD
c,live,1
c,draft,2
-- up.csv --
item,level,st
axe,1,live
axe,2,draft
-- mixed.yaml --
- {id: saw, type: tool}
- {id: nut, type: food}
- {id: memo, type: note}
`)
	s := newSite(t, files)
	for command, place := range map[string]string{
		"rename a | b": "a.csv:3: cell A3", "rename a | B": "a.csv:3: cell A3", "set b | st=live": "a.csv:3: cell A3", "copy a | b": "a.csv:3: cell A3",
		"set up/axe/1 | level=2": "up.csv:3: cell A3", "rename tool/saw | tool/memo": "mixed.yaml:3",
	} {
		if err := s.do(command); err == nil || !strings.Contains(err.Error(), place) || !strings.Contains(err.Error(), "`where:` leaves out") {
			t.Errorf("%s: %v", command, err)
		}
	}
	s.expect(files)
	ok(t, s.do("rename tool/saw | tool/nut"))
	ok(t, s.do("set c | n=5"))
	ok(t, s.do("rm c"))
	ok(t, Revert(s.reg, s.db, s.reg.Snapshot().Revision(), nil))
}
