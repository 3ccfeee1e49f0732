package codegen

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// This file prints every member of an item in one notation: from the registry in
// Go, and from the generated types in the programs testdata/dump.*.

// zeros are what the notation has for what C# leaves null and C++ empty.
var zeros = map[schema.Base]string{
	schema.Bool: "0", schema.Int: "0", schema.Uint: "0", schema.Ref: "0", schema.Enum: "0", schema.Float: "f0",
	schema.String: "'", schema.List: "[]", schema.Map: "{}", schema.Record: "-", schema.Any: "-",
}

func digit(b bool) int { return map[bool]int{true: 1}[b] }

// inEach joins the answers for the languages that the programs ask for after pt-br-x.
func inEach(in func(lang string) string) string {
	return strings.Join(each([]string{"ko", "zh", "zh_CN", "zh-TW", "ZH-hant-cn", "zh-Hans", "zh-twx"}, in), "")
}

func zero(t *schema.Type) string {
	switch {
	case isMoment(t):
		return "-"
	case t.Format == schema.Duration || t.Format == schema.Flags:
		return "0"
	case t.Format == schema.Text:
		return "{}''"
	case t.Base == schema.Enum:
		return fmt.Sprint(unsetNumber(t))
	}
	return zeros[t.Base]
}

// showFormatted gives times as precisely as both readers have them: moments in
// microseconds since 1970, and lengths in tenths of a microsecond.
func showFormatted(h strhash.Hasher, t *schema.Type, v any) string {
	switch t.Format {
	case schema.DateTime, schema.Date:
		return fmt.Sprint(must(value.ParseDateTime(v.(string), nil)).UnixMicro())
	case schema.Duration:
		return fmt.Sprint(must(time.ParseDuration(v.(string))).Nanoseconds() / 100)
	case schema.Flags:
		var bits uint64
		for _, flag := range v.([]any) {
			bits |= flagBit(t, slices.Index(t.Elem.Values, flag.(string)))
		}
		return fmt.Sprint(bits)
	case schema.Text:
		text := itemreg.Text{}
		for lang, s := range v.(map[string]any) {
			text[lang], _ = s.(string)
		}
		return show(h, &schema.Type{Base: schema.Map, Key: t.Key, Elem: t.Elem}, v) + fmt.Sprintf("'%x'%x", text.In("pt-br-x"), inEach(text.In))
	}
	return fmt.Sprintf("'%x", v)
}

func showFields(h strhash.Hasher, fields []*schema.Field, v map[string]any) string {
	return "(" + strings.Join(each(fields, func(f *schema.Field) string { return show(h, f.Type, v[f.Name]) + "," }), "") + ")"
}

func show(h strhash.Hasher, t *schema.Type, v any) string {
	if v == nil {
		return zero(t)
	} else if t.Format != "" {
		return showFormatted(h, t, v)
	}
	key, elem := &schema.Type{Base: schema.String}, t
	if t.Elem != nil {
		key, elem = t.Key, t.Elem
	}
	var parts []string
	switch v := v.(type) {
	case bool:
		return fmt.Sprint(digit(v))
	case float64:
		if t.Bits == 32 {
			v = float64(float32(v))
		}
		return fmt.Sprint("f", int64(math.Float64bits(v)))
	case string:
		switch t.Base {
		case schema.Ref:
			return fmt.Sprint(uint64(h.Sum(v)))
		case schema.Enum:
			return fmt.Sprint(numberOf(t, slices.Index(t.Values, v)))
		case schema.Int, schema.Uint:
			return v // a key
		}
		return fmt.Sprintf("'%x", v)
	case []any:
		for _, e := range v {
			parts = append(parts, show(h, elem, e)+",")
		}
		return "[" + strings.Join(parts, "") + "]"
	case map[string]any:
		if t.Tag != "" {
			return show(h, tagOf(t), v[t.Tag]) + showFields(h, t.For(v).Fields[1:], v)
		} else if t.Base == schema.Record {
			return showFields(h, t.Fields, v)
		}
		for k, e := range v {
			parts = append(parts, show(h, key, k)+"="+show(h, elem, e)+",")
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, "") + "}"
	}
	return fmt.Sprint(v)
}

// describe is what the programs print for an item of s, read into the types of m.
func describe(m *model, s *itemreg.Snapshot, it *itemreg.Item, named bool) string {
	if it == nil {
		return "absent"
	}
	number := func(n int64, ok bool) string { return map[bool]string{true: fmt.Sprint(n), false: "-"}[ok] }
	text := fmt.Sprintf("%s %x %x %x %d %d %s", number(it.ID()), it.Kind(), it.Label("pt-br-x"), inEach(it.Label),
		digit(it.HasTag("melee")), len(it.Tags()), number(it.Int("price")))
	name := map[bool]string{true: it.Name(), false: it.Hash().Hex()}[named]
	for _, k := range m.kinds {
		if k.Name == "" || k.Name == it.Kind() || slices.Contains(m.Schema.Heirs(k.Name), it.Kind()) {
			text += fmt.Sprintf(" '%x %d %s", name, it.Hash(), show(s.Hasher(), k.Type(), it.Fields()))
		}
	}
	return text
}

// Each dumper builds its program and returns the command that runs it.
var dumpers = map[string]func(w workspace, m *model) []string{
	"ts": tsDumper,
	"cpp": func(w workspace, m *model) []string {
		var code strings.Builder
		for _, t := range m.records {
			if t.Tag != "" {
				fmt.Fprintf(&code, "static text show(const %s& v) { return (v.value.index() ? show(v.%s()) : \"\") + show(v.value); }\n", m.names[t], cppTag(t))
				continue
			}
			members := each(m.cppFields(t), func(id string) string { return ` + show(v.` + id + `) + ","` })
			fmt.Fprintf(&code, "static text show([[maybe_unused]] const %s& v) { return text(\"(\")%s + \")\"; }\n", m.names[t], strings.Join(members, ""))
		}
		if m.uses[schema.Text] {
			fmt.Fprintf(&code, "static text show(const %s& v) { return show<text, text>(v) + show(text(v.In(\"pt-br-x\"))) + show(in_each([&](const char* lang) { return v.In(lang); })); }\n", m.textType())
		}
		fmt.Fprintf(&code, "static text all(PackItem item) { return text()%s; }\n",
			strings.Join(each(m.kinds, func(k *schema.Kind) string { return " + typed<" + m.names[k.Type()] + ">(item)" }), ""))
		for _, a := range strhash.Algorithms() {
			for _, size := range []int{2, 7, 12, 100, 200, strhash.MaxName} {
				name := strings.Repeat("Ab_", size)[:size]
				fmt.Fprintf(&code, "static_assert(pack_detail::hasher{pack_detail::index_in(pack_detail::kAlgorithms, %q), true}.sum(%q) == %sULL);\n",
					a.String(), name, strhash.Hasher{Algorithm: a}.Sum(name).Hex())
			}
		}
		fmt.Fprintf(&code, "static_assert(HashName(\"IRON_SWORD\") == %sULL);\n", m.Hasher.Sum("IRON_SWORD").Hex())
		w.write("show.inc", code.String())
		w.write("items.hpp", generate(w.T, "cpp", m.Input))
		exe := filepath.Join(w.dir, "dump.exe")
		w.run(testenv.Tool(w, "g++", "clang++"), "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror",
			"-fno-exceptions", "-fno-rtti", "-fsanitize=address,undefined", "-fno-sanitize-recover", "-D_GLIBCXX_ASSERTIONS",
			"-I", w.dir, "-o", exe, "testdata/dump.cpp")
		return []string{exe}
	},
	"csharp": func(w workspace, m *model) []string {
		var code strings.Builder
		code.WriteString("static partial class Printer {\n")
		for _, t := range m.records {
			fmt.Fprintf(&code, `static string Members(Game.%s o) { return "("`, m.names[t])
			for i, id := range m.csharpFields(t) {
				fmt.Fprintf(&code, ` + ((object)o.%s == null ? %q : Show(o.%[1]s)) + ","`, id, zero(m.fields(t)[i].Type))
			}
			code.WriteString(" + \")\"; }\n")
		}
		code.WriteString("static string ShowRecord(object o) {\n")
		for _, t := range m.records {
			tag := ""
			if union := m.unionOf[t]; union != nil {
				tag = fmt.Sprintf("Show(((Game.%s)o).%s) + ", m.names[union], m.csharpTag(union))
			}
			fmt.Fprintf(&code, "if (o is Game.%s) return %sMembers((Game.%[1]s)o);\n", m.names[t], tag)
		}
		if m.uses[schema.Text] {
			fmt.Fprintf(&code, `var t = o as Game.%s; if (t != null) return Show(new System.Collections.Generic.SortedList<string, string>(t))`+
				`.Replace("=-", "='") + Show(t.In("pt-br-x")) + Show(InEach(t.In));`, m.textType())
		}
		code.WriteString("return null; }\nstatic string All(Game.PackItem item) { return \"\"")
		for _, k := range m.kinds {
			header := m.csharpHeader(k.Type())
			fmt.Fprintf(&code, "\n+ Typed(() => { Game.%s v; return item.Read(out v) ? \" \" + Show(v.%s) + \" \" + v.%s + \" \" + Members(v) : \"\"; })",
				m.names[k.Type()], header[0], header[1])
		}
		exe := filepath.Join(w.dir, "dump.exe")
		w.run(testenv.Tool(w, "mcs"), "-warnaserror", "-checked+", "-langversion:4", "-out:"+exe,
			w.write("Items.cs", generate(w.T, "csharp", m.Input)), w.write("Show.cs", code.String()+"; } }"), "testdata/dump.cs")
		return []string{testenv.Tool(w, "mono"), exe}
	},
}
