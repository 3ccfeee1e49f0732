package patch_test

import (
	"encoding/xml"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// FuzzMovedReferences removes a row, and checks that each reference of a formula on another sheet covers the rows that it did.
func FuzzMovedReferences(f *testing.F) {
	for _, formula := range []string{`SUM(Items!B2:$B$9)+Items!C5+C5`, `'Items'!2:4&"Items!B9"`, `[1]Items!B9+Items!B:B+T[B9]`, `Items!B3`} {
		f.Add(formula, uint8(2))
	}
	f.Fuzz(func(t *testing.T, formula string, n uint8) {
		if strings.ContainsFunc(formula, func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }) || strings.HasPrefix(formula, "=") {
			t.Skip("no workbook has this formula")
		}
		gone := int(n) + 1
		data, part := bookWith("cell", "<f>"+html.EscapeString(formula)+"</f>")
		out, err := edited(data, steps(fmt.Sprint("-", gone)))
		want, mayFail := slices.Collect(a1.Refs(formula)), false
		for i, r := range want {
			mayFail = mayFail || r.LastSheet != "" || strings.EqualFold(r.Name, "INDIRECT") || r.Area[a1.Col].First > 3
			rows := &want[i].Area[a1.Row]
			if r.Kind != a1.Cells || r.External || strings.ToLower(r.Sheet) != "items" {
				continue
			}
			if rows.Last >= gone && (rows.Last < a1.Row.Max() || rows.Len() == 1) {
				rows.Last--
			}
			if rows.First > gone {
				rows.First--
			}
			if rows.Len() == 0 && err == nil {
				t.Fatalf("%s loses its row, and is not refused", formula)
			}
			mayFail = mayFail || rows.Len() == 0
		}
		if err != nil {
			if !mayFail {
				t.Fatal(err)
			}
			return
		}
		moved := must(parse.ReadElements(partsOf(out)[part])).Child("sheetData").Child("row").Child("c").Child("f").Text()
		if !slices.EqualFunc(slices.Collect(a1.Refs(moved)), want, func(a, b a1.Ref) bool {
			return a.Area.First() == b.Area.First() && a.Area.Last() == b.Area.Last() && a.Sheet == b.Sheet && a.Name == b.Name
		}) {
			t.Fatalf("without row %d, %s became %s", gone, formula, moved)
		}
	})
}

// FuzzSheetXML checks that a sheet which can be read is either refused, or changed so that it still can be.
func FuzzSheetXML(f *testing.F) {
	f.Add(`<row><c><f t="shared" si="0" ref="A1:A3">B1</f></c><c><v>1</v></c></row><row r="3"><c r="A3"><f t="shared" si="0"/></c></row>`,
		`<cols><col min="1" max="2"/></cols><mergeCells><mergeCell ref="C1:D4"/></mergeCells><dataValidation sqref="A1:A9"><formula1>A1</formula1></dataValidation>`, false)
	f.Add(`<row r="2"><c r="B2" t="inlineStr"><is><t><![CDATA[a]]></t></is></c><extLst/></row><!-- - --><row/>`, `<rowBreaks><brk id="2"/></rowBreaks><autoFilter ref="A1:B2"><filterColumn colId="1"/></autoFilter>`, true)
	f.Fuzz(func(t *testing.T, rows, rest string, transposed bool) {
		parts := partsOf(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Items"}))
		parts["xl/s0.xml"] = "<worksheet><sheetData>" + rows + "</sheetData>" + rest + "</worksheet>"
		book := openBook(zipped(parts))
		if table, err := book.Table(book.Sheets[0]); err != nil || table.Last() > 1000 || !wellFormed(parts["xl/s0.xml"]) {
			t.Skip("it cannot be read")
		}
		w, table := firstSheet(zipped(parts), transposed)
		steps("-1 +2 B4=x |note")(table)
		if out, err := w.Bytes(); err == nil {
			if book = openBook(out); !wellFormed(firstXML(out)) {
				t.Fatalf("it became %s", firstXML(out))
			}
			if _, err := book.Table(book.Sheets[0]); err != nil {
				t.Fatalf("%v: it became %s", err, firstXML(out))
			}
		}
	})
}

func wellFormed(text string) bool { return xml.Unmarshal([]byte(text), new(struct{})) == nil }
