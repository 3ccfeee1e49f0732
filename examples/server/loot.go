package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

	"github.com/itemreg/itemreg"
)

// A Drop is one thing that may come out of an item, such as a chest. An item gives
// its drops weights, or else chances from 0 to 1, whose remainder is that of getting nothing.
type Drop struct {
	Item   itemreg.StringHash `itemreg:",required"`
	Weight uint32             `itemreg:",optional"`
	Chance float64            `itemreg:",optional"`
}

// dropTotals has the running totals of the weights or chances of each item's drops, so that a roll is a binary search.
type dropTotals map[itemreg.StringHash][]float64

// totalDrops runs for each commit and reload before that is served, and refuses drops that could not be given.
func (s *shop) totalDrops(step itemreg.Step[dropTotals]) (dropTotals, error) {
	items, totals := s.items.At(step.Next), dropTotals{}
	for _, it := range items.All() {
		var sum float64
		for i, drop := range it.Drops {
			if _, ok := items.Get(drop.Item); !ok || !(drop.Chance >= 0) {
				return nil, fmt.Errorf("%s: drops[%d] needs an item that exists and no chance below zero", it.Name, i)
			}
			sum += float64(drop.Weight) + drop.Chance
			totals[it.Hash] = append(totals[it.Hash], sum)
		}
	}
	return totals, nil
}

// loot rolls one drop, or null. The totals fit the drops because both are of one revision.
func (s *shop) loot(w http.ResponseWriter, r *http.Request) {
	snapshot := s.registry.Snapshot()
	items := s.items.At(snapshot)
	chest, ok := items.Lookup(r.PathValue("name"))
	if !ok || len(chest.Drops) == 0 {
		http.Error(w, "no such item has drops", http.StatusNotFound)
		return
	}
	totals := s.drops.At(snapshot).Get()[chest.Hash]
	roll := (1 - rand.Float64()) * max(1, totals[len(totals)-1]) // above zero, so that a weight of zero never wins
	i, _ := slices.BinarySearch(totals, roll)
	if i == len(totals) {
		reply(w, nil)
		return
	}
	prize, _ := items.Get(chest.Drops[i].Item)
	reply(w, prize)
}
