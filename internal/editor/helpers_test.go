package editor

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/rules"
	"github.com/itemreg/itemreg/schema"
)

const hostile = `<img src=x onerror="window.hacked=1">`

const sampleSchema = `{
	"records": {"part": {"item": "ref required", "count": "uint8 1..99 = 1"}},
	"fields": {"price": "uint32 0..1000", "weight": "float64", "serial": "uint64"},
	"kinds": {"weapon": {"fields": {"rarity": "enum(common, rare) = common", "recipe": "list<part>"}}, "material": {"open": true}}
}`

const sampleItems = `[
	{"name": "base_sword", "template": true, "kind": "weapon", "tags": ["melee"], "fields": {"weight": 3.0}},
	{"name": "iron_sword", "parent": "base_sword", "labels": {"en": "Iron Sword", "ja": "鉄の剣"},
	 "fields": {"price": 120, "serial": 18446744073709551615, "recipe": [{"item": "iron_bar", "count": 3}]}},
	{"name": "gold_sword", "parent": "base_sword", "labels": {"en": "Gold Sword"}, "fields": {"price": 900, "weight": 5.5}},
	{"name": "iron_bar", "kind": "material", "labels": {"en": "Iron Bar"}, "fields": {"price": 20, "ratio": 1.0, "__proto__": {"a": 1}}},
	{"name": "loot/trap", "kind": "material", "labels": {"en": "<img src=x onerror=\"window.hacked=1\">"}}
]`

var ok = expect.OK

func open(t testing.TB, db string) *itemreg.Registry {
	t.Helper()
	reg, err := itemreg.Open(db, &itemreg.Options{Create: true, Rules: rules.New(), Logger: slog.New(slog.DiscardHandler)})
	ok(t, err)
	t.Cleanup(func() { ok(t, reg.Close()) })
	return reg
}

// sample returns the path of a new registry of the sample items.
func sample(t testing.TB) string {
	t.Helper()
	db := filepath.Join(t.TempDir(), "items.db")
	fillSample(t, open(t, db))
	return db
}

func fillSample(t testing.TB, reg *itemreg.Registry) {
	t.Helper()
	s, err := schema.Parse([]byte(sampleSchema))
	ok(t, err)
	var defs []itemreg.Definition
	ok(t, json.Unmarshal([]byte(sampleItems), &defs))
	ok(t, reg.Update(func(tx *itemreg.Tx) error {
		for _, def := range defs {
			ok(t, tx.Put(def))
		}
		return tx.SetSchema(s)
	}))
}

// A site is an editor that runs on a loopback port for one test.
type site struct {
	t    testing.TB
	url  string
	reg  *itemreg.Registry
	stop func()
}

func serve(t testing.TB, db string, opts Options) *site {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	s := &site{t: t, url: "http://" + l.Addr().String(), reg: open(t, db)}
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- New(s.reg, db, opts).Serve(ctx, l) }()
	s.stop = sync.OnceFunc(func() {
		stop()
		ok(t, <-done)
	})
	t.Cleanup(s.stop)
	return s
}

type answer struct {
	t    testing.TB
	etag string
	body map[string]any
}

// call makes a request such as "GET /items", and holds the answer to the OpenAPI file.
// headers are names and values in turn.
func (s *site) call(status int, request, body string, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequest(method, s.url+apiRoot+path, strings.NewReader(body))
	ok(s.t, err)
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	res, err := http.DefaultClient.Do(req)
	ok(s.t, err)
	text, err := io.ReadAll(res.Body)
	ok(s.t, err)
	ok(s.t, res.Body.Close())
	if res.StatusCode != status {
		s.t.Fatalf("%s: status %d, want %d: %s", request, res.StatusCode, status, text)
	}
	a := answer{t: s.t, etag: res.Header.Get("ETag")}
	if status != http.StatusNotModified {
		a.body = checkExchange(s.t, req, body, status, text)
	}
	return a
}

// has checks the JSON at some paths. Its arguments are paths and texts in turn.
func (a answer) has(pairs ...string) answer {
	a.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		path, err := value.ParsePath(pairs[i])
		ok(a.t, err)
		if v, _ := path.Get(a.body); value.JSON(v) != pairs[i+1] {
			a.t.Errorf("%s is %s, want %s, in %s", pairs[i], value.JSON(v), pairs[i+1], value.JSON(a.body))
		}
	}
	return a
}

// own returns the JSON of the fields that an item itself says.
func (s *site) own(name string) string {
	if it := lookup.Any(s.reg.Snapshot(), name); it != nil {
		return value.JSON(it.Definition().Fields)
	}
	return "no item"
}
