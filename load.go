package itemreg

import (
	"errors"
	"fmt"
	"os"

	"github.com/itemreg/itemreg/store"
)

// A fileState tells cheaply whether there may be something new to load.
type fileState struct {
	exists  bool
	stamp   store.Stamp
	sidecar os.FileInfo // of a stripped copy, which a deploy may bring after the copy itself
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
	r.writing.Lock()
	defer r.writing.Unlock()
	if r.closed {
		return ErrClosed
	}
	if err := r.catchUp(); err != nil {
		return err
	}
	return r.serve(r.newest, nil)
}

// catchUp brings r.newest to the file's newest commit.
func (r *Registry) catchUp() error {
	if r.file.Path == "" {
		return nil
	}
	sameNames := !r.newest.Stripped() || sameInfo(r.seen.sidecar, statSidecar(r.file.Path))
	if r.seen.exists && sameNames && r.seen.stamp.Equal(r.file.Stamp()) {
		return nil
	}
	var next *Snapshot
	seen := fileState{exists: true, sidecar: r.seen.sidecar}
	err := r.file.Read(func(rd *store.Reader) (err error) {
		seen.stamp = rd.Stamp()
		if r.seen.exists && sameNames {
			next, err = r.newest.follow(rd)
		}
		if next == nil && err == nil {
			next, err = loadWhole(rd)
		}
		return err
	})
	if err != nil {
		return err
	}
	if next.Stripped() && next.naming != r.newest.naming {
		seen.sidecar = statSidecar(r.file.Path)
		next.useSidecar(sidecarPath(r.file.Path), r.logger())
	}
	r.newest, r.seen = next, seen
	return nil
}

// follow applies the commits that came after s. It returns nil if the file's
// history does not lead from s to its head.
func (s *Snapshot) follow(rd *store.Reader) (*Snapshot, error) {
	records, err := rd.Since(s.head)
	if errors.Is(err, store.ErrNoHistory) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	blobs, err := rd.Blobs(s.blobs)
	if err != nil {
		return nil, err
	}
	d := store.Delta{Records: records, Blobs: blobChanges(s.blobs, blobs)}
	if rd.Head() == s.head && len(d.Blobs) == 0 {
		return s, nil
	}
	next, err := s.apply(d, rd.Head().Revision)
	if err != nil || next.head != rd.Head() {
		return nil, err
	}
	return next, nil
}

func loadWhole(rd *store.Reader) (*Snapshot, error) {
	head := rd.Head()
	e := emptySnapshot(head).edit(head.Records, head.Records)
	if err := rd.Records(e.add); err != nil {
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
	r.following.Lock()
	defer r.following.Unlock()
	from := r.current.Load()
	if from != nil && from.groups == next.groups && commit == nil {
		return nil // it is being served
	}
	if from != nil && from.Hasher() != next.Hasher() {
		return fmt.Errorf("%w: %s now hashes names with %v, and this program started with %v", ErrRefused, r.file.Path, next.Hasher(), from.Hasher())
	}
	served := *next
	if err := r.advanceFollowers(from, &served); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if r.options.Validate != nil {
		if err := r.options.Validate(&served); err != nil {
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
	}
	if commit != nil {
		if err := commit(); err != nil {
			return err
		}
	}
	r.current.Store(&served)
	return nil
}
