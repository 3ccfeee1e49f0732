package editor

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
)

func TestReading(t *testing.T) {
	s := serve(t, sample(t), Options{})
	first := s.call(200, "GET /registry", "").has("items", "4", "languages[1]", `{"items":1,"name":"ja"}`, "records.part.fields[1].default", "1", "columns[0].path", `"price"`)
	s.call(304, "GET /registry", "", "If-None-Match", first.etag)
	s.call(200, "GET /items?q=剣&lang=ja&column=label.ja&column=weight&column=serial", "").
		has("items[0].cells", `[{"match":["鉄の","剣",""],"value":"鉄の剣"},{"inherited":true,"value":3.0},{"value":18446744073709551615}]`)
	s.call(200, "GET /items?q="+itemreg.Hash("iron_bar").Hex(), "").has("total", "1", "items[0].name", `"iron_bar"`)
	s.call(200, "GET /items?sort=-price&offset=1&limit=1", "").has("total", "4", "items[0].name", `"iron_sword"`, "items[1]", "null")
	s.call(200, "GET /items?sort=price&offset=3", "").has("items[0].name", `"loot/trap"`)
	s.call(200, "GET /items?where=price>500&tag=melee&kind=weapon", "").has("total", "1", "kinds", `[{"items":1,"name":"weapon"}]`)
	s.call(200, "GET /points?x=price&y=weight", "").has("names", `["gold_sword","iron_sword"]`, "x", "[900,120]", "y", "[5.5,3]")
	s.call(200, "GET /items/loot%2Ftrap", "").has("labels.en", value.JSON(hostile))
	s.call(200, "GET /items/iron_bar/details", "").has("used_by.items[0].path", `"recipe[0].item"`)
	s.call(200, "GET /items/base_sword/details", "").has("children.total", "2")
	s.call(404, "GET /items/nothing", "")
	s.call(400, "GET /points", "").has("error", `"say which number to plot, as in x=price"`)
	for _, query := range []string{"limit=0", "limit=1001", "offset=-1", "where=prise>1", "column=a[", "sort=-"} {
		s.call(400, "GET /items?"+query, "")
	}
}

func TestSavingNeedsTheVersionThatWasSeen(t *testing.T) {
	s := serve(t, sample(t), Options{})
	const put, body = "PUT /items/gold_sword", `{"name": "gold_sword", "parent": "base_sword", "fields": {"price": 901}}`
	seen := s.call(200, "GET /items/gold_sword", "").etag
	s.call(428, put, body)
	s.call(422, put, strings.Replace(body, "901", "5000", 1), "If-Match", seen).has("problems[0].path", `"price"`)
	s.call(200, put+"?dry_run=true", body, "If-Match", seen).has("committed", "false", "total", "1")
	s.call(200, put+"?author=Designer", body, "If-Match", seen).has("revision", "2", "committed", "true")
	s.call(412, put, body, "If-Match", seen)
	s.call(412, "DELETE /items/gold_sword", "", "If-Match", seen)
	s.call(412, put, body, "If-None-Match", "*")
	s.call(200, "GET /history", "").has("total", "2", "commits[0].author", `"Designer"`)
	s.call(200, "GET /history/2", "").has("changes[0].fields[1]", `{"new":901,"old":900,"path":"price"}`)
	s.call(200, "POST /history/2/revert", "")
	s.call(200, "GET /items/gold_sword", "").has("fields", `{"price":900,"weight":5.5}`)
	s.call(404, "GET /history/99", "")
}

func TestCreateRenameDelete(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.call(200, "GET /registry", "")
	s.call(200, "PUT /items/tin", `{"name": "tin", "labels": {"de": "Zinn"}}`, "If-None-Match", "*")
	s.call(200, "GET /registry", "").has("languages[1].name", `"de"`)
	s.call(422, "DELETE /items/iron_bar?dry_run=true", "").has("problems[0].item", `"iron_sword"`)
	s.call(409, "POST /items/iron_bar/rename", `{"to": "tin"}`)
	s.call(200, "POST /items/iron_bar/rename", `{"to": "iron_ingot"}`).has("total", "2")
	s.call(200, "GET /history?item=iron_ingot", "").has("total", "2", "commits[0].fields[0].old", `"iron_bar"`)
	s.call(200, "DELETE /items/tin", "")
	s.call(200, "GET /registry", "").has("languages", `[{"items":4,"name":"en"},{"items":1,"name":"ja"}]`)
}

func TestEdits(t *testing.T) {
	s := serve(t, sample(t), Options{})
	const double = `{"revision": 1, "edits": [{"filter": {}, "path": "price", "formula": "price * 2"}]}`
	s.call(422, "POST /edits", double).has("problems[0].item", `"gold_sword"`)
	s.call(200, "POST /edits", strings.Replace(double, `{},`, `{}, "except": ["gold_sword"],`, 1)).has("revision", "2", "total", "2")
	s.call(412, "POST /edits", `{"revision": 1, "edits": [{"items": ["iron_bar"], "path": "price", "text": "7"}]}`).has("conflicts[0].now", "40")
	s.call(200, "POST /edits", `{"revision": 1, "edits": [{"items": ["iron_bar"], "path": "ratio", "text": ""}]}`)
	s.call(200, "GET /items/iron_bar", "").has("fields.price", "40", "fields.ratio", "null")
	s.call(428, "POST /edits", `{"edits": []}`)
	for _, body := range []string{`{`, `{"revision": 3} 1`, `{"revison": 3}`, `{"revision": 3, "edits": [null]}`, `{"revision": 3, "edits": [{"path": "name", "text": "x"}]}`} {
		s.call(400, "POST /edits", body)
	}
}

func TestNothingInARequestIsIgnored(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.call(400, "DELETE /items/gold_sword?dryrun=true", "").has("error", value.JSON(`this request takes no parameter "dryrun"`+suggest.Hint("dry_run")))
	for _, query := range []string{"dry_run=true;author=x", "dry_run=false&dry_run=true", "dry_run", "dry_run=%"} {
		s.call(400, "DELETE /items/gold_sword?"+query, "")
	}
	for _, edit := range []string{`"text": "a", "text": "b"`, `"text": "\ud800"`, "\"text\": \"\xe9\"", `"text": 5`} {
		s.call(400, "POST /edits", `{"revision": 1, "edits": [{"items": ["iron_bar"], "path": "note", `+edit+`}]}`)
	}
	s.call(400, "POST /edits", `{"revision": 1, "edits": [{"path": "note", "text": "a"}]}`)
	s.call(405, "POST /items/gold_sword", "")
	s.call(404, "GET /item", "")
	s.call(404, "POST /history/9/revert", "")
	s.call(200, "GET /registry", "").has("revision", "1")
}

func TestEditsAreBounded(t *testing.T) {
	const items = 1000
	db := filepath.Join(t.TempDir(), "items.db")
	ok(t, open(t, db).Update(func(tx *itemreg.Tx) (err error) {
		for i := range items {
			err = errors.Join(err, tx.Put(itemreg.Definition{Name: fmt.Sprint("item", i)}))
		}
		return err
	}))
	const all = `{"filter": {}, "path": "a", "text": "1"}`
	serve(t, db, Options{}).call(413, "POST /edits", `{"revision": 1, "edits": [`+strings.Repeat(all+",", maxValues/items)+all+`]}`)
}

func TestAnOldNameChangesNothing(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.call(200, "POST /items/gold_sword/rename", `{"to": "gilt_sword"}`)
	s.call(409, "DELETE /items/gold_sword", "")
	s.call(409, "DELETE /items/"+itemreg.Hash("gold_sword").Hex(), "")
	s.call(409, "POST /items/gold_sword/rename", `{"to": "brass_sword"}`)
	s.call(200, "DELETE /items/GILT_SWORD?dry_run=true", "")
	s.call(200, "DELETE /items/"+itemreg.Hash("gilt_sword").Hex(), "")
	s.call(412, "POST /edits", `{"revision": 2, "edits": [{"items": ["gilt_sword"], "path": "price", "text": "1"}]}`)
}

func TestAnEditInsideAListThatHasChangedConflicts(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.set(200, "iron_sword", "recipe", `[{"item": "loot/trap", "count": 3}, {"item": "iron_bar", "count": 3}]`)
	s.call(412, "POST /edits", `{"revision": 1, "edits": [{"items": ["iron_sword"], "path": "recipe[0].count", "text": "4"}]}`)
}

func TestACellOfTagsReadsBackTheSame(t *testing.T) {
	s := serve(t, sample(t), Options{})
	s.set(200, "iron_bar", "tags", `["heavy, dull", "metal"]`)
	cell := s.call(200, "GET /items?q=iron_bar&column=tags", "").body["items"].([]any)[0].(object)["cells"].([]any)[0]
	s.set(200, "iron_bar", "tags", cell.(object)["value"].(string)).has("committed", "false")
}

func TestGuards(t *testing.T) {
	db := sample(t)
	s := serve(t, db, Options{})
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example:80"} {
		s.call(403, "GET /registry", "", "Host", host)
	}
	s.call(200, "GET /registry", "", "Host", "localhost:1")
	for _, origin := range []string{"http://other.example", "null", "http://127.0.0.1:1"} {
		s.call(403, "DELETE /items/gold_sword", "", "Origin", origin)
	}
	s.call(200, "GET /registry", "", "Origin", s.url)
	s.call(415, "POST /edits", "{}", "Content-Type", "text/plain")
	s.call(413, "POST /edits", strings.Repeat(" ", maxBody+1))

	s = serve(t, db, Options{Token: "secret", ReadOnly: true})
	s.call(401, "GET /registry", "")
	s.call(401, "GET /events", "", "Authorization", "Bearer secre")
	s.call(403, "DELETE /items/gold_sword", "", "Authorization", "Bearer secret")
	s.call(200, "GET /registry", "", "Authorization", "Bearer secret", "Host", "studio.example").has("read_only", "true", "revision", "1")

	for addr, want := range map[string]bool{"127.0.0.1:1": true, "[::1]:1": true, "localhost:1": true, ":1": false, "0.0.0.0:1": false, "[::]:1": false} {
		if IsLoopback(addr) != want {
			t.Errorf("IsLoopback(%q) is not %t", addr, want)
		}
	}
}

func TestEventsTellOfOtherWriters(t *testing.T) {
	db := sample(t)
	s := serve(t, db, Options{})
	client := &http.Client{Timeout: patience, Transport: &http.Transport{MaxConnsPerHost: 1}}
	res, err := client.Head(s.url + apiRoot + "/events") // it must leave the connection free
	ok(t, err)
	ok(t, res.Body.Close())
	res, err = client.Get(s.url + apiRoot + "/events")
	ok(t, err)
	defer func() { _ = res.Body.Close() }()
	if res.Header.Get("Content-Security-Policy") == "" {
		t.Error("there is no content security policy")
	}
	lines := bufio.NewScanner(res.Body)
	next := func() answer {
		for lines.Scan() {
			if data, is := strings.CutPrefix(lines.Text(), "data:"); is {
				v, err := value.ParseJSON([]byte(data))
				ok(t, err)
				if faults := misfits(dig(spec(), "components", "schemas", "Event"), v, "event"); faults != nil {
					t.Error(faults)
				}
				return answer{t: t, body: v.(object)}
			}
		}
		t.Fatalf("the events ended: %v", lines.Err())
		return answer{}
	}
	next().has("revision", "1")
	ok(t, open(t, db).Update(func(tx *itemreg.Tx) error { return tx.Delete("gold_sword") }))
	next().has("revision", "2", "items", `["gold_sword"]`)
}

func TestOneEditCannotGrowTheItemsPastTheLimit(t *testing.T) {
	reg, err := itemreg.Open("", &itemreg.Options{InMemory: true, MaxInherited: 1 << 20})
	ok(t, err)
	ok(t, reg.Update(func(tx *itemreg.Tx) error {
		return errors.Join(tx.Put(itemreg.Definition{Name: "a"}), tx.Put(itemreg.Definition{Name: "b"}))
	}))
	text := strings.Repeat("x", 600_000)
	for count, want := range map[int]bool{1: false, 2: true} {
		_, err := reg.DryRun(func(tx *itemreg.Tx) error {
			return New(reg, "", Options{}).applyAll(&saver{tx: tx, scopes: map[string]*assign.Scope{}}, []*edit{{Items: []string{"a", "b"}[:count], Path: "d", column: fieldColumn(value.Path{}.WithKey("d")), Text: &text}})
		})
		if refused := err != nil && strings.Contains(err.Error(), "limit of 1 MiB"); refused != want {
			t.Errorf("for %d items: %v", count, err)
		}
	}
}
