package pack

import "github.com/itemreg/itemreg/internal/feed"

// Ranked is for package index, and not for users. With it an index
// gives a pack's items in the same order as those of a registry.
func (v *View[T]) Ranked() feed.Ranked {
	ordered := map[string]bool{}
	for _, k := range v.pack.Snapshot().Schema().Kinds() {
		ordered[k.Name] = k.Ordered
	}
	return func(kind string) bool { return ordered[kind] }
}
