package source

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// readParents reads one name, or a list. Text such as "a|b" stays one name until [Set.SplitParents].
func (c *converter) readParents(rec *Record, n *parse.Node) {
	items := []parse.Node{*n}
	if n.Kind == parse.List {
		items = n.Items()
	}
	for i := range items {
		switch name := strings.TrimSpace(c.partText(&items[i], "a parent's name")); {
		case name == "":
		case rec.Parent == "":
			rec.Parent = c.opts.Prefix + name
		default:
			c.moreParents = append(c.moreParents, c.opts.Prefix+name)
		}
	}
}

// SplitParents makes several parents of text such as "a|b". Since a name may have a separator in it, that
// takes knowing all the items: text stays one name if exists knows that, or none of its pieces.
// Only the first call counts.
func (s *Set) SplitParents(exists func(name string) bool) {
	if s.parentsSplit {
		return
	}
	s.parentsSplit = true
	for i, r := range s.Records {
		if r.Parent == "" {
			continue
		}
		ro := r.Input.roles
		text := strings.TrimPrefix(r.Parent, ro.Prefix)
		if !strings.ContainsAny(text, "[\n|;；,，、"+ro.ListSeparator) || len(r.Parents()) > 1 || exists(r.Parent) {
			continue
		}
		names, err := ReadTags(text, ro.ListSeparator)
		for i := range names {
			names[i] = ro.Prefix + names[i]
		}
		if err == nil && slices.ContainsFunc(names, exists) {
			s.Records[i] = r.Copy()
			s.Records[i].SetParents(names)
		}
	}
}

// Reparented returns r, or a copy in which every record of the stack names other parents.
// replace is given each parent's name, and returns it or another.
func (r *Record) Reparented(replace func(name string) string) *Record {
	stacked, changed := r.Stack(), false
	for i, at := range stacked {
		names := at.Parents()
		for j := range names {
			names[j] = replace(names[j])
		}
		if !slices.Equal(names, at.Parents()) {
			stacked[i], changed = at.Copy(), true
			stacked[i].SetParents(names)
		}
	}
	if !changed {
		return r
	}
	out := stacked[0].Copy()
	if r.stack != nil {
		out.stack = &stack{stacked[1:], r.stack.replaced, r.WrittenName()}
	}
	return out
}

// Renamed returns a copy of the record with another name.
func (r *Record) Renamed(name string) *Record {
	out := r.Copy()
	out.Name = name
	out.seal()
	return out
}
