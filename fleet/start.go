package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/diag/panics"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// start gives the follower its registry.
func (w *Follower) start(ctx context.Context) error {
	w.sweepTempDirs()
	switch err := w.openLocal(); {
	case err == nil:
		w.serving(0)
		return nil
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, itemreg.ErrDamaged):
		if err := w.setAside(".damaged", err); err != nil {
			return err
		}
	case errors.Is(err, itemreg.ErrTooNew):
		if err := w.setAside(".newer", err); err != nil {
			return err
		}
	case isVerdict(err) || isEmpty(w.path):
		w.log.Warn("local copy not used", "file", w.path, "reason", err)
	default:
		return fmt.Errorf("cannot use the local copy: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(w.path), 0o777); err != nil {
		return fmt.Errorf("cannot keep a local copy: %w", err)
	}
	for {
		err := w.firstRelease(ctx)
		if err == nil || w.fleet.conn.IsClosed() {
			return err
		} else if w.failure.err != nil {
			last, cancel := context.WithTimeout(ctx, requestTimeout)
			defer cancel()
			_ = w.report(last) // the caller gets the reason anyway
			return fmt.Errorf("channel %q has no release that this server can use: %w", w.channel, err)
		}
		if w.wait(ctx); ctx.Err() != nil {
			return fmt.Errorf("there is no usable copy at %s, and none was fetched: %w", w.path, errors.Join(err, contextError(ctx, err)))
		}
	}
}

// setAside keeps a file that cannot be read. It may be a working registry, which
// nothing here can replace.
func (w *Follower) setAside(suffix string, reason error) error {
	w.log.Warn("local copy set aside", "file", w.path+suffix, "reason", reason)
	return os.Rename(w.path, w.path+suffix)
}

// contextError returns the error of ctx, unless err already has it.
func contextError(ctx context.Context, err error) error {
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return ctx.Err()
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// firstRelease starts with the current release, or else the nearest before it
// that will do. If none does, it returns the fault of the current one.
func (w *Follower) firstRelease(ctx context.Context) error {
	w.failure = failure{}
	b, err := w.look(ctx)
	if err != nil {
		return err
	}
	var first failure
	number := w.seen.Current
	for range w.seen.Releases {
		release, kept := w.seen.release(number)
		if !kept {
			break
		}
		w.failure = failure{}
		if err := w.take(ctx, b, release, w.adopt); err == nil {
			w.failure = first
			w.serving(number)
			return nil
		} else if w.failure.err == nil {
			return err // NATS is out of reach
		} else if first.err == nil {
			first = w.failure
		}
		number = release.Previous
	}
	w.failure = first
	return first.err
}

// adopt is [itemreg.Registry.Install] for a follower that has no registry yet.
func (w *Follower) adopt(candidate string) error {
	trial, err := w.open(candidate)
	if err != nil {
		return err
	}
	_ = trial.Close() // it holds nothing open
	if err := atomicfile.MovePair(candidate, w.path, namesSuffix); err != nil {
		return err
	}
	return w.openLocal()
}

func (w *Follower) openLocal() error {
	w.local.stamp = stampOf(w.path)
	r, err := w.open(w.path)
	if err != nil {
		return err
	}
	if w.local.content, err = contentOf(r.Snapshot(), w.path); err == nil {
		w.registry = r
	}
	return err
}

// open loads a release copy, and lets the validator and the views judge it.
func (w *Follower) open(path string) (*itemreg.Registry, error) {
	working := false
	r, err := itemreg.Open(path, &itemreg.Options{ReadOnly: true, Logger: w.log, Validate: func(s *itemreg.Snapshot) error {
		if !s.Stripped() {
			working = true
			return errors.New("it is not a release copy")
		} else if w.options.Validate == nil {
			return nil
		}
		return w.options.Validate(s)
	}})
	if err != nil && working {
		return nil, w.workingRegistry()
	} else if err != nil || w.options.Bind == nil {
		return r, err
	}
	if err := panics.Catch(func() error { return w.options.Bind(r) }); err != nil {
		return nil, errors.Join(fmt.Errorf("%w: %w", itemreg.ErrRefused, err), r.Close())
	}
	return r, nil
}

func (w *Follower) workingRegistry() error {
	return fmt.Errorf("%s is a working registry, which following would replace: choose another path", w.path)
}

// sweepTempDirs removes the downloads of followers that were killed. Another
// follower in the same folder may be at work on a young one.
func (w *Follower) sweepTempDirs() {
	dir := filepath.Dir(w.path)
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), tempPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(dir, e.Name()))
		}
	}
}
