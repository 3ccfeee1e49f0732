package codegen

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg/schema"
)

// A goRef is a method that follows the references in a field to the items of one view.
type goRef struct {
	*goMethod
	owner *schema.Type
	field *schema.Field
	to    *goView

	ofKeys bool    // the references are the keys of a map
	values *goView // of that map's values, if they are references too
}

// viewsOf returns the fewest views that hold all that t can refer to. It has none unless t is a reference.
func (g *goViews) viewsOf(t *schema.Type) []*goView {
	return slices.DeleteFunc(slices.Clone(g.views), func(v *goView) bool {
		if t.Base != schema.Ref || len(t.Kinds) == 0 {
			return t.Base != schema.Ref || v.kind.Name != ""
		}
		return !slices.Contains(t.Kinds, v.kind.Name) || slices.Contains(t.Kinds, v.kind.Extends)
	})
}

// firstMap returns t, or what its lists hold, if that is a map.
func firstMap(t *schema.Type) *schema.Type {
	for t.Base == schema.List {
		t = t.Elem
	}
	if t.Base != schema.Map {
		return nil
	}
	return t
}

// innermost returns the type of the values under all the lists and maps of t.
func innermost(t *schema.Type) *schema.Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

func (w *writer) planGoRefs(g *goViews) (refs []goRef) {
	for _, t := range w.records {
		for _, name := range w.fieldNames(t) {
			f := t.Field(name) // an heir may name other kinds than the struct that it embeds
			r, targets := goRef{owner: t, field: f}, g.viewsOf(innermost(f.Type))
			if m := firstMap(f.Type); m != nil && len(g.viewsOf(m.Key)) > 0 {
				if len(targets) == 1 && m.Elem.Base == schema.Ref {
					r.values = targets[0]
				}
				r.ofKeys, targets = true, g.viewsOf(m.Key)
			}
			for _, r.to = range targets {
				id := w.names[t] + goMember(name)
				if len(targets) > 1 {
					id += "As" + r.to.typ
				}
				if goCanTag(f) {
					r.goMethod = g.method(id, fmt.Sprintf("the field %q of %s", name, w.names[t]), "ref", w.names[t], name, r.to.typ)
					refs = append(refs, r)
				}
			}
		}
	}
	return refs
}

func (w *writer) goRef(r goRef) {
	owner, item := w.names[r.owner], "*"+r.to.typ
	selector, _ := w.goSelector(r.owner, r.field.Name)
	expr, t := "from"+selector, w.memberType(r.owner, r.field.Name)
	if w.blank(); t.Base == schema.Ref {
		w.comment(fmt.Sprintf("%s returns the %s that the field %q refers to, if there is one.", r.name, r.to.typ, r.field.Name))
		w.linef("func (v *Views) %s(from *%s) (%s, bool) {\nif from == nil {\nreturn nil, false\n}\nreturn v.%s.Get(%s)\n}", r.name, owner, item, r.to.field, expr)
		return
	}
	m, types, yields := firstMap(t), []string{item}, "item"
	switch {
	case r.values != nil:
		types, yields = []string{item, "*" + r.values.typ}, "item, value"
	case r.ofKeys:
		types, yields = []string{item, w.goType(m.Elem)}, "item, entry"
	case m != nil:
		types, yields = []string{w.goType(m.Key), item}, "key, item"
	}
	w.comment(fmt.Sprintf("%s yields each %s that the field %q refers to.", r.name, r.to.typ, r.field.Name))
	w.linef("func (v *Views) %s(from *%s) %s {\nreturn %[3]s {\nif from == nil {\nreturn\n}", r.name, owner, goSeq(types...))
	blocks := 3
	for ; t.Elem != nil; t = t.Elem {
		key := "_"
		if t == m {
			key = "key"
		}
		w.linef("for %s, entry := range %s {", key, expr)
		if expr, blocks = "entry", blocks+1; t == m && r.ofKeys {
			expr = "key"
			break
		}
	}
	if r.values != nil {
		w.linef("value, _ := v.%s.Get(entry)", r.values.field)
	}
	w.linef("if item, ok := v.%s.Get(%s); ok && !yield(%s) {\nreturn", r.to.field, expr, yields)
	w.closeBlocks(blocks)
}
