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
// wait meanwhile. It may read the registry, but must not call Update, Reload or
// Close. A commit that breaks the schema or a link fails with an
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
		return r.serve(next, func() error {
			err := r.commit(w, tx)
			if err == nil {
				r.newest = next
			}
			return err
		})
	})
}

// asWriter calls fn as the only writer, with r.newest up to date. For a
// registry in memory w is nil.
func (r *Registry) asWriter(fn func(w *boltfile.Writer) error) error {
	r.writing.Lock()
	defer r.writing.Unlock()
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
	case r.closed:
		return ErrClosed
	case r.newest.Stripped():
		return fmt.Errorf("%w: it is a stripped release copy; change the registry that it was made from", ErrReadOnly)
	case r.options.ReadOnly:
		return ErrReadOnly
	}
	return nil
}

func (r *Registry) commit(w *boltfile.Writer, tx *Tx) (err error) {
	if w == nil {
		return nil
	}
	rev := &boltfile.Revision{Time: time.Now(), Author: cmp.Or(tx.author, account.Name()), Message: tx.message}
	if r.seen.exists {
		// After a failure the stamp is zero, so the next use looks at the file again.
		r.seen.stamp, err = w.Commit(r.seen.stamp, tx.outcome.delta, *rev)
		return err
	}
	if tx.outcome.next == tx.base {
		rev = nil
	}
	err = w.Create(tx.base.head, tx.outcome.delta, rev)
	r.seen.exists = err == nil
	return err
}
