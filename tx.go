package itemreg

import (
	"errors"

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
