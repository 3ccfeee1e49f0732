package codegen

import (
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// cppKeywords also has the lower-case macros of common compilers and system headers.
var cppKeywords = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
	char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
	continue decltype default delete do double dynamic_cast else enum explicit export extern false float for friend
	goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
	public register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct
	switch template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void
	volatile wchar_t while xor xor_eq
	errno far i386 interface linux near small std stderr stdin stdout unix`)

const cppAnyValue = `// A value of a field whose type is any. The entries of a map are sorted by key.
struct AnyValue {
  using List = std::vector<AnyValue>;
  using Map = std::vector<std::pair<std::string, AnyValue>>;
  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, List, Map> value;
};
`

// cppValues returns the identifiers of an enum's values, which count from 1.
func cppValues(t *schema.Type) []string { return newScope("kUnset").claim(t.Values, prefixed("k")) }

// cppFields returns the identifiers of a record's fields.
func (m *model) cppFields(t *schema.Type) []string {
	return m.memberNames(t, snake, [2]string{"name", "hash"}, cppKeywords...)
}

func (w *writer) cppTypes() {
	if w.usesAny {
		w.linef("%s", cppAnyValue)
	}
	for _, t := range w.enums {
		w.linef("enum class %s {", w.names[t])
		w.block("  ", "};\n", func() {
			w.linef("kUnset,")
			for _, id := range cppValues(t) {
				w.linef("%s,", id)
			}
		})
		w.cppTypeAlias(w.names[t])
	}
	for _, t := range w.records {
		if w.cyclic[t] {
			w.linef("struct %s;\n", w.names[t])
		}
	}
	for _, t := range w.records {
		w.comment(w.about(t))
		w.linef("struct %s {", w.names[t])
		w.block("  ", "};\n", func() {
			if w.kindOf[t] != nil {
				w.linef("std::string name{};")
				w.linef("StringHash hash{};")
			}
			ids := w.cppFields(t)
			for i, id := range ids {
				w.comment(t.Fields[i].Description)
				w.linef("%s %s{};", w.cppFieldType(t.Fields[i]), id)
			}
			w.cppAccessors(ids)
		})
		w.cppTypeAlias(w.names[t])
	}
}

func (m *model) cppFieldType(f *schema.Field) string {
	if f.Type.Base == schema.Record && optional(f) && !m.cyclic[f.Type] {
		return "std::optional<" + m.cppType(f.Type) + ">"
	}
	return m.cppType(f.Type)
}

func (m *model) cppType(t *schema.Type) string {
	switch t.Base {
	case schema.Any:
		return "AnyValue"
	case schema.Bool:
		return "bool"
	case schema.Int, schema.Uint:
		return fmt.Sprintf("std::%s%d_t", t.Base, t.Bits)
	case schema.Float:
		return map[int]string{32: "float", 64: "double"}[t.Bits]
	case schema.String:
		return "std::string"
	case schema.Ref:
		return "StringHash"
	case schema.List:
		return "std::vector<" + m.cppType(t.Elem) + ">"
	case schema.Map:
		return "std::map<" + m.cppType(t.Key) + ", " + m.cppType(t.Elem) + ">"
	}
	if m.cyclic[t] {
		return "std::shared_ptr<" + m.names[t] + ">"
	}
	return m.names[t]
}
