package parse

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/value"
)

func asJSON(nodes []Node, err error) (string, error) {
	var parts []string
	for i := 0; i < len(nodes) && err == nil; i++ {
		var text []byte
		text, err = nodes[i].JSON("f")
		parts = append(parts, string(text))
	}
	return strings.Join(parts, " "), err
}

func TestJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"b": 1.0, "a": [18446744073709551615, -0.5e1, null, true]}`: `{"b":1.0,"a":[18446744073709551615,-5.0,null,true]}`,
		"// note\n[1, /* two */ 2,]":                                  `[1,2]`,
		`"\ud83d\udde1\u00e9\/\n"`:                                    `"🗡é/\n"`,
		"{\"a\":1}\r\n\r\n{\"a\":2}":                                  `{"a":1} {"a":2}`,
	} {
		if got, err := asJSON(JSON("f", text)); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestJSONRefuses(t *testing.T) {
	var wide strings.Builder
	for i := range 100 {
		fmt.Fprintf(&wide, "\"k%d\":0,\n", i)
	}
	for text, want := range map[string]string{
		"[{\"price\": 1,\n\"price\": 2}]":   `f:2: the key "price" is given twice (first at f:1)`,
		"{" + wide.String() + `"k70":1}`:    `f:101: the key "k70" is given twice (first at f:71)`,
		"[1,\n2":                            "f:2: the JSON ends where",
		"[\n007]":                           `f:2: "007" is not a JSON value`,
		"[NaN]":                             "not a JSON value",
		"[1e999]":                           "not a finite number",
		"[18446744073709551616]":            "does not fit in 64 bits",
		`["\ud83d"]`:                        "half of a character",
		`["C:\dir"]`:                        "backslash",
		"{'a': 1}":                          "straight double quotes",
		"[1 2]":                             "expected a comma or ]",
		"{\"a\":\n{\"a\":1}\n{\"a\":x}\n{}": "f:3:",
		strings.Repeat("[", 1e6):            "limit of 64 levels",
	} {
		_, err := asJSON(JSON("f", text))
		wantError(t, err, want)
	}
}

func TestJSONErrorIsOnItsOwnLine(t *testing.T) {
	_, err := JSON("f", "{\"items\": [\n{\"a\": 1},\n{\"a\": x}]}")
	if ps := AsProblems(err, Place{}); len(ps) != 1 || ps[0].Line != 3 {
		t.Errorf("error = %v", err)
	}
}

func TestLazyJSONKnowsItsLines(t *testing.T) {
	const records = 2000
	nodes, err := JSON("f", "{\"items\":\n[\n"+strings.Repeat("{\"a\":\n\n[1]},\n", records)+"]}")
	if err != nil {
		t.Fatal(err)
	}
	last := nodes[0].Items()[0].Items()[records-1]
	if got := []int32{last.Line, last.Items()[0].Items()[0].Line}; got[0] != 3*records || got[1] != 3*records+2 {
		t.Errorf("lines = %v", got)
	}
}

func TestYAML(t *testing.T) {
	for text, want := range map[string]string{
		"{stack: 020, sku: 0042, z: 0, f: 0.5}":                     `{"stack":"020","sku":"0042","z":0,"f":0.5}`,
		"[no, on, 2024-01-31, 1_000, 1:30, '1', True, ~, 1., 0x1F]": `["no","on","2024-01-31","1_000","1:30","1",true,null,1.0,31]`,
		"# c\n%YAML 1.2\n---\n[no]":                                 `["no"]`,
		"[!!str 1, !!float 1, !!int '2']":                           `["1",1.0,2]`,
		"a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}\nc: *x":              `{"a":{"p":1,"q":2},"b":{"q":3,"p":1},"c":{"p":1,"q":2}}`,
		"---\n1: a\n---\n---\n'<<': b":                              `{"1":"a"} {"\u003c\u003c":"b"}`,
	} {
		if got, err := asJSON(YAML("f", text)); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestYAMLRefuses(t *testing.T) {
	bomb, deep := "a0: &a0 [x, x]\n", "a0: &a0 x\n"
	for i := 1; i < 100; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d]\n", i, i, i-1)
		deep += fmt.Sprintf("a%d: &a%d [*a%d]\n", i, i, i-1)
	}
	for text, want := range map[string]string{
		"price: 1\nprice: 2": `f:2: the key "price" is given twice (first at f:1)`,
		"a:\n\tb: 1":         "f:2: not valid YAML",
		"a: b: c":            "quotes around text that holds a colon",
		"a:\u00a01\nb: 2":    "no-break space",
		"a: .inf":            "not a finite number",
		"a: !!binary aGk=":   "tag",
		"a: !important":      "tag",
		"a: &x [*x]":         "*x",
		"? [a]\n: 1":         "a key must be text",
		"<<: 3":              "merges maps",
		bomb:                 "100 times",
		deep:                 "64 levels",
		strings.Repeat("[", 200) + strings.Repeat("]", 200): "64 levels",
	} {
		_, err := asJSON(YAML("f", text))
		wantError(t, err, want)
	}
}

var yamlLists = map[string]bool{ // whether it can be read in pieces
	"- a: 1\n- a: 2\n- a: 3\n":                                      true,
	"H:\n  - x\nB:\n  - a: |+\n     - t\n\n# c\n  - 2\n  -\n   b\n": true,
	"B:\r\n- a\r\n- b\r\n- c\r\n":                                   true,
	"- \"a\n- b\"\n- c\n- d\n":                                      false,
	"- &x a\n- b\n- *x\n":                                           false,
	"B: |\n  - a\n  - b\n  - c\n":                                   false,
	"A: [1]\nB: x\n  - a\n  - b\n":                                  false,
	"- a\n- b\n- c\nF: 1\n":                                         false,
	"- a\n---\n- b\n- c\n":                                          false,
}

func checkPieces(t *testing.T, text string) bool {
	t.Helper()
	got, ok := yamlInPieces("f", text, 1)
	if want, err := yamlWhole("f", text, listCut{}, MaxSize); ok && (err != nil || !reflect.DeepEqual([]Node{got}, want)) {
		t.Errorf("%q in pieces is %v, but whole %v, %v", text, got, want, err)
	}
	return ok
}

func TestYAMLInPiecesIsYAMLWhole(t *testing.T) {
	for text, want := range yamlLists {
		if got := checkPieces(t, text); got != want {
			t.Errorf("%q: read in pieces = %t", text, got)
		}
	}
}

func FuzzYAML(f *testing.F) {
	for text := range yamlLists {
		f.Add(text)
	}
	f.Add("%YAML 1.1\n--- &a\n? b\n: !!str 'c' # d\ne: [f: g, {h, i: }, ! j]\nk: >-\n  l\n...\n")
	f.Fuzz(func(t *testing.T, text string) {
		checkPieces(t, text)
		nodes, err := YAML("f", text)
		if _, err = asJSON(nodes, err); err == nil && utf8.ValidString(text) && !strings.Contains(text, "\uFEFF") {
			checkSpans(t, text, nodes, 0, int32(len(text)))
		}
	})
}

// FuzzJSON checks that standard JSON gives the same values as a tree.
func FuzzJSON(f *testing.F) {
	f.Add(`[{"a":1.5e3,"b":"\u00e9\n"},null,[]]`)
	f.Fuzz(func(t *testing.T, text string) {
		var got any
		nodes, err := JSON("f", text)
		if err == nil && len(nodes) > 0 {
			checkSpans(t, text, nodes, 0, int32(len(text)))
			got, err = nodes[0].Value("f")
		}
		want, wantErr := value.ParseJSON([]byte(text))
		if wantErr == nil && !strings.Contains(value.JSON(want), "\uFFFD") && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	})
}
