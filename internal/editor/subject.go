package editor

import (
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A touch is what one record says of a value.
type touch struct {
	layer, op string // op is "" for a plain value
	operand   any
	inherited bool // the record is an ancestor's
}

// A subject is an item whose values are traced to the records that give them.
type subject struct {
	def     commit.Definition
	definer string // the layer that added or replaced it, or ""
	on      []string
	kind    *schema.Kind
	shown   func(value.Path) (any, bool)
	find    func(name string) (commit.Definition, bool) // gives an ancestor
}

// subjectsIn returns a function that makes subjects of a snapshot's items. It is for one goroutine.
func subjectsIn(s *itemreg.Snapshot) func(*itemreg.Item) *subject {
	origin, _ := project.Built(s, "")
	ancestors := map[string]commit.Definition{}
	find := func(name string) (commit.Definition, bool) {
		if _, known := ancestors[name]; !known {
			if it := lookup.Any(s, name); it != nil {
				ancestors[name] = commit.Definition(it.Definition())
			}
		}
		def, known := ancestors[name]
		return def, known
	}
	return func(it *itemreg.Item) *subject {
		def := commit.Definition(it.Definition())
		shown := func(path value.Path) (any, bool) { return it.Field(path.String()) }
		return &subject{def, project.Definer(def, it, origin), origin.On(), s.Schema().Kind(it.Kind()), shown, find}
	}
}

// records returns "" and the names of the layers that have a record for an item, in the order in which they apply.
func records(def commit.Definition) []string {
	names := []string{""}
	for _, l := range def.Layers {
		names = append(names, l.Name)
	}
	return names
}

// rank returns the place of a layer among those that apply to the item, and -1 for its own record.
func (sub *subject) rank(layer string) int {
	if len(sub.on) == 0 { // a registry that is its own master copy has only the order of the item's records
		return slices.Index(records(sub.def)[1:], layer)
	}
	return slices.Index(sub.on, layer)
}

// touches returns what makes a value, from the last thing that is said back to one that replaces all before it.
func (sub *subject) touches(c column) (list []touch) {
	var seen []string
	isInherited := c.header == "" || c.header == "tags" || c.header == "kind"
	var walk func(def commit.Definition, inherited bool) (settled bool)
	walk = func(def commit.Definition, inherited bool) bool {
		for _, layer := range slices.Backward(records(def)) {
			said, _ := def.In(layer)
			for _, op := range slices.Backward(relative.Ops()) {
				if v, has := sub.operandIn(said.Relative[op], c); has {
					list = append(list, touch{layer, op, v, inherited})
				}
			}
			if v, merges, has := sub.plainIn(said, c); has {
				if list = append(list, touch{layer, "", v, inherited}); !merges {
					return true
				}
			}
		}
		return isInherited && slices.ContainsFunc(def.FinalParents(), func(name string) bool {
			parent, exists := sub.find(name)
			if !exists || slices.Contains(seen, name) {
				return false
			}
			seen = append(seen, name)
			return walk(parent, true)
		})
	}
	walk(sub.def, false)
	return list
}

func (sub *subject) operandIn(operands map[string]any, c column) (any, bool) {
	switch {
	case len(operands) == 0:
	case c.header == "":
		v, _, has := sub.reach(operands, c.path)
		return v, has && v != nil
	case c.header == "tags" && sub.kind.Field("tags") == nil:
		return operands["tags"], operands["tags"] != nil
	}
	return nil, false
}

// plainIn returns a record's plain value, and whether that leaves standing some of what lies under it.
func (sub *subject) plainIn(said commit.Definition, c column) (v any, merges, has bool) {
	if c.header != "" {
		v, has = c.in(itemreg.Definition(said))
		return v, c.header == "tags", has && c.header != "name"
	}
	v, t, has := sub.reach(said.Fields, c.path)
	return v, shapeOf(v) == mapType || shapeOf(v) == listType && fieldtype.IsKeyed(t), has
}

// reach returns what fields or operands have at a path of the item's result, or else the whole value around it.
func (sub *subject) reach(fields map[string]any, path value.Path) (v any, t *schema.Type, has bool) {
	v, t = fields, sub.kind.Type()
	for n, step := range path {
		key, byKey := step.Key, step.Index >= 0 && fieldtype.IsKeyed(t)
		if byKey {
			entry, _ := sub.shown(path[:n+1])
			key = keyText(t, entry)
		}
		switch in := v.(type) {
		case map[string]any:
			if v, has = in[key]; !has {
				return nil, nil, false
			}
		case []any:
			i := slices.IndexFunc(in, func(entry any) bool { return byKey && keyText(t, entry) == key })
			if i < 0 {
				return v, t, !byKey
			}
			v = in[i]
		default:
			return v, t, true
		}
		t = fieldtype.Inner(t, step.Key)
	}
	return v, t, true
}

// keyText returns the key of an entry of a list that merges by key. Any other value stands for itself.
func keyText(list *schema.Type, entry any) string {
	if m, isMap := entry.(map[string]any); isMap {
		entry = m[list.By]
	}
	return briefText(entry, nil)
}

// destination returns the last layer that has a say in a value, so that nothing hides an
// edit there, and nothing that a layer has made is saved beneath that layer.
func (sub *subject) destination(touches []touch) string {
	layer := sub.definer
	for _, t := range touches {
		if sub.rank(t.layer) > sub.rank(layer) {
			layer = t.layer
		}
	}
	return layer
}
