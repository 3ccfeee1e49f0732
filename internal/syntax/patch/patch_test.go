package patch

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

var documents = []string{
	"a: 1\nb:\n- x\n-   y: 2\n    z:\n- - 1\n  - 2\nc:\n",
	"%YAML 1.1\n---\n# c\n'a''b': \"x\\\" #\n  y\" # c\nurl: http://x/#y\nk : v\n...\n",
	"a: |+ # c\n    x: 1\n\n    - y\n  # c\nb: >-\n  t\nc: one\n  two - three\n\n  four\nd: !!str &e\n  5\n",
	"- {a: [1, {b: }], 'c': d e, # c\n   f: x:y}\n-\n  g: 1\n-\n- \"h\": []\r\n",
	"/* c */ {\"a\":[1,-2e3,true,null,\"\\\\\"], // c\n\"b\\u0041\" : {},}",
}

func TestWhatIsMergedInIsLeftAlone(t *testing.T) {
	d, _ := ReadDocument("a: &x {p: 1}\nb:\n  <<: *x\n  q: 2\n", false)
	d.Root.Members[0].Member("b").Change(map[string]any{"p": 1, "q": 2}, map[string]any{"p": 5})
	if got, err := d.Text(); got != "a: &x {p: 1}\nb:\n  <<: *x\n  p: 5\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func readTable(text string, separator byte) (*Table, error) {
	parsed, err := parse.CSV("", text, separator)
	if err != nil {
		return nil, err
	}
	return NewTable(parsed), nil
}

func TestAnAddedColumnGoesOnceItIsBlank(t *testing.T) {
	const text = "sep=;\r\n# note\r\nkey; b\r\nx;\"1;\n2\"\r\n\r\ny;"
	table, _ := readTable(text, ';')
	col := table.AddColumn(table.Row(2), "new")
	table.Row(3).Set(col, "a;b")
	added, _ := table.Text()
	for cell, want := range map[string]string{"": text, "a;b": added} {
		table, _ = readTable(added, ';')
		table.Row(3).Set(col, cell)
		table.RemoveIfBlank(col, 2)
		if got, err := table.Text(); got != want || err != nil {
			t.Errorf("with the cell %q, %q becomes %q, %v", cell, added, got, err)
		}
	}
}

// changeEveryKey changes all values of a map that stands on one line, and adds as many.
func changeEveryKey(keys int) (got, want string) {
	was, now := map[string]any{}, map[string]any{}
	for i := range keys {
		key := fmt.Sprintf("k%06d", i)
		was[key], now[key], now["n"+key] = int64(1), int64(2), int64(3)
	}
	d, _ := ReadDocument(value.JSON(was), true)
	d.Root.Members[0].Change(was, now)
	got, _ = d.Text()
	return got, value.JSON(now)
}

func TestALargeMap(t *testing.T) {
	if got, want := changeEveryKey(5000); got != want {
		t.Errorf("got %.200s", got)
	}
}

func BenchmarkLargeMap(b *testing.B) {
	for _, keys := range []int{4000, 40_000} {
		b.Run(fmt.Sprint("keys=", keys), func(b *testing.B) {
			for b.Loop() {
				changeEveryKey(keys)
			}
		})
	}
}

// Whatever the parser accepts is patched without a panic, and JSON always into what was meant.
func FuzzDocument(f *testing.F) {
	for _, text := range documents {
		f.Add(text, text[0] == '/', "x: y", uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, json bool, label string, which uint8) {
		read := parse.YAML
		if json {
			read = parse.JSON
		}
		d, scanErr := ReadDocument(text, json)
		_, badText := parse.Decode("", []byte(text+label), parse.TextOptions{})
		roots, err := read("", text)
		if err != nil || badText != nil || len(roots) != 1 || roots[0].IsScalar() || scanErr != nil && !json || string([]rune(label)) != label {
			return
		}
		was, err := roots[0].Value("")
		if err != nil || scanErr == nil && len(d.Root.Members) == 0 {
			return
		} else if scanErr != nil {
			t.Fatal(scanErr)
		}
		now, _ := roots[0].Value("")
		if list, isList := now.([]any); isList {
			now = append(list[min(int(which), len(list)):], map[string]any{"new": label})
		} else if members := roots[0].Items(); len(members) > 0 {
			delete(now.(map[string]any), members[int(which)%len(members)].Key)
			now.(map[string]any)["new"] = []any{label}
		}
		d.Root.Members[0].Change(was, now)
		patched, err := d.Text()
		if !json {
			return
		}
		if roots, _ = read("", patched); err != nil || len(roots) != 1 {
			t.Fatalf("%v: %q", err, patched)
		}
		if got, _ := roots[0].Value(""); !reflect.DeepEqual(got, now) {
			t.Fatalf("got %q", patched)
		}
	})
}

// Setting one cell changes that cell and no other.
func FuzzTable(f *testing.F) {
	f.Add("a,b\n \"x,\"\"\ny\" ,\"Lucky\" Coin\r\n", "new, \"text\"", uint8(1), uint8(1))
	f.Fuzz(func(t *testing.T, text, cell string, row, col uint8) {
		table, err := readTable("key,b\n"+text, ',')
		if err != nil || parse.ProtectFormula(cell) != cell || cell == "" {
			return
		}
		number := 1 + int(row)%table.Len()
		changed := table.Row(number)
		at := int(col) % len(changed.read.Cells)
		changed.Set(at, cell)
		patched, err := table.Text()
		if err != nil {
			t.Fatal(err)
		}
		again, err := readTable(patched, ',')
		if err != nil || again.Len() != table.Len() {
			t.Fatalf("%v: %q", err, patched)
		}
		for r := range table.parsed.Rows() {
			if r.Number == number {
				r.Cells[at].Text = cell
			}
			if !slices.EqualFunc(r.Cells, again.parsed.Row(r.Number).Cells, func(a, b parse.Cell) bool { return a.Text == b.Text }) {
				t.Fatalf("row %d of %q", r.Number, patched)
			}
		}
	})
}
