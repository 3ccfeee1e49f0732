// Package commit works out what a transaction changes. It touches no file, so a
// transaction that nobody stores is a dry run.
//
//	Put, Delete, Rename, Revert ─▶ drafts ─ Resolve ─▶ records ─▶ Outcome
//	                                 │      parents, schema,
//	                               Edits    references, rules
//
// A draft is what an item itself and its layers say, encoded, with the old names
// that lead to it. A record is that together with its result. A record is a function of the
// drafts and the schema alone, so any series of edits ends where a fresh build
// would, and only the records that an edit can reach are made again. The order
// of an ordered kind is a blob beside the records, which follows from the calls.
//
// Package itemreg wraps a [Tx] in its own, and documents the calls that they share.
package commit

import (
	"iter"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// A Snapshot is what a transaction reads of the content that it builds on.
type Snapshot interface {
	Head() boltfile.Head
	Schema() *schema.Schema
	Blobs() map[string]string
	// Size returns the bytes of all records.
	Size() int64

	// Record returns the item, template or retired name whose own hash is h, or "".
	Record(h strhash.Hash) record.Record
	// Records yields all of those, in no particular order.
	Records() iter.Seq2[strhash.Hash, record.Record]
	// Differences yields the hashes whose records are not the same in another snapshot, some twice.
	Differences(other Snapshot) iter.Seq[strhash.Hash]

	// Owner returns the own hash of the record that has h, as its own or as an old name, or 0.
	Owner(h strhash.Hash) strhash.Hash
	// WithID returns the item with a numeric id, or 0.
	WithID(id int64) strhash.Hash
	// Children returns the records whose parent is h, and Referrers those with a reference to h.
	Children(h strhash.Hash) []strhash.Hash
	Referrers(h strhash.Hash) []strhash.Hash
	// Sharers returns the items that have a key from [AppendUniqueKeys].
	Sharers(key strhash.Hash) []strhash.Hash

	// Apply returns the snapshot that d leads to, and fills in the Old parts of d.
	Apply(d boltfile.Delta, revision uint64) (Snapshot, error)
}

// A Handle is embedded in itemreg.Tx. It gives the other packages of this module
// access to the transaction inside, and users none.
type Handle struct{ tx *Tx }

// Handle returns the handle of the transaction.
func (tx *Tx) Handle() Handle { return Handle{tx} }

func (h Handle) unwrap() *Tx { return h.tx }

// Of returns the engine's transaction inside an *itemreg.Tx.
func Of(tx interface{ unwrap() *Tx }) *Tx { return tx.unwrap() }
