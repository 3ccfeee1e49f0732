package patch_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// partsOf returns the text of a workbook's parts by name.
func partsOf(data []byte) map[string]string {
	archive, parts := must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), map[string]string{}
	for _, f := range archive.File {
		if !f.FileInfo().IsDir() {
			parts[f.Name] = string(must(fs.ReadFile(archive, f.Name)))
		}
	}
	return parts
}

func zipped(parts map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		must(must(archive.Create(name)).Write([]byte(parts[name])))
	}
	return must(&out, archive.Close()).Bytes()
}

// fiveItems has a header, and records in the rows 2 to 6.
const fiveItems = "id|price|weight\na|1|1\nb|2|2\nc|3|3\nd|4|4\ne|5|5"

// bookWith returns a workbook with the sheets "Items" and "It's", and the name of the part in which it
// has put some XML. That goes into a sheet or the list of sheets, or is a part that has a type.
func bookWith(where, xml string) (data []byte, part string) {
	parts := partsOf(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Items", Rows: fiveItems}, xlsxtest.Sheet{Name: "It's", Rows: "1"}))
	link := func(from, kind string) {
		links := path.Dir(from) + "/_rels/" + path.Base(from) + ".rels"
		parts[links] = strings.TrimSuffix(parts[links], "</Relationships>")
		if parts[links] == "" {
			parts[links] = "<Relationships>"
		}
		part = "xl/" + kind + ".xml"
		parts[links] += fmt.Sprintf(`<Relationship Id="x" Type="x/%s" Target="/%s"/></Relationships>`, kind, part)
		parts[part] = xml
	}
	switch where {
	case "sheet", "other sheet":
		part = map[string]string{"sheet": "xl/s0.xml", "other sheet": "xl/s1.xml"}[where]
		parts[part] = strings.Replace(parts[part], "<mergeCells></mergeCells>", xml, 1)
	case "cell":
		part = "xl/s1.xml"
		parts[part] = strings.Replace(parts[part], "<v>1</v>", xml, 1)
	case "book":
		part = "xl/workbook.xml"
		parts[part] = strings.Replace(parts[part], "</sheets>", "</sheets>"+xml, 1)
	case "chart":
		link("xl/s1.xml", "drawing")
		parts[part] = "<wsDr/>"
		link(part, "chart")
	case "pivotCacheDefinition", "revisionHeaders", "calcChain":
		link("xl/workbook.xml", where)
	default:
		link("xl/s0.xml", where)
	}
	return zipped(parts), part
}

// steps makes changes such as "-3 +6", which removes row 3 and adds a row after row 6.
func steps(list string) func(*patch.Table) {
	return func(table *patch.Table) {
		for step := range strings.FieldsSeq(list) {
			var n int
			switch step[0] {
			case '-':
				must(fmt.Sscan(step[1:], &n))
				table.Row(n).Remove()
			case '+':
				must(fmt.Sscan(step[1:], &n))
				table.Row(n).AddRow().Set(0, "new")
			case '|':
				table.AddColumn(table.Row(1), step[1:])
			default:
				name, text, _ := strings.Cut(step, "=")
				must(fmt.Sscan(name[1:], &n))
				table.Row(n).Set(int(name[0]-'A'), text)
			}
		}
	}
}

// versions splits text with marks such as «B6→B7» into what it is before and after a change.
func versions(marked string) (before, after string) {
	for i, piece := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
		was, now, _ := strings.Cut(piece, "→")
		if i%2 == 0 {
			now = was
		}
		before, after = before+was, after+now
	}
	return before, after
}

func corner(name string, col, row any, rowOff int) string {
	return fmt.Sprintf("<%s><col>%v</col><colOff>0</colOff><row>%v</row><rowOff>%d</rowOff></%[1]s>", name, col, row, rowOff)
}

const threeColumns = `<tableColumns count="3"><tableColumn id="1" name="id"/><tableColumn id="2" name="price"/><tableColumn id="3" name="weight"/></tableColumns>`

func TestWhatRefersToCellsMovesWithThem(t *testing.T) {
	for _, c := range []struct {
		name, steps, where, xml string
		transposed              bool
	}{
		{name: "a sum takes in a row at its end", steps: "+6", where: "cell", xml: `<f>SUM(Items!B2:B«6→7»)+items!$B$6+B6&amp;"Items!B2:B6"</f>`},
		{name: "and one under the header", steps: "+1", where: "cell", xml: `<f>SUM(Items!B2:B«6→7»,Items!B«3:B6→4:B7»,Items!A1:C1,Items!A1:A1)</f>`},
		{name: "one record's range does not", steps: "+6", where: "cell", xml: `<f>SUM(Items!B6:C6,Items!6:6)</f>`},
		{name: "a range loses its ends", steps: "-2 -6", where: "cell", xml: `<f>SUM('Items'!$B$2:$B$«6→4»,Items!«3:5→2:4»,Items!B:B,Items!B2:B1048576)</f>`},
		{name: "a range whose rows are all replaced", steps: "-5 -6 +6", where: "cell", xml: `<f>SUM(Items!B5:B«6→5»)</f>`},
		{name: "other workbooks stay", steps: "-2", where: "cell", xml: `<f>[1]Items!B2+'[1]Items'!B5+Items!B«5→4»+SUM('Items:It''s'!A1)</f>`},
		{name: "text that names no moving cell", steps: "+6", where: "cell", xml: `<f>INDIRECT("Items!B2")+INDIRECT("Items!B"&amp;9)+Items!B«7→8»</f>`},
		{name: "names", steps: "+6", where: "book", xml: `<definedNames><definedName name="_xlnm.Print_Area">Items!$A$1:$C$«6→7»</definedName>` +
			`<definedName name="_xlnm.Print_Titles">Items!$1:$1</definedName><definedName name="near">Items!$A9</definedName><definedName name="far">Items!$A$«9→10»</definedName></definedNames>`},
		{name: "names of the whole table take a new column", steps: "|note", where: "book", xml: `<definedNames><definedName name="_xlnm._FilterDatabase">Items!$A$1:$«C→D»$6</definedName>` +
			`<definedName name="all">Items!$A$1:$C$6</definedName></definedNames>`},
		{name: "merged ranges", steps: "-3 +6", where: "sheet", xml: `<mergeCells count="«4→2»">«<mergeCell ref="E2:E3"/><mergeCell ref="F3:G3"/>→»<mergeCell ref="«E5:E6→E4:E5»"/><mergeCell ref="H2:H«5→4»"/></mergeCells>`},
		{name: "a list goes with its last member", steps: "-3", where: "sheet", xml: `<a/>«<hyperlinks><hyperlink ref="A3"/></hyperlinks><dataValidations count="1"><dataValidation sqref="A3 C3"/></dataValidations>→»<b/>`},
		{name: "links", steps: "+2", where: "sheet", xml: `<hyperlinks><hyperlink ref="A2" location="Items!B«4→5»"/><hyperlink ref="A«3→4»" location="'It''s'!B4"/></hyperlinks>`},
		{name: "validation covers a new row", steps: "+6 +6", where: "sheet", xml: `<dataValidation sqref="«B2:B6 C6→B2:B8 C6:C8» A1"><formula1>$A$2:$A$«6→8»</formula1><formula2>"a,B7"</formula2></dataValidation>`},
		{name: "a rule's first row goes", steps: "-2", where: "sheet", xml: `<conditionalFormatting sqref="B2:B«6→5»"><cfRule><formula>B2&gt;B1*$E$«9→8»</formula><cfvo val="$E$«9→8»"/></cfRule></conditionalFormatting>`},
		{name: "a rule about the row above", steps: "+2", where: "sheet", xml: `<conditionalFormatting sqref="«B3:B6→B4:B7»"><cfRule><formula>«B3=B2→B4=B3»</formula></cfRule></conditionalFormatting>`},
		{name: "a rule about a far cell", steps: "+4", where: "sheet", xml: `<conditionalFormatting sqref="«F9→F10»"><cfRule><formula>B2&gt;B«6→7»</formula></cfRule></conditionalFormatting>`},
		{name: "a list from another sheet", steps: "+6", where: "other sheet", xml: `<extLst><ext><x14:dataValidation><x14:formula1><xm:f>Items!$A$2:$A$«6→7»</xm:f></x14:formula1><xm:sqref>A2:A9</xm:sqref></x14:dataValidation></ext></extLst>`},
		{name: "a rule in an extension", steps: "+6", where: "sheet", xml: `<extLst><ext><x14:conditionalFormatting><x14:cfRule><xm:f>B2</xm:f></x14:cfRule><xm:sqref>B2:B«6→7»</xm:sqref></x14:conditionalFormatting></ext></extLst>`},
		{name: "sparklines", steps: "-3", where: "sheet", xml: `<extLst><ext><sparklineGroups>«<sparklineGroup><color/><sparklines><sparkline><f>Items!B3:C3</f><sqref>D3</sqref></sparkline></sparklines></sparklineGroup>→»` +
			`<sparklineGroup><sparklines><sparkline><f>Items!«B4:C4→B3:C3»</f><sqref>D«4→3»</sqref></sparkline></sparklines></sparklineGroup></sparklineGroups></ext></extLst>`},
		{name: "a filter and its order", steps: "+6 |note", where: "sheet", xml: `<autoFilter ref="A1:«C6→D7»"><filterColumn colId="1"/><sortState ref="A2:C«6→7»"><sortCondition ref="B2:B«6→7»"/></sortState></autoFilter>`},
		{name: "page breaks", steps: "-3", where: "sheet", xml: `<rowBreaks count="«2→1»" manualBreakCount="«2→1»">«<brk id="2" man="1"/>→»<brk id="«4→3»" man="1"/></rowBreaks><colBreaks><brk id="4"/></colBreaks>`},
		{name: "columns", steps: "-2 +3 +3", transposed: true, where: "sheet", xml: `<cols>«<col min="2" max="2"/>→»<col min="«3→2»" max="«3→4»"/><col min="«4→5»" max="16384"/></cols>` +
			`<autoFilter ref="A1:«C→D»6">«<filterColumn colId="1"/>→»<filterColumn colId="«2→1»"/></autoFilter><colBreaks><brk id="«3→4»"/></colBreaks>`},
		{name: "a table", steps: "+6", where: "table", xml: `<table name="T" ref="A1:C«6→7»"><autoFilter ref="A1:C«6→7»"/>` + threeColumns + `</table>`},
		{name: "a table with totals", steps: "+5 +6", where: "table", xml: `<table name="T" ref="A1:C«6→7»" totalsRowCount="1"><autoFilter ref="A1:C«5→6»"/>` + threeColumns + `</table>`},
		{name: "a table's columns", steps: "B1=cost |a&b", where: "table", xml: `<table name="T" ref="A1:«C→D»6"><autoFilter ref="A1:«C→D»6"/><tableColumns count="«3→4»"><tableColumn id="1" name="id"/><tableColumn id="7" name="«price→cost»"/>` +
			`<tableColumn id="3" name="weight"><calculatedColumnFormula>T[[#This Row],[«price→cost»]]+SUM([«price→cost»])</calculatedColumnFormula></tableColumn>«→<tableColumn id="8" name="a&amp;b"/>»</tableColumns></table>`},
		{name: "a table loses a column and gains one", steps: "-2 +3", transposed: true, where: "table", xml: `<table name="T" ref="A1:C6"><tableColumns count="3"><tableColumn id="1" name="id"/>«<tableColumn id="2" name="price"/>→»` +
			`<tableColumn id="3" name="weight"/>«→<tableColumn id="4" name="new"/>»</tableColumns></table>`},
		{name: "comments", steps: "-3", where: "comments", xml: `<comments><commentList>«<comment ref="A3"><text/></comment>→»<comment ref="B«5→4»"/></commentList></comments>`},
		{name: "threads", steps: "-3", where: "threadedComment", xml: `<ThreadedComments>«<threadedComment ref="A3"/><threadedComment ref="A3" parentId="1"/>→»<threadedComment ref="B«5→4»"/></ThreadedComments>`},
		{name: "the boxes of comments", steps: "-3", where: "vmlDrawing", xml: `<xml>«<v:shape><x:ClientData><x:Row>2</x:Row><x:Column>0</x:Column></x:ClientData></v:shape>→»` +
			`<v:shape><div>a<br>b</div><x:ClientData><x:Anchor> 2, 15, «3→2», 10, 4, 15, «7→6», 4</x:Anchor><x:Row>«4→3»</x:Row><x:Column>1</x:Column></x:ClientData></v:shape>` +
			`<v:shape><x:ClientData><x:Anchor>2,0,«8→7»,0,4,0,«9→8»,0</x:Anchor><x:FmlaLink>$B$«6→5»</x:FmlaLink></x:ClientData></v:shape></xml>`},
		{name: "a control", steps: "+6", where: "ctrlProp", xml: `<formControlPr fmlaLink="$E$«9→10»" fmlaRange="$A$2:$A$«6→7»"/>`},
		{name: "drawings", steps: "+3", where: "drawing", xml: `<wsDr><twoCellAnchor>` + corner("from", 4, 1, 0) + corner("to", 9, "«9→10»", 5) + `<sp textlink="$B$«6→7»"/></twoCellAnchor>` +
			`<twoCellAnchor editAs="oneCell">` + corner("from", 4, 1, 0) + corner("to", 9, 9, 5) + `</twoCellAnchor>` +
			`<twoCellAnchor editAs="absolute">` + corner("from", 4, 8, 0) + corner("to", 9, 9, 5) + `</twoCellAnchor>` +
			`<twoCellAnchor>` + corner("from", 4, 2, 0) + corner("to", 5, 3, 0) + `<pic/></twoCellAnchor>` +
			`<oneCellAnchor>` + corner("from", 4, "«3→4»", 0) + `</oneCellAnchor></wsDr>`},
		{name: "a drawing beside a new column", steps: "+3", transposed: true, where: "drawing", xml: `<wsDr><twoCellAnchor>` + corner("from", "«4→5»", 1, 0) + corner("to", "«9→10»", 9, 5) + `</twoCellAnchor></wsDr>`},
		{name: "a saved view", steps: "-3", where: "sheet", xml: `<customSheetView><selection sqref="B5"/><autoFilter ref="$A$1:$C$«6→5»"/></customSheetView>`},
		{name: "an icon goes with its row", steps: "-3", where: "drawing", xml: `<wsDr>«<twoCellAnchor>` + corner("from", 4, 2, 0) + corner("to", 5, 3, 0) + `<pic/></twoCellAnchor>` +
			`<oneCellAnchor>` + corner("from", 4, 2, 0) + `<ext cy="190500"/><pic/></oneCellAnchor>→»<oneCellAnchor>` + corner("from", 4, 2, 0) + `<ext cy="999999"/><pic/></oneCellAnchor></wsDr>`},
		{name: "a chart", steps: "+6", where: "chart", xml: `<c:chartSpace><c:f>Items!$B$1</c:f><c:f>(Items!$B$2:$B$3,[0]Items!$B$5:$B$«6→7»)</c:f><c15:sqref>Items!$A$2:$A$«6→7»</c15:sqref></c:chartSpace>`},
		{name: "a pivot table's source", steps: "+6", where: "pivotCacheDefinition", xml: `<d><worksheetSource ref="A1:C«6→7»" sheet="Items"/><worksheetSource ref="A1:C6" sheet="Items" r:id="1"/></d>`},
		{name: "a pivot table", steps: "+6", where: "pivotTable", xml: `<pivotTableDefinition name="P"><location ref="«A9:B12→A10:B13»"/></pivotTableDefinition>`},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := versions(c.xml)
			data, part := bookWith(c.where, before)
			w, table := firstSheet(data, c.transposed)
			steps(c.steps)(table)
			out, err := w.Bytes()
			if err != nil {
				t.Fatal(err)
			}
			if got := partsOf(out)[part]; !strings.Contains(got, after) {
				t.Errorf("got\n%s\nwant\n%s", got[max(len(got)-len(after)-200, 0):], after)
			}
		})
	}
}

func TestWhatWouldBreakIsRefused(t *testing.T) {
	table := `<table name="T" ref="A1:C6">` + threeColumns + `</table>`
	for _, c := range []struct{ steps, where, xml, want string }{
		{"-3", "cell", `<f>Items!B3*2</f>`, `items.xlsx:It's!A1: the formula =Items!B3*2 would give #REF! without row 3 of the sheet "Items"`},
		{"-3 -4", "cell", `<f>SUM(Items!B3:C4)</f>`, `without rows 3 to 4`},
		{"-3", "cell", `<f>SUM('Items:It''s'!B5)</f>`, `several sheets`},
		{"-3", "cell", `<f>INDIRECT("Items!B5")</f>`, `=INDIRECT("Items!B5") names "Items!B5" in quotes`},
		{"-3", "book", `<definedNames><definedName name="base">Items!$B$3</definedName></definedNames>`, `the name "base" for =Items!$B$3 would give #REF!`},
		{"-3", "chart", `<c><f>Items!$B$3:$C$3</f></c>`, `the series of a chart (xl/chart.xml) =Items!$B$3:$C$3 would give #REF!`},
		{"-3", "sheet", `<dataValidation sqref="C2:C6"><formula1>$B$3</formula1></dataValidation>`, `the validation of C2:C6 =$B$3 would`},
		{"-3", "sheet", `<extLst><ext><new:thing ref="B5"/></ext></extLst>`, `the element "new:thing" in xl/s0.xml refers to "B5"`},
		{"-3", "revisionHeaders", `<headers/>`, `stop sharing it`},
		{"-3", "drawing", "\xff\xfe<\x00a\x00/\x00>\x00", `xl/drawing.xml: it is not in UTF-8`},
		{"+3", "pivotTable", `<d name="P"><location ref="E2:F5"/></d>`, `Items!E2: no row can be added or removed within the pivot table "P"`},
		{"E3=x", "pivotTable", `<d name="P"><location ref="E2:F5"/></d>`, `Items!E3: the cell lies in the pivot table "P"`},
		{"-1", "table", table, `the table "T" would lose its header row`},
		{"-2 -3 -4 -5 -6", "table", table, `the table "T" would be left without data`},
		{"B1=ID", "table", table, `Items!B1: the table "T" would have two columns named "ID"`},
		{"B1=", "table", table, `Items!B1: the cell names a column of the table "T"`},
		{"B6=x", "table", strings.Replace(table, "ref", `totalsRowCount="1" ref`, 1), `the total row of the table "T"`},
		{"B3=x", "sheet", `<mergeCells><mergeCell ref="B2:B3"/></mergeCells>`, `Items!B3: the cell is merged with others in B2:B3`},
		{"+2", "sheet", `<mergeCells><mergeCell ref="A2:A3"/></mergeCells>`, `Items!A3: the cell is merged with others in A2:A3`},
		{"B3=x", "sheet", `<sheetProtection sheet="1"/>`, `Items!B3: the sheet is protected, and the cell is locked`},
		{"+3", "sheet", `<sheetProtection sheet="1" deleteRows="0"/>`, `no row may be added`},
		{"-3", "sheet", `<sheetProtection sheet="true" insertRows="false"/>`, `no row may be removed`},
		{"B3=x", "book", `<fileSharing reservationPassword="CC3D"/>`, `asks for a password`},
		{"+1048576", "sheet", ``, `more than 1048576 rows`},
	} {
		data, _ := bookWith(c.where, c.xml)
		if out, err := edited(data, steps(c.steps)); out != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s: got %v, want %s", c.steps, c.xml, err, c.want)
		}
	}
}

func TestSignedWorkbookIsRefused(t *testing.T) {
	parts := partsOf(items(fiveItems))
	parts["_rels/.rels"] = `<Relationships><Relationship Id="s" Type="x/digital-signature/origin" Target="_xmlsignatures/origin.sigs"/></Relationships>`
	parts["_xmlsignatures/origin.sigs"] = ""
	if _, err := edited(zipped(parts), steps("B2=x")); err == nil || !strings.Contains(err.Error(), "is digitally signed") {
		t.Errorf("got %v", err)
	}
}

func TestFormulasOfASheetWhoseRowsChange(t *testing.T) {
	// Cells that start with = are formulas.
	for _, c := range []struct{ name, rows, steps, want string }{
		{"a running total", "n|s\n1|=SUM(A$2:A2)\n2|=SUM(A$2:A3)", "+3", "n|s\n1|=SUM(A$2:A2)\n2|=SUM(A$2:A3)\nnew|=SUM(A$2:A4)"},
		{"a running total of one row", "n|s\n1|=SUM(A$2:A2)", "+2", "n|s\n1|=SUM(A$2:A2)\nnew|=SUM(A$2:A3)"},
		{"a share", "n|s\n1|=A2/SUM(A$2:A$3)\n2|=A3/SUM(A$2:A$3)", "+3", "n|s\n1|=A2/SUM(A$2:A$4)\n2|=A3/SUM(A$2:A$4)\nnew|=A4/SUM(A$2:A$4)"},
		{"under the header", "n|s\n1|=A2*$C$3\n2|=A3*$C$3", "+1", "n|s\nnew|=A2*$C$4\n1|=A3*$C$4\n2|=A4*$C$4"},
		{"a model that goes", "n|s\n1|=A2*2\n2|=A3*2", "+3 -3", "n|s\n1|=A2*2\nnew|=A3*2"},
		{"a formula that is no pattern", "n|s\n1|7\n2|=A3*2", "+3", "n|s\n1|7\n2|=A3*2\nnew"},
		{"a cell that the caller sets", "s|n\n=B2|1\n=B3|2", "+3", "s|n\n=B2|1\n=B3|2\nnew|"},
		{"a balance", "n|s\n1|=B1+A2\n2|=B2+A3", "+3 +3", "n|s\n1|=B1+A2\n2|=B2+A3\nnew|=B3+A4\nnew|=B4+A5"},
		{"a summary beside the data", "n|s\n1|=SUM(A2:A3)\n2", "+3", "n|s\n1|=SUM(A2:A4)\n2\nnew"},
	} {
		var rows []string
		for line := range strings.SplitSeq(c.rows, "\n") {
			cells := strings.Split(line, "|")
			for i, cell := range cells {
				if formula, ok := strings.CutPrefix(cell, "="); ok {
					cells[i] = " ><f>" + formula + "</f><v>1</v>"
				}
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
		out, err := edited(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Items", Rows: strings.Join(rows, "\n")}), steps(c.steps))
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := shown(out); got != strings.TrimSuffix(c.want, "|") {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestCalculatedColumnFillsANewRow(t *testing.T) {
	data, _ := bookWith("table", `<table name="T" ref="A1:C6">`+strings.Replace(threeColumns, `"weight"/>`, `"weight"><calculatedColumnFormula>B2*T[[#This Row],[price]]</calculatedColumnFormula></tableColumn>`, 1)+`</table>`)
	if got, want := shown(must(edited(data, steps("+6")))), fiveItems+"\nnew||=B7*T[[#This Row],[price]]"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestArrayFormulaOfOneCellFillsANewRow(t *testing.T) {
	cell := ` cm="1"><f t="array" ref="B%d">MAX(A%[1]d*{1,2})</f><v>1</v>`
	got := firstXML(must(edited(items("n|s\n1|"+fmt.Sprintf(cell, 2)+"\n2|"+fmt.Sprintf(cell, 3)), steps("+3"))))
	if want := `<c r="B4" cm="1"><f t="array" ref="B4">MAX(A4*{1,2})</f></c>`; !strings.Contains(got, want) {
		t.Errorf("%s is not in %s", want, got)
	}
}

func TestArrayFormulaOfManyRowsStaysInLineWithItsInputs(t *testing.T) {
	rows := `n|s` + "\n" + `1| ><f t="array" ref="B2:B3">A2:A3*2</f><v>2</v>` + "\n2|4"
	for step, want := range map[string]string{"+1": `ref="B3:B4">A3:A4*2<`, "+3": `ref="B2:B3">A2:A3*2<`} {
		if got := firstXML(must(edited(items(rows), steps(step)))); !strings.Contains(got, want) {
			t.Errorf("%s: %s is not in %s", step, want, got)
		}
	}
}

func TestListBesideTheRecordsKeepsItsEntries(t *testing.T) {
	rows := "id|rarity||# rarities|price\na| ><f>INDEX($D$2:$D$3,1)</f><v>1</v>||common|1\nb|x||rare|2\nc|x|||3\ntotal|||| ><f>SUM($E$2:$E$4)</f><v>6</v>"
	if _, err := edited(items(rows), steps("-3")); err == nil || strings.Contains(err.Error(), "SUM") || !strings.Contains(err.Error(), "=INDEX($D$2:$D$3,1) reads a list beside the records, which would lose D3") {
		t.Errorf("got %v", err)
	}
	if _, err := edited(items(rows), steps("-4")); err != nil {
		t.Errorf("a row below the list: %v", err)
	}
	data, _ := bookWith("table", `<table name="T" ref="A1:C6">`+threeColumns+`</table>`)
	parts := partsOf(xlsxtest.Replace(data, `<Relationship Id="x"`, `<Relationship Id="y" Type="x/table" Target="side.xml"/><Relationship Id="x"`))
	parts["xl/side.xml"] = `<table name="Side" ref="E1:G3">` + threeColumns + `</table>`
	if _, err := edited(zipped(parts), steps("-3")); err == nil || !strings.Contains(err.Error(), `the tables "Side" and "T" both have data in it`) {
		t.Errorf("got %v", err)
	}
}

func TestNewFieldJoinsNoSum(t *testing.T) {
	book := openBook(items("a|b|sum\n1|2| ><f>SUM(A2:B2)</f><v>3</v>"))
	w := patch.NewWorkbook(book)
	w.Sheet(must(book.Table(book.Sheets[0])).Across()).Row(2).AddRow().Set(0, "new")
	if got, want := shown(must(w.Bytes())), "a|b|new|sum\n1|2||=SUM(A2:B2)"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestMergedValueOutlivesItsRow(t *testing.T) {
	data, _ := bookWith("sheet", `<mergeCells><mergeCell ref="B2:B4"/></mergeCells>`)
	if got, want := shown(must(edited(data, steps("-2")))), "id|price|weight\nb|1|2\nc|1|3\nd|4|4\ne|5|5"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := shown(must(edited(data, steps("B2=x B3=x B4=x")))); !strings.Contains(got, "a|x|1\nb|x|2\nc|x|3") {
		t.Errorf("all its cells were given one value, and it has\n%s", got)
	}
}

func TestCalcChainGoesOnlyWhenFormulasMove(t *testing.T) {
	data, chain := bookWith("calcChain", `<calcChain><c r="C6" i="1"/></calcChain>`)
	parts := partsOf(xlsxtest.Replace(data, `<c r="C6">`, `<c r="C6"><f>B6</f>`))
	parts["[Content_Types].xml"] = `<Types><Override PartName="/xl/calcChain.xml"/><Override PartName="/xl/s0.xml"/></Types>`
	if after := partsOf(must(edited(zipped(parts), steps("B3=x")))); after[chain] != parts[chain] {
		t.Error("it went with a change to a value")
	}
	for name, text := range partsOf(must(edited(zipped(parts), steps("-3")))) {
		if strings.Contains(name+text, "calcChain") {
			t.Errorf("%s is left: %s", name, text)
		}
	}
}
