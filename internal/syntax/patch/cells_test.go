package patch_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func items(rows string) []byte { return xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Items", Rows: rows}) }

func firstXML(data []byte) string { return partsOf(data)["xl/s0.xml"] }

func TestValuesAreStoredByKindAndFormat(t *testing.T) {
	const general, date, clock = 0, 3, 4 // styles
	inline := func(text string) string { return ` t="inlineStr"><is><t>` + text + `</t></is></c>` }
	v := func(text string) string { return "><v>" + text + "</v></c>" }
	when := func(text string) parse.Cell { return parse.Cell{Kind: parse.String, Text: text} }
	for _, c := range []struct {
		style  int
		value  parse.Cell
		want   string
		is1904 bool
	}{
		{style: general, value: num("12.50"), want: v("12.5")},
		{style: general, value: num("-123456789012345"), want: v("-123456789012345")},
		{style: general, value: num("1e300"), want: v("1E+300")},
		{style: general, value: num("9007199254740993"), want: inline("9007199254740993")},
		{style: general, value: num("0.30000000000000004"), want: inline("0.30000000000000004")},
		{style: general, value: num("1e-400"), want: inline("1e-400")},
		{style: general, value: num("007"), want: inline("007")},
		{style: general, value: num("NaN"), want: inline("NaN")},
		{style: general, value: num("0x1p4"), want: inline("0x1p4")},
		{style: date, value: num("5"), want: inline("5")},
		{style: general, value: parse.Cell{Kind: parse.Bool, Text: "TRUE"}, want: ` t="b"` + v("1")},
		{style: general, value: parse.Cell{Text: "12"}, want: inline("12")},
		{style: date, value: parse.Cell{}, want: "/>"},
		{style: date, value: when("2026-12-26"), want: v("46382")},
		{style: date, value: when("2026-12-26T18:00:00Z"), want: v("46382.75")},
		{style: date, value: when("2026-12-26"), want: v("44920"), is1904: true},
		{style: date, value: when("1903-12-31"), want: inline("1903-12-31"), is1904: true},
		{style: date, value: when("1900-02-28"), want: inline("1900-02-28")},
		{style: date, value: when("2026-12-26T18:00:00.0001"), want: inline("2026-12-26T18:00:00.0001")},
		{style: date, value: when("2026-12-26T18:00:00+02:00"), want: inline("2026-12-26T18:00:00+02:00")},
		{style: general, value: when("2026-12-26"), want: inline("2026-12-26")},
		{style: clock, value: when("36:00:00"), want: v("1.5")},
		{style: date, value: when("06:00:00"), want: inline("06:00:00")},
	} {
		data := items(fmt.Sprintf(`id`+"\n"+` s="%d"><v>99</v>`, c.style))
		if c.is1904 {
			data = xlsxtest.Replace(data, "<sheets>", `<workbookPr date1904="1"/><sheets>`)
		}
		set := func(table *patch.Table) { table.Row(2).SetValue(0, c.value) }
		out := must(edited(data, set))
		if want := fmt.Sprintf(`<c r="A2" s="%d"%s</row>`, c.style, c.want); !strings.Contains(firstXML(out), want) {
			t.Errorf("%+v: got %s, want %s", c.value, firstXML(out), want)
		}
		if !bytes.Equal(must(edited(out, set)), out) {
			t.Errorf("%+v: setting it again changed the file", c.value)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	texts := []string{
		"=1+1", "007", "TRUE", "#N/A", "  lead", "trail ", "a\nb", "a\r\nb", "a\tb", "\x00\x01\x1f.", "_x000D_", "_x005F_x0041_", "_x0041\x01.",
		"<&>\"']]>", "剣😀\uffff", strings.Repeat("😀", 16383) + "x",
	}
	file := excelize.NewFile()
	out := must(edited(must(file.WriteToBuffer()).Bytes(), func(table *patch.Table) {
		for i, text := range texts {
			table.Row(i+1).Set(0, text)
		}
	}))
	file = must(excelize.OpenReader(bytes.NewReader(out)))
	_, table := firstSheet(out, false)
	for i, text := range texts {
		if got := must(file.GetCellValue("Sheet1", parse.CellName(0, i+1))); got != text {
			t.Errorf("excelize reads %.40q as %.40q", text, got)
		}
		if got := table.Row(i + 1).Value(0); got.Text != strings.TrimSpace(text) || got.Kind != parse.Plain {
			t.Errorf("%.40q is read as %.40q, of kind %d", text, got.Text, got.Kind)
		}
	}
	for text, want := range map[string]string{strings.Repeat("😀", 16384): "has 32768 characters", "\xff": "not valid UTF-8"} {
		if _, err := edited(out, func(table *patch.Table) { table.Row(1).Set(1, text) }); err == nil || !strings.Contains(err.Error(), "B1: the text") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSettingWhatACellHasChangesNothing(t *testing.T) {
	data := xlsxtest.Book([]string{"<r><t>bo</t></r><r><t>ld</t></r>", `<t xml:space="preserve"> pad</t>`},
		xlsxtest.Sheet{Name: "Items", Rows: ` t="s"><v>0</v>| t="s"><v>1</v>|1.5| ><f>C1*2</f><v>3</v>| t="inlineStr"><is><t xml:space="preserve">pad </t></is>`})
	w, table := firstSheet(data, false)
	row := table.Row(1)
	row.Set(0, "bold")
	row.Set(1, " pad")
	row.SetValue(2, num("1.50"))
	row.SetValue(3, num("3"))
	row.Set(4, "pad ")
	row.Set(9, "")
	row.AddRow().Remove()
	if out := must(w.Bytes()); !bytes.Equal(out, data) || w.Changes() != nil {
		t.Errorf("the changes are %v, and the sheet is %s", w.Changes(), firstXML(out))
	}
}

func TestCellsThatCannotBeWritten(t *testing.T) {
	data := items(` ><f t="shared" ref="A1:A2" si="0">C1+1</f><v>1</v>| cm="1"><f t="array" ref="B1:B2">SORT(C1:C2)</f><v>1</v>| ><f t="dataTable" ref="C1:C2" r1="F1"/><v>1</v>` + "\n" +
		` ><f t="shared" si="0"/><v>1</v>|2|3| t="e" vm="1"><v>#VALUE!</v>| t="str"><f>IF(A1,"","")</f><v></v>`)
	for col, want := range []string{
		"Items!A2: the cell has the formula =C2+1", "Items!B2: the cell is calculated by =SORT(C1:C2), which fills B1:B2",
		"Items!C2: the cell is calculated by =TABLE(F1,)", "Items!D2: the cell holds a picture", `Items!E2: the cell has the formula =IF(A1,"","")`,
	} {
		w, table := firstSheet(data, false)
		table.Row(2).Set(col, "x")
		_, err := w.Bytes()
		if early := table.Row(2).Refusal(col); err == nil || early == nil || early.Error() != err.Error() || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v and beforehand %v, want %s", err, early, want)
		}
	}
	if _, err := edited(data, steps("+1")); err == nil || !strings.Contains(err.Error(), "no row can be added or removed within B1:B2") {
		t.Errorf("a row within an array: %v", err)
	}
	if _, table := firstSheet(data, false); table.AddColumn(table.Row(1), "new") != 5 {
		t.Error("a new column is not to the right of a formula that shows nothing")
	}
}

func TestProtectedSheetTakesWhatItAllows(t *testing.T) {
	data, _ := bookWith("sheet", `<sheetProtection sheet="1" insertRows="0"/><protectedRanges><protectedRange sqref="C2:C3"/></protectedRanges>`)
	data = xlsxtest.Replace(xlsxtest.Replace(data, `<xf numFmtId="165"/>`, `<xf><protection locked="0"/></xf>`), `r="B2"`, `r="B2" s="1"`)
	if got := shown(must(edited(data, steps("B2=x C2=y +2")))); !strings.Contains(got, "a|x|y\nnew\nb") {
		t.Errorf("got\n%s", got)
	}
}

func TestNewCellsLookLikeTheirNeighbours(t *testing.T) {
	data := xlsxtest.Replace(items(""), `<sheetData><row r="1" hidden="false"><c r="A1" t="inlineStr"><is><t></t></is></c></row>`, `<dimension ref="A1:B3"/><sheetData>`+
		`<row r="1" ht="40"><c r="A1" s="5"><v>1</v></c><c r="B1" s="5"><v>1</v></c></row>`+
		`<row r="2" ht="20" hidden="1" spans="1:2"><c r="A2" s="1"><v>2</v></c><c r="B2" s="2"/></row>`+
		`<row r="3" spans="1:1"><c r="A3"><v>3</v></c></row>`)
	got := firstXML(must(edited(data, func(table *patch.Table) {
		table.Row(1).AddRow().SetValue(0, num("7"))
		table.Row(3).SetValue(1, num("8"))
		table.Row(2).SetValue(table.AddColumn(table.Row(1), "n"), num("9"))
	})))
	want := `<dimension ref="A1:C4"/><sheetData>` +
		`<row r="1" ht="40"><c r="A1" s="5"><v>1</v></c><c r="B1" s="5"><v>1</v></c><c r="C1" s="5" t="inlineStr"><is><t>n</t></is></c></row>` +
		`<row r="2" ht="20"><c r="A2" s="1"><v>7</v></c><c r="B2" s="2"/></row>` +
		`<row r="3" ht="20" hidden="1"><c r="A3" s="1"><v>2</v></c><c r="B3" s="2"/><c r="C3"><v>9</v></c></row>` +
		`<row r="4"><c r="A4"><v>3</v></c><c r="B4" s="2"><v>8</v></c></row>`
	if !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBlankColumnsGo(t *testing.T) {
	data, part := bookWith("table", `<table name="T" ref="A1:C6"><autoFilter ref="A1:C6"/>`+threeColumns+`</table>`)
	out := must(edited(must(edited(data, steps("|note"))), func(table *patch.Table) {
		table.RemoveIfBlank(3, 1)
		table.RemoveIfBlank(2, 1)
	}))
	if shown(out) != fiveItems || partsOf(out)[part] != partsOf(data)[part] {
		t.Errorf("a column that was added and removed leaves\n%s\n%s", shown(out), partsOf(out)[part])
	}
	out = must(edited(items("a|b|c|d\n1||| ><f>A2+D1</f><v>1</v>\n2|| t=\"str\"><f>\"\"</f><v/>"), func(table *patch.Table) {
		table.RemoveIfBlank(1, 1)
		table.RemoveIfBlank(2, 1)
	}))
	if got, want := shown(out), "a|c|d\n1||=A2+C1\n2|=\"\""; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFormulasAndResultsAreSet(t *testing.T) {
	data := items("n|s\n1| ><f t=\"shared\" ref=\"B2:B4\" si=\"0\">A2*2</f><v>2</v>\n2| ><f t=\"shared\" si=\"0\"/><v>4</v>\n3| ><f t=\"shared\" si=\"0\"/><v>6</v>")
	w, table := firstSheet(data, false)
	table.Row(2).SetFormula(1, "", num("5"))
	table.Row(2).AddRow().SetFormula(2, "=A2&A4", parse.Cell{Text: "x"})
	w.SetResult("Items", a1.Cell{4, 2}, parse.Cell{Kind: parse.Error, Text: "#N/A"})
	out := must(w.Bytes())
	if got, want := shown(out), "n|s\n1|5\n|=A3*2|=A3&A5\n2|=A4*2\n3|=A5*2"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, want := range []string{`<c r="C3" t="str"><f>A3&amp;A5</f><v>x</v></c>`, `<f t="shared" si="0" ref="B4:B5">A4*2</f>`, `<c r="B5" t="e"><f t="shared" si="0"/><v>#N/A</v></c>`} {
		if !strings.Contains(firstXML(out), want) {
			t.Errorf("%s is not in %s", want, firstXML(out))
		}
	}
	change := w.Changes()[0]
	now, _ := change.Now(a1.Cell{4, 2})
	if got, want := []any{change.Set, change.Shifts[a1.Row].Added(), now}, []any{[]a1.Cell{{2, 2}, {3, 2}, {3, 3}}, []int{3}, a1.Cell{5, 2}}; !reflect.DeepEqual(got, want) {
		t.Errorf("the change is %v, want %v", got, want)
	}
}

func TestOtherEntriesAreCopiedRaw(t *testing.T) {
	var in bytes.Buffer
	archive := zip.NewWriter(&in)
	must(archive.Create("xl/"))
	must(must(archive.CreateHeader(&zip.FileHeader{Name: "xl/vbaProject.bin", Method: zip.Store})).Write([]byte("\x00macros")))
	plain := items(fiveItems)
	for _, f := range must(zip.NewReader(bytes.NewReader(plain), int64(len(plain)))).File {
		must(0, archive.Copy(f))
	}
	must(0, archive.Close())
	entries := func(data []byte) (list []string) {
		for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
			if list = append(list, f.Name); f.Name != "xl/s0.xml" {
				list = append(list, string(must(io.ReadAll(must(f.OpenRaw())))))
			}
		}
		return list
	}
	if got, want := entries(must(edited(in.Bytes(), steps("B2=x -3 +6")))), entries(in.Bytes()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
