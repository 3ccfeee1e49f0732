package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/osfile/account"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/schema"
)

// A Tx collects the changes of one commit. It works only inside the function
// given to [Registry.Update], from one goroutine at a time.
//
// A call that fails changes nothing. Parents, references and the schema are
// checked at the end, so the order of calls does not matter to them.
type Tx struct {
	txHandle
	engine          *commit.Tx
	base            *Snapshot
	author, message string
}

type txHandle = commit.Handle

func newTx(base *Snapshot, opts commit.Options) *Tx {
	engine := commit.Begin(content{base}, opts)
	return &Tx{txHandle: engine.Handle(), engine: engine, base: base}
}

// public turns the engine's errors into those that this package declares.
func public(err error) error {
	if collision, ok := errors.AsType[*commit.CollisionError](err); ok {
		return (*CollisionError)(collision)
	}
	if problems, ok := errors.AsType[commit.Problems](err); ok {
		invalid := &InvalidError{make([]Problem, len(problems))}
		for i, p := range problems {
			invalid.Problems[i] = Problem(p)
		}
		return invalid
	}
	return err
}

// Base returns the file's newest commit, on which the transaction builds.
func (tx *Tx) Base() *Snapshot { return tx.base }

// Describe sets the author and the message that the history shows for this
// commit. The default author is the user who runs the process.
func (tx *Tx) Describe(author, message string) { tx.author, tx.message = author, message }

// Description returns what [Tx.Describe] has set.
func (tx *Tx) Description() (author, message string) { return tx.author, tx.message }

// Put adds an item, or replaces the one of that name and keeps its redirects.
// It copies def.
func (tx *Tx) Put(def Definition) error { return public(tx.engine.Put(commit.Definition(def))) }

// Get returns what an item or template itself says at this point of the
// transaction. The name may be an old one.
func (tx *Tx) Get(name string) (Definition, bool) {
	def, ok := tx.engine.Get(name)
	return Definition(def), ok
}

// Delete removes an item or a template, and the item's redirects. For an item
// that has shipped, see [Tx.Retire]. An unknown name is [ErrNotFound].
func (tx *Tx) Delete(name string) error { return tx.engine.Delete(name) }

// Rename gives an item or a template a new name. References to it and its
// children follow. An item still answers to its old name and hash, and can be
// renamed back.
func (tx *Tx) Rename(from, to string) error { return public(tx.engine.Rename(from, to)) }

// Merge removes the item from, and makes its name and its redirects lead to the
// item into. References to it and its children follow. Its fields are dropped.
func (tx *Tx) Merge(from, into string) error { return tx.engine.Merge(from, into) }

// Redirect makes a name that is not in use lead to an item.
func (tx *Tx) Redirect(from, to string) error { return public(tx.engine.Redirect(from, to)) }

// Retire removes an item, if there is one of that name, and keeps its name and
// its old names from being used again until [Tx.Free].
func (tx *Tx) Retire(name string) error { return public(tx.engine.Retire(name)) }

// Free lets an old or retired name be used again. Whatever still uses the old
// name in a reference gets the item's current name first.
func (tx *Tx) Free(name string) error { return tx.engine.Free(name) }

// Schema returns the schema at this point of the transaction, or nil.
func (tx *Tx) Schema() *schema.Schema { return tx.engine.Schema() }

// SetSchema replaces the schema, or with nil removes it. The commit checks
// every stored item against it.
func (tx *Tx) SetSchema(s *schema.Schema) error { return tx.engine.SetSchema(s) }

// SetNote stores a tool's own data beside the items, or with "" removes it.
// Notes are not content: the digest, the history and release copies leave them out.
// The key "project", and those that start with "itemreg.", are itemreg's own.
func (tx *Tx) SetNote(key, data string) error { return tx.engine.SetNote(key, data) }

// Preview checks the transaction so far and returns the snapshot that
// committing it would give. See also [Registry.DryRun].
func (tx *Tx) Preview() (*Snapshot, error) {
	out, err := tx.engine.Resolve()
	if err != nil {
		return nil, public(err)
	}
	return out.Next.(content).s, nil
}

// Fork returns a transaction that builds on what [Tx.Preview] gives and is never
// committed. A chain of forks is a dry run of several commits.
func (tx *Tx) Fork() (*Tx, error) {
	next, err := tx.Preview()
	if err != nil {
		return nil, err
	}
	return newTx(next, tx.engine.Options), nil
}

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

// DryRun is [Registry.Update] that commits nothing, and returns the snapshot that the commit would give. It
// keeps no writer waiting, and the result is not checked by views or by [Options.Validate].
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
