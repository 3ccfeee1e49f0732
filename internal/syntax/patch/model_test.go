package patch_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
)

// A modelRow is a record in a plain grid. Its formula refers to a record, wherever that stands.
type modelRow struct {
	cells  [4]string
	target *modelRow
	row    *patch.Row
}

// A modelSheet is the records in order. Formulas lie after their cells.
type modelSheet struct {
	rows       []*modelRow
	transposed bool
}

const formulaCol = 4

func (s modelSheet) name(record, col int) string {
	if s.transposed {
		return parse.CellName(record, col+1)
	}
	return parse.CellName(col, record+1)
}

func (s modelSheet) formula(r *modelRow) string {
	if r.target == nil {
		return ""
	}
	return s.name(slices.Index(s.rows, r), 0) + "&" + s.name(slices.Index(s.rows, r.target), 1)
}

// xml writes the sheet in one of the ways that programs have.
func (s modelSheet) xml(rng *rand.Rand) string {
	pick := func(options ...string) string { return options[rng.IntN(len(options))] }
	x, space, unnamed := pick("", "x:"), pick("", "\n  "), rng.IntN(2) == 0
	height, width := len(s.rows), formulaCol+1
	if s.transposed {
		height, width = width, height
	}
	var rows strings.Builder
	groups, lastRow := map[int]bool{}, -1
	for row := range height {
		cells := ""
		for col := range width {
			record, field := row, col
			if s.transposed {
				record, field = col, row
			}
			var inner string
			switch r := s.rows[record]; {
			case field == formulaCol && r.target != nil:
				// Those that look equally far share a formula.
				si := slices.Index(s.rows, r.target) - record + 100
				if inner = fmt.Sprintf(`><%sf t="shared" si="%d"/>`, x, si); !groups[si] {
					inner = fmt.Sprintf(`><%sf t="shared" ref="%s:%s" si="%d">%s</%[1]sf>`, x, s.name(record, field), s.name(len(s.rows), field), si, strings.ReplaceAll(s.formula(r), "&", "&amp;"))
				}
				groups[si], inner = true, inner+fmt.Sprintf("<%sv>1</%[1]sv></%[1]sc>", x)
			case field < formulaCol && r.cells[field] != "":
				inner = fmt.Sprintf("><%sv>%s</%[1]sv></%[1]sc>", x, r.cells[field])
			case unnamed || rng.IntN(4) == 0:
				inner = "/>"
			default:
				continue
			}
			name := " r='" + parse.CellName(col, row+1) + "'"
			if unnamed {
				name = ""
			}
			cells += space + "<" + x + "c" + name + inner
		}
		number := fmt.Sprintf(` r="%d" spans="1:%d"`, row+1, width)
		if unnamed && row == lastRow+1 {
			number = ""
		}
		switch {
		case cells != "":
			fmt.Fprintf(&rows, "%s<%srow%s>%s%[1]s</%[2]srow>", space, x, number, cells)
		case rng.IntN(2) == 0:
			fmt.Fprintf(&rows, "%s<%srow%s/>", space, x, number)
		default:
			continue
		}
		lastRow = row
	}
	data := "<" + x + "sheetData/>"
	if rows.Len() > 0 {
		data = "<" + x + "sheetData>" + rows.String() + "</" + x + "sheetData>"
	}
	namespace := pick("http://schemas.openxmlformats.org/spreadsheetml/2006/main", "http://purl.oclc.org/ooxml/spreadsheetml/main")
	return fmt.Sprintf(`<%sworksheet xmlns%s="%s">%s</%[1]sworksheet>`, x, strings.TrimSuffix(":"+x, ":"), namespace, data)
}

func TestSheetsChangeAsAPlainGridDoes(t *testing.T) {
	parts, refused := partsOf(must(excelize.NewFile().WriteToBuffer()).Bytes()), 0
	const runs = 250
	for seed := range uint64(runs) {
		rng := rand.New(rand.NewPCG(seed, 20))
		s := modelSheet{transposed: rng.IntN(2) == 0}
		for range 1 + rng.IntN(9) {
			r := &modelRow{}
			for i := range rng.IntN(3) * 2 {
				r.cells[i] = strings.TrimPrefix(strconv.Itoa(rng.IntN(4)), "0")
			}
			s.rows = append(s.rows, r)
		}
		for i, r := range s.rows {
			if rng.IntN(2) == 0 {
				r.target = s.rows[max(i-rng.IntN(2)*rng.IntN(3), 0)]
			}
		}
		parts["xl/worksheets/sheet1.xml"] = s.xml(rng)
		w, table := firstSheet(zipped(parts), s.transposed)
		for i, r := range s.rows {
			r.row = table.Row(i + 1)
		}
		for step := 0; step < 8 && len(s.rows) > 0; step++ {
			i := rng.IntN(len(s.rows))
			switch r, col := s.rows[i], rng.IntN(formulaCol); rng.IntN(6) {
			case 0:
				r.row.Remove()
				s.rows = slices.Delete(s.rows, i, i+1)
			case 1, 2:
				added := &modelRow{row: r.row.AddNextRow()}
				added.row.Set(formulaCol, "")
				s.rows = slices.Insert(s.rows, i+1, added)
			case 3:
				r.cells[col] = strconv.Itoa(rng.IntN(4))
				r.row.SetValue(col, num(r.cells[col]))
			default:
				r.cells[col] = []string{"", "a<b", "=A1"}[rng.IntN(3)]
				r.row.Set(col, r.cells[col])
			}
		}
		out, err := w.Bytes()
		if slices.ContainsFunc(s.rows, func(r *modelRow) bool { return r.target != nil && !slices.Contains(s.rows, r.target) }) {
			if refused++; err == nil || !strings.Contains(err.Error(), "#REF!") {
				t.Fatalf("seed %d: a formula loses its cell, and the error is %v", seed, err)
			}
			continue
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		s.check(t, fmt.Sprintf("seed %d\n%s\n%s\n", seed, parts["xl/worksheets/sheet1.xml"], partsOf(out)["xl/worksheets/sheet1.xml"]), out)
	}
	if refused == 0 || refused > runs/4 {
		t.Errorf("%d of %d runs were refused", refused, runs)
	}
}

// check reads a workbook with package parse and with excelize.
func (s modelSheet) check(t *testing.T, about string, data []byte) {
	t.Helper()
	_, table := firstSheet(data, s.transposed)
	file := must(excelize.OpenReader(bytes.NewReader(data)))
	for i, r := range append(slices.Clone(s.rows), &modelRow{}, &modelRow{}) {
		for col, want := range r.cells {
			if own, theirs := table.Row(i+1).Cell(col), must(file.GetCellValue("Sheet1", s.name(i, col))); own != want || theirs != want {
				t.Fatalf("%s%s is %q, and for excelize %q; want %q", about, s.name(i, col), own, theirs, want)
			}
		}
		own, theirs := strings.TrimPrefix(table.Row(i+1).Formula(formulaCol), "="), must(file.GetCellFormula("Sheet1", s.name(i, formulaCol)))
		if want := s.formula(r); own != want || theirs != want {
			t.Fatalf("%s%s has the formula %q, and for excelize %q; want %q", about, s.name(i, formulaCol), own, theirs, want)
		}
	}
}

func BenchmarkSheetEdits(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		var rows strings.Builder
		rows.WriteString("id|a|b|c|d|e|f|g|h|sum")
		for i := range size {
			fmt.Fprintf(&rows, "\nitem_%d|1|2|3|4|5|6|7|8| ><f>SUM(B%d:I%[2]d)</f><v>36</v>", i, i+2)
		}
		data := items(rows.String())
		b.Run(fmt.Sprint("rows=", size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(edited(data, func(table *patch.Table) {
					for n := 2; n+2 <= size; n += 3 {
						table.Row(n).SetValue(1, num("9"))
						table.Row(n + 1).Remove()
						table.Row(n+2).AddRow().Set(0, "new")
					}
				}))
			}
		})
	}
}
