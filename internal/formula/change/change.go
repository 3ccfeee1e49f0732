// Package change describes an expression over an item's old and new values, such as
// "new.price >= old.price * 0.5". Package formula compiles it. The types are apart
// so that the release gate can name them without linking the expression engine.
package change

import "github.com/itemreg/itemreg/schema"

// A Compiler is a [schema.Evaluator] that also compiles rules over two releases.
type Compiler interface {
	// CompileChange takes any name for a field: the caller checks [Rule.Reads].
	CompileChange(text string, old, next Types) (Rule, error)
}

// Types says what one release declares of an item.
type Types struct {
	Schema *schema.Schema // may be nil
	Kind   string
	// Strict makes it an error to name a part or an enum value that a declared field lacks.
	Strict bool
}

// A Rule is compiled for items of one kind in each release.
type Rule struct {
	Reads []Read
	// Far has a field's name for each place at which a reference is followed.
	Far []string
	// NeedsNames is true if hashes in place of names could give another verdict.
	NeedsNames bool
	Check      func(old, next *Side) Verdict
}

// A Read is a field that a rule reads on either side, and the path to the part that it takes.
type Read struct{ Field, Path string }

// A Side is an item in one release. Both sides spell a reference to one item alike.
type Side struct {
	Name, Kind, Parent string
	Tags               []string
	Labels             map[string]string
	Fields             map[string]any
	// Follow returns a field of the item that a reference leads to in this release, or nil.
	Follow func(ref any, field string) any
}

// A Verdict is what a rule says of one item.
type Verdict struct {
	// Passed is true if the rule holds, or if all that it reads is the same on both sides.
	Passed bool
	// Undecided is true if the result hangs on an absent value.
	Undecided bool
	Err       error
	Values    []Value // what the rule reads, unless it passed
}

// A Value is one path in both releases. It is nil where it is absent.
type Value struct {
	Path     string
	Old, New any
}
