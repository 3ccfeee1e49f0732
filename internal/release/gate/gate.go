// Package gate follows names through the migrations that a snapshot records, and
// tells whether one release breaks with another. It is the part of package
// migrate that needs no files, so that a game server can link it alone.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
)

// A BreakKind says in what way a release breaks with an earlier one.
type BreakKind string

// The kinds of [Break].
const (
	Lost           BreakKind = "lost"            // a name no longer resolves, and was not retired
	LeftOut        BreakKind = "left-out"        // a name leads to an item that a target no longer has
	Repointed      BreakKind = "repointed"       // an old or retired name has a new meaning, with no migration
	IDChanged      BreakKind = "id-changed"      // an item has another numeric id
	IDReused       BreakKind = "id-reused"       // a numeric id belongs to another item
	HashChanged    BreakKind = "hash-changed"    // the algorithm differs
	HistoryChanged BreakKind = "history-changed" // a migration that shipped is missing or moves other names
)

// A Break is one way in which a save or a client of the old release would go wrong.
type Break struct {
	Kind BreakKind `json:"kind"`
	// Item is the name in the old release, or its hash as text if that has no
	// names. It is empty for HashChanged and HistoryChanged.
	Item    string `json:"item,omitempty"`
	Message string `json:"message"`
}

// String returns the break as one line.
func (b Break) String() string {
	if b.Item == "" {
		return b.Message
	}
	return b.Item + ": " + b.Message
}

// Check is the release gate. It returns, sorted by name, every way in which the
// names, hashes and declared numeric ids that shipped in old would go wrong in
// next. Either may be a stripped copy or a pack, with or without its sidecar.
// The names of key-less records may come and go.
func Check(old, next *itemreg.Snapshot) []Break {
	g := New(old, next)
	if !g.sameHasher {
		g.report(HashChanged, "", "names were hashed with %s and now are with %s, so no hash that shipped resolves", old.Hasher(), next.Hasher())
		if old.Stripped() {
			return g.breaks
		}
	}
	g.checkHistory()
	for it := range old.All() {
		g.checkItem(it)
	}
	for _, name := range old.Retired() {
		if it, err := g.Resolve(name); err == nil && !g.moved(name) {
			g.report(Repointed, name, "was retired, and now stands for %q: free the name in a migration, or choose another", it.Name())
		}
	}
	slices.SortStableFunc(g.breaks, func(a, b Break) int { return cmp.Compare(a.Item, b.Item) })
	return g.breaks
}

// A Gate stands between two releases.
type Gate struct {
	old, next  *itemreg.Snapshot
	resolver   *Resolver
	sameHasher bool
	// Under a 32-bit algorithm these tell names with one hash apart, where old has no names.
	oldFingerprints, nextFingerprints map[itemreg.StringHash]uint64
	keyless                           map[*itemreg.Item]bool
	ids                               map[*itemreg.Item]numericID // of heirs
	breaks                            []Break
}

// New prepares to resolve the names of old in next.
func New(old, next *itemreg.Snapshot) *Gate {
	g := &Gate{old: old, next: next, resolver: NewResolver(next), sameHasher: old.Hasher().String() == next.Hasher().String()}
	g.keyless, g.ids = findKeyless(old, next), map[*itemreg.Item]numericID{}
	if g.sameHasher && old.Stripped() && old.Hasher().Bits() == 32 {
		g.oldFingerprints, g.nextFingerprints = fingerprintsOf(old), g.resolver.fingerprints()
	}
	return g
}

func fingerprintsOf(s *itemreg.Snapshot) map[itemreg.StringHash]uint64 {
	checks := map[itemreg.StringHash]uint64{}
	for _, e := range s.Records(record.Release{}).Entries {
		checks[e.Hash] = e.Record.FingerprintOf(e.Hash)
		for _, old := range e.Record.Parts().Redirects {
			checks[old.Hash] = old.Fingerprint
		}
	}
	return checks
}

func (g *Gate) report(kind BreakKind, name, format string, args ...any) {
	g.breaks = append(g.breaks, Break{Kind: kind, Item: name, Message: fmt.Sprintf(format, args...)})
}

func (g *Gate) version() int { return min(g.old.DataVersion(), g.next.DataVersion()) }

// moved reports whether a migration since the old release took the name anywhere.
func (g *Gate) moved(name string) bool {
	h := HashOf(g.next, name)
	end, _ := g.resolver.follow(h, g.version())
	return end != h
}

// Resolve returns what a name of the old release stands for in the next.
func (g *Gate) Resolve(name string) (*itemreg.Item, error) {
	it, err := g.resolver.Lookup(name, g.version())
	if h := HashOf(g.next, name); err == nil && g.oldFingerprints[h] != g.nextFingerprints[h] && !g.moved(name) {
		return nil, itemreg.ErrNotFound
	}
	return it, err
}

func (g *Gate) checkHistory() {
	moves := map[int]itemreg.MigrationRecord{}
	for _, m := range g.next.Migrations() {
		moves[m.Version] = m
	}
	same := func(a, b itemreg.Move) bool {
		return a.Step == b.Step && HashOf(g.next, a.From) == HashOf(g.next, b.From) && HashOf(g.next, a.To) == HashOf(g.next, b.To)
	}
	for _, m := range g.old.Migrations() {
		if now, ok := moves[m.Version]; !ok {
			g.report(HistoryChanged, "", "migration %d has shipped and is now missing: restore it", m.Version)
		} else if !slices.EqualFunc(g.comparable(m, now), g.comparable(now, m), same) {
			g.report(HistoryChanged, "", "migration %d has shipped and now moves other names: restore it, and put the change in a new migration", m.Version)
		}
		delete(moves, m.Version)
	}
	for _, m := range g.next.Migrations() {
		if _, unshipped := moves[m.Version]; unshipped && m.Version < g.old.DataVersion() {
			g.report(HistoryChanged, "", "migration %d is new, but saves are at version %d and would skip it: give it the next free number, as 'itemreg migrate renumber --against OLD' does", m.Version, g.old.DataVersion())
		}
	}
}

func (g *Gate) checkItem(it *itemreg.Item) {
	heir, err := g.Resolve(it.Name())
	lost := errors.Is(err, itemreg.ErrNotFound)
	if lost && !g.Unsaved(it) {
		g.report(Lost, it.Name(), "no longer resolves: bring it back, or rename or retire it in a migration")
	}
	for _, name := range it.Redirects() {
		switch now, err := g.Resolve(name); {
		case errors.Is(err, itemreg.ErrNotFound):
			g.report(Lost, name, "was an old name of %q and no longer resolves: keep the rename among the migrations", it.Name())
		case now != nil && now != heir:
			g.report(Repointed, name, "led to %q and now stands for %q, with no migration that frees the name", it.Name(), now.Name())
		case now == nil && heir != nil:
			g.report(Repointed, name, "led to %q and now is retired, although that item is not", it.Name())
		}
	}
	id, ok := it.ID()
	if !ok {
		return
	}
	if holder, taken := g.next.ByID(id); taken && holder != heir && (!g.Unsaved(it) || !g.Unsaved(holder)) {
		g.report(IDReused, it.Name(), "its id %d now belongs to %q: give that item an id that never shipped", id, holder.Name())
	}
	if heir == nil || g.gaveWay(it, heir) {
		return
	}
	if now, has := g.idOf(heir); !has {
		g.report(IDChanged, it.Name(), "had the id %d and now has none: restore it", id)
	} else if now != id {
		g.report(IDChanged, it.Name(), "its id changed from %d to %d: restore it", id, now)
	}
}

// idOf is [itemreg.Item.ID], which reads all of an item's old names, once for each item.
func (g *Gate) idOf(it *itemreg.Item) (int64, bool) {
	id, known := g.ids[it]
	if !known {
		id.number, id.present = it.ID()
		g.ids[it] = id
	}
	return id.number, id.present
}

type numericID struct {
	number  int64
	present bool
}

// gaveWay reports whether an item was merged into heir, which has an id of its own.
func (g *Gate) gaveWay(it, heir *itemreg.Item) bool {
	if _, merged := g.resolver.follow(HashOf(g.next, it.Name()), g.version()); merged {
		return true
	}
	id, _ := g.idOf(heir)
	other, ok := g.old.ByID(id)
	if !ok || other == it {
		return false
	}
	now, _ := g.Resolve(other.Name())
	return now == heir
}
