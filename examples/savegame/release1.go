package main

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/archive"
)

// The types as the first release had them. None calls Version, so each has version 1.

type partyV1 struct{ heroes []*heroV1 }

func (p *partyV1) Archive(a *archive.Archive) { archive.Slice(a, &p.heroes, archive.Pointer) }

type heroV1 struct {
	name       string
	gold       uint16
	containers []*containerV1
}

func (h *heroV1) Archive(a *archive.Archive) {
	a.String(&h.name)
	a.Uint16(&h.gold)
	archive.Slice(a, &h.containers, archive.Pointer)
}

type containerV1 struct {
	name   string
	stacks []stackV1
}

func (c *containerV1) Archive(a *archive.Archive) {
	a.String(&c.name)
	archive.Objects(a, &c.stacks)
}

type stackV1 struct {
	item  itemreg.StringHash
	count int32
}

func (s *stackV1) Archive(a *archive.Archive) {
	a.Hash(&s.item)
	a.Int32(&s.count)
}

// firstParty returns two heroes who have a bag each and share a chest.
func firstParty(items *itemreg.Registry) *partyV1 {
	holding := func(name, item string, count int32) *containerV1 {
		return &containerV1{name, []stackV1{{items.Hash(item), count}}}
	}
	chest := holding("chest", "tin_bar", 12)
	return &partyV1{[]*heroV1{
		{"Knight", 65000, []*containerV1{holding("bag", "iron_sword", 1), chest}},
		{"Healer", 40, []*containerV1{holding("bag", "red_herb", 5), chest}},
	}}
}
