// Package rules evaluates the rules of a schema, such as "sell <= price", and its
// computed defaults. A program needs it only to commit to a registry whose schema
// has some:
//
//	r, err := itemreg.Open("items.db", &itemreg.Options{Rules: rules.New()})
//
// The syntax is that of expr (expr-lang.org), and the manual's page on schemas
// lists the operators and functions. Integers are exact from -2^63 to 2^64-1
// and an error beyond, no function reads a clock, and the work of one
// evaluation is bounded. A comparison with an absent or null field is
// undecided, and only a rule that comes out false is broken.
package rules

import (
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/schema"
)

// New returns the evaluator, which is safe for concurrent use. A rule's
// variables are the fields that its kind declares. A field or enum value that
// the schema doesn't have is a compile error. Only a commit has the other items,
// so a rule that follows a reference cannot be compiled by calling Compile.
func New() schema.Evaluator { return formula.Rules{} }
