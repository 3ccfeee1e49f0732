package commit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// Options adjust a transaction.
type Options struct {
	Rules schema.Evaluator
	// MaxInherited is in bytes. Zero means [defaultMaxInherited].
	MaxInherited int64
	// History gives the content after a revision, for [Tx.Revert].
	History func(revision uint64) (Snapshot, error)
}

// A Tx collects changes to a snapshot. It is for one goroutine at a time.
//
// A call that fails changes nothing. Parents, references and the schema are
// checked at the end, so the order of calls does not matter to them.
type Tx struct {
	Options
	base   Snapshot
	hasher strhash.Hasher

	drafts    map[strhash.Hash]*draft       // what differs from base; nil is deleted
	redirects map[strhash.Hash]strhash.Hash // what differs from base; 0 is freed
	blobs     map[string]string
	schema    *schema.Schema
	moved     moves
	loose     looseNames
	mentions  mentions
	order     orderLog
	parsed    map[strhash.Hash]*draft // those of base that have redirects, which can be thousands
	parsing   sync.Mutex              // guards parsed, since a resolver has several threads

	withdrawn    map[strhash.Hash]string // by what: see [Tx.Withdraw]
	withdrawnIDs map[int64]string        // their names

	outcome  *Outcome // of the calls so far, if known; its blobs may be out of date
	done     bool
	trusting bool // an evaluator that cannot compute defaults takes those of the base

	// SkipRules leaves the schema's rules and `required` unchecked, for a dry run that lacks some of the values to come. Set it before any change.
	SkipRules bool
	// Plainly turns the shortcuts off, for the tests that compare with them.
	Plainly bool
}

// Begin starts a transaction on a snapshot.
func Begin(base Snapshot, opts Options) *Tx {
	tx := &Tx{
		Options: opts, base: base, hasher: base.Head().Hasher(), schema: base.Schema(),
		drafts: map[strhash.Hash]*draft{}, redirects: map[strhash.Hash]strhash.Hash{}, blobs: map[string]string{},
		parsed: map[strhash.Hash]*draft{},
	}
	maps.Copy(tx.blobs, base.Blobs())
	return tx
}

// End makes every later change fail.
func (tx *Tx) End() { tx.done = true }

// Base returns the snapshot that the transaction builds on.
func (tx *Tx) Base() Snapshot { return tx.base }

// Expect makes room for n drafts, before the first.
func (tx *Tx) Expect(n int) {
	if len(tx.drafts) == 0 {
		tx.drafts = make(map[strhash.Hash]*draft, n)
	}
}

// draft returns what is stored under h itself, or nil. It must not be changed.
func (tx *Tx) draft(h strhash.Hash) *draft {
	if d, ok := tx.drafts[h]; ok {
		return d
	}
	rec := tx.base.Record(h)
	if rec.Flags()&record.HasRedirects == 0 {
		return draftOf(rec)
	}
	tx.parsing.Lock()
	defer tx.parsing.Unlock()
	if tx.parsed[h] == nil {
		tx.parsed[h] = draftOf(rec)
	}
	return tx.parsed[h]
}

// store sets or, with nil, deletes what lies under h.
func (tx *Tx) store(h strhash.Hash, d *draft) {
	tx.replace(h, d)
	if d != nil {
		for _, old := range d.redirects {
			tx.redirects[old.Hash] = h
		}
	}
}

// replace is store for a draft whose redirects lead to h already.
func (tx *Tx) replace(h strhash.Hash, d *draft) {
	tx.drafts[h], tx.outcome = d, nil
	tx.mentions.changed(h)
}

// Put adds an item, or replaces the one of that name and keeps its redirects.
func (tx *Tx) Put(def Definition) error {
	encoded, err := def.Encode()
	if err == nil {
		return tx.PutEncoded(&encoded)
	}
	if _, _, nameErr := tx.claimForItem(def.Name); nameErr != nil {
		return nameErr
	}
	return fmt.Errorf("item %q: %w", def.Name, err)
}

// PutEncoded is [Tx.Put] for what [Definition.Encode] gave.
func (tx *Tx) PutEncoded(def *Encoded) error {
	h, found, err := tx.claimForItem(def.Name)
	if err != nil {
		return err
	}
	if def.size() > value.MaxSize {
		return fmt.Errorf("item %q: %w", def.Name, value.TooLarge())
	}
	var redirects []record.Name
	if found.draft != nil {
		if def.Flags&record.Template != 0 {
			found.draft = tx.settle(h)
		}
		if redirects = found.redirects; *def == found.Encoded {
			return nil
		}
		if def.Flags&record.Template != 0 && len(redirects) > 0 {
			return fmt.Errorf("%q cannot become a template while the old name %q leads to it", def.Name, redirects[0].Text)
		}
	}
	if !found.isItem() {
		tx.order.add(h)
	}
	tx.replace(h, &draft{*def, redirects})
	return nil
}

// Get returns what an item or template itself says at this point of the
// transaction. The name may be an old one.
func (tx *Tx) Get(name string) (Definition, bool) {
	tx.rewriteLinks()
	if found := tx.find(name); found.isLive() {
		return found.Decode(), true
	}
	return Definition{}, false
}

// Delete removes an item or a template, and the item's redirects.
func (tx *Tx) Delete(name string) error {
	found, err := tx.current(name)
	if err == nil {
		tx.settle(found.hash)
		tx.store(found.hash, nil)
	}
	return err
}

// Undelete takes back the [Tx.Delete] of an item or template of the base, which keeps its old names and its place.
func (tx *Tx) Undelete(name string) {
	if h := tx.hasher.Sum(name); !tx.done && tx.draft(h) == nil {
		tx.store(h, draftOf(tx.base.Record(h)))
	}
}

// Withdraw is [Tx.Delete] that remembers what removed the item, such as "the layer cn", for the
// error about any reference to it. With asTemplate, its children keep their parent.
func (tx *Tx) Withdraw(name string, asTemplate bool, by string) error {
	found, err := tx.current(name)
	if err != nil {
		return err
	} else if tx.withdrawn == nil {
		tx.withdrawn, tx.withdrawnIDs = map[strhash.Hash]string{}, map[int64]string{}
	}
	if id, ok := tx.numericID(found.draft, tx.kindOf(found.draft)); ok {
		tx.withdrawnIDs[id] = found.Name
	}
	tx.withdrawn[found.hash] = by
	for _, old := range tx.settle(found.hash).redirects {
		tx.withdrawn[old.Hash] = by
	}
	if tx.store(found.hash, nil); asTemplate {
		template := &draft{Encoded: found.Encoded}
		template.Flags = record.Template
		tx.store(found.hash, template)
	}
	return nil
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
	if err = tx.SetBlob(record.SchemaBlob, string(text)); err == nil {
		tx.schema = s
	}
	return err
}

// SetNote stores a tool's own data beside the items, or with "" removes it.
func (tx *Tx) SetNote(key, data string) error {
	if !utf8.ValidString(key) {
		return fmt.Errorf("the key %q of a note is not UTF-8 text", key)
	}
	return tx.SetBlob(boltfile.NotePrefix+key, data)
}

// SetBlob replaces a blob other than the schema, or with "" removes it.
func (tx *Tx) SetBlob(name, data string) error {
	if tx.done {
		return errTxDone
	}
	if tx.blobs[name] != data && slices.Contains(shapingBlobs, name) {
		tx.outcome = nil
	}
	tx.blobs[name] = data
	return nil
}

const compactBlob = boltfile.NotePrefix + record.CompactNote

// shapingBlobs are those on which every record depends.
var shapingBlobs = []string{record.SchemaBlob, compactBlob}

// An Outcome is what a transaction would commit.
type Outcome struct {
	Delta boltfile.Delta
	Next  Snapshot // the base itself if nothing changes
}

// Resolve checks the transaction so far and returns its outcome. If the items
// break the schema or a link, the error is [Problems].
func (tx *Tx) Resolve() (Outcome, error) {
	if tx.done {
		return Outcome{}, errTxDone
	}
	tx.settleAll()
	if tx.outcome == nil {
		r, err := newResolver(tx)
		if err != nil {
			return Outcome{}, err
		}
		out := Outcome{Next: tx.base}
		if out.Delta.Records, err = r.run(); err != nil {
			return Outcome{}, err
		}
		tx.setOrders(out.Delta.Records)
		tx.blobs[record.StatedBlob] = record.CountStated(tx.base.Blobs()[record.StatedBlob], r.stated)
		if err := tx.advance(&out, out.Delta.Records); err != nil {
			return Outcome{}, err
		}
		if err := r.finish(out.Next); err != nil {
			return Outcome{}, err
		}
		tx.outcome = &out
	} else if err := tx.advance(tx.outcome, nil); err != nil {
		return Outcome{}, err
	}
	return *tx.outcome, nil
}

// advance gives an outcome the transaction's blobs, and records that its snapshot lacks so far.
func (tx *Tx) advance(out *Outcome, records []boltfile.Change) error {
	step := boltfile.Delta{Records: records, Blobs: boltfile.BlobChanges(out.Next.Blobs(), tx.blobs)}
	if len(step.Records)+len(step.Blobs) == 0 {
		return nil
	}
	next, err := out.Next.Apply(step, tx.base.Head().Revision+1)
	if err != nil {
		return err
	}
	out.Next, out.Delta.Blobs = next, boltfile.BlobChanges(tx.base.Blobs(), tx.blobs)
	if len(out.Delta.Records)+len(out.Delta.Blobs) == 0 {
		out.Next = tx.base
	}
	return nil
}

// Check makes every record of a snapshot again, and returns an error for each that comes out otherwise.
func Check(s Snapshot, opts Options) error {
	opts.MaxInherited = math.MaxInt64 // it has been stored
	tx := Begin(s, opts)
	tx.trusting = opts.Rules != nil
	r, err := newResolver(tx)
	if err != nil {
		return err
	}
	r.markAll()
	changes, err := r.run()
	if err := cmp.Or(err, r.finish(s)); err != nil {
		return err
	}
	faults := checkOrders(s)
	for _, c := range changes {
		if stored := s.Record(c.Hash); !record.Same(stored, record.Record(c.New)) {
			faults = append(faults, fmt.Errorf("item %q is not what its parents and the schema make it", stored.Name()))
		}
	}
	return errors.Join(faults...)
}
