package codegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

func (w *writer) goTypes() {
	for _, t := range w.enums {
		name := w.names[t]
		w.linef("\n// %s is an enum of the schema.\ntype %[1]s string", name)
		w.linef("\n// The values of %s.\nconst (", name)
		for i, id := range w.top.claim(t.Values, prefixed(name)) {
			w.linef("%s %s = %q", id, name, t.Values[i])
		}
		w.linef(")")
	}
	for _, t := range w.records {
		w.goStruct(t)
	}
}

func (w *writer) goStruct(t *schema.Type) {
	name, kind := w.names[t], w.kindOf[t]
	switch w.blank(); {
	case kind == nil:
		w.comment(name + " is a record of the schema.")
	case kind.Name == "":
		w.comment(name + " holds the fields that all items share.")
	default:
		w.comment(fmt.Sprintf("%s is an item of the kind %q.", name, kind.Name))
	}
	w.comment(w.about(t))
	w.linef("type %s struct {", name)
	if kind != nil {
		w.linef("Name string `itemreg:\"$name\"`\nHash StringHash `itemreg:\"$hash\"`\n")
	}
	for i, id := range w.memberNames(t, goMember, [2]string{"Name", "Hash"}) {
		f := t.Fields[i]
		if f.Name == "-" || strings.HasPrefix(f.Name, "$") || strings.Contains(f.Name, ",") {
			w.warnings = append(w.warnings, fmt.Sprintf("%s lacks the field %q, which no Go struct tag can name: read it from the Item", name, f.Name))
			continue
		}
		typ := w.goType(f.Type)
		if f.Type.Base == schema.Record && (optional(f) || w.cyclic[f.Type]) {
			typ = "*" + typ
		}
		w.comment(f.Description)
		w.linef("%s %s %s", id, typ, goTag(f))
	}
	w.linef("}")
}

func goMember(name string) string {
	id := exported(name)
	if stem, ok := strings.CutSuffix(id, "Id"); ok {
		return stem + "ID"
	}
	return id
}

func goTag(f *schema.Field) string {
	key := f.Name
	if !f.Required {
		key += ",optional"
	}
	tag := "itemreg:" + strconv.Quote(key)
	if strconv.CanBackquote(tag) {
		return "`" + tag + "`"
	}
	return strconv.Quote(tag)
}

func (w *writer) goType(t *schema.Type) string {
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

func (w *writer) goViews() {
	if len(w.kinds) == 0 {
		return
	}
	types := each(w.kinds, func(k *schema.Kind) string { return w.names[k.Type()] })
	binders := w.top.claim(types, func(name string) string { return "Bind" + name })
	for i, k := range w.kinds {
		what, args := "all items", "r"
		if k.Name != "" {
			what, args = "the items of that kind", "r, "+strconv.Quote(k.Name)
		}
		w.linef("\n// %s returns a view of %s. It follows every commit until it is closed.", binders[i], what)
		w.linef("func %s(r *itemreg.Registry) (*itemreg.View[%s], error) {", binders[i], types[i])
		w.linef("return itemreg.Bind[%s](%s)\n}", types[i], args)
	}
	// Beside the declared kinds, the view of all items would hold each a second time.
	if len(w.kinds) > 1 && w.kinds[0].Name == "" {
		types, binders = types[1:], binders[1:]
	}
	fields := newScope("At", "Close").claim(types, func(name string) string { return name })

	w.linef("\n// Views holds a view of each kind.\ntype Views struct {")
	for i, field := range fields {
		w.linef("%s *itemreg.View[%s]", field, types[i])
	}
	w.linef("}\n\n// Bind binds every kind, or none if one fails.")
	w.linef("func Bind(r *itemreg.Registry) (*Views, error) {\nv := &Views{}\nvar err error")
	for i, field := range fields {
		w.linef("if v.%s, err = %s(r); err != nil {\nv.Close()\nreturn nil, err\n}", field, binders[i])
	}
	w.linef("return v, nil\n}\n\n// At returns the views fixed at one snapshot, so that they agree with each other.")
	w.linef("func (v *Views) At(s *itemreg.Snapshot) *Views {\nreturn &Views{")
	for _, field := range fields {
		w.linef("%s: v.%[1]s.At(s),", field)
	}
	w.linef("}\n}\n\n// Close stops the views from following commits.\nfunc (v *Views) Close() {")
	for _, field := range fields {
		w.linef("if v.%s != nil {\nv.%[1]s.Close()\n}", field)
	}
	w.linef("}")
}
