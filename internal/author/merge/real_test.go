package merge_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/office"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func realFiles(t *testing.T, patterns ...string) (names []string, contents [][]byte) {
	testenv.Slow(t, "it works through whole public tables")
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(testenv.Data(t), pattern))
		expect.OK(t, err)
		if len(found) == 0 {
			t.Fatalf("there is no %s", pattern)
		}
		for _, name := range found {
			data, err := os.ReadFile(name)
			expect.OK(t, err)
			names, contents = append(names, filepath.Base(name)), append(contents, data)
		}
	}
	return names, contents
}

// withCells writes in the last and the last but one of a table's cells that have plain values: ours in one, theirs in the other.
func withCells(t *testing.T, parsed *parse.Table, table *patch.Table, ours, theirs bool) {
	t.Helper()
	var cells [][2]int
	for row := range parsed.Rows() {
		for col, c := range row.Cells {
			if !c.Blank() && !c.Merged && table.Row(row.Number).Refusal(col) == nil {
				cells = append(cells[max(len(cells)-1, 0):], [2]int{row.Number, col})
			}
		}
	}
	for i, at := range cells {
		if i == 0 && ours || i == 1 && theirs {
			table.Row(at[0]).Set(at[1], []string{"our edit", "their edit"}[i])
		}
	}
}

func TestRealCSVFilesMerge(t *testing.T) {
	testenv.Tool(t, "git")
	names, contents := realFiles(t, "pokeapi/*.csv", "spreadsheets/unreal/*.csv", "suites/*/*.csv", "csv-spectrum/csvs/*.csv")
	for i, base := range contents {
		with := func(ours, theirs bool) []byte {
			text, err := parse.ReadText(names[i], base, parse.TextOptions{})
			expect.OK(t, err)
			parsed, err := parse.CSV(names[i], text.Content, 0)
			expect.OK(t, err)
			table := patch.NewTable(parsed)
			withCells(t, parsed, table, ours, theirs)
			changed, err := table.Text()
			expect.OK(t, err)
			data, err := text.Encode(changed)
			expect.OK(t, err)
			return data
		}
		r, err := merge.Files(base, with(true, false), with(false, true), merge.Options{File: names[i]})
		expect.OK(t, err)
		if !r.Clean() || !bytes.Equal(r.Data, with(true, true)) {
			t.Errorf("%s: %v\n%s", names[i], r.Conflicts, r.Data[max(len(r.Data)-300, 0):])
		}
	}
}

// TestRealWorkbooksMerge also has theirs saved again by LibreOffice.
func TestRealWorkbooksMerge(t *testing.T) {
	office.Need(t)
	names, contents := realFiles(t, "spreadsheets/*/*.xlsx", "suites/*/*.xlsx")
	with := func(base []byte, ours, theirs bool) []byte {
		parsed, err := parse.OpenWorkbook("t", base)
		expect.OK(t, err)
		w := patch.NewWorkbook(parsed)
		for _, s := range parsed.Sheets {
			table, err := parsed.Table(s)
			expect.OK(t, err)
			withCells(t, table, w.Sheet(table), ours, theirs)
		}
		data, err := w.Bytes()
		expect.OK(t, err)
		return data
	}
	var theirs [][]byte
	for _, base := range contents {
		theirs = append(theirs, with(base, false, true))
	}
	resaved := office.Open(t, theirs...)
	// Formulas are left out, since the edits above do not refresh their results.
	values := func(data []byte) (all []string) {
		for _, sheet := range shown(t, savedAgain(t, data)) {
			all = append(all, slices.DeleteFunc(strings.Split(strings.ReplaceAll(sheet, "; ", "|"), "|"), func(s string) bool { return s == "" || s[0] == '=' })...)
		}
		return all
	}
	for i, base := range contents {
		for _, theirs := range [][]byte{theirs[i], resaved[i]} {
			r, err := merge.Files(base, with(base, true, false), theirs, merge.Options{File: names[i]})
			if err != nil || len(r.Conflicts) > 0 {
				t.Errorf("%s: %v %v", names[i], err, r.Conflicts)
			} else if got, want := values(r.Data), values(with(base, true, true)); !slices.Equal(got, want) {
				t.Errorf("%s has\n%q\nwant\n%q", names[i], got, want)
			} else if r.Host != "ours" || len(r.Warnings)+len(r.Stale) > 0 {
				t.Errorf("%s starts from %s: %v %v", names[i], r.Host, r.Warnings, r.Stale)
			}
		}
	}
}
