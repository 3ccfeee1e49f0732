package writeback

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/migrate"
)

type rename = migrate.Rename

// An intent is what a transaction means to do.
type intent struct {
	base, want      *itemreg.Snapshot
	author, message string
	edits           []edit            // by name
	renames         []rename          // that need a migration
	names           map[string]string // each changed name, those of templates too
}

// An edit is an item or template before and after. One of them may be nil.
type edit struct{ old, now *itemreg.Item }

func (e edit) name() string { return cmp.Or(e.old, e.now).Name() }

func intentOf(tx *itemreg.Tx) (*intent, error) {
	want, err := tx.Preview()
	if err != nil {
		return nil, err
	}
	in := between(tx.Base(), want)
	in.author, in.message = tx.Description()
	if len(in.names) == 0 && schemaText(in.base) != schemaText(want) {
		return nil, fmt.Errorf("%w: it changes the schema, so make it in the project file", ErrUnwritable)
	}
	if !slices.Equal(in.base.Retired(), want.Retired()) || !reflect.DeepEqual(in.base.Migrations(), want.Migrations()) {
		return nil, fmt.Errorf("%w: it retires or frees a name, so make it in a migration file", ErrUnwritable)
	}
	return in, nil
}

func schemaText(s *itemreg.Snapshot) string {
	if s.Schema() == nil {
		return ""
	}
	text, _ := s.Schema().MarshalJSON() // it was stored, so it marshals
	return string(text)
}

// stored returns the item or template whose current name has the hash of name, or nil.
func stored(s *itemreg.Snapshot, name string) *itemreg.Item {
	if it, ok := s.Lookup(name); ok && it.Hash() == s.Hasher().Sum(name) {
		return it
	}
	it, _ := s.Template(name)
	return it
}

// differing returns, sorted, a name for each item and template that may differ between two snapshots.
func differing(a, b *itemreg.Snapshot) []string {
	items := slices.Concat(a.Templates(), b.Templates())
	for _, c := range b.Changes(a) {
		items = append(items, c.Old, c.New)
	}
	names := map[itemreg.StringHash]string{}
	for _, it := range items {
		if it != nil {
			names[it.Hash()] = it.Name()
		}
	}
	return slices.Sorted(maps.Values(names))
}

// between works out the edits that lead from one snapshot to another.
func between(base, want *itemreg.Snapshot) *intent {
	in := &intent{base: base, want: want, names: map[string]string{}}
	var gone, added []*itemreg.Item
	for _, name := range differing(base, want) {
		switch old, now := stored(base, name), stored(want, name); {
		case now == nil:
			gone = append(gone, old)
		case old == nil:
			added = append(added, now)
		default:
			in.add(old, now)
		}
	}
	for _, old := range gone {
		heir, _ := want.Get(old.Hash())
		i := slices.IndexFunc(added, func(now *itemreg.Item) bool {
			return now == heir || old.IsTemplate() && reflect.DeepEqual(nameless(old), nameless(now))
		})
		if i < 0 {
			in.add(old, nil)
			continue
		}
		in.add(old, added[i])
		added = slices.Delete(added, i, i+1)
	}
	for _, now := range added {
		in.add(nil, now)
	}
	return in
}

func nameless(it *itemreg.Item) itemreg.Definition {
	def := it.Definition()
	def.Name = ""
	return def
}

func (in *intent) add(old, now *itemreg.Item) {
	if old == nil || now == nil || !reflect.DeepEqual(old.Definition(), now.Definition()) {
		in.edits = append(in.edits, edit{old, now})
	}
	if now == nil {
		return
	}
	if old != nil && old.Name() != now.Name() {
		in.names[old.Name()] = now.Name()
	}
	for _, name := range now.Redirects() {
		// An older name follows the one that it led to.
		if led, ok := in.base.Lookup(name); !ok || led == stored(in.base, name) {
			in.renames = append(in.renames, rename{From: name, To: now.Name()})
		}
	}
}

// follows reports whether an edit does no more than use the new names.
func (in *intent) follows(e edit) bool {
	if e.old == nil || e.now == nil {
		return false
	}
	def := e.old.Definition()
	def.Name, def.Parent = e.now.Name(), cmp.Or(in.names[def.Parent], def.Parent)
	fields, now := def.Fields, e.now.Definition()
	def.Fields = now.Fields
	return reflect.DeepEqual(def, now) && reflect.DeepEqual(in.renamed(fields), in.renamed(now.Fields))
}

// renamed returns a value in which all text that names a renamed item has its new name.
func (in *intent) renamed(v any) any {
	switch v := v.(type) {
	case string:
		if it, ok := in.base.Lookup(v); ok {
			return cmp.Or(in.names[it.Name()], it.Name())
		}
	case []any:
		list := make([]any, len(v))
		for i, e := range v {
			list[i] = in.renamed(e)
		}
		return list
	case map[string]any:
		m := map[string]any{}
		for key, e := range v {
			m[in.renamed(key).(string)] = in.renamed(e)
		}
		return m
	}
	return v
}

// revert is [itemreg.Registry.Revert], which refuses to pass a migration. In a
// built registry every rename is one, so there it goes on by whole items.
func revert(reg *itemreg.Registry, db string, revision uint64, then func(*itemreg.Tx) error) error {
	if revision == 1 && Of(reg.Snapshot(), db).Built() {
		return fmt.Errorf("%w: revision 1 is the first build, and undoing it would empty the sources", itemreg.ErrConflict)
	}
	refused := reg.Revert(revision, then)
	if !errors.Is(refused, itemreg.ErrConflict) || !Of(reg.Snapshot(), db).Built() {
		return refused
	}
	after, err := reg.SnapshotAt(revision)
	if err != nil {
		return err
	}
	before, err := reg.SnapshotAt(revision - 1)
	if err != nil {
		return err
	}
	done := between(before, after)
	if schemaText(before) != schemaText(after) && len(done.names) == 0 || !onlyRenames(before, after, done) {
		return refused
	}
	return reg.Update(func(tx *itemreg.Tx) error {
		if tx.Base().DataVersion() == before.DataVersion() {
			return refused // it was for another reason
		}
		if err := done.undo(tx); err != nil {
			return fmt.Errorf("cannot revert revision %d: %w", revision, err)
		}
		tx.Describe("", fmt.Sprintf("revert revision %d", revision))
		return then(tx)
	})
}

// onlyRenames reports whether a commit's migrations, if it has any, each rename an item that it renamed.
func onlyRenames(before, after *itemreg.Snapshot, done *intent) bool {
	for _, m := range after.Migrations() {
		if m.Version > before.DataVersion() && (len(m.Moves) == 0 || slices.ContainsFunc(m.Moves, func(move itemreg.Move) bool {
			return move.Step != "rename" || done.names[move.From] == ""
		})) {
			return false
		}
	}
	return after.DataVersion() >= before.DataVersion()
}

func (in *intent) undo(tx *itemreg.Tx) error {
	conflict := func(name string) error {
		return fmt.Errorf("%w: %q has been changed again; revert that first, or make the change anew", itemreg.ErrConflict, name)
	}
	for _, old := range slices.Sorted(maps.Keys(in.names)) {
		if def, ok := tx.Get(old); ok && def.Name == old {
			continue
		}
		if err := tx.Rename(in.names[old], old); err != nil {
			return conflict(in.names[old])
		}
	}
	same := func(a, b *itemreg.Item) bool {
		return a == b || a != nil && b != nil && reflect.DeepEqual(a.Definition(), b.Definition())
	}
	for _, e := range in.edits {
		var err error
		switch current := stored(tx.Base(), cmp.Or(e.now, e.old).Name()); {
		case in.follows(e) || same(current, e.old):
		case !same(current, e.now):
			err = conflict(e.name())
		case e.old == nil:
			err = tx.Delete(e.name())
		default:
			err = tx.Put(e.old.Definition())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
