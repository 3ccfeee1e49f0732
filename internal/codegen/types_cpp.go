package codegen

import (
	"fmt"
	"slices"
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

// cppValues returns the identifiers of an enum's values. They count from 1, unless they have fixed numbers.
func cppValues(t *schema.Type) []string { return newScope("kUnset").claim(t.Values, prefixed("k")) }

// cppFields returns the identifiers of a record's fields.
func (m *model) cppFields(t *schema.Type) []string {
	var inherited []string
	if base := m.baseOf[t]; base != nil {
		inherited = m.cppFields(base)
	}
	return m.memberNames(t, inherited, snake, [2]string{"name", "hash"}, cppKeywords...)
}

func (w *writer) cppTypes() {
	if w.usesAny {
		w.linef("%s", cppAnyValue)
	}
	const sinceEpoch = "using %s = std::chrono::time_point<std::chrono::system_clock, std::chrono::%s>;\n"
	if w.uses[schema.DateTime] {
		w.linef(sinceEpoch, w.helper(cppMoments[schema.DateTime]), "microseconds")
	}
	if w.uses[schema.Date] {
		w.linef(sinceEpoch, w.helper(cppMoments[schema.Date]), "duration<std::int32_t, std::ratio<86400>>")
	}
	if w.uses[schema.Text] {
		w.include("language.hpp", nil)
		w.include("text.hpp", nil)
		w.blank()
	}
	for _, t := range w.enums {
		w.linef("enum class %s {", w.names[t])
		w.block("  ", "};\n", func() { w.enumerators(t, "kUnset", cppValues(t)) })
		w.cppTypeAlias(w.names[t])
	}
	for _, t := range w.flags {
		w.cppFlags(t)
		w.cppTypeAlias(w.names[t])
	}
	for _, t := range w.records {
		if w.cyclic[t] {
			w.linef("struct %s;\n", w.names[t])
		}
	}
	for _, t := range w.records {
		w.comment(w.about(t))
		if base := w.baseOf[t]; base != nil {
			w.linef("struct %s : %s {", w.names[t], w.names[base])
		} else {
			w.linef("struct %s {", w.names[t])
		}
		w.block("  ", "};\n", func() {
			if t.Tag != "" {
				w.cppUnionMembers(t)
			} else {
				w.cppMembers(t)
			}
		})
		w.cppTypeAlias(w.names[t])
	}
}

// cppMoments names the types of times. In nanoseconds, a datetime would end in the year 2262.
var cppMoments = map[schema.Format]string{schema.DateTime: "UtcTime", schema.Date: "UtcDay"}

func (w *writer) cppFlags(t *schema.Type) {
	name, integer := w.names[t], w.cppType(flagsInteger(t))
	w.linef("enum class %s : %s {", name, integer)
	w.block("  ", "};", func() { w.flagEnumerators(t, "kNone", prefixed("k")) })
	for _, op := range "|&" {
		w.linef("constexpr %s operator%c(%[1]s a, %[1]s b) { return static_cast<%[1]s>(static_cast<%[3]s>(a) %[2]c static_cast<%[3]s>(b)); }", name, op, integer)
	}
	w.linef("constexpr bool %s(%s set, %[2]s flags) { return (set & flags) == flags; }\n", w.helper("HasFlags"), name)
}

func (w *writer) cppMembers(t *schema.Type) {
	if w.kindOf[t] != nil && w.baseOf[t] == nil {
		w.linef("std::string name{};")
		w.linef("StringHash hash{};")
	}
	ids, fields := w.cppFields(t), w.fields(t)
	for i := w.inherited(t); i < len(fields); i++ {
		f, start := fields[i], ""
		if unsetNumber(f.Type) != 0 {
			start = w.names[f.Type] + "::kUnset"
		}
		w.comment(f.Description)
		w.linef("%s %s{%s};", w.cppFieldType(f), ids[i], start)
	}
	w.cppAccessors(ids, w.inherited(t))
}

// cppTag names the function by which a union gives its tag.
func cppTag(union *schema.Type) string {
	id := snake(union.Tag)
	if id == "value" || slices.Contains(cppKeywords, id) || cppMacros()[id] {
		return id + "_"
	}
	return id
}

func (w *writer) cppUnionMembers(t *schema.Type) {
	enum := w.names[tagOf(t)]
	tags := each(append([]string{"kUnset"}, cppValues(tagOf(t))...), func(id string) string { return enum + "::" + id })
	w.linef("std::variant<std::monostate, %s> value{};", strings.Join(each(t.Cases, func(c *schema.Type) string { return w.names[c] }), ", "))
	w.linef("%s %s() const {", enum, cppTag(t))
	w.block("  ", "}", func() {
		w.linef("static constexpr %s kTags[] = {%s};", enum, strings.Join(tags, ", "))
		w.linef("return kTags[value.index()];")
	})
}

func (m *model) cppFieldType(f *schema.Field) string {
	if (f.Type.Base == schema.Record && f.Type.Tag == "" || isMoment(f.Type)) && optional(f) && !m.cyclic[f.Type] {
		return "std::optional<" + m.cppType(f.Type) + ">"
	}
	return m.cppType(f.Type)
}

func (m *model) cppType(t *schema.Type) string {
	switch t.Format {
	case schema.DateTime, schema.Date:
		return m.helper(cppMoments[t.Format])
	case schema.Duration:
		return "std::chrono::nanoseconds"
	case schema.Text:
		return m.textType()
	case schema.Flags:
		return m.flagsName(t)
	}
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
