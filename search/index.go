package search

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/search/internal/index"
)

// An Index answers queries, each from one snapshot. It is safe for concurrent
// use and needs no closing.
type Index struct {
	registry *itemreg.Registry // nil if the snapshot is fixed
	state    atomic.Pointer[state]

	mu         sync.Mutex // held to replace state
	rebuilding bool
}

// A state is a snapshot and its index. It never changes.
type state struct {
	snapshot *itemreg.Snapshot
	index    *index.Index // nil in Scan
}

// New indexes a snapshot.
func New(s *itemreg.Snapshot) *Index {
	ix := new(Index)
	ix.state.Store(newState(s))
	return ix
}

// Follow indexes a registry and keeps up with it: a search sees every commit and
// reload that r.Snapshot would. The first search after a change indexes the
// changed items, and no others but a few that changed lately.
func Follow(r *itemreg.Registry) *Index {
	ix := New(r.Snapshot())
	ix.registry = r
	return ix
}

func newState(s *itemreg.Snapshot) *state {
	return &state{s, index.New(slices.AppendSeq(make([]index.Item, 0, s.Len()), allItems(s)))}
}

// at returns the state for another snapshot.
func (st *state) at(s *itemreg.Snapshot) *state {
	if s == st.snapshot {
		return st
	} else if !sameTexts(s.Schema(), st.snapshot.Schema()) {
		return newState(s)
	}
	read := readerOf(s)
	var remove []string
	var add []index.Item
	added := map[*itemreg.Item]bool{} // items that were merged share their New
	for _, c := range s.Changes(st.snapshot) {
		if c.Old != nil {
			remove = append(remove, c.Old.Name())
		}
		if c.New != nil && !added[c.New] {
			added[c.New] = true
			remove, add = append(remove, c.New.Name()), append(add, read(c.New))
		}
	}
	return &state{s, st.index.Update(remove, add, func(h itemreg.StringHash) index.Item {
		it, _ := s.Get(h)
		return read(it)
	})}
}

// current returns the state to search, catching up first if need be.
func (ix *Index) current() *state {
	if st := ix.state.Load(); ix.registry == nil || st.snapshot == ix.registry.Snapshot() {
		return st
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	st := ix.state.Load().at(ix.registry.Snapshot())
	ix.state.Store(st)
	if !ix.rebuilding && st.index.Worn() {
		ix.rebuilding = true
		go ix.rebuild(st.snapshot)
	}
	return st
}

// rebuild replaces an index that many changes have slowed down, while searches
// go on with the old one.
func (ix *Index) rebuild(s *itemreg.Snapshot) {
	fresh := newState(s)
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.state.Store(fresh.at(ix.state.Load().snapshot))
	ix.rebuilding = false
}
