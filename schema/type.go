package schema

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/itemreg/itemreg/internal/value"
)

// A Base is the general form of a [Type].
type Base string

// The forms that a type can have.
const (
	Any    Base = "any"
	Bool   Base = "bool"
	Int    Base = "int"
	Uint   Base = "uint"
	Float  Base = "float"
	String Base = "string"
	Enum   Base = "enum"
	Ref    Base = "ref"
	List   Base = "list"
	Map    Base = "map"
	Record Base = "record"
)

// A Type says which values a field can hold. Every use of a named type is the
// same *Type, and a named record can contain itself.
type Type struct {
	Base        Base
	Format      Format   // narrows the Base, or is ""
	Name        string   // of a named enum, record or union, or of a union's case, else ""
	Description string   // of a named record
	Bits        int      // Int, Uint: 8, 16, 32 or 64; Float: 32 or 64
	Values      []string // Enum: as declared
	Kinds       []string // Ref: the kinds it may point to, with those that extend them; empty means any
	Key         *Type    // Map: a String, Enum, Ref, Int or Uint. A value's keys are text in any case
	Elem        *Type    // List, Map
	By          string   // List: the field by which its entries merge with those inherited, or ""
	Fields      []*Field // Record: as declared
	Open        bool     // Record: undeclared fields are allowed

	Numbers []int64             // Enum: the fixed number of each value, or nil
	Also    map[string][]string // Enum: other spellings, by value

	Dir        string   // Asset: the folder, from the project's
	Extensions []string // Asset: such as ".png"; empty means any

	// A union is a Record with a Tag, the name of the field that says which of the
	// Cases a value is. Each case is a Record whose first field is the tag, an Enum of
	// their names. The union's own Fields are the tag and those of all cases, of type
	// Any where the cases differ.
	Tag   string
	Cases []*Type

	// Min and Max are the inclusive ends of the declared range: nil, int64,
	// uint64 or float64. They bound a number's value, a string's count of
	// characters, and a list's or map's count of entries.
	Min, Max any

	fields   map[string]*Field
	spelling map[string]string // an enum's values, by all their spellings, also case-folded
	cases    map[string]*Type
	refKinds []string // as declared
	zone     func() (*time.Location, error)
	lang     string
	reaches  reach
}

// A Field is a named part of a kind or a record.
type Field struct {
	Name        string
	Description string
	Type        *Type
	Default     any    // taken when the field is absent; nil for none
	Formula     string // an expression whose result is taken when the field is absent, or ""
	Required    bool   // it may be neither absent nor null
	Unique      bool   // no two items of a kind share a value
	ID          bool   // it is the game's numeric id, unique in the registry
}

// Field returns the record's field with exactly that name, or nil.
func (t *Type) Field(name string) *Field {
	if t == nil {
		return nil
	}
	return t.fields[name]
}

// Member returns the type of what a record or a map has under a key, or nil if that is not declared. t may be nil.
func (t *Type) Member(key string) *Type {
	if f := t.Field(key); f != nil {
		return f.Type
	} else if t != nil && t.Base == Map {
		return t.Elem
	}
	return nil
}

// HasRefs reports whether a value of the type can hold a reference.
func (t *Type) HasRefs() bool { return t != nil && t.reaches&reachesRef != 0 }

// Bounds returns the least and the greatest value of an Int or Uint type: its
// declared range, or else what its size allows. Each is an int64 or a uint64.
// For other types it returns Min and Max.
func (t *Type) Bounds() (lo, hi any) {
	if t.Base == Int || t.Base == Uint {
		least, most := t.capacity()
		lo, hi = least, most
		if most <= math.MaxInt64 {
			hi = int64(most)
		}
	}
	if t.Min != nil {
		lo = t.Min
	}
	if t.Max != nil {
		hi = t.Max
	}
	return lo, hi
}

// capacity returns what an integer type's size allows.
func (t *Type) capacity() (least int64, most uint64) {
	if t.Base == Uint {
		return 0, math.MaxUint64 >> (64 - t.Bits)
	}
	return math.MinInt64 >> (64 - t.Bits), math.MaxInt64 >> (64 - t.Bits)
}

// String returns the type in the schema's notation, such as
// "list<uint8 1..10>". A record with no name is "record".
func (t *Type) String() string {
	if t.Min == nil && t.Max == nil {
		return t.head()
	}
	return t.head() + " " + t.rangeText()
}

// head returns the type's notation without its own range.
func (t *Type) head() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Format != "":
		return t.formatText()
	case t.Bits > 0:
		return string(t.Base) + strconv.Itoa(t.Bits)
	case t.Base == Enum:
		return "enum(" + joinChoices(t.Values) + ")"
	case len(t.refKinds) > 0:
		return "ref(" + joinChoices(t.refKinds) + ")"
	case len(t.Kinds) > 0:
		return "ref(" + joinChoices(t.Kinds) + ")"
	case t.Base == Map && t.Key.String() != string(String):
		return "map<" + t.Key.String() + ", " + t.Elem.String() + ">"
	case t.By != "":
		return "list<" + t.Elem.String() + "> by(" + wordText(t.By) + ")"
	case t.Elem != nil:
		return string(t.Base) + "<" + t.Elem.String() + ">"
	}
	return string(t.Base)
}

func (t *Type) rangeText() string {
	var lo, hi string
	if t.Min != nil {
		lo = value.JSON(t.Min)
	}
	if t.Max != nil {
		hi = value.JSON(t.Max)
	}
	return lo + ".." + hi
}

func joinChoices(choices []string) string {
	words := make([]string, len(choices))
	for i, c := range choices {
		words[i] = wordText(c)
	}
	return strings.Join(words, ", ")
}

// setFields makes fields the record's fields.
func (t *Type) setFields(fields []*Field) {
	t.Fields = fields
	t.fields = make(map[string]*Field, len(fields))
	for _, f := range fields {
		t.fields[f.Name] = f
	}
}

func (t *Type) fieldNames() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// inline reports whether the type is a record with no name, or a list of them.
func (t *Type) inline() bool {
	return t.Base == Record && t.Name == "" || t.Base == List && t.Elem.inline()
}

func foldCase(s string) string { return strings.ToLower(strings.ToUpper(s)) }
