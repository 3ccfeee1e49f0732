package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
)

// DefaultQuiet outlasts the steps in which editors save a file, and is not felt as a wait.
const DefaultQuiet = 300 * time.Millisecond

// WatchOptions adjust [Watch].
type WatchOptions struct {
	// Quiet is how long the files must stay as they are before a build. Zero means [DefaultQuiet].
	Quiet time.Duration
	// Poll is the time between looks at the files, for changes that the system
	// does not announce, as on a network share. Zero means a second.
	Poll time.Duration
	// AllowRemove keeps builds from being held. See [BuildOptions.Hold].
	AllowRemove bool
	// Allow lets the build that is held go ahead, unless the files have changed since.
	Allow <-chan struct{}
	// Force is [BuildOptions.Force] until a build has succeeded.
	Force bool
	// MaxInherited, Layers and Strict are as in [BuildOptions].
	MaxInherited int64
	Layers       []string
	Strict       bool
	// KeepLayers builds with whichever layers Registry, which must be set, has at the time.
	KeepLayers bool
	// Registry, if set, is the registry at db, open with [rules.New]. Without it Watch opens its own.
	Registry *itemreg.Registry
	// Cache, if set, is shared with others who read the project.
	Cache *Cache
	// Report, if set, is called after each build, on the goroutine of Watch.
	Report func(Report)
}

// A Report is the outcome of one of the builds of [Watch].
type Report struct {
	Result   *Result // nil if Err is set
	Err      error
	Warnings source.Problems
}

// Watch builds the project at path into the registry at db, and again whenever
// the project file, a table, a migration file or a folder of assets changes, until ctx ends. A
// build that fails is reported, and leaves the registry as it was. Watch itself
// fails only if there is no project file to start with, or that lacks one of the layers.
func Watch(ctx context.Context, path, db string, opts WatchOptions) error {
	opts.Cache = cmp.Or(opts.Cache, new(Cache))
	w := &watcher{path: fileAt(path), db: db, opts: opts}
	if p, err := Load(w.path); errors.Is(err, fs.ErrNotExist) {
		return err
	} else if err == nil {
		for _, name := range opts.Layers {
			if _, err := p.Layer(name); err != nil {
				return err
			}
		}
	}
	if opts.KeepLayers {
		w.origin = func() *Origin { o, _ := Built(opts.Registry.Snapshot(), db); return o }
	}
	var events <-chan fsnotify.Event
	var failures <-chan error
	// If the system has no watches left, polling still sees every change.
	if notifier, err := fsnotify.NewWatcher(); err == nil {
		defer func() { _ = notifier.Close() }()
		w.notifier, events, failures = notifier, notifier.Events, notifier.Errors
	}
	wait := cmp.Or(opts.Quiet, DefaultQuiet)
	quiet, poll := time.NewTimer(0), time.NewTicker(cmp.Or(opts.Poll, time.Second))
	defer quiet.Stop()
	defer poll.Stop()
	w.look()
	for {
		again := false
		select {
		case <-ctx.Done():
			return nil
		case event := <-events:
			again = w.concerns(event)
		case err := <-failures:
			again = err != nil // events may have been lost
		case <-poll.C:
			again = w.look() || w.origin != nil && !slices.Equal(w.origin().Layers(), w.layers)
		case _, open := <-opts.Allow:
			if !open {
				opts.Allow = nil
			} else if w.held {
				again = w.look() || !w.build(true)
			}
		case <-quiet.C:
			again = w.look() || !w.build(false)
		}
		if again {
			w.held = false
			quiet.Reset(wait)
		}
	}
}

type watcher struct {
	path, db string
	opts     WatchOptions
	notifier *fsnotify.Watcher

	origin  func() *Origin // of the registry, if its layers are to be kept
	layers  []string       // those that it had at the last build
	project *Project       // the latest that loaded, or nil
	files   state          // at the last look
	assets  []string       // the folders in which builds have looked for them
	held    bool
	heldAt  uint64
}

// concerns reports whether an event may mean a change to the project's files.
func (w *watcher) concerns(event fsnotify.Event) bool {
	name := filepath.Clean(event.Name)
	switch _, known := w.files[name]; {
	case event.Op == fsnotify.Chmod:
		return false
	case known:
		if event.Op != fsnotify.Write {
			w.look()
		} else {
			w.files[name], _ = os.Stat(name)
		}
		return true
	case event.Op == fsnotify.Write || isScratch(filepath.Base(name)):
		return false
	}
	return w.look()
}

// look finds the project's files, watches their folders, and reports whether they differ from the last look.
func (w *watcher) look() (changed bool) {
	names, folders := filesOf(w.path, w.project)
	names, folders = append(names, w.assets...), append(folders, w.assets...)
	// Editors save by renaming, which would end a watch on the file itself.
	if slices.Sort(folders); w.notifier != nil {
		for _, folder := range slices.Compact(folders) {
			_ = w.notifier.Add(folder) // it may not exist yet
		}
	}
	files := stateOf(names)
	changed = !files.equal(w.files)
	w.files = files
	return changed
}

// watchAssets makes a file that comes to a folder or leaves it a reason to build,
// unless builds themselves make files there.
func (w *watcher) watchAssets(folder string) {
	folder = filepath.Clean(folder)
	if _, known := w.files[folder]; !known && Relative(folder, filepath.Dir(w.db)) != "." {
		w.assets = append(w.assets, folder)
		w.files[folder], _ = os.Stat(folder)
	}
}

// build reports false if the build is to be tried again after a quiet period.
func (w *watcher) build(allowed bool) (settled bool) {
	var report Report
	p, err := w.load()
	if err == nil {
		report.Warnings, err = p.FinishChange()
	}
	if len(report.Warnings) > 0 {
		w.look() // what was just written is no reason to start again
	}
	if err == nil {
		checkout := p.Read(ReadOptions{Cache: w.opts.Cache})
		report.Result, err = w.commit(checkout, BuildOptions{
			Force: w.opts.Force, MaxInherited: w.opts.MaxInherited, Hold: !allowed && !w.opts.AllowRemove, heldAt: &w.heldAt, looked: w.watchAssets,
			Strict: w.opts.Strict, KeepLayers: w.opts.KeepLayers, Warn: true,
			BeforeCommit: func(_, _ *itemreg.Snapshot) error {
				if w.look() {
					return errMoved
				}
				return nil
			},
		})
		if report.Warnings = append(report.Warnings, checkout.Warnings...); err == nil {
			report.Warnings = slices.Concat(report.Result.Warnings, report.Warnings)
		}
	}
	if errors.Is(err, errMoved) || errors.Is(err, ErrOtherLayers) || err != nil && w.look() {
		return false
	}
	if report.Err, w.held = err, errors.Is(err, ErrHeld); err == nil {
		w.heldAt, w.opts.Force = 0, false
	}
	if w.opts.Report != nil {
		w.opts.Report(report)
	}
	return !errors.Is(err, itemreg.ErrBusy)
}

// commit builds into the registry that is open, which spares loading it each time. If
// that no longer stands for the file, it builds as a new process would.
func (w *watcher) commit(c *Checkout, opts BuildOptions) (*Result, error) {
	if w.opts.Registry == nil {
		w.opts.Registry, _ = openMeanwhile(w.db)() // Build says what is wrong
	}
	if w.opts.Registry != nil {
		result, err := c.BuildInto(w.opts.Registry, w.db, opts)
		outlived := []error{errOtherHasher, fs.ErrNotExist, itemreg.ErrDamaged, itemreg.ErrRefused, itemreg.ErrReadOnly}
		if !slices.ContainsFunc(outlived, func(cause error) bool { return errors.Is(err, cause) }) {
			return result, err
		}
		w.opts.Registry = nil
	}
	return c.Build(w.db, opts)
}

// load reads the project file, and adds the files that it names to those being watched.
func (w *watcher) load() (*Project, error) {
	p, err := decodeFile(w.path)
	if w.origin != nil {
		w.layers = w.origin().Layers()
	}
	if p == nil {
		return nil, err
	} else if err == nil {
		var layered *Project
		if w.origin != nil {
			layered, err = p.remembered(w.origin())
		} else {
			layered, err = p.With(w.opts.Layers...)
		}
		p = cmp.Or(layered, p)
	}
	before := w.files
	w.project = p
	w.look()
	// A change to a file that was known must still show at the next look.
	for name := range w.files {
		if info, known := before[name]; known {
			w.files[name] = info
		}
	}
	return p, err
}
