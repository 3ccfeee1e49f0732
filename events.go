package itemreg

import (
	"context"
	"sync"
)

// An Event is a step from one served snapshot to a later one.
type Event struct {
	Old, New *Snapshot
	// Changes is New.Changes(Old). It is empty if no item changed.
	Changes []Change
}

// Subscribe returns a channel with an event for each commit and reload from now
// on. It is closed when ctx ends, or after the last event of a closed registry.
//
// Commits and reloads never wait for a subscriber. One that falls behind gets several
// steps as one event, so each event's Old holds the data of the New before it, and
// the change lists always add up to the data being served.
func (r *Registry) Subscribe(ctx context.Context) <-chan Event {
	out := make(chan Event)
	last := r.current.Load()
	go func() {
		defer close(out)
		for ctx.Err() == nil {
			wake, closed := r.events.next()
			if now := r.current.Load(); now.groups != last.groups { // Bind makes a new snapshot of the same data
				select {
				case out <- Event{last, now, now.Changes(last)}:
					last = now
				case <-ctx.Done():
				}
			} else if closed {
				return
			} else {
				select {
				case <-wake:
				case <-ctx.Done():
				}
			}
		}
	}()
	return out
}

// Counters describe a registry to a monitoring system:
//
//	expvar.Publish("items", expvar.Func(func() any { return r.Counters() }))
type Counters struct {
	Revision uint64 `json:"revision"` // being served
	Items    int    `json:"items"`
	Reloads  uint64 `json:"reloads"`  // that brought new data
	Failures uint64 `json:"failures"` // versions of the file that were missing, damaged or refused
	// Problem says why the last reload failed. It is empty once one succeeds.
	Problem string `json:"problem,omitempty"`
}

// Counters returns the present values. It never waits for a commit or a reload.
func (r *Registry) Counters() Counters {
	r.events.mu.Lock()
	defer r.events.mu.Unlock()
	c, s := r.events.counters, r.current.Load()
	c.Revision, c.Items = s.Revision(), s.Len()
	return c
}

// events holds what others may ask for during a commit or a reload.
type events struct {
	mu       sync.Mutex
	wake     chan struct{} // nil while nobody waits
	closed   bool
	counters Counters
}

// next returns a channel that is closed at the next change.
func (e *events) next() (wake <-chan struct{}, closed bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.wake == nil {
		e.wake = make(chan struct{})
	}
	return e.wake, e.closed
}

func (e *events) served() { e.signal(func() { e.counters.Problem = "" }) }
func (e *events) close()  { e.signal(func() { e.closed = true }) }

func (e *events) signal(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if change(); e.wake != nil {
		close(e.wake)
		e.wake = nil
	}
}

// report counts and logs a reload that began while before was being served.
func (r *Registry) report(before *Snapshot, err error, repeated bool) {
	now := r.current.Load()
	moved := now.groups != before.groups

	r.events.mu.Lock()
	c := &r.events.counters
	recovered := err == nil && c.Problem != ""
	if c.Problem = ""; err != nil {
		c.Problem = err.Error()
	}
	if moved {
		c.Reloads++
	} else if err != nil && !repeated {
		c.Failures++
	}
	r.events.mu.Unlock()

	switch {
	case moved || recovered:
		r.logger().Info("items reloaded", "file", r.file.Path, "revision", now.Revision(), "items", now.Len())
	case err != nil && !repeated:
		r.logger().Error("items not reloaded", "file", r.file.Path, "serving", now.Revision(), "reason", err)
	}
}
