package codegen

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/schema"
)

// The TypeScript reader is a file of its own, with --reader. It needs ES2020, and its
// types have bigint, Date and hashes where those for JSON have numbers and text.

// tsReaderFile writes all that follows the type of a hash.
func (w *writer) tsReaderFile() {
	for _, t := range w.types() {
		if tsWords().exported[w.names[t]] {
			w.names[t] = w.top.one(w.names[t] + "_")
		}
	}
	for enum, flags := range w.flagsOf {
		if enum.Name == "" {
			w.names[enum] = w.names[flags]
		}
	}
	w.tsTypes()
	w.tsConstants()
	for _, name := range []string{"value.ts", "hash.ts", "language.ts", "pack.ts", "patch.ts"} {
		w.include(name, nil)
	}
	(&tsDecoders{writer: w, needed: map[string]bool{}}).write()
}

// tsWords returns the capitalized words in the reader's code, and those of them that it exports.
var tsWords = sync.OnceValue(func() (words struct{ used, exported map[string]bool }) {
	words.used, words.exported = map[string]bool{}, map[string]bool{}
	comment, word := regexp.MustCompile(`(?s:/\*.*?\*/)|// .*`), regexp.MustCompile(`(export \w+ )?\b([A-Z]\w*)`)
	files, _ := fs.Glob(readers, "readers/*.ts") // the pattern is sound
	for _, file := range files {
		text, _ := readers.ReadFile(file)
		for _, m := range word.FindAllStringSubmatch(comment.ReplaceAllString(string(text), ""), -1) {
			words.used[m[2]] = true
			words.exported[m[2]] = words.exported[m[2]] || m[1] != ""
		}
	}
	return words
})

// tsLocal returns the name that a type has inside the file. A kind called map or
// error would hide what the reader uses, so it gets its name only in the export.
func (m *model) tsLocal(t *schema.Type) string {
	if m.Reader && tsWords().used[m.names[t]] {
		return m.names[t] + "$"
	}
	return m.names[t]
}

// tsDeclare returns the start of the declaration of a type, which exports it.
func (m *model) tsDeclare(keyword string, t *schema.Type) string {
	if local := m.tsLocal(t); local != m.names[t] {
		return fmt.Sprintf("export type { %s as %s };\n%s %[1]s", local, m.names[t], keyword)
	}
	return "export " + keyword + " " + m.names[t]
}

// tsReadType returns the type that the reader gives, where that is not the one of JSON.
func tsReadType(t *schema.Type) string {
	switch {
	case isMoment(t):
		return "Date"
	case t.Format == schema.Duration:
		return "number"
	case fieldtype.IsInteger(t) && t.Bits == 64:
		return "bigint"
	case t.Base == schema.Ref:
		return "StringHash"
	case t.Base == schema.Any:
		return "PackValue"
	}
	return ""
}

// alwaysThere reports whether all that is read as a t has the field. A kind that extends t may do without it.
func (m *model) alwaysThere(t *schema.Type, f *schema.Field) bool {
	k := m.kindOf[t]
	return f.Required && (k == nil || !slices.ContainsFunc(m.kinds, func(other *schema.Kind) bool {
		return (k.Name == "" || slices.Contains(m.Schema.Heirs(k.Name), other.Name)) && !other.Field(f.Name).Required
	}))
}

// tsDecoders writes a function to read each kind, and only what those call, since
// noUnusedLocals refuses the rest. The names from the schema follow read, single,
// decode or valuesOf, with which none of the reader's own begins.
type tsDecoders struct {
	*writer
	needed map[string]bool
	queue  []*schema.Type // the records and enums that are needed
}

func (d *tsDecoders) write() {
	for _, k := range d.kinds {
		d.read(k)
	}
	for i := 0; i < len(d.queue); i++ {
		d.blank()
		switch t := d.queue[i]; {
		case t.Base == schema.Enum:
			d.linef("const valuesOf%s = %s;", d.names[t], tsStrings(t.Values))
		case t.Tag != "":
			d.union(t)
		default:
			d.record(t)
		}
	}
	d.helpers()
}

func tsStrings(list []string) string { return "[" + strings.Join(each(list, tsString), ", ") + "]" }

// call returns a call of a function in decoder.ts.
func (d *tsDecoders) call(name string, args ...string) string {
	d.needed[name] = true
	return name + "(" + strings.Join(args, ", ") + ")"
}

// declared returns the name of the function that decodes a record, or of the values of an enum.
func (d *tsDecoders) declared(t *schema.Type) string {
	name := "decode" + d.names[t]
	if t.Base == schema.Enum {
		name = "valuesOf" + d.names[t]
	}
	if !d.needed[name] {
		d.needed[name], d.queue = true, append(d.queue, t)
	}
	return name
}

func (d *tsDecoders) read(k *schema.Kind) {
	t, kinds := k.Type(), "undefined"
	if k.Name != "" {
		kinds = tsStrings(append([]string{k.Name}, d.Schema.Heirs(k.Name)...))
	}
	d.blank()
	d.jsDoc("Returns undefined for no item or one of another kind, and throws PackException if a value does not fit.")
	d.linef("export function read%s(item: PackItem | undefined): %s | undefined {", d.names[t], d.tsLocal(t))
	d.linef("  return %s;\n}", d.call("takeItem", "item", kinds, d.declared(t)))
	if k.Single {
		d.blank()
		d.jsDoc("Reads the one item of its kind.")
		d.linef("export function single%s(pack: PackFile): %s | undefined {", d.names[t], d.tsLocal(t))
		d.linef("  return read%s(%s);\n}", d.names[t], d.call("findSingle", "pack", tsString(d.likelyHash(k)), tsString(k.Name)))
	}
}

func (d *tsDecoders) union(t *schema.Type) {
	d.linef("function decode%s(c: Cursor): %s {", d.names[t], d.tsLocal(t))
	d.linef("  switch (%s) {", d.call("peekCase", "c", tsString(t.Tag), tsStrings(tagOf(t).Values)))
	for _, c := range t.Cases {
		d.linef("    case %s: return %s(c);", tsString(c.Name), d.declared(c))
	}
	d.linef("  }\n}")
}

// objectPrototype is what every plain object inherits. A field of such a name would never be absent.
var objectPrototype = strings.Fields(`constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf
	__proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__`)

func (d *tsDecoders) record(t *schema.Type) {
	into, other := "{}", "undefined"
	if t.Open {
		other = "c.value()"
	}
	if t.Open || slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return slices.Contains(objectPrototype, f.Name) }) {
		into = "Object.create(null)"
	}
	var required []string
	for _, f := range t.Fields {
		if d.alwaysThere(t, f) {
			required = append(required, f.Name)
		}
	}
	d.needed["takeRecord"] = true
	d.linef("function decode%s(c: Cursor): %s {", d.names[t], d.tsLocal(t))
	d.linef("  return takeRecord(c, %s, %s, (key) => {\n    switch (key) {", into, tsStrings(required))
	for i, f := range t.Fields {
		if i == 0 && d.unionOf[t] != nil {
			d.linef("      case %s: return c.text();", tsString(f.Name))
		} else {
			d.linef("      case %s: return %s;", tsString(f.Name), d.value(f.Type))
		}
	}
	d.linef("      default: return %s;\n    }\n  });\n}", other)
}

// value returns the expression that reads a t at the cursor c.
func (d *tsDecoders) value(t *schema.Type) string {
	signed := fmt.Sprint(t.Base == schema.Int)
	switch {
	case isMoment(t):
		return d.call("takeTime", "c")
	case t.Format == schema.Duration:
		return d.call("takeLength", "c")
	case fieldtype.IsInteger(t) && t.Bits == 64:
		return d.call("takeBigInteger", "c", signed)
	case t.Base == schema.Float && t.Bits == 32:
		return d.call("takeFloat32", "c")
	}
	switch t.Base {
	case schema.Bool:
		return d.call("takeBool", "c")
	case schema.Int:
		return d.call("takeInteger", "c", fmt.Sprint(int64(-1)<<(t.Bits-1)), fmt.Sprint(int64(1)<<(t.Bits-1)-1))
	case schema.Uint:
		return d.call("takeInteger", "c", "0", fmt.Sprint(int64(1)<<t.Bits-1))
	case schema.Float:
		return d.call("takeFloat", "c")
	case schema.String:
		return d.call("takeString", "c")
	case schema.Ref:
		return d.call("takeReference", "c")
	case schema.Enum:
		return d.call("takeChoice", "c", d.declared(t))
	case schema.List:
		return d.call("takeList", "c", "() => "+d.value(t.Elem))
	case schema.Map:
		return d.call("takeMap", "c", "() => "+d.key(t.Key), "() => "+d.value(t.Elem))
	case schema.Record:
		return d.declared(t) + "(c)"
	default:
		return "c.value()"
	}
}

func (d *tsDecoders) key(t *schema.Type) string {
	if fieldtype.IsInteger(t) {
		return d.call("takeIntegerKey", "c", fmt.Sprint(t.Bits), fmt.Sprint(t.Base == schema.Int))
	}
	return d.value(t)
}

var tsDeclaration, tsCall = regexp.MustCompile(`(?m)^(?:function|class) (\w+)`), regexp.MustCompile(`\w+\(`)

// helpers writes the declarations of decoder.ts that are called. Blank lines set them apart.
func (d *tsDecoders) helpers() {
	text, _ := readers.ReadFile("readers/decoder.ts") // it is embedded
	parts := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n")), "\n\n")
	isNeeded := func(part string) bool { return d.needed[tsDeclaration.FindStringSubmatch(part)[1]] }
	for known := 0; known != len(d.needed); {
		known = len(d.needed)
		for _, part := range parts {
			if isNeeded(part) {
				for _, call := range tsCall.FindAllString(part, -1) {
					d.needed[strings.TrimSuffix(call, "(")] = true
				}
			}
		}
	}
	for _, part := range parts {
		if isNeeded(part) {
			d.linef("\n%s", part)
		}
	}
}
