package itemreg

import (
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"
)

// A slot is one view, index or derived value at one revision. Slots lie in the
// snapshot, so one pointer swap changes the items and all of those together.
// The first slot is the snapshot's own.
type slot struct {
	directory                // of a view's values, or of the snapshot's items
	filter    filter         // of the items
	value     unsafe.Pointer // the derived value, the view's only one, or the *Snapshot

	owner *follower
	err   error // if it is fixed: why it is incomplete

	// What it was made from, which for a closed follower is not the
	// snapshot that holds the slot.
	source *ownerToken
	items  itemTable
	naming *naming
	orders orders

	// Of a view.
	count     int // of items; the table also has their redirects
	witnesses *witnesses
	kinds     kindSet

	ranks table[uint64] // of what is derived from a view's rows
}

func emptySlot() *slot { return &slot{directory: emptyDirectory, items: emptyTable[*Item]()} }

// A serving points to a snapshot by way of its slots, which spares each lookup a load.
type serving struct {
	first unsafe.Pointer // the directory in the first slot; atomic
}

// slotAround returns the slot that holds a directory.
func slotAround(directory unsafe.Pointer) *slot {
	return (*slot)(unsafe.Add(directory, -int(unsafe.Offsetof(slot{}.directory))))
}

// Load returns nil until the first Store.
func (c *serving) Load() *Snapshot {
	if first := atomic.LoadPointer(&c.first); first != nil {
		return (*Snapshot)(slotAround(first).value)
	}
	return nil
}

// Store takes a result of [Snapshot.withViews].
func (c *serving) Store(s *Snapshot) {
	atomic.StorePointer(&c.first, unsafe.Pointer(&s.views[0].directory))
}

// A place leads a view or a derived value to its slot. While a place can be reached,
// its follower is not dropped, and so every snapshot served has that slot.
type place struct {
	current *serving
	offset  uintptr // from the snapshot's first slot
	plain   bool    // as in naming
	anchor  *anchor
}

// An anchor is garbage when a place and all copies of it are. Its pointer keeps
// the allocator from putting it in one block with others.
type anchor struct{ _ *byte }

func (f *follower) placeIn(current *serving) place {
	return place{current, uintptr(f.index) * unsafe.Sizeof(slot{}), current.Load().naming.plain, new(anchor)}
}

func (at *place) slot() *slot {
	return slotAround(unsafe.Add(atomic.LoadPointer(&at.current.first), at.offset))
}

// A follower keeps one slot in step with the registry.
type follower struct {
	index int
	// fill makes the slot for to, from its slot in before, or afresh if before
	// is nil. Followers run in the order in which they were made, so an index
	// finds its view's slot in to.
	fill func(before, to *Snapshot) (slot, error)
	// judge, which only a view has, may refuse data that this program did not write.
	judge func(from, to *Snapshot, old *witnesses) (*witnesses, error)
	// Of a view: the kinds that it was bound to, and its struct once it is [Strict].
	kinds  kindSet
	strict atomic.Pointer[reflect.Type]

	closed  atomic.Bool // the slot stays as it is
	dropped atomic.Bool // nothing can read the slot any more
}

// slotIn returns the follower's slot in s, or nil.
func (f *follower) slotIn(s *Snapshot) *slot {
	if s != nil && f.index < len(s.views) && s.views[f.index].owner == f {
		return &s.views[f.index]
	}
	return nil
}

// run sets the follower's slot in to, whose views are its own.
func (f *follower) run(before, to *Snapshot) error {
	s, err := f.fill(before, to)
	s.owner, s.source, s.items, s.filter, s.naming, s.orders = f, to.groups.token, to.items, to.filter, to.naming, to.orders
	to.views[f.index] = s
	return err
}

// withViews returns a copy of s with its own slots, at least n of them.
func (s *Snapshot) withViews(n int) *Snapshot {
	c := *s
	c.views = make([]slot, max(1, n, len(s.views)))
	copy(c.views, s.views)
	c.views[0] = slot{directory: c.items.directory, value: unsafe.Pointer(&c)}
	return &c
}

// follow fills a new follower's slot, lets accept, which may be nil, judge that,
// and keeps the slot in step from then on.
func (r *Registry) follow(f *follower, accept func(*Snapshot) error) error {
	if err := r.take(r.following); err != nil {
		return err
	}
	defer r.following.Release()
	r.dropFollowers()
	f.index = 1
	for slices.ContainsFunc(r.followers, func(g *follower) bool { return g.index == f.index }) {
		f.index++
	}
	next := r.current.Load().withViews(f.index + 1)
	if err := f.run(nil, next); err != nil {
		return err
	}
	if accept != nil {
		if err := accept(next); err != nil {
			return err
		}
	}
	r.followers = append(r.followers, f)
	r.current.Store(next)
	return nil
}

func (r *Registry) dropFollowers() {
	r.followers = slices.DeleteFunc(r.followers, func(f *follower) bool { return f.dropped.Load() })
}

// advanceFollowers returns next with the slots that follow from those of from, which is nil at the start.
func (r *Registry) advanceFollowers(from, next *Snapshot) (*Snapshot, error) {
	r.dropFollowers()
	if len(r.followers) == 0 {
		return next.withViews(0), nil
	}
	to := next.withViews(len(from.views))
	before := from
	if from.naming != to.naming {
		// The file was loaded whole. Keeping decoded values would keep the
		// memory of every earlier load alive.
		before = nil
	}
	for _, f := range r.followers {
		if f.closed.Load() {
			to.views[f.index] = from.views[f.index]
		} else if err := f.checkStrict(from, to); err != nil {
			return nil, err
		} else if err := f.run(before, to); err != nil {
			return nil, err
		} else if err := r.judgeForeign(f, from, to); err != nil {
			return nil, err
		}
	}
	return to, nil
}

// judgeForeign lets f judge what other programs did between from and to.
func (r *Registry) judgeForeign(f *follower, from, to *Snapshot) error {
	own := to.naming == r.newest.naming && to.groups != r.newest.groups // to is a commit on top of r.newest
	s := f.slotIn(to)
	if f.judge == nil || s.count == 0 || own && r.newest.groups == from.groups {
		return nil
	}
	w, err := f.judge(from, to, s.witnesses)
	if err == nil {
		s.witnesses = w
	} else if own {
		_, err = f.judge(from, r.newest, s.witnesses)
	}
	return err
}

// close freezes f's slot, which is given up when its place is garbage. Until
// then a lookup may be under way.
func (f *follower) close(at *place) {
	if f.closed.CompareAndSwap(false, true) {
		runtime.AddCleanup(at.anchor, func(f *follower) { f.dropped.Store(true) }, f)
	}
}

// fixed returns a pointer that stays at s, with the slots of the followers,
// which are made now if s lacks them.
func fixed(s *Snapshot, followers ...*follower) *serving {
	stale := false
	for _, f := range followers {
		// The slot of a closed follower shows an earlier snapshot.
		have := f.slotIn(s)
		if stale = stale || have == nil || have.source != s.groups.token; stale {
			s = s.withViews(f.index + 1)
			err := f.run(nil, s)
			s.views[f.index].err = err
		}
	}
	p := new(serving)
	p.Store(s)
	return p
}
