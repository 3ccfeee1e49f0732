package assign

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// This file changes lists whose entries come from several records.

// keyOf returns the key of an entry of a list that merges by key. Any other entry stands for itself.
func keyOf(t *schema.Type, entry any) any {
	if m, ok := entry.(map[string]any); ok && fieldtype.IsKeyed(t) {
		return m[t.By]
	}
	return entry
}

func keyText(t *schema.Type, entry any) string { return textOf(keyOf(t, entry)) }

func textOf(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return value.JSON(v)
}

// listAt returns the list at a path. As among operands, one entry stands for a list of it.
func listAt(fields map[string]any, path value.Path) []any {
	v, _ := path.Get(fields)
	if list, ok := v.([]any); ok || v == nil {
		return slices.Clone(list)
	}
	return []any{v}
}

// positions returns the indexes of the entries of a list that are the same as entry.
func (r *record) positions(t *schema.Type, list []any, entry any) (found []int) {
	same := commit.Of(r.tx).Comparing()
	id := inherit.Identity(t, entry, same)
	for i, other := range list {
		if inherit.Identity(t, other, same) == id {
			found = append(found, i)
		}
	}
	return found
}

// lacking returns the entries of a list that another does not have.
func (r *record) lacking(t *schema.Type, list, other []any) []any {
	same, has := commit.Of(r.tx).Comparing(), map[string]bool{}
	for _, entry := range other {
		has[inherit.Identity(t, entry, same)] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(entry any) bool { return has[inherit.Identity(t, entry, same)] })
}

// edited returns a list after an assignment to its entry i. The first n steps of the path lead to the list.
func (r *record) edited(a Assignment, n int, list []any, i int, resolved map[string]any) ([]any, error) {
	// What lies around the list tells the cases of unions.
	scratch := map[string]any{}
	if top, has := a.Path[:1].Get(resolved); has {
		scratch[a.Path[0].Key] = value.Clone(top)
	}
	a.Path = slices.Clone(a.Path)
	a.Path[n] = value.Step{Index: i}
	if err := a.Path[:n].Set(scratch, value.Clone(list)); err != nil {
		return nil, err
	}
	err := a.applyToFields(scratch, resolved, r.kind, r.isTranslation)
	return append([]any{}, listAt(scratch, a.Path[:n])...), err
}

// setEntry assigns inside the list, of the type t, that the first n steps of the path lead to.
func (r *record) setEntry(a Assignment, n int, t *schema.Type) error {
	path, fields := a.Path[:n], r.seen().Fields
	seen, under, appended := listAt(fields, path), listAt(r.under().Fields, path), listAt(r.said.Relative[relative.Append], path)
	i, isIndex := a.Path[n].Position()
	switch {
	case !isIndex:
		return fmt.Errorf("cannot set %s: %s is a list", a.Path, path)
	case i >= len(seen) && a.Text == "":
		return nil
	case i > len(seen):
		return fmt.Errorf("cannot set %s: the next free index of %s is %d", a.Path, path, len(seen))
	}
	if fieldtype.IsKeyed(t) && len(a.Path) == n+2 && a.Path[n+1].Key == t.By && i < len(seen) {
		if other := slices.IndexFunc(seen, func(entry any) bool { return keyText(t, entry) == unquote(a.Text) }); other >= 0 && other != i {
			return fmt.Errorf("cannot set %s: another entry has the %s %s, and the two would merge: set the whole of %s", a.Path, t.By, a.Text, path)
		}
	}
	at, inOperand := len(under), len(appended) > 0
	if i == len(seen) && inOperand {
		at = len(appended)
	} else if i < len(seen) {
		// Of equal entries, the first come from the plain list, unless the record removes those.
		nth := len(r.positions(t, seen[:i], seen[i]))
		plain, more := r.positions(t, under, seen[i]), r.positions(t, appended, seen[i])
		if r.positions(t, listAt(r.said.Relative[relative.Remove], path), seen[i]) != nil || fieldtype.IsKeyed(t) && more != nil && len(a.Path) > n+1 {
			plain = nil
		}
		switch {
		case nth < len(plain):
			at, inOperand = plain[nth], false
		case nth-len(plain) < len(more):
			at, inOperand = more[nth-len(plain)], true
		default:
			return r.notOwn(a, n)
		}
	}
	if fieldtype.IsKeyed(t) && i < len(seen) {
		r.dropOperands(r.operandPath(a.Path))
	}
	switch {
	case inOperand:
		list, err := r.edited(a, n, appended, at, fields)
		if err != nil {
			return err
		}
		return r.putEntries(relative.Append, path, list)
	case fieldtype.IsKeyed(t) && at < len(under):
		return r.setKeyedEntry(a, n, t, under[at], fields)
	case fieldtype.IsKeyed(t):
		under = listAt(r.said.Fields, path)
		at = len(under)
	}
	list, err := r.edited(a, n, under, at, fields)
	if err != nil {
		return err
	}
	if fieldtype.IsKeyed(t) { // a new entry may be one that the record had removed
		if err := r.putEntries(relative.Remove, path, r.lacking(t, listAt(r.said.Relative[relative.Remove], path), list[at:])); err != nil {
			return err
		}
	}
	return path.Set(r.said.Fields, list)
}

// notOwn refuses a change to an entry that the record cannot reach.
func (r *record) notOwn(a Assignment, n int) error {
	_, later := r.upTo(r.said)
	for _, l := range slices.Backward(later) {
		if r.reaches(l.Fields, a.Path[:n]) || r.reaches(l.Relative[relative.Append], a.Path[:n]) {
			return fmt.Errorf("%s comes from the layer %s: change it there, as with --layer %[2]s", a.Path[:n+1], l.Name)
		}
	}
	return fmt.Errorf("cannot tell which record gives %s: set the whole of %s", a.Path[:n+1], a.Path[:n])
}

// setKeyedEntry changes an entry of a list that merges by key. The record says no more of it than it has to.
func (r *record) setKeyedEntry(a Assignment, n int, t *schema.Type, entry any, resolved map[string]any) error {
	path, key := a.Path[:n], keyOf(t, entry)
	own, inherited := listAt(r.said.Fields, path), r.positions(t, listAt(r.below().Fields, path), key) != nil
	if r.positions(t, own, key) == nil {
		own = append(own, map[string]any{t.By: key})
	}
	at := r.positions(t, own, key)[0]
	if inner := a.Path[n+1:]; len(inner) == 1 && inner[0].Key == t.By && inherited {
		own[at] = entry // under another key it inherits nothing
	} else if len(inner) > 1 {
		// A list inside it is inherited whole.
		members, _ := entry.(map[string]any)
		if said, _ := own[at].(map[string]any); said != nil && said[inner[0].Key] == nil && isList(members[inner[0].Key]) {
			said[inner[0].Key] = members[inner[0].Key]
		}
	}
	own, err := r.edited(a, n, own, at, resolved)
	if err != nil {
		return err
	}
	stays := r.positions(t, own, key) != nil
	if !stays && a.Text != "" { // its new key may be one that the record had removed
		r.unremove(path, t, own[at])
	}
	switch {
	case !inherited:
	case !stays:
		removed := append(listAt(r.said.Relative[relative.Remove], path), key)
		if err := r.putEntries(relative.Remove, path, removed); err != nil {
			return err
		}
	default:
		if said, _ := own[at].(map[string]any); len(said) == 1 {
			own = slices.Delete(own, at, at+1)
		}
	}
	if len(own) == 0 && inherited {
		unset(r.said.Fields, path)
		return nil
	}
	return path.Set(r.said.Fields, own)
}

// removeUnlisted makes a list that merges by key have only the entries that the record gives it.
func (r *record) removeUnlisted(path value.Path, t *schema.Type) {
	if v, _ := path.Get(r.said.Fields); !fieldtype.IsKeyed(t) || !isList(v) {
		return
	}
	var keys []any
	for _, entry := range r.lacking(t, listAt(r.below().Fields, path), listAt(r.said.Fields, path)) {
		keys = append(keys, keyOf(t, entry))
	}
	_ = r.putEntries(relative.Remove, path, keys) // the operands around the path are maps, as the fields are
}
