package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/strhash"
)

// find returns the item or template that an argument stands for: a name, an
// old name, a 0x hash or a numeric id.
func find(s *itemreg.Snapshot, arg string) (*itemreg.Item, error) {
	if it, ok := s.Lookup(arg); ok {
		return it, nil
	}
	if it, ok := s.Template(arg); ok {
		return it, nil
	}
	if id, err := strconv.ParseInt(arg, 10, 64); err == nil {
		if it, ok := s.ByID(id); ok {
			return it, nil
		}
	}
	if _, isHash := strhash.Parse(arg); isHash {
		return nil, fmt.Errorf("no item has the hash %s", arg)
	}
	hash := s.Hasher().Sum(arg)
	if slices.ContainsFunc(s.Retired(), func(name string) bool {
		return name == hash.Hex() || s.Hasher().Fingerprint(name) == s.Hasher().Fingerprint(arg)
	}) {
		return nil, fmt.Errorf("the item %q was retired", arg)
	}
	return nil, fmt.Errorf("no item is named %q%s", arg, didYouMean(s, arg))
}

// findCurrent is find for a change. An old name is refused, since whoever uses
// it may have another item in mind.
func findCurrent(s *itemreg.Snapshot, arg string) (*itemreg.Item, error) {
	it, err := find(s, arg)
	if err == nil && isOldName(s, arg) {
		return nil, fmt.Errorf("%q is an old name of %q: use the new one", arg, it.Name())
	}
	return it, err
}

// isOldName reports whether a name or a 0x hash leads to an item by a redirect.
func isOldName(s *itemreg.Snapshot, arg string) bool {
	it, found := s.Lookup(arg)
	h, _ := strhash.Parse(arg)
	return found && it.Hash() != h && it.Hash() != s.Hasher().Sum(arg)
}

// sortedByName sorts items in place, in any letter case, and returns them.
func sortedByName(items []*itemreg.Item) []*itemreg.Item {
	type keyed struct {
		key string
		it  *itemreg.Item
	}
	keys := make([]keyed, len(items))
	for i, it := range items {
		keys[i] = keyed{strings.ToLower(it.Name()) + "\x00" + it.Name(), it}
	}
	slices.SortFunc(keys, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	for i, k := range keys {
		items[i] = k.it
	}
	return items
}

// completeItem offers item names for a command's first argument.
func (a *app) completeItem(_ *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	const most = 200
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if s, err := a.snapshot(); err == nil {
		for it := range s.All() {
			if strings.HasPrefix(strings.ToLower(it.Name()), strings.ToLower(prefix)) {
				names = append(names, it.Name())
			}
		}
	}
	slices.Sort(names)
	return names[:min(len(names), most)], cobra.ShellCompDirectiveNoFileComp
}
