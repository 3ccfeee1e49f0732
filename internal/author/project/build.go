package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/release/gate"
	"github.com/itemreg/itemreg/rules"
)

// BuildOptions adjust a build.
type BuildOptions struct {
	// Force goes on where the build would fail with [ErrWouldDiscard].
	Force bool
	// Hold makes a build that would empty a file or remove many items fail with [ErrHeld].
	Hold bool
	// Layers names those that [Build] turns on. A checkout has its own.
	Layers []string
	// KeepLayers makes a build that would turn layers on or off fail with [ErrOtherLayers].
	KeepLayers bool
	// Strict makes it an error if layers conflict, or a label loses a placeholder.
	Strict bool
	// Warn asks for [Result.Warnings].
	Warn bool
	// Placeholders makes a build that changes items fail for a translation with wrong ones. Strict and Warn check them in any case.
	Placeholders bool
	// DryRun checks everything and commits nothing.
	DryRun bool
	// MaxInherited, in bytes, overrules the project's own limit.
	MaxInherited int64
	// Author and Message are for the history. The message is "build" by default.
	Author, Message string
	// Progress, if set, is called now and then with the number of records done.
	Progress func(done, total int)
	// Amend, if set, can add notes to a commit.
	Amend func(*itemreg.Tx) error
	// BeforeCommit, if set, sees the result once all checks have passed, while
	// other writers wait. An error from it abandons the build.
	BeforeCommit func(base, next *itemreg.Snapshot) error

	// heldAt, if set, is the digest of the registry at which a build was held,
	// or 0. Until that changes, any removal is held.
	heldAt *uint64
	// looked, if set, is told each folder in which the build looked for assets.
	looked func(folder string)
}

// A Result says what a build did, by the names of items, sorted but for a large first build. What they inherit counts.
type Result struct {
	Added, Changed, Renamed, Removed []string
	// Snapshot is the registry's content after the build, or what it would be in a dry run.
	Snapshot *itemreg.Snapshot
	// Committed is false if the registry was up to date. It can be true with no
	// item changed, such as when rows have moved.
	Committed bool
	Revision  uint64 // of the registry, afterwards
	// On and Off are the layers that apply, and those that the last build was asked for and no longer do.
	On, Off []string
	// Warnings are those that take a build to find: of conflicts between layers, and of skipped changes.
	Warnings source.Problems
}

// buildTries is how often a build starts again because a file was saved meanwhile.
const buildTries = 3

// Build reads the project at path, as [Load] finds it, and builds the registry
// at db. It never commits what the files no longer say, which would undo in the
// registry a change that was written back while it read them. The checkout is
// nil only if the project file cannot be used.
func Build(path, db string, read ReadOptions, opts BuildOptions) (c *Checkout, result *Result, err error) {
	var finished source.Problems
	read.Cache = cmp.Or(read.Cache, new(Cache))
	load := func() (*Project, error) {
		p, err := Load(path)
		if err != nil {
			return nil, err
		}
		return p.With(opts.Layers...)
	}
	opts.Warn = true
	for range buildTries {
		p, err := load()
		if err != nil {
			return nil, nil, err
		}
		if !opts.DryRun {
			written, err := p.FinishChange()
			if finished = append(finished, written...); err != nil {
				return &Checkout{Project: p, Set: source.Set{Warnings: finished}}, nil, err
			}
		}
		// The settings are read again once their state is known, since only they
		// say which files there are to look at.
		before, guarded := p.state(), opts
		if p, err = load(); err != nil {
			return nil, nil, err
		}
		guarded.BeforeCommit = func(base, next *itemreg.Snapshot) error {
			if !opts.DryRun && !before.equal(p.state()) {
				return errMoved
			} else if opts.BeforeCommit == nil {
				return nil
			}
			return opts.BeforeCommit(base, next)
		}
		opened := openMeanwhile(db)
		c = p.Read(read)
		if result, err = c.build(opened, db, guarded); !errors.Is(err, errMoved) {
			told := *c // the cache has c
			if told.Warnings = slices.Concat(finished, c.Warnings); result != nil {
				told.Warnings = slices.Concat(result.Warnings, told.Warnings) // first, since only so many are shown
			}
			return &told, result, err
		}
	}
	return c, nil, fmt.Errorf("%w, %d times running: build again when they are at rest, or use --watch", errMoved, buildTries)
}

// Build makes the registry at the path db match the checkout, in one commit or
// none, and creates it if need be. If the files have faults, the error is
// [source.Problems] and has them all.
func (c *Checkout) Build(db string, opts BuildOptions) (*Result, error) {
	return c.build(openMeanwhile(db), db, opts)
}

// openMeanwhile starts to open a registry, and returns a function that waits for it.
func openMeanwhile(db string) func() (*itemreg.Registry, error) {
	open := sync.OnceValues(func() (*itemreg.Registry, error) { return itemreg.Open(db, &itemreg.Options{Rules: rules.New()}) })
	go func() { _, _ = open() }()
	return open
}

func (c *Checkout) build(opened func() (*itemreg.Registry, error), db string, opts BuildOptions) (*Result, error) {
	reg, err := opened()
	if errors.Is(err, fs.ErrNotExist) {
		reg, err = c.create(db)
	} else if errors.Is(err, itemreg.ErrDamaged) {
		err = fmt.Errorf("%w; if only builds have written to it, remove it and build again", err)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = reg.Close() }() // a commit is on disk before this
	if old := reg.Snapshot(); !source.SameHasher(old.Hasher(), c.hasher) && !old.Stripped() {
		return c.rehash(reg, db, opts)
	}
	return c.BuildInto(reg, db, opts)
}

// create opens a registry that its first commit will put at db.
func (c *Checkout) create(db string) (*itemreg.Registry, error) {
	return itemreg.Open(db, &itemreg.Options{
		CreateOnCommit: true, Rules: rules.New(), Algorithm: c.hasher.Algorithm, CaseSensitive: c.hasher.CaseSensitive,
	})
}

// inMemory opens an empty registry with no file.
func (c *Checkout) inMemory() (*itemreg.Registry, error) {
	return itemreg.Open("", &itemreg.Options{InMemory: true, Rules: rules.New(), Algorithm: c.hasher.Algorithm, CaseSensitive: c.hasher.CaseSensitive})
}

// Snapshot builds the checkout in memory.
func (c *Checkout) Snapshot() (*itemreg.Snapshot, error) {
	reg, err := c.inMemory()
	if err != nil {
		return nil, err
	}
	if _, err := c.BuildInto(reg, "", BuildOptions{Placeholders: true}); err != nil {
		return nil, err
	}
	return reg.Snapshot(), nil
}

// BuildInto is [Checkout.Build] for a registry that is open, with [rules.New]
// as its evaluator. db is its path, or "" if it lives in memory.
func (c *Checkout) BuildInto(reg *itemreg.Registry, db string, opts BuildOptions) (*Result, error) {
	var result *Result
	apply := func(tx *itemreg.Tx) (err error) {
		if result, err = c.apply(tx, db, opts); err == nil {
			err = c.judge(tx, db, result, opts)
		}
		if err == nil && opts.BeforeCommit != nil {
			err = opts.BeforeCommit(tx.Base(), result.Snapshot)
		}
		return err
	}
	var err error
	if opts.DryRun {
		_, err = reg.DryRun(apply)
	} else if err = reg.Update(apply); err == nil {
		c.files.cache.remember(c) // only now, not to take the room on the disk that the commit needs
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// judge adds to the result of a transaction what there is to say of layers, relative changes and placeholders.
func (c *Checkout) judge(tx *itemreg.Tx, db string, result *Result, opts BuildOptions) error {
	last, _ := Built(tx.Base(), db)
	result.On = c.Project.On()
	result.Off = slices.DeleteFunc(slices.Clone(last.Layers()), func(name string) bool { return slices.Contains(result.On, name) })
	if !opts.Strict && !opts.Warn {
		if !opts.Placeholders || result.Snapshot.Digest() == tx.Base().Digest() {
			return nil
		}
		_, err := c.checkPlaceholders(result.Snapshot, false)
		return err
	}
	conflicts := c.conflicts(result.Snapshot)
	if opts.Strict && conflicts != nil {
		return conflicts
	}
	lost, err := c.checkPlaceholders(result.Snapshot, opts.Strict)
	if err != nil {
		return err
	}
	result.Warnings = slices.Concat(conflicts, lost, c.idleRemovals(), c.skipped(tx))
	return nil
}

// worthCompacting reports whether a build is to make the registry compact: see [record.CompactNote].
// That saves about the fields of the records that can hold references. Less than 8 MiB is not
// worth keeping the first release from changing the file.
func (c *Checkout) worthCompacting() bool {
	saved := 0
	for _, r := range c.Records {
		if r.Parent == "" && c.Project.Schema.Kind(r.Kind).Type().HasRefs() {
			if saved += r.FieldsSize(); saved >= 8<<20 {
				return true
			}
		}
	}
	return false
}

func (c *Checkout) apply(tx *itemreg.Tx, db string, opts BuildOptions) (*Result, error) {
	base, engine := tx.Base(), commit.Of(tx)
	if !source.SameHasher(base.Hasher(), c.hasher) {
		return nil, fmt.Errorf("%w with %s, and the project now with %s: run 'itemreg build', which replaces it", errOtherHasher, base.Hasher(), c.hasher)
	}
	head := *c.summary()
	head.Project = Relative(filepath.Dir(db), c.Project.Path)
	last, built := Built(base, db)
	if switched := !slices.Equal(last.Layers(), c.Project.chosen); switched && opts.KeepLayers {
		return nil, ErrOtherLayers
	} else if switched {
		opts.Hold = false // what a layer takes with it is no sign of a half-written file
	}
	if !built || !last.Intact(base) {
		last = nil
	} else if len(c.Errors) == 0 && last.head.describes(head) && base.Note(gate.RulesNote) == c.Project.rulesNote() &&
		base.Note(targetsNote) == c.Project.targetsNote() {
		return &Result{Snapshot: base, Revision: base.Revision()}, c.checkWhole(base, opts.looked)
	}
	engine.MaxInherited = cmp.Or(opts.MaxInherited, engine.MaxInherited, c.Project.MaxInherited)
	if err := c.put(tx, last, opts.Progress); err != nil {
		return nil, c.history.explain(err)
	}
	next, err := tx.Preview()
	if err == nil {
		err = c.checkWhole(next, opts.looked)
	}
	if err != nil {
		return nil, err
	}
	result := summarize(base, next)
	if err := c.guard(base, next, db, result, opts); err != nil {
		return nil, err
	}
	tx.Describe(opts.Author, cmp.Or(opts.Message, "build"))
	out, err := engine.Resolve()
	if err == nil {
		if note := c.note(head, last, base, out); next != base || !last.lacksOnlyChecksums(note) {
			err = cmp.Or(c.noteSwitch(tx), tx.SetNote(noteKey, note))
		}
	}
	if err == nil && opts.Amend != nil {
		err = opts.Amend(tx)
	}
	if err == nil {
		result.Snapshot, err = tx.Preview()
	}
	if err != nil {
		return nil, err
	}
	if result.Revision = base.Revision(); result.Snapshot != base && !opts.DryRun {
		result.Committed, result.Revision = true, result.Snapshot.Revision()
	}
	return result, nil
}

var errOtherHasher = errors.New("the registry hashes")

// ErrOtherLayers means that the registry's layers have been switched since the project was read.
var ErrOtherLayers = errors.New("the registry has other layers now")

// put makes the transaction say what the checkout does. last is the origin of its base if that is intact, or else nil.
func (c *Checkout) put(tx *itemreg.Tx, last *Origin, progress func(done, total int)) error {
	changed, removals := c.changedSince(last), c.summary().Removals
	only := changed.has
	if last != nil && last.head.Removals != 0 { // what was removed may be due back
		only = func(h itemreg.StringHash) bool {
			_, kept := tx.Base().Get(h)
			return !kept || changed.has(h)
		}
	}
	compact := ""
	if c.worthCompacting() {
		compact = "on"
	}
	errs := []error{tx.SetSchema(c.Project.Schema), tx.SetNote(record.CompactNote, compact), tx.SetNote(gate.RulesNote, c.Project.rulesNote()),
		tx.SetNote(targetsNote, c.Project.targetsNote())}
	if changed.all() || tx.Base().DataVersion() > 0 {
		errs = append(errs, forgetHistory(tx, changed))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	_, err := c.Apply(tx, source.ApplyOptions{Sync: true, AllowRemove: true, KeysChecked: true, Only: only, Progress: progress, Setting: Setting, Finish: func() error {
		// An export among the sources brings a schema, which the project's overrules.
		if s := c.Project.Schema; s != nil {
			if err := tx.SetSchema(s); err != nil {
				return err
			}
		}
		if err := c.declare(tx); err != nil {
			return err
		}
		return c.remove(tx, last == nil || last.head.Removals != removals)
	}})
	return err
}

func (c *Checkout) guard(base, next *itemreg.Snapshot, db string, result *Result, opts BuildOptions) error {
	if !opts.Force {
		if err := checkDiscards(base, next, db); err != nil {
			return err
		}
	}
	if !opts.Hold {
		return nil
	}
	err := c.checkRemovals(base, db, result.Removed, opts.heldAt != nil && *opts.heldAt == base.Digest())
	if err != nil && opts.heldAt != nil {
		*opts.heldAt = base.Digest()
	}
	return err
}

// mostSorted is the number of items above which a first build does not spend a tenth of its time on sorting their names.
const mostSorted = 1000

func summarize(base, next *itemreg.Snapshot) *Result {
	r := &Result{}
	if base.Len() == 0 && next.Len() > mostSorted {
		for it := range next.All() {
			r.Added = append(r.Added, it.Name())
		}
		return r
	}
	for _, change := range next.Changes(base) {
		switch change.Op {
		case itemreg.Added:
			r.Added = append(r.Added, change.New.Name())
		case itemreg.Changed:
			r.Changed = append(r.Changed, change.New.Name())
		case itemreg.Renamed:
			r.Renamed = append(r.Renamed, change.Old.Name())
		case itemreg.Removed:
			r.Removed = append(r.Removed, change.Old.Name())
		}
	}
	for _, names := range [][]string{r.Added, r.Changed, r.Renamed, r.Removed} {
		slices.Sort(names)
	}
	return r
}

// rehash replaces a registry whose algorithm is not the project's, since no commit can change that.
func (c *Checkout) rehash(old *itemreg.Registry, db string, opts BuildOptions) (result *Result, err error) {
	// The transaction changes nothing. It keeps other writers away until the new file is in place.
	errReplaced := errors.New("replaced")
	err = old.Update(func(tx *itemreg.Tx) error {
		base := tx.Base()
		if origin, built := Built(base, db); !opts.Force && base.Revision() > 0 && (!built || !origin.Intact(base)) {
			return fmt.Errorf("%w: %s hashes with %s and the project with %s, so it must be replaced, but a build did not give it all that it holds. "+
				"Set `hash:` and `case_sensitive:` to match, or add --force ('itemreg backup' keeps a copy)", ErrWouldDiscard, db, base.Hasher(), c.hasher)
		}
		if result, err = c.replace(db, opts); err != nil {
			return err
		}
		return errReplaced
	})
	if errors.Is(err, errReplaced) {
		return result, nil
	}
	return nil, err
}

func (c *Checkout) replace(db string, opts BuildOptions) (*Result, error) {
	target := atomicfile.Resolve(db)
	dir, err := os.MkdirTemp(filepath.Dir(target), ".itemreg-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	draft := filepath.Join(dir, filepath.Base(target))
	reg, err := c.create(draft)
	if err != nil {
		return nil, err
	}
	result, err := c.BuildInto(reg, db, opts)
	if closeErr := reg.Close(); err != nil || closeErr != nil || opts.DryRun {
		return result, errors.Join(err, closeErr)
	}
	return result, atomicfile.Rename(draft, target)
}
