package clients

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// checkFields compares the types of each kind, and reads its new items with the old one.
func (c *checker) checkFields() {
	readAs := map[string][]string{} // the kinds of the new items, by the old kind that reads them
	for _, kind := range slices.Sorted(maps.Keys(c.nextItems)) {
		as := kind
		for declared(c.old, as) == nil && as != "" { // Go's views take in new heirs
			if k := declared(c.next, as); k != nil {
				as = k.Extends
			} else {
				as = ""
			}
		}
		readAs[as] = append(readAs[as], kind)
	}
	for _, k := range slices.Concat(c.old.Schema().Kinds(), []*schema.Kind{c.old.Schema().Kind("")}) {
		if k != nil && (k.Name == "" || !c.isGone(k.Name)) {
			c.checkKindsFields(k, readAs[k.Name])
		}
	}
}

func (c *checker) checkKindsFields(k *schema.Kind, kinds []string) {
	top := &place{kind: k.Name}
	var before []*itemreg.Item // those that old code read as k
	for _, kind := range slices.Sorted(maps.Keys(c.oldItems)) {
		if kind == k.Name || k.Name == "" && declared(c.old, kind) == nil {
			before = append(before, c.oldItems[kind]...)
		}
	}
	types := &comparison{checker: c, done: map[[2]*schema.Type]bool{}, dropped: map[*schema.Field]*place{}}
	// Shared fields may move into the kinds, and then matter only to items that have none.
	if now := c.next.Schema().Kind(k.Name); k.Name != "" || len(before) > 0 {
		types.compare(k.Type(), cmp.Or(now.Type(), &schema.Type{Base: schema.Record}), top)
	}

	r := &reading{checker: c, present: map[*schema.Field]bool{}, met: map[*schema.Type]bool{},
		unknown: map[*schema.Type]map[string]values{}, absent: map[*schema.Field][]lack{}}
	for _, kind := range kinds {
		for _, r.item = range c.nextItems[kind] {
			r.read(r.item.Fields(), k.Type(), c.next.Schema().Kind(kind).Type(), top)
		}
	}
	for _, lost := range r.lostFields(k, before) {
		successor := r.successor(lost)
		if successor == "" && types.dropped[lost.at.field] == nil {
			// If no record is left to hold it, a list has only lost an entry. If it must be there, it is reported below.
			if r.met[lost.record] && r.absent[lost.at.field] == nil {
				c.note(lost.at.site(FieldEmptied, ""), lost.at.String(), lost.items, "is still declared, but every item that had it has lost it, so %s", effectOfAbsence(lost.at.field))
			}
			continue
		}
		s, what := lost.at.site(FieldRemoved, ""), "is gone"
		if successor != "" {
			s.what, what = FieldRenamed, "is now called "+value.JoinKey("", successor)
		}
		for _, it := range lost.items {
			c.hit(s, lost.at.String(), it, "%s, so %s", what, effectOfAbsence(lost.at.field))
		}
		delete(types.dropped, lost.at.field)
		delete(r.absent, lost.at.field)
	}
	for f, at := range types.dropped {
		if f.Required && !r.present[f] {
			c.hit(at.site(FieldRemoved, ""), at.String(), nil, "is gone, so old code in Go cannot bind the kind")
			delete(r.absent, f)
		}
	}
	for f, lacks := range r.absent {
		for _, l := range lacks {
			c.hit(l.at.site(FieldAbsent, ""), l.at.String(), l.item, "always had a value and now lacks one, so %s", effectOfAbsence(f))
		}
	}
}

func effectOfAbsence(f *schema.Field) string {
	if f.Required {
		return "old code reads it as zero or empty, or refuses the item"
	}
	return "old code reads it as zero or empty"
}

// A lostField had values in the old release, and has none in the next.
type lostField struct {
	at     *place
	record *schema.Type
	items  []*itemreg.Item // that had a value
	values values          // by the hashes that they have now
}

// lostFields walks the old items of a kind. It does not look inside a field that is lost.
func (r *reading) lostFields(k *schema.Kind, items []*itemreg.Item) (list []*lostField) {
	lost := map[*schema.Field]*lostField{}
	var walk func(it *itemreg.Item, v any, t *schema.Type, at *place)
	walk = func(it *itemreg.Item, v any, t *schema.Type, at *place) {
		entries, _ := v.(map[string]any)
		elements, _ := v.([]any)
		switch t.Base {
		case schema.List:
			for _, e := range elements {
				walk(it, e, t.Elem, at)
			}
		case schema.Map:
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				if walk(it, entries[key], t.Elem, at); t.Format == schema.Text {
					r.oldLanguages.add(key, it)
				}
			}
		case schema.Record:
			fields := t.Fields
			if one := t.For(v); one != t {
				t, fields, at = one, one.Fields[1:], at.inCase(one.Name)
			}
			for _, f := range fields {
				if v := entries[f.Name]; v != nil && r.present[f] {
					walk(it, v, f.Type, at.into(f))
				} else if v != nil {
					if lost[f] == nil {
						lost[f] = &lostField{at: at.into(f), record: t, values: values{}}
						list = append(list, lost[f])
					}
					lost[f].add(it, r.next, v)
				}
			}
		}
	}
	for _, it := range items {
		walk(it, it.Fields(), k.Type(), &place{kind: k.Name})
	}
	return list
}

func (l *lostField) add(it *itemreg.Item, next *itemreg.Snapshot, v any) {
	if len(l.items) > 0 && l.items[len(l.items)-1] == it {
		return
	}
	l.items = append(l.items, it)
	if now, ok := next.Get(it.Hash()); ok {
		l.values[now.Hash()] = v
	}
}

// successor returns the new field beside a lost one in which most items have the same value, or "".
func (r *reading) successor(lost *lostField) (name string) {
	most, candidates := len(lost.values)/2, r.unknown[lost.record]
	for _, key := range slices.Sorted(maps.Keys(candidates)) {
		same := 0
		for h, v := range candidates[key] {
			if was := lost.values[h]; reflect.DeepEqual(v, was) || r.isSameItem(v, was) {
				same++
			}
		}
		if same > most {
			most, name = same, key
		}
	}
	return name
}

// isSameItem is for references, which a release without its sidecar spells as hashes.
func (r *reading) isSameItem(a, b any) bool {
	x, _ := a.(string)
	y, _ := b.(string)
	return x != "" && y != "" && gate.HashOf(r.next, x) == gate.HashOf(r.next, y)
}
