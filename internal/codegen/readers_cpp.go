package codegen

import (
	"strings"

	"github.com/itemreg/itemreg/schema"
)

func (w *writer) cppReader() {
	w.includeIf(!w.uses[schema.Text], "language.hpp") // else it came with the type of texts
	for _, name := range []string{"hash.hpp", "value.hpp", "pack.hpp", "patch.hpp"} {
		w.include(name, nil)
	}
	if len(w.kinds) == 0 {
		return
	}
	w.include("decoder.hpp", func() {
		w.includeIf(w.usesAny, "any.hpp")
		w.includeIf(w.usesTimes(), "times.hpp")
		w.includeIf(len(w.flags) > 0, "flags.hpp")
		w.includeIf(len(w.intKeys) > 0, "keys.hpp")
		for _, key := range w.intKeys {
			w.linef("\n  template <class T>\n  bool fill(PackValue v, std::map<%s, T>& out) { return numbered(v, out); }", w.cppType(key))
		}
		for _, t := range w.enums {
			w.cppFillEnum(t)
		}
		for _, t := range w.flags {
			w.cppFillFrom(t, flagNames(t))
			w.linef("    return flags(v, kValues, out);\n  }")
		}
		for _, t := range w.records {
			w.cppFill(t)
		}
		w.blank()
		for _, k := range w.kinds {
			if k.Name == "" {
				w.linef("  static bool takes(std::string_view, const %s&) { return true; }", w.names[k.Type()])
			} else {
				tests := each(append([]string{k.Name}, w.Schema.Heirs(k.Name)...), func(name string) string { return "kind == std::string_view" + cppText(name) })
				w.linef("  static bool takes(std::string_view kind, const %s&) { return %s; }", w.names[k.Type()], strings.Join(tests, " || "))
			}
		}
	})
	w.includeIf(len(w.singles()) > 0, "single.hpp")
	for _, k := range w.singles() {
		w.linef("\n// Reads the one item of the kind, like PackItem::Read.")
		w.linef("inline bool %s(const PackFile& pack, %s& out, std::string* error = nullptr) {", w.helper("ReadSingle"), w.names[k.Type()])
		w.linef("  return pack_detail::single(pack, %sULL, %s).Read(out, error);\n}", w.likelyHash(k), cppText(k.Name))
	}
}

// cppFillFrom starts the function for a type that is read from some names.
func (w *writer) cppFillFrom(t *schema.Type, names []string) {
	w.linef("\n  bool fill(PackValue v, %s& out) {", w.names[t])
	w.linef("    static constexpr std::string_view kValues[] = {%s};", strings.Join(each(names, cppText), ", "))
}

func (w *writer) cppFillEnum(t *schema.Type) {
	if w.cppFillFrom(t, t.Values); t.Numbers == nil {
		w.linef("    return choose(v, kValues, out);\n  }")
		return
	}
	w.linef("    static constexpr int kNumbers[] = {%s};", numberList(t))
	w.linef("    int place = 0;\n    const bool known = choose(v, kValues, place);")
	w.linef("    out = static_cast<%s>(kNumbers[place]);\n    return known;\n  }", w.names[t])
	if unsetNumber(t) != 0 {
		w.linef("  bool read(PackValue v, %s& out) { return fill(v, out) || v.type() == PackType::kNull; }", w.names[t])
	}
}

func (w *writer) cppFillUnion(t *schema.Type) {
	enum, tag := w.names[tagOf(t)], "std::string_view"+cppText(t.Tag)
	w.linef("\n  bool fill(PackValue v, %s& out) {\n    if (v.type() != PackType::kMap) return false;", w.names[t])
	w.linef("    %s tag{};\n    fill(v[%s], tag);\n    switch (tag) {", enum, tag)
	for i, id := range cppValues(tagOf(t)) {
		w.linef("      case %s::%s: return fill(v, out.value.emplace<%s>());", enum, id, w.names[t.Cases[i]])
	}
	w.linef("      default: return under(%s);\n    }\n  }", tag)
}

func (w *writer) cppFill(t *schema.Type) {
	if t.Tag != "" {
		w.cppFillUnion(t)
		return
	} else if len(w.fields(t)) == 0 {
		w.linef("\n  bool fill(PackValue v, %s&) { return v.type() == PackType::kMap; }", w.names[t])
		return
	}
	w.linef("\n  bool fill(PackValue v, %s& out) {", w.names[t])
	w.linef("    static constexpr std::string_view kKeys[] = {%s};", strings.Join(each(w.fieldNames(t), cppText), ", "))
	w.linef("    return record(v, kKeys, [&](int place, PackValue field) {\n      switch (place) {")
	for i, id := range w.cppFields(t) {
		w.linef("        case %d: return read(field, out.%s);", i, id)
	}
	w.linef("        default: return true;\n      }\n    });\n  }")
}
