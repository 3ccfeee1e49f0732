package itemreg

import (
	"errors"
	"fmt"
	"maps"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A Tx collects the changes of one commit. It works only inside the function
// given to [Registry.Update], from one goroutine at a time.
//
// A call that fails changes nothing. Parents, references and the schema are
// checked at the end, so the order of calls does not matter to them.
type Tx struct {
	base   *Snapshot
	naming *naming
	rules  schema.Evaluator

	drafts    map[StringHash]*draft     // what differs from base; nil is deleted
	redirects map[StringHash]StringHash // what differs from base; 0 is freed
	blobs     map[string]string
	schema    *schema.Schema
	moved     moves
	mentions  mentions
	parsed    map[StringHash]*draft // those of base that have redirects, which can be thousands

	author, message string
	outcome         *outcome // of the calls so far, if known
	done            bool
}

var errTxDone = errors.New("the transaction is over: use a Tx only inside the function given to Update")

func newTx(base *Snapshot, rules schema.Evaluator) *Tx {
	tx := &Tx{
		base: base, naming: base.naming, rules: rules, schema: base.schema,
		drafts: map[StringHash]*draft{}, redirects: map[StringHash]StringHash{}, blobs: map[string]string{},
		parsed: map[StringHash]*draft{},
	}
	maps.Copy(tx.blobs, base.blobs)
	return tx
}

// Base returns the file's newest commit, on which the transaction builds.
func (tx *Tx) Base() *Snapshot { return tx.base }

// Describe sets the author and the message that the history shows for this
// commit. The default author is the user who runs the process.
func (tx *Tx) Describe(author, message string) { tx.author, tx.message = author, message }

// Description returns what [Tx.Describe] has set.
func (tx *Tx) Description() (author, message string) { return tx.author, tx.message }

// draft returns what is stored under h itself, or nil. It must not be changed.
func (tx *Tx) draft(h StringHash) *draft {
	if d, ok := tx.drafts[h]; ok {
		return d
	}
	switch it := tx.base.stored(h); {
	case it == nil:
		return nil
	case it.rec.Flags()&record.HasRedirects == 0:
		return draftOf(it.rec)
	case tx.parsed[h] == nil:
		tx.parsed[h] = draftOf(it.rec)
	}
	return tx.parsed[h]
}

// A holder is what has a hash: an item, a template or a retired name.
type holder struct {
	*draft
	hash     StringHash // its own
	spelling string     // of the name that was asked for
	redirect bool       // that name is an old one
}

func (tx *Tx) holder(h StringHash) holder {
	if d := tx.draft(h); d != nil {
		return holder{d, h, d.name, false}
	}
	target, ok := tx.redirects[h]
	if it := get[*Item](&tx.base.items, h); !ok && it != nil {
		target = it.hash
	}
	if d := tx.draft(target); d != nil {
		if i, ok := findName(d.redirects, h); ok {
			return holder{d, target, d.redirects[i].Text, true}
		}
	}
	return holder{}
}

// find returns the holder of a name or of a hash as text.
func (tx *Tx) find(name string) holder {
	if h, ok := strhash.Parse(name); ok {
		return tx.holder(h)
	}
	if found := tx.holder(tx.naming.hasher.Sum(name)); found.draft != nil && tx.naming.same(found.spelling, name) {
		return found
	}
	return holder{}
}

// live reports whether the holder is an item or a template.
func (h holder) live() bool { return h.draft != nil && h.flags&record.Retired == 0 }

// current finds an item or a template by its current name, for a change to it.
func (tx *Tx) current(name string) (holder, error) {
	switch found := tx.find(name); {
	case tx.done:
		return holder{}, errTxDone
	case !found.live():
		return holder{}, fmt.Errorf("%w: %q", ErrNotFound, name)
	case found.redirect:
		return holder{}, fmt.Errorf("%q is an old name of %q: use the new one", name, found.name)
	default:
		return found, nil
	}
}

// claim checks a name that is to be stored, and returns its hash and whatever
// has that very name now.
func (tx *Tx) claim(name string) (StringHash, holder, error) {
	if tx.done {
		return 0, holder{}, errTxDone
	}
	if err := strhash.CheckName(name); err != nil {
		return 0, holder{}, err
	}
	h := tx.naming.hasher.Sum(name)
	if h == 0 {
		return 0, holder{}, fmt.Errorf("%q hashes to zero, which means no item: change the name", name)
	}
	found := tx.holder(h)
	if found.draft != nil && !tx.naming.same(found.spelling, name) {
		return 0, holder{}, &CollisionError{Name: name, Other: found.spelling, Hash: h}
	}
	return h, found, nil
}

func (h holder) taken() error {
	const remedy = "saves may still hold it, so choose another, or free it in a migration"
	switch {
	case h.redirect:
		return fmt.Errorf("%w: %q is an old name of %q; %s", ErrNameTaken, h.spelling, h.name, remedy)
	case !h.live():
		return fmt.Errorf("%w: %q was retired; %s", ErrNameTaken, h.spelling, remedy)
	}
	return fmt.Errorf("%w: %q exists", ErrNameTaken, h.spelling)
}

// store sets or, with nil, deletes what lies under h.
func (tx *Tx) store(h StringHash, d *draft) {
	tx.replace(h, d)
	if d != nil {
		for _, old := range d.redirects {
			tx.redirects[old.Hash] = h
		}
	}
}

// replace is store for a draft whose redirects lead to h already.
func (tx *Tx) replace(h StringHash, d *draft) {
	tx.drafts[h], tx.outcome = d, nil
	tx.mentions.changed(h)
}

// Put adds an item, or replaces the one of that name and keeps its redirects.
// It copies def.
func (tx *Tx) Put(def Definition) error {
	h, found, err := tx.claim(def.Name)
	if err != nil {
		return err
	}
	if found.draft != nil && (found.redirect || !found.live()) {
		return found.taken()
	}
	d := new(draft)
	if d.said, err = def.encode(); err != nil {
		return fmt.Errorf("item %q: %w", def.Name, err)
	}
	if found.draft != nil {
		if d.redirects = found.redirects; d.said == found.said {
			return nil
		}
		if def.Template && len(d.redirects) > 0 {
			return fmt.Errorf("%q cannot become a template while the old name %q leads to it", def.Name, d.redirects[0].Text)
		}
	}
	tx.replace(h, d)
	return nil
}

// Get returns what an item or template itself says at this point of the
// transaction. The name may be an old one.
func (tx *Tx) Get(name string) (Definition, bool) {
	tx.rewriteLinks()
	if found := tx.find(name); found.live() {
		return found.definition(nil), true
	}
	return Definition{}, false
}

// Delete removes an item or a template, and the item's redirects. For an item
// that has shipped, see [Tx.Retire]. An unknown name is [ErrNotFound].
func (tx *Tx) Delete(name string) error {
	found, err := tx.current(name)
	if err == nil {
		tx.store(found.hash, nil)
	}
	return err
}

// Schema returns the schema at this point of the transaction, or nil.
func (tx *Tx) Schema() *schema.Schema {
	tx.rewriteLinks()
	return tx.schema
}

// SetSchema replaces the schema, or with nil removes it. The commit checks
// every stored item against it.
func (tx *Tx) SetSchema(s *schema.Schema) error {
	tx.rewriteLinks()
	return tx.setSchema(s)
}

func (tx *Tx) setSchema(s *schema.Schema) (err error) {
	var text []byte
	if s != nil {
		if text, err = s.MarshalJSON(); err != nil {
			return err
		}
	}
	if err = tx.setBlob(schemaBlob, string(text)); err == nil {
		tx.schema = s
	}
	return err
}

// SetNote stores a tool's own data beside the items, or with "" removes it.
// Notes are not content: the digest, the history and release copies leave them out.
func (tx *Tx) SetNote(key, data string) error {
	if !utf8.ValidString(key) {
		return fmt.Errorf("the key %q of a note is not UTF-8 text", key)
	}
	return tx.setBlob(boltfile.NotePrefix+key, data)
}

func (tx *Tx) setBlob(name, data string) error {
	if tx.done {
		return errTxDone
	}
	if tx.blobs[name] != data {
		tx.blobs[name] = data
		if tx.outcome != nil && name != schemaBlob {
			tx.outcome.next = nil // the records stand
		} else {
			tx.outcome = nil
		}
	}
	return nil
}

// An outcome is what a transaction would commit.
type outcome struct {
	delta boltfile.Delta
	next  *Snapshot
}

// Preview checks the transaction so far and returns the snapshot that
// committing it would give. For a dry run, call it and then return an error.
func (tx *Tx) Preview() (*Snapshot, error) {
	if tx.done {
		return nil, errTxDone
	}
	tx.rewriteLinks()
	if tx.outcome != nil && tx.outcome.next != nil {
		return tx.outcome.next, nil
	}
	var r *resolver
	out := tx.outcome
	if out == nil {
		var err error
		if r, err = newResolver(tx); err != nil {
			return nil, err
		}
		out = &outcome{delta: boltfile.Delta{Records: r.run()}}
	}
	out.next, out.delta.Blobs = tx.base, blobChanges(tx.base.blobs, tx.blobs)
	if len(out.delta.Records)+len(out.delta.Blobs) > 0 {
		var err error
		if out.next, err = tx.base.apply(out.delta, tx.base.head.Revision+1); err != nil {
			return nil, err
		}
	}
	if r != nil {
		if err := r.finish(out.next); err != nil {
			return nil, err
		}
	}
	tx.outcome = out
	return out.next, nil
}

// Fork returns a transaction that builds on what [Tx.Preview] gives and is never
// committed. A chain of forks is a dry run of several commits.
func (tx *Tx) Fork() (*Tx, error) {
	next, err := tx.Preview()
	if err != nil {
		return nil, err
	}
	return newTx(next, tx.rules), nil
}
