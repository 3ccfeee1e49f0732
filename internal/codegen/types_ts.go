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

// tsTypes describes the JSON of items, so fields keep the names they have there.
func (w *writer) tsTypes() {
	for _, t := range w.enums {
		w.linef("export type %s = %s;\n", w.names[t], strings.Join(each(t.Values, tsString), " | "))
	}
	for _, t := range w.records {
		w.jsDoc(w.about(t))
		w.linef("export interface %s {", w.names[t])
		w.block("  ", "}\n", func() {
			for _, f := range t.Fields {
				w.tsField(f)
			}
			if t.Open {
				w.linef("[field: string]: unknown;")
			}
		})
	}
	var union []string
	for _, k := range w.Schema.Kinds() {
		union = append(union, "RecordOf<"+tsString(k.Name)+", "+w.names[k.Type()]+">")
	}
	if len(union) > 0 {
		w.linef("%s", tsRecordOf)
		w.jsDoc("An item of a declared kind. Testing its kind narrows its fields.")
		w.linef("export type ItemRecord =\n  | %s;\n", strings.Join(union, "\n  | "))
	}
}

func (w *writer) tsField(f *schema.Field) {
	name, typ := f.Name, w.tsType(f.Type)
	if !plainWord.MatchString(name) {
		name = tsString(name)
	}
	if optional(f) {
		name += "?"
	}
	if !f.Required && f.Type.Base != schema.Any {
		typ += " | null"
	}
	w.jsDoc(f.Description)
	w.linef("%s: %s;", name, typ)
}

func (m *model) tsType(t *schema.Type) string {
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
		return "{ [key in " + m.tsType(t.Key) + "]?: " + m.tsType(t.Elem) + " | null }"
	}
	return m.names[t]
}
