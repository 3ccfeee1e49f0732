package editor

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/chromedp/chromedp"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/schema"
)

// Any request gets an answer that the OpenAPI file describes, and one that fails changes nothing.
func FuzzRequest(f *testing.F) {
	f.Add("GET /items?q=iron&sort=-price&column=label.en&column=recipe[0].item&where=price>1", "")
	f.Add("GET /points?x=price&y=serial", "")
	f.Add("GET /items/iron_bar/details?limit=1", "")
	f.Add("PUT /items/iron_bar", `{"name": "iron_bar", "kind": "material", "tags": ["a"], "fields": {"a": [1.0]}}`)
	f.Add("POST /items/iron_bar/rename?dry_run=1", `{"to": "tin"}`)
	f.Add("POST /edits", `{"revision": 1, "edits": [{"filter": {"q": "sword"}, "path": "price", "formula": "price + 1"}]}`)
	f.Add("POST /edits", `{"revision": 1, "edits": [{"items": ["iron_sword"], "path": "recipe[0].count", "text": "2"}]}`)
	f.Fuzz(func(t *testing.T, request, body string) {
		method, path, _ := strings.Cut(request, " ")
		req, err := http.NewRequest(method, "http://localhost"+apiRoot+"/"+strings.TrimPrefix(path, "/"), strings.NewReader(body))
		if err != nil || strings.Contains(req.URL.Path, "events") || strings.Contains(req.URL.Path, "openapi") || method == http.MethodHead {
			return
		}
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("If-Match", "*")
		reg, err := itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New()})
		ok(t, err)
		fillSample(t, reg)
		before, answer := reg.Snapshot(), httptest.NewRecorder()
		New(reg, "", Options{}).handler().ServeHTTP(answer, req)
		if answer.Code/100 == 3 { // to the path without its dots
			return
		}
		if answer.Code == http.StatusOK {
			body = "" // the server is more lenient than the file, as with null for a key that is left out
		}
		got := checkExchange(t, req, body, answer.Code, answer.Body.Bytes())
		if committed := got["committed"] == true && !reads(req); answer.Code >= 500 || committed != (reg.Snapshot() != before) {
			t.Errorf("status %d, revision %d: %s", answer.Code, reg.Snapshot().Revision(), answer.Body)
		}
	})
}

// The page's own readers give back the JSON that the server sends, and any text that was copied from a cell.
func FuzzPageText(f *testing.F) {
	for _, text := range []string{
		`{"__proto__": {"": [1.0, -0.0, 1e21, 1e-7, 18446744073709551615, -9007199254740993]}, "10": null, "9": "\\\"\u2028,:]"}`,
		`"Lucky"`, "'=1\t\"a\"\r\n", "-", "",
	} {
		f.Add(text)
	}
	p := serve(f, sample(f), Options{}).visit("history")
	p.until(`window.own || void Promise.all([import('/json.js'), import('/clipboard.js')]).then(all => window.own = {...all[0], ...all[1]})`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		through := func(script, text string) any {
			out, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](fmt.Sprintf(script, value.JSON(text))))
			ok(t, err)
			v, err := value.ParseJSON([]byte(out))
			ok(t, err)
			return v
		}
		if v, err := value.ParseJSON([]byte(text)); err == nil {
			if got := through("own.stringify(own.parse(%s))", value.JSON(v)); value.JSON(got) != value.JSON(v) {
				t.Errorf("%s became %s", value.JSON(v), value.JSON(got))
			}
		}
		got := through(`(cell => JSON.stringify(own.readCells(cell + '\t' + cell + '\r\nx\t' + cell)))(own.writeCell(%s, true))`, text)
		if want := []any{[]any{text, text}, []any{"x", text}}; !reflect.DeepEqual(got, want) {
			t.Errorf("the cell %q became %q", text, got)
		}
	})
}

// What is typed into a cell is refused, or gives a value that JSON can hold.
func FuzzTypedText(f *testing.F) {
	s, err := schema.Parse([]byte(`{"records": {"r": {"item": "ref", "count": "uint8"}}, "fields": {"a": "int", "b": "float",
		"c": "duration", "d": "list<r>", "e": "map<bool>", "f": "any", "g": "flags(x, y)", "h": "text", "i": "r"}}`))
	ok(f, err)
	for _, text := range []string{"*0.8", "-=1,5", "+=90s", "item: coal, count: 2", "Mage, Monk: false", `{"en": [1]}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, field := range s.Kind("").Fields {
			v, err := readCell(text, field.Type, "")
			if isSum(text, field.Type, 7) {
				var op, amount string
				if op, amount, err = readSum(text, field.Type); err == nil && op != "" {
					v, err = work(op, amount, field.Type, int64(7))
				}
			}
			if _, invalid := json.Marshal(v); err == nil && invalid != nil {
				t.Errorf("as %v, %q gives %v: %v", field.Type, text, v, invalid)
			}
		}
	})
}
