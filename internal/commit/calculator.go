package commit

import "github.com/itemreg/itemreg/schema"

// A Calculator is a [schema.Evaluator] that also follows references and computes
// defaults. What it returns is safe for concurrent use.
type Calculator interface {
	// CompileRule compiles one rule of the kind k of s.
	CompileRule(s *schema.Schema, k *schema.Kind, text string) (Rule, error)
	// CompileDefaults compiles the formulas of k's fields, and refuses those that need one another in a circle.
	CompileDefaults(s *schema.Schema, k *schema.Kind) ([]Default, error)
}

// A Follow returns a field of the item that a reference leads to, or nil.
type Follow func(ref any, field string) any

// Inputs is all that an expression can read.
type Inputs struct {
	Own []string // fields of the item itself
	// Far has a field's name for each place at which a reference is followed. That is
	// always one which an item holds, so [Snapshot.Referrers] finds the way back.
	Far []string
}

// A Rule is compiled for one kind. Check is as in [schema.Evaluator].
type Rule struct {
	Inputs
	Text  string
	Check func(fields map[string]any, follow Follow) (ok bool, detail string, err error)
}

// A Default is the formula of a field. Compute gives nil for no value, and
// is itself nil if the value is to stay as it is stored.
type Default struct {
	Inputs
	Field   *schema.Field
	Compute func(fields map[string]any, follow Follow) (any, error)
}
