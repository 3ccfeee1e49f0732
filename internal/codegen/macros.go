package codegen

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed macros.txt
var macroList string

// cppMacros holds the identifiers that common headers define away. The generated header
// keeps such a name, since code built without those headers uses it. It suspends the
// macro for its own length, and adds a second name for the code that has the macro.
var cppMacros = sync.OnceValue(func() map[string]bool {
	macros := map[string]bool{}
	for line := range strings.Lines(macroList) {
		line, _, _ = strings.Cut(line, "#")
		for name := range strings.FieldsSeq(line) {
			macros[name] = true
		}
	}
	return macros
})

// withoutMacros writes body with the macros suspended that its identifiers would meet.
func (w *writer) withoutMacros(namespace string, body func()) {
	ids := strings.Split(namespace, "::")
	for _, t := range w.types() {
		ids = append(append(ids, w.names[t]), w.cppFields(t)...)
	}
	slices.Sort(ids)
	ids = slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return !cppMacros()[id] })
	if len(ids) == 0 {
		body()
		return
	}
	w.linef("\n// Other headers make macros of these names. Where they do, use the name with an underscore after it.")
	for _, id := range ids {
		w.linef("#pragma push_macro(%q)\n#undef %[1]s", id)
	}
	body()
	w.blank()
	for _, id := range ids {
		w.linef("#pragma pop_macro(%q)", id)
	}
}

// cppTypeAlias gives a type a second name if its own may be a macro.
func (w *writer) cppTypeAlias(name string) {
	if cppMacros()[name] {
		w.linef("using %s = %s;\n", w.top.one(name+"_"), name)
	}
}

// cppAccessors writes functions for those of a struct's own fields whose names may be macros.
func (w *writer) cppAccessors(fields []string, inherited int) {
	members := newScope()
	for _, id := range fields {
		members.taken[id] = true
	}
	for _, id := range fields[inherited:] {
		if cppMacros()[id] {
			accessor := members.one(id + "_")
			w.linef("auto& %s() { return %s; }", accessor, id)
			w.linef("const auto& %s() const { return %s; }", accessor, id)
		}
	}
}
