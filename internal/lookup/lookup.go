// Package lookup finds a snapshot's items and templates alike, and lists items in the order of their kinds.
package lookup

import (
	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/value"
)

// Any returns the item or template with a name, an old name or a 0x hash, or nil.
func Any(s *itemreg.Snapshot, name string) *itemreg.Item {
	if it, ok := s.Lookup(name); ok {
		return it
	}
	it, _ := s.Template(name)
	return it
}

// Follow returns a function that reads a field of the item that a reference leads to, or gives nil.
func Follow(s *itemreg.Snapshot) func(ref any, field string) any {
	return func(ref any, field string) any {
		name, _ := ref.(string)
		if it, ok := s.Lookup(name); ok && field == commit.TagsField {
			v, _ := value.Normalize(it.Tags()) // they were encoded before
			return v
		} else if ok {
			v, _ := it.Field(value.JoinKey("", field))
			return v
		}
		return nil
	}
}
