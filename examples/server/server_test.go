package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/fleet"
	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestServerTakesGoodDataAndOutlivesBad(t *testing.T) {
	for _, channel := range []string{"", "live"} {
		t.Run("channel="+channel, func(t *testing.T) {
			dir := t.TempDir()
			c := config{db: filepath.Join(dir, "items.db"), channel: channel}
			master, err := itemreg.Open(c.db, &itemreg.Options{Create: true})
			ok(t, err)
			ship := func() {}
			if channel != "" {
				nats, err := natstest.Start(dir, 1, nil)
				ok(t, err)
				t.Cleanup(nats.Close)
				c.db, c.natsURL = filepath.Join(dir, "copy.db"), nats.URL()
				f, err := fleet.Connect(c.natsURL, nil)
				ok(t, err)
				t.Cleanup(f.Close)
				ship = func() {
					_, err := f.Publish(t.Context(), channel, master, nil)
					ok(t, err)
				}
			}
			setPrice := func(price int) {
				ok(t, master.Update(func(tx *itemreg.Tx) error {
					return tx.Put(itemreg.Definition{Name: "Iron_Sword", Labels: map[string]string{"en": "Iron Sword"}, Fields: map[string]any{"price": price}})
				}))
				ship()
			}

			setPrice(120)
			expect := start(t, c)
			expect("/items/IRON_SWORD", `200 {"name":"Iron_Sword","hash":"0x7feecebea66bc9ab","label":"Iron Sword","price":120,`)
			expect("/items/0x7feecebea66bc9ab", `"price":120`)
			expect("/items/tin_sword", "404")
			setPrice(150)
			expect("/quote?item=iron_sword&item=iron_sword", `{"revision":2,"total":300}`)
			setPrice(-1)
			expect("/metrics", "itemreg_revision 2\nitemreg_items 1\nitemreg_reloads_total 1\nitemreg_failures_total 1\n")
			expect("/items/iron_sword", `"price":150`)
		})
	}
}

func TestQueriesFollowTheData(t *testing.T) {
	c := config{db: filepath.Join(t.TempDir(), "items.db")}
	master, err := itemreg.Open(c.db, &itemreg.Options{Create: true})
	ok(t, err)
	type fields = map[string]any
	put := func(name string, f fields, tags ...string) {
		ok(t, master.Update(func(tx *itemreg.Tx) error { return tx.Put(itemreg.Definition{Name: name, Tags: tags, Fields: f}) }))
	}
	put("sword", fields{"price": 100}, "weapon")
	put("fine_sword", fields{"price": 300, "upgrade_of": "sword", "tier": 2})
	put("chest", fields{"price": 50, "drops": []fields{{"item": "sword", "weight": 1}, {"item": "fine_sword", "weight": 1}}})
	expect := start(t, c)
	expect("/upgrades/Sword?tier=2", `200 {"name":"fine_sword"`)
	expect("/upgrades/sword?tier=3", "404")
	expect("/upgrades/sword?tier=256", "400 tier must be a number from 0 to 255")
	expect("/tags/weapon", `["sword"]`)
	expect("/affordable?gold=100", `["chest","sword"]`)
	expect("/loot/chest", `{"name":"sword"`)
	expect("/loot/chest", `{"name":"fine_sword"`)
	expect("/loot/sword", "404")

	put("copy", fields{"price": 1, "upgrade_of": "sword", "tier": 2})
	expect("/metrics", "itemreg_revision 3\nitemreg_items 3\nitemreg_reloads_total 0\nitemreg_failures_total 1\n")
	put("copy", fields{"price": 1, "drops": []fields{{"item": "nothing", "weight": 1}}})
	expect("/metrics", "itemreg_revision 3\nitemreg_items 3\nitemreg_reloads_total 0\nitemreg_failures_total 2\n")
	put("copy", fields{"price": 1, "upgrade_of": "sword", "tier": 3, "drops": []fields{{"item": "chest", "weight": 9}}}, "fake")
	expect("/upgrades/sword?tier=3", `200 {"name":"copy"`)
	expect("/tags/fake", `["copy"]`)
	expect("/affordable?gold=100", `["copy","chest","sword"]`)
	expect("/loot/copy", `{"name":"chest"`)
}

func TestServerRunsOnTheDemo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "demo")
	var out strings.Builder
	if cli.Main([]string{"demo", dir}, nil, &out, &out) != 0 {
		t.Fatal(out.String())
	}
	expect := start(t, config{db: filepath.Join(dir, "items.db")})
	expect("/items/iron_sword", `"label":"Iron Sword"`)
	expect("/quote?item=iron_sword&item=health_potion", `200 {"revision":1,`)
	expect("/loot/loot/wyrm", `200 {"name":"wyrm_scale"`)
	expect("/loot/loot/wyrm", `200 {"name":"ember_crystal"`)
	expect("/loot/loot/wyrm", "200 null")
	expect("/affordable?gold=0", `200 ["testers_brew"]`) // and no loot table, which has no price
}

// start runs a server, and returns a function that waits for an answer of it.
func start(t *testing.T, c config) func(path, want string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	ok(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	stopped := make(chan error, 1)
	go func() {
		stopped <- run(ctx, c, listener)
		cancel()
	}()
	t.Cleanup(func() { ok(t, <-stopped) })
	return func(path, want string) {
		t.Helper()
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+listener.Addr().String()+path, nil)
		ok(t, err)
		for got := ""; !strings.Contains(got, want); time.Sleep(5 * time.Millisecond) {
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatalf("GET %s gave %q, then %v; want %q", path, got, err, want)
			}
			body, err := io.ReadAll(response.Body)
			ok(t, err)
			ok(t, response.Body.Close())
			got = fmt.Sprint(response.StatusCode, " ", string(body))
		}
	}
}
