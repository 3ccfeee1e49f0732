package formula

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A typing is what the compiler knows of an operand. Values are plain text, numbers,
// lists and maps, so only this tells that text is a time, an enum's value or a reference.
type typing struct {
	typ     *schema.Type // nil if not known
	loose   bool         // what does not fit the type is no fault of the expression
	foreign bool         // a reference in it may be one that no item holds
	old     bool         // in a release rule, a reference in it leads into the old release
}

// with returns the typing of a part of the operand, or of what is made of it.
func (t typing) with(typ *schema.Type) typing { return typing{typ, t.loose, t.foreign, t.old} }

// derived is with for the result of a function.
func (t typing) derived(typ *schema.Type) typing { return typing{typ, true, t.foreign, t.old} }

func (t typing) is(base schema.Base) bool { return t.typ != nil && t.typ.Base == base }

// elem returns the typing of the entries of a list or a map.
func (t typing) elem() typing {
	if t.typ == nil {
		return typing{}
	}
	return t.with(t.typ.Elem)
}

// key returns the typing of the keys of a map.
func (t typing) key() typing {
	if t.typ == nil {
		return typing{}
	}
	return t.with(t.typ.Key)
}

// listOf returns the typing of a list that an expression makes.
func listOf(elem typing) typing {
	if elem.typ == nil {
		return typing{}
	}
	return elem.derived(&schema.Type{Base: schema.List, Elem: elem.typ})
}

// refuse is failf for an operand that cannot be evaluated. Where an expression is
// for items of many kinds, that is an error only once it is reached.
func (c *compiler) refuse(format string, args ...any) operand {
	if c.rule {
		return c.failf(format, args...)
	}
	return operand{eval: func(f *frame) any { return f.failf(format, args...) }}
}

// hasSpellings reports whether t is an enum that declares numbers or other spellings. Other enums compare as plain text.
func hasSpellings(t *schema.Type) bool {
	return t != nil && t.Base == schema.Enum && (t.Also != nil || t.Numbers != nil)
}

// spell returns the stored spelling of v as a value of t, or v if t has no others.
func spell(t *schema.Type, v any) (any, error) {
	switch list, isList := v.([]any); {
	case t == nil || v == nil:
	case t.Base == schema.List && isList:
		out := make([]any, len(list))
		for i, elem := range list {
			var err error
			if out[i], err = spell(t.Elem, elem); err != nil {
				return nil, err
			}
		}
		if t.Format == schema.Flags {
			slices.SortStableFunc(out, func(a, b any) int {
				return slices.Index(t.Elem.Values, fmt.Sprint(a)) - slices.Index(t.Elem.Values, fmt.Sprint(b))
			})
		}
		return out, nil
	case isTime(t) || isDuration(t):
		return spellTime(t, v)
	case hasSpellings(t):
		if declared, ok := t.Choice(fmt.Sprint(v)); ok {
			return declared, nil
		}
	}
	return v, nil
}

// respells reports whether spell can change a value of the type from, which may be nil, for the type t.
func respells(t, from *schema.Type) bool {
	switch {
	case t == nil || t == from:
		return false
	case t.Base == schema.List && from != nil && from.Base == schema.List:
		return t.Format == schema.Flags || respells(t.Elem, from.Elem)
	case t.Base == schema.List:
		return t.Format == schema.Flags || respells(t.Elem, nil)
	case isTime(t) || isDuration(t):
		return from == nil || from.Format != t.Format
	}
	return hasSpellings(t) && (from == nil || from.Base != schema.Enum)
}

// as returns an operand spelt as the values of t are.
func (c *compiler) as(t *schema.Type, o operand) operand {
	switch {
	case !respells(t, o.typ):
		return o
	case isTime(t) && isDuration(o.typ) || isDuration(t) && isTime(o.typ):
		return c.refuse("a %s cannot be compared with a %s", t.Format, o.typ.Format)
	case o.literal != nil:
		v, err := spell(t, o.literal)
		if err != nil {
			return c.refuse("%w", err)
		}
		return constant(v)
	}
	return operand{eval: func(f *frame) any {
		v := o.eval(f)
		if !f.weigh(v) {
			return nil
		}
		v, err := spell(t, v)
		if err != nil {
			return f.failf("%w", err)
		}
		return v
	}}
}

// leading picks, of two types that may be nil, the one in whose spelling their values are compared.
func leading(a, b *schema.Type) *schema.Type {
	rank := func(t *schema.Type) int {
		if t != nil && t.Base == schema.List && t.Format == "" {
			t = t.Elem
		}
		switch {
		case isTime(t) && t.Format == schema.DateTime: // it knows the zone in which a day starts
			return 2
		case respells(t, nil):
			return 1
		}
		return 0
	}
	if rank(b) > rank(a) {
		return b
	}
	return cmp.Or(a, b)
}

// alike gives two operands one spelling, and returns the type that has it.
func (c *compiler) alike(a, b *operand) *schema.Type {
	t := leading(a.typ, b.typ)
	*a, *b = c.as(t, *a), c.as(t, *b)
	return t
}

// unify returns the typing of a result that is one of the operands. If they are
// times or durations, it gives them one spelling.
func (c *compiler) unify(operands []operand) typing {
	all := typing{loose: true}
	for _, o := range operands {
		all.typ, all.foreign = leading(all.typ, o.typ), all.foreign || o.foreign
		all.old = all.old || o.old
	}
	// A reference that may be of either release cannot be followed.
	all.foreign = all.foreign || slices.ContainsFunc(operands, func(o operand) bool { return o.typ != nil && o.old != all.old })
	temporal := isTime(all.typ) || isDuration(all.typ)
	for _, o := range operands {
		switch {
		case sameType(o.typ, all.typ) || o.null:
		case isTime(o.typ) && isTime(all.typ) || isDuration(o.typ) && isDuration(all.typ):
		case o.is(schema.Ref) && all.is(schema.Ref):
			if !slices.Equal(o.typ.Kinds, all.typ.Kinds) {
				all.typ = &schema.Type{Base: schema.Ref}
			}
		case temporal && o.literal != nil:
			if _, err := spell(all.typ, o.literal); err != nil {
				return typing{}
			}
		default:
			return typing{}
		}
	}
	for i := 0; i < len(operands) && temporal; i++ {
		operands[i] = c.as(all.typ, operands[i])
	}
	return all
}

// follow compiles the reading of a field of the item that a reference leads to.
func (c *compiler) follow(ref operand, name string) operand {
	if ref.foreign {
		return c.refuse("%q cannot be read here: only a reference that a field holds can be followed, and not a name", name)
	}
	kinds := append(c.schema.Kinds(), c.schema.Kind(""))
	if len(ref.typ.Kinds) > 0 {
		kinds = slices.DeleteFunc(kinds, func(k *schema.Kind) bool { return k == nil || !slices.Contains(ref.typ.Kinds, k.Name) })
	}
	var types []*schema.Type
	var known []string
	open := false
	for _, k := range kinds {
		if f := k.Field(name); f != nil {
			types = append(types, f.Type)
		} else if k != nil && k.Open {
			open = true
		}
		known = append(known, declared(k.Type())...)
	}
	if name == "tags" && types == nil && !c.rule { // a rule would not be checked again when they change
		name, types = commit.TagsField, []*schema.Type{{Base: schema.List, Elem: &schema.Type{Base: schema.String}}}
	}
	if types == nil && !open {
		return c.refuse("no item that a %s can lead to has the field %q%s", ref.typ, name, suggest.Hint(suggest.Nearest(name, known)))
	}
	c.inputs.Far = append(c.inputs.Far, name)
	// What an open kind holds under that name is no stored reference.
	o := operand{typing: typing{typ: shared(types), loose: !c.rule, foreign: open, old: ref.old}, eval: func(f *frame) any {
		follow := f.follow
		if side := f.side(ref.old); side != nil {
			follow = side.Follow
		}
		if to := ref.eval(f); to != nil && f.spend(1) {
			if v := follow(to, name); f.weigh(v) {
				return v
			}
		}
		return nil
	}}
	if ref.path != "" {
		o.path = value.JoinKey(ref.path, name)
	}
	return o
}

// shared returns a type that describes the values of all the types, or nil.
func shared(types []*schema.Type) (all *schema.Type) {
	for i, t := range types {
		switch {
		case i == 0 || t == all:
			all = t
		case t.Base == schema.Ref && all.Base == schema.Ref && !slices.Equal(t.Kinds, all.Kinds):
			all = &schema.Type{Base: schema.Ref}
		case !sameType(t, all):
			return nil
		}
	}
	return all
}

func sameType(a, b *schema.Type) bool {
	if a == b || a == nil || b == nil || a.Base != b.Base || a.Format != b.Format || a.Name != b.Name {
		return a == b
	}
	return slices.Equal(a.Values, b.Values) && slices.Equal(a.Kinds, b.Kinds) && a.Open == b.Open && sameType(a.Key, b.Key) && sameType(a.Elem, b.Elem) &&
		slices.EqualFunc(a.Fields, b.Fields, func(f, g *schema.Field) bool { return f.Name == g.Name && sameType(f.Type, g.Type) })
}
