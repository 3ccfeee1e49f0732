package project

import (
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// link replaces each reference that goes by a table's own key or numbering with
// the item's full name. The others are left for the commit to resolve.
func (c *Checkout) link() {
	if c.names.indirect || len(c.Project.joins) > 0 {
		c.names.indexKinds()
	}
	s := c.Project.Schema
	if !c.names.indirect || s == nil {
		return
	}
	l := &linker{Checkout: c, missing: map[string]bool{}}
	for _, name := range s.Missing() {
		l.missing[c.names.fold(name)] = true
	}
	// Only its descendants tell which values of a parent with no kind are references.
	lent := map[*source.Record][]string{}
	for i := range c.Records {
		r := &c.Records[i]
		kind := c.kindOf(r)
		l.record(r, kind)
		c.ancestry(r, func(above *source.Record) {
			if above != r && c.kindOf(above) != kind && !slices.Contains(lent[above], kind) {
				lent[above] = append(lent[above], kind)
				l.record(above, kind)
			}
		})
	}
}

type linker struct {
	*Checkout
	missing map[string]bool
	current *source.Record
	path    value.Path
	changed bool
}

func (l *linker) record(r *source.Record, kind string) {
	k := l.Project.Schema.Kind(kind)
	if k == nil || !k.Type().HasRefs() {
		return
	}
	l.current, l.changed = r, false
	fields := r.Fields()
	if l.value(fields, k.Type()); l.changed {
		if err := r.SetFields(fields); err != nil {
			l.fail(err.Error(), "")
		}
	}
}

func (l *linker) fail(message, suggestion string) {
	path := l.path.String()
	p := source.Problem{Place: l.current.PlaceOf(path), Item: l.current.Name, Path: path, Message: message, Suggestion: suggestion}
	l.Errors = append(l.Errors, p)
}

// value links v in place, and returns it. What lacks its declared shape is the commit's to report.
func (l *linker) value(v any, t *schema.Type) any {
	if t == nil || !t.HasRefs() {
		return v
	}
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = l.inside(value.Step{Index: i}, v[i], t.Elem)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			step := value.Step{Key: key, Index: -1}
			if f := t.Field(key); f != nil {
				v[key] = l.inside(step, v[key], f.Type)
			} else if t.Base == schema.Map {
				v[key] = l.inside(step, v[key], t.Elem)
				l.mapKey(v, step, t.Key)
			}
		}
	case string, int64:
		if t.Base == schema.Ref {
			return l.reference(v, t.Kinds)
		}
	}
	return v
}

func (l *linker) inside(step value.Step, v any, t *schema.Type) any {
	l.path = append(l.path, step)
	v = l.value(v, t)
	l.path = l.path[:len(l.path)-1]
	return v
}

func (l *linker) mapKey(m map[string]any, step value.Step, t *schema.Type) {
	name, _ := l.inside(step, step.Key, t).(string)
	if name == step.Key {
		return
	}
	if _, taken := m[name]; taken {
		l.fail("the keys "+value.JSON(step.Key)+" and "+value.JSON(name)+" are one item: remove one", "")
		return
	}
	m[name] = m[step.Key]
	delete(m, step.Key)
}

func (l *linker) reference(v any, kinds []string) any {
	prefixes := l.names.prefixes(kinds)
	indirect := slices.ContainsFunc(prefixes, func(prefix string) bool { return prefix != "" }) ||
		slices.ContainsFunc(kinds, func(kind string) bool { k := l.names.kinds[kind]; return k != nil && k.refBy != "" })
	text := scalarText(v)
	if !indirect || text == "" {
		return v
	}
	m := l.names.find(text, kinds)
	switch {
	case m.direct:
		return v
	case m.record != nil && m.other == nil:
		l.changed = true
		return m.record.Name
	case m.record == nil:
		for _, prefix := range append(prefixes, "") {
			if l.missing[l.names.fold(prefix+text)] {
				l.changed = true
				return prefix + text
			}
		}
	}
	if !l.unread {
		l.fail(l.names.complain(text, kinds, m))
	}
	return v
}
