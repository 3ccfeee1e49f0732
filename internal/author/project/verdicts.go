package project

import (
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/formula"
	itemlookup "github.com/itemreg/itemreg/internal/lookup"
)

// A Flip is an item for which a change reverses a condition in the project file.
// It has the item's name from before the change.
type Flip struct {
	At   source.Place // of the condition
	Item string
	Now  bool // what it says afterwards
}

// RemovalFlip returns the first item that a layer's `remove:` judges otherwise in two snapshots from which nothing is removed.
func (p *Project) RemovalFlip(l *Layer, before, after *itemreg.Snapshot) (Flip, bool) {
	return p.flip(word{l.remove, l.removeAt}, nil, before, after)
}

// Flip returns the first item that the target's `where:` judges otherwise in two snapshots.
func (t *Target) Flip(before, after *itemreg.Snapshot) (Flip, bool) {
	if t.where == nil {
		return Flip{}, false
	}
	return t.project.flip(*t.where, textsOf(t.kinds), before, after)
}

// flip looks at the items of some kinds, or with nil at all. A condition's faults are left to the build to report.
func (p *Project) flip(condition word, kinds []string, before, after *itemreg.Snapshot) (first Flip, found bool) {
	_, reads, err := formula.CompileOpen(condition.text, nil)
	if err != nil {
		return first, false
	}
	compile := func(s *itemreg.Snapshot) *formula.Expr {
		scope := formula.Scope{Schema: s.Schema(), Fields: slices.DeleteFunc(slices.Clone(reads), formula.IsPart), Follow: itemlookup.Follow(s)}
		e, err := scope.Compile(condition.text)
		if err != nil {
			scope.Schema = p.widestSchema()
			e, _ = scope.Compile(condition.text)
		}
		return e
	}
	old, now := compile(before), compile(after)
	if old == nil || now == nil {
		return first, false
	}
	judge := func(a, b *itemreg.Item) {
		if a == nil || b == nil || found && first.Item < a.Name() || !isOfKinds(before, a, kinds) {
			return
		}
		was, _ := old.Match(formula.Of(a))
		if is, _ := now.Match(formula.Of(b)); was != is {
			first, found = Flip{condition.at, a.Name(), is}, true
		}
	}
	if old.Follows() {
		for it := range before.All() {
			same, _ := after.Lookup(it.Name())
			judge(it, same)
		}
	}
	for _, change := range after.Changes(before) {
		judge(change.Old, change.New)
	}
	return first, found
}

// isOfKinds reports whether an item's kind is, or extends, one of some. With nil any is.
func isOfKinds(s *itemreg.Snapshot, it *itemreg.Item, kinds []string) bool {
	for k := s.Schema().Kind(it.Kind()); k != nil && k.Extends != ""; k = s.Schema().Kind(k.Extends) {
		if slices.Contains(kinds, k.Extends) {
			return true
		}
	}
	return kinds == nil || slices.Contains(kinds, it.Kind())
}
