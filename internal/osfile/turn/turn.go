// Package turn has a lock that is held while a callback of the user's program runs. If the
// callback asks for the lock again, it gets an error where a mutex would hang.
package turn

import (
	"bytes"
	"errors"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync/atomic"
	"time"
)

// The errors of [Lock.Take].
var (
	ErrNested  = errors.New("the lock is held by the goroutine that asks for it")
	ErrTimeout = errors.New("the lock is held by the goroutine that started the one that asks for it")
)

// A Lock lets one goroutine in at a time. Make one with [New].
type Lock struct {
	taken  chan struct{}
	holder atomic.Pointer[holder]
}

// A holder is one turn with the lock.
type holder struct{ goroutine uint64 }

// New returns a lock that is free.
func New() *Lock { return &Lock{taken: make(chan struct{}, 1)} }

// Take waits for the lock. It fails at once if this goroutine has it. If the goroutine
// that started this one has it, that one may be waiting for this one, so Take fails once
// that goroutine has held the lock for longer than patience.
func (l *Lock) Take(patience time.Duration) error {
	if l.Try() {
		return nil
	}
	self, parent := lineage(debug.Stack())
	for {
		ahead := l.holder.Load()
		if ahead != nil && ahead.goroutine == self {
			return ErrNested
		}
		select {
		case l.taken <- struct{}{}:
			l.holder.Store(&holder{self})
			return nil
		case <-time.After(patience):
			if ahead != nil && ahead == l.holder.Load() && ahead.goroutine == parent {
				return ErrTimeout
			}
		}
	}
}

// Try takes the lock if it is free.
func (l *Lock) Try() bool {
	select {
	case l.taken <- struct{}{}:
		var head [32]byte
		self, _ := lineage(head[:runtime.Stack(head[:], false)])
		l.holder.Store(&holder{self})
		return true
	default:
		return false
	}
}

// Release frees the lock.
func (l *Lock) Release() {
	l.holder.Store(nil)
	<-l.taken
}

// lineage reads the numbers of a goroutine and of the one that started it from
// its stack trace, which is the only place where Go tells them.
func lineage(trace []byte) (self, parent uint64) {
	number := func(text []byte) uint64 {
		n, _ := strconv.ParseUint(string(text[:max(0, bytes.IndexAny(text, " \n"))]), 10, 64)
		return n
	}
	const creator = " in goroutine "
	if i := bytes.LastIndex(trace, []byte(creator)); i >= 0 {
		parent = number(trace[i+len(creator):])
	}
	return number(bytes.TrimPrefix(trace, []byte("goroutine "))), parent
}
