package itemreg

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// maxConflictsShown keeps the revert of a large import readable.
const maxConflictsShown = 10

// Revert undoes one commit as a new one, and keeps what later commits did to
// other items, fields, labels and tags. If it is undone already, there is no
// commit. then, unless it is nil, goes on with the same transaction: it can
// describe the commit, preview it, or fail to make this a dry run.
//
// Revert fails with [ErrConflict] if a later commit changed the same value, or
// if a migration ran in that commit or since; with [ErrNoHistory]; and like
// [Registry.Update] if the result is not valid.
func (r *Registry) Revert(revision uint64, then func(*Tx) error) error {
	return r.Update(func(tx *Tx) error {
		if err := r.undo(tx, revision); err != nil {
			return fmt.Errorf("cannot revert revision %d: %w", revision, err)
		}
		tx.Describe("", fmt.Sprintf("revert revision %d", revision))
		if then == nil {
			return nil
		}
		return then(tx)
	})
}

func (r *Registry) undo(tx *Tx, revision uint64) error {
	if revision == 0 {
		return errors.New("the first commit is revision 1")
	}
	after, err := r.recall(r.loaded, revision)
	if err != nil {
		return err
	}
	before, err := r.recall(r.loaded, revision-1)
	if err != nil {
		return err
	}
	if before.blobs[migrationsBlob] != after.blobs[migrationsBlob] {
		return fmt.Errorf("%w: it ran a migration, which saved games may have been through; undo it with a new migration", ErrConflict)
	} else if after.blobs[migrationsBlob] != tx.blobs[migrationsBlob] {
		return fmt.Errorf("%w: a migration has run since, and the old values have not been through it; make the change anew", ErrConflict)
	}

	u := &undoing{tx: tx}
	for _, tables := range [][2]*table{{&before.items, &after.items}, {&before.hidden, &after.hidden}} {
		for old, now := range differences(tables[0], tables[1]) {
			h := cmp.Or(old, now).hash
			u.item(h, storedDraft(before, h), storedDraft(after, h))
		}
	}
	u.checkNames()
	if was, then, now := before.blobs[schemaBlob], after.blobs[schemaBlob], tx.blobs[schemaBlob]; was != then && was != now {
		if then != now {
			u.conflict("the schema was changed again")
		} else if err := tx.setSchema(before.schema); err != nil {
			return err
		}
	}
	return u.err()
}

func storedDraft(s *Snapshot, h StringHash) *draft {
	if it := s.stored(h); it != nil {
		return draftOf(it.rec)
	}
	return nil
}

func sameDraft(a, b *draft) bool {
	return a == b || a != nil && b != nil && a.said == b.said && slices.Equal(a.redirects, b.redirects)
}

// An undoing takes one commit out of a transaction by a three-way merge. It
// works on what items themselves say, and the commit derives the rest.
type undoing struct {
	tx        *Tx
	conflicts []string
}

func (u *undoing) conflict(format string, args ...any) {
	u.conflicts = append(u.conflicts, fmt.Sprintf(format, args...))
}

func (u *undoing) err() error {
	if len(u.conflicts) == 0 {
		return nil
	}
	slices.Sort(u.conflicts)
	lines := slices.Compact(u.conflicts)
	if more := len(lines) - maxConflictsShown; more > 0 {
		lines = append(lines[:maxConflictsShown], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%w with later commits; revert those first, or make the change anew:\n  %s", ErrConflict, strings.Join(lines, "\n  "))
}

func (u *undoing) item(h StringHash, before, after *draft) {
	switch now := storedDraft(u.tx.base, h); {
	case sameDraft(before, after):
	case before == nil && now == nil && u.tx.base.holderOf(h) != nil:
		u.conflict("%q has been renamed to %q, and the revert would remove it", after.name, u.tx.base.holderOf(h).Name())
	case sameDraft(before, now):
	case sameDraft(after, now):
		u.tx.store(h, before)
	case after == nil:
		u.conflict("the name %q is in use again", now.name)
	case now == nil || now.flags != after.flags || !u.tx.naming.same(now.name, after.name):
		u.conflict("%q has been removed, renamed or replaced", after.name)
	case before == nil || before.flags != after.flags || !u.tx.naming.same(before.name, after.name):
		u.conflict("%q has been changed, and the revert would remove it", now.name)
	default:
		u.tx.store(h, u.merge(before, after, now))
	}
}

func (u *undoing) merge(before, after, now *draft) *draft {
	b, a, n := before.definition(nil), after.definition(nil), now.definition(nil)
	text := func(what, before, after, now string) string {
		return u.value(n.Name, what, before, after, now).(string)
	}
	def := Definition{
		Name:     text("its spelling", b.Name, a.Name, n.Name),
		Kind:     text("its kind", b.Kind, a.Kind, n.Kind),
		Parent:   text("its parent", b.Parent, a.Parent, n.Parent),
		Template: n.Template,
		Tags:     undoSet(b.Tags, a.Tags, n.Tags),
		Labels:   map[string]string{},
		Fields:   u.value(n.Name, "", b.Fields, a.Fields, n.Fields).(map[string]any),
	}
	for _, lang := range allKeys(b.Labels, a.Labels, n.Labels) {
		label := u.value(n.Name, "its label "+lang, valueAt(b.Labels, lang), valueAt(a.Labels, lang), valueAt(n.Labels, lang))
		if label, ok := label.(string); ok {
			def.Labels[lang] = label
		}
	}
	merged, err := def.encode()
	if err != nil {
		u.conflict("item %q: %v", n.Name, err)
		return now
	}
	return &draft{merged, withNames(undoSet(before.redirects, after.redirects, now.redirects))}
}

// noValue stands for a key that a map lacks, which is not the same as null.
type noValue struct{}

func valueAt[V any](m map[string]V, key string) any {
	if v, ok := m[key]; ok {
		return v
	}
	return noValue{}
}

func allKeys[V any](a, b, c map[string]V) []string {
	keys := slices.AppendSeq(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)), maps.Keys(c))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// value returns now without the step from before to after. Maps merge by key,
// as they do in inheritance, and any other value counts as a whole.
func (u *undoing) value(item, path string, before, after, now any) any {
	if reflect.DeepEqual(before, after) || reflect.DeepEqual(before, now) {
		return now
	} else if reflect.DeepEqual(after, now) {
		return before
	}
	b, ok1 := before.(map[string]any)
	a, ok2 := after.(map[string]any)
	n, ok3 := now.(map[string]any)
	if !ok1 || !ok2 || !ok3 {
		u.conflict("item %q: %s was changed again", item, path)
		return now
	}
	merged := map[string]any{}
	for _, key := range allKeys(b, a, n) {
		if v := u.value(item, value.JoinKey(path, key), valueAt(b, key), valueAt(a, key), valueAt(n, key)); v != (noValue{}) {
			merged[key] = v
		}
	}
	return merged
}

// undoSet returns now without what the step from before to after added, and
// with what it removed.
func undoSet[E comparable](before, after, now []E) []E {
	if slices.Equal(after, now) {
		return before
	}
	out := slices.DeleteFunc(slices.Clone(now), func(e E) bool { return slices.Contains(after, e) && !slices.Contains(before, e) })
	for _, e := range before {
		if !slices.Contains(after, e) && !slices.Contains(out, e) {
			out = append(out, e)
		}
	}
	return out
}

// checkNames finds restored names, current or old, that something else has taken.
func (u *undoing) checkNames() {
	claimed := map[StringHash]bool{}
	for h, d := range u.tx.drafts {
		if d == nil {
			continue
		}
		if !d.isItem() && len(d.redirects) > 0 {
			u.conflict("the old name %q has to lead to an item, and %q would be none", d.redirects[0].Text, d.name)
		}
		for _, name := range append([]record.Name{{Hash: h, Text: d.name}}, d.redirects...) {
			taken := claimed[name.Hash]
			if owner := u.tx.base.holderOf(name.Hash); owner != nil && !taken {
				_, drafted := u.tx.drafts[owner.hash]
				taken = !drafted
			}
			if claimed[name.Hash] = true; taken {
				u.conflict("the name %q is in use again", name.Text)
			}
		}
	}
}
