package codegen

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/schema"
)

// A model is the input with every enum and record named. A type has the same
// name in each language.
type model struct {
	Input
	kinds   []*schema.Kind // the one with no name first, if it has fields
	enums   []*schema.Type
	flags   []*schema.Type // one for each enum whose values are flags
	records []*schema.Type // with kinds, unions and cases; each after those it uses, as far as cycles allow
	names   map[*schema.Type]string
	kindOf  map[*schema.Type]*schema.Kind
	cyclic  map[*schema.Type]bool         // records that are used inside themselves
	flagsOf map[*schema.Type]*schema.Type // by enum
	unionOf map[*schema.Type]*schema.Type // by case
	baseOf  map[*schema.Type]*schema.Type // the kind from whose type that of a kind derives
	retyped []string                      // warnings about kinds that extend another, but cannot derive from it
	usesAny bool
	uses    map[schema.Format]bool
	intKeys []*schema.Type    // the integers that are keys of maps, each size and sign once
	top     *scope            // of the file's top level
	helpers map[string]string // see [model.helper]
}

// ownNames are the top-level names that the generated code itself has, in any language.
var ownNames = []string{"StringHash", "Items", "AnyItem", "AnyValue", "Views", "Bind", "ItemRecord", "RecordOf"}

func newModel(in Input) *model {
	m := &model{
		Input: in, top: newScope(slices.Concat(ownNames, readerNames)...),
		names: map[*schema.Type]string{}, kindOf: map[*schema.Type]*schema.Kind{}, cyclic: map[*schema.Type]bool{},
		flagsOf: map[*schema.Type]*schema.Type{}, unionOf: map[*schema.Type]*schema.Type{}, baseOf: map[*schema.Type]*schema.Type{},
		uses: map[schema.Format]bool{}, helpers: map[string]string{},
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
		m.visitKind(k, done)
	}
	return m
}

// helper returns the identifier of something that only some schemas need. It is
// not among [ownNames], so a type of the schema may have the name, and keeps it.
func (m *model) helper(name string) string {
	if m.helpers[name] == "" {
		m.helpers[name] = m.top.one(name)
	}
	return m.helpers[name]
}

// textType names the type of a text in C++, C# and TypeScript.
func (m *model) textType() string { return m.helper("LocalizedText") }

func (m *model) usesTimes() bool {
	return m.uses[schema.DateTime] || m.uses[schema.Date] || m.uses[schema.Duration]
}

func isMoment(t *schema.Type) bool { return t.Format == schema.DateTime || t.Format == schema.Date }

// types returns all that get a declaration.
func (m *model) types() []*schema.Type { return slices.Concat(m.enums, m.flags, m.records) }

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
	if m.uses[t.Format] = true; t.Format == schema.Flags {
		m.visitFlags(t, name, done)
		return
	}
	switch t.Base {
	case schema.Any:
		m.usesAny = true
	case schema.Map:
		if fieldtype.IsInteger(t.Key) && !slices.ContainsFunc(m.intKeys, func(key *schema.Type) bool { return sameInCode(key, t.Key) }) {
			m.intKeys = append(m.intKeys, t.Key)
		}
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
		if t.Tag != "" {
			m.visitCases(t, done)
		} else {
			for _, f := range t.Fields {
				m.visit(f.Type, owner+" "+f.Name, done)
			}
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

// fields returns the fields that a record has as members in Go, C++ and C#, the
// inherited ones first. A union has none, and its cases lack the tag.
func (m *model) fields(t *schema.Type) []*schema.Field {
	switch base := m.baseOf[t]; {
	case t.Tag != "":
		return nil
	case m.unionOf[t] != nil:
		return t.Fields[1:]
	case base != nil:
		return slices.Concat(m.fields(base), t.Fields[len(base.Fields):])
	}
	return t.Fields
}

// inherited returns how many of a record's fields are members of the type that it derives from.
func (m *model) inherited(t *schema.Type) int {
	if base := m.baseOf[t]; base != nil {
		return len(base.Fields)
	}
	return 0
}

func (m *model) fieldNames(t *schema.Type) []string {
	return each(m.fields(t), func(f *schema.Field) string { return f.Name })
}

// memberNames returns the identifiers of a record's fields. In a kind they
// keep clear of header, the members that hold the item's name and hash.
// inherited are the identifiers in the type that it derives from.
func (m *model) memberNames(t *schema.Type, inherited []string, spell func(string) string, header [2]string, reserved ...string) []string {
	if m.kindOf[t] != nil {
		reserved = slices.Concat(reserved, header[:], inherited)
	}
	return append(inherited, newScope(reserved...).claim(m.fieldNames(t)[len(inherited):], spell)...)
}

func each[T any](list []T, text func(T) string) []string {
	texts := make([]string, len(list))
	for i, v := range list {
		texts[i] = text(v)
	}
	return texts
}
