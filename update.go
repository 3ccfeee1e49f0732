package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/account"
)

// Update runs fn and commits what it did, all or nothing. When Update returns
// nil the commit is on disk, and the snapshot and all views show it. If fn
// changes nothing, there is no commit.
//
// fn builds on the file's newest commit, whoever made it, and other writers
// wait meanwhile. It may read the registry, but Update, Reload and Close fail there with
// [ErrNested]. A commit that breaks the schema or a link fails with an
// [*InvalidError], and one that a view cannot decode with [ErrRefused].
func (r *Registry) Update(fn func(*Tx) error) error {
	return r.asWriter(func(w *boltfile.Writer) error {
		tx := newTx(r.newest, r.commitOptions(r.loaded))
		defer tx.engine.End()
		if err := fn(tx); err != nil {
			return err
		}
		out, err := tx.engine.Resolve()
		if err != nil {
			return public(err)
		}
		next := out.Next.(content).s
		if next == tx.base && (w == nil || r.seen.exists) {
			return r.serve(next, nil)
		}
		return r.serve(next, func() error { return r.commit(w, tx, out.Delta, next) })
	})
}

// DryRun is [Registry.Update] that commits nothing, and returns the snapshot that the
// commit would give. It keeps no writer waiting, and views and Validate do not judge it.
func (r *Registry) DryRun(fn func(*Tx) error) (*Snapshot, error) {
	at, err := r.newestForReading()
	if err != nil && (at.seen.exists || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	} else if at.newest.Stripped() {
		return nil, errStripped
	}
	tx := newTx(at.newest, r.commitOptions(at))
	defer tx.engine.End()
	if err := fn(tx); err != nil {
		return nil, err
	}
	return tx.Preview()
}

func (r *Registry) commitOptions(at loaded) commit.Options {
	return commit.Options{Rules: r.options.Rules, MaxInherited: r.options.MaxInherited, History: func(revision uint64) (commit.Snapshot, error) {
		s, err := r.recall(at, revision)
		return content{s}, err
	}}
}

// asWriter calls fn as the only writer, with r.newest up to date. For a
// registry in memory w is nil.
func (r *Registry) asWriter(fn func(w *boltfile.Writer) error) error {
	return r.exclusively(func() error { return r.withFileLock(fn) })
}

func (r *Registry) withFileLock(fn func(w *boltfile.Writer) error) error {
	if err := r.writable(); err != nil {
		return err
	}
	if r.file.Path == "" {
		return fn(nil)
	}
	w, err := r.file.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	if err := r.catchUp(); err != nil && (r.seen.exists || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	if err := cmp.Or(r.writable(), r.checkHasher(r.newest)); err != nil {
		return err
	}
	return fn(w)
}

var errStripped = fmt.Errorf("%w: it is a stripped release copy; change the registry that it was made from", ErrReadOnly)

func (r *Registry) writable() error {
	switch {
	case r.newest.Stripped():
		return errStripped
	case r.options.ReadOnly:
		return ErrReadOnly
	}
	return nil
}

func (r *Registry) commit(w *boltfile.Writer, tx *Tx, d boltfile.Delta, next *Snapshot) (err error) {
	now := r.loaded
	rev := &boltfile.Revision{Time: time.Now(), Author: cmp.Or(tx.author, account.Name()), Message: tx.message}
	switch {
	case w == nil:
	case now.seen.exists:
		// After a failure the stamp is zero, so the next use looks at the file again.
		now.seen.stamp, err = w.Commit(now.seen.stamp, d, *rev)
	default:
		if next == tx.base {
			rev = nil
		}
		err = w.Create(tx.base.head, d, rev)
		now.seen.exists = err == nil
	}
	if err == nil {
		now.newest = next
	}
	r.keep(now)
	return err
}
