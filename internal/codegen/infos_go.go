package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// goInfos are the types that tell which fields a value has, and for a kind also its labels and tags.
type goInfos struct {
	views   []*goView
	methods []*goMethod // one for each view
	records []*schema.Type
	names   map[*schema.Type]string
}

func (w *writer) planGoInfos(g *goViews) *goInfos {
	infos := &goInfos{views: g.views, names: map[*schema.Type]string{}}
	// A record needs an info if it can lack a field, or holds one that needs an info. Records may hold each other.
	needs := map[*schema.Type]bool{}
	for found := true; found; {
		found = false
		for _, t := range w.records {
			lacks := func(f *schema.Field) bool { return !f.Required || needs[innermost(f.Type)] }
			if !needs[t] && (slices.ContainsFunc(w.fields(t), lacks) || slices.ContainsFunc(t.Cases, func(c *schema.Type) bool { return needs[c] })) {
				needs[t], found = true, true
			}
		}
	}
	var add func(t *schema.Type)
	add = func(t *schema.Type) {
		needs[t], infos.records = false, append(infos.records, t)
		inner := slices.Clone(t.Cases)
		for _, f := range w.fields(t) {
			inner = append(inner, innermost(t.Field(f.Name).Type))
		}
		for _, t := range inner {
			if needs[t] {
				add(t)
			}
		}
	}
	for _, v := range g.views {
		add(v.kind.Type())
		infos.methods = append(infos.methods, g.method(v.typ+"Info", "the info of "+v.typ, "info", v.typ))
	}
	for i, id := range w.top.claim(each(infos.records, func(t *schema.Type) string { return w.names[t] }), func(name string) string { return name + "Info" }) {
		infos.names[infos.records[i]] = id
	}
	return infos
}

func (w *writer) goInfos(infos *goInfos) {
	for _, t := range infos.records {
		name, part := infos.names[t], "i.part"
		if at := slices.IndexFunc(infos.views, func(v *goView) bool { return v.kind.Type() == t }); at >= 0 {
			v, method := infos.views[at], infos.methods[at].name
			w.linef("\n// %s has the Label and Tags of one %s, and tells an absent field from a zero.\ntype %[1]s struct{ itemreg.Info }", name, v.typ)
			w.linef("\n// %s returns what the view knows of an item beside its values.", method)
			w.linef("func (v *Views) %s(of *%s) %s {\nif of == nil {\nreturn %[3]s{}\n}\nreturn %[3]s{v.%s.Info(of.Hash)}\n}", method, v.typ, name, v.field)
			part = "i.Info.Fields()"
		} else {
			w.linef("\n// %s tells which fields one %s has.\ntype %[1]s struct{ part itemreg.Part }", name, w.names[t])
		}
		w.goInfoMethods(t, part, infos.names)
	}
}

func (w *writer) goInfoMethods(t *schema.Type, part string, names map[*schema.Type]string) {
	members := newScope("Info", "Label", "Tags", "HasTag")
	for i, id := range members.claim(each(t.Cases, func(c *schema.Type) string { return c.Name }), goMember) {
		if c := t.Cases[i]; names[c] != "" {
			w.linef("\n// %s leads to that case, which has no fields if the union is of another.", id)
			w.linef("func (i %s) %s() %s {\nreturn %[3]s{%s.Case(%q, %q)}\n}", names[t], id, names[c], part, t.Tag, c.Name)
		}
	}
	optionals := slices.DeleteFunc(w.fieldNames(t), func(name string) bool { return t.Field(name).Required })
	for i, id := range members.claim(optionals, func(name string) string { return "Has" + goMember(name) }) {
		w.blank()
		w.comment(fmt.Sprintf("%s reports whether the field %q has a value, be it zero.", id, optionals[i]))
		w.linef("func (i %s) %s() bool { return %s.Field(%q).Present() }", names[t], id, part, optionals[i])
	}
	nested := slices.DeleteFunc(w.fieldNames(t), func(name string) bool { return names[innermost(t.Field(name).Type)] == "" })
	for i, id := range members.claim(nested, goMember) {
		inner := w.memberType(t, nested[i])
		var params []string
		way := fmt.Sprintf("%s.Field(%q)", part, nested[i])
		for ; inner.Elem != nil; inner = inner.Elem {
			param, step := w.goEntry(inner, len(params))
			params, way = append(params, param), way+step
		}
		w.blank()
		w.comment(fmt.Sprintf("%s leads into the field %q.", id, nested[i]))
		w.linef("func (i %s) %s(%s) %s {\nreturn %[4]s{%s}\n}", names[t], id, strings.Join(params, ", "), names[inner], way)
	}
}

// goEntry returns the parameter that picks an entry of a list or map, and the call that leads an itemreg.Part there.
func (w *writer) goEntry(t *schema.Type, earlier int) (param, step string) {
	number := ""
	if earlier > 0 {
		number = strconv.Itoa(earlier + 1)
	}
	if t.Base == schema.List {
		return "index" + number + " int", ".Index(index" + number + ")"
	}
	return "key" + number + " " + w.goType(t.Key), goKeyStep(t.Key, "key"+number)
}

// goKeyStep returns the call that leads an itemreg.Part to the entry of a map whose key is in a variable.
func goKeyStep(key *schema.Type, variable string) string {
	return fmt.Sprintf(map[schema.Base]string{
		schema.Ref: ".Ref(%s)", schema.Int: ".Int(int64(%s))", schema.Uint: ".Uint(uint64(%s))", schema.String: ".Field(%s)", schema.Enum: ".Field(string(%s))",
	}[key.Base], variable)
}
