package writeback

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file writes the operands of relative changes.

func counts(op string) bool { return op == relative.Multiply || op == relative.Add }

func asList(v any) []any {
	if list, ok := v.([]any); ok || v == nil {
		return list
	}
	return []any{v}
}

// underTagNames returns operands with the change to the item's tags under the name that the source has
// for those. written has the names that the file uses for the operation.
func underTagNames(o *source.Options, op string, operands map[string]any, written []string) map[string]any {
	tags, changesTags := operands["tags"]
	if !changesTags || counts(op) {
		return operands
	}
	operands = maps.Clone(operands)
	delete(operands, "tags")
	for name, v := range operands {
		if o.IsTags(name) { // a declared field that gives tags too
			tags = slices.DeleteFunc(slices.Clone(asList(tags)), func(tag any) bool { return slices.Contains(asList(v), any(textOf(tag))) })
		}
	}
	for _, name := range slices.Concat(written, o.Tags, []string{"tags"}) {
		if _, isField := operands[name]; o.IsTags(name) && !isField && len(asList(tags)) > 0 {
			operands[name] = tags
			break
		}
	}
	return operands
}

// writeChanges writes the relative changes of a record whose fields have the type t.
func (r *row) writeChanges(was, now map[string]map[string]any, t *schema.Type) {
	defer func() { r.op = "" }()
	for _, r.op = range value.SortedKeys(was, now) {
		cols := r.columns(func(col source.Column) bool { return col.Op == r.op })
		var written []string
		for _, col := range cols {
			written = append(written, r.Columns[col].Path[0].Key)
		}
		r.operands(nil, cols, underTagNames(&r.opts, r.op, was[r.op], written), underTagNames(&r.opts, r.op, now[r.op], written), t)
	}
}

// operands writes the operands for the members of a value of the type t, which the columns hold between them.
func (r *row) operands(outer value.Path, cols []int, was, now map[string]any, t *schema.Type) {
	for _, key := range value.SortedKeys(was, now) {
		old, v, inner := at(was, key), at(now, key), fieldtype.Inner(t, key)
		if reflect.DeepEqual(old, v) {
			continue
		}
		path := outer.WithKey(key)
		own := slices.DeleteFunc(slices.Clone(cols), func(i int) bool {
			name := r.Columns[i].Path[len(outer)].Key
			return name != key && (t.Field(key) == nil || !strings.EqualFold(name, key))
		})
		oldMembers, wasMap := old.(map[string]any)
		members, isMap := v.(map[string]any)
		isList, inOneCell := inner != nil && inner.Base == schema.List, len(own) > 0 && len(r.Columns[own[0]].Path) == len(path)
		switch {
		case (isMap || wasMap && v == absent{}) && !inOneCell && (counts(r.op) || !isList):
			r.operands(path, own, oldMembers, members, inner)
		case counts(r.op) && inOneCell && strings.HasSuffix(r.example(own[0], v), "%"):
			r.field(path, own, old, v, &schema.Type{Base: schema.Float})
		case counts(r.op) || isMap && !isList:
			r.field(path, own, old, v, nil)
		case len(outer) == 0 && inner == nil && r.opts.IsTags(key):
			r.field(path, own, listed(old), listed(v), tagsType)
		default:
			r.field(path, own, listed(old), listed(v), entriesType(r.op, inner, v))
		}
	}
}

// listed returns the entries to remove or append as a list, which is what a cell gives.
func listed(v any) any {
	if v == (absent{}) {
		return v
	}
	return asList(v)
}

// entriesType returns the type of the list which an operation takes from, or
// adds to, a value of the type t. Both may be nil.
func entriesType(op string, t *schema.Type, entries any) *schema.Type {
	all := func(is func(any) bool) bool {
		return !slices.ContainsFunc(asList(entries), func(v any) bool { return !is(v) })
	}
	isWord := func(v any) bool { text, ok := v.(string); return ok && source.StaysText(text) }
	switch {
	case fieldtype.IsKeyed(t) && op == relative.Remove && all(value.IsScalar):
		return &schema.Type{Base: schema.List, Elem: t.Elem.Member(t.By)}
	case t != nil && t.Base == schema.List:
		return t
	case t != nil && t.Base == schema.Map || all(isWord):
		return &schema.Type{Base: schema.List, Elem: tagsType.Elem}
	}
	return nil
}

// plainOperand returns what changes a value of the type t, which may be nil, in a form that is
// equal for two operands that do the same.
func plainOperand(op string, t *schema.Type, operand any) any {
	if members, isMap := operand.(map[string]any); isMap && (counts(op) || t == nil || t.Base != schema.List) {
		plain := make(map[string]any, len(members))
		for key, v := range members {
			plain[key] = plainOperand(op, fieldtype.Inner(t, key), v)
		}
		return plain
	} else if counts(op) {
		return respelt(nil, operand)
	}
	entries := slices.Clone(asList(operand))
	of := entriesType(op, t, operand)
	if of != nil {
		of = &schema.Type{Base: schema.List, Elem: of.Elem} // all of an entry counts, and not only its key
	}
	for i, entry := range entries {
		entries[i] = respelt(of, entry)
	}
	if t != nil && t.Format == schema.Flags {
		slices.SortFunc(entries, func(a, b any) int { return strings.Compare(textOf(a), textOf(b)) })
	}
	return entries
}

// respelt returns an entry of a list of the type t, which may be nil, in the spelling by which entries are compared.
func respelt(t *schema.Type, entry any) any {
	v, _ := value.Decode(inherit.Identity(t, entry, schema.ConformOptions{}), value.Ref.String) // it was just encoded
	return v
}
