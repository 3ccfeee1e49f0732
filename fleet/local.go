package fleet

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/itemreg/itemreg"
)

// localCheck is how often a follower looks at its local copy, unless it polls
// more often. A look costs two system calls.
const localCheck = time.Second

// A localCopy is what a follower knows of its files.
type localCopy struct {
	mu       sync.Mutex // is held while they are replaced
	content  string
	stamp    stamp
	failure  failure // of the last repair
	failedAt stamp   // what that found
}

// A stamp changes when a release copy or its sidecar does.
type stamp [2]struct {
	exists        bool
	size, changed int64
}

func stampOf(path string) (s stamp) {
	for i, suffix := range []string{"", namesSuffix} {
		if info, err := os.Stat(path + suffix); err == nil {
			s[i].exists, s[i].size, s[i].changed = true, info.Size(), info.ModTime().UnixNano()
		}
	}
	return s
}

func (s stamp) hasNames() bool { return s[1].exists }

// content identifies the release that the follower holds.
func (w *Follower) content() string {
	w.local.mu.Lock()
	defer w.local.mu.Unlock()
	return w.local.content
}

// install serves a candidate, and makes it the local copy.
func (w *Follower) install(candidate, content string) error {
	w.local.mu.Lock()
	defer w.local.mu.Unlock()
	return w.installLocked(candidate, content)
}

func (w *Follower) installLocked(candidate, content string) error {
	stamp := stampOf(candidate) // a rename keeps it
	err := w.registry.Install(candidate)
	if err == nil {
		w.local.content, w.local.stamp, w.local.failure = content, stamp, failure{}
	}
	return err
}

// besideCopy gives fn an empty folder next to the local copy.
func (w *Follower) besideCopy(fn func(dir string) error) error {
	if err := os.MkdirAll(filepath.Dir(w.path), 0o777); err != nil {
		return err
	}
	w.sweepTempDirs()
	return inTempDir(filepath.Dir(w.path), fn)
}

// keepMending runs beside the follower, which may be waiting for NATS.
func (w *Follower) keepMending(ctx context.Context) {
	for sleep(ctx, min(localCheck, w.options.Poll)) {
		w.mend()
	}
}

// mend repairs the local copy if something else has deleted or changed it.
func (w *Follower) mend() {
	w.local.mu.Lock()
	defer w.local.mu.Unlock()
	last, now := w.local.failure, stampOf(w.path)
	if w.closed.Load() || now == w.local.stamp || now == w.local.failedAt && time.Now().Before(last.retryAt) {
		return
	}
	fault, err := w.inspect()
	if fault == nil {
		w.local.stamp, w.local.failure = now, failure{}
		return
	} else if err == nil {
		err = w.rewrite()
	}
	if err == nil {
		w.log.Warn("local copy repaired", "file", w.path, "reason", fault)
	} else if !errors.Is(err, itemreg.ErrClosed) {
		if last.err == nil {
			w.log.Error("local copy not repaired", "file", w.path, "reason", err)
		}
		w.local.failure, w.local.failedAt = last.again(err), now
	}
}

// inspect returns what is wrong with the local copy, if anything, and an error
// if that stays in the way. What cannot be read is set aside.
func (w *Follower) inspect() (fault, err error) {
	s, fault := load(w.path)
	switch {
	case errors.Is(fault, fs.ErrNotExist) || fault != nil && isEmpty(w.path):
		return fault, nil
	case errors.Is(fault, itemreg.ErrTooNew):
		return fault, w.setAside(".newer", fault)
	case errors.Is(fault, itemreg.ErrDamaged) || errors.Is(fault, itemreg.ErrNotRegistry):
		return fault, w.setAside(".damaged", fault)
	case fault != nil:
		return fault, fault
	case !s.Stripped():
		return w.workingRegistry(), w.workingRegistry()
	}
	if content, err := contentOf(s, w.path); err != nil || content == w.local.content {
		return err, nil
	}
	return errors.New("it or its names have changed"), nil
}

// rewrite makes the local copy anew from what is being served. So it needs no
// NATS, and works while the channel's current release is one that was refused.
func (w *Follower) rewrite() error {
	return w.besideCopy(func(dir string) error {
		s, candidate := w.registry.Snapshot(), filepath.Join(dir, copyName)
		err := s.Strip(candidate)
		if err == nil && !w.local.stamp.hasNames() {
			err = os.Remove(candidate + namesSuffix)
		}
		if err != nil {
			return err
		}
		content, err := contentOf(s, candidate)
		if err != nil {
			return err
		}
		return w.installLocked(candidate, content)
	})
}
