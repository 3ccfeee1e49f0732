package main

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/archive"
)

// A Party is the root of a save.
type Party struct{ Heroes []*Hero }

// Archive saves or loads the party.
func (p *Party) Archive(a *archive.Archive) { archive.Slice(a, &p.Heroes, archive.Pointer) }

// A Hero can reach containers that others reach too.
type Hero struct {
	Name       string
	Gold       uint64
	Containers []*Container
}

// Archive saves or loads the hero. Version 2 widened Gold.
func (h *Hero) Archive(a *archive.Archive) {
	version := a.Version(2)
	a.String(&h.Name)
	if version >= 2 {
		a.Uint64(&h.Gold)
	} else {
		var gold uint16
		a.Uint16(&gold)
		h.Gold = uint64(gold)
	}
	archive.Slice(a, &h.Containers, archive.Pointer)
}

// A Container is a bag or a chest.
type Container struct {
	Name   string
	Stacks []Stack
}

// Archive saves or loads the container. Its version stays when that of Stack changes.
func (c *Container) Archive(a *archive.Archive) {
	a.String(&c.Name)
	archive.Objects(a, &c.Stacks)
}

// A Stack is some number of one item.
type Stack struct {
	Item      itemreg.StringHash
	Count     int32
	Condition uint8 // in percent
}

// Archive saves or loads the stack. Version 2 added Condition.
func (s *Stack) Archive(a *archive.Archive) {
	version := a.Version(2)
	a.Hash(&s.Item)
	a.Int32(&s.Count)
	if version >= 2 {
		a.Uint8(&s.Condition)
	} else {
		s.Condition = 100
	}
}
