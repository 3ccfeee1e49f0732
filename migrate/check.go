package migrate

import (
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/release/gate"
)

// A Break is one way in which a save or a client of the old release would go wrong.
type Break struct {
	// Kind is one of these:
	//
	//	lost             a name no longer resolves, and was not retired
	//	repointed        an old or retired name has a new meaning, with no migration
	//	id-changed       an item has another numeric id
	//	id-reused        a numeric id belongs to another item
	//	hash-changed     the algorithm differs
	//	history-changed  the migrations that shipped are not the same any more
	Kind string `json:"kind"`
	// Item is the name in the old release, or its hash as text if that has no
	// names. It is empty for the last two kinds.
	Item       string `json:"item,omitempty"`
	Message    string `json:"message"`
	Suggestion string `json:"suggestion,omitempty"` // the likely new name of a lost item
}

// String returns the break as one line.
func (b Break) String() string { return gate.Break{Item: b.Item, Message: b.Message}.String() }

// Check is the release gate. It returns, sorted by name, every way in which the
// names, hashes and declared numeric ids that shipped in old would go wrong in
// next. Either may be a stripped copy or a pack, with or without its sidecar.
// The names of key-less records may come and go, since no save holds them.
// A project's release rules are not applied here: the command and package fleet do that.
func Check(old, next *itemreg.Snapshot) []Break {
	found := gate.Check(old, next)
	likely := map[string]string{}
	if slices.ContainsFunc(found, func(b gate.Break) bool { return b.Kind == gate.Lost }) {
		d := draft(old, next)
		for _, r := range d.Renames {
			likely[r.From] = r.To
		}
		for _, u := range d.Undecided {
			if len(u.Candidates) > 0 {
				likely[u.Name] = u.Candidates[0].To
			}
		}
	}
	var breaks []Break
	for _, f := range found {
		b := Break{Kind: string(f.Kind), Item: f.Item, Message: f.Message}
		if to := likely[f.Item]; to != "" && f.Kind == gate.Lost {
			b.Suggestion = to
			b.Message = fmt.Sprintf("no longer resolves: was it renamed to %q? Rename or retire it in a migration", to)
		}
		breaks = append(breaks, b)
	}
	return breaks
}
