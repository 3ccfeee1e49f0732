package itemreg

import (
	"cmp"
	"iter"
	"slices"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

const (
	schemaBlob     = record.SchemaBlob
	migrationsBlob = record.MigrationsBlob
)

// A Snapshot is the content of a registry at one revision. It never changes,
// and is safe for concurrent use.
type Snapshot struct {
	items  table // *Item under its hash and under each of its redirects
	views  []slot
	naming *naming

	hidden     table // *Item: templates and retired names
	count      int   // of items
	linked     int   // of records with a parent or references
	size       int64 // of all records, in bytes
	head       boltfile.Head
	blobs      map[string]string
	schema     *schema.Schema
	migrations []*MigrationRecord // each migration copies the list
	groups     *groupings
}

// Get returns the item with a hash, which may be that of an old name.
func (s *Snapshot) Get(h StringHash) (*Item, bool) {
	if p, ok := s.items.find(h); ok {
		return *(**Item)(p), true
	}
	return nil, false
}

// Lookup returns the item with a name, in any letter case unless the registry
// is case-sensitive. The name may be an old one, or a hash as 0x text.
func (s *Snapshot) Lookup(name string) (*Item, bool) {
	if s.naming.plain {
		if it, ok := s.Get(strhash.Of(name)); ok || !mayBeHash(name) {
			return it, ok
		}
	}
	return s.Get(s.naming.key(&s.items, name))
}

func mayBeHash(name string) bool { return name != "" && name[0] == '0' }

// Len returns the number of items. Templates and redirects do not count.
func (s *Snapshot) Len() int { return s.count }

// All yields every item once, in no particular order.
func (s *Snapshot) All() iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for h, it := range warmItems(&s.items) {
			if h == it.hash && !yield(it) {
				return
			}
		}
	}
}

// warmItems yields the entries of a table of items. It first touches the records
// of a whole page, so that their cache misses overlap instead of each stalling
// the caller in turn.
func warmItems(t *table) iter.Seq2[StringHash, *Item] {
	return func(yield func(StringHash, *Item) bool) {
		const cacheLine, linesPerRecord = 64, 3
		var batch []*link
		for _, page := range t.pages {
			batch = t.linksIn(page, batch[:0])
			var touched byte
			for _, e := range batch {
				if rec := entryOf[*Item](e).value.rec; rec != "" {
					for line := range linesPerRecord {
						touched += rec[min(line*cacheLine, len(rec)-1)]
					}
				}
			}
			use(touched)
			for _, e := range batch {
				if !yield(e.hash, entryOf[*Item](e).value) {
					return
				}
			}
		}
	}
}

// use keeps the compiler from dropping the loads that made its argument.
//
//go:noinline
func use(byte) {}

// Revision returns the number of the commit, which is 0 before the first.
func (s *Snapshot) Revision() uint64 { return s.head.Revision }

// Digest returns a checksum of the content: definitions, redirects, retired
// names, schema and migrations. It does not depend on how they came about.
func (s *Snapshot) Digest() uint64 { return s.head.Digest }

// Hasher returns the algorithm that the registry was created with.
func (s *Snapshot) Hasher() strhash.Hasher { return s.naming.hasher }

// Stripped reports whether this is a release copy, which has no names of its own.
func (s *Snapshot) Stripped() bool { return s.head.Stripped }

// Schema returns the schema, or nil if there is none.
func (s *Snapshot) Schema() *schema.Schema { return s.schema }

// Note returns what [Tx.SetNote] stored under a key, or "".
func (s *Snapshot) Note(key string) string { return s.blobs[boltfile.NotePrefix+key] }

// Stats walks the whole hash table and describes it.
func (s *Snapshot) Stats() TableStats { return s.items.stats() }

// Template returns the template with a name.
func (s *Snapshot) Template(name string) (*Item, bool) {
	if it := get[*Item](&s.hidden, s.naming.key(&s.hidden, name)); it != nil && it.IsTemplate() {
		return it, true
	}
	return nil, false
}

// Templates returns the templates, sorted by name.
func (s *Snapshot) Templates() []*Item { return s.hiddenWith(record.Template) }

// Retired returns, sorted, the names that [Tx.Retire] keeps from being used again.
func (s *Snapshot) Retired() []string {
	var names []string
	for _, it := range s.hiddenWith(record.Retired) {
		names = append(names, it.Name())
	}
	return names
}

func (s *Snapshot) hiddenWith(flag record.Flags) (list []*Item) {
	for _, it := range entries[*Item](&s.hidden, nil) {
		if (*it).rec.Flags()&flag != 0 {
			list = append(list, *it)
		}
	}
	slices.SortFunc(list, func(a, b *Item) int { return cmp.Compare(a.Name(), b.Name()) })
	return list
}

// stored returns the item, template or retired name whose own hash is h, or nil.
func (s *Snapshot) stored(h StringHash) *Item {
	if it := get[*Item](&s.items, h); it != nil && it.hash == h {
		return it
	}
	return get[*Item](&s.hidden, h)
}

// everything yields all items, templates and retired names.
func (s *Snapshot) everything() iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for it := range s.All() {
			if !yield(it) {
				return
			}
		}
		for _, it := range entries[*Item](&s.hidden, nil) {
			if !yield(*it) {
				return
			}
		}
	}
}

func emptySnapshot(head boltfile.Head) *Snapshot {
	return &Snapshot{items: emptyTable, hidden: emptyTable, naming: newNaming(head.Hasher()), head: head, groups: newGroupings()}
}
