package codegen

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// A model is the input with every enum and record named. A type has the same
// name in each language.
type model struct {
	Input
	kinds   []*schema.Kind // the one with no name first, if it has fields
	enums   []*schema.Type
	records []*schema.Type // each after those it uses, as far as cycles allow
	names   map[*schema.Type]string
	kindOf  map[*schema.Type]*schema.Kind
	cyclic  map[*schema.Type]bool // records that are used inside themselves
	usesAny bool
	top     *scope // of the file's top level
}

// ownNames are the top-level names that the generated code itself has, in any language.
var ownNames = []string{"StringHash", "Items", "AnyItem", "AnyValue", "Views", "Bind", "ItemRecord", "RecordOf"}

func newModel(in Input) *model {
	m := &model{
		Input: in, top: newScope(slices.Concat(ownNames, readerNames)...),
		names: map[*schema.Type]string{}, kindOf: map[*schema.Type]*schema.Kind{}, cyclic: map[*schema.Type]bool{},
	}
	m.Items = slices.SortedFunc(slices.Values(in.Items), func(a, b Item) int { return strings.Compare(a.Name, b.Name) })

	kinds, named := in.Schema.Kinds(), in.Schema.Types()
	for i, id := range m.top.claim(each(kinds, func(k *schema.Kind) string { return k.Name }), typeName) {
		m.names[kinds[i].Type()] = id
	}
	for i, id := range m.top.claim(each(named, func(t *schema.Type) string { return t.Name }), typeName) {
		m.names[named[i]] = id
	}
	if shared := in.Schema.Kind(""); shared != nil && len(shared.Fields) > 0 {
		m.names[shared.Type()] = "AnyItem"
		m.kinds = append(m.kinds, shared)
	}
	m.kinds = append(m.kinds, kinds...)

	done := map[*schema.Type]bool{}
	for _, t := range named {
		m.visit(t, "", done)
	}
	for _, k := range m.kinds {
		m.kindOf[k.Type()] = k
		m.visit(k.Type(), "", done)
	}
	return m
}

// typeName is exported, but never all in capitals, which C++ headers use for macros.
func typeName(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	return exported(name)
}

// visit lists t and the types in it, giving name to one that has none. A type
// is in done from its first visit, and is true there once it is listed.
func (m *model) visit(t *schema.Type, name string, done map[*schema.Type]bool) {
	switch t.Base {
	case schema.Any:
		m.usesAny = true
	case schema.Map:
		m.visit(t.Key, name+" key", done)
		m.visit(t.Elem, name, done)
	case schema.List:
		m.visit(t.Elem, name, done)
	case schema.Enum, schema.Record:
		if listed, seen := done[t]; seen {
			m.cyclic[t] = m.cyclic[t] || !listed
			return
		}
		done[t] = false
		if m.names[t] == "" {
			m.names[t] = m.top.one(typeName(name))
		}
		owner := m.names[t]
		if k := m.kindOf[t]; k != nil && k.Name == "" {
			owner = ""
		}
		for _, f := range t.Fields {
			m.visit(f.Type, owner+" "+f.Name, done)
		}
		if done[t] = true; t.Base == schema.Enum {
			m.enums = append(m.enums, t)
		} else {
			m.records = append(m.records, t)
		}
	}
}

// about returns the description of a record or kind.
func (m *model) about(t *schema.Type) string {
	if k := m.kindOf[t]; k != nil {
		return k.Description
	}
	return t.Description
}

// optional reports whether a checked item can lack the field.
func optional(f *schema.Field) bool { return !f.Required && f.Default == nil }

// memberNames returns the identifiers of a record's fields. In a kind they
// keep clear of header, the members that hold the item's name and hash.
func (m *model) memberNames(t *schema.Type, spell func(string) string, header [2]string, reserved ...string) []string {
	if m.kindOf[t] != nil {
		reserved = slices.Concat(reserved, header[:])
	}
	return newScope(reserved...).claim(fieldNames(t), spell)
}

func each[T any](list []T, text func(T) string) []string {
	texts := make([]string, len(list))
	for i, v := range list {
		texts[i] = text(v)
	}
	return texts
}
