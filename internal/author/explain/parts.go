package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A part is a member of a map, or an entry of a list with a key.
type part struct {
	id      string // equal for two parts that merge, however their keys are spelt
	step    string // a member's key, or an entry's as "item=iron_bar"
	isEntry bool
	index   int // of an entry
	of      *schema.Type
	value   any
}

// in returns the path by which the part is read from the value at a path.
func (p part) in(path string) string {
	if p.isEntry {
		return value.JoinIndex(path, p.index)
	}
	return value.JoinKey(path, p.step)
}

func typeOfPart(of *schema.Type, key string, isEntry bool) *schema.Type {
	if isEntry && of != nil {
		return of.Elem
	}
	return of.Member(key)
}

// A splitter takes values apart as inheritance merges them.
type splitter struct{ compare schema.ConformOptions }

func newSplitter(s *itemreg.Snapshot) splitter {
	return splitter{schema.ConformOptions{Resolve: func(v any, _ []string) (any, string, string) {
		text := fmt.Sprint(v)
		it, found := s.Lookup(text)
		if id, err := strconv.ParseInt(text, 10, 64); err == nil && (!found || v != any(text)) {
			if owner, owned := s.ByID(id); owned {
				it, found = owner, true
			}
		}
		if found {
			v = it.Name()
		}
		return v, "", ""
	}}}
}

// split returns the parts of a value, or false if it is laid over others whole.
func (s splitter) split(of *schema.Type, v any) (parts []part, merges bool) {
	if m, isMap := v.(map[string]any); isMap {
		of = of.For(m)
		for _, key := range slices.Sorted(maps.Keys(m)) {
			p := s.member(of, key)
			p.value = m[key]
			parts = append(parts, p)
		}
		return parts, true
	}
	list, isList := v.([]any)
	if !isList || !fieldtype.IsKeyed(of) {
		return nil, false
	}
	for i, entry := range list {
		p := s.entry(of, entry)
		p.index, p.value = i, entry
		parts = append(parts, p)
	}
	return parts, true
}

func (s splitter) member(of *schema.Type, key string) part {
	p := part{id: key, step: key, of: of.Member(key)}
	if of != nil && of.Base == schema.Map && of.Key.Base != schema.String {
		p.id = inherit.Identity(&schema.Type{Base: schema.List, Elem: of.Key}, key, s.compare)
	}
	return p
}

// entry takes an entry of a list, or its key alone.
func (s splitter) entry(of *schema.Type, entry any) part {
	key := entry
	if m, isMap := entry.(map[string]any); isMap {
		key = m[of.By]
	}
	text, _ := key.(string)
	return part{id: inherit.Identity(of, entry, s.compare), step: of.By + "=" + cmp.Or(text, value.JSON(key)), isEntry: true, of: of.Elem}
}

// named returns the part of a trail's value that a key in the path of a relative change means.
func (s splitter) named(t *trail, of *schema.Type, key string) part {
	if !fieldtype.IsKeyed(of) {
		return s.member(t.narrowed(of), key)
	}
	p := s.entry(of, key)
	if number, err := value.ParseJSON([]byte(key)); err == nil && t.parts[p.id] == nil {
		return s.entry(of, number)
	}
	return p
}
