// Package formula evaluates expressions over items: the rules of a schema, such
// as "sell <= price", its computed defaults, release rules, and the filters and
// formulas of tools.
//
// The syntax is that of expr (expr-lang.org). The package walks expr's syntax
// tree itself, because expr's machine computes in Go's int, which wraps around
// and is 32 bits wide on some platforms. Here integers are exact from -2^63 to
// 2^64-1 and an error beyond, no function reads a clock, and the work of one
// evaluation is bounded. The manual's page on schemas lists the operators and
// functions.
//
// A field that is absent or null is nil, and so is arithmetic on it. In a
// schema's rule a comparison with it is undecided, and only a rule that comes
// out false is broken. In an [Expr] the comparison is false.
//
// Everything here is safe for concurrent use.
package formula

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula/change"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// An Item is what an [Expr] reads.
type Item struct {
	Name, Kind, Parent string
	Tags               []string
	Labels             map[string]string
	Fields             map[string]any
	Template           bool
}

// A Source is an item as readers see it: an *itemreg.Item.
type Source interface {
	Name() string
	Kind() string
	Parent() string
	Tags() []string
	Labels() map[string]string
	Fields() map[string]any
	IsTemplate() bool
}

// Of returns what an [Expr] reads of a stored item, with all that it inherits.
func Of(it Source) Item {
	return Item{it.Name(), it.Kind(), it.Parent(), it.Tags(), it.Labels(), it.Fields(), it.IsTemplate()}
}

// OfDefinition returns what an [Expr] reads of a definition's own values, whose maps it shares.
func OfDefinition(d commit.Definition) Item {
	return Item{d.Name, d.Kind, d.Parent, d.Tags, d.Labels, d.Fields, d.Template}
}

// FieldNames returns, for a [Scope], the sorted names of the fields that s
// declares or that any of items has. s may be nil.
func FieldNames[S Source](s *schema.Schema, items iter.Seq[S]) []string {
	names := map[string]any{}
	for _, k := range append(s.Kinds(), s.Kind("")) {
		for _, name := range declared(k.Type()) {
			names[name] = nil
		}
	}
	for it := range items {
		if k := s.Kind(it.Kind()); k == nil || k.Open {
			maps.Copy(names, it.Fields())
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// declared returns the names of a record's fields. t may be nil.
func declared(t *schema.Type) (names []string) {
	if t != nil {
		for _, f := range t.Fields {
			names = append(names, f.Name)
		}
	}
	return names
}

// An Expr is a compiled expression over an item.
type Expr struct {
	untyped   operand
	scope     Scope
	byKind    map[*schema.Kind]operand // with the types of each kind's fields
	doubts    doubts
	follows   bool
	mentioned []Mention
	texts     []string // see [Expr.Mentions]
}

// A Scope is what an [Expr] can know beside its item.
type Scope struct {
	Fields []string
	// With a Schema, which may be nil, fields have the types that the item's kind
	// declares, and Follow must be set.
	Schema *schema.Schema
	Follow commit.Follow
}

// Compile reads an expression. Its variables are the scope's field names, and
// name, kind, parent, template, tags, labels and fields. The last is the map of
// all fields, which reaches one whose name is taken or is not a plain word:
// fields.name, fields["max stack"]. Any other variable is an error that offers
// the nearest.
func (s Scope) Compile(text string) (e *Expr, err error) {
	e = &Expr{scope: s, byKind: map[*schema.Kind]operand{}, doubts: doubts{}}
	untyped := &compiler{names: s.Fields}
	if e.untyped, err = untyped.compile(text); err != nil {
		return nil, err
	}
	e.mentioned = untyped.mentioned
	for _, k := range append(s.Schema.Kinds(), s.Schema.Kind("")) {
		if k == nil {
			continue
		}
		c := &compiler{names: s.Fields, schema: s.Schema, fields: k.Type(), doubts: e.doubts}
		if e.byKind[k], err = c.compile(text); err != nil {
			return nil, err
		}
		e.follows = e.follows || len(c.inputs.Far) > 0
	}
	return e, nil
}

// Follows reports whether the expression reads other items through references.
func (e *Expr) Follows() bool { return e.follows }

// IsPart reports whether a variable stands for a part of the item, as tags does, and not for a field.
func IsPart(name string) bool { _, is := headers[name]; return is }

// of returns the expression as it is compiled for a kind.
func (e *Expr) of(kind string) operand {
	if typed, ok := e.byKind[e.scope.Schema.Kind(kind)]; ok {
		return typed
	}
	return e.untyped
}

// Match reports whether the expression is true of item. A result that is
// neither a bool nor nil is an error.
func (e *Expr) Match(item Item) (bool, error) {
	v, err := frame{item: item, follow: e.scope.Follow}.run(func(f *frame) any { return f.truth(e.of(item.Kind).eval(f)) })
	return v == true, err
}

// Eval returns the expression's value for item, as a field value. It is nil if
// the value depends on an absent field, and may share parts with item.
func (e *Expr) Eval(item Item) (any, error) {
	return frame{item: item, follow: e.scope.Follow}.run(e.of(item.Kind).eval)
}

type evalFunc func(*frame) any

// A frame is the state of one evaluation. After its first error, operations
// give nil and loops end, so that no step needs to check.
type frame struct {
	item      Item
	follow    commit.Follow
	old, next *change.Side // in a release rule, in place of those two
	elem      any          // "#" in a predicate
	index     int
	work      int
	err       error
}

// run evaluates on a copy of the frame.
func (f frame) run(eval evalFunc) (any, error) {
	v := eval(&f)
	if f.err != nil {
		return nil, f.err
	}
	return v, nil
}

// failf records the first error and returns nil.
func (f *frame) failf(format string, args ...any) any {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
	return nil
}

// spend counts n units of work and reports whether evaluation may go on.
func (f *frame) spend(n int) bool {
	if n > commit.MaxSteps-f.work {
		f.failf("%w", commit.ErrTooManySteps)
	} else {
		f.work += n
	}
	return f.err == nil
}

// textPerStep is how many bytes of text count as one unit of work.
const textPerStep = 4

// weigh spends what it takes to visit all of v.
func (f *frame) weigh(v any) bool {
	switch v := v.(type) {
	case string:
		f.spend(len(v) / textPerStep)
	case []any:
		for i := 0; i < len(v) && f.err == nil; i++ {
			f.weigh(v[i])
		}
	case map[string]any:
		for key, elem := range v {
			if !f.weigh(key) || !f.weigh(elem) {
				break
			}
		}
	}
	return f.spend(1)
}

// truth returns v if it is a bool or nil.
func (f *frame) truth(v any) any {
	if _, ok := v.(bool); !ok && v != nil {
		return f.failf("expected true or false, not %s: compare it with something", value.Describe(v))
	}
	return v
}

// headers are the variables of an Expr that are not fields.
var headers = map[string]evalFunc{
	"name":     func(f *frame) any { return f.item.Name },
	"kind":     func(f *frame) any { return f.item.Kind },
	"parent":   func(f *frame) any { return f.item.Parent },
	"template": func(f *frame) any { return f.item.Template },
	"tags":     func(f *frame) any { return value.ListOf(f.item.Tags) },
	"labels": func(f *frame) any {
		labels := make(map[string]any, len(f.item.Labels))
		for lang, label := range f.item.Labels {
			labels[lang] = label
		}
		return labels
	},
}
