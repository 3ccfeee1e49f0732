package editor

import (
	"iter"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
)

// A job is one edit of one item.
type job struct {
	*edit
	item    *itemreg.Item // before the save
	shifted bool          // other jobs may have changed what the item inherits of the value
}

// root returns the header or the top-level field that the column lies in. Edits with different
// roots do not affect each other, unless one sets the parent or the kind.
func (c column) root() string {
	if c.header != "" {
		return c.header
	}
	return "fields." + c.path[0].Key
}

// inOrder yields the jobs of some edits so that each works on what its item will inherit in the
// end: first those that choose parents, and then the others with ancestors before their children.
func (sv *saver) inOrder(edits []*edit) iter.Seq[job] {
	return func(yield func(job) bool) {
		var jobs []job
		edited := map[[2]string]bool{}
		for _, ed := range edits {
			for _, name := range ed.Items {
				j := job{edit: ed, item: lookup.Any(sv.tx.Base(), name)}
				if edited[[2]string{j.item.Name(), ed.column.root()}] = true; ed.column.header != "parent" {
					jobs = append(jobs, j)
				} else if !yield(j) {
					return
				}
			}
		}
		ancestors := sv.ancestry()
		slices.SortStableFunc(jobs, func(a, b job) int { return len(ancestors(a.item.Name())) - len(ancestors(b.item.Name())) })
		for _, j := range jobs {
			name := j.item.Name()
			j.shifted = edited[[2]string{name, "parent"}] || slices.ContainsFunc(ancestors(name), func(ancestor string) bool {
				return edited[[2]string{ancestor, j.column.root()}] || edited[[2]string{ancestor, "parent"}]
			})
			if !yield(j) {
				return
			}
		}
	}
}

// ancestry returns a function that gives the names of an item's ancestors, of which a child has more than its parents.
func (sv *saver) ancestry() func(name string) []string {
	known, parents := map[string][]string{}, map[string]commit.Definition{}
	find := func(name string) (commit.Definition, bool) {
		def, exists := parents[name]
		if !exists {
			if def, exists = sv.get(name); exists {
				parents[name] = def
			}
		}
		return def, exists
	}
	return func(name string) []string {
		names, has := known[name]
		if !has {
			def, _ := sv.get(name)
			for _, ancestor := range (&subject{def: def, find: find}).lineage()[1:] {
				names = append(names, ancestor.Name)
			}
			known[name] = names
		}
		return names
	}
}

// tagsFirst moves ahead the cells that choose the case of a union, since that says how its other cells are read.
func tagsFirst(s *itemreg.Snapshot, edits []*edit) []*edit {
	var tags, others []*edit
	for _, ed := range edits {
		isTag := func(name string) bool {
			_, is := ed.column.tagOf(s, lookup.Any(s, name))
			return is
		}
		if ed.Cell != nil && slices.ContainsFunc(ed.Items, isTag) {
			tags = append(tags, ed)
		} else {
			others = append(others, ed)
		}
	}
	return append(tags, others...)
}
