package project

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/relative"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// link replaces each reference that goes by a table's own key or numbering with
// the item's full name. The others are left for the commit to resolve.
func (c *Checkout) link() {
	s := c.Project.Schema
	if !c.names.indirect || s == nil {
		return
	}
	l := &linker{Checkout: c, missing: map[string]bool{}, indirect: map[*schema.Type]bool{}, fields: map[string]map[string]*schema.Type{}}
	for _, name := range s.Missing() {
		l.missing[c.names.fold(name)] = true
	}
	// Only its descendants tell which values of a parent with no kind are references.
	lent := map[*source.Record][]string{}
	for i := range c.Records {
		r := c.Records[i]
		kind := c.KindOf(r)
		l.record(r, kind)
		if r.Parent == "" && !r.Layered() {
			continue
		}
		c.ancestry(r, func(above *source.Record) {
			if above != r && c.KindOf(above) != kind && !slices.Contains(lent[above], kind) {
				lent[above] = append(lent[above], kind)
				l.record(above, kind)
			}
		})
	}
}

type linker struct {
	*Checkout
	missing  map[string]bool
	indirect map[*schema.Type]bool              // whether references of a type can need linking
	fields   map[string]map[string]*schema.Type // by kind, those that can hold such references

	// Of the value in hand.
	current *source.Record
	field   string // its path
	changed bool
}

// record links the references of a record's stack. What lacks its declared shape is the commit's to report.
func (l *linker) record(item *source.Record, kind string) {
	fields := l.fieldsOf(kind)
	if len(fields) == 0 {
		return
	}
	for _, r := range item.Stack() {
		if l.current = r; r.ChangeFields(fields, l.value) != nil || l.relative(l.Project.Schema.Kind(kind).Type()) != nil {
			l.fail("", value.TooLarge().Error(), "")
		}
	}
}

// relative links the references among the operands of the record in hand. Only what is appended has to exist.
func (l *linker) relative(t *schema.Type) error {
	changes := l.current.Relative()
	if changes == nil {
		return nil
	}
	for _, op := range relative.Ops() {
		for _, field := range slices.Sorted(maps.Keys(changes[op])) {
			errs := len(l.Errors)
			l.field = commit.OperandPath(op, value.JoinKey("", field))
			changes[op][field] = relative.MapRefs(op, t, map[string]any{field: changes[op][field]}, l.reference)[field]
			if op != relative.Append {
				l.Errors = l.Errors[:errs]
			}
		}
	}
	return l.current.SetRelative(changes)
}

func (l *linker) value(field string, t *schema.Type, v any) (any, bool) {
	l.field, l.changed = value.JoinKey("", field), false
	v, clashes := t.WalkRefs(v, l.reference)
	for _, p := range clashes {
		l.fail(p.Path, p.Message, "")
	}
	return v, l.changed
}

func (l *linker) fieldsOf(kind string) map[string]*schema.Type {
	fields, known := l.fields[kind]
	if k := l.Project.Schema.Kind(kind); !known && k != nil {
		fields = map[string]*schema.Type{}
		for _, f := range k.Fields {
			inner := cmp.Or(f.Type.Elem, f.Type)
			if plain := inner.Base == schema.Ref && f.Type.Base != schema.Map && !l.isIndirect(inner); f.Type.HasRefs() && !plain {
				fields[f.Name] = f.Type
			}
		}
		l.fields[kind] = fields
	}
	return fields
}

// fail reports a problem at a path inside the field in hand.
func (l *linker) fail(inner, message, suggestion string) {
	path := joinPaths(l.field, inner)
	p := source.Problem{Place: l.current.PlaceOfFault(path, message), Item: l.current.Name, Path: path, Message: message, Suggestion: suggestion}
	l.Errors = append(l.Errors, p)
}

func (l *linker) isIndirect(t *schema.Type) bool {
	is, known := l.indirect[t]
	if !known {
		is = slices.ContainsFunc(l.names.prefixes(t.Kinds), func(prefix string) bool { return prefix != "" }) ||
			slices.ContainsFunc(t.Kinds, func(kind string) bool { k := l.names.kinds[kind]; return k != nil && k.refBy != "" })
		l.indirect[t] = is
	}
	return is
}

func (l *linker) reference(ref schema.Occurrence) any {
	v, kinds, text := ref.Value, ref.Type.Kinds, scalarText(ref.Value)
	if !l.isIndirect(ref.Type) || text == "" {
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
		for _, prefix := range append(l.names.prefixes(kinds), "") {
			if l.missing[l.names.fold(prefix+text)] {
				l.changed = true
				return prefix + text
			}
		}
	}
	if !l.unread {
		message, suggestion := l.names.complain(text, kinds, m)
		l.fail(ref.Path(), message, suggestion)
	}
	return v
}
