package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/inherit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
	"github.com/itemreg/itemreg/strhash"
)

// OnDuplicate says what to do when two records have one name.
type OnDuplicate string

// The choices. The zero value is Refuse.
const (
	Refuse    OnDuplicate = "error"
	KeepFirst OnDuplicate = "first"
	KeepLast  OnDuplicate = "last"
)

// ApplyOptions adjust [Set.Apply].
type ApplyOptions struct {
	OnDuplicate OnDuplicate
	// Merge keeps what an item has and its record does not mention.
	Merge bool
	// Sync removes the items and templates that the set lacks. To remove more
	// than a tenth of the items, and over ten, it needs AllowRemove.
	Sync, AllowRemove bool
	// Rehash takes an export although its header names another way to hash.
	Rehash bool
	// KeysChecked says that the set's errors have those of [Set.RepeatedKeys].
	KeysChecked bool
	// Only, if set, says by their hashes which names may differ between the set and
	// the transaction. The others are passed over, and the result has no counts.
	Only func(strhash.Hash) bool
	// Finish, if set, makes the caller's own changes, after the records are put
	// and before the outcome is checked. Its error joins the problems.
	Finish func() error
	// Progress, if set, is called now and then with the number of records done.
	Progress func(done, total int)
	// Setting is as in [Options].
	Setting func(flag string) string
}

// A Result says what [Set.Apply] did, by name. Templates count as items.
type Result struct {
	Added, Changed, Removed []string
	Unchanged               int
}

// ErrTooManyRemoved is what [Set.Apply] returns when it needs AllowRemove.
var ErrTooManyRemoved = errors.New("too many items would be removed")

// Apply puts the records into a transaction and checks the outcome. If anything
// is wrong, in the files or with the commit, the error is [Problems] and has it
// all, each at its place. The caller must then abandon the transaction.
//
// Apply first calls [Set.Deduplicate], and leaves the set as it is otherwise.
func (s *Set) Apply(tx *itemreg.Tx, opts ApplyOptions) (*Result, error) {
	base := tx.Base()
	a := &applier{set: s, tx: tx, opts: opts, hasher: base.Hasher()}
	s.Deduplicate(a.hasher, opts)
	s.SplitParents(func(name string) bool { return s.Find(name) != nil || !opts.Sync && lookup.Any(base, name) != nil })
	if opts.Only == nil {
		a.opts.Only = func(strhash.Hash) bool { return true }
	}
	result := &Result{}
	if opts.Sync && !s.unread {
		result.Removed = a.removeOthers()
	}
	for i := range s.headers {
		a.beforeRecords(&s.headers[i])
	}
	if base.Len() == 0 {
		commit.Of(tx).Expect(len(s.Records))
	}
	for i, h := range s.Hashes() {
		if !a.opts.Only(h) {
			continue
		}
		a.put(s.Records[i])
		if opts.Progress != nil && i%1024 == 0 {
			opts.Progress(i, len(s.Records))
		}
	}
	for i := range s.headers {
		a.afterRecords(&s.headers[i])
	}
	if opts.Finish != nil {
		a.problems = append(a.problems, parse.AsProblems(opts.Finish(), Place{})...)
	}
	a.arrange()
	next, err := tx.Preview()
	if invalid, ok := errors.AsType[*itemreg.InvalidError](err); ok {
		a.locate(invalid.Problems)
	} else if err != nil && len(s.Errors)+len(a.problems) == 0 {
		return nil, err
	} else if err == nil && !opts.KeysChecked {
		a.problems = append(a.problems, s.RepeatedKeys(meaningsIn(next))...)
	}
	if all := slices.Concat(s.Errors, a.problems); len(all) > 0 {
		return nil, s.causesFirst(Sort(all))
	}
	if gone := len(result.Removed); gone > 10 && gone*10 > base.Len() && !opts.AllowRemove {
		return nil, fmt.Errorf("%w: the files lack %d of the registry's %d (%s); if that is right, add %s",
			ErrTooManyRemoved, gone, base.Len(), listOf(result.Removed[:3]), opts.setting("allow-remove"))
	}
	if opts.Only == nil {
		result.count(s.Records, base, next)
	}
	return result, a.noteKeyless(next)
}

// noteKeyless lists the key-less records for the release gate.
func (a *applier) noteKeyless(next *itemreg.Snapshot) error {
	var hashes []strhash.Hash
	if !a.opts.Sync {
		hashes = record.DecodeKeyless(next.Note(record.KeylessNote))
	}
	for i := range a.set.Records {
		if r := a.set.Records[i]; r.keyless {
			hashes = append(hashes, a.hasher.Sum(r.Name))
		}
	}
	exists := func(h strhash.Hash) bool { _, ok := next.Get(h); return ok }
	return a.tx.SetNote(record.KeylessNote, record.EncodeKeyless(hashes, exists))
}

func (o ApplyOptions) setting(flag string) string {
	return (&Options{Setting: o.Setting}).setting(flag)
}

func (r *Result) count(records []*Record, base, next *itemreg.Snapshot) {
	for i := range records {
		name := records[i].Name
		old := lookup.Any(base, name)
		if old == nil || old.Name() != name && old.Hash() != base.Hasher().Sum(name) {
			r.Added = append(r.Added, name)
		} else if now := lookup.Any(next, name); old == now || now != nil && reflect.DeepEqual(old.Definition(), now.Definition()) {
			r.Unchanged++
		} else {
			r.Changed = append(r.Changed, name)
		}
	}
}

type applier struct {
	set      *Set
	tx       *itemreg.Tx
	opts     ApplyOptions
	hasher   strhash.Hasher
	problems Problems
}

func (a *applier) fail(at Place, err error) {
	if err != nil {
		a.problems = append(a.problems, Problem{Place: at, Message: err.Error()})
	}
}

func (a *applier) removeOthers() (removed []string) {
	base := a.tx.Base()
	stored := base.Templates()
	for it := range base.All() {
		if a.opts.Only(it.Hash()) {
			stored = append(stored, it)
		}
	}
	for _, it := range stored {
		if name := it.Name(); a.set.Find(name) == nil && !a.underOldName(it) {
			// The caller may have renamed or removed it already.
			if def, ok := a.tx.Get(name); ok && def.Name == name {
				a.fail(Place{}, a.tx.Delete(name))
				removed = append(removed, name)
			}
		}
	}
	slices.Sort(removed)
	return removed
}

// underOldName reports whether a record has an old name of the item. Removing
// the item would free that name, and so undo the rename without a word. A whole
// export may do that, and so may a caller that has freed the name already.
func (a *applier) underOldName(it *itemreg.Item) bool {
	return len(a.set.headers) == 0 && slices.ContainsFunc(it.Redirects(), func(old string) bool {
		if a.set.Find(old) == nil {
			return false
		}
		def, ok := a.tx.Get(old)
		return ok && def.Name == it.Name()
	})
}

func (a *applier) put(rec *Record) {
	engine, def := commit.Of(a.tx), rec.encoded()
	var old itemreg.Definition
	var merging bool
	if a.opts.Merge {
		old, merging = a.tx.Get(rec.Name)
	}
	var err error
	if merging {
		err = engine.Put(commit.Definition(merge(old, rec.Definition(), rec, a.tx.Schema())))
	} else {
		err = engine.PutEncoded(&def)
	}
	if err == nil {
		return
	}
	if collision, ok := errors.AsType[*commit.CollisionError](err); ok {
		if other := a.set.Find(collision.Other); other != nil {
			err = fmt.Errorf("%w (%q is at %s)", err, other.Name, other.Place())
		}
	}
	a.fail(rec.Place(), err)
}

// merge lays a record over an item as a child lies over its parent, except that tags replace.
func merge(old, def itemreg.Definition, rec *Record, s *schema.Schema) itemreg.Definition {
	if def.Kind = cmp.Or(def.Kind, old.Kind); def.Parent == "" {
		def.Parent, def.MoreParents = old.Parent, old.MoreParents
	}
	for op, operands := range old.Relative {
		if def.Relative == nil {
			def.Relative = map[string]map[string]any{}
		}
		def.Relative[op] = inherit.Merge(nil, operands, def.Relative[op], schema.ConformOptions{})
	}
	def.SkipUnfit = def.SkipUnfit || old.SkipUnfit
	layered := commit.Definition(old)
	for _, l := range def.Layers {
		said, _ := commit.Definition(def).In(l.Name)
		layered = layered.With(l.Name, said, nil)
	}
	def.Layers = layered.Layers
	if rec.Input.roles.Template+rec.Input.roles.TemplateHas == "" || rec.Input.Native {
		def.Template = def.Template || old.Template
	}
	if len(def.Tags) == 0 {
		def.Tags = old.Tags
	}
	if old.Labels != nil {
		maps.Copy(old.Labels, def.Labels)
		def.Labels = old.Labels
	}
	def.Fields = inherit.Merge(s.Kind(def.Kind).Type(), old.Fields, def.Fields, schema.ConformOptions{})
	return def
}

// beforeRecords applies what must be in place for an export's records.
func (a *applier) beforeRecords(h *registryHeader) {
	base := a.tx.Base()
	if !SameHasher(h.hasher, a.hasher) && !a.opts.Rehash {
		a.problems = append(a.problems, parse.Errorf(h.placeOf("algorithm"),
			"this export is of a registry that hashes with %s, but this one uses %s: import it into a new registry, or remove its header", h.hasher, a.hasher))
	}
	if h.schema != nil || a.opts.Sync {
		a.fail(h.placeOf("schema"), a.tx.SetSchema(h.schema))
	}
	switch n := len(h.Migrations); {
	case n > 0 && h.Migrations[n-1].Version < base.DataVersion() && !a.opts.Sync:
		a.problems = append(a.problems, parse.Errorf(h.placeOf("migrations"), "this export is of data version %d, but the registry is at %d: add %s to go back to it",
			h.Migrations[n-1].Version, base.DataVersion(), a.opts.setting("sync")))
	case n > 0 || a.opts.Sync:
		a.fail(h.placeOf("migrations"), a.tx.SetMigrations(h.Migrations))
	}
	if !a.opts.Sync {
		return
	}
	// The export's own old and retired names come back after its records.
	names := base.Retired()
	for it := range base.All() {
		names = append(names, it.Redirects()...)
	}
	for _, name := range names {
		if err := a.tx.Free(name); !errors.Is(err, itemreg.ErrNotFound) {
			a.fail(h.at, err)
		}
	}
}

func (a *applier) afterRecords(h *registryHeader) {
	for _, from := range slices.Sorted(maps.Keys(h.Redirects)) {
		if err := a.tx.Redirect(from, h.Redirects[from]); err != nil {
			a.fail(h.placeOf("redirects", from), err)
		}
	}
	for _, name := range h.Retired {
		if def, live := a.tx.Get(name); live {
			a.problems = append(a.problems, parse.Errorf(h.placeOf("retired"), "%q is listed as retired, but is the item %q: remove one or the other", name, def.Name))
		} else if err := a.tx.Retire(name); err != nil {
			a.fail(h.placeOf("retired"), err)
		}
	}
}
