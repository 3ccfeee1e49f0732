package itemreg

import (
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
)

// A Definition is what an item itself says. Only Name is required.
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
}

// MarshalJSON writes the native record. A float stays a float: 1.0.
func (d Definition) MarshalJSON() ([]byte, error) {
	if _, err := value.Encode(d.Fields); err != nil {
		return nil, err
	}
	return append(d.appendJSON(nil, ""), '}'), nil
}

// appendJSON leaves the object open. hash is left out if it is empty.
func (d Definition) appendJSON(b []byte, hash string) []byte {
	b = value.AppendJSON(append(b, `{"name":`...), d.Name)
	member := func(key string, present bool, v any) {
		if present {
			b = value.AppendJSON(append(b, `,"`+key+`":`...), v)
		}
	}
	member("hash", hash != "", hash)
	member("kind", d.Kind != "", d.Kind)
	member("parent", d.Parent != "", d.Parent)
	member("template", d.Template, true)
	member("tags", len(d.Tags) > 0, d.Tags)
	member("labels", len(d.Labels) > 0, d.Labels)
	member("fields", len(d.Fields) > 0, d.Fields)
	return b
}

// UnmarshalJSON reads a native record, with 64-bit integers exact. An unknown
// or repeated key is an error; "hash" is ignored.
func (d *Definition) UnmarshalJSON(text []byte) error {
	v, err := value.ParseJSON(text)
	object, ok := v.(map[string]any)
	if err != nil || v == nil {
		return err
	} else if !ok {
		return fmt.Errorf("an item must be a JSON object, not %s", value.Describe(v))
	}
	var out Definition
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if err := out.set(key, object[key]); err != nil {
			return err
		}
	}
	*d = out
	return nil
}

func (d *Definition) set(key string, v any) error {
	ok := true
	switch key {
	case "hash":
	case "name":
		d.Name, ok = v.(string)
	case "kind":
		d.Kind, ok = v.(string)
	case "parent":
		d.Parent, ok = v.(string)
	case "template":
		d.Template, ok = v.(bool)
	case "fields":
		d.Fields, ok = v.(map[string]any)
	case "tags":
		list, isList := v.([]any)
		ok = isList
		for _, e := range list {
			tag, isText := e.(string)
			d.Tags, ok = append(d.Tags, tag), ok && isText
		}
	case "labels":
		labels, isMap := v.(map[string]any)
		d.Labels, ok = make(map[string]string, len(labels)), isMap
		for lang, e := range labels {
			label, isText := e.(string)
			d.Labels[lang], ok = label, ok && isText
		}
	default:
		known := []string{"name", "kind", "parent", "template", "tags", "labels", "fields"}
		return fmt.Errorf(`an item has no key %q: its own values go under "fields"%s`, key, suggest.Hint(suggest.Nearest(key, known)))
	}
	if !ok && v != nil {
		return fmt.Errorf("an item's %q has the wrong type", key)
	}
	return nil
}
