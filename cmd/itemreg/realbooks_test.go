package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/office"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// realEdits has an edit for each public workbook, the cell that it must change, and an item whose rows can be removed.
var realEdits = map[string]struct{ item, assignment, cell, removed string }{
	"demo.item.xlsx":         {"1001", "count=77", "Sheet1!E5=77", "1002"},
	"item-subtables.xlsx":    {"1010010003", "open_level=77", "宝箱数值表!F6=77", "1010010003"},
	"item-system.xlsx":       {"1020100001", "minor_type=帽子", "通用道具表!E9=帽子", "1"}, // above the formulas
	"item.xlsx":              {"1002", "price=77", "item!G5=77", "1002"},
	"Sample.xlsx":            {"100", "NumericalRate=0.75", "Sample!E5=0.75", "101"},
	"define_from_excel.xlsx": {"10000", "x1=false", "Sheet1!C5=false", "10001"},
	"full_type.xlsx":         {"full_type/2f1697e91aadd601", "s1==1+1", "Sheet1!S13==1+1", "full_type/54105fb4f492b7b0"},
	"global_constants.xlsx":  {"global_constant/6f23639f42878656", "x2=77", "Sheet1!D5=77", ""},
	"item_system.xlsx":       {"1020200001", "minor_type=帽子", "通用道具表!E10=帽子", "1020200001"}, // the first row of a shared formula
	"multi_column.xlsx":      {"1", "b.y2=77", "Sheet1!J3=77", "2"},
	"multi_level_title.xlsx": {"xxx", "x1.y2.z3=77", "Sheet1!E6=77", "xxx"},
	"multi_rows_record.xlsx": {"2", "label.en=007", "Sheet1!D7=007", "2"},
	"test_map.xlsx":          {"1", "x1[1]=77", "Sheet1!C4=1,77,3,4", ""},
}

// The states that each workbook goes through.
const (
	original = iota
	edited
	rowRemoved
	rowAdded
	states
)

func TestEveryRealWorkbookTakesEdits(t *testing.T) {
	office.Need(t)
	var names []string
	var written [][]byte
	expect.OK(t, filepath.WalkDir(testenv.Data(t)+"/", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(filepath.Ext(path), ".xls") {
			names, written = append(names, filepath.Base(path)), append(written, editWorkbook(t, path)...)
		}
		return err
	}))
	expect.Equal(t, len(names), len(realEdits))

	shown := office.Open(t, written...)
	var withFormulas [][]byte
	for i, name := range names {
		written, shown := written[i*states:], shown[i*states:]
		t.Run(name, func(t *testing.T) {
			before, after := cellsOf(t, shown[original]), cellsOf(t, shown[edited])
			expect.Equal(t, differences(before, after), realEdits[name].cell)
			sheet, _, _ := strings.Cut(realEdits[name].cell, "!")
			part := partOf(t, written[original], sheet)
			expect.Equal(t, changedParts(t, written[original], written[edited]), []string{part})

			if realEdits[name].removed == "" {
				return
			}
			full, short, again := rowsOf(t, shown[edited]), rowsOf(t, shown[rowRemoved]), rowsOf(t, shown[rowAdded])
			gone, back := missingRows(t, full, short, false), missingRows(t, again, short, true)
			if len(gone) == 0 || len(back) == 0 || !strings.HasPrefix(gone[0], sheet+"|") {
				t.Errorf("rm took the rows %q, and revert added %q", gone, back)
			}
			for _, state := range []int{rowRemoved, rowAdded} {
				for _, other := range changedParts(t, written[edited], written[state]) {
					if other != part && !slices.ContainsFunc(followRows, func(s string) bool { return strings.Contains(other, s) }) {
						t.Errorf("a change of rows in %s has changed %s", part, other)
					}
				}
			}
		})
		if strings.HasSuffix(name, "system.xlsx") { // the others have no formulas, or only links to files that are missing
			withFormulas = append(withFormulas, written[edited:states]...)
		}
	}
	for i, fresh := range office.Recalculate(t, withFormulas...) {
		expect.Equal(t, differences(cellsOf(t, withFormulas[i]), cellsOf(t, fresh)), "")
	}
}

// followRows are the parts beside a sheet that name its cells, and those that list the chain of calculation.
var followRows = []string{"workbook.xml", "calcChain", "[Content_Types]", "comments", "drawings/", "tables/"}

// editWorkbook makes a project of a workbook, and returns the workbook in each of its states.
func editWorkbook(t *testing.T, path string) (written [][]byte) {
	dir, name := t.TempDir(), filepath.Base(path)
	edit, ok := realEdits[name]
	if !ok {
		t.Fatalf("there is no edit for %s", path)
	}
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		expect.OK(t, err)
		return data
	}
	run := func(args ...string) {
		cmd := exec.Command("itemreg", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Errorf("%s: itemreg %q: %v\n%s", name, args, err, out)
		}
	}
	expect.OK(t, os.WriteFile(filepath.Join(dir, name), read(path), 0o600))
	run("init")
	for state, args := range [states][]string{{"build"}, {"set", edit.item, edit.assignment}, {"rm", edit.removed}, {"revert", "3"}} {
		if state < rowRemoved || edit.removed != "" {
			run(args...)
		}
		data := read(filepath.Join(dir, name))
		if written = append(written, data); state == rowRemoved && !strings.Contains(edit.removed, "/") {
			// With another byte at its end the file cannot just be put back, and revert must add the rows. A table without keys takes none.
			expect.OK(t, os.WriteFile(filepath.Join(dir, name), append(slices.Clip(data), 0), 0o600))
		}
		run("build", "--db", "fresh.db")
		run("diff", "--exit-code", "fresh.db", "items.db")
	}
	return written
}

func openWorkbook(t *testing.T, data []byte) *parse.Workbook {
	w, err := parse.OpenWorkbook("book.xlsx", data)
	expect.OK(t, err)
	return w
}

func eachRow(t *testing.T, data []byte, fn func(sheet string, row parse.Row)) {
	w := openWorkbook(t, data)
	for _, sheet := range w.Sheets {
		table, err := w.Table(sheet)
		expect.OK(t, err)
		for row := range table.Rows() {
			fn(sheet.Name, row)
		}
	}
}

func cellsOf(t *testing.T, data []byte) map[string]parse.Cell {
	cells := map[string]parse.Cell{}
	eachRow(t, data, func(sheet string, row parse.Row) {
		for col, c := range row.Cells {
			if !c.Blank() && !c.Merged {
				cells[sheet+"!"+parse.CellName(col, row.Number)] = c
			}
		}
	})
	return cells
}

// differences lists the cells that have another value, as in "Items!B2=77 Items!C2=154".
func differences(before, after map[string]parse.Cell) string {
	var list []string
	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if !before[name].Equal(after[name]) {
			list = append(list, name+"="+after[name].Text)
		}
	}
	return strings.Join(list, " ")
}

func rowsOf(t *testing.T, data []byte) (rows []string) {
	eachRow(t, data, func(sheet string, row parse.Row) {
		texts := []string{sheet}
		for _, c := range row.Cells {
			texts = append(texts, c.Text)
		}
		rows = append(rows, strings.TrimRight(strings.Join(texts, "|"), "|"))
	})
	return rows
}

// missingRows returns the rows that short lacks. It must have the others, in order. With wider, the header of full may have more columns.
func missingRows(t *testing.T, full, short []string, wider bool) (missing []string) {
	t.Helper()
	for _, row := range full {
		if len(short) > 0 && (short[0] == row || wider && strings.Contains(row, "|##") && strings.HasPrefix(row, short[0]+"|")) {
			short = short[1:]
		} else {
			missing = append(missing, row)
		}
	}
	if len(short) > 0 {
		t.Errorf("another row has changed: %q", short[0])
	}
	return missing
}

func partOf(t *testing.T, data []byte, sheet string) string {
	for _, s := range openWorkbook(t, data).Sheets {
		if s.Name == sheet {
			return s.Part()
		}
	}
	return ""
}

// changedParts compares the parts as they lie in the files, compressed.
func changedParts(t *testing.T, before, after []byte) (changed []string) {
	var parts [2]map[string]string
	for i, data := range [][]byte{before, after} {
		parts[i] = map[string]string{}
		_, archive := openWorkbook(t, data).Data()
		for _, entry := range archive.File {
			start, err := entry.DataOffset()
			expect.OK(t, err)
			parts[i][entry.Name] = string(data[start:][:entry.CompressedSize64])
		}
	}
	either := maps.Clone(parts[0])
	maps.Copy(either, parts[1])
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool { return parts[0][name] == parts[1][name] })
}
