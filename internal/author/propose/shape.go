package propose

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// A kind is what is known of the items of one kind.
type kind struct {
	name  string
	table *table            // the first that has such items
	shape shape             // of their fields
	names map[string]string // by folded name, without the prefix
	id    string            // the field that can be the game's numeric id
}

// A shape counts what the values at one path look like.
type shape struct {
	values, bools, ints, floats, texts, lists, maps int

	least, most int64
	huge        bool           // an integer is above the range of int64
	distinct    map[string]int // texts and integers
	ownName     int            // texts that are the name of their own item
	time        string         // date, datetime or duration, if its texts are
	isText      bool           // it is translated
	noReference bool           // it looks like one, but has too many values that are not items
	elem        *shape
	members     map[string]*shape
}

func (s *shape) add(v any, item string) {
	if v == nil {
		return
	}
	s.values++
	if t := text(v); t != "" {
		if s.distinct == nil {
			s.distinct = map[string]int{}
		}
		s.distinct[t]++
	}
	switch v := v.(type) {
	case bool:
		s.bools++
	case int64:
		s.ints, s.least, s.most = s.ints+1, min(s.least, v), max(s.most, v)
	case uint64:
		s.ints, s.huge = s.ints+1, true
	case float64:
		s.floats++
	case string:
		if s.texts++; strings.EqualFold(v, item) {
			s.ownName++
		}
	case []any:
		if s.lists++; s.elem == nil {
			s.elem = &shape{}
		}
		for _, e := range v {
			s.elem.add(e, item)
		}
	case map[string]any:
		s.maps++
		for key, e := range v {
			s.member(key).add(e, item)
		}
	}
}

func (s *shape) member(key string) *shape {
	if s.members == nil {
		s.members = map[string]*shape{}
	}
	if s.members[key] == nil {
		s.members[key] = &shape{}
	}
	return s.members[key]
}

// scalar returns the type of values that are all bools, numbers or texts, and else "".
func (s *shape) scalar() string {
	switch {
	case s.values == 0:
	case s.bools == s.values:
		return "bool"
	case s.texts == s.values:
		return "string"
	case s.ints == s.values && s.huge && s.least >= 0:
		return "uint64"
	case s.huge:
	case s.ints == s.values && s.least >= math.MinInt32 && s.most <= math.MaxInt32:
		return "int32"
	case s.ints == s.values:
		return "int64"
	case s.ints+s.floats == s.values && s.least > -1<<53 && s.most < 1<<53:
		return "float64"
	}
	return ""
}

// survey gathers the shapes of all items, with what they inherit.
func (p *proposer) survey() {
	byName, kinds := map[string]*itemreg.Definition{}, map[string]*kind{}
	p.kinds = nil
	for _, t := range p.tables {
		t.kinds = nil
		for i, row := range t.rows {
			byName[strhash.Fold(t.prefix+row.Name)] = &t.rows[i]
		}
	}
	ancestors := func(t *table, row itemreg.Definition) (all []*itemreg.Definition) {
		var climb func(def *itemreg.Definition)
		climb = func(def *itemreg.Definition) {
			names := commit.Definition(*def).Parents()
			if len(names) == 1 && byName[strhash.Fold(t.prefix+def.Parent)] == nil {
				names, _ = source.ReadTags(def.Parent, "") // a cell with several
			}
			for _, name := range names {
				if above := byName[strhash.Fold(t.prefix+name)]; above != nil && len(all) < value.MaxDepth {
					all = append(all, above)
					climb(above)
				}
			}
		}
		climb(&row)
		return all
	}
	for _, t := range p.tables {
		t.ownKinds = slices.ContainsFunc(t.rows, func(row itemreg.Definition) bool {
			return row.Kind != "" || slices.ContainsFunc(ancestors(t, row), func(above *itemreg.Definition) bool { return above.Kind != "" })
		})
		var templates []itemreg.Definition
		for _, row := range t.rows {
			if row.Template && row.Kind == "" && t.ownKinds {
				continue
			}
			for _, above := range ancestors(t, row) {
				if row.Fields = value.Merge(above.Fields, row.Fields); row.Kind == "" {
					row.Kind = above.Kind
				}
			}
			if addOperands(&row); !t.ownKinds {
				row.Kind = t.kind
			}
			if kinds[row.Kind] == nil {
				kinds[row.Kind] = &kind{name: row.Kind, table: t, names: map[string]string{}}
				p.kinds, t.kinds = append(p.kinds, kinds[row.Kind]), append(t.kinds, kinds[row.Kind])
			}
			if row.Template {
				templates = append(templates, row)
			} else {
				kinds[row.Kind].add(t, row)
			}
		}
		// A template need not be complete, so it makes no field less required.
		for _, row := range templates {
			for name, v := range t.fieldsOf(row) {
				if s := kinds[row.Kind].shape.member(name); s.values == 0 {
					s.add(v, row.Name)
				}
			}
		}
	}
	p.kindsByName = map[string][]int{}
	for i, k := range p.kinds {
		for name := range k.names {
			p.kindsByName[name] = withHolder(p.kindsByName[name], i)
		}
	}
	p.chooseIDs()
}

// fieldsOf returns a row's fields without those that have another role.
func (t *table) fieldsOf(row itemreg.Definition) map[string]any {
	fields := make(map[string]any, len(row.Fields))
	maps.Copy(fields, row.Fields)
	for _, name := range append([]string{t.key, t.label}, t.ignore...) {
		if name != "" && !slices.Contains(t.keyParts, name) {
			delete(fields, name)
		}
	}
	return fields
}

func (k *kind) add(t *table, row itemreg.Definition) {
	if k.shape.add(t.fieldsOf(row), row.Name); row.Name != "" {
		k.names[strhash.Fold(row.Name)] = row.Name
	}
}

// chooseIDs declares each field called id whose numbers no item of a larger table has.
func (p *proposer) chooseIDs() {
	taken := map[string]bool{}
	for _, k := range slices.SortedStableFunc(slices.Values(p.kinds), func(a, b *kind) int { return b.shape.values - a.shape.values }) {
		field := k.table.field("id")
		s := k.shape.members[field]
		if s == nil || s.huge || s.ints != s.values || len(s.distinct) != s.values || k.name == "" && len(p.kinds) > 1 {
			continue
		}
		if ids := slices.Collect(maps.Keys(s.distinct)); !slices.ContainsFunc(ids, func(id string) bool { return taken[id] }) {
			k.id = field
			for _, id := range ids {
				taken[id] = true
			}
		}
	}
}
