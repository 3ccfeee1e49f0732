package writeback

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/syntax/patch"
	"github.com/itemreg/itemreg/schema"
)

// A document is a JSON or YAML file.
type document struct {
	*patch.Document
	named map[lineOf]map[string]*patch.Node // the records by their keys, since one line may have them all
}

type lineOf struct {
	in   *source.Input
	line int
}

func readDocument(in *source.Input, text string, plain bool) (*document, error) {
	d, err := patch.ReadDocument(text, in.Format != source.YAML)
	if err != nil {
		return nil, err
	}
	d.Plain = plain
	return &document{Document: d, named: map[lineOf]map[string]*patch.Node{}}, nil
}

// An entry is a record of a JSON or YAML file.
type entry struct {
	in     *source.Input
	opts   *source.Options
	node   *patch.Node // for a new record, the one that it follows, or nil
	parent *patch.Node
	isNew  bool
	keyed  bool // it is named by its key in a map of records
	unreal bool // its source has that dialect
	alone  bool // it is all that its file holds
}

func (d *document) record(in *source.Input, opts source.Options, rec *source.Record, add bool) (*entry, error) {
	e := &entry{in: in, opts: &opts, isNew: add, unreal: opts.Dialect == source.Unreal, keyed: in.Key == "" && !opts.Keyless && !in.Single}
	if rec == nil {
		if e.parent = emptyContainer(d.Document, in); e.parent == nil {
			return nil, patch.ErrLayout
		}
		if e.keyed = e.parent.IsMap(); !add {
			e.node = e.parent
		}
		return e, nil
	}
	keyOf, key := func(n *patch.Node) string { return keyIn(n, in) }, strings.TrimPrefix(rec.WrittenName(), opts.Prefix)
	if e.keyed {
		keyOf = func(n *patch.Node) string { return n.Key }
	} else if opts.Keyless {
		keyOf, key = placeInList, strconv.Itoa(rec.Index())
	}
	at := lineOf{in, rec.Place().Line}
	candidates := d.MapsOn(at.line)
	if d.named[at] == nil {
		d.named[at] = map[string]*patch.Node{}
		for _, n := range slices.Backward(candidates) {
			d.named[at][strings.TrimSpace(keyOf(n))] = n
		}
	}
	if e.node = d.named[at][key]; e.node == nil {
		// If none has its name, it is the outermost on its line.
		if i := slices.IndexFunc(candidates, func(n *patch.Node) bool { return n.Parent != d.Root || in.At == "" }); i >= 0 {
			e.node = candidates[i]
		}
	}
	if e.node == nil {
		return nil, patch.ErrLayout
	}
	e.parent = e.node.Parent
	e.alone = e.parent == d.Root && len(d.Root.Members) == 1 && in.Format != source.JSONLines || e.parent.IsMap() && !e.keyed && in.Records == 1
	return e, nil
}

// keyIn returns the key that a record has among its members.
func keyIn(n *patch.Node, in *source.Input) string {
	var texts []string
	for _, name := range in.KeyFields() {
		if text := textOf(n.Member(name).Value()); text != "" && (in.KeyParts != nil || texts == nil) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, source.KeySeparator)
}

func placeInList(n *patch.Node) string {
	if !n.Parent.IsList() {
		return ""
	}
	return strconv.Itoa(n.Index())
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
		for name, v := range c.fields {
			m[e.in.KeyOf(name, e.opts)] = v
		}
	} else if len(c.fields) > 0 {
		m["fields"] = c.fields
	}
	for op, operands := range c.changes {
		if len(operands) > 0 {
			key := e.in.ChangeKey(op, e.opts)
			if i := slices.IndexFunc(e.members(), func(n *patch.Node) bool { return e.opts.OpOf(n.Key) == op }); i >= 0 {
				key = e.members()[i].Key
			}
			m[key] = e.operands(key, op, operands)
		}
	}
	maps.Copy(m, c.parts)
	// A key that is a declared field too, such as a numeric id, keeps its type.
	if field := cmp.Or(c.keyField, e.in.Key); field != "" && !e.keyed && c.key != "" && textOf(m[field]) != c.key {
		m[field] = c.key
	}
	return m
}

// members returns the members that the record has in its file.
func (e *entry) members() []*patch.Node {
	if e.isNew {
		return nil
	}
	return e.node.Members
}

// operands returns the operands of an operation as the record has them under a key.
func (e *entry) operands(key, op string, operands map[string]any) map[string]any {
	written, _ := e.part(key).(map[string]any)
	m := map[string]any{}
	for name, v := range underTagNames(e.opts, op, operands, slices.Sorted(maps.Keys(written))) {
		m[e.in.KeyOf(name, e.opts)] = v
	}
	return m
}

func (e *entry) write(was, now content, t *schema.Type) error {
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
	old := e.node.Value()
	if own := e.node.Member("fields"); e.in.Native && own != nil {
		old = own.Value()
	}
	was.fields, _ = keepPlain(old, was.fields, t, cmp.Or(e.opts.Lang, "en")).(map[string]any)
	now.fields, _ = keepPlain(old, now.fields, t, cmp.Or(e.opts.Lang, "en")).(map[string]any)
	var before, after any = e.whole(was), e.whole(now)
	if e.unreal {
		before, after = inUnrealTerms(e.node.Value(), before, after)
	}
	e.node.Change(before, after)
	return nil
}

func (e *entry) remove() error {
	if e.alone {
		return errors.New("this is all that its file holds: delete the file, then run 'itemreg build'")
	}
	// In a list that starts with null the positions are ids, so the records below must keep theirs.
	if first := e.parent.Members[0]; e.parent.IsList() && !first.IsMap() && first.Value() == nil {
		e.node.Change(e.node.Value(), nil)
	} else {
		e.node.Remove()
	}
	return nil
}
