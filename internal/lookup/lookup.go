// Package lookup finds what tools treat alike: items and templates.
package lookup

import "github.com/itemreg/itemreg"

// Any returns the item or template with a name, an old name or a 0x hash, or nil.
func Any(s *itemreg.Snapshot, name string) *itemreg.Item {
	if it, ok := s.Lookup(name); ok {
		return it
	}
	it, _ := s.Template(name)
	return it
}
