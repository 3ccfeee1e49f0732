package source_test

import (
	"testing"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

type sheet = xlsxtest.Sheet

func book(sheets ...sheet) string { return string(xlsxtest.Book(nil, sheets...)) }

func TestWorkbooks(t *testing.T) {
	several := book(
		sheet{Name: "Read me", Rows: "Fill in the other sheets"},
		sheet{Name: "Items", Rows: "key\na\n~filtered"},
		sheet{Name: "Old", Hidden: true, Rows: "key\nb"},
		sheet{Name: "Empty"},
	)
	checkReadings(t, []reading{{
		name: "stored values, not shown ones", file: "a.xlsx",
		text: book(sheet{Name: "S", Rows: "key|rate|price|day\n1001| s=\"1\"><v>3.7499999999999999E-2</v>| s=\"2\"><v>25000</v>| s=\"3\"><v>45366</v>"}),
		want: "{'name':'1001','fields':{'day':'2024-03-15','price':25000,'rate':0.0375}}",
	}, {
		name: "hidden sheet and row", file: "a.xlsx", text: several, want: "{'name':'a'}\n{'name':'filtered'}",
		warnings: list{"a.xlsx:Old: skipped the hidden sheet: name it with --sheet", "a.xlsx:Read me: skipped the sheet, which has no key column"},
	}, {
		name: "hidden sheet by name", file: "a.xlsx", text: several, opts: opts{Sheets: list{"old", "i*"}}, want: "{'name':'a'}\n{'name':'filtered'}\n{'name':'b'}",
	}, {
		name: "misspelt sheet", file: "a.xlsx", text: several, opts: opts{Sheets: list{"Itmes"}}, errors: list{`did you mean "Items"`},
	}, {
		name: "merged title and header", file: "a.xlsx",
		text: book(sheet{Name: "S", Rows: "Shop\nkey|drops||more\na|1|2|x,y\nb||3|1,2", Merges: list{"A1:D1", "B2:C2"}}),
		want: "{'name':'a','fields':{'drops':[1,2],'more':'x,y'}}\n{'name':'b','fields':{'drops':[3],'more':'1,2'}}", warnings: list{"a.xlsx:S!A1: skipped what stands above"},
	}, {
		name: "names over two rows", file: "a.xlsx",
		text: book(sheet{Name: "S", Rows: "key|cost|||n\n|gold|gem|ore\na|1|2|3|4", Merges: list{"A1:A2", "B1:D1", "E1:E2"}}),
		want: "{'name':'a','fields':{'cost':{'gem':2,'gold':1,'ore':3},'n':4}}",
	}, {
		name: "numbers as text", file: "a.xlsx", text: book(sheet{Name: "S", Rows: "key|n\na|1\nb| t=\"str\"><v>2</v>|note"}),
		want: "{'name':'a','fields':{'n':1}}\n{'name':'b','fields':{'n':2}}", warnings: list{"S!C3: skipped column C"},
	}, {
		name: "declared dates and times", file: "a.xlsx", schema: `{"time_zone": "+02:00", "fields": {"day": "date", "at": "datetime", "typed": "datetime"}}`,
		text: book(sheet{Name: "S", Rows: "key|day|at|typed\na| s=\"3\"><v>45366</v>| s=\"3\"><v>45366.75</v>|15/03/2024 18:00"}),
		want: "{'name':'a','fields':{'at':'2024-03-15T16:00:00Z','day':'2024-03-15','typed':'2024-03-15T16:00:00Z'}}",
	}, {
		name: "decimal commas as text", file: "a.xlsx", text: book(sheet{Name: "S", Rows: "key|n\na|3,5\nb|6,25"}),
		warnings: list{`S!B2: a: n: "3,5" may be a number or a list, and stays text: declare the decimal mark with --decimal`},
	}, {
		name: "declared decimal commas", file: "a.xlsx", text: book(sheet{Name: "S", Rows: "key|n\na|3,5\nb|6,25"}), opts: opts{Decimal: ","},
		want: "{'name':'a','fields':{'n':3.5}}\n{'name':'b','fields':{'n':6.25}}",
	}, {
		name: "formula without a result", file: "a.xlsx", text: book(sheet{Name: "S", Rows: "key|n\na| ><f>1+1</f>"}), errors: list{"a.xlsx:S!B2: a: n: the cell holds a formula"},
	}, {
		name: "text that poses as a workbook", file: "a.xlsx", text: "key\na", errors: list{"is not an XLSX workbook"},
	}})
}

func TestWorkbookErrorsNameTheirCells(t *testing.T) {
	s := mustSchema(t, `{"fields": {"price": "int32 required", "rarity": "enum(common, rare)"}}`)
	set := read(opts{Schema: s}, "a.xlsx", book(sheet{Name: "S", Merges: list{"C4:C5"}, Rows: `key|price|rarity
a| ><f>1.1*100</f><v>110.00000000000001</v>|common

b|1|rare
c|2
d|abc|raer
e|110.5
f| t="e"><v>#N/A</v>`}))
	if a, c := set.Records[0].Fields(), set.Records[2].Fields(); a["price"] != int64(110) || c["rarity"] != "rare" {
		t.Errorf("a = %v, c = %v", a, c)
	}
	_, err := apply(registry(t, s), set, source.ApplyOptions{})
	wantProblems(t, "errors", problems(err), `a.xlsx:S!B6: d: price: expected a whole number, not the text "abc"`, `(did you mean "rare"?)`, "a.xlsx:S!B7: e: price", "a.xlsx:S!B8: f: price: the cell holds the error #N/A")
}
