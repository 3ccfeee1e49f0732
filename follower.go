package itemreg

import (
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"
)

// A slot is the table of one view or index at one revision. Slots lie in the
// snapshot, so one pointer swap changes the items and every view together.
type slot struct {
	table // first, since View.Get takes a slot for its table

	owner *follower
	count int   // of items; the table also has their redirects
	err   error // of a fixed view: why it lacks some items

	// What the table was made from, which for a closed view is not the
	// snapshot that holds the slot.
	items  table
	naming *naming
	orders orders

	// Of a view.
	witnesses *witnesses
	kinds     kindSet
	single    unsafe.Pointer // the value, if count is 1
}

// A place leads a view or an index to its slot. While a place can be reached,
// its follower is not dropped, and so every snapshot served has that slot.
type place struct {
	current *atomic.Pointer[Snapshot]
	offset  uintptr // from the snapshot's first slot
	plain   bool    // the hasher is the default one
	anchor  *anchor
}

// An anchor is garbage when a place and all copies of it are. Its pointer keeps
// the allocator from putting it in one block with others.
type anchor struct{ _ *byte }

func (f *follower) placeIn(current *atomic.Pointer[Snapshot]) place {
	return place{current, uintptr(f.index) * unsafe.Sizeof(slot{}), current.Load().naming.plain, new(anchor)}
}

func (at *place) slot() *slot {
	return (*slot)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(at.current.Load().views)), at.offset))
}

// A follower keeps one slot in step with the registry.
type follower struct {
	index int
	// fill makes the slot for to, from its slot in before, or afresh if before
	// is nil. Views come before the indexes on them, so an index
	// finds its view's slot in to.
	fill func(before, to *Snapshot) (slot, error)
	// judge, which an index lacks, may refuse data that this program did not write.
	judge func(from, to *Snapshot, old *witnesses) (*witnesses, error)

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
	s.owner, s.items, s.naming, s.orders = f, to.items, to.naming, to.orders
	to.views[f.index] = s
	return err
}

// withViews returns a copy of s with its own slots, at least n of them.
func (s *Snapshot) withViews(n int) *Snapshot {
	c := *s
	c.views = make([]slot, max(n, len(s.views)))
	copy(c.views, s.views)
	return &c
}

// follow fills a new follower's slot, lets accept judge that, and keeps the
// slot in step from then on.
func (r *Registry) follow(f *follower, accept func(*Snapshot) error) error {
	if err := r.take(r.following); err != nil {
		return err
	}
	defer r.following.Release()
	r.dropFollowers()
	for slices.ContainsFunc(r.followers, func(g *follower) bool { return g.index == f.index }) {
		f.index++
	}
	next := r.current.Load().withViews(f.index + 1)
	if err := f.run(nil, next); err != nil {
		return err
	}
	if err := accept(next); err != nil {
		return err
	}
	r.followers = append(r.followers, f)
	r.current.Store(next)
	return nil
}

func (r *Registry) dropFollowers() {
	r.followers = slices.DeleteFunc(r.followers, func(f *follower) bool { return f.dropped.Load() })
}

// advanceFollowers gives to the slots that follow from those of from.
func (r *Registry) advanceFollowers(from, to *Snapshot) error {
	r.dropFollowers()
	if len(r.followers) == 0 {
		return nil
	}
	to.views = make([]slot, len(from.views))
	before := from
	if from.naming != to.naming {
		// The file was loaded whole. Keeping decoded values would keep the
		// memory of every earlier load alive.
		before = nil
	}
	for _, f := range r.followers {
		if f.closed.Load() {
			to.views[f.index] = from.views[f.index]
		} else if err := f.run(before, to); err != nil {
			return err
		} else if err := r.judgeForeign(f, from, to); err != nil {
			return err
		}
	}
	return nil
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
func fixed(s *Snapshot, followers ...*follower) *atomic.Pointer[Snapshot] {
	stale := false
	for _, f := range followers {
		// The slot of a closed follower shows an earlier snapshot.
		have := f.slotIn(s)
		if stale = stale || have == nil || &have.items.pages[0] != &s.items.pages[0] || !slices.Equal(have.orders, s.orders); stale {
			s = s.withViews(f.index + 1)
			err := f.run(nil, s)
			s.views[f.index].err = err
		}
	}
	p := new(atomic.Pointer[Snapshot])
	p.Store(s)
	return p
}
