package codegen

import (
	"strings"

	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

const tsRecordOf = `/** An item as "itemreg get --json" prints it. */
export interface RecordOf<Kind, Fields> {
  name: string;
  hash: StringHash;
  kind: Kind;
  parent?: string;
  tags?: string[];
  labels?: { [language: string]: string };
  fields?: Fields;
}
`

func (w *writer) jsDoc(text string) {
	if text = oneLine(text); text != "" {
		w.linef("/** %s */", strings.ReplaceAll(text, "*/", `*\/`))
	}
}

// tsLineEnds are legal in JSON's strings, but end a line for older compilers.
var tsLineEnds = strings.NewReplacer("\u0085", `\u0085`, "\u2028", `\u2028`, "\u2029", `\u2029`)

func tsString(s string) string { return tsLineEnds.Replace(value.JSON(s)) }

// tsTypes describes the JSON of items, or what the reader gives. In both, fields keep their names.
func (w *writer) tsTypes() {
	if w.uses[schema.Text] {
		w.jsDoc("The translations of a text, by language.")
		w.linef("export type %s = { [language: string]: string | null | undefined };", w.textType())
		w.include("text.ts", nil)
		w.includeIf(!w.Reader, "language.ts") // a reader has it anyway
		w.blank()
	}
	for _, t := range w.jsonEnums() {
		w.linef("%s = %s;\n", w.tsDeclare("type", t), strings.Join(each(t.Values, tsString), " | "))
		if t.Numbers != nil {
			w.tsNumbers(t)
		}
	}
	for _, t := range w.records {
		if w.jsDoc(w.about(t)); t.Tag != "" {
			w.linef("%s = %s;\n", w.tsDeclare("type", t), strings.Join(each(t.Cases, w.tsType), " | "))
			continue
		}
		w.linef("%s {", w.tsDeclare("interface", t))
		w.block("  ", "}\n", func() {
			fields := t.Fields
			if union := w.unionOf[t]; union != nil {
				w.linef("%s: %s;", tsKey(union.Tag), tsString(t.Name))
				fields = fields[1:]
			}
			for _, f := range fields {
				w.tsField(t, f)
			}
			if t.Open {
				w.linef("[field: string]: unknown;")
			}
		})
	}
}

// tsRecords describes whole items in JSON.
func (w *writer) tsRecords() {
	var union []string
	for _, k := range w.Schema.Kinds() {
		union = append(union, "RecordOf<"+tsString(k.Name)+", "+w.names[k.Type()]+">")
	}
	if len(union) > 0 {
		w.linef("%s", tsRecordOf)
		w.jsDoc("An item of a declared kind. Testing its kind narrows its fields.")
		w.linef("export type ItemRecord =\n  | %s;\n", strings.Join(union, "\n  | "))
	}
	for _, k := range w.singles() {
		name, kind := w.names[k.Type()], tsString(k.Name)
		w.jsDoc("Finds the one item of its kind.")
		w.linef("export function single%s(items: readonly ItemRecord[]): RecordOf<%s, %[1]s> | undefined {", name, kind)
		w.linef("  for (const item of items) if (item.kind === %s) return item;\n  return undefined;\n}\n", kind)
	}
}

// tsNumbers writes the fixed numbers of an enum. The keys are in brackets, where __proto__ is a key like any other.
func (w *writer) tsNumbers(t *schema.Type) {
	w.linef("export const %s = {", w.helper(w.names[t]+"Numbers"))
	w.block("  ", "} as const;\n", func() {
		for i, v := range t.Values {
			w.linef("[%s]: %d,", tsString(v), t.Numbers[i])
		}
	})
}

func tsKey(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return tsString(name)
}

func (w *writer) tsField(t *schema.Type, f *schema.Field) {
	name, typ := tsKey(f.Name), w.tsType(f.Type)
	if optional(f) || w.Reader && !w.alwaysThere(t, f) { // the reader leaves out null
		name += "?"
	}
	if !w.Reader && !f.Required && f.Type.Base != schema.Any {
		typ += " | null"
	}
	w.jsDoc(f.Description)
	w.linef("%s: %s;", name, typ)
}

func (m *model) tsType(t *schema.Type) string {
	if t.Format == schema.Text {
		return m.textType()
	}
	if read := tsReadType(t); m.Reader && read != "" {
		return read
	}
	switch t.Base {
	case schema.Any:
		return "unknown"
	case schema.Bool:
		return "boolean"
	case schema.Int, schema.Uint, schema.Float:
		return "number"
	case schema.String, schema.Ref:
		return "string"
	case schema.List:
		return m.tsType(t.Elem) + "[]"
	case schema.Map:
		key := m.tsType(t.Key)
		if t.Key.Bits == 64 {
			key = "string" // a number can't hold them all
		}
		return "{ [key in " + key + "]?: " + m.tsType(t.Elem) + " | null }"
	}
	return m.tsLocal(t)
}
