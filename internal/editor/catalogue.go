package editor

import (
	"cmp"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A catalogue knows which fields and languages the items use. It follows the
// registry by change lists, so that a commit does not cost a walk over all items.
type catalogue struct {
	mu        sync.Mutex
	at        *itemreg.Snapshot
	fields    map[fieldKey]fieldUse
	languages tally
}

// A fieldKey is a top-level field of a kind, or with inner a key of the map in it.
type fieldKey struct{ kind, name, inner string }

type fieldUse struct{ items, numbers, texts, lists, maps int }

// advance brings the catalogue to a newer snapshot. The caller holds the lock.
func (c *catalogue) advance(s *itemreg.Snapshot) {
	if c.at == nil || c.at.Hasher() != s.Hasher() {
		c.fields, c.languages = map[fieldKey]fieldUse{}, tally{}
		for it := range s.All() {
			c.count(it, 1)
		}
	} else if c.at != s {
		// An item that another is merged into is the New of more than one change.
		seen := map[*itemreg.Item]bool{nil: true}
		once := func(it *itemreg.Item, n int) {
			if !seen[it] {
				seen[it] = true
				c.count(it, n)
			}
		}
		for _, change := range s.Changes(c.at) {
			once(change.Old, -1)
			once(change.New, 1)
		}
	}
	c.at = s
}

func (c *catalogue) count(it *itemreg.Item, n int) {
	note := func(key fieldKey, v any) {
		use := c.fields[key]
		switch v.(type) {
		case int64, uint64, float64:
			use.numbers += n
		case string:
			use.texts += n
		case []any:
			use.lists += n
		case map[string]any:
			use.maps += n
		}
		use.items += n
		key = fieldKey{strings.Clone(key.kind), strings.Clone(key.name), strings.Clone(key.inner)} // not to keep the item's load alive
		if c.fields[key] = use; use.items == 0 {
			delete(c.fields, key)
		}
	}
	for name, v := range it.Fields() {
		note(fieldKey{it.Kind(), name, ""}, v)
		inner, _ := v.(map[string]any)
		for key, v := range inner {
			if key != "" {
				note(fieldKey{it.Kind(), name, key}, v)
			}
		}
	}
	for lang := range it.Labels() {
		c.languages.add(strings.Clone(lang), n)
	}
}

// fieldNames returns the top-level fields that are declared or used.
func (c *catalogue) fieldNames(s *itemreg.Snapshot) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance(s)
	names := map[string]bool{}
	for key := range c.fields {
		names[key.name] = true
	}
	for _, k := range kindsOf(s.Schema()) {
		for _, f := range k.Fields {
			names[f.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// shape returns the shape that all values at a path have in the items of a kind, or anyType.
func (c *catalogue) shape(s *itemreg.Snapshot, kind string, path value.Path) *schema.Type {
	if len(path) > 2 || path[len(path)-1].Index >= 0 {
		return anyType
	}
	key := fieldKey{kind: kind, name: path[0].Key}
	if len(path) == 2 {
		key.inner = path[1].Key
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance(s)
	switch use := c.fields[key]; use.items {
	case 0:
	case use.texts:
		return textType
	case use.lists:
		return listType
	case use.maps:
		return mapType
	}
	return anyType
}

// A columnInfo offers a field as a column of the table or an axis of a chart.
type columnInfo struct {
	Path     string         `json:"path"`
	Keys     []string       `json:"keys"`
	Items    int            `json:"items"`
	Kinds    map[string]int `json:"kinds"`
	Number   bool           `json:"number"`
	Compound bool           `json:"compound"`

	numbers int
}

// survey returns the most used columns, declared fields first, and the languages.
func (c *catalogue) survey(s *itemreg.Snapshot) ([]*columnInfo, []count) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance(s)
	byPath := map[string]*columnInfo{}
	add := func(key fieldKey, use fieldUse) {
		path, keys := columnPath(key.name), []string{key.name}
		if key.inner != "" {
			path, keys = value.JoinKey(path, key.inner), append(keys, key.inner)
		}
		info := byPath[path]
		if info == nil {
			info = &columnInfo{Path: path, Keys: keys, Kinds: map[string]int{}}
			byPath[path] = info
		}
		info.Items += use.items
		info.Kinds[key.kind] += use.items
		info.numbers += use.numbers
		info.Number, info.Compound = info.numbers*2 > info.Items, info.Compound || use.lists+use.maps > 0
	}
	for key, use := range c.fields {
		add(key, use)
	}
	var declared []string
	for _, k := range kindsOf(s.Schema()) {
		for _, f := range k.Fields {
			add(fieldKey{kind: k.Name, name: f.Name}, fieldUse{})
			declared = append(declared, f.Name)
		}
	}
	list := slices.SortedFunc(maps.Values(byPath), func(a, b *columnInfo) int {
		return cmp.Or(len(a.Keys)-len(b.Keys), b.Items-a.Items, strings.Compare(a.Path, b.Path))
	})
	list = list[:min(len(list), maxCounts)]
	rank := func(info *columnInfo) uint { return uint(slices.Index(declared, info.Keys[0])) } // the undeclared come last
	slices.SortStableFunc(list, func(a, b *columnInfo) int { return cmp.Compare(rank(a), rank(b)) })
	return orEmpty(list), counts(c.languages.counts())
}

type description struct {
	Name      string               `json:"name"`
	Revision  uint64               `json:"revision"`
	Items     int                  `json:"items"`
	ReadOnly  bool                 `json:"read_only"`
	Built     bool                 `json:"built"`
	TimeZone  string               `json:"time_zone"`
	Languages []count              `json:"languages"`
	Columns   []*columnInfo        `json:"columns"`
	Templates []link               `json:"templates"`
	Kinds     map[string]*typeInfo `json:"kinds"`
	Records   map[string]*typeInfo `json:"records"`
	Layers    *layerList           `json:"layers,omitempty"`
}

func (e *Editor) describe(*http.Request) (any, error) {
	s := e.reg.Snapshot()
	d := description{Name: filepath.Base(e.db), Revision: s.Revision(), Items: s.Len(), ReadOnly: e.opts.ReadOnly, Templates: []link{}}
	_, d.Built = project.Built(s, e.db)
	d.Layers = e.layersOf(s)
	d.TimeZone = cmp.Or(s.Schema().TimeZone(), "UTC")
	d.Columns, d.Languages = e.catalogue.survey(s)
	d.Kinds, d.Records = describeSchema(s.Schema())
	for _, it := range s.Templates() {
		d.Templates = append(d.Templates, linkTo(it, ""))
	}
	return d, nil
}
