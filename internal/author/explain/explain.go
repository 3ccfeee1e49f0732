// Package explain tells how an item came by each of its values.
//
//	registry ─▶ what the item, its ancestors and their layers say ─▶ a trail of steps for each value
//	sources  ─▶ where each of them says it ──────────────────────────┘
//
// The values are always those of the registry, and the arithmetic is that of a commit. The
// sources give only places, so an explanation holds when they have changed or are missing.
package explain

import (
	"fmt"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/release/diff"
)

// An Explanation is about one item or template.
type Explanation struct {
	Name string `json:"name"`
	// Values has the kind, parents, tags and labels, and then the fields by name. A value
	// that some step names and the item lacks is among them.
	Values   []Value    `json:"values"`
	SetAside []SetAside `json:"set_aside,omitempty"`
	// Notes are sentences on what the explanation lacks, and why.
	Notes []string `json:"notes,omitempty"`
}

// A Value is a part of an item that is inherited or replaced whole. Maps and lists
// with a key merge, so each of their members is a Value of its own.
type Value struct {
	// Path is $kind, $parent, $tags, $labels.LANG or that of a field, in which an entry of
	// a list goes by its key: drops[item=iron_bar].count.
	Path string `json:"path"`
	// Field is the top-level field that holds the value, or "". At is the path by which
	// [itemreg.Item.Field] reads it, or "" if it does not.
	Field  string      `json:"field,omitempty"`
	At     string      `json:"at,omitempty"`
	Result *diff.Value `json:"value,omitempty"` // as readers see it; nil if the item has none
	Steps  []Step      `json:"steps"`           // in the order in which they apply
}

// The operations of a [Step], beside the relative changes. Plain tags are appended.
const (
	Set      = commit.Set
	Default  = "default"
	Computed = "computed"
)

// A Step is one thing that the item, an ancestor, a layer of theirs or the schema does to a value.
type Step struct {
	Op    string `json:"op"`
	Item  string `json:"item,omitempty"` // "" for a default
	Layer string `json:"layer,omitempty"`
	// Place is zero if no file is known to say this.
	Place   source.Place `json:"place,omitzero"`
	Operand *diff.Value  `json:"operand,omitempty"` // of a relative change
	Formula string       `json:"formula,omitempty"` // of a computed default
	// Result is what Item has after the step, or nil for no value.
	Result *diff.Value `json:"value,omitempty"`
	// Overridden says that a later step has replaced what this one made.
	Overridden bool `json:"overridden,omitempty"`
	// Skipped, unless it is "", says why a relative change was not made. Unfit tells that it does not fit the value.
	Skipped string `json:"skipped,omitempty"`
	Unfit   bool   `json:"unfit,omitempty"`

	serial int // tells the step from others, when it arrives through two parents
	// translations are the parts of a list that translation tables give, by their paths within it.
	translations []Value
}

// SetAside is a record of the item or an ancestor that has no effect, since the layer By replaces that item.
type SetAside struct {
	Item  string       `json:"item"`
	Layer string       `json:"layer,omitempty"`
	Place source.Place `json:"place"`
	By    string       `json:"by"`
}

// Options say where the sources of a built registry are.
type Options struct {
	// DB is the path of the registry.
	DB string
	// Checkout, if set, spares reading the project. It must have the registry's layers on.
	Checkout *project.Checkout
	// Cache, if set, spares parsing the files that have not changed.
	Cache *project.Cache
}

// Item explains the item or template with a name, as the registry's newest commit has it.
// The registry may be read-only, and must have been opened with the rules' evaluator.
func Item(reg *itemreg.Registry, name string, opts Options) (e *Explanation, err error) {
	explain := func(s *itemreg.Snapshot, trace func(name string) []commit.Step) error {
		it := lookup.Any(s, name)
		if it == nil {
			return fmt.Errorf("no item is named %q", name)
		}
		t := newTracer(s, it, trace(it.Name()), findSources(s, opts))
		e = &Explanation{Name: it.Name(), Values: t.values()}
		e.SetAside, e.Notes = t.sources.setAside, t.sources.notes()
		return nil
	}
	if s := reg.Snapshot(); s.Stripped() {
		err = explain(s, func(string) []commit.Step { return nil })
	} else {
		_, err = reg.DryRun(func(tx *itemreg.Tx) error { return explain(tx.Base(), commit.Of(tx).Explain) })
	}
	return e, err
}
