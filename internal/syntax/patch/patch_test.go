package patch

import (
	"reflect"
	"testing"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// shape returns the keys and nesting of a parsed value.
func shape(n *parse.Node) any {
	members := []any{n.Kind == parse.Map}
	for _, item := range n.Items() {
		members = append(members, item.Key, shape(&item))
	}
	return members
}

func (n *Node) shape() any {
	members := []any{n.IsMap()}
	for _, m := range n.Members {
		members = append(members, m.Key, m.shape())
	}
	return members
}

var documents = []string{
	"a: 1\nb:\n- x\n-   y: 2\n    z:\n- - 1\n  - 2\nc:\n",
	"%YAML 1.1\n---\n# c\n'a''b': \"x\\\" #\n  y\" # c\nurl: http://x/#y\nk : v\n...\n",
	"a: |+ # c\n    x: 1\n\n    - y\n  # c\nb: >-\n  t\nc: one\n  two - three\n\n  four\nd: !!str &e\n  5\n",
	"- {a: [1, {b: }], 'c': d e, # c\n   f: x:y}\n-\n  g: 1\n-\n- \"h\": []\r\n",
	"/* c */ {\"a\":[1,-2e3,true,null,\"\\\\\"], // c\n\"b\\u0041\" : {},}",
}

func TestTheScannerFindsWhatTheParserFinds(t *testing.T) {
	for _, text := range documents {
		read, json := parse.YAML, text[0] == '/'
		if json {
			read = parse.JSON
		}
		want, err := read("", text)
		if err != nil {
			t.Fatal(err)
		}
		d, err := ReadDocument(text, json)
		if err != nil || len(d.Root.Members) != 1 || !reflect.DeepEqual(d.Root.Members[0].shape(), shape(&want[0])) {
			t.Errorf("%q: %v", text, err)
		}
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
		table, err := ReadTable("key,b\n"+text, ',')
		if err != nil || parse.ProtectFormula(cell) != cell || cell == "" {
			return
		}
		changed := table.Row(1 + int(row)%table.Len())
		changed.Set(int(col)%len(changed.texts), cell)
		patched, err := table.Text()
		if err != nil {
			t.Fatal(err)
		}
		again, err := ReadTable(patched, ',')
		if err != nil || again.Len() != table.Len() {
			t.Fatalf("%v: %q", err, patched)
		}
		changed.texts[int(col)%len(changed.texts)] = cell
		for i, r := range table.rows {
			if !reflect.DeepEqual(r.texts, again.rows[i].texts) {
				t.Fatalf("row %d of %q", i+1, patched)
			}
		}
	})
}
