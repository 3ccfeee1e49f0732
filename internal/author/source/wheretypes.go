package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// A condition is the setting "where" as it is for the records of one kind.
type condition struct {
	expr  *formula.Expr
	types map[string]*schema.Type // of the names that it reads, nil where nothing declares one
}

// A lineage is what a record says of its kind.
type lineage struct {
	kind     string
	inherits bool // it has a parent
}

// lineageFields returns the names under which a record may give its kind and its parent.
func (o *Options) lineageFields() (kind, parent string) {
	return cmp.Or(o.KindField, "kind"), cmp.Or(o.Parent, "parent")
}

// conditionFor returns the condition for the records of a lineage.
func (f *filter) conditionFor(of lineage) *condition {
	if f.schema == nil {
		of = lineage{}
	}
	c := f.conditions[of]
	if c == nil {
		c = &condition{types: map[string]*schema.Type{}}
		for _, name := range f.reads {
			c.types[name] = f.typeOf(name, lineage{f.kindName(cmp.Or(of.kind, f.opts.Kind)), of.inherits})
		}
		c.expr, _, _ = formula.CompileOpen(f.opts.Where, func(name string) *schema.Type { return c.types[name] }) // the options have been checked
		f.conditions[of] = c
	}
	return c
}

// typeOf returns the type that a header, the options or the schema give a field, or nil.
// Where a record inherits its kind, those that declare the field must agree.
func (f *filter) typeOf(name string, of lineage) *schema.Type {
	if t := cmp.Or(f.headerTypes[name], f.namedType(name)); t != nil {
		return t
	}
	_, t := f.opts.FieldOf(name, f.schema.Kind(of.kind).Type())
	if of.kind == "" && of.inherits && t == nil {
		for _, k := range f.schema.Kinds() {
			if _, own := f.opts.FieldOf(name, k.Type()); t == nil {
				t = own
			} else if own != nil && own.String() != t.String() {
				return nil
			}
		}
	}
	if t == nil && strings.EqualFold(name, "tags") {
		return &schema.Type{Base: schema.List, Elem: stringType}
	}
	return t
}

// noteDoubts notes the texts in the condition that are no value of their enum, once all records have been judged.
// If those give their own kinds, a text may also be meant for a kind that only another file has.
func (f *filter) noteDoubts() {
	var exprs []*formula.Expr
	kindsVary := false
	byKind := func(a, b lineage) int { return cmp.Compare(a.kind, b.kind) }
	for _, of := range slices.SortedFunc(maps.Keys(f.conditions), byKind) {
		exprs, kindsVary = append(exprs, f.conditions[of].expr), kindsVary || of.kind != ""
	}
	for _, k := range f.schema.Kinds() {
		if kindsVary && slices.ContainsFunc(f.reads, func(name string) bool { _, t := f.opts.FieldOf(name, k.Type()); return t != nil }) {
			exprs = append(exprs, f.conditionFor(lineage{kind: k.Name}).expr)
		}
	}
	for _, err := range formula.Doubts(exprs...) {
		f.out.Doubts, f.out.Unread = append(f.out.Doubts, err.Error()), true
	}
}

// reportDoubts reports each fault of a condition once, however many files have met it.
func (s *Set) reportDoubts(opts *Options, files []*File) {
	var told []string
	for _, f := range files {
		for _, doubt := range f.Doubts {
			if !slices.Contains(told, doubt) {
				told, s.Errors = append(told, doubt), append(s.Errors, parse.Errorf(Place{File: f.Path}, "%s: %s", opts.setting("where"), doubt))
			}
		}
	}
}

// setField gives the condition the value that read returns. The errors in reading it count
// only if the condition gets as far as this field, since a record that is left out may be unfinished.
func (f *filter) setField(name string, read func() any) {
	before := len(f.out.Errors)
	if f.fields[name] = read(); len(f.out.Errors) > before {
		f.fields[name], f.out.Errors = slices.Clone(f.out.Errors[before:]), f.out.Errors[:before]
	}
}

// stored returns a node's value as the registry would store it under the type t, which may be nil.
func (f *filter) stored(n *parse.Node, t *schema.Type) any {
	return f.respell(n, f.value(n, t), t)
}

func (f *filter) respell(n *parse.Node, v any, t *schema.Type) any {
	if untyped(t) || v == nil {
		return v
	}
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = f.respell(n, v[i], elemOf(t))
		}
		return v
	case map[string]any:
		members := make(map[string]any, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			_, inner := f.member(t.For(v), key)
			if stored, ok := storedText(t.Key, key); ok {
				members[stored] = f.respell(n, v[key], inner)
			} else {
				members[key] = v[key]
			}
		}
		return members
	}
	text, isText := v.(string)
	switch t.Base {
	case schema.Enum, schema.String:
		if stored, ok := storedText(t, plainText(v)); ok {
			return stored
		} else if t.Base == schema.Enum || isTime(t) {
			f.misfit(n, plainText(v), t)
		}
	case schema.Int, schema.Uint, schema.Float, schema.Bool:
		if isText && !f.current.expr.Mentions(text) { // as in price != "TBD"
			f.misfit(n, text, t)
		}
	default:
	}
	return v
}

func (f *filter) misfit(n *parse.Node, text string, t *schema.Type) {
	if !f.unsure {
		p := f.problem(n, "%s is not a value of %s, and %s reads it", parse.Quote(text), t, f.opts.setting("where"))
		p.Suggestion = suggest.Nearest(text, t.Values)
		f.out.Errors = append(f.out.Errors, p)
	}
}
