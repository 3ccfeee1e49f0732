package project

import (
	"sync"

	"github.com/itemreg/itemreg/internal/author/source"
)

// A joinedPart is a tag or a translation that a join gave a record.
type joinedPart struct {
	record *source.Record
	slot   Slot
	tag    string
}

// A joinLog says which cell gave each joined part. Few builds ask, so it is indexed only then.
type joinLog struct {
	mu      sync.Mutex
	pending []joinedFrom
	index   map[joinedPart]cell
}

type joinedFrom struct {
	joinedPart
	from cell
}

func (l *joinLog) add(part joinedPart, from cell) {
	l.pending = append(l.pending, joinedFrom{part, from})
}

func (l *joinLog) find(part joinedPart) (cell, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.index == nil {
		l.index = make(map[joinedPart]cell, len(l.pending))
	}
	for _, e := range l.pending {
		l.index[e.joinedPart] = e.from
	}
	l.pending = nil
	from, ok := l.index[part]
	return from, ok
}
