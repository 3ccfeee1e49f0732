package clients

import (
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
)

// An undeclaredField is what the old items of one kind had under a name that no schema declared.
type undeclaredField struct {
	sorts map[string]bool // of its values, by [sortOf]
	kept  []itemValue     // of the items that the next release has too
}

type itemValue struct {
	item  *itemreg.Item // of the next release
	value any           // in the old one
}

// checkUndeclared finds the undeclared fields that have gone, or that hold another sort of value.
func (c *checker) checkUndeclared() {
	for _, kind := range slices.Sorted(maps.Keys(c.oldItems)) {
		k := c.old.Schema().Kind(kind)
		if k != nil && !k.Open {
			continue
		}
		fields := map[string]*undeclaredField{}
		for _, it := range c.oldItems[kind] {
			now, kept := c.next.Get(it.Hash())
			for name, v := range it.Fields() {
				if v == nil || k.Field(name) != nil {
					continue
				} else if fields[name] == nil {
					fields[name] = &undeclaredField{sorts: map[string]bool{}}
				}
				if fields[name].sorts[sortOf(v)] = true; kept && now.Kind() == kind {
					fields[name].kept = append(fields[name].kept, itemValue{now, v})
				}
			}
		}
		c.compareUndeclared(kind, fields)
	}
}

func (c *checker) compareUndeclared(kind string, fields map[string]*undeclaredField) {
	if len(fields) == 0 {
		return
	}
	k, present := c.old.Schema().Kind(kind), map[string]bool{}
	added := map[*itemreg.Item]map[string]any{} // the values under names that are new
	for _, it := range c.nextItems[kind] {
		all := it.Fields()
		for _, name := range slices.Sorted(maps.Keys(all)) {
			v, old := all[name], fields[name]
			if v != nil && old != nil && !old.reads(v) {
				c.hit(site{what: TypeChanged, kind: kind, detail: name}, value.JoinKey(placeOf(kind), name), it,
					"has no declared type and never held %s, so old code may not read %s", sortOf(v), value.Describe(v))
			}
			if present[name] = present[name] || v != nil; old != nil || v == nil || k.Field(name) != nil {
				delete(all, name)
			}
		}
		if len(all) > 0 {
			added[it] = all
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if present[name] {
			continue
		}
		s, what := site{what: FieldRemoved, kind: kind, detail: name}, "is gone"
		if successor := fields[name].successor(added); successor != "" {
			s.what, what = FieldRenamed, "is now called "+value.JoinKey("", successor)
		}
		for _, had := range fields[name].kept {
			c.hit(s, value.JoinKey(placeOf(kind), name), had.item, "%s, so old code that reads it by name finds nothing", what)
		}
	}
}

// successor returns the new field in which most items have the value that they had in this one, or "".
func (f *undeclaredField) successor(added map[*itemreg.Item]map[string]any) (name string) {
	same := map[string]int{}
	for _, had := range f.kept {
		for key, v := range added[had.item] {
			if reflect.DeepEqual(v, had.value) {
				same[key]++
			}
		}
	}
	most := len(f.kept) / 2
	for _, key := range slices.Sorted(maps.Keys(same)) {
		if same[key] > most {
			most, name = same[key], key
		}
	}
	return name
}

const wholeNumber, fraction = "a whole number", "a fraction"

// reads reports whether code that read the old values can read this one.
func (f *undeclaredField) reads(v any) bool {
	return f.sorts[sortOf(v)] || sortOf(v) == wholeNumber && f.sorts[fraction]
}

// sortOf tells apart the values that a reader gets in different ways.
func sortOf(v any) string {
	switch v := v.(type) {
	case bool:
		return "a bool"
	case string:
		return "text"
	case float64:
		if v != math.Trunc(v) {
			return fraction
		}
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	}
	return wholeNumber
}
