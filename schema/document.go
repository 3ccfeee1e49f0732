package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/itemreg/itemreg/internal/value"
)

// maxDepth bounds the nesting of a schema's document and of the values checked against it.
const maxDepth = value.MaxDepth

var errTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

// An object is a JSON object with its members in their written order. The
// other parts of a document are []any, string, json.Number, bool and nil.
type object []member

type member struct {
	key   string
	value any
}

func readDocument(data []byte) (any, error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	doc, err := readNode(dec, 0)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the end of the document")
	}
	return doc, nil
}

func readNode(dec *json.Decoder, depth int) (any, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	open, err := dec.Token()
	if _, ok := open.(json.Delim); !ok {
		return open, err
	}
	obj, list := object{}, []any{}
	for dec.More() {
		var key json.Token
		if open == json.Delim('{') {
			if key, err = dec.Token(); err != nil {
				return nil, err
			}
		}
		v, err := readNode(dec, depth+1)
		if err != nil {
			return nil, err
		}
		if name, ok := key.(string); ok {
			obj = append(obj, member{name, v})
		} else {
			list = append(list, v)
		}
	}
	if _, err = dec.Token(); open == json.Delim('{') {
		return obj, err
	}
	return list, err
}

// add appends a member unless it is empty or false.
func (o *object) add(key string, v any) {
	empty := false
	switch v := v.(type) {
	case object:
		empty = len(v) == 0
	case []string:
		empty = len(v) == 0
	case string:
		empty = v == ""
	case bool:
		empty = !v
	}
	if !empty {
		*o = append(*o, member{key, v})
	}
}

func writeNode(b *bytes.Buffer, node any) {
	switch node := node.(type) {
	case object:
		writeAll(b, "{}", node, func(m member) {
			b.WriteString(value.JSON(m.key) + ":")
			writeNode(b, m.value)
		})
	case []any:
		writeAll(b, "[]", node, func(v any) { writeNode(b, v) })
	case []string:
		writeAll(b, "[]", node, func(s string) { writeNode(b, s) })
	default:
		b.WriteString(value.JSON(node))
	}
}

func writeAll[T any](b *bytes.Buffer, brackets string, parts []T, write func(T)) {
	b.WriteByte(brackets[0])
	for i, part := range parts {
		if i > 0 {
			b.WriteByte(',')
		}
		write(part)
	}
	b.WriteByte(brackets[1])
}

// MarshalJSON returns the schema's document in its canonical form, which
// [Parse] reads back as the same schema. Declarations keep their order.
func (s *Schema) MarshalJSON() ([]byte, error) {
	if s == nil {
		return []byte("null"), nil
	}
	return s.marshal(func(name string) string { return name }), nil
}

// MapNames returns the schema with f applied to every item name in it: those
// known to be missing, and those in the defaults of references. Text inside
// rules is left alone.
func (s *Schema) MapNames(f func(string) string) *Schema {
	if s == nil {
		return nil
	}
	mapped, err := Parse(s.marshal(f))
	if err != nil {
		// Any name is as valid as any other, so only a fault of this package leads here.
		panic("schema: a canonical document was refused: " + err.Error())
	}
	return mapped
}

func (s *Schema) marshal(rename renamer) []byte {
	var doc, enums, records, unions, kinds object
	for _, t := range s.types {
		switch {
		case t.Base == Enum:
			enums = append(enums, member{t.Name, enumDocument(t)})
		case t.Tag != "":
			unions = append(unions, member{t.Name, rename.union(t)})
		default:
			records = append(records, member{t.Name, rename.record(t, &Field{Description: t.Description})})
		}
	}
	for _, k := range s.kinds {
		kinds = append(kinds, member{k.Name, rename.kind(k)})
	}
	missing := make([]string, len(s.missing))
	for i, name := range s.missing {
		missing[i] = rename(name)
	}
	doc.add("time_zone", s.zone)
	doc.add("lang", s.lang)
	doc.add("enums", enums)
	doc.add("records", records)
	doc.add("unions", unions)
	doc = append(doc, rename.kind(s.base)...)
	doc.add("kinds", kinds)
	doc.add("missing", missing)
	var b bytes.Buffer
	writeNode(&b, doc)
	return b.Bytes()
}

// A renamer writes declarations, and is applied to the item names in them.
type renamer func(string) string

func (r renamer) record(t *Type, f *Field) (o object) {
	o.add("$description", f.Description)
	o.add("$required", f.Required)
	o.add("$open", t.Open)
	return append(o, r.fields(t.Fields)...)
}

func (r renamer) fields(fields []*Field) (o object) {
	for _, f := range fields {
		key := f.Name
		if strings.HasPrefix(key, "$") {
			key = "$" + key
		}
		o = append(o, member{key, r.field(f, f.Type)})
	}
	return o
}

func (r renamer) field(f *Field, t *Type) any {
	if t.inline() {
		if t.Base == List {
			return []any{r.field(f, t.Elem)}
		}
		return r.record(t, f)
	}
	text := t.head()
	if f.ID {
		text += " id"
	}
	if f.Required {
		text += " required"
	}
	if f.Unique {
		text += " unique"
	}
	if t.Min != nil || t.Max != nil {
		text += " " + t.rangeText()
	}
	if f.Default != nil {
		renamed, _ := t.WalkRefs(f.Default, r.ref)
		text += " = " + defaultText(t, renamed)
	}
	if f.Formula != "" {
		text += " = (" + f.Formula + ")"
	}
	if f.Description != "" {
		text += " -- " + f.Description
	}
	return text
}

func (r renamer) ref(ref Occurrence) any {
	if name, ok := ref.Value.(string); ok {
		return r(name)
	}
	return ref.Value
}

func defaultText(t *Type, v any) string {
	if s, ok := v.(string); ok && (t.Base == String || t.Base == Enum || !json.Valid([]byte(s))) {
		return wordText(s)
	}
	return value.JSON(v)
}
