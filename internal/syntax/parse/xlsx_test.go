package parse

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

func firstSheet(data []byte) (*Table, error) {
	book, err := OpenWorkbook("f", data)
	if err != nil {
		return nil, err
	}
	return book.Table(book.Sheets[0])
}

func TestCells(t *testing.T) {
	shared := []string{
		`<r><t xml:space="preserve">Iron </t></r><r><rPr><b/></rPr><t>Sword</t></r>`,
		`<t>剣</t><rPh sb="0" eb="1"><t>ケン</t></rPh><phoneticPr fontId="1"/>`,
		`<t>a_x000D_b_x005F_x0041_ &lt;&#233;&#x41;&amp;amp;<![CDATA[<>]]><!-- > --></t>`,
		"<t>\uFFFD</t>",
	}
	for cell, want := range map[string]Cell{
		` s="1"><v>3.7499999999999999E-2</v>`:         {Text: "0.0375", Kind: Number},
		` s="2"><v>25000</v>`:                         {Text: "25000", Kind: Number},
		` ><f>1.1*100</f><v>110.00000000000001</v>`:   {Text: "110", Kind: Number},
		` ><v>1E+15</v>`:                              {Text: "1000000000000000", Kind: Number},
		` s="3"><v>45366</v>`:                         {Text: "2024-03-15", Kind: String},
		` s="3"><v>45366.5</v>`:                       {Text: "2024-03-15T12:00:00", Kind: String},
		` s="4"><v>0.0625</v>`:                        {Text: "01:30:00", Kind: String},
		` s="5"><v>3</v>`:                             {Text: "3", Kind: Number},
		` t='b' x="a>b"><v>1</v>`:                     {Text: "true", Kind: Bool},
		` t="e"><f>x</f><v>#N/A</v>`:                  {Text: "#N/A", Kind: Error},
		` ><f>A1</f>`:                                 {Text: NoResult, Kind: Error},
		` ><f>A1</f><v/>`:                             {Text: NoResult, Kind: Error},
		` t="str"><f>""</f><v></v>`:                   {},
		` t="s"><v>0</v>`:                             {Text: "Iron Sword"},
		` t="s"><x:v>1</x:v>`:                         {Text: "剣"},
		` t="s"><v>2</v>`:                             {Text: "a\rb_x0041_ <éA&amp;<>"},
		` t="s"><v>3</v>`:                             {Text: LostText, Kind: Error},
		` t="d"><v>2024-03-15T00:00:00Z</v>`:          {Text: "2024-03-15", Kind: String},
		` t="inlineStr"><is><t/></is></c><c><v>7</v>`: {},
	} {
		table, err := firstSheet(xlsxtest.Book(shared, xlsxtest.Sheet{Name: "S", Rows: "x|" + cell}))
		if err != nil {
			t.Fatalf("%s: %v", cell, err)
		}
		for row := range table.Rows() {
			if got := row.Cell(1); !got.Equal(want) {
				t.Errorf("%s: got %+v, want %+v", cell, got, want)
			}
		}
	}
	if got, _ := dateText([]byte("43904"), asDate, true); got != "2024-03-15" {
		t.Errorf("day 43904 from 1904 is %s", got)
	}
}

func TestMergedCells(t *testing.T) {
	table, err := firstSheet(xlsxtest.Book(nil, xlsxtest.Sheet{Name: "S", Rows: "a|x\nb||stale\nc", Merges: []string{"B1:C2"}}))
	if want := [][]string{{"a", "x", "x"}, {"b", "x", "x"}, {"c"}}; err != nil || !reflect.DeepEqual(texts(table), want) {
		t.Errorf("got %q, %v", texts(table), err)
	}
}

func TestRealWorkbooksMatchExcelize(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Data(t, "spreadsheets"), "*", "*.xlsx"))
	compared := 0
	for _, file := range files {
		data, _ := os.ReadFile(file)
		book, err := OpenWorkbook(file, data)
		if err != nil {
			t.Fatal(err)
		}
		peer, err := excelize.OpenReader(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		for _, sheet := range book.Sheets {
			table, err := book.Table(sheet)
			if err != nil {
				t.Fatal(err)
			}
			got := map[string]Cell{}
			for row := range table.Rows() {
				for i, c := range row.Cells {
					got[CellName(i, row.Number)] = c
				}
			}
			rows, _ := peer.GetRows(sheet.Name)
			for y, row := range rows {
				for x, want := range row {
					c := got[CellName(x, y+1)]
					if compared++; !c.Merged && !strings.HasSuffix(want, "%") && !strings.EqualFold(c.Text, strings.TrimSpace(want)) {
						t.Errorf("%s %s %s: got %q, want %q", file, sheet.Name, CellName(x, y+1), c.Text, want)
					}
				}
			}
		}
	}
	if compared < 1000 {
		t.Errorf("compared only %d cells", compared)
	}
}

func TestDamagedWorkbookIsNeverMisread(t *testing.T) {
	data := xlsxtest.Book([]string{"<t>sword</t>"}, xlsxtest.Sheet{Name: "S", Rows: "name|price|from\n t=\"s\"><v>0</v>|12| s=\"3\"><v>45000</v>"})
	want := [][]string{{"name", "price", "from"}, {"sword", "12", "2023-03-15"}}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{flipped, data[:i]} {
			if table, err := firstSheet(damaged); err == nil && !reflect.DeepEqual(texts(table), want) {
				t.Fatalf("damage at byte %d gave %q", i, texts(table))
			}
		}
	}
}

func TestWorkbookLimit(t *testing.T) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: MaxSize + 1})
	_ = archive.Close()
	_, err := OpenWorkbook("f", out.Bytes())
	wantError(t, err, "1 GiB when unzipped")
}

func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s" s="0"><v>0</v></c><c t="inlineStr"><is><t>&#65;_x0041_</t></is></c></row><mergeCell ref="B2:C3"/>`)
	f.Fuzz(func(t *testing.T, text string) {
		sh := &sheet{book: &Workbook{strings: []sharedString{{text: "a"}}, dateStyles: []dateStyle{asDate}}}
		if sh.read(strings.NewReader(text)) != nil || sh.area() > 1<<20 {
			return
		}
		last := 0
		for row := range sh.yieldRows {
			if row.Number <= last {
				t.Errorf("row %d follows row %d", row.Number, last)
			}
			last = row.Number
		}
	})
}

// Those who splice a part rely on it that each element and attribute lies within the one around it, after the one before.
func FuzzElements(f *testing.F) {
	f.Add(`<?xml version="1.0"?><x:a b = '1>' c="&amp;"><br><!-- <d> --><e/>t<f><![CDATA[<g>]]></f></x:a>`)
	f.Fuzz(func(t *testing.T, text string) {
		var check func(e Element, from, to int) int
		check = func(e Element, from, to int) int {
			start, end := e.Range()
			inner, innerEnd := e.Inner()
			bounds := []int{from, start}
			for a := range e.Attrs() {
				bounds = append(bounds, a.Start, a.End)
			}
			if bounds = append(bounds, inner, innerEnd, end, to); !slices.IsSorted(bounds) {
				t.Fatalf("<%s> with the text %q lies at %v", e.Name(), e.Text(), bounds)
			}
			for child := range e.Children() {
				inner = check(child, inner, innerEnd)
			}
			return end
		}
		if root, err := ReadElements(text); err == nil {
			check(root, 0, len(text))
		}
	})
}
