package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
)

// A Definition is what an item itself says. Only Name is required. The item is its
// parents' result, then these fields, then these relative changes, and then each layer.
type Definition struct {
	Name, Kind, Parent string
	Tags               []string
	// Labels holds display names by language tag, such as "en" or "pt-BR".
	Labels map[string]string
	// Fields holds nil, bools, numbers, strings, slices, and maps with string
	// keys. They come back as nil, bool, int64 (uint64 above that), float64,
	// string, []any and map[string]any.
	Fields map[string]any
	// Template makes this a parent for others that is not an item itself:
	// lookups do not find it, and it need not have the required fields.
	Template bool

	// MoreParents come after Parent. Where several have a value, the earlier one wins.
	MoreParents []string
	// Relative holds changes to the values that the item has by now, under "multiply", "add",
	// "remove" and "append", which apply in that order. Each is a map like Fields:
	//
	//	{"multiply": {"price": 0.7}, "append": {"tags": []string{"sale"}}}
	Relative map[string]map[string]any
	// SkipUnfit passes over a relative change that does not fit its value, which is otherwise a [Problem].
	SkipUnfit bool
	// Layers say more about the item, such as for a mod or an event. A build fills them in.
	Layers []Layer
}

// A Layer changes an item in the way that a child changes what it inherits from its
// parent. Its labels, kind and parents replace the earlier ones. Name is the
// layer's name, and the other fields are as in [Definition].
type Layer = struct {
	Name, Kind, Parent string
	Tags               []string
	Labels             map[string]string
	Fields             map[string]any
	MoreParents        []string
	Relative           map[string]map[string]any
	SkipUnfit          bool
}

// MarshalJSON writes the native record. A float stays a float: 1.0.
func (d Definition) MarshalJSON() (_ []byte, err error) {
	commit.Definition(d).Map(func(_ string, said commit.Definition) commit.Definition {
		_, fieldsErr := value.Encode(said.Fields)
		_, relativeErr := commit.EncodeRelative(said.Relative)
		err = cmp.Or(err, fieldsErr, relativeErr)
		return said
	})
	if err != nil {
		return nil, err
	}
	return appendJSON(nil, commit.Definition(d), ""), nil
}

// appendJSON leaves hash out if it is empty.
func appendJSON(b []byte, d commit.Definition, hash string) []byte {
	b = value.AppendJSON(append(b, `{"name":`...), d.Name)
	member := func(key string, present bool, v any) {
		if present {
			b = value.AppendJSON(append(b, `,"`+key+`":`...), v)
		}
	}
	member("hash", hash != "", hash)
	member("kind", d.Kind != "", d.Kind)
	member("parent", d.Parent != "" && len(d.MoreParents) == 0, d.Parent)
	member("parent", len(d.MoreParents) > 0, d.Parents())
	member("template", d.Template, true)
	member("tags", len(d.Tags) > 0, d.Tags)
	member("labels", len(d.Labels) > 0, d.Labels)
	member("fields", len(d.Fields) > 0, d.Fields)
	for _, op := range relative.Ops() {
		member("$"+op, len(d.Relative[op]) > 0, d.Relative[op])
	}
	member("$on_unfit", d.SkipUnfit, "skip")
	opening := `,"$layers":[`
	for _, l := range d.Layers {
		said, _ := d.In(l.Name)
		said.Name, said.Template = l.Name, false
		b, opening = appendJSON(append(b, opening...), said, ""), ","
	}
	if len(d.Layers) > 0 {
		b = append(b, ']')
	}
	return append(b, '}')
}

// UnmarshalJSON reads a native record, with 64-bit integers exact. An unknown
// or repeated key is an error; "hash" is ignored.
func (d *Definition) UnmarshalJSON(text []byte) error {
	v, err := value.ParseJSON(text)
	if err != nil || v == nil {
		return err
	}
	out, err := definitionOf(v)
	if err == nil {
		*d = Definition(out)
	}
	return err
}

func definitionOf(v any) (d commit.Definition, err error) {
	object, ok := v.(map[string]any)
	if !ok {
		return d, fmt.Errorf("an item must be a JSON object, not %s", value.Describe(v))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if err := setMember(&d, key, object[key]); err != nil {
			return d, err
		}
	}
	return d, nil
}

func setMember(d *commit.Definition, key string, v any) error {
	ok := true
	switch key {
	case "hash":
	case "name":
		d.Name, ok = v.(string)
	case "kind":
		d.Kind, ok = v.(string)
	case "parent":
		if d.Parent, ok = v.(string); !ok {
			var names []string
			names, ok = textsOf(v)
			d.SetParents(names)
		}
	case "template":
		d.Template, ok = v.(bool)
	case "fields":
		d.Fields, ok = v.(map[string]any)
	case "tags":
		d.Tags, ok = textsOf(v)
	case "labels":
		labels, isMap := v.(map[string]any)
		d.Labels, ok = make(map[string]string, len(labels)), isMap
		for lang, e := range labels {
			label, isText := e.(string)
			d.Labels[lang], ok = label, ok && isText
		}
	case "$multiply", "$add", "$remove", "$append":
		if d.Relative == nil {
			d.Relative = map[string]map[string]any{}
		}
		d.Relative[strings.TrimPrefix(key, "$")], ok = v.(map[string]any)
	case "$on_unfit":
		d.SkipUnfit, ok = v == "skip", v == "skip" || v == "error"
	case "$layers":
		list, isList := v.([]any)
		for _, entry := range list {
			said, err := definitionOf(entry)
			if _, known := d.In(said.Name); err != nil {
				return err
			} else if known || said.Template || said.Layers != nil {
				return errors.New(`each of an item's "$layers" has a name of its own, and no "template" or "$layers"`)
			}
			d.Layers = d.With(said.Name, said, nil).Layers
		}
		ok = isList
	default:
		known := []string{"name", "kind", "parent", "template", "tags", "labels", "fields", "$multiply", "$add", "$remove", "$append", "$on_unfit", "$layers"}
		return fmt.Errorf(`an item has no key %q: its own values go under "fields"%s`, key, suggest.Hint(suggest.Nearest(key, known)))
	}
	if !ok && v != nil {
		return fmt.Errorf("an item's %q has the wrong type", key)
	}
	return nil
}

func textsOf(v any) (texts []string, ok bool) {
	list, ok := v.([]any)
	for _, e := range list {
		text, isText := e.(string)
		texts, ok = append(texts, text), ok && isText
	}
	return texts, ok
}
