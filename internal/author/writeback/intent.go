package writeback

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/migrate"
)

// An intent is what a change is to do.
type intent struct {
	base, want      *itemreg.Snapshot
	author, message string
	edits           []edit            // by name
	migration       migrate.Draft     // for the names that saves may hold
	newNames        map[string]string // by each changed name, those of templates too
}

// An edit is an item or template before and after. One of them may be nil.
type edit struct{ old, now *itemreg.Item }

func (e edit) name() string { return cmp.Or(e.old, e.now).Name() }

func (s *session) intentOf(tx *itemreg.Tx) (*intent, error) {
	if _, err := tx.Preview(); err != nil {
		return nil, err // before anything is retired, of which the caller knows nothing
	}
	base, edits := tx.Base(), commit.Of(tx).Edits()
	if retired, err := retireRenamed(tx, edits); err != nil {
		return nil, err
	} else if retired {
		edits = commit.Of(tx).Edits()
	}
	redirects, err := s.forgetUnsaved(tx, edits.Redirects)
	if err != nil {
		return nil, err
	}
	want, err := tx.Preview()
	if err != nil {
		return nil, err
	}
	in := &intent{base: base, want: want, newNames: map[string]string{}, migration: migrate.Draft{Retired: edits.Retired}}
	in.author, in.message = tx.Description()
	for _, e := range edits.Items {
		old, now := withHash(base, e.Old), withHash(want, e.Now)
		if in.edits = append(in.edits, edit{old, now}); old != nil && now != nil && old.Name() != now.Name() {
			in.newNames[old.Name()] = now.Name()
		}
	}
	for _, r := range redirects {
		in.migration.Renames = append(in.migration.Renames, migrate.Rename{From: r.From, To: r.To})
	}
	if len(in.newNames) == 0 && base.Schema() != want.Schema() && schemaText(base) != schemaText(want) {
		return nil, fmt.Errorf("%w: it changes the schema, so make it in the project file", ErrUnwritable)
	}
	if len(edits.Freed) > 0 || !reflect.DeepEqual(base.Migrations(), want.Migrations()) {
		return nil, fmt.Errorf("%w: it frees a name or changes the data version, so make it in a migration file", ErrUnwritable)
	}
	return in, nil
}

// retireRenamed retires the removed items that have old names, since the migrations that gave them those stay.
func retireRenamed(tx *itemreg.Tx, edits commit.Edits) (retired bool, err error) {
	for _, e := range edits.Items {
		old := withHash(tx.Base(), e.Old)
		if e.Now != 0 || len(old.Redirects()) == 0 {
			continue
		}
		for _, name := range append(old.Redirects(), old.Name()) {
			if _, inUse := tx.Get(name); !inUse {
				retired, err = true, cmp.Or(err, tx.Retire(name))
			}
		}
	}
	return retired, err
}

// withHash returns the item or template with a hash of its own, or nil for 0.
func withHash(s *itemreg.Snapshot, h itemreg.StringHash) *itemreg.Item {
	if h == 0 {
		return nil
	}
	return lookup.Any(s, h.Hex())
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

// follows reports whether what a record is to say differs only by the new names that it uses.
func (in *intent) follows(old, now commit.Definition) bool {
	same := func(d commit.Definition) commit.Definition {
		return d.Map(func(_ string, d commit.Definition) commit.Definition {
			parents, changes := d.Parents(), map[string]map[string]any{}
			for i, name := range parents {
				parents[i] = cmp.Or(in.newNames[name], name)
			}
			for op, operands := range d.Relative {
				changes[op] = in.renamed(operands).(map[string]any)
			}
			d.SetParents(parents)
			d.Name, d.Fields, d.Relative = "", in.renamed(d.Fields).(map[string]any), changes
			return d
		})
	}
	return reflect.DeepEqual(same(old), same(now))
}

// renamed returns a value in which all text that names a renamed item has its new name.
func (in *intent) renamed(v any) any {
	switch v := v.(type) {
	case string:
		if it, ok := in.base.Lookup(v); ok {
			return cmp.Or(in.newNames[it.Name()], it.Name())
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
