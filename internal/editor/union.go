package editor

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A unionAt is a union that the path of a column leads into.
type unionAt struct {
	whole column
	union *schema.Type
}

func (u unionAt) tag() column {
	return fieldColumn(u.whole.path.WithKey(u.union.Tag))
}

// declared returns the type of a column in an item, or nil, and the unions on the way to it.
// valueAt gives the item's values, which say what case each union is.
func (c column) declared(k *schema.Kind, valueAt func(column) (any, bool)) (t *schema.Type, unions []unionAt) {
	if c.header != "" {
		return nil, nil
	}
	t = k.Type()
	for n, step := range c.path {
		if t != nil && t.Tag != "" {
			u := unionAt{fieldColumn(c.path[:n]), t}
			v, _ := valueAt(u.whole)
			if unions = append(unions, u); t.For(v).Field(step.Key) != nil {
				t = t.For(v)
			}
		}
		t = fieldtype.Inner(t, step.Key)
	}
	return t, unions
}

// declaredIn is [column.declared] for an item as it is stored.
func (c column) declaredIn(s *itemreg.Snapshot, it *itemreg.Item) (*schema.Type, []unionAt) {
	return c.declared(s.Schema().Kind(it.Kind()), func(part column) (any, bool) { return part.of(it) })
}

// tagOf returns the union whose tag a column is.
func (c column) tagOf(s *itemreg.Snapshot, it *itemreg.Item) (unionAt, bool) {
	_, unions := c.declaredIn(s, it)
	i := slices.IndexFunc(unions, func(u unionAt) bool { return u.tag().text == c.text })
	if i < 0 {
		return unionAt{}, false
	}
	return unions[i], true
}

// caseChanged reports whether a column lies in a union whose case differs between two versions of an item.
func (c column) caseChanged(s *itemreg.Snapshot, was, now *itemreg.Item) bool {
	_, unions := c.declaredIn(s, now)
	return slices.ContainsFunc(unions, func(u unionAt) bool {
		before, _ := u.whole.of(was)
		after, _ := u.whole.of(now)
		return before != nil && u.union.For(before) != u.union.For(after)
	})
}

// pending returns a value of an item with the changes that a transaction has made to it. It may lack defaults.
func pending(tx *itemreg.Tx, it *itemreg.Item, c column) (any, bool) {
	def, _ := tx.Get(it.Name())
	if len(def.Layers)+len(def.MoreParents) > 0 {
		result, _ := commit.Of(tx).Try(commit.Definition(def)) // it has been put, so it can be encoded
		def.Fields = result.Fields
	} else if parent := lookup.Any(tx.Base(), def.Parent); parent != nil {
		def.Fields = commit.Inherit(tx.Schema().Kind(it.Kind()).Type(), parent.Fields(), def.Fields, schema.ConformOptions{})
	}
	return c.in(def)
}

// recased reports whether a transaction has changed the case of an item's union.
func (u unionAt) recased(tx *itemreg.Tx, it *itemreg.Item) bool {
	before, _ := u.whole.of(it)
	after, _ := pending(tx, it, u.whole)
	return after != nil && u.union.For(before) != u.union.For(after)
}

// dropForeign removes from a union the fields of a layer's record that its new case does not have.
func dropForeign(sv *saver, it *itemreg.Item, layer string, u unionAt) error {
	def, _ := sv.get(it.Name())
	said, _ := def.In(layer)
	own, _ := u.whole.in(itemreg.Definition(said))
	chosen := u.union.For(own)
	if chosen == u.union { // the record leaves the case to those beneath it
		now, _ := pending(sv.tx, it, u.whole)
		chosen = u.union.For(now)
	}
	fields, _ := own.(map[string]any)
	var removals []assign.Assignment
	for name := range maps.Keys(fields) {
		if chosen.Field(name) == nil && u.union.Field(name) != nil {
			path := slices.Concat(value.Path{{Key: "fields", Index: -1}}, u.whole.path, value.Path{{Key: name, Index: -1}})
			removals = append(removals, assign.Assignment{Path: path})
		}
	}
	return sv.in(layer).Apply(it.Name(), removals)
}
