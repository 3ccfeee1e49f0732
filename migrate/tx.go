package migrate

import (
	"errors"
	"fmt"

	"github.com/itemreg/itemreg"
)

// A Tx is the transaction of one migration. Its own methods record what they do
// to names, so that a [Resolver] can follow. Each also accepts data in which the
// old name is already gone, and then only makes the redirect.
type Tx struct {
	*itemreg.Tx

	before *itemreg.Snapshot
	moves  []itemreg.Move
	queue  *queue // for the steps still to come, in this migration and the next ones
}

// Rename gives an item a new name, and makes the old one lead to it.
func (tx *Tx) Rename(from, to string) error { return tx.move(opRename, from, to) }

// Merge removes the item from, and makes its names lead to the item into.
func (tx *Tx) Merge(from, into string) error { return tx.move(opMerge, from, into) }

// Redirect makes a name that is not in use lead to an item.
func (tx *Tx) Redirect(from, to string) error {
	return tx.record(opMerge, from, to, tx.Tx.Redirect(from, to))
}

// Retire removes an item, and keeps its names from being used again.
func (tx *Tx) Retire(name string) error { return tx.move(opRetire, name, "") }

// Replace retires an item, or one that is retired already, and gives saves that
// hold it another in its place.
func (tx *Tx) Replace(name, replacement string) error { return tx.move(opRetire, name, replacement) }

// Free lets an old or retired name be used again. Saves from before this
// migration keep the name's earlier meaning.
func (tx *Tx) Free(name string) error {
	def, _ := tx.Get(name)
	return tx.record(opFree, name, def.Name, tx.Tx.Free(name))
}

func (tx *Tx) record(op, from, to string, err error) error {
	if err == nil {
		tx.moves = append(tx.moves, itemreg.Move{Step: op, From: from, To: to})
	}
	return err
}

func (tx *Tx) same(a, b string) bool {
	hasher := tx.before.Hasher()
	return hasher.Fingerprint(a) == hasher.Fingerprint(b)
}

// move tries the usual cases before it looks at anything, because Get first
// rewrites the references to all that has moved: one pass over the commit's
// items for each of many renames.
func (tx *Tx) move(op, from, to string) error {
	if _, ok := tx.before.Template(from); ok {
		return fmt.Errorf("%q is a template, which no save holds: it needs no migration", from)
	}
	var err error
	switch {
	case to == "" && op == opRetire:
		return tx.record(op, from, to, tx.Tx.Retire(from))
	case op == opRename:
		err = tx.Tx.Rename(from, to)
	default:
		err = tx.Tx.Merge(from, to)
	}
	if err == nil || tx.Tx.Redirect(from, to) == nil {
		return tx.record(op, from, to, nil)
	}
	old, found := tx.Get(from)
	switch heir, heirFound := tx.Get(to); {
	case !found || !tx.same(old.Name, from):
		err = tx.redirect(op, from, to)
	case op == opRename && heirFound && tx.same(heir.Name, to):
		err = fmt.Errorf("%w: %q and %q are both items: to make them one, use merge", itemreg.ErrNameTaken, from, to)
	case op != opRename && !heirFound:
		err = fmt.Errorf("%w%s", err, nearestItem(tx.before, to))
	}
	return tx.record(op, from, to, err)
}

// redirect serves a name that is no item any more.
func (tx *Tx) redirect(op, from, to string) error {
	heir, ok := tx.surviving(to)
	if !ok {
		return fmt.Errorf("%w: neither %q nor %q exists%s", itemreg.ErrNotFound, from, to, nearestItem(tx.before, from))
	}
	if heir == "" {
		return tx.Tx.Retire(from)
	}
	err := tx.Tx.Redirect(from, heir)
	if _, leads := tx.Get(from); op == opRetire && !leads && errors.Is(err, itemreg.ErrNameTaken) && tx.Tx.Free(from) == nil {
		return tx.Tx.Redirect(from, heir) // it was retired
	}
	return err
}

// surviving returns the first name that exists on the way along which later
// steps take a name, or "" if they retire it. Data that is several renames ahead
// lacks the names in between.
func (tx *Tx) surviving(name string) (string, bool) {
	if _, ok := tx.Get(name); ok {
		return name, true
	}
	var missing []plannedMove
	for move, ok := tx.queue.nextMove(name, tx.queue.current); ok; move, ok = tx.queue.nextMove(move.to, move.step) {
		_, exists := tx.Get(move.to)
		if further, known := tx.queue.shortcuts[move]; known && !exists {
			move = further
			_, exists = tx.Get(move.to)
		}
		if exists || move.to == "" {
			for _, passed := range missing {
				tx.queue.shortcuts[passed] = move
			}
			return move.to, true
		}
		missing = append(missing, move)
	}
	return "", false
}

func (tx *Tx) apply(s *step) error {
	switch {
	case s.op == opSchema:
		return tx.SetSchema(s.schema)
	case !s.movesNames():
		return tx.reshape(s)
	}
	for _, name := range s.names {
		var err error
		if s.op == opFree {
			err = tx.Free(name)
		} else {
			err = tx.move(s.op, name, s.to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
