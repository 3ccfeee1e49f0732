package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/itemreg/itemreg/internal/boltfile"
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
		tx := newTx(r.newest, r.options.Rules)
		defer func() { tx.done = true }()
		if err := fn(tx); err != nil {
			return err
		}
		next, err := tx.Preview()
		if err != nil {
			return err
		}
		if next == tx.base && (w == nil || r.seen.exists) {
			return r.serve(next, nil)
		}
		return r.serve(next, func() error { return r.commit(w, tx) })
	})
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

func (r *Registry) writable() error {
	switch {
	case r.newest.Stripped():
		return fmt.Errorf("%w: it is a stripped release copy; change the registry that it was made from", ErrReadOnly)
	case r.options.ReadOnly:
		return ErrReadOnly
	}
	return nil
}

func (r *Registry) commit(w *boltfile.Writer, tx *Tx) (err error) {
	now := r.loaded
	rev := &boltfile.Revision{Time: time.Now(), Author: cmp.Or(tx.author, account.Name()), Message: tx.message}
	switch {
	case w == nil:
	case now.seen.exists:
		// After a failure the stamp is zero, so the next use looks at the file again.
		now.seen.stamp, err = w.Commit(now.seen.stamp, tx.outcome.delta, *rev)
	default:
		if tx.outcome.next == tx.base {
			rev = nil
		}
		err = w.Create(tx.base.head, tx.outcome.delta, rev)
		now.seen.exists = err == nil
	}
	if err == nil {
		now.newest = tx.outcome.next
	}
	r.keep(now)
	return err
}
