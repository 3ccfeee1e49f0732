package formula

import (
	"slices"

	"github.com/itemreg/itemreg/schema"
)

// CompileOpen is [Scope.Compile] for records that are not items yet. Every variable is
// a field, also name and kind. It returns the fields that the expression reads.
//
// typeOf, which may be nil, gives the type of a field or nil. An enum then equals its values in
// any letter case. A field may hold an error, with which an evaluation fails if it gets to read that.
func CompileOpen(text string, typeOf func(field string) *schema.Type) (e *Expr, reads []string, err error) {
	c := compiler{open: true, named: true, typeOf: typeOf, doubts: doubts{}}
	untyped, err := c.compile(text)
	if err != nil {
		return nil, nil, err
	}
	return &Expr{untyped: untyped, doubts: c.doubts, texts: c.texts}, c.names, nil
}

// Mentions reports whether an expression from [CompileOpen] has a text in quotes.
func (e *Expr) Mentions(text string) bool { return slices.Contains(e.texts, text) }

// openField compiles the reading of a field for [CompileOpen].
func (c *compiler) openField(name string, o operand) operand {
	if c.typeOf != nil {
		o.typing = typing{typ: c.typeOf(name), loose: true}
	}
	o.eval = func(f *frame) any {
		v := f.item.Fields[name]
		if err, bad := v.(error); bad {
			return f.failf("%w", err)
		}
		return v
	}
	return o
}

// inAnyCase returns a type whose enum, or that of its entries or keys, is compared by what its text stands for.
func inAnyCase(t *schema.Type) *schema.Type {
	if t == nil || t.Base != schema.Enum && t.Elem == nil || hasSpellings(t) {
		return t
	}
	like := *t
	if like.Key, like.Elem = inAnyCase(t.Key), inAnyCase(t.Elem); t.Base == schema.Enum {
		like.Also = map[string][]string{}
	}
	return &like
}
