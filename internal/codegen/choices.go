package codegen

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// unsetNumber returns the number of an absent value of an enum: zero, unless a value has that.
func unsetNumber(enum *schema.Type) (n int64) {
	for slices.Contains(enum.Numbers, n) {
		n--
	}
	return n
}

// numberOf returns the number that C++ and C# give the value at a place in an enum.
func numberOf(enum *schema.Type, place int) int64 {
	if enum.Numbers != nil {
		return enum.Numbers[place]
	}
	return int64(place) + 1
}

// flagBit returns the bit of the value at a place in the enum of some flags.
func flagBit(flags *schema.Type, place int) uint64 {
	if numbers := flags.Elem.Numbers; numbers != nil {
		return uint64(numbers[place])
	}
	return 1 << place
}

// flagNames returns the name of each bit, from the lowest, with "" for those that are unused.
func flagNames(flags *schema.Type) (names []string) {
	for i, name := range flags.Elem.Values {
		at := bits.TrailingZeros64(flagBit(flags, i))
		for len(names) <= at {
			names = append(names, "")
		}
		names[at] = name
	}
	return names
}

// flagsInteger returns the type that holds the bits of some flags.
func flagsInteger(flags *schema.Type) *schema.Type {
	if len(flagNames(flags)) > 32 {
		return &schema.Type{Base: schema.Uint, Bits: 64}
	}
	return &schema.Type{Base: schema.Uint, Bits: 32}
}

// visitFlags lists the type of some flags, which all the flags of one enum share.
// An enum with no name is only there for its flags, so the two have one name.
func (m *model) visitFlags(t *schema.Type, name string, done map[*schema.Type]bool) {
	if m.flagsOf[t.Elem] != nil {
		return
	}
	m.flagsOf[t.Elem], m.flags = t, append(m.flags, t)
	if t.Elem.Name == "" {
		m.names[t] = m.top.one(typeName(name))
		m.names[t.Elem] = m.names[t]
		return
	}
	m.visit(t.Elem, "", done)
	m.names[t] = m.top.one(m.names[t.Elem] + "Flags")
}

func (m *model) flagsName(t *schema.Type) string { return m.names[m.flagsOf[t.Elem]] }

// jsonEnums returns the enums, with those of flags, which in JSON are lists.
func (m *model) jsonEnums() []*schema.Type {
	enums := slices.Clone(m.enums)
	for _, t := range m.flags {
		if t.Elem.Name == "" {
			enums = append(enums, t.Elem)
		}
	}
	return enums
}

// tagOf returns the enum of a union's tag.
func tagOf(union *schema.Type) *schema.Type { return union.Fields[0].Type }

// visitCases names and lists the cases of a union, and the enum of its tag.
func (m *model) visitCases(union *schema.Type, done map[*schema.Type]bool) {
	owner := m.names[union]
	m.visit(tagOf(union), owner+" "+union.Tag, done)
	for i, id := range m.top.claim(tagOf(union).Values, prefixed(owner)) {
		m.names[union.Cases[i]], m.unionOf[union.Cases[i]] = id, union
	}
	for _, c := range union.Cases {
		m.visit(c, "", done)
	}
}

// enumerators writes the body of an enum in C++ or C#.
func (w *writer) enumerators(enum *schema.Type, unset string, ids []string) {
	if enum.Numbers == nil {
		for _, id := range append([]string{unset}, ids...) {
			w.linef("%s,", id)
		}
		return
	}
	w.linef("%s = %d,", unset, unsetNumber(enum))
	for i, id := range ids {
		w.linef("%s = %d,", id, enum.Numbers[i])
	}
}

// flagEnumerators writes the body of an enum of bits in C++ or C#.
func (w *writer) flagEnumerators(flags *schema.Type, none string, spell func(string) string) {
	w.linef("%s = 0,", none)
	for i, id := range newScope(none).claim(flags.Elem.Values, spell) {
		w.linef("%s = %#x,", id, flagBit(flags, i))
	}
}

// numberList returns an enum's number for no value and then its fixed ones, with commas between them.
func numberList(enum *schema.Type) string {
	numbers := append([]int64{unsetNumber(enum)}, enum.Numbers...)
	return strings.Join(each(numbers, func(n int64) string { return strconv.FormatInt(n, 10) }), ", ")
}
