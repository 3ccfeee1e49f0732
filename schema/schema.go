// Package schema declares the kinds of items and the types of their fields,
// and checks items against them.
//
// A schema is a JSON document in which each field is one short string:
//
//	{
//	  "enums":   {"rarity": ["common", "rare"]},
//	  "records": {"ingredient": {"item": "ref required", "count": "uint16 1.. = 1"}},
//	  "fields":  {"id": "uint32 id", "price": "uint32 0..100000", "sell": "uint32"},
//	  "rules":   ["sell <= price"],
//	  "kinds": {
//	    "weapon": {"fields": {"rarity": "rarity = common", "recipe": "list<ingredient>"}}
//	  },
//	  "missing": ["blackstone"]
//	}
//
// The fields and rules at the top are shared by all items, those with no kind
// included. The manual's page on schemas describes the whole notation.
//
// A [Schema] and all that it returns are immutable and safe for concurrent
// use: read the fields of a [Kind], [Field] or [Type], but don't change them.
// Methods work on a nil *Schema and a nil *Kind, which govern nothing.
//
// The package holds rules as text only. Package rules evaluates them.
package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
)

// A Schema is a parsed and checked set of declarations.
type Schema struct {
	types   []*Type // named enums, then named records, then unions
	base    *Kind   // the shared fields and rules
	kinds   []*Kind
	byName  map[string]*Kind
	missing []string
	zone    string // "" if no type needs one
	lang    string // the same
	version int
}

// A Kind says which fields its items have.
type Kind struct {
	Name        string // "" for items with no kind or an undeclared one
	Description string
	Fields      []*Field // the shared fields, then the kind's own, as declared
	Rules       []string // the shared rules, then the kind's own
	ID          string   // the field that holds the numeric id, or ""
	Open        bool     // undeclared fields are allowed
	Extends     string   // the kind whose fields and rules stand before its own, or ""
	Single      bool     // it has exactly one item
	Ordered     bool     // its items are listed in the order of their sources
	Unsaved     bool     // no saved game holds the names of its items

	record        *Type
	ownFields     []*Field
	ownRules      []string
	unique        []string
	sets, ownSets [][]string
	indexes       []*Index
	siblings      []string // the declared kinds, in the Kind that has no name
}

// An Evaluator turns a rule's text into a function.
type Evaluator interface {
	// Compile returns the check for one rule of k. The check takes conformed
	// fields, with references as names. When the rule is broken, detail shows
	// the values involved, as in "sell is 90, price is 50".
	Compile(k *Kind, rule string) (func(fields map[string]any) (ok bool, detail string, err error), error)
}

// Kind returns the fields and rules that apply to items of the named kind, or nil if none do. Items with no
// kind, or one that is not declared, get the shared fields and rules, in a Kind with no name.
func (s *Schema) Kind(name string) *Kind {
	if s == nil {
		return nil
	}
	if k, ok := s.byName[name]; ok {
		return k
	}
	b := s.base
	if len(b.Fields) == 0 && len(b.Rules) == 0 && (b.Open || len(s.kinds) == 0) {
		return nil
	}
	return b
}

// Kinds returns the declared kinds in the order of their declaration.
func (s *Schema) Kinds() []*Kind {
	if s == nil {
		return nil
	}
	return slices.Clone(s.kinds)
}

// Types returns the named enums, then the named records, then the unions, each in
// the order of their declaration.
func (s *Schema) Types() []*Type {
	if s == nil {
		return nil
	}
	return slices.Clone(s.types)
}

// CheckKind returns an error if items may not have the named kind: the schema
// declares kinds, this is not one of them, and the schema is not open. Having
// no kind is always allowed.
func (s *Schema) CheckKind(name string) error {
	if s == nil || name == "" || s.base.Open || len(s.kinds) == 0 || s.byName[name] != nil {
		return nil
	}
	if near := suggest.Nearest(name, s.base.siblings); near != "" {
		return fmt.Errorf("the schema has no kind %q%s", name, suggest.Hint(near))
	}
	return fmt.Errorf("the schema has no kind %q: declare it, or use %s", name, oneOf(s.base.siblings))
}

// Missing returns the names that references may hold although no item has them.
func (s *Schema) Missing() []string {
	if s == nil {
		return nil
	}
	return slices.Clone(s.missing)
}

// HasRules reports whether checking items takes an [Evaluator].
func (s *Schema) HasRules() bool {
	hasRules := func(k *Kind) bool {
		return len(k.Rules) > 0 || slices.ContainsFunc(k.Fields, func(f *Field) bool { return f.Formula != "" })
	}
	return s != nil && (hasRules(s.base) || slices.ContainsFunc(s.kinds, hasRules))
}

// TimeZone returns the zone of times that are written without an offset. It is "" for UTC,
// and where no field is a [DateTime].
func (s *Schema) TimeZone() string {
	if s == nil {
		return ""
	}
	return s.zone
}

// NotationVersion returns the oldest version of the notation that can express
// the schema: 1 for the notation of the first release, else 2.
func (s *Schema) NotationVersion() int {
	if s == nil {
		return 1
	}
	return s.version
}

// Type returns the kind's fields as a record type.
func (k *Kind) Type() *Type {
	if k == nil {
		return nil
	}
	return k.record
}

// Field returns the field with exactly that name, or nil.
func (k *Kind) Field(name string) *Field { return k.Type().Field(name) }

// Unique returns the paths of the fields whose values no two items of the
// kind may share. The id field is not among them.
func (k *Kind) Unique() []string {
	if k == nil {
		return nil
	}
	return slices.Clone(k.unique)
}

// UniqueSets returns the sets of paths whose values no two items of the kind may
// all share, beside those of [Kind.Unique].
func (k *Kind) UniqueSets() [][]string {
	if k == nil {
		return nil
	}
	return k.sets
}

// oneOf lists the choices for a message, or the first few of many.
func oneOf(names []string) string {
	const most = 12
	switch n := len(names); {
	case n < 2:
		return strings.Join(names, "")
	case n > most:
		return fmt.Sprintf("%s or one of %d more", strings.Join(names[:most-2], ", "), n-most+2)
	default:
		return strings.Join(names[:n-1], ", ") + " or " + names[n-1]
	}
}
