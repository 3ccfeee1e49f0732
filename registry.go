package itemreg

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/osfile/turn"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// Options adjust [Open]. The zero value opens an existing file.
type Options struct {
	// Create makes an empty registry if the file does not exist.
	Create bool
	// ReadOnly makes [Registry.Update] fail. A stripped copy is always read-only.
	ReadOnly bool
	// CreateOnCommit is like Create, but the file appears only with the first
	// commit, so a first import that fails leaves nothing behind.
	CreateOnCommit bool
	// InMemory makes an empty registry with no file. The path is ignored.
	InMemory bool

	// Algorithm and CaseSensitive say how a new registry hashes names. The
	// default is XXH3 in any letter case. If they are set and an existing file
	// differs, Open fails.
	Algorithm     strhash.Algorithm
	CaseSensitive bool

	// Rules checks the rules of a schema: use rules.New(). Only commits to a
	// registry whose schema has rules need it.
	Rules schema.Evaluator
	// Validate, if set, sees all data before it is served: at Open, and before
	// each commit and reload, which an error refuses whole. It may read the
	// registry, but a call that would change it or bind to it fails with [ErrNested].
	Validate func(*Snapshot) error
	// MaxInherited limits the bytes that all items together get from parents and
	// defaults, since each stores its result. A commit that would take them further
	// past it fails. Zero means 512 MiB. It also limits what the steps of one run
	// of migrations add to the items, for which zero means 256 MiB.
	MaxInherited int64

	// Timeout bounds each wait for another process. Zero means 30 seconds.
	Timeout time.Duration
	// Logger receives warnings and events. Nil means [slog.Default].
	Logger *slog.Logger
}

// A Registry serves the newest good snapshot of a file, and commits to that
// file. It is safe for concurrent use, and reads never wait.
type Registry struct {
	current serving
	options Options
	file    boltfile.File // no path if the registry is in memory

	// writing orders commits and reloads, and guards loaded and failed.
	writing *turn.Lock
	loaded
	failed attempt // the last reload, unless it went well

	published atomic.Pointer[loaded] // a copy of loaded, for those who do not wait for writing
	closed    chan struct{}
	// recalled is the last result of SnapshotAt, for as long as its caller has it.
	recalled atomic.Pointer[weak.Pointer[Snapshot]]

	// following guards followers, and is held from judging a snapshot to serving it.
	following *turn.Lock
	followers []*follower

	events events
}

// Open loads the registry at path, and checks all of its items. With nil
// options the file must exist.
func Open(path string, opts *Options) (*Registry, error) {
	r := newRegistry(opts)
	o := &r.options
	if o.Algorithm != "" {
		var err error
		if o.Algorithm, err = strhash.ParseAlgorithm(string(o.Algorithm)); err != nil {
			return nil, err
		}
	}
	r.keep(loaded{newest: emptySnapshot(boltfile.EmptyHead(strhash.Hasher{Algorithm: o.Algorithm, CaseSensitive: o.CaseSensitive}, false))})
	if !o.InMemory {
		if err := r.attach(path); err != nil {
			return nil, err
		}
	}
	return r.start()
}

func newRegistry(opts *Options) *Registry {
	r := &Registry{writing: turn.New(), following: turn.New(), closed: make(chan struct{})}
	if opts != nil {
		r.options = *opts
	}
	return r
}

// take waits for one of the registry's locks, which are held while the program's own functions run.
func (r *Registry) take(l *turn.Lock) error {
	patience := max(r.options.Timeout, boltfile.DefaultTimeout) // a short time-out is meant for other processes
	switch err := l.Take(patience); {
	case errors.Is(err, turn.ErrNested):
		return ErrNested
	case err != nil:
		return fmt.Errorf("%w, or waited %v for one in the goroutine that started this one", ErrNested, patience)
	}
	return nil
}

// exclusively calls fn while no commit or reload is under way, unless the registry is closed.
func (r *Registry) exclusively(fn func() error) error {
	if err := r.take(r.writing); err != nil {
		return err
	}
	defer r.writing.Release()
	if r.isClosed() {
		return ErrClosed
	}
	return fn()
}

func (r *Registry) isClosed() bool {
	select {
	case <-r.closed:
		return true
	default:
		return false
	}
}

// attach loads the file, after creating it if the options say so.
func (r *Registry) attach(path string) error {
	if path == "" {
		return errors.New("the registry's path is empty")
	}
	// The file is opened again for each commit, perhaps from another folder.
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	r.file = boltfile.File{Path: path, Timeout: r.options.Timeout}
	err = r.catchUp()
	if !errors.Is(err, fs.ErrNotExist) || r.options.ReadOnly {
		return err
	}
	if r.options.CreateOnCommit {
		return nil
	} else if !r.options.Create {
		return err
	}
	w, err := r.file.Lock()
	if err != nil {
		return err
	}
	defer w.Unlock()
	if err := r.catchUp(); !errors.Is(err, fs.ErrNotExist) {
		return err // another process came first
	}
	if err := w.Create(r.newest.head, boltfile.Delta{}, nil); err != nil {
		return err
	}
	return r.catchUp()
}

// start serves the first snapshot.
func (r *Registry) start() (*Registry, error) {
	if err := r.checkHasher(r.newest); err != nil {
		return nil, err
	}
	if err := r.serve(r.newest, nil); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Registry) checkHasher(s *Snapshot) error {
	want, have := r.options, s.Hasher()
	if want.Algorithm != "" && want.Algorithm != have.Algorithm || want.CaseSensitive && !have.CaseSensitive {
		letterCase := "ignoring letter case"
		if have.CaseSensitive {
			letterCase = "case-sensitively"
		}
		return fmt.Errorf("%s hashes its names with %v, %s, which was fixed when it was created: to change that, export it and import into a new file",
			r.file.Path, have.Algorithm, letterCase)
	}
	return nil
}

// New returns a registry that lives in memory only, such as for a test.
func New(defs ...Definition) (*Registry, error) {
	r, err := Open("", &Options{InMemory: true})
	if err != nil {
		return nil, err
	}
	err = r.Update(func(tx *Tx) error {
		for _, def := range defs {
			if earlier, ok := tx.Get(def.Name); ok {
				return fmt.Errorf("%w: %q is defined twice (first as %q)", ErrNameTaken, def.Name, earlier.Name)
			}
			if err := tx.Put(def); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Snapshot returns the data being served. Use one snapshot for reads that must
// agree with each other.
func (r *Registry) Snapshot() *Snapshot { return r.current.Load() }

// Get is [Snapshot.Get] on the current snapshot.
func (r *Registry) Get(h StringHash) (*Item, bool) {
	for e := (*directory)(atomic.LoadPointer(&r.current.first)).bucket(h); e != nil; e = e.next {
		if e.hash == h {
			return (*entry[*Item])(unsafe.Pointer(e)).value, true
		}
	}
	return nil, false
}

// Lookup is [Snapshot.Lookup] on the current snapshot.
func (r *Registry) Lookup(name string) (*Item, bool) { return r.current.Load().Lookup(name) }

// Hash returns the hash of a name under the registry's algorithm.
func (r *Registry) Hash(name string) StringHash { return r.current.Load().naming.hasher.Sum(name) }

// Close waits for a commit under way, and ends commits, reloads, watches and
// subscriptions. Reads go on answering from the last snapshot.
func (r *Registry) Close() error {
	err := r.exclusively(func() error {
		close(r.closed)
		r.events.close()
		return nil
	})
	if errors.Is(err, ErrClosed) {
		return nil
	}
	return err
}

func (r *Registry) logger() *slog.Logger {
	if r.options.Logger != nil {
		return r.options.Logger
	}
	return slog.Default()
}
