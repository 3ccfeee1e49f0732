package patch_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/testkit/expect"
)

func TestExcelizeReadsUnmergedCellsAndNewDates(t *testing.T) {
	const sheet = "Sheet1"
	book := excelize.NewFile()
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	expect.OK(t, errors.Join(err, book.SetSheetRow(sheet, "A1", &[]any{"x", "y", "z"}), book.SetCellValue(sheet, "C2", 1), book.SetCellStyle(sheet, "C1", "C2", bold),
		book.MergeCell(sheet, "A1", "A2"), book.MergeCell(sheet, "B1", "B2")))
	before, err := book.WriteToBuffer()
	expect.OK(t, err)
	parsed, err := parse.OpenWorkbook("a.xlsx", before.Bytes())
	expect.OK(t, err)
	cells, err := parsed.Table(parsed.Sheets[0])
	expect.OK(t, err)

	w := patch.NewWorkbook(parsed)
	table := w.Sheet(cells)
	merge, _ := table.Row(2).Merge(0)
	table.Row(2).Set(0, "x")
	table.Row(1).SetDate(2, "2024-02-29", nil)
	table.Row(2).SetDate(2, "2024-03-01", nil)
	expect.OK(t, table.Unmerge([]patch.Merge{merge}))
	data, err := w.Bytes()
	expect.OK(t, err)

	book, err = excelize.OpenReader(bytes.NewReader(data))
	expect.OK(t, err)
	rows, _ := book.GetRows(sheet)
	expect.Equal(t, fmt.Sprint(rows), "[[x y 02-29-24] [x  03-01-24]]")
	merges, _ := book.GetMergeCells(sheet)
	expect.Equal(t, fmt.Sprint(merges), "[[B1:B2 y]]")
	id, _ := book.GetCellStyle(sheet, "C2")
	style, err := book.GetStyle(id)
	if expect.OK(t, err); id != bold+1 || !style.Font.Bold {
		t.Errorf("the date has the style %d: %+v", id, style)
	}
}
