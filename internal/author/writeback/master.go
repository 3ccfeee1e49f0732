// Package writeback changes the master copy of a registry: the registry itself or,
// if a build made it, the files that it is built from.
//
//	your function ─ dry run ─▶ the registry that is meant ──────────────┐
//	                              │ what differs                        ▼
//	source files ──────────▶ patched text ─ build in memory ─▶ the same? ─▶ save, commit
//
// The patching may therefore guess how a file spells a value. A wrong guess
// ends in a refusal, and never in a file that says something else.
//
// The registry must be open with [rules.New] as its evaluator. All functions
// are safe for concurrent use, also from several processes.
package writeback

import (
	"cmp"
	"errors"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// The reasons why a valid change is not saved. No file has changed after any of them.
var (
	// ErrUnwritable means that the change belongs in a workbook, or that its file
	// cannot say it. The error is also [source.Problems].
	ErrUnwritable = errors.New("the change cannot be written to the sources")
	// ErrStale means that the sources kept changing while the change was made.
	ErrStale = errors.New("the sources changed meanwhile")
	// ErrUnbuilt means that the sources have changes which do not build.
	ErrUnbuilt = errors.New("the sources have changed and do not build")
)

// Options adjust [UpdateWith]. All but DryRun are for a built registry.
type Options struct {
	// DryRun checks everything, also that the files can say the change, and saves
	// nothing. A built registry still catches up with its sources.
	DryRun bool
	// Like gives, by the name of a new item, the item that it is a copy of. It goes after that one.
	Like map[string]string
	// Saved, if set, is told which files were written.
	Saved func(files []string)
	// Renamed, if set, is told the new name of each changed record that has no key, and is named after its content.
	Renamed func(old, now string)
}

// Update is [itemreg.Registry.Update] on the master copy of the registry at the path db.
//
// A built registry first catches up with its sources, so fn sees what they say
// now. It can put, delete and rename items, and describe the commit. It runs
// again if another writer gets in before the files are saved.
func Update(reg *itemreg.Registry, db string, fn func(*itemreg.Tx) error) error {
	return UpdateWith(reg, db, Options{}, fn)
}

// UpdateWith is [Update] with options.
func UpdateWith(reg *itemreg.Registry, db string, opts Options, fn func(*itemreg.Tx) error) error {
	return change(reg, db, opts, reg.Update, fn)
}

// Revert is [itemreg.Registry.Revert] on the master copy. In a built registry a
// rename is undone by a migration that renames back.
func Revert(reg *itemreg.Registry, db string, revision uint64, then func(*itemreg.Tx) error) error {
	return RevertWith(reg, db, Options{}, revision, then)
}

// RevertWith is [Revert] with options.
func RevertWith(reg *itemreg.Registry, db string, opts Options, revision uint64, then func(*itemreg.Tx) error) error {
	if then == nil {
		then = func(*itemreg.Tx) error { return nil }
	}
	return change(reg, db, opts, func(fn func(*itemreg.Tx) error) error { return revert(reg, db, revision, fn) }, then)
}

// A transact runs a function in a transaction, as [itemreg.Registry.Update] does.
type transact func(func(*itemreg.Tx) error) error

var errBuilt = errors.New("the registry is built")

func change(reg *itemreg.Registry, db string, opts Options, run transact, fn func(*itemreg.Tx) error) error {
	origin, built := project.Built(reg.Snapshot(), db)
	if !built {
		// Only a transaction is sure to see the file's newest commit.
		err := run(func(tx *itemreg.Tx) error {
			if origin, built = project.Built(tx.Base(), db); built {
				return errBuilt
			}
			if err := fn(tx); err != nil || !opts.DryRun {
				return err
			}
			_, err := tx.Preview()
			return cmp.Or(err, errTried)
		})
		if errors.Is(err, errTried) {
			return nil
		} else if !built {
			return err
		}
	}
	return retry(func() error {
		s, err := openSession(reg, db, origin, opts)
		if err != nil {
			return err
		}
		return s.change(run, fn)
	})
}

// A refusal is problems that match [ErrUnwritable].
type refusal struct{ source.Problems }

func (r refusal) Unwrap() []error { return []error{ErrUnwritable, r.Problems} }

// refuse says why a change to an item cannot be made at a place.
func refuse(at source.Place, item string, why error) error {
	problems := parse.AsProblems(why, at)
	for i := range problems {
		if problems[i].Item == "" {
			problems[i].Item = item
		}
	}
	return refusal{problems}
}
