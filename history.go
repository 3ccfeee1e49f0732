package itemreg

import (
	"errors"
	"fmt"
	"time"
	"weak"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
)

// A Commit is one entry of the history.
type Commit struct {
	Revision uint64    `json:"revision"`
	Time     time.Time `json:"time"`
	Author   string    `json:"author"`
	Message  string    `json:"message"`
	// The counts are of stored names, templates and retired ones included, so a
	// rename adds one and removes one. [Snapshot.Changes] tells more.
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

// History returns the commits that the file remembers, newest first.
func (r *Registry) History() (commits []Commit, err error) {
	if r.file.Path == "" {
		return nil, nil
	}
	err = r.file.Read(func(rd *boltfile.Reader) error {
		list, err := rd.History()
		for _, c := range list {
			commits = append(commits, Commit{c.Number, c.Time, c.Author, c.Message, c.Added, c.Changed, c.Removed})
		}
		return err
	})
	return commits, err
}

// SnapshotAt returns the content as it was after a commit, or with 0 before the
// first. It can fail with [ErrNoHistory]. Notes have no history and are as they
// are now.
//
// The cost is in proportion to what changed since that revision, or since the
// previous result if the caller still holds it: to go through many revisions,
// go from new to old.
func (r *Registry) SnapshotAt(revision uint64) (*Snapshot, error) {
	at, err := r.newestForReading()
	if err != nil {
		return nil, err
	}
	return r.recall(at, revision)
}

// newestForReading returns the file's newest commit without waiting for a commit
// or a reload in this process, which may be what is asking.
func (r *Registry) newestForReading() (loaded, error) {
	if r.isClosed() {
		return *r.published.Load(), ErrClosed
	}
	if !r.writing.Try() {
		return r.fetch(*r.published.Load(), false)
	}
	defer r.writing.Release()
	err := r.catchUp()
	return r.loaded, err
}

// A futureRevision is an [ErrNoHistory] at the other end of the history.
type futureRevision struct{ wanted, newest uint64 }

func (e futureRevision) Error() string {
	return fmt.Sprintf("there is no revision %d: the newest is %d", e.wanted, e.newest)
}

func (futureRevision) Unwrap() error { return ErrNoHistory }

func (r *Registry) recall(at loaded, revision uint64) (s *Snapshot, err error) {
	switch newest := at.newest.Revision(); {
	case revision == newest:
		return at.newest, nil
	case revision > newest:
		return nil, futureRevision{revision, newest}
	case r.file.Path == "" || at.newest.Stripped():
		return nil, fmt.Errorf("revision %d: %w: only the file of a working registry has one", revision, ErrNoHistory)
	}
	err = r.file.ReadAgain(at.seen.checked(), func(rd *boltfile.Reader) (err error) {
		if near := r.lastRecalled(); near != nil && near.naming == at.newest.naming && near.Revision() >= revision {
			if s, err = near.rewind(rd, revision); !errors.Is(err, ErrNoHistory) {
				return err
			}
		}
		s, err = at.newest.rewind(rd, revision)
		return err
	})
	if err != nil {
		return nil, err
	}
	last := weak.Make(s)
	r.recalled.Store(&last)
	return s, nil
}

func (r *Registry) lastRecalled() *Snapshot {
	if last := r.recalled.Load(); last != nil {
		return last.Value()
	}
	return nil
}

func (s *Snapshot) rewind(rd *boltfile.Reader, revision uint64) (*Snapshot, error) {
	d, digest, err := rd.Rewind(s.head, s.blobs, revision)
	if err != nil || revision == s.Revision() {
		return s, err
	}
	earlier, err := s.apply(d, revision)
	if err == nil && earlier.Digest() != digest {
		return nil, fmt.Errorf("%w: its history does not lead back to revision %d", ErrDamaged, revision)
	}
	return earlier, err
}

// Revert undoes one commit as a new one, and keeps what later commits did to other items,
// fields, labels and tags, and their renames. If it is undone already, there is no commit.
// The function then, unless it is nil, is called with the same transaction: it can describe
// the commit, preview it, or fail to make this a dry run.
//
// Revert fails with [ErrConflict] if a later commit changed the same value, or
// if a migration ran in that commit or since; with [ErrNoHistory]; and like
// [Registry.Update] if the result is not valid.
func (r *Registry) Revert(revision uint64, then func(*Tx) error) error {
	return r.Update(func(tx *Tx) error {
		if err := tx.engine.Revert(revision, commit.ForgetRenames); err != nil {
			return err
		}
		tx.Describe("", fmt.Sprintf("revert revision %d", revision))
		if then == nil {
			return nil
		}
		return then(tx)
	})
}
