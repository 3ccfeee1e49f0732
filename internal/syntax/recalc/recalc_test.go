package recalc_test

import (
	"fmt"
	"html"
	"strconv"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/syntax/a1"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/internal/syntax/recalc"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(data []byte) *parse.Workbook { return must(parse.OpenWorkbook("items.xlsx", data)) }

// fx is a cell with a formula and its saved result.
func fx(formula string, saved any) string {
	cellType := "n"
	if text, ok := saved.(string); ok {
		cellType = map[bool]string{true: "e", false: "str"}[parse.IsErrorText(text)]
	}
	return fmt.Sprintf(` t="%s"><f>%s</f><v>%v</v>`, cellType, html.EscapeString(formula), saved)
}

func sheet(name string, rows ...string) xlsxtest.Sheet {
	return xlsxtest.Sheet{Name: name, Rows: strings.Join(rows, "\n")}
}

func book(sheets ...xlsxtest.Sheet) []byte { return xlsxtest.Book(nil, sheets...) }

func withNames(data []byte, names string) []byte {
	return xlsxtest.Replace(data, "</sheets>", "</sheets><definedNames>"+names+"</definedNames>")
}

func readsItems(sheet string) bool { return sheet == "Items" }

// save changes the first sheet.
func save(data []byte, read func(string) bool, edit func(*patch.Table)) (recalc.Result, error) {
	parsed := open(data)
	w := patch.NewWorkbook(parsed)
	edit(w.Sheet(must(parsed.Table(parsed.Sheets[0]))))
	return recalc.Save(w, recalc.Options{Read: read})
}

func cellOf(text string) parse.Cell {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return parse.Cell{Kind: parse.Number, Text: text}
	}
	return parse.Cell{Text: text}
}

func set(cell, text string) func(*patch.Table) {
	at, _ := a1.ParseCell(cell)
	return func(t *patch.Table) { t.Row(at[a1.Row]).SetValue(at[a1.Col]-1, cellOf(text)) }
}

func addAfter(row int, cells ...string) func(*patch.Table) {
	return func(t *patch.Table) {
		added := t.Row(row).AddRow()
		for col, text := range cells {
			added.SetValue(col, cellOf(text))
		}
	}
}

func remove(row int) func(*patch.Table) { return func(t *patch.Table) { t.Row(row).Remove() } }

// values returns each cell that is not blank, by a name such as Items!B2.
func values(data []byte) map[string]string {
	all, w := map[string]string{}, open(data)
	for _, s := range w.Sheets {
		for row := range must(w.Table(s)).Rows() {
			for col, c := range row.Cells {
				if !c.Blank() {
					all[s.Name+"!"+parse.CellName(col, row.Number)] = c.Text
				}
			}
		}
	}
	return all
}

// changed lists the new results, as in "Items!C2=40 Items!C3=x".
func changed(r recalc.Result) string {
	var list []string
	now := values(r.Data)
	for _, at := range r.Changed {
		list = append(list, at.Sheet+"!"+at.Cell+"="+now[at.Sheet+"!"+at.Cell])
	}
	return strings.Join(list, " ")
}

var items = sheet("Items", "id|price|sell", "sword|10|"+fx("B2/2", 5), "axe|20|"+fx("B3/2", 10), "bow|30|"+fx("B4/2", 15))

// withSummary returns the items, and a sheet Sums with a formula in A1.
func withSummary(formula string, saved any) []byte {
	data := book(items, sheet("Sums", fx(formula, saved)), sheet("Drop rates", "7"))
	data = withNames(data, `<definedName name="Prices">Items!$B$2:$B$4</definedName><definedName name="Total">SUM(Prices)</definedName>`+
		`<definedName name="Own">Items!$B$3:$B$4</definedName><definedName name="Own" localSheetId="1">Items!$B$1:$B$2</definedName>`+
		`<definedName name="Diagonal">Items!B2</definedName><definedName name="Loop">Loop+Items!$B$1:$B$2</definedName>`)
	return xlsxtest.With(data, "xl/_rels/s0.xml.rels", `<Relationships><Relationship Id="t" Type="x/table" Target="t.xml"/></Relationships>`,
		"xl/t.xml", `<table displayName="Stock" ref="A1:C4"><tableColumns count="3"><tableColumn id="1" name="id"/><tableColumn id="2" name="price"/><tableColumn id="3" name="sell"/></tableColumns></table>`)
}

// MYSTERY stands for any function that cannot be calculated, so that a refusal shows what a write reaches.
func TestAWriteReachesJustWhatDependsOnIt(t *testing.T) {
	edits := map[rune]func(*patch.Table){
		's': set("B2", "12"), 'a': set("B3", "22"), 'n': set("A4", "longbow"),
		'+': addAfter(4, "club", "40"), 'i': addAfter(2, "club", "40"), '-': remove(2), 'x': remove(4),
	}
	for reads, want := range map[string]string{
		`Items!B2`:                            "s-",
		`Items!C3`:                            "a",
		`items!$b$3:$c$4`:                     "ax+",
		`Items!A:A`:                           "n+i-x",
		`Items!3:3`:                           "a",
		`Items!E:F`:                           "+i-x",
		`'Drop rates'!A1:C9`:                  "",
		`"Items!B2"`:                          "",
		`[1]Items!B2`:                         "",
		`RAND()+NOW()`:                        "",
		`Prices`:                              "sa+i-x",
		`Total`:                               "sa+i-x",
		`Own`:                                 "si-",
		`Loop`:                                "si-",
		`Stock[sell]`:                         "sa+i-x",
		`Stock[[#Headers],[price]]`:           "",
		`Stock[[id]:[price]]`:                 "san+i-x",
		`Stock`:                               "san+i-x",
		`ROW(Items!A3)`:                       "i-",
		`ROW()`:                               "",
		`SUMIF(Items!A2:A3,"axe",Items!B2)`:   "sai-",
		`Items!A2:INDEX(Items!C3:C3,1)`:       "sai-",
		`INDIRECT("Items!B"&2)`:               "san+i-x",
		`OFFSET(Items!A1,1,1)`:                "san+i-x",
		`Items!B2:B3 Items!A3:C3`:             "sai-",
		`_xlfn.LET(_xlpm.a,Items!C2,_xlpm.a)`: "s-",
	} {
		data := withSummary("MYSTERY("+reads+")", 1)
		for letter, edit := range edits {
			_, err := save(data, nil, edit)
			if refused := err != nil; refused != strings.ContainsRune(want, letter) {
				t.Errorf("%s after the edit %c: refused is %t (%v)", reads, letter, refused, err)
			} else if refused && !strings.Contains(err.Error(), "#REF!") { // package patch refuses to remove a cell that is named
				expect.Fails(t, err, "items.xlsx:Sums!A1: the formula =MYSTERY(", "depends on this change")
			}
		}
	}
}

func TestResultsFollowAWrite(t *testing.T) {
	for _, c := range []struct {
		formula string
		saved   any
		edit    func(*patch.Table)
		want    string
	}{
		{"SUM(Items!C:C)", 30, set("B2", "12"), "Items!C2=6 Sums!A1=31"},
		{"SUM(Items!C:C)", 30, set("A2", "blade"), ""},
		{"Total", 60, addAfter(4, "club", "40"), "Items!C5=20 Sums!A1=100"},
		{"COUNTA(Stock[id])", 3, remove(3), "Sums!A1=2"},
		{"ROW(Items!A4)", 4, remove(2), "Sums!A1=3"},
		{"Diagonal", 10, set("B2", "12"), "Items!C2=6 Sums!A1=12"},
		{`INDIRECT("Items!B"&3)`, 20, remove(2), "Sums!A1=30"},
		{`IF(Items!B2>10,"dear & <rare>",0)`, 0, set("B2", "12"), "Items!C2=6 Sums!A1=dear & <rare>"},
		{`IF(Items!B2>10,Items!B2>11,"")`, "", set("B2", "12"), "Items!C2=6 Sums!A1=true"},
		{`IF(Items!B2>10,"",1)`, 1, set("B2", "12"), "Items!C2=6 Sums!A1="},
		{`IF(Items!B2>99,MYSTERY(),Items!B2)`, 10, set("B2", "12"), "Items!C2=6 Sums!A1=12"},
		{`_xlfn.XLOOKUP(20,Items!B:B,Items!A:A,"none")`, "axe", set("B2", "20"), "Items!C2=10 Sums!A1=sword"},
		{`_xlfn.XLOOKUP(10,Items!B:B,Items!A:A,"none")`, "sword", set("B2", "12"), "Items!C2=6 Sums!A1=none"},
		{`MAX(Items!B2:B4)`, 30, set("B2", "12"), "Items!C2=6"},
	} {
		r, err := save(withSummary(c.formula, c.saved), nil, c.edit)
		if err != nil {
			t.Errorf("%s: %v", c.formula, err)
		} else if got := changed(r); got != c.want {
			t.Errorf("%s: got %q, want %q", c.formula, got, c.want)
		}
	}
}

func TestSharedFormulasAndTextWithItsSpaces(t *testing.T) {
	follower := ` t="str"><f t="shared" si="0"/><v>Iron %s</v>`
	data := xlsxtest.Book([]string{`<r><t>Ir</t></r><r><t xml:space="preserve">on </t></r><rPh><t>x</t></rPh>`}, sheet("Items", `id| t="s"><v>0</v>`,
		`sword| t="str"><f t="shared" ref="B2:B4" si="0">$B$1&amp;A2</f><v>Iron sword</v>`, "axe|"+fmt.Sprintf(follower, "axe"), "bow|"+fmt.Sprintf(follower, "bow")))
	expect.Equal(t, changed(must(save(data, nil, set("A3", "club")))), "Items!B3=Iron club")
	expect.Equal(t, changed(must(save(data, nil, addAfter(4, "club")))), "Items!B5=Iron club")
	expect.Equal(t, changed(must(save(data, nil, remove(2)))), "")
}

func TestOnlyResultsAreRewritten(t *testing.T) {
	data := withSummary("SUM(Items!C:C)", 30)
	before, after := open(data), open(must(save(data, nil, set("B2", "12"))).Data)
	_, archive := before.Data()
	for _, entry := range archive.File {
		want := must(before.Part(entry.Name)).Source()
		want = strings.NewReplacer(`"B2"><v>10<`, `"B2"><v>12<`, ` t="n"><f>B2/2</f><v>5<`, `><f>B2/2</f><v>6<`, ` t="n"><f>SUM(Items!C:C)</f><v>30<`, `><f>SUM(Items!C:C)</f><v>31<`).Replace(want)
		expect.Equal(t, must(after.Part(entry.Name)).Source(), want)
	}
}

func TestWhatIsReadAndCannotBeCalculatedIsRefused(t *testing.T) {
	for cell, why := range map[string]string{
		fx("B2*RAND()", 3):                    "=B2*RAND() depends on this change and cannot be calculated here, since RAND is not among the functions",
		fx("VLOOKUP(B2,[1]Rates!A:B,2,0)", 3): "it reads another workbook",
		fx("B2*2", 21):                        "does not give the result that was saved in C2",
		fx("B2+C2", 0):                        "it depends on its own result",
		fx("B2+Sums!A1", 13):                  "it reads Sums!A1, which has no result",
		fx(`IF(B2>10,B2>TRUE,0)`, 0):          "spreadsheet programs differ on comparing TRUE",
		` ><f t="array" ref="C2:D2">B2*{1,2}</f><v>10</v>|20`:  "(the first of 2) depends on this change and cannot be calculated here, since it fills several cells",
		` ><f t="dataTable" ref="C2:D2" r1="B2"/><v>10</v>|20`: "it fills several cells",
	} {
		data := book(sheet("Items", "id|price|sell", "sword|10|"+cell), sheet("Sums", fx("MYSTERY(Items!B2)", 3)))
		_, err := save(data, readsItems, set("B2", "12"))
		expect.Fails(t, err, "items.xlsx:Items!C2: the formula =", why, "make this change in a spreadsheet program")
	}
	_, err := save(xlsxtest.Replace(book(items), "</sheets>", `</sheets><calcPr fullPrecision="0"/>`), nil, set("B2", "12"))
	expect.Fails(t, err, "rounds results to what their formats show")
	_, err = save(book(sheet("Items", "id|price|sell", "sword|10|"+fx("B2/2", 7))), nil, addAfter(2, "axe", "20"))
	expect.Fails(t, err, "Items!C3: the formula =B3/2", "saved in C2")
}

func TestAFormulaWhoseInputsStandKeepsItsResult(t *testing.T) {
	data := book(sheet("Items", "id|price|tier|odd", "sword|10|"+fx("IF(B2>50,2,1)", 1)+"|"+fx("MYSTERY(C2)", 9)))
	expect.Equal(t, values(must(save(data, nil, set("B2", "12"))).Data)["Items!D2"], "9")
	_, err := save(data, nil, set("B2", "60"))
	expect.Fails(t, err, "Items!D2")
}

func TestWhatIsNotReadIsLeftWithoutAResult(t *testing.T) {
	data := book(items, sheet("Sums", fx("MYSTERY(Items!C2)", 3)+"|"+fx("A1+1", 4)+"|"+fx("Items!B3", 20)))
	r := must(save(data, readsItems, set("B2", "12")))
	expect.Fails(t, r.Left, "Sums!A1: the formula =MYSTERY(Items!C2) (the first of 2)", "until a spreadsheet program opens")
	now, w := values(r.Data), open(r.Data)
	expect.Equal(t, []string{now["Items!C2"], now["Sums!A1"], now["Sums!B1"], now["Sums!C1"]}, []string{"6", parse.NoResult, parse.NoResult, "20"})
	expect.OK(t, must(w.Table(w.Sheets[0])).Warnings.Err())

	again := must(save(r.Data, nil, set("B2", "14")))
	expect.OK(t, again.Left.Err())
	expect.Equal(t, changed(again), "Items!C2=7")
}

func TestZerosThatStandForNoResultAreNotBuiltOn(t *testing.T) {
	data := xlsxtest.Uncalculated(sheet("Items", "id|price|sell", "sword|0|"+fx("B2/2", 0), "axe|20|"+fx("B3/2", 0)))
	now := values(must(save(data, nil, set("B2", "12"))).Data)
	expect.Equal(t, []string{now["Items!C2"], now["Items!C3"]}, []string{parse.NoResult, parse.NoResult})
}

func TestLinksFromAnotherWorkbook(t *testing.T) {
	other := func(target, formula string, saved any) []byte {
		data := book(sheet("Shop", fx("Notes!A1", saved)), sheet("Notes", fx(formula, saved)))
		data = xlsxtest.Replace(data, "</sheets>", `</sheets><externalReferences><externalReference r:id="e"/></externalReferences>`)
		data = xlsxtest.Replace(data, "</Relationships>", `<Relationship Id="e" Type="x/externalLink" Target="externalLink1.xml"/></Relationships>`)
		return xlsxtest.With(data, "xl/externalLink1.xml", "<externalLink/>",
			"xl/_rels/externalLink1.xml.rels", `<Relationships><Relationship Target="`+target+`" TargetMode="External"/></Relationships>`)
	}
	const lookup = `VLOOKUP("axe",[1]Items!A:C,3,FALSE)`
	for _, c := range []struct {
		target, formula string
		edit            func(*patch.Table)
		refused         bool
	}{
		{"items.xlsx", lookup, set("B3", "22"), true},
		{`file:///C:\game%20data\Items.xlsx`, lookup, remove(3), true},
		{"old-items.xlsx", lookup, set("B3", "22"), false},
		{"items.xlsx", lookup, set("B2", "12"), false},
		{"items.xlsx", lookup, addAfter(2, "club", "40"), false},
		{"items.xlsx", "[1]Items!C3", addAfter(2, "club", "40"), true},
		{"items.xlsx", "MYSTERY([1]Items!C3)", set("B2", "12"), false},
		{"items.xlsx", "MYSTERY([1]Items!C3)", set("B3", "22"), true},
		{"items.xlsx", "[1]!Total/6", set("B2", "12"), true},
	} {
		r, data := must(save(withSummary("1", 1), nil, c.edit)), other(c.target, c.formula, 10)
		expect.OK(t, r.CheckLinks("shop.xlsx", data, func(string) bool { return false }))
		if err := r.CheckLinks("shop.xlsx", data, func(s string) bool { return s == "Shop" }); c.refused {
			expect.Fails(t, err, "shop.xlsx:Shop!A1: the formula =Notes!A1 depends on this change to items.xlsx", "with both open")
		} else {
			expect.OK(t, err)
		}
	}
}

// longList has a price of 1 and a formula in each row. In the formula, # is the row's number and @ that of the next.
func longList(rows int, formula string, saved func(row int) int) []byte {
	lines := make([]string, rows)
	for i := range lines {
		own := strings.ReplaceAll(strings.ReplaceAll(formula, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i+2))
		lines[i] = fmt.Sprintf("item%d|1|%s", i+1, fx(own, saved(i+1)))
	}
	return book(sheet("Items", lines...))
}

// Reading all rows for each row would be over the limit on work, so passing shows that it is not done.
func TestAFormulaInEachRowIsNotQuadratic(t *testing.T) {
	testenv.Slow(t, "makes large workbooks")
	const rows = 21_000
	for formula, c := range map[string]struct {
		saved   func(row int) int
		changed int
	}{
		"VLOOKUP(A#,A:B,2,FALSE)":    {func(int) int { return 1 }, 1},
		"SUMIF(A:A,A#,B:B)+SUM(B:B)": {func(int) int { return 1 + rows }, rows},
		"SUM(B$1:B#)":                {func(row int) int { return row }, 1},
		"B#+C@":                      {func(row int) int { return rows + 1 - row }, rows},
	} {
		r, err := save(longList(rows, formula, c.saved), nil, set(fmt.Sprint("B", rows), "2"))
		expect.OK(t, err)
		expect.Equal(t, len(r.Changed), c.changed)
	}
	_, err := save(longList(rows, `COUNTIF(B:B,">"&ROW())`, func(int) int { return 0 }), nil, set("B1", "2"))
	expect.Fails(t, err, "too much work", "make this change in a spreadsheet program")
}

func BenchmarkSave(b *testing.B) {
	for name, formula := range map[string]string{"one": "B#*1", "lookups": "VLOOKUP(A#,A:B,2,FALSE)", "text": "FIND(\"i\",A#)*B$1"} {
		data := longList(100_000, formula, func(int) int { return 1 })
		b.Run("reaches="+name, func(b *testing.B) {
			for b.Loop() {
				must(save(data, nil, set("B1", "2")))
			}
		})
	}
}

func FuzzFormula(f *testing.F) {
	for _, formula := range []string{`IF(Items!B2>1,"a"&1%,-2^2)`, `VLOOKUP(Items!B2,{1,2;3,4},2)`, `SUMIFS(Prices,Stock[id],"s*")`, `MID(Items!B2,1,`} {
		f.Add(formula)
	}
	f.Fuzz(func(t *testing.T, formula string) {
		if strings.ContainsAny(formula, "|\n") {
			t.Skip("these part a test sheet's cells")
		}
		_, err := save(withSummary(formula, 1), readsItems, set("B2", "12"))
		expect.OK(t, err)
	})
}

func TestARoundingThatProgramsDifferOn(t *testing.T) {
	data := book(sheet("Items", "id|price|sell", "sword|20|"+fx("ROUND(B2*1.15,0)", 23), "axe|50|"+fx("ROUND(B3*1.15,0)", 58)))
	_, err := save(data, nil, set("B2", "50"))
	expect.Fails(t, err, "Items!C2", "a hair under a half")
	expect.Equal(t, changed(must(save(data, nil, set("B3", "20")))), "Items!C3=23")
	byExcel := xlsxtest.Replace(data, "<sheets>", `<fileVersion appName="xl"/><sheets>`)
	expect.Equal(t, changed(must(save(byExcel, nil, set("B2", "50")))), "Items!C2=58")
	data = xlsxtest.Replace(data, "<sheets>", `<fileVersion appName="Calc"/><sheets>`)
	expect.Equal(t, changed(must(save(data, nil, set("B2", "50")))), "Items!C2=57")
}

func TestSubtotalsPassOverHiddenRowsAndOneAnother(t *testing.T) {
	withTotal := func(formula string, result int) []byte {
		data := book(sheet("Items", "id|price", "a|1", "b|2", "part|"+fx("SUBTOTAL(9,B2:B2)", 1), "c|4", "Total|"+fx(formula, result)))
		return xlsxtest.Replace(data, `<row r="3"`, `<row hidden="1" r="3"`)
	}
	expect.Equal(t, changed(must(save(withTotal("SUBTOTAL(109,B2:B5)", 5), nil, set("B5", "10")))), "Items!B6=11")
	_, err := save(withTotal("SUBTOTAL(9,B2:B5)", 7), nil, set("B5", "10"))
	expect.Fails(t, err, "Items!B6", "whether a filter has hidden a row")
}
