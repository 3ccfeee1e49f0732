// Package writeback changes the master copy of a registry: the registry itself or,
// if a build made it, the files that it is built from.
//
//	your function ─ dry run ─▶ the registry that is meant ──────────────┐
//	                    │ its edits                                     ▼
//	source files ─▶ patched text ─ parse those files, build ─────▶ the same? ─▶ save, commit
//
// The patching may therefore guess how a file spells a value. A wrong guess
// ends in a refusal, and never in a file that says something else.
//
// A sheet of a workbook is a table like any other, but for its formulas: their cells are
// not written, and the results that a change gives them become a part of it.
//
// What a layer says about an item goes to that layer's files. A rename or a removal
// also concerns the records that the registry does not show: see [choice].
//
// The registry must be open with [rules.New] as its evaluator. All functions
// are safe for concurrent use, also from several processes.
package writeback

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/language"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// The reasons why a valid change is not saved. No file has changed after any of them.
var (
	// ErrUnwritable means that the change belongs where nothing is written, or that
	// its file cannot say it. The error is also [source.Problems].
	ErrUnwritable = errors.New("the change cannot be written to the sources")
	// ErrSkippable comes with ErrUnwritable if [Options.SkipUnwritable] would save a part of the change.
	ErrSkippable = errors.New("the rest of the change can be saved")
	// ErrStale means that the sources kept changing while the change was made.
	ErrStale = errors.New("the sources changed meanwhile")
	// ErrUnbuilt means that the sources have changes which do not build.
	ErrUnbuilt = errors.New("the sources have changed and do not build")
)

// Options adjust [UpdateWith]. All but DryRun and Result are for a built registry.
type Options struct {
	// DryRun checks everything, also that the files can say the change, and saves
	// nothing. A built registry still catches up with its sources.
	DryRun bool
	// BlankEmptied clears the cell of a list or map that loses its last entry, as a person
	// would, if the item then inherits nothing there. Otherwise the cell says [] or {}.
	BlankEmptied bool
	// SkipUnwritable leaves out the parts of the change that belong in a cell with a formula, in a
	// workbook that is open, or in a TOML or XML file. Skipped, if set, is told each.
	SkipUnwritable bool
	Skipped        func(source.Problem)
	// Result, if set, is told what the change makes of the registry, also in a dry run. That includes
	// the results of formulas, of which Recalculated, if set, is told the item, path and cell.
	Result       func(*itemreg.Snapshot)
	Recalculated func(source.Problem)
	// Like gives, by the name of a new item, the item that it goes after. If Copies says that it
	// is a copy of that one, it gets those of its formulas in a workbook whose values it has kept.
	Like   map[string]string
	Copies bool
	// Cache, if set, spares parsing the files that have not changed since it last saw them.
	Cache *project.Cache
	// Read, if set, is given the sources of a built registry before the change is made.
	Read func(*project.Checkout)
	// Saved, if set, is told which files were written.
	Saved func(files []string)
	// Renamed, if set, is told the new name of each changed record that has no key, and is named after its content,
	// or whose composite key has changed.
	Renamed func(old, now string)
	// Moved, if set, is told the new names of the items that a change renames, by their old ones.
	// Those include the records whose composite keys follow the change, which may keep no old name.
	Moved func(newNames map[string]string)
	// Warn, if set, is told of each layer that a saved change should have reached and could not, of each target
	// whose items a rename changes, of formulas that are left without a result on a sheet that is not read,
	// and of what a revert could not bring back as it was.
	Warn func(source.Problem)
	// Mark, if set, can change the marks of translations, which follow result. They are saved even if no item changes.
	Mark func(marks *phrase.Marks, result *itemreg.Snapshot) error
}

// UpdateWith is [itemreg.Registry.Update] on the master copy of the registry at the path db.
//
// A built registry first catches up with its sources, so fn sees what they say
// now. It can put, delete and rename items, and describe the commit. It runs
// again if another writer gets in before the files are saved.
func UpdateWith(reg *itemreg.Registry, db string, opts Options, fn func(*itemreg.Tx) error) error {
	return change(reg, db, opts, 0, func(_ *session, tx *itemreg.Tx) error { return fn(tx) })
}

// RevertWith is [itemreg.Registry.Revert] on the master copy. In a built registry a
// rename is undone by a migration that renames back.
func RevertWith(reg *itemreg.Registry, db string, opts Options, revision uint64, then func(*itemreg.Tx) error) error {
	if then == nil {
		then = func(*itemreg.Tx) error { return nil }
	}
	if revision == 0 {
		return reg.Revert(0, then) // which refuses it
	}
	return change(reg, db, opts, revision, func(_ *session, tx *itemreg.Tx) error { return then(tx) })
}

var errBuilt = errors.New("the registry is built")

// change reverts a revision, unless that is 0, and then calls fn, with no session if the registry is not built.
func change(reg *itemreg.Registry, db string, opts Options, reverted uint64, fn func(*session, *itemreg.Tx) error) error {
	origin, built := project.Built(reg.Snapshot(), db)
	if !built {
		// Only a transaction is sure to see the file's newest commit.
		var result *itemreg.Snapshot
		direct := func(tx *itemreg.Tx) (err error) {
			if origin, built = project.Built(tx.Base(), db); built {
				return errBuilt
			}
			if err := revert(tx, reverted, commit.ForgetRenames); err != nil {
				return err
			}
			if err = fn(nil, tx); err == nil {
				result, err = tx.Preview()
			}
			if err == nil && reverted == 0 {
				err = phrase.CheckChanges(phrase.Changes(tx.Base(), result, language.Default))
			}
			return err
		}
		var err error
		if opts.DryRun {
			_, err = reg.DryRun(direct)
		} else {
			err = reg.Update(direct)
		}
		if !built {
			if err == nil && opts.Result != nil {
				opts.Result(result)
			}
			return err
		}
	}
	opts.Cache = cmp.Or(opts.Cache, new(project.Cache))
	return retry(func() error {
		s, err := openSession(reg, db, origin, opts)
		if err != nil {
			return err
		}
		if opts.Read != nil {
			opts.Read(s.checkout)
		}
		return s.change(reverted, fn)
	})
}

// revert does nothing for the revision 0.
func revert(tx *itemreg.Tx, revision uint64, mode commit.RenameMode) error {
	if revision == 0 {
		return nil
	}
	tx.Describe("", fmt.Sprintf("revert revision %d", revision))
	return commit.Of(tx).Revert(revision, mode)
}

// A refusal is problems that match [ErrUnwritable].
type refusal struct{ source.Problems }

func (r refusal) Unwrap() []error { return []error{ErrUnwritable, r.Problems} }

// refuse says why a change to an item cannot be made at a place.
func refuse(at source.Place, item string, why error) error { return refusal{problemsOf(at, item, why)} }

func problemsOf(at source.Place, item string, why error) source.Problems {
	problems := parse.AsProblems(why, at)
	for i := range problems {
		if problems[i].Item == "" {
			problems[i].Item = item
		}
	}
	return problems
}
