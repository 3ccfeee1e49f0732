package parse

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func texts(t *Table) (rows [][]string) {
	for row := range t.Rows() {
		var cells []string
		for _, c := range row.Cells {
			cells = append(cells, c.Text)
		}
		rows = append(rows, cells)
	}
	return rows
}

func TestCSVSpectrum(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Data(t, "csv-spectrum", "csvs"), "*.csv"))
	if len(files) != 11 {
		t.Fatalf("found %d files, want 11", len(files))
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		table, err := CSV(file, string(data), 0)
		if err != nil {
			t.Fatal(err)
		}
		var got, want []map[string]string
		rows := texts(table)
		for _, row := range rows[1:] {
			record := map[string]string{}
			for i, cell := range row {
				record[rows[0][i]] = cell
			}
			got = append(got, record)
		}
		data, _ = os.ReadFile(testenv.Data(t, "csv-spectrum", "json", strings.TrimSuffix(filepath.Base(file), ".csv")+".json"))
		if err := json.Unmarshal(data, &want); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q (%v)", file, got, want, err)
		}
	}
}

func TestCSV(t *testing.T) {
	for text, want := range map[string][][]string{
		"a;b\nx;0,75\ny;1,5":           {{"a", "b"}, {"x", "0,75"}, {"y", "1,5"}},
		"a,b\nx,p;q;r\ny,s;t;u":        {{"a", "b"}, {"x", "p;q;r"}, {"y", "s;t;u"}},
		"a\tb\rx, y\t\r":               {{"a", "b"}, {"x, y", ""}},
		"sep=|\na,b|c":                 {{"a,b", "c"}},
		"a, \"b, c\" ,\" d \"":         {{"a", "b, c", " d "}},
		"a,b\n\"Lucky\" Coin,12\" pan": {{"a", "b"}, {`"Lucky" Coin`, `12" pan`}},
		"a,b\n'=SUM(A1),'tis":          {{"a", "b"}, {"=SUM(A1)", "'tis"}},
		"\"a\";\"b\"\n\"x,y\";\"z,w\"": {{"a", "b"}, {"x,y", "z,w"}},
	} {
		table, err := CSV("f", text, 0)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := texts(table); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCSVPlaces(t *testing.T) {
	table, _ := CSV("f", "a,b\r\n\"x\r\ny\",1\r\n\r\nz,2", 0)
	var got [][3]int
	for row := range table.Rows() {
		got = append(got, [3]int{row.Number, row.Line, row.EndLine})
	}
	if want := [][3]int{{1, 1, 1}, {2, 2, 3}, {3, 4, 4}, {4, 5, 5}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCSVRefusesStrayQuotes(t *testing.T) {
	_, err := CSV("f", "a,b\nx,\"open\ny,2\n", 0)
	wantError(t, err, "f:2: cell B2: the quote that opens this cell is never closed")
	_, err = CSV("f", "a,b\nx,\"open\ny,\"closed\"\n", 0)
	wantError(t, err, "f:2: cell B2: text follows the quote that closes this cell on line 3")
	_, err = CSV("f", strings.Repeat("a,", maxColumns+1), ',')
	wantError(t, err, "16384 columns")
}

// FuzzCSV checks that what the standard library writes comes back.
func FuzzCSV(f *testing.F) {
	f.Add("a\"b", "'=c,\nd")
	f.Fuzz(func(t *testing.T, a, b string) {
		if table, err := CSV("f", a+b, 0); err == nil {
			if rows := texts(table); len(rows) != table.Len {
				t.Fatalf("%q has %d rows, not %d", a+b, len(rows), table.Len)
			}
			for row := range table.Rows() {
				if alone := table.Row(row.Number); !reflect.DeepEqual(alone, row) || len(row.Cells) > table.Width {
					t.Fatalf("row %+v, and alone %+v", row, alone)
				}
			}
		}
		a, b = strings.TrimSpace(a), strings.TrimSpace(b)
		var text strings.Builder
		_ = csv.NewWriter(&text).WriteAll([][]string{{"x", ProtectFormula(a), ProtectFormula(b)}})
		table, err := CSV("f", text.String(), ',')
		if err != nil || !reflect.DeepEqual(texts(table), [][]string{{"x", a, b}}) {
			t.Errorf("%q does not come back: %v", text.String(), err)
		}
	})
}
