package editor

import (
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A mark says what layers and relative changes have done to a value. It is made from definitions
// alone, for every cell of the table. Package explain has the whole story, with places and results.
type mark struct {
	Layers   []string `json:"layers,omitempty"`
	Relative string   `json:"relative,omitempty"`
	SavesTo  string   `json:"saves_to,omitempty"` // where an edit goes unless a layer is picked
}

func (sub *subject) mark(touches []touch) mark {
	m := mark{SavesTo: sub.destination(touches)}
	var changes []string
	for _, t := range slices.Backward(touches) {
		if sub.rank(t.layer) > sub.rank(sub.definer) && !slices.Contains(m.Layers, t.layer) {
			m.Layers = append(m.Layers, t.layer)
		}
		if t.op != "" {
			changes = append(changes, changeText(t.op, t.operand))
		}
	}
	m.Relative = strings.Join(changes, " ")
	return m
}

// changeText writes a relative change to be read at a glance: ×0.9, +5, −fuel.
func changeText(op string, operand any) string {
	sign := map[string]string{relative.Multiply: "×", relative.Add: "+", relative.Remove: "−", relative.Append: "+"}[op]
	text := briefText(operand, nil)
	if amount, negative := strings.CutPrefix(text, "-"); negative && op == relative.Add {
		return "−" + amount
	} else if shapeOf(operand) == mapType || strings.Contains(text, " ") {
		return sign + "(" + text + ")"
	}
	return sign + text
}

// marks returns the mark of each of the item's values that has one. The keys are paths, spelt as in problems.
func (sub *subject) marks(it *itemreg.Item) map[string]mark {
	all := map[string]mark{}
	add := func(path string, c column) bool {
		m := sub.mark(sub.touches(c))
		marked := m.Layers != nil || m.Relative != ""
		if marked {
			all[path] = m
		}
		return marked
	}
	for _, header := range []string{"kind", "parent", "tags"} {
		add("$"+header, column{header: header})
	}
	for lang := range it.Labels() {
		add("$labels."+lang, column{header: "label", lang: lang})
	}
	var walk func(path value.Path, t *schema.Type, v any)
	walk = func(path value.Path, t *schema.Type, v any) {
		if len(path) > 0 && !add(path.String(), fieldColumn(path)) {
			return
		}
		members, _ := v.(map[string]any)
		for key := range maps.Keys(members) {
			walk(path.WithKey(key), fieldtype.Inner(t, key), members[key])
		}
		if list, _ := v.([]any); fieldtype.IsKeyed(t) {
			for i, entry := range list {
				walk(path.WithIndex(i), t.Elem, entry)
			}
		}
	}
	walk(nil, sub.kind.Type(), it.Fields())
	return all
}

// layering says which layers have a record for an item.
type layering struct {
	Layers  []string `json:"layers,omitempty"`
	AddedBy string   `json:"added_by,omitempty"`
}

func (sub *subject) layering() layering { return layering{records(sub.def)[1:], sub.definer} }
