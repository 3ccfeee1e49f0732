// Package diff compares two snapshots field by field.
package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// What an [Entry] can be about.
const (
	Item     = "item"
	Template = "template"
	Registry = "registry" // the schema, retired names, data version, algorithm and orders
)

// An Entry is one thing that differs.
type Entry struct {
	Op      itemreg.Op `json:"op"`
	What    string     `json:"what"`
	Name    string     `json:"name,omitempty"`
	OldName string     `json:"old_name,omitempty"` // if renamed
	Fields  []Field    `json:"fields,omitempty"`   // all of them for what was added or removed
	Layer   string     `json:"layer,omitempty"`    // if the difference shows only with that layer on
	Kind    string     `json:"-"`
}

// A Field is one value that differs. Its path is that of an item's field, or
// starts with $ for the rest: $name, $kind, $parent, $tags, $labels.LANG and
// $redirects. $own comes before a path at which only what the item itself says
// differs, as when it overrides a value with the same one. What it says includes
// $multiply.PATH and the other changes, $on_unfit, and $layers.NAME before any of these.
type Field struct {
	Path     string
	Old, New *Value // nil if absent
}

// A Value is a field's value that marshals exactly.
type Value struct{ V any }

// Optional returns v as a [Value], or nil if v is nil.
func Optional(v any) *Value {
	if v == nil {
		return nil
	}
	return &Value{V: v}
}

// MarshalJSON writes the value as [value.JSON] does.
func (v *Value) MarshalJSON() ([]byte, error) { return value.AppendJSON(nil, v.V), nil }

// MarshalJSON leaves out the side on which the value is absent.
func (f Field) MarshalJSON() ([]byte, error) {
	b := value.AppendJSON([]byte(`{"path":`), f.Path)
	if f.Old != nil {
		b = value.AppendJSON(append(b, `,"old":`...), f.Old.V)
	}
	if f.New != nil {
		b = value.AppendJSON(append(b, `,"new":`...), f.New.V)
	}
	return append(b, '}'), nil
}

// Snapshots lists what differs: the registry itself, then templates and items
// by name. The result is never nil. Items are compared as readers see them, so
// a registry does not differ from its release copy. Edits to relative changes and
// to what layers say are listed too, but not the records that only come or go with their layer.
func Snapshots(from, to *itemreg.Snapshot) []Entry {
	return Outline(from, to, func(Entry) bool { return true })
}

// Outline is [Snapshots] with the fields of only those items and templates that
// detailed accepts, which spares decoding the others that came or went.
func Outline(from, to *itemreg.Snapshot, detailed func(Entry) bool) []Entry {
	c := comparison{detailed: detailed, release: from.Stripped() || to.Stripped(), rehashed: from.Hasher() != to.Hasher()}
	c.switched = sync.OnceValue(func() bool { return switched(from, to) })
	if c.release && !c.rehashed {
		c.names = map[string]string{}
		for _, e := range slices.Concat(from.Names(), to.Names()) {
			c.names[e.Hash.Hex()] = e.Name
		}
	}
	entries := []Entry{}
	if fields := append(c.registries(from, to), orders(from, to)...); len(fields) > 0 {
		entries = append(entries, Entry{Op: itemreg.Changed, What: Registry, Fields: fields})
	}
	if !c.release {
		entries = append(entries, c.entries(Template, byName(from.Templates(), to.Templates(), from.Template, to.Template))...)
	}
	if !c.rehashed {
		return append(entries, c.entries(Item, followFreed(from, to, to.Changes(from)))...)
	}
	return append(entries, c.entries(Item, byName(slices.Collect(from.All()), slices.Collect(to.All()), from.Lookup, to.Lookup))...)
}

type comparison struct {
	detailed func(Entry) bool
	release  bool              // one side lacks templates and what items themselves say
	rehashed bool              // the sides hash names differently
	names    map[string]string // by hash as text, where one side may lack them
	switched func() bool       // the sides were built with different layers
}

type finder func(name string) (*itemreg.Item, bool)

// byName pairs items where hashes cannot.
func byName(from, to []*itemreg.Item, inFrom, inTo finder) (changes []itemreg.Change) {
	paired := map[*itemreg.Item]bool{}
	for _, old := range from {
		c := itemreg.Change{Op: itemreg.Removed, Old: old}
		if now, ok := inTo(old.Name()); ok {
			c.Op, c.New, paired[now] = itemreg.Renamed, now, true
			if same, _ := inFrom(now.Name()); same == old {
				c.Op = itemreg.Changed
			}
		}
		if c.Old != c.New {
			changes = append(changes, c)
		}
	}
	for _, now := range to {
		if !paired[now] {
			changes = append(changes, itemreg.Change{Op: itemreg.Added, New: now})
		}
	}
	return changes
}

func (c comparison) entries(what string, changes []itemreg.Change) []Entry {
	type named struct {
		name  string
		index int
	}
	order := make([]named, len(changes))
	for i, change := range changes {
		order[i] = named{c.name(cmp.Or(change.New, change.Old).Name()), i}
	}
	slices.SortFunc(order, func(a, b named) int { return cmp.Or(strings.Compare(a.name, b.name), a.index-b.index) })
	entries := make([]Entry, 0, len(changes))
	for _, n := range order {
		change := changes[n.index]
		e := Entry{Op: change.Op, What: what, Name: n.name, Kind: cmp.Or(change.New, change.Old).Kind()}
		if e.Op == itemreg.Renamed {
			e.OldName = c.name(change.Old.Name())
		}
		if c.detailed(e) {
			e.Fields = c.fields(change)
			if len(e.Fields) == 0 && e.Op == itemreg.Changed {
				continue
			}
		} else if e.Op == itemreg.Changed && len(c.results(change)) == 0 && len(c.fields(change)) == 0 {
			continue
		}
		entries = append(entries, e)
	}
	return entries
}

func (c comparison) fields(change itemreg.Change) []Field {
	fields := c.results(change)
	if change.Op != itemreg.Changed || c.release {
		return fields
	}
	old, now := change.Old.Definition(), change.New.Definition()
	switch {
	case !sameLayers(old, now) && c.switched():
		return fields
	case len(fields) == 0:
		return compareDefinitions("$own", old, now)
	}
	// A result tells of an edit to a plain value, but not of which change or layer was edited.
	return append(fields, compareChanges("$own", old, now)...)
}

// results compares what readers see.
func (c comparison) results(change itemreg.Change) []Field {
	old, now := c.resolved(change.Old, change.Op), c.resolved(change.New, change.Op)
	if change.Op != itemreg.Changed {
		delete(old.header, "name")
		delete(now.header, "name")
	}
	return compare("", old, now)
}

type parts struct{ header, fields map[string]any }

func partsOf(def itemreg.Definition) parts {
	labels := map[string]any{}
	for lang, label := range def.Labels {
		labels[lang] = label
	}
	header := map[string]any{"name": def.Name, "kind": def.Kind, "parent": def.Parent, "tags": list(def.Tags)}
	if len(def.MoreParents) > 0 {
		header["parent"] = list(commit.Definition(def).Parents())
	}
	maps.DeleteFunc(header, func(_ string, v any) bool { return v == nil || v == "" })
	header["labels"] = labels
	return parts{header, def.Fields}
}

// list returns nil for no texts.
func list(texts []string) any {
	if len(texts) == 0 {
		return nil
	}
	v, _ := value.Normalize(texts)
	return v
}

func (c comparison) resolved(it *itemreg.Item, op itemreg.Op) parts {
	if it == nil {
		return partsOf(itemreg.Definition{})
	}
	result := itemreg.Definition{Name: it.Name(), Kind: it.Kind(), Parent: it.Parent(), Tags: it.Tags(), Labels: it.Labels(), Fields: it.Fields()}
	if parents := it.Parents(); len(parents) > 1 && !c.release { // a release copy knows only the first
		result.MoreParents = parents[1:]
	}
	p := partsOf(result)
	// A rename says it all, and thousands of items may be merged into one.
	if op != itemreg.Renamed {
		redirects := it.Redirects()
		if c.rehashed {
			slices.Sort(redirects) // they come in the order of their hashes
		}
		if len(redirects) > 0 {
			p.header["redirects"] = list(redirects)
		}
	}
	if c.names != nil {
		p = parts{c.reveal(p.header).(map[string]any), c.reveal(p.fields).(map[string]any)}
	}
	return p
}

func (c comparison) name(text string) string { return cmp.Or(c.names[text], text) }

// reveal puts names in place of hashes as text.
func (c comparison) reveal(v any) any {
	switch v := v.(type) {
	case string:
		return c.name(v)
	case []any:
		for i, e := range v {
			v[i] = c.reveal(e)
		}
	case map[string]any:
		named := make(map[string]any, len(v))
		for k, e := range v {
			named[c.name(k)] = c.reveal(e)
		}
		return named
	}
	return v
}

// registries compares what belongs to no item. It leaves out what the two are known
// to share, since a log compares a thousand pairs.
func (c comparison) registries(from, to *itemreg.Snapshot) []Field {
	var retiredBefore, retiredNow []string
	if c.rehashed {
		retiredBefore, retiredNow = from.Retired(), to.Retired()
	} else {
		retiredNow, retiredBefore = to.RetiredChanges(from)
	}
	withSchema := from.Schema() != to.Schema()
	return Values(c.registry(from, retiredBefore, withSchema), c.registry(to, retiredNow, withSchema))
}

func (c comparison) registry(s *itemreg.Snapshot, retiredNames []string, withSchema bool) map[string]any {
	retired := map[string]any{}
	for _, name := range retiredNames {
		retired[c.name(name)] = true
	}
	m := map[string]any{"hash": s.Hasher().String(), "data_version": int64(s.DataVersion()), "retired": retired, "schema": map[string]any{}}
	if withSchema && s.Schema() != nil {
		text, _ := s.Schema().MapNames(c.name).MarshalJSON() // it was stored, so it marshals
		m["schema"], _ = value.ParseJSON(text)
	}
	return m
}

func compare(prefix string, from, to parts) []Field {
	fields := Values(from.header, to.header)
	for i := range fields {
		fields[i].Path = "$" + fields[i].Path
	}
	fields = append(fields, Values(from.fields, to.fields)...)
	for i := range fields {
		if prefix != "" && fields[i].Path[0] != '[' {
			fields[i].Path = "." + fields[i].Path
		}
		fields[i].Path = prefix + fields[i].Path
	}
	return fields
}

// Values lists the differences of two maps, by path. Lists of one length are
// compared element by element, and others whole.
func Values(from, to map[string]any) []Field { return appendValues(nil, "", &Value{from}, &Value{to}) }

func appendValues(fields []Field, path string, from, to *Value) []Field {
	if from == nil || to == nil {
		return append(fields, Field{path, from, to})
	}
	fromMap, ok1 := from.V.(map[string]any)
	toMap, ok2 := to.V.(map[string]any)
	if ok1 && ok2 {
		for _, k := range value.SortedKeys(fromMap, toMap) {
			fields = appendValues(fields, value.JoinKey(path, k), member(fromMap, k), member(toMap, k))
		}
		return fields
	}
	fromList, ok1 := from.V.([]any)
	toList, ok2 := to.V.([]any)
	if ok1 && ok2 && len(fromList) == len(toList) {
		for i := range fromList {
			fields = appendValues(fields, value.JoinIndex(path, i), &Value{fromList[i]}, &Value{toList[i]})
		}
		return fields
	}
	if value.JSON(from.V) != value.JSON(to.V) {
		fields = append(fields, Field{path, from, to})
	}
	return fields
}

func member(m map[string]any, key string) *Value {
	if v, ok := m[key]; ok {
		return &Value{v}
	}
	return nil
}
