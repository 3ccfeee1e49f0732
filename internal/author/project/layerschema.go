package project

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// schemaWith returns the project's own schema, base, with what some layers add to it.
func (d *decoder) schemaWith(layers []*Layer, base *schema.Schema) *schema.Schema {
	defer func(file string) { d.file = file }(d.file)
	own, before := d.project.schema, len(d.problems)
	whole, last := own.node, own
	for _, l := range layers {
		if l.schema.node == nil {
			continue
		}
		if last, d.file = l.schema, l.schema.file; whole == nil {
			whole = last.node
		} else {
			extended := d.extend(whole, last.node)
			whole = &extended
		}
	}
	if last == own || len(d.problems) > before || own.node != nil && base == nil {
		return base
	}
	if s := d.parseSchema(whole, last); s != nil {
		return s
	}
	return base
}

// widestSchema returns the project's schema with the additions of all layers, but for any that cannot go with those before it.
func (p *Project) widestSchema() *schema.Schema {
	p = cmp.Or(p.plain, p)
	widest, taken := p.Schema, []*Layer(nil)
	for _, l := range p.inOrder(p.Layers) {
		if l.schema.node == nil {
			continue
		}
		d := &decoder{project: p}
		if s := d.schemaWith(append(slices.Clip(taken), l), p.Schema); len(d.problems) == 0 {
			widest, taken = s, append(taken, l)
		}
	}
	return widest
}

// extend returns a part of a schema's document with more in it. Maps gain keys and lists gain entries.
func (d *decoder) extend(old, more *parse.Node) parse.Node {
	items := slices.Clone(old.Items())
	var out parse.Node
	switch {
	case more.Kind == parse.Null || d.sameNode(old, more):
		return *old
	case old.Kind == parse.Null:
		return *more
	case old.Kind == parse.Map && more.Kind == parse.Map:
		for _, item := range more.Items() {
			if i := slices.IndexFunc(items, func(have parse.Node) bool { return have.Key == item.Key }); i >= 0 {
				items[i] = d.extend(&items[i], &item)
			} else {
				items = append(items, item)
			}
		}
		out = parse.NewMap(items)
	case old.Kind == parse.List && more.Kind == parse.List:
		for _, item := range more.Items() {
			if len(items) == 1 && items[0].Kind == parse.Map && item.Kind == parse.Map { // the fields of a list's records
				items[0] = d.extend(&items[0], &item)
			} else if !slices.ContainsFunc(items, func(have parse.Node) bool { return d.sameNode(&have, &item) }) {
				items = append(items, item)
			}
		}
		out = parse.NewList(items)
	case old.IsScalar():
		d.failf(more, "%s is declared already, as %s, and a layer can only add to the schema: declare it alike, or under another name. To add a value to an enum, that must be one under `enums:`",
			more.Key, parse.Quote(old.Text))
		return *old
	default:
		d.failf(more, "%s is declared already, as %s: write what the layer adds to it in that form", more.Key, old.Describe())
		return *old
	}
	out.Key, out.Line = old.Key, old.Line
	return out
}

func (d *decoder) sameNode(a, b *parse.Node) bool {
	if a.IsScalar() || b.IsScalar() {
		return a.IsScalar() && b.IsScalar() && a.Text == b.Text
	}
	x, err1 := a.JSON(d.file)
	y, err2 := b.JSON(d.file)
	return err1 == nil && err2 == nil && bytes.Equal(x, y)
}
