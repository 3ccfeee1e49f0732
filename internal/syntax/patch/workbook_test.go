package patch_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func openBook(data []byte) *parse.Workbook { return must(parse.OpenWorkbook("items.xlsx", data)) }

// firstSheet starts the changes to a workbook, and returns the table of its first sheet.
func firstSheet(data []byte, transposed bool) (*patch.Workbook, *patch.Table) {
	book := openBook(data)
	parsed := must(book.Table(book.Sheets[0]))
	if transposed {
		parsed = must(parsed.Transposed())
	}
	w := patch.NewWorkbook(book)
	return w, w.Sheet(parsed)
}

func edited(data []byte, edit func(*patch.Table)) ([]byte, error) {
	w, table := firstSheet(data, false)
	edit(table)
	return w.Bytes()
}

// shown writes the first sheet with a line for each row, and formulas in place of their results.
func shown(data []byte) string {
	_, table := firstSheet(data, false)
	var lines []string
	for n := 1; n <= table.Len(); n++ {
		var cells []string
		for col := range 12 {
			if formula := table.Row(n).Formula(col); formula != "" {
				cells = append(cells, formula)
			} else {
				cells = append(cells, table.Row(n).Cell(col))
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "|"), "|"))
	}
	return strings.Join(lines, "\n")
}

func num(text string) parse.Cell { return parse.Cell{Kind: parse.Number, Text: text} }

func TestSheetTakesCellsRowsAndColumns(t *testing.T) {
	data := xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Items", Rows: "id|price|double\n" +
		"sword|10| ><f t=\"shared\" ref=\"C2:C4\" si=\"0\">B2*2</f><v>20</v>\n" +
		"axe|20| ><f t=\"shared\" si=\"0\"/><v>40</v>\n" +
		"bow|30| ><f t=\"shared\" si=\"0\"/><v>60</v>\n" +
		"total| ><f>SUM(B2:B4)</f><v>60</v>"})
	edit := func(table *patch.Table) {
		table.Row(2).Remove()
		table.Row(3).SetValue(1, num("25"))
		for _, id := range []string{"club", "dart"} {
			table.Row(4).AddRow().Set(0, id)
		}
		table.Row(4).Set(table.AddColumn(table.Row(1), "note"), "long")
	}
	out := must(edited(data, edit))
	want := "id|price|double|note\naxe|25|=B2*2\nbow|30|=B3*2|long\nclub||=B4*2\ndart||=B5*2\ntotal|=SUM(B2:B5)"
	if got := shown(out); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if !bytes.Equal(out, must(edited(data, edit))) {
		t.Error("the same change gave other bytes")
	}
}
