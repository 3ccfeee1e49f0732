package assign

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/value"
)

// A trail lets the indexes in a run of assignments go on meaning the entries that they meant before the
// first assignment. It covers lists with keys, whose order an assignment can change. In any other list
// an index counts in the list as the previous assignment left it. It maps the path of such a list to
// the present index of each original entry, or -1 if that is gone.
type trail map[string][]int

// follow returns a path with the indexes that its entries have now.
func (t trail) follow(path value.Path, lengthOf func(value.Path) int) (value.Path, error) {
	now := slices.Clone(path)
	for n := 1; n < len(path); n++ {
		at, moved := t[asIndexes(path[:n])]
		switch i, isIndex := path[n].Position(); {
		case !moved || !isIndex:
		case i >= len(at):
			now[n] = value.Step{Index: lengthOf(now[:n]) + i - len(at)}
		case at[i] < 0:
			return nil, fmt.Errorf("an earlier assignment takes %s out of the list: an index counts in the list as it was before them all", path[:n+1])
		default:
			now[n] = value.Step{Index: at[i]}
		}
	}
	return now, nil
}

// asIndexes spells a path so that recipe.0 and recipe[0] are the same, and one inside another starts with it.
func asIndexes(path value.Path) string {
	var b strings.Builder
	for _, step := range path {
		if i, isIndex := step.Position(); isIndex {
			fmt.Fprintf(&b, "%d.", i)
		} else {
			fmt.Fprintf(&b, "%q.", step.Key)
		}
	}
	return b.String()
}

// listNow returns the list at a path as the next assignment would count in it, and whether its entries merge by key.
func (r *record) listNow(path value.Path, resolved map[string]any) (list []any, merges bool) {
	fields, keyed := r.said.Fields, fieldtype.IsKeyed(typeAt(r.kind, path, r.said.Fields, resolved))
	if _, says := path.Get(fields); !r.isAlone() || r.said.Parent != "" && (keyed || !says) {
		fields, merges = r.seen().Fields, keyed
	}
	v, _ := path.Get(fields)
	list, _ = value.Clone(v).([]any)
	return list, merges
}

// followed returns an assignment with the indexes that its entries have now.
func (r *record) followed(a Assignment, t trail, resolved map[string]any) (_ Assignment, err error) {
	a.Path, err = t.follow(a.Path, func(path value.Path) int {
		list, _ := r.listNow(path, resolved)
		return len(list)
	})
	return a, err
}

// setOnTrail is [record.set] for one of several assignments.
func (r *record) setOnTrail(given Assignment, t trail, resolved map[string]any) error {
	a, err := r.followed(given, t, resolved)
	if err != nil {
		return err
	}
	before := map[int][]any{} // by the length of the list's path
	for n := 1; n < len(a.Path); n++ {
		if _, isIndex := a.Path[n].Position(); isIndex && fieldtype.IsKeyed(typeAt(r.kind, a.Path[:n], r.said.Fields, resolved)) {
			before[n], _ = r.listNow(a.Path[:n], resolved)
		}
	}
	if err := r.set(a, resolved); err != nil {
		return err
	}
	// The indexes in a value that was given whole count in that.
	maps.DeleteFunc(t, func(list string, _ []int) bool { return strings.HasPrefix(list, asIndexes(given.Path)) })
	for n, was := range before {
		list := asIndexes(given.Path[:n])
		at, moved := t[list]
		for i := 0; !moved && i < len(was); i++ {
			at = append(at, i)
		}
		to := r.moves(a, n, was, resolved)
		if i, _ := a.Path[n].Position(); i == len(was) && to[i] >= 0 {
			at = append(at, i)
		}
		for i, old := range at {
			if old >= 0 && old < len(to) {
				at[i] = to[old]
			}
		}
		if len(at) > 0 {
			t[list] = at
		}
	}
	return nil
}

// moves returns where an assignment has put each entry of the list at its first n steps, and then a new one, or -1.
func (r *record) moves(a Assignment, n int, was []any, resolved map[string]any) []int {
	now, merges := r.listNow(a.Path[:n], resolved)
	changed, _ := a.Path[n].Position()
	t, to := typeAt(r.kind, a.Path[:n], r.said.Fields, resolved), make([]int, len(was)+1)
	for i := range to {
		switch shrunk := len(now) < len(was); {
		case merges:
			to[i] = -1
			var found []int
			if i < len(was) {
				found = r.positions(t, now, was[i])
			}
			if found == nil && i == changed { // it has a new key
				if fresh := r.lacking(t, now, was); len(fresh) > 0 {
					found = r.positions(t, now, fresh[0])
				}
			}
			if found != nil {
				to[i] = found[0]
			}
		case shrunk && i == changed, i == len(was) && len(now) <= len(was):
			to[i] = -1
		case shrunk && i > changed:
			to[i] = i - 1
		default:
			to[i] = i
		}
	}
	return to
}
