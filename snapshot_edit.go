package itemreg

import (
	"cmp"
	"fmt"
	"iter"
	"maps"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/schema"
)

// A snapshotEditor makes the snapshot that follows another.
type snapshotEditor struct {
	next          *Snapshot
	items, hidden itemEdits
	spare         []Item
	expected      int
	later         [][]Item // loaded, and not ordinary
	malformed     StringHash
}

// itemEdits collects the changes to a table of items. Those to an empty table, as in a load, are only a list.
type itemEdits struct {
	list    []keyed[*Item]
	changes map[StringHash]**Item
}

func editsTo(t *itemTable, adding int) itemEdits {
	if t.len == 0 {
		return itemEdits{list: make([]keyed[*Item], 0, adding)}
	}
	return itemEdits{changes: map[StringHash]**Item{}}
}

func (e *itemEdits) put(h StringHash, it *Item) {
	if e.changes == nil {
		e.list = append(e.list, keyed[*Item]{h, it})
	} else {
		e.changes[h] = new(it)
	}
}

func (e *itemEdits) remove(h StringHash) {
	if e.changes != nil {
		e.changes[h] = nil
	}
}

func (e *itemEdits) applyTo(t *itemTable) {
	if len(e.list) > 0 {
		*t = newTable(e.list, threadsFor(len(e.list)), copyValues)
	} else {
		*t = t.with(e.changes)
	}
}

// itemsPerBlock is how many items share an allocation.
const itemsPerBlock = 256

// edit prepares for calls of add, of which about n share allocations and grow
// make a new entry.
func (s *Snapshot) edit(n, grow int) *snapshotEditor {
	next := *s
	next.views, next.groups = nil, s.groups.inherit()
	return &snapshotEditor{next: &next, items: editsTo(&s.items, grow), hidden: editsTo(&s.hidden, 0), expected: n}
}

func (e *snapshotEditor) add(h StringHash, data string) {
	if len(e.spare) == 0 {
		e.spare = make([]Item, max(1, min(e.expected, itemsPerBlock)))
	}
	it := &e.spare[0]
	e.spare, e.expected = e.spare[1:], e.expected-1
	*it = Item{h, record.Record(data), e.next.naming}
	e.enter(it)
}

func (e *snapshotEditor) enter(it *Item) {
	h := it.hash
	if !it.rec.Plausible() {
		e.malformed = h
	}
	e.count(it, 1)
	if it.rec.Flags()&record.Hidden != 0 {
		e.hidden.put(h, it)
		return
	}
	e.items.put(h, it)
	if it.rec.Flags()&record.HasRedirects != 0 {
		for _, old := range it.redirects() {
			e.items.put(old.Hash, it)
		}
	}
}

// A loadedRun makes items of some of a file's records. The thread that reads
// them has their bytes in its cache, so it also looks at their flags, and
// entering an ordinary item into the table then need not touch its record.
type loadedRun struct {
	*snapshotEditor
	naming *naming
	all    []Item // ordinary ones from the front, and the others from the back
	front  int
	back   int
	linked int   // of the ordinary ones
	size   int64 // likewise
}

func (e *snapshotEditor) runs() func(count int) boltfile.Run {
	naming := e.next.naming
	return func(count int) boltfile.Run {
		return &loadedRun{snapshotEditor: e, naming: naming, all: make([]Item, count), back: count}
	}
}

func (r *loadedRun) Add(h StringHash, data string) {
	rec := record.Record(data)
	if !rec.Plausible() || rec.Flags()&(record.Hidden|record.HasRedirects) != 0 {
		r.back--
		r.all[r.back] = Item{h, rec, r.naming}
		return
	}
	if rec.Flags()&record.HasLinks != 0 {
		r.linked++
	}
	r.size += int64(len(rec))
	r.all[r.front] = Item{h, rec, r.naming}
	r.front++
}

func (r *loadedRun) Done() {
	r.next.count, r.next.linked = r.next.count+r.front, r.next.linked+r.linked
	r.next.size += r.size
	for i := range r.all[:r.front] {
		r.items.put(r.all[i].hash, &r.all[i])
	}
	if r.back < len(r.all) {
		r.later = append(r.later, r.all[r.back:])
	}
}

func (e *snapshotEditor) remove(it *Item) {
	e.count(it, -1)
	e.hidden.remove(it.hash)
	e.items.remove(it.hash)
	for _, old := range it.redirects() {
		e.items.remove(old.Hash)
	}
}

func (e *snapshotEditor) count(it *Item, by int) {
	e.next.size += int64(by * len(it.rec))
	if it.rec.Flags()&record.Hidden == 0 {
		e.next.count += by
	}
	if it.rec.Flags()&record.HasLinks != 0 {
		e.next.linked += by
	}
}

func (e *snapshotEditor) makeTables() {
	s := e.next
	e.items.applyTo(&s.items)
	e.hidden.applyTo(&s.hidden)
	s.filter = s.filter.after(&e.items, s)
}

// done sets the snapshot's blobs and returns it.
func (e *snapshotEditor) done(blobs map[string]string) (_ *Snapshot, err error) {
	for _, items := range e.later {
		for i := range items {
			e.enter(&items[i])
		}
	}
	s := e.next
	e.makeTables()
	if e.malformed != 0 {
		return nil, fmt.Errorf("%w: the record of %s is malformed", ErrDamaged, e.malformed.Hex())
	}
	if text := blobs[schemaBlob]; text == "" {
		s.schema = nil
	} else if text != s.blobs[schemaBlob] {
		if s.schema, err = schema.Parse([]byte(text)); err != nil {
			return nil, fmt.Errorf("the stored schema: %w", err)
		}
	}
	if text := blobs[migrationsBlob]; text != s.blobs[migrationsBlob] {
		if s.migrations, err = s.migrationsIn(text); err != nil {
			return nil, err
		}
	}
	s.blobs = blobs
	s.orders = s.readOrders()
	return s, nil
}

// apply returns the snapshot that d leads to, at a given revision. It fills in
// the Old parts of d.
func (s *Snapshot) apply(d boltfile.Delta, revision uint64) (*Snapshot, error) {
	grow := 0
	for i, c := range d.Records {
		if old := s.stored(c.Hash); old != nil {
			d.Records[i].Old = string(old.rec)
		} else {
			grow++
		}
	}
	// One item that stays keeps its block's replaced records alive, so only a
	// change of most items shares allocations.
	shared := 0
	if len(d.Records) > s.count/2 {
		shared = len(d.Records)
	}
	e := s.edit(shared, grow)
	// A hash can pass from one item to another, so all removals come first.
	for _, c := range d.Records {
		if c.Old != "" {
			e.remove(s.stored(c.Hash))
		}
	}
	for _, c := range d.Records {
		if c.New != "" {
			e.add(c.Hash, c.New)
		}
	}
	blobs := map[string]string{}
	maps.Copy(blobs, s.blobs)
	for i, c := range d.Blobs {
		d.Blobs[i].Old = s.blobs[c.Name]
		if blobs[c.Name] = c.New; c.New == "" {
			delete(blobs, c.Name)
		}
	}
	e.next.head = s.head.Apply(d)
	e.next.head.Revision = revision
	return e.done(blobs)
}

// content is a snapshot as the commit engine reads it.
type content struct{ s *Snapshot }

func (c content) Head() boltfile.Head      { return c.s.head }
func (c content) Schema() *schema.Schema   { return c.s.schema }
func (c content) Blobs() map[string]string { return c.s.blobs }
func (c content) Size() int64              { return c.s.size }

func (c content) Children(h StringHash) []StringHash  { return c.s.group(byParent, h) }
func (c content) Referrers(h StringHash) []StringHash { return c.s.group(byReference, h) }
func (c content) Sharers(key StringHash) []StringHash { return c.s.group(byUnique, key) }

func (c content) Record(h StringHash) record.Record {
	if it := c.s.stored(h); it != nil {
		return it.rec
	}
	return ""
}

func (c content) Owner(h StringHash) StringHash {
	if it := c.s.holderOf(h); it != nil {
		return it.hash
	}
	return 0
}

func (c content) WithID(id int64) StringHash {
	if it, ok := c.s.ByID(id); ok {
		return it.hash
	}
	return 0
}

func (c content) Records() iter.Seq2[StringHash, record.Record] {
	return func(yield func(StringHash, record.Record) bool) {
		for it := range c.s.everything() {
			if !yield(it.hash, it.rec) {
				return
			}
		}
	}
}

func (c content) Differences(other commit.Snapshot) iter.Seq[StringHash] {
	return func(yield func(StringHash) bool) {
		from, to := other.(content).s, c.s
		for _, tables := range [][2]*itemTable{{&from.items, &to.items}, {&from.hidden, &to.hidden}} {
			for old, now := range differences(tables[0], tables[1]) {
				if !yield(cmp.Or(old, now).hash) {
					return
				}
			}
		}
	}
}

func (c content) Apply(d boltfile.Delta, revision uint64) (commit.Snapshot, error) {
	next, err := c.s.apply(d, revision)
	return content{next}, err
}
