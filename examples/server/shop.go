package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/index"
)

// An Item is what the game's code reads. Data that does not fit, such as a
// negative price, is refused before it is served.
type Item struct {
	Name   string             `json:"name"`
	Hash   itemreg.StringHash `json:"hash"`
	Label  string             `json:"label"`
	Price  uint32             `json:"price"`
	Weight float64            `json:"weight" itemreg:"weight,optional"`
	Tags   []string           `json:"tags,omitempty"`

	UpgradeOf itemreg.StringHash `json:"-" itemreg:"upgrade_of,optional"`
	Tier      uint8              `json:"tier,omitempty" itemreg:"tier,optional"`
	Drops     []Drop             `json:"-" itemreg:"drops,optional"`
}

// validate holds the rules that a struct cannot state.
func validate(s *itemreg.Snapshot) error {
	if s.Len() == 0 {
		return errors.New("the shop would be empty")
	}
	return nil
}

// All that a shop holds changes in one step when new data is served.
type shop struct {
	registry  *itemreg.Registry
	items     *itemreg.View[Item]
	byUpgrade *index.UniqueIndex[Item, upgrade]
	byTag     *index.GroupIndex[Item, string]
	byPrice   *index.SortedIndex[Item, uint32]
	drops     *itemreg.Derived[dropTotals]
}

func (s *shop) bind(r *itemreg.Registry) (err error) {
	s.registry = r
	if s.items, err = itemreg.Bind[Item](r); err != nil {
		return err
	}
	if s.drops, err = itemreg.Derive(r, s.totalDrops); err != nil {
		return err
	}
	return s.index()
}

func (s *shop) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /items/{name...}", s.item)
	mux.HandleFunc("GET /quote", s.quote)
	mux.HandleFunc("GET /upgrades/{name...}", s.upgrade)
	mux.HandleFunc("GET /tags/{tag...}", s.tagged)
	mux.HandleFunc("GET /affordable", s.affordable)
	mux.HandleFunc("GET /loot/{name...}", s.loot)
	mux.HandleFunc("GET /metrics", s.metrics)
	return mux
}

// item takes a name in any letter case, an old name, or a 0x hash.
func (s *shop) item(w http.ResponseWriter, r *http.Request) {
	if it, ok := s.items.Lookup(r.PathValue("name")); ok {
		reply(w, it)
	} else {
		http.Error(w, "no such item", http.StatusNotFound)
	}
}

// quote adds up prices from one revision, even if a reload comes in between.
func (s *shop) quote(w http.ResponseWriter, r *http.Request) {
	snapshot := s.registry.Snapshot()
	items, total := s.items.At(snapshot), uint64(0)
	for _, name := range r.URL.Query()["item"] {
		it, ok := items.Lookup(name)
		if !ok {
			http.Error(w, fmt.Sprintf("no item is named %q", name), http.StatusNotFound)
			return
		}
		total += uint64(it.Price)
	}
	reply(w, map[string]uint64{"revision": snapshot.Revision(), "total": total})
}

// metrics writes the text that Prometheus reads.
func (s *shop) metrics(w http.ResponseWriter, _ *http.Request) {
	c := s.registry.Counters()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	_, _ = fmt.Fprintf(w, "itemreg_revision %d\nitemreg_items %d\nitemreg_reloads_total %d\nitemreg_failures_total %d\n", c.Revision, c.Items, c.Reloads, c.Failures)
}

func reply(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // it fails only if the client has gone
}
