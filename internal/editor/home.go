package editor

import (
	"path/filepath"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/writeback"
)

// A home says where in the sources an item lives, and why it cannot be changed here.
type home struct {
	Place  string `json:"place,omitempty"`
	Locked string `json:"locked,omitempty"`
}

func (e *Editor) homes(s *itemreg.Snapshot) func(*itemreg.Item) home {
	m := writeback.Of(s, e.db)
	return func(it *itemreg.Item) home {
		h := m.Home(it)
		if !h.Known {
			return home{Locked: h.ReadOnly}
		}
		if rel, err := filepath.Rel(filepath.Dir(m.Project()), h.Place.File); err == nil {
			h.Place.File = filepath.ToSlash(rel)
		}
		return home{h.Place.String(), h.ReadOnly}
	}
}
