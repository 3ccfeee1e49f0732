package writeback

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/journal"
)

// A session is one try at changing a built registry.
type session struct {
	reg      *itemreg.Registry
	db       string
	opts     Options
	project  *project.Project
	checkout *project.Checkout   // before the change
	rekeyed  map[string]string   // the new names of the records whose composite keys it changes
	dropped  map[string]string   // by item, the layer whose record is to go
	lent     map[itemSlot]string // see lendEntries
	choices  []*choice           // the other choices of layers that the change reaches
	warnings source.Problems
	texts    textChanges
	marks    *markChange // nil if they stay as they are

	reverted  uint64 // the revision that the change undoes, or 0
	digest    uint64 // of the registry before the change
	fn        func(*session, *itemreg.Tx) error
	invalid   error                         // what rules say of the change, while formulas or skipping may yet mend that
	opened    map[string]error              // see inUse
	obstacles []obstacle                    // that are skipped
	leftOut   source.Problems               // what there is to say of those
	unfilled  map[source.Place]map[int]bool // by sheet, see [table.unfilled]
}

// retry calls try again while others get in its way. One of the competing writers succeeds in each round.
func retry(try func() error) (err error) {
	const rounds = 20
	for round := range rounds {
		if err = try(); !errors.Is(err, ErrStale) {
			return err
		}
		time.Sleep(rand.N(time.Duration(round+1) * 10 * time.Millisecond))
	}
	return fmt.Errorf("%w; nothing was saved, so try again", err)
}

func openSession(reg *itemreg.Registry, db string, origin *project.Origin, opts Options) (*session, error) {
	if now, built := project.Built(reg.Snapshot(), db); built { // its layers may have been switched since an earlier try
		origin = now
	}
	p, err := origin.Load()
	if err == nil {
		_, err = p.FinishChange()
	}
	if isProblems(err) || errors.Is(err, journal.ErrUnfinished) {
		return nil, unbuilt(err)
	} else if err != nil {
		return nil, err
	}
	return &session{reg: reg, db: db, opts: opts, project: p, checkout: p.Read(project.ReadOptions{Cache: opts.Cache}), dropped: map[string]string{}, opened: map[string]error{}}, nil
}

// unchanged fails with [ErrStale] if a file is no longer as it was read.
func (s *session) unchanged() error {
	if path := s.checkout.Stale(); path != "" {
		return fmt.Errorf("%w: %s", ErrStale, path)
	}
	for _, c := range s.choices {
		if err := c.unchanged(); err != nil {
			return err
		}
	}
	return nil
}

// data returns the bytes that a file had when it was read, or nil.
func (s *session) data(path string) []byte {
	data := s.checkout.Data(path)
	for i := 0; data == nil && i < len(s.choices); i++ {
		data = s.choices[i].checkout.Data(path)
	}
	return data
}

// catchUp builds the sources as they are, and returns the registry's digest after that.
func (s *session) catchUp() (uint64, error) {
	result, err := s.checkout.BuildInto(s.reg, s.db, project.BuildOptions{
		Hold: true, KeepLayers: true,
		Placeholders: s.opts.Mark == nil, // a change to the marks is how wrong ones are mended
		BeforeCommit: func(base, next *itemreg.Snapshot) error {
			if base == next {
				return nil
			}
			return s.unchanged()
		},
	})
	switch {
	case err == nil:
		return result.Snapshot.Digest(), nil
	case s.unchanged() != nil:
		return 0, s.unchanged()
	case errors.Is(err, project.ErrOtherLayers):
		return 0, cmp.Or(s.reg.Reload(), fmt.Errorf("%w: %w", ErrStale, err)) // so that the next try has the new ones
	case errors.Is(err, project.ErrHeld):
		return 0, fmt.Errorf("%w: %w; if that is right, run '%s' first", ErrUnbuilt, err, BuildCommand(s.project.Chosen()))
	case isProblems(err):
		return 0, unbuilt(err)
	}
	return 0, err
}

func unbuilt(why error) error { return fmt.Errorf("%w, so mend this first:\n%w", ErrUnbuilt, why) }

func (s *session) change(reverted uint64, fn func(*session, *itemreg.Tx) error) (err error) {
	if s.digest, err = s.catchUp(); err != nil {
		return err
	}
	s.reverted, s.fn = reverted, fn
	// What is left after skipping may meet another obstacle, as when a label has two tables.
	const rounds = 4
	for range rounds {
		var in *intent
		if in, err = s.plan(); err == nil {
			err = s.readChanges(in)
		}
		if err == nil && in.want.Digest() == s.digest {
			if err = s.saveMarks(in); err == nil {
				s.report(in, nil)
			}
		} else if err == nil {
			err = s.carryOut(in)
		}
		if !s.skip(err) {
			break
		}
		s.choices, s.warnings, s.unfilled = nil, nil, nil
	}
	return err
}

// plan returns what the change is to do. Rules that it breaks and required values that it lacks are left to the build, if the results of formulas or skipping may mend them.
func (s *session) plan() (*intent, error) {
	s.invalid = nil
	in, err := s.intend(nil)
	if errors.As(err, new(*itemreg.InvalidError)) && (s.opts.SkipUnwritable || len(s.checkout.FormulaSheets()) > 0) {
		s.invalid = err
		if in, err = s.intend(nil); err != nil {
			return nil, s.invalid
		}
	}
	return in, err
}

// intend runs the change as a dry run. With addResults, which puts in the results of formulas, it leaves rules to the build.
func (s *session) intend(addResults func(*itemreg.Tx) error) (in *intent, err error) {
	_, err = s.reg.DryRun(func(tx *itemreg.Tx) (err error) {
		if tx.Base().Digest() != s.digest {
			return errOvertaken
		}
		engine := commit.Of(tx)
		engine.MaxInherited, engine.SkipRules = cmp.Or(engine.MaxInherited, s.project.MaxInherited), s.invalid != nil || addResults != nil
		if err := s.checkRevertible(s.reverted); err != nil {
			return err
		}
		if err := revert(tx, s.reverted, commit.RenameBack); err != nil {
			return err
		}
		if err := s.fn(s, tx); err != nil {
			return err
		} else if err := s.lendEntries(tx); err != nil {
			return err
		} else if err := s.leaveOut(tx); err != nil {
			return err
		}
		if s.reverted == 0 { // a revert has the names that go with its fields
			if s.rekeyed, err = s.keepKeys(tx); err != nil {
				return err
			}
		}
		if addResults != nil {
			if err := addResults(tx); err != nil {
				return err
			}
		}
		in, err = s.intentOf(tx)
		return s.firstReason(tx, err)
	})
	return in, err
}

// carryOut patches the files and commits them.
func (s *session) carryOut(in *intent) error {
	if s.reverted == 0 { // a revert brings back what the files had
		if err := newWriter(s, in, false).checkHidden(); err != nil {
			return err
		} else if err := s.checkNewNames(in); err != nil {
			return err
		}
	}
	if err := s.reach(in); err != nil {
		return err
	}
	s.warnOfTargets(in)
	migration, err := s.newMigration(in.migration)
	if err != nil {
		return err
	}
	undone := s.undoOf(in.base, s.reverted)
	restored := s.textBefore(undone)
	if len(restored) > 0 && len(restored) == len(undone) {
		if err := s.commit(newWriter(s, in, false), restored, migration); !errors.Is(err, ErrUnwritable) {
			return err
		}
		restored = nil
	}
	// The old text comes first where it fits, then the look of the values nearby, and then the spelling that is surest to be read right.
	for plain := false; ; {
		w := newWriter(s, in, plain)
		patched, err := w.write(undone)
		if err != nil && s.reverted != 0 && w.dropUnfitFormulas(err) {
			continue
		} else if err != nil {
			return err
		}
		maps.Copy(patched, restored)
		if s.reverted != 0 {
			w.warnOfUnrestored(undone, patched, restored)
		}
		if err = s.commit(w, patched, migration); plain || !errors.Is(err, ErrUnwritable) {
			return err
		}
		if len(restored) > 0 {
			restored = nil
		} else if !w.dropUnfitFormulas(err) {
			plain = true
			w.warnOfAllFormulas(err)
		}
	}
}

var errOvertaken = fmt.Errorf("%w: others are changing the registry", ErrStale)

// commit builds the patched files and, if that gives what is meant, saves them.
func (s *session) commit(w *writer, patched map[string][]byte, m *migration) error {
	var renamed map[string]string
	opts := project.BuildOptions{Author: w.author, Message: w.message, Amend: func(tx *itemreg.Tx) error { return w.noteUndo(tx, patched) }}
	if err := checkClosed(patched); err != nil {
		return err
	}
	next := s.checkout.With(patched, m.list())
	if err := w.checkRead(next); err != nil {
		return err
	}
	results, err := w.takeResults(next)
	if err != nil {
		return err
	} else if s.invalid != nil && results == nil && len(next.Errors) == 0 {
		return s.invalid
	}
	confirmed, err := s.remark(w.intent, next)
	if err != nil {
		return err
	} else if len(confirmed) > 0 {
		maps.Copy(patched, confirmed)
		next = s.checkout.With(patched, m.list())
	}
	elsewhere := w.verifyChoices(next, patched, m)
	err = s.build(next, s.filesOf(patched, m), m, opts, func(base, got *itemreg.Snapshot) (err error) {
		if base.Digest() != w.base.Digest() {
			return errOvertaken
		}
		renamed, err = w.verify(next, got)
		return cmp.Or(err, elsewhere)
	})
	if err != nil {
		return err
	}
	s.warnings = append(s.warnings, w.left...)
	s.leftOut = append(s.leftOut, w.passedOver...)
	s.report(w.intent, results)
	maps.Copy(renamed, s.rekeyed)
	for old, now := range renamed {
		if s.opts.Renamed != nil {
			s.opts.Renamed(old, now)
		}
	}
	return nil
}

// report tells the caller what a change has done.
func (s *session) report(in *intent, results source.Problems) {
	tell := func(listener func(source.Problem), list source.Problems) {
		for i := 0; listener != nil && i < len(list); i++ {
			listener(list[i])
		}
	}
	tell(s.opts.Warn, s.warnings)
	tell(s.opts.Skipped, s.leftOut)
	tell(s.opts.Recalculated, results)
	if s.opts.Result != nil {
		s.opts.Result(in.want)
	}
	if s.opts.Moved != nil && len(in.newNames) > 0 {
		s.opts.Moved(in.newNames)
	}
}

// build commits the checkout that there is with some files, of which m, unless it is
// nil, is a migration. It saves those in the same step, if judge accepts the result.
func (s *session) build(next *project.Checkout, files []journal.File, m *migration, opts project.BuildOptions, judge func(base, got *itemreg.Snapshot) error) error {
	var change *journal.Change
	opts.DryRun, opts.KeepLayers = s.opts.DryRun, true
	opts.BeforeCommit = func(base, got *itemreg.Snapshot) (err error) {
		if err = judge(base, got); err == nil && !opts.DryRun {
			change, err = s.save(files)
		}
		return err
	}
	_, err := next.BuildInto(s.reg, s.db, opts)
	switch {
	case err == nil && opts.DryRun:
		return nil
	case err == nil:
		s.marks.tidy()
		err = removeEmptied(files)
		if change.Keep(); s.opts.Saved != nil {
			s.opts.Saved(pathsOf(files))
		}
		return err
	case change != nil:
		return errors.Join(err, change.Undo())
	case s.unchanged() != nil:
		return s.unchanged()
	case errors.Is(err, project.ErrOtherLayers):
		return errOvertaken
	case isProblems(err) && !errors.Is(err, ErrUnwritable):
		return notBuilding(err, m)
	}
	return err
}
