package gate

import (
	"regexp"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
)

// contentName matches the end of a key-less record's name: a hash of the record,
// and a number if there are equal ones.
var contentName = regexp.MustCompile(`[0-9a-f]{16}(_[0-9]+)?$`)

// Unsaved reports whether no save holds the name of an item of either release. It is
// a key-less record, which is named after its content, or the newer schema says so of its
// kind, or else the older one did.
func (g *Gate) Unsaved(it *itemreg.Item) bool {
	k := g.next.Schema().Kind(it.Kind())
	if k == nil || k.Name == "" {
		k = g.old.Schema().Kind(it.Kind())
	}
	return g.keyless[it] || k != nil && k.Unsaved
}

// Keyless reports whether an item of either release is named after its content.
func (g *Gate) Keyless(it *itemreg.Item) bool { return g.keyless[it] }

// findKeyless returns the key-less records of both releases.
func findKeyless(old, next *itemreg.Snapshot) map[*itemreg.Item]bool {
	keyless := map[*itemreg.Item]bool{}
	for _, s := range []*itemreg.Snapshot{old, next} {
		for _, h := range record.DecodeKeyless(s.Note(record.KeylessNote)) {
			if it, ok := s.Get(h); ok && it.Hash() == h {
				keyless[it] = true
			}
		}
	}
	if len(keyless) > 0 && old.Note(record.KeylessNote) == "" {
		inferKeyless(keyless, old, next)
	}
	return keyless
}

// inferKeyless adds the key-less records of an old release that does not list them,
// going by the kinds that have such records in the next. An item whose name is
// unknown counts only if its whole kind is key-less and the releases share a record of it.
func inferKeyless(keyless map[*itemreg.Item]bool, old, next *itemreg.Snapshot) {
	hasKeyless, hasKeyed, shared := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for it := range next.All() {
		if !keyless[it] {
			hasKeyed[it.Kind()] = true
			continue
		}
		hasKeyless[it.Kind()] = true
		if _, ok := old.Get(it.Hash()); ok {
			shared[it.Kind()] = true
		}
	}
	for it := range old.All() {
		if kind := it.Kind(); IsHash(it.Name()) {
			keyless[it] = kind != "" && shared[kind] && !hasKeyed[kind]
		} else {
			keyless[it] = hasKeyless[kind] && contentName.MatchString(it.Name())
		}
	}
}
