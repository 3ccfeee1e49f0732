package recalc_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/syntax/recalc"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/office"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

const designRows = 9 // with the header

// design returns a workbook of the usual sort, without results. MEDIAN and STDEV cannot be calculated here.
func design(t *testing.T) []byte {
	file := excelize.NewFile()
	expect.OK(t, file.SetSheetName("Sheet1", "Items"))
	must(file.NewSheet("Drop rates"))
	must(file.NewSheet("Sums"))
	put := func(sheet string, row int, cells ...any) {
		for col, v := range cells {
			if formula, ok := strings.CutPrefix(fmt.Sprint(v), "="); ok {
				expect.OK(t, file.SetCellFormula(sheet, parse.CellName(col, row), strings.ReplaceAll(formula, "§", strconv.Itoa(row))))
			} else {
				expect.OK(t, file.SetCellValue(sheet, parse.CellName(col, row), v))
			}
		}
	}
	put("Items", 1, "id", "price", "kind", "sell", "number", "share", "running", "label", "same", "dear")
	for row := 2; row <= designRows; row++ {
		put("Items", row, fmt.Sprint("item", row), row*15, []string{"common", "rare"}[row%2],
			"=ROUND(B§*VLOOKUP(C§,'Drop rates'!$A:$B,2,FALSE),1)", "=ROW()-1", "=ROUND(D§/SUM(D:D),4)", "=SUM(B$2:B§)",
			`=UPPER(A§)&" #"&TEXT(E§,"00")`, "=COUNTIF(C:C,C§)", `=IF(Stock[[#This Row],[price]]>AVERAGE(Prices),"yes","")`)
	}
	put("Drop rates", 1, "common", 0.35)
	put("Drop rates", 2, "rare", 1.15)
	put("Sums", 1, "=SUM(Stock[sell])", "=MEDIAN(Items!D2:D9)", "=B1*2", `=SUMIF(Items!C:C,"rare",Items!D:D)`, "=ROWS(Prices)", `=IF(STDEV(Prices)>40,"wide","narrow")`)
	put("Sums", 2, "=INDEX(Items!A:A,MATCH(MAX(Items!B:B),Items!B:B,0))", "=SUM(OFFSET(Items!B1,1,0,3,1))", "=MEDIAN('Drop rates'!B1:B2)")
	array, cells := excelize.STCellFormulaTypeArray, "A3:A4"
	expect.OK(t, file.SetCellFormula("Sums", "A3", "LARGE(Items!B2:B9,{1;2})", excelize.FormulaOpts{Type: &array, Ref: &cells}),
		file.SetDefinedName(&excelize.DefinedName{Name: "Prices", RefersTo: "Items!$B$2:$B$9"}),
		file.AddTable("Items", &excelize.Table{Name: "Stock", Range: "A1:J9"}))
	return must(file.WriteToBuffer()).Bytes()
}

func randomEdit(rng *rand.Rand) func(*patch.Table) {
	return func(table *patch.Table) {
		for _, i := range rng.Perm(designRows - 1)[:1+rng.IntN(3)] {
			row, price, kind := i+2, strconv.Itoa(rng.IntN(300)), []string{"common", "Rare"}[rng.IntN(2)]
			[]func(*patch.Table){
				set(fmt.Sprint("B", row), price), set(fmt.Sprint("C", row), kind), set(fmt.Sprint("A", row), "club"),
				addAfter(row, "new"+price, price, kind), remove(row),
			}[rng.IntN(5)](table)
		}
	}
}

func TestLibreOfficeShowsNothingStale(t *testing.T) {
	office.Need(t)
	// LibreOffice looks at which program saved a workbook before it believes the results.
	own := office.Recalculate(t, design(t))[0]
	bases := [][]byte{own, xlsxtest.Replace(own, "<Application>LibreOffice", "<Application>Microsoft Excel")}
	var written [][]byte
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range 16 {
		r, err := save(bases[i%2], readsItems, randomEdit(rng))
		expect.OK(t, err)
		written = append(written, r.Data)
	}
	parsed := open(bases[1])
	splicedOnly := patch.NewWorkbook(parsed)
	set("B2", "99")(splicedOnly.Sheet(must(parsed.Table(parsed.Sheets[0]))))
	written = append(written, must(splicedOnly.Bytes()))

	shown, fresh := office.Open(t, written...), office.Recalculate(t, written...)
	last, left := len(written)-1, 0
	if maps.Equal(values(shown[last]), values(fresh[last])) {
		t.Fatal("LibreOffice has recalculated a workbook that was only spliced, so this test shows nothing")
	}
	for i, data := range written[:last] {
		ours, want := values(data), values(fresh[i])
		expect.Equal(t, values(shown[i]), want)
		for cell, got := range ours {
			if strings.HasPrefix(cell, "Sums!") && got == parse.NoResult {
				left++
			} else if got != want[cell] {
				t.Errorf("write %d: %s is %q, and in LibreOffice %q", i, cell, got, want[cell])
			}
		}
		for cell := range want {
			if ours[cell] == "" && ours["Sums!A3"] != parse.NoResult { // the array's other cell is then blank
				t.Errorf("write %d: %s is blank", i, cell)
			}
		}
	}
	if left == 0 {
		t.Error("no formula was left for LibreOffice")
	}
}

func TestFormulasOfRealWorkbooks(t *testing.T) {
	office.Need(t)
	var results []recalc.Result
	var written [][]byte
	for _, c := range []struct{ file, sheet, cell, value, want string }{
		{"item-system.xlsx", "通用道具表", "F11", "披风", "通用道具表!C11=初始披风"},
		{"item-subtables.xlsx", "服装数据表", "W4", "50", "服装数据表!AF4=1350"},
		{"item-subtables.xlsx", "服装数据表", "AI4", "2", "服装数据表!AG4="},
	} {
		parsed := open(must(os.ReadFile(testenv.Data(t, "spreadsheets", "luban", c.file))))
		w := patch.NewWorkbook(parsed)
		sheet := parsed.Sheets[slices.IndexFunc(parsed.Sheets, func(s parse.Sheet) bool { return s.Name == c.sheet })]
		set(c.cell, c.value)(w.Sheet(must(parsed.Table(sheet))))
		r := must(recalc.Save(w, recalc.Options{}))
		if !strings.Contains(changed(r), c.want) {
			t.Errorf("%s in %s gives %q, want %q in it", c.cell, c.file, changed(r), c.want)
		}
		results, written = append(results, r), append(written, r.Data)
	}
	for i, fresh := range office.Recalculate(t, written...) {
		ours, theirs := values(written[i]), values(fresh)
		for cell, want := range theirs {
			if sheet := results[i].Changed[0].Sheet; strings.HasPrefix(cell, sheet+"!") && ours[cell] != want && !parse.IsErrorText(want) {
				t.Errorf("%s is %q, and in LibreOffice %q", cell, ours[cell], want)
			}
		}
	}
}
