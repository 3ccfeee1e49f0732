package itemreg

import (
	"errors"
	"fmt"
	"os"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/diag/panics"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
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

func sameInfo(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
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

// Install moves a release copy, and its sidecar if it has one, into the place
// of the registry's file and serves it. It loads and judges the candidate first,
// so data that is damaged or refused never takes the place of the good file.
// The registry must be a release copy too, on the same file system.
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
	sameNames := !have.newest.Stripped() || sameInfo(have.seen.sidecar, statSidecar(r.file.Path))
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
	served := *next
	err := panics.Catch(func() error {
		if err := r.advanceFollowers(from, &served); err != nil || r.options.Validate == nil {
			return err
		}
		return r.options.Validate(&served)
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if commit != nil {
		if err := commit(); err != nil {
			return err
		}
	}
	r.current.Store(&served)
	r.events.served()
	return nil
}
