package assign

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// operandPath returns the path of a value as operands name it: an entry of a list by its key, where it has one.
func (r *record) operandPath(path value.Path) value.Path {
	out := slices.Clone(path)
	for n := 1; n < len(path); n++ {
		t := typeAt(r.kind, path[:n])
		if i := path[n].Index; i >= 0 && fieldtype.IsKeyed(t) {
			if list := listAt(r.seen().Fields, path[:n]); i < len(list) {
				out[n] = value.Step{Key: keyText(t, list[i]), Index: -1}
			}
		}
	}
	return out
}

// unset removes a value, and the maps that held nothing else.
func unset(m map[string]any, path value.Path) {
	for n := len(path); n > 0 && path[:n].Unset(m); n-- {
		if outer, _ := path[:n-1].Get(m); !isEmptyMap(outer) {
			break
		}
	}
}

func isEmptyMap(v any) bool {
	m, ok := v.(map[string]any)
	return ok && len(m) == 0
}

// operand returns what an operation of a record has at a path, or nil.
func operand(changes map[string]map[string]any, op string, path value.Path) any {
	for n := 1; n < len(path); n++ {
		if v, _ := path[:n].Get(changes[op]); isList(v) {
			return nil
		}
	}
	v, _ := path.Get(changes[op])
	return v
}

// dropOperands takes out the record's relative changes to the value at a path.
func (r *record) dropOperands(path value.Path) {
	for _, op := range relative.Ops() {
		_ = r.putOperand(op, path, nil) // removing cannot fail
	}
}

// putOperand gives an operation its operand for a path, or with nil none.
func (r *record) putOperand(op string, path value.Path, v any) error {
	changes := r.said.Relative
	if v != nil {
		if changes[op] == nil {
			changes[op] = map[string]any{}
		}
		return path.Set(changes[op], v)
	}
	if operand(changes, op, path) != nil {
		if unset(changes[op], path); len(changes[op]) == 0 {
			delete(changes, op)
		}
	}
	return nil
}

func (r *record) putEntries(op string, path value.Path, entries []any) error {
	if len(entries) == 0 {
		return r.putOperand(op, path, nil)
	}
	return r.putOperand(op, path, entries)
}

// setOperand makes an assignment such as price:multiply=0.8, whose operand has a path. With
// appends, what the record appends there has just been given too, and stays.
func (r *record) setOperand(a Assignment, path value.Path, appends bool) error {
	if i := slices.IndexFunc(path, func(step value.Step) bool { return step.Index >= 0 }); i >= 0 {
		return fmt.Errorf("%s: a relative change can name only an entry that exists, in a list that is declared with by(field)", a.Path[:i+1])
	}
	t := typeAt(r.kind, a.Path, r.seen().Fields)
	v, err := a.operand(t)
	if err != nil {
		return fmt.Errorf("%s:%s: %w", a.Path, a.Op, err)
	}
	if !a.More || v == nil {
		return r.putOperand(a.Op, path, v)
	} else if n := r.removedAt(path); n > 0 {
		return fmt.Errorf("%s:%s would have no effect, since this record removes %s: give that a plain value, or change %s:remove", a.Path, a.Op, path[:n], path[:n-1])
	}
	if t != nil && t.Base != schema.List {
		t = nil // the entries are a map's keys
	}
	if entries, ok := v.([]any); ok && len(entries) > 0 && a.Op == relative.Remove && !appends {
		if v = r.unappend(path, t, entries); len(v.([]any)) == 0 {
			return nil
		}
	}
	if a.Op == relative.Remove || a.Op == relative.Append {
		v = r.joined(a.Op, path, t, v)
	}
	return r.putOperand(a.Op, path, v)
}

// operand reads the text as what changes a value of the type t, which may be nil.
func (a Assignment) operand(t *schema.Type) (any, error) {
	if a.Text == "" {
		return nil, nil
	} else if a.Op == relative.Multiply || a.Op == relative.Add {
		a.Text = strings.TrimPrefix(a.Text, "+")
		if digits, percent := strings.CutSuffix(a.Text, "%"); percent && a.Op == relative.Multiply && !strings.HasPrefix(digits, "-") {
			if v, err := value.ParseJSON([]byte(digits + "e-2")); err == nil {
				return v, nil
			}
		}
		return a.value(nil)
	}
	list := &schema.Type{Base: schema.List}
	switch {
	case len(a.Path) == 1 && a.Path[0].Key == "tags" && t == nil, t != nil && t.Base == schema.Map && a.Op == relative.Remove:
		list.Elem = &schema.Type{Base: schema.String}
	case fieldtype.IsKeyed(t) && a.Op == relative.Remove:
		list.Elem = t.Elem.Member(t.By)
	case t != nil && t.Base == schema.List:
		list = t
	}
	if !strings.ContainsAny(a.Text[:1], `[{"`) {
		return source.ReadCell(a.Text, list, "")
	}
	v, err := a.value(nil)
	if _, isMap := v.(map[string]any); isList(v) || isMap && list != t {
		return v, err
	}
	return []any{v}, err
}

// withColon settles what a colon in the last key of a path means. A field that the item has under a name
// such as "stat:add" stays a field, and a misspelt operation on one that it has does not become one.
func (r *record) withColon(a Assignment) (Assignment, error) {
	last := len(a.Path) - 1
	key := a.Path[last].Key
	colon := strings.LastIndexByte(key, ':')
	if a.Op == "" && colon <= 0 {
		return a, nil
	}
	fields := r.resolve()
	named := func(key string) (_ Assignment, exists bool) {
		field := Assignment{Path: a.Path[:last].WithKey(key), Text: a.Text}
		path := field.inFields().Path
		_, exists = path.Get(fields)
		return field, exists || typeAt(r.kind, path[:len(path)-1]).Field(key) != nil
	}
	if a.Op != "" {
		if field, exists := named(key + ":" + a.Op); exists {
			return field, nil
		}
		return a, nil
	}
	_, isField := named(key)
	if _, changes := named(key[:colon]); changes && !isField && relative.CheckOp(key[colon+1:]) != nil && suggest.Nearest(key[colon+1:], relative.Ops()) != "" {
		return a, relative.CheckOp(key[colon+1:])
	}
	return a, nil
}
