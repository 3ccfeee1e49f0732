package assign

import (
	"slices"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
)

// An Overrule is a later layer that also sets or changes the value of an assignment.
type Overrule struct {
	Layer    string
	Relative bool // it changes the value, and does not hide it
}

// Overruled returns the last layer after the scope's that hides what an assignment gives an item, or else that changes it.
func (s *Scope) Overruled(name string, a Assignment) (o Overrule, found bool) {
	r, err := s.open(name)
	if err != nil || len(r.item.Layers) == 0 {
		return o, false
	}
	_, later := r.upTo(r.said)
	r.resolve()
	first, path := a.Path[0].Key, r.operandPath(a.inFields().Path)
	for _, l := range slices.Backward(later) {
		var hides bool
		switch single := len(a.Path) == 1; {
		case single && first == "kind":
			hides = l.Kind != ""
		case single && first == "parent":
			hides = l.Parent != ""
		case single && first == "tags":
		case single && first == "label":
			hides = l.Labels["en"] != ""
		case len(a.Path) == 2 && (first == "label" || first == "labels"):
			hides = l.Labels[a.Path[1].Key] != ""
		default:
			hides = r.reaches(l.Fields, path)
		}
		if hides {
			return Overrule{Layer: l.Name}, true
		}
		for _, operands := range l.Relative {
			if !found && r.reaches(operands, path) {
				o, found = Overrule{l.Name, true}, true
			}
		}
	}
	return o, found
}

// reaches reports whether fields or operands have something at a path, or a whole value around it.
func (r *record) reaches(fields map[string]any, path value.Path) bool {
	for n := 1; n <= len(path); n++ {
		v, has := path[:n].Get(fields)
		list, isList := v.([]any)
		if t := typeAt(r.kind, path[:n]); isList && fieldtype.IsKeyed(t) && n < len(path) {
			i := slices.IndexFunc(list, func(entry any) bool { return keyText(t, entry) == path[n].Key })
			if i < 0 {
				return false
			}
			entry, isMap := list[i].(map[string]any)
			_, has = path[n+1:].Get(entry)
			return has || !isMap
		} else if _, isMap := v.(map[string]any); !isMap {
			return has
		}
	}
	return true
}
