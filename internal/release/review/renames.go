package review

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
)

// withFollowingNames returns the part's entries, with a rename for each record whose composite key has followed
// a renamed item. In a kind that is not saved those keep no old name, and so seem to be removed and added.
func withFollowingNames(p Part) []diff.Entry {
	newName, added := newCauses(p).newName, map[string]int{}
	if len(newName) == 0 || p.New == nil {
		return p.Entries
	}
	entries := slices.Clone(p.Entries)
	for i, e := range entries {
		if kind := p.New.Schema().Kind(e.Kind); e.Op == itemreg.Added && e.What == diff.Item && kind != nil && kind.Unsaved {
			added[e.Name] = i
		}
	}
	var kept []int
	for i, e := range p.Entries {
		if e.Op == itemreg.Removed && e.What == diff.Item {
			name := followingName(e, newName)
			if j, ok := added[name]; ok && entries[j].Kind == e.Kind {
				delete(added, name)
				entries[j].Op, entries[j].OldName, entries[j].Fields = itemreg.Renamed, e.Name, between(e.Fields, entries[j].Fields)
				continue
			}
		}
		kept = append(kept, i)
	}
	for n, i := range kept {
		entries[n] = entries[i]
	}
	return entries[:len(kept)]
}

// followingName returns a removed item's name with the new names of the items that it referred to.
func followingName(e diff.Entry, newName map[string]string) string {
	name := e.Name
	for _, f := range e.Fields {
		if old, ok := f.Old.V.(string); ok && newName[old] != "" {
			if at := strings.LastIndex(name, old); at >= 0 {
				name = name[:at] + newName[old] + name[at+len(old):]
			}
		}
	}
	return name
}

// between compares the fields of a removed item with those of an added one.
func between(removed, added []diff.Field) (fields []diff.Field) {
	const stub = "x" // stands for the path, which Values would put in quotes
	for _, was := range removed {
		i := slices.IndexFunc(added, func(f diff.Field) bool { return f.Path == was.Path })
		if i < 0 {
			fields = append(fields, was)
			continue
		}
		for _, f := range diff.Values(map[string]any{stub: was.Old.V}, map[string]any{stub: added[i].New.V}) {
			f.Path = was.Path + f.Path[len(stub):]
			fields = append(fields, f)
		}
		added = slices.Concat(added[:i], added[i+1:])
	}
	return append(fields, added...)
}

// withFollowingKeys joins a map's entry that has gone with the one that has come under the item's new name.
// That gives a change of the key, and one of the value if that differs too.
func (c *causes) withFollowingKeys(fields []diff.Field) (joined []diff.Field) {
	if len(c.newName) == 0 {
		return fields
	}
	come := map[string]diff.Field{}
	for _, f := range fields {
		if f.Old == nil {
			come[f.Path] = f
		}
	}
	taken := map[string]bool{}
	for _, f := range fields {
		path, err := value.ParsePath(f.Path)
		if err == nil && f.New == nil && len(path) > 1 {
			parent, key := path[:len(path)-1].String(), path[len(path)-1].Key
			if now, ok := come[value.JoinKey(parent, c.newName[key])]; ok && c.newName[key] != "" {
				taken[now.Path], f.Path = true, now.Path
				joined = append(joined, diff.Field{Path: parent, Old: &diff.Value{V: key}, New: &diff.Value{V: c.newName[key]}})
				joined = append(joined, between([]diff.Field{f}, []diff.Field{now})...)
				continue
			}
		}
		joined = append(joined, f)
	}
	return slices.DeleteFunc(joined, func(f diff.Field) bool { return f.Old == nil && taken[f.Path] })
}
