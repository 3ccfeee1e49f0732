//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// workbookSite returns a built project whose workbook has some rows, in which sell is half of price.
func workbookSite(t *testing.T, rows int) *site {
	program, err := exec.LookPath("itemreg")
	must(t, err)
	s, sheet := &site{t, program, t.TempDir()}, []byte("key|price|sell")
	for i := range rows {
		sheet = fmt.Appendf(sheet, "\nitem_%d|100| ><f>B%d/2</f><v>50</v>", i, i+2)
	}
	s.restore(map[string]string{
		"itemreg.yaml": "sources: [gear.xlsx, bars.csv]", "bars.csv": "key,price\ntin,5\niron,9\n",
		"gear.xlsx": string(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Gear", Rows: string(sheet)})),
	})
	s.succeeds("build")
	return s
}

func TestCommandsOnAWorkbook(t *testing.T) {
	s := workbookSite(t, 2)
	start := s.files()["gear.xlsx"]
	prints := func(args string, fails bool, parts ...string) {
		t.Helper()
		out, err := s.command(args).CombinedOutput()
		for _, part := range parts {
			if !strings.Contains(string(out), part) || (err != nil) != fails {
				t.Errorf("%s ends with %v and prints\n%swant %q", args, err, out, part)
			}
		}
	}
	prints("set item_0 price=10", false, "sell: 50 → 5\n", "gear.xlsx:Gear!C2: item_0: sell: its formula has a new result\n", "Saved gear.xlsx.")
	prints("set item_0 sell=1", true, "gear.xlsx:Gear!C2: item_0: sell: the cell has the formula =B2/2")
	prints("revert 2 --dry-run", false, "sell: 5 → 50\n", "Dry run")
	prints("revert 2", false, "Revision 3.")
	must(t, os.WriteFile(filepath.Join(s.dir, ".~lock.gear.xlsx#"), nil, 0o644))
	prints("rm item_1 tin", true, "open in LibreOffice", "delete .~lock.gear.xlsx#", "add --skip-unwritable")
	prints("rm item_1 tin --skip-unwritable", false, "skipped: gear.xlsx:Gear!A3: item_1: ", "- tin\n", "Saved bars.csv.")
	if s.files()["gear.xlsx"] != start {
		t.Error("the workbook is not as it was")
	}
}

// The process is killed as soon as its draft of the workbook is seen, or else when the workbook itself changes.
func TestAKillLeavesTheOldWorkbookOrTheNew(t *testing.T) {
	const args = "set item_7 price=10"
	s := workbookSite(t, 1000)
	start := s.files()
	s.succeeds(args)
	want, digest := s.files()["gear.xlsx"], s.content("items.db")
	for round, midway := 0, 0; midway < 3; round++ {
		if round == 100 {
			t.Fatalf("only %d kills fell in the middle of the write", midway)
		}
		s.restore(start)
		path := filepath.Join(s.dir, "gear.xlsx")
		drafts := func() bool {
			found, _ := filepath.Glob(filepath.Join(s.dir, ".gear.xlsx.*"))
			return len(found) > 0
		}
		isWritten := func() bool {
			info, err := os.Stat(path)
			return err != nil || info.Size() != int64(len(start["gear.xlsx"]))
		}
		cmd, ended := s.command(args), make(chan error, 1)
		must(t, cmd.Start())
		go func() { ended <- cmd.Wait() }()
		for len(ended) == 0 && !isWritten() && (round%2 == 1 || !drafts()) {
		}
		_ = cmd.Process.Kill()
		if err := <-ended; err != nil && drafts() {
			midway++
		}
		if got, _ := os.ReadFile(path); string(got) != start["gear.xlsx"] && string(got) != want {
			t.Fatalf("round %d left a workbook that is neither the old nor the new", round)
		}
		if s.succeeds(args); s.files()["gear.xlsx"] != want || s.content("items.db") != digest {
			t.Fatalf("round %d: running it again gives something else", round)
		}
	}
}
