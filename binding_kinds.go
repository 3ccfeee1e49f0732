package itemreg

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A kindSet holds the kinds of a view's items. An empty one stands for all.
type kindSet []string

func (kinds kindSet) has(kind string) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }

func (kinds kindSet) wants(it *Item) bool {
	return it != nil && (len(kinds) == 0 || kinds.has(it.Kind())) // the first spares reading the record
}

// withHeirs returns the kinds, with those that extend them in s.
func (kinds kindSet) withHeirs(s *Snapshot) kindSet {
	all := slices.Clip(kinds)
	for _, kind := range kinds {
		all = append(all, s.schema.Heirs(kind)...)
	}
	return all
}

// keysIn returns the entries of s that have the kinds.
func (kinds kindSet) keysIn(s *Snapshot) (keys []keyed[*Item]) {
	for batch := range s.batches() {
		keys = append(keys, slices.DeleteFunc(batch, func(k keyed[*Item]) bool { return !kinds.wants(k.from) })...)
	}
	return keys
}

// accept catches misspelt kinds and struct fields, after binder has decoded those of the items that
// have the kinds. Of s it reads only the schema.
func (kinds kindSet) accept(s *Snapshot, items iter.Seq[*Item], binder *value.Binder) error {
	empty := true
	for range items {
		empty = false
		break
	}
	if empty && s.schema == nil {
		return nil // nothing to compare with yet
	}
	for _, kind := range kinds {
		if err := checkKindExists(s, items, kind); err != nil {
			return err
		}
	}
	return binder.CheckUsed(kinds.declaredIn(s))
}

// declares reports whether t, which may be nil, has a part that the struct field
// at path would bind to. Names are compared ignoring case and underscores. The
// path has no element for a list index or a map key: lists and maps are stepped
// through. A map whose keys are an enum also declares each of the enum's values.
func declares(t *schema.Type, path []string) bool {
	if t == nil || len(path) == 0 {
		return t != nil
	}
	same := func(name string) bool {
		return strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(path[0], "_", ""))
	}
	if t.Base == schema.Map && slices.ContainsFunc(t.Key.Values, same) && declares(t.Elem, path[1:]) {
		return true
	}
	if t.Elem != nil {
		return declares(t.Elem, path)
	}
	return slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return same(f.Name) && declares(f.Type, path[1:]) }) ||
		slices.ContainsFunc(t.Cases, func(c *schema.Type) bool { return declares(c, path) })
}

// declaredIn returns a test of whether the schema of s has a field for the view's kinds.
func (kinds kindSet) declaredIn(s *Snapshot) func(path []string) bool {
	kinds = kinds.withHeirs(s)
	if len(kinds) == 0 {
		kinds = append(declaredKinds(s), "")
	}
	return func(path []string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return declares(s.schema.Kind(kind).Type(), path) })
	}
}

func declaredKinds(s *Snapshot) (names []string) {
	for _, k := range s.schema.Kinds() {
		names = append(names, k.Name)
	}
	return names
}

func checkKindExists(s *Snapshot, items iter.Seq[*Item], kind string) error {
	known := declaredKinds(s)
	for it := range items {
		if slices.Contains(known, kind) {
			break
		}
		if have := it.Kind(); have == kind || len(known) < 1000 && !slices.Contains(known, have) {
			known = append(known, have)
		}
	}
	if slices.Contains(known, kind) {
		return nil
	}
	return fmt.Errorf("no item has the kind %q and no schema declares it%s", kind, suggest.Hint(suggest.Nearest(kind, known)))
}
