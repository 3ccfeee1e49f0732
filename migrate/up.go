package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
)

// ErrHistoryChanged means that the migrations no longer agree with those that the
// registry has been through.
var ErrHistoryChanged = errors.New("the history of migrations was changed")

// A State says whether a registry has been through a migration, and whether the two still agree.
type State string

// The states. [Up] refuses while a migration is Edited or Skipped.
const (
	Applied   State = "applied"
	Pending   State = "pending"
	Undecided State = "undecided" // pending, with a step that someone must decide
	Edited    State = "edited"    // applied, and its file has changed since
	Skipped   State = "skipped"   // not applied, although a higher number is
	Absent    State = "absent"    // applied, and not among those given
)

// An Entry is one migration in the result of [Status].
type Entry struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Path    string `json:"path,omitempty"`
	State   State  `json:"state"`
}

// Err says why an Edited or Skipped migration is in the way, and is nil for others.
func (e Entry) Err() error {
	m := Migration{Version: e.Version, Name: e.Name, Path: e.Path}
	switch e.State {
	case Edited:
		return fmt.Errorf("%w: %s was edited after it was applied: restore it, and put the change in a new migration", ErrHistoryChanged, m)
	case Skipped:
		return fmt.Errorf("%w: %s was never applied, but a higher number was: give it the next free number", ErrHistoryChanged, m)
	}
	return nil
}

// Status lists by number the migrations that are given or that s has been through.
func Status(s *itemreg.Snapshot, list []Migration) ([]Entry, error) {
	list, err := inOrder(list)
	if err != nil {
		return nil, err
	}
	applied := map[int]itemreg.MigrationRecord{}
	for _, m := range s.Migrations() {
		applied[m.Version] = m
	}
	entries := []Entry{}
	for _, m := range list {
		state := Pending
		switch record, ok := applied[m.Version]; {
		case ok && record.Checksum == m.checksum:
			state = Applied
		case ok:
			state = Edited
		case m.Version < s.DataVersion():
			state = Skipped
		case undecided([]Migration{m}) != nil:
			state = Undecided
		}
		delete(applied, m.Version)
		entries = append(entries, Entry{m.Version, m.Name, m.Path, state})
	}
	for _, m := range applied {
		entries = append(entries, Entry{Version: m.Version, Name: m.Name, State: Absent})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Version, b.Version) })
	return entries, nil
}

// pending returns the migrations that s has still to go through.
func pending(s *itemreg.Snapshot, list []Migration) ([]Migration, error) {
	entries, err := Status(s, list)
	for _, e := range entries {
		err = errors.Join(err, e.Err())
	}
	if err != nil {
		return nil, err
	}
	list, _ = inOrder(list)
	list = slices.DeleteFunc(list, func(m Migration) bool { return m.Version <= s.DataVersion() })
	return list, undecided(list)
}

// Up applies the migrations that the registry has not been through, in order,
// each in one commit together with its record. It returns those that it applied,
// which stay applied if a later one fails. Several processes may call it at
// once: each migration is applied by one of them.
func Up(r *itemreg.Registry, list []Migration) (applied []Migration, err error) {
	var todo *queue
	var left *itemreg.Snapshot // by the last migration that this call applied
	for {
		var m Migration
		err := r.Update(func(tx *itemreg.Tx) (err error) {
			if left == nil || left.Digest() != tx.Base().Digest() { // or another process came between
				list, err := pending(tx.Base(), list)
				if err != nil {
					return err
				}
				todo = newQueue(list, tx.Base().Hasher())
			}
			if left = nil; len(todo.migrations) == 0 {
				return nil
			}
			m = todo.migrations[0]
			tx.Describe("", fmt.Sprintf("migration %d %s", m.Version, m.Name))
			left, err = todo.applyFirst(tx)
			return err
		})
		if err != nil || left == nil {
			return applied, err
		}
		applied = append(applied, m)
	}
}

// A Plan is what [Up] would do.
type Plan struct {
	Pending       []Migration
	Before, After *itemreg.Snapshot
}

// DryRun runs the pending migrations as [Up] does, and commits nothing.
func DryRun(r *itemreg.Registry, list []Migration) (*Plan, error) {
	var plan Plan
	abandon := errors.New("dry run")
	err := r.Update(func(tx *itemreg.Tx) (err error) {
		plan.Before, plan.After = tx.Base(), tx.Base()
		plan.Pending, err = pending(tx.Base(), list)
		for todo := newQueue(plan.Pending, tx.Base().Hasher()); err == nil && len(todo.migrations) > 0; {
			if tx, err = tx.Fork(); err == nil {
				plan.After, err = todo.applyFirst(tx)
			}
		}
		return cmp.Or(err, abandon)
	})
	if !errors.Is(err, abandon) {
		return nil, err
	}
	return &plan, nil
}
