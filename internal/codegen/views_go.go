package codegen

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// Programs compare the generated structs, use them as keys, embed them and give them methods of their
// own, so a struct has its fields and nothing else. Finders, references and infos are methods of Views.

// A goView is a field of the generated Views.
type goView struct {
	kind                *schema.Kind
	typ, binder, field  string
	indexes             []*goIndex
	indexesType, filler string // the struct that holds the indexes, and the function that makes it
}

// A goMethod is one that Views is to have. Its name is settled once all are known.
type goMethod struct {
	name string
	what string // it is for, as a warning says it
	key  string // tells it from others that want the name
}

// goViews is what Views holds and can do.
type goViews struct {
	views   []*goView
	unnamed []*goMethod
	taken   []string // by the other methods
}

func (g *goViews) method(name, what string, key ...string) *goMethod {
	g.unnamed = append(g.unnamed, &goMethod{name, what, strings.Join(key, "\x00")})
	return g.unnamed[len(g.unnamed)-1]
}

// nameMethods settles the names of the methods that were added since its last call.
// It warns of those that nobody could guess.
func (w *writer) nameMethods(g *goViews) {
	reserved, wanted := slices.Concat(g.taken, []string{"At", "Close"}), map[string]string{}
	for _, v := range g.views {
		reserved = append(reserved, v.field, v.indexesType)
	}
	for _, m := range g.unnamed {
		wanted[m.key] = m.name
	}
	ids := newScope(reserved...).claim(each(g.unnamed, func(m *goMethod) string { return m.key }), func(key string) string { return wanted[key] })
	for i, m := range g.unnamed {
		if strings.TrimSuffix(ids[i], "_") != strings.TrimSuffix(m.name, "_") {
			w.warnings = append(w.warnings, fmt.Sprintf("the method for %s is called %s, since another would be %s too: rename one of the two in the schema", m.what, ids[i], m.name))
		}
		m.name = ids[i]
	}
	g.taken, g.unnamed = append(g.taken, ids...), nil
}

func (w *writer) goImports() {
	const module = "github.com/itemreg/itemreg"
	var standard, more string
	if w.usesTimes() {
		standard = "\"time\"\n\n"
	}
	if slices.ContainsFunc(w.kinds, func(k *schema.Kind) bool { return len(goIndexable(k)) > 0 }) {
		// The package that the file joins may well have something called index.
		more = "itemindex " + strconv.Quote(module+"/index") + "\n"
	}
	if standard+more == "" {
		w.linef("import %q\n", module)
	} else {
		w.linef("import (\n%s%q\n%s)\n", standard, module, more)
	}
}

// goViewsAndConstants writes all that follows the types.
func (w *writer) goViewsAndConstants() {
	g := &goViews{views: w.goBinders()}
	// The constants choose their names before what follows them, so that no index or info changes one.
	before := w.out
	w.out = bytes.Buffer{}
	w.goConstants()
	constants := w.out
	w.out = before

	infos := w.planGoInfos(g)
	w.nameMethods(g) // a field called info yields, as one called name does in a struct
	w.planGoIndexes(g)
	refs := w.planGoRefs(g)
	w.nameMethods(g)
	strict := g.method("Strict", "refusing data", "strict")
	w.nameMethods(g)
	w.goViews(g.views)
	w.out.Write(constants.Bytes())
	for _, v := range g.views {
		w.goIndexes(v)
	}
	for _, r := range refs {
		w.goRef(r)
	}
	w.goInfos(infos)
	w.goStrict(g.views, strict.name)
}

func (w *writer) goStrict(views []*goView, name string) {
	if len(views) == 0 {
		return
	}
	w.linef("\n// %s fails unless the data has the hash algorithm and all the fields that this code was", name)
	w.linef("// generated with. From then on, a commit or reload that loses such a field is refused.")
	w.linef("func (v *Views) %s() error {\nreturn itemreg.Strict(%q,", name, w.Hasher.String())
	for _, v := range views {
		w.linef("v.%s,", v.field)
	}
	w.linef(")\n}")
}

// goBinders writes a function that binds each kind, and returns those that Views holds.
func (w *writer) goBinders() (views []*goView) {
	types := each(w.kinds, func(k *schema.Kind) string { return w.names[k.Type()] })
	binders := w.top.claim(types, func(name string) string { return "Bind" + name })
	for i, k := range w.kinds {
		what, args := "all items", "r"
		if k.Name != "" {
			what, args = "the items of that kind", "r, "+strconv.Quote(k.Name)
		}
		if len(w.Schema.Heirs(k.Name)) > 0 {
			what += " and of those that extend it"
		} else if k.Single {
			what = "that kind, whose Single is the one item"
		}
		w.linef("\n// %s returns a view of %s. It follows every commit until it is closed.", binders[i], what)
		w.linef("func %s(r *itemreg.Registry) (*itemreg.View[%s], error) {", binders[i], types[i])
		w.linef("return itemreg.Bind[%s](%s)\n}", types[i], args)
		// Beside the declared kinds, the view of all items would hold each a second time.
		if k.Name != "" || len(w.kinds) == 1 || len(goIndexable(k)) > 0 {
			views = append(views, &goView{kind: k, typ: types[i], binder: binders[i]})
		}
	}
	for i, field := range newScope("At", "Close").claim(each(views, func(v *goView) string { return v.typ }), func(name string) string { return name }) {
		views[i].field = field
	}
	return views
}

func (w *writer) goViews(views []*goView) {
	if len(views) == 0 {
		return
	}
	indexed := slices.DeleteFunc(slices.Clone(views), func(v *goView) bool { return len(v.indexes) == 0 })
	w.linef("\n// Views holds a view of each kind.\ntype Views struct {")
	for _, v := range views {
		w.linef("%s *itemreg.View[%s]", v.field, v.typ)
	}
	w.blank()
	for _, v := range indexed {
		w.linef("*%s", v.indexesType)
	}
	w.linef("}\n\n// Bind binds every kind, or none if one fails.")
	w.linef("func Bind(r *itemreg.Registry) (*Views, error) {\nv := &Views{}\nvar err error")
	const orFail = "; err != nil {\nv.Close()\nreturn nil, err\n}"
	for _, v := range views {
		w.linef("if v.%s, err = %s(r)"+orFail, v.field, v.binder)
	}
	for _, v := range indexed {
		w.linef("if v.%s, err = %s(v.%s)"+orFail, v.indexesType, v.filler, v.field)
	}
	w.linef("return v, nil\n}\n\n// At returns the views fixed at one snapshot, so that they agree with each other.")
	w.linef("func (v *Views) At(s *itemreg.Snapshot) *Views {\nreturn &Views{")
	for _, v := range views {
		w.linef("%s: v.%[1]s.At(s),", v.field)
	}
	for _, v := range indexed {
		w.linef("%s: v.%[1]s.At(s),", v.indexesType)
	}
	w.linef("}\n}\n\n// Close stops the views from following commits.\nfunc (v *Views) Close() {")
	for _, v := range indexed {
		w.linef("v.%s.Close()", v.indexesType)
	}
	for _, v := range views {
		w.linef("if v.%s != nil {\nv.%[1]s.Close()\n}", v.field)
	}
	w.linef("}")
}

// goSeq returns the type that iter.Seq or iter.Seq2 stands for. Importing iter
// would break a package that has something else of that name.
func goSeq(types ...string) string { return "func(yield func(" + strings.Join(types, ", ") + ") bool)" }

// closeBlocks ends n blocks.
func (w *writer) closeBlocks(n int) { w.out.WriteString(strings.Repeat("}\n", n)) }
