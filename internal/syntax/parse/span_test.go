package parse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// spans lists each written value as its key, what follows that up to the mark, its own text and its comma.
func spans(text string, nodes []Node) (list []string) {
	for _, n := range nodes {
		list = append(list, text[n.Head:n.KeyEnd]+"|"+text[n.KeyEnd:n.Mark]+"|"+text[n.Start:n.End])
		if n.Comma > 0 {
			list[len(list)-1] += "|" + text[n.Comma:n.Comma+1]
		}
		list = append(list, spans(text, n.Written())...)
	}
	return list
}

func TestSpans(t *testing.T) {
	for text, want := range map[string][]string{
		`/**/ {"é\n" : [1 , "a"],}`:         {`||{"é\n" : [1 , "a"],}`, `"é\n"| :|[1 , "a"]|,`, `||1|,`, `||"a"`},
		"- &a !!str 'x''' # c\n-\n- *a":     {"||- &a !!str 'x''' # c\n-\n- *a", "|- &a !!str|'x'''", "|-|", "|-|*a"},
		"---\né: |\n  # t \n\nb: x\n  y #z": {"||é: |\n  # t \n\nb: x\n  y", "é|:||\n  # t ", "b|:|x\n  y"},
		`k: {<<: {a: 1}, "b": "\"" }`:       {`||k: {<<: {a: 1}, "b": "\"" }`, `k|:|{<<: {a: 1}, "b": "\"" }`, `<<|:|{a: 1}|,`, `a|:|1`, `"b"|:|"\""`},
	} {
		read := YAML
		if text[0] == '/' {
			read = JSON
		}
		nodes, err := read("f", text)
		if got := spans(text, nodes); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

// checkSpans checks that the values lie in order, and that the bytes of plain text say it.
func checkSpans(t *testing.T, text string, nodes []Node, from, to int32) {
	t.Helper()
	for _, n := range nodes {
		if !slices.IsSorted([]int32{from, n.Head, n.KeyEnd, n.Mark, n.Start, n.End, to}) {
			t.Fatalf("%q: %+v does not lie from %d to %d", text, n, from, to)
		}
		written := text[n.Start:n.End]
		if n.Kind == String && !n.IsAlias() && !strings.ContainsAny(written, `'"|>`+yamlBreaks) && written != n.Text {
			t.Fatalf("%q: %q is at %q", text, n.Text, written)
		}
		checkSpans(t, text, n.Written(), n.Start, n.End)
		from = max(n.End, n.Comma)
	}
}

func TestLazyJSONKnowsItsBytes(t *testing.T) {
	text := `{"items": [` + strings.Repeat(`{"a": ["x"]}, `, 2000) + `{"b": 12}]}`
	nodes, _ := JSON("f", text)
	checkSpans(t, text, nodes, 0, int32(len(text)))
	if list := spans(text, nodes); list[len(list)-1] != `"b"|:|12` {
		t.Errorf("the last is %s", list[len(list)-1])
	}
}

func TestCellsOfCSVKnowTheirBytes(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "%d, \"a\nb\" ,\r\n%[1]d,x\n", i)
	}
	table, _ := CSV("f", text.String(), 0)
	if table.Len != 200 || table.Width != 3 {
		t.Errorf("%d rows of %d cells", table.Len, table.Width)
	}
	for row := range table.Rows() {
		want, alone := []string{"x", " \"a\nb\" "}[row.Number%2], table.Row(row.Number)
		if c := row.Cells[1]; table.Text[c.Start:c.End] != want || !slices.Equal(alone.Cells, row.Cells) || alone.Line != row.Line {
			t.Fatalf("row %+v, and alone %+v", row, alone)
		}
	}
}

func TestCellsOfASheetKnowTheirBytes(t *testing.T) {
	const cell = `<c r="B1"><v>5</v></c>`
	xml, sh := `<?xml?><row><c r="A1"/><!-- > -->`+cell+`</row>`, &sheet{book: &Workbook{}}
	if err := sh.read(strings.NewReader(xml)); err != nil {
		t.Fatal(err)
	}
	if c := slices.Collect(sh.yieldRows)[0].Cells[1]; xml[c.Start:c.End] != cell {
		t.Errorf("the cell is at %s", xml[c.Start:c.End])
	}
}
