package codegen

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/schema"
)

type object = map[string]any

// jsonSchemaFile describes source files for a text editor, in draft 7, which
// editors know best. It must never refuse what a build accepts. So it requires
// no field, since any may be inherited, and it allows unknown keys beside a
// record's name, since a project may map them.
func (w *writer) jsonSchemaFile() error {
	if err := w.Schema.CheckKind(w.Kind); err != nil {
		return err
	}
	j := jsonSchema{w.model, object{}}
	for _, t := range w.jsonEnums() {
		j.defs[w.names[t]] = enumSchema(t, t.Values...)
	}
	for _, t := range w.records {
		j.defs[w.names[t]] = described(j.object(t), w.about(t))
	}
	j.defs["record"] = j.record()

	record := definition("record")
	root := object{"items": record, "if": object{"type": "object", "required": []string{"name"}}, "then": record}
	for i, step := range slices.Backward(w.At) {
		if step.Index < 0 { // like a reader's, the path passes through lists
			name := fmt.Sprint("at.", i)
			j.defs[name] = root
			inside := object{step.Key: definition(name)}
			root = object{"properties": inside, "items": object{"properties": inside}}
		}
	}
	maps.Copy(root, object{"$comment": marker, "$schema": "http://json-schema.org/draft-07/schema#", "definitions": j.defs})
	enc := json.NewEncoder(&w.out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(root)
}

type jsonSchema struct {
	*model
	defs object
}

func definition(name string) object {
	var pointer strings.Builder
	for _, b := range []byte(name) {
		if b < 0x80 {
			pointer.WriteByte(b)
		} else {
			fmt.Fprintf(&pointer, "%%%02X", b)
		}
	}
	return object{"$ref": "#/definitions/" + pointer.String()}
}

func described(o object, description string) object {
	if description != "" {
		o["description"] = description
	}
	return o
}

func (j jsonSchema) record() object {
	kind := object{"description": "The item's kind."}
	var cases []object
	for _, k := range j.Schema.Kinds() {
		names, _ := kind["examples"].([]string)
		kind["examples"] = append(names, k.Name)
		cases = append(cases, object{
			"if":   object{"required": []string{"kind"}, "properties": object{"kind": object{"const": k.Name}}},
			"then": j.fieldsOf(k),
		})
	}
	if k := j.Schema.Kind(j.Kind); k != nil && j.names[k.Type()] != "" {
		cases = append(cases, object{"if": object{"required": []string{"kind"}}, "else": j.fieldsOf(k)})
	}
	record := object{"type": "object", "properties": object{
		"name":   object{"description": "The item's key, from which its hash is computed."},
		"kind":   kind,
		"parent": object{"description": "The item or template whose fields this one inherits.", "anyOf": []any{j.reference(nil), true}},
		"tags":   object{"description": "Words by which items are found and filtered."},
		"labels": object{"description": "The name that players see, by language.", "type": []string{"object", "null"}},
		"fields": object{"type": []string{"object", "null"}},
	}}
	if cases != nil {
		record["allOf"] = cases
	}
	return record
}

// fieldsOf offers a kind's fields under "fields", and beside the name for flat records.
func (j jsonSchema) fieldsOf(k *schema.Kind) object {
	properties := j.properties(k.Type())
	for _, key := range []string{"name", "kind", "parent", "tags", "labels"} {
		delete(properties, key)
	}
	properties["fields"] = orNull(definition(j.names[k.Type()]))
	if k.Name == "" && len(j.kinds) > 1 {
		// It may be a template, or get its kind from the project file.
		properties["fields"] = object{"properties": j.properties(k.Type())}
	}
	return object{"properties": properties}
}

// orNull uses if and else, not anyOf, so that an editor reports the fault inside o.
func orNull(o object) object { return object{"if": object{"type": "null"}, "else": o} }

// object describes a record, a union or one of its cases.
func (j jsonSchema) object(t *schema.Type) object {
	properties := j.properties(t)
	o := object{"type": "object", "properties": properties, "additionalProperties": t.Open}
	if union := j.unionOf[t]; union != nil && !t.Open {
		for _, f := range union.Fields {
			if t.Field(f.Name) == nil {
				properties[f.Name] = object{"type": "null", "doNotSuggest": true}
			}
		}
	}
	if t.Tag == "" {
		return o
	}
	// A union whose tag is inherited may have the fields of any case.
	o["additionalProperties"] = slices.ContainsFunc(t.Cases, func(c *schema.Type) bool { return c.Open })
	cases := []object{{"if": object{"required": []string{t.Tag}}, "else": o}}
	for _, c := range t.Cases {
		chosen := object{"required": []string{t.Tag}, "properties": object{t.Tag: enumSchema(tagOf(t), c.Name)}}
		cases = append(cases, object{"if": chosen, "then": definition(j.names[c])})
	}
	return object{"type": "object", "properties": object{t.Tag: properties[t.Tag]}, "allOf": cases}
}

// formatSchemas describe the types that a source may spell in many ways, of which only a build is the judge.
var formatSchemas = map[schema.Format]object{
	schema.DateTime: {"type": []string{"string", "integer"}, "examples": []string{"2026-12-26T18:30:00Z"}},
	schema.Date:     {"type": []string{"string", "integer"}, "examples": []string{"2026-12-26"}},
	schema.Duration: {"anyOf": []object{{"type": "string"}, {"const": 0}}, "examples": []string{"1h30m"}},
	schema.Asset:    {"type": []string{"string", "integer"}},
	schema.Text:     {"type": []string{"string", "object"}, "additionalProperties": object{"type": []string{"string", "null"}}},
}

func (j jsonSchema) properties(t *schema.Type) object {
	properties := object{}
	for _, f := range t.Fields {
		o := described(orNull(j.typ(f.Type)), f.Description)
		if f.Default != nil {
			o["default"] = f.Default
		}
		properties[f.Name] = o
	}
	return properties
}

func (j jsonSchema) typ(t *schema.Type) object {
	lo, hi := t.Bounds()
	bounded := func(o object, least, most string) object {
		if lo != nil && least != "" {
			o[least] = lo
		}
		if hi != nil {
			o[most] = hi
		}
		return o
	}
	if o := formatSchemas[t.Format]; o != nil {
		return o
	}
	switch t.Base {
	case schema.Any:
		return object{}
	case schema.Bool:
		return object{"type": "boolean"}
	case schema.Int, schema.Uint:
		return bounded(object{"type": "integer"}, "minimum", "maximum")
	case schema.Float:
		return bounded(object{"type": "number"}, "minimum", "maximum")
	case schema.String:
		return bounded(object{"type": "string"}, "minLength", "maxLength")
	case schema.Ref:
		return j.reference(t.Kinds)
	case schema.List:
		o := object{"type": "array", "items": j.typ(t.Elem)}
		if t.Format == schema.Flags { // or a single flag, or the sum of their numbers
			o["type"], o["uniqueItems"] = []string{"array", "string", "integer"}, true
		}
		return bounded(o, "minItems", "maxItems")
	case schema.Map:
		// It has no least size, since entries may be inherited.
		o := object{"type": "object", "propertyNames": j.typ(t.Key), "additionalProperties": orNull(j.typ(t.Elem))}
		if fieldtype.IsInteger(t.Key) {
			o["propertyNames"] = object{"pattern": "^[-+]?[0-9]+$"}
		}
		return bounded(o, "", "maxProperties")
	}
	return definition(j.names[t])
}

// reference offers today's names as examples only: a new item is valid before the next gen.
func (j jsonSchema) reference(kinds []string) object {
	key := "ref"
	for _, kind := range kinds {
		key += "." + kindKey(kind)
	}
	if j.defs[key] == nil {
		names := []string{}
		for _, it := range j.Items {
			if len(kinds) == 0 || slices.Contains(kinds, it.Kind) {
				names = append(names, it.Name)
			}
		}
		j.defs[key] = object{"type": []string{"string", "integer"}, "examples": names}
	}
	return definition(key)
}

// kindKey returns text for a kind that is safe in a JSON pointer.
func kindKey(kind string) string {
	if plainWord.MatchString(kind) {
		return kind
	}
	return fmt.Sprintf("0%x", kind)
}

// enumSchema offers the declared spellings and numbers of some values, and accepts any letter case.
func enumSchema(t *schema.Type, values ...string) object {
	var spellings []string
	for _, v := range values {
		spellings = append(append(spellings, v), t.Also[v]...)
		if t.Numbers != nil {
			if number := fmt.Sprint(t.Numbers[slices.Index(t.Values, v)]); !slices.Contains(spellings, number) {
				spellings = append(spellings, number)
			}
		}
	}
	var offered []any
	for _, v := range spellings {
		offered = append(offered, v)
		var plain any
		if err := json.Unmarshal([]byte(v), &plain); err == nil && (plain == true || plain == false || strings.Trim(v, "-0123456789") == "") {
			offered = append(offered, json.RawMessage(strings.TrimSpace(v)))
		}
	}
	pattern := "^(" + strings.Join(each(spellings, anyCase), "|") + ")$"
	return object{"anyOf": []object{{"enum": offered}, {"type": "string", "pattern": pattern}}}
}

// anyCase returns a pattern for s in any letter case, as JSON Schema has no flag for it.
func anyCase(s string) string {
	var b strings.Builder
	for _, r := range s {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper && (r == lower || r == upper) {
			b.WriteString("[" + string(lower) + string(upper) + "]")
		} else {
			b.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return b.String()
}
