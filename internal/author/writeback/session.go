package writeback

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/journal"
)

// A session is one try at changing a built registry.
type session struct {
	reg      *itemreg.Registry
	db       string
	opts     Options
	project  *project.Project
	files    *files
	checkout *project.Checkout // before the change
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
	p, err := project.Load(origin.Project())
	if err == nil {
		_, err = p.FinishChange()
	}
	if isProblems(err) || errors.Is(err, journal.ErrUnfinished) {
		return nil, unbuilt(err)
	} else if err != nil {
		return nil, err
	}
	s := &session{reg: reg, db: db, opts: opts, project: p, files: newFiles(p.MigrationsDir())}
	s.checkout = p.Read(project.ReadOptions{Open: s.files.read})
	return s, nil
}

// catchUp builds the sources as they are, and returns the registry's digest after that.
func (s *session) catchUp() (uint64, error) {
	result, err := s.checkout.BuildInto(s.reg, s.db, project.BuildOptions{
		Hold:         true,
		BeforeCommit: func(_, _ *itemreg.Snapshot) error { return s.files.unchanged() },
	})
	switch {
	case err == nil:
		return result.Snapshot.Digest(), nil
	case s.files.unchanged() != nil:
		return 0, s.files.unchanged()
	case errors.Is(err, project.ErrHeld):
		return 0, fmt.Errorf("%w: %w; if that is right, run 'itemreg build' first", ErrUnbuilt, err)
	case isProblems(err):
		return 0, unbuilt(err)
	}
	return 0, err
}

func unbuilt(why error) error { return fmt.Errorf("%w, so mend this first:\n%w", ErrUnbuilt, why) }

var errTried = errors.New("tried")

func (s *session) change(run transact, fn func(*itemreg.Tx) error) error {
	digest, err := s.catchUp()
	if err != nil {
		return err
	}
	var in *intent
	err = run(func(tx *itemreg.Tx) (err error) {
		if tx.Base().Digest() != digest {
			return errOvertaken
		}
		if err := fn(tx); err != nil {
			return err
		}
		if in, err = intentOf(tx); err != nil {
			return s.firstReason(tx, err)
		}
		return errTried
	})
	if !errors.Is(err, errTried) {
		return err
	}
	if in.want.Digest() == digest {
		return nil
	}
	if err := s.files.addMigration(in.renames); err != nil {
		return err
	}
	// The look of the values nearby comes first, and then the spelling that is surest to be read right.
	for _, plain := range []bool{false, true} {
		w := newWriter(s, in, plain)
		if err = w.write(); err != nil {
			return err
		}
		if err = s.commit(in, w); !errors.Is(err, ErrUnwritable) {
			break
		}
	}
	return err
}

// firstReason returns err, unless it finds fault with a change to a workbook's item, which no mending would let through.
func (s *session) firstReason(tx *itemreg.Tx, err error) error {
	invalid, ok := errors.AsType[*itemreg.InvalidError](err)
	if !ok {
		return err
	}
	for _, p := range invalid.Problems {
		rec := s.checkout.Find(p.Item)
		if def, _ := tx.Get(p.Item); rec != nil && rec.Input.Format == source.XLSX && !reflect.DeepEqual(def, stored(tx.Base(), p.Item).Definition()) {
			return refuse(rec.Place(), rec.Name, errWorkbook)
		}
	}
	return err
}

var errOvertaken = fmt.Errorf("%w: others are changing the registry", ErrStale)

// commit builds the patched text and, if that gives what is meant, saves it.
func (s *session) commit(in *intent, w *writer) error {
	var renamed map[string]string
	next := s.project.Read(project.ReadOptions{Open: s.files.readPatched, Unsaved: s.files.migrations})
	err := s.build(next, project.BuildOptions{Author: in.author, Message: in.message}, func(base, got *itemreg.Snapshot) (err error) {
		if base.Digest() != in.base.Digest() {
			return errOvertaken
		}
		renamed, err = w.verify(next, got)
		return err
	})
	if err != nil {
		return err
	}
	for old, now := range renamed {
		if s.opts.Renamed != nil {
			s.opts.Renamed(old, now)
		}
	}
	return nil
}

// build commits a checkout together with its files, if judge accepts the result.
func (s *session) build(next *project.Checkout, opts project.BuildOptions, judge func(base, got *itemreg.Snapshot) error) error {
	var change *journal.Change
	opts.DryRun = s.opts.DryRun
	opts.BeforeCommit = func(base, got *itemreg.Snapshot) (err error) {
		if err = judge(base, got); err == nil && !opts.DryRun {
			change, err = s.files.save(s.project.Path)
		}
		return err
	}
	_, err := next.BuildInto(s.reg, s.db, opts)
	switch {
	case err == nil && opts.DryRun:
		return nil
	case err == nil:
		if change.Keep(); s.opts.Saved != nil {
			s.opts.Saved(s.files.saved)
		}
		return nil
	case change != nil:
		return errors.Join(err, change.Undo())
	case s.files.unchanged() != nil:
		return s.files.unchanged()
	case isProblems(err) && !errors.Is(err, ErrUnwritable):
		return notBuilding(err, s.files.scratch)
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
	err = retry(func() error {
		s, err := openSession(reg, db, origin, opts)
		if err != nil || s.checkout.Find(it.Name()) != nil || s.checkout.Find(to) == nil {
			return err
		}
		if !s.files.redirects(reg.Snapshot(), it.Name(), to) {
			if err := s.files.addMigration([]rename{{From: it.Name(), To: s.checkout.Find(to).Name}}); err != nil {
				return err
			}
		}
		next := s.project.Read(project.ReadOptions{Open: s.files.read, Unsaved: s.files.migrations})
		return s.build(next, project.BuildOptions{Hold: true, Message: "rename " + from + " " + to}, func(base, _ *itemreg.Snapshot) error {
			before = base
			return nil
		})
	})
	return before, err
}
