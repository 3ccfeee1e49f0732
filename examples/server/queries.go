package main

import (
	"errors"
	"iter"
	"net/http"
	"strconv"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/index"
)

// An upgrade is the key of an item that is a higher tier of another.
type upgrade struct {
	Of   itemreg.StringHash
	Tier uint8
}

// index makes the shop's indexes. They follow the view from here on, and
// data with two items for one upgrade is refused before it is served.
func (s *shop) index() error {
	var errs [3]error
	s.byUpgrade, errs[0] = index.Unique(s.items, func(it *Item) (upgrade, bool) { return upgrade{it.UpgradeOf, it.Tier}, it.UpgradeOf != 0 })
	s.byTag, errs[1] = index.Group(s.items, func(it *Item) []string { return it.Tags })
	s.byPrice, errs[2] = index.SortedWithInfo(s.items, func(it *Item, info itemreg.Info) (uint32, bool) {
		return it.Price, it.Price > 0 || info.Fields().Field("price").Present() // what has no price is not free
	})
	return errors.Join(errs[:]...)
}

// upgrade reads the view and an index at one revision.
func (s *shop) upgrade(w http.ResponseWriter, r *http.Request) {
	tier, ok := number(w, r, "tier", 8)
	if !ok {
		return
	}
	snapshot := s.registry.Snapshot()
	it, ok := s.items.At(snapshot).Lookup(r.PathValue("name"))
	if ok {
		it, ok = s.byUpgrade.At(snapshot).Get(upgrade{it.Hash, uint8(tier)})
	}
	if ok {
		reply(w, it)
	} else {
		http.Error(w, "no such upgrade", http.StatusNotFound)
	}
}

func (s *shop) tagged(w http.ResponseWriter, r *http.Request) {
	reply(w, names(s.byTag.All(r.PathValue("tag"))))
}

// affordable lists what a purse can buy, cheapest first.
func (s *shop) affordable(w http.ResponseWriter, r *http.Request) {
	if gold, ok := number(w, r, "gold", 32); ok {
		reply(w, names(s.byPrice.Range(0, uint32(gold))))
	}
}

func names(items iter.Seq[*Item]) []string {
	list := []string{}
	for it := range items {
		list = append(list, it.Name)
	}
	return list
}

// number returns a query parameter that fits in so many bits, or else answers the request.
func number(w http.ResponseWriter, r *http.Request, name string, bits int) (uint64, bool) {
	n, err := strconv.ParseUint(r.URL.Query().Get(name), 10, bits)
	if err != nil {
		http.Error(w, name+" must be a number from 0 to "+strconv.FormatUint(1<<bits-1, 10), http.StatusBadRequest)
	}
	return n, err == nil
}
