package project

import (
	"encoding/json"
	"slices"

	"github.com/itemreg/itemreg"
)

// An origin has no history, so the builds that switch layers keep a note of their own, the oldest first.
const (
	switchesNote = "itemreg.layers"
	mostSwitches = 256
)

// A Switch records a build that changed the layers: its revision, and the layers
// that were asked for and that applied before it.
type Switch struct {
	Revision uint64   `json:"revision"`
	Chosen   []string `json:"chosen,omitempty"`
	On       []string `json:"on,omitempty"`
	// Unknown says that the layers before that revision have been forgotten.
	Unknown bool `json:"unknown,omitempty"`
}

func switchesOf(s *itemreg.Snapshot) (list []Switch) {
	if json.Unmarshal([]byte(s.Note(switchesNote)), &list) != nil {
		return nil
	}
	return list
}

// noteSwitch records that a build has other layers than the last one, if it does.
func (c *Checkout) noteSwitch(tx *itemreg.Tx) error {
	last, built := Built(tx.Base(), "")
	if !built || slices.Equal(last.On(), c.Project.On()) {
		return nil
	}
	list := append(switchesOf(tx.Base()), Switch{Revision: tx.Base().Revision() + 1, Chosen: last.Layers(), On: last.On()})
	if len(list) > mostSwitches {
		list = list[len(list)-mostSwitches:]
		list[0] = Switch{Revision: list[0].Revision, Unknown: true}
	}
	text, _ := json.Marshal(list) // only strings and integers
	return tx.SetNote(switchesNote, string(text))
}

// NextSwitch returns the first build of s, from a revision on, that switched layers. It reports false if there was none.
func NextSwitch(s *itemreg.Snapshot, from uint64) (Switch, bool) {
	for _, next := range switchesOf(s) {
		if next.Revision >= from {
			return next, true
		}
	}
	return Switch{}, false
}
