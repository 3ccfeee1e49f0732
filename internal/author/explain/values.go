package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// values sets the item's trails beside its result.
func (t *tracer) values() []Value {
	l, it, values := t.lineOf(t.item), t.item, []Value{}
	add := func(path string, v any, steps []Step) {
		if len(steps) > 0 {
			values = append(values, Value{Path: path, Result: diff.Optional(v), Steps: steps})
		}
	}
	add("$kind", it.Kind(), l.kind.steps)
	add("$parent", parentValue(it.Parents()), l.parents.steps)
	add("$tags", value.ListOf(it.Tags()), l.tagSteps)
	labels := it.Labels()
	for _, lang := range slices.Sorted(maps.Keys(l.labels.parts)) {
		add("$labels."+lang, labels[lang], l.labels.parts[lang].steps)
	}
	c := collector{tracer: t, fields: &l.fields, values: values}
	c.parts(&l.fields, t.kind.Type(), it.Fields(), Value{}, "")
	if t.snapshot.Stripped() { // in which every value seems the item's own
		for i := range c.values {
			c.values[i].Steps = []Step{}
		}
	}
	return c.values
}

type collector struct {
	*tracer
	fields *trail
	values []Value
}

// parts adds the parts of a value, which may be nil, and then the parts that only its trail has. key
// is the member that the path tells already, if the value is an entry of a list.
func (c *collector) parts(from *trail, of *schema.Type, v any, outer Value, key string) {
	parts, _ := c.split(of, v)
	rest, saysMore := maps.Clone(from.parts), len(from.parts) > 1
	for _, p := range parts {
		delete(rest, p.id)
	}
	var absent []part
	for id, inner := range rest {
		absent = append(absent, part{id: id, step: inner.step, isEntry: inner.isEntry, of: typeOfPart(of, inner.step, inner.isEntry)})
	}
	slices.SortFunc(absent, func(a, b part) int { return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.id, b.id)) })
	for i, p := range slices.Concat(parts, absent) {
		if key != "" && p.step == key && saysMore {
			continue
		}
		inner, innerKey := Value{Path: value.JoinKey(outer.Path, p.step), Field: outer.Field}, ""
		if outer.Path == "" {
			inner.Field = p.step
		}
		if p.isEntry {
			if inner.Path = outer.Path + "[" + p.step + "]"; of != nil {
				innerKey = of.By
			}
		}
		if i < len(parts) {
			inner.At, inner.Result = p.in(outer.At), &diff.Value{V: p.value}
		}
		c.value(from.at(p), p, inner, innerKey)
	}
}

func (c *collector) value(from *trail, p part, v Value, key string) {
	parts, _ := c.split(p.of, p.value)
	if p.value != nil && from.holds && (from.steps[len(from.steps)-1].Result == nil || from.steps[len(from.steps)-1].Result.V == nil) {
		from.override() // a default stands in for null
	}
	whole := from.holds && !from.hollow // the schema may have made a map of it, such as of text
	if v.Result != nil && len(parts) == 0 && !from.holds && !c.item.IsTemplate() {
		step := c.defaultOf(v.Field, c.fields.parts[v.Field])
		step.Result = v.Result
		from.overrideAll()
		from.steps = append(from.steps, step)
	}
	if v.Steps = from.steps; len(v.Steps) > 0 {
		c.values = append(c.values, v)
		for _, inner := range v.Steps[len(v.Steps)-1].translations {
			if inner.Path, inner.At, inner.Field = v.Path+inner.Path, v.At+inner.Path, v.Field; v.Result != nil {
				c.values = append(c.values, inner)
			}
		}
	}
	if whole {
		p.value = nil
	}
	c.parts(from, p.of, p.value, v, key)
}
