package editor

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/value"
)

// The API has items as native records, except that "parent" is always one name,
// as clients rely on. Any further ones are under "more_parents".

// A shownItem is an item or a definition as the API sends it.
type shownItem struct{ native json.Marshaler }

func (s shownItem) MarshalJSON() ([]byte, error) {
	text, err := s.native.MarshalJSON()
	if err != nil || !bytes.Contains(text, []byte(`"parent":[`)) {
		return text, err
	}
	v, err := value.ParseJSON(text)
	for _, record := range recordsIn(v) {
		if names, several := record["parent"].([]any); several {
			record["parent"], record["more_parents"] = names[0], names[1:]
		}
	}
	return value.AppendJSON(nil, v), err
}

// recordsIn returns the JSON objects of an item and of its layers.
func recordsIn(v any) (list []map[string]any) {
	item, _ := v.(map[string]any)
	layers, _ := item["$layers"].([]any)
	for _, one := range append([]any{v}, layers...) {
		if record, isObject := one.(map[string]any); isObject {
			list = append(list, record)
		}
	}
	return list
}

// A sentDefinition is a definition, and the keys that a client gave for it.
type sentDefinition struct {
	def  itemreg.Definition
	keys map[string]any
}

func (s *sentDefinition) UnmarshalJSON(text []byte) error {
	v, err := value.ParseJSON(text)
	if err != nil {
		return err
	}
	item, _ := v.(map[string]any)
	s.keys = maps.Clone(item)
	for _, record := range recordsIn(v) {
		more, isList := record["more_parents"].([]any)
		if first := record["parent"]; shapeOf(first) == listType || !isList && record["more_parents"] != nil {
			return errors.New(`an item's "parent" is one name, and its "more_parents" a list of the others`)
		} else if first != nil && first != "" {
			more = slices.Insert(more, 0, first)
		}
		if delete(record, "more_parents"); isList {
			record["parent"] = more
		}
	}
	return s.def.UnmarshalJSON(value.AppendJSON(nil, v))
}

// over returns the definition with the keys that the client left out filled in from an old one,
// since a client may know nothing of layers, relative changes or several parents.
func (s *sentDefinition) over(old itemreg.Definition) (itemreg.Definition, error) {
	def := s.def
	if s.keys["$layers"] == nil {
		def.Layers = old.Layers
	}
	if s.keys["$on_unfit"] == nil {
		def.SkipUnfit = old.SkipUnfit
	}
	for op, operands := range old.Relative {
		if s.keys["$"+op] == nil {
			def.Relative = withMember(maps.Clone(def.Relative), op, operands, true)
		}
	}
	if len(old.MoreParents) > 0 && s.keys["more_parents"] == nil {
		if def.Parent == "" {
			return def, failf(http.StatusUnprocessableEntity, `%s has several parents: to remove them all, send "more_parents": [] too`, def.Name)
		}
		def.MoreParents = without(old.MoreParents, []string{def.Parent})
	}
	return def, nil
}
