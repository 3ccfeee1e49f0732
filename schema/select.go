package schema

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/itemreg/itemreg/internal/value"
)

// Select returns the schema of data from which all but the selected fields were
// removed. It has no rules or formulas, no types that only other fields use, and only those
// names of missing items for which needed is true. It is for the packages of
// this module, which alone can make a selection.
func (s *Schema) Select(only *value.Selection, needed func(name string) bool) (*Schema, error) {
	if s == nil || only == nil {
		return s, nil
	}
	c := cutter{versions: map[*Type]map[string]*Type{}}
	cutKind := func(k *Kind) *Kind {
		return &Kind{
			Name: k.Name, Description: k.Description, Open: k.Open, ownFields: c.fields(k.ownFields, only),
			Extends: k.Extends, Single: k.Single, Ordered: k.Ordered, Unsaved: k.Unsaved,
		}
	}
	out := &Schema{base: cutKind(s.base), zone: s.zone, lang: s.lang}
	for _, k := range s.kinds {
		out.kinds = append(out.kinds, cutKind(k))
	}
	return c.finish(s, out, needed, func(_, _ string) *value.Selection { return only })
}

// finish adds to out, which has the kinds that were cut from s, what they use and their
// indexes. kept gives the selection that keeps a field of a kind, or nil.
func (c *cutter) finish(s, out *Schema, needed func(name string) bool, kept func(kind, field string) *value.Selection) (*Schema, error) {
	if c.err != nil {
		return nil, c.err
	}
	out.types = c.named(s.types)
	out.missing = slices.DeleteFunc(s.Missing(), func(name string) bool { return !needed(name) })
	same := func(name string) string { return name }
	out, err := Parse(out.marshal(same))
	if err != nil {
		return nil, err
	}
	out.keepIndexes(s, kept) // which needs whole kinds to judge by
	return Parse(out.marshal(same))
}

// A cutter copies types without the parts that are not selected.
type cutter struct {
	versions map[*Type]map[string]*Type // of each named type, by what is kept of it
	order    []*Type                    // the versions, as they were made
	err      error

	// Only [Schema.SelectKinds] sets these.
	kinds  map[string]*keptKind
	hidden map[choice]bool
}

func (c *cutter) fields(fields []*Field, only *value.Selection) (kept []*Field) {
	for _, f := range fields {
		part := only.Meet(f.Name)
		if part == nil {
			continue
		}
		cut := *f
		cut.Formula = ""
		switch cut.Type = c.cut(f.Type, part); {
		case cut.Type == nil:
			cut = Field{Name: f.Name, Type: &Type{Base: Any}}
		case c.tellsTooMuch(f, part):
			cut.Default = nil
		case f.Default != nil && !part.Whole():
			encoded, _ := value.Encode(f.Default) // it was read as a value
			cut.Default, _ = value.Decode(part.Filter(encoded, nil), nil)
		}
		kept = append(kept, &cut)
	}
	return kept
}

// cut returns nil if parts are selected of a type that has none.
func (c *cutter) cut(t *Type, only *value.Selection) *Type {
	if !only.Whole() && t.Base != Any && t.Base != Record && t.Elem == nil {
		return nil
	}
	if done := c.versions[t][only.String()]; done != nil {
		return done
	}
	values, cases := c.shownValues(t), c.shownCases(t)
	if t.Base == Enum && len(values) == 0 {
		return &Type{Base: String}
	} else if t.Tag != "" && len(cases) == 0 {
		return &Type{Base: Any}
	}
	cut := new(*t)
	if t.Name != "" {
		if c.versions[t] == nil {
			c.versions[t] = map[string]*Type{}
		}
		c.versions[t][only.String()], c.order = cut, append(c.order, cut)
	}
	switch {
	case t.Base == Enum:
		cut.keepValues(values)
	case t.Base == Ref && c.kinds != nil:
		cut.Kinds, cut.refKinds = c.refKinds(t), nil
	case t.Tag != "" && only.Meet(t.Tag) != nil:
		cut.Cases = nil
		for _, whole := range cases {
			part := &Type{Base: Record, Name: whole.Name, Description: whole.Description, Open: whole.Open}
			part.Fields = append(whole.Fields[:1:1], c.fields(whole.Fields[1:], only)...)
			cut.Cases = append(cut.Cases, part)
		}
	case t.Tag != "":
		cut.Tag, cut.Cases = "", nil // without its tag, a union is a record of all its fields
		cut.setFields(c.fields(fieldsOfAll(cases), only))
		c.checkUntagged(t, cases, cut)
	case t.Base == Record:
		cut.setFields(c.fields(t.Fields, only))
	case t.Base == Map && only.Whole():
		cut.Key, cut.Elem = c.cut(t.Key, only), c.cut(t.Elem, only)
	case t.Base == Map:
		c.cutMap(cut, only)
	case t.Base == List:
		if cut.Elem = c.cut(t.Elem, only); cut.Elem != nil && cut.Elem.Base != Enum && t.Format == Flags {
			cut.Format = ""
		}
		if only.Part(t.By) == nil {
			cut.By = ""
		}
	}
	if t.Elem != nil && cut.Elem == nil {
		return nil
	}
	return cut
}

// cutMap narrows m to the selected keys.
func (c *cutter) cutMap(m *Type, only *value.Selection) {
	if m.Key.Base == Enum {
		values := slices.DeleteFunc(slices.Clone(m.Key.Values), func(v string) bool { return only.Meet(v) == nil })
		if m.Key = (&Type{Base: Enum, Values: values}); len(values) == 0 {
			m.Key = &Type{Base: String}
		}
	} else {
		m.Key = c.cut(m.Key, new(value.Selection))
	}
	keys, elem := only.Keys(), m.Elem
	for _, key := range keys {
		if only.Part(key).String() != only.Part(keys[0]).String() {
			c.err = cmp.Or(c.err, fmt.Errorf("%q and %q are keys of one map, whose values have one type: list the same parts of both", keys[0], key))
		}
		m.Elem = c.cut(elem, only.Part(key))
	}
	m.Min = nil
}

// named returns the versions in use of the declared types, in their order. The
// whole version, or else the first, keeps the name; others get a number.
func (c *cutter) named(declared []*Type) (types []*Type) {
	taken := map[string]bool{}
	for _, t := range declared {
		taken[t.Name] = true
	}
	for _, t := range declared {
		versions := slices.DeleteFunc(slices.Clone(c.order), func(v *Type) bool { return v.Name != t.Name })
		for _, v := range versions {
			if v != cmp.Or(c.versions[t][new(value.Selection).String()], versions[0]) {
				for n := 2; taken[v.Name]; n++ {
					v.Name = fmt.Sprintf("%s_%d", t.Name, n)
				}
				taken[v.Name] = true
			}
		}
		types = append(types, versions...)
	}
	return types
}
