package clients

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A place is where a walk stands.
type place struct {
	kind  string
	field *schema.Field // of the old schema: the innermost on the way
	up    *place
	step  string // for a case of a union, its name
	isKey bool   // of a map
}

func (p *place) into(f *schema.Field) *place { return &place{kind: p.kind, field: f, up: p} }

func (p *place) inCase(name string) *place {
	return &place{kind: p.kind, field: p.field, up: p, step: name}
}

func (p *place) inKeys() *place { return &place{kind: p.kind, field: p.field, up: p, isKey: true} }

// String steps through lists and maps, as --fields does through lists.
func (p *place) String() string {
	switch {
	case p.up == nil:
		return placeOf(p.kind)
	case p.isKey:
		return p.up.String() + "(keys)"
	case p.step != "":
		return p.up.String() + "(" + p.step + ")"
	}
	return value.JoinKey(p.up.String(), p.field.Name)
}

func (p *place) site(what Kind, detail string) site {
	if p.isKey {
		detail += "\x00key"
	}
	return site{what: what, kind: p.kind, field: p.field, detail: detail}
}

// A comparison finds what the new type of one kind allows and the old one cannot read.
type comparison struct {
	*checker
	done    map[[2]*schema.Type]bool // the records, which may contain themselves
	dropped map[*schema.Field]*place // the old fields that are no longer declared
}

// compare does nothing if next is nil, since then only the values can tell.
func (c *comparison) compare(old, next *schema.Type, at *place) {
	switch {
	case next == nil || old.Base == schema.Any:
	case !holds(old, next):
		c.allow(at.site(TypeChanged, ""), at.String(), "%s, which old code may not be able to read", retyped(old, next))
	case old.Base == schema.Enum:
		c.compareEnums(old, next, at, "value")
	case old.Format == schema.Flags && next.Elem.Base == schema.Enum:
		c.compareEnums(old.Elem, next.Elem, at, "flag")
	case old.Base == schema.Ref:
		if len(old.Kinds) > 0 && (len(next.Kinds) == 0 || slices.ContainsFunc(next.Kinds, func(kind string) bool { return !c.refersTo(old, kind) })) {
			c.allow(at.site(RefWidened, ""), at.String(), "was %s and is now %s, so it may lead to an item that old code cannot read there", old, next)
		}
	case old.Base == schema.List:
		c.compare(old.Elem, next.Elem, at)
	case old.Base == schema.Map:
		c.compare(old.Key, next.Key, at.inKeys())
		c.compare(old.Elem, next.Elem, at)
	case old.Base == schema.Record && !c.done[[2]*schema.Type{old, next}]:
		c.done[[2]*schema.Type{old, next}] = true
		c.compareRecords(old, next, at)
	}
}

// retyped says how a type has changed, also where it has kept its name. next may be nil.
func retyped(old, next *schema.Type) string {
	switch {
	case next == nil:
		return fmt.Sprintf("was %s and is now undeclared", old)
	case old.Tag != "" && next.Tag != "" && old.Tag != next.Tag:
		return fmt.Sprintf("had the $tag %q and now has %q", old.Tag, next.Tag)
	case old.String() == next.String():
		return fmt.Sprintf("is still called %s, but that is another sort of type now", old)
	}
	return fmt.Sprintf("was %s and is now %s", old, next)
}

func (c *comparison) compareEnums(old, next *schema.Type, at *place, noun string) {
	for i, name := range next.Values {
		if was := slices.Index(old.Values, name); was < 0 {
			c.allow(at.site(NewValue, name), at.String(), newValue, noun, name)
		} else if old.Numbers != nil && next.Numbers != nil && old.Numbers[was] != next.Numbers[i] {
			c.allow(at.site(Renumbered, name), at.String(), renumbered, name, old.Numbers[was], next.Numbers[i])
		}
	}
}

// The messages that both walks give.
const (
	newValue   = "has the new %s %q, which old code refuses"
	renumbered = "%q had the number %d, which old code still gives it, and now has %d"
)

func (c *comparison) compareRecords(old, next *schema.Type, at *place) {
	if old.Tag != "" {
		c.compareEnums(old.Fields[0].Type, next.Fields[0].Type, at, "case")
		for _, one := range old.Cases {
			if now := caseOf(next, one.Name); now != nil {
				c.compareFields(one.Fields[1:], now, at.inCase(one.Name))
			}
		}
		return
	}
	c.compareFields(old.Fields, next, at)
}

func (c *comparison) compareFields(fields []*schema.Field, next *schema.Type, at *place) {
	for _, f := range fields {
		now, in := next.Field(f.Name), at.into(f)
		if now == nil {
			c.dropped[f] = in
			continue
		}
		if f.Required && isOptional(now) && now.Formula == "" {
			c.allow(in.site(FieldAbsent, ""), in.String(), "is no longer required, and old code counts on it")
		}
		c.compare(f.Type, now.Type, in)
	}
}

func isOptional(f *schema.Field) bool { return !f.Required && f.Default == nil }

// caseOf is [schema.Type.Case] for the declared spelling alone, as the readers compare it.
func caseOf(union *schema.Type, name string) *schema.Type {
	if i := slices.IndexFunc(union.Cases, func(c *schema.Type) bool { return c.Name == name }); i >= 0 {
		return union.Cases[i]
	}
	return nil
}

// refersTo reports whether an old reference type allows an item of a kind.
func (c *checker) refersTo(ref *schema.Type, kind string) bool {
	return len(ref.Kinds) == 0 || slices.ContainsFunc(ref.Kinds, func(wanted string) bool { return c.accepts(wanted, kind) || c.isGone(wanted) })
}

// holds reports whether the generated type of old can hold each value of next, leaving aside what is inside it.
func holds(old, next *schema.Type) bool {
	switch {
	case fieldtype.IsInteger(old) && fieldtype.IsInteger(next):
		lo, hi := next.Bounds()
		return fitsInteger(old, lo) && fitsInteger(old, hi)
	case old.Base == schema.Float && fieldtype.IsInteger(next):
		lo, hi := next.Bounds()
		exact := &schema.Type{Base: schema.Int, Bits: map[int]int{32: 25, 64: 54}[old.Bits]}
		return fitsInteger(exact, lo) && fitsInteger(exact, hi)
	case old.Base == schema.Float:
		return next.Base == schema.Float && next.Bits <= old.Bits
	case old.Base == schema.String && (old.Format == "" || old.Format == schema.Asset):
		return next.Base == schema.String || next.Base == schema.Enum
	case old.Format == schema.DateTime:
		return next.Format == schema.DateTime || next.Format == schema.Date
	case old.Format == schema.Date || old.Format == schema.Duration:
		return next.Format == old.Format
	}
	return old.Base == next.Base && (old.Tag == "" || old.Tag == next.Tag)
}

// fitsInteger goes by the size of t and not by its range, which generated code does not check.
func fitsInteger(t *schema.Type, v any) bool {
	switch v := v.(type) {
	case float64:
		return v == math.Trunc(v) && v >= -(1<<63) && v < 1<<63 && fitsInteger(t, int64(v))
	case uint64:
		return t.Base == schema.Uint && v>>t.Bits == 0 || v <= math.MaxInt64 && fitsInteger(t, int64(v))
	case int64:
		if t.Base == schema.Uint {
			return v >= 0 && v>>t.Bits == 0
		}
		return v>>(t.Bits-1) == 0 || v>>(t.Bits-1) == -1
	}
	return false
}

// fitsFloat lets a fraction be rounded, as the readers do. An integer must survive, and so must the magnitude.
func fitsFloat(t *schema.Type, v any) bool {
	n := value.ExactNumber(v)
	if n == nil {
		return false
	}
	f, accuracy := n.Float64()
	if t.Bits == 32 {
		var narrow float32
		narrow, accuracy = n.Float32()
		f = float64(narrow)
	}
	_, isFraction := v.(float64)
	return accuracy == big.Exact || isFraction && f != 0 && !math.IsInf(f, 0)
}
