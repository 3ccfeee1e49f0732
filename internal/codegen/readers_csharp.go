package codegen

import (
	"fmt"
	"strings"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/schema"
)

func (w *writer) csharpReader() {
	for _, name := range []string{"Hash.cs", "Value.cs", "Pack.cs", "Patch.cs"} {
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
		w.includeIf(w.usesTimes(), "Times.cs")
		w.includeIf(len(w.flags) > 0, "Flags.cs")
		w.includeIf(len(w.intKeys) > 0, "Keys.cs")
		w.includeIf(len(w.unionOf) > 0, "Union.cs")
		w.includeIf(w.uses[schema.Text], "ReadText.cs")
		for _, t := range w.enums {
			if w.csharpNames(t, t.Values); t.Numbers != nil {
				w.linef("    internal static readonly int[] numbersOf%s = { %s };", w.names[t], numberList(t))
			}
		}
		for _, t := range w.flags {
			w.csharpNames(t, flagNames(t))
		}
		outer := w.indent
		w.indent += "    "
		for _, t := range w.records {
			if t.Tag != "" {
				w.csharpDecodeUnion(t)
			} else {
				w.csharpDecode(t)
			}
		}
		w.indent = outer
	})
	w.csharpSingles()
}

// csharpNames writes the names from which a type is read.
func (w *writer) csharpNames(t *schema.Type, names []string) {
	w.blank()
	w.linef("    internal static readonly string[] valuesOf%s = { %s };", w.names[t], strings.Join(each(names, csharpText), ", "))
}

func (w *writer) csharpSingles() {
	if len(w.singles()) == 0 {
		return
	}
	w.blank()
	w.summary("Reads the kinds that have one item.")
	w.linef("public static class %s", w.helper("PackSingles"))
	w.linef("{")
	for _, k := range w.singles() {
		w.linef("    /// <summary>Reads the one item of the kind, like PackItem.Read.</summary>")
		w.linef("    public static bool ReadSingle(this PackFile pack, out %s value) { return Find(pack, %sUL, %s).Read(out value); }",
			w.names[k.Type()], w.likelyHash(k), csharpText(k.Name))
	}
	w.include("Single.cs", nil)
	w.linef("}")
}

func (w *writer) csharpDecodeUnion(t *schema.Type) {
	w.blank()
	w.csharpBlock(fmt.Sprintf("internal static %s decode%[1]s(PackValue v, int depth)", w.names[t]), func() {
		w.csharpBlock(fmt.Sprintf("switch (ReadCase(v, depth, %s, valuesOf%s))", csharpText(t.Tag), w.names[tagOf(t)]), func() {
			for i, c := range t.Cases {
				w.linef("case %d: return decode%s(v, depth);", i+1, w.names[c])
			}
			w.linef("default: return null;")
		})
	})
}

func (w *writer) csharpRead(k *schema.Kind) {
	name, header, wanted := w.names[k.Type()], w.csharpHeader(k.Type()), "Exists"
	isOfKind := func(kind string) string { return "IsOfKind(" + csharpText(kind) + ")" }
	derived, others := []*schema.Kind{}, []string{isOfKind(k.Name)}
	for _, kind := range w.Schema.Heirs(k.Name) {
		if heir := w.Schema.Kind(kind); w.derives(heir.Type(), k.Type()) {
			derived = append(derived, heir)
		} else {
			others = append(others, isOfKind(kind))
		}
	}
	if len(others) > 1 {
		wanted += " && (" + strings.Join(others, " || ") + ")"
	} else if k.Name != "" {
		wanted += " && " + others[0]
	}
	w.summary("Returns false if there is no such item, and throws PackException if a value does not fit.")
	w.csharpBlock("public bool Read(out "+name+" value)", func() {
		for _, heir := range derived {
			w.linef("if (%s) { %s heir; bool found = Read(out heir); value = heir; return found; }", isOfKind(heir.Name), w.names[heir.Type()])
		}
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
	w.linef("static readonly string[] keysOf%s = { %s };", name, strings.Join(each(w.fieldNames(t), csharpText), ", "))
	w.csharpBlock(fmt.Sprintf("internal static %s decode%[1]s(PackValue v, int depth)", name), func() {
		w.linef("if (!Opens(v, PackType.Map, depth)) return null;")
		w.linef("return Fill(new %s(), v, depth, (into, key, v0, d0) =>", name)
		w.linef("{")
		w.block("    ", "});", func() {
			w.csharpBlock("switch (Place(key, keysOf"+name+"))", func() {
				fields := w.fields(t)
				for i, id := range w.csharpFields(t) {
					read := w.csharpValue(fields[i].Type, 0)
					if csharpNullable(fields[i]) {
						read = "ReadTime(v0)"
					}
					w.linef("case %d: into.%s = %s; break;", i, id, read)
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
	name := m.csharpType(t)
	switch t.Format {
	case schema.DateTime, schema.Date:
		return "ReadTime(" + v + ").GetValueOrDefault()"
	case schema.Duration:
		return "ReadLength(" + v + ")"
	case schema.Text:
		return "ReadText(" + args + ")"
	case schema.Flags:
		return fmt.Sprintf("(%s)ReadFlags(%s, valuesOf%[1]s)", name, args)
	}
	switch t.Base {
	case schema.Any:
		return "ReadAny(" + args + ")"
	case schema.Int:
		return fmt.Sprintf("(%s)ReadInt(%s, %[1]s.MaxValue)", name, v)
	case schema.Uint:
		return fmt.Sprintf("(%s)ReadUint(%s, %[1]s.MaxValue)", name, v)
	case schema.Ref:
		return "ReadReference(" + v + ")"
	case schema.Enum:
		if t.Numbers != nil {
			return fmt.Sprintf("(%s)numbersOf%[1]s[ReadChoice(%s, valuesOf%[1]s)]", name, v)
		}
		return fmt.Sprintf("(%s)ReadChoice(%s, valuesOf%[1]s)", name, v)
	case schema.List:
		return fmt.Sprintf("ReadList<%s>(%s, %s)", m.csharpType(t.Elem), args, inner(t.Elem))
	case schema.Map:
		key := inner(t.Key)
		if fieldtype.IsInteger(t.Key) {
			key = fmt.Sprintf("(v%d, d%[1]d) => (%s)ReadKey(v%[1]d, %[2]s.MinValue, %[2]s.MaxValue)", level+1, m.csharpType(t.Key))
		}
		return fmt.Sprintf("ReadMap<%s, %s>(%s, %s, %s)", m.csharpType(t.Key), m.csharpType(t.Elem), args, key, inner(t.Elem))
	case schema.Record:
		return "decode" + name + "(" + args + ")"
	default: // bool, string, float and double
		return "Read" + strings.ToUpper(name[:1]) + name[1:] + "(" + v + ")"
	}
}
