package itemreg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/schema"
)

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
	return slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return same(f.Name) && declares(f.Type, path[1:]) })
}

// declaredIn returns a test of whether the schema of s has a field for the view's kinds.
func (b *binding[T]) declaredIn(s *Snapshot) func(path []string) bool {
	kinds := b.kinds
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

func checkKindExists(s *Snapshot, kind string) error {
	known := declaredKinds(s)
	for it := range s.All() {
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
