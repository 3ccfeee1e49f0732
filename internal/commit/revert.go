package commit

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/strhash"
)

// maxConflictsShown keeps the revert of a large import readable.
const maxConflictsShown = 10

// A RenameMode says how [Tx.Revert] deals with renames.
type RenameMode int

const (
	// ForgetRenames restores a renamed item's old record, so that its new name is free
	// again. Any migration, in the commit or since, is a conflict.
	ForgetRenames RenameMode = iota
	// RenameBack renames the item again, so that both names go on working. It is for a
	// registry in which every rename is a migration. The caller judges the migrations.
	RenameBack
)

// Revert takes out of the transaction's base what the commit of a revision did, and
// keeps what later commits did.
func (tx *Tx) Revert(revision uint64, mode RenameMode) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot revert revision %d: %w", revision, err)
		}
	}()
	if revision == 0 {
		return errors.New("the first commit is revision 1")
	}
	after, err := tx.History(revision)
	if err != nil {
		return err
	}
	before, err := tx.History(revision - 1)
	if err != nil {
		return err
	}
	if mode == ForgetRenames {
		if before.Blobs()[record.MigrationsBlob] != after.Blobs()[record.MigrationsBlob] {
			return ErrRanMigration
		} else if after.Blobs()[record.MigrationsBlob] != tx.blobs[record.MigrationsBlob] {
			return ErrMigratedSince
		}
	}
	u := &undoing{tx: tx, after: Begin(after, tx.Options)}
	changed := slices.Compact(slices.Sorted(after.Differences(before)))
	was := map[strhash.Hash]*draft{}
	for _, h := range changed {
		was[h] = draftOf(before.Record(h))
	}
	if mode == RenameBack {
		u.renameBack(changed, was)
	}
	tx.settleAll()
	ordersAfter := tx.changedOrders(after, before)
	for _, h := range changed {
		if old, pending := was[h]; pending {
			u.item(h, old, u.after.draft(h))
		}
	}
	u.checkNames()
	tx.restoreOrders(tx.changedOrders(before, after), ordersAfter)
	if was, then, now := before.Blobs()[record.SchemaBlob], after.Blobs()[record.SchemaBlob], tx.blobs[record.SchemaBlob]; was != then && was != now {
		if then != now {
			u.conflict("the schema was changed again")
		} else if err := tx.setSchema(before.Schema()); err != nil {
			return err
		}
	}
	return u.err()
}

// renameBack undoes the commit's renames, and leaves in was what is still to be undone.
func (u *undoing) renameBack(changed []strhash.Hash, was map[strhash.Hash]*draft) {
	for _, h := range changed {
		old, heir := was[h], u.after.holder(h)
		if !old.isItem() || !heir.redirect || was[heir.hash] != nil {
			continue
		}
		if now := u.tx.holder(h); now.redirect && u.tx.Rename(heir.Name, old.Name) != nil {
			u.conflict("%q has been changed again", heir.Name)
		}
		u.renamedBack = true
		// Whatever else the commit did to the item is an edit under its new name.
		was[heir.hash] = &draft{old.Encoded, heir.redirects}
		was[heir.hash].Name = heir.Name
		delete(was, h)
	}
}

// An undoing takes one commit out of a transaction by a three-way merge. It
// works on what items themselves say, and the commit derives the rest.
type undoing struct {
	tx          *Tx
	after       *Tx // on the commit, with no changes
	conflicts   []string
	renamedBack bool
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

func (u *undoing) item(h strhash.Hash, before, after *draft) {
	switch now, heir := u.tx.draft(h), u.heir(h); {
	case sameDraft(before, after):
	case before == nil && heir.draft != nil:
		u.conflict("%q has been renamed to %q, and the revert would remove it", after.Name, heir.Name)
	case before.isItem() && after.isItem() && heir.draft != nil && u.after.holder(heir.hash).hash != h && u.after.draft(heir.hash) != nil:
		u.conflict("%q has been merged into %q", after.Name, heir.Name)
	case before.isItem() && after.isItem() && heir.draft != nil:
		u.tx.store(heir.hash, u.merge(before, after, heir.draft))
	case sameDraft(before, now):
	case sameDraft(after, now):
		u.tx.store(h, before)
	case after == nil:
		u.conflict("the name %q is in use again", now.Name)
	case now == nil || now.Flags != after.Flags || !u.tx.same(now.Name, after.Name):
		u.conflict("%q has been removed, renamed or replaced", after.Name)
	case before == nil && u.renamedBack && slices.Equal(after.redirects, now.redirects) && reflect.DeepEqual(u.today(after), u.today(now)):
		u.tx.store(h, nil) // it has only followed a rename
	case before == nil || before.Flags != after.Flags || !u.tx.same(before.Name, after.Name):
		u.conflict("%q has been changed, and the revert would remove it", now.Name)
	default:
		u.tx.store(h, u.merge(before, after, now))
	}
}

// heir returns the item that h leads to if h is an old name now.
func (u *undoing) heir(h strhash.Hash) holder {
	if found := u.tx.holder(h); found.redirect {
		return found
	}
	return holder{}
}

// today returns a definition with the names in it as they are now.
func (u *undoing) today(d *draft) Definition {
	current := func(name string) string {
		if found := u.tx.find(name); found.redirect {
			return found.Name
		}
		return name
	}
	reference := func(v any) any {
		if name, ok := v.(string); ok {
			return current(name)
		}
		return v
	}
	def, kind := d.withParents(current).Decode(), u.tx.schema.Kind(u.tx.kindOf(d))
	def.Name = current(def.Name)
	return def.Map(func(_ string, said Definition) Definition {
		said.Fields, said.Relative = kind.MapRefs(said.Fields, reference), mapRelativeRefs(kind, said.Relative, reference)
		return said
	})
}

// mergeLayers undoes a step in what the item itself says, and in each of its layers.
func (u *undoing) mergeLayers(before, after, now Definition) Definition {
	names := func(d Definition) (names []string) {
		for _, l := range d.Layers {
			names = append(names, l.Name)
		}
		return names
	}
	var def Definition
	for _, layer := range distinct(slices.Concat([]string{""}, undoSet(names(before), names(after), names(now)), names(now))) {
		b, had := before.In(layer)
		a, made := after.In(layer)
		n, has := now.In(layer)
		said := u.mergeSaid(b, a, n)
		if s, _ := said.Statement(""); has && (had || !made) || had && !made || !reflect.DeepEqual(s, record.Statement{Fields: record.NoFields}) {
			def = def.With(layer, said, nil)
		}
	}
	return def
}

func (u *undoing) mergeSaid(b, a, n Definition) Definition {
	def := Definition{
		Name:      u.value(n.Name, "its spelling", b.Name, a.Name, n.Name).(string),
		Kind:      u.value(n.Name, "its kind", b.Kind, a.Kind, n.Kind).(string),
		Template:  n.Template,
		Tags:      undoSet(b.Tags, a.Tags, n.Tags),
		Labels:    map[string]string{},
		Fields:    u.value(n.Name, "", b.Fields, a.Fields, n.Fields).(map[string]any),
		Relative:  map[string]map[string]any{},
		SkipUnfit: u.value(n.Name, "", b.SkipUnfit, a.SkipUnfit, n.SkipUnfit).(bool),
	}
	def.SetParents(u.value(n.Name, "its parent", b.Parents(), a.Parents(), n.Parents()).([]string))
	for _, lang := range value.SortedKeys(b.Labels, a.Labels, n.Labels) {
		label := u.value(n.Name, "its label "+lang, valueAt(b.Labels, lang), valueAt(a.Labels, lang), valueAt(n.Labels, lang))
		if label, ok := label.(string); ok {
			def.Labels[lang] = label
		}
	}
	for _, op := range value.SortedKeys(b.Relative, a.Relative, n.Relative) {
		def.Relative[op] = u.value(n.Name, "$"+op, b.Relative[op], a.Relative[op], n.Relative[op]).(map[string]any)
	}
	return def
}

func (u *undoing) merge(before, after, now *draft) *draft {
	b, a, n := u.today(before), u.today(after), u.today(now)
	def := u.mergeLayers(b, a, n)
	if reflect.DeepEqual(b, a) && slices.Equal(before.redirects, after.redirects) {
		return now // the commit only followed a rename
	}
	merged, err := def.Encode()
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

// sameNames reports whether two values differ at most in that old has as a number a name of digits, which a rename has written as text.
func sameNames(old, now any) bool {
	switch old := old.(type) {
	case int64:
		return now == old || now == strconv.FormatInt(old, 10)
	case []any:
		list, isList := now.([]any)
		return isList && slices.EqualFunc(old, list, sameNames)
	case map[string]any:
		m, isMap := now.(map[string]any)
		return isMap && maps.EqualFunc(old, m, sameNames)
	}
	return reflect.DeepEqual(old, now)
}

// value returns now without the step from before to after. Maps merge by key,
// as they do in inheritance, and any other value counts as a whole.
func (u *undoing) value(item, path string, before, after, now any) any {
	if reflect.DeepEqual(before, after) || reflect.DeepEqual(before, now) {
		return now
	} else if reflect.DeepEqual(after, now) || u.renamedBack && sameNames(before, now) {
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
	for _, key := range value.SortedKeys(b, a, n) {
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
	claimed := map[strhash.Hash]bool{}
	for h, d := range u.tx.drafts {
		if d == nil {
			continue
		}
		if !d.isItem() && len(d.redirects) > 0 {
			u.conflict("the old name %q has to lead to an item, and %q would be none", d.redirects[0].Text, d.Name)
		}
		for _, name := range append([]record.Name{{Hash: h, Text: d.Name}}, d.redirects...) {
			taken := claimed[name.Hash]
			if owner := u.tx.base.Owner(name.Hash); owner != 0 && !taken {
				_, drafted := u.tx.drafts[owner]
				taken = !drafted
			}
			if claimed[name.Hash] = true; taken {
				u.conflict("the name %q is in use again", name.Text)
			}
		}
	}
}
