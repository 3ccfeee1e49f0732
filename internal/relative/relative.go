// Package relative applies relative changes to an item's fields: multiply, add, remove and append.
//
// The operands of an operation are a map like the fields themselves, in which a map
// names the fields inside another, or the entries of a list by their keys. An absent
// value starts from its default. With none, add starts from 0, append from an empty
// list, and the other two do nothing.
package relative

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// The operations.
const (
	Multiply = "multiply"
	Add      = "add"
	Remove   = "remove"
	Append   = "append"
)

// Ops returns the operations in the order in which those of one record apply.
func Ops() []string { return []string{Multiply, Add, Remove, Append} }

// CheckOp returns an error unless a word is an operation.
func CheckOp(word string) error {
	if slices.Contains(Ops(), word) {
		return nil
	}
	return fmt.Errorf("%q is no relative change: use multiply, add, remove or append%s", word, suggest.Hint(suggest.Nearest(word, Ops())))
}

// A Step is one change to one value.
type Step struct {
	Path    value.Path // of the operand
	Operand any
	// Old is the value before, or its default. Result is nil if the value is still absent.
	Old, Result any
	// Unfit, unless it is "", says why the change was not made.
	Unfit, Suggestion string
}

// A Change is one operation of one record.
type Change struct {
	Op string
	// Compare serves to tell which entries of lists are the same.
	Compare schema.ConformOptions
	// Report is told of each step, in the order of their keys.
	Report func(Step)
}

// Apply returns fields of the type t, which may be nil, with the change made. It changes neither map.
func (c Change) Apply(t *schema.Type, fields, operands map[string]any) map[string]any {
	out, _ := c.members(nil, t, fields, operands)
	return out
}

func (c Change) members(at value.Path, t *schema.Type, fields, operands map[string]any) (out map[string]any, changed bool) {
	out, t = fields, t.For(fields)
	spelling := c.spelling(t, fields)
	for _, key := range slices.Sorted(maps.Keys(operands)) {
		path := at.WithKey(key)
		f := t.Field(key)
		if f == nil && t != nil && t.Base == schema.Record && !t.Open {
			c.Report(Step{Path: path, Operand: operands[key], Unfit: "the schema has no such field", Suggestion: nearestField(t, key)})
			continue
		}
		held := spelling(key)
		old, present := fields[held]
		if !present && f != nil {
			old = f.Default
		}
		if v, ok := c.value(path, t.Member(key), old, operands[key]); ok {
			if !changed {
				out, changed = make(map[string]any, len(fields)+1), true
				maps.Copy(out, fields)
			}
			out[held] = v
		}
	}
	return out, changed
}

// spelling returns a function that gives a key as a map has it, which for a reference or an enum may be otherwise.
func (c Change) spelling(t *schema.Type, m map[string]any) func(key string) string {
	if t == nil || t.Base != schema.Map || t.Key.Base == schema.String {
		return func(key string) string { return key }
	}
	keys, held := &schema.Type{Base: schema.List, Elem: t.Key}, make(map[string]string, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		held[inherit.Identity(keys, key, c.Compare)] = key
	}
	return func(key string) string { return cmp.Or(held[inherit.Identity(keys, key, c.Compare)], key) }
}

func nearestField(t *schema.Type, key string) string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return suggest.Nearest(key, names)
}

// value returns what the change makes of one value, or false if that stays as it is.
func (c Change) value(path value.Path, t *schema.Type, old, operand any) (any, bool) {
	if t != nil && t.Base == schema.Any {
		t = nil
	}
	list, isList := old.([]any)
	fields, isMap := old.(map[string]any)
	isList = isList || old == nil && t != nil && t.Base == schema.List
	nested, isNested := operand.(map[string]any)
	var v any
	var err error
	switch counts := c.Op == Multiply || c.Op == Add; {
	case operand == nil: // as a blank cell
		return nil, false
	case isNested && isList && counts && fieldtype.IsKeyed(t):
		return c.entries(path, t, list, nested)
	case isNested && (isMap || old == nil && (t == nil || t.Base == schema.Map || t.Base == schema.Record)):
		return c.members(path, t, fields, nested)
	case counts:
		v, err = calculate(c.Op, t, old, operand)
	case isMap && c.Op == Remove:
		v = c.withoutKeys(t, fields, Entries(operand))
	case !isList && old != nil:
		err = fmt.Errorf("%s is for a list, and the value is %s", c.Op, value.Describe(old))
	case !isList && t != nil && (t.Base != schema.Map || c.Op == Append):
		err = fmt.Errorf("%s is for a list, and the field is declared as %s", c.Op, t)
	case c.Op == Append:
		v = inherit.Append(t, list, Entries(operand), c.Compare)
	case old != nil:
		v = c.without(t, list, Entries(operand))
	}
	if err != nil {
		c.Report(Step{Path: path, Operand: operand, Old: old, Result: old, Unfit: err.Error()})
		return nil, false
	}
	c.Report(Step{Path: path, Operand: operand, Old: old, Result: v})
	return v, v != nil
}

// Entries returns the entries of an operand of remove or append. An operand that is no list is its only entry.
func Entries(operand any) []any {
	if list, ok := operand.([]any); ok {
		return list
	}
	return []any{operand}
}

// entries changes the entries of a list that operands names by their keys. One that is absent stays so.
func (c Change) entries(at value.Path, t *schema.Type, list []any, operands map[string]any) ([]any, bool) {
	out, changed, index := slices.Clone(list), false, make(map[string]int, len(list))
	for i, entry := range list {
		index[inherit.Identity(t, entry, c.Compare)] = i
	}
	for _, key := range slices.Sorted(maps.Keys(operands)) {
		path := at.WithKey(key)
		i, found := index[inherit.Identity(t, key, c.Compare)]
		if number, err := value.ParseJSON([]byte(key)); !found && err == nil {
			i, found = index[inherit.Identity(t, number, c.Compare)]
		}
		if !found {
			c.Report(Step{Path: path, Operand: operands[key]})
		} else if v, ok := c.value(path, t.Elem, list[i], operands[key]); ok {
			out[i], changed = v, true
		}
	}
	return out, changed
}

func (c Change) without(t *schema.Type, list, gone []any) []any {
	ids := make(map[string]bool, len(gone))
	for _, entry := range gone {
		ids[inherit.Identity(t, entry, c.Compare)] = true
	}
	return slices.DeleteFunc(append([]any{}, list...), func(entry any) bool { return ids[inherit.Identity(t, entry, c.Compare)] })
}

func (c Change) withoutKeys(t *schema.Type, m map[string]any, gone []any) map[string]any {
	out, spelling := maps.Clone(m), c.spelling(t, m)
	for _, key := range gone {
		text, isText := key.(string)
		if !isText {
			text = value.JSON(key)
		}
		delete(out, spelling(text))
	}
	return out
}
