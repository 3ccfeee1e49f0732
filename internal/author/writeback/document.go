package writeback

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/schema"
)

// An entry is a record of a JSON or YAML file.
type entry struct {
	in     *source.Input
	node   *patch.Node // for a new record, the one that it follows, or nil
	parent *patch.Node
	isNew  bool
	keyed  bool // it is named by its key in a map of records
	alone  bool // it is all that its file holds
}

func findEntry(d *patch.Document, in *source.Input, opts source.Options, rec *source.Record, add bool) (*entry, error) {
	e := &entry{in: in, isNew: add, keyed: in.Key == "" && !opts.Keyless}
	if rec == nil {
		if e.parent = emptyContainer(d, in); e.parent == nil {
			return nil, patch.ErrLayout
		}
		if e.keyed = e.parent.IsMap(); !add {
			e.node = e.parent
		}
		return e, nil
	}
	key := strings.TrimPrefix(rec.Name, opts.Prefix)
	isIt := func(n *patch.Node) bool {
		switch {
		case e.keyed:
			return strings.TrimSpace(n.Key) == key
		case opts.Keyless:
			return n.Parent.IsList() && n.Index() == rec.Index()
		}
		return strings.TrimSpace(textOf(n.Member(in.Key).Value())) == key
	}
	for _, n := range d.MapsOn(rec.Place().Line) {
		if isIt(n) {
			e.node = n
			break
		}
		if e.node == nil && (n.Parent != d.Root || in.At == "") {
			e.node = n // the outermost on its line, unless one has its name
		}
	}
	if e.node == nil {
		return nil, patch.ErrLayout
	}
	e.parent = e.node.Parent
	e.alone = e.parent == d.Root && len(d.Root.Members) == 1 && in.Format != source.JSONLines || e.parent.IsMap() && !e.keyed && in.Records == 1
	return e, nil
}

// emptyContainer returns the list or map in which a file with no records would have them.
func emptyContainer(d *patch.Document, in *source.Input) *patch.Node {
	if len(d.Root.Members) == 0 {
		return nil
	}
	n := d.Root.Members[len(d.Root.Members)-1]
	for key := range strings.FieldsFuncSeq(in.At, func(r rune) bool { return r == '.' || r == '$' }) {
		n = n.Member(key)
	}
	if items := n.Member("items"); items != nil {
		n = items
	}
	if n == nil || len(n.Members) > 0 || !n.IsList() && !n.IsMap() {
		return nil
	}
	return n
}

func (e *entry) part(name string) any {
	if e.isNew {
		return nil
	}
	return e.node.Member(name).Value()
}

// othersHaveMap reports whether the first record that has a key has a map under it.
func (e *entry) othersHaveMap(key string) bool {
	i := slices.IndexFunc(e.parent.Members, func(n *patch.Node) bool { return n.Member(key) != nil })
	return i >= 0 && e.parent.Members[i].Member(key).IsMap()
}

// whole returns content as one map.
func (e *entry) whole(c content) map[string]any {
	m := map[string]any{}
	if !e.in.Native {
		maps.Copy(m, c.fields)
	} else if len(c.fields) > 0 {
		m["fields"] = c.fields
	}
	maps.Copy(m, c.parts)
	// A key that is a declared field too, such as a numeric id, keeps its type.
	if e.in.Key != "" && !e.keyed && c.key != "" && textOf(m[e.in.Key]) != c.key {
		m[e.in.Key] = c.key
	}
	return m
}

func (e *entry) write(was, now content, _ *schema.Type) error {
	key := ""
	if e.parent.IsMap() {
		key = now.key
	}
	switch {
	case e.isNew && e.alone:
		return parse.Errorf(e.in.Place(), "this file holds one record and no list: add a file for the new item")
	case e.isNew:
		e.parent.Add(e.node, key, e.whole(now), e.node)
		return nil
	case was.key != now.key && e.parent.IsMap() && e.node.Key == was.key:
		e.node.Rename(key)
	}
	e.node.Change(e.whole(was), e.whole(now))
	return nil
}

func (e *entry) remove() error {
	if e.alone {
		return errors.New("this is all that its file holds: delete the file, then run 'itemreg build'")
	}
	e.node.Remove()
	return nil
}

// writeFlat changes the label under the key was in a map from items to labels.
func (e *entry) writeFlat(was string, r *joinedRow) error {
	text, changed := r.cells[""]
	if r.isNew {
		var last *patch.Node
		if members := e.node.Members; len(members) > 0 {
			last = members[len(members)-1]
		}
		e.node.Add(last, r.key, text, last)
		return nil
	}
	switch m := e.node.Member(was); {
	case m == nil:
		return patch.ErrLayout
	case r.removed:
		m.Remove()
	default:
		if r.key != was {
			m.Rename(r.key)
		}
		if changed {
			m.Change(r.row.Text, text)
		}
	}
	return nil
}
