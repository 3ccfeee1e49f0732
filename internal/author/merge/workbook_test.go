package merge_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/author/merge"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/office"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// book makes a workbook from sheets written as "Name: a|b; c|=A2>result".
func book(sheets ...string) []byte {
	var all []xlsxtest.Sheet
	for _, text := range sheets {
		name, text, _ := strings.Cut(text, ": ")
		rows := strings.Split(text, "; ")
		for i, row := range rows {
			cells := strings.Split(row, "|")
			for col, cell := range cells {
				if f, result, ok := strings.Cut(cell, ">"); ok {
					cells[col] = formula(f[1:], result)
				}
			}
			rows[i] = strings.Join(cells, "|")
		}
		all = append(all, xlsxtest.Sheet{Name: name, Rows: strings.Join(rows, "\n")})
	}
	return xlsxtest.Book(nil, all...)
}

// shown undoes book.
func shown(t *testing.T, data []byte) (sheets []string) {
	t.Helper()
	w, err := parse.OpenWorkbook("t", data)
	expect.OK(t, err)
	for n, s := range w.Sheets {
		root, err := w.Part(s.Part())
		expect.OK(t, err)
		formulas := map[string]string{}
		for row := range root.Child("sheetData").Children() {
			for c := range row.Children() {
				formulas[c.Attr("r")] = c.Child("f").Text()
			}
		}
		var rows []string
		for i, cells := range grid(t, data, n) {
			for col := range cells {
				if f := formulas[parse.CellName(col, i+1)]; f != "" {
					cells[col] = "=" + f + ">" + cells[col]
				}
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
		sheets = append(sheets, s.Name+": "+strings.Join(rows, "; "))
	}
	return sheets
}

func mergeBooks(t *testing.T, base, ours, theirs []byte, opts merge.Options) *merge.Result {
	t.Helper()
	opts.File = "t.xlsx"
	r, err := merge.Files(base, ours, theirs, opts)
	expect.OK(t, err)
	return r
}

// savedAgain is a workbook after a program has saved it, as far as the mark of an unsettled merge goes.
func savedAgain(t *testing.T, data []byte) []byte {
	t.Helper()
	from, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	expect.OK(t, err)
	var out bytes.Buffer
	to := zip.NewWriter(&out)
	for _, f := range from.File {
		expect.OK(t, to.Copy(f))
	}
	expect.OK(t, to.Close())
	return out.Bytes()
}

const doubled = "I: key|n|twice; a|1|=B2*2>2; b|2|=B3*2>4; c|3|=B4*2>6"

func TestWorkbookMerges(t *testing.T) {
	for name, c := range map[string]struct {
		base, ours, theirs, want string // sheets, with " & " between them
		opts                     merge.Options
	}{
		"results are not merged": {base: "I: key|n|m|sum; a|1|1|=B2+C2>2", ours: "I: key|n|m|sum; a|5|1|=B2+C2>6", theirs: "I: key|n|m|sum; a|1|7|=B2+C2>8", want: "I: key|n|m|sum; a|5|7|=B2+C2>12"},
		"a formula of a row that moved": {base: doubled, ours: "I: key|n|twice; z|9|=B2*2>18; a|1|=B3*2>2; b|5|=B4*2>10; c|3|=B5*2>6", theirs: "I: key|n|twice; b|2|=B2*3>6; c|3|=B3*2>6; d|4|=B4*2>8",
			want: "I: key|n|twice; z|9|=B2*2>18; b|5|=B3*3>15; c|3|=B4*2>6; d|4|=B5*2>8"},
		"a column between": {base: doubled, ours: "I: key|n|twice; a|1|=B2*4>4; b|2|=B3*2>4; c|3|=B4*2>6", theirs: "I: key|x|n|twice; a|7|1|=C2*2>2; b||2|=C3*2>4; c||3|=C4*2>6",
			want: "I: key|x|n|twice; a|7|1|=C2*4>4; b||2|=C3*2>4; c||3|=C4*2>6"},
		"a value for a formula": {base: doubled, ours: "I: key|n|twice; a|4|=B2*2>8; b|2|=B3*2>4; c|3|=B4*2>6", theirs: "I: key|n|twice; a|1|=B2*2>2; b|2|4; c|3|=B4*2>6",
			want: "I: key|n|twice; a|4|=B2*2>8; b|2|4; c|3|=B4*2>6"},
		"a range that both stretch": {base: "I: key|n; a|1; b|2 & Sum: =SUM(I!B2:B3)>3", ours: "I: key|n; a|1; b|2; c|4 & Sum: =SUM(I!B2:B4)>7", theirs: "I: key|n; a|1; b|2; d|8 & Sum: =SUM(I!B2:B4)>11",
			want: "I: key|n; a|1; b|2; c|4; d|8 & Sum: =SUM(I!B2:B5)>15"},
		"a removed row and its reader": {base: "I: key|n; a|1; b|2; c|=B3+1>3", ours: "I: key|n; a|5; b|2; c|=B3+1>3", theirs: "I: key|n; a|1; c|=B2+1>2", want: "I: key|n; a|5; c|=B2+1>6"},
		"notes without a key":          {base: "N: To do; ; Ask Kim|today", ours: "N: To do|soon; ; Ask Kim|today", theirs: "N: To do; ; Ask Lee|today; Buy milk", want: "N: To do|soon; ; Ask Lee|today; Buy milk"},
		"a cleared note":               {base: "I: key|n; a|1|odd; b|2", ours: "I: key|n; a|1; b|2", theirs: "I: key|n; a|1|odd; b|2|even", want: "I: key|n; a|1; b|2|even"},
		"theirs adds a sheet":          {base: "I: key|n; a|1", ours: "I: key|n; z|9; a|2", theirs: "I: key|n; a|1 & New: =I!B2>1", want: "I: key|n; z|9; a|2 & New: =I!B3>2"},
		"theirs renames a sheet":       {base: "I: key|n; a|1 & S: x", ours: "I: key|n; a|2 & S: x|=I!B2>2", theirs: "J: key|n; a|1 & S: x", want: "J: key|n; a|2 & S: x|='J'!B2>2"},
		"theirs removes a sheet":       {base: "I: key|n; a|1 & S: x", ours: "I: key|n; a|2 & S: x", theirs: "I: key|n; a|1", want: "I: key|n; a|2"},
		"transposed": {base: "T: key|x|y; a|1|2; b|=B2*2>2|=C2*2>4", ours: "T: key|w|x|y; a|7|1|2; b|=B2*2>14|=C2*2>2|=D2*2>4", theirs: "T: key|y|z; c|1|2; a|3|4; b|=B3*2>6|=C3*2>8",
			want: "T: key|w|y|z; c||1|2; a|7|3|4; b|=B3*2>14|=C3*2>6|=D3*2>8", opts: reading(source.Options{Transpose: true})},
	} {
		t.Run(name, func(t *testing.T) {
			of := func(text string) []byte { return book(strings.Split(text, " & ")...) }
			r := mergeBooks(t, of(c.base), of(c.ours), of(c.theirs), c.opts)
			if !r.Clean() || len(r.Warnings) > 0 {
				t.Fatal(r.Conflicts, r.Stale, r.Warnings)
			}
			expect.Equal(t, strings.Join(shown(t, r.Data), " & "), c.want)
		})
	}
}

func TestWorkbookConflicts(t *testing.T) {
	for name, c := range map[string]struct{ base, ours, theirs, says, marked, theirsWins string }{
		"a cell": {"I: key|n|m; a|1|1", "I: key|n|m; a|2|1", "I: key|n|m; a|3|4", `t.xlsx:I!B2: a: n: ours has "2" and theirs "3"; the base has "1"`,
			"I: key|n|m; a|<<<<<<< ours 2 ======= 3 >>>>>>> theirs|4", "I: key|n|m; a|3|4"},
		"a formula": {"I: key|n|m; a|1|=B2>1", "I: key|n|m; z|0|0; a|1|=B3*2>2", "I: key|n|m; a|1|=B2*3>3", `ours has "=B3*2" and theirs "=B3*3"`,
			"I: key|n|m; z|0|0; a|1|<<<<<<< ours =B3*2 ======= =B3*3 >>>>>>> theirs", "I: key|n|m; z|0|0; a|1|=B3*3>3"},
		"a removed row": {"I: key|n; a|1; b|2", "I: key|n; b|2", "I: key|n; a|5; b|2", "I!B2: a: n: ours has removed the row",
			"I: key|n; a|<<<<<<< ours (row removed) ======= 5 >>>>>>> theirs; b|2", "I: key|n; a|5; b|2"},
		"a new reader of a removed row": {"I: key|n; a|1; b|2", "I: key|n; a|1; b|=B2>1", "I: key|n; b|2", `the formula "=B2" of ours refers to cells that theirs has removed`,
			"I: key|n; b|<<<<<<< ours =#REF! ======= 2 >>>>>>> theirs", "I: key|n; b|2"},
		"a sheet each": {"I: key|n; a|1", "I: key|n; a|2 & O: x", "I: key|n; a|1 & T: y", `theirs has added the sheet "T", and ours has added the sheet "O"`,
			"I: key|n; a|2 & O: x", "I: key|n; a|2 & T: y"},
		"a removed sheet": {"I: key|n; a|1 & S: x", "I: key|n; a|1 & S: y", "I: key|n; a|2", `theirs has removed the sheet "S", and ours has changed the sheet "S"`,
			"I: key|n; a|2 & S: y", "I: key|n; a|2"},
	} {
		t.Run(name, func(t *testing.T) {
			of := func(text string) []byte { return book(strings.Split(text, " & ")...) }
			r := mergeBooks(t, of(c.base), of(c.ours), of(c.theirs), merge.Options{})
			if len(r.Conflicts) != 1 || !strings.Contains(r.Conflicts[0].String(), c.says) {
				t.Fatalf("got %v, want one conflict with %s", r.Conflicts, c.says)
			}
			read := func(data []byte) error {
				return source.Parse(&source.Options{}, source.NewContent("t.xlsx", data), nil).Errors.Err()
			}
			expect.Fails(t, read(r.Data), "merge that is not settled")
			expect.Equal(t, strings.Join(shown(t, savedAgain(t, r.Data)), " & "), c.marked)
			if strings.Contains(c.marked, "<<<<<<<") {
				expect.Fails(t, read(savedAgain(t, r.Data)), r.Conflicts[0].Place.String(), "markers of a merge conflict")
			}
			r = mergeBooks(t, of(c.base), of(c.ours), of(c.theirs), merge.Options{Rest: merge.Theirs})
			expect.Equal(t, strings.Join(shown(t, r.Data), " & "), c.theirsWins)
		})
	}
}

func TestAWorkbookThatBothHaveAdded(t *testing.T) {
	r := mergeBooks(t, nil, book("I: key|n; a|1; b|2"), book("I: key|m|n; a|5|1; c|6|3"), merge.Options{})
	expect.Equal(t, shown(t, r.Data), []string{"I: key|m|n; a|5|1; b||2; c|6|3"})
}

func TestArrayFormulasStayOnes(t *testing.T) {
	with := func(rows string) []byte {
		return xlsxtest.Book(nil, xlsxtest.Sheet{Name: "I", Rows: "key|n|f\n" + rows})
	}
	array := func(area, text string) string { return ` ><f t="array" ref="` + area + `">` + text + "</f><v>1</v>" }
	r := mergeBooks(t, with("a|1"), with("z|5\na|1"), with("a|1|"+array("C2", "SUM(B2:B2)")), merge.Options{})
	xlsxtest.Replace(r.Data, `<f t="array" ref="C3">SUM(B3:B3)</f>`, "") // it panics without that

	// One that fills several cells comes with its workbook.
	r = mergeBooks(t, with("y|1\na|1\nb|1"), with("y|1\nz|5\na|1\nb|1"), with("y|1\na|1|"+array("C3:C4", "B3:B4")+"\nb|1|1"), merge.Options{})
	expect.Equal(t, r.Host, "theirs")
	xlsxtest.Replace(r.Data, `<f t="array" ref="C4:C5">B4:B5</f>`, "")
}

func TestTheOrderOfSheetsIsKept(t *testing.T) {
	r := mergeBooks(t, book("A: key|n; a|1", "B: x"), book("A: key|n; a|2", "B: x"), book("B: x", "A: key|n; a|1"), merge.Options{})
	expect.Equal(t, shown(t, r.Data), []string{"B: x", "A: key|n; a|2"})
}

func TestATableOfASpreadsheetProgramGrows(t *testing.T) {
	base := edited(t, nil, func(f *excelize.File) error { return f.AddTable(sheet1, &excelize.Table{Range: "A1:D4", Name: "T"}) })
	ours := edited(t, base, bold("A2"))
	for area, theirs := range map[string][]byte{
		"A1:E5": edited(t, base, set("E1", "weight"), set("E2", 3), row(5, "dart", 1)),
		"A1:C4": edited(t, base, func(f *excelize.File) error { return f.RemoveCol(sheet1, "C") }),
		"A1:E4": edited(t, base, func(f *excelize.File) error { return f.InsertCols(sheet1, "B", 1) }, set("B1", "weight")),
	} {
		r := mergeBooks(t, base, ours, theirs, merge.Options{})
		expect.Equal(t, []any{r.Host, shown(t, r.Data)}, []any{"ours", shown(t, theirs)})
		f, err := excelize.OpenReader(bytes.NewReader(r.Data))
		expect.OK(t, err)
		tables, err := f.GetTables(sheet1)
		expect.OK(t, err)
		expect.Equal(t, tables[0].Range, area)
	}
}

func TestAResultThatCannotBeCalculatedIsNotClean(t *testing.T) {
	with := func(n, m string) []byte { return book("I: key|n|m|f; a|" + n + "|" + m + "|=MYMACRO(B2,C2)>" + n + m) }
	r := mergeBooks(t, with("1", "1"), with("2", "1"), with("1", "3"), merge.Options{})
	expect.Equal(t, r.Clean(), false)
	expect.Fails(t, r.Stale.Err(), "t.xlsx:I!D2", "MYMACRO")
	expect.Equal(t, shown(t, savedAgain(t, r.Data)), []string{"I: key|n|m|f; a|2|3|=MYMACRO(B2,C2)>" + parse.NoResult})
}

// edited returns a workbook after excelize has changed it. With no data, it starts from a table that has some of everything.
func edited(t *testing.T, data []byte, changes ...func(f *excelize.File) error) []byte {
	t.Helper()
	f := excelize.NewFile()
	if data == nil {
		changes = append([]func(*excelize.File) error{
			row(1, "key", "price", "since", "on"), row(2, "axe", 10, day, true), row(3, "bow", 20.5, day, false), row(4, "cap", 30, day, true),
			bold("A1"), validation("B2:B4"), chart("H1"),
		}, changes...)
	} else {
		var err error
		f, err = excelize.OpenReader(bytes.NewReader(data))
		expect.OK(t, err)
	}
	for _, change := range changes {
		expect.OK(t, change(f))
	}
	out, err := f.WriteToBuffer()
	expect.OK(t, err)
	return out.Bytes()
}

const sheet1 = "Sheet1"

var day = time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)

type change = func(f *excelize.File) error

func row(n int, values ...any) change {
	return func(f *excelize.File) error { return f.SetSheetRow(sheet1, fmt.Sprint("A", n), &values) }
}

func set(cell string, v any) change {
	return func(f *excelize.File) error { return f.SetCellValue(sheet1, cell, v) }
}

func bold(cell string) change {
	return func(f *excelize.File) error {
		style, _ := f.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true, Size: 11, Family: "Calibri"}})
		return f.SetCellStyle(sheet1, cell, cell, style)
	}
}

func validation(cells string) change {
	return func(f *excelize.File) error {
		return f.AddDataValidation(sheet1, &excelize.DataValidation{Sqref: cells, Type: "whole", Operator: "greaterThan", Formula1: "1"})
	}
}

func chart(cell string) change {
	return func(f *excelize.File) error {
		return f.AddChart(sheet1, cell, &excelize.Chart{Type: excelize.Col, Series: []excelize.ChartSeries{{Categories: "Sheet1!$A$2:$A$4", Values: "Sheet1!$B$2:$B$4"}}})
	}
}

func comment(cell string) change {
	return func(f *excelize.File) error {
		return f.AddComment(sheet1, excelize.Comment{Cell: cell, Author: "A", Text: "too cheap"})
	}
}

func TestWhatCannotBeMergedIsKeptOrNamed(t *testing.T) {
	base := edited(t, nil)
	for what, extra := range map[string]change{
		"formatting": bold("B3"), "comments": comment("B2"), "validation": validation("A2:A4"), "charts and pictures": chart("H20"),
		"merged cells":              func(f *excelize.File) error { return f.MergeCell(sheet1, "F7", "G7") },
		"sizes of rows and columns": func(f *excelize.File) error { return f.SetColWidth(sheet1, "A", "A", 40) },
		"named ranges": func(f *excelize.File) error {
			return f.SetDefinedName(&excelize.DefinedName{Name: "p", RefersTo: "Sheet1!$B$2"})
		},
		"macros": func(f *excelize.File) error { return f.AddVBAProject([]byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1 code")) },
	} {
		t.Run(what, func(t *testing.T) {
			theirs := edited(t, base, set("B2", 11), extra)
			want := []string{"Sheet1: key|price|since|on; axe|11|2026-03-04|true; bow|20.5|2026-03-04|false; cap|33|2026-03-04|true"}

			r := mergeBooks(t, base, edited(t, base, set("B4", 33)), theirs, merge.Options{})
			expect.Equal(t, []any{r.Clean(), r.Host, r.Warnings.Error(), shown(t, r.Data)}, []any{true, "theirs", "", want})
			expect.Equal(t, changedParts(t, theirs, r.Data), []string{"xl/worksheets/sheet1.xml"})

			ours := edited(t, base, set("B4", 33), bold("A4"))
			r = mergeBooks(t, base, ours, theirs, merge.Options{})
			expect.Equal(t, []any{r.Clean(), r.Host, len(r.Warnings), shown(t, r.Data)}, []any{true, "ours", 1, want})
			expect.Fails(t, r.Warnings, what+": the changes of theirs cannot be merged")
			expect.Equal(t, changedParts(t, ours, r.Data), []string{"xl/worksheets/sheet1.xml"})
		})
	}
}

func changedParts(t *testing.T, before, after []byte) (names []string) {
	t.Helper()
	sums := map[string]uint32{}
	for _, data := range [][]byte{before, after} {
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		expect.OK(t, err)
		for _, f := range archive.File {
			sums[f.Name] ^= f.CRC32
		}
	}
	for name, sum := range sums {
		if sum != 0 {
			names = append(names, name)
		}
	}
	return names
}

func TestRowsTakeTheirStylesAlong(t *testing.T) {
	base := edited(t, nil)
	ours := edited(t, base, bold("B2"))
	theirs := edited(t, base, row(2, "cap", 30, day, true), row(4, "axe", 10, day, true), row(5, "dart", 1, day.AddDate(0, 0, 1), false), set("E1", "until"), set("E3", day))
	r := mergeBooks(t, base, ours, theirs, merge.Options{})
	expect.Equal(t, []any{r.Host, r.Warnings.Error(), shown(t, r.Data)}, []any{"ours", "", shown(t, theirs)})
	f, err := excelize.OpenReader(bytes.NewReader(r.Data))
	expect.OK(t, err)
	style := func(cell string) int { n, _ := f.GetCellStyle(sheet1, cell); return n }
	expect.Equal(t, []int{style("B2"), style("B4"), style("C5"), style("E3")}, []int{0, style("A1"), style("C2"), style("C2")})

	// A comment would stay behind, so its row does too.
	r = mergeBooks(t, base, edited(t, base, comment("B2")), theirs, merge.Options{})
	expect.Fails(t, r.Warnings, "order of rows: the changes of theirs were left out")
	expect.Equal(t, grid(t, r.Data, 0)[1][0], "axe")
}

func TestSavingInLibreOfficeIsNoChange(t *testing.T) {
	office.Need(t)
	base := edited(t, nil, comment("B3"), func(f *excelize.File) error { return f.SetCellFormula(sheet1, "F2", `IF(TRUE, sum( B2:B4 ), "a b")`) })
	saved := office.Open(t, base, edited(t, base, set("B2", 11)), edited(t, base, bold("B2")))
	ours := edited(t, base, set("A4", "hat"))
	for i, want := range []struct{ host, price string }{{"ours", "10"}, {"ours", "11"}, {"theirs", "10"}} {
		r := mergeBooks(t, base, ours, saved[i], merge.Options{})
		cells := grid(t, savedAgain(t, r.Data), 0)
		expect.Equal(t, []any{len(r.Conflicts), r.Host, cells[1][1], cells[3][0]}, []any{0, want.host, want.price, "hat"})
	}
}

func TestANewRowWithAnOldFormulaGetsAWarning(t *testing.T) {
	const old = "S: key|n|sell; a|2|=B2*2>4; b|3|=B3*2>6"
	for ours, want := range map[string]string{
		"S: key|n|sell; a|2|=B2*3>6; b|3|=B3*3>9": `[t.xlsx:S!C4: ours has changed the formulas of the column "sell", but not in the rows that theirs has added: fill those in]`,
		"S: key|n|sell; a|2|=B2*3>6; b|3|=B3*2>6": "[]",
	} {
		says := []string{}
		for _, w := range mergeBooks(t, book(old), book(ours), book(old+"; c|4|=B4*2>8"), merge.Options{}).Warnings {
			says = append(says, w.String())
		}
		expect.Equal(t, fmt.Sprint(says), want)
	}
}
