package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
)

// Partial takes the place of the checksum in the migration records of a target. Such a record has only the moves
// that concern the target's items, so it gains and loses some as items enter and leave the target.
const Partial = "partial"

// comparable returns those moves of m that another record of the same migration must have too.
func (g *Gate) comparable(m, other itemreg.MigrationRecord) []itemreg.Move {
	if m.Checksum != Partial && other.Checksum != Partial {
		return m.Moves
	}
	// A target has a move with no To in place of one to an item that it leaves out.
	moved := map[itemreg.StringHash]bool{}
	for _, move := range other.Moves {
		if move.To != "" {
			moved[HashOf(g.next, move.From)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(m.Moves), func(move itemreg.Move) bool { return move.To == "" || !moved[HashOf(g.next, move.From)] })
}

// CheckTarget is [Check] for a next release that is a target of whole. Only whole knows that a
// name which the target has lost was retired, or leads to an item that is now left out. It may be nil.
func CheckTarget(old, next, whole *itemreg.Snapshot) (left []Break) {
	if whole == nil {
		return Check(old, next)
	}
	g := New(old, whole)
	for _, b := range Check(old, next) {
		if b.Kind == Lost {
			if it, err := g.Resolve(b.Item); errors.Is(err, ErrRetired) {
				continue
			} else if err == nil {
				b.Kind, b.Message = LeftOut, fmt.Sprintf("no longer resolves, since the target leaves out %q: keep that item, or retire it in a migration", it.Name())
			}
		}
		left = append(left, b)
	}
	return left
}
