package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

func (w *writer) goTypes() {
	for _, t := range w.enums {
		name := w.names[t]
		w.linef("\n// %s is an enum of the schema.\ntype %[1]s string", name)
		w.linef("\n// The values of %s.\nconst (", name)
		ids := w.top.claim(t.Values, prefixed(name))
		for i, id := range ids {
			w.linef("%s %s = %q", id, name, t.Values[i])
		}
		w.linef(")")
		if t.Numbers != nil {
			w.goNumbers(t, ids)
		}
	}
	for _, t := range w.flags {
		w.goFlags(t)
	}
	for _, t := range w.records {
		if t.Tag != "" {
			w.goUnion(t)
		} else {
			w.goStruct(t)
		}
	}
}

// goNumbers writes the way from the constants of an enum to their fixed numbers, and back.
func (w *writer) goNumbers(t *schema.Type, ids []string) {
	name := w.names[t]
	w.linef("\n// Number returns the value's fixed number, if it is one of the constants.")
	w.linef("func (v %s) Number() (int32, bool) {\nswitch v {", name)
	for i, id := range ids {
		w.linef("case %s:\nreturn %d, true", id, t.Numbers[i])
	}
	w.linef("}\nreturn 0, false\n}\n\n// %s returns the value that has a fixed number.", w.helper(name+"ByNumber"))
	w.linef("func %s(n int32) (%s, bool) {\nswitch n {", w.helper(name+"ByNumber"), name)
	for i, id := range ids {
		w.linef("case %d:\nreturn %s, true", t.Numbers[i], id)
	}
	w.linef("}\nreturn \"\", false\n}")
}

func (w *writer) goFlags(t *schema.Type) {
	name := w.names[t]
	w.linef("\n// %s is a set of flags of the schema.\ntype %[1]s %s", name, w.goType(flagsInteger(t)))
	w.linef("\n// The flags of %s.\nconst (", name)
	for i, id := range w.top.claim(t.Elem.Values, prefixed(name)) {
		w.linef("%s %s = %#x", id, name, flagBit(t, i))
	}
	w.linef(")\n\n// Has reports whether all of the given flags are set.")
	w.linef("func (f %s) Has(flags %[1]s) bool { return f&flags == flags }", name)
	w.linef("\n// FlagNames returns the name of each bit, from the lowest.")
	w.linef("func (%s) FlagNames() []string {\nreturn %#v\n}", name, flagNames(t))
}

func (w *writer) goUnion(t *schema.Type) {
	tag := goMember(t.Tag)
	w.linef("\n// %s is a union of the schema. Only the case that %s names is set.", w.names[t], tag)
	w.comment(w.about(t))
	w.linef("type %s struct {\n%s %s %s\n", w.names[t], tag, w.names[tagOf(t)], goTag(",tag="+t.Tag))
	for i, id := range newScope(tag).claim(tagOf(t).Values, goMember) {
		w.linef("%s *%s %s", id, w.names[t.Cases[i]], goTag(",case="+t.Cases[i].Name))
	}
	w.linef("}")
}

// goFields returns the identifiers of a record's fields.
func (m *model) goFields(t *schema.Type) []string {
	header := [2]string{"Name", "Hash"}
	if base := m.baseOf[t]; base != nil {
		return m.memberNames(t, m.goFields(base), goMember, header, m.names[base])
	}
	return m.memberNames(t, nil, goMember, header)
}

func (w *writer) goStruct(t *schema.Type) {
	name, kind, union := w.names[t], w.kindOf[t], w.unionOf[t]
	switch w.blank(); {
	case union != nil:
		w.comment(name + " is a case of " + w.names[union] + ".")
	case kind == nil:
		w.comment(name + " is a record of the schema.")
	case kind.Name == "":
		w.comment(name + " holds the fields that all items share.")
	default:
		w.comment(fmt.Sprintf("%s is an item of the kind %q.", name, kind.Name))
	}
	w.comment(w.about(t))
	w.linef("type %s struct {", name)
	if base := w.baseOf[t]; base != nil {
		w.linef("%s\n", w.names[base])
	} else if kind != nil {
		w.linef("Name string `itemreg:\"$name\"`\nHash StringHash `itemreg:\"$hash\"`\n")
	}
	ids, fields := w.goFields(t), w.fields(t)
	if union != nil && slices.ContainsFunc(fields, func(f *schema.Field) bool { return value.Loose(f.Name) == value.Loose(union.Tag) }) {
		// Bind ignores letter case and underscores, so without this the tag would go to that field.
		w.linef("%s %s %s", newScope(ids...).one("Tag"), w.names[tagOf(union)], goTag(union.Tag))
	}
	for i := w.inherited(t); i < len(fields); i++ {
		id, f := ids[i], fields[i]
		if !goCanTag(f) {
			w.warnings = append(w.warnings, fmt.Sprintf("%s lacks the field %q, which no Go struct tag can name: read it from the Item", name, f.Name))
			continue
		}
		typ, tag := w.goType(f.Type), f.Name
		if !f.Required {
			tag += ",optional"
		}
		if w.isGoPointer(f) {
			typ = "*" + typ
		}
		w.comment(f.Description)
		w.linef("%s %s %s", id, typ, goTag(tag))
	}
	w.linef("}")
}

func goCanTag(f *schema.Field) bool {
	return f.Name != "-" && !strings.HasPrefix(f.Name, "$") && !strings.Contains(f.Name, ",")
}

func (m *model) isGoPointer(f *schema.Field) bool {
	return f.Type.Base == schema.Record && f.Type.Tag == "" && (optional(f) || m.cyclic[f.Type])
}

// goSelector returns the way from a record's struct to one of its fields, such as ".Goods.Price", and whether
// that is a pointer. The embedded structs are spelt out, since the name of one can hide a field.
func (m *model) goSelector(t *schema.Type, name string) (selector string, isPointer bool) {
	if base := m.baseOf[t]; base != nil && base.Field(name) != nil {
		selector, isPointer = m.goSelector(base, name)
		return "." + m.names[base] + selector, isPointer
	} else if t.Tag != "" {
		return "." + goMember(t.Tag), false
	}
	return "." + m.goFields(t)[slices.Index(m.fieldNames(t), name)], m.isGoPointer(t.Field(name))
}

// memberType returns the type from which the member for a field was generated. A kind
// that declares a field again, perhaps with an enum of its own, embeds the first declaration.
func (m *model) memberType(t *schema.Type, name string) *schema.Type {
	if base := m.baseOf[t]; base != nil && base.Field(name) != nil {
		return m.memberType(base, name)
	}
	return t.Field(name).Type
}

func goMember(name string) string {
	id := exported(name)
	if stem, ok := strings.CutSuffix(id, "Id"); ok {
		return stem + "ID"
	}
	return id
}

func goTag(text string) string {
	tag := "itemreg:" + strconv.Quote(text)
	if strconv.CanBackquote(tag) {
		return "`" + tag + "`"
	}
	return strconv.Quote(tag)
}

func (w *writer) goType(t *schema.Type) string {
	switch t.Format {
	case schema.DateTime, schema.Date:
		return "time.Time"
	case schema.Duration:
		return "time.Duration"
	case schema.Text:
		return "itemreg.Text"
	case schema.Flags:
		return w.flagsName(t)
	}
	switch t.Base {
	case schema.Int, schema.Uint, schema.Float:
		return string(t.Base) + strconv.Itoa(t.Bits)
	case schema.Ref:
		return "StringHash"
	case schema.List:
		return "[]" + w.goType(t.Elem)
	case schema.Map:
		return "map[" + w.goType(t.Key) + "]" + w.goType(t.Elem)
	case schema.Enum, schema.Record:
		return w.names[t]
	}
	return string(t.Base)
}
