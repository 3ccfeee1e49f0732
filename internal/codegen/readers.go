package codegen

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/itemreg/itemreg/schema"
)

// readers holds the parts of the C++ and C# pack readers that don't depend on
// the schema. A line @TYPES@ is where the rest goes.
//
//go:embed readers
var readers embed.FS

// readerNames are the top-level names that the readers have.
var readerNames = strings.Fields("HashName PackDecoder PackException PackFile PackHasher PackItem PackMessage PackStatus PackType PackValue")

// xxh3Secret is XXH3's default secret, as little-endian words.
var xxh3Secret = strings.Fields(`
	0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072,
	0x78e5c0cc4ee679cb, 0x2172ffcc7dd05a82, 0x8e2443f7744608b8, 0x4c263a81e69035e0,
	0xcb00c391bb52283c, 0xa32e531b8b65d088, 0x4ef90da297486471, 0xd8acdea946ef1938,
	0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a, 0x647378d9c97e9fc8,
	0xc3ebd33483acc5ea, 0xeb6313faffa081c5, 0x49daf0b751dd0d17, 0x9e68d429265516d3,
	0xfca1477d58be162b, 0xce31d07ad1b8f88f, 0x280416958f3acb45, 0x7e404bbbcafbd7af,`)

// include writes a file of [readers] after a blank line, calling types at @TYPES@.
func (w *writer) include(name string, types func()) {
	text, _ := readers.ReadFile("readers/" + name) // the names are constants, and tests include each
	fill := strings.NewReplacer("@ALGORITHM@", w.Hasher.Algorithm.String(), "@FOLDED@", strconv.FormatBool(!w.Hasher.CaseSensitive))
	w.blank()
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimRight(line, "\r\n"); line {
		case "":
			w.blank()
		case "@TYPES@":
			types()
		case "@SECRET@":
			for words := range slices.Chunk(xxh3Secret, 4) {
				w.linef("        %s", strings.Join(words, " "))
			}
		default:
			w.linef("%s", fill.Replace(line))
		}
	}
}

func fieldNames(t *schema.Type) []string {
	return each(t.Fields, func(f *schema.Field) string { return f.Name })
}

// plainInLiteral reports whether a character can stand as itself in a string of either language.
func plainInLiteral(c rune) bool { return c >= ' ' && c <= '~' && !strings.ContainsRune(`"\?`, c) }

// cppText returns the initializer of a std::string_view, whatever the source's encoding is taken for.
func cppText(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if plainInLiteral(rune(c)) {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\%03o`, c)
		}
	}
	return fmt.Sprintf(`{"%s", %d}`, b.String(), len(text))
}

func csharpText(text string) string {
	var b strings.Builder
	for _, c := range utf16.Encode([]rune(text)) {
		if plainInLiteral(rune(c)) {
			b.WriteRune(rune(c))
		} else {
			fmt.Fprintf(&b, `\u%04x`, c)
		}
	}
	return `"` + b.String() + `"`
}

func (w *writer) cppReader() {
	for _, name := range []string{"hash.hpp", "value.hpp", "pack.hpp"} {
		w.include(name, nil)
	}
	if len(w.kinds) == 0 {
		return
	}
	w.include("decoder.hpp", func() {
		if w.usesAny {
			w.include("any.hpp", nil)
		}
		for _, t := range w.enums {
			w.linef("\n  bool fill(PackValue v, %s& out) {", w.names[t])
			w.linef("    static constexpr std::string_view kValues[] = {%s};", strings.Join(each(t.Values, cppText), ", "))
			w.linef("    return choose(v, kValues, out);\n  }")
		}
		for _, t := range w.records {
			w.cppFill(t)
		}
		w.blank()
		for _, k := range w.kinds {
			if k.Name == "" {
				w.linef("  static bool takes(std::string_view, const %s&) { return true; }", w.names[k.Type()])
			} else {
				w.linef("  static bool takes(std::string_view kind, const %s&) { return kind == std::string_view%s; }", w.names[k.Type()], cppText(k.Name))
			}
		}
	})
}

func (w *writer) cppFill(t *schema.Type) {
	if len(t.Fields) == 0 {
		w.linef("\n  bool fill(PackValue v, %s&) { return v.type() == PackType::kMap; }", w.names[t])
		return
	}
	w.linef("\n  bool fill(PackValue v, %s& out) {", w.names[t])
	w.linef("    static constexpr std::string_view kKeys[] = {%s};", strings.Join(each(fieldNames(t), cppText), ", "))
	w.linef("    return record(v, kKeys, [&](int place, PackValue field) {\n      switch (place) {")
	for i, id := range w.cppFields(t) {
		w.linef("        case %d: return read(field, out.%s);", i, id)
	}
	w.linef("        default: return true;\n      }\n    });\n  }")
}

func (w *writer) csharpReader() {
	for _, name := range []string{"Hash.cs", "Value.cs", "Pack.cs"} {
		w.include(name, nil)
	}
	if len(w.kinds) == 0 {
		return
	}
	w.blank()
	w.csharpBlock("public partial struct PackItem", func() {
		for _, k := range w.kinds {
			w.csharpRead(k)
		}
	})
	w.include("Decoder.cs", func() {
		for _, t := range w.enums {
			w.blank()
			w.linef("    internal static readonly string[] valuesOf%s = { %s };", w.names[t], strings.Join(each(t.Values, csharpText), ", "))
		}
		outer := w.indent
		w.indent += "    "
		for _, t := range w.records {
			w.csharpDecode(t)
		}
		w.indent = outer
	})
}

func (w *writer) csharpRead(k *schema.Kind) {
	name, header, wanted := w.names[k.Type()], w.csharpHeader(k.Type()), "Exists"
	if k.Name != "" {
		wanted += " && IsOfKind(" + csharpText(k.Name) + ")"
	}
	w.summary("Returns false if there is no such item, and throws PackException if a value does not fit.")
	w.csharpBlock("public bool Read(out "+name+" value)", func() {
		w.linef("value = %s ? PackDecoder.ReadWhole<%s>(this, PackDecoder.decode%[2]s) : null;", wanted, name)
		w.linef("if (value == null) return false;")
		w.linef("value.%s = Name;", header[0])
		w.linef("value.%s = Hash;", header[1])
		w.linef("return true;")
	})
}

// csharpDecode starts its names in lower case, so that they differ from those of types.
func (w *writer) csharpDecode(t *schema.Type) {
	name := w.names[t]
	w.blank()
	w.linef("static readonly string[] keysOf%s = { %s };", name, strings.Join(each(fieldNames(t), csharpText), ", "))
	w.csharpBlock(fmt.Sprintf("internal static %s decode%[1]s(PackValue v, int depth)", name), func() {
		w.linef("if (!Opens(v, PackType.Map, depth)) return null;")
		w.linef("return Fill(new %s(), v, depth, (into, key, v0, d0) =>", name)
		w.linef("{")
		w.block("    ", "});", func() {
			w.csharpBlock("switch (Place(key, keysOf"+name+"))", func() {
				for i, id := range w.csharpFields(t) {
					w.linef("case %d: into.%s = %s; break;", i, id, w.csharpValue(t.Fields[i].Type, 0))
				}
				w.linef("default: break;")
			})
		})
	})
}

// csharpValue returns the expression that reads a t from the variables v and d of a level.
func (m *model) csharpValue(t *schema.Type, level int) string {
	v, args := fmt.Sprint("v", level), fmt.Sprintf("v%d, d%[1]d", level)
	inner := func(t *schema.Type) string {
		return fmt.Sprintf("(v%d, d%[1]d) => %s", level+1, m.csharpValue(t, level+1))
	}
	switch name := m.csharpType(t); t.Base {
	case schema.Any:
		return "ReadAny(" + args + ")"
	case schema.Int:
		return fmt.Sprintf("(%s)ReadInt(%s, %[1]s.MaxValue)", name, v)
	case schema.Uint:
		return fmt.Sprintf("(%s)ReadUint(%s, %[1]s.MaxValue)", name, v)
	case schema.Ref:
		return "ReadReference(" + v + ")"
	case schema.Enum:
		return fmt.Sprintf("(%s)ReadChoice(%s, valuesOf%[1]s)", name, v)
	case schema.List:
		return fmt.Sprintf("ReadList<%s>(%s, %s)", m.csharpType(t.Elem), args, inner(t.Elem))
	case schema.Map:
		return fmt.Sprintf("ReadMap<%s, %s>(%s, %s, %s)", m.csharpType(t.Key), m.csharpType(t.Elem), args, inner(t.Key), inner(t.Elem))
	case schema.Record:
		return "decode" + name + "(" + args + ")"
	default: // bool, string, float and double
		return "Read" + strings.ToUpper(name[:1]) + name[1:] + "(" + v + ")"
	}
}
