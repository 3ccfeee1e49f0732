package review

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
)

// A cause is why a value differs.
type cause struct {
	sort int
	name string // of the parent, if any
}

// The sorts of cause, in the order in which they are shown.
const (
	own       = iota
	inherited // an ancestor was edited
	adopted   // the item has another parent
	renamed   // it refers to an item that has a new name
	computed  // the schema gives the value
)

func (c cause) title() string {
	switch {
	case c.sort == inherited:
		return "Inherited from " + code(c.name)
	case c.sort == adopted && c.name != "":
		return "From the new parent " + code(c.name)
	case c.sort == adopted:
		return "From a change of parents"
	case c.sort == renamed:
		return "References that follow a rename"
	}
	return "From the schema's defaults and formulas"
}

// causes traces differences to the definitions that were edited.
type causes struct {
	Part
	newName, oldName map[string]string
	lineages         map[string]*lineage
}

// A lineage is one item or template on both sides.
type lineage struct {
	old, now itemreg.Definition
	adopted  bool             // its parents are others
	traced   map[string]cause // by path, for its descendants
}

func newCauses(p Part) *causes {
	c := &causes{Part: p, newName: map[string]string{}, oldName: map[string]string{}, lineages: map[string]*lineage{}}
	for _, e := range p.Entries {
		if e.Op == itemreg.Renamed {
			c.newName[e.OldName], c.oldName[e.Name] = e.Name, e.OldName
		}
	}
	return c
}

func (c *causes) of(e diff.Entry, f diff.Field) cause {
	if c.followsRename(f) {
		return cause{sort: renamed}
	}
	header, _, _ := strings.Cut(f.Path, "[")
	if c.Old == nil || c.New == nil || c.Old.Stripped() || c.New.Stripped() || strings.HasPrefix(header, "$") && header != "$tags" && header != "$kind" {
		return cause{sort: own}
	}
	l := c.lineage(e.Name)
	switch why := c.trace(e.Name, f.Path); {
	case why.name != e.Name:
		return why
	case said(l.old, f.Path) != said(l.now, f.Path):
		return cause{sort: own}
	}
	for _, parent := range commit.Definition(l.now).FinalParents() {
		if !slices.Contains(c.renamed(commit.Definition(l.old).FinalParents()), parent) {
			return cause{adopted, parent}
		}
	}
	return cause{sort: adopted}
}

func (c *causes) followsRename(f diff.Field) bool {
	if f.Old == nil || f.New == nil {
		return false
	}
	old, _ := f.Old.V.(string)
	now, ok := c.newName[old]
	return ok && f.New.V == any(now)
}

// trace finds the nearest of an item and its ancestors whose edit bears on a path.
func (c *causes) trace(name, path string) cause {
	l := c.lineage(name)
	why, known := l.traced[path]
	if known {
		return why
	}
	why = cause{sort: computed}
	switch {
	case said(l.old, path) != said(l.now, path):
		why = cause{inherited, name}
	case settles(l.now, path):
	case l.adopted:
		why = cause{inherited, name}
	default:
		for _, parent := range commit.Definition(l.now).FinalParents() {
			if why = c.trace(parent, path); why.sort != computed {
				break
			}
		}
	}
	l.traced[path] = why
	return why
}

func (c *causes) lineage(name string) *lineage {
	if c.lineages[name] == nil {
		before, wasRenamed := c.oldName[name]
		if !wasRenamed {
			before = name
		}
		l := &lineage{old: definition(c.Old, before), now: definition(c.New, name), traced: map[string]cause{}}
		l.adopted = !slices.Equal(c.renamed(commit.Definition(l.old).FinalParents()), commit.Definition(l.now).FinalParents())
		c.lineages[name] = l
	}
	return c.lineages[name]
}

func (c *causes) renamed(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		if now, ok := c.newName[name]; ok {
			names[i] = now
		}
	}
	return names
}

func definition(s *itemreg.Snapshot, name string) itemreg.Definition {
	if it, ok := s.Template(name); ok {
		return it.Definition()
	} else if it, ok := s.Lookup(name); ok {
		return it.Definition()
	}
	return itemreg.Definition{}
}

// statements returns what an item's own record says, and then each of its layers.
func statements(def itemreg.Definition) []commit.Definition {
	list := []commit.Definition{commit.Definition(def)}
	for _, l := range def.Layers {
		in, _ := list[0].In(l.Name)
		list = append(list, in)
	}
	return list
}

// said returns, as text to compare, all that a definition says about the value at a path.
func said(def itemreg.Definition, path string) string {
	var b strings.Builder
	for _, s := range statements(def) {
		at := path
		if path == "$kind" {
			b.WriteString(s.Kind)
			continue
		} else if strings.HasPrefix(path, "$tags") {
			at = "tags"
			b.WriteString(strings.Join(s.Tags, "\x00"))
		} else if v, ok := reach(s.Fields, path); ok {
			b.WriteString("=" + value.JSON(v))
		}
		for _, op := range relative.Ops() {
			if v, ok := reach(s.Relative[op], at); ok {
				b.WriteString(op + value.JSON(v))
			}
		}
	}
	return b.String()
}

// settles reports whether a definition has a plain value at a path, which hides those of its parents.
func settles(def itemreg.Definition, path string) bool {
	return slices.ContainsFunc(statements(def), func(s commit.Definition) bool {
		v, ok := reach(s.Fields, path)
		_, isMap := v.(map[string]any)
		_, isList := v.([]any)
		return ok && !isMap && !isList
	})
}

// reach follows a path through maps. It stops at a list, since lists that merge by key have other indexes in the result.
func reach(fields map[string]any, text string) (v any, ok bool) {
	path, err := value.ParsePath(text)
	if err != nil {
		return nil, false
	}
	v = fields
	for _, step := range path {
		m, isMap := v.(map[string]any)
		if !isMap || step.Index >= 0 {
			break
		} else if v, ok = m[step.Key]; !ok {
			return nil, false
		}
	}
	return v, true
}
