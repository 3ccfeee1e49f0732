package itemreg

import (
	"context"
	"errors"
	"time"
)

// defaultWatchInterval is short enough to feel immediate to a designer. A look
// costs a few system calls.
const defaultWatchInterval = 100 * time.Millisecond

// Watch calls [Registry.Reload] whenever the file changes, until ctx ends or
// the registry is closed. Run it in a goroutine after binding the views:
//
//	go r.Watch(ctx, 0)
//
// It looks at the file once per interval, or every 100 ms if that is zero. It
// goes by the path, so it follows renames and swapped links, and needs no write
// access. A version of the file that fails is logged and counted once, and
// refused data is not judged again until the file changes or Reload is called.
func (r *Registry) Watch(ctx context.Context, interval time.Duration) {
	if interval <= 0 {
		interval = defaultWatchInterval
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil && r.poll() {
		select {
		case <-ctx.Done():
		case <-r.closed:
		case <-ticker.C:
		}
	}
}

// poll reports whether the watch can go on.
func (r *Registry) poll() bool {
	err := r.exclusively(func() error {
		if !r.failed.final() || !r.failed.state.equal(r.look()) {
			_ = r.reload() // it has been reported
		}
		return nil
	})
	if err == ErrNested { //nolint:errorlint // wrapped, it is a wait that ran out, and the next look may succeed
		r.logger().Error("items not watched", "file", r.file.Path, "reason", err)
		return false
	}
	return !errors.Is(err, ErrClosed)
}

// look returns the present state of the file.
func (r *Registry) look() fileState {
	if r.file.Path == "" {
		return fileState{}
	}
	state := fileState{stamp: r.file.Stamp()}
	state.exists = state.stamp.Equal(state.stamp) // the zero stamp equals none
	if r.newest.Stripped() {
		state.sidecar = statSidecar(r.file.Path)
	}
	return state
}

func (s fileState) equal(t fileState) bool {
	return !s.exists && !t.exists || s.stamp.Equal(t.stamp) && sameInfo(s.sidecar, t.sidecar)
}

// An attempt is a reload that failed.
type attempt struct {
	state fileState // from just before it
	after fileState // from just after it, which may be the state that failed
	err   error
	tries int // in a row, on the same data and with the same result
}

// final reports whether trying the same file again is pointless. A damaged one
// gets a second try, because a copy in progress can end within one tick of the
// clock that stamps it. Other failures, such as a busy file, can pass.
func (a attempt) final() bool {
	unreadable := errors.Is(a.err, ErrDamaged) || errors.Is(a.err, ErrNotRegistry) || errors.Is(a.err, ErrTooNew)
	return errors.Is(a.err, ErrRefused) || unreadable && a.tries > 1
}

// noteAttempt reports whether a failure has been reported already.
func (r *Registry) noteAttempt(state fileState, err error) (repeated bool) {
	last := r.failed
	if r.failed = (attempt{}); err == nil {
		return false
	}
	if errors.Is(err, ErrRefused) {
		state = r.seen // the file may have moved on between the look and the load
	}
	r.failed = attempt{state: state, after: state, err: err, tries: 1}
	if last.err != nil && last.err.Error() == err.Error() {
		if last.state.equal(state) {
			r.failed.tries = last.tries + 1
		}
		repeated = last.state.equal(state) || last.after.equal(state) || errors.Is(err, ErrBusy)
	}
	if !repeated && !errors.Is(err, ErrRefused) {
		r.failed.after = r.look()
	}
	return repeated
}
