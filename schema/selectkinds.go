package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/value"
)

// SelectKinds is [Schema.Select] for data that has only some kinds, each with a selection of its own,
// and only some items. The kind "" stands for items that have none. items visits all items, kept or not,
// with all their fields. Enum values and cases of unions that only occur in what is left out go too.
// It is for the packages of this module.
func (s *Schema) SelectKinds(kinds map[string]*value.Selection, items func(visit func(kind string, fields map[string]any, kept bool)), needed func(name string) bool) (*Schema, error) {
	if s == nil {
		return nil, nil
	}
	c := cutter{versions: map[*Type]map[string]*Type{}, kinds: map[string]*keptKind{}, hidden: map[choice]bool{}}
	items(func(kind string, fields map[string]any, kept bool) {
		only := kinds[kind]
		if !kept {
			only = nil
		}
		walkChoices(s.Kind(kind).Type(), fields, only, func(ch choice, selected bool) {
			if _, seen := c.hidden[ch]; selected || !seen {
				c.hidden[ch] = !selected
			}
		})
	})
	base, declared := s.keptKinds(kinds)
	for name := range kinds {
		c.kinds[name] = base
	}
	for _, k := range declared {
		c.kinds[k.name] = k
	}
	for _, k := range declared {
		k.above = base
		for above := k.from.Extends; above != "" && k.above == base; above = s.byName[above].Extends {
			if candidate := c.kinds[above]; candidate != nil && k.keepsAllOf(candidate) {
				k.above = candidate
			}
		}
	}
	out := &Schema{base: c.kind(base), zone: s.zone}
	for _, k := range declared {
		out.kinds = append(out.kinds, c.kind(k))
	}
	return c.finish(s, out, needed, func(kind, field string) *value.Selection { return cmp.Or(c.kinds[kind], base).only[field] })
}

// A keptKind is a kind, or the shared fields, with what is kept of it.
type keptKind struct {
	name  string
	from  *Kind
	only  map[string]*value.Selection // by the name of a field, the selection that keeps it
	above *keptKind                   // whose fields it has too; nil for the shared fields
}

func keep(name string, from *Kind, only *value.Selection) *keptKind {
	k := &keptKind{name: name, from: from, only: map[string]*value.Selection{}}
	for _, f := range from.Fields {
		if only.Part(f.Name) != nil {
			k.only[f.Name] = only
		}
	}
	return k
}

func (k *keptKind) keepsAllOf(other *keptKind) bool {
	return !slices.ContainsFunc(other.from.Fields, func(f *Field) bool { return other.only[f.Name] != nil && k.only[f.Name] == nil })
}

// agrees reports whether both keep the same of one declaration of a field.
func (k *keptKind) agrees(other *keptKind, name string) bool {
	return other != nil && k.only[name] != nil && other.only[name] != nil && k.from.Field(name) == other.from.Field(name) &&
		k.only[name].Part(name).String() == other.only[name].Part(name).String()
}

// keptKinds returns the shared fields and the kinds to declare. Kinds that s does
// not declare are among those if they keep different fields.
func (s *Schema) keptKinds(kinds map[string]*value.Selection) (base *keptKind, declared []*keptKind) {
	for _, k := range s.kinds {
		if only := kinds[k.Name]; only != nil {
			declared = append(declared, keep(k.Name, k, only))
		}
	}
	loose := slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(name string) bool { return s.byName[name] != nil })
	if len(s.base.Fields) > 0 && slices.ContainsFunc(loose, func(name string) bool { return kinds[name].String() != kinds[loose[0]].String() }) {
		for _, name := range loose {
			if name != "" {
				declared = append(declared, keep(name, s.base, kinds[name]))
			}
		}
		loose = slices.DeleteFunc(loose, func(name string) bool { return name != "" })
	}
	if len(loose) > 0 {
		return keep("", s.base, kinds[loose[0]]), declared
	}
	base = &keptKind{from: s.base, only: map[string]*value.Selection{}}
	for _, f := range s.base.Fields {
		differs := func(k *keptKind) bool { return k.from.Field(f.Name) != f || !k.agrees(declared[0], f.Name) }
		if len(declared) > 0 && !slices.ContainsFunc(declared, differs) {
			base.only[f.Name] = declared[0].only[f.Name]
		}
	}
	return base, declared
}

func (c *cutter) kind(k *keptKind) *Kind {
	out := &Kind{Name: k.name, Description: k.from.Description, Open: k.from.Open, Single: k.from.Single, Ordered: k.from.Ordered, Unsaved: k.from.Unsaved}
	if k.above != nil {
		out.Extends = k.above.name
	}
	for _, f := range k.from.Fields {
		switch only := k.only[f.Name]; {
		case only != nil && !k.agrees(k.above, f.Name):
			out.ownFields = append(out.ownFields, c.fields([]*Field{f}, only)...)
		case only == nil && k.above != nil && k.above.only[f.Name] != nil:
			// A kind cannot lack a shared field, but it can do without a value.
			shared := c.fields([]*Field{k.above.from.Field(f.Name)}, k.above.only[f.Name])[0]
			out.ownFields = append(out.ownFields, &Field{Name: f.Name, Type: shared.Type})
		}
	}
	return out
}

// refKinds returns the fewest kept kinds that stand for all the kept ones that a reference accepts.
func (c *cutter) refKinds(t *Type) []string {
	return slices.DeleteFunc(slices.Clone(t.Kinds), func(name string) bool {
		k := c.kinds[name]
		return k == nil || k.above != nil && slices.Contains(t.Kinds, k.above.name)
	})
}

// A choice is a value of an enum, or the tag of a union's case.
type choice struct {
	enum  *Type
	value string
}

// walkChoices visits the choices in a value, and says of each whether it is selected. t and only may be nil.
func walkChoices(t *Type, v any, only *value.Selection, visit func(ch choice, selected bool)) {
	if t == nil {
		return
	}
	switch v := v.(type) {
	case string:
		if t.Base == Enum {
			visit(choice{t, v}, only != nil)
		}
	case []any:
		for _, elem := range v {
			walkChoices(t.Elem, elem, only, visit)
		}
	case map[string]any:
		if t.Tag != "" { // the case gives the other fields their types, even if the tag is not selected
			walkChoices(t.Fields[0].Type, v[t.Tag], only, visit)
		}
		chosen := t.For(v)
		for key, elem := range v {
			inner, part := t.Elem, only
			if f := chosen.Field(key); f != nil {
				inner = f.Type
			}
			if only != nil {
				part = only.Part(key)
			}
			walkChoices(t.Key, key, part, visit)
			walkChoices(inner, elem, part, visit)
		}
	}
}

func (c *cutter) shownValues(t *Type) []string {
	return slices.DeleteFunc(slices.Clone(t.Values), func(v string) bool { return c.hidden[choice{t, v}] })
}

func (c *cutter) shownCases(t *Type) []*Type {
	return slices.DeleteFunc(slices.Clone(t.Cases), func(one *Type) bool { return c.hidden[choice{t.Fields[0].Type, one.Name}] })
}

// keepValues narrows a copy of an enum. Its fixed numbers stay as they are.
func (t *Type) keepValues(values []string) {
	if len(values) == len(t.Values) {
		return
	}
	all, numbers, also := t.Values, t.Numbers, t.Also
	t.Values, t.Numbers, t.Also = values, nil, nil
	for i, v := range all {
		if len(values) == 0 || v != values[0] {
			continue
		}
		if values = values[1:]; numbers != nil {
			t.Numbers = append(t.Numbers, numbers[i])
		}
		if also[v] != nil {
			t.Also = also
		}
	}
}

// tellsTooMuch reports whether a field's default could name an item, a language or a choice that
// is left out. Items do not need it, since each holds its result.
func (c *cutter) tellsTooMuch(f *Field, only *value.Selection) (tells bool) {
	if c.kinds == nil {
		return false
	}
	walkChoices(f.Type, f.Default, only, func(ch choice, selected bool) { tells = tells || selected && c.hidden[ch] })
	return tells || f.Type.HasRefs() || f.Type.HasTexts()
}

// checkUntagged refuses a union that has become a record in which a reference would have no type.
func (c *cutter) checkUntagged(union *Type, cases []*Type, record *Type) {
	for _, one := range cases {
		for _, f := range one.Fields {
			if merged := record.Field(f.Name); c.kinds != nil && c.err == nil && merged != nil && merged.Type.Base == Any && f.Type.HasRefs() {
				c.err = fmt.Errorf("only the tag of the union %s tells whether its field %q holds a reference: list %q too", union.Name, f.Name, union.Tag)
			}
		}
	}
}
