package project

import (
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/formula"
	itemlookup "github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// Check returns the mistakes in the target's kinds, fields and condition, each at its line. Where the
// schema, which may be nil, allows names that it does not declare, they must be those of some item
// of s. If s is nil such names pass. So do those that a layer declares, whether it is on or not.
func (t *Target) Check(sch *schema.Schema, s *itemreg.Snapshot) source.Problems {
	problems := t.checkAgainst(sch, s)
	if len(problems) > 0 && len(t.project.Layers) > 0 {
		return t.checkAgainst(t.project.widestSchema(), s)
	}
	return problems
}

func (t *Target) checkAgainst(sch *schema.Schema, s *itemreg.Snapshot) source.Problems {
	c := targetChecker{Target: t, schema: sch, snapshot: s, counts: map[string]int{}}
	for _, l := range t.project.Layers {
		for _, from := range l.Sources {
			c.counts[from.Options.Kind] = 0
		}
	}
	for it := range c.items {
		c.counts[it.Kind()]++
	}
	for _, kind := range t.kinds {
		if c.knowsKind(kind) {
			c.checkHeirs(kind)
		}
	}
	for _, list := range t.fields {
		c.checkFields(list)
	}
	if t.where != nil {
		c.checkCondition()
	}
	return source.Sort(c.problems)
}

type targetChecker struct {
	*Target
	schema   *schema.Schema
	snapshot *itemreg.Snapshot // or nil
	counts   map[string]int    // of the items of each kind
	problems source.Problems
}

func (c *targetChecker) items(yield func(*itemreg.Item) bool) {
	if c.snapshot != nil {
		c.snapshot.All()(yield)
	}
}

func (c *targetChecker) failf(at source.Place, format string, args ...any) {
	c.problems = append(c.problems, parse.Errorf(at, format, args...))
}

func (c *targetChecker) lists(kind string) bool { return slices.Contains(textsOf(c.kinds), kind) }

func (c *targetChecker) declaredKinds() (names []string) {
	for _, k := range c.schema.Kinds() {
		names = append(names, k.Name)
	}
	return names
}

func (c *targetChecker) knowsKind(kind word) bool {
	known := slices.AppendSeq(c.declaredKinds(), maps.Keys(c.counts))
	if err := c.schema.CheckKind(kind.text); err != nil {
		c.failf(kind.at, "%v", err)
	} else if c.snapshot != nil && kind.text != "" && !slices.Contains(known, kind.text) {
		c.failf(kind.at, "no item has the kind %q and no schema declares it%s", kind.text, suggest.Hint(suggest.NearestSeq(kind.text, slices.Values(known))))
	} else {
		return true
	}
	return false
}

// checkHeirs refuses a kind that seems meant to stand for those that extend it.
func (c *targetChecker) checkHeirs(kind word) {
	heirs := c.schema.Heirs(kind.text)
	i := slices.IndexFunc(heirs, func(heir string) bool { return c.counts[heir] > 0 })
	if i >= 0 && c.counts[kind.text] == 0 && !slices.ContainsFunc(heirs, c.lists) {
		c.failf(kind.at, "the kind %q has no items of its own: list the kinds that extend it, such as %s", kind.text, heirs[i])
	}
}

func (c *targetChecker) checkFields(list fieldList) {
	kinds, prefix := slices.AppendSeq(append(c.declaredKinds(), ""), maps.Keys(c.counts)), ""
	if c.byKind {
		if kinds, prefix = append(c.schema.Heirs(list.kind.text), list.kind.text), list.kind.text+": "; !c.knowsKind(list.kind) {
			return
		} else if c.kinds != nil && !slices.ContainsFunc(kinds, c.lists) {
			c.failf(list.kind.at, "the target has fields for the kind %q, but does not keep it: add it to `kinds:`, or remove its fields", list.kind.text)
		}
	}
	for _, path := range list.paths {
		only, _ := value.NewSelection([]string{path.text}) // loading has checked it
		open := false
		for _, kind := range kinds {
			open = meet(c.schema.Kind(kind).Type(), only) || open
		}
		if open && !c.someItemHas(kinds, only) && c.snapshot == nil {
			continue
		}
		if err := only.Unmet(); err != nil {
			c.failf(path.at, "%s%v", prefix, err)
		}
	}
}

// meet shows a selection the fields that a type declares, and reports whether the type allows others on its way.
func meet(t *schema.Type, only *value.Selection) (open bool) {
	switch {
	case only == nil || only.Whole():
		return false
	case t == nil || t.Base == schema.Any:
		return true
	case t.Base == schema.List:
		return meet(t.Elem, only)
	case t.Base == schema.Map:
		for _, key := range t.Key.Values {
			open = meet(t.Elem, only.Meet(key)) || open
		}
		return open || t.Key.Base != schema.Enum
	}
	for _, record := range append([]*schema.Type{t}, t.Cases...) {
		for _, f := range record.Fields {
			open = meet(f.Type, only.Meet(f.Name)) || open
		}
		open = open || record.Open
	}
	return open
}

// someItemHas shows a selection the items of some kinds, until it has met all that it names.
func (c *targetChecker) someItemHas(kinds []string, only *value.Selection) bool {
	for it := range c.items {
		if only.Met() {
			break
		} else if slices.Contains(kinds, it.Kind()) {
			fields, _ := value.Encode(it.Fields()) // it was encoded before
			only.Filter(fields, nil)
		}
	}
	return only.Met()
}

func (c *targetChecker) checkCondition() {
	isOpen := func(k *schema.Kind) bool { return k == nil || k.Open }
	if c.snapshot == nil && slices.ContainsFunc(append(c.schema.Kinds(), c.schema.Kind("")), isOpen) {
		return
	}
	if _, err := c.compile(c.schema, c.snapshot, c.items); err != nil {
		c.failf(c.where.at, "where: %v", err)
	}
}

// compile reads the condition. A value that an enum lacks is an error, since the
// comparison would keep what it was meant to leave out.
func (t *Target) compile(sch *schema.Schema, s *itemreg.Snapshot, items iter.Seq[*itemreg.Item]) (*formula.Expr, error) {
	expr, err := formula.Scope{Schema: sch, Fields: formula.FieldNames(sch, items), Follow: itemlookup.Follow(s)}.Compile(t.where.text)
	if err != nil {
		return nil, err
	}
	return expr, errors.Join(formula.Doubts(expr)...)
}
