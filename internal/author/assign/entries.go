package assign

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file keeps what a record removes and appends from undoing an assignment.

// unremove takes entries or keys out of what the record removes from the value at a path, of the type t.
func (r *record) unremove(path value.Path, t *schema.Type, entries ...any) {
	if removed := operand(r.said.Relative, relative.Remove, path); removed != nil && !isMap(removed) {
		_ = r.putEntries(relative.Remove, path, r.lacking(t, listAt(r.said.Relative[relative.Remove], path), entries)) // it is there
	}
}

func isMap(v any) bool {
	_, ok := v.(map[string]any)
	return ok
}

// removedAt returns the length of the first part of a path that the record removes, or 0.
func (r *record) removedAt(path value.Path) int {
	for n := 1; n < len(path); n++ {
		if path[n].Index < 0 && r.positions(nil, listAt(r.said.Relative[relative.Remove], path[:n]), path[n].Key) != nil {
			return n + 1
		}
	}
	return 0
}

// joined returns the operand v of remove or append, for a value of the type t, together with what the record has so far.
func (r *record) joined(op string, path value.Path, t *schema.Type, v any) any {
	old := operand(r.said.Relative, op, path)
	if members, ok := v.(map[string]any); ok && isMap(old) {
		all := maps.Clone(old.(map[string]any))
		maps.Copy(all, members)
		return all
	}
	entries, ok := v.([]any)
	if !ok || old == nil || len(entries) == 0 || isMap(old) && (t == nil || t.Base != schema.List) {
		return v
	}
	all := listAt(r.said.Relative[op], path)
	for _, entry := range entries {
		if at := r.positions(t, all, entry); at != nil {
			all[at[0]] = entry
		}
	}
	return append(all, r.lacking(t, entries, all)...)
}

// unappend takes entries or keys out of what the record appends at a path, since that would
// bring them back. It returns those that are still to be removed.
func (r *record) unappend(path value.Path, t *schema.Type, entries []any) []any {
	old := operand(r.said.Relative, relative.Append, path)
	if members, ok := old.(map[string]any); ok && (t == nil || t.Base != schema.List) {
		for key := range members {
			if slices.ContainsFunc(entries, func(entry any) bool { return textOf(entry) == key }) {
				_ = r.putOperand(relative.Append, path.WithKey(key), nil) // removing cannot fail
			}
		}
		return entries
	} else if old == nil {
		return entries
	}
	under, appended := r.under(), listAt(r.said.Relative[relative.Append], path)
	has := listAt(under.Fields, path)
	if has == nil && path.String() == "tags" {
		has = value.ListOf(under.Tags)
	}
	_ = r.putEntries(relative.Append, path, r.lacking(t, appended, entries)) // it is there
	return r.lacking(t, entries, r.lacking(t, appended, has))
}
