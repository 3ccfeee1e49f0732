package editor

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A form is what all of an item's records say, as one: where a relative change makes a
// value, it has the result. It is therefore never stored. A client sends back the form that
// it was given and the one that it has made of it, and only their differences are saved.
type form struct {
	Name        string            `json:"name"`
	Kind        string            `json:"kind,omitempty"`
	Parent      string            `json:"parent,omitempty"`
	MoreParents []string          `json:"more_parents,omitempty"`
	Template    bool              `json:"template,omitempty"`
	Tags        []string          `json:"tags,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Fields      exactFields       `json:"fields,omitempty"`
	// Changes has the operands of the relative changes as text, by layer, operation and path.
	Changes map[string]map[string]map[string]string `json:"changes,omitempty"`
}

// exactFields keep 64-bit integers, and 1.0 as a float, in JSON.
type exactFields map[string]any

func (f exactFields) MarshalJSON() ([]byte, error) {
	return value.AppendJSON(nil, map[string]any(f)), nil
}

func (f *exactFields) UnmarshalJSON(text []byte) error {
	v, err := value.ParseJSON(text)
	fields, isMap := v.(map[string]any)
	if *f = fields; !isMap && v != nil {
		return errors.New(`"fields" must be an object`)
	}
	return err
}

func (f *form) parents() []string {
	return without(append([]string{f.Parent}, f.MoreParents...), []string{""})
}

func formOf(sub *subject, it *itemreg.Item) form {
	f := form{Name: it.Name(), Template: it.IsTemplate(), Labels: map[string]string{}, Changes: map[string]map[string]map[string]string{}}
	if parents := sub.def.FinalParents(); parents != nil {
		f.Parent, f.MoreParents = parents[0], parents[1:]
	}
	t := sub.kind.Type()
	var made []value.Path // the values that the form takes from the result
	copied := commit.Definition(it.Definition())
	for _, layer := range records(copied) {
		said, _ := copied.In(layer)
		f.Kind, f.Tags = cmp.Or(said.Kind, f.Kind), append(f.Tags, without(said.Tags, f.Tags)...)
		f.Fields = inherit.Merge(t, f.Fields, said.Fields, schema.ConformOptions{})
		maps.Copy(f.Labels, said.Labels)
		for op, operands := range said.Relative {
			eachOperand(nil, t, op, operands, func(path value.Path, v any) {
				if f.Changes[layer] == nil {
					f.Changes[layer] = map[string]map[string]string{}
				}
				if f.Changes[layer][op] == nil {
					f.Changes[layer][op] = map[string]string{}
				}
				f.Changes[layer][op][path.String()], made = operandText(v), append(made, path)
				if op == relative.Append && path.String() == "tags" && sub.kind.Field("tags") == nil {
					f.Tags = append(f.Tags, without(textsIn(v), f.Tags)...)
				}
			})
		}
	}
	f.Tags = slices.DeleteFunc(f.Tags, func(tag string) bool { return !it.HasTag(tag) })
	for name := range f.Fields {
		if hasKeyedList(fieldtype.Inner(t, name), nil) && len(sub.touches(fieldColumn(value.Path{}.WithKey(name)))) > 1 {
			made = append(made, value.Path{}.WithKey(name))
		}
	}
	results := it.Fields()
	for _, path := range made {
		for n := 1; n < len(path); n++ {
			if v, _ := path[:n].Get(results); shapeOf(v) == listType {
				path = path[:n]
			}
		}
		if v, has := path.Get(results); !has || path.Set(f.Fields, v) != nil {
			path.Unset(f.Fields)
		}
	}
	return f
}

// eachOperand yields the operands of one operation, which for a list that merges by key may name its entries.
func eachOperand(path value.Path, t *schema.Type, op string, v any, yield func(value.Path, any)) {
	members, isMap := v.(map[string]any)
	if isEntry := t != nil && t.Base == schema.List && (op == relative.Append || op == relative.Remove); !isMap || isEntry {
		yield(path, v)
		return
	}
	for key, inner := range members {
		eachOperand(path.WithKey(key), fieldtype.Inner(t, key), op, inner, yield)
	}
}

// textsIn returns the texts in a list, for which one alone may stand.
func textsIn(v any) (texts []string) {
	list, isList := v.([]any)
	if !isList {
		list = []any{v}
	}
	for _, entry := range list {
		if text, isText := entry.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// operandText writes an operand as package assign reads it.
func operandText(v any) string {
	list, isList := v.([]any)
	if texts := textsIn(v); texts != nil && (!isList || len(texts) == len(list)) {
		return tagsText(texts)
	}
	return value.JSON(v)
}
