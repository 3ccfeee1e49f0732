package codegen

import (
	"cmp"
	"fmt"
	"html"
	"slices"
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

// csharpValues returns the identifiers of an enum's values. They count from 1, unless they have fixed numbers.
func csharpValues(t *schema.Type) []string { return newScope("Unset").claim(t.Values, member) }

// csharpFields returns the identifiers of a record's fields.
func (m *model) csharpFields(t *schema.Type) []string {
	var inherited []string
	reserved := append([]string{m.names[t]}, objectMembers...)
	if base := m.baseOf[t]; base != nil {
		inherited = m.csharpFields(base)
	} else if union := m.unionOf[t]; union != nil {
		reserved = append(reserved, m.csharpTag(union))
	}
	return m.memberNames(t, inherited, member, m.csharpHeader(t), reserved...)
}

// csharpTag names the property by which a union and its cases give their tag.
func (m *model) csharpTag(union *schema.Type) string {
	classes := each(append([]*schema.Type{union}, union.Cases...), func(t *schema.Type) string { return m.names[t] })
	return newScope(append(classes, objectMembers...)...).one(member(union.Tag))
}

// csharpHeader names the members for an item's name and hash. No member may have its class's name.
func (m *model) csharpHeader(t *schema.Type) [2]string {
	if base := m.baseOf[t]; base != nil {
		return m.csharpHeader(base)
	} else if name := m.names[t]; name == "Name" || name == "Hash" {
		return [2]string{"ItemName", "ItemHash"}
	}
	return [2]string{"Name", "Hash"}
}

func (w *writer) csharpTypes() {
	if w.uses[schema.Text] {
		w.include("Text.cs", nil)
		w.blank()
	}
	for _, t := range w.enums {
		w.csharpBlock("public enum "+w.names[t], func() { w.enumerators(t, "Unset", csharpValues(t)) })
		w.blank()
	}
	for _, t := range w.flags {
		w.linef("[global::System.Flags]")
		w.csharpBlock("public enum "+w.names[t]+" : "+w.csharpType(flagsInteger(t)), func() { w.flagEnumerators(t, "None", member) })
		w.blank()
	}
	for _, t := range w.records {
		w.summary(w.about(t))
		w.csharpBlock(w.csharpClass(t), func() { w.csharpMembers(t) })
		w.blank()
	}
}

// csharpClass returns the head of a record's class.
func (m *model) csharpClass(t *schema.Type) string {
	sort, name := "sealed ", m.names[t]
	if t.Tag != "" {
		sort = "abstract "
	} else if slices.ContainsFunc(m.kinds, func(k *schema.Kind) bool { return m.baseOf[k.Type()] == t }) {
		sort = ""
	}
	if base := cmp.Or(m.baseOf[t], m.unionOf[t]); base != nil {
		name += " : " + m.names[base]
	}
	return "public " + sort + "partial class " + name
}

func (w *writer) csharpMembers(t *schema.Type) {
	// Enums are cast from numbers, since in an expression a member could hide the name of their type.
	switch union, header := w.unionOf[t], w.csharpHeader(t); {
	case t.Tag != "":
		w.linef("public abstract %s %s { get; }", w.names[tagOf(t)], w.csharpTag(t))
	case union != nil:
		number := numberOf(tagOf(union), slices.Index(union.Cases, t))
		w.linef("public override %s %s { get { return (%[1]s)(%[3]d); } }", w.names[tagOf(union)], w.csharpTag(union), number)
	case w.kindOf[t] != nil && w.baseOf[t] == nil:
		w.linef("public string %s;", header[0])
		w.linef("public ulong %s;", header[1])
	}
	ids, fields := w.csharpFields(t), w.fields(t)
	for i := w.inherited(t); i < len(fields); i++ {
		f, typ, start := fields[i], w.csharpType(fields[i].Type), ""
		if n := unsetNumber(f.Type); n != 0 {
			start = fmt.Sprintf(" = (%s)(%d)", typ, n)
		} else if csharpNullable(f) {
			typ += "?"
		}
		w.summary(f.Description)
		w.linef("public %s %s%s;", typ, ids[i], start)
	}
}

func csharpNullable(f *schema.Field) bool { return isMoment(f.Type) && optional(f) }

func (m *model) csharpType(t *schema.Type) string {
	switch t.Format {
	case schema.DateTime, schema.Date:
		return "global::System.DateTime"
	case schema.Duration:
		return "global::System.TimeSpan"
	case schema.Text:
		return m.textType()
	case schema.Flags:
		return m.flagsName(t)
	}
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
