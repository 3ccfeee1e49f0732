package schema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/value"
)

// Case returns the case of a union that a spelling of its tag names, or nil.
func (t *Type) Case(tag string) *Type {
	if t == nil || t.Tag == "" {
		return nil
	}
	name, _ := t.Fields[0].Type.Choice(tag)
	return t.cases[name]
}

// For returns the case of the union t that a value's tag selects. For a value
// with no valid tag, and for any other type, it returns t.
func (t *Type) For(v any) *Type {
	m, _ := v.(map[string]any)
	if t == nil || t.Tag == "" {
		return t
	}
	return cmp.Or(t.Case(scalarText(m[t.Tag])), t)
}

// union reads the cases of a union. The named records are complete by now.
func (p *parser) union(at place, node any, t *Type) {
	p.version, t.Tag, t.cases = 2, "type", map[string]*Type{}
	var bodies object
	for _, m := range p.members(at, node) {
		switch {
		case m.key == "$tag":
			t.Tag = cmp.Or(p.text(at.in(m.key), m.value), t.Tag)
		case m.key == "$description":
			t.Description = p.text(at.in(m.key), m.value)
		case isOption(m.key):
			p.fail(at.in(m.key), unknown("option", m.key, []string{"$tag", "$description"}, ""))
		default:
			bodies = append(bodies, m)
		}
	}
	tag, choices, before := &Field{Name: t.Tag, Type: &Type{Base: Enum}, Required: true}, numbering{parser: p}, len(p.faults)
	for _, m := range bodies {
		c := p.unionCase(at.in(m.key), m, &choices)
		if c.Field(t.Tag) != nil {
			p.failf(at.in(m.key).in(t.Tag), "%q is the union's tag: rename the field, or give the union another $tag", t.Tag)
		}
		c.setFields(append([]*Field{tag}, c.Fields...))
		t.Cases, t.cases[c.Name] = append(t.Cases, c), c
	}
	if len(bodies) == 0 {
		p.failf(at, `a union needs at least one case, such as "heal: {amount: int}"`)
	} else if err := choices.set(tag.Type); err != nil && len(p.faults) == before {
		p.fail(at, err)
	}
	t.setFields(append([]*Field{tag}, fieldsOfAll(t.Cases)...))
}

// unionCase reads a case, which is a map of fields or the name of a record.
func (p *parser) unionCase(at place, m member, choices *numbering) *Type {
	c, options := &Type{Base: Record, Name: m.key}, map[string]any{}
	if name, isName := m.value.(string); !isName {
		var f Field
		p.record(at, slices.DeleteFunc(p.members(at, m.value), func(m member) bool {
			options[m.key] = m.value
			return m.key == "$value" || m.key == "$also"
		}), c, &f, repeated)
		if c.Description = f.Description; options["$required"] != nil {
			p.failf(at.in("$required"), "a union is required where it is used, and a case cannot be: remove $required")
		}
	} else if like := p.named[name]; like != nil && like.Base == Record && !p.unions[like] {
		c.setFields(like.Fields)
		c.Open, c.Description = like.Open, like.Description
	} else {
		p.failf(at, "a case is a map of fields, such as {amount: int}, or the name of a record")
	}
	choices.add(at, m.key, options["$value"], options["$also"])
	return c
}

// fieldsOfAll returns each field that some case has after its tag, with a type that fits them all.
func fieldsOfAll(cases []*Type) (all []*Field) {
	byName := map[string]*Field{}
	for _, c := range cases {
		for _, f := range c.Fields[1:] {
			switch shared := byName[f.Name]; {
			case shared == nil:
				byName[f.Name] = &Field{Name: f.Name, Description: f.Description, Type: f.Type}
				all = append(all, byName[f.Name])
			case shared.Type == f.Type || !f.Type.inline() && shared.Type.String() == f.Type.String():
			case shared.Type.Base == Ref && f.Type.Base == Ref:
				shared.Type = &Type{Base: Ref}
			default:
				shared.Type = &Type{Base: Any}
			}
		}
	}
	return all
}

// union checks a value against the case that its tag names.
func (c *checker) union(t *Type, in map[string]any) map[string]any {
	tag, chosen := t.Fields[0], t.For(in)
	at := func(key string) { c.locate(len(c.problems)-1, value.Step{Key: key, Index: -1}) }
	switch {
	case chosen == t && in[t.Tag] != nil:
		c.enum(tag.Type, in[t.Tag])
		at(t.Tag)
		return in
	case chosen == t && !c.Partial:
		c.failf("", "a value is required: use %s", oneOf(tag.Type.Values))
		at(t.Tag)
		return in
	}
	own := maps.Clone(in)
	for _, f := range t.Fields {
		if v, given := in[f.Name]; given && chosen.Field(f.Name) == nil && !chosen.Open {
			// A null is no value, so a table can have a column for each field of each case.
			if delete(own, f.Name); v != nil {
				owner := t.Cases[slices.IndexFunc(t.Cases, func(other *Type) bool { return other.Field(f.Name) != nil })]
				c.failf("", "%s has no such field, which belongs to %s: remove the value, or change %s", chosen.Name, owner.Name, t.Tag)
				at(f.Name)
			}
		}
	}
	return c.record(chosen, own)
}

func (r renamer) union(t *Type) (o object) {
	o.add("$tag", t.Tag)
	o.add("$description", t.Description)
	for _, c := range t.Cases {
		own := r.record(&Type{Fields: c.Fields[1:], Open: c.Open}, &Field{Description: c.Description})
		o = append(o, member{c.Name, append(choiceDocument(c.Fields[0].Type, c.Name, "$"), own...)})
	}
	return o
}
