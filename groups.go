package itemreg

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// A grouping lists the hashes of the items that share a key, such as a tag. It
// is built on first use. A later snapshot patches the newest one that exists,
// so after that the cost is in proportion to what changed.
type grouping struct {
	members table[[]StringHash] // each sorted

	// What it was built from.
	owner         *ownerToken
	items, hidden itemTable
	schema        *schema.Schema
}

type groupBy int

const (
	byTag groupBy = iota
	byKind
	byID
	byParent
	byReference // each referred item
	byUnique    // each value of a unique field
	groupByCount
)

type groupings struct {
	token *ownerToken
	by    [groupByCount]struct {
		building sync.Mutex
		newest   atomic.Pointer[grouping]
	}
}

// An ownerToken stands for a snapshot without keeping it alive.
type ownerToken byte

func newGroupings() *groupings { return &groupings{token: new(ownerToken)} }

func (g *groupings) inherit() *groupings {
	next := newGroupings()
	for i := range g.by {
		next.by[i].newest.Store(g.by[i].newest.Load())
	}
	return next
}

func textKey(text string) StringHash { return StringHash(xxh3.HashString(text)) }

// idKey is one-to-one, and spreads ids over the bits that pick a bucket.
func idKey(id int64) StringHash {
	return StringHash(bits.RotateLeft64(uint64(id)*0x9e3779b97f4a7c15, 32))
}

// links reports whether the groups are by what a record points to, and so include templates.
func (by groupBy) links() bool { return by == byParent || by == byReference }

// keys returns the groups of an item, which may be nil, sorted.
func (by groupBy) keys(keys []StringHash, it *Item, s *schema.Schema) []StringHash {
	if it == nil || !by.links() && it.rec.Flags()&record.Hidden != 0 {
		return keys
	}
	switch by {
	case byTag:
		for _, tag := range it.Tags() {
			keys = append(keys, textKey(tag))
		}
	case byKind:
		keys = append(keys, textKey(it.Kind()))
	case byID:
		if id, ok := it.ID(); ok {
			keys = append(keys, idKey(id))
		}
	case byParent:
		if it.rec.Flags()&record.HasLinks != 0 && it.rec.Parent().Hash != 0 {
			keys = commit.AppendParents(append(keys, it.rec.Parent().Hash), it.statements(), it.naming.hasher)
		}
	case byReference:
		for r := value.NewReader(it.rec.Fields()); it.rec.Flags()&record.HasLinks != 0 && r.Rest() != ""; {
			if t := r.Next(); t.Type == value.Reference {
				keys = append(keys, t.Ref().Hash)
			}
		}
		keys = commit.AppendMentions(keys, it.statements(), it.naming.hasher)
	case byUnique:
		keys = commit.AppendUniqueKeys(keys, it.rec, s.Kind(it.Kind()), it.naming.hasher)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// group returns the sorted hashes under a key. The slice is shared.
func (s *Snapshot) group(by groupBy, key StringHash) []StringHash {
	if s.head.Records == 0 || by.links() && s.linked == 0 {
		return nil
	}
	lazy := &s.groups.by[by]
	g := lazy.newest.Load()
	if g == nil || g.owner != s.groups.token {
		lazy.building.Lock()
		defer lazy.building.Unlock()
		if g = lazy.newest.Load(); g == nil || by == byUnique && g.schema != s.schema {
			g = &grouping{members: emptyTable[[]StringHash]()}
		}
		if g.owner != s.groups.token {
			g = g.patch(by, s)
			lazy.newest.Store(g)
		}
	}
	return g.members.get(key)
}

// A move is an item that joins or leaves a group.
type move struct {
	key, item StringHash
	leaves    bool
}

func (g *grouping) patch(by groupBy, s *Snapshot) *grouping {
	var moves []move
	var before, after []StringHash
	note := func(old, now *Item) {
		before, after = by.keys(before[:0], old, s.schema), by.keys(after[:0], now, s.schema)
		if slices.Equal(before, after) {
			return
		}
		for _, key := range before {
			moves = append(moves, move{key, old.hash, true})
		}
		for _, key := range after {
			moves = append(moves, move{key, now.hash, false})
		}
	}
	if g.owner == nil {
		for it := range s.everything() {
			note(nil, it)
		}
	} else {
		for _, tables := range [][2]*itemTable{{&g.items, &s.items}, {&g.hidden, &s.hidden}} {
			for old, now := range differences(tables[0], tables[1]) {
				note(old, now)
			}
		}
	}
	slices.SortFunc(moves, func(a, b move) int { return cmp.Compare(a.key, b.key) })
	changes := map[StringHash]*[]StringHash{}
	for len(moves) > 0 {
		key := moves[0].key
		var drop, add []StringHash
		for ; len(moves) > 0 && moves[0].key == key; moves = moves[1:] {
			if moves[0].leaves {
				drop = append(drop, moves[0].item)
			} else {
				add = append(add, moves[0].item)
			}
		}
		if members := mergeMembers(g.members.get(key), drop, add); len(members) > 0 {
			changes[key] = &members
		} else {
			changes[key] = nil
		}
	}
	return &grouping{g.members.with(changes), s.groups.token, s.items, s.hidden, s.schema}
}

// mergeMembers returns the sorted list have, less drop, plus add.
func mergeMembers(have, drop, add []StringHash) []StringHash {
	slices.Sort(drop)
	slices.Sort(add)
	if len(have) == 0 {
		return add
	}
	out := make([]StringHash, 0, len(have)+len(add))
	for _, h := range have {
		for len(add) > 0 && add[0] < h {
			out, add = append(out, add[0]), add[1:]
		}
		if len(drop) > 0 && drop[0] == h {
			drop = drop[1:]
		} else {
			out = append(out, h)
		}
	}
	return append(out, add...)
}

func (s *Snapshot) members(by groupBy, key StringHash) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for _, h := range s.group(by, key) {
			if !yield(s.stored(h)) {
				return
			}
		}
	}
}

// ByTag yields the items that have a tag, in the order of their hashes.
func (s *Snapshot) ByTag(tag string) iter.Seq[*Item] { return s.members(byTag, textKey(tag)) }

// ByKind yields the items of a kind: in the order of their sources if the schema
// declares it as ordered, and otherwise sorted by hash.
func (s *Snapshot) ByKind(kind string) iter.Seq[*Item] {
	if o, ordered := s.orders.of(kind); ordered {
		return o.in(&s.items)
	}
	return s.members(byKind, textKey(kind))
}

// ByID returns the item with the numeric id that the schema declares. For a hot
// path, or with no schema, see [NewIndex].
func (s *Snapshot) ByID(id int64) (*Item, bool) {
	if hashes := s.group(byID, idKey(id)); len(hashes) > 0 {
		return s.Get(hashes[0])
	}
	return nil, false
}

// Children yields the items and templates that have a parent with the hash, sorted by their own hashes.
func (s *Snapshot) Children(parent StringHash) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		hasHash := func(name string) bool { return s.naming.hasher.Sum(name) == parent }
		for it := range s.members(byParent, parent) { // which has those too whose layers have replaced that parent
			if (it.rec.Parent().Hash == parent || slices.ContainsFunc(it.Parents(), hasHash)) && !yield(it) {
				return
			}
		}
	}
}

// ReferencesTo returns the fields that refer to the item with the hash,
// inherited ones included.
func (s *Snapshot) ReferencesTo(h StringHash) []Reference {
	var refs []Reference
	for it := range s.members(byReference, h) {
		refs = append(refs, slices.DeleteFunc(it.References(), func(ref Reference) bool { return ref.To != h })...)
	}
	return refs
}
