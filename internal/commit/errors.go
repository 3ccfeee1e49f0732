package commit

import (
	"errors"
	"fmt"

	"github.com/itemreg/itemreg/strhash"
)

// The errors that package itemreg exports under the same names.
var (
	ErrNotFound  = errors.New("no such item")
	ErrNameTaken = errors.New("the name is taken")
	ErrConflict  = errors.New("conflict")
)

// The conflicts of a revert with a migration.
var (
	ErrRanMigration  = fmt.Errorf("%w: it ran a migration, which saved games may have been through; undo it with a new migration", ErrConflict)
	ErrMigratedSince = fmt.Errorf("%w: a migration has run since, and the old values have not been through it; make the change anew", ErrConflict)
)

var errTxDone = errors.New("the transaction is over: use a Tx only inside the function given to Update")

// A CollisionError refuses a name because a different one has the same hash.
type CollisionError struct {
	Name, Other string
	Hash        strhash.Hash
}

func (e *CollisionError) Error() string {
	return fmt.Sprintf("%q and %q have the same hash, %s: change one of the names", e.Name, e.Other, e.Hash.Hex())
}

// A Problem is one way in which an item breaks the schema or a link.
type Problem struct{ Item, Path, Message, Suggestion, Layer string }

// Problems refuse a commit. They are sorted by item and path.
type Problems []Problem

func (ps Problems) Error() string { return fmt.Sprintf("item %q: %s", ps[0].Item, ps[0].Message) }
