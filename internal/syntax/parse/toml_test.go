package parse

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestTOML(t *testing.T) {
	for text, want := range map[string]string{
		"b = 1_000\na = [0x1F, 0o17, 0b11, +1.5e3, true]":                   `{"b":1000,"a":[31,15,3,1500.0,true]}`,
		"[a.b]\nc.d = 'x'\n[a]\ne = {f = 1}":                                `{"a":{"b":{"c":{"d":"x"}},"e":{"f":1}}}`,
		"[[a]]\nn = 1\n[a.b]\n[[a]]\n[[a.c]]":                               `{"a":[{"n":1,"b":{}},{"c":[{}]}]}`,
		"d = [2024-01-31, 2024-01-31 10:00:00z, 01:30:00]":                  `{"d":["2024-01-31","2024-01-31T10:00:00Z","01:30:00"]}`,
		"s = \"\"\"\r\na\r\nb\"\"\"\r\nt = \"\\r\\n\"\r\n\"剣\" = '007'\r\n": `{"s":"a\nb","t":"\r\n","剣":"007"}`,
		"# nothing": "",
	} {
		if got, err := asJSON(TOML("f", text)); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestTOMLRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\n\na = 2":                       `f:3: the key "a" is given twice (first at f:1)`,
		"[item.a]\n[item.b]\n[item.a]":         `f:3: the key "a" is given twice (first at f:1)`,
		"a = 1\nb = club":                      "put straight quotes",
		"a = 1\n[item.剣]":                      "put quotes around a key",
		"a = [\n1,\n2 3]":                      "f:3: not valid TOML",
		"a = 1\nb = [1,\n\n":                   "f:2: not valid TOML",
		"a = 1\nb = 007":                       "f:2: not valid TOML",
		"a = [\n1,\n2024-02-30]":               `f:3: "2024-02-30" is not a date`,
		"a = 1\rb = 2":                         "no CR alone",
		"a =\u00a01":                           "unexpected character at start of value: this line has a no-break space",
		"a = -inf":                             "not a finite number",
		"a = 99999999999999999999":             "does not fit in 64 bits",
		"a = " + strings.Repeat("[", 1e6):      "64 levels",
		"[" + strings.Repeat("a.", 1e5) + "a]": "64 levels",
		strings.Repeat("a.", 1e5) + "a = 1":    "64 levels",
	} {
		_, err := asJSON(TOML("f", text))
		wantError(t, err, want)
	}
}

// checkTOML holds the tables that are put together here to those of the library's decoder.
func checkTOML(t *testing.T, text string) (valid bool) {
	t.Helper()
	var decoded, got, want map[string]any
	wantErr := toml.Unmarshal([]byte(text), &decoded)
	gotText, err := asJSON(TOML("f", text))
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("%q: error is %v, and the decoder's %v", text, err, wantErr)
	}
	wantText, _ := json.Marshal(decoded)
	if err == nil && (json.Unmarshal([]byte(gotText), &got) != nil || json.Unmarshal(wantText, &want) != nil || !reflect.DeepEqual(got, want)) {
		t.Fatalf("%q: got %s, want %s", text, gotText, wantText)
	}
	return err == nil
}

func TestTOMLTablesAreTheDecoders(t *testing.T) {
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	forms := []string{"[K]", "[[K]]", "K = 1", "K = {K = 2, K = 3}", "K = [{K = 4}]"}
	for range 20000 {
		var text string
		for range 1 + random.IntN(5) {
			text += forms[random.IntN(len(forms))] + "\n"
		}
		for strings.Contains(text, "K") {
			text = strings.Replace(text, "K", []string{"a", "b", "a.a", "a.b", "b.a", "a.b.a"}[random.IntN(6)], 1)
		}
		if checkTOML(t, text) {
			valid++
		}
	}
	if valid < 2000 {
		t.Errorf("only %d documents were valid", valid)
	}
}

func FuzzTOML(f *testing.F) {
	f.Add("[[a.b]]\nc = [1, {d.e = 2024-01-31}]\n'f' = '''\ng'''")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := TOML("f", text)
		for _, p := range AsProblems(err, Place{}) {
			if p.Line < 1 || p.Line > 1+strings.Count(text, "\n") {
				t.Errorf("%q: %v", text, p)
			}
		}
	})
}
