package gate

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/strhash"
)

// The errors of a [Resolver], which also returns [itemreg.ErrNotFound].
var (
	// ErrRetired means that the item was retired with no replacement.
	ErrRetired = errors.New("the item was retired")
	// ErrNewerSave means that a save's data version is above the registry's.
	ErrNewerSave = errors.New("the save is newer than the registry")
)

// A TakenError means that an item has a name which a migration makes an old or a retired one.
type TakenError struct {
	Name string // as the item spells it
	Fate string // what the migration wants, such as "be retired"
}

func (e *TakenError) Error() string {
	return fmt.Sprintf("%v: %q is still an item, so it cannot %s: take it out of the sources, or free the name in a later step", itemreg.ErrNameTaken, e.Name, e.Fate)
}

func (e *TakenError) Unwrap() error { return itemreg.ErrNameTaken }

// The values of [itemreg.Move.Step]. The To of Free is the item that the name
// led to until then, if any.
const (
	Rename = "rename"
	Merge  = "merge"
	Retire = "retire"
	Free   = "free"
)

// A Resolver follows names through a snapshot's migrations.
type Resolver struct {
	snapshot     *itemreg.Snapshot
	events       map[itemreg.StringHash][]event // oldest first
	retired      func() map[itemreg.StringHash]bool
	fingerprints func() map[itemreg.StringHash]uint64 // of current and old names
}

// An event is one move of a name.
type event struct {
	version int
	step    string
	from    string // may be a hash as text
	fate    fate   // of the name, after this move and all later ones
}

// A fate says what the migrations finally make of a name.
type fate struct {
	hash   itemreg.StringHash
	merged bool // on the way its item gave way to another
}

// NewResolver reads the history that s carries.
func NewResolver(s *itemreg.Snapshot) *Resolver { return NewResolverFrom(s, 0) }

// NewResolverFrom reads only as much of it as saves of a data version, or a later one, need.
func NewResolverFrom(s *itemreg.Snapshot, version int) *Resolver {
	r := &Resolver{snapshot: s, events: map[itemreg.StringHash][]event{}}
	// Going from new to old, the fate of a move's target is already known.
	fateOf := func(h itemreg.StringHash) fate {
		if later := r.events[h]; len(later) > 0 {
			return later[len(later)-1].fate
		}
		return fate{hash: h}
	}
	for _, m := range slices.Backward(s.MigrationsAfter(version)) {
		for _, move := range slices.Backward(m.Moves) {
			from, to := HashOf(s, move.From), HashOf(s, move.To)
			e := event{m.Version, move.Step, move.From, fateOf(from)}
			if to != 0 {
				e.fate = fateOf(to)
				e.fate.merged = e.fate.merged || move.Step == Merge || move.Step == Retire
			} else if move.Step == Free {
				e.fate = fate{hash: gone}
			}
			r.events[from] = append(r.events[from], e)
		}
	}
	for _, events := range r.events {
		slices.Reverse(events)
	}
	r.fingerprints = sync.OnceValue(func() map[itemreg.StringHash]uint64 { return fingerprintsOf(s) })
	r.retired = sync.OnceValue(func() map[itemreg.StringHash]bool {
		retired := map[itemreg.StringHash]bool{}
		for _, name := range s.Retired() {
			retired[HashOf(s, name)] = true
		}
		return retired
	})
	return r
}

// HashOf returns the hash of a name, or of a hash as text, or zero for "".
func HashOf(s *itemreg.Snapshot, name string) itemreg.StringHash {
	if h, ok := strhash.Parse(name); ok || name == "" {
		return h
	}
	return s.Hasher().Sum(name)
}

// IsHash reports whether a name is a hash as text.
func IsHash(name string) bool {
	_, ok := strhash.Parse(name)
	return ok
}

// DataVersion returns the data version to store in a save once its items are resolved.
func (r *Resolver) DataVersion() int { return r.snapshot.DataVersion() }

// Get returns the item that a hash stands for in a save of the given data version.
// The error matches [ErrRetired], [ErrNewerSave] or [itemreg.ErrNotFound].
func (r *Resolver) Get(h itemreg.StringHash, version int) (*itemreg.Item, error) {
	if version > r.DataVersion() {
		return nil, fmt.Errorf("%w: its data version is %d, and the registry's is %d", ErrNewerSave, version, r.DataVersion())
	}
	h, _ = r.follow(h, version)
	if it, ok := r.snapshot.Get(h); ok {
		return it, nil
	}
	if h == gone || r.retired()[h] {
		return nil, ErrRetired
	}
	return nil, itemreg.ErrNotFound
}

// Heir is [Resolver.Get] without the work of telling why there is no item.
func (r *Resolver) Heir(h itemreg.StringHash, version int) *itemreg.Item {
	h, _ = r.follow(h, version)
	it, _ := r.snapshot.Get(h)
	return it
}

// Lookup is [Resolver.Get] for a name, or a hash as 0x text.
func (r *Resolver) Lookup(name string, version int) (*itemreg.Item, error) {
	h := HashOf(r.snapshot, name)
	if version <= r.DataVersion() && r.snapshot.Hasher().Bits() == 32 && !IsHash(name) && !r.owns(name, h, version) {
		return nil, itemreg.ErrNotFound
	}
	return r.Get(h, version)
}

// owns reports whether a 32-bit hash stood for this very name, and not for
// another that collides with it.
func (r *Resolver) owns(name string, h itemreg.StringHash, version int) bool {
	for _, e := range r.eventsAfter(h, version) {
		if !IsHash(e.from) {
			return r.snapshot.Hasher().Fingerprint(e.from) == r.snapshot.Hasher().Fingerprint(name)
		}
		if e.step == Free {
			return true // whatever has the hash now cannot tell
		}
	}
	it, byHash := r.snapshot.Get(h)
	if byHash && it.Hash() != h { // a lookup would read all of the item's old names
		return r.fingerprints()[h] == r.snapshot.Hasher().Fingerprint(name)
	}
	_, byName := r.snapshot.Lookup(name)
	return byHash == byName
}

// gone is where follow ends for a retired name that was freed since. It is not
// zero, which a save may hold for "no item".
const gone = ^itemreg.StringHash(0)

// follow takes a hash through the moves made after a version. merged reports
// that on the way its item gave way to another.
func (r *Resolver) follow(h itemreg.StringHash, version int) (_ itemreg.StringHash, merged bool) {
	if events := r.eventsAfter(h, version); len(events) > 0 {
		return events[0].fate.hash, events[0].fate.merged
	}
	return h, false
}

func (r *Resolver) eventsAfter(h itemreg.StringHash, version int) []event {
	events := r.events[h]
	return events[sort.Search(len(events), func(i int) bool { return events[i].version > version }):]
}
