package itemreg

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/quickhash"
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
	items  itemTable // each under its hash and under each of its redirects
	filter filter
	views  []slot
	naming *naming

	hidden     itemTable // templates and retired names
	count      int       // of items
	linked     int       // of records with a parent or references
	size       int64     // of all records, in bytes
	head       boltfile.Head
	blobs      map[string]string
	schema     *schema.Schema
	migrations []*MigrationRecord // each migration copies the list
	groups     *groupings
	orders     orders
}

type itemTable = table[*Item]

// Get returns the item with a hash, which may be that of an old name.
func (s *Snapshot) Get(h StringHash) (*Item, bool) {
	for e := s.items.bucket(h); e != nil; e = e.next {
		if e.hash == h {
			return (*entry[*Item])(unsafe.Pointer(e)).value, true
		}
	}
	return nil, false
}

// Lookup returns the item with a name, in any letter case unless the registry
// is case-sensitive. The name may be an old one, or a hash as 0x text.
func (s *Snapshot) Lookup(name string) (*Item, bool) {
	if s.naming.plain {
		h := StringHash(quickhash.Of(name))
		if s.filter.mayHave(h) {
			if it, ok := s.Get(h); ok {
				return it, true
			}
		}
		if quickhash.Settles(name, uint64(h)) {
			return nil, false
		}
	}
	return s.Get(s.naming.key(&s.items, name))
}

// Len returns the number of items. Templates and redirects do not count.
func (s *Snapshot) Len() int { return s.count }

// All yields every item once, in no particular order.
func (s *Snapshot) All() iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for batch := range s.batches() {
			for _, k := range batch {
				if k.hash == k.from.hash && !yield(k.from) {
					return
				}
			}
		}
	}
}

// batches yields the entries of the table of items, a page at a time and in one slice.
func (s *Snapshot) batches() iter.Seq[[]keyed[*Item]] {
	return func(yield func([]keyed[*Item]) bool) {
		batch := make([]keyed[*Item], 0, pageLen)
		for n := range s.items.pages {
			batch = s.items.keysIn(n, batch[:0])
			if warm(batch); !yield(batch) {
				return
			}
		}
	}
}

// warm touches the records of some items, so that their cache misses overlap instead
// of each stalling the caller in turn.
func warm(items []keyed[*Item]) {
	const cacheLine, linesPerRecord = 64, 3
	var touched byte
	for _, k := range items {
		if rec := k.from.rec; rec != "" {
			for line := range linesPerRecord {
				touched += rec[min(line*cacheLine, len(rec)-1)]
			}
		}
	}
	runtime.KeepAlive(touched) // or the compiler drops the loads
}

// Revision returns the number of the commit, which is 0 before the first.
func (s *Snapshot) Revision() uint64 { return s.head.Revision }

// Digest returns a checksum of the content: definitions, redirects, retired
// names, schema, migrations and the order of ordered kinds. It does not depend on how they came about.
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
	if it := s.hidden.get(s.naming.key(&s.hidden, name)); it != nil && it.IsTemplate() {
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
	for _, it := range s.hidden.entries(nil) {
		if (*it).rec.Flags()&flag != 0 {
			list = append(list, *it)
		}
	}
	slices.SortFunc(list, func(a, b *Item) int { return cmp.Compare(a.Name(), b.Name()) })
	return list
}

// stored returns the item, template or retired name whose own hash is h, or nil.
func (s *Snapshot) stored(h StringHash) *Item {
	if it := s.items.get(h); it != nil && it.hash == h {
		return it
	}
	return s.hidden.get(h)
}

// everything yields all items, templates and retired names.
func (s *Snapshot) everything() iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for it := range s.All() {
			if !yield(it) {
				return
			}
		}
		for _, it := range s.hidden.entries(nil) {
			if !yield(*it) {
				return
			}
		}
	}
}

func emptySnapshot(head boltfile.Head) *Snapshot {
	return &Snapshot{items: emptyTable[*Item](), hidden: emptyTable[*Item](), filter: newFilter(0), naming: newNaming(head.Hasher()), head: head, groups: newGroupings()}
}

// An Op says what happened to an item.
type Op string

// The things that can happen to an item.
const (
	Added   Op = "added"   // Old is nil
	Changed Op = "changed" // also through a parent or the schema
	Removed Op = "removed" // New is nil
	Renamed Op = "renamed" // or merged: Old's name now leads to New, whose values may differ too
)

// A Change is one item before and after.
type Change struct {
	Op       Op
	Old, New *Item
}

// Changes lists, in the order of their hashes, the items that differ from an
// earlier snapshot, which must have the same algorithm. If only commits lie
// between the two, the cost is in proportion to what changed.
func (s *Snapshot) Changes(earlier *Snapshot) []Change {
	var changes []Change
	heirs := map[*Item]bool{}
	for old, now := range differences(&earlier.items, &s.items) {
		c := Change{Changed, old, now}
		if old == nil {
			c.Op = Added
		} else if now == nil {
			c.Op = Removed
			if heir, ok := s.Get(old.hash); ok {
				c.Op, c.New, heirs[heir] = Renamed, heir, true
			}
		}
		changes = append(changes, c)
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Op == Added && heirs[c.New] })
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(cmp.Or(a.Old, a.New).hash, cmp.Or(b.Old, b.New).hash) })
	return changes
}

// RetiredChanges lists, sorted, the names that are retired and were not in an earlier snapshot, and
// those that no longer are. The conditions and the cost are as for [Snapshot.Changes].
func (s *Snapshot) RetiredChanges(earlier *Snapshot) (retired, freed []string) {
	for old, now := range differences(&earlier.hidden, &s.hidden) {
		if now != nil && !now.IsTemplate() {
			retired = append(retired, now.Name())
		}
		if old != nil && !old.IsTemplate() {
			freed = append(freed, old.Name())
		}
	}
	slices.Sort(retired)
	slices.Sort(freed)
	return retired, freed
}

// differences yields the pairs of items with one hash that are not the same in
// two tables. One of a pair may be nil. Redirects are left out.
func differences(from, to *itemTable) iter.Seq2[*Item, *Item] {
	own := func(t *itemTable, h StringHash) *Item {
		if it := t.get(h); it != nil && it.hash == h {
			return it
		}
		return nil
	}
	return func(yield func(old, now *Item) bool) {
		for h, p := range to.entries(from) {
			now := *p
			if old := from.get(h); old == now || h != now.hash {
				continue
			}
			if old := own(from, h); (old == nil || !old.equal(now)) && !yield(old, now) {
				return
			}
		}
		for h, p := range from.entries(to) {
			if old := *p; to.get(h) != old && h == old.hash && own(to, h) == nil && !yield(old, nil) {
				return
			}
		}
	}
}

// equal also compares what sidecars say, which is no part of the records.
func (it *Item) equal(other *Item) bool {
	return record.Same(it.rec, other.rec) && (it.naming == other.naming || it.Name() == other.Name())
}

// changedKeys yields each hash, of an item or a redirect, that leads elsewhere
// in to than in from, with its item there or nil.
func changedKeys(from, to *itemTable) iter.Seq2[StringHash, *Item] {
	return func(yield func(StringHash, *Item) bool) {
		for h := range from.entries(to) {
			if !to.has(h) && !yield(h, nil) {
				return
			}
		}
		for h, it := range to.entries(from) {
			if from.get(h) != *it && !yield(h, *it) {
				return
			}
		}
	}
}
