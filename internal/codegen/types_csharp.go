package codegen

import (
	"html"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

var (
	csharpKeywords = strings.Fields(`abstract as base bool break byte case catch char checked class const continue
		decimal default delegate do double else enum event explicit extern false finally fixed float for foreach goto
		if implicit in int interface internal is lock long namespace new null object operator out override params
		private protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch
		this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while`)

	// objectMembers are inherited by every class.
	objectMembers = strings.Fields("Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString")

	csharpNumbers = map[schema.Base]map[int]string{
		schema.Int:   {8: "sbyte", 16: "short", 32: "int", 64: "long"},
		schema.Uint:  {8: "byte", 16: "ushort", 32: "uint", 64: "ulong"},
		schema.Float: {32: "float", 64: "double"},
	}
)

func (w *writer) summary(text string) {
	if text = oneLine(text); text != "" {
		w.linef("/// <summary>%s</summary>", strings.ReplaceAll(html.EscapeString(text), "&#39;", "'"))
	}
}

func (w *writer) csharpBlock(head string, body func()) {
	w.linef("%s", head)
	w.linef("{")
	w.block("    ", "}", body)
}

// csharpValues returns the identifiers of an enum's values, which count from 1.
func csharpValues(t *schema.Type) []string { return newScope("Unset").claim(t.Values, member) }

// csharpFields returns the identifiers of a record's fields.
func (m *model) csharpFields(t *schema.Type) []string {
	return m.memberNames(t, member, m.csharpHeader(t), append([]string{m.names[t]}, objectMembers...)...)
}

// csharpHeader names the members for an item's name and hash. No member may have its class's name.
func (m *model) csharpHeader(t *schema.Type) [2]string {
	if name := m.names[t]; name == "Name" || name == "Hash" {
		return [2]string{"ItemName", "ItemHash"}
	}
	return [2]string{"Name", "Hash"}
}

func (w *writer) csharpTypes() {
	for _, t := range w.enums {
		w.csharpBlock("public enum "+w.names[t], func() {
			w.linef("Unset,")
			for _, id := range csharpValues(t) {
				w.linef("%s,", id)
			}
		})
		w.blank()
	}
	for _, t := range w.records {
		w.summary(w.about(t))
		w.csharpBlock("public sealed partial class "+w.names[t], func() {
			if header := w.csharpHeader(t); w.kindOf[t] != nil {
				w.linef("public string %s;", header[0])
				w.linef("public ulong %s;", header[1])
			}
			for i, id := range w.csharpFields(t) {
				w.summary(t.Fields[i].Description)
				w.linef("public %s %s;", w.csharpType(t.Fields[i].Type), id)
			}
		})
		w.blank()
	}
}

func (m *model) csharpType(t *schema.Type) string {
	switch t.Base {
	case schema.Any:
		return "object"
	case schema.Int, schema.Uint, schema.Float:
		return csharpNumbers[t.Base][t.Bits]
	case schema.Ref:
		return "ulong"
	case schema.List:
		return "List<" + m.csharpType(t.Elem) + ">"
	case schema.Map:
		return "Dictionary<" + m.csharpType(t.Key) + ", " + m.csharpType(t.Elem) + ">"
	case schema.Enum, schema.Record:
		return m.names[t]
	}
	return string(t.Base)
}
