package itemreg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/diag/panics"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
)

// loaded is what a registry has read of its file.
type loaded struct {
	newest *Snapshot // the file's newest commit, which views may have refused
	seen   fileState // the state in which newest was read
}

func (r *Registry) keep(l loaded) {
	r.loaded = l
	r.published.Store(&l)
}

// A fileState tells cheaply whether there may be something new to load.
type fileState struct {
	exists  bool
	stamp   boltfile.Stamp
	skimmed bool        // too few pages were checked for a commit to build on it
	sidecar os.FileInfo // of a stripped copy, which a deploy may bring after the copy itself
}

// checked returns the stamp if every page was checked, and else the zero one.
func (s fileState) checked() boltfile.Stamp {
	if s.skimmed {
		return boltfile.Stamp{}
	}
	return s.stamp
}

// Reload brings the registry to the file's newest commit, whether another
// process made it or the file was replaced. After commits it reads only what
// they changed. If the file is damaged or missing, or a view or
// [Options.Validate] refuses its data, the last good snapshot goes on serving.
func (r *Registry) Reload() error {
	return r.exclusively(func() error {
		err := r.reload()
		if err == nil && r.Counters().Problem != "" {
			r.report(r.current.Load(), nil, false) // that of a candidate, which a watch leaves standing
		}
		return err
	})
}

func (r *Registry) reload() error {
	state, before := r.look(), r.current.Load()
	err := r.load(true)
	if err == nil {
		err = r.serve(r.newest, nil)
	}
	if err == nil && r.failed.err == nil && r.current.Load().groups == before.groups {
		return nil
	}
	r.report(before, err, r.noteAttempt(state, err))
	return err
}

// Install moves a release copy, and its sidecar if it has one, into the place of the registry's file and serves
// it. It loads and validates the candidate first, so data that is damaged or refused never takes the place of
// the good file. The registry must be a release copy too, on the same file system.
func (r *Registry) Install(candidate string) error {
	return r.exclusively(func() error {
		before := r.current.Load()
		err := r.install(candidate)
		r.report(before, err, false)
		return err
	})
}

func (r *Registry) install(candidate string) error {
	if r.file.Path == "" {
		return errNoFile
	}
	var next *Snapshot
	seen := fileState{exists: true, sidecar: statSidecar(candidate)}
	err := boltfile.File{Path: candidate, Timeout: r.file.Timeout}.Read(func(rd *boltfile.Reader) (err error) {
		seen.stamp = rd.Stamp()
		next, err = loadWhole(rd)
		return err
	})
	if err != nil {
		return err
	} else if !next.Stripped() {
		return fmt.Errorf("%s is a working registry: install a release copy of it, which strip makes", candidate)
	}
	next.useSidecar(sidecarPath(candidate), r.logger())
	next.naming.sidecar = sidecarPath(r.file.Path) // where Check will find it

	w, err := r.file.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	working := !r.newest.Stripped()
	_ = r.file.Read(func(rd *boltfile.Reader) error { // a copy that is damaged or gone may be replaced
		working = !rd.Head().Stripped
		return nil
	})
	if working {
		return fmt.Errorf("%s is a working registry, and only a release copy is replaced", r.file.Path)
	}
	return r.serve(next, func() error {
		// Names go first: each is checked against its hash, so after a crash
		// in between they cannot mislabel the old file's items.
		if err := atomicfile.MovePair(candidate, r.file.Path, sidecarPath("")); err != nil {
			return err
		}
		r.keep(loaded{next, seen})
		return nil
	})
}

// catchUp brings r.newest to the file's newest commit.
func (r *Registry) catchUp() error { return r.load(false) }

// load is catchUp. If skim is set, it checks only the pages that it reads.
func (r *Registry) load(skim bool) error {
	now, err := r.fetch(r.loaded, skim)
	if err == nil {
		r.keep(now)
	}
	return err
}

// fetch returns the file's newest commit, reading only what it must beyond an earlier one.
func (r *Registry) fetch(have loaded, skim bool) (loaded, error) {
	if r.file.Path == "" {
		return have, nil
	}
	sameNames := !have.newest.Stripped() || fspath.Unchanged(have.seen.sidecar, statSidecar(r.file.Path))
	if have.seen.exists && sameNames && (skim || !have.seen.skimmed) && have.seen.stamp.Equal(r.file.Stamp()) {
		return have, nil
	}
	var next *Snapshot
	seen := fileState{exists: true, skimmed: skim, sidecar: have.seen.sidecar}
	read := r.file.Read
	if skim {
		read = r.file.Skim
	}
	err := read(func(rd *boltfile.Reader) (err error) {
		seen.stamp = rd.Stamp()
		if have.seen.exists && sameNames {
			next, err = have.newest.follow(rd)
		}
		if next == nil && err == nil {
			next, err = loadWhole(rd)
		}
		return err
	})
	if err != nil {
		return have, err
	}
	if !next.Stripped() {
		seen.sidecar = nil
	} else if next.naming != have.newest.naming {
		seen.sidecar = statSidecar(r.file.Path)
		next.useSidecar(sidecarPath(r.file.Path), r.logger())
	}
	return loaded{next, seen}, nil
}

// follow applies the commits that came after s. It returns nil if the file's
// history does not lead from s to its head.
func (s *Snapshot) follow(rd *boltfile.Reader) (*Snapshot, error) {
	records, err := rd.Since(s.head)
	if errors.Is(err, boltfile.ErrNoHistory) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	blobs, err := rd.Blobs(s.blobs)
	if err != nil {
		return nil, err
	}
	d := boltfile.Delta{Records: records, Blobs: boltfile.BlobChanges(s.blobs, blobs)}
	if rd.Head() == s.head && len(d.Blobs) == 0 {
		return s, nil
	}
	next, err := s.apply(d, rd.Head().Revision)
	if err != nil || next.head != rd.Head() {
		return nil, err
	}
	return next, nil
}

func loadWhole(rd *boltfile.Reader) (*Snapshot, error) {
	head := rd.Head()
	e := emptySnapshot(head).edit(0, head.Records)
	if err := rd.Records(e.runs()); err != nil {
		return nil, err
	}
	blobs, err := rd.Blobs(nil)
	if err != nil {
		return nil, err
	}
	return e.done(blobs)
}

// serve lets the validator and every view judge next, then calls commit, which
// may be nil, and if all went well makes next current in one step.
func (r *Registry) serve(next *Snapshot, commit func() error) error {
	if err := r.take(r.following); err != nil {
		return err
	}
	defer r.following.Release()
	from := r.current.Load()
	if from != nil && from.groups == next.groups && commit == nil {
		return nil // it is being served
	}
	if from != nil && from.Hasher() != next.Hasher() {
		return fmt.Errorf("%w: %s now hashes names with %v, and this program started with %v", ErrRefused, r.file.Path, next.Hasher(), from.Hasher())
	}
	var served *Snapshot
	err := panics.Catch(func() (err error) {
		if served, err = r.advanceFollowers(from, next); err != nil || r.options.Validate == nil {
			return err
		}
		return r.options.Validate(served)
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if commit != nil {
		if err := commit(); err != nil {
			return err
		}
	}
	r.current.Store(served)
	r.events.served()
	return nil
}

// defaultWatchInterval is short enough to feel immediate to a designer. A look
// costs a few system calls.
const defaultWatchInterval = 100 * time.Millisecond

// Watch calls [Registry.Reload] whenever the file changes, until ctx ends or
// the registry is closed. Run it in a goroutine after binding the views:
//
//	go r.Watch(ctx, 0)
//
// It looks at the file once per interval, or every 100 ms if that is zero. It goes by the path, so it follows
// renames and swapped links, and needs no write access. A version of the file that fails is logged and counted
// once, and refused data is not validated again until the file changes or Reload is called.
func (r *Registry) Watch(ctx context.Context, interval time.Duration) {
	if interval <= 0 {
		interval = defaultWatchInterval
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil && r.poll() {
		select {
		case <-ctx.Done():
		case <-r.closed:
		case <-ticker.C:
		}
	}
}

// poll reports whether the watch can go on.
func (r *Registry) poll() bool {
	err := r.exclusively(func() error {
		if !r.failed.final() || !r.failed.state.equal(r.look()) {
			_ = r.reload() // it has been reported
		}
		return nil
	})
	if err == ErrNested { //nolint:errorlint // wrapped, it is a wait that ran out, and the next look may succeed
		r.logger().Error("items not watched", "file", r.file.Path, "reason", err)
		return false
	}
	return !errors.Is(err, ErrClosed)
}

// look returns the present state of the file.
func (r *Registry) look() fileState {
	if r.file.Path == "" {
		return fileState{}
	}
	state := fileState{stamp: r.file.Stamp()}
	state.exists = state.stamp.Equal(state.stamp) // the zero stamp equals none
	if r.newest.Stripped() {
		state.sidecar = statSidecar(r.file.Path)
	}
	return state
}

func (s fileState) equal(t fileState) bool {
	return !s.exists && !t.exists || s.stamp.Equal(t.stamp) && fspath.Unchanged(s.sidecar, t.sidecar)
}

// An attempt is a reload that failed.
type attempt struct {
	state fileState // from just before it
	after fileState // from just after it, which may be the state that failed
	err   error
	tries int // in a row, on the same data and with the same result
}

// final reports whether trying the same file again is pointless. A damaged one
// gets a second try, because a copy in progress can end within one tick of the
// clock that stamps it. Other failures, such as a busy file, can pass.
func (a attempt) final() bool {
	unreadable := errors.Is(a.err, ErrDamaged) || errors.Is(a.err, ErrNotRegistry) || errors.Is(a.err, ErrTooNew)
	return errors.Is(a.err, ErrRefused) || unreadable && a.tries > 1
}

// noteAttempt reports whether a failure has been reported already.
func (r *Registry) noteAttempt(state fileState, err error) (repeated bool) {
	last := r.failed
	if r.failed = (attempt{}); err == nil {
		return false
	}
	if errors.Is(err, ErrRefused) {
		state = r.seen // the file may have moved on between the look and the load
	}
	r.failed = attempt{state: state, after: state, err: err, tries: 1}
	if last.err != nil && last.err.Error() == err.Error() {
		if last.state.equal(state) {
			r.failed.tries = last.tries + 1
		}
		repeated = last.state.equal(state) || last.after.equal(state) || errors.Is(err, ErrBusy)
	}
	if !repeated && !errors.Is(err, ErrRefused) {
		r.failed.after = r.look()
	}
	return repeated
}
