package writeback

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/journal"
	"github.com/itemreg/itemreg/migrate"
)

// A session is one try at changing a built registry.
type session struct {
	reg      *itemreg.Registry
	db       string
	opts     Options
	project  *project.Project
	checkout *project.Checkout // before the change
	rekeyed  map[string]string // the new names of the records whose composite keys it changes
	dropped  map[string]string // by item, the layer whose record is to go
	choices  []*choice         // the other choices of layers that the change reaches
	warnings source.Problems
}

// retry calls try again while others get in its way. One of the rivals succeeds in each round.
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
	return &session{reg: reg, db: db, opts: opts, project: p, checkout: p.Read(project.ReadOptions{Cache: opts.Cache}), dropped: map[string]string{}}, nil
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

func (s *session) change(reverted uint64, fn func(*session, *itemreg.Tx) error) error {
	digest, err := s.catchUp()
	if err != nil {
		return err
	}
	var in *intent
	_, err = s.reg.DryRun(func(tx *itemreg.Tx) (err error) {
		if tx.Base().Digest() != digest {
			return errOvertaken
		}
		engine := commit.Of(tx)
		engine.MaxInherited = cmp.Or(engine.MaxInherited, s.project.MaxInherited)
		if err := s.checkRevertible(reverted); err != nil {
			return err
		}
		if err := revert(tx, reverted, commit.RenameBack); err != nil {
			return err
		}
		if err := fn(s, tx); err != nil {
			return err
		}
		if reverted == 0 { // a revert has the names that go with its fields
			if s.rekeyed, err = s.keepKeys(tx); err != nil {
				return err
			}
		}
		in, err = s.intentOf(tx)
		return s.firstReason(tx, err)
	})
	if err != nil || in.want.Digest() == digest {
		return err
	}
	if reverted == 0 { // a revert brings back what the files had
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
	undone := s.undoOf(in.base, reverted)
	restored := s.textBefore(undone)
	if len(restored) > 0 && len(restored) == len(undone) {
		if err := s.commit(newWriter(s, in, false), restored, migration); !errors.Is(err, ErrUnwritable) {
			return err
		}
		restored = nil
	}
	// The old text comes first where it fits, then the look of the values nearby, and then the spelling that is surest to be read right.
	for plain := false; ; plain, restored = len(restored) == 0, nil {
		w := newWriter(s, in, plain)
		patched, err := w.write(undone)
		if err != nil {
			return err
		}
		maps.Copy(patched, restored)
		if err = s.commit(w, patched, migration); err == nil {
			s.reportUnrestored(undone, patched)
		}
		if plain || !errors.Is(err, ErrUnwritable) {
			return err
		}
	}
}

// firstReason reports that an item is read-only before any error in its new values, since mending those would not help.
func (s *session) firstReason(tx *itemreg.Tx, err error) error {
	invalid, ok := errors.AsType[*itemreg.InvalidError](err)
	if !ok {
		return err
	}
	var locked source.Problems
	for _, p := range invalid.Problems {
		rec, it := s.checkout.Find(p.Item), stored(tx.Base(), p.Item)
		if rec == nil || it == nil || !rec.Input.Format.ReadOnly() {
			continue
		}
		def, _ := tx.Get(p.Item)
		now, _ := commit.Definition(def).In(rec.Layer())
		if old, _ := saidBy(it, rec.Layer()); !reflect.DeepEqual(old, now) {
			locked = append(locked, problemsOf(placeOfChange(rec, old, now), rec.Name, readOnly(rec.Input.Format))...)
		}
	}
	if locked != nil {
		return refusal{slices.CompactFunc(locked, func(a, b source.Problem) bool { return a.Item == b.Item })}
	}
	return err
}

var errOvertaken = fmt.Errorf("%w: others are changing the registry", ErrStale)

// commit builds the patched files and, if that gives what is meant, saves them.
func (s *session) commit(w *writer, patched map[string][]byte, m *migration) error {
	var renamed map[string]string
	opts := project.BuildOptions{Author: w.author, Message: w.message, Amend: func(tx *itemreg.Tx) error { return w.noteUndo(tx, patched) }}
	next := s.checkout.With(patched, m.list())
	if err := w.checkRead(next); err != nil {
		return err
	}
	elsewhere := w.verifyChoices(next, patched, m)
	err := s.build(next, s.filesOf(patched, m), m, opts, func(base, got *itemreg.Snapshot) (err error) {
		if base.Digest() != w.base.Digest() {
			return errOvertaken
		}
		renamed, err = w.verify(next, got)
		return cmp.Or(err, elsewhere)
	})
	if err != nil {
		return err
	}
	for _, warning := range slices.Concat(s.warnings, *w.skipped) {
		if s.opts.Warn != nil {
			s.opts.Warn(warning)
		}
	}
	if s.opts.Moved != nil && len(w.newNames) > 0 {
		s.opts.Moved(w.want, w.newNames)
	}
	maps.Copy(renamed, s.rekeyed)
	for old, now := range renamed {
		if s.opts.Renamed != nil {
			s.opts.Renamed(old, now)
		}
	}
	return nil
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

// Adopt writes the migration for a rename that the sources of a built registry
// have made already, and builds them. It returns the registry as it was before,
// or nil if it did nothing because that is not the case.
func Adopt(reg *itemreg.Registry, db string, opts Options, from, to string) (before *itemreg.Snapshot, err error) {
	origin, built := project.Built(reg.Snapshot(), db)
	it, known := reg.Lookup(from)
	if _, taken := reg.Lookup(to); !built || !known || taken {
		return nil, nil
	}
	opts.Cache = cmp.Or(opts.Cache, new(project.Cache))
	err = retry(func() error {
		s, err := openSession(reg, db, origin, opts)
		if err != nil {
			return err
		}
		// A layer's record that changed the item under its old name now seems to add one.
		if old := s.checkout.Find(it.Name()); old != nil && (old.Layer() == "" || firstOf(old).Layer() == origin.LayerOf(it) || old.Replaced() != nil) || s.checkout.Find(to) == nil {
			return nil
		}
		var draft migrate.Draft
		if !s.checkout.Redirects(it.Name(), to) {
			draft.Renames = []migrate.Rename{{From: it.Name(), To: s.checkout.Find(to).Name}}
		}
		m, err := s.newMigration(draft)
		if err != nil {
			return err
		}
		next, described := s.checkout.With(nil, m.list()), project.BuildOptions{Hold: true, Message: "rename " + from + " " + to}
		return s.build(next, s.filesOf(nil, m), m, described, func(base, _ *itemreg.Snapshot) error {
			before = base
			return nil
		})
	})
	return before, err
}
